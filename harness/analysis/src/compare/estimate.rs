//! A quick answer to "is this harm still there?", for shrinking and sorting findings. It is exact
//! where that is cheap, and otherwise stops a few standard errors from the threshold. No verdict
//! that is reported rests on it.

use super::comparer::{LoadedTrial, exact_verdict};
use super::observations::Observations;
use super::sequential::{Moments, THRESHOLD};
use super::verdict::{Certainty, Comparison, MeasureVerdict, TrialVerdict};
use crate::plan::trial::Measure;
use crate::plan::{Pair, Side};

/// In actions, for each arm.
pub const ENUMERATION_BUDGET: u64 = 400;
const MAX_ACTIONS: u64 = 20_000;
const MIN_PAIRS: u64 = 8;
const MAX_PAIRS: u64 = 48;
/// Standard errors above the threshold at which a harm is there, and below it at which it is not.
const THERE: f64 = 3.0;
const NOT_THERE: f64 = -1.0;
/// Nor is it there if so many pairs show no gap at all.
const CLEAN_PAIRS: u64 = 5;

impl LoadedTrial<'_> {
    /// A comparison, if it clearly shows a violation in which this measure is harmed.
    pub fn estimate(&mut self, measure: Measure) -> Option<Comparison> {
        let trial = self.trial;
        let position = trial.measures().position(|other| other == measure)?;
        let action_limit = self.actions() + MAX_ACTIONS;
        let enumerated = Pair::from_fn(|side| self.enumerate_if_hopeful(side, ENUMERATION_BUDGET));
        let mut observations = Observations::new(trial, &enumerated);
        let mut differences = Moments::default();
        let mut pairs = 0;
        while !observations.exact.both() {
            let runs = self.run_unless(observations.exact, pairs);
            observations.add_runs(&runs);
            pairs += 1;
            let compared = observations.comparable().get(position)?;
            let value = |side| compared.value(side, trial, &runs);
            differences.add(value(Side::With) - value(Side::Without));
            let above = differences.standard_errors_above(THRESHOLD);
            if pairs >= MIN_PAIRS && above > THERE {
                break;
            }
            let is_spent = pairs >= MAX_PAIRS || self.actions() > action_limit;
            let is_absent = pairs == CLEAN_PAIRS && differences.mean() <= 0.0;
            if is_absent || (pairs >= MIN_PAIRS && (above < NOT_THERE || is_spent)) {
                return None;
            }
        }
        observations.comparable().get(position)?;
        let is_exact = observations.exact.both();
        for compared in &mut observations.measures {
            compared.verdict = match exact_verdict(compared) {
                MeasureVerdict::Worse(_) if !is_exact => MeasureVerdict::Worse(Certainty::Likely),
                verdict => verdict,
            };
        }
        let comparison = observations.into_comparison();
        let is_harmed = comparison.harms().any(|harm| harm.measure == measure);
        (is_harmed && comparison.verdict(trial) == TrialVerdict::Worse).then_some(comparison)
    }
}
