//! Amounts, times and shares.

use smallvec::SmallVec;

use super::{Sym, sorted};

/// An amount as the scheduler counts it: millicores of CPU, and whole units (bytes, devices) of the
/// rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Amount(pub i64);

impl Amount {
    /// The largest amount that an input may hold (2 PiB), so that no sum times 100 overflows.
    pub const MAX: Amount = Amount(1 << 51);

    pub const fn mebibytes(count: i64) -> Amount {
        Amount(count << 20)
    }
}

/// Thousandths of a unit, as the autoscaler counts every metric.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Milli(pub i64);

impl Milli {
    pub fn of(resource: Sym, amount: Amount) -> Milli {
        Milli(if resource == Sym::CPU { amount.0 } else { amount.0.saturating_mul(1000) })
    }
}

/// Amounts by resource name. An absent resource differs from one set to zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Resources(SmallVec<[(Sym, Amount); 3]>);

impl Resources {
    pub fn get(&self, resource: Sym) -> Option<Amount> {
        self.iter().find(|&(name, _)| name == resource).map(|(_, amount)| amount)
    }

    #[inline]
    pub fn set(&mut self, resource: Sym, amount: Amount) {
        sorted::set(&mut self.0, resource, amount);
    }

    pub fn remove(&mut self, resource: Sym) {
        self.0.retain(|(name, _)| *name != resource);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Sym, Amount)> + '_ {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<(Sym, Amount)> for Resources {
    fn from_iter<I: IntoIterator<Item = (Sym, Amount)>>(amounts: I) -> Self {
        let mut resources = Resources::default();
        for (resource, amount) in amounts {
            resources.set(resource, amount);
        }
        resources
    }
}

/// An instant, in nanoseconds since 1970. A simulation that starts from nothing starts at zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

/// A length of time, in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(pub i64);

impl Span {
    pub const fn seconds(count: i64) -> Span {
        Span(count.saturating_mul(1_000_000_000))
    }

    pub const fn whole_seconds(self) -> i64 {
        self.0 / 1_000_000_000
    }
}

impl std::ops::Add<Span> for Time {
    type Output = Time;
    fn add(self, span: Span) -> Time {
        Time(self.0.saturating_add(span.0))
    }
}

impl std::ops::Sub for Time {
    type Output = Span;
    fn sub(self, earlier: Time) -> Span {
        Span(self.0.saturating_sub(earlier.0))
    }
}

/// A number of pods, or a percentage of the replicas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Portion {
    Pods(u32),
    Percent(u32),
}

impl Portion {
    pub fn rounded_up(self, replicas: u32) -> u32 {
        self.of(replicas, 99)
    }

    pub fn rounded_down(self, replicas: u32) -> u32 {
        self.of(replicas, 0)
    }

    fn of(self, replicas: u32, bias: u64) -> u32 {
        match self {
            Portion::Pods(pods) => pods,
            Portion::Percent(percent) => {
                u32::try_from((u64::from(percent) * u64::from(replicas) + bias) / 100)
                    .unwrap_or(u32::MAX)
            }
        }
    }
}
