//! An anytime-valid test of whether one arm's mean exceeds another's by the threshold, from
//! independent runs of each.
//!
//! A test of paired differences must allow for a rare run in which one arm is at its best just as
//! the other is at its worst. Independent runs cannot conspire, so this needs half as many.
//!
//! If the gap is under the threshold, there is an `m` such that the mean with is at most `m`, and
//! the mean without at least `m − threshold`. One bet is made against each of those, and their
//! product is a fair game at best. The test passes when it has won enough for *every* `m`.

use smallvec::SmallVec;

use super::sequential::{STAKES, THRESHOLD};
use crate::plan::{Pair, Side};

/// How the wealth is split over the stakes. The highest is best where runs stay far from the end of
/// their range, as those of the arm without nearly always do.
const SHARES: Pair<[f64; STAKES.len()]> =
    Pair { with: [0.55, 0.35, 0.07, 0.03], without: [0.94, 0.04, 0.01, 0.01] };
/// Of the search for the least wealth, for a verdict and for a forecast.
const SEARCH_STEPS: usize = 24;
const FORECAST_STEPS: usize = 6;
/// In the logarithm of the wealth. It covers the error of a verdict's search.
const MARGIN: f64 = 0.01;

/// Bets that the mean of a value, which is never negative, is above some bound.
#[derive(Clone, Debug, Default)]
struct Bet {
    /// Each value, and how often it was seen.
    counts: SmallVec<[(u32, u32); 8]>,
}

impl Bet {
    fn add(&mut self, value: u32) {
        match self.counts.iter_mut().find(|(known, _)| *known == value) {
            Some((_, count)) => *count += 1,
            None => self.counts.push((value, 1)),
        }
    }

    /// No less than [`Bet::log_wealth`], since ln x ≤ x − 1, and far quicker.
    fn log_wealth_ceiling(&self, bound: f64) -> f64 {
        let gain =
            |&(value, count): &(u32, u32)| f64::from(count) * (f64::from(value) / bound - 1.0);
        self.counts.iter().map(gain).sum::<f64>().max(0.0)
    }

    /// It is convex in the bound.
    fn log_wealth(&self, bound: f64, shares: [f64; STAKES.len()]) -> f64 {
        let by_stake = STAKES.map(|stake| {
            let growth = |value| (1.0 - stake + stake * f64::from(value) / bound).ln();
            self.counts.iter().map(|&(value, count)| f64::from(count) * growth(value)).sum::<f64>()
        });
        let most = by_stake.into_iter().fold(f64::NEG_INFINITY, f64::max);
        let shares = by_stake.iter().zip(shares).map(|(log, share)| share * (log - most).exp());
        most + shares.sum::<f64>().ln()
    }
}

#[derive(Clone, Debug)]
pub struct UnpairedTest {
    /// No run of either arm is above this.
    max: u32,
    /// The one for the arm without is on how far its runs are below `max`.
    bets: Pair<Bet>,
    /// The `m` with the least wealth, when that was last looked for.
    hardest: f64,
}

impl UnpairedTest {
    pub fn new(max: u32) -> UnpairedTest {
        let max = max.max(1);
        UnpairedTest { max, bets: Pair::default(), hardest: f64::from(max) }
    }

    pub fn observe(&mut self, side: Side, value: u32) {
        match side {
            Side::With => self.bets.with.add(value),
            Side::Without => self.bets.without.add(self.max.saturating_sub(value)),
        }
    }

    /// What each arm's bet is against.
    fn bounds(&self, mean_with: f64) -> Pair<f64> {
        Pair { with: mean_with, without: f64::from(self.max) + THRESHOLD - mean_with }
    }

    fn log_wealth(&self, mean_with: f64) -> f64 {
        let bounds = self.bounds(mean_with);
        Side::BOTH.map(|side| self.bets[side].log_wealth(bounds[side], SHARES[side])).iter().sum()
    }

    fn log_wealth_ceiling(&self, mean_with: f64) -> f64 {
        let bounds = self.bounds(mean_with);
        Side::BOTH.map(|side| self.bets[side].log_wealth_ceiling(bounds[side])).iter().sum()
    }

    /// Each step narrows the search to two thirds.
    fn least_log_wealth(&mut self, steps: usize) -> f64 {
        let mut low = THRESHOLD;
        let mut high = f64::from(self.max);
        for _ in 0..steps {
            let third = (high - low) / 3.0;
            if self.log_wealth(low + third) < self.log_wealth(high - third) {
                high -= third;
            } else {
                low += third;
            }
        }
        self.hardest = low.midpoint(high);
        self.log_wealth(self.hardest) - MARGIN
    }

    /// Whether the gap reaches the threshold, with this chance of a false alarm.
    pub fn passes(&mut self, error_rate: f64) -> bool {
        let needed = -error_rate.ln();
        self.log_wealth_ceiling(self.hardest) >= needed
            && self.log_wealth(self.hardest) >= needed
            && self.least_log_wealth(SEARCH_STEPS) >= needed
    }

    /// Whether so many more runs could pass it, if the gap were this.
    pub fn could_pass(&mut self, runs: f64, gap: f64, error_rate: f64) -> bool {
        let growth = (gap - THRESHOLD) / (f64::from(self.max) + THRESHOLD);
        let to_come = runs * growth;
        let needed = -error_rate.ln();
        to_come >= needed || self.least_log_wealth(FORECAST_STEPS) + to_come >= needed
    }

    /// The share of the runs that are best spent on the arm with, given the two means.
    pub fn share_for_with(&self, means: Pair<f64>) -> f64 {
        (means.with / (means.with + f64::from(self.max) - means.without)).clamp(0.25, 0.5)
    }
}

#[cfg(test)]
mod tests {
    use skewhunt_core::chooser::{Chooser, Dice, Seed};

    use super::super::sequential::FALSE_ALARM;
    use super::*;

    /// A usual value, and a rare one with its chance in a thousand.
    type Arm = (u32, u32, usize);

    /// After how many runs it passed, if it did. One run in four is of the arm with.
    fn runs_to_pass(arms: Pair<Arm>, error_rate: f64, seed: u64) -> Option<usize> {
        let mut test = UnpairedTest::new(10);
        let mut dice = Dice::new(Seed(seed));
        (1..=1200).find(|run| {
            let side = if run % 4 == 0 { Side::With } else { Side::Without };
            let (usual, rare, chance) = arms[side];
            test.observe(side, if dice.chance(chance, 1000) { rare } else { usual });
            run % 8 == 0 && test.passes(error_rate)
        })
    }

    /// Each has a gap of exactly a quarter, and most look like more until a rare run comes. 10⁻⁹
    /// cannot be observed, so the bound is checked at a level that can.
    #[test]
    fn the_error_rate_holds_at_the_threshold() {
        let at_threshold = [
            Pair { with: (1, 1, 0), without: (0, 10, 75) },
            Pair { with: (2, 0, 375), without: (1, 1, 0) },
            Pair { with: (1, 0, 250), without: (0, 10, 50) },
        ];
        for arms in at_threshold {
            let alarms = (0..300).filter_map(|seed| runs_to_pass(arms, 0.1, seed)).count();
            assert!(alarms <= 30, "{arms:?}: {alarms} alarms in 300");
        }
    }

    #[test]
    fn the_ceiling_is_never_under_the_wealth() {
        let mut dice = Dice::new(Seed(0));
        let mut test = UnpairedTest::new(10);
        for _ in 0..200 {
            test.observe(Side::With, 2 + dice.pick(3) as u32);
            test.observe(Side::Without, dice.pick(3) as u32);
            let mean_with = 0.25 + dice.pick(97) as f64 / 10.0;
            assert!(test.log_wealth_ceiling(mean_with) >= test.log_wealth(mean_with) - 1e-9);
        }
    }

    /// Pairs need 21 × 10 / 0.75 = 280 of them, which is 560 runs.
    #[test]
    fn a_gap_of_one_takes_little_over_half_the_runs_that_pairs_do() {
        let arms = Pair { with: (2, 2, 0), without: (1, 1, 0) };
        let runs = runs_to_pass(arms, FALSE_ALARM, 0).unwrap();
        assert!((280..=340).contains(&runs), "{runs}");
    }
}
