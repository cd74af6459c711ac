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
