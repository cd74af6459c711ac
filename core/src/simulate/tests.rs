//! The meters, endings, promotion and fingerprints, on a cluster of three zones with one node each.

use super::*;
use crate::chooser::Seed;
use crate::model::*;

fn case(replicas: u32, steps: impl Fn(&[Sym]) -> Vec<Step>) -> Case {
    let mut cluster = Snapshot::default();
    let names = ["a", "b", "c"].map(|name| cluster.intern(name));
    for name in names {
        cluster.nodes.push(Node {
            name,
            labels: [(Sym::HOSTNAME, name), (Sym::ZONE, name)].into_iter().collect(),
            allocatable: [(Sym::PODS, Amount(4))].into_iter().collect(),
            ..Node::default()
        });
    }
    let owner = Some(Owner { kind: OwnerKind::ReplicaSet, name: names[0] });
    cluster.specs.push(PodSpec { owner, ..PodSpec::default() });
    cluster.pods.push(Pod::bound(SpecId::new(0), NodeId::new(0)));
    let labels: Labels = [(Sym::DEFAULT, Sym::DEFAULT)].into_iter().collect();
    let kind = Kind::Deployment(Strategy::default());
    let template = PodSpec { labels: labels.clone(), ..PodSpec::default() };
    let workload = Workload::new(Sym::DEFAULT, kind, replicas, labels.into(), template);
    Case { cluster: cluster.into(), workload, steps: steps(&names), grows: false }
}

/// The same simulation is run twice, so that whatever the first run left behind would show.
fn outcomes(case: &Case) -> Vec<StepOutcome> {
    let mut simulator = Simulator::default();
    let mut simulation = simulator.load_metered(case, &Rules::default(), &[Sym::ZONE]);
    simulation.run_from(Seed(1));
    let first = simulation.steps().to_vec();
    simulation.run_from(Seed(1));
    assert_eq!(simulation.steps(), first);
    first
}

#[test]
fn each_step_has_its_own_measures() {
    let steps = outcomes(&case(3, |_| vec![Step::Scale(13), Step::Scale(3)]));
    let pending: Vec<_> = steps.iter().map(|step| step.measures.pending).collect();
    assert_eq!(pending, [0, 2, 0]);
    assert_eq!(steps[0].zone_loss, Exposure { left: 2, domains: 3 });
}

#[test]
fn a_meter_keeps_the_worst_moment_of_a_rollout() {
    let mut case = case(3, |_| vec![Step::Rollout]);
    assert_eq!(outcomes(&case)[1].meters[Meter::Ready], 3);
    case.workload.kind = Kind::Deployment(Strategy::Recreate);
    let rollout = outcomes(&case)[1];
    assert_eq!((rollout.meters[Meter::Ready], rollout.ready), (0, 3));
}

#[test]
fn a_drained_resident_takes_room_elsewhere() {
    let steps = outcomes(&case(3, |nodes| vec![Step::Drain(nodes[0]), Step::Scale(8)]));
    assert_eq!(steps[1].meters[Meter::Evictions], 2);
    assert_eq!(steps[2].measures.pending, 1);
}

#[test]
fn a_rollout_with_no_room_to_surge_stalls() {
    let mut case = case(11, |_| vec![Step::Rollout]);
    let strategy = Strategy::Rolling { surge: Portion::Pods(1), unavailable: Portion::Pods(0) };
    case.workload.kind = Kind::Deployment(strategy);
    let endings: Vec<_> = outcomes(&case).iter().map(|step| step.ending).collect();
    assert_eq!(endings, [Ending::Settled, Ending::Stalled]);
}

fn steady_load() -> Step {
    let point = Point { at: Span(0), metric: None, demand: Demand::Total(Milli(8000)) };
    Step::Load(Curve { points: vec![point] }.into())
}

fn autoscaler(each: Milli) -> Autoscaler {
    let target = Target::AverageValue(each);
    Autoscaler {
        name: Sym::DEFAULT,
        min: 1,
        max: 10,
        metrics: vec![Metric { name: Sym::CPU, source: Source::Pods, target }],
        behavior: None,
        waking: Default::default(),
    }
}

#[test]
fn two_autoscalers_that_disagree_end_in_a_cycle() {
    let mut case = case(2, |_| vec![steady_load()]);
    case.workload.autoscalers = [Milli(1000), Milli(4000)].map(autoscaler).into();
    let mut simulator = Simulator::default();
    let mut ending = |case: &Case| {
        let mut simulation =
            simulator.load(case, &Rules::new(crate::release::Release::OLDEST), &[]);
        simulation.run_from(Seed(1));
        simulation.ending()
    };
    assert_eq!(ending(&case), Ending::Cycle);
    case.workload.autoscalers.pop();
    assert_eq!(ending(&case), Ending::Settled);
}

/// Whether a change to the state at the end of a run changes its fingerprint.
fn is_told_apart(case: &Case, steps_begun: usize, change: impl Fn(&mut RunState)) -> bool {
    let mut simulator = Simulator::default();
    let mut simulation = simulator.load(case, &Rules::default(), &[]);
    simulation.run_from(Seed(1));
    let world = &mut simulation.world;
    world.state.steps_begun = steps_begun;
    fingerprint::sort_nodes_into_kinds(world);
    let mut by_node = vec![0; world.node_count()];
    let before = fingerprint::of_state(world, &mut by_node);
    change(world.state);
    fingerprint::of_state(world, &mut by_node) != before
}

#[test]
fn a_last_steps_ages_matter_only_to_preemption_and_the_descheduler() {
    let make_older = |state: &mut RunState| state.pods[0].created = Time(-1);
    let plain = case(3, |_| Vec::new());
    assert!(!is_told_apart(&plain, 0, make_older));

    let mut preempting = plain.clone();
    preempting.workload.template.priority = Priority::new(1000);
    assert!(is_told_apart(&preempting, 0, make_older));

    let mut descheduled = plain.clone();
    descheduled.cluster_mut().descheduler = Some(DeschedulerPolicy::running(Vec::new()).into());
    assert!(is_told_apart(&descheduled, 0, make_older));
}

#[test]
fn an_autoscalers_memory_matters_while_a_later_step_may_read_it() {
    let mut case = case(2, |_| vec![steady_load(), Step::Rollout]);
    case.workload.autoscalers.push(autoscaler(Milli(1000)));
    let forget = |state: &mut RunState| state.memories[0].clear();
    assert!(is_told_apart(&case, 1, forget));
    assert!(!is_told_apart(&case, 2, forget));
}
