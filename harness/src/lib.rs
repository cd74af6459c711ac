//! Finds where Kubernetes topology spread constraints make spreading worse, and why.

mod candidates;
mod check;
mod cli;
mod confirm;
mod curve;
mod explain;
mod files;
mod generate;
mod hunt;
mod manifest;
mod next;
mod oracle;
mod panel;
mod recorded;
mod release;
mod report;
mod steps;
mod table;
mod variant;

pub use cli::main;
