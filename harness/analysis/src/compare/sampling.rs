//! The sequential tests of a trial's measures, and the runs that feed them.
//!
//! Pairs of runs can clear a measure. While both arms are sampled and a measure looks worse, a round
//! also has unpaired runs, which can prove that.

use skewhunt_core::simulate::Measures;
use smallvec::SmallVec;

use super::effort::Effort;
use super::observations::Observations;
use super::sequential::{FALSE_ALARM, SequentialTest, THRESHOLD, TestResult};
use super::unpaired::UnpairedTest;
use super::verdict::{Certainty, Compared, MeasureVerdict, ROUNDING};
use crate::plan::trial::{Measure, Trial};
use crate::plan::{Pair, Side};

/// Unpaired runs begin after this many pairs.
const FIRST_PAIRS: u64 = 3;
/// In a round.
const UNPAIRED_RUNS: u64 = 12;
/// Whether it is worth going on is asked once in this many pairs; or runs, where only harm is sought.
const PAIRS_BETWEEN_FORECASTS: u64 = 16;
const RUNS_BETWEEN_FORECASTS: u64 = 16;
/// The unpaired runs' numbers start here, so that they have seeds of their own.
const FIRST_UNPAIRED: u64 = 1 << 41;

struct MeasureTest {
    paired: SequentialTest,
    /// Where both arms are sampled.
    unpaired: Option<UnpairedTest>,
    was_ever_worse: bool,
}

pub(super) struct MeasureTests<'a> {
    trial: &'a Trial,
    effort: Effort,
    /// In the order of the measures. Made at the first pair, which gives the number of live pods.
    tests: SmallVec<[MeasureTest; 4]>,
    pairs: u64,
    unpaired_runs: u64,
    /// Those of them that were of the arm with.
    unpaired_runs_with: u64,
    runs_at_last_forecast: u64,
}

impl<'a> MeasureTests<'a> {
    pub fn new(trial: &'a Trial, effort: Effort) -> Self {
        MeasureTests {
            trial,
            effort,
            tests: SmallVec::new(),
            pairs: 0,
            unpaired_runs: 0,
            unpaired_runs_with: 0,
            runs_at_last_forecast: 0,
        }
    }

    /// Makes one round of runs, and updates the verdicts. `run` is given a side and a run's number.
    pub fn play_round(
        &mut self,
        observations: &mut Observations,
        mut run: impl FnMut(Side, u64) -> Measures,
    ) {
        // To prove harm takes no pairs, but for screening out Pending where there is any.
        let needs_pair = !self.effort.seeks_only_harm
            || observations.measures[0].with.max > 0
            || self.share_for_with(observations).is_none();
        if needs_pair {
            let exact = observations.exact;
            let runs =
                Pair::from_fn(|side| if exact[side] { None } else { Some(run(side, self.pairs)) });
            self.observe_pair(observations, &runs);
        }
        if let Some(share) = self.share_for_with(observations) {
            let runs_with = (share * UNPAIRED_RUNS as f64).round() as u64;
            for turn in 0..UNPAIRED_RUNS {
                let side = if turn < runs_with { Side::With } else { Side::Without };
                let measures = run(side, FIRST_UNPAIRED + self.unpaired_runs);
                self.unpaired_runs += 1;
                observations.add(side, &measures, 1.0);
                self.observe_alone(observations, side, &measures);
            }
            self.unpaired_runs_with += runs_with;
        }
        self.update_verdicts(observations);
    }

    /// An enumerated arm has none.
    fn runs(&self, observations: &Observations) -> u64 {
        sampled_arms(observations) * self.pairs + self.unpaired_runs
    }

    fn observe_pair(&mut self, observations: &mut Observations, runs: &Pair<Option<Measures>>) {
        observations.add_runs(runs);
        if self.tests.is_empty() {
            for compared in &observations.measures {
                self.tests.push(MeasureTest::new(self.trial, observations, compared));
            }
        }
        self.pairs += 1;
        for (compared, test) in observations.comparable().iter().zip(&mut self.tests) {
            let value = |side| compared.value(side, self.trial, runs);
            let difference = value(Side::With) - value(Side::Without);
            test.paired.observe(difference);
            test.was_ever_worse |= difference > ROUNDING;
        }
        // Either run of a pair is independent of all others, but the two may not be of each other.
        if let Some(without) = &runs.without {
            self.observe_alone(observations, Side::Without, without);
        }
    }

    fn observe_alone(&mut self, observations: &Observations, side: Side, run: &Measures) {
        for (compared, test) in observations.comparable().iter().zip(&mut self.tests) {
            if let Some(unpaired) = &mut test.unpaired {
                unpaired.observe(side, self.trial.read(compared.measure, run));
            }
        }
    }

    /// Of the unpaired runs, if any are worth making.
    fn share_for_with(&self, observations: &Observations) -> Option<f64> {
        if self.pairs < FIRST_PAIRS {
            return None;
        }
        let mut measures = observations.comparable();
        if self.is_one_enough() && measures.iter().any(Compared::is_worse) {
            measures = &measures[..1];
        }
        let open = measures.iter().zip(&self.tests).filter(|(compared, _)| compared.is_undecided());
        let (worst, test) = open.max_by(|(a, _), (b, _)| a.gap().total_cmp(&b.gap()))?;
        let unpaired = test.unpaired.as_ref().filter(|_| worst.gap() > THRESHOLD)?;
        Some(unpaired.share_for_with(Pair::from_fn(|side| worst.stats(side).mean())))
    }

    fn update_verdicts(&mut self, observations: &mut Observations) {
        let screen_is_over = self.effort.screen.is_some_and(|pairs| self.pairs >= pairs);
        let runs_with = self.pairs + self.unpaired_runs_with;
        // Where `with` was 0 in so many runs, no pair with those runs could have been worse.
        let has_seen_enough_with = self.effort.screen.is_some_and(|pairs| runs_with >= pairs);
        let comparable = observations.comparable().len();
        for (compared, test) in observations.measures[..comparable].iter_mut().zip(&mut self.tests)
        {
            if compared.is_worse() {
                continue;
            }
            compared.verdict = if test.is_worse(compared, FALSE_ALARM) {
                MeasureVerdict::Worse(Certainty::Likely)
            } else if test.paired.result == Some(TestResult::FallsShort)
                || (screen_is_over && !test.was_ever_worse)
                || (has_seen_enough_with && compared.with.max == 0)
            {
                MeasureVerdict::NoWorse
            } else {
                MeasureVerdict::Undecided
            };
        }
    }

    /// A hunt counts cases, so one measure that is worse settles it, once Pending is known not to
    /// be.
    fn is_one_enough(&self) -> bool {
        self.effort.screen.is_some()
    }

    /// Whether more runs could not change what the caller wants to know.
    pub fn are_decided(&self, observations: &Observations) -> bool {
        let measures = &observations.measures;
        let pending = &measures[0];
        let is_counted = self.is_one_enough()
            && pending.verdict == MeasureVerdict::NoWorse
            && measures.iter().any(Compared::is_worse);
        pending.is_worse()
            || is_counted
            || !observations.comparable().iter().any(Compared::is_undecided)
    }

    /// For each measure, whether it would now be called worse at this error rate.
    pub fn alarms_at(
        &mut self,
        observations: &Observations,
        error_rate: f64,
    ) -> impl Iterator<Item = bool> {
        let measures = observations.comparable().iter().zip(&mut self.tests);
        measures.map(move |(compared, test)| test.is_worse(compared, error_rate))
    }

    pub fn is_forecast_due(&self, observations: &Observations) -> bool {
        if self.effort.seeks_only_harm {
            self.runs(observations) >= self.runs_at_last_forecast + RUNS_BETWEEN_FORECASTS
        } else {
            self.pairs.is_multiple_of(PAIRS_BETWEEN_FORECASTS)
        }
    }

    /// Whether so many times the runs so far would decide none of the open measures.
    pub fn are_hopeless(&mut self, observations: &Observations, times_more: f64) -> bool {
        let runs_left = times_more * self.runs(observations) as f64;
        let pairs_left = runs_left / sampled_arms(observations) as f64;
        self.runs_at_last_forecast = self.runs(observations);
        let seeks_only_harm = self.effort.seeks_only_harm;
        let measures = observations.comparable().iter().zip(&mut self.tests);
        let mut open = measures.filter(|(compared, _)| compared.is_undecided());
        open.all(|(compared, MeasureTest { paired, unpaired, .. })| {
            let Some(unpaired) = unpaired else { return paired.is_hopeless(pairs_left) };
            if seeks_only_harm {
                return !unpaired.could_pass(runs_left, compared.gap(), FALSE_ALARM);
            }
            let gap = compared.gap() + paired.doubt();
            paired.is_hopeless(pairs_left) && !unpaired.could_pass(runs_left, gap, FALSE_ALARM)
        })
    }
}

fn sampled_arms(observations: &Observations) -> u64 {
    observations.exact.iter().filter(|&&is_exact| !is_exact).count() as u64
}

impl MeasureTest {
    /// Pending cannot exceed the replicas, nor a skew the live pods that it counts.
    fn new(trial: &Trial, observations: &Observations, compared: &Compared) -> MeasureTest {
        let max = match compared.measure {
            Measure::Pending => trial.with.case.most_replicas(),
            Measure::Skew(key) => observations.live.max + trial.with.case.most_group_members(key),
        };
        if !observations.exact.with && !observations.exact.without {
            let paired = SequentialTest::clearing(max.into());
            return MeasureTest {
                paired,
                unpaired: Some(UnpairedTest::new(max)),
                was_ever_worse: false,
            };
        }
        let range = Pair::from_fn(|side| {
            let mean = compared.stats(side).mean();
            if observations.exact[side] { mean..mean } else { 0.0..f64::from(max) }
        });
        let lowest = range.with.start - range.without.end;
        let highest = range.with.end - range.without.start;
        MeasureTest {
            paired: SequentialTest::new(lowest, highest),
            unpaired: None,
            was_ever_worse: false,
        }
    }

    fn is_worse(&mut self, compared: &Compared, error_rate: f64) -> bool {
        match &mut self.unpaired {
            Some(unpaired) => compared.gap() > THRESHOLD && unpaired.passes(error_rate),
            None => self.paired.reached_at(error_rate),
        }
    }
}
