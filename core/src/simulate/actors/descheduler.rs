//! The descheduler: a cycle every two minutes, for as long as cycles evict anything.
//!
//! It waits until the last cycle's replacements have settled. Only evictions of the workload's own
//! pods keep it going, so that another workload's loop is not laid at this one's door.

use super::Actor;
use crate::chooser::{Chooser, hash};
use crate::cluster::{Blueprint, ClassId};
use crate::descheduler::{self, Eviction, Scene, SceneClass, SceneNode, ScenePod};
use crate::model::{DeschedulerPolicy, Kind, NodeId, Owner, OwnerKind, Span, Sym, Time};
use crate::simulate::ending::Rounds;
use crate::simulate::handle::PodHandle;
use crate::simulate::pod::TrackedPod;
use crate::simulate::world::World;
use crate::simulate::{Observer, Removal, fingerprint};

/// After this many cycles in a row that evict only other workloads' pods, the run moves on.
const MAX_CYCLES_FOR_OTHERS: u32 = 5;

pub struct Descheduler;

impl Actor for Descheduler {
    #[inline]
    fn due(world: &mut World) -> Option<Time> {
        let policy = world.case.cluster.descheduler.as_deref()?;
        let run = &world.state.descheduler;
        if run.rounds.have_ended() {
            return None;
        }
        let mut after = world.state.now;
        if run.idle_in == Some(fingerprint::of_layout(world)) {
            // Pods that were too young to be seen may yet be evicted.
            after = all_of_age(world, policy).filter(|&time| time > run.last_cycle)?.max(after);
        }
        let interval = DeschedulerPolicy::INTERVAL.0;
        Some(after + Span(interval - after.0.rem_euclid(interval)))
    }

    fn act(world: &mut World, at: Time, chooser: &mut impl Chooser, observer: &mut impl Observer) {
        let Some(policy) = world.case.cluster.descheduler.as_deref() else { return };
        world.state.now = at;
        world.state.descheduler.last_cycle = at;
        let handles = world.handles();
        world.actions += 4 * (handles.len() + world.node_count()) as u64;
        let blueprints = world.setting.blueprints(world.case);
        let mut evictions =
            descheduler::cycle(policy, &scene(world, &blueprints, &handles), chooser);
        let victim = |eviction: &Eviction| world.pod_at(handles[eviction.pod]);
        evictions.retain(|eviction| world.scheduler.can_offer(victim(eviction).class));

        let evicts_own = evictions.iter().any(|eviction| victim(eviction).own().is_some());
        let own_layout = own_layout(world);
        let layout = fingerprint::of_layout(world);
        let saw_every_pod = all_of_age(world, policy).is_none_or(|time| time <= at);
        let run = &mut world.state.descheduler;
        run.cycles_for_others = if evicts_own { 0 } else { run.cycles_for_others + 1 };
        if evictions.is_empty() || run.cycles_for_others > MAX_CYCLES_FOR_OTHERS {
            run.idle_in = Some(layout);
            run.cycles_for_others = 0;
            if saw_every_pod {
                run.rounds = Rounds::default();
            }
            return;
        }
        run.idle_in = None;
        if evicts_own && let Some(ending) = run.rounds.begin_drawn(own_layout) {
            world.state.ending = world.state.ending.max(ending);
            return;
        }

        let victims: Vec<_> = evictions.iter().map(|eviction| handles[eviction.pod]).collect();
        for (index, Eviction { strategy, key, .. }) in
            world.track(&victims).into_iter().zip(evictions)
        {
            world.evict(index, Removal::Descheduled(strategy, key), chooser, observer);
        }
    }
}

/// When the youngest pod outgrows every `minPodAge`, if the policy has any.
fn all_of_age(world: &World, policy: &DeschedulerPolicy) -> Option<Time> {
    let age = policy.profiles.iter().filter_map(|profile| profile.evictor.min_pod_age).max()?;
    let bound = world.state.pods.iter().filter(|pod| pod.node.is_some());
    Some(bound.filter_map(|pod| world.started(pod)).max()? + age)
}

fn own_layout(world: &World) -> u64 {
    let own = world.state.pods.iter().filter(|pod| pod.own().is_some());
    let placement = |pod: &TrackedPod| hash((pod.class, pod.node));
    own.map(placement).fold(0, u64::wrapping_add)
}

/// Pod `i` of the scene is `handles[i]`.
fn scene<'a>(world: &'a World, blueprints: &'a [Blueprint], handles: &[PodHandle]) -> Scene<'a> {
    let snapshot = &*world.case.cluster;
    let table = world.scheduler.node_table();
    let node = |id: NodeId| {
        let state = world.scheduler.node_state(id);
        SceneNode {
            node: world.node(id),
            present: state.present && !world.node(id).allocatable.is_empty(),
            unschedulable: state.unschedulable,
            taints: table.taints(id).collect(),
        }
    };
    let class = |(index, blueprint): (usize, &'a Blueprint)| {
        let budgets = world.setting.budgets.covering(ClassId::new(index));
        let mut class = SceneClass::new(blueprint.spec, &blueprint.labels, budgets, world.rules());
        if let Some(own) = index.checked_sub(snapshot.specs.len()) {
            class.owner = Some(own_owner(world, own));
            class.has_claims |= world.state.claims.exist();
        }
        class
    };
    let pod = |&handle: &PodHandle| {
        let pod = world.pod_at(handle);
        ScenePod {
            class: pod.class,
            node: pod.node,
            terminating: pod.is_terminating(),
            healthy: pod.is_ready(),
            started: world.started(&pod),
        }
    };
    Scene {
        snapshot,
        now: world.state.now,
        nodes: table.ids().map(node).collect(),
        classes: blueprints.iter().enumerate().map(class).collect(),
        pods: handles.iter().map(pod).collect(),
        budgets: world.setting.budgets.states(world.state, snapshot),
    }
}

/// Each revision of a Deployment has a ReplicaSet, and each rack a StatefulSet.
fn own_owner(world: &World, own_class: usize) -> Owner {
    match world.case.workload.kind {
        Kind::StatefulSet(_) => {
            let rack = own_class % world.setting.racks as usize;
            Owner { kind: OwnerKind::StatefulSet, name: Sym::invented(rack) }
        }
        _ => Owner { kind: OwnerKind::ReplicaSet, name: Sym::invented(own_class) },
    }
}
