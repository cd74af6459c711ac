//! One cycle with everything written down: why each node was rejected, and each plugin's scores.

use super::filter::{node_ports, node_unschedulable, taint_toleration};
use super::plan::Plan;
use super::score::{self, Listener, Scored};
use super::{Offer, Row, Scheduler};
use crate::cluster::{ClaimFailure, Cluster};
use crate::model::{NodeId, Sym, Taint};
use crate::release::Quirk;
use crate::rules::{Filter, Rules, Scorer};

/// Why a filter rejects a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Unschedulable,
    Taint(Taint),
    NodeAffinity,
    /// The profile's `addedAffinity`.
    EnforcedAffinity,
    /// The pod's `matchFields` name only other nodes, so no filter ran.
    Dropped,
    /// The pod's `matchFields` contradict each other.
    Conflict,
    /// The pod's `matchFields` name a node that does not exist.
    UnknownName(Sym),
    Ports,
    Insufficient {
        resource: Sym,
        /// Whether even an empty node would be too small.
        oversize: bool,
    },
    /// A bound volume cannot be reached from the node.
    Volume,
    /// A claim that waits for its pod can get no volume there.
    NoVolumeToBind,
    /// A claim that does not wait for its pod has no volume, so no filter ran.
    UnboundClaim,
    Skew,
    MissingLabel,
    Affinity,
    AntiAffinity,
    ExistingAntiAffinity,
    /// A user's filter plugin.
    Candidate,
}

impl Reason {
    pub fn filter(self) -> Filter {
        match self {
            Reason::Unschedulable => Filter::NodeUnschedulable,
            Reason::Taint(_) => Filter::TaintToleration,
            Reason::NodeAffinity | Reason::EnforcedAffinity => Filter::NodeAffinity,
            Reason::Dropped | Reason::Conflict | Reason::UnknownName(_) => Filter::NodeAffinity,
            Reason::Ports => Filter::NodePorts,
            Reason::Candidate => Filter::Candidate,
            Reason::Insufficient { .. } => Filter::NodeResourcesFit,
            Reason::Volume | Reason::NoVolumeToBind | Reason::UnboundClaim => Filter::VolumeBinding,
            Reason::Skew | Reason::MissingLabel => Filter::PodTopologySpread,
            Reason::Affinity | Reason::AntiAffinity | Reason::ExistingAntiAffinity => {
                Filter::InterPodAffinity
            }
        }
    }
}

/// One plugin's weighted scores, in the order of [`Decision::feasible`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PluginScores {
    pub scorer: Scorer,
    pub scores: Vec<u32>,
}

/// What a hard constraint counted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpreadCounts {
    pub key: Sym,
    pub max_skew: u32,
    /// The minimum that the filter used: 0 where there are fewer domains than `minDomains`.
    pub least: u32,
    pub domains: Vec<(Sym, u32)>,
}

/// A pod judged on every node.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    /// In node order.
    pub feasible: Vec<NodeId>,
    /// Each other node's reasons, the first failing filter's first.
    pub rejected: Vec<(NodeId, Vec<Reason>)>,
    /// Empty where fewer than two nodes are feasible. A plugin that skipped is absent.
    pub plugins: Vec<PluginScores>,
    pub spread: Vec<SpreadCounts>,
}

impl Decision {
    /// In the order of `feasible`.
    pub fn totals(&self) -> Vec<u32> {
        (0..self.feasible.len())
            .map(|at| self.plugins.iter().map(|plugin| plugin.scores[at]).sum())
            .collect()
    }

    pub fn best(&self) -> Vec<NodeId> {
        let totals = self.totals();
        let highest = totals.iter().max();
        self.feasible
            .iter()
            .zip(&totals)
            .filter(|&(_, total)| Some(total) == highest)
            .map(|(&node, _)| node)
            .collect()
    }

    /// The plugins that put one feasible node ahead of another, each with its lead, the largest
    /// first.
    pub fn leads(&self, node: NodeId, other: NodeId) -> Vec<(Scorer, u32)> {
        let (Ok(node), Ok(other)) =
            (self.feasible.binary_search(&node), self.feasible.binary_search(&other))
        else {
            return Vec::new();
        };
        let leads = self
            .plugins
            .iter()
            .map(|it| (it.scorer, it.scores[node].saturating_sub(it.scores[other])));
        let mut leads: Vec<_> = leads.filter(|&(_, lead)| lead > 0).collect();
        leads.sort_by_key(|&(_, lead)| std::cmp::Reverse(lead));
        leads
    }

    /// The best node that does not tie for first.
    pub fn runner_up(&self) -> Option<NodeId> {
        let totals = self.totals();
        let highest = *totals.iter().max()?;
        let behind = self.feasible.iter().zip(totals).filter(|&(_, total)| total < highest);
        behind.rev().max_by_key(|&(_, total)| total).map(|(&node, _)| node)
    }

    /// The plugin that puts the winner furthest ahead of the runner-up.
    pub fn decider(&self) -> Option<Scorer> {
        Some(self.leads(*self.best().first()?, self.runner_up()?).first()?.0)
    }
}

struct Scribe<'a> {
    rules: &'a Rules,
    plugins: &'a mut Vec<PluginScores>,
}

impl Scribe<'_> {
    fn write(&mut self, scorer: Scorer, scores: impl Iterator<Item = i64>) {
        let weight = self.rules.weight(scorer).0;
        self.plugins.push(PluginScores {
            scorer,
            scores: scores.map(|score| weight * score as u32).collect(),
        });
    }
}

impl Listener for Scribe<'_> {
    fn scored(&mut self, scorer: Scorer, scored: Scored, rows: &[Row]) {
        match scored {
            Scored::Rows => self.write(scorer, rows.iter().map(|row| row.score)),
            Scored::Flat(score) => self.write(scorer, rows.iter().map(|_| score)),
            Scored::Skipped => {}
        }
    }
}

impl Scheduler {
    /// Runs the plugins on every node, and changes nothing.
    pub fn explain(&mut self, offer: Offer) -> Decision {
        self.prepare(offer.class);
        let Scheduler { cluster, rules, rows, order, .. } = self;
        let plan = &self.plans[self.plan_of[offer.class.index()]];
        let gate = plan.gate(offer, cluster, rules);
        plan.view.gather_nodes(usize::MAX, order, rows, |node| gate.admits(node));
        rows.sort_unstable_by_key(|row| row.node);
        let feasible: Vec<_> = rows.iter().map(|row| row.node).collect();
        let rejected = (cluster.nodes.ids())
            .filter(|node| {
                cluster.nodes.states[node.index()].present && feasible.binary_search(node).is_err()
            })
            .map(|node| (node, reasons(plan, offer, cluster, rules, node)))
            .collect();
        let mut plugins = Vec::new();
        if rows.len() > 1 {
            let mut scribe = Scribe { rules, plugins: &mut plugins };
            let local: Vec<_> = feasible
                .iter()
                .map(|&n| plan.scores.local_scores(&cluster.nodes, n, rules))
                .collect();
            for (at, scorer) in score::LOCAL.into_iter().enumerate() {
                if rules.weight(scorer).0 > 0 && local[0][at].is_some() {
                    scribe.write(scorer, local.iter().filter_map(|scores| scores[at]));
                }
            }
            score::run(plan, cluster, rules, rows, &mut self.scratch, &mut scribe);
            plugins.sort_by_key(|plugin| plugin.scorer);
        }
        Decision { feasible, rejected, plugins, spread: plan.hard.counts(cluster) }
    }
}

fn filter_order(rules: &Rules) -> [Filter; 8] {
    use Filter::*;
    let mut order = Filter::ALL;
    if rules.has(Quirk::FitFiltersEarly) {
        order[1..5].copy_from_slice(&[NodeResourcesFit, NodePorts, NodeAffinity, TaintToleration]);
    }
    if rules.has(Quirk::SpreadFiltersLast) {
        order[6..].copy_from_slice(&[InterPodAffinity, PodTopologySpread]);
    }
    order
}

pub(super) fn reasons(
    plan: &Plan,
    offer: Offer,
    cluster: &Cluster,
    rules: &Rules,
    node: NodeId,
) -> Vec<Reason> {
    let nodes = &cluster.nodes;
    let fixed = plan.nodes[node.index()];
    let claim_failures = [fixed.volumes, plan.gate(offer, cluster, rules).claim_failure(node)];
    if claim_failures.contains(&Some(ClaimFailure::Pending)) {
        return vec![Reason::UnboundClaim];
    }
    if fixed.dropped {
        return plan.why_dropped.into_iter().collect();
    }
    let unless = |passes: bool, reason| (!passes).then_some(reason);
    let mut reasons = Vec::new();
    for filter in filter_order(rules)
        .into_iter()
        .chain([Filter::Candidate])
        .filter(|&filter| rules.filters(filter))
    {
        let reason = match filter {
            Filter::NodeUnschedulable => unless(
                node_unschedulable::passes(&plan.tolerations, nodes.states[node.index()]),
                Reason::Unschedulable,
            ),
            Filter::TaintToleration => {
                taint_toleration::untolerated(&plan.tolerations, nodes, node).map(Reason::Taint)
            }
            Filter::NodeAffinity => unless(fixed.enforced, Reason::EnforcedAffinity)
                .or(unless(fixed.selected, Reason::NodeAffinity)),
            Filter::NodePorts => {
                unless(plan.ports.is_none_or(|p| node_ports::free(p, cluster, node)), Reason::Ports)
            }
            Filter::NodeResourcesFit => {
                reasons.extend(plan.fit.shortages(nodes, node));
                None
            }
            Filter::VolumeBinding => claim_failures.into_iter().flatten().next().map(Reason::from),
            Filter::PodTopologySpread => plan.hard.objection(cluster, node),
            Filter::Candidate => {
                unless(plan.gate(offer, cluster, rules).passes_extension(node), Reason::Candidate)
            }
            Filter::InterPodAffinity => plan.affinity.objection(cluster, node, rules),
        };
        reasons.extend(reason);
        if !reasons.is_empty() && !rules.has(Quirk::AllFiltersReport) {
            break;
        }
    }
    reasons
}
