//! Nodes that come later: added by a step, or by a node autoscaler whenever one would bind a Pending pod.
//!
//! They are in the scheduler's tables from the start, as absent copies of a node of their zone.

use super::state::{Pod, Status};
use super::{Event, Observer, PodName, Simulation};
use crate::chooser::Chooser;
use crate::cluster::NodeState;
use crate::model::{Case, Effect, Node, NodeId, Step, Sym, Taint};
use crate::scheduler::{Decision, Offer};

/// The most nodes that a node autoscaler adds to one zone.
const MOST_ADDED: u32 = 500;

/// Why a pod is Pending, and whether a new node would help.
#[derive(Clone, Debug)]
pub struct Prospects {
    pub pod: PodName,
    pub decision: Decision,
    /// The zone that its volume ties it to.
    pub volume: Option<Sym>,
    /// The zones in which a new node would take it; `None` in a cluster with no zones.
    pub helped_in: Vec<Option<Sym>>,
}

/// Fills `spares`, and returns the node that each is a copy of.
pub(super) fn spare_nodes(case: &Case, one_each: bool, spares: &mut Vec<Node>) -> Vec<NodeId> {
    spares.clear();
    let added =
        case.steps.iter().filter_map(|step| if let Step::AddNode(zone) = step { Some(Some(*zone)) } else { None });
    let mut zones: Vec<_> = added.collect();
    let each = u32::from(one_each) + if case.grows { (2 * case.most_replicas()).min(MOST_ADDED) } else { 0 };
    if each > 0 {
        let mut known: Vec<_> = case.cluster.nodes.iter().map(Node::zone).collect();
        known.sort_unstable();
        known.dedup();
        zones.extend(known.iter().flat_map(|&zone| (0..each).map(move |_| zone)));
    }
    let mut models: Vec<NodeId> = Vec::new();
    for (index, &zone) in zones.iter().enumerate() {
        let same_as_last = models.last().copied().filter(|_| zones[index - 1] == zone);
        let Some(model) = same_as_last.or_else(|| model_for(case, zone)) else { break };
        spares.push(copy(case, model, zone, Sym::invented(index)));
        models.push(model);
    }
    models
}

/// A node of the zone that the workload may use, else any node of the zone, else any node at all.
fn model_for(case: &Case, zone: Option<Sym>) -> Option<NodeId> {
    let (snapshot, template) = (&case.cluster, &case.workload.template);
    let harmless = |taint: &Taint| {
        *taint == Taint::CORDON || taint.effect == Effect::PreferNoSchedule || template.tolerates(taint)
    };
    let usable =
        |node: &Node| template.node_affinity.admits(node, &snapshot.symbols) && node.taints.iter().all(harmless);
    let nodes = snapshot.nodes.iter().enumerate();
    nodes.min_by_key(|(_, node)| (node.zone() != zone, !usable(node))).map(|(index, _)| NodeId::new(index))
}

fn copy(case: &Case, model: NodeId, zone: Option<Sym>, name: Sym) -> Node {
    let nodes = &case.cluster.nodes;
    let mut node = Node { name, unschedulable: false, images: Vec::new(), ..nodes[model].clone() };
    node.taints.retain(|&taint| taint != Taint::CORDON);
    // A constrained label whose values never repeat, though some zone has several nodes, names the node.
    let shared_zone = nodes.iter().enumerate().any(|(at, a)| nodes[..at].iter().any(|b| a.zone() == b.zone()));
    let names_node = |&key: &Sym| {
        let mut values: Vec<_> = nodes.iter().filter_map(|node| node.labels.get(key)).collect();
        values.sort_unstable();
        shared_zone && values.len() > 1 && values.windows(2).all(|pair| pair[0] != pair[1])
    };
    for key in case.constraints().iter().map(|constraint| constraint.key).filter(names_node).chain([Sym::HOSTNAME]) {
        node.labels.get(key).inspect(|_| node.labels.set(key, name));
    }
    for key in [Sym::ZONE, Sym::BETA_ZONE] {
        if let Some(zone) = zone.filter(|_| key == case.cluster.zone_key() || node.labels.get(key).is_some()) {
            node.labels.set(key, zone);
        }
    }
    node
}

impl Simulation<'_> {
    /// The first spare node of each zone that has not been added yet.
    fn next_spares(&self) -> Vec<NodeId> {
        let mut next: Vec<NodeId> = Vec::new();
        for node in (self.case.cluster.nodes.len()..self.node_count()).map(NodeId::new) {
            let first = || next.iter().all(|&other| self.node(other).zone() != self.node(node).zone());
            if !self.scheduler.node_state(node).present && first() {
                next.push(node);
            }
        }
        next
    }

    fn spares_that_take(&mut self, offer: Offer) -> Vec<NodeId> {
        let mut spares = self.next_spares();
        spares.retain(|&node| {
            let absent = self.scheduler.node_state(node);
            self.scheduler.set_node_state(node, NodeState { present: true, ..absent });
            let takes = self.scheduler.accepts(offer, node);
            self.scheduler.set_node_state(node, absent);
            takes
        });
        spares
    }

    fn join(&mut self, node: NodeId, observer: &mut impl Observer) {
        self.change_node(node, |state| NodeState { present: true, ..state });
        observer.event(self.state.now, Event::NodeAdded(node));
    }

    pub(super) fn add_node(&mut self, zone: Sym, observer: &mut impl Observer) {
        let spare = self.next_spares().into_iter().find(|&node| self.node(node).zone() == Some(zone));
        spare.inspect(|&node| self.join(node, observer));
    }

    /// The first parked pod of each kind.
    fn waiting(&self) -> Vec<(Pod, Offer)> {
        let mut waiting: Vec<(Pod, Offer)> = Vec::new();
        for pod in self.state.pods.iter().filter(|pod| pod.status == Status::Parked) {
            let offer = self.state.offer(pod);
            if waiting.iter().all(|&(_, other)| other != offer) {
                waiting.push((*pod, offer));
            }
        }
        waiting
    }

    /// Adds one node, if that would bind a parked pod.
    pub(super) fn grow(&mut self, chooser: &mut impl Chooser, observer: &mut impl Observer) -> bool {
        for (_, offer) in self.waiting() {
            let spares = self.spares_that_take(offer);
            if !spares.is_empty() {
                self.join(spares[chooser.pick(spares.len())], observer);
                return true;
            }
        }
        false
    }

    /// After a run: one entry for each kind of the workload's Pending pods.
    pub fn prospects(&mut self) -> Vec<Prospects> {
        let own = self.waiting().into_iter().filter(|(pod, _)| pod.own().is_some());
        own.map(|(pod, offer)| Prospects {
            pod: pod.name,
            decision: self.scheduler.explain(offer),
            volume: offer.zone,
            helped_in: self.spares_that_take(offer).into_iter().map(|node| self.node(node).zone()).collect(),
        })
        .collect()
    }
}
