//! The ways in which a cycle saves work, each held to a scheduler that scores every node afresh.

use std::sync::Arc;

use super::*;
use crate::chooser::{Chooser, Dice, Seed};
use crate::model::*;

/// Small nodes of three sizes, of which some are tainted, and workloads that ask for nodes.
fn snapshot(nodes: usize, workloads: usize, dice: &mut Dice) -> Snapshot {
    let resources = |cpu: usize, mebibytes: usize| -> Resources {
        let memory = Amount::mebibytes(mebibytes as i64);
        [(Sym::CPU, Amount(cpu as i64)), (Sym::MEMORY, memory)].into_iter().collect()
    };
    let mut snapshot = Snapshot::default();
    let app = snapshot.intern("app");
    for index in 0..nodes {
        let name = snapshot.intern(&format!("node-{index}"));
        let zone = snapshot.intern(["a", "b", "c"][index % 3]);
        let mut allocatable = resources(1000 * (1 + dice.pick(3)), 4096);
        allocatable.set(Sym::PODS, Amount(6));
        let labels = [(Sym::HOSTNAME, name), (Sym::ZONE, zone)].into_iter().collect();
        let mut node = Node { name, labels, allocatable, ..Node::default() };
        if dice.chance(1, 10) {
            node.taints.push(Taint { key: app, value: Sym::EMPTY, effect: Effect::NoSchedule });
        }
        snapshot.nodes.push(node);
    }
    for index in 0..workloads {
        let labels: Labels =
            [(app, snapshot.intern(&format!("app-{index}")))].into_iter().collect();
        let spread = |key, strength| Constraint::new(key, 2, strength, Some(labels.clone().into()));
        let zone = [Strength::Soft, Strength::Hard][index % 2];
        let constraints = vec![spread(Sym::ZONE, zone), spread(Sym::HOSTNAME, Strength::Soft)];
        let requests = resources(250 * (1 + dice.pick(3)), 64 + dice.pick(1000));
        let containers = vec![Container { requests, ..Container::default() }];
        snapshot.specs.push(PodSpec { labels, constraints, containers, ..PodSpec::default() });
        let spec = SpecId::new(index);
        snapshot.pods.push(Pod { spec, node: None, terminating: false, record: None });
    }
    snapshot
}

fn scheduler(snapshot: &Snapshot, group_from_nodes: usize) -> Scheduler {
    let mut rules = Rules::default();
    rules.switches.group_from_nodes = group_from_nodes;
    Arc::make_mut(&mut rules.profile).percentage_of_nodes = Some(100);
    let mut scheduler = Scheduler::default();
    scheduler.load_snapshot(snapshot, &rules);
    scheduler
}

/// The workloads take turns. From `most_pods` on, one moves towards its end for each that comes.
fn assert_same_choices(mut quick: Scheduler, snapshot: &Snapshot, most_pods: usize) {
    let mut plain = scheduler(snapshot, usize::MAX);
    let mut dice = Dice::new(Seed(0));
    let mut pods = Vec::new();
    for turn in 0..3000 {
        let class = ClassId::new(turn % snapshot.specs.len());
        let best = plain.best_nodes(class.into());
        if dice.chance(1, 2) {
            assert_eq!(quick.best_nodes(class.into()), best, "turn {turn}");
        }
        let mut shifts = Vec::new();
        match quick.schedule(class.into(), &mut dice) {
            Some(node) => {
                assert!(best.contains(&node), "turn {turn}: {node:?} is not among {best:?}");
                pods.push((class, node, Stage::Live));
                shifts.push((class, node, Stage::Absent, Stage::Live));
            }
            None => assert_eq!(best, [], "turn {turn}"),
        }
        while pods.len() >= most_pods {
            let (class, node, from) = pods.swap_remove(dice.pick(pods.len()));
            let to = if from == Stage::Live { Stage::Terminating } else { Stage::Absent };
            shifts.push((class, node, from, to));
            if to == Stage::Terminating {
                pods.push((class, node, to));
            }
        }
        for (class, node, from, to) in shifts {
            quick.shift(class, node, from, to);
            plain.shift(class, node, from, to);
        }
    }
}

#[test]
fn a_class_that_is_far_behind_catches_up() {
    let snapshot = snapshot(300, 25, &mut Dice::new(Seed(1)));
    assert_same_choices(scheduler(&snapshot, 0), &snapshot, 900);
}

#[test]
fn a_remembered_cycle_is_the_one_that_would_be_run() {
    let snapshot = snapshot(4, 2, &mut Dice::new(Seed(1)));
    let mut remembering = scheduler(&snapshot, usize::MAX);
    remembering.remember_cycles();
    assert!(remembering.memo.is_on());
    assert_same_choices(remembering, &snapshot, 5);
}
