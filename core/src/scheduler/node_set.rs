//! A set of the nodes of a small cluster.

use crate::model::NodeId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct NodeSet(u64);

impl NodeSet {
    /// Every node's number is below this.
    pub const CAPACITY: usize = u64::BITS as usize;

    #[inline]
    pub fn insert(&mut self, node: NodeId) {
        self.0 |= 1 << node.index();
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }
}

/// In the order of their numbers.
impl Iterator for NodeSet {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        if self.0 == 0 {
            return None;
        }
        let lowest = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(NodeId::new(lowest as usize))
    }
}
