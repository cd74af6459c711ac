//! Compares two arms as distributions: by enumeration where that is cheap, else by a sequential
//! test.

pub mod control;

use skewhunt_core::chooser::Dice;
use skewhunt_core::simulate::{Enumerator, Measures, Observer, Simulation, Simulator};

pub use super::effort::Effort;
use super::effort::has_too_many_races;
use super::observations::Observations;
pub use super::observations::Outcomes;
use super::sampling::MeasureTests;
use super::verdict::{Certainty, Compared, Comparison, MeasureVerdict, reaches_threshold};
use crate::plan::trial::{Measure, Trial};
use crate::plan::{Pair, Side};

/// Buffers for comparing, kept from one trial to the next.
#[derive(Debug, Default)]
pub struct Comparer {
    pub(crate) simulators: Pair<Simulator>,
    spares: Pair<Simulator>,
    enumerator: Enumerator,
}

/// A trial, ready to run. Its runs get quicker for as long as it stays loaded, as its schedulers
/// remember their cycles.
pub struct LoadedTrial<'a> {
    pub trial: &'a Trial,
    pub arms: Pair<Simulation<'a>>,
    /// For experiments on it.
    pub(crate) spares: &'a mut Pair<Simulator>,
    pub(crate) enumerator: &'a mut Enumerator,
}

impl Comparer {
    pub fn load<'a>(&'a mut self, trial: &'a Trial) -> LoadedTrial<'a> {
        let Comparer { simulators: Pair { with, without }, spares, enumerator } = self;
        let arms = Pair {
            with: trial.load(Side::With, with),
            without: trial.load(Side::Without, without),
        };
        LoadedTrial { trial, arms, spares, enumerator }
    }

    pub fn compare(&mut self, trial: &Trial, effort: Effort) -> Comparison {
        self.load(trial).compare(effort)
    }
}

/// Whether one run is worse than another on any measure.
pub fn looks_worse(run: &Measures, other: &Measures) -> bool {
    let has_worse_skew = run.skews.iter().zip(&other.skews).any(|(own, other)| own > other);
    run.pending > other.pending || (run.live == other.live && has_worse_skew)
}

/// The measures on which `with` is worse in a pair of runs. More Pending stands alone.
pub fn worse_measures(trial: &Trial, runs: &Pair<Measures>) -> impl Iterator<Item = Measure> {
    let has_skews =
        runs.with.live == runs.without.live && runs.with.pending <= runs.without.pending;
    let comparable =
        trial.measures().filter(move |&measure| has_skews || measure == Measure::Pending);
    comparable.filter(|&measure| trial.difference(measure, runs) > 0.0)
}

impl LoadedTrial<'_> {
    /// One paired run.
    pub fn screen(&mut self) -> Pair<Measures> {
        let seeds = self.trial.screening_seeds();
        Pair::from_fn(|side| self.arms[side].measures_from(seeds[side]))
    }

    pub fn screen_observed(&mut self, observer: &mut dyn Observer) -> Pair<Measures> {
        let seeds = self.trial.screening_seeds();
        Pair::from_fn(|side| self.arms[side].run(&mut Dice::new(seeds[side]), observer))
    }

    pub fn run(&mut self, side: Side, run: u64) -> Measures {
        self.arms[side].measures_from(self.trial.seeds(run)[side])
    }

    /// A run of each arm that is not `exact`.
    pub(super) fn run_unless(&mut self, exact: Pair<bool>, run: u64) -> Pair<Option<Measures>> {
        Pair::from_fn(|side| if exact[side] { None } else { Some(self.run(side, run)) })
    }

    pub fn enumerate(&mut self, side: Side, budget: u64) -> Option<Outcomes> {
        self.enumerator.outcomes(&mut self.arms[side], budget)
    }

    /// The same, but it does not try where that would most likely be in vain.
    pub(super) fn enumerate_if_hopeful(&mut self, side: Side, budget: u64) -> Option<Outcomes> {
        if has_too_many_races(&self.trial.arm(side).case) {
            return None;
        }
        self.enumerate(side, budget)
    }

    pub fn actions(&self) -> u64 {
        self.arms.iter().map(Simulation::actions).sum()
    }

    pub fn compare(&mut self, effort: Effort) -> Comparison {
        let enumerate =
            if effort.seeks_only_harm { Self::enumerate_if_hopeful } else { Self::enumerate };
        let mut enumerated = Pair::from_fn(|side| enumerate(self, side, effort.first_enumeration));
        let comparison = self.compare_given(&enumerated, effort);
        if effort.last_enumeration == 0 || !enumeration_could_say_more(&comparison) {
            return comparison;
        }
        for side in Side::BOTH {
            if enumerated[side].is_none() {
                enumerated[side] = enumerate(self, side, effort.last_enumeration);
            }
            if enumerated[side].is_none() {
                return comparison;
            }
        }
        self.compare_given(&enumerated, effort)
    }

    fn compare_given(&mut self, enumerated: &Pair<Option<Outcomes>>, effort: Effort) -> Comparison {
        let mut observations = Observations::new(self.trial, enumerated);
        if observations.exact.both() {
            for compared in &mut observations.measures {
                compared.verdict = exact_verdict(compared);
            }
        } else {
            self.sample(&mut observations, effort);
        }
        observations.into_comparison()
    }

    /// Runs the arms that are not exact until the measures are decided, or the budget cannot decide
    /// them.
    fn sample(&mut self, observations: &mut Observations, effort: Effort) {
        let actions_before = self.actions();
        let mut tests = MeasureTests::new(self.trial, effort);
        loop {
            tests.play_round(observations, |side, run| self.run(side, run));
            let spent = self.actions() - actions_before;
            if spent >= effort.sampling || tests.are_decided(observations) {
                return;
            }
            let times_more = effort.lookahead.min(effort.sampling - spent) as f64 / spent as f64;
            if tests.is_forecast_due(observations) && tests.are_hopeless(observations, times_more) {
                return;
            }
        }
    }
}

/// It could make a likely harm certain, or decide a trial in which sampling found no harm.
fn enumeration_could_say_more(comparison: &Comparison) -> bool {
    let found_no_harm = comparison.harms().next().is_none();
    comparison.measures.iter().any(|compared| match compared.verdict {
        MeasureVerdict::Worse(Certainty::Likely) => compared.is_always_worse(),
        MeasureVerdict::Undecided => found_no_harm,
        _ => false,
    })
}

pub(super) fn exact_verdict(compared: &Compared) -> MeasureVerdict {
    if compared.is_always_worse() {
        MeasureVerdict::Worse(Certainty::Certain)
    } else if reaches_threshold(compared.gap()) {
        MeasureVerdict::Worse(Certainty::Likely)
    } else {
        MeasureVerdict::NoWorse
    }
}
