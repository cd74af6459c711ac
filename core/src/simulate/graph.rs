//! Which state leads to which, and so how likely a run is to reach each.

use std::ops::Range;

use crate::index::index_type;

index_type!(VertexId => Vertex);

/// A state, or a way to end.
#[derive(Debug, Default)]
pub(super) struct Vertex {
    edges: Range<usize>,
    /// The edges to it that have not yet passed on their probability.
    open_edges: u32,
    pub probability: f64,
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    to: VertexId,
    probability: f64,
}

#[derive(Debug, Default)]
pub(super) struct Graph {
    pub vertices: Vec<Vertex>,
    edges: Vec<Edge>,
    /// Kept only for its allocation.
    complete: Vec<VertexId>,
}

impl Graph {
    pub fn clear(&mut self) {
        self.vertices.clear();
        self.edges.clear();
    }

    pub fn add_vertex(&mut self) -> VertexId {
        self.vertices.push(Vertex::default());
        VertexId::new(self.vertices.len() - 1)
    }

    /// All the edges from one vertex must be added in a row.
    pub fn add_edge(&mut self, from: VertexId, to: VertexId, probability: f64) {
        let edges = &mut self.vertices[from].edges;
        if Range::is_empty(edges) {
            edges.start = self.edges.len();
        }
        self.edges.push(Edge { to, probability });
        edges.end = self.edges.len();
        self.vertices[to].open_edges += 1;
    }

    /// Gives each vertex its probability. No edge may lead to `start`. `None` where another vertex
    /// leads back to itself.
    pub fn propagate(&mut self, start: VertexId) -> Option<()> {
        self.vertices[start].probability = 1.0;
        self.complete.push(start);
        let mut edges_passed = 0;
        while let Some(from) = self.complete.pop() {
            let probability = self.vertices[from].probability;
            for edge in &self.edges[self.vertices[from].edges.clone()] {
                let to = &mut self.vertices[edge.to];
                to.probability += probability * edge.probability;
                to.open_edges -= 1;
                if to.open_edges == 0 {
                    self.complete.push(edge.to);
                }
                edges_passed += 1;
            }
        }
        (edges_passed == self.edges.len()).then_some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn probabilities(edges: &[(usize, usize, f64)]) -> Option<Vec<f64>> {
        let mut graph = Graph::default();
        let ids = [(); 5].map(|()| graph.add_vertex());
        for &(from, to, probability) in edges {
            graph.add_edge(ids[from], ids[to], probability);
        }
        graph.propagate(ids[0])?;
        Some(graph.vertices.iter().map(|vertex| vertex.probability).collect())
    }

    #[test]
    fn a_state_waits_for_the_longest_way_to_it() {
        let edges = [(0, 2, 0.75), (0, 1, 0.25), (1, 3, 0.5), (1, 4, 0.5), (2, 1, 1.0)];
        assert_eq!(probabilities(&edges), Some(vec![1.0, 1.0, 0.75, 0.5, 0.5]));
    }

    #[test]
    fn a_loop_has_no_answer() {
        assert_eq!(probabilities(&[(0, 1, 1.0), (1, 2, 1.0), (2, 1, 0.5), (2, 3, 0.5)]), None);
    }
}
