//! On a large cluster a search stops at "enough" feasible nodes, and the next goes on from there.

use prefetch_index::prefetch_index;

use crate::cluster::{Cluster, NodeList};
use crate::index::refill;
use crate::model::NodeId;

const MIN_TO_FIND: usize = 100;

/// Upstream's `numFeasibleNodesToFind`.
#[inline]
pub fn nodes_to_find(nodes: usize, percentage: Option<u32>) -> usize {
    if nodes < MIN_TO_FIND {
        return nodes;
    }
    let adaptive = 50usize.saturating_sub(nodes / 125).max(5);
    let percentage = percentage
        .filter(|&percentage| percentage > 0)
        .map_or(adaptive, |given| given.min(100) as usize);
    (nodes * percentage / 100).max(MIN_TO_FIND)
}

/// The scheduler's node list: one node from each zone in turn.
#[derive(Debug, Default)]
pub(super) struct SearchOrder {
    nodes: Vec<NodeId>,
    positions: Vec<u32>,
    pub start: usize,
}

impl SearchOrder {
    pub fn load(&mut self, cluster: &mut Cluster, nodes: NodeList) {
        self.start = 0;
        self.nodes.clear();
        self.nodes.extend(cluster.nodes.ids());
        // Where every node is always seen, the order changes nothing.
        if nodes.len() > MIN_TO_FIND {
            let zones = cluster.topologies.by_region_and_zone(nodes);
            let zones = &cluster.topologies[zones];
            let mut seen: Vec<(usize, usize)> = vec![(0, usize::MAX); zones.values.len() + 1];
            let turn = |node: NodeId| {
                let (taken, first) = &mut seen[zones.slot(node)];
                *taken += 1;
                *first = node.index().min(*first);
                (*taken, *first)
            };
            let turns: Vec<_> = cluster.nodes.ids().map(turn).collect();
            self.nodes.sort_unstable_by_key(|node| turns[node.index()]);
        }
        refill(&mut self.positions, nodes.len(), 0);
        for (position, node) in self.nodes.iter().enumerate() {
            self.positions[node.index()] = position as u32;
        }
    }

    #[inline]
    pub fn node(&self, position: usize) -> NodeId {
        self.nodes[position]
    }

    #[inline]
    pub fn position(&self, node: NodeId) -> usize {
        self.positions[node.index()] as usize
    }

    #[inline]
    pub fn prefetch_position(&self, node: NodeId) {
        prefetch_index(&self.positions, node.index());
    }

    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }
}

#[cfg(test)]
mod tests {
    use super::nodes_to_find;

    #[test]
    fn the_sample_shrinks_from_half_to_a_twentieth() {
        let found = [99, 100, 300, 1000, 5000, 100_000].map(|nodes| nodes_to_find(nodes, None));
        assert_eq!(found, [99, 100, 144, 420, 500, 5000]);
        assert_eq!(nodes_to_find(5000, Some(100)), 5000);
        assert_eq!(nodes_to_find(5000, Some(1)), 100);
    }
}
