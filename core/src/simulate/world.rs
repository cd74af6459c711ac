//! The pods and nodes of a running case, and the operations by which actors and steps change them.
//!
//! Each operation keeps the run's state and the scheduler's tables in step, and tells the observer.

use super::meters::Meter;
use super::pod::{OwnPod, PodStatus, TrackedPod};
use super::setting::Setting;
use super::state::RunState;
use super::usable::UsableCache;
use super::{Event, Observer, PodName, Removal};
use super::{outage, residents};
use crate::chooser::Chooser;
use crate::cluster::{NodeState, Stage};
use crate::controller::deployment::Resize;
use crate::controller::metric::Sample;
use crate::controller::stateful_set::{self, Action, Slot};
use crate::index::refill;
use crate::model::{Case, Kind, Node, NodeId, PodSpec, Time, Timing};
use crate::rules::Rules;
use crate::scheduler::Scheduler;

pub(super) struct World<'a> {
    pub case: &'a Case,
    pub scheduler: &'a mut Scheduler,
    pub setting: &'a mut Setting,
    pub state: &'a mut RunState,
    pub buffers: &'a mut Buffers,
    /// The work done so far, over all runs.
    pub actions: u64,
}

/// Kept between actions only to save work.
#[derive(Debug, Default)]
pub(super) struct Buffers {
    /// The places of the pods that a scale-down order chooses from.
    pub candidates: Vec<usize>,
    /// What a Deployment's controller has found to do.
    pub resize: Option<Resize>,
    pub slots: Vec<Slot>,
    /// What a StatefulSet's controller has found to do.
    pub planned: Vec<Action>,
    pub samples: Vec<Sample>,
    /// The places of the pods that kubelets are about to report on.
    pub reporting: Vec<usize>,
    /// Zero between uses.
    pub by_node: Vec<u32>,
    pub by_zone: Vec<u32>,
    /// The nodes of the pods whose skew is being measured.
    pub pod_nodes: Vec<NodeId>,
    pub usable: UsableCache,
}

impl Buffers {
    pub fn reset(&mut self, nodes: usize) {
        refill(&mut self.by_node, nodes, 0);
        self.usable.clear();
    }
}

/// Questions.
impl<'a> World<'a> {
    pub fn rules(&self) -> &Rules {
        self.scheduler.rules()
    }

    pub fn node(&self, node: NodeId) -> &Node {
        let listed = &self.case.cluster.nodes;
        match listed.get(node.index()) {
            Some(node) => node,
            None => &self.setting.slots.nodes[node.index() - listed.len()],
        }
    }

    /// With the slots that are free.
    pub fn node_count(&self) -> usize {
        self.scheduler.cluster().nodes.len()
    }

    pub fn is_present(&self, node: NodeId) -> bool {
        self.scheduler.node_state(node).present
    }

    /// Whether affinity, taints and cordons let the workload on a node.
    pub fn allows(&self, node: NodeId) -> bool {
        let revision = self.state.revision();
        (0..self.setting.racks)
            .any(|rack| self.scheduler.allows(self.setting.class(revision, rack), node))
    }

    /// About how many actions one pass over the pods is worth.
    #[inline]
    pub fn bulk(&self) -> usize {
        self.state.pods.len() / 128
    }

    pub fn timing(&self, pod: &TrackedPod) -> Timing {
        if pod.own().is_some() { self.case.workload.timing } else { Timing::default() }
    }

    pub fn spec(&self, pod: &TrackedPod) -> &'a PodSpec {
        match pod.name {
            PodName::Resident { spec, .. } => &self.case.cluster.specs[spec],
            PodName::Own { revision, number } => self.case.workload.template_of(revision, number),
        }
    }

    /// `None` for one of the workload's own pods.
    pub fn resident_spec(&self, pod: &TrackedPod) -> Option<&'a PodSpec> {
        match pod.name {
            PodName::Resident { spec, .. } => Some(&self.case.cluster.specs[spec]),
            PodName::Own { .. } => None,
        }
    }

    /// Whether a pod is of the revision that its controller wants.
    pub fn is_updated(&self, pod: OwnPod) -> bool {
        if pod.revision == self.state.revision() {
            return true;
        }
        match &self.case.workload.kind {
            Kind::StatefulSet(set) => !stateful_set::replaces(set, pod.number),
            Kind::Deployment(_) => false,
        }
    }

    /// False for an ordinal past a StatefulSet's replicas.
    pub fn is_wanted(&self, pod: OwnPod) -> bool {
        matches!(self.case.workload.kind, Kind::Deployment(_)) || pod.number < self.state.replicas
    }

    /// A rolling update does not wait for an old pod that is stuck terminating.
    pub fn is_stalled(&self) -> bool {
        let waits = self.case.workload.kind.waits_for_terminating_pods();
        let counted = self.state.pods.iter().filter(|pod| waits || !pod.is_terminating());
        let mut own = counted.filter_map(TrackedPod::own);
        self.state.sets.len() > 1 && own.any(|pod| !self.is_updated(pod))
    }
}

/// Operations on pods.
impl World<'_> {
    pub fn create(
        &mut self,
        pod: OwnPod,
        chooser: &mut impl Chooser,
        observer: &mut impl Observer,
    ) {
        let name = PodName::Own { revision: pod.revision, number: pod.number };
        let class = self.setting.class(pod.revision, pod.number);
        self.create_claims(pod.number);
        self.state.add(TrackedPod::new(name, class, chooser.uid(), self.state.now));
        observer.event(self.state.now, Event::Created(name));
    }

    #[inline(always)]
    pub fn bind(&mut self, index: usize, node: NodeId, observer: &mut impl Observer) {
        let pod = self.state.pods[index];
        self.scheduler.shift(pod.class, node, Stage::Absent, Stage::Live);
        let due = self.state.now + self.timing(&pod).ready_after;
        let bound = &mut self.state.pods[index];
        bound.node = Some(node);
        bound.status = PodStatus::Starting;
        bound.due = due;
        self.state.expect_report(due);
        self.state.cluster_changed();
        if self.state.claims.exist()
            && let Some(own) = pod.own()
        {
            self.bind_claims(own.number, node);
        }
        observer.event(self.state.now, Event::Bound(pod.name, node));
        if self.scheduler.node_state(node).unreachable {
            outage::strand(self, index, observer);
        }
    }

    /// Starts a pod's termination. One that was never bound is only marked as gone: sweep
    /// afterwards.
    pub fn delete(&mut self, index: usize, why: Removal, observer: &mut impl Observer) {
        let pod = self.state.pods[index];
        observer.event(self.state.now, Event::Deleted(pod.name, pod.node, why));
        let mut gone = Time::GONE;
        if let Some(node) = pod.node {
            self.scheduler.shift(pod.class, node, Stage::Live, Stage::Terminating);
            gone = self.state.now + self.timing(&pod).gone_after;
            if self.scheduler.node_state(node).unreachable {
                gone = Time::NEVER;
            }
        }
        self.state.set_status(index, PodStatus::Terminating, gone);
        self.state.pods[index].awaits_eviction = false;
        self.state.unsynced = true;
        self.state.meters_are_stale = self.setting.metered;
        self.state.cluster_changed();
    }

    /// Deletes a pod against its owner's will. The budgets are the caller's to ask.
    pub fn evict(
        &mut self,
        index: usize,
        why: Removal,
        chooser: &mut impl Chooser,
        observer: &mut impl Observer,
    ) {
        self.delete(index, why, observer);
        if self.setting.metered {
            self.state.meters.count(Meter::Evictions);
        }
        self.replace_resident(index, chooser);
    }

    /// Marks a pod as gone at once, with its node. Sweep afterwards.
    pub fn lose(&mut self, index: usize, chooser: &mut impl Chooser, observer: &mut impl Observer) {
        let pod = self.state.pods[index];
        self.state.set_due(index, Time::GONE);
        self.state.meters_are_stale = self.setting.metered;
        if !pod.is_terminating() {
            observer.event(self.state.now, Event::Deleted(pod.name, pod.node, Removal::NodeLost));
            self.replace_resident(index, chooser);
        }
    }

    /// Stands in for the controllers of other workloads. The workload's own has an actor.
    fn replace_resident(&mut self, index: usize, chooser: &mut impl Chooser) {
        let pod = self.state.pods[index];
        if pod.own().is_none() && self.scheduler.can_offer(pod.class) {
            self.state.add(TrackedPod::new(pod.name, pod.class, chooser.uid(), self.state.now));
        }
    }

    /// Removes the pods that are marked as gone.
    pub fn sweep(&mut self) {
        let pods = &self.state.pods;
        let first_gone = pods.iter().position(|pod| pod.due == Time::GONE).unwrap_or(pods.len());
        let mut kept = first_gone;
        let mut queue_head = self.state.queue_head;
        for index in first_gone..self.state.pods.len() {
            let pod = self.state.pods[index];
            if pod.due != Time::GONE {
                self.state.pods[kept] = pod;
                kept += 1;
                continue;
            }
            if let Some(node) = pod.node {
                self.scheduler.shift(pod.class, node, pod.stage(), Stage::Absent);
            }
            self.state.uncount(&pod);
            queue_head -= usize::from(index < self.state.queue_head);
        }
        self.state.pods.truncate(kept);
        self.state.queue_head = queue_head;
        self.state.unsynced = true;
        self.state.cluster_changed();
    }

    /// Starts to follow one of the snapshot's bound pods, which until now was only part of the
    /// scheduler's counts. It can then be named and evicted like any other.
    pub fn promote(&mut self, resident: u32) {
        let Err(place) = self.state.promoted.binary_search(&resident) else { return };
        self.state.promoted.insert(place, resident);
        let comes_first = |pod: &TrackedPod| {
            pod.promoted && matches!(pod.name, PodName::Resident { index, .. } if index < resident)
        };
        let index = self.state.pods.partition_point(comes_first);
        self.state.pods.insert(index, residents::tracked(&self.case.cluster, resident));
        self.state.queue_head = 0;
        self.state.next_report = None;
    }

    /// Promotes every resident of a node.
    pub fn promote_all_on(&mut self, node: NodeId) {
        for place in self.setting.residents.places_on(node) {
            self.promote(self.setting.residents.at(place));
        }
    }

    /// The same, but for the pods that belong to the node.
    pub fn promote_movable_on(&mut self, node: NodeId) {
        let snapshot = &self.case.cluster;
        for place in self.setting.residents.places_on(node) {
            let resident = self.setting.residents.at(place);
            if !residents::stays(&snapshot.specs[snapshot.pods[resident as usize].spec]) {
                self.promote(resident);
            }
        }
    }
}

/// Operations on nodes.
impl World<'_> {
    pub fn change_node(&mut self, node: NodeId, change: impl FnOnce(NodeState) -> NodeState) {
        let state = change(self.scheduler.node_state(node));
        self.scheduler.set_node_state(node, state);
        self.state.changed_nodes.retain(|&(other, _)| other != node);
        self.state.changed_nodes.push((node, state));
        self.state.cluster_changed();
    }

    /// The first free slot of each kind of node that can be added.
    pub fn free_slots(&self) -> Vec<NodeId> {
        self.setting.slots.first_free(|node| !self.is_present(node))
    }

    /// Fills a free slot.
    pub fn add_node(&mut self, node: NodeId, observer: &mut impl Observer) {
        debug_assert!(!self.is_present(node), "the slot is taken");
        self.change_node(node, |state| NodeState { present: true, ..state });
        self.state.meters_are_stale = self.setting.metered;
        observer.event(self.state.now, Event::NodeAdded(node));
    }

    /// Takes away a node whose pods have gone. If it was in a slot, that is free again.
    pub fn remove_node(&mut self, node: NodeId) {
        self.change_node(node, |state| NodeState { present: false, ..state });
    }

    /// The free slots in which a new node would take a pod.
    pub fn slots_that_take(&mut self, pod: &TrackedPod) -> Vec<NodeId> {
        let offer = self.state.offer(pod);
        let mut taking = Vec::new();
        for node in self.free_slots() {
            let checkpoint = self.scheduler.checkpoint();
            let absent = self.scheduler.node_state(node);
            self.scheduler.set_node_state(node, NodeState { present: true, ..absent });
            if self.scheduler.accepts(offer, node) {
                taking.push(node);
            }
            self.scheduler.rollback(checkpoint);
        }
        taking
    }
}

/// Going back to an earlier state.
impl World<'_> {
    /// Makes the state, and the scheduler's tables, those of a copy. What agrees is left alone.
    pub fn restore(&mut self, copy: &RunState) {
        let placed = |pod: &TrackedPod| Some((pod.class, pod.node?, pod.stage()));
        for index in 0..self.state.pods.len().max(copy.pods.len()) {
            let from = self.state.pods.get(index).and_then(placed);
            let to = copy.pods.get(index).and_then(placed);
            if from == to {
                continue;
            }
            if let Some((class, node, stage)) = from {
                self.scheduler.shift(class, node, stage, Stage::Absent);
            }
            if let Some((class, node, stage)) = to {
                self.scheduler.shift(class, node, Stage::Absent, stage);
            }
        }
        if !self.state.promoted.iter().eq(&copy.promoted) {
            for &resident in &self.state.promoted {
                residents::count_in(self.scheduler, &self.case.cluster.pods[resident as usize]);
            }
            for &resident in &copy.promoted {
                residents::count_out(self.scheduler, &self.case.cluster.pods[resident as usize]);
            }
        }
        if self.state.changed_nodes != copy.changed_nodes {
            for &(node, _) in &self.state.changed_nodes {
                self.scheduler.set_node_state(node, self.setting.first_states[node.index()]);
            }
            for &(node, state) in &copy.changed_nodes {
                self.scheduler.set_node_state(node, state);
            }
        }
        self.state.copy_from(copy);
        self.state.claims.share_with(&mut self.scheduler.cluster_mut().claims);
    }
}
