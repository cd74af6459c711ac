//! The `invariant` target. The invariant is false upstream, so only a failure of a new kind counts.

use anyhow::{Context, Result};
use skewhunt_analysis::campaign::PropertyHunter;
use skewhunt_analysis::campaign::guided::is_drawn;
use skewhunt_analysis::compare::comparer::worse_measures;
use skewhunt_analysis::diagnose::cause::{Basis, Cause};
use skewhunt_analysis::diagnose::oracle::Oracle;
use skewhunt_analysis::kinds::{FindingKind, KindExample, KindSet, shrink_to_kind};
use skewhunt_analysis::life::PropertySet;
use skewhunt_analysis::plan::trial::{Question, Trial};
use skewhunt_core::chooser::Seed;
use skewhunt_core::model::Case;
use skewhunt_core::rules::Rules;
use skewhunt_input::case_file::CaseFile;
use skewhunt_input::plugins::Plugins;
use skewhunt_input::variant::Variant;

use super::FuzzFailure;

/// An input whose screening takes no more actions than this is always followed up.
const FEW_ACTIONS: u64 = 28;

#[derive(Debug)]
pub struct InvariantTarget {
    /// Any violation fails.
    pub strict: bool,
    pub against: Option<Variant>,
    /// Tested in place of the invariant.
    properties: Option<PropertySet>,
    known: KindSet,
    pub oracle: Oracle,
}

impl Default for InvariantTarget {
    fn default() -> InvariantTarget {
        InvariantTarget {
            strict: false,
            against: None,
            properties: None,
            known: KindSet::in_corpus(),
            oracle: Oracle::default(),
        }
    }
}

impl InvariantTarget {
    pub fn from_environment(plugins: &Plugins) -> Result<InvariantTarget> {
        let strict = std::env::var("SKEWHUNT_STRICT").is_ok_and(|value| value == "1");
        let mut target = InvariantTarget { strict, ..InvariantTarget::default() };
        if let Ok(text) = std::env::var("SKEWHUNT_AGAINST") {
            target.against = Some(Variant::parse(&text, plugins)?);
        }
        if let Ok(names) = std::env::var("SKEWHUNT_PROPERTY") {
            let names: Vec<_> = names.split(',').collect();
            target.properties = Some(PropertySet::named(&names, plugins)?);
        }
        if let Ok(name) = std::env::var("SKEWHUNT_WITHOUT_CAUSE") {
            let cause = Cause::named(&name).with_context(|| format!("no such cause: {name}"))?;
            target.oracle.left_out = Some(cause);
        }
        Ok(target)
    }

    fn check_properties(
        &self,
        properties: &PropertySet,
        case: Case,
        rules: &Rules,
        seed: Seed,
    ) -> Result<(), FuzzFailure> {
        let against = self.against.as_ref();
        let changed = against.map_or_else(|| rules.clone(), |variant| variant.apply(rules));
        let mut hunter = PropertyHunter::new(properties.clone(), changed);
        let Some((violation, cause)) = hunter.test(&case, seed, &mut ()) else { return Ok(()) };
        let case = hunter.shrink(case, seed);
        let file = CaseFile {
            case: &case,
            release: rules.release,
            seed,
            against,
            cause: Some(cause.name()),
        };
        let what = format!("{} fails on {}", violation.harm.property(properties), rules.release);
        Err(FuzzFailure { what, yaml: file.yaml() })
    }

    /// `lot` is any hash of the input.
    pub(super) fn check(
        &mut self,
        case: Case,
        rules: &Rules,
        seed: Seed,
        lot: u64,
    ) -> Result<(), FuzzFailure> {
        if let Some(properties) = &self.properties {
            return self.check_properties(properties, case, rules, seed);
        }
        self.oracle.rules = rules.clone();
        if let Some(variant) = &self.against {
            self.oracle.question = Question::Against(Box::new(variant.apply(rules)));
        }
        let trial = self.oracle.trial(case, seed);
        let Some(KindExample { kind, case, .. }) = self.failure(&trial, lot) else { return Ok(()) };
        let cause = kind.symptom.attribution.cause();
        let file = CaseFile {
            case: &case,
            release: rules.release,
            seed,
            against: self.against.as_ref(),
            cause: Some(cause.name()),
        };
        let what =
            format!("a violation on {}: {}\nIts kind is {kind}", rules.release, cause.summary());
        Err(FuzzFailure { what, yaml: file.yaml() })
    }

    /// The cheap reasons to pass an input come first, and a full verdict last.
    fn failure(&mut self, trial: &Trial, lot: u64) -> Option<KindExample> {
        let oracle = &mut self.oracle;
        let any_fails = self.strict || self.against.is_some();
        let mut loaded = oracle.comparer.load(trial);
        let runs = loaded.screen();
        if !any_fails && !is_drawn(loaded.actions(), FEW_ACTIONS, lot) {
            return None;
        }
        let measure = worse_measures(trial, &runs).find(|&measure| {
            let mut narrow = Cause::with_basis(Basis::Mechanism).filter(|cause| !cause.is_broad());
            any_fails
                || !narrow.any(|cause| oracle.mends_screening(&[cause], trial, measure, &runs))
        })?;
        let diagnosed = oracle.estimate(trial, measure)?;
        let case = &trial.with.case;
        if !any_fails && !self.known.is_surprised_by(&FindingKind::of(case, &diagnosed)) {
            return None;
        }
        shrink_to_kind(oracle, case, trial.seed, &diagnosed)?.proved(oracle)
    }
}
