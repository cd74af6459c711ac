//! `check` for people: the verdict and assumptions, one line a workload, then one drawing and its fix.

use std::fmt::Write;

use super::text::{self, counted, mean, short_key};
use crate::check::findings::{Excuse, Finding, Means, Review, Row, Verdict};
use crate::check::{Mode, Report};
use crate::oracle::verdict::Certainty;

const MOST_FINDINGS: usize = 3;

pub fn summary(report: &Report) -> String {
    let mut out =
        format!("{}\nKubernetes {}; {}.\n\n", headline(report), report.release, report.assumptions.join("; "));
    let rows: Vec<_> = report.workloads.iter().map(|it| vec![label(it).into(), it.name.clone(), state(it)]).collect();
    out += &text::table(0, &rows);
    if let Some(first) = report.workloads.first() {
        out.push('\n');
        out += &details(first);
    }
    for review in &report.workloads[1.min(report.workloads.len())..] {
        out += &racks(review);
    }
    if report.workloads.len() > 1 {
        out += "\nFor another workload's details: --workload NAME\n";
    }
    out
}

pub fn headline(report: &Report) -> String {
    let gates = || report.workloads.iter().filter(|review| review.mode.is_gate());
    let count = |verdict| gates().filter(|review| review.verdict == verdict).count();
    let (worse, undecided, all) =
        (count(Verdict::Worse), count(Verdict::Undecided), counted(gates().count(), "workload"));
    let subject =
        report.against.as_ref().map_or("spread constraints make".into(), |against| format!("{against} makes"));
    match gates().count() {
        0 => "Advice only: no workload has spread constraints of its own.".into(),
        _ if worse > 0 => format!("WORSE: {subject} {worse} of {all} worse."),
        _ if undecided > 0 => {
            format!("UNDECIDED: none of {all} is shown to be worse, but {undecided} could not be cleared.")
        }
        _ => format!("No worse: {subject} none of {all} worse."),
    }
}

pub fn label(review: &Review) -> &'static str {
    match review.verdict {
        _ if !review.mode.is_gate() => "advice",
        Verdict::Worse => "WORSE",
        Verdict::Undecided => "undecided",
        Verdict::NoWorse => "no worse",
    }
}

fn measures(measures: &[Means], value: impl Fn(&Means) -> String) -> String {
    let skews = measures[1..].iter().map(|it| format!("{} {}", short_key(&it.measure), value(it)));
    format!("skew {}; Pending {}", skews.collect::<Vec<_>>().join(", "), value(&measures[0]))
}

fn both(it: &Means) -> String {
    if mean(it.with) == mean(it.without) {
        mean(it.with)
    } else {
        format!("{} (vs {})", mean(it.with), mean(it.without))
    }
}

/// The workload as it is written, in its worst situation.
pub fn state(review: &Review) -> String {
    let (left, shares) = (review.left_after_zone_loss, review.situations);
    let tried = match shares.total() {
        1 => String::new(),
        _ => {
            let undecided =
                if shares.undecided > 0 { format!(", {} undecided", shares.undecided) } else { String::new() };
            format!(" [{} worse, {} same, {} better{undecided}]", shares.worse, shares.same, shares.better)
        }
    };
    if review.mode.is_gate() {
        return format!("{}; {} left after losing a zone{tried}", measures(&review.measures, both), left.with);
    }
    let proposal = if review.mode == Mode::Racks {
        "one StatefulSet with hard constraints"
    } else {
        "adding soft zone + hostname"
    };
    let effect = match shares.worse.cmp(&shares.better) {
        std::cmp::Ordering::Greater => "would do harm",
        std::cmp::Ordering::Less => "would help",
        std::cmp::Ordering::Equal if shares.worse > 0 => "would help as often as harm",
        std::cmp::Ordering::Equal => "would change little",
    };
    let own = measures(&review.measures, |it| mean(it.without));
    format!("{own}; {} left after losing a zone; {proposal} {effect}{tried}", left.without)
}

pub fn finding(finding: &Finding) -> String {
    let measure =
        if finding.measure == "pending" { "Pending".into() } else { format!("{} skew", short_key(&finding.measure)) };
    let certainty = if finding.certainty == Certainty::Certain { "certainly" } else { "likely" };
    let excuse = match finding.excuse {
        Some(Excuse::TradeOff) => " (a trade-off: a constrained key improves)",
        Some(Excuse::Accepted) => " (accepted)",
        Some(Excuse::WithinMaxSkew) | None => "",
    };
    let causes: Vec<_> = finding.causes.iter().map(|cause| cause.name()).collect();
    let steps = if finding.steps == "none" {
        "deployment".into()
    } else {
        text::some_of(finding.steps.split(',').map(|step| step.split(':').next().unwrap_or(step)), 4)
    };
    let (with, without) = (mean(finding.with), mean(finding.without));
    format!("{measure} is {certainty} worse after {steps}, {with} against {without}{excuse}: {}", causes.join(", "))
}

fn details(review: &Review) -> String {
    let mut out = format!("{}, at its worst ({}):\n", review.name, review.cluster);
    let here = |it: &&Finding| it.cluster == review.cluster;
    review.findings.iter().filter(here).take(MOST_FINDINGS).for_each(|it| _ = writeln!(out, "  {}", finding(it)));
    if let Some(cause) = review.findings.first().map(|finding| finding.causes[0]) {
        _ = writeln!(out, "  {cause}: {}.\n", cause.summary());
    }
    out += &review.drawing.text(review.mode.titles());
    review.why.iter().for_each(|line| _ = writeln!(out, "  {line}"));
    if !review.live.is_empty() {
        _ = write!(out, "\nFrom where its pods are now:\n{}", table(&review.live, false));
    }
    out += &racks(review);
    if let Some(fix) = &review.fix {
        _ = writeln!(
            out,
            "\nFix: {}.\n  Then, on fresh seeds: {}.\n  Cost: {}.",
            fix.change,
            measures(&fix.measures, both),
            fix.cost
        );
        fix.patch.iter().for_each(|patch| _ = write!(out, "  As a patch for kubectl or kustomize:\n\n{patch}"));
    }
    out
}

fn racks(review: &Review) -> String {
    if review.racks.is_empty() {
        return String::new();
    }
    let title = "one StatefulSet a rack, beside one StatefulSet with hard zone and hostname constraints";
    format!(
        "\n{}: {title}.\nVolumes stay in their zones, and pod i of the one set counts as rack i mod racks.\n{}",
        review.name,
        table(&review.racks, true)
    )
}

fn table(rows: &[Row], names_arms: bool) -> String {
    let line = |steps: &str, arm: &str, cells: Vec<String>| {
        [steps.to_owned()].into_iter().chain(names_arms.then(|| arm.into())).chain(cells).collect()
    };
    let keys = rows[0].skews.keys().map(|key| format!("{} skew", short_key(key)));
    let mut lines = vec![line("after", "", keys.chain(["Pending".into()]).collect())];
    for (at, row) in rows.iter().enumerate() {
        let cells = row.skews.values().chain([&row.pending]).map(|&value| mean(value)).chain(row.note.clone());
        lines.push(line(
            if at > 0 && rows[at - 1].steps == row.steps { "" } else { &row.steps },
            &row.arm,
            cells.collect(),
        ));
    }
    text::table(2, &lines)
}
