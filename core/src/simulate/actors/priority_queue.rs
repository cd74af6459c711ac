//! The scheduler's turn in a case where priorities differ: the highest goes first, nominated pods
//! hold their room, and a pod that fits nowhere preempts.

use std::cmp::Reverse;

use crate::chooser::Chooser;
use crate::model::{NodeId, Priority};
use crate::scheduler::{Contender, Nominee, Occupancy, Occupant, Preemption, Termination};
use crate::simulate::handle::PodHandle;
use crate::simulate::pod::{PodStatus, TrackedPod};
use crate::simulate::state::NominatedPod;
use crate::simulate::world::World;
use crate::simulate::{Event, Observer, Removal, fingerprint};

/// Offers the most important queued pod to the scheduler.
#[inline(never)]
pub fn offer_next(world: &mut World, chooser: &mut impl Chooser, observer: &mut impl Observer) {
    forget_departed_nominees(world);
    world.actions += world.bulk() as u64;
    let pods = &world.state.pods;
    let queued =
        (world.state.queue_head..pods.len()).filter(|&at| pods[at].status == PodStatus::Queued);
    let importance = |&at: &usize| Reverse(priority(world, &pods[at]).value);
    let index = queued.min_by_key(importance).expect("the queue is due");
    let pod = pods[index];

    let others = world.state.nominations.iter().filter(|other| other.pod != pod.name);
    let rivals: Vec<Nominee> = others.map(|other| other.nominee).collect();
    let contender = Contender {
        offer: world.state.offer(&pod),
        priority: priority(world, &pod),
        nominated: nominated_node(world, &pod),
        rivals: &rivals,
    };
    if observer.explains() {
        let decision = world.scheduler.explain_contender(&contender);
        observer.event(world.state.now, Event::Judged(pod.name, &decision));
    }
    observer.cycle_started();
    let node = world.scheduler.schedule_contender(&contender, chooser);
    observer.cycle_ended();
    match node {
        Some(node) => {
            withdraw(world, |other| other.pod == pod.name);
            world.bind(index, node, observer);
        }
        None => {
            park(world, index, observer);
            preempt(world, &pod, &contender, chooser, observer);
        }
    }
}

fn preempt(
    world: &mut World,
    pod: &TrackedPod,
    contender: &Contender,
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) {
    let handles = world.handles();
    world.actions += (handles.len() + world.node_count()) as u64 / 4;
    let occupancy = occupancy(world, &handles, contender.priority);
    let best = match world.scheduler.preempt(contender, &occupancy, chooser) {
        Preemption::Found { best, .. } => best,
        Preemption::Waiting => return,
        Preemption::Disabled | Preemption::Forbidden | Preemption::Failed(_) => {
            withdraw(world, |other| other.pod == pod.name);
            return park_alike(world, pod, observer);
        }
    };
    // Victims' replacements can take the room again, from beside the nominated node.
    if contender.nominated.is_some() {
        if world.state.rounds.have_ended() {
            return;
        }
        let layout = fingerprint::of_layout(world);
        if let Some(ending) = world.state.rounds.begin_drawn(layout) {
            world.state.ending = world.state.ending.max(ending);
            return;
        }
    }

    let nomination = &best[if best.len() > 1 { chooser.pick(best.len()) } else { 0 }];
    let nominee =
        Nominee { class: pod.class, node: nomination.node, priority: contender.priority.value };
    if contender.nominated != Some(nominee.node) {
        withdraw(world, |other| other.pod == pod.name);
        world.state.nominations.push(NominatedPod { pod: pod.name, nominee });
    }
    withdraw(world, |other| {
        other.nominee.node == nominee.node && other.nominee.priority < nominee.priority
    });
    observer.event(world.state.now, Event::Nominated(pod.name, nominee.node));
    let victims: Vec<_> = nomination.victims.iter().map(|victim| handles[victim.pod]).collect();
    for index in world.track(&victims) {
        let victim = world.state.pods[index];
        if victim.is_terminating() {
            // A resident that was found terminating would otherwise never go.
            let gone = world.state.now + world.timing(&victim).gone_after;
            world.state.set_due(index, victim.due.min(gone));
        } else {
            world.state.preemptions += 1;
            world.evict(index, Removal::Preempted, chooser, observer);
        }
        world.state.pods[index].preempted = true;
    }
}

/// The bound pods below a priority. Occupant `i` is `handles[i]`.
fn occupancy(world: &World, handles: &[PodHandle], above: Priority) -> Occupancy {
    let mut occupants = Vec::new();
    for (position, &handle) in handles.iter().enumerate() {
        let pod = world.pod_at(handle);
        let priority = priority(world, &pod).value;
        let (Some(node), Some(started)) = (pod.node, world.started(&pod)) else { continue };
        if priority >= above.value {
            continue;
        }
        let cause = if pod.preempted { Termination::Preempted } else { Termination::Other };
        occupants.push(Occupant {
            pod: position,
            class: pod.class,
            node,
            priority,
            started,
            termination: pod.is_terminating().then_some(cause),
            budgets: world.setting.budgets.heeded_by_preemption(pod.class),
        });
    }
    // Pods that tie in importance then stand in the same order on nodes that hold the same.
    occupants.sort_by_key(|occupant| occupant.class);
    Occupancy::new(occupants, world.setting.budgets.states(world.state, &world.case.cluster))
}

fn priority(world: &World, pod: &TrackedPod) -> Priority {
    world.setting.priorities[pod.class.index()]
}

fn nominated_node(world: &World, pod: &TrackedPod) -> Option<NodeId> {
    let own = world.state.nominations.iter().find(|other| other.pod == pod.name)?;
    Some(own.nominee.node)
}

/// Ends nominations, which frees the room that they held.
fn withdraw(world: &mut World, ends: impl Fn(&NominatedPod) -> bool) {
    let before = world.state.nominations.len();
    world.state.nominations.retain(|nomination| !ends(nomination));
    if world.state.nominations.len() < before {
        world.state.cluster_changed();
    }
}

/// A nominated pod may have been deleted, or its node lost.
fn forget_departed_nominees(world: &mut World) {
    let mut nominations = std::mem::take(&mut world.state.nominations);
    nominations.retain(|nomination| {
        let is_nominee = |pod: &TrackedPod| pod.name == nomination.pod && pod.node.is_none();
        world.is_present(nomination.nominee.node) && world.state.pods.iter().any(is_nominee)
    });
    world.state.nominations = nominations;
}

fn park(world: &mut World, index: usize, observer: &mut impl Observer) {
    world.state.pods[index].status = PodStatus::Parked;
    world.state.any_parked = true;
    observer.event(world.state.now, Event::Unschedulable(world.state.pods[index].name));
}

/// Parks the queued pods that would fail just as this one has.
fn park_alike(world: &mut World, failed: &TrackedPod, observer: &mut impl Observer) {
    for index in world.state.queue_head..world.state.pods.len() {
        let pod = world.state.pods[index];
        if pod.status == PodStatus::Queued
            && world.state.offer(&pod) == world.state.offer(failed)
            && nominated_node(world, &pod).is_none()
        {
            park(world, index, observer);
        }
    }
}
