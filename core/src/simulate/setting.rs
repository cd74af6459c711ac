//! What stays the same over every run of a case: its classes, slots and budgets, and the state that
//! it starts in.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::PodName;
use super::actors::PlanningTables;
use super::budgets::Budgets;
use super::claims::ClaimTracking;
use super::group::Members;
use super::meters::MAX_KEYS;
use super::offerings::Offerings;
use super::pod::{PodStatus, TrackedPod};
use super::residents::{self, Residents};
use super::slots::NodeSlots;
use super::state::RunState;
use crate::chooser::Uid;
use crate::cluster::{Blueprint, ClaimTable, ClassId, NodeList, NodeState, Stage, TopologyId};
use crate::controller::autoscaler::Memory;
use crate::controller::deployment::ReplicaSet;
use crate::model::{
    Case, Kind, NodeId, OrdinalLabels, PodSpec, Priority, Rack, Running, RunningPod, Sibling, Span,
    Step, Sym, Time,
};
use crate::release::Quirk;
use crate::rules::Rules;
use crate::scheduler::Scheduler;

/// Kinds of other workloads' pods, times nodes.
const MAX_VICTIM_PLAN_ENTRIES: usize = 50_000;

/// What a caller may want beyond the end of each run.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extras {
    /// A free slot for each kind of node.
    pub spares: bool,
    /// The outcome of each step.
    pub metered: bool,
}

#[derive(Debug, Default)]
pub(super) struct Setting {
    pub slots: NodeSlots,
    pub offerings: Offerings,
    /// Where Karpenter runs.
    pub planning: Option<Box<PlanningTables>>,
    pub residents: Residents,
    pub budgets: Budgets,
    /// Each node's state at the start.
    pub first_states: Vec<NodeState>,
    pub measured: SmallVec<[TopologyId; MAX_KEYS]>,
    /// For each measured key that counts a group.
    pub members: SmallVec<[Option<Members>; 2]>,
    pub metered: bool,
    /// Whether only a plain controller and the steps remove the workload's pods, and no meter asks
    /// which of them are Ready. A load is a step that may still be at work in later ones.
    pub only_steps_move_pods: bool,
    /// The keys that a spread-aware scale-down looks at, the most important first.
    pub spread_keys: SmallVec<[Sym; 4]>,
    pub zone_key: Sym,
    /// The workload's `minReadySeconds`, if the release heeds it.
    pub min_ready: Span,
    /// A number for each node, equal for nodes that can be swapped. Filled when first needed.
    pub node_kinds: Vec<u64>,
    /// Whether an actor may read when any pod started. Filled with `node_kinds`.
    pub ages_matter: bool,
    /// The node that the template's `nodeName` names, if the cluster has it.
    pub named_node: Option<NodeId>,
    /// 1 for a workload with no racks.
    pub racks: u32,
    /// For each class. Empty where no pod that a run places outranks any other.
    pub priorities: Vec<Priority>,
    /// One for each rack; or for each ordinal, where their labels tell pods apart.
    classes_per_revision: u32,
    ordinal_labels: OrdinalLabels,
    first_sibling_class: usize,
    first_own_class: usize,
    highest_preemptor: Option<i32>,
}

impl Setting {
    pub fn class(&self, revision: u32, ordinal: u32) -> ClassId {
        let place = revision * self.classes_per_revision + ordinal % self.classes_per_revision;
        ClassId::new(self.first_own_class + place as usize)
    }

    /// Of the revision that a sibling rolls out.
    pub fn sibling_class(&self, sibling: usize) -> ClassId {
        ClassId::new(self.first_sibling_class + sibling)
    }

    /// Also loads the scheduler, with the snapshot's pods bound.
    pub fn load(
        &mut self,
        case: &Case,
        rules: &Rules,
        keys: &[Sym],
        extras: Extras,
        scheduler: &mut Scheduler,
    ) {
        let snapshot = &*case.cluster;
        self.slots.load(case, keys, extras.spares);
        self.offerings.load(case, rules, keys, &mut self.slots);
        self.residents.load(case);
        self.metered = extras.metered;
        self.first_sibling_class = snapshot.specs.len();
        self.first_own_class = snapshot.specs.len() + case.workload.group.siblings.len();
        self.racks = racks(case).len().max(1) as u32;
        self.ordinal_labels =
            OrdinalLabels::of(&case.workload.kind, &snapshot.symbols, rules.quirks);
        self.classes_per_revision = self.racks;
        if self.ordinal_labels.tell_pods_apart(case) {
            let running = case.workload.running.iter().flat_map(|running| &running.pods);
            let ordinals = running.map(|pod| pod.ordinal + 1).fold(case.most_replicas(), u32::max);
            self.classes_per_revision = ordinals.max(1).next_multiple_of(self.racks);
        }
        self.min_ready = case.workload.timing.min_ready;
        if matches!(case.workload.kind, Kind::StatefulSet(_)) && !rules.has(Quirk::StatefulMinReady)
        {
            self.min_ready = Span(0);
        }
        self.node_kinds.clear();
        self.named_node = case.workload.node_name.and_then(|name| snapshot.node_named(name));
        self.zone_key = snapshot.zone_key();
        self.spread_keys = case.workload.spread_keys(self.zone_key);

        self.highest_preemptor = residents::highest_preemptor(case);
        let blueprints = self.blueprints(case);
        self.priorities.clear();
        if self.highest_preemptor.is_some() {
            self.priorities.extend(blueprints.iter().map(|blueprint| blueprint.spec.priority));
        }
        self.budgets.load(case, &blueprints, rules);
        let nodes = NodeList { listed: &snapshot.nodes, spare: &self.slots.nodes };
        load_scheduler(scheduler, case, nodes, &blueprints, rules);
        let cluster = scheduler.cluster_mut();
        self.first_states.clone_from(&cluster.nodes.states);
        self.measured.clear();
        for &key in keys.iter().take(MAX_KEYS) {
            self.measured.push(cluster.topologies.by_label(key, nodes));
        }
        self.members.clear();
        if !case.workload.group.counted.is_empty() {
            self.members.extend(keys.iter().map(|&key| Members::by(key, case, &blueprints)));
        }
        for &key in &self.spread_keys {
            cluster.topologies.by_label(key, nodes);
        }

        for pod in &snapshot.pods {
            residents::count_in(scheduler, pod);
            if !residents::stays(&snapshot.specs[pod.spec]) {
                continue;
            }
            // A new node gets the DaemonSet and static pods of its model.
            for (slot, model) in self.slots.iter() {
                if pod.node == Some(model) {
                    scheduler.shift(pod.spec.into(), slot, Stage::Absent, Stage::Live);
                }
            }
        }
        self.offerings.add_daemons(snapshot, &self.slots, scheduler);
        self.planning =
            PlanningTables::load(snapshot, nodes, &blueprints, &self.offerings, scheduler);
        // These actors read the scheduler's tables for themselves.
        let reads_tables =
            self.offerings.exist() || snapshot.descheduler.is_some() || !self.priorities.is_empty();
        if !reads_tables {
            scheduler.remember_cycles();
        }
        let workload = &case.workload;
        self.only_steps_move_pods = !reads_tables
            && !self.metered
            && workload.argo.is_none()
            && workload.group.siblings.is_empty()
            && workload.node_name.is_none();
    }

    /// The snapshot's specs, what the siblings roll out, and then each revision of the workload.
    pub fn blueprints<'a>(&self, case: &'a Case) -> Vec<Blueprint<'a>> {
        let snapshot = &*case.cluster;
        let mut blueprints: Vec<_> =
            snapshot.specs.iter().map(|spec| Blueprint::new(spec, false)).collect();
        for resident in self.residents.all() {
            let spec = snapshot.pods[resident as usize].spec;
            blueprints[spec.index()].offered = residents::is_replaced(&snapshot.specs[spec]);
        }
        if snapshot.descheduler.is_some() || self.highest_preemptor.is_some() {
            self.offer_victims(case, &mut blueprints);
        }
        blueprints.extend(case.workload.group.siblings.iter().map(sibling_blueprint));
        let rollouts = case.steps.iter().filter(|step| **step == Step::Rollout).count();
        for revision in 0..case.workload.first_revisions() + rollouts {
            for ordinal in 0..self.classes_per_revision {
                blueprints.push(self.own_blueprint(case, revision as u32, ordinal));
            }
        }
        blueprints
    }

    /// Lets the replacements of the descheduler's and preemption's victims be placed, unless their
    /// plans would be too large.
    fn offer_victims(&self, case: &Case, blueprints: &mut [Blueprint]) {
        let is_victim = |spec: &PodSpec| {
            let is_outranked = self.highest_preemptor.is_some_and(|top| spec.priority.value < top);
            residents::is_replaced(spec) && (is_outranked || case.cluster.descheduler.is_some())
        };
        let classes = blueprints.iter().filter(|blueprint| is_victim(blueprint.spec)).count();
        if classes * case.cluster.nodes.len() <= MAX_VICTIM_PLAN_ENTRIES {
            for blueprint in blueprints {
                blueprint.offered |= is_victim(blueprint.spec);
            }
        }
    }

    /// Turns an empty state into the one in which every run starts.
    pub fn begin(&self, case: &Case, start: &mut RunState, scheduler: &mut Scheduler) {
        start.claims.begin(case, &mut scheduler.cluster_mut().claims);
        start.replicas = case.workload.replicas;
        start.unsynced = true;
        start.sets.resize(case.workload.first_revisions(), ReplicaSet::default());
        start.memories.extend(case.workload.autoscalers.iter().map(Memory::new));
        start.argo.step = case.workload.argo.as_ref().map_or(0, |argo| argo.current_step);
        if let Some(running) = &case.workload.running {
            self.adopt(running, case.workload.timing.ready_after, start);
        }
    }

    fn adopt(&self, running: &Running, ready_after: Span, start: &mut RunState) {
        start.now = running.now;
        // Ranks are spread over the whole range, among which new pods' UIDs fall.
        let uid_step = u32::MAX / (running.pods.len() as u32 + 1);
        for live in &running.pods {
            let name = PodName::Own { revision: live.revision, number: live.ordinal };
            let class = self.class(live.revision, live.ordinal);
            let uid = Uid(uid_step.saturating_mul(live.uid_rank + 1));
            let (status, due) = self.status_of(live, running.now, ready_after);
            start.add(TrackedPod {
                node: live.node,
                status,
                due,
                restarts: live.restarts,
                deletion_cost: live.deletion_cost,
                ..TrackedPod::new(name, class, uid, live.created)
            });
            start.pods_created = start.pods_created.max(live.ordinal + 1);
        }
        for set in &mut start.sets {
            set.wanted = if running.older.is_empty() { start.replicas } else { set.active };
        }
    }

    fn status_of(&self, pod: &RunningPod, now: Time, ready_after: Span) -> (PodStatus, Time) {
        match (pod.node, pod.ready) {
            (None, _) => (PodStatus::Queued, pod.created),
            (Some(_), None) if pod.stuck => (PodStatus::Starting, Time::NEVER),
            (Some(_), None) => (PodStatus::Starting, now + ready_after),
            (Some(_), Some(since)) if self.min_ready > (now - since).max(Span(0)) => {
                (PodStatus::NewlyReady, since + self.min_ready)
            }
            (Some(_), Some(since)) => (PodStatus::Ready, since),
        }
    }

    fn own_blueprint<'a>(&self, case: &'a Case, revision: u32, ordinal: u32) -> Blueprint<'a> {
        let workload = &case.workload;
        let spec = workload.template_of(revision, ordinal);
        let mut selector = if racks(case).is_empty() {
            workload.selector.clone()
        } else {
            spec.labels.clone().into()
        };
        let mut labels = spec.labels.clone();
        let hash = Sym::invented(revision as usize);
        labels.set(workload.revision_label(), hash);
        if let Kind::StatefulSet(_) = workload.kind {
            self.ordinal_labels.add_to(&mut labels, workload.name, ordinal, &case.cluster.symbols);
        } else {
            selector.require(workload.revision_label(), hash);
        }
        let labels = Cow::Owned(labels);
        Blueprint { spec, labels, workload_selector: Some(selector), offered: true }
    }
}

pub(super) fn racks(case: &Case) -> &[Rack] {
    match &case.workload.kind {
        Kind::StatefulSet(set) => &set.racks,
        Kind::Deployment(_) => &[],
    }
}

fn sibling_blueprint(sibling: &Sibling) -> Blueprint<'_> {
    // No revision of the workload has this number.
    let hash = Sym::invented(i32::MAX as usize);
    let mut labels = sibling.template.labels.clone();
    labels.set(Sym::POD_TEMPLATE_HASH, hash);
    let mut selector = sibling.selector.clone();
    selector.require(Sym::POD_TEMPLATE_HASH, hash);
    let labels = Cow::Owned(labels);
    Blueprint { spec: &sibling.template, labels, workload_selector: Some(selector), offered: true }
}

fn load_scheduler(
    scheduler: &mut Scheduler,
    case: &Case,
    nodes: NodeList,
    blueprints: &[Blueprint],
    rules: &Rules,
) {
    let snapshot = &*case.cluster;
    let Some(storage) = case.workload.storage().filter(|_| ClaimTracking::of(case).needs_table())
    else {
        return scheduler.load(snapshot, nodes, blueprints, rules);
    };
    // Such volumes tell apart nodes that would otherwise be scored as one group.
    let mut rules = rules.clone();
    rules.switches.group_from_nodes = usize::MAX;
    scheduler.load(snapshot, nodes, blueprints, &rules);
    scheduler.cluster_mut().claims = ClaimTable::new(storage, case.workload.name, snapshot, nodes);
}
