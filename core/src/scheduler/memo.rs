//! Runs of one case on a small cluster meet the same few layouts again and again, so the best nodes
//! of each cycle are remembered.
//!
//! A cycle is known by a hash of all that it reads. While the memo answers, nothing reads the
//! cluster's tables, so the pods that come and go wait in a backlog, where most cancel out.

use super::node_set::NodeSet;
use super::plan::Plan;
use super::{Offer, VolumeTie};
use crate::chooser::{hash, mix};
use crate::cluster::{ClassId, Cluster, Footprint, NodeState, PodChange};
use crate::index::refill;
use crate::model::NodeId;
use crate::rules::Rules;

/// A key costs a little for each class.
const MAX_CLASSES: usize = 32;
/// A cycle has one place among so many, where it takes that of any other.
const PLACES: usize = 1 << 12;

static NODE_HASHES: [u64; NodeSet::CAPACITY] = {
    let mut hashes = [0; NodeSet::CAPACITY];
    let mut node = 0;
    while node < hashes.len() {
        hashes[node] = mix(node as u64);
        node += 1;
    }
    hashes
};

/// The hash of what a cycle reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct CycleKey(u64);

impl CycleKey {
    /// True for about one key in `period`.
    pub fn is_one_in(self, period: u64) -> bool {
        mix(self.0).is_multiple_of(period)
    }

    #[inline]
    fn place(self) -> usize {
        (self.0 >> 32) as usize % PLACES
    }
}

/// The pods of one class.
#[derive(Clone, Copy, Debug, Default)]
struct ClassLayout {
    /// The sum of the hashes of the nodes of those that hold resources.
    holding: u64,
    /// The same for those that are live.
    live: u64,
    /// Where the backlog has any.
    changed: NodeSet,
}

#[derive(Debug, Default)]
pub(super) struct Memo {
    is_on: bool,
    /// One for each plan, which no earlier plan had. So no cycle need ever be forgotten.
    salts: Vec<u64>,
    plans_so_far: u64,
    /// The sum of the hashes of the nodes' states.
    node_states: u64,
    classes: Vec<ClassLayout>,
    /// No pod of a class before this one has come or gone.
    first_moved: usize,
    /// For each plan, one for each class.
    footprints: Vec<Footprint>,
    /// For each class, one for each node that there could be. It is empty between cases.
    backlog: Vec<[PodChange; NodeSet::CAPACITY]>,
    cycles: Vec<(CycleKey, NodeSet)>,
}

impl Memo {
    pub fn suits(cluster: &Cluster) -> bool {
        cluster.nodes.len() <= NodeSet::CAPACITY && cluster.class_ids().count() <= MAX_CLASSES
    }

    pub fn start(&mut self, cluster: &Cluster, plans: &[Plan]) {
        self.is_on = true;
        self.node_states = 0;
        refill(&mut self.classes, cluster.class_ids().count(), ClassLayout::default());
        self.first_moved = self.classes.len();
        self.footprints.clear();
        self.salts.clear();
        for plan in plans {
            self.plans_so_far += 1;
            self.salts.push(mix(!self.plans_so_far));
            let footprint = |class| cluster.footprint(class, plan.tallies.clone());
            self.footprints.extend(cluster.class_ids().map(footprint));
        }
        self.backlog.resize(MAX_CLASSES, [PodChange::default(); NodeSet::CAPACITY]);
        self.cycles.resize(PLACES, Default::default());
    }

    /// Drops the backlog, as the tables are about to be loaded anew.
    pub fn stop(&mut self) {
        self.is_on = false;
        self.drain(|_, _, _| {});
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    /// Puts a change in the backlog.
    #[inline(always)]
    pub fn note_pods(&mut self, class: ClassId, node: NodeId, change: PodChange) {
        let of_node = NODE_HASHES[node.index()];
        let layout = &mut self.classes[class.index()];
        layout.holding = layout.holding.wrapping_add(of_node.wrapping_mul(change.holding as u64));
        layout.live = layout.live.wrapping_add(of_node.wrapping_mul(change.live as u64));
        layout.changed.insert(node);
        self.first_moved = self.first_moved.min(class.index());
        self.backlog[class.index()][node.index()] += change;
    }

    pub fn note_node(&mut self, node: NodeId, from: NodeState, to: NodeState) {
        self.node_states = self.node_states.wrapping_add(hash((node, to)));
        self.node_states = self.node_states.wrapping_sub(hash((node, from)));
    }

    /// Brings the tables up to date.
    #[inline]
    pub fn catch_up(&mut self, cluster: &mut Cluster, rules: &Rules) {
        if self.is_on {
            self.drain(|class, node, change| cluster.change_pods(class, node, change, rules));
        }
    }

    #[inline(never)]
    fn drain(&mut self, mut apply: impl FnMut(ClassId, NodeId, PodChange)) {
        for (class, layout) in self.classes.iter_mut().enumerate().skip(self.first_moved) {
            for node in std::mem::take(&mut layout.changed) {
                let change = std::mem::take(&mut self.backlog[class][node.index()]);
                if change != PodChange::default() {
                    apply(ClassId::new(class), node, change);
                }
            }
        }
    }

    /// `plan` is the place of the offer's plan. `None` where the cycle reads what no key covers.
    #[inline(always)]
    pub fn key(&self, offer: Offer, plan: usize) -> Option<CycleKey> {
        if !self.is_on {
            return None;
        }
        let zone = match offer.volumes {
            None => None,
            Some(VolumeTie::Zone(zone)) => Some(zone),
            Some(VolumeTie::Claims(_)) => return None,
        };
        let mut sum = self.node_states.wrapping_add(self.salts[plan]);
        let footprints = &self.footprints[plan * self.classes.len() + self.first_moved..];
        for (layout, footprint) in self.classes[self.first_moved..].iter().zip(footprints) {
            sum = sum.wrapping_add(layout.holding.wrapping_mul(footprint.holding));
            sum = sum.wrapping_add(layout.live.wrapping_mul(footprint.live));
        }
        if let Some(zone) = zone {
            sum = sum.wrapping_add(hash(zone));
        }
        Some(CycleKey(sum))
    }

    #[inline]
    pub fn recall(&self, key: CycleKey) -> Option<NodeSet> {
        let (known, best) = self.cycles[key.place()];
        (known == key).then_some(best)
    }

    #[inline]
    pub fn remember(&mut self, key: CycleKey, best: NodeSet) {
        self.cycles[key.place()] = (key, best);
    }
}
