//! Finds where Kubernetes topology spread constraints make spreading worse, and why.

mod confirm;
mod manifest;
mod panel;
mod next;
mod recorded;
mod release;
