//! The control: an arm against itself, where any finding is a false alarm.
//!
//! A gap of 0 is far from the threshold, and would hide a test that is too eager. So in some cases
//! one side is handicapped, which makes the true gap of every measure just under the threshold.

use serde::{Deserialize, Serialize};
use skewhunt_core::chooser::{Chooser, Dice};
use skewhunt_core::simulate::Measures;

use super::{Effort, LoadedTrial};
use crate::compare::observations::Observations;
use crate::compare::sampling::MeasureTests;
use crate::compare::verdict::Comparison;
use crate::plan::trial::Trial;
use crate::plan::{Pair, Side};

/// The chance, in percent, that the handicap adds 1 to a measure in a run.
pub const HANDICAP_PERCENT: usize = 24;
/// A verdict's error rate is too small to observe, so the same tests are also read at this one.
pub const OBSERVABLE_ERROR_RATE: f64 = 0.05;

/// The handicapped tests of a control.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Calibration {
    pub tests: u64,
    /// Those that would have raised an alarm at [`OBSERVABLE_ERROR_RATE`].
    pub alarms: u64,
}

impl Calibration {
    pub fn merge(&mut self, other: Calibration) {
        self.tests += other.tests;
        self.alarms += other.alarms;
    }

    pub fn is_empty(&self) -> bool {
        self.tests == 0
    }

    /// Whether the alarms are within the error rate, allowing four standard deviations for chance.
    pub fn holds(&self) -> bool {
        let expected = self.tests as f64 * OBSERVABLE_ERROR_RATE;
        self.alarms as f64 <= expected + 4.0 * expected.sqrt()
    }
}

impl LoadedTrial<'_> {
    /// Tests each measure with a handicap, for the whole of the budget.
    pub fn compare_handicapped(&mut self, percent: usize) -> (Comparison, Calibration) {
        let trial = self.trial;
        let mut coins = Dice::new(trial.seed);
        let mut observations = Observations::new(trial, &Pair::default());
        let mut tests = MeasureTests::new(trial, Effort::CONTROL);
        let limit = self.actions() + Effort::CONTROL.sampling;
        let mut has_alarmed = vec![false; observations.measures.len()];
        loop {
            tests.play_round(&mut observations, |side, run| {
                let mut measures = self.run(side, run);
                if side == Side::With {
                    handicap(&mut measures, trial, || coins.chance(percent, 100));
                }
                measures
            });
            let alarms = tests.alarms_at(&observations, OBSERVABLE_ERROR_RATE);
            for (has_alarmed, alarms_now) in has_alarmed.iter_mut().zip(alarms) {
                *has_alarmed |= alarms_now;
            }
            if self.actions() >= limit || tests.are_decided(&observations) {
                break;
            }
        }
        let tested = observations.comparable().len();
        let alarms = has_alarmed[..tested].iter().filter(|&&has_alarmed| has_alarmed).count();
        let calibration = Calibration { tests: tested as u64, alarms: alarms as u64 };
        (observations.into_comparison(), calibration)
    }
}

/// Adds 1 to each measure for which the coin says so, within the bounds that its test assumes.
fn handicap(run: &mut Measures, trial: &Trial, mut coin: impl FnMut() -> bool) {
    run.pending = trial.with.case.most_replicas().min(run.pending + u32::from(coin()));
    for skew in &mut run.skews[..trial.keys.len()] {
        *skew = run.live.min(*skew + u32::from(coin()));
    }
}

#[cfg(test)]
mod tests {
    use skewhunt_core::chooser::Seed;
    use skewhunt_core::rules::Rules;

    use super::*;
    use crate::compare::comparer::Comparer;
    use crate::generate::Generator;
    use crate::plan::trial::Question;

    fn calibrate(percent: usize) -> Calibration {
        let mut comparer = Comparer::default();
        let mut total = Calibration::default();
        for index in 0..20 {
            let (case, seed) = Generator::default().numbered(Seed(5), index);
            let trial = Trial::new(&Question::Control, case, &Rules::default(), seed);
            total.merge(comparer.load(&trial).compare_handicapped(percent).1);
        }
        total
    }

    /// A gap of 0.32 is what 0.24 would look like to a test that is too eager by 0.08.
    #[test]
    fn the_error_rate_holds_just_under_the_threshold_and_not_just_over_it() {
        let under = calibrate(HANDICAP_PERCENT);
        assert!(under.tests >= 40 && under.holds(), "{under:?}");
        let over = calibrate(32);
        assert!(!over.holds(), "{over:?}");
    }
}
