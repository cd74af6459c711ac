//! How each cause is undone. A change to the cluster or the engine applies to both arms; a change to the
//! constraints, to `with` alone.

use std::sync::Arc;

use skewhunt_core::controller::orders::Order;
use skewhunt_core::model::{Case, Constraint, Effect, Node, NodeId, Pod, Snapshot, Step, Strength, Sym, Taint};
use skewhunt_core::release::Quirk;
use skewhunt_core::rules::{Rules, Scorer, Weight};

use super::cause::Cause;
use super::trial::Trial;

/// The trials that undo a cause: none where its mechanism is not at work, several where there are several ways.
pub fn undo(cause: Cause, trial: &Trial) -> Vec<Trial> {
    let (case, rules) = (&trial.with.case, &trial.with.rules);
    let any = |strength| case.constraints().iter().any(|constraint| constraint.strength == strength);
    let one = match cause {
        Cause::WithinMaxSkew => constraints(trial, |constraint| constraint.max_skew = 1),
        Cause::DilutedScore => (rules.has(Quirk::LinearSpreadScore) && any(Strength::Soft)).then(|| {
            engine(trial, |rules| {
                rules.quirks.set(Quirk::LinearSpreadScore, false);
                rules.set_weight(Scorer::PodTopologySpread, Weight(2));
            })
        }),
        Cause::SelectorMisses => constraints(trial, |constraint| {
            if misses_own_pods(constraint, case, rules) {
                constraint.selector = Some(case.workload.selector.clone());
            }
        }),
        Cause::DefaultsDropped => {
            let free = |key| case.constraints().iter().all(|constraint| constraint.key != key);
            (free(Sym::ZONE) || free(Sym::HOSTNAME)).then(|| engine(trial, |rules| rules.switches.keep_defaults = true))
        }
        Cause::CountsOtherPods => {
            counts_others(case).then(|| engine(trial, |rules| rules.switches.own_revision_only = true))
        }
        Cause::MissingLabel => cluster(trial, label_every_node(case)),
        Cause::UnusableDomain => {
            any(Strength::Hard).then(|| engine(trial, |rules| rules.switches.usable_domains_only = true))
        }
        Cause::TooFewDomains => {
            constraints(trial, |constraint| constraint.min_domains = None).filter(|_| rules.has(Quirk::MinDomains))
        }
        Cause::UnevenDomains => {
            let keys = trial.keys.iter().filter(|&&key| key != Sym::HOSTNAME);
            return keys.filter_map(|&key| cluster(trial, even_out(case, key))).collect();
        }
        Cause::ScaleDown => Some(engine(trial, |rules| {
            (rules.order, rules.switches.any_ordinal_may_go) = (Order::SpreadAware, true);
        })),
        Cause::ConstraintsConflict => return each_alone(trial),
        Cause::Outweighed => Some(engine(trial, silence_other_scores)),
        Cause::Unexplained | Cause::Regression => None,
    };
    one.into_iter().collect()
}

fn engine(trial: &Trial, change: impl Fn(&mut Rules)) -> Trial {
    let mut trial = trial.clone();
    trial.arms_mut().into_iter().for_each(|arm| change(&mut arm.rules));
    trial
}

fn cluster(trial: &Trial, changed: Option<Snapshot>) -> Option<Trial> {
    let (changed, mut trial) = (Arc::new(changed?), trial.clone());
    trial.arms_mut().into_iter().for_each(|arm| arm.case.cluster = changed.clone());
    Some(trial)
}

/// `None` where the change changes nothing.
fn constraints(trial: &Trial, change: impl Fn(&mut Constraint)) -> Option<Trial> {
    let mut changed = trial.with.case.constraints().to_vec();
    changed.iter_mut().for_each(change);
    (changed != trial.with.case.constraints()).then(|| constrained(trial, changed))
}

fn constrained(trial: &Trial, constraints: Vec<Constraint>) -> Trial {
    let mut trial = trial.clone();
    trial.with.case.set_constraints(constraints);
    trial
}

fn each_alone(trial: &Trial) -> Vec<Trial> {
    let all = trial.with.case.constraints();
    let alone = all.iter().filter(|_| all.len() > 1);
    alone.map(|constraint| constrained(trial, vec![constraint.clone()])).collect()
}

fn silence_other_scores(rules: &mut Rules) {
    for scorer in Scorer::ALL.into_iter().filter(|s| !matches!(s, Scorer::PodTopologySpread | Scorer::SelectorSpread)) {
        rules.set_weight(scorer, Weight(0));
    }
}

pub fn misses_own_pods(constraint: &Constraint, case: &Case, rules: &Rules) -> bool {
    constraint.selector.as_ref().is_none_or(|selector| {
        !selector.matches(&case.workload.template.labels, &case.cluster.symbols)
            || selector.is_empty() && rules.has(Quirk::EmptySelectorCountsNothing)
    })
}

fn counts_others(case: &Case) -> bool {
    let neighbours = case.cluster.specs.iter().filter(|spec| spec.namespace == case.workload.template.namespace);
    let selectors = || case.constraints().iter().filter_map(|constraint| constraint.selector.as_ref());
    case.steps.contains(&Step::Rollout)
        || neighbours.into_iter().any(|spec| selectors().any(|it| it.matches(&spec.labels, &case.cluster.symbols)))
}

/// Each value of a key with the nodes that have it and pass `counts`, in order of appearance.
fn domains(nodes: &[Node], key: Sym, counts: impl Fn(&Node) -> bool) -> Vec<(Sym, Vec<NodeId>)> {
    let mut domains: Vec<(Sym, Vec<NodeId>)> = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let Some(value) = node.labels.get(key) else { continue };
        let at = domains.iter().position(|(known, _)| *known == value).unwrap_or_else(|| {
            domains.push((value, Vec::new()));
            domains.len() - 1
        });
        domains[at].1.extend(counts(node).then_some(NodeId::new(index)));
    }
    domains
}

/// A node that lacks a constrained key joins its smallest domain; where no node has it, it follows the zone.
fn label_every_node(case: &Case) -> Option<Snapshot> {
    let keys = || case.constraints().iter().map(|constraint| constraint.key);
    case.cluster.nodes.iter().find(|node| keys().any(|key| node.labels.get(key).is_none()))?;
    let mut snapshot = (*case.cluster).clone();
    for key in keys() {
        let mut known = domains(&snapshot.nodes, key, |_| true);
        for node in snapshot.nodes.iter_mut().filter(|node| node.labels.get(key).is_none()) {
            let smallest = known.iter_mut().filter(|_| key != Sym::HOSTNAME).min_by_key(|(_, nodes)| nodes.len());
            let joined = smallest.map(|(value, nodes)| {
                nodes.push(NodeId::default());
                *value
            });
            node.labels.set(key, joined.or(node.zone().filter(|_| key != Sym::HOSTNAME)).unwrap_or(node.name));
        }
    }
    Some(snapshot)
}

/// Copies usable nodes, with their pods, into the smaller domains of a key.
fn even_out(case: &Case, key: Sym) -> Option<Snapshot> {
    let (original, template) = (&*case.cluster, &case.workload.template);
    let taken_away = |node: &Node| {
        let last = case
            .steps
            .iter()
            .rfind(|step| matches!(**step, Step::Drain(n) | Step::Uncordon(n) | Step::LoseNode(n) if n == node.name));
        last.is_some_and(|step| !matches!(step, Step::Uncordon(_)))
    };
    let harmless = |taint: &Taint| taint.effect == Effect::PreferNoSchedule || template.tolerates(taint);
    let usable = |node: &Node| {
        template.node_affinity.admits(node, &original.symbols)
            && node.taints.iter().all(harmless)
            && !node.unschedulable
            && !taken_away(node)
    };
    let domains = domains(&original.nodes, key, usable);
    let most = domains.iter().map(|(_, nodes)| nodes.len()).max()?;
    domains.iter().find(|(_, nodes)| (1..most).contains(&nodes.len()))?;
    let mut snapshot = original.clone();
    for &model in domains.iter().flat_map(|(_, nodes)| nodes.iter().cycle().take(most - nodes.len())) {
        let id = NodeId::new(snapshot.nodes.len());
        let mut node = Node { name: snapshot.intern(&format!("copy-{}", id.index())), ..original.nodes[model].clone() };
        node.labels.set(Sym::HOSTNAME, node.name);
        snapshot.nodes.push(node);
        let residents = original.pods.iter().filter(|pod| pod.node == Some(model));
        snapshot.pods.extend(residents.map(|pod| Pod { node: Some(id), ..pod.clone() }));
    }
    Some(snapshot)
}
