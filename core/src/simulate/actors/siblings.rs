//! The other Deployments of a group, which roll out beside the workload when one apply changes them
//! all.
//!
//! Their ReplicaSets are brought to size at once, so the pods themselves are all the state needed.

use super::{Actor, victims};
use crate::chooser::Chooser;
use crate::cluster::ClassId;
use crate::controller::deployment::{self, ReplicaSet};
use crate::model::{Case, OwnerKind, Sibling, Step, Time};
use crate::simulate::pod::TrackedPod;
use crate::simulate::world::World;
use crate::simulate::{Observer, PodName, Removal};

pub struct Siblings;

impl Siblings {
    /// Starts to follow their pods.
    pub fn start(world: &mut World) {
        let case = world.case;
        for sibling in &case.workload.group.siblings {
            for (index, pod) in (0..).zip(&case.cluster.pods) {
                let name = PodName::Resident { spec: pod.spec, index };
                if pod.node.is_some() && !pod.terminating && owns(case, sibling, name) {
                    world.promote(index);
                }
            }
        }
    }
}

impl Actor for Siblings {
    #[inline]
    fn due(world: &mut World) -> Option<Time> {
        if world.case.workload.group.siblings.is_empty() {
            return None;
        }
        resizes(world).next().map(|_| world.state.now)
    }

    fn act(world: &mut World, at: Time, chooser: &mut impl Chooser, observer: &mut impl Observer) {
        let resizes: Vec<_> = resizes(world).collect();
        let Resize { sibling, new_class, example, sets: [old, new] } =
            resizes[chooser.pick(resizes.len())];
        for _ in new.active..new.wanted {
            world.state.add(TrackedPod::new(example, new_class, chooser.uid(), at));
        }
        let case = world.case;
        for (set, is_new) in [(old, false), (new, true)] {
            let surplus = set.active.saturating_sub(set.wanted) as usize;
            if surplus == 0 {
                continue;
            }
            let in_family = |pod: &TrackedPod| owns(case, sibling, pod.name);
            victims::list(world, |pod| in_family(pod) && (pod.class == new_class) == is_new);
            victims::choose(world, in_family, surplus, chooser);
            for place in 0..surplus {
                let index = world.buffers.candidates[place];
                world.delete(index, Removal::Surplus(None), observer);
            }
            world.sweep();
        }
    }
}

/// What one sibling's controller wants next.
#[derive(Clone, Copy)]
struct Resize<'a> {
    sibling: &'a Sibling,
    new_class: ClassId,
    /// New pods go by the name of an old one, as replacements do.
    example: PodName,
    /// Old and new.
    sets: [ReplicaSet; 2],
}

fn resizes<'a>(world: &World<'a>) -> impl Iterator<Item = Resize<'a>> {
    let case = world.case;
    let has_begun = case.steps[..world.state.steps_begun].contains(&Step::Rollout);
    let siblings = if has_begun { &case.workload.group.siblings[..] } else { &[] };
    siblings.iter().enumerate().filter_map(move |(index, sibling)| {
        let new_class = world.setting.sibling_class(index);
        let mut sets = [ReplicaSet::default(); 2];
        for pod in world.state.pods.iter().filter(|pod| owns(case, sibling, pod.name)) {
            let set = &mut sets[usize::from(pod.class == new_class)];
            if pod.is_terminating() {
                set.terminating += u32::from(pod.due != Time::NEVER);
            } else {
                set.wanted += 1;
                set.active += 1;
                set.available += u32::from(pod.is_ready());
            }
        }
        if !deployment::sync(&mut sets, sibling.strategy, sibling.replicas) {
            return None;
        }
        let promoted = world.state.promoted.iter();
        let mut names = promoted.map(|&index| PodName::Resident {
            spec: case.cluster.pods[index as usize].spec,
            index,
        });
        let example = names.find(|&name| owns(case, sibling, name))?;
        Some(Resize { sibling, new_class, example, sets })
    })
}

fn owns(case: &Case, sibling: &Sibling, pod: PodName) -> bool {
    let PodName::Resident { spec, .. } = pod else { return false };
    let spec = &case.cluster.specs[spec];
    spec.namespace == sibling.template.namespace
        && spec.owner.is_some_and(|owner| owner.kind == OwnerKind::ReplicaSet)
        && sibling.selector.matches(&spec.labels, &case.cluster.symbols)
}
