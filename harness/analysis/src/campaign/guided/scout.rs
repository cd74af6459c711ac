//! One look at one case: what its screening reached, and whether it has a finding of a new kind.

use skewhunt_core::chooser::mix;
use skewhunt_core::model::Case;
use skewhunt_core::simulate::Measures;

use crate::compare::comparer::{Effort, worse_measures};
use crate::compare::verdict::TrialVerdict;
use crate::diagnose::cause::Basis;
use crate::diagnose::oracle::Oracle;
use crate::kinds::{FindingKind, KindExample, KindSet, Needs, shrink_to_kind};
use crate::plan::Pair;
use crate::plan::trial::{Measure, Trial};

/// A case is always screened up to this many nodes times replicas times steps, where the deployment
/// is a step.
const SMALL_SIZE: u64 = 28;
/// One whose screening takes no more actions than this is always followed up.
const FEW_ACTIONS: u64 = 56;

/// Most kinds show in a small case as well as in a large one, and experiments on a large one cost
/// many times more. So the larger a case, the less often its `lot` lets it be screened.
pub fn is_worth_screening(case: &Case, lot: u64) -> bool {
    let size = case.cluster.nodes.len() * case.most_replicas() as usize * (1 + case.steps.len());
    is_drawn(size as u64, SMALL_SIZE, !lot)
}

/// The same, once the screening has shown how long its life is.
pub fn is_worth_following(screening_actions: u64, lot: u64) -> bool {
    is_drawn(screening_actions, FEW_ACTIONS, lot)
}

/// Whether work is to be done: always up to the `usual` cost, and then as its inverse square.
pub fn is_drawn(cost: u64, usual: u64, lot: u64) -> bool {
    let dearness = cost.saturating_pow(2).div_ceil(usual.pow(2));
    mix(lot).is_multiple_of(dearness.max(1))
}

/// A number for each thing that a pair of runs reached: each need with how the arms differed, and
/// with how many pods ran. A case that reaches a new one is worth keeping.
pub fn signals(needs: Needs, runs: &Pair<Measures>) -> impl Iterator<Item = u64> + use<> {
    let skew = |run: &Measures| run.skews.iter().sum::<u32>();
    let pending = runs.with.pending.cmp(&runs.without.pending) as i8;
    let skews = skew(&runs.with).cmp(&skew(&runs.without)) as i8;
    let difference = (3 * pending + skews + 4) as u64;
    let size = u64::from(runs.with.live / 4);
    needs.iter().flat_map(move |need| {
        let need = mix(need as u64);
        [mix(need ^ difference), mix(!need ^ size)]
    })
}

/// A finding that no `known` kind covers, with a full verdict. The dear steps come last.
pub fn new_finding(
    oracle: &mut Oracle,
    known: &KindSet,
    trial: &Trial,
    screened: &Pair<Measures>,
) -> Option<KindExample> {
    let case = &trial.with.case;
    let measure = worse_measures(trial, screened)
        .find(|&measure| !looks_familiar(oracle, known, trial, measure, screened))?;
    let violation = oracle.estimate(trial, measure)?;
    if known.covers(&FindingKind::of(case, &violation)) {
        return None;
    }
    let example = shrink_to_kind(oracle, case, trial.seed, &violation)?;
    let shrunk = oracle.trial(example.case.clone(), example.seed);
    let verdict = oracle.comparer.compare(&shrunk, Effort::HUNT).verdict(&shrunk);
    (verdict == TrialVerdict::Worse).then_some(example)
}

/// Whether the case has all that a known kind needs, and that kind's cause seems to be at work.
fn looks_familiar(
    oracle: &mut Oracle,
    known: &KindSet,
    trial: &Trial,
    measure: Measure,
    screened: &Pair<Measures>,
) -> bool {
    known.possible(measure.into(), Needs::of(&trial.with.case)).any(|symptom| {
        let attribution = &symptom.attribution;
        match attribution.cause().basis() {
            Some(Basis::Mechanism | Basis::Combination) => {
                oracle.mends_screening(attribution.causes(), trial, measure, screened)
            }
            Some(Basis::Remedy | Basis::Nothing) | None => true,
        }
    })
}
