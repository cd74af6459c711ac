//! The controllers' decisions, as functions of what they see. [`simulate`](crate::simulate) runs
//! them on a clock.

pub mod argo;
pub mod autoscaler;
pub mod deployment;
mod keda;
pub mod metric;
pub mod orders;
pub mod scale_down;
mod scale_events;
mod selection;
pub mod snapshot;
pub mod stateful_set;
