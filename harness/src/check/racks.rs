//! A CassandraDatacenter's racks, beside the proposal to replace them by one StatefulSet under hard constraints.

use skewhunt_core::chooser::Dice;
use skewhunt_core::model::{Case, Constraint, Kind, NodeAffinity, Stateful, Step, Strength, Sym, Workload};
use skewhunt_core::simulate::Simulation;

use super::findings::Row;
use super::judged::row;
use super::plan::Situation;
use crate::oracle::judge::Judge;
use crate::oracle::verdict::Judgement;
use crate::steps::{Asked, Place};

const RUNS: u64 = 200;

fn rack_count(workload: &Workload) -> u32 {
    if let Kind::StatefulSet(set) = &workload.kind { set.racks.len() as u32 } else { 0 }
}

pub fn has_racks(workload: &Workload) -> bool {
    rack_count(workload) > 0
}

/// Nothing more; growth by a pod a rack; the loss of a node; the loss of a zone; and growth while it is down.
pub fn usual_steps(workload: &Workload) -> Vec<Vec<Asked>> {
    let grow = Asked::Plain(Step::Scale(workload.replicas + rack_count(workload)));
    let (outage, lose) = (Asked::OnZone(Step::Outage, Place::Fullest), Asked::OnNode(Step::LoseNode, Place::Fullest));
    vec![Vec::new(), vec![grow.clone()], vec![lose], vec![outage.clone()], vec![outage, grow]]
}

/// It may use any node that some rack could.
pub fn as_one_set(racked: &Case) -> Case {
    let mut case = racked.clone();
    let Kind::StatefulSet(set) = &racked.workload.kind else { return case };
    let template = &mut case.workload.template;
    let affinities = || set.racks.iter().map(|rack| &rack.template.node_affinity);
    if affinities().all(|affinity| !affinity.required.is_empty()) {
        let required = affinities().flat_map(|affinity| affinity.required.iter().cloned()).collect();
        template.node_affinity = NodeAffinity { required, ..template.node_affinity.clone() };
    }
    template.tolerations.extend(set.racks.iter().flat_map(|rack| &rack.template.tolerations));
    let hard = |key| Constraint::new(key, 1, Strength::Hard, Some(racked.workload.selector.clone()));
    case.set_constraints(vec![hard(racked.cluster.zone_key()), hard(Sym::HOSTNAME)]);
    case.workload.kind = Kind::StatefulSet(Stateful { racks: Vec::new(), ..set.clone() });
    case
}

/// Whether every rack is in one zone, where pod `i` belongs to rack `i % racks`.
fn racks_are_whole(simulation: &Simulation, racks: u32) -> bool {
    let mut zones = vec![None; racks as usize];
    simulation.live_pods().all(|pod| {
        let zone = simulation.node(pod.node).zone();
        *zones[(pod.number % racks) as usize].get_or_insert(zone) == zone
    })
}

pub fn rows(judge: &mut Judge, situation: &Situation, judgement: &Judgement) -> [Row; 2] {
    let (trial, racks) = (&situation.trial, rack_count(&situation.trial.without.case.workload));
    let mut hearing = judge.hear(trial);
    [1, 0].map(|arm| {
        let simulation = &mut hearing.arms[arm];
        let whole = (0..RUNS).filter(|&run| {
            simulation.run(&mut Dice::new(trial.seed.child(run)), &mut ());
            racks_are_whole(simulation, racks)
        });
        let note = match whole.count() as u64 {
            RUNS => "each rack stays in one zone".to_owned(),
            whole => format!("a rack spans zones in {:.0}% of runs", 100.0 * (RUNS - whole) as f64 / RUNS as f64),
        };
        Row { note: Some(note), ..row(trial, judgement, arm, ["constraints", "racks"][arm]) }
    })
}
