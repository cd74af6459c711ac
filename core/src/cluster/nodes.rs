//! The node table: one array a column.

use prefetch_index::prefetch_index;

use crate::index::{Pool, index_type, refill};
use crate::model::{Node, NodeId, Sym, Taint};

/// A snapshot's nodes, followed by spare ones that start absent.
#[derive(Clone, Copy, Debug)]
pub struct NodeList<'a> {
    pub listed: &'a [Node],
    pub spare: &'a [Node],
}

impl<'a> NodeList<'a> {
    pub(crate) fn len(self) -> usize {
        self.listed.len() + self.spare.len()
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = &'a Node> + Clone {
        self.listed.iter().chain(self.spare)
    }
}

/// What a step can change about a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeState {
    pub present: bool,
    pub unschedulable: bool,
    pub cordon_taint: bool,
    pub unreachable: bool,
}

impl NodeState {
    pub fn cordoned(self, cordoned: bool) -> NodeState {
        NodeState { unschedulable: cordoned, cordon_taint: cordoned, ..self }
    }
}

index_type!(ColumnId);

impl ColumnId {
    pub const CPU: ColumnId = ColumnId::new(0);
    pub const MEMORY: ColumnId = ColumnId::new(1);
    pub const PODS: ColumnId = ColumnId::new(2);
}

/// One resource on every node.
#[derive(Debug, Default)]
pub(crate) struct Column {
    pub resource: Sym,
    pub allocatable: Vec<i64>,
    pub used: Vec<i64>,
}

impl Column {
    #[inline]
    pub fn free(&self, node: NodeId) -> i64 {
        self.allocatable[node.index()].wrapping_sub(self.used[node.index()])
    }
}

#[derive(Debug, Default)]
pub(crate) struct NodeTable {
    columns: Pool<Column>,
    /// CPU and memory in use, with a floor for containers that request none.
    pub floored: [Vec<i64>; 2],
    pub states: Vec<NodeState>,
    /// How many are present.
    pub present: usize,
    /// Every node's own taints, in node order.
    taints: Vec<(NodeId, Taint)>,
}

impl NodeTable {
    pub fn load(&mut self, nodes: NodeList) {
        self.columns.clear();
        for resource in [Sym::CPU, Sym::MEMORY, Sym::PODS] {
            self.column_for(resource, nodes);
        }
        for column in self.floored.iter_mut() {
            refill(column, nodes.len(), 0);
        }
        self.present = nodes.listed.len();
        self.states.clear();
        self.taints.clear();
        for (index, node) in nodes.iter().enumerate() {
            self.taints.extend(node.taints.iter().map(|&taint| (NodeId::new(index), taint)));
            self.states.push(NodeState {
                present: index < nodes.listed.len(),
                unschedulable: node.unschedulable,
                cordon_taint: node.taints.contains(&Taint::CORDON),
                unreachable: false,
            });
        }
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.len()).map(NodeId::new)
    }

    pub fn find_column(&self, resource: Sym) -> Option<ColumnId> {
        self.columns.iter().position(|column| column.resource == resource).map(ColumnId::new)
    }

    /// Columns exist only for resources that something reads.
    pub fn column_for(&mut self, resource: Sym, nodes: NodeList) -> ColumnId {
        self.find_column(resource).unwrap_or_else(|| {
            let column = self.columns.grow();
            column.resource = resource;
            column.allocatable.clear();
            column.allocatable.extend(
                nodes.iter().map(|node| node.allocatable.get(resource).unwrap_or_default().0),
            );
            refill(&mut column.used, nodes.len(), 0);
            ColumnId::new(self.columns.len() - 1)
        })
    }

    #[inline]
    pub fn column(&self, id: ColumnId) -> &Column {
        &self.columns[id.index()]
    }

    /// Asks the processor for what a binding and the next cycle will read of a node.
    #[inline]
    pub fn prefetch(&self, node: NodeId) {
        for column in self.columns.iter() {
            prefetch_index(&column.allocatable, node.index());
            prefetch_index(&column.used, node.index());
        }
        for column in &self.floored {
            prefetch_index(column, node.index());
        }
    }

    #[inline]
    pub fn add(&mut self, node: NodeId, holds: &[(ColumnId, i64)], floored: [i64; 2], pods: i64) {
        // Wrapping, so that a sum past the limit is undone exactly when the pod leaves.
        let add =
            |total: &mut i64, amount: i64| *total = total.wrapping_add(amount.wrapping_mul(pods));
        for &(column, amount) in holds {
            add(&mut self.columns[column.index()].used[node.index()], amount);
        }
        for (column, amount) in self.floored.iter_mut().zip(floored) {
            add(&mut column[node.index()], amount);
        }
    }

    /// The node's taints now: its own, then those that steps have added.
    pub fn taints(&self, node: NodeId) -> impl Iterator<Item = Taint> + '_ {
        let state = self.states[node.index()];
        let own = &self.taints[self.taints.partition_point(|&(other, _)| other < node)..];
        (own.iter().take_while(move |&&(other, _)| other == node).map(|&(_, taint)| taint))
            .filter(move |&taint| taint != Taint::CORDON || state.cordon_taint)
            .chain(state.cordon_taint.then_some(Taint::CORDON))
            .chain(state.unreachable.then_some(Taint::UNREACHABLE))
    }
}
