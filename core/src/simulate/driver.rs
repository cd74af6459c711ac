//! Whose turn it is. An actor is added to the simulation here.

use super::actors::{
    Actor, ArgoPause, Autoscalers, Descheduler, Drain, Kubelets, NodeAutoscaler, Queue, Retries,
    WorkloadController, node_controllers,
};
use super::foregone::{self, Until};
use super::odds::{self, OneIn};
use super::world::World;
use super::{Observer, measure, steps};
use crate::chooser::Chooser;

/// Takes one action. Returns false at the end of the case.
#[inline(always)]
pub(super) fn advance(
    world: &mut World,
    until: Until,
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) -> bool {
    world.actions += 1;
    if world.state.unsynced {
        world.actions += 4 * world.bulk() as u64;
    }
    let is_foregone = |world: &mut World| until == Until::Foregone && foregone::skip_to_end(world);
    let goes_on = race(world, chooser, observer)
        || (!is_foregone(world) && wait(world, chooser, observer))
        || steps::next(world, chooser, observer);
    if world.state.meters_are_stale {
        measure::read_meters(world);
    }
    goes_on
}

/// The control plane answers a change at once. Where several of its parts could act, the odds pick
/// one. Returns false where none has work.
#[inline(always)]
fn race(world: &mut World, chooser: &mut impl Chooser, observer: &mut impl Observer) -> bool {
    let now = world.state.now;
    let workload = world.state.unsynced && WorkloadController::due(world).is_some();
    let drain = world.state.unsynced && Drain::due(world).is_some();
    let controller = workload || drain;
    world.state.unsynced = controller;
    let scheduler = Queue::due(world).is_some();
    if !controller && !scheduler && Retries::due(world).is_none() {
        return false;
    }

    let kubelet_first = |due| match controller || scheduler {
        true if due <= now => odds::KUBELET_FIRST,
        true => odds::EARLY_KUBELET_FIRST,
        false => odds::KUBELET_BEFORE_RETRY,
    };
    let controller_first = if world.state.draining {
        odds::DRAIN_BEFORE_SCHEDULER
    } else {
        odds::CONTROLLER_BEFORE_SCHEDULER
    };
    // Looking costs a pass over the pods, so a large workload's kubelets get their turn less often.
    let looks = world.bulk() == 0 || OneIn(1 + world.bulk()).happens(chooser);
    if looks
        && let Some(due) = Kubelets::nearly_due(world)
        && kubelet_first(due).happens(chooser)
    {
        Kubelets::act(world, due, chooser, observer);
    } else if controller && (!scheduler || controller_first.happens(chooser)) {
        if drain && (!workload || odds::DRAIN_BEFORE_WORKLOAD.happens(chooser)) {
            Drain::act(world, now, chooser, observer);
        } else {
            WorkloadController::act(world, now, chooser, observer);
        }
    } else if scheduler {
        Queue::act(world, now, chooser, observer);
    } else {
        Retries::act(world, now, chooser, observer);
    }
    true
}

/// With the control plane idle, the clock moves on to the slower actors. Returns false where none
/// is due.
#[inline]
fn wait(world: &mut World, chooser: &mut impl Chooser, observer: &mut impl Observer) -> bool {
    if turn::<ArgoPause>(world, chooser, observer) {
        return true;
    }
    let next_sync = Autoscalers::due(world);
    if world.setting.offerings.exist()
        && node_controllers::turn(world, next_sync, chooser, observer)
    {
        return true;
    }
    if let Some(due) = Kubelets::due(world)
        && next_sync.is_none_or(|sync| due <= sync)
    {
        Kubelets::stop_early(world, due, chooser, observer);
        Kubelets::act(world, due, chooser, observer);
        return true;
    }
    if turn::<NodeAutoscaler>(world, chooser, observer) {
        return true;
    }
    if let Some(due) = Descheduler::due(world)
        && next_sync.is_none_or(|sync| due <= sync)
    {
        Descheduler::act(world, due, chooser, observer);
        return true;
    }
    turn::<Autoscalers>(world, chooser, observer)
}

/// Lets one actor act, if it is due and the step has not been cut short.
#[inline]
fn turn<A: Actor>(
    world: &mut World,
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) -> bool {
    if A::MAY_LOOP && world.state.rounds.have_ended() {
        return false;
    }
    let Some(due) = A::due(world) else { return false };
    if A::MAY_LOOP {
        let layout = super::fingerprint::of_layout(world);
        if let Some(ending) = world.state.rounds.begin(layout) {
            world.state.ending = ending;
            return false;
        }
    }
    A::act(world, due, chooser, observer);
    true
}
