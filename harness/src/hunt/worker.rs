//! One thread's share of a hunt.

use std::time::Instant;

use anyhow::Result;
use skewhunt_core::chooser::{Dice, Seed, mix};
use skewhunt_core::model::Step;
use skewhunt_core::rules::Rules;
use skewhunt_core::simulate::Measures;

use super::latency::Latencies;
use super::results::{Results, Settings, Timing};
use super::tally::{Breach, Example, Onset, Tally};
use crate::generate::Generator;
use crate::oracle::audit::{Auditor, Scope};
use crate::oracle::census::Reached;
use crate::oracle::inquiry::Inquiry;
use crate::oracle::judge::{Effort, Judge, looks_worse};
use crate::oracle::shrink;
use crate::oracle::trial::{Question, Trial};
use crate::oracle::verdict::{Certainty, Class, Judgement};

/// The census follows one case in this many.
const CENSUS_EVERY: u64 = 64;

pub struct Worker {
    seed: Seed,
    audit_every: u64,
    generator: Generator,
    question: Question,
    rules: Rules,
    judge: Judge,
    auditor: Auditor,
    tally: Tally,
    latencies: Latencies,
    timing: Timing,
}

impl Worker {
    /// Each has its own rules and vocabulary, so that threads share no reference count.
    pub fn new(settings: &Settings) -> Result<Worker> {
        let (rules, question) = settings.rules_and_question()?;
        let (judge, auditor, tally, latencies, timing) = Default::default();
        let (seed, audit_every, generator) = (Seed(settings.seed), settings.audit_every, settings.generator()?);
        Ok(Worker { seed, audit_every, generator, question, rules, judge, auditor, tally, latencies, timing })
    }

    pub fn hand_over(&mut self, results: &mut Results) {
        results.tally.merge(&std::mem::take(&mut self.tally));
        results.timing.merge(&std::mem::take(&mut self.timing));
        results.latencies.merge(&self.latencies);
        self.latencies.clear();
    }

    pub fn hunt(&mut self, index: u64) {
        let began = Instant::now();
        let (case, seed) = self.generator.numbered(self.seed, index);
        let trial = Trial::new(&self.question, case, &self.rules, seed);
        let mut hearing = self.judge.hear(&trial);
        let [with, without] = hearing.screen(&mut self.latencies.stopwatch());
        let screened = Instant::now();
        let judgement = match self.question {
            Question::Control => Some(hearing.judge(Effort::CONTROL)),
            Question::Against(_) if looks_worse(&without, &with) => Some(hearing.judge(Effort::HUNT)),
            _ => looks_worse(&with, &without).then(|| hearing.judge(Effort::HUNT)),
        };
        // Samples are drawn by a hash, so that they fall evenly on the shards.
        let lot = mix(index);
        if lot.is_multiple_of(CENSUS_EVERY) {
            let mut reached = Reached::default();
            hearing.arms.iter_mut().for_each(|arm| _ = arm.run(&mut Dice::new(seed), &mut reached));
            self.tally.census.add_case(reached);
        }
        let outcome = judgement.map_or(0, |judgement| self.record(index, &trial, &judgement));
        let judged = Instant::now();
        if self.audit_every > 0 && lot.is_multiple_of(self.audit_every) {
            self.audit(index, &trial);
            self.timing.auditing_seconds += judged.elapsed().as_secs_f64();
        }
        self.tally.cases += 1;
        let hash =
            [with, without].iter().flat_map(values).fold(lot ^ outcome, |hash, value| mix(hash ^ u64::from(value)));
        self.tally.digest.0 = self.tally.digest.0.wrapping_add(hash);
        self.timing.screening_seconds += (screened - began).as_secs_f64();
        self.timing.judging_seconds += (judged - screened).as_secs_f64();
        self.latencies.record_case(judged - began);
    }

    fn audit(&mut self, index: u64, trial: &Trial) {
        self.tally.audited += 1;
        for arm in [&trial.with, &trial.without] {
            if let Err(broken) = self.auditor.audit(arm, trial.seed, Scope::Both) {
                return self.tally.add_breach(Breach { index, broken });
            }
        }
    }

    /// Counts a judged case, and returns a number for its outcome.
    fn record(&mut self, index: u64, trial: &Trial, judgement: &Judgement) -> u64 {
        let class = judgement.class(trial);
        let tally = &mut self.tally;
        tally.judged += 1;
        match class {
            Class::Better => tally.better += 1,
            Class::Same => {}
            Class::Undecided => tally.undecided += 1,
            Class::TradeOff => tally.trade_offs += 1,
            Class::Worse => tally.violations += 1,
        }
        let Some(harm) = judgement.worst_harm().filter(|_| class == Class::Worse) else { return 1 + class as u64 };
        let causes = shrink::first_causes(&mut self.judge, &self.question, trial, judgement);
        let (cause, size) =
            (causes[0], shrink::size(&trial.with.case) + Example::EACH_FURTHER_CAUSE * (causes.len() as u32 - 1));
        let onset = Inquiry::new(&mut self.judge, trial, judgement, harm)
            .onset()
            .map_or(Onset::Deploy, |step| onset(trial, step));
        let certain = harm.certainty() == Some(Certainty::Certain);
        *tally.after.entry(onset).or_default() += 1;
        tally.causes.entry(cause).or_default().add(certain, Example { size, index });
        cause.name().bytes().fold(u64::from(certain), |hash, byte| mix(hash ^ u64::from(byte)))
    }
}

fn values(run: &Measures) -> impl Iterator<Item = u32> {
    [run.pending, run.live].into_iter().chain(run.skews.into_iter().take(3))
}

fn onset(trial: &Trial, step: usize) -> Onset {
    let case = &trial.with.case;
    let scaled =
        case.steps[..step].iter().rev().find_map(|step| if let Step::Scale(to) = step { Some(*to) } else { None });
    match case.steps[step] {
        Step::Scale(to) if to < scaled.unwrap_or(case.workload.replicas) => Onset::ScaleDown,
        Step::Scale(_) => Onset::ScaleUp,
        Step::Rollout => Onset::Rollout,
        Step::Drain(_) | Step::Uncordon(_) => Onset::Drain,
        Step::LoseNode(_) | Step::AddNode(_) => Onset::NodeChange,
        Step::Outage(_) | Step::Recover(_) => Onset::Outage,
        Step::Load(_) | Step::Wait(_) => Onset::Autoscaling,
    }
}
