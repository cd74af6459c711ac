//! The rows of a search that stops at enough feasible nodes. Groups' running counts are of no use
//! to it, so the cells of its *window* are counted afresh.

use smallvec::SmallVec;

use super::{FEW_GROUPS, SCORE_MASK, View, cells_of, group_of};
use crate::index::refill;
use crate::scheduler::Row;
use crate::scheduler::kernels::{self, CellRange, Summary};

/// So many groups share a pass. Most clusters have three zones.
const GROUPS_A_PASS: usize = 3;

impl View {
    /// Counts the first `wanted` of the `feasible` nodes from `start`. Returns the position of the
    /// next one.
    pub(super) fn fill_from_window(
        &mut self,
        wanted: usize,
        feasible: usize,
        start: usize,
        rows: &mut [Row],
    ) -> usize {
        if rows.len() > FEW_GROUPS {
            return self.fill_many_from_window(wanted, start, rows);
        }
        let end = self.end_of_window(wanted, feasible, start, rows);
        self.fill_few_from_window(start, end, rows);
        end
    }

    /// The position of the feasible node that follows the first `wanted` from `start`.
    fn end_of_window(&self, wanted: usize, feasible: usize, start: usize, rows: &[Row]) -> usize {
        if feasible == self.cells.len() {
            let end = start + wanted;
            return end.checked_sub(feasible).unwrap_or(end);
        }
        let ranges: SmallVec<[CellRange; FEW_GROUPS]> = rows.iter().map(cells_of_row).collect();
        let skip = |cells: &[u32], skip| kernels::skip_within(cells, &ranges, skip);
        self.search_round(start, wanted as u32, skip)
    }

    /// Counts only the nodes from `start` round to `end`, with vector passes.
    fn fill_few_from_window(&mut self, start: usize, end: usize, rows: &mut [Row]) {
        let window = if start < end {
            &self.cells[start..end]
        } else {
            self.scratch.clear();
            self.scratch.extend_from_slice(&self.cells[start..]);
            self.scratch.extend_from_slice(&self.cells[..end]);
            &self.scratch
        };
        if self.counts_nodes {
            for row in rows {
                fill(row, kernels::summarize(window, cells_of_row(row)));
            }
            return;
        }
        let (batches, rest) = rows.as_chunks_mut::<GROUPS_A_PASS>();
        for batch in batches {
            fill_with_bests(window, batch);
        }
        for row in rest {
            fill_with_bests(window, std::array::from_mut(row));
        }
    }

    /// Counts only the first `wanted` feasible nodes from `start`, in one scalar pass. Returns the
    /// position of the next one.
    fn fill_many_from_window(&mut self, wanted: usize, start: usize, rows: &mut [Row]) -> usize {
        let row_of_group = &mut self.scratch;
        refill(row_of_group, self.groups.len(), u32::MAX);
        for (index, row) in (0..).zip(&*rows) {
            row_of_group[group_of(row.cell)] = index;
        }
        let mut left = wanted;
        for positions in [start..self.cells.len(), 0..start] {
            for (position, &cell) in positions.clone().zip(&self.cells[positions]) {
                let row = rows.get_mut(row_of_group[group_of(cell)] as usize);
                let Some(row) = row.filter(|_| cell & SCORE_MASK != 0) else { continue };
                if left == 0 {
                    return position;
                }
                left -= 1;
                row.nodes += 1;
                if cell > row.cell {
                    row.cell = cell;
                    row.ties = 0;
                }
                row.ties += u32::from(cell == row.cell);
            }
        }
        start
    }
}

fn cells_of_row(row: &Row) -> CellRange {
    cells_of(group_of(row.cell))
}

fn fill(row: &mut Row, Summary { size, best, ties }: Summary) {
    row.nodes = size;
    row.cell = best;
    row.ties = ties;
}

#[inline(always)]
fn fill_with_bests<const N: usize>(window: &[u32], rows: &mut [Row; N]) {
    let summaries = kernels::summarize_bests(window, rows.each_ref().map(cells_of_row));
    for (row, summary) in rows.iter_mut().zip(summaries) {
        fill(row, summary);
    }
}
