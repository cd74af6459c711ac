//! Two arms to compare.

use skewhunt_core::chooser::Seed;
use skewhunt_core::model::{Case, Sym};
use skewhunt_core::rules::Rules;
use skewhunt_core::simulate::{MAX_KEYS, Measures, Simulation, Simulator};
use smallvec::SmallVec;

use super::side::{Pair, Side};

#[derive(Clone, Debug)]
pub struct Arm {
    pub case: Case,
    pub rules: Rules,
}

/// The question "is `with` worse than `without`?".
#[derive(Clone, Debug)]
pub struct Trial {
    pub with: Arm,
    pub without: Arm,
    /// The topology keys whose skew is measured in both.
    pub keys: SmallVec<[Sym; 4]>,
    pub seed: Seed,
    /// Whether the arms break ties with different seeds. Sharing them makes a difference stand out
    /// sooner.
    pub independent: bool,
}

/// What the two arms of a case differ in.
#[derive(Clone, Debug)]
pub enum Question {
    /// The case with its constraints, and without.
    Constraints,
    /// The case under these rules, and under the usual ones.
    Against(Box<Rules>),
    /// Nothing but their tie-breaks.
    Control,
}

impl Trial {
    pub fn new(question: &Question, case: Case, rules: &Rules, seed: Seed) -> Trial {
        let baseline = match question {
            Question::Constraints => case.unconstrained(),
            Question::Against(_) | Question::Control => case.clone(),
        };
        let changed_rules = match question {
            Question::Against(changed) => changed,
            Question::Constraints | Question::Control => rules,
        };
        let with = Arm { case, rules: changed_rules.clone() };
        let without = Arm { case: baseline, rules: rules.clone() };
        Trial {
            independent: matches!(question, Question::Control),
            ..Trial::between(with, without, seed)
        }
    }

    pub fn between(with: Arm, without: Arm, seed: Seed) -> Trial {
        let keys = measured_keys(&with.case);
        Trial { with, without, keys, seed, independent: false }
    }

    /// The seeds of the `run`th pair.
    pub fn seeds(&self, run: u64) -> Pair<Seed> {
        Pair {
            with: self.seed.child(2 * run),
            without: self.seed.child(2 * run + u64::from(self.independent)),
        }
    }

    /// Those of the pair that screens it, which no verdict uses.
    pub fn screening_seeds(&self) -> Pair<Seed> {
        self.seeds(u64::MAX / 2)
    }

    pub fn arm(&self, side: Side) -> &Arm {
        match side {
            Side::With => &self.with,
            Side::Without => &self.without,
        }
    }

    pub fn load<'a>(&'a self, side: Side, simulator: &'a mut Simulator) -> Simulation<'a> {
        let Arm { case, rules } = self.arm(side);
        simulator.load(case, rules, &self.keys)
    }

    /// Each run then also gives the measures after every step.
    pub fn load_metered<'a>(&'a self, simulators: &'a mut Pair<Simulator>) -> Pair<Simulation<'a>> {
        let Pair { with, without } = simulators;
        Pair {
            with: with.load_metered(&self.with.case, &self.with.rules, &self.keys),
            without: without.load_metered(&self.without.case, &self.without.rules, &self.keys),
        }
    }

    pub fn arms_mut(&mut self) -> [&mut Arm; 2] {
        [&mut self.with, &mut self.without]
    }

    pub fn measures(&self) -> impl Iterator<Item = Measure> + '_ {
        [Measure::Pending].into_iter().chain(self.keys.iter().map(|&key| Measure::Skew(key)))
    }

    pub fn constrains(&self, measure: Measure) -> bool {
        self.with
            .case
            .constraints()
            .iter()
            .any(|constraint| measure == Measure::Skew(constraint.key))
    }

    /// A measure's value in one run.
    pub fn read(&self, measure: Measure, run: &Measures) -> u32 {
        match measure {
            Measure::Pending => run.pending,
            Measure::Skew(key) => {
                self.keys.iter().position(|&other| other == key).map_or(0, |at| run.skews[at])
            }
        }
    }

    /// The same trial, stopped after its first `steps` steps.
    pub fn truncated(&self, steps: usize) -> Trial {
        let mut trial = self.clone();
        for arm in trial.arms_mut() {
            arm.case.steps.truncate(steps);
        }
        trial
    }

    /// By how much `with` is worse in a pair of runs.
    pub fn difference(&self, measure: Measure, runs: &Pair<Measures>) -> f64 {
        f64::from(self.read(measure, &runs.with)) - f64::from(self.read(measure, &runs.without))
    }
}

/// The constrained keys, the zone where the cluster has any, and the hostname.
pub fn measured_keys(case: &Case) -> SmallVec<[Sym; 4]> {
    let zone = case.cluster.zone_key();
    let mut keys = case.workload.spread_keys(zone);
    let has_zones = case.cluster.nodes.iter().any(|node| node.zone().is_some());
    let constrains_zones = case.constraints().iter().any(|constraint| constraint.key == Sym::ZONE);
    if !has_zones && !constrains_zones {
        keys.retain(|key| *key != Sym::ZONE);
    }
    // The zone and the hostname are always kept.
    while keys.len() > MAX_KEYS
        && let Some(last) = keys.iter().rposition(|&key| key != zone && key != Sym::HOSTNAME)
    {
        keys.remove(last);
    }
    keys
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Pending,
    Skew(Sym),
}

impl Measure {
    /// `pending`, or the topology key.
    pub fn name(self, case: &Case) -> &str {
        match self {
            Measure::Pending => "pending",
            Measure::Skew(key) => &case.cluster.symbols[key],
        }
    }
}
