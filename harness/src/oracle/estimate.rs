//! A quick answer to "is this harm still there?", for experiments. It decides no verdict, so it is exact where
//! that is cheap and otherwise stops three standard errors from the threshold.

use super::judge::{Evidence, Judge};
use super::sequential::THRESHOLD;
use super::trial::{Measure, Trial};
use super::verdict::{Compared, reaches_threshold};

const ENUMERATION_BUDGET: u64 = 400;
const FEWEST_RUNS: u64 = 12;
const MOST_RUNS: u64 = 400;
const MOST_ACTIONS: u64 = 400_000;

pub struct Estimate {
    pub measure: Compared,
    /// The mean Pending with the constraints.
    pub pending: f64,
    pub comparable: bool,
}

impl Estimate {
    pub fn shows_harm(&self) -> bool {
        self.comparable && reaches_threshold(self.measure.gap())
    }
}

impl Judge {
    /// `enumerable` says for each arm whether enumeration is worth a try.
    pub fn estimate(&mut self, trial: &Trial, measure: Measure, enumerable: [bool; 2]) -> Estimate {
        let (mut hearing, mut evidence) = (self.hear(trial), Evidence::new(trial));
        let exact = [0, 1].map(|arm| {
            let outcomes = enumerable[arm].then(|| hearing.enumerate(arm, ENUMERATION_BUDGET)).flatten();
            outcomes.iter().flatten().for_each(|(run, probability)| evidence.add(arm, run, *probability));
            outcomes.is_some()
        });
        let at = trial.measures().position(|other| other == measure).unwrap_or(0);
        let (mut sum, mut squares) = (0.0, 0.0);
        for run in (0..MOST_RUNS).take_while(|_| exact != [true; 2]) {
            let values = [0, 1].map(|arm| {
                let run = (!exact[arm]).then(|| hearing.run(arm, run));
                run.inspect(|run| evidence.add(arm, run, 1.0)).map_or(0.0, |run| trial.read(measure, &run).into())
            });
            let (difference, runs) = (values[0] - values[1], run as f64 + 1.0);
            (sum, squares) = (sum + difference, squares + difference * difference);
            // A few identical runs do not show that there is no variance, so a little is always assumed.
            let error = ((squares - sum * sum / runs).max(0.0) + 0.5).sqrt() / runs;
            let clear = (evidence.measures[at].gap() - THRESHOLD).abs() > 3.0 * error;
            if run + 1 >= FEWEST_RUNS && (clear || hearing.actions() > MOST_ACTIONS) {
                break;
            }
        }
        Estimate {
            measure: evidence.measures[at],
            pending: evidence.measures[0].with.mean(),
            comparable: measure == Measure::Pending || evidence.comparable(),
        }
    }
}
