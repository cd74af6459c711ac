//! Plain data: a cluster, a workload and its steps, after the API server's defaults.
//!
//! Fields that a release drops (`minDomains`, sidecars…) are kept here and ignored by the engine,
//! so that one [`Case`] runs on every release.

mod argo;
mod autoscaler;
mod descheduler;
mod group;
mod hashing;
mod labels;
mod node;
mod node_autoscalers;
mod ordinals;
mod pod;
mod priority;
mod snapshot;
mod sorted;
mod step;
mod storage;
mod symbol;
mod units;
mod workload;

pub use argo::*;
pub use autoscaler::*;
pub use descheduler::*;
pub use group::*;
pub use labels::*;
pub use node::*;
pub use node_autoscalers::*;
pub use ordinals::*;
pub use pod::*;
pub use priority::*;
pub use snapshot::*;
pub use step::*;
pub use storage::*;
pub use symbol::*;
pub use units::*;
pub use workload::*;
