//! From a case to its violation and cause, for one question under one set of rules.

use skewhunt_core::chooser::Seed;
use skewhunt_core::model::Case;
use skewhunt_core::rules::Rules;
use skewhunt_core::simulate::Measures;

use super::cause::{Attribution, Cause};
use super::diagnosis::{Diagnosis, max_skew_asked};
use super::experiments;
use super::retest::Patience;
use crate::compare::comparer::{Comparer, Effort, LoadedTrial};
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

    pub fn diagnoser(&self) -> Diagnoser {
        let label = match self.question {
            Question::Against(_) => Some(Cause::Regression),
            Question::Control => Some(Cause::Unexplained),
            Question::Constraints => None,
        };
        Diagnoser { label, left_out: self.left_out }
    }

    /// With a full verdict.
    pub fn prove(&mut self, trial: &Trial, effort: Effort) -> Option<Diagnosed> {
        let diagnoser = self.diagnoser();
        let mut loaded = self.comparer.load(trial);
        let comparison = loaded.compare(effort);
        diagnoser.violation(&mut loaded, &comparison)
    }

    /// With a quick estimate of one measure. `None` too where the cause is a close call.
    pub fn estimate(&mut self, trial: &Trial, measure: Measure) -> Option<Diagnosed> {
        let Diagnoser { label, left_out } = self.diagnoser();
        let mut loaded = self.comparer.load(trial);
        let comparison = loaded.estimate(measure)?;
        let harm = comparison.harms().find(|harm| harm.measure == measure)?;
        if let Some(label) = label {
            return Some(Diagnosed { harm: *harm, attribution: Attribution::to(&[label]) });
        }
        let diagnosis = Diagnosis::new(&mut loaded, &comparison, harm);
        let mut diagnosis = diagnosis.leaving_out(left_out).with_patience(Patience::SHORT);
        let attribution = diagnosis.attribute();
        (!diagnosis.had_close_call()).then_some(Diagnosed { harm: *harm, attribution })
    }

    /// Whether a quick estimate finds this harm, and experiments this cause, close call or not.
    pub fn seems_to_show(&mut self, trial: &Trial, expected: &Diagnosed, rivals: Rivals) -> bool {
        let Diagnoser { label, left_out } = self.diagnoser();
        let measure = expected.harm.measure;
        let mut loaded = self.comparer.load(trial);
        let Some(comparison) = loaded.estimate(measure) else { return false };
        let Some(harm) = comparison.harms().find(|harm| harm.measure == measure) else {
            return false;
        };
        if label.is_some() {
            return true;
        }
        let diagnosis = Diagnosis::new(&mut loaded, &comparison, harm);
        let mut diagnosis = diagnosis.leaving_out(left_out).with_patience(Patience::SHORT);
        match rivals {
            Rivals::RuledOut => diagnosis.bears_out(&expected.attribution),
            Rivals::Ignored => diagnosis.allows(&expected.attribution),
        }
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
            let mut run = |side| {
                let mut simulation =
                    experiment.trial.load(side, &mut self.comparer.simulators[side]);
                simulation.measures_from(trial.screening_seeds()[side])
            };
            let with = run(Side::With);
            let without =
                if experiment.changes_without { run(Side::Without) } else { screened.without };
            let runs = Pair { with, without };
            trial.difference(measure, &runs) <= 0.0 && runs.with.pending <= screened.with.pending
        })
    }
}

/// How an oracle names a violation's cause.
#[derive(Clone, Copy, Debug)]
pub struct Diagnoser {
    /// What every violation is put down to, where the question leaves no room for experiments.
    label: Option<Cause>,
    left_out: Option<Cause>,
}

impl Diagnoser {
    /// The worst harm, unless that is within what was asked for and another is not.
    pub fn violation(self, loaded: &mut LoadedTrial, comparison: &Comparison) -> Option<Diagnosed> {
        if comparison.verdict(loaded.trial) != TrialVerdict::Worse {
            return None;
        }
        let mut diagnose = |harm: &Compared| {
            let attribution = match self.label {
                Some(label) => Attribution::to(&[label]),
                None => {
                    Diagnosis::new(loaded, comparison, harm).leaving_out(self.left_out).attribute()
                }
            };
            Diagnosed { harm: *harm, attribution }
        };
        let is_asked_for = |found: &Diagnosed| found.attribution.cause() == Cause::WithinMaxSkew;
        let worst = diagnose(comparison.worst_harm()?);
        if !is_asked_for(&worst) {
            return Some(worst);
        }
        let others = comparison.harms().filter(|harm| harm.measure != worst.harm.measure);
        let other = others.map(diagnose).find(|other| !is_asked_for(other));
        Some(other.unwrap_or(worst))
    }
}
