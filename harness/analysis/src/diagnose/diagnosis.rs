//! Causes by experiment: undo one mechanism, run again, and see whether the gap closes.

use super::cause::{Attribution, Basis, Cause};
use super::experiments::{self, Experiment};
use super::onset::{Onset, harm_before_steps};
use super::retest::{Closing, Patience, Retest};
use crate::compare::comparer::LoadedTrial;
use crate::compare::verdict::{Compared, Comparison};
use crate::plan::trial::{Measure, Trial};

/// The most mechanisms in a combination.
const MAX_COMBINED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// The first mechanism that explains the harm by itself.
    First,
    Every,
}

/// The experiments on one harm.
pub struct Diagnosis<'a, 't> {
    loaded: &'a mut LoadedTrial<'t>,
    harm: &'a Compared,
    retest: Retest,
    left_out: Option<Cause>,
    /// Worked out when it is first asked.
    began_at_a_scale_down: Option<bool>,
}

impl<'a, 't> Diagnosis<'a, 't> {
    pub fn new(
        loaded: &'a mut LoadedTrial<'t>,
        comparison: &Comparison,
        harm: &'a Compared,
    ) -> Self {
        let retest = Retest::new(comparison, harm);
        Diagnosis { loaded, harm, retest, left_out: None, began_at_a_scale_down: None }
    }

    /// As if that cause were not known, to test what should then notice.
    pub fn leaving_out(self, left_out: Option<Cause>) -> Self {
        Diagnosis { left_out, ..self }
    }

    pub fn with_patience(mut self, patience: Patience) -> Self {
        self.retest.patience = patience;
        self
    }

    /// Whether more runs might have given another answer.
    pub fn had_close_call(&self) -> bool {
        self.retest.had_close_call
    }

    /// Whether [`Diagnosis::attribute`] would give this. Where it would not, this is far quicker.
    pub fn bears_out(&mut self, expected: &Attribution) -> bool {
        if let [cause] = *expected.causes()
            && !cause.lacks_mechanism()
            && self.explains(cause)
        {
            let mechanisms = Cause::with_basis(Basis::Mechanism);
            return !mechanisms
                .take_while(|&other| other != cause)
                .any(|other| self.explains(other));
        }
        self.allows(expected) && self.attribute() == *expected
    }

    /// Whether its own experiment works, whatever others would.
    pub fn allows(&mut self, expected: &Attribution) -> bool {
        let measure = self.harm.measure;
        match expected.causes() {
            [Cause::Unexplained] => true,
            &[cause] if cause.lacks_mechanism() || !cause.may_share_a_harm() => {
                self.explains(cause)
            }
            [Cause::ConstraintsConflict] if self.conflict_needs_each_alone() => {
                self.explains(Cause::ConstraintsConflict)
            }
            &[cause] => self.explains_most(cause),
            [others @ .., Cause::ConstraintsConflict] if self.conflict_needs_each_alone() => {
                let undone = experiments::undo_all(others, self.loaded.trial, measure);
                undone.iter().any(|undone| self.all_close(&undone.then_each_alone()))
            }
            causes => {
                let undone = experiments::undo_all(causes, self.loaded.trial, measure);
                undone.iter().any(|undone| self.closes(undone, Closing::Whole))
            }
        }
    }

    /// The first of these: a mechanism that accounts for the whole harm, the fewest that do so
    /// together, one that accounts for most of it, a remedy, and `unexplained`.
    pub fn attribute(&mut self) -> Attribution {
        match Cause::with_basis(Basis::Mechanism).find(|&cause| self.explains(cause)) {
            Some(mechanism) => Attribution::to(&[mechanism]),
            None => self.attribute_to_no_single_mechanism(),
        }
    }

    /// The causes of [`Diagnosis::attribute`], or each mechanism that is enough. Never empty.
    pub fn causes(&mut self, wanted: Wanted) -> Vec<Cause> {
        if wanted == Wanted::First {
            return self.attribute().causes().to_vec();
        }
        let mechanisms = Cause::with_basis(Basis::Mechanism);
        let mut causes = Vec::new();
        for cause in mechanisms {
            // A broad mechanism would be listed beside most others.
            if (causes.is_empty() || !cause.is_broad()) && self.explains(cause) {
                causes.push(cause);
            }
        }
        if causes.is_empty() {
            causes.extend(self.attribute_to_no_single_mechanism().causes());
        }
        causes
    }

    fn attribute_to_no_single_mechanism(&mut self) -> Attribution {
        if let Some(combination) = self.combination() {
            return combination;
        }
        let cause = Cause::with_basis(Basis::Mechanism)
            .find(|&cause| self.explains_most(cause))
            .or_else(|| Cause::with_basis(Basis::Remedy).find(|&cause| self.explains(cause)));
        Attribution::to(&[cause.unwrap_or(Cause::Unexplained)])
    }

    /// Each is undone in what the one before it left, where it may be at work for the first time.
    fn combination(&mut self) -> Option<Attribution> {
        let possible: Vec<_> = Cause::with_basis(Basis::Mechanism)
            .filter(|&cause| cause.may_share_a_harm() && self.may_be(cause))
            .collect();
        let mut smaller = Vec::new();
        for &cause in &possible {
            smaller.extend(self.undo(cause).into_iter().map(|first| (vec![cause], first)));
        }
        for _ in 2..=MAX_COMBINED {
            let mut larger = Vec::new();
            for (causes, experiment) in &smaller {
                for &cause in possible.iter().filter(|&cause| Some(cause) > causes.last()) {
                    let causes = [&causes[..], &[cause]].concat();
                    if cause == Cause::ConstraintsConflict
                        && self.conflict_needs_each_alone()
                        && self.all_close(&experiment.then_each_alone())
                    {
                        return Some(Attribution::to(&causes));
                    }
                    for further in experiment.then(cause, self.harm.measure) {
                        if self.closes(&further, Closing::Whole) {
                            return Some(Attribution::to(&causes));
                        }
                        larger.push((causes.clone(), further));
                    }
                }
            }
            smaller = larger;
        }
        None
    }

    /// Whether undoing this cause alone closes the whole gap.
    pub fn explains(&mut self, cause: Cause) -> bool {
        if cause == Cause::ConstraintsConflict && self.conflict_needs_each_alone() {
            return self.may_be(cause)
                && self.all_close(&experiments::each_alone(self.loaded.trial));
        }
        self.undoing_closes(cause, Closing::Whole)
    }

    /// Whether it closes more than half of the gap, whatever is left.
    pub fn explains_most(&mut self, cause: Cause) -> bool {
        cause.may_share_a_harm() && self.undoing_closes(cause, Closing::Most)
    }

    fn undoing_closes(&mut self, cause: Cause, closing: Closing) -> bool {
        self.may_be(cause) && self.undo(cause).iter().any(|undone| self.closes(undone, closing))
    }

    /// Whether most of the gap closes under a change that alters nothing but the luck of the runs. Each
    /// `attempt` has other luck.
    pub fn goes_with_placebo(&mut self, attempt: u64) -> bool {
        self.closes(&experiments::placebo(self.loaded.trial, attempt), Closing::Most)
    }

    fn undo(&self, cause: Cause) -> Vec<Experiment> {
        experiments::undo(cause, self.loaded.trial, self.harm.measure)
    }

    fn closes(&mut self, experiment: &Experiment, closing: Closing) -> bool {
        self.retest.closes_gap(self.loaded, experiment, closing)
    }

    /// Where no constraint has the harmed key, each must be harmless alone. If only some were,
    /// dropping the others would be a remedy, and show no conflict.
    fn conflict_needs_each_alone(&self) -> bool {
        !self.loaded.trial.constrains(self.harm.measure)
    }

    fn all_close(&mut self, experiments: &[Experiment]) -> bool {
        !experiments.is_empty() && experiments.iter().all(|one| self.closes(one, Closing::Whole))
    }

    /// What must be true of the harm itself, beyond the experiment.
    fn may_be(&mut self, cause: Cause) -> bool {
        if self.left_out == Some(cause) {
            return false;
        }
        match cause {
            Cause::WithinMaxSkew => max_skew_asked(self.loaded.trial, self.harm.measure)
                .is_some_and(|asked| self.harm.with.max <= asked),
            Cause::ScaleDown => self.was_absent_before_a_scale_down(),
            _ => true,
        }
    }

    /// A better choice of victims would also mend a harm that was there already.
    fn was_absent_before_a_scale_down(&mut self) -> bool {
        if let Some(known) = self.began_at_a_scale_down {
            return known;
        }
        let case = &self.loaded.trial.with.case;
        if !experiments::scales_down(case) {
            return false;
        }
        let harmed = harm_before_steps(self.loaded, self.harm.measure);
        let may_remove_pods =
            |step| matches!(Onset::at(case, step), Onset::ScaleDown | Onset::Autoscaling);
        let began = (0..case.steps.len()).any(|step| may_remove_pods(step) && !harmed[step]);
        *self.began_at_a_scale_down.insert(began)
    }
}

/// The lowest `maxSkew` on a measure's key.
pub(super) fn max_skew_asked(trial: &Trial, measure: Measure) -> Option<u32> {
    let constraints = trial.with.case.constraints().iter();
    let on_key = constraints.filter(|constraint| measure == Measure::Skew(constraint.key));
    on_key.map(|constraint| constraint.max_skew).min()
}
