//! From a view's cells to a cycle's rows, and from the winning cell back to a node.

use super::{FEW_GROUPS, SCORE_MASK, View, cells_of, group_of};
use crate::model::NodeId;
use crate::scheduler::Row;
use crate::scheduler::kernels::{self, BLOCK, Search, Summary};
use crate::scheduler::sampling::SearchOrder;

/// An index of a group's ties pays from this many ties, among this many cells.
const INDEX_FROM_TIES: u32 = 32;
const INDEX_FROM_CELLS: usize = 4 * BLOCK;

impl View {
    /// Fills `rows` with the first `wanted` nodes that fit and that `admits` passes, and moves the
    /// search on.
    #[inline]
    pub(in crate::scheduler) fn gather(
        &mut self,
        wanted: usize,
        order: &mut SearchOrder,
        rows: &mut Vec<Row>,
        admits: impl Fn(NodeId) -> bool,
    ) {
        if self.grouped {
            self.gather_groups(wanted, order, rows, admits);
        } else {
            order.start = self.gather_nodes(wanted, order, rows, admits);
        }
    }

    /// One row a node. Returns where the next search starts.
    #[inline]
    pub(in crate::scheduler) fn gather_nodes(
        &self,
        wanted: usize,
        order: &SearchOrder,
        rows: &mut Vec<Row>,
        admits: impl Fn(NodeId) -> bool,
    ) -> usize {
        rows.clear();
        let mask = self.score_mask();
        for positions in [order.start..self.cells.len(), 0..order.start] {
            let cells = &self.cells[positions.clone()];
            for (&cell, &node) in cells.iter().zip(&order.nodes()[positions]) {
                if cell & mask == 0 || !admits(node) {
                    continue;
                }
                if rows.len() == wanted {
                    return order.position(node);
                }
                let total = (cell & mask) - 1;
                rows.push(Row { node, nodes: 1, cell, ties: 1, score: 0, total });
            }
        }
        order.start
    }

    fn gather_groups(
        &mut self,
        wanted: usize,
        order: &mut SearchOrder,
        rows: &mut Vec<Row>,
        admits: impl Fn(NodeId) -> bool,
    ) {
        rows.clear();
        let mut feasible = 0;
        for group in 0..self.groups.len() {
            if self.groups[group].size == 0 {
                continue;
            }
            let node = order.node(self.witness(group));
            if admits(node) {
                let cell = cells_of(group).low;
                rows.push(Row { node, nodes: 0, cell, ties: 0, score: 0, total: 0 });
                feasible += self.groups[group].size as usize;
            }
        }
        if feasible <= wanted {
            self.fill_from_groups(rows);
        } else {
            order.start = self.fill_from_window(wanted, feasible, order.start, rows);
        }
        rows.retain(|row| row.nodes > 0);
        for row in rows {
            row.total = (row.cell & SCORE_MASK) - 1;
        }
    }

    /// The position of any node of a group.
    #[inline]
    fn witness(&mut self, group: usize) -> usize {
        let known = self.groups[group].witness as usize;
        let cell = self.cells[known];
        if group_of(cell) == group && cell & SCORE_MASK != 0 {
            return known;
        }
        self.find_best(group);
        let position = self.find(self.groups[group].best, 0, 0);
        self.groups[group].witness = position as u32;
        position
    }

    /// Looks for a group's best cell, if the last node that had it has changed.
    #[inline]
    fn find_best(&mut self, group: usize) {
        if self.groups[group].ties == 0 {
            let [best] = kernels::summarize_bests(&self.cells, [cells_of(group)]);
            let size = self.groups[group].size;
            self.groups[group].reset(Summary { size, ..best });
        }
    }

    #[inline(always)]
    fn fill_from_groups(&mut self, rows: &mut [Row]) {
        let lacks_best = |row: &&Row| self.groups[group_of(row.cell)].ties == 0;
        if rows.len() > FEW_GROUPS && rows.iter().filter(lacks_best).count() > FEW_GROUPS {
            self.recount();
        }
        if std::mem::take(&mut self.was_far_behind) {
            return self.fill_but_for_ties(rows);
        }
        for row in rows {
            self.find_best(group_of(row.cell));
            let group = &self.groups[group_of(row.cell)];
            row.nodes = group.size;
            row.cell = group.best;
            row.ties = group.ties;
        }
    }

    /// Where a group's best cell must be looked for, its row is left with no ties.
    #[inline(never)]
    fn fill_but_for_ties(&self, rows: &mut [Row]) {
        for row in rows {
            let index = group_of(row.cell);
            let group = &self.groups[index];
            row.nodes = group.size;
            row.cell = group.best;
            row.ties = group.ties;
            if group.ties == 0 {
                row.cell =
                    kernels::best_within(&self.cells, cells_of(index)).expect("it has a node");
            }
        }
    }

    /// For a row that was left with no ties.
    #[inline(never)]
    pub(in crate::scheduler) fn count_ties(&mut self, best: u32) -> u32 {
        self.groups[group_of(best)].count_ties(&self.cells, best)
    }

    /// The position of the `skip`th node with this cell, going round from `start`.
    #[inline(always)]
    pub(in crate::scheduler) fn find(&mut self, cell: u32, start: usize, skip: u32) -> usize {
        let group = &mut self.groups[group_of(cell)];
        let is_worth_an_index =
            self.cells.len() >= INDEX_FROM_CELLS && group.ties >= INDEX_FROM_TIES;
        if start == 0 && cell == group.best && (is_worth_an_index || group.indexed == cell) {
            return group.skip_ties(&self.cells, skip).expect("the group has so many ties");
        }
        self.search_round(start, skip, |cells, skip| kernels::skip_equal(cells, cell, skip))
    }

    /// Runs a search from `start` to the end, and on from the first position.
    #[inline]
    pub(super) fn search_round(
        &self,
        start: usize,
        skip: u32,
        search: impl Fn(&[u32], u32) -> Search,
    ) -> usize {
        let (before, after) = self.cells.split_at(start);
        let left = match search(after, skip) {
            Search::Found { position, .. } => return start + position,
            Search::Missed { left } => left,
        };
        match search(before, left) {
            Search::Found { position, .. } => position,
            Search::Missed { .. } => unreachable!("the groups count cells that the view lacks"),
        }
    }
}
