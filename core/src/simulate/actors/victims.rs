//! Puts a controller's pods before a scale-down order.

use crate::chooser::Chooser;
use crate::controller::orders::Keys;
use crate::controller::scale_down::{Replica, Rule, Sorter};
use crate::model::{Phase, Span, Time};
use crate::rules::Order;
use crate::simulate::pod::{PodStatus, TrackedPod};
use crate::simulate::world::{Buffers, World};

/// The family of the workload under test.
pub fn is_own(pod: &TrackedPod) -> bool {
    pod.own().is_some()
}

/// Fills the buffer of candidates with the places of the active pods that `wanted` picks.
#[inline]
pub fn list(world: &mut World, wanted: impl Fn(&TrackedPod) -> bool) {
    let candidates = &mut world.buffers.candidates;
    candidates.clear();
    for (place, pod) in world.state.pods.iter().enumerate() {
        if wanted(pod) && !pod.is_terminating() {
            candidates.push(place);
        }
    }
}

/// Moves `count` of the listed pods to the front. `in_family` picks the pods of all their owner's
/// ReplicaSets.
pub fn choose(
    world: &mut World,
    in_family: impl Fn(&TrackedPod) -> bool,
    count: usize,
    chooser: &mut impl Chooser,
) {
    let rules = world.scheduler.rules();
    let now = world.state.now;
    let Buffers { candidates, by_node, .. } = &mut *world.buffers;
    let family = Family::count(&world.state.pods, in_family, world.setting.min_ready, by_node);
    if let Order::Upstream = rules.order {
        return Sorter { now, rules }.choose_among(
            candidates,
            #[inline(always)]
            |&place| family.replica(place),
            count,
            chooser,
        );
    }
    let topologies = &world.scheduler.cluster().topologies;
    let label =
        |node, key| topologies.iter().find(|topology| topology.key == Some(key))?.value(node);
    let keys =
        Keys { all: &world.setting.spread_keys, zone: world.setting.zone_key, label: &label };
    let mut replicas = family.replicas(candidates);
    rules.order.choose(&mut replicas, count, now, &keys, chooser);
    candidates.clear();
    candidates.extend(replicas.iter().map(|replica| replica.id as usize));
}

/// For each of the workload's pods that upstream's order has just chosen, the rule that did.
pub fn deciding_rules(world: &mut World, count: usize) -> Vec<Option<Rule>> {
    let Buffers { candidates, by_node, .. } = &mut *world.buffers;
    let family = Family::count(&world.state.pods, is_own, world.setting.min_ready, by_node);
    let replicas = family.replicas(candidates);
    let (chosen, survivors) = replicas.split_at(count);
    let sorter = Sorter { now: world.state.now, rules: world.scheduler.rules() };
    chosen.iter().map(|victim| sorter.rule_for(victim, survivors)).collect()
}

/// A run's pods, with those of one owner counted on each node.
struct Family<'a> {
    pods: &'a [TrackedPod],
    min_ready: Span,
    /// Zero before and after.
    by_node: &'a mut [u32],
}

impl<'a> Family<'a> {
    #[inline]
    fn count(
        pods: &'a [TrackedPod],
        in_family: impl Fn(&TrackedPod) -> bool,
        min_ready: Span,
        by_node: &'a mut [u32],
    ) -> Family<'a> {
        for pod in pods {
            if let Some(node) = pod.node {
                by_node[node.index()] += u32::from(in_family(pod) && !pod.is_terminating());
            }
        }
        Family { pods, min_ready, by_node }
    }

    /// Its `id` is its place.
    #[inline(always)]
    fn replica(&self, place: usize) -> Replica {
        let pod = &self.pods[place];
        let ready = pod.is_ready();
        let is_running = ready || pod.due == Time::NEVER;
        let ready_since = match pod.status {
            PodStatus::NewlyReady => Some(Time(pod.due.0 - self.min_ready.0)),
            PodStatus::Ready => Some(pod.due),
            _ => None,
        };
        Replica {
            id: place as u32,
            node: pod.node,
            phase: if is_running { Phase::Running } else { Phase::Pending },
            ready,
            ready_since,
            deletion_cost: pod.deletion_cost,
            colocated: pod.node.map_or(0, |node| self.by_node[node.index()]),
            restarts: pod.restarts,
            sidecar_restarts: 0,
            created: Some(pod.created),
            uid: pod.uid,
        }
    }

    fn replicas(&self, places: &[usize]) -> Vec<Replica> {
        places.iter().map(|&place| self.replica(place)).collect()
    }
}

impl Drop for Family<'_> {
    #[inline]
    fn drop(&mut self) {
        for node in self.pods.iter().filter_map(|pod| pod.node) {
            self.by_node[node.index()] = 0;
        }
    }
}
