//! The controller of the workload under test, whichever kind it is.

use super::{Actor, Siblings};
use super::{argo, deployment, stateful_set};
use crate::chooser::Chooser;
use crate::controller::deployment::ReplicaSet;
use crate::model::{Kind, Time};
use crate::simulate::world::World;
use crate::simulate::{Observer, odds};

pub struct WorkloadController;

impl WorkloadController {
    /// A change of `spec.replicas`.
    pub fn scale(
        world: &mut World,
        replicas: u32,
        chooser: &mut impl Chooser,
        observer: &mut impl Observer,
    ) {
        let from = std::mem::replace(&mut world.state.replicas, replicas);
        world.state.unsynced = true;
        match world.case.workload.kind {
            Kind::Deployment(strategy)
                if from != replicas && world.case.workload.argo.is_none() =>
            {
                deployment::rescale(world, strategy, from, chooser, observer);
            }
            Kind::StatefulSet(_)
                if replicas < from && world.rules().switches.any_ordinal_may_go =>
            {
                stateful_set::renumber_victims(world, from, chooser);
            }
            _ => {}
        }
    }

    /// A change of the template.
    pub fn start_rollout(world: &mut World) {
        world.state.sets.push(ReplicaSet::default());
        world.state.argo.step = 0;
        world.state.unsynced = true;
    }
}

impl Actor for WorkloadController {
    #[inline(always)]
    fn due(world: &mut World) -> Option<Time> {
        if has_own_work(world) { Some(world.state.now) } else { Siblings::due(world) }
    }

    fn act(world: &mut World, at: Time, chooser: &mut impl Chooser, observer: &mut impl Observer) {
        if Siblings::due(world).is_some()
            && (!has_own_work(world) || odds::SIBLING_BEFORE_WORKLOAD.happens(chooser))
        {
            return Siblings::act(world, at, chooser, observer);
        }
        let workload = &world.case.workload;
        match (&workload.kind, &workload.argo) {
            (Kind::Deployment(_), None) => deployment::carry_out(world, chooser, observer),
            (&Kind::Deployment(strategy), Some(rollout)) => {
                argo::sync(world, rollout, strategy, chooser, observer)
            }
            (Kind::StatefulSet(set), _) => stateful_set::carry_out(world, set, chooser, observer),
        }
    }
}

#[inline(always)]
fn has_own_work(world: &mut World) -> bool {
    let workload = &world.case.workload;
    match (&workload.kind, &workload.argo) {
        (&Kind::Deployment(strategy), None) => deployment::plan(world, strategy),
        (&Kind::Deployment(strategy), Some(rollout)) => {
            argo::has_work(world.state, rollout, strategy)
        }
        (Kind::StatefulSet(set), _) => stateful_set::plan(world, set),
    }
}
