//! Passes over a view's cells, compiled once for each instruction set and chosen at run time.

use multiversion::multiversion;

#[inline(always)]
fn count_in(cells: &[u32], wanted: u32) -> u32 {
    cells.iter().map(|&cell| u32::from(cell == wanted)).sum()
}

/// The position of the `skip`th cell that equals `wanted`, or else how many are left to skip.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn nth_equal(cells: &[u32], wanted: u32, skip: usize) -> Result<usize, usize> {
    let (mut start, mut skip) = (0, skip as u32);
    // Whole blocks go by at vector speed; only the last few cells are read one at a time.
    for width in [256, 32] {
        for block in cells[start..].chunks_exact(width) {
            let count = count_in(block, wanted);
            if count > skip {
                break;
            }
            (start, skip) = (start + width, skip - count);
        }
    }
    for (offset, &cell) in cells[start..].iter().enumerate() {
        if cell == wanted {
            if skip == 0 {
                return Ok(start + offset);
            }
            skip -= 1;
        }
    }
    Err(skip as usize)
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
pub fn count_between(cells: &[u32], low: u32, high: u32) -> u32 {
    cells.iter().map(|&cell| u32::from(cell.wrapping_sub(low) <= high - low)).sum()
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
