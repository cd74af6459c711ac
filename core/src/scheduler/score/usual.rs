//! The two resource scores in their usual configuration, as straight-line code over borrowed columns.
//!
//! Least allocated divides floats here, where upstream divides integers. The quotients round down alike: both
//! operands are exact below 2⁵³, and a quotient that is not whole is at least 1 / allocatable from the next whole
//! number, which is more than its rounding error of 100 × 2⁻⁵³ while allocatable is under 2⁴⁶.

use super::{Plugins, Scale};
use crate::cluster::{ColumnId, NodeTable};
use crate::model::NodeId;
use crate::release::Quirk;
use crate::rules::{FitStrategy, Rules, Scorer};

const LARGEST_EXACT: i64 = 1 << 46;

/// CPU or memory.
#[derive(Clone, Copy)]
struct Resource<'a> {
    allocatable: &'a [i64],
    used: &'a [i64],
    floored: &'a [i64],
    request: i64,
    floored_request: i64,
}

impl Resource<'_> {
    /// The least-allocated score, and how full it would be.
    #[inline(always)]
    fn read(&self, node: usize) -> (u32, f64) {
        let allocatable = self.allocatable[node];
        let free = (allocatable - self.floored[node].wrapping_add(self.floored_request).max(0)).max(0);
        let fraction = self.used[node].wrapping_add(self.request).max(0) as f64 / allocatable as f64;
        (((free * 100) as f64 / allocatable as f64) as u32, if fraction > 1.0 { 1.0 } else { fraction })
    }
}

pub struct Usual<'a> {
    resources: [Resource<'a>; 2],
    fit_weight: u32,
    balance_weight: u32,
}

/// The requests of CPU and memory, exact and floored, where the usual formulas apply.
pub type Requested = [(i64, i64); 2];

pub fn applies(plugins: &Plugins, nodes: &NodeTable, rules: &Rules) -> Option<Requested> {
    let ([(fit_cpu, 1), (fit_memory, 1)], [cpu, memory]) = (&plugins.fit.scales[..], &plugins.balance.scales[..])
    else {
        return None;
    };
    let is = |scale: &Scale, column, floored| (scale.column, scale.floored) == (column, floored);
    let exact = |column| nodes.column(column).allocatable.iter().all(|amount| (1..LARGEST_EXACT).contains(amount));
    let usual = [(fit_cpu, cpu, ColumnId::CPU), (fit_memory, memory, ColumnId::MEMORY)]
        .into_iter()
        .all(|(fit, balance, column)| is(fit, column, true) && is(balance, column, false) && exact(column));
    let formulas = rules.profile.fit_strategy == FitStrategy::LeastAllocated
        && !rules.has(Quirk::BalanceByDifference)
        && !rules.has(Quirk::BalanceByChange);
    (usual && formulas && plugins.images.are_idle())
        .then_some([(cpu.request, fit_cpu.request), (memory.request, fit_memory.request)])
}

impl<'a> Usual<'a> {
    #[inline(always)]
    pub fn new(plugins: &Plugins, nodes: &'a NodeTable, rules: &Rules) -> Option<Usual<'a>> {
        let resource = |id: ColumnId, (request, floored_request)| {
            let column = nodes.column(id);
            let (allocatable, used, floored) =
                (&column.allocatable[..], &column.used[..], &nodes.floored[id.index()][..]);
            Resource { allocatable, used, floored, request, floored_request }
        };
        let [cpu, memory] = plugins.usual?;
        Some(Usual {
            resources: [resource(ColumnId::CPU, cpu), resource(ColumnId::MEMORY, memory)],
            fit_weight: rules.weight(Scorer::NodeResourcesFit).0,
            balance_weight: if plugins.balance.skips { 0 } else { rules.weight(Scorer::BalancedAllocation).0 },
        })
    }

    /// Equal to [`Plugins::local`].
    #[inline(always)]
    pub fn score(&self, node: NodeId) -> u32 {
        let (cpu, memory) = (self.resources[0].read(node.index()), self.resources[1].read(node.index()));
        let balance = ((1.0 - ((cpu.1 - memory.1) / 2.0).abs()) * 100.0) as u32;
        self.fit_weight * ((cpu.0 + memory.0) / 2) + self.balance_weight * balance
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn float_division_is_exact_on_both_sides_of_every_step() {
        for allocatable in (1..500).chain([3_999, 17_179_869_184, 67_492_179_968, LARGEST_EXACT - 1]) {
            for free in (0..=100).flat_map(|step| (-1..=1).map(move |offset| allocatable * step / 100 + offset)) {
                let (all, used) = ([allocatable], [allocatable - free.clamp(0, allocatable)]);
                let resource =
                    Resource { allocatable: &all, used: &used, floored: &used, request: 0, floored_request: 0 };
                assert_eq!(i64::from(resource.read(0).0), (allocatable - used[0]) * 100 / allocatable);
            }
        }
    }
}
