//! How full each node is, in the form that the estimates read.

use std::ops::Range;

use crate::cluster::{Cluster, ColumnId, NodeTable};
use crate::index::refill;
use crate::scheduler::sampling::SearchOrder;

/// Added to a percentage, it leaves the whole number in the high half of the float's bits, and the
/// fraction in the low half.
pub(super) const OFFSET: f32 = 128.0;
/// In units of the last bit. It is four times the most that rounding can move a percentage: six
/// steps, each of 100 × 2⁻²⁴.
pub(super) const DOUBT_IN_BITS: u32 = 10;
pub(super) const DOUBT: f32 = DOUBT_IN_BITS as f32 / (1 << 16) as f32;

/// To take in one change costs as much as a pass over so many nodes.
const NODES_A_CHANGE: usize = 3;

const COLUMNS: [ColumnId; 2] = [ColumnId::CPU, ColumnId::MEMORY];

/// CPU or memory on a list of nodes.
#[derive(Debug, Default)]
pub(super) struct Resource {
    /// One millicore or byte, as a percentage of the node.
    pub unit: Vec<f32>,
    /// At most 100, or infinite where the node has no pod slot left.
    pub used: Vec<f32>,
    /// What the least-allocated score takes to be free, plus [`OFFSET`] and [`DOUBT`].
    pub free: Vec<f32>,
}

impl Resource {
    fn columns(&mut self) -> [&mut Vec<f32>; 3] {
        [&mut self.unit, &mut self.used, &mut self.free]
    }
}

/// The nodes of the journal's latest changes, each as it was soon after. Side by side, they can be
/// estimated in one pass too.
#[derive(Debug, Default)]
pub(in crate::scheduler) struct Recent {
    pub(super) resources: [Resource; 2],
    /// In search order.
    pub positions: Vec<u32>,
    /// The place of the first in the journal.
    first: u64,
}

impl Recent {
    fn push(&mut self, position: usize, all: &[Resource; 2]) {
        self.positions.push(position as u32);
        for (resource, all) in self.resources.iter_mut().zip(all) {
            resource.unit.push(all.unit[position]);
            resource.used.push(all.used[position]);
            resource.free.push(all.free[position]);
        }
    }

    fn drop_first(&mut self, count: usize) {
        self.first += count as u64;
        self.positions.drain(..count);
        for column in self.resources.iter_mut().flat_map(Resource::columns) {
            column.drain(..count);
        }
    }
}

/// For one class' estimates of the recent changes. Kept only for their allocations.
#[derive(Debug, Default)]
pub(in crate::scheduler) struct Buffers {
    pub(super) scores: Vec<u32>,
    /// Places among the scores. Empty between uses.
    pub(super) doubts: Vec<u32>,
}

/// What follows from a node's allocatable alone.
#[derive(Clone, Copy, Debug)]
struct Scale {
    allocatable: i64,
    unit: f64,
    /// [`Resource::free`] while the node is empty.
    all_free: f64,
}

impl Scale {
    fn new(allocatable: i64) -> Scale {
        let all_free = 100.0 + f64::from(OFFSET) + f64::from(DOUBT) + bias(allocatable);
        Scale { allocatable, unit: 100.0 / allocatable as f64, all_free }
    }

    #[inline]
    fn percent(self, amount: i64) -> f64 {
        amount.min(self.allocatable) as f64 * self.unit
    }
}

/// Every class of pod shares it.
#[derive(Debug, Default)]
pub(in crate::scheduler) struct Percentages {
    /// Of every node, in search order.
    pub(super) resources: [Resource; 2],
    scales: [Vec<Scale>; 2],
    pub recent: Recent,
    pub buffers: Buffers,
    /// How much of the journal it reflects.
    seen: Option<u64>,
    /// Whether a sum of requests has ever passed what an integer holds.
    pub(super) has_overflowed: bool,
}

impl Percentages {
    pub fn invalidate(&mut self) {
        self.seen = None;
        self.has_overflowed = false;
    }

    pub fn refresh(&mut self, cluster: &Cluster, order: &SearchOrder) {
        let nodes = &cluster.nodes;
        let seen = self.seen.replace(cluster.journal.position());
        if seen.is_none() {
            self.measure_nodes(nodes, order);
        }
        let changes = seen.and_then(|seen| cluster.journal.since(seen));
        let Some(changes) = changes.filter(|changes| changes.len() < nodes.len()) else {
            self.read(nodes, order, 0..nodes.len());
            self.recent.drop_first(self.recent.positions.len());
            self.recent.first = cluster.journal.position();
            return;
        };
        let positions = changes.iter().map(|change| order.position(change.node));
        self.read(nodes, order, positions.clone());
        for position in positions {
            self.recent.push(position, &self.resources);
        }
        if self.recent.positions.len() > nodes.len() {
            self.recent.drop_first(self.recent.positions.len() - nodes.len() / 2);
        }
    }

    /// Which of the recent changes came since this place in the journal. `None` where a pass over
    /// every node is the better way.
    pub fn recent_since(&self, seen: u64) -> Option<Range<usize>> {
        let changes = seen.checked_sub(self.recent.first)? as usize..self.recent.positions.len();
        let are_few = changes.len() * NODES_A_CHANGE < self.scales[0].len();
        (are_few && !self.has_overflowed).then_some(changes)
    }

    fn measure_nodes(&mut self, nodes: &NodeTable, order: &SearchOrder) {
        for ((resource, scales), id) in self.resources.iter_mut().zip(&mut self.scales).zip(COLUMNS)
        {
            let allocatable = &nodes.column(id).allocatable;
            scales.clear();
            scales.extend(order.nodes().iter().map(|node| Scale::new(allocatable[node.index()])));
            resource.unit.clear();
            resource.unit.extend(scales.iter().map(|scale| scale.unit as f32));
            refill(&mut resource.used, nodes.len(), 0.0);
            refill(&mut resource.free, nodes.len(), 0.0);
        }
    }

    #[inline]
    fn read(
        &mut self,
        nodes: &NodeTable,
        order: &SearchOrder,
        positions: impl Iterator<Item = usize> + Clone,
    ) {
        let pods = nodes.column(ColumnId::PODS);
        for ((resource, scales), id) in self.resources.iter_mut().zip(&self.scales).zip(COLUMNS) {
            let all_used = &nodes.column(id).used[..];
            let all_floored = &nodes.floored[id.index()][..];
            for position in positions.clone() {
                let node = order.node(position);
                let scale = scales[position];
                let used = all_used[node.index()];
                let floored = all_floored[node.index()];
                self.has_overflowed |= (used | floored) < 0;
                resource.used[position] =
                    if pods.free(node) > 0 { scale.percent(used) as f32 } else { f32::INFINITY };
                resource.free[position] = (scale.all_free - scale.percent(floored)) as f32;
            }
        }
    }
}

/// Round amounts are often exactly on a whole percentage. Where no amount can be just below one, a
/// little is added, which takes them out of doubt.
fn bias(allocatable: i64) -> f64 {
    let common_factor = [100, 10].into_iter().find(|factor| allocatable % factor == 0).unwrap_or(1);
    let doubt = f64::from(DOUBT);
    let is_coarse = common_factor as f64 >= 4.0 * doubt * allocatable as f64;
    if is_coarse { 2.0 * doubt } else { 0.0 }
}
