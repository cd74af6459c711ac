//! The causes, on stored and generated cases.

use skewhunt_core::chooser::Seed;
use skewhunt_core::release::Release;
use skewhunt_core::rules::Rules;

use super::*;
use crate::compare::comparer::{Comparer, Effort};
use crate::compare::verdict::TrialVerdict;
use crate::diagnose::cause::Basis;
use crate::diagnose::diagnosis::Diagnosis;
use crate::diagnose::experiments;
use crate::diagnose::oracle::Oracle;
use crate::diagnose::side_effect::SideEffect;
use crate::generate::Generator;
use crate::kinds::{FindingKind, KindSet};
use crate::plan::trial::Question;

fn stored(folder: &str) -> Vec<StoredCase> {
    read(&in_repository().join(folder)).unwrap()
}

#[test]
fn every_case_replays_with_its_cause() {
    let known = KindSet::in_corpus();
    for StoredCase { cause, trial } in stored("cases") {
        let release = trial.with.rules.release;
        if cause.is_side_effect() {
            let found = SideEffect::find(&mut Comparer::default(), &trial);
            assert_eq!(found.map(|effect| effect.cause), Some(cause), "on {release}");
            continue;
        }
        let found = Oracle::default().prove(&trial, Effort::CHECK);
        let found = found.unwrap_or_else(|| panic!("{cause} on {release} is no violation"));
        assert_eq!(found.attribution.cause(), cause, "on {release}");
        let kind = FindingKind::of(&trial.with.case, &found);
        assert!(!known.is_surprised_by(&kind), "kinds.txt lacks {kind}");
    }
}

/// In a near miss the cause is at work, and undoing it helps. But it is not what does the harm.
#[test]
fn every_cause_has_a_case_and_a_near_miss_that_it_does_not_explain() {
    let cases = stored("cases");
    let near_misses = stored("near-misses");
    let mut comparer = Comparer::default();
    for cause in Cause::with_basis(Basis::Mechanism).chain(Cause::with_basis(Basis::Remedy)) {
        assert!(cases.iter().any(|case| case.cause == cause), "{cause} has no case");
        let near_miss = near_misses.iter().find(|case| case.cause == cause);
        let trial = &near_miss.unwrap_or_else(|| panic!("{cause} has no near miss")).trial;
        let comparison = comparer.compare(trial, Effort::CHECK);
        let harm = comparison.worst_harm().unwrap_or_else(|| panic!("{cause}: no harm"));
        let helps = experiments::undo(cause, trial, harm.measure).iter().any(|experiment| {
            let after = comparer.compare(&experiment.trial, Effort::CHECK);
            let after = after.measures.iter().find(|after| after.measure == harm.measure);
            after.is_some_and(|after| after.gap() < harm.gap() - 0.1)
        });
        assert!(helps, "undoing {cause} does nothing, so the miss is not near");
        let mut loaded = comparer.load(trial);
        let mut diagnosis = Diagnosis::new(&mut loaded, &comparison, harm);
        let is_mechanism = cause.basis() == Some(Basis::Mechanism);
        let explains =
            diagnosis.explains(cause) || (is_mechanism && diagnosis.explains_most(cause));
        assert!(!explains, "{cause} explains its near miss");
    }
}

/// Of the violations in so many cases, how many there are and how many a placebo explains, when it
/// has so many attempts at each.
fn placebo_explains(cases: u64, attempts: u64) -> (u32, u32) {
    let generator = Generator::default();
    let mut oracle = Oracle::new(Question::Constraints, Rules::new(Release::NEWEST_CONFIRMED));
    let mut violations = 0;
    let mut explained = 0;
    for index in 0..cases {
        let (case, seed) = generator.numbered(Seed(0), index);
        let trial = oracle.trial(case, seed);
        let comparison = oracle.comparer.compare(&trial, Effort::HUNT);
        if comparison.verdict(&trial) == TrialVerdict::Worse
            && let Some(harm) = comparison.worst_harm()
        {
            let mut loaded = oracle.comparer.load(&trial);
            let mut diagnosis = Diagnosis::new(&mut loaded, &comparison, harm);
            violations += 1;
            explained +=
                u32::from((0..attempts).any(|attempt| diagnosis.goes_with_placebo(attempt)));
        }
    }
    (violations, explained)
}

/// It prints the figure in docs/causes.md.
#[test]
fn a_placebo_explains_next_to_nothing() {
    let (violations, explained) = placebo_explains(10_000, 20);
    println!("a placebo explains {explained} of {violations}");
    assert!(violations >= 2000 && explained * 200 <= violations);
}

#[test]
fn the_diluted_score_case_is_small() {
    let cases = stored("cases");
    let stored = cases.iter().find(|case| case.cause == Cause::DilutedScore).unwrap();
    let case = &stored.trial.with.case;
    assert!(case.cluster.nodes.len() <= 6 && case.most_replicas() <= 3);
}
