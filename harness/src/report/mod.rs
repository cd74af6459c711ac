//! What people read in a terminal.

pub mod check;
pub mod drawing;
pub mod github;
pub mod hunt;
pub mod text;
pub mod why;
