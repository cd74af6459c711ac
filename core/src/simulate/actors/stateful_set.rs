//! The StatefulSet controller at work.

use super::victims;
use crate::chooser::Chooser;
use crate::controller::stateful_set::{self, Action, Slot};
use crate::index::refill;
use crate::model::{Stateful, Step};
use crate::release::Quirk;
use crate::simulate::pod::OwnPod;
use crate::simulate::state::RunState;
use crate::simulate::world::World;
use crate::simulate::{Observer, PodName, Removal};

/// Works out one sync, into the buffers. Returns whether it would do anything.
pub fn plan(world: &mut World, set: &Stateful) -> bool {
    let state = &*world.state;
    let slots = &mut world.buffers.slots;
    refill(slots, state.replicas as usize, Slot::Empty);
    for pod in &state.pods {
        let Some(own) = pod.own() else { continue };
        let ordinal = own.number as usize;
        if slots.len() <= ordinal {
            slots.resize(ordinal + 1, Slot::Empty);
        }
        slots[ordinal] = if pod.is_terminating() {
            Slot::Terminating
        } else {
            Slot::Held { ready: pod.is_available(), updated: own.revision == state.revision() }
        };
    }
    let planned = &mut world.buffers.planned;
    planned.clear();
    stateful_set::sync(set, slots, state.replicas, world.scheduler.rules().quirks, planned);
    !planned.is_empty()
}

/// Does what [`plan`] has just worked out.
pub fn carry_out(
    world: &mut World,
    set: &Stateful,
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) {
    shuffle_batches(world, chooser);
    let mut any_deleted = false;
    for place in 0..world.buffers.planned.len() {
        let (ordinal, why) = match world.buffers.planned[place] {
            Action::Create(number) => {
                let updated = stateful_set::takes_update(set, number);
                let revision = if updated { world.state.revision() } else { 0 };
                world.create(OwnPod { revision, number }, chooser, observer);
                continue;
            }
            Action::Remove(ordinal) => {
                world.release_claims(ordinal);
                (ordinal, Removal::HighestOrdinal)
            }
            Action::Replace(ordinal) => (ordinal, Removal::Outdated),
        };
        let holder = world
            .state
            .pods
            .iter()
            .rposition(|pod| pod.own().is_some_and(|own| own.number == ordinal));
        if let Some(index) = holder {
            world.delete(index, why, observer);
        }
        any_deleted = true;
    }
    if any_deleted {
        world.sweep();
    }
}

/// A Parallel set creates its pods in batches of 1, 2, 4…, and those of one batch race. It shows
/// only where a later step tells the ordinals apart.
fn shuffle_batches(world: &mut World, chooser: &mut impl Chooser) {
    let later = &world.case.steps[world.state.steps_begun..];
    let shows = later.iter().any(|step| !matches!(step, Step::Wait(_)));
    if !shows || !world.rules().has(Quirk::ParallelSetsCreateInBatches) {
        return;
    }
    let planned = &mut world.buffers.planned;
    let creations = planned.iter().take_while(|action| matches!(action, Action::Create(_))).count();
    for place in 1..creations {
        let batch_start = (1 << (place + 1).ilog2()) - 1;
        let other = batch_start + chooser.pick(place - batch_start + 1);
        planned.swap(place, other);
    }
}

/// For an experiment: gives the highest ordinals to the pods that the scale-down order would take.
pub fn renumber_victims(world: &mut World, from: u32, chooser: &mut impl Chooser) {
    victims::list(world, victims::is_own);
    let count = world.buffers.candidates.len().saturating_sub(world.state.replicas as usize);
    victims::choose(world, victims::is_own, count, chooser);
    for (&victim, highest) in world.buffers.candidates[..count].iter().zip((0..from).rev()) {
        let table = &mut world.scheduler.cluster_mut().claims;
        if let Some(own) = world.state.pods[victim].own() {
            swap_ordinals(world.state, own.number, highest);
            world.state.claims.swap(own.number, highest, table);
        }
    }
}

fn swap_ordinals(state: &mut RunState, a: u32, b: u32) {
    for pod in &mut state.pods {
        let PodName::Own { number, .. } = &mut pod.name else { continue };
        if *number == a {
            *number = b;
        } else if *number == b {
            *number = a;
        }
    }
}
