//! An anytime-valid test of whether a bounded variable's mean reaches a threshold.
//!
//! It is a test by betting: a fixed share of a notional wealth is staked on each observation
//! beating the threshold. If the mean does not, the game is fair at best, and by Ville's inequality
//! the wealth *ever* reaches 1/α with probability at most α. So the test may be looked at after
//! every observation. The wealth is split over several stakes, since the best one depends on the
//! variance.

/// A mean must be worse by this much to count.
pub const THRESHOLD: f64 = 0.25;
/// The chance, for each measure, of calling it worse when it is not.
pub const FALSE_ALARM: f64 = 1e-9;
/// The chance of clearing a measure that is worse.
pub const FALSE_CLEARANCE: f64 = 1e-3;
/// Clearing assumes no difference above this until it sees one. Otherwise a workload of n pods
/// would need about 30 n runs to show that it never puts them all in one place.
const PLAUSIBLE_DIFFERENCE: f64 = 8.0;

/// Shares of the largest stake that cannot go bankrupt.
pub(super) const STAKES: [f64; 4] = [0.99, 0.5, 0.2, 0.05];

#[derive(Clone, Debug)]
struct OneSidedTest {
    /// The most that one observation can go against the bet.
    worst_loss: f64,
    wealth: [f64; STAKES.len()],
}

impl OneSidedTest {
    fn new(worst_loss: f64) -> OneSidedTest {
        OneSidedTest {
            worst_loss: worst_loss.max(THRESHOLD / 4.0),
            wealth: [1.0 / STAKES.len() as f64; STAKES.len()],
        }
    }

    /// Returns the wealth after the bet.
    fn bet(&mut self, gain: f64) -> f64 {
        for (wealth, stake) in self.wealth.iter_mut().zip(STAKES) {
            *wealth *= 1.0 + stake * gain / self.worst_loss;
        }
        self.total_wealth()
    }

    fn total_wealth(&self) -> f64 {
        self.wealth.iter().sum()
    }

    /// Whether so many more bets, each with this gain, could pass the test at the level given.
    fn could_pass(&self, bets: f64, gain: f64, level: f64) -> bool {
        (self.total_wealth() * level).ln() + bets * gain / self.worst_loss >= 0.0
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    pub fn add(&mut self, value: f64) {
        self.count += 1.0;
        self.sum += value;
        self.squares += value * value;
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.count
    }

    pub fn standard_errors_above(&self, line: f64) -> f64 {
        (self.mean() - line) / self.standard_error()
    }

    /// A few identical values do not show that there is no variance, so a little is always assumed.
    pub fn standard_error(&self) -> f64 {
        ((self.squares - self.sum * self.sum / self.count).max(0.0) + 0.5).sqrt() / self.count
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestResult {
    Reaches,
    FallsShort,
}

#[derive(Clone, Debug)]
pub struct SequentialTest {
    above: OneSidedTest,
    below: OneSidedTest,
    highest: f64,
    /// The most that the bet on reaching the threshold has ever won.
    peak_wealth: f64,
    moments: Moments,
    /// Whether another test is to say that the threshold is reached.
    only_clears: bool,
    pub result: Option<TestResult>,
}

impl SequentialTest {
    /// Every observation must lie in `lowest..=highest`.
    pub fn new(lowest: f64, highest: f64) -> SequentialTest {
        let below = OneSidedTest::new(highest.min(PLAUSIBLE_DIFFERENCE) - THRESHOLD);
        SequentialTest {
            above: OneSidedTest::new(THRESHOLD - lowest),
            below,
            highest,
            peak_wealth: 0.0,
            moments: Moments::default(),
            only_clears: false,
            result: None,
        }
    }

    /// One that can only end in [`TestResult::FallsShort`].
    pub fn clearing(highest: f64) -> SequentialTest {
        SequentialTest { only_clears: true, ..SequentialTest::new(-highest, highest) }
    }

    /// Two standard errors of the mean.
    pub fn doubt(&self) -> f64 {
        2.0 * self.moments.standard_error()
    }

    /// Whether so many more observations would decide nothing, even if the mean were two standard
    /// errors off.
    pub fn is_hopeless(&self, observations: f64) -> bool {
        let distance = self.moments.mean() - THRESHOLD;
        let doubt = self.doubt();
        (self.only_clears || !self.above.could_pass(observations, distance + doubt, FALSE_ALARM))
            && !self.below.could_pass(observations, -distance + doubt, FALSE_CLEARANCE)
    }

    /// Whether a test with this chance of a false alarm would have found the threshold reached.
    pub fn reached_at(&self, error_rate: f64) -> bool {
        self.peak_wealth >= 1.0 / error_rate
    }

    pub fn observe(&mut self, difference: f64) {
        if self.result.is_some() {
            return;
        }
        self.moments.add(difference);
        if difference - THRESHOLD > self.below.worst_loss {
            self.below = OneSidedTest::new(self.highest - THRESHOLD);
        }
        if !self.only_clears {
            self.peak_wealth = self.peak_wealth.max(self.above.bet(difference - THRESHOLD));
        }
        if self.reached_at(FALSE_ALARM) {
            self.result = Some(TestResult::Reaches);
        } else if self.below.bet(THRESHOLD - difference) >= 1.0 / FALSE_CLEARANCE {
            self.result = Some(TestResult::FallsShort);
        }
    }
}

#[cfg(test)]
mod tests {
    use skewhunt_core::chooser::{Chooser, Dice, Seed};

    use super::*;

    /// Values with their chances in a hundred.
    type Distribution = &'static [(f64, usize)];

    fn draw(distribution: Distribution, dice: &mut Dice) -> f64 {
        let mut roll = dice.pick(100);
        for &(value, chance) in distribution {
            if roll < chance {
                return value;
            }
            roll -= chance;
        }
        unreachable!("the chances add up to 100")
    }

    /// How many of 300 tests of at most 3,000 observations gave each answer.
    fn answers(distribution: Distribution) -> (usize, usize) {
        let answers: Vec<_> = (0..300)
            .filter_map(|seed| {
                let mut test = SequentialTest::new(-6.0, 6.0);
                let mut dice = Dice::new(Seed(seed));
                (0..3000).find_map(|_| {
                    test.observe(draw(distribution, &mut dice));
                    test.result
                })
            })
            .collect();
        let count = |wanted| answers.iter().filter(|&&answer| answer == wanted).count();
        (count(TestResult::Reaches), count(TestResult::FallsShort))
    }

    #[test]
    fn no_false_alarm_at_or_below_the_threshold() {
        let at_threshold: [Distribution; 3] =
            [&[(1.0, 25), (0.0, 75)], &[(6.0, 50), (-5.5, 50)], &[(0.5, 96), (-5.75, 4)]];
        for distribution in at_threshold {
            let (alarms, cleared) = answers(distribution);
            assert!(
                alarms == 0 && cleared <= 3,
                "{distribution:?}: {alarms} alarms, {cleared} cleared"
            );
        }
        assert_eq!(answers(&[(1.0, 30), (-1.0, 30), (0.0, 40)]), (0, 300));
    }

    #[test]
    fn a_real_difference_is_found() {
        let worse: [Distribution; 3] =
            [&[(1.0, 100)], &[(1.0, 40), (0.0, 60)], &[(3.0, 40), (-1.0, 60)]];
        for distribution in worse {
            assert_eq!(answers(distribution), (300, 0), "{distribution:?}");
        }
    }

    /// 10⁻⁹ cannot be observed, so the bound itself is checked at a level that can.
    #[test]
    fn a_fair_game_reaches_twenty_times_its_stake_at_most_once_in_twenty() {
        let lucky = |&seed: &u64| {
            let mut test = OneSidedTest::new(1.0);
            let mut dice = Dice::new(Seed(seed));
            (0..500).any(|_| test.bet(draw(&[(1.0, 50), (-1.0, 50)], &mut dice)) >= 20.0)
        };
        let wins = (0..2000).filter(lucky).count();
        assert!((20..=100).contains(&wins), "{wins} of 2000");
    }
}
