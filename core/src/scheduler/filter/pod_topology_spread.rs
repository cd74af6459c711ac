//! PodTopologySpread's filter: `DoNotSchedule` constraints.

use smallvec::SmallVec;

use crate::cluster::TallyId;
use crate::cluster::{Cluster, DomainId, Standing};
use crate::model::{NodeId, Strength};
use crate::release::Quirk;
use crate::rules::{Canary, Filter, Rules};
use crate::scheduler::constraints::{self, Counted};
use crate::scheduler::plan::{Fixed, Setup};
use crate::scheduler::{Reason, SpreadCounts};

#[derive(Debug)]
struct Limit {
    counted: Counted,
    min_domains: u32,
    /// The fewest in any domain, as of this cycle.
    least: i32,
}

#[derive(Debug, Default)]
pub struct Hard {
    limits: SmallVec<[Limit; 2]>,
    /// Set for a cycle in which the filter passes everything.
    waived: bool,
}

impl Hard {
    pub fn load(&mut self, setup: &Setup, cluster: &mut Cluster) {
        self.limits.clear();
        if setup.rules.filters(Filter::PodTopologySpread) {
            constraints::each(setup, Strength::Hard, cluster, |constraint, counted| {
                let min_domains = constraint
                    .min_domains
                    .filter(|_| setup.rules.has(Quirk::MinDomains))
                    .unwrap_or(0);
                self.limits.push(Limit { counted, min_domains, least: 0 });
            });
        }
    }

    pub fn tallies(&self) -> impl Iterator<Item = TallyId> {
        self.limits.iter().map(|limit| limit.counted.tally)
    }

    /// Domains come from the nodes that have every key and pass the inclusion policies.
    pub fn enrol(&self, node: NodeId, fixed: Fixed, cluster: &mut Cluster, rules: &Rules) {
        let labelled = self.has_keys(cluster, node);
        for Limit { counted, .. } in &self.limits {
            let standing = if labelled && counted.includes(node, fixed, cluster) {
                Standing::Member
            } else if rules.has(Quirk::HardSpreadCountsAllNodes) {
                Standing::Counted
            } else {
                Standing::Ignored
            };
            cluster.set_standing(counted.tally, node, standing);
        }
    }

    fn has_keys(&self, cluster: &Cluster, node: NodeId) -> bool {
        self.tallies().all(|tally| cluster.topology_of(tally).domain(node).is_some())
    }

    #[inline]
    pub fn find_least(&mut self, cluster: &mut Cluster, rules: &Rules) {
        self.waived = rules.has(Quirk::HardSpreadPassesWithoutDomains);
        for limit in &mut self.limits {
            let tally = cluster.tally_mut(limit.counted.tally);
            let least = tally.least();
            self.waived &= least.is_none();
            // With no domain at all, releases before minDomains leave the minimum at its starting
            // value.
            let unset = if rules.has(Quirk::MinDomains) { 0 } else { i32::MAX / 2 };
            limit.least =
                if tally.domains < limit.min_domains { 0 } else { least.unwrap_or(unset) };
            limit.least += i32::from(rules.has_canary(Canary::SkewOffByOne));
        }
    }

    /// For an experiment: only domains that can still take the pod hold the minimum down.
    pub fn find_least_among(
        &mut self,
        cluster: &Cluster,
        usable: impl Fn(&Cluster, NodeId) -> bool,
    ) {
        for index in 0..self.limits.len() {
            let Limit { counted, min_domains, least } = &self.limits[index];
            if cluster.tally(counted.tally).domains >= *min_domains {
                let nodes = cluster
                    .nodes
                    .ids()
                    .filter(|&node| usable(cluster, node) && self.has_keys(cluster, node));
                let fewest =
                    nodes.filter_map(|node| cluster.count_around(counted.tally, node)).min();
                self.limits[index].least = fewest.unwrap_or(*least);
            }
        }
    }

    /// `count + (1 if the selector matches the pod) − least ≤ maxSkew`, for each constraint.
    #[inline(always)]
    pub fn objection(&self, cluster: &Cluster, node: NodeId) -> Option<Reason> {
        for Limit { counted, least, .. } in &self.limits {
            let Some(domain) = cluster.topology_of(counted.tally).domain(node) else {
                return (!self.waived).then_some(Reason::MissingLabel);
            };
            let tally = cluster.tally(counted.tally);
            let count = if tally.has_member(domain) { tally.in_domain(domain) } else { 0 };
            if i64::from(count + i32::from(counted.matches_self) - least)
                > i64::from(counted.max_skew)
            {
                return Some(Reason::Skew);
            }
        }
        None
    }

    pub fn counts(&self, cluster: &Cluster) -> Vec<SpreadCounts> {
        let counts = |Limit { counted, least, .. }: &Limit| {
            let tally = cluster.tally(counted.tally);
            let topology = cluster.topology_of(counted.tally);
            let domains = topology
                .values
                .iter()
                .enumerate()
                .map(|(index, &value)| (DomainId::new(index), value));
            SpreadCounts {
                key: counted.key,
                max_skew: counted.max_skew,
                least: if tally.domains == 0 { 0 } else { *least as u32 },
                domains: (domains.filter(|&(domain, _)| tally.has_member(domain)))
                    .map(|(domain, value)| (value, tally.in_domain(domain) as u32))
                    .collect(),
            }
        };
        self.limits.iter().map(counts).collect()
    }
}
