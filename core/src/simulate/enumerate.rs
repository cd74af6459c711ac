//! Every way that a case can end, with its exact probability.
//!
//! The states after n actions are found from those after n − 1, by taking each action with every
//! sequence of choices. States with one fingerprint are merged.

use rustc_hash::FxHashMap;

use super::meters::Measures;
use super::state::RunState;
use super::world::World;
use super::{driver, fingerprint, measure};
use crate::chooser::Odometer;
use crate::index::{Pool, refill};

/// Over all the states of one level, which bounds the memory.
const MAX_PODS_HELD: usize = 500_000;
/// A state takes about this many more to reach its ends, at the least. An enumeration gives up once
/// its budget has fewer left for each.
const ACTIONS_A_STATE: u64 = 10;

#[derive(Debug, Default)]
struct WeightedState {
    state: RunState,
    probability: f64,
}

/// Use it again and again: it keeps its buffers.
#[derive(Debug, Default)]
pub struct Enumerator {
    level: Pool<WeightedState>,
    next: Pool<WeightedState>,
    by_fingerprint: FxHashMap<u64, usize>,
    odometer: Odometer,
    by_node: Vec<u64>,
}

impl Enumerator {
    pub(super) fn explore(
        &mut self,
        world: &mut World,
        start: &RunState,
        budget: u64,
    ) -> Option<Vec<(Measures, f64)>> {
        if world.scheduler.samples() || world.setting.offerings.exist() {
            return None;
        }
        fingerprint::sort_nodes_into_kinds(world);
        refill(&mut self.by_node, world.node_count(), 0);
        let limit = world.actions + budget;
        let mut outcomes = Vec::new();
        self.level.clear();
        let first = self.level.grow();
        first.state.copy_from(start);
        first.probability = 1.0;
        while !self.level.is_empty() {
            self.next.clear();
            self.by_fingerprint.clear();
            for index in 0..self.level.len() {
                self.expand(index, world, limit, &mut outcomes)?;
            }
            if self.next.len() as u64 * ACTIONS_A_STATE > limit - world.actions {
                return None;
            }
            std::mem::swap(&mut self.level, &mut self.next);
        }
        outcomes.sort_by_key(|&(measures, _)| measures);
        Some(outcomes)
    }

    /// Takes one state on in every way. `None` gives the enumeration up.
    fn expand(
        &mut self,
        index: usize,
        world: &mut World,
        limit: u64,
        outcomes: &mut Vec<(Measures, f64)>,
    ) -> Option<()> {
        self.odometer.restart();
        loop {
            let from = &self.level[index];
            world.restore(&from.state);
            world.actions += 8 * world.bulk() as u64;
            // Actions that involve no choice are taken in one go, up to and including the first
            // that does.
            let mut goes_on = driver::advance(world, &mut self.odometer, &mut ());
            while goes_on && !self.odometer.has_chosen() && world.actions < limit {
                goes_on = driver::advance(world, &mut self.odometer, &mut ());
            }
            let pods_held = self.next.len() * from.state.pods.len();
            if self.odometer.gave_up || world.actions >= limit || pods_held > MAX_PODS_HELD {
                return None;
            }
            let probability = from.probability * self.odometer.probability;
            if goes_on {
                self.reach(world, probability);
            } else {
                let measures = measure::measures(world);
                match outcomes.iter_mut().find(|(known, _)| *known == measures) {
                    Some((_, total)) => *total += probability,
                    None => outcomes.push((measures, probability)),
                }
            }
            if !self.odometer.turn() {
                return Some(());
            }
        }
    }

    /// Adds the world's state to the next level, or merges it with its like.
    fn reach(&mut self, world: &World, probability: f64) {
        let fingerprint = fingerprint::of_state(world, &mut self.by_node);
        let index = *self.by_fingerprint.entry(fingerprint).or_insert(self.next.len());
        if index == self.next.len() {
            let new = self.next.grow();
            new.state.copy_from(world.state);
            new.probability = 0.0;
        }
        self.next[index].probability += probability;
    }
}
