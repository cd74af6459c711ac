//! How each cause is undone. A change to the cluster or the engine applies to both arms; a change
//! to the constraints, to `with` alone.

use std::sync::Arc;

use skewhunt_core::model::{
    Case, Constraint, Kind, NodeId, NodeTerm, Operator, PodAffinity, Requirement, Snapshot, Step,
    Strength, Sym,
};
use skewhunt_core::release::Quirk;
use skewhunt_core::rules::{Defaults, Order, Rules, Scorer, Weight};

use super::cause::Cause;
use super::onset::{Onset, replicas_before};
use crate::nodes::{even_out, full_nodes, label_every_node};
use crate::plan::trial::{Arm, Measure, Trial};

/// The keys of default spreading.
const DEFAULT_KEYS: [Sym; 2] = [Sym::ZONE, Sym::HOSTNAME];

#[derive(Clone, Debug)]
pub struct Experiment {
    pub trial: Trial,
    /// Where the arm without cannot feel the change, it need not be run again.
    pub changes_without: bool,
    pub closer: Closer,
}

/// The arm that must account for the closing of the gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closer {
    /// By improving.
    With,
    /// By ceasing to look good.
    Without,
    /// The two together.
    Both,
}

impl Experiment {
    /// With a second cause undone as well.
    pub fn then(&self, cause: Cause, measure: Measure) -> Vec<Experiment> {
        self.followed_by(undo(cause, &self.trial, measure))
    }

    pub fn then_each_alone(&self) -> Vec<Experiment> {
        self.followed_by(each_alone(&self.trial))
    }

    fn followed_by(&self, mut further: Vec<Experiment>) -> Vec<Experiment> {
        for experiment in &mut further {
            experiment.changes_without |= self.changes_without;
            if experiment.closer != self.closer {
                experiment.closer = Closer::Both;
            }
        }
        further
    }
}

/// The ways to undo a cause: none where its mechanism is not at work.
pub fn undo(cause: Cause, trial: &Trial, measure: Measure) -> Vec<Experiment> {
    match cause {
        Cause::MissingLabel => undo_missing_labels(trial, measure),
        Cause::UnevenDomains => even_out_each_key(trial),
        Cause::Outweighed if has_constraint(trial, measure, Strength::Soft) => {
            rival_scores(&trial.with.case).map(|scorers| silence(trial, scorers)).collect()
        }
        _ => undo_in_one_way(cause, trial, measure).into_iter().collect(),
    }
}

/// The ways to undo all of these, one after another.
pub fn undo_all(causes: &[Cause], trial: &Trial, measure: Measure) -> Vec<Experiment> {
    let Some((&last, earlier)) = causes.split_last() else { return Vec::new() };
    if earlier.is_empty() {
        return undo(last, trial, measure);
    }
    undo_all(earlier, trial, measure).iter().flat_map(|first| first.then(last, measure)).collect()
}

fn undo_in_one_way(cause: Cause, trial: &Trial, measure: Measure) -> Option<Experiment> {
    let Arm { case, rules } = &trial.with;
    let has = |strength| case.constraints().iter().any(|own| own.strength == strength);
    let is_free = |key| !trial.constrains(Measure::Skew(key));
    let is_only_hard = |key| {
        has_constraint(trial, Measure::Skew(key), Strength::Hard)
            && !has_constraint(trial, Measure::Skew(key), Strength::Soft)
    };
    match cause {
        Cause::WithinMaxSkew | Cause::LooseMaxSkew => {
            change_constraints(trial, |constraint| constraint.max_skew = 1)
        }
        Cause::DilutedScore if rules.has(Quirk::LinearSpreadScore) && has(Strength::Soft) => {
            Some(change_spreading(trial, |rules| {
                rules.quirks.set(Quirk::LinearSpreadScore, false);
                rules.set_weight(Scorer::PodTopologySpread, Weight(2));
            }))
        }
        Cause::SelectorMisses => change_constraints(trial, |constraint| {
            if misses_own_pods(constraint, case, rules) {
                constraint.selector = Some(case.workload.selector.clone());
            }
        }),
        Cause::DefaultsDropped if DEFAULT_KEYS.into_iter().any(is_free) => {
            Some(keep_defaults(trial, Defaults::ForFreeKeys))
        }
        Cause::UnscoredKey if DEFAULT_KEYS.into_iter().any(is_only_hard) => {
            Some(keep_defaults(trial, Defaults::ForUnscoredKeys))
        }
        Cause::CountsOtherPods if counts_others(case) => {
            Some(change_spreading(trial, |rules| rules.switches.own_revision_only = true))
        }
        Cause::HiddenPods if hides_pods(case, measure) => {
            let Measure::Skew(key) = measure else { return None };
            Some(keep_to_nodes_with(&[key], trial, Closer::Without))
        }
        Cause::UnusableDomain if has(Strength::Hard) => {
            Some(change_spreading(trial, |rules| rules.switches.usable_domains_only = true))
        }
        Cause::TooFewDomains if rules.has(Quirk::MinDomains) => {
            change_constraints(trial, |constraint| constraint.min_domains = None)
        }
        Cause::ScaleDown if scales_down(case) => Some(change_both(trial, |arm| {
            arm.rules.order = Order::SpreadAware;
            arm.rules.switches.any_ordinal_may_go = true;
        })),
        Cause::PinnedByVolume if has_volumes(case) && !case.steps.is_empty() => {
            Some(change_both(trial, |arm| drop_volumes(&mut arm.case)))
        }
        Cause::ConstraintsConflict => keep_only_harmed_key(trial, measure),
        Cause::NeverRebalanced if !case.steps.is_empty() => {
            Some(change_both(trial, |arm| place_afresh(&mut arm.case)))
        }
        Cause::HardFilter => change_constraints(trial, |constraint| {
            constraint.strength = Strength::Soft;
            constraint.min_domains = None;
        }),
        _ => None,
    }
}

/// Labelling the nodes can make the domains uneven, or change what an affinity term means. So they
/// are also closed to both arms, unless they hide pods from the harmed skew, which is another cause.
fn undo_missing_labels(trial: &Trial, measure: Measure) -> Vec<Experiment> {
    let case = &trial.with.case;
    let keys: Vec<_> = case.constraints().iter().map(|own| own.key).collect();
    let Some(labelled) = label_every_node(case, &keys) else { return Vec::new() };
    let mut experiments = vec![on_cluster(trial, labelled)];
    if !hides_pods(case, measure) {
        // A key that no node has would close them all.
        let nodes = &case.cluster.nodes;
        let is_known = |&key: &Sym| nodes.iter().any(|node| node.labels.get(key).is_some());
        let known: Vec<_> = keys.into_iter().filter(is_known).collect();
        experiments.push(keep_to_nodes_with(&known, trial, Closer::Both));
    }
    experiments
}

/// A full node is still a domain of the hostname, so each key is evened out with them and without.
fn even_out_each_key(trial: &Trial) -> Vec<Experiment> {
    let Arm { case, rules } = &trial.with;
    let full = full_nodes(case, rules);
    let mut snapshots = Vec::new();
    for &key in trial.keys.iter().filter(|&&key| key != Sym::HOSTNAME) {
        snapshots.extend(even_out(case, key, &[]));
        if !full.is_empty() {
            snapshots.extend(even_out(case, key, &full));
        }
    }
    snapshots.into_iter().map(|snapshot| on_cluster(trial, snapshot)).collect()
}

/// The scores that could outweigh spreading here. The two that follow a node's load count as one.
fn rival_scores(case: &Case) -> impl Iterator<Item = &'static [Scorer]> {
    let template = &case.workload.template;
    let mut specs = case.cluster.specs.iter().chain([template]);
    let has_terms = |terms: &PodAffinity| !terms.required.is_empty() || !terms.preferred.is_empty();
    let has_affinity =
        specs.any(|spec| has_terms(&spec.affinity) || has_terms(&spec.anti_affinity));
    let nodes = &case.cluster.nodes;
    let rivals: [(bool, &[Scorer]); 5] = [
        (true, &[Scorer::NodeResourcesFit, Scorer::BalancedAllocation]),
        (!template.node_affinity.preferred.is_empty(), &[Scorer::NodeAffinity]),
        (has_affinity, &[Scorer::InterPodAffinity]),
        (nodes.iter().any(|node| !node.taints.is_empty()), &[Scorer::TaintToleration]),
        (nodes.iter().any(|node| !node.images.is_empty()), &[Scorer::ImageLocality]),
    ];
    rivals.into_iter().filter(|&(is_at_work, _)| is_at_work).map(|(_, scorers)| scorers)
}

/// The nodes in the opposite order, and other seeds. No rule of Kubernetes reads either.
pub fn placebo(trial: &Trial, attempt: u64) -> Experiment {
    let mut snapshot = (*trial.with.case.cluster).clone();
    snapshot.nodes.reverse();
    for node in snapshot.pods.iter_mut().filter_map(|pod| pod.node.as_mut()) {
        *node = NodeId::new(snapshot.nodes.len() - 1 - node.index());
    }
    let mut experiment = on_cluster(trial, snapshot);
    experiment.trial.seed = trial.seed.child(attempt);
    experiment
}

/// One for each constraint, where there are several.
pub fn each_alone(trial: &Trial) -> Vec<Experiment> {
    match trial.with.case.constraints() {
        [_] => Vec::new(),
        all => all.iter().map(|own| with_constraints(trial, vec![own.clone()])).collect(),
    }
}

pub fn scales_down(case: &Case) -> bool {
    (0..case.steps.len())
        .any(|step| matches!(Onset::at(case, step), Onset::ScaleDown | Onset::Autoscaling))
}

pub fn misses_own_pods(constraint: &Constraint, case: &Case, rules: &Rules) -> bool {
    constraint.selector.as_ref().is_none_or(|selector| {
        !selector.matches(&case.workload.template.labels, &case.cluster.symbols)
            || (selector.is_empty() && rules.has(Quirk::EmptySelectorCountsNothing))
    })
}

fn has_constraint(trial: &Trial, measure: Measure, strength: Strength) -> bool {
    let mut constraints = trial.with.case.constraints().iter();
    constraints.any(|own| measure == Measure::Skew(own.key) && own.strength == strength)
}

fn counts_others(case: &Case) -> bool {
    let namespace = case.workload.template.namespace;
    let mut neighbours = case.cluster.specs.iter().filter(|spec| spec.namespace == namespace);
    let selectors = || case.constraints().iter().filter_map(|own| own.selector.as_ref());
    case.steps.contains(&Step::Rollout)
        || neighbours.any(|spec| {
            selectors().any(|selector| selector.matches(&spec.labels, &case.cluster.symbols))
        })
}

fn change_both(trial: &Trial, change: impl Fn(&mut Arm)) -> Experiment {
    let mut trial = trial.clone();
    for arm in trial.arms_mut() {
        change(arm);
    }
    Experiment { trial, changes_without: true, closer: Closer::With }
}

/// A change to how the engine treats constraints. Only a profile's default constraints let
/// `without` feel it.
fn change_spreading(trial: &Trial, change: impl Fn(&mut Rules)) -> Experiment {
    let mut experiment = change_both(trial, |arm| change(&mut arm.rules));
    experiment.changes_without = trial.without.rules.profile.default_constraints.is_some();
    experiment
}

fn keep_defaults(trial: &Trial, defaults: Defaults) -> Experiment {
    change_spreading(trial, |rules| rules.switches.defaults = rules.switches.defaults.max(defaults))
}

fn silence(trial: &Trial, scorers: &[Scorer]) -> Experiment {
    change_both(trial, |arm| {
        for &scorer in scorers {
            arm.rules.set_weight(scorer, Weight(0));
        }
    })
}

fn on_cluster(trial: &Trial, snapshot: Snapshot) -> Experiment {
    let snapshot = Arc::new(snapshot);
    change_both(trial, |arm| arm.case.cluster = snapshot.clone())
}

/// `None` where the change changes nothing.
fn change_constraints(trial: &Trial, change: impl Fn(&mut Constraint)) -> Option<Experiment> {
    let mut changed = trial.with.case.constraints().to_vec();
    for constraint in &mut changed {
        change(constraint);
    }
    (changed != trial.with.case.constraints()).then(|| with_constraints(trial, changed))
}

fn with_constraints(trial: &Trial, constraints: Vec<Constraint>) -> Experiment {
    let mut trial = trial.clone();
    trial.with.case.set_constraints(constraints);
    Experiment { trial, changes_without: false, closer: Closer::With }
}

fn keep_only_harmed_key(trial: &Trial, measure: Measure) -> Option<Experiment> {
    let all = trial.with.case.constraints();
    let kept: Vec<_> =
        all.iter().filter(|own| measure == Measure::Skew(own.key)).cloned().collect();
    (1..all.len()).contains(&kept.len()).then(|| with_constraints(trial, kept))
}

/// Whether a pod could go where the harmed skew would not count it.
fn hides_pods(case: &Case, measure: Measure) -> bool {
    let Measure::Skew(key) = measure else { return false };
    case.cluster.nodes.iter().any(|node| node.labels.get(key).is_none())
}

fn keep_to_nodes_with(keys: &[Sym], trial: &Trial, closer: Closer) -> Experiment {
    let exists = |&key| Requirement { key, operator: Operator::Exists };
    let experiment = change_both(trial, |arm| {
        let terms = &mut arm.case.workload.template.node_affinity.required;
        if terms.is_empty() {
            terms.push(NodeTerm::default());
        }
        for term in terms {
            term.expressions.extend(keys.iter().map(exists));
        }
    });
    Experiment { closer, ..experiment }
}

/// After the last step, every pod is deleted and placed again, with no volume to hold it.
fn place_afresh(case: &mut Case) {
    let replicas = replicas_before(case, case.steps.len());
    case.steps.extend([Step::Scale(0), Step::Scale(replicas)]);
    drop_volumes(case);
}

fn has_volumes(case: &Case) -> bool {
    matches!(&case.workload.kind, Kind::StatefulSet(set) if set.storage.is_some())
}

fn drop_volumes(case: &mut Case) {
    if let Kind::StatefulSet(set) = &mut case.workload.kind {
        set.storage = None;
    }
}
