//! A class' cached scores for every node, and on large clusters the groups of nodes that score
//! alike.
//!
//! A *cell* holds the scores that depend on the node alone (resources and images) plus one, or zero
//! where the pod does not fit. Every other plugin reads only a node's *signature*: its domains, its
//! fixed preferences, and its own count under keys like the hostname. Nodes with one signature form
//! a *group*, whose number is in the cell's high bits, and of which only the size and the best cell
//! matter. A placement moves one node between groups; the winner is then found by a vector scan for
//! the winning cell.

mod catch_up;
mod gather;
mod group;
mod grouping;
mod signature;
mod window;

pub(super) use signature::{Reading, Signature};

use super::kernels::CellRange;
use super::plan::Fixed;
use super::sampling::SearchOrder;
use crate::cluster::{Change, Cluster};
use crate::model::NodeId;
use crate::release::Quirk;
use crate::rules::Rules;
use group::Group;
use grouping::Grouping;

const SCORE_BITS: u32 = 20;
pub(super) const SCORE_MASK: u32 = (1 << SCORE_BITS) - 1;
/// One scalar pass over the cells costs about as much as vector passes for this many groups.
const FEW_GROUPS: usize = 12;

#[inline(always)]
fn group_of(cell: u32) -> usize {
    (cell >> SCORE_BITS) as usize
}

/// The cells of a group's nodes on which the pod fits.
#[inline(always)]
fn cells_of(group: usize) -> CellRange {
    let number = (group as u32) << SCORE_BITS;
    CellRange { low: number | 1, high: number | SCORE_MASK }
}

#[derive(Debug, Default)]
pub(super) struct View {
    /// In search order.
    cells: Vec<u32>,
    /// How much of the journal the cells reflect.
    seen: Option<u64>,
    grouped: bool,
    /// Whether any plugin reads how many nodes a row stands for.
    counts_nodes: bool,
    /// Whether it has just caught up from far behind. It will most likely fall behind again before
    /// its next cycle, so only the winner's ties are worth counting.
    was_far_behind: bool,
    grouping: Grouping,
    groups: Vec<Group>,
    /// Kept only for its allocation.
    scratch: Vec<u32>,
}

impl View {
    pub fn load(
        &mut self,
        signature: Signature,
        may_group: bool,
        cluster: &Cluster,
        rules: &Rules,
    ) {
        self.grouped = may_group && cluster.nodes.len() >= rules.switches.group_from_nodes;
        self.seen = None;
        self.was_far_behind = false;
        if self.grouped {
            self.counts_nodes =
                !signature.readings.is_empty() || rules.has(Quirk::LinearSpreadScore);
            self.grouping.load(signature, cluster, rules);
            self.groups.clear();
        }
    }

    pub fn invalidate(&mut self) {
        self.seen = None;
    }

    #[inline]
    pub fn is_grouped(&self) -> bool {
        self.grouped
    }

    #[inline]
    fn score_mask(&self) -> u32 {
        if self.grouped { SCORE_MASK } else { u32::MAX }
    }

    #[inline]
    pub fn fits(&self, position: usize) -> bool {
        self.score_at(position) != 0
    }

    /// A node's cell, less its group.
    #[inline]
    pub fn score_at(&self, position: usize) -> u32 {
        self.cells[position] & self.score_mask()
    }

    /// Whether each group's counts equal what a recount gives, and each node is in its group.
    pub fn groups_are_sound(&mut self, cluster: &Cluster, order: &SearchOrder) -> bool {
        if !self.grouped {
            return true;
        }
        let mut recounted = vec![Group::default(); self.groups.len()];
        for (position, &node) in order.nodes().iter().enumerate() {
            let cell = self.cells[position];
            if self.grouping.group_of(cluster, node, position) != Some(cell >> SCORE_BITS) {
                return false;
            }
            if cell & SCORE_MASK != 0 {
                recounted[group_of(cell)].add(position, cell);
            }
        }
        let mut both = self.groups.iter().zip(&recounted);
        both.all(|(kept, plain)| kept.agrees_with(plain, &self.cells))
    }

    /// Catches up with the journal. `score` gives a node's cell, less its group.
    #[inline(always)]
    pub fn refresh(
        &mut self,
        cluster: &Cluster,
        order: &SearchOrder,
        fixed: &[Fixed],
        score: impl Fn(NodeId) -> u32,
    ) {
        let changes = self.seen.and_then(|seen| cluster.journal.since(seen));
        self.seen = Some(cluster.journal.position());
        if let Some(changes) = changes
            && changes.len() < self.cells.len()
            && self.replay(changes, cluster, order, &score).is_some()
        {
            return;
        }
        if self.grouped && self.grouping.assign(cluster, order, fixed, &mut self.cells).is_some() {
            for (cell, &node) in self.cells.iter_mut().zip(order.nodes()) {
                *cell |= score(node);
            }
            self.recount();
        } else {
            self.grouped = false;
            self.cells.clear();
            self.cells.extend(order.nodes().iter().map(|&node| score(node)));
        }
    }

    #[inline(always)]
    fn replay(
        &mut self,
        changes: &[Change],
        cluster: &Cluster,
        order: &SearchOrder,
        score: &impl Fn(NodeId) -> u32,
    ) -> Option<()> {
        for change in changes {
            let position = order.position(change.node);
            let score = score(change.node);
            if !self.grouped {
                self.cells[position] = score;
                continue;
            }
            let mut group = self.cells[position] >> SCORE_BITS;
            if self.grouping.takes_in(change) {
                group = self.grouping.group_of(cluster, change.node, position)?;
                self.groups.resize_with(self.grouping.count(), Group::default);
            }
            self.set(position, group << SCORE_BITS | score);
        }
        Some(())
    }

    #[inline(always)]
    fn set(&mut self, position: usize, cell: u32) {
        let old = std::mem::replace(&mut self.cells[position], cell);
        if old & SCORE_MASK != 0 {
            self.groups[group_of(old)].remove(position, old);
        }
        if cell & SCORE_MASK != 0 {
            self.groups[group_of(cell)].add(position, cell);
        }
    }
}
