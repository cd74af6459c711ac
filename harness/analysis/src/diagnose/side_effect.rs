//! Harms that no skew and no Pending pod shows: loops and preemptions that a case has with its
//! constraints, and never without.

use skewhunt_core::chooser::Seed;
use skewhunt_core::simulate::{Measures, Simulation};

use super::cause::Cause;
use super::cycle::{self, Driver};
use crate::compare::comparer::Comparer;
use crate::plan::Pair;
use crate::plan::trial::{Arm, Trial};

/// It must be in half of so many runs with the constraints, and in none of so many without.
const RUNS: Pair<u64> = Pair { with: 8, without: 24 };

#[derive(Clone, Copy, Debug)]
pub struct SideEffect {
    pub cause: Cause,
    /// 0 for the deployment, and `n` for the `n`th step.
    pub stage: usize,
    /// The share of runs that loop, or the mean number of victims.
    pub mean: f64,
    /// Of a run that shows it.
    pub seed: Seed,
}

impl SideEffect {
    pub const LOOPS: &str = "loops";
    pub const PREEMPTIONS: &str = "preemptions";

    /// A loop comes before a preemption.
    pub fn find(comparer: &mut Comparer, trial: &Trial) -> Option<SideEffect> {
        if !trial.with.case.has_evicting_actors() {
            return None;
        }
        let mut arms = trial.load_metered(&mut comparer.simulators);
        let with = stages_of_runs(&mut arms.with, trial, RUNS.with);
        let mut without = None;
        let mut only_with = |read: fn(&Measures) -> u32| {
            let seen = Self::seen_in(&with, read, trial)?;
            let without = without
                .get_or_insert_with(|| stages_of_runs(&mut arms.without, trial, RUNS.without));
            without.iter().flatten().all(|stage| read(stage) == 0).then_some(seen)
        };
        if let Some(seen) = only_with(|stage| stage.loops.into())
            && let Some(cause) = loop_cause(&trial.truncated(seen.stage).with, seen.seed)
        {
            return Some(SideEffect { cause, ..seen });
        }
        only_with(|stage| stage.preemptions)
    }

    fn seen_in(runs: &[Vec<Measures>], read: fn(&Measures) -> u32, trial: &Trial) -> Option<Self> {
        let first_stage = |run: &Vec<Measures>| run.iter().position(|stage| read(stage) > 0);
        let showing: Vec<_> =
            (0..).zip(runs).filter_map(|(index, run)| Some((first_stage(run)?, index))).collect();
        let &(stage, run) = showing.iter().min().filter(|_| 2 * showing.len() >= runs.len())?;
        let sum: u32 = runs.iter().filter_map(|run| run.iter().map(read).max()).sum();
        Some(SideEffect {
            cause: Cause::ForcedPreemption,
            stage,
            mean: f64::from(sum) / runs.len() as f64,
            seed: trial.seeds(run).with,
        })
    }

    /// As a finding names it.
    pub fn measure(&self) -> &'static str {
        if self.cause == Cause::ForcedPreemption { Self::PREEMPTIONS } else { Self::LOOPS }
    }

    /// What happens, step by step.
    pub fn why(&self, trial: &Trial) -> Vec<String> {
        let arm = &trial.truncated(self.stage).with;
        if self.cause == Cause::ForcedPreemption {
            return cycle::first_round(arm, self.seed, Driver::Preemption);
        }
        cycle::of(arm, self.seed).map(|cycle| cycle.lines).unwrap_or_default()
    }
}

/// For each run, the measures after each stage.
fn stages_of_runs(simulation: &mut Simulation, trial: &Trial, runs: u64) -> Vec<Vec<Measures>> {
    let mut all = Vec::new();
    for run in 0..runs {
        simulation.run_from(trial.seeds(run).with);
        all.push(simulation.steps().iter().map(|outcome| outcome.measures).collect());
    }
    all
}

/// Of the loop in the arm's last step. `None` where constraints have no part in what drives it.
pub fn loop_cause(arm: &Arm, seed: Seed) -> Option<Cause> {
    match cycle::of(arm, seed)?.driver {
        Driver::NodeAutoscaler => Some(Cause::NodeLoop),
        Driver::Descheduler | Driver::Preemption => Some(Cause::EvictionLoop),
        Driver::NodeName | Driver::PodAutoscaler => None,
    }
}
