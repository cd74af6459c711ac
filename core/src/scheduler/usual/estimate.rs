//! Many nodes' cells in one vector pass, in single precision and with no division.
//!
//! Each score is a percentage that is rounded down, so an error of 10⁻⁴ changes it only where it is
//! that close to a whole number. Such a cell is marked, and then worked out exactly.

use std::ops::Range;

use multiversion::multiversion;
use prefetch_index::prefetch_index;

use super::percentages::{Buffers, DOUBT, DOUBT_IN_BITS, OFFSET, Percentages, Recent, Resource};
use super::{Asks, Usual};
use crate::index::refill;
use crate::scheduler::kernels::{self, STRIDE};
use crate::scheduler::view::SCORE_MASK;

/// In a line of the processor's cache.
const CELLS_A_LINE: usize = 16;

/// What the pod asks of CPU or memory.
#[derive(Clone, Copy)]
struct Request {
    exact: f32,
    floored: f32,
}

impl Request {
    /// `None` where the filter and the balance see different amounts.
    fn new(Asks { needed, balanced, floored }: Asks) -> Option<Request> {
        let agree = needed == balanced || (needed == i64::MIN && balanced == 0);
        agree.then_some(Request { exact: balanced as f32, floored: floored as f32 })
    }
}

/// A pod's requests, ready for the pass.
#[derive(Clone, Copy)]
pub(in crate::scheduler) struct Estimator {
    requests: [Request; 2],
    fit_weight: u32,
    balance_weight: u32,
}

impl Usual {
    pub fn estimator(&self) -> Option<Estimator> {
        Some(Estimator {
            requests: [Request::new(self.cpu)?, Request::new(self.memory)?],
            fit_weight: self.fit_weight,
            balance_weight: self.balance_weight,
        })
    }
}

impl Estimator {
    /// Writes the score in each cell, as [`SCORE_MASK`] where it is in doubt. Every node is taken to
    /// be open to the pod.
    pub fn estimate_all(self, percentages: &Percentages, cells: &mut [u32]) {
        if percentages.has_overflowed {
            for cell in cells {
                *cell |= SCORE_MASK;
            }
        } else {
            estimate(self, &percentages.resources, cells);
        }
    }

    /// The scores of these of the recent changes, with any doubt settled by `exact`, which is given
    /// a position. Meanwhile the processor fetches the `cells` that they are for.
    pub fn estimate_recent<'a>(
        self,
        recent: &Recent,
        changes: Range<usize>,
        exact: impl Fn(usize) -> u32,
        cells: &[u32],
        buffers: &'a mut Buffers,
    ) -> &'a mut [u32] {
        let Buffers { scores, doubts } = buffers;
        refill(scores, changes.len(), 0);
        estimate_while_fetching(self, &recent.resources, changes.start, scores, cells);
        kernels::list_from(scores, SCORE_MASK, SCORE_MASK, doubts);
        let positions = &recent.positions[changes];
        for doubt in doubts.drain(..) {
            scores[doubt as usize] = exact(positions[doubt as usize] as usize);
        }
        scores
    }
}

/// A percentage plus [`OFFSET`] and [`DOUBT`], as the bits of a float.
#[derive(Clone, Copy)]
struct Percent(u32);

impl Percent {
    /// What [`Percent::whole`] gives for 0%.
    const ZERO: u32 = OFFSET.to_bits() >> 16;

    #[inline(always)]
    fn whole(self) -> u32 {
        self.0 >> 16
    }

    /// Of the two whole numbers, rounded down.
    #[inline(always)]
    fn whole_mean(self, other: Percent) -> u32 {
        (self.0 & !0xffff).wrapping_add(other.0) >> 17
    }

    /// Under twice [`DOUBT_IN_BITS`] where the percentage is close to a whole number.
    #[inline(always)]
    fn fraction(self) -> i32 {
        (self.0 & 0xffff) as i32
    }
}

/// Unlike `f32::max`, this is one instruction.
#[inline(always)]
fn larger(one: f32, other: f32) -> f32 {
    if one > other { one } else { other }
}

/// CPU or memory on one node, with the pod.
struct Outcome {
    least_allocated: Percent,
    fullness: f32,
}

#[inline(always)]
fn outcome(request: Request, unit: f32, used: f32, free: f32) -> Outcome {
    let fullness = used + request.exact * unit;
    Outcome {
        least_allocated: Percent(larger(free - request.floored * unit, OFFSET + 0.5).to_bits()),
        fullness,
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
fn estimate(pod: Estimator, resources: &[Resource; 2], cells: &mut [u32]) {
    estimate_run(pod, resources, 0, cells);
}

/// Asks for a little of `wanted` at a time, as the processor drops what it has no room for.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
fn estimate_while_fetching(
    pod: Estimator,
    resources: &[Resource; 2],
    mut first: usize,
    scores: &mut [u32],
    wanted: &[u32],
) {
    let (runs, rest) = scores.as_chunks_mut::<STRIDE>();
    let mut lines = (0..wanted.len()).step_by(CELLS_A_LINE);
    let lines_a_run = lines.len().div_ceil(runs.len().max(1));
    for run in runs {
        for line in lines.by_ref().take(lines_a_run) {
            prefetch_index(wanted, line);
        }
        estimate_run(pod, resources, first, run);
        first += STRIDE;
    }
    estimate_run(pod, resources, first, rest);
}

/// One for each cell, from the `first` of the resources' nodes on.
#[inline(always)]
fn estimate_run(pod: Estimator, resources: &[Resource; 2], first: usize, cells: &mut [u32]) {
    let nodes = cells.len();
    let [cpu, memory] = resources;
    let cpus = [&cpu.unit, &cpu.used, &cpu.free].map(|column| &column[first..][..nodes]);
    let memories =
        [&memory.unit, &memory.used, &memory.free].map(|column| &column[first..][..nodes]);
    let zero = (pod.fit_weight + pod.balance_weight).wrapping_mul(Percent::ZERO);
    for at in 0..nodes {
        let cpu = outcome(pod.requests[0], cpus[0][at], cpus[1][at], cpus[2][at]);
        let memory = outcome(pod.requests[1], memories[0][at], memories[1][at], memories[2][at]);
        let imbalance = (cpu.fullness - memory.fullness).abs() * 0.5;
        let balance = Percent((100.0 + OFFSET + DOUBT - imbalance).to_bits());
        let least = [cpu.least_allocated, memory.least_allocated];
        let fit_score = pod.fit_weight.wrapping_mul(least[0].whole_mean(least[1]));
        let score = fit_score.wrapping_add(pod.balance_weight.wrapping_mul(balance.whole()));
        let fraction = least[0].fraction().min(least[1].fraction()).min(balance.fraction());
        let fullness = larger(cpu.fullness, memory.fullness);
        let is_sure = (fraction >= 2 * DOUBT_IN_BITS as i32) & (fullness < 100.0 - DOUBT);
        let if_it_fits =
            if is_sure { score.wrapping_sub(zero).wrapping_add(1) } else { SCORE_MASK };
        let may_fit = fullness < 100.0 + DOUBT;
        let score = if may_fit { if_it_fits } else { 0 };
        cells[at] = cells[at] & !SCORE_MASK | score;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chooser::{Chooser, Dice, Seed};
    use crate::cluster::{Cluster, ColumnId, NodeList};
    use crate::model::{Amount, Node, NodeId, Sym};
    use crate::scheduler::sampling::SearchOrder;

    /// Round amounts put many scores on a step, and odd ones put some just beside it.
    fn amount(dice: &mut Dice, below: i64) -> i64 {
        let round = below / 200 * dice.pick(200) as i64;
        let any = dice.pick(below as usize) as i64;
        [round, round + 1, any][dice.pick(3)]
    }

    fn cluster(dice: &mut Dice) -> (Cluster, SearchOrder) {
        let mut node = || {
            let cpu = [4000, 7910, 96_000][dice.pick(3)];
            let memory = [16 << 30, 67_492_179_968][dice.pick(2)];
            let amounts = [(Sym::CPU, cpu), (Sym::MEMORY, memory), (Sym::PODS, 10)];
            let allocatable = amounts.map(|(name, amount)| (name, Amount(amount)));
            Node { allocatable: allocatable.into_iter().collect(), ..Node::default() }
        };
        let listed: Vec<_> = (0..3000).map(|_| node()).collect();
        let nodes = NodeList { listed: &listed, spare: &[] };
        let mut cluster = Cluster::default();
        cluster.load(nodes, &[], &Default::default());
        for index in 0..listed.len() {
            let [cpu, memory] = [ColumnId::CPU, ColumnId::MEMORY]
                .map(|column| amount(dice, cluster.nodes.column(column).allocatable[index]));
            let pods = dice.pick(11) as i64;
            let holds = [(ColumnId::CPU, cpu), (ColumnId::MEMORY, memory), (ColumnId::PODS, pods)];
            let floored = [cpu + 100 * dice.pick(2) as i64, memory];
            cluster.nodes.add(NodeId::new(index), &holds, floored, 1);
        }
        let mut order = SearchOrder::default();
        order.load(&mut cluster, nodes);
        (cluster, order)
    }

    #[test]
    fn a_cell_is_exact_unless_it_is_marked() {
        let mut dice = Dice::new(Seed(1));
        let (cluster, order) = cluster(&mut dice);
        let mut percentages = Percentages::default();
        percentages.refresh(&cluster, &order);
        let mut cells = vec![0; order.nodes().len()];
        let mut marked = 0;
        for _ in 0..300 {
            let mut asks = |below| match amount(&mut dice, below) {
                0 => Asks { needed: i64::MIN, balanced: 0, floored: 100 },
                asked => Asks { needed: asked, balanced: asked, floored: asked },
            };
            let usual =
                Usual { cpu: asks(2000), memory: asks(4 << 30), fit_weight: 3, balance_weight: 1 };
            estimate(usual.estimator().unwrap(), &percentages.resources, &mut cells);
            let exact = usual.scorer(&cluster.nodes);
            for (&cell, &node) in cells.iter().zip(order.nodes()) {
                marked += usize::from(cell == SCORE_MASK);
                assert!(cell == SCORE_MASK || cell == exact(node));
            }
        }
        assert!(marked < 300 * cells.len() / 10, "{marked} cells were left to the exact code");
    }
}
