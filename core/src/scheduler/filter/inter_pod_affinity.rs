//! InterPodAffinity's filter: the pod's required terms, and bound pods' required anti-affinity
//! against it.

use smallvec::SmallVec;

use crate::cluster::{Cluster, Counts, TallyId};
use crate::model::{NodeId, Sym};
use crate::release::Quirk;
use crate::rules::{Filter, Rules};
use crate::scheduler::Reason;
use crate::scheduler::plan::Setup;
use crate::scheduler::terms::{is_sought, seeks};

#[derive(Debug, Default)]
pub struct Required {
    /// For each affinity term, the pods that match *all* of them.
    near: Vec<TallyId>,
    /// Whether the pod matches its own terms, and so may be the first of its group.
    may_found: bool,
    /// For each anti-affinity term, the pods that match it.
    away: Vec<TallyId>,
    /// For each key, the pods that keep this one away.
    shunned: Vec<TallyId>,
    any: bool,
}

impl Required {
    pub fn load(&mut self, setup: &Setup, cluster: &mut Cluster) {
        self.near.clear();
        self.away.clear();
        self.shunned.clear();
        self.any = false;
        if !setup.rules.filters(Filter::InterPodAffinity) {
            return;
        }
        let own = setup.own;
        let affinity = &setup.own.spec.affinity.required;
        let mut count = |key: Sym, matches: &dyn Fn(usize) -> bool| {
            let topology = cluster.topologies.by_label(key, setup.nodes);
            cluster.add_tally(topology, Counts::LiveAndTerminating, |class| {
                matches(class.index()).then_some(1)
            })
        };
        let matches_all =
            |other: usize| affinity.iter().all(|term| seeks(setup, term, &setup.blueprints[other]));
        self.near.extend(affinity.iter().map(|term| count(term.key, &matches_all)));
        self.may_found = matches_all(setup.class.index());
        for term in &own.spec.anti_affinity.required {
            self.away.push(count(term.key, &|other| seeks(setup, term, &setup.blueprints[other])));
        }
        let against = |other: usize| {
            let other = &setup.blueprints[other];
            other
                .spec
                .anti_affinity
                .required
                .iter()
                .filter(move |term| is_sought(setup, term, other))
        };
        let mut keys: SmallVec<[Sym; 4]> =
            (0..setup.blueprints.len()).flat_map(against).map(|term| term.key).collect();
        keys.sort_unstable();
        keys.dedup();
        for key in keys {
            self.shunned.push(count(key, &|other| against(other).any(|term| term.key == key)));
        }
        self.any = self.near.len() + self.away.len() + self.shunned.len() > 0;
    }

    pub fn tallies(&self) -> impl Iterator<Item = TallyId> {
        self.near.iter().chain(&self.away).chain(&self.shunned).copied()
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        !self.any
    }

    #[inline]
    pub fn objection(&self, cluster: &Cluster, node: NodeId, rules: &Rules) -> Option<Reason> {
        if self.any { self.first_objection(cluster, node, rules) } else { None }
    }

    fn first_objection(&self, cluster: &Cluster, node: NodeId, rules: &Rules) -> Option<Reason> {
        let occupied =
            |&tally: &TallyId| cluster.count_around(tally, node).is_some_and(|count| count > 0);
        let shunned = self.shunned.iter().any(occupied).then_some(Reason::ExistingAntiAffinity);
        if shunned.is_some() && rules.has(Quirk::ExistingAntiAffinityFirst) {
            return shunned;
        }
        if !self.near.iter().all(occupied) && !self.founds_group(cluster, node, rules) {
            return Some(Reason::Affinity);
        }
        self.away.iter().any(occupied).then_some(Reason::AntiAffinity).or(shunned)
    }

    fn founds_group(&self, cluster: &Cluster, node: NodeId, rules: &Rules) -> bool {
        let keyless = rules.has(Quirk::FirstAffinePodNeedsNoKey);
        self.may_found
            && (self.near.iter()).all(|&tally| {
                cluster.tally(tally).pods == 0
                    && (keyless || cluster.count_around(tally, node).is_some())
            })
    }
}
