//! Pods whose template sets `nodeName`. No scheduler sees them: each is on that node from the
//! start. If the node will not have it, its controller makes another, for ever.

use crate::chooser::Chooser;
use crate::model::{Effect, NodeId, Time};
use crate::simulate::pod::{PodStatus, TrackedPod};
use crate::simulate::world::World;
use crate::simulate::{Event, Observer, Removal, fingerprint};

/// Places the pod at the head of the queue.
#[inline(never)]
pub fn place(
    world: &mut World,
    node: NodeId,
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) {
    let index = world.state.queue_head;
    let pod = world.state.pods[index];
    let refusal = refusal(world, &pod, node);
    if refusal.is_some()
        && !world.state.rounds.have_ended()
        && let Some(ending) = world.state.rounds.begin(fingerprint::of_layout(world))
    {
        world.state.ending = world.state.ending.max(ending);
    }
    if !world.is_present(node) || refusal.is_some() && world.state.rounds.have_ended() {
        world.state.pods[index].status = PodStatus::Parked;
        world.state.any_parked = true;
        return;
    }
    world.bind(index, node, observer);
    if let Some(why) = refusal {
        world.evict(index, why, chooser, observer);
        // It never started, so it has nothing to stop.
        world.state.set_due(index, Time::GONE);
        observer.event(world.state.now, Event::Gone(pod.name));
        world.sweep();
    }
}

fn refusal(world: &mut World, pod: &TrackedPod, node: NodeId) -> Option<Removal> {
    let spec = world.spec(pod);
    let mut taints = world.node(node).taints.iter();
    if let Some(taint) = taints.find(|one| one.effect == Effect::NoExecute && !spec.tolerates(one))
    {
        return Some(Removal::Untolerated(taint.key));
    }
    let class = world.state.offer(pod).class;
    (!world.scheduler.kubelet_admits(class, node)).then_some(Removal::NotAdmitted)
}
