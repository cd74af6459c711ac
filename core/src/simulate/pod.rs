//! A pod that a run follows: one of the workload's, or a resident that something has touched.

use super::PodName;
use crate::chooser::Uid;
use crate::cluster::{ClassId, Stage};
use crate::model::{NodeId, Time};

/// Special values of [`TrackedPod::due`].
impl Time {
    /// Nothing will happen to the pod of itself.
    pub(super) const NEVER: Time = Time(i64::MAX);
    /// The next sweep removes the pod.
    pub(super) const GONE: Time = Time(i64::MIN);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum PodStatus {
    /// Waits for its turn with the scheduler.
    Queued,
    /// Fitted nowhere, and waits for the cluster to change.
    Parked,
    Ready,
    /// Bound and not Ready. With no time due, it stays so.
    Starting,
    /// Ready for less than `minReadySeconds`.
    NewlyReady,
    Terminating,
}

impl PodStatus {
    /// Whether a kubelet's report ends it. Those come last, so that this is one comparison.
    #[inline]
    pub fn awaits_report(self) -> bool {
        matches!(self, PodStatus::Starting | PodStatus::NewlyReady | PodStatus::Terminating)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TrackedPod {
    pub name: PodName,
    pub class: ClassId,
    pub node: Option<NodeId>,
    pub status: PodStatus,
    /// Whether it is the snapshot's own pod, and not its replacement.
    pub promoted: bool,
    /// Whether the running drain still has to evict it.
    pub awaits_eviction: bool,
    /// Whether it is terminating because the scheduler preempted it.
    pub preempted: bool,
    pub uid: Uid,
    pub created: Time,
    /// When it turns or turned Ready; or when it will be available, or gone.
    pub due: Time,
    pub restarts: u32,
    pub deletion_cost: i32,
}

/// Which of the workload's pods one is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct OwnPod {
    pub revision: u32,
    /// A StatefulSet's ordinal, or a count of a Deployment's pods from 0.
    pub number: u32,
}

impl TrackedPod {
    #[inline]
    pub fn new(name: PodName, class: ClassId, uid: Uid, created: Time) -> TrackedPod {
        TrackedPod {
            name,
            class,
            node: None,
            status: PodStatus::Queued,
            promoted: false,
            awaits_eviction: false,
            preempted: false,
            uid,
            created,
            due: created,
            restarts: 0,
            deletion_cost: 0,
        }
    }

    /// `None` for a resident.
    #[inline]
    pub fn own(&self) -> Option<OwnPod> {
        match self.name {
            PodName::Own { revision, number } => Some(OwnPod { revision, number }),
            PodName::Resident { .. } => None,
        }
    }

    #[inline]
    pub fn is_ready(&self) -> bool {
        matches!(self.status, PodStatus::NewlyReady | PodStatus::Ready)
    }

    #[inline]
    pub fn is_available(&self) -> bool {
        self.status == PodStatus::Ready
    }

    #[inline]
    pub fn is_terminating(&self) -> bool {
        self.status == PodStatus::Terminating
    }

    /// When its kubelet next reports on it.
    #[inline]
    pub fn report_time(&self) -> Time {
        if self.status.awaits_report() { self.due } else { Time::NEVER }
    }

    #[inline]
    pub fn stage(&self) -> Stage {
        Stage::bound(self.is_terminating())
    }

    /// The node of one of the workload's own pods that is bound and not terminating.
    #[inline]
    pub fn live_on(&self) -> Option<NodeId> {
        if self.own().is_some() && !self.is_terminating() { self.node } else { None }
    }
}
