//! Skips the end of a run, once its measures are foregone.
//!
//! When the last step has bound every pod that a Deployment wants, the new pods can only turn Ready
//! and the old ones go. Their races decide nothing.

use super::pod::{PodStatus, TrackedPod};
use super::world::World;
use crate::model::{Kind, Time};

/// How far a run is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Until {
    End,
    Foregone,
}

impl Until {
    /// For a caller that wants only the measures.
    pub fn measures_are_known(world: &World) -> Until {
        let is_deployment = matches!(world.case.workload.kind, Kind::Deployment(_));
        if world.setting.only_steps_move_pods && is_deployment {
            Until::Foregone
        } else {
            Until::End
        }
    }
}

/// Asked while the control plane is idle. If the end is foregone, takes away the pods that would go.
#[inline]
pub(super) fn skip_to_end(world: &mut World) -> bool {
    let state = &mut *world.state;
    let revision = state.revision();
    let is_foregone = state.steps_begun == world.case.steps.len()
        && state.sets[revision as usize].active == state.replicas
        && state.load.is_none()
        && state.pods.iter().all(stays_or_goes_quietly);
    if !is_foregone {
        return false;
    }
    for pod in &mut state.pods {
        if pod.is_terminating() || pod.own().is_some_and(|own| own.revision != revision) {
            pod.due = Time::GONE;
        }
    }
    state.next_report = None;
    world.sweep();
    true
}

/// Whether it neither waits for a node or an eviction, nor is stuck.
fn stays_or_goes_quietly(pod: &TrackedPod) -> bool {
    let is_stuck = pod.due == Time::NEVER && pod.status != PodStatus::Ready;
    pod.node.is_some() && !pod.awaits_eviction && !is_stuck
}
