//! How a view that is far behind the journal catches up, with vector passes.

use super::group::Group;
use super::{FEW_GROUPS, SCORE_BITS, SCORE_MASK, View, cells_of, group_of};
use crate::cluster::{Change, Cluster};
use crate::scheduler::kernels::{self, Summary};
use crate::scheduler::plan::Fixed;
use crate::scheduler::sampling::SearchOrder;

impl View {
    /// Whether vector passes beat replaying the journal.
    #[inline]
    pub(in crate::scheduler) fn is_far_behind(&self, cluster: &Cluster) -> bool {
        let worth_replaying = 4 + self.cells.len() as u64 / 24;
        self.grouped
            && self.seen.is_none_or(|seen| cluster.journal.position() - seen > worth_replaying)
    }

    pub(in crate::scheduler) fn cells(&self) -> &[u32] {
        &self.cells
    }

    /// How much of the journal the cells reflect.
    pub(in crate::scheduler) fn seen(&self) -> Option<u64> {
        self.seen
    }

    /// Starts afresh, unless the groups are too many. `estimate` writes the score in each cell, as
    /// [`SCORE_MASK`] where only `exact` can tell it from the position.
    pub(in crate::scheduler) fn overwrite(
        &mut self,
        cluster: &Cluster,
        order: &SearchOrder,
        fixed: &[Fixed],
        estimate: impl FnOnce(&mut [u32]),
        exact: impl Fn(usize) -> u32,
    ) -> Option<()> {
        self.grouping.assign(cluster, order, fixed, &mut self.cells)?;
        self.seen = Some(cluster.journal.position());
        estimate(&mut self.cells);
        self.scratch.clear();
        kernels::list_from(&self.cells, SCORE_MASK, SCORE_MASK, &mut self.scratch);
        for &position in &self.scratch {
            let cell = &mut self.cells[position as usize];
            *cell = *cell & !SCORE_MASK | exact(position as usize);
        }
        self.recount();
        Some(())
    }

    /// Takes in all of the journal but the changed nodes' scores, which [`View::take_scores`] must
    /// then be given. `None` where the journal no longer has them, or the groups are too many.
    pub(in crate::scheduler) fn begin_catching_up(
        &mut self,
        cluster: &Cluster,
        order: &SearchOrder,
    ) -> Option<()> {
        let changes = cluster.journal.since(self.seen?)?;
        self.seen = Some(cluster.journal.position());
        self.was_far_behind = true;
        self.move_between_groups(changes, cluster, order)?;
        for index in 0..self.groups_with_a_pass() {
            self.groups[index].forget_best(cells_of(index));
        }
        Some(())
    }

    fn move_between_groups(
        &mut self,
        changes: &[Change],
        cluster: &Cluster,
        order: &SearchOrder,
    ) -> Option<()> {
        let mut changes = changes.iter();
        for _ in 0..self.grouping.changes_behind(cluster) {
            let change = changes.find(|change| self.grouping.takes_in(change))?;
            let position = order.position(change.node);
            let group = self.grouping.group_of(cluster, change.node, position)?;
            self.groups.resize_with(self.grouping.count(), Group::default);
            self.set(position, group << SCORE_BITS | self.cells[position] & SCORE_MASK);
        }
        Some(())
    }

    /// A base group's best cell is looked for again in any case, so only its size is kept up.
    #[inline]
    pub(in crate::scheduler) fn take_scores(&mut self, positions: &[u32], scores: &[u32]) {
        let first_other = (self.groups_with_a_pass() as u32) << SCORE_BITS;
        for (&position, &score) in positions.iter().zip(scores) {
            let cell = &mut self.cells[position as usize];
            if *cell < first_other && *cell & SCORE_MASK != 0 && score != 0 {
                *cell = *cell & !SCORE_MASK | score;
            } else {
                self.take_score(position as usize, score);
            }
        }
    }

    #[inline(never)]
    fn take_score(&mut self, position: usize, score: u32) {
        let cell = self.cells[position] & !SCORE_MASK | score;
        self.set(position, cell);
        let index = group_of(cell);
        if index < self.groups_with_a_pass() {
            self.groups[index].forget_best(cells_of(index));
        }
    }

    /// Most nodes are in a few base groups, as a rule, and those get a vector pass each.
    #[inline]
    fn groups_with_a_pass(&self) -> usize {
        let bases = self.grouping.base_count();
        if bases <= FEW_GROUPS { bases } else { 0 }
    }

    /// Every group's size and best cell.
    pub(super) fn recount(&mut self) {
        self.groups.resize_with(self.grouping.count(), Group::default);
        let passes = self.groups_with_a_pass();
        for (index, group) in self.groups.iter_mut().enumerate() {
            if index < passes {
                group.reset(kernels::summarize(&self.cells, cells_of(index)));
            } else {
                group.reset(Summary::default());
            }
        }
        if passes == self.groups.len() {
            return;
        }
        self.scratch.clear();
        kernels::list_from(&self.cells, u32::MAX, cells_of(passes).low, &mut self.scratch);
        for &position in &self.scratch {
            let cell = self.cells[position as usize];
            if cell & SCORE_MASK != 0 {
                self.groups[group_of(cell)].add(position as usize, cell);
            }
        }
    }
}
