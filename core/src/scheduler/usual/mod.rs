//! A node's cell in the usual configuration (CPU and memory alone, least allocated and balanced),
//! as code with no branch. It equals what the plugins give.
//!
//! Least allocated divides floats here, where upstream divides integers. The quotients round down
//! alike: both operands are exact below 2⁵³, and a quotient that is not whole is at least 1 /
//! allocatable from the next whole number, which is more than its rounding error of 100 × 2⁻⁵³
//! while allocatable is under 2⁴⁶.

mod estimate;
mod percentages;

pub(super) use percentages::Percentages;

use super::plan::Plan;
use super::score::Scale;
use crate::cluster::{ColumnId, NodeTable};
use crate::model::NodeId;
use crate::release::Quirk;
use crate::rules::{FitStrategy, Rules, Scorer};

const LARGEST_EXACT: i64 = 1 << 46;

/// What the pod asks of CPU or memory.
#[derive(Clone, Copy, Debug)]
struct Asks {
    /// The filter's, or `i64::MIN` where it does not look.
    needed: i64,
    balanced: i64,
    floored: i64,
}

/// CPU or memory on one node, with the pod.
struct Outcome {
    fits: bool,
    least_allocated: u32,
    /// How full the node would be, from 0 to 1.
    fullness: f64,
}

impl Asks {
    /// `None` where the scores read something else, or amounts are too large to be exact.
    fn new(
        column: ColumnId,
        needed: Option<i64>,
        scales: [&Scale; 2],
        nodes: &NodeTable,
    ) -> Option<Asks> {
        let [fit, balance] = scales;
        let is_exact = |amount| (1..LARGEST_EXACT).contains(amount);
        if !nodes.column(column).allocatable.iter().all(is_exact) {
            return None;
        }
        Some(Asks {
            needed: needed.unwrap_or(i64::MIN),
            balanced: balance.request_of(column, false)?,
            floored: fit.request_of(column, true)?,
        })
    }

    #[inline(always)]
    fn on(self, allocatable: i64, used: i64, floored: i64) -> Outcome {
        let taken = |used: i64, asked| used.wrapping_add(asked).max(0).min(allocatable);
        let free = allocatable - taken(floored, self.floored);
        Outcome {
            fits: self.needed <= allocatable.wrapping_sub(used),
            least_allocated: ((free * 100) as f64 / allocatable as f64) as u32,
            fullness: taken(used, self.balanced) as f64 / allocatable as f64,
        }
    }

    #[inline(always)]
    fn on_node(self, amounts: Amounts, node: NodeId) -> Outcome {
        let at = node.index();
        self.on(amounts.allocatable[at], amounts.used[at], amounts.floored[at])
    }
}

/// CPU or memory on every node.
#[derive(Clone, Copy)]
struct Amounts<'a> {
    allocatable: &'a [i64],
    used: &'a [i64],
    floored: &'a [i64],
}

impl Amounts<'_> {
    /// With one length for all, one bounds check serves them all.
    #[inline(always)]
    fn of(id: ColumnId, table: &NodeTable) -> Amounts<'_> {
        let nodes = table.len();
        let column = table.column(id);
        Amounts {
            allocatable: &column.allocatable[..nodes],
            used: &column.used[..nodes],
            floored: &table.floored[id.index()][..nodes],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Usual {
    cpu: Asks,
    memory: Asks,
    fit_weight: u32,
    balance_weight: u32,
}

impl Usual {
    /// `None` in any other configuration.
    pub fn of(plan: &Plan, nodes: &NodeTable, rules: &Rules) -> Option<Usual> {
        let scores = &plan.scores;
        let columns = [ColumnId::CPU, ColumnId::MEMORY, ColumnId::PODS];
        let [cpu, memory, Some(1)] = plan.fit.only_of(columns)? else { return None };
        let [(fit_cpu, 1), (fit_memory, 1)] = &scores.fit.scales[..] else { return None };
        let [balance_cpu, balance_memory] = &scores.balance.scales[..] else { return None };
        let has_usual_formulas = rules.profile.fit_strategy == FitStrategy::LeastAllocated
            && !rules.has(Quirk::BalanceByChange);
        if !has_usual_formulas || plan.ports.is_some() || !scores.images.are_idle() {
            return None;
        }
        let balance_weight = rules.weight(Scorer::BalancedAllocation).0;
        Some(Usual {
            cpu: Asks::new(ColumnId::CPU, cpu, [fit_cpu, balance_cpu], nodes)?,
            memory: Asks::new(ColumnId::MEMORY, memory, [fit_memory, balance_memory], nodes)?,
            fit_weight: rules.weight(Scorer::NodeResourcesFit).0,
            balance_weight: if scores.balance.skips { 0 } else { balance_weight },
        })
    }

    /// Gives the cell of any node that is open to the pod.
    #[inline(always)]
    pub fn scorer(&self, nodes: &NodeTable) -> impl Fn(NodeId) -> u32 {
        let cpu = Amounts::of(ColumnId::CPU, nodes);
        let memory = Amounts::of(ColumnId::MEMORY, nodes);
        let pods = nodes.column(ColumnId::PODS);
        #[inline(always)]
        move |node| {
            let cpu = self.cpu.on_node(cpu, node);
            let memory = self.memory.on_node(memory, node);
            let fits = cpu.fits & memory.fits & (pods.free(node) > 0);
            let least_allocated = (cpu.least_allocated + memory.least_allocated) / 2;
            let balance = ((1.0 - ((cpu.fullness - memory.fullness) / 2.0).abs()) * 100.0) as u32;
            let score = self.fit_weight * least_allocated + self.balance_weight * balance;
            u32::from(fits) * (score + 1)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn float_division_is_exact_on_both_sides_of_every_step() {
        for allocatable in
            (1..500).chain([3_999, 17_179_869_184, 67_492_179_968, LARGEST_EXACT - 1])
        {
            for free in (0..=100)
                .flat_map(|step| (-1..=1).map(move |offset| allocatable * step / 100 + offset))
            {
                let used = allocatable - free.clamp(0, allocatable);
                let outcome =
                    Asks { needed: 0, balanced: 0, floored: 0 }.on(allocatable, used, used);
                assert_eq!(
                    i64::from(outcome.least_allocated),
                    (allocatable - used) * 100 / allocatable
                );
            }
        }
    }
}
