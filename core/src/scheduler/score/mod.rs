//! The score plugins, one a file, under upstream's names. Each gives 0–100, which the cycle weighs
//! and adds.
//!
//! Resources and images depend on the node alone, so views cache them. The others are normalised
//! over the feasible nodes, and run on the rows of each cycle.

pub mod balanced_allocation;
pub mod image_locality;
pub mod inter_pod_affinity;
pub mod node_affinity;
pub mod node_resources_fit;
pub mod pod_topology_spread;
pub mod selector_spread;
pub mod taint_toleration;

use smallvec::SmallVec;

use super::Row;
use super::plan::{Fixed, Plan, Setup};
use super::view::{Reading, SCORE_MASK};
use crate::cluster::{Cluster, ColumnId, NodeTable, Requests};
use crate::model::{NodeId, Sym};
use crate::release::Quirk;
use crate::rules::{Rules, Scorer};

pub use crate::plugin::MAX_NODE_SCORE as MAX_SCORE;

/// The plugins whose scores views cache.
pub const LOCAL: [Scorer; 3] =
    [Scorer::NodeResourcesFit, Scorer::BalancedAllocation, Scorer::ImageLocality];

/// What a plugin did with the rows.
#[derive(Clone, Copy, Debug)]
pub enum Scored {
    /// Each row has its score.
    Rows,
    /// Every node gets this.
    Flat(i64),
    Skipped,
}

/// Hears each plugin's scores. The unit type hears nothing, and costs nothing.
pub trait Listener {
    fn scored(&mut self, _scorer: Scorer, _scored: Scored, _rows: &[Row]) {}
}

impl Listener for () {}

#[derive(Debug, Default)]
pub struct Scratch {
    /// A number for each domain.
    pub domains: Vec<i64>,
    /// `ln(size + 2)` for each size.
    pub logarithms: Vec<f64>,
    /// A raw spread score for each row. Zero between uses.
    pub sums: Vec<f64>,
    /// A user's plugin's score for each row.
    pub raw_scores: Vec<i64>,
}

/// One resource, as a resource score reads it.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    column: ColumnId,
    /// Whether bound pods count with their floored requests.
    floored: bool,
    request: i64,
}

impl Scale {
    /// `None` for an extended resource that the pod does not request.
    fn new(
        resource: Sym,
        requests: &Requests,
        floored: bool,
        setup: &Setup,
        cluster: &mut Cluster,
    ) -> Option<Scale> {
        let request = requests.scored(resource, floored);
        let floorable = resource == Sym::CPU || resource == Sym::MEMORY;
        let always = floorable
            || resource == Sym::EPHEMERAL_STORAGE
            || setup.rules.has(Quirk::LegacyScorePlugins);
        (always || request > 0).then(|| Scale {
            column: cluster.nodes.column_for(resource, setup.nodes),
            floored: floored && floorable,
            request,
        })
    }

    /// The pod's request, if this is the given resource counted in the given way.
    pub fn request_of(&self, column: ColumnId, floored: bool) -> Option<i64> {
        ((self.column, self.floored) == (column, floored)).then_some(self.request)
    }

    /// What the node's pods use without this one, and its allocatable.
    #[inline(always)]
    fn read(&self, nodes: &NodeTable, node: NodeId) -> (i64, i64) {
        let column = nodes.column(self.column);
        let used = if self.floored { &nodes.floored[self.column.index()] } else { &column.used };
        (used[node.index()], column.allocatable[node.index()])
    }
}

#[derive(Debug, Default)]
pub struct Plugins {
    pub fit: node_resources_fit::Allocation,
    pub balance: balanced_allocation::Balance,
    pub images: image_locality::Images,
    pub soft: pod_topology_spread::Soft,
    siblings: selector_spread::Siblings,
    preferred: inter_pod_affinity::Preferred,
    any_soft_taint: bool,
    /// `None` for a pod with no preference; otherwise whether any node meets one.
    any_preference: Option<bool>,
}

impl Plugins {
    pub fn load(&mut self, setup: &Setup, nodes: &[Fixed], cluster: &mut Cluster) {
        self.fit.load(setup, cluster);
        self.balance.load(setup, cluster);
        self.images.load(setup, &cluster.nodes);
        self.soft.load(setup, cluster);
        self.siblings = selector_spread::Siblings::new(setup, cluster);
        self.preferred.load(setup, cluster);

        self.any_soft_taint = nodes.iter().any(|node| node.soft_taints > 0);
        self.any_preference = node_affinity::preferences(setup)
            .next()
            .map(|_| nodes.iter().any(|node| node.preference > 0));
    }

    /// Very large weights leave no room in a cell for the group.
    pub fn allows_groups(&self, rules: &Rules) -> bool {
        let highest: i64 =
            LOCAL.iter().map(|&scorer| MAX_SCORE * i64::from(rules.weight(scorer).0)).sum();
        highest < SCORE_MASK.into()
    }

    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        let mut readings: SmallVec<[Reading; 4]> = self.soft.readings().collect();
        readings.extend(self.siblings.reading());
        readings.extend(self.preferred.readings());
        readings.into_iter()
    }

    /// The unweighted scores of [`LOCAL`], where they do not skip.
    #[inline(always)]
    pub fn local_scores(&self, nodes: &NodeTable, node: NodeId, rules: &Rules) -> [Option<i64>; 3] {
        [
            Some(self.fit.score(nodes, node, rules)),
            self.balance.score(nodes, node, rules),
            Some(self.images.score(node)),
        ]
    }

    #[inline]
    pub fn local(&self, nodes: &NodeTable, node: NodeId, rules: &Rules) -> u32 {
        let scores = self.local_scores(nodes, node, rules);
        LOCAL
            .iter()
            .zip(scores)
            .map(|(&scorer, score)| rules.weight(scorer).0 * score.unwrap_or(0) as u32)
            .sum()
    }
}

/// Adds every plugin that is not cached to the rows' totals. A flat score changes no order, so only
/// the listener gets it.
#[inline]
pub fn run(
    plan: &Plan,
    cluster: &Cluster,
    rules: &Rules,
    rows: &mut [Row],
    scratch: &mut Scratch,
    listener: &mut impl Listener,
) {
    let plugins = &plan.scores;
    let mut weigh = Weigher { rules, rows, listener };
    weigh.add(Scorer::PodTopologySpread, |rows| plugins.soft.score(cluster, rules, rows, scratch));
    weigh.add(Scorer::SelectorSpread, |rows| plugins.siblings.score(cluster, rows, scratch));
    weigh.add(Scorer::TaintToleration, |rows| {
        taint_toleration::score(plugins.any_soft_taint, &plan.nodes, rows)
    });
    weigh.add(Scorer::NodeAffinity, |rows| {
        node_affinity::score(plugins.any_preference, &plan.nodes, rules, rows)
    });
    weigh.add(Scorer::InterPodAffinity, |rows| plugins.preferred.score(cluster, rules, rows));
    // Nodes' annotations and volumes' capacities are not modelled, so these two tell no node apart.
    weigh.add(Scorer::NodePreferAvoidPods, |_| Scored::Flat(MAX_SCORE));
    weigh.add(Scorer::VolumeBinding, |_| Scored::Flat(0));
    if let Some(extension) = &plan.extension {
        weigh
            .add(Scorer::Candidate, |rows| extension.score(cluster, rows, &mut scratch.raw_scores));
    }
}

struct Weigher<'a, L> {
    rules: &'a Rules,
    rows: &'a mut [Row],
    listener: &'a mut L,
}

impl<L: Listener> Weigher<'_, L> {
    #[inline(always)]
    fn add(&mut self, scorer: Scorer, plugin: impl FnOnce(&mut [Row]) -> Scored) {
        let weight = self.rules.weight(scorer).0;
        if weight > 0 {
            let scored = plugin(self.rows);
            if matches!(scored, Scored::Rows) {
                for row in self.rows.iter_mut() {
                    row.total += weight * row.score as u32;
                }
            }
            self.listener.scored(scorer, scored, self.rows);
        }
    }
}

/// Upstream's `DefaultNormalizeScore`: a share of the highest raw score, or 0 where that is 0.
#[inline]
fn share_of_highest(rows: &mut [Row], raw: impl Fn(NodeId) -> u32) {
    let highest = rows.iter().map(|row| raw(row.node)).max().unwrap_or(0).max(1);
    for row in rows.iter_mut() {
        row.score = (MAX_SCORE as u32 * raw(row.node) / highest).into();
    }
}
