//! The cases that a guided hunt has kept, and the file that carries them to the next.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use skewhunt_core::chooser::{Chooser, Dice};
use skewhunt_input::files::write_atomically;

use super::genome::Genome;

const FORMAT: u32 = 1;
/// Of those that only reached something new, so that the file stays small over many nights.
const MAX_REACHED: usize = 2000;
/// From so many findings on, a changed one leads to a new kind far more often than a new case does.
const ENOUGH_FOUND: usize = 30;
/// The latest of them is taken.
const DRAWS_FOR_A_PARENT: usize = 6;

#[derive(Debug, Serialize, Deserialize)]
pub struct GenomePool {
    format: u32,
    /// Each had a finding of a new kind.
    pub(super) found: Vec<Genome>,
    /// Each reached something new in its screening.
    pub(super) reached: Vec<Genome>,
}

impl Default for GenomePool {
    fn default() -> GenomePool {
        GenomePool { format: FORMAT, found: Vec::new(), reached: Vec::new() }
    }
}

impl GenomePool {
    /// Empty if there is no such file yet.
    pub fn load(file: &Path) -> Result<GenomePool> {
        if !file.exists() {
            return Ok(GenomePool::default());
        }
        let read = || -> Result<GenomePool> {
            let pool: GenomePool = serde_json::from_slice(&std::fs::read(file)?)
                .context("cut off, or not the corpus of a guided hunt")?;
            let format = pool.format;
            ensure!(format == FORMAT, "its format is {format}, and this skewhunt reads {FORMAT}");
            Ok(pool)
        };
        read().with_context(|| file.display().to_string())
    }

    pub fn save(&self, file: &Path) -> Result<()> {
        write_atomically(file, serde_json::to_string(self)? + "\n")
    }

    pub fn size(&self) -> usize {
        self.found.len() + self.reached.len()
    }

    pub(super) fn add_reached(&mut self, genome: Genome) {
        if self.reached.len() < MAX_REACHED {
            self.reached.push(genome);
        }
    }

    /// The next case to try: mostly a changed finding, and sometimes a wholly new one.
    pub(super) fn breed(&self, dice: &mut Dice) -> Genome {
        // Where ordinary cases have shown nothing, extreme ones may.
        if self.found.is_empty() && dice.chance(4, 5) {
            return Genome::extreme(dice);
        }
        let odds = if self.found.len() < ENOUGH_FOUND { 10 } else { 30 };
        let parents = match dice.pick(odds) {
            0 | 1 => return Genome::random(dice),
            2 => &self.reached,
            _ => &self.found,
        };
        if parents.is_empty() {
            return Genome::random(dice);
        }
        // The later a parent came, the less has been tried around it.
        let parent = (0..DRAWS_FOR_A_PARENT).map(|_| dice.pick(parents.len())).fold(0, usize::max);
        parents[parent].mutated(&parents[dice.pick(parents.len())], dice)
    }
}
