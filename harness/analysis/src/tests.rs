//! The oracle on generated cases.

use skewhunt_core::chooser::{Dice, Seed};
use skewhunt_core::model::{Case, Step};
use skewhunt_core::release::Release;
use skewhunt_core::rules::{Filter, Rules, Scorer};
use skewhunt_core::simulate::{Enumerator, Simulator};

use crate::compare::comparer::{Comparer, Effort};
use crate::generate::{Actor, Generator};
use crate::plan::trial::{Question, Trial};
use crate::plan::{Options, Planner, Side};
use crate::selfcheck::census::{Census, Reached};
use skewhunt_input::case_file::CaseFile;
use skewhunt_input::steps::{self, Source};

fn trials(release: Release, count: u64) -> impl Iterator<Item = Trial> {
    let (generator, rules) = (Generator::default(), Rules::new(release));
    (0..count).map(move |index| {
        let (case, seed) = generator.numbered(Seed(3), index);
        Trial::new(&Question::Constraints, case, &rules, seed)
    })
}

/// Merging states is what could go wrong, and sampling merges none.
#[test]
fn enumeration_and_sampling_agree() {
    const RUNS: u64 = 200;
    let (mut comparer, mut compared, mut with_steps) = (Comparer::default(), 0, 0);
    for trial in trials(Release::NEWEST_CONFIRMED, 250) {
        let mut loaded = comparer.load(&trial);
        let Some(outcomes) = loaded.enumerate(Side::With, 10_000) else { continue };
        assert!((outcomes.iter().map(|(_, share)| share).sum::<f64>() - 1.0).abs() < 1e-9);
        let runs: Vec<_> =
            (0..RUNS).map(|run| loaded.arms.with.run_from(trial.seeds(run).with)).collect();
        assert!(
            runs.iter().all(|run| outcomes.iter().any(|(outcome, _)| outcome == run)),
            "{:?}",
            trial.with.case.steps
        );
        for (outcome, share) in &outcomes {
            let seen = runs.iter().filter(|&run| run == outcome).count() as f64 / RUNS as f64;
            assert!(
                (seen - share).abs() < 0.16,
                "{seen} against {share}: {:?}",
                trial.with.case.steps
            );
        }
        (compared, with_steps) = (
            compared + 1,
            with_steps + usize::from(outcomes.len() > 1 && !trial.with.case.steps.is_empty()),
        );
    }
    assert!(
        compared > 150 && with_steps > 15,
        "{compared}, of which {with_steps} branch through steps"
    );
}

/// Few enough pods for every path to be taken.
fn with_few_replicas(mut case: Case) -> Case {
    case.workload.replicas = 2 + case.workload.replicas % 2;
    for step in &mut case.steps {
        if let Step::Scale(replicas) = step {
            *replicas = 1 + *replicas % 4;
        }
    }
    case
}

fn assert_merging_is_exact(generator: &Generator, cases: u64) {
    let rules = Rules::new(Release::NEWEST_CONFIRMED);
    let mut simulator = Simulator::default();
    let mut merging = Enumerator::default();
    let mut plain = Enumerator::without_merging();
    let mut branching = 0;
    for index in 0..cases {
        let (case, seed) = generator.numbered(Seed(3), index);
        let trial = Trial::new(&Question::Constraints, with_few_replicas(case), &rules, seed);
        let mut simulation = trial.load(Side::With, &mut simulator);
        let Some(expected) = plain.outcomes(&mut simulation, 20_000) else { continue };
        let merged = merging.outcomes(&mut simulation, 20_000).expect("merging only saves work");
        assert_eq!(merged.len(), expected.len(), "case {index}");
        for ((end, probability), (expected_end, expected)) in merged.iter().zip(&expected) {
            assert_eq!(end, expected_end, "case {index}");
            assert!((probability - expected).abs() < 1e-9, "case {index}");
        }
        branching += u64::from(expected.len() > 1);
    }
    assert!(branching > cases / 20, "only {branching} cases can end in several ways");
}

#[test]
fn merging_states_changes_no_probability() {
    assert_merging_is_exact(&Generator::default(), 1000);
}

#[test]
fn merging_states_changes_no_probability_where_actors_evict() {
    let actors = [Actor::Preemption, Actor::Descheduler];
    assert_merging_is_exact(&Generator::default().with_actors(&actors), 1000);
}

#[test]
fn skipping_a_foregone_end_changes_no_measure() {
    let mut comparer = Comparer::default();
    let mut skipped = 0;
    for trial in trials(Release::NEWEST_CONFIRMED, 1500) {
        let mut simulation = trial.load(Side::With, &mut comparer.simulators.with);
        for seed in (0..3).map(Seed) {
            let began = simulation.actions();
            let whole = simulation.run_from(seed);
            let between = simulation.actions();
            assert_eq!(simulation.measures_from(seed), whole, "{:?}", trial.with.case.steps);
            skipped += u32::from(simulation.actions() - between + 5 < between - began);
        }
    }
    assert!(skipped > 100, "only {skipped} runs were much shorter");
}

#[test]
fn a_case_file_replays_to_the_same_judgement() {
    let mut comparer = Comparer::default();
    for trial in trials(Release::NEWEST_CONFIRMED, 150) {
        let (case, release) = (&trial.with.case, trial.with.rules.release);
        let yaml = CaseFile { case, release, seed: trial.seed, against: None, cause: None }
            .yaml()
            .unwrap();
        let (input, options) = (
            skewhunt_input::manifest::read_bytes("case", yaml.as_bytes()).unwrap(),
            Options::new(release),
        );
        let replayed = Planner::new(&input, &options)
            .subject(&input.workloads[0])
            .unwrap()
            .situations
            .remove(0)
            .trial;
        let [before, after] =
            [&trial, &replayed].map(|trial| comparer.compare(trial, Effort::HUNT));
        let summary = |comparison: &crate::compare::verdict::Comparison| {
            comparison
                .measures
                .iter()
                .map(|it| (it.verdict, it.with, it.without))
                .collect::<Vec<_>>()
        };
        assert_eq!(summary(&before), summary(&after), "{yaml}");
    }
}

#[test]
fn generated_cases_reach_every_plugin() {
    let (mut census, mut simulator) = (Census::default(), Simulator::default());
    for trial in trials(Release::OLDEST, 500).chain(trials(Release::NEWEST_CONFIRMED, 1000)) {
        for arm in [&trial.with, &trial.without] {
            let mut reached = Reached::default();
            simulator
                .load(&arm.case, &arm.rules, &[])
                .run(&mut Dice::new(trial.seed), &mut reached);
            census.add_case(reached);
        }
    }
    // The last three give every node the same score, or are not upstream's.
    let scorers = Scorer::ALL[..Scorer::NodePreferAvoidPods as usize]
        .iter()
        .map(|it| format!("decided/{}", it.name(Release::NEWEST)));
    let rules =
        ["Unbound", "Crowded", "ReadyLater", "Uid", "Tie"].map(|rule| format!("victim/{rule}"));
    let expected = Filter::ALL
        .iter()
        .map(|filter| format!("rejected/{}", filter.name()))
        .chain(scorers)
        .chain(rules);
    assert_eq!(expected.filter(|name| !census.0.contains_key(name)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn generated_steps_are_read_back_as_written() {
    let generator = Generator::default();
    for (case, _) in (0..2000).map(|index| generator.numbered(Seed(1), index)) {
        let mut again = skewhunt_core::model::Case { steps: Vec::new(), ..case.clone() };
        steps::resolve(
            &steps::parse(&steps::format(&case), Source::Annotation).unwrap(),
            &mut again,
            |_, _| None,
        )
        .unwrap();
        assert_eq!(again.steps, case.steps);
    }
}
