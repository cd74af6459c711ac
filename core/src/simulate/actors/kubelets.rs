//! Pods turn Ready, and terminating ones go, when their time comes. Those due together come in a
//! drawn order, and a pod may go sooner than its time.

use super::Actor;
use crate::chooser::Chooser;
use crate::model::{Span, Time, Timing};
use crate::simulate::pod::{PodStatus, TrackedPod};
use crate::simulate::state::RunState;
use crate::simulate::world::World;
use crate::simulate::{Event, Observer, odds};

/// A large batch is split into about this many parts, so that a rollout of n pods is not n syncs a
/// wave.
const PARTS_OF_A_BATCH: usize = 8;

pub struct Kubelets;

impl Kubelets {
    /// The time of a report that could come before a slow controller or scheduler acts.
    #[inline]
    pub fn nearly_due(world: &mut World) -> Option<Time> {
        if !order_matters(world.state) {
            return None;
        }
        Kubelets::due(world).filter(|&due| due <= world.state.now + Timing::KUBELET)
    }

    /// Before a pod turns Ready at `at`, the pods that are past their `preStop` sleep mostly go.
    pub fn stop_early(
        world: &mut World,
        at: Time,
        chooser: &mut impl Chooser,
        observer: &mut impl Observer,
    ) {
        let state = &mut *world.state;
        let is_stopping =
            |pod: &TrackedPod| pod.is_terminating() && pod.due <= at + Timing::KUBELET;
        let turns_ready = |pod: &TrackedPod| !pod.is_terminating() && pod.report_time() == at;
        let is_a_race = order_matters(state)
            && state.pods.iter().any(is_stopping)
            && state.pods.iter().any(turns_ready);
        if !is_a_race || odds::READY_BEFORE_GONE.happens(chooser) {
            return;
        }
        state.now = state.now.max(at);
        for pod in state.pods.iter_mut().filter(|pod| is_stopping(pod)) {
            pod.due = Time::GONE;
            observer.event(state.now, Event::Gone(pod.name));
        }
        state.next_report = None;
        world.sweep();
    }
}

impl Actor for Kubelets {
    #[inline]
    fn due(world: &mut World) -> Option<Time> {
        let next = world.state.find_next_report();
        (next != Time::NEVER).then_some(next)
    }

    fn act(world: &mut World, at: Time, chooser: &mut impl Chooser, observer: &mut impl Observer) {
        let state = &mut *world.state;
        state.now = state.now.max(at);
        let batch = list_reports(&state.pods, at, &mut world.buffers.reporting);
        let mut left = batch.len();
        let mut wanted = if order_matters(state) { left.div_ceil(PARTS_OF_A_BATCH) } else { left };
        let is_split = wanted < left;
        let mut any_gone = false;
        for &index in batch {
            let reports = wanted == left || chooser.chance(wanted, left);
            left -= 1;
            if !reports {
                continue;
            }
            any_gone |= state.pods[index].is_terminating();
            report(state, index, world.setting.min_ready, observer);
            wanted -= 1;
            if wanted == 0 {
                break;
            }
        }
        state.unsynced = true;
        if is_split {
            state.next_report = Some(at);
        }
        if any_gone {
            world.sweep();
        }
    }
}

/// The places of the pods whose reports are due at this time. It has no branch, as which those are
/// cannot be foreseen.
#[inline(always)]
fn list_reports<'a>(pods: &[TrackedPod], at: Time, buffer: &'a mut Vec<usize>) -> &'a [usize] {
    if buffer.len() < pods.len() {
        buffer.resize(pods.len(), 0);
    }
    let mut listed = 0;
    for (index, pod) in pods.iter().enumerate() {
        buffer[listed] = index;
        listed += usize::from(pod.report_time() == at);
    }
    &buffer[..listed]
}

#[inline(always)]
fn report(state: &mut RunState, index: usize, min_ready: Span, observer: &mut impl Observer) {
    let TrackedPod { name, status, due, .. } = state.pods[index];
    if status == PodStatus::Starting {
        if min_ready > Span(0) && state.pods[index].own().is_some() {
            state.set_status(index, PodStatus::NewlyReady, due + min_ready);
        } else {
            state.set_status(index, PodStatus::Ready, due);
        }
        observer.event(state.now, Event::Ready(name));
    } else if status == PodStatus::NewlyReady {
        state.set_status(index, PodStatus::Ready, Time(due.0 - min_ready.0));
    } else {
        state.set_due(index, Time::GONE);
        observer.event(state.now, Event::Gone(name));
    }
}

/// Whether the order of the reports can change anything: during a drain, a scale-down or a rollout.
#[inline]
fn order_matters(state: &RunState) -> bool {
    let Some((current, old)) = state.sets.split_last() else { return false };
    state.draining
        || current.terminating > 0
        || old.iter().any(|set| set.active + set.terminating > 0)
}
