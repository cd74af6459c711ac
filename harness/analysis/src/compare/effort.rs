//! How much work a comparison may do.

use skewhunt_core::model::{Case, Kind, Step, Strategy};

/// Budgets, in simulated actions, so that a verdict never depends on the machine.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// For enumerating each arm before any sampling.
    pub first_enumeration: u64,
    pub sampling: u64,
    /// Sampling stops sooner if so many more actions are forecast to decide nothing.
    pub lookahead: u64,
    /// For enumerating an arm after all, where sampling left a measure open or found it always
    /// worse.
    pub last_enumeration: u64,
    /// For the close calls that `Comparer::decide` goes on with.
    pub settling: u64,
    /// A measure that has not been worse in any of this many pairs is screened out.
    pub screen: Option<u64>,
    /// Whether to stop as soon as no harm can be proved, though a measure could still be cleared.
    pub seeks_only_harm: bool,
}

impl Effort {
    pub const HUNT: Effort = Effort {
        first_enumeration: 400,
        sampling: 100_000,
        lookahead: u64::MAX,
        last_enumeration: 10_000,
        settling: 4_000_000,
        screen: Some(16),
        seeks_only_harm: false,
    };
    /// For each case of a blind hunt. In under a third of [`Effort::HUNT`]'s actions, it proves all
    /// but 3% of its violations.
    pub const BLIND: Effort = Effort {
        first_enumeration: 2_000,
        sampling: 40_000,
        lookahead: 14_000,
        last_enumeration: 0,
        seeks_only_harm: true,
        ..Effort::HUNT
    };
    pub const CHECK: Effort = Effort {
        first_enumeration: 3_000,
        sampling: 2_000_000,
        lookahead: u64::MAX,
        last_enumeration: 300_000,
        settling: 4_000_000,
        screen: None,
        seeks_only_harm: false,
    };
    /// For steps on a sample cluster whose skew can raise no more than a warning.
    pub const ASIDE: Effort = Effort { screen: None, ..Effort::HUNT };
    pub const CONTROL: Effort =
        Effort { first_enumeration: 0, last_enumeration: 0, screen: None, ..Effort::HUNT };
}

/// Whether a rolling update's races are too many for a small budget. Unless it stalls at once, three
/// replicas take about 150 actions to enumerate, and four about 5,000.
pub(super) fn has_too_many_races(case: &Case) -> bool {
    matches!(case.workload.kind, Kind::Deployment(Strategy::Rolling { .. }))
        && case.steps.contains(&Step::Rollout)
        && case.workload.replicas > 3
}
