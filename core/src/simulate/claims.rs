//! The life of a StatefulSet's claims: made with an ordinal's first pod, bound then or when that
//! pod is, and kept until a retention policy deletes them.

use super::world::World;
use crate::cluster::{Claim, ClaimTable};
use crate::index::copy;
use crate::model::{Case, NodeId};
use crate::release::Quirk;
use crate::scheduler::VolumeTie;

/// How a case's claims are followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum ClaimTracking {
    #[default]
    NoClaims,
    /// One zone stands for all of an ordinal's claims.
    ByZone,
    /// In the scheduler's [`ClaimTable`], with this many to an ordinal.
    InTable(usize),
}

impl ClaimTracking {
    pub fn of(case: &Case) -> ClaimTracking {
        match case.workload.storage() {
            None => ClaimTracking::NoClaims,
            Some(storage) if storage.only_follows_zones() => ClaimTracking::ByZone,
            Some(storage) => ClaimTracking::InTable(storage.templates.len()),
        }
    }

    pub fn needs_table(self) -> bool {
        matches!(self, ClaimTracking::InTable(_))
    }
}

/// Every ordinal's claims.
#[derive(Debug, Default, Hash)]
pub(super) struct Claims {
    tracking: ClaimTracking,
    /// Ordinal by ordinal. Those past the end are unbound.
    all: Vec<Claim>,
}

impl Claims {
    /// The claims that the case lists, and those that its running pods must have bound.
    pub fn begin(&mut self, case: &Case, table: &mut ClaimTable) {
        self.tracking = ClaimTracking::of(case);
        self.all.clear();
        for (ordinal, template, claim) in table.existing() {
            self.of_mut(ordinal)[template] = claim;
        }
        self.share_with(table);
        let Some(running) = &case.workload.running else { return };
        let zone_key = case.cluster.zone_key();
        for pod in &running.pods {
            match pod.node {
                Some(node) => {
                    let zone = case.cluster.nodes[node].labels.get(zone_key);
                    self.bind(pod.ordinal, node, zone.map(Claim::InZone), table);
                }
                None => self.create(pod.ordinal, table),
            }
        }
    }

    pub fn copy_from(&mut self, other: &Claims) {
        self.tracking = other.tracking;
        copy(&mut self.all, &other.all);
    }

    #[inline]
    pub fn exist(&self) -> bool {
        self.tracking != ClaimTracking::NoClaims
    }

    #[inline]
    pub fn tie(&self, ordinal: u32) -> Option<VolumeTie> {
        match self.tracking {
            ClaimTracking::NoClaims => None,
            ClaimTracking::ByZone => match self.all.get(ordinal as usize) {
                Some(&Claim::InZone(zone)) => Some(VolumeTie::Zone(zone)),
                _ => None,
            },
            ClaimTracking::InTable(count) => {
                let mut own = self.all.iter().skip(ordinal as usize * count).take(count);
                let is_new = own.all(|claim| *claim == Claim::Unbound);
                Some(VolumeTie::Claims(if is_new { None } else { Some(ordinal) }))
            }
        }
    }

    #[inline]
    pub fn share_with(&self, table: &mut ClaimTable) {
        if self.tracking.needs_table() {
            table.follow(&self.all);
        }
    }

    pub fn swap(&mut self, a: u32, b: u32, table: &mut ClaimTable) {
        if !self.exist() {
            return;
        }
        let mut claims = self.of_mut(a).to_vec();
        self.of_mut(b).swap_with_slice(&mut claims);
        self.set(a, &claims, table);
    }

    #[inline]
    fn create(&mut self, ordinal: u32, table: &mut ClaimTable) {
        if self.tracking.needs_table() {
            self.set(ordinal, &table.once_created(ordinal), table);
        }
    }

    fn bind(&mut self, ordinal: u32, node: NodeId, zonal: Option<Claim>, table: &mut ClaimTable) {
        match self.tracking {
            ClaimTracking::NoClaims => {}
            ClaimTracking::ByZone => {
                let claim = &mut self.of_mut(ordinal)[0];
                if *claim == Claim::Unbound {
                    *claim = zonal.unwrap_or_default();
                }
            }
            ClaimTracking::InTable(_) => {
                // Only a pod that the case starts with can be where its claims forbid.
                if let Ok(claims) = table.once_bound(Some(ordinal), node) {
                    self.set(ordinal, &claims, table);
                }
            }
        }
    }

    fn set(&mut self, ordinal: u32, claims: &[Claim], table: &mut ClaimTable) {
        if self.of_mut(ordinal) != claims {
            self.of_mut(ordinal).copy_from_slice(claims);
            self.share_with(table);
        }
    }

    fn of_mut(&mut self, ordinal: u32) -> &mut [Claim] {
        let count = if let ClaimTracking::InTable(count) = self.tracking { count } else { 1 };
        let end = (ordinal as usize + 1) * count;
        if self.all.len() < end {
            self.all.resize(end, Claim::Unbound);
        }
        &mut self.all[end - count..end]
    }
}

impl World<'_> {
    #[inline]
    pub(super) fn create_claims(&mut self, ordinal: u32) {
        if self.state.claims.exist() {
            self.state.claims.create(ordinal, &mut self.scheduler.cluster_mut().claims);
        }
    }

    pub(super) fn bind_claims(&mut self, ordinal: u32, node: NodeId) {
        let zone = self.scheduler.cluster().topologies[self.scheduler.zones()].value(node);
        let table = &mut self.scheduler.cluster_mut().claims;
        self.state.claims.bind(ordinal, node, zone.map(Claim::InZone), table);
    }

    /// Applies the retention policy to an ordinal that a scale-down has removed.
    pub(super) fn release_claims(&mut self, ordinal: u32) {
        let storage = self.case.workload.storage();
        if storage.is_some_and(|storage| storage.deleted_when_scaled)
            && self.rules().has(Quirk::ClaimRetention)
        {
            self.state.claims.of_mut(ordinal).fill(Claim::Unbound);
            self.state.claims.share_with(&mut self.scheduler.cluster_mut().claims);
        }
    }
}
