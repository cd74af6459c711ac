//! Shrinks a violation until nothing can be dropped or rounded without losing it or changing its
//! cause.

use skewhunt_core::chooser::Seed;
use skewhunt_core::model::{Case, PodAffinity};

use super::oracle::{Diagnosed, Oracle, Rivals};
use super::simpler;
use crate::compare::comparer::Effort;

pub struct Shrinker<'a> {
    pub oracle: &'a mut Oracle,
    pub seed: Seed,
    /// What each smaller case must still show.
    pub violation: &'a Diagnosed,
}

impl Shrinker<'_> {
    /// Whether a quick estimate finds the same harm with the same cause.
    fn seems_to_hold(&mut self, case: &Case) -> bool {
        let trial = self.oracle.trial(case.clone(), self.seed);
        self.oracle.seems_to_show(&trial, self.violation, Rivals::RuledOut)
    }

    /// The same with a full verdict.
    pub fn holds(&mut self, case: &Case, effort: Effort) -> bool {
        let trial = self.oracle.trial(case.clone(), self.seed);
        let found = self.oracle.prove(&trial, effort);
        found.is_some_and(|found| {
            found.attribution == self.violation.attribution
                && found.harm.measure == self.violation.harm.measure
        })
    }

    /// Edits are tried with estimates, and the result is the last that the verdict of `check`, which
    /// will replay it, bears out: `None` if not even the case itself is. Only cases that are `allowed`
    /// are tried.
    pub fn shrink(&mut self, case: &Case, allowed: impl Fn(&Case) -> bool) -> Option<Case> {
        let mut trail = vec![case.clone()];
        reduce(case.clone(), |smaller| {
            let is_kept = allowed(smaller) && self.seems_to_hold(smaller);
            if is_kept {
                trail.push(smaller.clone());
            }
            is_kept
        });
        let mut smallest = trail.into_iter().rev().find(|case| self.holds(case, Effort::CHECK))?;
        smallest.cluster_mut().drop_unused_specs();
        Some(smallest)
    }
}

/// Simplifies a case for as long as it stays interesting.
pub fn reduce(mut case: Case, mut is_interesting: impl FnMut(&Case) -> bool) -> Case {
    let mut edits = simpler::edits(&case);
    // Going on from the last edit that worked, and not from the first, saves retrying those that
    // just failed.
    let mut next = 0;
    let mut failures = 0;
    while failures < edits.len() {
        match edits[next % edits.len()].apply(&case) {
            Some(smaller) if is_interesting(&smaller) => {
                edits = simpler::edits(&smaller);
                case = smaller;
                failures = 0;
            }
            _ => {
                next += 1;
                failures += 1;
            }
        }
    }
    case.cluster_mut().drop_unused_specs();
    case
}

/// Smaller is clearer. A drawing shows nodes and load but not affinity, so that counts for more.
pub fn size(case: &Case) -> u32 {
    let pod = &case.workload.template;
    let terms = |affinity: &PodAffinity| affinity.required.len() + affinity.preferred.len();
    let unseen =
        terms(&pod.affinity) + terms(&pod.anti_affinity) + pod.node_affinity.preferred.len();
    let parts = 4 * case.cluster.nodes.len()
        + case.cluster.pods.len()
        + 10 * case.steps.len()
        + 3 * case.constraints().len();
    (parts + 20 * unseen) as u32 + 5 * case.most_replicas()
}
