//! Judging cases: paired runs, verdicts, causes, shrinking, fixes, and the theorems that check the model itself.

pub mod audit;
pub mod cause;
pub mod census;
mod estimate;
mod experiments;
pub mod fix;
pub mod inquiry;
pub mod judge;
pub mod reference;
mod sequential;
mod shadow;
pub mod shrink;
mod simpler;
#[cfg(test)]
mod tests;
pub mod trial;
pub mod verdict;

/// Every choice of `size` items, in order, those from early in the list first.
pub fn subsets<T: Copy>(items: &[T], size: usize) -> Vec<Vec<T>> {
    if size == 0 {
        return vec![Vec::new()];
    }
    let ending_at = |last: usize| {
        subsets(&items[..last], size - 1).into_iter().map(move |rest| [&rest[..], &[items[last]]].concat())
    };
    (0..items.len()).flat_map(ending_at).collect()
}
