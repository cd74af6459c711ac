//! What the plugins work out once for a class of pod.

mod cells;
mod gate;

use std::ops::Range;

use super::extension::Extension;
use super::filter::{
    inter_pod_affinity, node_affinity, node_ports, node_resources_fit, pod_topology_spread,
};
use super::filter::{node_unschedulable, taint_toleration, volume_binding};
use super::sampling::SearchOrder;
use super::usual::{Percentages, Usual};
use super::view::{Reading, Signature, View};
use super::{Reason, score};
use crate::cluster::{Blueprint, ClaimFailure, ClassId, Cluster, NodeList, TallyId, TopologyId};
use crate::index::refill;
use crate::model::{NodeId, Snapshot, Symbols, Toleration};
use crate::rules::{Filter, Rules};

/// What a plugin may read while a plan is made.
pub(super) struct Setup<'a> {
    pub snapshot: &'a Snapshot,
    pub nodes: NodeList<'a>,
    pub blueprints: &'a [Blueprint<'a>],
    pub class: ClassId,
    pub own: &'a Blueprint<'a>,
    pub zones: TopologyId,
    pub rules: &'a Rules,
}

impl Setup<'_> {
    pub fn symbols(&self) -> &Symbols {
        &self.snapshot.symbols
    }
}

/// What holds for a class on a node whichever pods are there.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fixed {
    /// The pod's own node selector and required affinity.
    pub selected: bool,
    /// The profile's `addedAffinity`.
    pub enforced: bool,
    /// Not on the shortlist that the pod's `matchFields` make.
    pub dropped: bool,
    pub volumes: Option<ClaimFailure>,
    /// No untolerated NoSchedule or NoExecute taint.
    pub tolerated: bool,
    /// Present, and passes the cordon, taint and affinity filters.
    pub allowed: bool,
    /// Untolerated PreferNoSchedule taints.
    pub soft_taints: u8,
    /// The summed weights of preferred node affinity.
    pub preference: u16,
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub nodes: Vec<Fixed>,
    /// Allowed, and in reach of its volumes. Kept apart, since a cycle reads nothing else of most
    /// nodes.
    pub open: Vec<bool>,
    /// The same in search order. Empty until a pass over every node needs it.
    open_in_order: Vec<bool>,
    /// Whether that has any false.
    is_any_closed: bool,
    pub why_dropped: Option<Reason>,
    pub tolerations: Vec<Toleration>,
    pub zones: TopologyId,
    pub fit: node_resources_fit::Needs,
    pub ports: Option<TallyId>,
    pub hard: pod_topology_spread::Hard,
    pub affinity: inter_pod_affinity::Required,
    pub scores: score::Plugins,
    pub extension: Option<Extension>,
    /// The numbers of the tallies that it reads.
    pub tallies: Range<usize>,
    usual: Option<Usual>,
    pub view: View,
}

impl Plan {
    pub fn load(&mut self, setup: &Setup, cluster: &mut Cluster) {
        let first_tally = cluster.tally_count();
        self.tolerations.clone_from(&setup.own.spec.tolerations);
        self.zones = setup.zones;
        let shortlist;
        (shortlist, self.why_dropped) = node_affinity::shortlist(setup).unzip();
        self.nodes.clear();
        self.nodes.extend(setup.nodes.iter().map(|node| Fixed {
            selected: node_affinity::selects(setup, node),
            enforced: node_affinity::enforced(setup, node),
            dropped: shortlist.as_ref().is_some_and(|names| !names.contains(&node.name)),
            volumes: volume_binding::of_class(setup, node),
            soft_taints: score::taint_toleration::count(setup, node),
            preference: score::node_affinity::weigh(setup, node),
            ..Fixed::default()
        }));
        refill(&mut self.open, self.nodes.len(), false);
        self.ports = node_ports::load(setup, cluster);
        self.hard.load(setup, cluster);
        self.affinity.load(setup, cluster);
        self.scores.load(setup, &self.nodes, cluster);
        self.extension = Extension::new(setup, cluster);
        self.fit.load(setup, cluster);
        for node in cluster.nodes.ids() {
            self.node_changed(node, false, cluster, setup.rules);
        }
        self.usual = Usual::of(self, &cluster.nodes, setup.rules);
        let mut signature = self.signature(cluster);
        let mut may_group = self.scores.allows_groups(setup.rules);
        if let Some(extension) = &self.extension {
            may_group &= extension.declare(&mut signature, setup, cluster);
        }
        self.tallies = first_tally..cluster.tally_count();
        self.view.load(signature, may_group, cluster, setup.rules);
    }

    /// Takes in a node's state.
    pub fn node_changed(
        &mut self,
        node: NodeId,
        came_or_went: bool,
        cluster: &mut Cluster,
        rules: &Rules,
    ) {
        let state = cluster.nodes.states[node.index()];
        let fixed = &mut self.nodes[node.index()];
        fixed.tolerated =
            taint_toleration::untolerated(&self.tolerations, &cluster.nodes, node).is_none();
        fixed.allowed = state.present
            && !fixed.dropped
            && (node_unschedulable::passes(&self.tolerations, state)
                || !rules.filters(Filter::NodeUnschedulable))
            && (fixed.tolerated || !rules.filters(Filter::TaintToleration))
            && (fixed.selected && fixed.enforced || !rules.filters(Filter::NodeAffinity));
        self.open[node.index()] = fixed.allowed && fixed.volumes.is_none();
        self.open_in_order.clear();
        self.hard.enrol(node, *fixed, cluster, rules);
        self.scores.soft.enrol(node, *fixed, cluster);
        if came_or_went && self.scores.images.rescore(&cluster.nodes) {
            self.view.invalidate();
        }
    }

    /// Everything that the plugins read of a row's node.
    fn signature(&self, cluster: &Cluster) -> Signature {
        let mut signature = Signature::default();
        signature.topologies.push(self.zones);
        for tally in self.hard.tallies().chain(self.affinity.tallies()) {
            signature.add(Reading::Domain(tally), cluster);
        }
        for reading in self.scores.readings() {
            signature.add(reading, cluster);
        }
        signature
    }

    /// Brings the cached scores and each hard constraint's minimum up to date.
    #[inline(always)]
    pub fn prepare(
        &mut self,
        cluster: &mut Cluster,
        order: &SearchOrder,
        rules: &Rules,
        percentages: &mut Percentages,
    ) {
        self.refresh_view(cluster, order, rules, percentages);
        debug_assert!(
            self.cell_is_sound(cluster, order, rules),
            "a cached score is stale or wrong"
        );
        self.hard.find_least(cluster, rules);
        if rules.switches.usable_domains_only {
            let usable = |cluster: &Cluster, node| {
                self.view.fits(order.position(node))
                    && self.affinity.objection(cluster, node, rules).is_none()
            };
            self.hard.find_least_among(cluster, usable);
        }
    }
}
