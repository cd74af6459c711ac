//! What becomes of a node's pods when it is lost, cannot be reached, or comes back.

use super::pod::{PodStatus, TrackedPod};
use super::world::World;
use super::{Event, Observer, PodName, residents};
use crate::chooser::Chooser;
use crate::cluster::NodeState;
use crate::model::{NodeId, Time, Timing};

pub(super) fn lose_node(
    world: &mut World,
    node: NodeId,
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) {
    world.promote_all_on(node);
    for index in 0..world.state.pods.len() {
        if world.state.pods[index].node == Some(node) {
            world.lose(index, chooser, observer);
        }
    }
    world.sweep();
    world.remove_node(node);
}

/// A pod that tolerates this for good stays, not Ready, and its controller does not replace it.
pub(super) fn cut_off(
    world: &mut World,
    node: NodeId,
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) {
    world.promote_movable_on(node);
    for index in 0..world.state.pods.len() {
        let pod = world.state.pods[index];
        if pod.node != Some(node) || world.resident_spec(&pod).is_some_and(residents::stays) {
            continue;
        }
        if !pod.is_terminating() && world.spec(&pod).outlasts_outage() {
            strand(world, index, observer);
        } else {
            world.lose(index, chooser, observer);
        }
    }
    world.sweep();
    world.change_node(node, |state| NodeState { unreachable: true, ..state });
}

/// For a bound pod whose kubelet cannot report.
pub(super) fn strand(world: &mut World, index: usize, observer: &mut impl Observer) {
    world.state.set_status(index, PodStatus::Starting, Time::NEVER);
    world.state.meters_are_stale = world.setting.metered;
    observer.event(world.state.now, Event::Stranded(world.state.pods[index].name));
}

/// The kubelet reports again: stranded pods turn Ready, and deleted ones go.
pub(super) fn reconnect(world: &mut World, node: NodeId) {
    if world.scheduler.node_state(node).unreachable {
        for index in 0..world.state.pods.len() {
            let pod = world.state.pods[index];
            if pod.node == Some(node) && pod.due == Time::NEVER && !is_as_found(world, &pod) {
                world.state.set_due(index, world.state.now + Timing::KUBELET);
            }
        }
    }
    world.change_node(node, |state| NodeState { unreachable: false, ..state });
    world.state.unsynced = true;
}

/// Whether it is a resident to which nothing has happened.
fn is_as_found(world: &World, pod: &TrackedPod) -> bool {
    let PodName::Resident { index, .. } = pod.name else { return false };
    pod.promoted && residents::tracked(&world.case.cluster, index).status == pod.status
}
