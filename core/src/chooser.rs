//! Every random choice goes through a [`Chooser`], so that one engine can sample runs or enumerate
//! them.

use std::hash::{BuildHasher, Hash};

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rustc_hash::FxBuildHasher;

/// Where a pod's UID falls among the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uid(pub u32);

pub trait Chooser {
    /// One of `0..options`, all equally likely.
    fn pick(&mut self, options: usize) -> usize;

    /// True `times` in `out_of`.
    fn chance(&mut self, times: usize, out_of: usize) -> bool {
        self.pick(out_of) < times
    }

    fn uid(&mut self) -> Uid;

    /// Says that the order of UIDs is about to decide something. An enumeration does not draw them,
    /// so it gives up.
    fn uids_decide(&mut self) {}
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Seed(pub u64);

impl Seed {
    /// An independent seed for the `index`th use of this one.
    pub fn child(self, index: u64) -> Seed {
        Seed(mix(mix(self.0).wrapping_add(index)))
    }
}

/// SplitMix64's output function: a bijection in which every input bit moves every output bit.
pub const fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// So well mixed that a sum of such hashes can stand for a multiset.
#[inline]
pub(crate) fn hash(value: impl Hash) -> u64 {
    mix(FxBuildHasher.hash_one(value))
}

/// Chooses at random from a seed.
#[derive(Clone, Debug)]
pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: Seed) -> Dice {
        Dice(Xoshiro256PlusPlus::seed_from_u64(seed.0))
    }
}

impl Chooser for Dice {
    #[inline]
    fn pick(&mut self, options: usize) -> usize {
        // Multiply and shift: the bias is under options / 2^64.
        ((u128::from(self.0.next_u64()) * options as u128) >> 64) as usize
    }

    #[inline]
    fn uid(&mut self) -> Uid {
        Uid((self.0.next_u64() >> 32) as u32)
    }
}

/// Makes every sequence of choices in turn, like an odometer whose wheels appear as they are
/// needed.
#[derive(Debug, Default)]
pub(crate) struct Odometer {
    /// The position and size of each wheel.
    wheels: Vec<(usize, usize)>,
    read: usize,
    /// The probability of the choices made since the last turn.
    pub probability: f64,
    pub gave_up: bool,
}

impl Odometer {
    pub fn restart(&mut self) {
        self.wheels.clear();
        self.read = 0;
        self.probability = 1.0;
        self.gave_up = false;
    }

    /// Moves to the next sequence, if there is one.
    pub fn turn(&mut self) -> bool {
        self.read = 0;
        self.probability = 1.0;
        while let Some((position, size)) = self.wheels.pop() {
            if position + 1 < size {
                self.wheels.push((position + 1, size));
                return true;
            }
        }
        false
    }

    pub fn has_chosen(&self) -> bool {
        self.read > 0
    }

    fn wheel(&mut self, size: usize) -> usize {
        if self.read == self.wheels.len() {
            self.wheels.push((0, size));
        }
        self.read += 1;
        self.wheels[self.read - 1].0
    }
}

impl Chooser for Odometer {
    fn pick(&mut self, options: usize) -> usize {
        if options < 2 {
            return 0;
        }
        self.probability /= options as f64;
        self.wheel(options)
    }

    fn chance(&mut self, times: usize, out_of: usize) -> bool {
        if times == 0 || times >= out_of {
            return times > 0;
        }
        let happens = self.wheel(2) == 0;
        self.probability *= (if happens { times } else { out_of - times }) as f64 / out_of as f64;
        happens
    }

    fn uid(&mut self) -> Uid {
        Uid(0)
    }

    fn uids_decide(&mut self) {
        self.gave_up = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_odometer_visits_each_branch_once_with_its_probability() {
        let mut odometer = Odometer::default();
        let mut seen = Vec::new();
        odometer.restart();
        loop {
            let branch = if odometer.chance(1, 4) { Some(odometer.pick(2)) } else { None };
            seen.push((branch, odometer.probability));
            if !odometer.turn() {
                break;
            }
        }
        assert_eq!(seen, [(Some(0), 0.125), (Some(1), 0.125), (None, 0.75)]);
    }

    #[test]
    fn dice_are_fair() {
        let mut dice = Dice::new(Seed(1));
        let mut counts = [0u32; 3];
        for _ in 0..30_000 {
            counts[dice.pick(3)] += 1;
        }
        assert!(counts.iter().all(|count| count.abs_diff(10_000) < 400), "{counts:?}");
    }
}
