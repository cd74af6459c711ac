//! The theorems: what must hold in every run, so that a failure is a fault in the model and not in
//! Kubernetes.
//!
//! An audit follows one run in a `Shadow`, and checks each action against plain code that reads
//! only that.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use skewhunt_core::chooser::{Chooser, Dice, Seed};
use skewhunt_core::model::{Node, NodeId, Pod, Sym, Time};
use skewhunt_core::release::Quirk;
use skewhunt_core::rules::{Rules, Scorer};
use skewhunt_core::scheduler::{Decision, Offer, Scheduler};
use skewhunt_core::simulate::{Event, PodName, Removal, Simulator};

use super::reference::{ReferenceCycle, ReferenceDecision};
use super::shadow::Shadow;
use crate::plan::trial::Arm;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Theorem {
    HardConstraintsHold,
    NoOvercommit,
    AgreesWithReference,
    NodeOrderIsIrrelevant,
    ScaleDownTakesTheSurplus,
    ScaleDownFollowsTheRules,
    AutoscalerKeepsItsBounds,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Broken {
    pub theorem: Theorem,
    pub detail: String,
}

impl std::fmt::Display for Broken {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}: {}", self.theorem, self.detail)
    }
}

pub fn require(
    holds: bool,
    theorem: Theorem,
    detail: impl FnOnce() -> String,
) -> Result<(), Broken> {
    if holds { Ok(()) } else { Err(Broken { theorem, detail: detail() }) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Every cycle is compared with the reference scheduler.
    Differential,
    /// The other theorems.
    Theorems,
    Both,
}

/// Buffers for audits, kept from one to the next so that stale state would show.
#[derive(Debug, Default)]
pub struct Auditor {
    simulator: Simulator,
    scheduler: Scheduler,
}

impl Auditor {
    pub fn audit(&mut self, arm: &Arm, seed: Seed, scope: Scope) -> Result<(), Broken> {
        let mut dice = Dice::new(seed.child(0));
        let mut rules = arm.rules.clone();
        // Generated clusters are small, so half of the audits force the path for large ones.
        rules.switches.group_from_nodes = [0, usize::MAX][dice.pick(2)];
        let mut simulation = self.simulator.load(&arm.case, &rules, &[]);
        let shadow = Shadow::new(&arm.case, &simulation);
        // The audited run then takes some of its cycles from the memo.
        simulation.measures_from(seed.child(2));
        let scheduler = &mut self.scheduler;
        let mut audit = RunAudit {
            arm,
            rules: &rules,
            scope,
            shadow,
            scheduler,
            dice,
            best: Vec::new(),
            wanted: Vec::new(),
            cut: None,
        };
        let mut outcome = Ok(());
        simulation.run(&mut Dice::new(seed.child(1)), &mut |now, event: Event| {
            if outcome.is_ok() {
                outcome = audit.check(now, event);
                audit.shadow.follow(now, event);
            }
        });
        outcome.and_then(|()| audit.end_cut())
    }
}

/// The part of the scale-down rules that needs no UID. Lower goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct VictimRank {
    is_bound: bool,
    is_ready: bool,
    pods_on_node: Reverse<usize>,
    ready_for: Option<i64>,
}

/// A scale-down in progress: the pods that it has not taken, ranked as at its start.
struct Cut {
    revision: u32,
    left: Vec<(PodName, VictimRank)>,
    last_taken: Option<VictimRank>,
}

struct RunAudit<'a> {
    arm: &'a Arm,
    rules: &'a Rules,
    scope: Scope,
    shadow: Shadow<'a>,
    scheduler: &'a mut Scheduler,
    dice: Dice,
    /// The best nodes of the running cycle.
    best: Vec<NodeId>,
    /// Each revision's wanted replicas.
    wanted: Vec<u32>,
    cut: Option<Cut>,
}

impl RunAudit<'_> {
    fn check(&mut self, now: Time, event: Event) -> Result<(), Broken> {
        let goes_on_cutting = match (event, &self.cut) {
            (Event::Deleted(PodName::Own { revision, .. }, ..), Some(cut)) => {
                cut.revision == revision
            }
            _ => false,
        };
        if !goes_on_cutting {
            self.end_cut()?;
        }
        match event {
            Event::Judged(pod, decision) => self.judged(pod, decision),
            Event::Bound(pod, node) => self.bound(pod, node),
            Event::Unschedulable(pod) => {
                require(self.best.is_empty(), Theorem::AgreesWithReference, || {
                    format!("{pod:?} stays Pending, but fits on {:?}", self.best)
                })
            }
            Event::Scaled { revision, to, .. } => {
                self.wanted.resize(self.wanted.len().max(revision as usize + 1), 0);
                self.wanted[revision as usize] = to;
                Ok(())
            }
            Event::Deleted(pod @ PodName::Own { revision, .. }, _, Removal::Surplus(_)) => {
                self.take(pod, revision, now);
                Ok(())
            }
            Event::Synced(index, sync) => {
                let autoscaler = &self.arm.case.workload.autoscalers[index];
                let holds =
                    sync.current == 0 || (autoscaler.min..=autoscaler.max).contains(&sync.desired);
                require(holds, Theorem::AutoscalerKeepsItsBounds, || format!("{sync:?}"))
            }
            _ => Ok(()),
        }
    }

    fn judged(&mut self, pod: PodName, decision: &Decision) -> Result<(), Broken> {
        self.best = decision.best();
        if self.scope != Scope::Theorems {
            let Shadow { snapshot, present, .. } = &self.shadow;
            let reference = ReferenceCycle {
                snapshot,
                present,
                pod: &self.shadow.spec(pod),
                rules: self.rules,
            }
            .decide();
            let of =
                |scorer: Scorer| decision.plugins.iter().find(|plugin| plugin.scorer == scorer);
            let scores = |scorer| {
                of(scorer).map_or(vec![0; decision.feasible.len()], |plugin| plugin.scores.clone())
            };
            let scores =
                reference.scores.iter().map(|&(scorer, _)| (scorer, scores(scorer))).collect();
            let fast = ReferenceDecision { feasible: decision.feasible.clone(), scores };
            require(
                fast == reference && self.best == reference.best(),
                Theorem::AgreesWithReference,
                || format!("{pod:?}: fast {fast:?}, reference {reference:?}"),
            )?;
        }
        if self.dice.chance(1, 4) { self.shuffled(pod, decision) } else { Ok(()) }
    }

    /// Loads the cluster afresh, with its nodes renamed and in another order.
    fn shuffled(&mut self, pod: PodName, decision: &Decision) -> Result<(), Broken> {
        let original = &self.shadow.snapshot;
        let mut order: Vec<_> = (0..original.nodes.len())
            .filter(|&node| self.shadow.present[node])
            .map(NodeId::new)
            .collect();
        let names: Vec<_> = order.iter().map(|&node| original.nodes[node].name).collect();
        for last in 1..order.len() {
            order.swap(last, self.dice.pick(last + 1));
        }
        let mut snapshot = original.clone();
        // A plugin may read the hostname, and its nodes are then only put in another order.
        let keeps_names =
            self.rules.candidate.as_ref().is_some_and(|candidate| candidate.reads_hostnames());
        let renamed = |(&node, &name): (&NodeId, &Sym)| {
            if keeps_names {
                return original.nodes[node].clone();
            }
            let mut node = Node { name, ..original.nodes[node].clone() };
            if node.labels.get(Sym::HOSTNAME).is_some() {
                node.labels.set(Sym::HOSTNAME, name);
            }
            node
        };
        snapshot.nodes = order.iter().zip(&names).map(renamed).collect();
        snapshot.pods.retain(|pod| pod.node.is_some());
        for pod in &mut snapshot.pods {
            pod.node = order.iter().position(|&node| Some(node) == pod.node).map(NodeId::new);
        }
        let spec = self.shadow.spec_id(pod);
        snapshot.specs[spec] = self.shadow.spec(pod);
        snapshot.pods.push(Pod { spec, node: None, terminating: false, record: None });

        self.scheduler.load_snapshot(&snapshot, self.rules);
        let offer = Offer { class: spec.into(), volumes: None };
        let again = self.scheduler.explain(offer);
        let mut totals: Vec<_> =
            again.feasible.iter().map(|node| order[node.index()]).zip(again.totals()).collect();
        totals.sort_unstable();
        let expected: Vec<_> = decision.feasible.iter().copied().zip(decision.totals()).collect();
        require(totals == expected, Theorem::NodeOrderIsIrrelevant, || {
            format!("{pod:?}: {expected:?}, then {totals:?}")
        })?;
        let ties =
            if self.scheduler.samples() { again.best() } else { self.scheduler.best_nodes(offer) };
        require(ties == again.best(), Theorem::AgreesWithReference, || {
            format!("{pod:?}: draws from {ties:?} of {again:?}")
        })
    }

    fn bound(&mut self, pod: PodName, node: NodeId) -> Result<(), Broken> {
        let Shadow { snapshot, present, .. } = &self.shadow;
        let cycle =
            ReferenceCycle { snapshot, present, pod: &self.shadow.spec(pod), rules: self.rules };
        let detail = || format!("{pod:?} went to {node:?}; the best were {:?}", self.best);
        if self.scope != Scope::Differential {
            require(cycle.keeps_hard_constraints(node), Theorem::HardConstraintsHold, detail)?;
            require(cycle.fits(node), Theorem::NoOvercommit, detail)?;
        }
        // A search that stops early need not find the best node.
        let samples = present.iter().filter(|&&present| present).count() > 100;
        require(samples || self.best.contains(&node), Theorem::AgreesWithReference, detail)
    }

    fn take(&mut self, victim: PodName, revision: u32, now: Time) {
        let shadow = &self.shadow;
        let active = || {
            (shadow.known.iter().zip(&shadow.snapshot.pods)).filter(|(known, pod)| {
                !pod.terminating && matches!(known.name, PodName::Own { .. })
            })
        };
        let age = |since: Time| match (now - since).0 {
            age if self.rules.has(Quirk::LogarithmicAges) => {
                age.checked_ilog2().map_or(-1, i64::from)
            }
            age => age,
        };
        let cut = self.cut.get_or_insert_with(|| {
            let mut left = Vec::new();
            for (known, pod) in active() {
                if !matches!(known.name, PodName::Own { revision: own, .. } if own == revision) {
                    continue;
                }
                let is_bound = pod.node.is_some();
                let beside = active().filter(|(_, other)| is_bound && other.node == pod.node);
                let rank = VictimRank {
                    is_bound,
                    is_ready: known.ready.is_some(),
                    pods_on_node: Reverse(beside.count()),
                    ready_for: known.ready.map(age),
                };
                left.push((known.name, rank));
            }
            Cut { revision, left, last_taken: None }
        });
        if let Some(at) = cut.left.iter().position(|&(name, _)| name == victim) {
            cut.last_taken = cut.last_taken.max(Some(cut.left.remove(at).1));
        }
    }

    fn end_cut(&mut self) -> Result<(), Broken> {
        let Some(Cut { revision, left, last_taken }) = self.cut.take() else { return Ok(()) };
        let wanted = self.wanted.get(revision as usize).copied().unwrap_or(0);
        require(left.len() == wanted as usize, Theorem::ScaleDownTakesTheSurplus, || {
            format!("revision {revision} wants {wanted} pods and is left with {}", left.len())
        })?;
        require(
            left.iter().all(|&(_, rank)| Some(rank) >= last_taken),
            Theorem::ScaleDownFollowsTheRules,
            || format!("took a pod ranked {last_taken:?} and left {left:?}"),
        )
    }
}
