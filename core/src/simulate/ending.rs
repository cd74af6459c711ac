//! How a step ends, and how one that would go on for ever is cut short.

use crate::index::copy;

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ending {
    /// No actor has anything left to do.
    #[default]
    Settled,
    /// Nor here, but a rollout is unfinished.
    Stalled,
    /// Actors were still at work when the time or the rounds ran out.
    Horizon,
    /// The same state kept coming back.
    Cycle,
}

/// Ties are drawn, so a layout that comes back once may yet be left for good. One that is seen this
/// often is a cycle.
const VISITS_OF_A_CYCLE: usize = 8;
/// Where chance moves the pods among many layouts, a cycle is this many returns to any earlier one.
/// A way out that is taken one time in four is then missed once in ten thousand runs.
const RETURNS_OF_A_CYCLE: usize = 32;
const MAX_ROUNDS: usize = 500;

/// The layouts from which, during one step, an actor that may loop has acted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Rounds {
    layouts: Vec<u64>,
    returns: usize,
    ended: bool,
}

impl Rounds {
    /// Notes a round that is about to begin. Returns an ending where it should not.
    pub fn begin(&mut self, layout: u64) -> Option<Ending> {
        let visits = 1 + self.layouts.iter().filter(|&&seen| seen == layout).count();
        self.note(layout, visits >= VISITS_OF_A_CYCLE)
    }

    /// The same, for an actor whose rounds turn on the scheduler's tie-breaks.
    pub fn begin_drawn(&mut self, layout: u64) -> Option<Ending> {
        self.returns += usize::from(self.layouts.contains(&layout));
        self.note(layout, self.returns >= RETURNS_OF_A_CYCLE)
    }

    fn note(&mut self, layout: u64, is_cycle: bool) -> Option<Ending> {
        self.layouts.push(layout);
        let ending = if is_cycle {
            Ending::Cycle
        } else if self.layouts.len() > MAX_ROUNDS {
            Ending::Horizon
        } else {
            return None;
        };
        self.ended = true;
        Some(ending)
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Rounds) {
        let Rounds { layouts, returns, ended } = self;
        copy(layouts, &other.layouts);
        *returns = other.returns;
        *ended = other.ended;
    }

    pub fn have_ended(&self) -> bool {
        self.ended
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_ending(layouts: impl Iterator<Item = u64>) -> Option<(usize, Ending)> {
        let mut rounds = Rounds::default();
        layouts.enumerate().find_map(|(round, layout)| Some((round, rounds.begin(layout)?)))
    }

    #[test]
    fn a_layout_that_keeps_coming_back_is_a_cycle() {
        assert_eq!(first_ending([1, 2].into_iter().cycle()), Some((14, Ending::Cycle)));
        assert_eq!(first_ending([1, 2, 1, 2, 3].into_iter()), None);
    }

    #[test]
    fn rounds_that_never_repeat_reach_the_horizon() {
        assert_eq!(first_ending(0..), Some((MAX_ROUNDS, Ending::Horizon)));
    }
}
