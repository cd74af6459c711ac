//! NodeResourcesBalancedAllocation: a node is better where its resources would be equally full.

use smallvec::SmallVec;

use super::{MAX_SCORE, Scale};
use crate::cluster::{Cluster, NodeTable, Requests};
use crate::model::NodeId;
use crate::release::Quirk;
use crate::rules::{Canary, Rules};
use crate::scheduler::plan::Setup;

#[derive(Debug, Default)]
pub struct Balance {
    scales: SmallVec<[Scale; 2]>,
    skips: bool,
}

impl Balance {
    pub fn load(&mut self, setup: &Setup, cluster: &mut Cluster) {
        let rules = setup.rules;
        let floored = rules.has(Quirk::BalanceByDifference) != rules.has_canary(Canary::BalanceFloorFlipped);
        self.scales.clear();
        let requests = Requests::new(setup.own.spec, rules);
        for &resource in &rules.profile.balanced_resources {
            self.scales.extend(Scale::new(resource, &requests, floored, setup, cluster));
        }
        self.skips = rules.has(Quirk::BalanceSkipsBestEffort) && self.scales.iter().all(|scale| scale.request == 0);
    }

    #[inline]
    pub fn score(&self, nodes: &NodeTable, node: NodeId, rules: &Rules) -> Option<i64> {
        if self.skips {
            return None;
        }
        let fractions = |pods: i64| {
            self.scales.iter().map(move |scale| {
                let (used, allocatable) = scale.read(nodes, node);
                (allocatable > 0).then(|| used.wrapping_add(scale.request * pods).max(0) as f64 / allocatable as f64)
            })
        };
        Some(if rules.has(Quirk::BalanceByDifference) {
            by_difference(fractions(1).map(|fraction| fraction.unwrap_or(1.0)))
        } else if rules.has(Quirk::BalanceByChange) {
            let change = by_deviation(fractions(1).flatten()) - by_deviation(fractions(0).flatten());
            MAX_SCORE / 2 + (MAX_SCORE / 2 + change) / 2
        } else {
            by_deviation(fractions(1).flatten())
        })
    }
}

/// `(1 − |cpu − memory|) × 100`, or 0 on a full node.
#[inline]
fn by_difference(mut fractions: impl Iterator<Item = f64>) -> i64 {
    match (fractions.next(), fractions.next()) {
        (Some(cpu), Some(memory)) if cpu < 1.0 && memory < 1.0 => ((1.0 - (cpu - memory).abs()) * 100.0) as i64,
        _ => 0,
    }
}

/// `(1 − standard deviation) × 100`: 50–100, since fractions are capped at 1.
#[inline]
fn by_deviation(fractions: impl Iterator<Item = f64> + Clone) -> i64 {
    let fractions = fractions.map(|fraction| if fraction > 1.0 { 1.0 } else { fraction });
    let mut first = fractions.clone();
    let deviation = match (first.next(), first.next(), first.next()) {
        (Some(a), Some(b), None) => ((a - b) / 2.0).abs(),
        (_, _, Some(_)) => {
            let count = fractions.clone().count() as f64;
            let mean = fractions.clone().sum::<f64>() / count;
            (fractions.map(|fraction| (fraction - mean) * (fraction - mean)).sum::<f64>() / count).sqrt()
        }
        _ => 0.0,
    };
    ((1.0 - deviation) * 100.0) as i64
}
