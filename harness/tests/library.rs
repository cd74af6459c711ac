//! The library, as a scheduler engineer uses it.

use skewhunt::Hunt;
use skewhunt::plugin::*;

/// Reads one of everything, and normalises.
struct Mixed(Reads);

impl ScorePlugin for Mixed {
    fn score(&self, pod: &PodInfo, node: &NodeInfo, feasible: &Feasible) -> i64 {
        let in_b = node.label("topology.kubernetes.io/zone") == Some("b");
        let free = node.cpu().allocatable - node.cpu().requested - pod.millicores();
        let crowd = node.siblings() + node.siblings_in_zone() - feasible.siblings().start();
        free / 100 + 7 * i64::from(in_b) - 5 * i64::from(crowd)
    }

    fn normalize(&self, scores: &mut [i64]) {
        let lowest = scores.iter().copied().min().unwrap_or(0);
        for score in scores {
            *score -= lowest;
        }
    }

    fn reads(&self) -> Reads {
        self.0.clone()
    }
}

struct AtMostTwo;

impl FilterPlugin for AtMostTwo {
    fn filter(&self, _: &PodInfo, node: &NodeInfo) -> bool {
        node.siblings() < 2
    }

    fn reads(&self) -> Reads {
        Reads::nothing().siblings()
    }
}

fn declared() -> Reads {
    Reads::nothing().label("topology.kubernetes.io/zone").utilization().siblings()
}

fn with_plugins(reads: fn() -> Reads) -> skewhunt::Registry {
    let registry = skewhunt::Registry::new().score_plugin("mixed", move |_| Ok(Mixed(reads())));
    registry.filter_plugin("mixed", |_| Ok(AtMostTwo))
}

/// An audited run checks each cycle against the reference scheduler, half of them on the path for large clusters.
#[test]
fn the_theorems_hold_with_plugins() {
    let found = Hunt::new(150)
        .self_check_every(1)
        .score_plugin(Mixed(declared()))
        .filter_plugin(AtMostTwo)
        .run();
    assert_eq!(found.broken_theorems(), 0);
    assert!(found.violations() > 0);
}

#[test]
fn a_plugin_that_remembers_breaks_a_theorem() {
    use std::sync::atomic::{AtomicI64, Ordering};
    struct Counting(AtomicI64);
    impl ScorePlugin for Counting {
        fn score(&self, _: &PodInfo, _: &NodeInfo, _: &Feasible) -> i64 {
            self.0.fetch_add(37, Ordering::Relaxed) % 100
        }
    }
    let found = Hunt::new(10).self_check_every(1).score_plugin(Counting(AtomicI64::new(0))).run();
    assert!(found.broken_theorems() > 0);
}

#[test]
#[should_panic(expected = "must include .utilization()")]
fn reading_what_was_not_declared_says_what_to_declare() {
    let registry =
        with_plugins(|| Reads::nothing().label("topology.kubernetes.io/zone").siblings());
    let benchmark =
        skewhunt::bench::all().into_iter().find(|known| known.name() == "preferred-500");
    benchmark.unwrap().prepare_with(&registry, Some("plugin=mixed"), 5).unwrap().round();
}

#[test]
fn an_order_that_empties_the_smallest_zone_is_worse() {
    struct SmallestZone;
    impl ScaleDownOrder for SmallestZone {
        fn rank(&self, pod: &Victim) -> i64 {
            -i64::from(pod.in_zone)
        }
    }
    let found = Hunt::new(200).scale_down_order(SmallestZone).run();
    assert!(found.violations() > 3 * found.improvements().max(1));
}

#[test]
fn a_property_is_hunted_and_its_case_shrunk() {
    struct KeepsServing;
    impl Property for KeepsServing {
        fn check(&self, step: &StepInfo) -> Result<(), String> {
            if step.kind() == StepKind::Rollout && step.fewest_ready() == 0 && step.pending() == 0 {
                return Err("no pod is Ready for a while".into());
            }
            Ok(())
        }
    }
    let found = Hunt::new(500).property(KeepsServing).run();
    assert!((1..100).contains(&found.violations()));
    let case = found.shrunk_case().unwrap();
    assert!(case.contains("skewhunt/steps: rollout"), "{case}");
    assert_eq!(case.matches("kind: Node").count(), 1, "{case}");
}

/// Each of the 5,000 hostnames would be a group, and there can be only 4,096.
#[test]
fn a_plugin_that_tells_too_many_nodes_apart_still_scores_each() {
    struct PrefersLastNode(Reads);
    impl ScorePlugin for PrefersLastNode {
        fn reads(&self) -> Reads {
            self.0.clone()
        }

        fn score(&self, _: &PodInfo, node: &NodeInfo, _: &Feasible) -> i64 {
            100 * i64::from(node.label("kubernetes.io/hostname") == Some("node-4999"))
        }
    }
    let benchmark =
        skewhunt::bench::all().into_iter().find(|known| known.name() == "basic-5000").unwrap();
    let hash = |reads: Reads| {
        let registry = skewhunt::Registry::new()
            .score_plugin("last", move |_| Ok(PrefersLastNode(reads.clone())));
        benchmark.prepare_with(&registry, Some("plugin=last"), 3).unwrap().round().hash
    };
    assert_eq!(hash(Reads::nothing().label("kubernetes.io/hostname")), hash(Reads::everything()));
}
