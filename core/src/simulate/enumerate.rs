//! Every way that a case can end, with its exact probability.
//!
//! Each state is taken on with every sequence of choices. States with one fingerprint are merged,
//! however they were reached, so each is taken on once.

use rustc_hash::FxHashMap;

use super::foregone::Until;
use super::graph::{Graph, VertexId};
use super::meters::Measures;
use super::state::RunState;
use super::world::World;
use super::{driver, fingerprint, measure};
use crate::chooser::Odometer;
use crate::index::{Pool, refill};

/// Over all the states of one level. The budget bounds the rest of the memory.
const MAX_PODS_HELD: usize = 500_000;
/// A state takes about this many more to reach its ends, at the least. An enumeration gives up once
/// its budget has fewer left for each.
const ACTIONS_A_STATE: u64 = 10;

#[derive(Debug, Default)]
struct OpenState {
    state: RunState,
    vertex: VertexId,
}

/// Use it again and again: it keeps its buffers.
#[derive(Debug, Default)]
pub struct Enumerator {
    /// The states that are being taken on, and the new ones that they lead to.
    level: Pool<OpenState>,
    next: Pool<OpenState>,
    graph: Graph,
    by_fingerprint: FxHashMap<u64, VertexId>,
    ends: Vec<(Measures, VertexId)>,
    odometer: Odometer,
    by_node: Vec<u64>,
    merging: Merging,
}

#[derive(Clone, Copy, Debug, Default)]
enum Merging {
    #[default]
    ByFingerprint,
    Never,
}

impl Enumerator {
    /// The plain definition, for tests to hold the fingerprint to. Only tiny cases fit a budget.
    pub fn without_merging() -> Enumerator {
        Enumerator { merging: Merging::Never, ..Enumerator::default() }
    }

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
        self.graph.clear();
        self.by_fingerprint.clear();
        self.ends.clear();
        self.level.clear();
        let root = self.graph.add_vertex();
        let first = self.level.grow();
        first.state.copy_from(start);
        first.vertex = root;
        while !self.level.is_empty() {
            self.next.clear();
            for index in 0..self.level.len() {
                self.expand(index, world, limit)?;
            }
            std::mem::swap(&mut self.level, &mut self.next);
        }
        self.graph.propagate(root)?;
        self.ends.sort_unstable();
        let ends = self.ends.iter();
        Some(
            ends.map(|&(measures, end)| (measures, self.graph.vertices[end].probability)).collect(),
        )
    }

    /// Takes one state on in every way. `None` gives the enumeration up.
    fn expand(&mut self, index: usize, world: &mut World, limit: u64) -> Option<()> {
        self.odometer.restart();
        let from = self.level[index].vertex;
        loop {
            let state = &self.level[index].state;
            world.restore(state);
            world.actions += 8 * world.bulk() as u64;
            let goes_on = advance_past_a_choice(world, &mut self.odometer, limit);
            let pods_held = self.next.len() * state.pods.len();
            if self.odometer.gave_up || world.actions >= limit || pods_held > MAX_PODS_HELD {
                return None;
            }
            let to = if goes_on { self.reach(world) } else { self.end(measure::measures(world)) };
            if self.next.len() as u64 * ACTIONS_A_STATE > limit - world.actions {
                return None;
            }
            self.graph.add_edge(from, to, self.odometer.probability);
            if !self.odometer.turn() {
                return Some(());
            }
        }
    }

    /// The vertex of the world's state, which joins the next level if it is new.
    fn reach(&mut self, world: &World) -> VertexId {
        let fingerprint = match self.merging {
            Merging::ByFingerprint => fingerprint::of_state(world, &mut self.by_node),
            Merging::Never => self.by_fingerprint.len() as u64,
        };
        *self.by_fingerprint.entry(fingerprint).or_insert_with(|| {
            let new = self.next.grow();
            new.state.copy_from(world.state);
            new.vertex = self.graph.add_vertex();
            new.vertex
        })
    }

    fn end(&mut self, measures: Measures) -> VertexId {
        if let Some(&(_, vertex)) = self.ends.iter().find(|(known, _)| *known == measures) {
            return vertex;
        }
        let vertex = self.graph.add_vertex();
        self.ends.push((measures, vertex));
        vertex
    }
}

/// Takes the actions that involve no choice in one go, and then the first that does. Returns false
/// at the end of the case.
fn advance_past_a_choice(world: &mut World, odometer: &mut Odometer, limit: u64) -> bool {
    let until = Until::measures_are_known(world);
    while driver::advance(world, until, odometer, &mut ()) {
        if odometer.has_chosen() || world.actions >= limit {
            return true;
        }
    }
    false
}
