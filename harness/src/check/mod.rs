//! `check`: do a user's constraints help? Each workload is tried in several situations, and judged over them all.

pub mod findings;
mod judged;
mod layouts;
mod patch;
mod plan;
mod racks;
mod remedy;
mod review;
#[cfg(test)]
mod scenarios;
mod symmetry;
mod tenants;
mod warnings;

use anyhow::{Result, bail};
use rayon::prelude::*;
use skewhunt_core::chooser::Seed;
use skewhunt_core::release::Release;

pub use findings::Report;
pub use plan::{Mode, Planner, Situation, Subject};
pub use symmetry::Symmetry;

use crate::manifest::{Declared, Input};
use crate::oracle::cause::Cause;
use crate::panel::Shape;
use crate::steps::Asked;
use crate::variant::Variant;

#[derive(Clone, Debug)]
pub struct Options {
    pub release: Release,
    /// `None` for a case's own steps, or else the usual four lists.
    pub steps: Option<Vec<Asked>>,
    /// `None` for 1,000, or fewer where runs are long.
    pub runs: Option<u32>,
    pub seed: Option<Seed>,
    pub shape: Option<Shape>,
    pub grows: bool,
    pub against: Option<Variant>,
    pub workloads: Vec<String>,
    pub namespace: Option<String>,
    /// Findings of these causes are listed, but do not make a verdict `worse`.
    pub accepted: Vec<Cause>,
    /// Whether each harmed workload's worst situation is written out as a case file.
    pub keeps_cases: bool,
}

impl Options {
    pub fn new(release: Release) -> Options {
        let (steps, runs, seed, shape, grows, against, workloads, namespace, accepted) = Default::default();
        Options {
            release,
            steps,
            runs,
            seed,
            shape,
            grows,
            against,
            workloads,
            namespace,
            accepted,
            keeps_cases: false,
        }
    }

    pub fn selects(&self, namespace: &str, name: &str) -> bool {
        let named = |wanted: &String| wanted == name || wanted.split_once('/') == Some((namespace, name));
        self.namespace.as_ref().is_none_or(|wanted| wanted == namespace)
            && (self.workloads.is_empty() || self.workloads.iter().any(named))
    }

    /// The selected workloads whose scheduler is known. There is at least one.
    pub fn chosen<'a>(&self, input: &'a Input) -> Result<Vec<&'a Declared>> {
        let symbols = &input.snapshot.symbols;
        let names = |it: &'a Declared| (&symbols[it.workload.template.namespace], &symbols[it.workload.name]);
        let known = || {
            crate::report::text::some_of(input.workloads.iter().map(names).map(|(ns, name)| format!("{ns}/{name}")), 8)
        };
        if input.workloads.is_empty() {
            bail!("nothing to judge: the input holds no Deployment, StatefulSet or CassandraDatacenter");
        }
        for wanted in &self.workloads {
            let one = Options {
                workloads: vec![wanted.clone()],
                namespace: self.namespace.clone(),
                ..Options::new(self.release)
            };
            if !input.workloads.iter().map(names).any(|(namespace, name)| one.selects(namespace, name)) {
                bail!("--workload {wanted}: no such workload; the input holds {}", known());
            }
        }
        let selected = input.workloads.iter().filter(|&it| self.selects(names(it).0, names(it).1));
        let chosen: Vec<_> = selected.filter(|it| input.profile(it.scheduler).is_some()).collect();
        if chosen.is_empty() {
            bail!(
                "nothing to judge: no selected workload uses a scheduler that is modelled; the input holds {}",
                known()
            );
        }
        Ok(chosen)
    }

    /// The reader's warnings about what is selected.
    pub fn warnings(&self, input: &Input) -> Vec<String> {
        let warnings = input.warnings(self.release).into_iter();
        let relevant =
            warnings.filter(|it| it.workload().is_none_or(|(namespace, name)| self.selects(namespace, name)));
        relevant.map(|warning| warning.to_string()).collect()
    }
}

/// The report's warnings are those that judging raised; the reader's are [`Options::warnings`].
pub fn check(input: &Input, options: &Options) -> Result<Report> {
    let (chosen, planner) = (options.chosen(input)?, Planner::new(input, options));
    let against = options.against.as_ref().map(Variant::to_string).or_else(|| chosen[0].replay.against.clone());
    let reviews = chosen.into_par_iter().map(|declared| Ok(review::review(&planner.subject(declared)?, options)));
    let mut workloads = reviews.collect::<Result<Vec<_>>>()?;
    workloads.sort_by(|a, b| b.severity().total_cmp(&a.severity()));
    let warnings = workloads.iter().flat_map(|workload| &workload.warnings).cloned().collect();
    let release = options.release.to_string();
    Ok(Report { release, against, assumptions: planner.assumptions(&workloads), workloads, warnings })
}
