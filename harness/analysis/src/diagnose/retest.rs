//! Whether an experiment closes a harm's gap.
//!
//! The runs behind a verdict were stopped when they looked bad, so they overstate the gap. The
//! trial is therefore run again on fresh seeds, and each experiment on those same seeds.

use skewhunt_core::chooser::Seed;
use skewhunt_core::simulate::{Enumerator, Measures, Simulation, Simulator};

use super::experiments::{Closer, Experiment};
use crate::compare::comparer::LoadedTrial;
use crate::compare::estimate::ENUMERATION_BUDGET;
use crate::compare::sequential::{Moments, THRESHOLD};
use crate::compare::verdict::{Compared, Comparison, ROUNDING, Stats};
use crate::plan::trial::{Measure, Trial};
use crate::plan::{Pair, Side};

/// The runs are looked at when there are this many, and each time that they have doubled.
const MIN_RUNS: usize = 8;
/// Standard errors by which most of the gap must close.
const CLEAR: f64 = 3.0;
/// The same at the last look, and for the gap that is left to count as under the threshold.
const FAIRLY_CLEAR: f64 = 2.0;
/// An experiment that repeats this many harmful runs exactly has changed nothing.
const REPEATS: usize = 4;
/// A rise in the mean of Pending above this is not noise.
const MORE_PENDING: f64 = THRESHOLD / 2.0;
/// No verdict has so many runs, so its seeds end before these begin.
const FRESH_SEEDS: u64 = u64::MAX / 3;

/// How long one experiment may take to give a clear answer.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    runs: usize,
    actions: u64,
}

impl Patience {
    pub const FULL: Patience = Patience { runs: 512, actions: 200_000 };
    /// For shrinking and searching, which can pass over a close call.
    pub const SHORT: Patience = Patience { runs: 64, actions: 10_000 };
}

/// How much of a gap an experiment must close.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Closing {
    /// More than half, so that what is left is under the threshold.
    Whole,
    /// More than half.
    Most,
}

/// One arm's outcomes: all of them, or its runs so far.
#[derive(Default)]
struct ArmSample {
    is_exact: bool,
    runs: Vec<Measures>,
    /// The harmed measure in each run.
    values: Vec<u32>,
    measure: Stats,
    pending: Stats,
    live: Stats,
    actions: u64,
}

impl ArmSample {
    fn add(&mut self, value: u32, run: &Measures, weight: f64) {
        self.measure.add(value, weight);
        self.pending.add(run.pending, weight);
        self.live.add(run.live, weight);
    }

    /// An enumerated arm stands in with its mean.
    fn value(&self, run: usize) -> f64 {
        if self.is_exact { self.measure.mean() } else { self.values[run].into() }
    }

    fn extend(&mut self, trial: &Trial, simulation: &mut Simulation, up_to: RunsWanted) {
        if self.is_exact {
            return;
        }
        let actions_before = simulation.actions();
        for index in self.runs.len()..up_to.runs {
            let run = simulation.measures_from(fresh_seed(trial, index));
            let value = trial.read(up_to.measure, &run);
            self.add(value, &run, 1.0);
            self.values.push(value);
            self.runs.push(run);
        }
        self.actions += simulation.actions() - actions_before;
    }
}

/// An arm that an experiment changes.
struct ChangedArm<'a> {
    trial: &'a Trial,
    simulation: Simulation<'a>,
    sample: ArmSample,
}

impl<'a> ChangedArm<'a> {
    fn load(trial: &'a Trial, side: Side, simulator: &'a mut Simulator) -> ChangedArm<'a> {
        ChangedArm { trial, simulation: trial.load(side, simulator), sample: ArmSample::default() }
    }

    fn enumerate(&mut self, enumerator: &mut Enumerator, measure: Measure) {
        let Some(outcomes) = enumerator.outcomes(&mut self.simulation, ENUMERATION_BUDGET) else {
            return;
        };
        self.sample.is_exact = true;
        for (run, probability) in &outcomes {
            self.sample.add(self.trial.read(measure, run), run, *probability);
        }
    }

    fn extend(&mut self, up_to: RunsWanted) {
        self.sample.extend(self.trial, &mut self.simulation, up_to);
    }
}

#[derive(Clone, Copy)]
struct RunsWanted {
    measure: Measure,
    runs: usize,
}

fn fresh_seed(trial: &Trial, run: usize) -> Seed {
    trial.seed.child(FRESH_SEEDS + run as u64)
}

/// A harm, with the fresh runs that its experiments share.
pub(super) struct Retest {
    measure: Measure,
    before: Pair<ArmSample>,
    pub patience: Patience,
    /// Whether patience ran out on an experiment that might have closed the gap.
    pub had_close_call: bool,
}

impl Retest {
    pub fn new(comparison: &Comparison, harm: &Compared) -> Retest {
        let before = Pair::from_fn(|side| {
            if !comparison.exact[side] {
                return ArmSample::default();
            }
            ArmSample {
                is_exact: true,
                measure: harm.stats(side),
                pending: comparison.pending().stats(side),
                live: comparison.live,
                ..ArmSample::default()
            }
        });
        Retest { measure: harm.measure, before, patience: Patience::FULL, had_close_call: false }
    }

    pub fn closes_gap(
        &mut self,
        loaded: &mut LoadedTrial,
        experiment: &Experiment,
        closing: Closing,
    ) -> bool {
        let LoadedTrial { trial, arms, spares, enumerator } = loaded;
        let mut wanted = RunsWanted { measure: self.measure, runs: MIN_RUNS };
        self.extend(trial, arms, wanted);
        let mut begin = |side, simulator| {
            let mut arm = ChangedArm::load(&experiment.trial, side, simulator);
            if self.before[side].is_exact {
                arm.enumerate(enumerator, self.measure);
            }
            arm.extend(wanted);
            arm
        };
        let mut with = begin(Side::With, &mut spares.with);
        if experiment.closer == Closer::With && self.stays_as_bad(&with.sample, wanted) {
            return false;
        }
        let mut without =
            experiment.changes_without.then(|| begin(Side::Without, &mut spares.without));
        loop {
            let before = Pair::from_fn(|side| &self.before[side]);
            let changed_without = without.as_ref().map(|arm| &arm.sample);
            let after =
                Pair { with: &with.sample, without: changed_without.unwrap_or(before.without) };
            let actions = with.sample.actions + changed_without.map_or(0, |sample| sample.actions);
            let look = Look { before, after, runs: wanted.runs, measure: self.measure, closing };
            let is_last = wanted.runs >= self.patience.runs || actions > self.patience.actions;
            if let Some(closes) = look.answer(experiment.closer, is_last) {
                return closes;
            }
            if is_last {
                self.had_close_call = true;
                return false;
            }
            wanted.runs *= 2;
            self.extend(trial, arms, wanted);
            with.extend(wanted);
            if let Some(without) = &mut without {
                without.extend(wanted);
            }
        }
    }

    fn extend(&mut self, trial: &Trial, arms: &mut Pair<Simulation>, up_to: RunsWanted) {
        for side in Side::BOTH {
            self.before[side].extend(trial, &mut arms[side], up_to);
        }
    }

    /// Whether the arm with has clearly not improved by half the gap. The other arm then need not be
    /// run.
    fn stays_as_bad(&self, with: &ArmSample, RunsWanted { measure, runs }: RunsWanted) -> bool {
        let before = Pair::from_fn(|side| &self.before[side]);
        let after = Pair { with, without: before.without };
        let look = Look { before, after, runs, measure, closing: Closing::Most };
        look.accounted_for(Closer::With) < -FAIRLY_CLEAR
    }
}

fn gap(arms: Pair<&ArmSample>, run: usize) -> f64 {
    arms.with.value(run) - arms.without.value(run)
}

/// The trial and an experiment, after so many runs.
struct Look<'a> {
    before: Pair<&'a ArmSample>,
    after: Pair<&'a ArmSample>,
    runs: usize,
    measure: Measure,
    closing: Closing,
}

impl Look<'_> {
    /// `None` where the runs do not yet say.
    fn answer(&self, closer: Closer, is_last: bool) -> Option<bool> {
        if self.changed_nothing() || (self.measure != Measure::Pending && !self.is_comparable()) {
            return Some(false);
        }
        let halved = self.standard_errors(|run| gap(self.before, run) / 2.0 - gap(self.after, run));
        let closed = self.accounted_for(closer).min(halved);
        let harmless = match self.closing {
            Closing::Whole => self.standard_errors(|run| THRESHOLD - gap(self.after, run)),
            Closing::Most => f64::INFINITY,
        };

        let is_clear = closed > CLEAR && harmless > FAIRLY_CLEAR && !self.may_be_luck(closer);
        if is_clear || (is_last && closed > FAIRLY_CLEAR && harmless > 0.0) {
            return Some(!self.has_more_pending());
        }
        let enough_to_refuse = if is_last { 0.0 } else { -FAIRLY_CLEAR };
        if closed.min(harmless) < enough_to_refuse { Some(false) } else { None }
    }

    /// Whether the first few runs show only what the trial itself sometimes does. So few can all be
    /// alike by chance, and their standard error is then too small.
    fn may_be_luck(&self, closer: Closer) -> bool {
        let Look { before, after, .. } = self;
        let overlaps = match closer {
            Closer::With => after.with.measure.max >= before.with.measure.min,
            Closer::Without => after.without.measure.min <= before.without.measure.max,
            Closer::Both => true,
        };
        self.runs == MIN_RUNS && overlaps && !after.iter().all(|arm| arm.is_exact)
    }

    /// Standard errors by which the closer has moved more than half the gap.
    fn accounted_for(&self, closer: Closer) -> f64 {
        let moved = |run| match closer {
            Closer::With => self.before.with.value(run) - self.after.with.value(run),
            Closer::Without => self.after.without.value(run) - self.before.without.value(run),
            Closer::Both => gap(self.before, run) - gap(self.after, run),
        };
        self.standard_errors(|run| moved(run) - gap(self.before, run) / 2.0)
    }

    /// How far the mean of a value is above zero. Where no arm is sampled, it is infinitely far.
    fn standard_errors(&self, value: impl Fn(usize) -> f64) -> f64 {
        if self.before.iter().chain(self.after.iter()).all(|arm| arm.is_exact) {
            return if value(0) > ROUNDING { f64::INFINITY } else { f64::NEG_INFINITY };
        }
        let mut moments = Moments::default();
        for run in 0..self.runs {
            moments.add(value(run));
        }
        moments.standard_errors_above(0.0)
    }

    fn changed_nothing(&self) -> bool {
        let repeats = |side: Side| {
            let (before, after) = (self.before[side], self.after[side]);
            if before.is_exact || after.is_exact {
                return before.measure == after.measure;
            }
            before.runs[..self.runs] == after.runs[..self.runs]
        };
        let is_harmful =
            |&run: &usize| self.before.with.value(run) > self.before.without.value(run);
        Side::BOTH.into_iter().all(repeats) && (0..self.runs).filter(is_harmful).count() >= REPEATS
    }

    fn is_comparable(&self) -> bool {
        let live = self.after.with.live.min;
        self.after.iter().all(|arm| arm.live.min == live && arm.live.max == live)
    }

    fn has_more_pending(&self) -> bool {
        self.after.with.pending.mean() > self.before.with.pending.mean() + MORE_PENDING
    }
}
