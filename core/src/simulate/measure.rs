//! Reads the world: where the pods are, how many are Pending, the skew, and what a loss would
//! leave.

use super::Ending;
use super::meters::{Blockade, Exposure, Measures, Meter, StepOutcome};
use super::pod::TrackedPod;
use super::state::RunState;
use super::usable::UsableDomains;
use super::world::{Buffers, World};
use crate::cluster::Topology;
use crate::index::refill;
use crate::model::{NodeId, Span};
use crate::rules::Filter;
use crate::scheduler::Reason;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layout {
    /// Live pods on each node that has any, in node order.
    pub nodes: Vec<(NodeId, u32)>,
    /// Pods that exist and are not bound.
    pub unbound: u32,
    pub stalled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LivePod {
    pub node: NodeId,
    pub revision: u32,
    /// A StatefulSet's ordinal.
    pub number: u32,
    pub age: Span,
}

pub(super) fn measures(world: &mut World) -> Measures {
    let mut measures = Measures::default();
    let mut updated = 0;
    world.buffers.pod_nodes.clear();
    for pod in &world.state.pods {
        if let Some(own) = pod.own()
            && let Some(node) = pod.live_on()
        {
            world.buffers.pod_nodes.push(node);
            updated += u32::from(world.is_updated(own) && world.is_wanted(own));
        }
    }
    let live = world.buffers.pod_nodes.len();
    measures.live = live as u32;
    measures.preemptions = world.state.preemptions;
    measures.loops = world.state.ending == Ending::Cycle;
    measures.pending = world.state.replicas.saturating_sub(updated);
    let mut cache = std::mem::take(&mut world.buffers.usable);
    for (key, domains) in cache.get(world).keys.iter().enumerate() {
        let Buffers { pod_nodes, by_node, .. } = &mut *world.buffers;
        pod_nodes.truncate(live);
        if let Some(Some(members)) = world.setting.members.get(key) {
            pod_nodes.extend(members.nodes(world.state, &world.case.cluster));
        }
        let topology = &world.scheduler.cluster().topologies[world.setting.measured[key]];
        measures.skews[key] = skew(pod_nodes, topology, domains, by_node);
    }
    world.buffers.usable = cache;
    measures
}

/// Of pods on these nodes. `by_slot` is zero before and after.
fn skew(
    nodes: &[NodeId],
    topology: &Topology,
    domains: &UsableDomains,
    by_slot: &mut [u32],
) -> u32 {
    let slots =
        || nodes.iter().map(|&node| topology.slot(node)).filter(|&slot| domains.slots[slot]);
    let mut occupied = 0;
    let mut most = 0;
    for slot in slots() {
        by_slot[slot] += 1;
        occupied += u32::from(by_slot[slot] == 1);
        most = most.max(by_slot[slot]);
    }
    let mut fewest = 0;
    if occupied == domains.count {
        fewest = slots().map(|slot| by_slot[slot]).min().unwrap_or(0);
    }
    for slot in slots() {
        by_slot[slot] = 0;
    }
    most - fewest
}

pub(super) fn layout(world: &World) -> Layout {
    let mut nodes: Vec<_> = world.state.pods.iter().filter_map(TrackedPod::live_on).collect();
    nodes.sort_unstable();
    Layout {
        nodes: nodes.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect(),
        unbound: unbound(world.state),
        stalled: world.is_stalled(),
    }
}

fn unbound(state: &RunState) -> u32 {
    state.pods.iter().filter(|pod| pod.own().is_some() && pod.node.is_none()).count() as u32
}

pub(super) fn live_pods(state: &RunState) -> impl Iterator<Item = LivePod> {
    state.pods.iter().filter_map(|pod| {
        Some(LivePod {
            node: pod.live_on()?,
            revision: pod.own()?.revision,
            number: pod.own()?.number,
            age: state.now - pod.created,
        })
    })
}

/// The workload's Ready pods, and the most of them that one node and one zone hold.
struct ReadyPods {
    all: u32,
    on_fullest_node: u32,
    in_fullest_zone: u32,
}

fn ready_pods(world: &mut World) -> ReadyPods {
    let zones = &world.scheduler.cluster().topologies[world.scheduler.zones()];
    let nodes =
        || world.state.pods.iter().filter(|pod| pod.is_ready()).filter_map(TrackedPod::live_on);
    let buffers = &mut *world.buffers;
    refill(&mut buffers.by_zone, zones.values.len(), 0);
    let mut ready = ReadyPods { all: 0, on_fullest_node: 0, in_fullest_zone: 0 };
    for node in nodes() {
        ready.all += 1;
        buffers.by_node[node.index()] += 1;
        ready.on_fullest_node = ready.on_fullest_node.max(buffers.by_node[node.index()]);
        if let Some(zone) = zones.domain(node) {
            buffers.by_zone[zone.index()] += 1;
            ready.in_fullest_zone = ready.in_fullest_zone.max(buffers.by_zone[zone.index()]);
        }
    }
    for node in nodes() {
        buffers.by_node[node.index()] = 0;
    }
    ready
}

/// Lets the meters see this moment. Only the loss of a Ready pod, or a new node, can make one
/// worse.
pub(super) fn read_meters(world: &mut World) {
    let ready = ready_pods(world);
    let nodes = world.scheduler.cluster().nodes.present as u32;
    let meters = &mut world.state.meters;
    meters.note(Meter::Ready, ready.all);
    meters.note(Meter::Nodes, nodes);
    if ready.all >= 2 {
        meters.note(Meter::LeftAfterNodeLoss, ready.all - ready.on_fullest_node);
        meters.note(Meter::LeftAfterZoneLoss, ready.all - ready.in_fullest_zone);
    }
    world.state.meters_are_stale = false;
}

pub(super) fn step_outcome(world: &mut World, blocked_by: Option<Blockade>) -> StepOutcome {
    read_meters(world);
    let ready = ready_pods(world);
    let (nodes, zones) = usable_nodes_and_zones(world);
    StepOutcome {
        ending: world.state.ending,
        replicas: world.state.replicas,
        measures: measures(world),
        unbound: unbound(world.state),
        lacks_room: lacks_room(world),
        ready: ready.all,
        nodes: world.scheduler.cluster().nodes.present as u32,
        node_loss: Exposure { left: ready.all - ready.on_fullest_node, domains: nodes },
        zone_loss: Exposure { left: ready.all - ready.in_fullest_zone, domains: zones },
        blocked_by,
        meters: world.state.meters,
    }
}

fn lacks_room(world: &mut World) -> bool {
    let mut waiting = world.state.waiting();
    waiting.retain(|pod| pod.own().is_some());
    let is_full = |reason: &Reason| matches!(reason, Reason::Insufficient { .. });
    let is_never_open = |reason: &Reason| {
        use Filter::{NodeAffinity, NodeUnschedulable, TaintToleration, VolumeBinding};
        matches!(
            reason.filter(),
            NodeUnschedulable | TaintToleration | NodeAffinity | VolumeBinding
        )
    };
    for pod in &waiting {
        let decision = world.scheduler.explain(world.state.offer(pod));
        let mut open = decision
            .rejected
            .iter()
            .filter(|(_, reasons)| !reasons.iter().any(is_never_open))
            .peekable();
        if open.peek().is_none() || !open.all(|(_, reasons)| reasons.iter().any(is_full)) {
            return false;
        }
    }
    !waiting.is_empty()
}

fn usable_nodes_and_zones(world: &mut World) -> (u32, u32) {
    let mut cache = std::mem::take(&mut world.buffers.usable);
    let usable = cache.get(world);
    // Where nodes can be started, there is always another to be on.
    let nodes =
        if world.setting.slots.openable.is_empty() { usable.nodes } else { usable.nodes.max(2) };
    let counts = (nodes, usable.zones.count);
    world.buffers.usable = cache;
    counts
}
