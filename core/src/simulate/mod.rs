//! A workload's life on a simulated clock: a [`Case`], [`Rules`] and a [`Chooser`] in, measures
//! out.
//!
//! The `world` holds the pods and nodes, and the few operations that change them. Each of the
//! `actors` says when it is next due, and what it then does. The `driver` gives them their turns,
//! one small action at a time, and draws the races between them by the `odds`. A step begins once
//! the one before has ended.

mod actors;
mod budgets;
mod claims;
mod driver;
mod ending;
mod enumerate;
mod events;
mod fingerprint;
mod fleet;
mod foregone;
mod graph;
mod group;
mod handle;
mod measure;
mod meters;
mod odds;
mod offerings;
mod outage;
mod pod;
mod prospects;
mod residents;
mod setting;
mod slots;
mod state;
mod steps;
#[cfg(test)]
mod tests;
mod usable;
mod world;

pub use ending::Ending;
pub use enumerate::Enumerator;
pub use events::{Event, NodeChange, Observer, PodName, Removal};
pub use fingerprint::node_kinds;
pub use measure::{Layout, LivePod};
pub use meters::{Blockade, Exposure, MAX_KEYS, Measures, Meter, Meters, StepOutcome};
pub use prospects::{Prospects, VolumeHold};
pub use steps::STEP_GAP;

use crate::chooser::{Chooser, Dice, Seed};
use crate::model::{Case, Node, NodeId, Sym};
use crate::rules::Rules;
use crate::scheduler::Scheduler;
use events::AnyObserver;
use foregone::Until;
use setting::{Extras, Setting};
use state::RunState;
use world::{Buffers, World};

/// Load it again and again: it keeps its buffers.
#[derive(Debug, Default)]
pub struct Simulator {
    scheduler: Scheduler,
    setting: Setting,
    state: RunState,
    start: RunState,
    buffers: Buffers,
}

impl Simulator {
    /// `keys` are the topology keys whose skew is measured, at most [`MAX_KEYS`].
    pub fn load<'a>(&'a mut self, case: &'a Case, rules: &Rules, keys: &[Sym]) -> Simulation<'a> {
        self.prepare(case, rules, keys, Extras::default())
    }

    /// The same, with a spare node in each zone for [`Simulation::prospects`].
    pub fn load_with_spares<'a>(
        &'a mut self,
        case: &'a Case,
        rules: &Rules,
        keys: &[Sym],
    ) -> Simulation<'a> {
        self.prepare(case, rules, keys, Extras { spares: true, ..Extras::default() })
    }

    /// The same, and each run also fills [`Simulation::steps`].
    pub fn load_metered<'a>(
        &'a mut self,
        case: &'a Case,
        rules: &Rules,
        keys: &[Sym],
    ) -> Simulation<'a> {
        self.prepare(case, rules, keys, Extras { metered: true, ..Extras::default() })
    }

    fn prepare<'a>(
        &'a mut self,
        case: &'a Case,
        rules: &Rules,
        keys: &[Sym],
        extras: Extras,
    ) -> Simulation<'a> {
        let Simulator { scheduler, setting, state, start, buffers } = self;
        setting.load(case, rules, keys, extras, scheduler);
        start.copy_from(&RunState::default());
        setting.begin(case, start, scheduler);
        // The scheduler's tables hold nothing of a run yet.
        state.copy_from(&RunState::default());
        buffers.reset(scheduler.cluster().nodes.len());
        let world = World { case, scheduler, setting, state, buffers, actions: 0 };
        Simulation { world, start }
    }
}

/// A loaded case, which can be run any number of times.
pub struct Simulation<'a> {
    world: World<'a>,
    start: &'a RunState,
}

impl Simulation<'_> {
    /// Runs the case from its start to its end. The end state stays, for the methods below.
    pub fn run(&mut self, dice: &mut Dice, observer: &mut dyn Observer) -> Measures {
        self.run_observed(Until::End, dice, &mut AnyObserver(observer))
    }

    fn run_observed(
        &mut self,
        until: Until,
        chooser: &mut Dice,
        observer: &mut impl Observer,
    ) -> Measures {
        let world = &mut self.world;
        world.restore(self.start);
        if world.scheduler.samples() {
            let start = chooser.pick(world.node_count());
            world.scheduler.set_search_start(start);
        }
        while driver::advance(world, until, chooser, observer) {}
        measure::measures(world)
    }

    /// One run that nothing observes.
    pub fn run_from(&mut self, seed: Seed) -> Measures {
        self.run_observed(Until::End, &mut Dice::new(seed), &mut ())
    }

    /// The same measures, sooner. The run may stop before its pods are Ready.
    pub fn measures_from(&mut self, seed: Seed) -> Measures {
        let until = Until::measures_are_known(&self.world);
        self.run_observed(until, &mut Dice::new(seed), &mut ())
    }

    /// How the deployment ended, and then each step. Empty unless it was loaded with
    /// [`Simulator::load_metered`].
    pub fn steps(&self) -> &[StepOutcome] {
        &self.world.state.outcomes
    }

    /// How the last step ended.
    pub fn ending(&self) -> Ending {
        self.world.state.ending
    }

    /// The work done so far, over all runs: a clock for budgets that does not depend on the
    /// machine.
    pub fn actions(&self) -> u64 {
        self.world.actions
    }

    pub fn case(&self) -> &Case {
        self.world.case
    }

    /// One of the case's nodes, or one that the simulation can add. The latter's name is not in the
    /// symbols.
    pub fn node(&self, node: NodeId) -> &Node {
        self.world.node(node)
    }

    pub fn node_count(&self) -> usize {
        self.world.node_count()
    }

    /// Whether affinity, taints and cordons let the workload on a node, as the run left it.
    pub fn allows(&self, node: NodeId) -> bool {
        self.world.allows(node)
    }

    pub fn is_present(&self, node: NodeId) -> bool {
        self.world.is_present(node)
    }

    pub fn layout(&self) -> Layout {
        measure::layout(&self.world)
    }

    pub fn live_pods(&self) -> impl Iterator<Item = LivePod> {
        measure::live_pods(self.world.state)
    }

    /// After a run: one entry for each kind of the workload's Pending pods.
    pub fn prospects(&mut self) -> Vec<Prospects> {
        prospects::of(&mut self.world)
    }
}

impl Enumerator {
    /// Every way that the simulation can end, in order, with its probability. `None` if they take
    /// more than `budget` actions, or look likely to, or cannot be enumerated.
    pub fn outcomes(
        &mut self,
        simulation: &mut Simulation,
        budget: u64,
    ) -> Option<Vec<(Measures, f64)>> {
        self.explore(&mut simulation.world, simulation.start, budget)
    }
}
