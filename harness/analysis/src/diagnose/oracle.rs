//! From a case to its violation and cause, for one question under one set of rules.

use skewhunt_core::chooser::Seed;
use skewhunt_core::model::Case;
use skewhunt_core::rules::Rules;
use skewhunt_core::simulate::Measures;

use super::cause::{Attribution, Cause};
use super::diagnosis::{Diagnosis, max_skew_asked};
use super::experiments;
use super::retest::Patience;
use crate::compare::comparer::{Comparer, Effort};
use crate::compare::verdict::{Compared, Comparison, TrialVerdict};
use crate::plan::trial::{Measure, Question, Trial};
use crate::plan::{Pair, Side};

/// The harm that a case is counted under, and what it is put down to.
#[derive(Clone, Debug)]
pub struct Diagnosed {
    pub harm: Compared,
    pub attribution: Attribution,
}

/// The causes that would be named before an expected one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rivals {
    RuledOut,
    Ignored,
}

#[derive(Debug)]
pub struct Oracle {
    pub question: Question,
    pub rules: Rules,
    pub comparer: Comparer,
    /// A cause to treat as unknown, to test what should then notice.
    pub left_out: Option<Cause>,
}

impl Default for Oracle {
    fn default() -> Oracle {
        Oracle::new(Question::Constraints, Rules::default())
    }
}

impl Oracle {
    pub fn new(question: Question, rules: Rules) -> Oracle {
        Oracle { question, rules, comparer: Comparer::default(), left_out: None }
    }

    pub fn trial(&self, case: Case, seed: Seed) -> Trial {
        Trial::new(&self.question, case, &self.rules, seed)
    }

    /// With a full verdict.
    pub fn prove(&mut self, trial: &Trial, effort: Effort) -> Option<Diagnosed> {
        let comparison = self.comparer.compare(trial, effort);
        self.violation(trial, &comparison)
    }

    /// With a quick estimate of one measure. `None` too where the cause is a close call.
    pub fn estimate(&mut self, trial: &Trial, measure: Measure) -> Option<Diagnosed> {
        let comparison = self.comparer.estimate(trial, measure)?;
        let harm = comparison.harms().find(|harm| harm.measure == measure)?;
        if let Some(attribution) = self.label() {
            return Some(Diagnosed { harm: *harm, attribution });
        }
        let mut diagnosis = self.diagnosis(trial, &comparison, harm).with_patience(Patience::SHORT);
        let attribution = diagnosis.attribute();
        (!diagnosis.had_close_call()).then_some(Diagnosed { harm: *harm, attribution })
    }

    /// Whether a quick estimate finds this harm, and experiments this cause, close call or not.
    pub fn seems_to_show(&mut self, trial: &Trial, expected: &Diagnosed, rivals: Rivals) -> bool {
        let measure = expected.harm.measure;
        let Some(comparison) = self.comparer.estimate(trial, measure) else { return false };
        let Some(harm) = comparison.harms().find(|harm| harm.measure == measure) else {
            return false;
        };
        if self.label().is_some() {
            return true;
        }
        let mut diagnosis = self.diagnosis(trial, &comparison, harm).with_patience(Patience::SHORT);
        match rivals {
            Rivals::RuledOut => diagnosis.bears_out(&expected.attribution),
            Rivals::Ignored => diagnosis.allows(&expected.attribution),
        }
    }

    /// What every violation is put down to, where the question leaves no room for experiments.
    fn label(&self) -> Option<Attribution> {
        match self.question {
            Question::Against(_) => Some(Attribution::to(&[Cause::Regression])),
            Question::Control => Some(Attribution::to(&[Cause::Unexplained])),
            Question::Constraints => None,
        }
    }

    fn diagnosis<'a>(
        &'a mut self,
        trial: &'a Trial,
        comparison: &'a Comparison,
        harm: &'a Compared,
    ) -> Diagnosis<'a> {
        Diagnosis::new(&mut self.comparer, trial, comparison, harm).leaving_out(self.left_out)
    }

    /// The worst harm, unless that is within what was asked for and another is not.
    pub fn violation(&mut self, trial: &Trial, comparison: &Comparison) -> Option<Diagnosed> {
        let worst = comparison.worst_harm()?.measure;
        let first = self.violation_of(worst, trial, comparison)?;
        if first.attribution.cause() != Cause::WithinMaxSkew {
            return Some(first);
        }
        for harm in comparison.harms().filter(|harm| harm.measure != worst) {
            let other = self.violation_of(harm.measure, trial, comparison)?;
            if other.attribution.cause() != Cause::WithinMaxSkew {
                return Some(other);
            }
        }
        Some(first)
    }

    fn violation_of(
        &mut self,
        measure: Measure,
        trial: &Trial,
        comparison: &Comparison,
    ) -> Option<Diagnosed> {
        if comparison.verdict(trial) != TrialVerdict::Worse {
            return None;
        }
        let harm = comparison.harms().find(|harm| harm.measure == measure)?;
        let attribution =
            self.label().unwrap_or_else(|| self.diagnosis(trial, comparison, harm).attribute());
        Some(Diagnosed { harm: *harm, attribution })
    }

    /// Whether undoing causes mends the one pair of runs that screened a case. It proves nothing,
    /// but for the price of a run it says that a search would do better to look elsewhere.
    pub fn mends_screening(
        &mut self,
        causes: &[Cause],
        trial: &Trial,
        measure: Measure,
        screened: &Pair<Measures>,
    ) -> bool {
        if self.left_out.is_some_and(|cause| causes.contains(&cause)) {
            return false;
        }
        if causes == [Cause::WithinMaxSkew] {
            let skew = trial.read(measure, &screened.with);
            return max_skew_asked(trial, measure).is_some_and(|asked| skew <= asked);
        }
        experiments::undo_all(causes, trial, measure).iter().any(|experiment| {
            let mut runs = *screened;
            for side in Side::BOTH.into_iter().filter(|&side| experiment.changes[side]) {
                let (mut simulation, _) = self.comparer.load_one(&experiment.trial, side);
                runs[side] = simulation.measures_from(trial.screening_seeds()[side]);
            }
            trial.difference(measure, &runs) <= 0.0 && runs.with.pending <= screened.with.pending
        })
    }
}
