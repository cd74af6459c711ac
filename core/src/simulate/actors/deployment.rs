//! The Deployment and ReplicaSet controllers at work.

use super::victims;
use crate::chooser::Chooser;
use crate::controller::deployment::{self, ReplicaSet};
use crate::model::Strategy;
use crate::rules::{Canary, Order};
use crate::simulate::pod::OwnPod;
use crate::simulate::state::RunState;
use crate::simulate::world::World;
use crate::simulate::{Event, Observer, Removal};

/// Works out one sync, into the buffers. Returns whether there is anything to do.
#[inline(always)]
pub fn plan(world: &mut World, strategy: Strategy) -> bool {
    let state = &*world.state;
    if !sets_have_their_pods(state) {
        world.buffers.resize = None;
        return true;
    }
    world.buffers.resize = deployment::next_resize(&state.sets, strategy, state.replicas);
    world.buffers.resize.is_some()
}

#[inline]
pub fn sets_have_their_pods(state: &RunState) -> bool {
    state.sets.iter().all(|set| set.wanted == set.active)
}

/// Does what [`plan`] has just worked out.
pub fn carry_out(world: &mut World, chooser: &mut impl Chooser, observer: &mut impl Observer) {
    let before = sizes(world.state, observer);
    if let Some(resize) = world.buffers.resize {
        resize.apply(&mut world.state.sets);
    }
    reconcile(world, &before, chooser, observer);
}

/// What each set wants, to tell an observer of changes. Empty where none listens.
#[inline]
pub fn sizes(state: &RunState, observer: &impl Observer) -> Vec<u32> {
    if observer.listens() { state.sets.iter().map(|set| set.wanted).collect() } else { Vec::new() }
}

/// After `spec.replicas` has changed from `from`.
pub fn rescale(
    world: &mut World,
    strategy: Strategy,
    from: u32,
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) {
    let before = sizes(world.state, observer);
    deployment::rescale(&mut world.state.sets, strategy, from, world.state.replicas);
    reconcile(world, &before, chooser, observer);
}

/// The ReplicaSet controller: brings each set to the size that it now wants.
pub fn reconcile(
    world: &mut World,
    before: &[u32],
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) {
    for revision in 0..=world.state.revision() {
        let ReplicaSet { wanted, active, .. } = world.state.sets[revision as usize];
        if let Some(&from) = before.get(revision as usize)
            && from != wanted
        {
            observer.event(world.state.now, Event::Scaled { revision, from, to: wanted });
        }
        for _ in active..wanted {
            let number = world.state.pods_created;
            world.state.pods_created += 1;
            world.create(OwnPod { revision, number }, chooser, observer);
        }
        if active > wanted {
            delete_surplus(world, revision, (active - wanted) as usize, chooser, observer);
        }
    }
}

fn delete_surplus(
    world: &mut World,
    revision: u32,
    surplus: usize,
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) {
    victims::list(world, |pod| pod.own().is_some_and(|own| own.revision == revision));
    let mut count = surplus;
    if world.rules().has_canary(Canary::ScaleDownTakesOneMore) && surplus > 1 {
        count = world.buffers.candidates.len().min(surplus + 1);
    }
    victims::choose(world, victims::is_own, count, chooser);
    let is_upstream = matches!(world.rules().order, Order::Upstream);
    let mut deciding_rules = Vec::new();
    if is_upstream && observer.explains() {
        deciding_rules = victims::deciding_rules(world, count);
    }
    let mut any_unbound = false;
    for place in 0..count {
        let index = world.buffers.candidates[place];
        let rule = deciding_rules.get(place).copied().flatten();
        let why = if is_upstream { Removal::Surplus(rule) } else { Removal::OtherOrder };
        any_unbound |= world.state.pods[index].node.is_none();
        world.delete(index, why, observer);
    }
    if any_unbound {
        world.sweep();
    }
}
