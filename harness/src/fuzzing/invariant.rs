//! The `invariant` target. The invariant is false upstream, so only a failure of a new kind counts.

use std::mem::{Discriminant, discriminant};
use std::path::Path;

use anyhow::Result;
use skewhunt_core::chooser::Seed;
use skewhunt_core::model::Case;
use skewhunt_core::rules::Rules;

use super::Failure;
use crate::corpus::{self, Entry};
use crate::files::CaseFile;
use crate::oracle::cause::Cause;
use crate::oracle::judge::{Effort, Judge, looks_worse};
use crate::oracle::shrink;
use crate::oracle::shrink::Shrinker;
use crate::oracle::trial::{Measure, Question, Trial};
use crate::oracle::verdict::Class;
use crate::variant::Variant;

/// Of an unexplained violation, once shrunk: whether it is about Pending or skew, and whether it needs steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Kind {
    measure: Discriminant<Measure>,
    needs_steps: bool,
}

impl Kind {
    /// `None` unless the trial is an unexplained violation.
    fn of(judge: &mut Judge, trial: &Trial) -> Option<Kind> {
        let judgement = judge.judge(trial, Effort::CHECK);
        let harm = judgement.worst_harm().filter(|_| judgement.class(trial) == Class::Worse)?;
        let unexplained =
            shrink::first_causes(judge, &Question::Constraints, trial, &judgement) == [Cause::Unexplained];
        unexplained
            .then(|| Kind { measure: discriminant(&harm.measure), needs_steps: !trial.with.case.steps.is_empty() })
    }
}

#[derive(Debug, Default)]
pub struct Settings {
    pub strict: bool,
    against: Option<Variant>,
    known: Vec<Kind>,
}

impl Settings {
    pub fn from_environment(corpus: &Path) -> Result<Settings> {
        let against = std::env::var("SKEWHUNT_AGAINST").ok().map(|text| text.parse()).transpose()?;
        let strict = std::env::var("SKEWHUNT_STRICT").is_ok_and(|value| value == "1");
        Ok(Settings { strict, against, ..Settings::knowing(corpus)? })
    }

    pub fn knowing(corpus: &Path) -> Result<Settings> {
        let unexplained = corpus::read(corpus)?.into_iter().filter(|entry| entry.cause == Cause::Unexplained);
        let known = unexplained.filter_map(|Entry { trial, .. }| Kind::of(&mut Judge::default(), &trial)).collect();
        Ok(Settings { known, ..Settings::default() })
    }

    pub(super) fn check(&self, judge: &mut Judge, case: Case, rules: &Rules, seed: Seed) -> Result<(), Failure> {
        let question =
            self.against.as_ref().map_or(Question::Constraints, |it| Question::Against(Box::new(it.apply(rules))));
        let trial = Trial::new(&question, case, rules, seed);
        let mut hearing = judge.hear(&trial);
        let [with, without] = hearing.screen(&mut ());
        let judgement = looks_worse(&with, &without).then(|| hearing.judge(Effort::FUZZ));
        let Some(judgement) = judgement.filter(|judgement| judgement.class(&trial) == Class::Worse) else {
            return Ok(());
        };
        let cause = shrink::first_causes(judge, &question, &trial, &judgement)[0];
        if !self.strict && !matches!(cause, Cause::Unexplained | Cause::Regression) {
            return Ok(());
        }
        let case = Shrinker { judge, question: &question, rules, seed, cause }.shrink(trial.with.case.clone());
        if !self.strict && cause == Cause::Unexplained {
            let kind = Kind::of(judge, &Trial::new(&question, case.clone(), rules, seed));
            if kind.is_none_or(|kind| self.known.contains(&kind)) {
                return Ok(());
            }
        }
        let file = CaseFile {
            case: &case,
            release: rules.release,
            seed,
            against: self.against.as_ref(),
            cause: Some(cause.name()),
        };
        Err(Failure {
            what: format!("a violation on {}, {cause}: {}", rules.release, cause.summary()),
            yaml: file.yaml(),
        })
    }
}
