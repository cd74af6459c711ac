//! Finds a violation's kind, by taking out of its case whatever it does not need.

use std::collections::VecDeque;

use skewhunt_core::chooser::Seed;
use skewhunt_core::model::Case;

use super::kind::FindingKind;
use super::needs::Needs;
use super::removal;
use crate::compare::comparer::Effort;
use crate::diagnose::oracle::{Diagnosed, Oracle, Rivals};
use crate::diagnose::shrink::Shrinker;

/// The sampling of `check`. Its last enumeration would mostly just make a likely harm certain, and
/// in a case that still has all its nodes can take 100 MB.
const BEARING_OUT: Effort = Effort { last_enumeration: 30_000, ..Effort::CHECK };

/// A case that has nothing but what its violation needs.
#[derive(Clone, Debug)]
pub struct KindExample {
    pub kind: FindingKind,
    pub case: Case,
    pub seed: Seed,
    pub violation: Diagnosed,
}

/// `None` where the result does not repeat on other seeds: the harm is then too faint, or its cause
/// too close a call, to make a kind.
pub fn shrink_to_kind(
    oracle: &mut Oracle,
    case: &Case,
    seed: Seed,
    violation: &Diagnosed,
) -> Option<KindExample> {
    let mut shrink = |rivals| {
        let case = remove_needs(case.clone(), |smaller| {
            oracle.seems_to_show(&oracle.trial(smaller.clone(), seed), violation, rivals)
        });
        let again = oracle.trial(case.clone(), seed.child(u64::MAX));
        let found = oracle.estimate(&again, violation.harm.measure)?;
        (found.attribution == violation.attribution).then_some(case)
    };
    // Ruling out the other causes at every turn is dear, and seldom changes where shrinking ends.
    // But it is all that holds a case to having no mechanism.
    let mut smallest = None;
    if !violation.attribution.cause().lacks_mechanism() {
        smallest = shrink(Rivals::Ignored);
    }
    let case = smallest.or_else(|| shrink(Rivals::RuledOut))?;
    let kind = FindingKind::of(&case, violation);
    Some(KindExample { kind, case, seed, violation: violation.clone() })
}

/// Taking one need out can free another, so each is tried again until none has gone since.
fn remove_needs(mut case: Case, mut is_interesting: impl FnMut(&Case) -> bool) -> Case {
    let mut queue: VecDeque<_> = Needs::of(&case).iter().collect();
    let mut failures = 0;
    while failures < queue.len()
        && let Some(need) = queue.pop_front()
    {
        if let Some(smaller) = removal::without(&case, need).into_iter().find(&mut is_interesting) {
            case = smaller;
            let left = Needs::of(&case);
            queue.retain(|&need| left.has(need));
            failures = 0;
        } else {
            queue.push_back(need);
            failures += 1;
        }
    }
    case
}

impl KindExample {
    /// Whether a full verdict, and experiments with full patience, give the same harm and cause.
    pub fn is_borne_out(&self, oracle: &mut Oracle) -> bool {
        Shrinker { oracle, seed: self.seed, violation: &self.violation }
            .holds(&self.case, BEARING_OUT)
    }

    /// With fewer nodes, pods and replicas too, and a full verdict. `None` if that does not bear it
    /// out.
    pub fn proved(&self, oracle: &mut Oracle) -> Option<KindExample> {
        let mut shrinker = Shrinker { oracle, seed: self.seed, violation: &self.violation };
        let case =
            shrinker.shrink(&self.case, |case| Needs::of(case).is_within(self.kind.needs))?;
        Some(KindExample { kind: FindingKind::of(&case, &self.violation), case, ..self.clone() })
    }
}
