//! A guided hunt: it keeps the cases that reach something new, and changes them.
//!
//! It goes in rounds. A round's cases are bred from what the earlier rounds kept, tried on any
//! threads, and taken in by their numbers. So the threads cannot change the result.
//!
//! It skips whatever looks familiar, so its counts are findings and never rates.

mod genome;
mod pool;
mod scout;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use skewhunt_core::chooser::Dice;

pub use pool::GenomePool;
pub use scout::is_drawn;

use super::example::{Shrinking, write_examples_of};
use super::kinds;
use super::progress::Progress;
use super::results::Results;
use super::spec::Campaign;
use super::worker::{Worker, hash_of_case};
use crate::kinds::{KindExample, KindSet, Needs};
use crate::plan::trial::Question;
use genome::Genome;

/// Rounds start at the first size and grow with the hunt, since early cases teach the most.
const MIN_ROUND: u64 = 32;
const MAX_ROUND: u64 = 1024;
/// With more cases than this, those that were screened are forgotten.
const MAX_SCREENED: usize = 1 << 18;

/// What one case showed.
#[derive(Default)]
struct Tried {
    /// Its place in the round.
    place: usize,
    /// `None` where it was passed over.
    case_hash: Option<u64>,
    new_signals: Vec<u64>,
    finding: Option<KindExample>,
    broke_a_theorem: bool,
}

/// What a guided hunt has learnt.
#[derive(Default)]
pub struct Knowledge {
    signals: FxHashSet<u64>,
    /// The hashes of the latest cases. Many a change to a genome gives the same case again.
    screened: FxHashSet<u64>,
    /// How many of the first cases are from the corpus.
    stored: u64,
    kinds: KindSet,
    /// The corpus for the next hunt.
    pub pool: GenomePool,
    /// The shrunk case of each finding, by the number of the case that it came from.
    examples: BTreeMap<u64, KindExample>,
    /// The cases that broke a theorem, likewise.
    breaches: BTreeMap<u64, Genome>,
}

/// Its first cases are those of the `corpus`, which are tried again.
pub fn run(
    campaign: &Campaign,
    results: &mut Results,
    corpus: GenomePool,
    progress: &impl Progress,
) -> Knowledge {
    let began = Instant::now();
    let mut workers = Worker::for_each_thread(campaign);
    let mut knowledge = Knowledge { stored: corpus.size() as u64, ..Knowledge::default() };
    let mut stored = corpus.found.into_iter().chain(corpus.reached);
    while !results.is_complete() && !progress.interrupted() {
        let first = results.tally.cases;
        let size = (first / 16).clamp(MIN_ROUND, MAX_ROUND).min(campaign.cases - first);
        let mut round: Vec<_> = stored.by_ref().take(size as usize).collect();
        for index in first + round.len() as u64..first + size {
            round.push(knowledge.pool.breed(&mut Dice::new(campaign.seed.child(index))));
        }
        for tried in try_round(&mut workers, &knowledge, first, &round) {
            let genome = &round[tried.place];
            knowledge.learn(first + tried.place as u64, genome, tried, results);
        }
        results.tally.cases += size;
        progress.advanced(size);
        if progress.wants_only_one() && results.tally.violations > 0 {
            break;
        }
    }
    for worker in &mut workers {
        worker.hand_over(results);
    }
    results.tally.judged = results.tally.violations;
    results.timing.seconds += began.elapsed().as_secs_f64();
    // What a short hunt had no time to try again stays in the corpus.
    knowledge.pool.found.extend(stored);
    knowledge
}

/// In the order of the round.
fn try_round(
    workers: &mut [Worker],
    knowledge: &Knowledge,
    first: u64,
    round: &[Genome],
) -> Vec<Tried> {
    let next = AtomicUsize::new(0);
    let take_turns = |worker: &mut Worker| {
        let mut tried = Vec::new();
        loop {
            let place = next.fetch_add(1, Ordering::Relaxed);
            let Some(genome) = round.get(place) else { return tried };
            tried.push(knowledge.try_one(worker, first + place as u64, place, genome));
        }
    };
    let mut tried: Vec<_> =
        workers.par_iter_mut().with_max_len(1).flat_map_iter(take_turns).collect();
    tried.sort_unstable_by_key(|tried| tried.place);
    tried
}

impl Knowledge {
    fn try_one(&self, worker: &mut Worker, index: u64, place: usize, genome: &Genome) -> Tried {
        let began = Instant::now();
        let (case, seed) = genome.case(&worker.generator);
        // A regression needs no experiments, and may show only in a large case.
        let is_regression = matches!(worker.oracle.question, Question::Against(_));
        let is_wanted = is_regression || index < self.stored;
        if !is_wanted && !scout::is_worth_screening(&case, seed.0) {
            return Tried { place, ..Tried::default() };
        }
        let case_hash = worker.generator.hash_of(&case);
        if self.screened.contains(&case_hash) {
            return Tried { place, ..Tried::default() };
        }
        let trial = worker.oracle.trial(case, seed);
        let (runs, actions) = worker.screen(&trial);
        let screened = Instant::now();
        let signals = scout::signals(Needs::of(&trial.with.case), &runs);
        let new_signals = signals.filter(|signal| !self.signals.contains(signal)).collect();
        let mut finding = None;
        if is_wanted || scout::is_worth_following(actions, seed.0) {
            finding = scout::new_finding(&mut worker.oracle, &self.kinds, &trial, &runs);
        }
        let outcome = finding.as_ref().map_or(0, |example| example.kind.needs.count().into());
        let breaches = worker.breaches();
        worker.end_case(index, &trial, hash_of_case(index, outcome, &runs), began..screened);
        Tried {
            place,
            case_hash: Some(case_hash),
            new_signals,
            finding,
            broke_a_theorem: worker.breaches() > breaches,
        }
    }

    fn learn(&mut self, index: u64, genome: &Genome, tried: Tried, results: &mut Results) {
        if tried.broke_a_theorem {
            self.breaches.insert(index, genome.clone());
        }
        if self.screened.len() == MAX_SCREENED {
            self.screened.clear();
        }
        self.screened.extend(tried.case_hash);
        let signals_before = self.signals.len();
        self.signals.extend(tried.new_signals);
        if let Some(example) = tried.finding
            && self.kinds.insert(&example.kind)
        {
            results.tally.add_violation(index, &example.case, &example.violation);
            self.pool.found.push(genome.cut_to(example.kind.needs));
            self.examples.insert(index, example);
        } else if self.signals.len() > signals_before {
            self.pool.add_reached(genome.clone());
        }
    }

    /// Counts the kinds, and writes the case files that a blind hunt would.
    pub fn write_cases(
        &self,
        campaign: &Campaign,
        results: &mut Results,
        out: &Path,
        shrinking: impl Fn() -> Shrinking + Sync,
        progress: &impl Progress,
    ) -> Result<()> {
        let found = self.examples.iter().map(|(&index, example)| (index, example));
        let signatures = found.clone().map(|(index, example)| (example.kind.clone(), index));
        results.tally.add_kinds(signatures);
        let corpus = KindSet::in_corpus();
        let surprises = found.filter(|(_, example)| corpus.is_surprised_by(&example.kind));
        kinds::write_new_kinds(campaign, &mut results.tally, surprises, out, progress)?;
        let generator = campaign.generator();
        let numbered = |index| match self.breaches.get(&index) {
            Some(genome) => genome.case(&generator),
            None => (self.examples[&index].case.clone(), self.examples[&index].seed),
        };
        write_examples_of(campaign, results, out, &shrinking, &numbered)
    }
}
