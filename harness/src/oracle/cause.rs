//! Causes by experiment: undo one mechanism, run again, and see whether the harm has gone.

use serde::{Deserialize, Serialize};
use skewhunt_core::model::Step;

use super::experiments;
use super::judge::Judge;
use super::sequential::THRESHOLD;
use super::trial::{Measure, Trial};
use super::verdict::{Compared, Judgement};

macro_rules! causes {
    ($($variant:ident = $name:literal: $summary:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Cause { $(#[doc = $summary] #[serde(rename = $name)] $variant),* }

        impl Cause {
            pub const ALL: &[Cause] = &[$(Cause::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Cause::$variant => $name),* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Cause::$variant => $summary),* }
            }
        }
    };
}

causes! {
    WithinMaxSkew = "within-max-skew": "the skew is worse, but within the maxSkew that was asked for",
    DilutedScore = "diluted-score": "1.18's soft spread score barely differs between nodes, so a less loaded node wins again",
    SelectorMisses = "selector-misses": "the selector does not count the workload's own pods, yet switches default spreading off",
    DefaultsDropped = "defaults-dropped": "any constraint switches off default spreading, for the other keys too",
    CountsOtherPods = "counts-other-pods": "the constraint also counts old revisions or other workloads",
    MissingLabel = "missing-label": "some nodes lack the topology key",
    UnusableDomain = "unusable-domain": "a tainted, cordoned or full domain holds the minimum down",
    TooFewDomains = "too-few-domains": "there are fewer domains than minDomains, so the minimum counts as 0",
    UnevenDomains = "uneven-domains": "the domains have different numbers of usable nodes",
    ScaleDown = "scale-down": "a scale-down picks its victims with no regard to the constraints",
    ConstraintsConflict = "constraints-conflict": "two constraints pull against each other; either alone does no harm",
    Outweighed = "outweighed": "another score plugin outweighs the spread score",
    Unexplained = "unexplained": "no known experiment removes the harm",
    Regression = "regression": "the changed scheduler does worse than the usual one",
}

impl Cause {
    /// Each undoes one narrow mechanism.
    const NARROW: &[Cause] = Cause::ALL.split_at(Cause::ConstraintsConflict as usize).0;
    /// These cure almost anything, so each is tried only when nothing before it has worked.
    const BROAD: &[Cause] = Cause::ALL.split_at(Cause::Unexplained as usize).0.split_at(Cause::NARROW.len()).1;

    pub fn named(name: &str) -> Option<Cause> {
        Cause::ALL.iter().copied().find(|cause| cause.name() == name)
    }
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// The first that works, or the first pair.
    First,
    Every,
}

/// One harm under investigation.
pub struct Inquiry<'a> {
    pub judge: &'a mut Judge,
    pub trial: &'a Trial,
    pub judgement: &'a Judgement,
    pub harm: &'a Compared,
}

impl Inquiry<'_> {
    /// Never empty, and the first is the one to count the harm under.
    pub fn causes(&mut self, wanted: Wanted) -> Vec<Cause> {
        let limit = if wanted == Wanted::First { 1 } else { usize::MAX };
        let applicable: Vec<_> = Cause::NARROW.iter().copied().filter(|&cause| self.may_be(cause)).collect();
        let narrow: Vec<_> = applicable.iter().copied().filter(|&cause| self.goes_with(&[cause])).take(limit).collect();
        if !narrow.is_empty() {
            return narrow;
        }
        if let Some(&broad) = Cause::BROAD.iter().find(|&&cause| self.goes_with(&[cause])) {
            return vec![broad];
        }
        // What was asked for excuses a harm only by itself.
        let all: Vec<_> =
            applicable.iter().chain(Cause::BROAD).copied().filter(|&c| c != Cause::WithinMaxSkew).collect();
        let mut pairs = (0..all.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let pair = pairs.find(|&(first, second)| self.goes_with(&[all[first], all[second]]));
        pair.map_or(vec![Cause::Unexplained], |(first, second)| vec![all[first], all[second]])
    }

    /// Whether one cause explains the harm by itself.
    #[cfg(test)]
    pub fn explains(&mut self, cause: Cause) -> bool {
        self.may_be(cause) && self.goes_with(&[cause])
    }

    /// The step after which the harm is there to stay, or `None` for the deployment itself.
    pub fn onset(&mut self) -> Option<usize> {
        (0..self.trial.with.case.steps.len()).rev().find(|&step| !self.present_before(step))
    }

    fn present_before(&mut self, step: usize) -> bool {
        self.judge.estimate(&self.trial.truncated(step), self.harm.measure, [true; 2]).shows_harm()
    }

    fn may_be(&mut self, cause: Cause) -> bool {
        let case = &self.trial.with.case;
        match cause {
            Cause::WithinMaxSkew => {
                let on_key = case.constraints().iter().filter(|c| self.harm.measure == Measure::Skew(c.key));
                on_key.map(|constraint| constraint.max_skew).min().is_some_and(|asked| self.harm.with.most <= asked)
            }
            Cause::ScaleDown => {
                let mut replicas = case.workload.replicas;
                let mut shrinks = |step: &Step| match *step {
                    Step::Scale(to) => to < std::mem::replace(&mut replicas, to),
                    Step::Load(_) => {
                        replicas = u32::MAX;
                        true
                    }
                    _ => false,
                };
                let steps: Vec<_> = (0..case.steps.len()).filter(|&step| shrinks(&case.steps[step])).collect();
                steps.into_iter().any(|step| !self.present_before(step))
            }
            _ => true,
        }
    }

    /// The harm has gone when the gap is under the threshold because `with` improved, with no more Pending.
    fn goes_with(&mut self, causes: &[Cause]) -> bool {
        let mut trials = experiments::undo(causes[0], self.trial);
        for &cause in &causes[1..] {
            trials = trials.iter().flat_map(|trial| experiments::undo(cause, trial)).collect();
        }
        trials.iter().any(|trial| {
            let after = self.judge.estimate(trial, self.harm.measure, self.judgement.exact);
            after.comparable
                && !after.shows_harm()
                && after.measure.with.mean() <= self.harm.with.mean() - THRESHOLD / 2.0
                && after.pending <= self.judgement.pending().with.mean() + THRESHOLD / 2.0
        })
    }
}
