//! What the plugins work out once for a class of pod, and the parts of a cycle that read it.

use std::ops::Range;

use super::extension::Extension;
use super::filter::{
    inter_pod_affinity, node_affinity, node_ports, node_resources_fit, pod_topology_spread,
};
use super::filter::{node_unschedulable, taint_toleration, volume_binding};
use super::sampling::SearchOrder;
use super::usual::{Percentages, Usual};
use super::view::{Reading, SCORE_MASK, Signature, View};
use super::{Offer, Reason, Row, VolumeTie, kernels, score};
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

    #[inline]
    fn refresh_view(
        &mut self,
        cluster: &Cluster,
        order: &SearchOrder,
        rules: &Rules,
        percentages: &mut Percentages,
    ) {
        if self.view.is_far_behind(cluster) {
            self.estimate_view(cluster, order, percentages);
        }
        let Plan { nodes, open, fit, ports, scores, usual, view, .. } = self;
        let Some(usual) = usual else {
            let local = Local { open, fit, ports: *ports, scores };
            return view.refresh(cluster, order, nodes, |node| local.cell(cluster, node, rules));
        };
        let score = usual.scorer(&cluster.nodes);
        view.refresh(
            cluster,
            order,
            nodes,
            #[inline(always)]
            |node| if open[node.index()] { score(node) } else { 0 },
        );
    }

    /// Brings the view up to date with vector passes, where they can do that.
    #[inline(never)]
    fn estimate_view(
        &mut self,
        cluster: &Cluster,
        order: &SearchOrder,
        percentages: &mut Percentages,
    ) {
        let Plan { nodes, open, open_in_order, is_any_closed, usual, view, .. } = self;
        let Some(usual) = usual else { return };
        let Some(estimator) = usual.estimator() else { return };
        if open_in_order.is_empty() {
            open_in_order.extend(order.nodes().iter().map(|node| open[node.index()]));
            *is_any_closed = open.contains(&false);
        }
        percentages.refresh(cluster, order);
        let score = usual.scorer(&cluster.nodes);
        let exact = |position| score(order.node(position));
        if let Some(changes) = view.seen().and_then(|seen| percentages.recent_since(seen))
            && view.begin_catching_up(cluster, order).is_some()
        {
            return estimator.estimate_recent(
                &percentages.recent,
                changes,
                exact,
                |positions, scores| {
                    if *is_any_closed {
                        for (score, &position) in scores.iter_mut().zip(positions) {
                            *score *= u32::from(open_in_order[position as usize]);
                        }
                    }
                    view.take_scores(positions, scores);
                },
            );
        }
        let estimate = |cells: &mut [u32]| {
            estimator.estimate_all(percentages, cells);
            if *is_any_closed {
                kernels::mask_unless(cells, open_in_order, !SCORE_MASK);
            }
        };
        if view.overwrite(cluster, order, nodes, estimate, exact).is_none() {
            view.invalidate();
        }
    }

    /// Holds one node's cell to what the plugins give, and so the vector code in `usual` too. Each
    /// change to the cluster moves on to another node.
    fn cell_is_sound(&self, cluster: &Cluster, order: &SearchOrder, rules: &Rules) -> bool {
        if rules.canary.is_some() || self.open.is_empty() {
            return true;
        }
        let node = NodeId::new(cluster.journal.position() as usize % self.open.len());
        let local =
            Local { open: &self.open, fit: &self.fit, ports: self.ports, scores: &self.scores };
        self.view.score_at(order.position(node)) == local.cell(cluster, node, rules)
    }

    #[inline]
    pub fn gate<'a>(&'a self, offer: Offer, cluster: &'a Cluster, rules: &'a Rules) -> Gate<'a> {
        Gate {
            hard: &self.hard,
            affinity: &self.affinity,
            extension: self.extension.as_ref().filter(|extension| extension.filters()),
            zones: self.zones,
            volumes: offer.volumes,
            cluster,
            rules,
        }
    }

    /// Fills `rows` with the first `wanted` feasible nodes.
    #[inline]
    pub fn gather(
        &mut self,
        offer: Offer,
        wanted: usize,
        cluster: &Cluster,
        rules: &Rules,
        order: &mut SearchOrder,
        rows: &mut Vec<Row>,
    ) {
        let gate = Gate {
            hard: &self.hard,
            affinity: &self.affinity,
            extension: self.extension.as_ref().filter(|extension| extension.filters()),
            zones: self.zones,
            volumes: offer.volumes,
            cluster,
            rules,
        };
        if gate.reads_only_spread() {
            self.view.gather(
                wanted,
                order,
                rows,
                #[inline(always)]
                |node| gate.passes_spread(node),
            );
        } else {
            self.view.gather(wanted, order, rows, |node| gate.admits(node));
        }
    }
}

/// The filters and scores that read the node alone, and so are cached.
struct Local<'a> {
    open: &'a [bool],
    fit: &'a node_resources_fit::Needs,
    ports: Option<TallyId>,
    scores: &'a score::Plugins,
}

impl Local<'_> {
    /// The weighted scores plus one, or zero where the pod does not fit.
    #[inline(always)]
    fn cell(&self, cluster: &Cluster, node: NodeId, rules: &Rules) -> u32 {
        let fits = self.open[node.index()]
            && self.fit.pass(&cluster.nodes, node)
            && self.ports.is_none_or(|ports| node_ports::free(ports, cluster, node));
        if fits { self.scores.local(&cluster.nodes, node, rules) + 1 } else { 0 }
    }
}

/// The filters that look beyond the node itself, and so are not cached.
pub(super) struct Gate<'a> {
    hard: &'a pod_topology_spread::Hard,
    affinity: &'a inter_pod_affinity::Required,
    /// A user's plugins, if any filters.
    extension: Option<&'a Extension>,
    zones: TopologyId,
    volumes: Option<VolumeTie>,
    cluster: &'a Cluster,
    rules: &'a Rules,
}

impl Gate<'_> {
    #[inline(always)]
    pub fn admits(&self, node: NodeId) -> bool {
        self.passes_spread(node)
            && self.affinity.objection(self.cluster, node, self.rules).is_none()
            && self.claim_failure(node).is_none()
            && self.passes_extension(node)
    }

    /// As most do. A cycle is then compiled without the other filters.
    #[inline]
    fn reads_only_spread(&self) -> bool {
        self.affinity.is_idle() && self.volumes.is_none() && self.extension.is_none()
    }

    #[inline(always)]
    fn passes_spread(&self, node: NodeId) -> bool {
        self.hard.objection(self.cluster, node).is_none()
    }

    #[inline]
    pub fn passes_extension(&self, node: NodeId) -> bool {
        self.extension.is_none_or(|extension| extension.passes(self.cluster, node))
    }

    #[inline]
    pub fn claim_failure(&self, node: NodeId) -> Option<ClaimFailure> {
        volume_binding::of_ordinal(self.volumes?, self.cluster, self.zones, node)
    }
}
