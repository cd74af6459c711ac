//! Which group each node is in.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{SCORE_BITS, Signature};
use crate::cluster::{Change, ClassId, Cluster, ColumnId};
use crate::model::NodeId;
use crate::rules::{Canary, Rules};
use crate::scheduler::kernels;
use crate::scheduler::plan::Fixed;
use crate::scheduler::sampling::SearchOrder;

const MAX_GROUPS: usize = 1 << (32 - SCORE_BITS);

type Key = SmallVec<[i32; 8]>;

/// Numbers the groups as they are first met. Every method gives `None` once they are too many.
#[derive(Debug, Default)]
pub(super) struct Grouping {
    signature: Signature,
    /// Each node's group while its own counts are all zero, in search order.
    bases: Vec<u16>,
    /// Those groups have the lowest numbers.
    base_count: usize,
    /// A base group and a node's own counts, to their group.
    numbers: FxHashMap<Key, u16>,
    count: usize,
    /// The classes whose pods can change a node's group, in order.
    regrouping_classes: SmallVec<[ClassId; 4]>,
    /// How many of the journal's changes that can do so it has taken in.
    taken_in: u64,
}

impl Grouping {
    pub fn load(&mut self, signature: Signature, cluster: &Cluster, rules: &Rules) {
        self.regrouping_classes.clear();
        for class in cluster.class_ids() {
            let mut tallies = signature.readings.iter().map(|reading| reading.tally());
            let feeds = tallies.any(|tally| cluster.feeds(class, tally));
            if signature.utilization || feeds {
                self.regrouping_classes.push(class);
            }
        }
        self.signature = signature;
        self.bases.clear();
        if rules.has_canary(Canary::GroupsIgnoreCounts) {
            self.signature.readings.clear();
        }
    }

    /// The groups so far.
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn base_count(&self) -> usize {
        self.base_count
    }

    /// Whether the journal's next change can move its node to another group.
    #[inline(always)]
    pub fn takes_in(&mut self, change: &Change) -> bool {
        let regroups =
            change.class.is_none_or(|class| self.regrouping_classes.binary_search(&class).is_ok());
        self.taken_in += u64::from(regroups);
        regroups
    }

    /// How many such changes it has still to take in.
    pub fn changes_behind(&self, cluster: &Cluster) -> u64 {
        cluster.journal.count(&self.regrouping_classes) - self.taken_in
    }

    /// Makes each cell hold its node's group, and no score.
    pub fn assign(
        &mut self,
        cluster: &Cluster,
        order: &SearchOrder,
        fixed: &[Fixed],
        cells: &mut Vec<u32>,
    ) -> Option<()> {
        if self.bases.is_empty() {
            self.bases = self.find_bases(cluster, order, fixed)?;
        }
        self.taken_in = cluster.journal.count(&self.regrouping_classes);
        cells.clear();
        cells.extend(self.bases.iter().map(|&base| u32::from(base) << SCORE_BITS));
        for position in self.positions_with_counts(cluster, order) {
            let position = position as usize;
            cells[position] = self.group_of(cluster, order.node(position), position)? << SCORE_BITS;
        }
        Some(())
    }

    /// Of the nodes that may be outside their base group, in order.
    fn positions_with_counts(&self, cluster: &Cluster, order: &SearchOrder) -> Vec<u32> {
        if self.signature.utilization {
            return (0..self.bases.len() as u32).collect();
        }
        let mut found = Vec::new();
        for reading in &self.signature.readings {
            kernels::list_nonzero(cluster.tally(reading.tally()).by_node(), &mut found);
        }
        for node in &mut found {
            *node = order.position(NodeId::new(*node as usize)) as u32;
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn find_bases(
        &mut self,
        cluster: &Cluster,
        order: &SearchOrder,
        fixed: &[Fixed],
    ) -> Option<Vec<u16>> {
        self.count = 0;
        self.numbers.clear();
        let mut bases = vec![0; fixed.len()];
        for (node, fixed) in cluster.nodes.ids().zip(fixed) {
            let key = self.base_key(cluster, node, fixed);
            bases[order.position(node)] = self.number(key)?;
        }
        self.base_count = self.count;
        self.numbers.clear();
        Some(bases)
    }

    fn base_key(&self, cluster: &Cluster, node: NodeId, fixed: &Fixed) -> Key {
        let mut key: Key = smallvec![fixed.soft_taints.into(), fixed.preference.into()];
        for (index, &id) in self.signature.topologies.iter().enumerate() {
            let topology = &cluster.topologies[id];
            // The first is the zones, which a volume can tell apart even if each has one node.
            if topology.per_node && index > 0 {
                key.push(topology.domain(node).is_some().into());
            } else {
                key.push(topology.slot(node) as i32);
            }
        }
        for &id in &self.signature.label_values {
            key.push(cluster.topologies[id].slot(node) as i32);
        }
        key
    }

    #[inline(always)]
    pub fn group_of(&mut self, cluster: &Cluster, node: NodeId, position: usize) -> Option<u32> {
        let base = self.bases[position];
        let mut key = Key::new();
        key.push(base.into());
        for reading in &self.signature.readings {
            key.push(reading.at(cluster, node));
        }
        if self.signature.utilization {
            for column in [ColumnId::CPU, ColumnId::MEMORY] {
                let column = cluster.nodes.column(column);
                for amount in [column.used[node.index()], column.allocatable[node.index()]] {
                    key.extend([amount as i32, (amount >> 32) as i32]);
                }
            }
        } else if key[1..].iter().all(|&count| count == 0) {
            return Some(base.into());
        }
        self.number(key).map(u32::from)
    }

    fn number(&mut self, key: Key) -> Option<u16> {
        if let Some(&group) = self.numbers.get(&key) {
            return Some(group);
        }
        if self.count == MAX_GROUPS {
            return None;
        }
        let group = self.count as u16;
        self.count += 1;
        self.numbers.insert(key, group);
        Some(group)
    }
}
