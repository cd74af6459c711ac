//! PodTopologySpread's score: `ScheduleAnyway` constraints, the pod's own or the defaults.

use smallvec::SmallVec;

use super::{MAX_SCORE, Scored, Scratch};
use crate::cluster::{Cluster, Standing};
use crate::index::refill;
use crate::model::{NodeId, Strength, Sym};
use crate::release::Quirk;
use crate::rules::{Canary, Rules};
use crate::scheduler::Row;
use crate::scheduler::constraints::{self, Counted};
use crate::scheduler::plan::{Fixed, Setup};
use crate::scheduler::view::Reading;

/// Marks the raw score of a node that lacks a key.
const LEFT_OUT: i64 = -1;

#[derive(Debug, Default)]
pub struct Soft {
    constraints: SmallVec<[Counted; 2]>,
    /// Whether a node that lacks any key is left out.
    needs_all_keys: bool,
    /// Whether any node is.
    leaves_out_some: bool,
    /// Whether the hostname's count is the node's own, even where nodes share a value.
    by_node: bool,
}

impl Soft {
    pub fn load(&mut self, setup: &Setup, cluster: &mut Cluster) {
        self.constraints.clear();
        constraints::each(setup, Strength::Soft, cluster, |_, counted| {
            self.constraints.push(counted)
        });
        self.by_node = !setup.rules.has(Quirk::LinearSpreadScore);
        self.needs_all_keys = !(constraints::system_defaulted(setup)
            && setup.rules.has(Quirk::DefaultsTolerateMissingKeys));
        self.leaves_out_some = cluster.nodes.ids().any(|node| self.leaves_out(cluster, node));
    }

    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        self.constraints.iter().map(|constraint| {
            if self.by_node && constraint.key == Sym::HOSTNAME {
                Reading::Node(constraint.tally)
            } else {
                Reading::Domain(constraint.tally)
            }
        })
    }

    #[inline]
    fn leaves_out(&self, cluster: &Cluster, node: NodeId) -> bool {
        self.needs_all_keys
            && self.constraints.iter().any(|c| cluster.topology_of(c.tally).domain(node).is_none())
    }

    pub fn enrol(&self, node: NodeId, fixed: Fixed, cluster: &mut Cluster) {
        let labelled = !(self.leaves_out_some && self.leaves_out(cluster, node));
        for constraint in &self.constraints {
            let counts = labelled && constraint.includes(node, fixed, cluster);
            cluster.set_standing(
                constraint.tally,
                node,
                if counts { Standing::Counted } else { Standing::Ignored },
            );
        }
    }

    #[inline]
    pub fn score(
        &self,
        cluster: &Cluster,
        rules: &Rules,
        rows: &mut [Row],
        scratch: &mut Scratch,
    ) -> Scored {
        if self.constraints.is_empty() {
            return match (rules.has(Quirk::IdleSpreadSkips), rules.has(Quirk::IdleSpreadScoresFull))
            {
                (true, _) => Scored::Skipped,
                (false, full) => Scored::Flat(if full { MAX_SCORE } else { 0 }),
            };
        }
        for row in rows.iter_mut() {
            row.score = if self.leaves_out_some && self.leaves_out(cluster, row.node) {
                LEFT_OUT
            } else {
                0
            };
        }
        if rules.has(Quirk::LinearSpreadScore) {
            self.linear(cluster, rows);
        } else {
            self.logarithmic(cluster, rules, rows, scratch);
        }
        Scored::Rows
    }

    /// 1.18: `100 × (T − raw) / (T − low)`, with T the sum over all scored nodes. T grows with the
    /// nodes in a zone, so on a real cluster every score is close to 100.
    fn linear(&self, cluster: &Cluster, rows: &mut [Row]) {
        let mut total = 0;
        let mut low = i64::MAX;
        for row in rows.iter_mut().filter(|row| row.score != LEFT_OUT) {
            row.score =
                self.readings().map(|reading| i64::from(reading.at(cluster, row.node))).sum();
            total += row.score * i64::from(row.nodes);
            low = low.min(row.score);
        }
        if total == low {
            // Even for the nodes that were left out.
            for row in rows {
                row.score = MAX_SCORE;
            }
            return;
        }
        normalise(rows, |raw| (100.0 * ((total - raw) as f64 / (total - low) as f64)) as i64);
    }

    /// `raw = Σ (count × ln(size + 2) + (maxSkew − 1))`, then `100 × (high + low − raw) / high`.
    #[inline]
    fn logarithmic(
        &self,
        cluster: &Cluster,
        rules: &Rules,
        rows: &mut [Row],
        scratch: &mut Scratch,
    ) {
        let Scratch { domains, logarithms, sums, .. } = scratch;
        if sums.len() < rows.len() {
            sums.resize(rows.len(), 0.0);
        }
        for constraint in &self.constraints {
            let weight = logarithm(size(constraint, cluster, rows, domains), logarithms);
            let slack = f64::from(constraint.max_skew) - 1.0;
            let tally = cluster.tally(constraint.tally);
            let topology = cluster.topology_of(constraint.tally);
            let by_node = constraint.key == Sym::HOSTNAME;
            for (row, sum) in rows.iter().zip(&mut *sums) {
                if let Some(domain) = topology.domain(row.node) {
                    let count =
                        if by_node { tally.on_node(row.node) } else { tally.in_domain(domain) };
                    *sum += f64::from(count) * weight + slack;
                }
            }
        }
        // Adding a half and truncating rounds exactly here: a raw score is 0 or above a half.
        let rounds =
            rules.has(Quirk::SpreadScoreRounds) != rules.has_canary(Canary::SpreadRoundingFlipped);
        let half = if rounds { 0.5 } else { 0.0 };
        let mut low = i64::MAX;
        let mut high = 0;
        for (row, sum) in rows.iter_mut().zip(sums) {
            let raw = std::mem::take(sum);
            if row.score == LEFT_OUT {
                continue;
            }
            row.score = (raw + half) as i64;
            low = low.min(row.score);
            high = high.max(row.score);
        }
        normalise(
            rows,
            |raw| if high == 0 { MAX_SCORE } else { MAX_SCORE * (high + low - raw) / high },
        );
    }
}

#[inline]
fn normalise(rows: &mut [Row], scale: impl Fn(i64) -> i64) {
    for row in rows.iter_mut() {
        row.score = if row.score == LEFT_OUT { 0 } else { scale(row.score) }
    }
}

/// The number of domains among the scored nodes, where "no value" is one. For the hostname, of
/// nodes.
#[inline]
fn size(constraint: &Counted, cluster: &Cluster, rows: &[Row], seen: &mut Vec<i64>) -> usize {
    let topology = cluster.topology_of(constraint.tally);
    let scored = rows.iter().filter(|row| row.score != LEFT_OUT);
    let slot = |row: &Row| {
        topology
            .domain(row.node)
            .or(topology.blank)
            .map_or(topology.values.len(), |domain| domain.index())
    };
    if constraint.key == Sym::HOSTNAME {
        scored.map(|row| row.nodes as usize).sum()
    } else if topology.per_node {
        let keyless = scored.clone().any(|row| topology.domain(row.node).is_none());
        let keyed = scored.filter(|row| topology.domain(row.node).is_some());
        keyed.map(|row| row.nodes as usize).sum::<usize>() + usize::from(keyless)
    } else if topology.values.len() < 64 {
        scored.fold(0u64, |seen, row| seen | 1 << slot(row)).count_ones() as usize
    } else {
        refill(seen, topology.values.len() + 1, 0);
        scored.filter(|row| std::mem::replace(&mut seen[slot(row)], 1) == 0).count()
    }
}

#[inline]
fn logarithm(size: usize, table: &mut Vec<f64>) -> f64 {
    while table.len() <= size {
        table.push(((table.len() + 2) as f64).ln());
    }
    table[size]
}
