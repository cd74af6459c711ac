//! Whether one arm is worse than another: enumeration, sequential tests and verdicts.
//!
//! Each file uses only those before it: `effort`, `sequential`, `verdict`, `observations`,
//! `sampling`, `comparer`, `estimate`.

pub mod comparer;
mod effort;
pub mod estimate;
mod observations;
mod sampling;
pub mod sequential;
mod settle;
pub mod symmetry;
mod unpaired;
pub mod verdict;
