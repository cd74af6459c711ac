//! Which pods a ReplicaSet deletes. Spread constraints and affinity play no part.
//!
//! From 1.22 the rules are not a total order: two ages in one power of two are settled by UID, but
//! equal ones go on to the next rule. So [`Sorter::choose`] narrows by the keys that *are* total,
//! and only compares pair by pair inside the one group that the cut falls in.

use std::cmp::{Ordering, Reverse};

use super::selection::{FEW, differ, draw, heap_sort, narrow, narrow_few};
use crate::chooser::{Chooser, Uid};
use crate::model::{NodeId, Phase, Time};
use crate::release::Quirk;
use crate::rules::{Canary, Rules};

/// An active pod of the ReplicaSet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Replica {
    /// The caller's own number for it.
    pub id: u32,
    pub node: Option<NodeId>,
    pub phase: Phase,
    pub ready: bool,
    /// `None` unless it is ready.
    pub ready_since: Option<Time>,
    pub deletion_cost: i32,
    /// Active pods of all the owner's ReplicaSets on its node.
    pub colocated: u32,
    pub restarts: u32,
    pub sidecar_restarts: u32,
    pub created: Option<Time>,
    pub uid: Uid,
}

/// What put one pod before another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
pub enum Rule {
    Unbound,
    Phase,
    NotReady,
    DeletionCost,
    Crowded,
    ReadyLater,
    Restarts,
    SidecarRestarts,
    CreatedLater,
    /// The ages differ, but within one power of two.
    Uid,
    /// No rule tells them apart, so the order of the controller's cache does.
    Tie,
}

impl Rule {
    pub const ALL: [Rule; 11] = {
        use Rule::*;
        [
            Unbound,
            Phase,
            NotReady,
            DeletionCost,
            Crowded,
            ReadyLater,
            Restarts,
            SidecarRestarts,
            CreatedLater,
            Uid,
            Tie,
        ]
    };
}

#[derive(Clone, Copy)]
pub struct Sorter<'a> {
    pub now: Time,
    pub rules: &'a Rules,
}

impl Sorter<'_> {
    /// Lower is younger. No time at all is the youngest.
    #[inline]
    fn age(&self, time: Option<Time>) -> i64 {
        match time.map(|time| (self.now - time).0) {
            None => i64::MIN,
            Some(age) if self.rules.has(Quirk::LogarithmicAges) => {
                age.checked_ilog2().map_or(-1, i64::from)
            }
            Some(age) => age,
        }
    }

    #[inline]
    fn cost(&self, pod: &Replica) -> i32 {
        let counts = self.rules.has(Quirk::DeletionCost)
            && !self.rules.has_canary(Canary::ScaleDownIgnoresCost);
        if counts { pod.deletion_cost } else { 0 }
    }

    #[inline]
    fn sidecar_restarts(&self, pod: &Replica) -> u32 {
        if self.rules.has(Quirk::SidecarRestarts) { pod.sidecar_restarts } else { 0 }
    }

    /// Whether `a` goes before `b`, and by which rule.
    pub fn compare(&self, a: &Replica, b: &Replica) -> (Ordering, Rule) {
        let by_age = |of_a, of_b, rule| match self.age(of_a).cmp(&self.age(of_b)) {
            Ordering::Equal if of_a != of_b => (a.uid.cmp(&b.uid), Rule::Uid),
            order => (order, rule),
        };
        [
            (a.node.is_some().cmp(&b.node.is_some()), Rule::Unbound),
            (a.phase.cmp(&b.phase), Rule::Phase),
            (a.ready.cmp(&b.ready), Rule::NotReady),
            (self.cost(a).cmp(&self.cost(b)), Rule::DeletionCost),
            (b.colocated.cmp(&a.colocated), Rule::Crowded),
            by_age(a.ready_since, b.ready_since, Rule::ReadyLater),
            (b.restarts.cmp(&a.restarts), Rule::Restarts),
            (self.sidecar_restarts(b).cmp(&self.sidecar_restarts(a)), Rule::SidecarRestarts),
            by_age(a.created, b.created, Rule::CreatedLater),
        ]
        .into_iter()
        .find(|&(order, rule)| order.is_ne() || rule == Rule::Uid)
        .unwrap_or((Ordering::Equal, Rule::Tie))
    }

    /// Moves `count` victims to the front.
    pub fn choose(&self, pods: &mut [Replica], count: usize, chooser: &mut impl Chooser) {
        self.choose_among(pods, |&pod| pod, count, chooser);
    }

    /// The same for whatever stands for the pods. Only what a rule reads of a `replica` is then
    /// worked out.
    #[inline]
    pub(crate) fn choose_among<T>(
        &self,
        pods: &mut [T],
        replica: impl Fn(&T) -> Replica,
        count: usize,
        chooser: &mut impl Chooser,
    ) {
        let (mut group, mut count) = if pods.len() <= FEW {
            narrow_few(pods, count, |pod| pack(self.first_keys(&replica(pod))))
        } else {
            narrow(pods, count, |pod| self.first_keys(&replica(pod)))
        };
        if differ(group, |pod| replica(pod).ready_since) {
            return self.sort_by_pairs(group, replica, chooser);
        }
        let history = |pod: Replica| (pod.restarts, pod.sidecar_restarts, pod.created);
        if differ(group, |pod| history(replica(pod))) {
            (group, count) = narrow(group, count, |pod| self.last_keys(&replica(pod)));
            if differ(group, |pod| replica(pod).created) {
                return self.sort_by_pairs(group, replica, chooser);
            }
        }
        draw(group, count, chooser);
    }

    #[inline(always)]
    fn first_keys(&self, pod: &Replica) -> FirstKeys {
        (
            pod.node.is_some(),
            pod.phase,
            pod.ready,
            self.cost(pod),
            Reverse(pod.colocated),
            self.age(pod.ready_since),
        )
    }

    /// Of the rules after [`Rule::ReadyLater`].
    fn last_keys(&self, pod: &Replica) -> (Reverse<(u32, u32)>, i64) {
        (Reverse((pod.restarts, self.sidecar_restarts(pod))), self.age(pod.created))
    }

    /// The rule that put a victim before the survivor that came closest to going instead.
    pub fn rule_for(&self, victim: &Replica, survivors: &[Replica]) -> Option<Rule> {
        survivors.iter().map(|survivor| self.compare(victim, survivor).1).max()
    }

    fn sort_by_pairs<T>(
        &self,
        pods: &mut [T],
        replica: impl Fn(&T) -> Replica,
        chooser: &mut impl Chooser,
    ) {
        chooser.uids_decide();
        for last in (1..pods.len()).rev() {
            pods.swap(last, chooser.pick(last + 1));
        }
        heap_sort(pods, |a, b| self.compare(&replica(a), &replica(b)).0);
    }

    pub fn sort(&self, pods: &mut [Replica]) {
        heap_sort(pods, |a, b| self.compare(a, b).0);
    }
}

/// The keys of the rules up to [`Rule::ReadyLater`].
type FirstKeys = (bool, Phase, bool, i32, Reverse<u32>, i64);

/// In the same order. It is dearer to make and quicker to compare, which suits [`narrow_few`].
#[inline(always)]
fn pack((is_bound, phase, ready, cost, Reverse(colocated), age): FirstKeys) -> (u64, i64) {
    const CROWD_BITS: u32 = 28;
    let standing = u64::from(is_bound) << 3 | (phase as u64) << 1 | u64::from(ready);
    let cost = u64::from(cost.abs_diff(i32::MIN));
    let room = ((1 << CROWD_BITS) - 1u64).saturating_sub(colocated.into());
    ((standing << u32::BITS | cost) << CROWD_BITS | room, age)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chooser::{Dice, Seed};
    use crate::model::Span;

    fn ready(id: u32, seconds_ago: i64, uid: u32, restarts: u32) -> Replica {
        let since = Some(Time(0) + Span::seconds(-seconds_ago));
        Replica {
            id,
            ready: true,
            ready_since: since,
            uid: Uid(uid),
            restarts,
            ..Replica::default()
        }
    }

    #[test]
    fn a_cycle_in_the_rules_still_gives_a_permutation() {
        let rules = Rules::default();
        let sorter = Sorter { now: Time(0), rules: &rules };
        let a = ready(0, 100, 3, 1);
        let b = ready(1, 100, 1, 0);
        let c = ready(2, 101, 2, 0);
        let verdicts = [sorter.compare(&a, &b), sorter.compare(&b, &c), sorter.compare(&c, &a)];
        let less = Ordering::Less;
        assert_eq!(verdicts, [(less, Rule::Restarts), (less, Rule::Uid), (less, Rule::Uid)]);
        let mut pods: Vec<_> = [a, b, c].into_iter().cycle().take(60).collect();
        sorter.choose(&mut pods, 30, &mut Dice::new(Seed(1)));
        assert!((0..3).all(|id| pods.iter().filter(|pod| pod.id == id).count() == 20));
    }
}
