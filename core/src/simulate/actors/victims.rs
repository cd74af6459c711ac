//! Puts the workload's pods before a scale-down order.

use crate::chooser::Chooser;
use crate::controller::orders::Keys;
use crate::controller::scale_down::{Replica, Sorter};
use crate::model::{Phase, Time};
use crate::rules::Order;
use crate::simulate::pod::{OwnPod, PodStatus, TrackedPod};
use crate::simulate::world::World;

/// Fills the buffer of replicas with the active pods that `wanted` picks. Each one's `id` is its
/// index.
pub fn list(world: &mut World, wanted: impl Fn(OwnPod) -> bool) {
    list_among(world, |pod| pod.own().is_some(), |pod| pod.own().is_some_and(&wanted));
}

/// The same for any Deployment, whose pods `in_family` picks.
pub fn list_among(
    world: &mut World,
    in_family: impl Fn(&TrackedPod) -> bool,
    wanted: impl Fn(&TrackedPod) -> bool,
) {
    let pods = &world.state.pods;
    let buffers = &mut *world.buffers;
    buffers.replicas.clear();
    for (id, pod) in (0..).zip(pods) {
        if !in_family(pod) || pod.is_terminating() {
            continue;
        }
        if let Some(node) = pod.node {
            buffers.by_node[node.index()] += 1;
        }
        if !wanted(pod) {
            continue;
        }
        let ready = pod.is_ready();
        let is_running = ready || pod.due == Time::NEVER;
        let ready_since = match pod.status {
            PodStatus::NewlyReady => Some(Time(pod.due.0 - world.setting.min_ready.0)),
            PodStatus::Ready => Some(pod.due),
            _ => None,
        };
        buffers.replicas.push(Replica {
            id,
            node: pod.node,
            phase: if is_running { Phase::Running } else { Phase::Pending },
            ready,
            ready_since,
            deletion_cost: pod.deletion_cost,
            colocated: 0,
            restarts: pod.restarts,
            sidecar_restarts: 0,
            created: Some(pod.created),
            uid: pod.uid,
        });
    }
    for replica in &mut buffers.replicas {
        replica.colocated = replica.node.map_or(0, |node| buffers.by_node[node.index()]);
    }
    for node in pods.iter().filter_map(|pod| pod.node) {
        buffers.by_node[node.index()] = 0;
    }
}

/// Moves `count` of the listed replicas to the front.
pub fn choose(world: &mut World, count: usize, chooser: &mut impl Chooser) {
    let rules = world.scheduler.rules();
    let now = world.state.now;
    let replicas = &mut world.buffers.replicas;
    if let Order::Upstream = rules.order {
        Sorter { now, rules }.choose(replicas, count, chooser);
        return;
    }
    let topologies = &world.scheduler.cluster().topologies;
    let label =
        |node, key| topologies.iter().find(|topology| topology.key == Some(key))?.value(node);
    let keys =
        Keys { all: &world.setting.spread_keys, zone: world.setting.zone_key, label: &label };
    rules.order.choose(replicas, count, now, &keys, chooser);
}
