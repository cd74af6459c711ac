//! Which pods a ReplicaSet deletes. Spread constraints and affinity play no part.
//!
//! From 1.22 the rules are not a total order: two ages in one power of two are settled by UID, but
//! equal ones go on to the next rule. So [`Sorter::choose`] narrows by the keys that *are* total,
//! and only compares pair by pair inside the one group that the cut falls in.

use std::cmp::{Ordering, Reverse};

use crate::chooser::{Chooser, Uid};
use crate::model::{NodeId, Phase, Time};
use crate::release::Quirk;
use crate::rules::{Canary, Rules};

/// Among so many, finding the lowest key again and again beats a selection.
const FEW_PODS: usize = 16;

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
        let (group, count) = if pods.len() <= FEW_PODS {
            narrow(pods, count, |pod| pack(self.first_keys(pod)))
        } else {
            narrow(pods, count, |pod| self.first_keys(pod))
        };
        if group.iter().any(|pod| pod.ready_since != group[0].ready_since) {
            return self.sort_by_pairs(group, chooser);
        }
        let history = |pod: &Replica| (pod.restarts, pod.sidecar_restarts, pod.created);
        if group.iter().all(|pod| history(pod) == history(&group[0])) {
            return draw(group, count, chooser);
        }
        let (group, count) = narrow(group, count, |pod| {
            (Reverse((pod.restarts, self.sidecar_restarts(pod))), self.age(pod.created))
        });
        if group.iter().any(|pod| pod.created != group[0].created) {
            return self.sort_by_pairs(group, chooser);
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

    /// The rule that put a victim before the survivor that came closest to going instead.
    pub fn rule_for(&self, victim: &Replica, survivors: &[Replica]) -> Option<Rule> {
        survivors.iter().map(|survivor| self.compare(victim, survivor).1).max()
    }

    fn sort_by_pairs(&self, pods: &mut [Replica], chooser: &mut impl Chooser) {
        chooser.uids_decide();
        for last in (1..pods.len()).rev() {
            pods.swap(last, chooser.pick(last + 1));
        }
        self.sort(pods);
    }

    /// A heap sort, which unlike the standard library's sorts is content with a cycle in the order.
    pub fn sort(&self, pods: &mut [Replica]) {
        let sink = |heap: &mut [Replica], mut parent: usize| {
            while let Some(left) = heap.get(2 * parent + 1) {
                let right_is_later = heap
                    .get(2 * parent + 2)
                    .is_some_and(|right| self.compare(left, right).0.is_lt());
                let child = 2 * parent + 1 + usize::from(right_is_later);
                if self.compare(&heap[parent], &heap[child]).0.is_ge() {
                    break;
                }
                heap.swap(parent, child);
                parent = child;
            }
        };
        for parent in (0..pods.len() / 2).rev() {
            sink(pods, parent);
        }
        for end in (1..pods.len()).rev() {
            pods.swap(0, end);
            sink(&mut pods[..end], 0);
        }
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

/// Puts the pods below the cut's key first and those above it last. Returns those that share it,
/// unless the cut falls cleanly, and how many of them must go.
fn narrow<K: Ord + Copy + Default>(
    pods: &mut [Replica],
    count: usize,
    key: impl Fn(&Replica) -> K,
) -> (&mut [Replica], usize) {
    if count == 0 || count >= pods.len() {
        return (&mut [], 0);
    }
    if pods.len() <= FEW_PODS {
        return narrow_few(pods, count, key);
    }
    let cut = key(pods.select_nth_unstable_by_key(count, &key).1);
    let (front, back) = pods.split_at_mut(count);
    let start = partition(front, |pod| key(pod) < cut);
    if start == count {
        return (&mut [], 0);
    }
    let end = count + partition(back, |pod| key(pod) == cut);
    (&mut pods[start..end], count - start)
}

/// The same, with each key worked out once.
fn narrow_few<K: Ord + Copy + Default>(
    pods: &mut [Replica],
    count: usize,
    key: impl Fn(&Replica) -> K,
) -> (&mut [Replica], usize) {
    let mut keys = [K::default(); FEW_PODS];
    let keys = &mut keys[..pods.len()];
    for (place, pod) in keys.iter_mut().zip(&*pods) {
        *place = key(pod);
    }
    let mut end = 0;
    loop {
        let start = end;
        let lowest = keys[start..].iter().copied().fold(keys[start], K::min);
        for index in start..keys.len() {
            if keys[index] == lowest {
                keys.swap(end, index);
                pods.swap(end, index);
                end += 1;
            }
        }
        if end > count {
            return (&mut pods[start..end], count - start);
        }
        if end == count {
            return (&mut [], 0);
        }
    }
}

/// Moves the pods that pass to the front, and counts them.
fn partition(pods: &mut [Replica], mut passes: impl FnMut(&Replica) -> bool) -> usize {
    let mut passed = 0;
    for index in 0..pods.len() {
        if passes(&pods[index]) {
            pods.swap(passed, index);
            passed += 1;
        }
    }
    passed
}

/// Moves a uniformly drawn subset to the front, by one sequence of choices for each subset.
fn draw(pods: &mut [Replica], mut count: usize, chooser: &mut impl Chooser) {
    let mut left = pods.len();
    partition(pods, |_| {
        let taken = count > 0 && chooser.chance(count, left);
        count -= usize::from(taken);
        left -= 1;
        taken
    });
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
