//! One thread's share of a hunt.

use std::ops::Range;
use std::time::Instant;

use skewhunt_core::chooser::{Dice, Seed, mix};
use skewhunt_core::simulate::Measures;

use super::estimate::{Familiar, StratumId};
use super::latency::Latencies;
use super::property::PropertyHunter;
use super::results::{Results, TimeSpent};
use super::spec::{Aim, Campaign};
use super::tally::{Breach, Tally};
use crate::compare::comparer::control::HANDICAP_PERCENT;
use crate::compare::comparer::{Effort, LoadedTrial, looks_worse};
use crate::compare::verdict::{Certainty, Comparison, TrialVerdict};
use crate::diagnose::onset::Onset;
use crate::diagnose::oracle::{Diagnoser, Oracle};
use crate::diagnose::side_effect::SideEffect;
use crate::generate::Generator;
use crate::kinds::FindingKind;
use crate::plan::Pair;
use crate::plan::trial::{Arm, Question, Trial};
use crate::selfcheck::census::Reached;
use crate::selfcheck::theorems::{Auditor, Scope};

/// The control handicaps one case in this many.
const HANDICAP_EVERY: u64 = 8;
/// A sampled gap under this is too faint to shrink, and would hide clearer findings of its kind.
const CLEAR_GAP: f64 = 0.4;
/// The census follows one case in this many.
const CENSUS_EVERY: u64 = 64;

pub struct Worker {
    seed: Seed,
    audit_every: u64,
    /// Whether the generator adds actors.
    has_actors: bool,
    pub generator: Generator,
    pub oracle: Oracle,
    /// Where the hunt is for a property.
    property: Option<PropertyHunter>,
    /// Where it is an estimate.
    familiar: Option<Familiar>,
    auditor: Auditor,
    tally: Tally,
    latencies: Latencies,
    timing: TimeSpent,
}

impl Worker {
    /// Each has its own rules and vocabulary, so that threads share no reference count.
    pub fn new(campaign: &Campaign) -> Worker {
        let property = match &campaign.aim {
            Aim::Property(properties) => {
                Some(PropertyHunter::new(properties.clone(), campaign.rules_under_test()))
            }
            Aim::Worse | Aim::Control => None,
        };
        Worker {
            seed: campaign.seed,
            // The theorems and the reference scheduler know nothing of the actors.
            audit_every: if campaign.with.is_empty() { campaign.audit_every } else { 0 },
            has_actors: !campaign.with.is_empty(),
            generator: campaign.generator(),
            oracle: campaign.oracle(),
            property,
            familiar: None,
            auditor: Auditor::default(),
            tally: Tally::default(),
            latencies: Latencies::default(),
            timing: TimeSpent::default(),
        }
    }

    pub fn for_each_thread(campaign: &Campaign) -> Vec<Worker> {
        let familiar = campaign.estimates.then(|| Familiar::learn(campaign));
        let worker = |_| Worker { familiar: familiar.clone(), ..Worker::new(campaign) };
        (0..rayon::current_num_threads()).map(worker).collect()
    }

    pub fn has_found(&self) -> bool {
        self.tally.violations > 0
    }

    pub fn breaches(&self) -> u64 {
        self.tally.broken_theorems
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
        let trial = self.oracle.trial(case, seed);
        let (hash, screened) = match self.property {
            Some(_) => self.test_property(index, &trial.with, seed),
            None if self.has_actors => match self.count_side_effect(index, &trial) {
                Some(hash) => (hash, began),
                None => self.compare_arms(index, &trial),
            },
            None => self.compare_arms(index, &trial),
        };
        self.tally.cases += 1;
        self.end_case(index, &trial, hash, began..screened);
    }

    /// Notes a case's hash and times, and audits it if its lot falls so.
    pub fn end_case(&mut self, index: u64, trial: &Trial, hash: u64, screening: Range<Instant>) {
        let judged = Instant::now();
        // Samples are drawn by a hash, so that they fall evenly on the shards.
        if self.audit_every > 0 && mix(index).is_multiple_of(self.audit_every) {
            self.audit(index, trial);
            self.timing.auditing_seconds += judged.elapsed().as_secs_f64();
        }
        self.tally.digest.0 = self.tally.digest.0.wrapping_add(hash);
        self.timing.screening_seconds += (screening.end - screening.start).as_secs_f64();
        self.timing.judging_seconds += (judged - screening.end).as_secs_f64();
        self.latencies.record_case(judged - screening.start);
    }

    /// Also returns the actions that it took.
    pub fn screen(&mut self, trial: &Trial) -> (Pair<Measures>, u64) {
        let mut loaded = self.oracle.comparer.load(trial);
        (self.latencies.screen(&mut loaded), loaded.actions())
    }

    /// Returns a hash of the case's index and outcome, and when its screening ended.
    fn compare_arms(&mut self, index: u64, trial: &Trial) -> (u64, Instant) {
        let lot = mix(index);
        let diagnoser = self.oracle.diagnoser();
        let mut loaded = self.oracle.comparer.load(trial);
        let runs = self.latencies.screen(&mut loaded);
        let screened = Instant::now();
        let is_suspect = looks_worse(&runs.with, &runs.without)
            || (matches!(self.oracle.question, Question::Against(_))
                && looks_worse(&runs.without, &runs.with));
        let mut stratum = None;
        if is_suspect && let Some(familiar) = &self.familiar {
            let id = familiar.stratum(trial, &runs, loaded.actions());
            self.tally.strata.add_screened(id);
            stratum = Some(id);
        }
        let comparison = match self.oracle.question {
            Question::Control if lot.is_multiple_of(HANDICAP_EVERY) => {
                let (comparison, calibration) = loaded.compare_handicapped(HANDICAP_PERCENT);
                self.tally.calibration.merge(calibration);
                Some(comparison)
            }
            Question::Control => Some(loaded.compare(Effort::CONTROL)),
            _ if is_suspect && stratum.is_none_or(|stratum| stratum.samples(trial)) => {
                Some(loaded.compare(Effort::BLIND))
            }
            _ => None,
        };
        if lot.is_multiple_of(CENSUS_EVERY) {
            let mut reached = Reached::default();
            for arm in loaded.arms.iter_mut() {
                arm.run(&mut Dice::new(trial.seed), &mut reached);
            }
            self.tally.census.add_case(reached);
        }
        let outcome = match (comparison, stratum) {
            (None, _) => 0,
            (Some(comparison), None) => {
                record(&mut self.tally, index, &mut loaded, &comparison, diagnoser)
            }
            (Some(comparison), Some(stratum)) => {
                let mut verdict = Tally::default();
                let outcome = record(&mut verdict, index, &mut loaded, &comparison, diagnoser);
                self.tally.add_judged(stratum, &verdict);
                outcome
            }
        };
        (hash_of_case(index, outcome, &runs), screened)
    }

    /// Returns a hash of a case that has a loop, or a preemption that only its constraints cause.
    /// Its skews are then not compared.
    fn count_side_effect(&mut self, index: u64, trial: &Trial) -> Option<u64> {
        let runs = self.oracle.comparer.load(trial).screen();
        let loops = runs.iter().any(|run| run.loops);
        let is_suspect = (runs.with.loops && !runs.without.loops)
            || (runs.with.preemptions > 0 && runs.without.preemptions == 0);
        let mut effect = None;
        if is_suspect && matches!(self.oracle.question, Question::Constraints) {
            effect = SideEffect::find(&mut self.oracle.comparer, trial);
        }
        let mut verdict = Tally { judged: 1, ..Tally::default() };
        match effect {
            Some(effect) => {
                verdict.add_failure(index, &trial.with.case, effect.cause, effect.stage)
            }
            None if loops => verdict.undecided = 1,
            None => return None,
        }
        if self.familiar.is_some() {
            self.tally.strata.add_screened(StratumId::SIDE_EFFECTS);
            self.tally.add_judged(StratumId::SIDE_EFFECTS, &verdict);
        } else {
            self.tally.merge(&verdict);
        }
        Some(hash_of_case(index, effect.map_or(0, |effect| 1 + effect.cause as u64), &runs))
    }

    /// Returns a hash of the case's index and outcome, and when its screening ended.
    fn test_property(&mut self, index: u64, arm: &Arm, seed: Seed) -> (u64, Instant) {
        let began = Instant::now();
        let hunter = self.property.as_mut().expect("the hunt is for a property");
        let Some((violation, cause)) =
            hunter.test(&arm.case, seed, &mut self.latencies.stopwatch())
        else {
            return (mix(index), Instant::now());
        };
        self.tally.judged += 1;
        self.tally.add_failure(index, &arm.case, cause, violation.stage);
        (mix(mix(index) ^ (1 + violation.stage as u64)), began)
    }

    fn audit(&mut self, index: u64, trial: &Trial) {
        self.tally.audited += 1;
        for arm in [&trial.with, &trial.without] {
            if let Err(broken) = self.auditor.audit(arm, trial.seed, Scope::Both) {
                return self.tally.add_breach(Breach { index, broken });
            }
        }
    }
}

/// Counts a judged case, and returns a number for its outcome.
fn record(
    tally: &mut Tally,
    index: u64,
    loaded: &mut LoadedTrial,
    comparison: &Comparison,
    diagnoser: Diagnoser,
) -> u64 {
    let trial = loaded.trial;
    let verdict = comparison.verdict(trial);
    tally.judged += 1;
    match verdict {
        TrialVerdict::Better => tally.better += 1,
        TrialVerdict::Undecided => tally.undecided += 1,
        TrialVerdict::TradeOff => tally.trade_offs += 1,
        TrialVerdict::Same | TrialVerdict::Worse => {}
    }
    let Some(diagnosed) = diagnoser.violation(loaded, comparison) else {
        return 1 + verdict as u64;
    };
    let case = &trial.with.case;
    let harm = &diagnosed.harm;
    tally.add_violation(index, case, &diagnosed);
    let onset = Onset::of(loaded, harm.measure);
    *tally.after.entry(onset).or_default() += 1;
    if comparison.exact.both() || harm.gap() >= CLEAR_GAP {
        tally.sightings.add(FindingKind::of(case, &diagnosed), index);
    }
    let is_certain = harm.certainty() == Some(Certainty::Certain);
    let name = diagnosed.attribution.cause().name();
    name.bytes().fold(u64::from(is_certain), |hash, byte| mix(hash ^ u64::from(byte)))
}

pub fn hash_of_case(index: u64, outcome: u64, runs: &Pair<Measures>) -> u64 {
    let mut hash = mix(index) ^ outcome;
    for run in runs.iter() {
        for value in [run.pending, run.live].iter().chain(&run.skews[..3]) {
            hash = mix(hash ^ u64::from(*value));
        }
    }
    hash
}
