//! Passes over a view's cells, compiled once for each instruction set and chosen at run time.

use multiversion::multiversion;

#[inline(always)]
fn count_in(cells: &[u32], wanted: u32) -> u32 {
    cells.iter().map(|&cell| u32::from(cell == wanted)).sum()
}

#[inline(always)]
fn count_within(cells: &[u32], (low, high): (u32, u32)) -> u32 {
    cells.iter().map(|&cell| u32::from(cell.wrapping_sub(low) <= high - low)).sum()
}

/// The position of the `skip`th cell that `count` counts, or else how many are left to skip.
#[inline(always)]
fn nth(cells: &[u32], skip: usize, count: impl Fn(&[u32]) -> u32) -> Result<usize, usize> {
    let (mut start, mut skip) = (0, skip as u32);
    // Whole blocks go by at vector speed; only the last few cells are read one at a time.
    for block in cells.as_chunks::<256>().0 {
        let Some(left) = skip.checked_sub(count(block)) else { break };
        (start, skip) = (start + block.len(), left);
    }
    for block in cells[start..].as_chunks::<32>().0 {
        let Some(left) = skip.checked_sub(count(block)) else { break };
        (start, skip) = (start + block.len(), left);
    }
    for (offset, cell) in cells[start..].as_chunks::<1>().0.iter().enumerate() {
        let Some(left) = skip.checked_sub(count(cell)) else { return Ok(start + offset) };
        skip = left;
    }
    Err(skip as usize)
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn nth_equal(cells: &[u32], wanted: u32, skip: usize) -> Result<usize, usize> {
    nth(
        cells,
        skip,
        #[inline(always)]
        |block| count_in(block, wanted),
    )
}

/// The same for cells in any of these ranges, which include their ends and do not overlap.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn nth_within(cells: &[u32], ranges: &[(u32, u32)], skip: usize) -> Result<usize, usize> {
    nth(
        cells,
        skip,
        #[inline(always)]
        |block| {
            let mut count = 0;
            for &range in ranges {
                count += count_within(block, range);
            }
            count
        },
    )
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn count_between(cells: &[u32], low: u32, high: u32) -> u32 {
    count_within(cells, (low, high))
}

/// The highest cell that is at most `ceiling`, and how many have it. There must be one.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn highest_up_to(cells: &[u32], ceiling: u32) -> (u32, u32) {
    // Cells above the ceiling wrap round to large distances.
    let nearest = cells.iter().map(|&cell| ceiling.wrapping_sub(cell)).fold(u32::MAX, u32::min);
    let highest = ceiling.wrapping_sub(nearest);
    (highest, count_in(cells, highest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_match_is_found_across_block_edges() {
        let cells: Vec<u32> = (0..1000).map(|index| index * index % 7).collect();
        let expected: Vec<_> = (0..1000).filter(|&index| cells[index] == 2).collect();
        for (skip, &position) in expected.iter().enumerate() {
            assert_eq!(nth_equal(&cells, 2, skip), Ok(position));
        }
        assert_eq!(nth_equal(&cells, 2, expected.len() + 3), Err(3));
        assert_eq!(highest_up_to(&cells, 3), (2, expected.len() as u32));
    }
}
