//! Scale-down: up to ten empty nodes, or else one that is little used and whose pods pass the
//! filters elsewhere. Zones are not balanced on the way down.

use super::scale_up::EXPENDABLE_BELOW;
use super::{members, place_on_first, settings, version};
use crate::chooser::Chooser;
use crate::cluster::{ColumnId, NodeState, Stage};
use crate::model::{DisruptionReason, NodeAutoscalerKind, NodeId, NodeUnderTest, Span, Time};
use crate::simulate::Observer;
use crate::simulate::actors::Actor;
use crate::simulate::fleet::{RemovableNode, Review};
use crate::simulate::offerings::Membership;
use crate::simulate::pod::TrackedPod;
use crate::simulate::world::World;

/// `--scale-down-unneeded-time`, and `--scale-down-delay-after-add`.
const UNNEEDED_TIME: Span = Span::seconds(600);
const MAX_EMPTY_AT_ONCE: usize = 10;

pub struct GroupScaleDown;

impl Actor for GroupScaleDown {
    fn due(world: &mut World) -> Option<Time> {
        let autoscaler = world.case.cluster.node_autoscalers.cluster_autoscaler.as_deref()?;
        if !autoscaler.scales_down || !world.state.fleet.may_shrink() {
            return None;
        }
        world.review_due(Review::ScaleDown, UNNEEDED_TIME)
    }

    fn act(world: &mut World, at: Time, chooser: &mut impl Chooser, observer: &mut impl Observer) {
        world.mark_reviewed(Review::ScaleDown);
        let (nodes, reason) = unneeded_nodes(world, chooser);
        if nodes.is_empty() || !world.begin_round(&nodes) {
            return;
        }
        world.state.now = at;
        for node in nodes {
            world.retire(node, NodeAutoscalerKind::ClusterAutoscaler, reason, observer);
        }
    }
}

fn unneeded_nodes(
    world: &mut World,
    chooser: &mut impl Chooser,
) -> (Vec<NodeId>, DisruptionReason) {
    let groups = &settings(world).groups;
    let mut sizes: Vec<_> = members(world).iter().map(Vec::len).collect();
    let mut empty = Vec::new();
    let mut used = Vec::new();
    for candidate in world.removable_nodes() {
        let Membership::Group(group) = candidate.membership else { continue };
        if sizes[group] <= groups[group].min as usize
            || !is_underutilized(world, candidate.node)
            || candidate.pods.iter().any(|pod| blocks_scale_down(world, pod))
        {
            continue;
        }
        if !candidate.pods.is_empty() {
            used.push(candidate);
        } else if empty.len() < MAX_EMPTY_AT_ONCE {
            sizes[group] -= 1;
            empty.push(candidate.node);
        }
    }
    if !empty.is_empty() {
        return (empty, DisruptionReason::Empty);
    }
    // Upstream's list of nodes is in no fixed order.
    let start = if used.is_empty() { 0 } else { chooser.pick(used.len()) };
    used.rotate_left(start);
    let drained = used.iter().find(|candidate| pods_fit_elsewhere(world, candidate));
    (Vec::from_iter(drained.map(|candidate| candidate.node)), DisruptionReason::Underutilized)
}

/// By the larger of its shares of CPU and memory, with DaemonSets.
fn is_underutilized(world: &World, node: NodeId) -> bool {
    let threshold = i128::from(settings(world).utilization_threshold);
    let is_inclusive = version(world).threshold_is_inclusive();
    [ColumnId::CPU, ColumnId::MEMORY].into_iter().all(|column| {
        let column = world.scheduler.node_table().column(column);
        let used = 100 * i128::from(column.used[node.index()]);
        let limit = threshold * i128::from(column.allocatable[node.index()]);
        used < limit || is_inclusive && used == limit
    })
}

fn blocks_scale_down(world: &World, pod: &TrackedPod) -> bool {
    let spec = world.spec(pod);
    if let Some(is_safe) = spec.eviction.safe_to_evict {
        return !is_safe;
    }
    let is_system = &world.case.cluster.symbols[spec.namespace] == "kube-system";
    spec.eviction.local_storage || is_system && !world.setting.budgets.cover(pod)
}

fn pods_fit_elsewhere(world: &mut World, candidate: &RemovableNode) -> bool {
    let mut others = world.launched_nodes();
    others.retain(|&node| node != candidate.node);
    let checkpoint = world.scheduler.checkpoint();
    for pod in &candidate.pods {
        world.scheduler.shift(pod.class, candidate.node, Stage::Live, Stage::Absent);
    }
    let state = world.scheduler.node_state(candidate.node);
    let under_test = match version(world).node_under_test() {
        NodeUnderTest::StaysEmpty => state,
        NodeUnderTest::Removed => NodeState { present: false, ..state },
        NodeUnderTest::StaysTainted => state.cordoned(true),
    };
    world.scheduler.set_node_state(candidate.node, under_test);
    let mut start = 0;
    let mut all_fit = true;
    for pod in &candidate.pods {
        if world.spec(pod).priority.value < EXPENDABLE_BELOW {
            continue;
        }
        let Some(place) = place_on_first(world, world.state.offer(pod), &others, start) else {
            all_fit = false;
            break;
        };
        start = place + 1;
    }
    world.scheduler.rollback(checkpoint);
    all_fit
}
