//! Everything that changes during a run.
//!
//! [`RunState::copy_from`] and the fingerprint both name every field, so the compiler refuses a new
//! one until each has been told of it.

use super::PodName;
use super::claims::Claims;
use super::ending::{Ending, Rounds};
use super::fleet::Fleet;
use super::meters::{Meters, StepOutcome};
use super::pod::{PodStatus, TrackedPod};
use crate::cluster::NodeState;
use crate::controller::argo::Progress;
use crate::controller::autoscaler::Memory;
use crate::controller::deployment::ReplicaSet;
use crate::index::copy;
use crate::model::{NodeId, Time};
use crate::scheduler::{Nominee, Offer};

/// A load that the autoscalers are following.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LoadRun {
    /// Its place among the steps.
    pub step: usize,
    pub began: Time,
    pub next_sync: Time,
}

/// A Pending pod that has preempted others, and waits for their room.
#[derive(Clone, Copy, Debug)]
pub(super) struct NominatedPod {
    pub pod: PodName,
    pub nominee: Nominee,
}

/// What the descheduler has done in the running step.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct DeschedulerRun {
    /// The layout in which its last cycle found nothing to do.
    pub idle_in: Option<u64>,
    pub last_cycle: Time,
    /// Cycles in a row that evicted none of the workload's pods.
    pub cycles_for_others: u32,
    /// Its cycles since it last found nothing to do.
    pub rounds: Rounds,
}

impl DeschedulerRun {
    #[inline]
    fn copy_from(&mut self, other: &DeschedulerRun) {
        let DeschedulerRun { idle_in, last_cycle, cycles_for_others, rounds } = self;
        *idle_in = other.idle_in;
        *last_cycle = other.last_cycle;
        *cycles_for_others = other.cycles_for_others;
        rounds.copy_from(&other.rounds);
    }
}

#[derive(Debug, Default)]
pub(super) struct RunState {
    pub now: Time,
    pub steps_begun: usize,
    /// The promoted residents in the snapshot's order, and then every other pod in order of
    /// creation, or of reaching the scheduler.
    pub pods: Vec<TrackedPod>,
    /// The snapshot's pods that have left their counters, by their place in it, in order.
    pub promoted: Vec<u32>,
    /// No pod before this one is queued.
    pub queue_head: usize,
    /// When a kubelet next reports on any pod, if that is known.
    pub next_report: Option<Time>,
    pub replicas: u32,
    /// One for each revision so far; a StatefulSet uses only their number and counts.
    pub sets: Vec<ReplicaSet>,
    /// Of an Argo Rollout.
    pub argo: Progress,
    pub pods_created: u32,
    pub claims: Claims,
    /// Nodes that have changed, with their state now.
    pub changed_nodes: Vec<(NodeId, NodeState)>,
    pub draining: bool,
    pub load: Option<LoadRun>,
    /// One for each autoscaler.
    pub memories: Vec<Memory>,
    /// When the autoscalers last scaled up, and down.
    pub last_scaled: [Option<Time>; 2],
    /// Whether anything that the controllers watch has changed since they last found nothing to do.
    pub unsynced: bool,
    pub any_parked: bool,
    /// Whether the cluster has changed since a pod was parked.
    pub may_retry: bool,
    pub rounds: Rounds,
    pub nominations: Vec<NominatedPod>,
    /// The victims so far.
    pub preemptions: u32,
    pub descheduler: DeschedulerRun,
    pub fleet: Fleet,
    /// Of the running step, as far as is known.
    pub ending: Ending,
    /// Of the running step. They stay at their start unless the run is metered.
    pub meters: Meters,
    /// Whether the last action may have made a meter worse.
    pub meters_are_stale: bool,
    /// Of the steps that have ended, if the run is metered.
    pub outcomes: Vec<StepOutcome>,
}

impl RunState {
    /// `clone_from`, field by field, so that the vectors keep their allocations.
    pub fn copy_from(&mut self, other: &RunState) {
        let RunState {
            now,
            steps_begun,
            pods,
            promoted,
            queue_head,
            next_report,
            replicas,
            sets,
            argo,
            pods_created,
            claims,
            changed_nodes,
            draining,
            load,
            memories,
            last_scaled,
            unsynced,
            any_parked,
            may_retry,
            rounds,
            nominations,
            preemptions,
            descheduler,
            fleet,
            ending,
            meters,
            meters_are_stale,
            outcomes,
        } = self;
        *now = other.now;
        *steps_begun = other.steps_begun;
        pods.clone_from(&other.pods);
        copy(promoted, &other.promoted);
        *queue_head = other.queue_head;
        *next_report = other.next_report;
        *replicas = other.replicas;
        sets.clone_from(&other.sets);
        *argo = other.argo;
        *pods_created = other.pods_created;
        claims.copy_from(&other.claims);
        copy(changed_nodes, &other.changed_nodes);
        *draining = other.draining;
        *load = other.load;
        copy(memories, &other.memories);
        *last_scaled = other.last_scaled;
        *unsynced = other.unsynced;
        *any_parked = other.any_parked;
        *may_retry = other.may_retry;
        rounds.copy_from(&other.rounds);
        copy(nominations, &other.nominations);
        *preemptions = other.preemptions;
        descheduler.copy_from(&other.descheduler);
        fleet.copy_from(&other.fleet);
        *ending = other.ending;
        *meters = other.meters;
        *meters_are_stale = other.meters_are_stale;
        copy(outcomes, &other.outcomes);
    }

    /// The newest.
    #[inline]
    pub fn revision(&self) -> u32 {
        self.sets.len() as u32 - 1
    }

    #[inline]
    pub fn add(&mut self, pod: TrackedPod) {
        count(&mut self.sets, &pod, 1);
        self.expect_report(pod.report_time());
        self.pods.push(pod);
    }

    #[inline(always)]
    pub fn set_status(&mut self, index: usize, status: PodStatus, due: Time) {
        let pod = &mut self.pods[index];
        if pod.report_time() != Time::NEVER || due == Time::GONE {
            self.next_report = None;
        }
        count(&mut self.sets, pod, -1);
        pod.status = status;
        pod.due = due;
        count(&mut self.sets, pod, 1);
        let report = pod.report_time();
        self.expect_report(report);
    }

    #[inline]
    pub fn set_due(&mut self, index: usize, due: Time) {
        self.pods[index].due = due;
        self.next_report = None;
    }

    #[inline]
    pub fn expect_report(&mut self, at: Time) {
        self.next_report = self.next_report.map(|next| next.min(at));
    }

    /// [`Time::NEVER`] where no report is to come.
    #[inline]
    pub fn find_next_report(&mut self) -> Time {
        let earliest =
            || self.pods.iter().map(TrackedPod::report_time).fold(Time::NEVER, Time::min);
        debug_assert!(self.next_report.is_none_or(|known| known == earliest()));
        let next = self.next_report.unwrap_or_else(earliest);
        self.next_report = Some(next);
        next
    }

    /// Takes a pod that is about to be dropped out of its ReplicaSet's counts.
    #[inline]
    pub fn uncount(&mut self, pod: &TrackedPod) {
        count(&mut self.sets, pod, -1);
    }

    /// Notes a change that might let a parked pod in.
    #[inline]
    pub fn cluster_changed(&mut self) {
        self.may_retry = self.any_parked;
    }

    /// What the pod asks of the scheduler.
    #[inline]
    pub fn offer(&self, pod: &TrackedPod) -> Offer {
        Offer { class: pod.class, volumes: pod.own().and_then(|own| self.claims.tie(own.number)) }
    }

    /// The first parked pod of each kind.
    pub fn waiting(&self) -> Vec<TrackedPod> {
        let mut waiting: Vec<TrackedPod> = Vec::new();
        for pod in self.pods.iter().filter(|pod| pod.status == PodStatus::Parked) {
            if waiting.iter().all(|other| self.offer(other) != self.offer(pod)) {
                waiting.push(*pod);
            }
        }
        waiting
    }

    /// Whether the running counts and flags equal what the pods themselves give.
    pub fn is_sound(&self) -> bool {
        let emptied = |set: &ReplicaSet| ReplicaSet { wanted: set.wanted, ..ReplicaSet::default() };
        let mut recounted: Vec<_> = self.sets.iter().map(emptied).collect();
        for pod in &self.pods {
            count(&mut recounted, pod, 1);
        }
        let any = |pods: &[TrackedPod], status| pods.iter().any(|pod| pod.status == status);
        recounted == self.sets
            && !any(&self.pods[..self.queue_head], PodStatus::Queued)
            && (self.any_parked || !any(&self.pods, PodStatus::Parked))
            && self.promoted.is_sorted()
    }
}

/// Adds a pod to its ReplicaSet's counts (1), or takes it out (−1).
#[inline]
fn count(sets: &mut [ReplicaSet], pod: &TrackedPod, change: i32) {
    let Some(own) = pod.own() else { return };
    let set = &mut sets[own.revision as usize];
    if pod.is_terminating() {
        set.terminating = set.terminating.wrapping_add_signed(change);
    } else {
        set.active = set.active.wrapping_add_signed(change);
    }
    if pod.is_available() {
        set.available = set.available.wrapping_add_signed(change);
    }
}
