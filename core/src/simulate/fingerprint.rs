//! When two states are the same for all that can still happen.
//!
//! A fingerprint is a sum over nodes, so it ignores the order of the pods and which of several
//! interchangeable nodes holds what. It leaves out what no later step reads.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::pod::{OwnPod, TrackedPod};
use super::state::{NominatedPod, RunState};
use super::world::World;
use super::{residents, setting};
use crate::chooser::{hash, mix};
use crate::model::{
    Case, ClaimTemplate, Kind, NodeAffinity, NodeId, NodeTerm, Pod, PodSpec, Step, Storage, Supply,
    Sym, VolumeReach,
};

/// Sets the hash of a pod that stays apart from every other on its node.
const STAYS: u64 = u64::MAX;

fn term_names_nodes(term: &NodeTerm) -> bool {
    !term.names.is_empty()
        || term.expressions.iter().any(|expression| expression.key == Sym::HOSTNAME)
}

/// Whether it picks nodes by their name or hostname.
fn affinity_names_nodes(affinity: &NodeAffinity) -> bool {
    affinity.selector.get(Sym::HOSTNAME).is_some()
        || affinity.required.iter().any(term_names_nodes)
        || affinity.preferred.iter().any(|preference| term_names_nodes(&preference.term))
}

fn spec_names_nodes(spec: &PodSpec) -> bool {
    affinity_names_nodes(&spec.node_affinity) || spec.volumes.iter().flatten().any(term_names_nodes)
}

fn storage_names_nodes(storage: &Storage) -> bool {
    let is_by_node = |template: &ClaimTemplate| {
        matches!(template.class.supply, Supply::Provisioned { reach: VolumeReach::Node, .. })
    };
    storage.templates.iter().any(is_by_node) || storage.terms().any(term_names_nodes)
}

/// Whether any pod that a run may place picks nodes by name.
fn case_names_nodes(case: &Case) -> bool {
    let mut replaced = case.cluster.specs.iter().filter(|spec| residents::is_replaced(spec));
    replaced.any(spec_names_nodes)
        || case.workload.node_name.is_some()
        || spec_names_nodes(&case.workload.template)
        || setting::racks(case).iter().any(|rack| spec_names_nodes(&rack.template))
        || case.workload.running.iter().any(|running| running.templates().any(spec_names_nodes))
        || case.workload.group.siblings.iter().any(|sibling| spec_names_nodes(&sibling.template))
        || case.workload.storage().is_some_and(storage_names_nodes)
}

/// A number for each of a case's nodes, equal where two can be swapped without changing any
/// outcome.
pub fn node_kinds(case: &Case) -> Vec<u64> {
    let snapshot = &case.cluster;
    let by_name = case_names_nodes(case);
    let mut kinds = Vec::with_capacity(snapshot.nodes.len());
    for node in &snapshot.nodes {
        let in_a_step = case.steps.iter().any(|step| match *step {
            Step::Drain(name) | Step::Uncordon(name) | Step::LoseNode(name) => name == node.name,
            _ => false,
        });
        let mut labels = node.labels.clone();
        if !by_name && !in_a_step && labels.get(Sym::HOSTNAME) == Some(node.name) {
            labels.set(Sym::HOSTNAME, Sym::EMPTY);
        } else {
            labels.set(Sym::EMPTY, node.name);
        }
        kinds.push(hash((
            labels,
            &node.allocatable,
            &node.taints,
            node.unschedulable,
            &node.images,
        )));
    }
    let ages_matter = residents::may_be_evicted_anywhere(case);
    for pod in &snapshot.pods {
        if let Some(node) = pod.node {
            kinds[node.index()] = kinds[node.index()].wrapping_add(of_resident(pod, ages_matter));
        }
    }
    kinds
}

fn of_resident(pod: &Pod, ages_matter: bool) -> u64 {
    let resident = hash((pod.spec, pod.terminating, pod.is_healthy()));
    if !ages_matter {
        return resident;
    }
    hash((resident, pod.record.as_ref().map(|record| record.started)))
}

/// Fills in the setting's kinds of node, which a fingerprint reads. Each slot is a kind of its own.
pub(super) fn sort_nodes_into_kinds(world: &mut World) {
    if !world.setting.node_kinds.is_empty() {
        return;
    }
    let rules = world.rules();
    let rules_name_nodes = affinity_names_nodes(&rules.profile.added_affinity)
        || rules.candidate.as_ref().is_some_and(|candidate| candidate.reads_hostnames());
    let mut kinds = if rules_name_nodes { Vec::new() } else { node_kinds(world.case) };
    kinds.extend((kinds.len()..world.node_count()).map(hash));
    world.setting.node_kinds = kinds;
    world.setting.ages_matter = residents::may_be_evicted_anywhere(world.case);
}

/// What each node holds, as a sum of hashes.
struct Holdings<'a> {
    /// Zero before and after.
    by_node: &'a mut [u64],
}

impl Holdings<'_> {
    #[inline]
    fn add(&mut self, node: NodeId, hash: u64) {
        self.by_node[node.index()] = self.by_node[node.index()].wrapping_add(hash);
    }

    /// The node's part of the fingerprint, the first time that it is asked for.
    #[inline]
    fn take(&mut self, node: NodeId, kinds: &[u64]) -> u64 {
        match std::mem::take(&mut self.by_node[node.index()]) {
            0 => 0,
            held => mix(held ^ kinds[node.index()]),
        }
    }
}

/// `by_node` has a zero for each node, before and after.
pub(super) fn of_state(world: &World, by_node: &mut [u64]) -> u64 {
    let RunState {
        now,
        steps_begun,
        pods,
        promoted,
        replicas,
        sets,
        argo,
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
        ending,
        meters,
        outcomes,
        // No case with a node autoscaler is enumerated.
        fleet: _,
        // The pods themselves give these.
        queue_head: _,
        next_report: _,
        // This only numbers a Deployment's pods.
        pods_created: _,
        // It is false between actions.
        meters_are_stale: _,
    } = &*world.state;
    let steps_remain = *steps_begun < world.case.steps.len();
    let history_matters = steps_remain || load.is_some();
    let mut holdings = Holdings { by_node };
    let mut sum = 0u64;
    let mut place_in_queue = 0u32;
    for pod in pods {
        let pod_hash = of_pod(world, pod, history_matters);
        match pod.node {
            Some(node) if !history_matters && is_there_to_stay(world, pod) => {
                holdings.add(node, hash((STAYS, pod.class)));
                sum = sum.wrapping_add(pod_hash);
            }
            Some(node) => holdings.add(node, pod_hash),
            None => {
                place_in_queue += 1;
                sum = sum.wrapping_add(hash((pod_hash, place_in_queue)));
            }
        }
    }
    for NominatedPod { pod: name, nominee } in nominations {
        let place_in_queue =
            pods.iter().filter(|pod| pod.node.is_none()).position(|pod| pod.name == *name);
        sum = sum.wrapping_add(hash((place_in_queue, nominee)));
    }
    sum = sum.wrapping_add(u64::from(*preemptions));
    for &(node, state) in changed_nodes {
        holdings.add(node, hash(state));
    }
    let promoted = || promoted.iter().map(|&index| &world.case.cluster.pods[index as usize]);
    for pod in promoted() {
        if let Some(node) = pod.node {
            holdings.add(node, of_resident(pod, world.setting.ages_matter));
        }
    }

    let kinds = &world.setting.node_kinds;
    for node in pods.iter().filter_map(|pod| pod.node) {
        sum = sum.wrapping_add(holdings.take(node, kinds));
    }
    for node in
        changed_nodes.iter().map(|&(node, _)| node).chain(promoted().filter_map(|pod| pod.node))
    {
        sum = sum.wrapping_add(holdings.take(node, kinds));
    }
    let mut hasher = FxHasher::default();
    let flags = [*draining, *unsynced, *any_parked, *may_retry].map(u8::from);
    (sum, steps_begun, replicas, u32::from_le_bytes(flags), ending, &sets[..], claims, rounds)
        .hash(&mut hasher);
    // What the autoscalers remember of a load lasts into the steps after it.
    if load.is_some() || (steps_remain && world.case.load_before(*steps_begun).is_some()) {
        (now, load, memories, last_scaled).hash(&mut hasher);
    }
    if world.setting.metered {
        (meters, outcomes).hash(&mut hasher);
    }
    if world.case.cluster.descheduler.is_some() {
        (now, descheduler).hash(&mut hasher);
    }
    if world.case.workload.argo.is_some() {
        let waits = argo.resumes.map(|resumes| resumes - *now);
        (argo.stable, argo.step, waits).hash(&mut hasher);
    }
    mix(hasher.finish())
}

/// Whether the last step will leave a bound pod where it is. It then matters only that its node has
/// such a pod, and not which.
#[inline]
fn is_there_to_stay(world: &World, pod: &TrackedPod) -> bool {
    let state = &*world.state;
    let is_wanted = |own: OwnPod| {
        let set = &state.sets[own.revision as usize];
        own.revision == state.revision() && set.active <= state.replicas && world.is_wanted(own)
    };
    world.setting.only_steps_move_pods
        && !pod.is_terminating()
        && !pod.awaits_eviction
        && pod.own().is_some_and(is_wanted)
}

#[inline]
fn of_pod(world: &World, pod: &TrackedPod, history_matters: bool) -> u64 {
    let TrackedPod {
        class,
        status,
        awaits_eviction,
        preempted,
        created,
        due,
        restarts,
        deletion_cost,
        // Only a StatefulSet's ordinal matters of it.
        name: _,
        // The caller places it.
        node: _,
        // A resident and its replacement differ only in when they started.
        promoted: _,
        // An enumeration gives up where UIDs decide.
        uid: _,
    } = *pod;
    let now = world.state.now;
    let flags = (status as u64) << 2 | u64::from(awaits_eviction) << 1 | u64::from(preempted);
    let mut hasher = FxHasher::default();
    hasher.write_u64((class.index() as u64) << 8 | flags);
    if let Some(own) = pod.own() {
        if matches!(world.case.workload.kind, Kind::StatefulSet(_)) {
            own.number.hash(&mut hasher);
        } else if !pod.is_terminating()
            && (history_matters || own.revision != world.state.revision())
        {
            let read_by_scale_down = (now - created, now - due, restarts, deletion_cost);
            read_by_scale_down.hash(&mut hasher);
        }
    }
    if world.setting.ages_matter {
        (now - world.started(pod).unwrap_or(created)).hash(&mut hasher);
    }
    if status.awaits_report() {
        (due - now).hash(&mut hasher);
    }
    mix(hasher.finish())
}

/// Which class of pod is on which node, and which nodes there are. Unlike the state, it comes back
/// in a loop.
pub(super) fn of_layout(world: &World) -> u64 {
    let mut sum = 0u64;
    for pod in &world.state.pods {
        sum = sum.wrapping_add(hash((pod.class, pod.node, pod.is_terminating())));
    }
    for &index in &world.state.promoted {
        let pod = residents::tracked(&world.case.cluster, index);
        sum = sum.wrapping_sub(hash((pod.class, pod.node, pod.is_terminating())));
    }
    for &(node, state) in &world.state.changed_nodes {
        if state != world.setting.first_states[node.index()] {
            sum = sum.wrapping_add(hash((node, state)));
        }
    }
    sum
}
