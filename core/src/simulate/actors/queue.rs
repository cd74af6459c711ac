//! The scheduler's queue: fresh pods in order, and parked ones again whenever the cluster has
//! changed.

use smallvec::SmallVec;

use super::{Actor, node_name, priority_queue};
use crate::chooser::Chooser;
use crate::model::{Kind, Time};
use crate::scheduler::Offer;
use crate::simulate::pod::{PodStatus, TrackedPod};
use crate::simulate::state::RunState;
use crate::simulate::world::World;
use crate::simulate::{Event, Observer};

/// The owners that are further back in the queue wait until one of these is done.
const MAX_RACING_OWNERS: usize = 8;

/// Offers the next queued pod to the scheduler.
pub struct Queue;

impl Actor for Queue {
    #[inline]
    fn due(world: &mut World) -> Option<Time> {
        let state = &mut *world.state;
        while state.pods.get(state.queue_head)?.status != PodStatus::Queued {
            state.queue_head += 1;
        }
        Some(state.now)
    }

    fn act(world: &mut World, at: Time, chooser: &mut impl Chooser, observer: &mut impl Observer) {
        if world.setting.priorities.is_empty() {
            draw_among_owners(world, chooser);
        }
        if let Some(node) = world.setting.named_node
            && world.state.pods[world.state.queue_head].own().is_some()
        {
            return node_name::place(world, node, chooser, observer);
        }
        if !world.setting.priorities.is_empty() {
            return priority_queue::offer_next(world, chooser, observer);
        }
        let index = world.state.queue_head;
        let pod = world.state.pods[index];
        let offer = world.state.offer(&pod);
        if observer.explains() {
            observer.event(at, Event::Judged(pod.name, &world.scheduler.explain(offer)));
        }
        observer.cycle_started();
        let node = world.scheduler.schedule(offer, chooser);
        observer.cycle_ended();
        match node {
            Some(node) => world.bind(index, node, observer),
            None => park_alike(world.state, offer, observer),
        }
    }
}

/// Each controller creates its own pods in order, but races the others. So the first queued pod of
/// any of them may be the next.
#[inline(always)]
fn draw_among_owners(world: &mut World, chooser: &mut impl Chooser) {
    let has_one_controller = matches!(world.case.workload.kind, Kind::StatefulSet(_));
    let owner = |pod: &TrackedPod| match pod.own() {
        Some(own) => (None, if has_one_controller { 0 } else { own.revision }),
        None => (Some(pod.class), 0),
    };
    let queue = &mut world.state.pods[world.state.queue_head..];
    let is_queued = |pod: &&TrackedPod| pod.status == PodStatus::Queued;
    if queue.iter().rfind(is_queued).map(owner) == queue.first().map(owner) {
        return;
    }
    draw_among_firsts(queue, owner, chooser);
}

#[inline(never)]
fn draw_among_firsts<O: PartialEq>(
    queue: &mut [TrackedPod],
    owner: impl Fn(&TrackedPod) -> O,
    chooser: &mut impl Chooser,
) {
    let is_queued = |pod: &&TrackedPod| pod.status == PodStatus::Queued;
    let mut firsts = SmallVec::<[usize; MAX_RACING_OWNERS]>::new();
    for (place, pod) in queue.iter().enumerate().filter(|(_, pod)| is_queued(pod)) {
        if firsts.iter().all(|&first| owner(&queue[first]) != owner(pod)) {
            firsts.push(place);
        }
        if firsts.len() == MAX_RACING_OWNERS {
            break;
        }
    }
    let drawn = firsts[chooser.pick(firsts.len())];
    queue[..=drawn].rotate_right(1);
}

/// Parks the pod at the head of the queue, and those right behind it that would fail in the same
/// way.
fn park_alike(state: &mut RunState, offer: Offer, observer: &mut impl Observer) {
    for index in state.queue_head..state.pods.len() {
        let pod = state.pods[index];
        if pod.status != PodStatus::Queued {
            continue;
        }
        if state.offer(&pod) != offer {
            break;
        }
        state.pods[index].status = PodStatus::Parked;
        observer.event(state.now, Event::Unschedulable(pod.name));
    }
    state.any_parked = true;
}

/// Puts the parked pods back in the queue, after a change to the cluster.
pub struct Retries;

impl Actor for Retries {
    #[inline]
    fn due(world: &mut World) -> Option<Time> {
        world.state.may_retry.then_some(world.state.now)
    }

    fn act(world: &mut World, _: Time, _: &mut impl Chooser, _: &mut impl Observer) {
        let state = &mut *world.state;
        for pod in &mut state.pods {
            if pod.status == PodStatus::Parked {
                pod.status = PodStatus::Queued;
            }
        }
        state.queue_head = 0;
        state.any_parked = false;
        state.may_retry = false;
    }
}
