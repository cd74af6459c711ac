//! InterPodAffinity's score: preferred terms in both directions, and bound pods' required affinity
//! for this one.

use smallvec::SmallVec;

use super::Scored;
use crate::cluster::{Blueprint, Cluster, Counts, TallyId};
use crate::model::{PodTerm, Sym};
use crate::release::Quirk;
use crate::rules::Rules;
use crate::scheduler::Row;
use crate::scheduler::plan::Setup;
use crate::scheduler::terms::{is_sought, seeks};
use crate::scheduler::view::Reading;

/// One signed tally for each topology key.
#[derive(Debug, Default)]
pub struct Preferred(Vec<TallyId>);

fn preferences<'a>(pod: &Blueprint<'a>) -> impl Iterator<Item = (&'a PodTerm, i32)> + use<'a> {
    let toward = pod.spec.affinity.preferred.iter().map(|one| (&one.term, one.weight));
    let away = pod.spec.anti_affinity.preferred.iter().map(|one| (&one.term, -one.weight));
    toward.chain(away)
}

/// The key and weight of each term by which a bound pod of another class bears on this one.
fn pulls<'a>(setup: &'a Setup, other: &'a Blueprint) -> impl Iterator<Item = (Sym, i32)> {
    let hard_weight = setup.rules.profile.hard_pod_affinity_weight.0 as i32;
    let required = other.spec.affinity.required.iter().filter(move |_| hard_weight > 0);
    let theirs = preferences(other).chain(required.map(move |term| (term, hard_weight)));
    let theirs = theirs.filter(move |(term, _)| is_sought(setup, term, other));
    let ours = preferences(setup.own).filter(move |(term, _)| seeks(setup, term, other));
    ours.chain(theirs).map(|(term, weight)| (term.key, weight))
}

impl Preferred {
    pub fn load(&mut self, setup: &Setup, cluster: &mut Cluster) {
        self.0.clear();
        let mut keys: SmallVec<[Sym; 4]> = SmallVec::new();
        for other in setup.blueprints {
            for (key, _) in pulls(setup, other) {
                if !keys.contains(&key) {
                    keys.push(key);
                }
            }
        }
        for key in keys {
            let topology = cluster.topologies.by_label(key, setup.nodes);
            self.0.push(cluster.add_tally(topology, Counts::LiveAndTerminating, |class| {
                let weights = pulls(setup, &setup.blueprints[class.index()])
                    .filter(|&(other, _)| other == key);
                weights.map(|(_, weight)| weight).reduce(|sum, weight| sum + weight)
            }));
        }
    }

    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        self.0.iter().map(|&tally| Reading::Domain(tally))
    }

    /// `100 × (raw − low) / (high − low)`, or 0 where all are equal.
    #[inline(always)]
    pub fn score(&self, cluster: &Cluster, rules: &Rules, rows: &mut [Row]) -> Scored {
        if self.0.iter().all(|&tally| cluster.tally(tally).pods == 0) {
            return if rules.has(Quirk::IdlePodAffinitySkips) {
                Scored::Skipped
            } else {
                Scored::Flat(0)
            };
        }
        self.score_rows(cluster, rules, rows)
    }

    fn score_rows(&self, cluster: &Cluster, rules: &Rules, rows: &mut [Row]) -> Scored {
        let (mut low, mut high) =
            if rules.has(Quirk::AffinityRangeHasZero) { (0, 0) } else { (i64::MAX, i64::MIN) };
        for row in rows.iter_mut() {
            row.score =
                self.readings().map(|reading| i64::from(reading.at(cluster, row.node))).sum();
            low = low.min(row.score);
            high = high.max(row.score);
        }
        if low == high {
            return Scored::Flat(0);
        }
        for row in rows.iter_mut() {
            row.score = (100.0 * ((row.score - low) as f64 / (high - low) as f64)) as i64;
        }
        Scored::Rows
    }
}
