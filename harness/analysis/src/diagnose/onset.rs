//! After which steps a harm is there.

use serde::{Deserialize, Serialize};
use skewhunt_core::model::{Case, Step};

use crate::compare::comparer::LoadedTrial;
use crate::compare::sequential::{Moments, THRESHOLD};
use crate::compare::verdict::reaches_threshold;
use crate::plan::trial::Measure;
use crate::plan::{Pair, Side};

const MIN_PAIRS: u64 = 6;
const MAX_PAIRS: u64 = 16;

/// The kind of step after which a harm is there to stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Onset {
    Deploy,
    ScaleUp,
    ScaleDown,
    Rollout,
    Drain,
    NodeChange,
    Outage,
    Autoscaling,
}

impl Onset {
    pub fn of(loaded: &mut LoadedTrial, measure: Measure) -> Onset {
        let trial = loaded.trial;
        let last_without_harm =
            harm_before_steps(loaded, measure).iter().rposition(|harmed| !harmed);
        last_without_harm.map_or(Onset::Deploy, |step| Onset::at(&trial.with.case, step))
    }

    /// The kind of one of a case's steps.
    pub fn at(case: &Case, step: usize) -> Onset {
        match case.steps[step] {
            Step::Scale(to) if to < replicas_before(case, step) => Onset::ScaleDown,
            Step::Scale(_) => Onset::ScaleUp,
            Step::Rollout => Onset::Rollout,
            Step::Drain(_) | Step::Uncordon(_) => Onset::Drain,
            Step::LoseNode(_) | Step::AddNode(_) => Onset::NodeChange,
            Step::Outage(_) | Step::Recover(_) => Onset::Outage,
            Step::Load(_) | Step::Wait(_) => Onset::Autoscaling,
        }
    }
}

/// The replicas that were last asked for.
pub fn replicas_before(case: &Case, step: usize) -> u32 {
    let mut replicas = case.workload.replicas;
    for step in &case.steps[..step] {
        if let Step::Scale(to) = *step {
            replicas = to;
        }
    }
    replicas
}

/// For each step, whether the harm is there when it begins. One run gives every step's measures.
pub(super) fn harm_before_steps(loaded: &mut LoadedTrial, measure: Measure) -> Vec<bool> {
    let trial = loaded.trial;
    let steps = trial.with.case.steps.len();
    if steps == 0 {
        return Vec::new();
    }
    let before_last_step = trial.truncated(steps - 1);
    let mut arms = before_last_step.load_metered(loaded.spares);
    let mut gaps = vec![Moments::default(); steps];
    let mut is_comparable = vec![true; steps];
    for pair in 0..MAX_PAIRS {
        for side in Side::BOTH {
            arms[side].run_from(trial.seeds(pair)[side]);
        }
        let ended = arms.with.steps().iter().zip(arms.without.steps()).take(steps);
        for (step, (with, without)) in ended.enumerate() {
            let runs = Pair { with: with.measures, without: without.measures };
            gaps[step].add(trial.difference(measure, &runs));
            is_comparable[step] &=
                measure == Measure::Pending || runs.with.live == runs.without.live;
        }
        let is_clear = |gap: &Moments| gap.standard_errors_above(THRESHOLD).abs() > 2.0;
        if pair + 1 >= MIN_PAIRS && gaps.iter().all(is_clear) {
            break;
        }
    }
    let gaps = gaps.iter().zip(is_comparable);
    gaps.map(|(gap, is_comparable)| is_comparable && reaches_threshold(gap.mean())).collect()
}
