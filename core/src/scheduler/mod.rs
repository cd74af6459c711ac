//! The scheduling cycle: filter, score, and pick one of the best.
//!
//! Each class of pod has a `Plan`: what its plugins worked out once, and a `View`
//! of cached node scores. A cycle brings the view up to date, gathers the feasible nodes into
//! `Row`s, and runs the plugins over the rows. On a small cluster a row is a node. On a large one
//! it is a whole group of nodes that the plugins cannot tell apart, so the cycle does much less
//! than one pass over the nodes.

mod checkpoint;
mod constraints;
mod cycle;
mod decision;
mod extension;
mod filter;
mod kernels;
mod memo;
mod message;
mod node_set;
mod nominees;
mod plan;
mod preemption;
mod relations;
mod sampling;
mod score;
mod terms;
#[cfg(test)]
mod tests;
mod usual;
mod view;

pub use checkpoint::Checkpoint;
pub use decision::{Decision, PluginScores, Reason, SpreadCounts};
pub use nominees::{Contender, Nominee};
pub use preemption::{
    Attempt, Contest, Nomination, Obstacle, Occupancy, Occupant, Preemption, Termination,
    nominated_node,
};
pub(crate) use relations::Relations;
pub use sampling::nodes_to_find;

use crate::cluster::{Blueprint, ClassId, Cluster, NodeList, NodeState, NodeTable};
use crate::cluster::{PodChange, Stage, TopologyId};
use crate::index::{Pool, refill};
use crate::model::{NodeId, Snapshot, Sym};
use crate::rules::Rules;
use checkpoint::{Undo, UndoLog};
use memo::Memo;
use plan::{Plan, Setup};
use sampling::SearchOrder;
use usual::Percentages;

/// One feasible node, or several that only their cached scores tell apart.
#[derive(Clone, Copy, Debug)]
struct Row {
    /// Any of them: the plugins read this one.
    node: NodeId,
    /// How many they are, if any plugin reads that.
    nodes: u32,
    /// The highest of their cells in the view.
    cell: u32,
    /// How many have that cell, or zero until they are counted.
    ties: u32,
    /// The running plugin's score: raw at first, then 0–100.
    score: i64,
    total: u32,
}

/// A pod that asks for a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offer {
    pub class: ClassId,
    /// For a pod of a simulated StatefulSet.
    pub volumes: Option<VolumeTie>,
}

/// What its own claims ask of a pod's node, beyond what its class does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VolumeTie {
    Zone(Sym),
    /// Those of this ordinal, or with `None`, of one whose claims are all unbound.
    Claims(Option<u32>),
}

impl From<ClassId> for Offer {
    fn from(class: ClassId) -> Offer {
        Offer { class, volumes: None }
    }
}

/// Load it again and again: it keeps its buffers, and a cycle allocates nothing.
#[derive(Debug, Default)]
pub struct Scheduler {
    rules: Rules,
    cluster: Cluster,
    plans: Pool<Plan>,
    /// Each offered class' position in `plans`.
    plan_of: Vec<usize>,
    zones: TopologyId,
    order: SearchOrder,
    rows: Vec<Row>,
    percentages: Percentages,
    scratch: score::Scratch,
    undo: UndoLog,
    memo: Memo,
}

impl Scheduler {
    /// Starts on empty nodes. The snapshot gives the Services, controllers and namespaces, but not
    /// the pods.
    pub fn load(
        &mut self,
        snapshot: &Snapshot,
        nodes: NodeList,
        blueprints: &[Blueprint],
        rules: &Rules,
    ) {
        debug_assert!(!self.undo.is_open(), "a checkpoint was never rolled back");
        self.memo.stop();
        self.rules.clone_from(rules);
        self.cluster.load(nodes, blueprints, rules);
        self.zones = self.cluster.topologies.by_label(snapshot.zone_key(), nodes);
        self.order.load(&mut self.cluster, nodes);
        self.percentages.invalidate();
        self.plans.clear();
        refill(&mut self.plan_of, blueprints.len(), usize::MAX);
        for (index, own) in blueprints.iter().enumerate().filter(|(_, blueprint)| blueprint.offered)
        {
            self.plan_of[index] = self.plans.len();
            let class = ClassId::new(index);
            let zones = self.zones;
            let setup = Setup { snapshot, nodes, blueprints, class, own, zones, rules };
            self.plans.grow().load(&setup, &mut self.cluster);
        }
    }

    /// Loads a snapshot with its bound pods. Class `i` is spec `i`; those of unbound pods can be
    /// offered.
    pub fn load_snapshot(&mut self, snapshot: &Snapshot, rules: &Rules) {
        let mut blueprints: Vec<_> =
            snapshot.specs.iter().map(|spec| Blueprint::new(spec, false)).collect();
        for pod in snapshot.pods.iter().filter(|pod| pod.node.is_none()) {
            blueprints[pod.spec.index()].offered = true;
        }
        self.load(snapshot, NodeList { listed: &snapshot.nodes, spare: &[] }, &blueprints, rules);
        for pod in &snapshot.pods {
            if let Some(node) = pod.node {
                self.shift(pod.spec.into(), node, Stage::Absent, Stage::bound(pod.terminating));
            }
        }
    }

    /// From now until it is loaded again, if the cluster is small. The caller may then neither
    /// preempt nor read [`Scheduler::node_table`].
    pub(crate) fn remember_cycles(&mut self) {
        let is_grouped = self.plans.iter().any(|plan| plan.view.is_grouped());
        if Memo::suits(&self.cluster) && !is_grouped && self.rules.canary.is_none() {
            self.memo.start(&self.cluster, &self.plans);
        }
    }

    /// Binds, deletes or removes a pod.
    #[inline(always)]
    pub fn shift(&mut self, class: ClassId, node: NodeId, from: Stage, to: Stage) {
        self.undo.note(Undo::Shift { class, node, from: to, to: from });
        let change = PodChange::between(from, to);
        if self.memo.is_on() {
            self.memo.note_pods(class, node, change);
        } else {
            self.cluster.change_pods(class, node, change, &self.rules);
        }
    }

    pub fn node_state(&self, node: NodeId) -> NodeState {
        self.cluster.nodes.states[node.index()]
    }

    pub fn set_node_state(&mut self, node: NodeId, state: NodeState) {
        let nodes = &mut self.cluster.nodes;
        let before = std::mem::replace(&mut nodes.states[node.index()], state);
        if before == state {
            return;
        }
        self.undo.note(Undo::SetNodeState(node, before));
        self.memo.note_node(node, before, state);
        nodes.present = nodes.present + usize::from(state.present) - usize::from(before.present);
        for plan in self.plans.iter_mut() {
            plan.node_changed(
                node,
                before.present != state.present,
                &mut self.cluster,
                &self.rules,
            );
        }
        self.cluster.touch(node);
    }

    /// Whether a search can stop before it has seen every node.
    pub fn samples(&self) -> bool {
        self.wanted() < self.cluster.nodes.present
    }

    /// Where in the node list the next search starts.
    pub fn search_start(&self) -> usize {
        self.order.start
    }

    pub fn set_search_start(&mut self, position: usize) {
        self.order.start = position % self.cluster.nodes.len().max(1);
    }

    /// Whether the class was loaded as one whose pods ask for a node.
    pub fn can_offer(&self, class: ClassId) -> bool {
        self.plan_of[class.index()] != usize::MAX
    }

    /// Whether affinity, taints and cordons let a class on a node.
    pub fn allows(&self, class: ClassId, node: NodeId) -> bool {
        self.plans[self.plan_of[class.index()]].nodes[node.index()].allowed
    }

    /// Whether every filter lets a pod on a node.
    pub fn accepts(&mut self, offer: Offer, node: NodeId) -> bool {
        self.prepare(offer.class);
        let plan = &self.plans[self.plan_of[offer.class.index()]];
        plan.view.fits(self.order.position(node))
            && plan.gate(offer, &self.cluster, &self.rules).admits(node)
    }

    /// Whether a node's kubelet would run a pod. It checks resources, ports and node affinity.
    pub(crate) fn kubelet_admits(&mut self, class: ClassId, node: NodeId) -> bool {
        self.prepare(class);
        let plan = &self.plans[self.plan_of[class.index()]];
        plan.nodes[node.index()].selected
            && plan.fit.pass(&self.cluster.nodes, node)
            && plan.ports.is_none_or(|ports| filter::node_ports::free(ports, &self.cluster, node))
    }

    /// With what the pods on each node request.
    pub(crate) fn node_table(&self) -> &NodeTable {
        debug_assert!(!self.memo.is_on(), "the table lags behind the memo");
        &self.cluster.nodes
    }

    pub(crate) fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    pub(crate) fn cluster_mut(&mut self) -> &mut Cluster {
        &mut self.cluster
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.rules
    }

    pub(crate) fn zones(&self) -> TopologyId {
        self.zones
    }

    fn wanted(&self) -> usize {
        nodes_to_find(self.cluster.nodes.present, self.rules.profile.percentage_of_nodes)
    }

    /// Brings the tables, and a class' plan, up to date.
    #[inline(always)]
    fn prepare(&mut self, class: ClassId) {
        self.memo.catch_up(&mut self.cluster, &self.rules);
        let plan = &mut self.plans[self.plan_of[class.index()]];
        plan.prepare(&mut self.cluster, &self.order, &self.rules, &mut self.percentages);
    }
}
