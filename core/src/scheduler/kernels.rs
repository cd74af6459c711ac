//! Passes over a view's cells, compiled once for each instruction set and chosen at run time.

use multiversion::multiversion;

/// A pass over a multiple of this many cells has no scalar tail.
pub const STRIDE: usize = 32;
/// A search skips this many cells at a time, and an index counts them.
pub const BLOCK: usize = 256;

/// The cells from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, Default)]
pub struct CellRange {
    pub low: u32,
    pub high: u32,
}

impl CellRange {
    #[inline(always)]
    fn contains(self, cell: u32) -> bool {
        cell.wrapping_sub(self.low) <= self.high - self.low
    }
}

/// How many cells are in a range, the highest of them, and how many have that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub size: u32,
    pub best: u32,
    pub ties: u32,
}

/// Where a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// At this position, whose own count was not skipped in whole: `left` of it remains.
    Found { position: usize, left: u32 },
    /// At the end, with so many still to skip.
    Missed { left: u32 },
}

#[inline(always)]
fn sum(cells: &[u32], count: impl Fn(u32) -> u32) -> u32 {
    cells.iter().map(|&cell| count(cell)).sum()
}

/// Skips a count of `skip`, where `count` adds up any run of cells.
#[inline(always)]
fn search(cells: &[u32], skip: u32, count: impl Fn(&[u32]) -> u32) -> Search {
    let mut start = 0;
    let mut left = skip;
    for block in cells.as_chunks::<BLOCK>().0 {
        let Some(after) = left.checked_sub(count(block)) else { break };
        start += BLOCK;
        left = after;
    }
    for block in cells[start..].as_chunks::<STRIDE>().0 {
        let Some(after) = left.checked_sub(count(block)) else { break };
        start += STRIDE;
        left = after;
    }
    for block in cells[start..].as_chunks::<8>().0 {
        let Some(after) = left.checked_sub(count(block)) else { break };
        start += block.len();
        left = after;
    }
    for (position, cell) in (start..).zip(cells[start..].as_chunks::<1>().0) {
        let Some(after) = left.checked_sub(count(cell)) else {
            return Search::Found { position, left };
        };
        left = after;
    }
    Search::Missed { left }
}

/// Skips so many cells that equal `wanted`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn skip_equal(cells: &[u32], wanted: u32, skip: u32) -> Search {
    let is_wanted = |cell| cell == wanted;
    let mut start = 0;
    let mut left = skip;
    let (strides, rest) = cells.as_chunks::<STRIDE>();
    for stride in strides {
        let Some(after) = left.checked_sub(sum(stride, |cell| is_wanted(cell).into())) else {
            return skip_bits(bits_of(stride, is_wanted), start, left);
        };
        start += STRIDE;
        left = after;
    }
    skip_bits(bits_of(rest, is_wanted), start, left)
}

/// Which of at most a [`STRIDE`] of values are wanted.
#[inline(always)]
fn bits_of<T: Copy>(values: &[T], wanted: impl Fn(T) -> bool) -> u32 {
    let mut bits = 0;
    for (bit, &value) in values.iter().enumerate() {
        bits |= u32::from(wanted(value)) << bit;
    }
    bits
}

/// Skips so many set bits, where the lowest bit stands for the position `start`.
#[inline(always)]
fn skip_bits(mut bits: u32, start: usize, skip: u32) -> Search {
    if let Some(left) = skip.checked_sub(bits.count_ones()) {
        return Search::Missed { left };
    }
    for _ in 0..skip {
        bits &= bits - 1;
    }
    Search::Found { position: start + bits.trailing_zeros() as usize, left: 0 }
}

/// Skips so many cells in any of these ranges, which do not overlap.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn skip_within(cells: &[u32], ranges: &[CellRange], skip: u32) -> Search {
    search(
        cells,
        skip,
        #[inline(always)]
        |block| {
            let mut count = 0;
            for range in ranges {
                count += sum(block, |cell| u32::from(range.contains(cell)));
            }
            count
        },
    )
}

/// The same over counts, of which each stands for so many cells.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn skip_counted(counts: &[u32], skip: u32) -> Search {
    search(
        counts,
        skip,
        #[inline(always)]
        |block| sum(block, |count| count),
    )
}

/// Fills `counts` with how many cells of each [`BLOCK`] equal `wanted`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn count_by_block(cells: &[u32], wanted: u32, counts: &mut Vec<u32>) {
    counts.clear();
    for block in cells.chunks(BLOCK) {
        counts.push(sum(block, |cell| u32::from(cell == wanted)));
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn summarize(cells: &[u32], range: CellRange) -> Summary {
    // Cells above the range wrap round to large distances. Signed ones compare in one instruction.
    let top = range.high.cast_signed().wrapping_add(i32::MIN);
    let beyond = top.wrapping_sub(range.low.cast_signed()) + 1;
    let mut nearest = i32::MAX;
    let mut size = 0;
    for &cell in cells {
        let distance = top.wrapping_sub(cell.cast_signed());
        nearest = nearest.min(distance);
        size += u32::from(distance < beyond);
    }
    if size == 0 {
        return Summary::default();
    }
    let best = top.wrapping_sub(nearest).cast_unsigned();
    Summary { size, best, ties: sum(cells, |cell| u32::from(cell == best)) }
}

/// The same with no size, which is then 1 unless a range holds no cell. Several ranges share each
/// pass.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn summarize_bests<const N: usize>(cells: &[u32], ranges: [CellRange; N]) -> [Summary; N] {
    let bests = nearest_to_highs(cells, ranges);
    let mut ties = [0; N];
    for &cell in cells {
        for (ties, best) in ties.iter_mut().zip(bests) {
            *ties += u32::from(cell == best);
        }
    }
    let mut summaries = [Summary::default(); N];
    for at in (0..N).filter(|&at| ranges[at].contains(bests[at])) {
        summaries[at] = Summary { size: 1, best: bests[at], ties: ties[at] };
    }
    summaries
}

/// The highest cell in a range.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn best_within(cells: &[u32], range: CellRange) -> Option<u32> {
    let [best] = nearest_to_highs(cells, [range]);
    range.contains(best).then_some(best)
}

/// For each range its highest cell, or else a value outside it.
#[inline(always)]
fn nearest_to_highs<const N: usize>(cells: &[u32], ranges: [CellRange; N]) -> [u32; N] {
    let mut distances = [u32::MAX; N];
    for &cell in cells {
        for (distance, range) in distances.iter_mut().zip(ranges) {
            *distance = range.high.wrapping_sub(cell).min(*distance);
        }
    }
    std::array::from_fn(|at| ranges[at].high.wrapping_sub(distances[at]))
}

/// Appends the positions of the values that are wanted, which should be few.
#[inline(always)]
fn list<T: Copy>(values: &[T], wanted: impl Fn(T) -> bool, positions: &mut Vec<u32>) {
    let (blocks, rest) = values.as_chunks::<STRIDE>();
    for (start, block) in (0..).step_by(STRIDE).zip(blocks) {
        if !block.iter().fold(false, |any, &value| any | wanted(value)) {
            continue;
        }
        let mut bits = bits_of(block, &wanted);
        while bits != 0 {
            positions.push(start + bits.trailing_zeros());
            bits &= bits - 1;
        }
    }
    for (position, &value) in (values.len() - rest.len()..).zip(rest) {
        if wanted(value) {
            positions.push(position as u32);
        }
    }
}

/// Appends the positions of the cells that are at least `low`, once they are masked.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn list_from(cells: &[u32], mask: u32, low: u32, positions: &mut Vec<u32>) {
    list(cells, |cell| cell & mask >= low, positions);
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn mask_unless(cells: &mut [u32], is_spared: &[bool], mask: u32) {
    for (cell, &is_spared) in cells.iter_mut().zip(is_spared) {
        *cell &= if is_spared { u32::MAX } else { mask };
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn list_nonzero(counts: &[i32], positions: &mut Vec<u32>) {
    list(counts, |count| count != 0, positions);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_match_is_found_across_block_edges() {
        let cells: Vec<u32> = (0..1003).map(|index| index * index % 7).collect();
        let twos: Vec<_> = (0..cells.len()).filter(|&index| cells[index] == 2).collect();
        let count = twos.len() as u32;
        let mut by_block = Vec::new();
        count_by_block(&cells, 2, &mut by_block);
        for (skip, &position) in (0..).zip(&twos) {
            assert_eq!(skip_equal(&cells, 2, skip), Search::Found { position, left: 0 });
            let block = position / BLOCK;
            let before = twos.iter().filter(|&&other| other / BLOCK < block).count() as u32;
            let expected = Search::Found { position: block, left: skip - before };
            assert_eq!(skip_counted(&by_block, skip), expected);
        }
        assert_eq!(skip_equal(&cells, 2, count + 3), Search::Missed { left: 3 });
        let summary = summarize(&cells, CellRange { low: 2, high: 3 });
        assert_eq!(summary, Summary { size: count, best: 2, ties: count });
        let ranges = [(2, 3), (5, 6), (3, 9)].map(|(low, high)| CellRange { low, high });
        let bests = summarize_bests(&cells, ranges).map(|it| (it.size, it.best, it.ties));
        let fours = cells.iter().filter(|&&cell| cell == 4).count() as u32;
        assert_eq!(bests, [(1, 2, count), (0, 0, 0), (1, 4, fours)]);
        let mut listed = Vec::new();
        list_from(&cells, 3, 2, &mut listed);
        assert!(listed.iter().map(|&position| position as usize).eq(twos));
    }
}
