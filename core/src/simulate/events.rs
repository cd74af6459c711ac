//! What a simulation tells whoever listens.

use crate::controller::autoscaler::Sync;
use crate::controller::scale_down::Rule;
use crate::model::{
    BalanceStrategy, DisruptionReason, NodeAutoscalerKind, NodeId, SpecId, Sym, Time,
};
use crate::scheduler::Decision;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PodName {
    /// `number` is a StatefulSet's ordinal, or counts a Deployment's pods from 0.
    Own { revision: u32, number: u32 },
    /// One of the snapshot's pods, by its place there, or its replacement.
    Resident { spec: SpecId, index: u32 },
}

/// Why a pod was deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Removal {
    /// By a ReplicaSet, with the rule that picked it where any pod survived.
    Surplus(Option<Rule>),
    /// By a ReplicaSet, in an order that is not upstream's.
    OtherOrder,
    HighestOrdinal,
    Outdated,
    /// By a drain.
    Evicted,
    Preempted,
    /// With the topology key whose constraint it was meant to restore.
    Descheduled(BalanceStrategy, Option<Sym>),
    /// Its `nodeName` is a node with a NoExecute taint of this key.
    Untolerated(Sym),
    /// Its `nodeName` is a node whose kubelet will not admit it.
    NotAdmitted,
    NodeLost,
}

/// What Karpenter or Cluster Autoscaler does to a node, and what follows from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeChange {
    LaunchedInPool {
        pool: Sym,
        size: Sym,
    },
    LaunchedInGroup(Sym),
    /// It is a domain from now on, but takes no pod yet.
    Registered,
    Ready,
    /// It is tainted, to be drained and removed.
    Retired {
        by: NodeAutoscalerKind,
        reason: DisruptionReason,
    },
    /// A budget has blocked its drain.
    Kept,
    Removed,
}

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// The step with this index begins.
    Step(usize),
    Scaled {
        revision: u32,
        from: u32,
        to: u32,
    },
    /// Applying the manifest overwrites the autoscalers' count.
    ReplicasReset {
        from: u32,
        to: u32,
    },
    Created(PodName),
    /// Before a cycle, for observers that ask.
    Judged(PodName, &'a Decision),
    Bound(PodName, NodeId),
    Unschedulable(PodName),
    /// It is about to preempt pods on this node.
    Nominated(PodName, NodeId),
    Ready(PodName),
    /// Its node is unreachable and it tolerates that, so it stays there and is not Ready.
    Stranded(PodName),
    Deleted(PodName, Option<NodeId>, Removal),
    Gone(PodName),
    NodeAdded(NodeId),
    Node(NodeId, NodeChange),
    /// A drain gives up on a pod, because of this budget.
    Blocked(PodName, Sym),
    /// A step ends with a rollout unfinished.
    Stalled,
    /// A sync of the autoscaler with this index.
    Synced(usize, &'a Sync),
}

/// Explanations and timing both listen to the one loop. The unit type hears nothing, and costs
/// nothing.
pub trait Observer {
    /// Whether to work out what only an explanation needs: [`Event::Judged`] and the rule behind a
    /// deletion.
    fn explains(&self) -> bool {
        false
    }

    /// Whether any event is worth working out.
    fn listens(&self) -> bool {
        true
    }

    fn event(&mut self, _at: Time, _event: Event) {}
    fn cycle_started(&mut self) {}
    fn cycle_ended(&mut self) {}
}

impl Observer for () {
    fn listens(&self) -> bool {
        false
    }
}

/// A closure hears everything.
impl<F: FnMut(Time, Event)> Observer for F {
    fn explains(&self) -> bool {
        true
    }

    fn event(&mut self, at: Time, event: Event) {
        self(at, event);
    }
}

/// Stands for every observer but the unit type, so that the engine is compiled only twice.
pub(super) struct AnyObserver<'a>(pub &'a mut dyn Observer);

impl Observer for AnyObserver<'_> {
    fn explains(&self) -> bool {
        self.0.explains()
    }

    fn listens(&self) -> bool {
        self.0.listens()
    }

    fn event(&mut self, at: Time, event: Event) {
        self.0.event(at, event);
    }

    fn cycle_started(&mut self) {
        self.0.cycle_started();
    }

    fn cycle_ended(&mut self) {
        self.0.cycle_ended();
    }
}
