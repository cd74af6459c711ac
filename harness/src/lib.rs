//! Finds where Kubernetes topology spread constraints make spreading worse, and why.
//!
//! The product is the `skewhunt` command. This library offers only what its benchmarks and fuzz targets call.

pub mod bench;
mod candidates;
mod check;
mod cli;
mod confirm;
mod corpus;
mod curve;
mod explain;
mod export;
mod files;
pub mod fuzzing;
mod generate;
mod hunt;
mod manifest;
mod next;
mod night;
mod oracle;
mod panel;
mod recorded;
mod release;
mod report;
mod steps;
mod table;
mod variant;

pub use cli::main;
