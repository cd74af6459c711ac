//! The filters that look beyond the node itself, and so are not cached.

use super::Plan;
use crate::cluster::{ClaimFailure, Cluster, TopologyId};
use crate::model::NodeId;
use crate::rules::Rules;
use crate::scheduler::extension::Extension;
use crate::scheduler::filter::{inter_pod_affinity, pod_topology_spread, volume_binding};
use crate::scheduler::sampling::SearchOrder;
use crate::scheduler::{Offer, Row, VolumeTie};

/// Those filters, for one pod.
pub(in crate::scheduler) struct Gate<'a> {
    hard: &'a pod_topology_spread::Hard,
    affinity: &'a inter_pod_affinity::Required,
    /// A user's plugins, if any filters.
    extension: Option<&'a Extension>,
    zones: TopologyId,
    volumes: Option<VolumeTie>,
    cluster: &'a Cluster,
    rules: &'a Rules,
}

impl<'a> Gate<'a> {
    /// It takes a plan's parts one by one, so that a cycle can change the plan's view meanwhile.
    #[inline(always)]
    fn new(
        hard: &'a pod_topology_spread::Hard,
        affinity: &'a inter_pod_affinity::Required,
        extension: Option<&'a Extension>,
        zones: TopologyId,
        offer: Offer,
        cluster: &'a Cluster,
        rules: &'a Rules,
    ) -> Gate<'a> {
        let extension = extension.filter(|extension| extension.filters());
        Gate { hard, affinity, extension, zones, volumes: offer.volumes, cluster, rules }
    }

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

impl Plan {
    #[inline]
    pub fn gate<'a>(&'a self, offer: Offer, cluster: &'a Cluster, rules: &'a Rules) -> Gate<'a> {
        let Plan { hard, affinity, extension, zones, .. } = self;
        Gate::new(hard, affinity, extension.as_ref(), *zones, offer, cluster, rules)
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
        let Plan { hard, affinity, extension, zones, view, .. } = self;
        let gate = Gate::new(hard, affinity, extension.as_ref(), *zones, offer, cluster, rules);
        if gate.reads_only_spread() {
            view.gather(
                wanted,
                order,
                rows,
                #[inline(always)]
                |node| gate.passes_spread(node),
            );
        } else {
            view.gather(wanted, order, rows, |node| gate.admits(node));
        }
    }
}
