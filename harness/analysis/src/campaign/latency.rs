//! How long cycles and whole cases take.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use hdrhistogram::Histogram;
use hdrhistogram::serialization::V2DeflateSerializer;
use hdrhistogram::serialization::interval_log::{IntervalLogWriterBuilder, Tag};
use serde::{Deserialize, Serialize};
use skewhunt_core::simulate::{Measures, Observer};

use crate::compare::comparer::LoadedTrial;
use crate::plan::Pair;

const CASES_A_TIMED_ONE: u64 = 16;

const LONGEST_NS: u64 = 3_600_000_000_000;

/// Nanoseconds, to two significant digits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Percentiles", from = "Percentiles")]
pub struct Timings(Histogram<u64>);

impl Default for Timings {
    fn default() -> Self {
        Timings(Histogram::new_with_bounds(1, LONGEST_NS, 2).expect("the bounds are valid"))
    }
}

impl Timings {
    pub fn record(&mut self, time: Duration) {
        self.0.saturating_record(time.as_nanos() as u64);
    }

    pub fn quantile_ns(&self, quantile: f64) -> u64 {
        self.0.value_at_quantile(quantile)
    }

    pub fn percentiles(&self) -> Percentiles {
        let [p50, p90, p99, p999] =
            [0.5, 0.9, 0.99, 0.999].map(|quantile| self.quantile_ns(quantile));
        let buckets = self
            .0
            .iter_recorded()
            .map(|bucket| (bucket.value_iterated_to(), bucket.count_at_value()))
            .collect();
        Percentiles { count: self.0.len(), p50, p90, p99, p999, max: self.0.max(), buckets }
    }

    fn merge(&mut self, other: &Timings) {
        self.0.add(&other.0).expect("both have the same bounds");
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Percentiles {
    pub count: u64,
    pub p50: u64,
    pub p90: u64,
    pub p99: u64,
    pub p999: u64,
    pub max: u64,
    /// The whole histogram, as pairs of a value and its count, so that shards merge exactly.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub buckets: Vec<(u64, u64)>,
}

impl From<Timings> for Percentiles {
    fn from(timings: Timings) -> Percentiles {
        timings.percentiles()
    }
}

impl From<Percentiles> for Timings {
    fn from(stored: Percentiles) -> Timings {
        let mut timings = Timings::default();
        for (value, count) in stored.buckets {
            timings.0.saturating_record_n(value, count);
        }
        timings
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Latencies {
    /// Each scheduling cycle of some of the screening runs, with the cost of reading the clock.
    pub cycle: Timings,
    /// Generation, screening, and any verdict and cause.
    pub case: Timings,
}

impl Latencies {
    pub fn merge(&mut self, other: &Latencies) {
        self.cycle.merge(&other.cycle);
        self.case.merge(&other.case);
    }

    pub(super) fn clear(&mut self) {
        self.cycle.0.reset();
        self.case.0.reset();
    }

    pub(super) fn record_case(&mut self, time: Duration) {
        self.case.record(time);
    }

    /// Screens a case. Reading the clock costs as much as a cycle, so few cases have theirs timed.
    pub(super) fn screen(&mut self, trial: &mut LoadedTrial) -> Pair<Measures> {
        if trial.trial.seed.0.is_multiple_of(CASES_A_TIMED_ONE) {
            trial.screen_observed(&mut self.stopwatch())
        } else {
            trial.screen()
        }
    }

    pub(super) fn stopwatch(&mut self) -> impl Observer {
        Stopwatch { cycles: &mut self.cycle, started: Instant::now() }
    }

    /// HdrHistogram's interval log, with the tags `cycle` and `case`.
    pub fn log(&self, length: Duration) -> Result<Vec<u8>> {
        let mut log = Vec::new();
        let mut serializer = V2DeflateSerializer::new();
        let mut writer = IntervalLogWriterBuilder::new()
            .add_comment("nanoseconds")
            .begin_log_with(&mut log, &mut serializer)?;
        for (tag, timings) in [("cycle", &self.cycle), ("case", &self.case)] {
            writer
                .write_histogram(&timings.0, Duration::ZERO, length, Tag::new(tag))
                .map_err(|error| anyhow!("{error}"))?;
        }
        Ok(log)
    }
}

struct Stopwatch<'a> {
    cycles: &'a mut Timings,
    started: Instant,
}

impl Observer for Stopwatch<'_> {
    fn listens(&self) -> bool {
        false
    }

    fn cycle_started(&mut self) {
        self.started = Instant::now();
    }

    fn cycle_ended(&mut self) {
        self.cycles.record(self.started.elapsed());
    }
}
