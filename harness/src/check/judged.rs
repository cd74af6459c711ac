//! One situation's verdict and causes.

use rayon::prelude::*;
use skewhunt_analysis::compare::comparer::{Comparer, Effort};
use skewhunt_analysis::compare::verdict::{Certainty, Compared, Comparison, TrialVerdict};
use skewhunt_analysis::diagnose::cause::Cause;
use skewhunt_analysis::diagnose::diagnosis::{Diagnosis, Wanted};
use skewhunt_analysis::diagnose::side_effect::SideEffect;
use skewhunt_analysis::plan::trial::Trial;
use skewhunt_analysis::plan::{Mode, Subject};
use skewhunt_core::model::Step;
use skewhunt_input::steps;

use super::findings::{Harmed, Waiver};
use super::situations::Moment;

/// The close calls that this leaves are settled within their band.
const ON_SAMPLES: Effort = Effort { sampling: 100_000, last_enumeration: 30_000, ..Effort::CHECK };

/// Each sync of an autoscaler is an action, so the usual budget buys only some 40 pairs of runs of
/// a week's load. That leaves a close call undecided.
const UNDER_LOAD: Effort = Effort { settling: 20_000_000, ..Effort::CHECK };

/// The skews of a life that goes round for ever decide nothing, and are only shown.
const IN_A_LOOP: Effort = Effort { sampling: 20_000, ..Effort::CONTROL };

/// How much of each harm's cause is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    Causes,
    /// Only whether it counts against the workload.
    Waivers,
}

pub(super) struct Judged<'a> {
    pub moment: &'a Moment,
    pub comparison: Comparison,
    /// Those that count first. Their causes are empty where none was looked for.
    pub findings: Vec<Harmed>,
    /// Harm that is waived counts as the same.
    pub verdict: TrialVerdict,
    pub side_effect: Option<SideEffect>,
}

pub(super) struct Examiner<'a> {
    pub mode: Mode,
    pub effort: Effort,
    pub accepted: &'a [Cause],
    pub depth: Depth,
}

impl<'a> Examiner<'a> {
    pub fn new(subject: &Subject, accepted: &'a [Cause], depth: Depth) -> Examiner<'a> {
        let mut steps = subject.situations.iter().flat_map(|one| &one.trial.with.case.steps);
        let effort = if subject.on_samples {
            ON_SAMPLES
        } else if steps.any(|step| matches!(step, Step::Load(_))) {
            UNDER_LOAD
        } else {
            Effort::CHECK
        };
        Examiner { mode: subject.mode, effort, accepted, depth }
    }

    pub fn all<'m>(&self, moments: &'m [Moment]) -> Vec<Judged<'m>> {
        let one = |comparer: &mut Comparer, moment| self.one(comparer, moment);
        moments.par_iter().with_max_len(1).map_init(Comparer::default, one).collect()
    }

    pub fn one<'m>(&self, comparer: &mut Comparer, moment: &'m Moment) -> Judged<'m> {
        let trial = &moment.situation.trial;
        let mut side_effect = None;
        if matches!(self.mode, Mode::Constraints | Mode::Advice) {
            side_effect = SideEffect::find(comparer, trial);
        }
        let Some(effect) = side_effect else { return self.skews_and_pending(comparer, moment) };
        let is_preemption = effect.cause == Cause::ForcedPreemption;
        let finding = Harmed {
            measure: effect.measure().into(),
            certainty: Certainty::Likely,
            causes: vec![effect.cause],
            with: effect.mean,
            without: 0.0,
            cluster: moment.situation.cluster.clone(),
            steps: steps::format(&trial.with.case),
            waiver: match is_preemption {
                true => Some(Waiver::Priority),
                false => self.waiver(TrialVerdict::Worse, &[effect.cause]),
            },
        };
        if finding.waiver.is_some() {
            let mut judged = Judged { side_effect, ..self.skews_and_pending(comparer, moment) };
            judged.findings.push(finding);
            return judged;
        }
        let comparison = comparer.compare(trial, IN_A_LOOP);
        Judged {
            moment,
            comparison,
            findings: vec![finding],
            verdict: TrialVerdict::Worse,
            side_effect,
        }
    }

    fn skews_and_pending<'m>(&self, comparer: &mut Comparer, moment: &'m Moment) -> Judged<'m> {
        let trial = &moment.situation.trial;
        let comparison = comparer.decide(trial, self.effort);
        let mut verdict = comparison.verdict(trial);
        if matches!(verdict, TrialVerdict::TradeOff | TrialVerdict::Better) {
            let better = comparer.proved_better(trial, &comparison, self.effort);
            if verdict == TrialVerdict::Better && better.is_empty() {
                verdict = TrialVerdict::Same;
            } else if verdict == TrialVerdict::TradeOff
                && !better.iter().any(|&measure| trial.constrains(measure))
            {
                verdict = TrialVerdict::Worse;
            }
        }
        let mut findings = Vec::new();
        for harm in comparison.harms() {
            let mut loaded = comparer.load(trial);
            let causes = self.causes(&mut Diagnosis::new(&mut loaded, &comparison, harm));
            findings.push(Harmed {
                measure: harm.measure.name(&trial.with.case).to_owned(),
                certainty: harm.certainty().expect("a harm is worse"),
                waiver: self.waiver(verdict, &causes),
                causes,
                with: harm.with.mean(),
                without: harm.without.mean(),
                cluster: moment.situation.cluster.clone(),
                steps: steps::format(&trial.with.case),
            });
        }
        findings.sort_by(|a, b| {
            a.waiver.is_some().cmp(&b.waiver.is_some()).then(b.gap().total_cmp(&a.gap()))
        });
        if !findings.is_empty() && findings.iter().all(|finding| finding.waiver.is_some()) {
            verdict = TrialVerdict::Same;
        }
        Judged { moment, comparison, findings, verdict, side_effect: None }
    }

    fn causes(&self, diagnosis: &mut Diagnosis) -> Vec<Cause> {
        if self.mode == Mode::Against {
            vec![Cause::Regression]
        } else if self.depth == Depth::Causes || !self.accepted.is_empty() {
            diagnosis.causes(Wanted::Every)
        } else if diagnosis.explains(Cause::WithinMaxSkew) {
            vec![Cause::WithinMaxSkew]
        } else {
            Vec::new()
        }
    }

    fn waiver(&self, verdict: TrialVerdict, causes: &[Cause]) -> Option<Waiver> {
        if verdict == TrialVerdict::TradeOff {
            Some(Waiver::TradeOff)
        } else if causes.first() == Some(&Cause::WithinMaxSkew) {
            Some(Waiver::WithinMaxSkew)
        } else if !causes.is_empty() && causes.iter().all(|cause| self.accepted.contains(cause)) {
            Some(Waiver::Accepted)
        } else {
            None
        }
    }
}

impl Judged<'_> {
    pub fn trial(&self) -> &Trial {
        &self.moment.situation.trial
    }

    pub fn leaves_more_pending(&self) -> bool {
        self.verdict == TrialVerdict::Worse && self.comparison.pending().is_worse()
    }

    /// Whether its harm is a loop, which like more Pending is never outvoted.
    pub fn loops(&self) -> bool {
        let is_loop = |finding: &Harmed| finding.measure == SideEffect::LOOPS;
        self.verdict == TrialVerdict::Worse && self.findings.first().is_some_and(is_loop)
    }

    /// The measure to draw: the most harmed, else Pending if there is any, else the most skewed.
    pub fn focus(&self) -> &Compared {
        if let Some(harm) = self.comparison.worst_harm() {
            return harm;
        }
        let pending = self.comparison.pending();
        if pending.with.max > 0 {
            return pending;
        }
        let measures = self.comparison.measures.iter().rev();
        measures.max_by(|a, b| a.with.mean().total_cmp(&b.with.mean())).unwrap_or(pending)
    }

    /// Higher is worse. A whole list of steps stands for its beginnings, unless one of those does
    /// more harm.
    pub fn badness(&self) -> Badness {
        // In quarters, so that sampling noise does not choose among situations that are equally
        // bad.
        let quarters = |value: f64| (value * 4.0).round() as i64;
        let skews = self.comparison.measures[1..].iter().map(|compared| compared.with.mean());
        Badness {
            verdict: self.verdict.max(TrialVerdict::Same),
            leaves_more_pending: self.leaves_more_pending(),
            loops: self.loops(),
            is_whole_list: !self.moment.is_midway,
            pending: quarters(self.comparison.pending().with.mean()),
            gap: self.comparison.worst_harm().map(|harm| quarters(harm.gap())),
            skews: quarters(skews.sum()),
        }
    }
}

/// Compared field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Badness {
    verdict: TrialVerdict,
    leaves_more_pending: bool,
    loops: bool,
    is_whole_list: bool,
    pending: i64,
    gap: Option<i64>,
    skews: i64,
}
