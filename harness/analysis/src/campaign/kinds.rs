//! The end of a hunt: its findings are shrunk to their kinds, and the new kinds written to files.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use skewhunt_input::case_file::CaseFile;
use skewhunt_input::files::write_atomically;

use super::progress::Progress;
use super::spec::{Aim, Campaign};
use super::tally::Tally;
use crate::kinds::{FindingKind, KindExample, KindSet, Needs, Sightings, Symptom, shrink_to_kind};

/// A kind, and the number of the case that it came from.
struct Found {
    kind: FindingKind,
    index: u64,
    /// Kept only where the corpus lacks the kind, as a long hunt has thousands of others.
    surprise: Option<Box<KindExample>>,
}

/// For a blind hunt that has tried all its cases.
pub fn find_kinds(
    campaign: &Campaign,
    tally: &mut Tally,
    out: &Path,
    progress: &impl Progress,
) -> Result<()> {
    if !matches!(campaign.aim, Aim::Worse) {
        tally.sightings = Sightings::default();
        return Ok(());
    }
    let corpus = KindSet::in_corpus();
    let symptoms: Vec<_> = tally.sightings.0.iter().collect();
    let symptoms = symptoms.into_par_iter().with_max_len(1);
    let shrink =
        |(symptom, seen): (_, &Vec<_>)| shrink_all(campaign, &corpus, symptom, seen, progress);
    let found: Vec<_> = symptoms.flat_map_iter(shrink).collect();
    let mut with_kinds = tally.clone();
    with_kinds.add_kinds(found.iter().map(|found| (found.kind.clone(), found.index)));
    let surprises =
        found.iter().filter_map(|found| Some((found.index, found.surprise.as_deref()?)));
    write_new_kinds(campaign, &mut with_kinds, surprises, out, progress)?;
    // A hunt that was stopped here does all this again when it is resumed.
    if !progress.interrupted() {
        *tally = Tally { sightings: Sightings::default(), ..with_kinds };
    }
    Ok(())
}

/// Those with the fewest needs come first, and their kinds cover most of the rest.
fn shrink_all(
    campaign: &Campaign,
    corpus: &KindSet,
    symptom: &Symptom,
    seen: &[(Needs, u64)],
    progress: &impl Progress,
) -> Vec<Found> {
    let generator = campaign.generator();
    let mut oracle = campaign.oracle();
    let mut known = KindSet::default();
    let mut found = Vec::new();
    for &(needs, index) in seen {
        if progress.interrupted() || known.covers(&FindingKind { symptom: symptom.clone(), needs })
        {
            continue;
        }
        let (case, seed) = generator.numbered(campaign.seed, index);
        let trial = oracle.trial(case, seed);
        let mut measures = trial.measures().filter(|&measure| symptom.measure == measure.into());
        if let Some(diagnosed) = measures.find_map(|measure| oracle.estimate(&trial, measure))
            && Symptom::of(&diagnosed) == *symptom
            && let Some(example) = shrink_to_kind(&mut oracle, &trial.with.case, seed, &diagnosed)
        {
            known.insert(&example.kind);
            let kind = example.kind.clone();
            let surprise = corpus.is_surprised_by(&kind).then(|| Box::new(example));
            found.push(Found { kind, index, surprise });
        }
    }
    found
}

/// Writes `new-kind-INDEX.yaml` for each of the tally's kinds among the `surprises`, which are the
/// examples that the corpus is surprised by.
pub(super) fn write_new_kinds<'a>(
    campaign: &Campaign,
    tally: &mut Tally,
    surprises: impl Iterator<Item = (u64, &'a KindExample)>,
    out: &Path,
    progress: &impl Progress,
) -> Result<()> {
    let new: Vec<_> = surprises
        .filter(|(index, example)| tally.signatures.get(&example.kind) == Some(index))
        .collect();
    let is_proved = |(_, example): &(u64, &KindExample)| {
        !progress.interrupted() && example.is_borne_out(&mut campaign.oracle())
    };
    let proved: Vec<_> = new.into_par_iter().with_max_len(1).filter(is_proved).collect();
    for (index, KindExample { kind, case, seed, .. }) in proved {
        let path = out.join(format!("new-kind-{index}.yaml"));
        let cause = Some(kind.symptom.attribution.cause().name());
        let release = campaign.rules.release;
        write_atomically(
            &path,
            CaseFile { case, release, seed: *seed, against: None, cause }.yaml()?,
        )?;
        tally.new_kinds.insert(kind.clone(), path.display().to_string());
    }
    Ok(())
}
