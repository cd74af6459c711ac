//! During a load step the workload's autoscalers sync every 15 seconds, on a load that its Ready
//! pods share equally. Its last value holds through the steps that follow, and they sync there too.

use super::Actor;
use super::kubelets::Kubelets;
use super::workload::WorkloadController;
use crate::chooser::Chooser;
use crate::controller::autoscaler::{Controller, SYNC_PERIOD, Sync};
use crate::controller::metric::{self, Calculator, Failure, Proposal, Reading, Sample};
use crate::model::{Curve, Demand, Metric, Milli, RolloutStyle, Source, Span, Step, Time};
use crate::simulate::pod::OwnPod;
use crate::simulate::state::{LoadRun, RunState};
use crate::simulate::world::World;
use crate::simulate::{Ending, Event, Observer};

/// Autoscalers that still go up and down this long after the last point and their windows always
/// will.
const PATIENCE: Span = Span::seconds(1800);
/// A slow rollout, or a slow rate policy, is followed for this long.
const HORIZON: Span = Span::seconds(24 * 3600);

pub struct Autoscalers;

impl Autoscalers {
    pub fn start(world: &mut World) {
        let state = &mut *world.state;
        for memory in &mut state.memories {
            memory.clear();
        }
        state.last_scaled = [None; 2];
        let step = state.steps_begun - 1;
        state.load = Some(LoadRun { step, began: state.now, next_sync: state.now });
    }

    /// Lets them sync during the step that has just begun, if an earlier load still holds.
    pub fn resume(world: &mut World) {
        let Some((step, curve)) = world.case.load_before(world.state.steps_begun) else { return };
        if cannot_move(world, curve) {
            return;
        }
        let state = &mut *world.state;
        // A step begins, on average, halfway between two syncs.
        let half_period = Span::seconds(SYNC_PERIOD.whole_seconds() / 2);
        for memory in &mut state.memories {
            memory.repeat_last_proposal(state.now + Span(half_period.0 - SYNC_PERIOD.0));
        }
        state.last_scaled = [None; 2];
        let began = state.now + Span(-curve.length().0);
        state.load = Some(LoadRun { step, began, next_sync: state.now + half_period });
    }
}

/// Whether no sync could change the count, however many pods are Ready: it is at the minimum, which
/// is enough for the load's last value. Skipping those syncs keeps a hunt fast.
fn cannot_move(world: &World, curve: &Curve) -> bool {
    let workload = &world.case.workload;
    let replicas = world.state.replicas;
    let is_enough = |metric: &Metric| {
        let request = metric::request(metric, &workload.template, world.rules());
        let Some(total) = curve.demand(curve.length(), metric, request) else { return true };
        let capacity = Demand::Pods(Milli(1000 * i64::from(replicas))).total(metric, request);
        metric.source != Source::Shared && capacity.is_none_or(|capacity| total <= capacity)
    };
    workload
        .autoscalers
        .iter()
        .all(|autoscaler| autoscaler.min == replicas && autoscaler.metrics.iter().all(is_enough))
}

impl Actor for Autoscalers {
    #[inline]
    fn due(world: &mut World) -> Option<Time> {
        world.state.load.map(|load| load.next_sync)
    }

    fn act(world: &mut World, at: Time, chooser: &mut impl Chooser, observer: &mut impl Observer) {
        let case = world.case;
        let Some(LoadRun { step, began, .. }) = world.state.load else { return };
        let Step::Load(curve) = &case.steps[step] else { return };
        world.state.now = world.state.now.max(at);
        let mut settled = Kubelets::due(world).is_none() && world.state.argo.resumes.is_none();
        let mut memory_span = Span(0);
        for index in 0..case.workload.autoscalers.len() {
            let (sync, remembers) = sync_one(world, index, curve, began, at);
            memory_span = memory_span.max(remembers);
            settled &= sync.desired == sync.current && world.state.memories[index].is_settled();
            observer.event(at, Event::Synced(index, &sync));
            if sync.desired != sync.current {
                world.state.last_scaled[usize::from(sync.desired < sync.current)] = Some(at);
                WorkloadController::scale(world, sync.desired, chooser, observer);
                // Autoscalers sync at the same moment, so the others' writes would conflict with
                // this one.
                break;
            }
        }
        let next_sync = next_sync(world.state, curve, began, at, settled, memory_span);
        world.state.load = next_sync.map(|next_sync| LoadRun { step, began, next_sync });
    }
}

/// Also returns how long the autoscaler remembers.
fn sync_one(
    world: &mut World,
    index: usize,
    curve: &Curve,
    began: Time,
    now: Time,
) -> (Sync, Span) {
    let workload = &world.case.workload;
    let rules = world.scheduler.rules();
    let shared = workload.autoscalers.len() > 1;
    let controller = Controller { autoscaler: &workload.autoscalers[index], shared, now, rules };
    let pods = seen_pods(world);
    let state = &mut *world.state;
    let sync = controller.sync(state.replicas, &mut state.memories[index], |calculator| {
        let request = metric::request(calculator.metric, &workload.template, rules);
        let Some(total) = curve.demand(now - began, calculator.metric, request) else {
            return Err(if request.is_none() {
                Failure::MissingRequest
            } else {
                Failure::NoSamples
            });
        };
        propose(calculator, total, request, pods, &mut world.buffers.samples)
    });
    (sync, controller.horizon())
}

#[derive(Clone, Copy, Debug, Default)]
struct SeenPods {
    active: u32,
    ready: u32,
}

fn seen_pods(world: &World) -> SeenPods {
    // A blue-green Rollout shows an autoscaler only the revision that has the traffic.
    let argo = world.case.workload.argo.as_ref();
    let is_blue_green = argo.is_some_and(|argo| argo.style == RolloutStyle::BlueGreen);
    let is_seen = |own: OwnPod| !is_blue_green || own.revision as usize == world.state.argo.stable;
    let mut seen = SeenPods::default();
    for pod in world.state.pods.iter().filter(|pod| pod.own().is_some_and(is_seen)) {
        seen.active += u32::from(!pod.is_terminating());
        seen.ready += u32::from(pod.is_ready());
    }
    seen
}

fn propose(
    calculator: &Calculator,
    total: Milli,
    request: Option<Milli>,
    SeenPods { active, ready }: SeenPods,
    samples: &mut Vec<Sample>,
) -> Result<Proposal, Failure> {
    if calculator.metric.source == Source::Shared {
        return Ok(calculator.from_total(total, ready, active));
    }
    // Each Ready pod gets an equal part, and the first ones the remainder.
    let part = total.0.checked_div(ready.into()).unwrap_or(0);
    let remainder = total.0.checked_rem(ready.into()).unwrap_or(0);
    let using = |usage| Sample { reading: Reading::Usage(Milli(usage)), request };
    samples.clear();
    samples.extend((0..i64::from(ready)).map(|pod| using(part + i64::from(pod < remainder))));
    samples.resize(active as usize, Sample { reading: Reading::Unready, request });
    calculator.from_pods(samples)
}

/// `None` ends the step.
fn next_sync(
    state: &mut RunState,
    curve: &Curve,
    began: Time,
    now: Time,
    settled: bool,
    memory_span: Span,
) -> Option<Time> {
    let passed = curve.points.partition_point(|point| began + point.at <= now);
    if let Some(next_point) = curve.points.get(passed) {
        if !settled {
            return Some(now + SYNC_PERIOD);
        }
        // Nothing changes until then, so go on from the last sync before it.
        let idle_periods = ((began + next_point.at - now).0 - 1) / SYNC_PERIOD.0;
        return Some(now + Span(idle_periods.max(1) * SYNC_PERIOD.0));
    }
    if settled {
        return None;
    }
    let steady_since = began + curve.length() + memory_span;
    // Under a steady load, a count that keeps going both up and down comes back for ever.
    let lately = steady_since.max(now + Span(-PATIENCE.0));
    let flaps = state.last_scaled.iter().all(|&last| last > Some(lately));
    if now <= steady_since + if flaps { PATIENCE } else { HORIZON } {
        return Some(now + SYNC_PERIOD);
    }
    state.ending = if flaps { Ending::Cycle } else { Ending::Horizon };
    None
}
