//! The Argo Rollouts controller at work.

use smallvec::SmallVec;

use super::{Actor, Kubelets, deployment};
use crate::chooser::Chooser;
use crate::controller::argo::Controller;
use crate::model::{ArgoRollout, Strategy, Time};
use crate::simulate::Observer;
use crate::simulate::state::RunState;
use crate::simulate::world::World;

fn controller<'a>(
    state: &RunState,
    rollout: &'a ArgoRollout,
    strategy: Strategy,
) -> Controller<'a> {
    Controller { rollout, strategy, replicas: state.replicas, now: state.now }
}

pub fn has_work(state: &RunState, rollout: &ArgoRollout, strategy: Strategy) -> bool {
    let mut sets = SmallVec::<[_; 4]>::from_slice(&state.sets);
    let mut progress = state.argo;
    !deployment::sets_have_their_pods(state)
        || controller(state, rollout, strategy).sync(&mut sets, &mut progress)
}

pub fn sync(
    world: &mut World,
    rollout: &ArgoRollout,
    strategy: Strategy,
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) {
    let state = &mut *world.state;
    let before = deployment::sizes(state, observer);
    if deployment::sets_have_their_pods(state) {
        controller(state, rollout, strategy).sync(&mut state.sets, &mut state.argo);
    }
    deployment::reconcile(world, &before, chooser, observer);
}

/// Ends an update's pause, or the delay after its promotion.
pub struct ArgoPause;

impl Actor for ArgoPause {
    /// Only once nothing else is due before it.
    #[inline]
    fn due(world: &mut World) -> Option<Time> {
        let resumes = world.state.argo.resumes?;
        let next_sync = world.state.load.map(|load| load.next_sync);
        let mut others = [Kubelets::due(world), next_sync].into_iter().flatten();
        others.all(|other| resumes < other).then_some(resumes)
    }

    fn act(world: &mut World, at: Time, _: &mut impl Chooser, _: &mut impl Observer) {
        let state = &mut *world.state;
        state.now = state.now.max(at);
        state.argo.resume();
        state.unsynced = true;
    }
}
