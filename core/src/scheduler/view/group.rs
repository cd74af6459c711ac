//! The running counts of one group.

use crate::scheduler::kernels::{self, BLOCK, CellRange, Search, Summary};

/// Of the nodes of one signature, those on which the pod fits.
#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    pub size: u32,
    /// No cell of the group is higher, and `ties` have this. With no ties it must be looked for
    /// again.
    pub best: u32,
    pub ties: u32,
    /// The position of a node that was in the group, and may still be.
    pub witness: u32,
    /// The cell that `by_block` counts, or zero.
    pub indexed: u32,
    by_block: Vec<u32>,
}

impl Group {
    /// Starts again from a recount.
    #[inline]
    pub fn reset(&mut self, Summary { size, best, ties }: Summary) {
        self.size = size;
        self.best = best;
        self.ties = ties;
        self.indexed = 0;
    }

    /// For when its cells, which are in this range, have changed behind its back.
    pub fn forget_best(&mut self, cells: CellRange) {
        self.reset(Summary { size: self.size, best: cells.high, ties: 0 });
    }

    #[inline]
    pub fn add(&mut self, position: usize, cell: u32) {
        self.size += 1;
        if cell > self.best || self.size == 1 {
            self.best = cell;
            self.ties = 1;
        } else {
            self.ties += u32::from(cell == self.best);
        }
        if cell == self.indexed {
            self.by_block[position / BLOCK] += 1;
        }
    }

    #[inline]
    pub fn remove(&mut self, position: usize, cell: u32) {
        self.size -= 1;
        self.ties -= u32::from(cell == self.best);
        if cell == self.indexed {
            self.by_block[position / BLOCK] -= 1;
        }
    }

    /// Takes this as its best cell, and indexes its ties.
    pub fn count_ties(&mut self, cells: &[u32], best: u32) -> u32 {
        kernels::count_by_block(cells, best, &mut self.by_block);
        self.indexed = best;
        self.best = best;
        self.ties = self.by_block.iter().sum();
        self.ties
    }

    /// Searches for its best cell from the first position on, through an index that lasts while
    /// that stays the best.
    #[inline]
    pub fn skip_ties(&mut self, cells: &[u32], skip: u32) -> Option<usize> {
        if self.indexed != self.best {
            self.count_ties(cells, self.best);
        }
        let Search::Found { position: block, left } = kernels::skip_counted(&self.by_block, skip)
        else {
            return None;
        };
        let start = block * BLOCK;
        match kernels::skip_equal(&cells[start..], self.best, left) {
            Search::Found { position, .. } => Some(start + position),
            Search::Missed { .. } => None,
        }
    }

    /// Whether its counts are those of a group that was given each of these cells in turn.
    pub fn agrees_with(&self, plain: &Group, cells: &[u32]) -> bool {
        let best_holds = match self.ties {
            0 => self.best >= plain.best,
            ties => self.best == plain.best && ties == plain.ties,
        };
        let mut by_block = Vec::new();
        kernels::count_by_block(cells, self.indexed, &mut by_block);
        let index_holds = self.indexed == 0 || by_block == self.by_block;
        self.size == plain.size && (plain.size == 0 || best_holds) && index_holds
    }
}
