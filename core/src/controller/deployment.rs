//! The Deployment controller: how many replicas each ReplicaSet should have next.

use crate::model::Strategy;

/// One revision's ReplicaSet. Slices of these run from the oldest to the current one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ReplicaSet {
    pub wanted: u32,
    /// Pods that exist and are not terminating.
    pub active: u32,
    pub available: u32,
    pub terminating: u32,
}

/// Surge rounds up and unavailable down; if both are 0, one pod may be unavailable.
#[inline]
pub fn fenceposts(strategy: Strategy, replicas: u32) -> (u32, u32) {
    match strategy {
        Strategy::Recreate => (0, 0),
        Strategy::Rolling { surge, unavailable } => {
            match (surge.rounded_up(replicas), unavailable.rounded_down(replicas)) {
                (0, 0) => (0, replicas.min(1)),
                (surge, unavailable) => (surge.min(u32::MAX / 4), unavailable.min(replicas)),
            }
        }
    }
}

/// What one sync does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resize {
    /// The current set is to have so many.
    New(u32),
    /// The old sets lose so many pods that are not available, and then so many more. The oldest
    /// goes first.
    Old { unhealthy: u32, others: u32 },
}

/// The old sets, added up.
#[derive(Default)]
struct OldSets {
    wanted: u32,
    available: u32,
    unhealthy: u32,
    /// Active or terminating.
    pods: u32,
}

impl ReplicaSet {
    fn unhealthy(&self) -> u32 {
        self.wanted.saturating_sub(self.available)
    }
}

/// One sync of a rollout. Returns whether it changed anything.
#[inline]
pub fn sync(sets: &mut [ReplicaSet], strategy: Strategy, replicas: u32) -> bool {
    let Some(resize) = next_resize(sets, strategy, replicas) else { return false };
    resize.apply(sets);
    true
}

impl Resize {
    #[inline]
    pub fn apply(self, sets: &mut [ReplicaSet]) {
        let (new, old) = sets.split_last_mut().expect("there is a set to resize");
        match self {
            Resize::New(wanted) => new.wanted = wanted,
            Resize::Old { unhealthy, others } => {
                shrink(old, unhealthy, ReplicaSet::unhealthy);
                shrink(old, others, |set| set.wanted);
            }
        }
    }
}

#[inline]
fn shrink(sets: &mut [ReplicaSet], mut pods: u32, most: impl Fn(&ReplicaSet) -> u32) {
    for set in sets {
        let taken = pods.min(most(set));
        set.wanted -= taken;
        pods -= taken;
    }
}

/// `None` where a sync would change nothing.
#[inline]
pub fn next_resize(sets: &[ReplicaSet], strategy: Strategy, replicas: u32) -> Option<Resize> {
    let (new, old_sets) = sets.split_last()?;
    let resize_new = |wanted| (wanted != new.wanted).then_some(Resize::New(wanted));
    if old_sets.is_empty() {
        return resize_new(replicas);
    }
    let mut old = OldSets::default();
    for set in old_sets {
        old.wanted += set.wanted;
        old.available += set.available;
        old.unhealthy += set.unhealthy();
        old.pods += set.active + set.terminating;
    }
    if strategy == Strategy::Recreate {
        if old.wanted > 0 {
            return Some(Resize::Old { unhealthy: 0, others: old.wanted });
        }
        return resize_new(replicas).filter(|_| old.pods == 0);
    }
    let (surge, unavailable) = fenceposts(strategy, replicas);
    let room = (replicas + surge).saturating_sub(old.wanted + new.wanted);
    resize_new(replicas.min(new.wanted + room))
        .or_else(|| shrink_old(&old, new, replicas - unavailable))
}

#[inline]
fn shrink_old(old: &OldSets, new: &ReplicaSet, fewest_available: u32) -> Option<Resize> {
    let allowed = (old.wanted + new.available).saturating_sub(fewest_available);
    let unhealthy = allowed.min(old.unhealthy);
    let spare = (old.available + new.available).saturating_sub(fewest_available);
    let others = spare.min(old.wanted - unhealthy);
    (allowed > 0 && unhealthy + others > 0).then_some(Resize::Old { unhealthy, others })
}

/// A change of `spec.replicas`. In the middle of a rollout the ReplicaSets grow or shrink in
/// proportion.
pub fn rescale(sets: &mut [ReplicaSet], strategy: Strategy, from: u32, to: u32) {
    let in_use = |set: &ReplicaSet| set.wanted > 0;
    if sets.iter().filter(|set| in_use(set)).count() <= 1 {
        let only = sets.iter().position(in_use).unwrap_or(sets.len() - 1);
        sets[only].wanted = to;
        return;
    }
    let ceiling = |replicas| i64::from(replicas + fenceposts(strategy, replicas).0);
    let mut left = ceiling(to) - sets.iter().map(|set| i64::from(set.wanted)).sum::<i64>();
    let mut by_size: Vec<_> = (0..sets.len()).filter(|&at| in_use(&sets[at])).collect();
    // Among equals, the newer grows first and the older shrinks first.
    by_size.sort_by_key(|&at| (std::cmp::Reverse(sets[at].wanted), -left.signum() * at as i64));
    for &at in &by_size {
        let size = i64::from(sets[at].wanted);
        let share =
            (size as f64 * ceiling(to) as f64 / ceiling(from).max(1) as f64).round() as i64 - size;
        let change = if left > 0 {
            share.min(left)
        } else if left < 0 {
            share.max(left)
        } else {
            0
        };
        sets[at].wanted = (size + change) as u32;
        left -= change;
    }
    let largest = &mut sets[by_size[0]];
    largest.wanted = (i64::from(largest.wanted) + left).max(0) as u32;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Portion::{Percent, Pods};

    fn set(wanted: u32, available: u32) -> ReplicaSet {
        ReplicaSet { wanted, active: wanted, available, terminating: 0 }
    }

    #[test]
    fn surge_rounds_up_and_unavailable_down() {
        assert_eq!(
            [3, 5, 10].map(|replicas| fenceposts(Strategy::default(), replicas)),
            [(1, 0), (2, 1), (3, 2)]
        );
        assert_eq!(
            fenceposts(Strategy::Rolling { surge: Pods(0), unavailable: Percent(10) }, 5),
            (0, 1)
        );
    }

    #[test]
    fn a_rollout_surges_shrinks_surges_and_then_waits() {
        let mut sets = [set(10, 10), set(0, 0)];
        let mut seen = Vec::new();
        while sync(&mut sets, Strategy::default(), 10) {
            sets[0].available = sets[0].wanted;
            seen.push(sets.map(|set| set.wanted));
        }
        assert_eq!(seen, [[10, 3], [8, 3], [8, 5]]);
    }

    #[test]
    fn scaling_a_stalled_rollout_is_proportional() {
        let mut sets = [set(8, 8), set(5, 0)];
        rescale(&mut sets, Strategy::Rolling { surge: Pods(3), unavailable: Pods(2) }, 10, 15);
        assert_eq!(sets.map(|set| set.wanted), [11, 7]);
    }
}
