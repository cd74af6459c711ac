//! Judges one workload's situations, and sums them up.

use rayon::prelude::*;
use skewhunt_core::chooser::Dice;
use skewhunt_core::model::{Sym, Time};
use skewhunt_core::simulate::{Event, Observer, PodName};

use super::findings::{Excuse, Finding, Means, Review, Row, Shares, Survivors, Verdict};
use super::plan::{Mode, Situation, Subject};
use super::{Options, layouts, racks, remedy};
use crate::files::CaseFile;
use crate::oracle::cause::Cause;
use crate::oracle::inquiry::{Inquiry, Wanted};
use crate::oracle::judge::{Effort, Judge};
use crate::oracle::trial::{Measure, Trial};
use crate::oracle::verdict::{Class, Compared, Judgement, Standing};
use crate::report::drawing::{self, Drawing};
use crate::report::{text, why};
use crate::steps;

/// A situation with its verdict and causes.
pub(super) struct Judged<'a> {
    pub situation: &'a Situation,
    pub judgement: Judgement,
    pub findings: Vec<Finding>,
    /// Harm that is excused counts as the same.
    pub class: Class,
}

pub(super) fn judge_all<'a>(situations: &'a [Situation], mode: Mode, accepted: &[Cause]) -> Vec<Judged<'a>> {
    situations
        .par_iter()
        .map_init(Judge::default, |judge, situation| judge_one(judge, situation, mode, accepted))
        .collect()
}

pub(super) fn judge_one<'a>(judge: &mut Judge, situation: &'a Situation, mode: Mode, accepted: &[Cause]) -> Judged<'a> {
    let trial = &situation.trial;
    let judgement = judge.judge(trial, Effort::CHECK);
    let class = judgement.class(trial);
    let mut finding = |harm: &Compared| {
        let causes = match mode {
            Mode::Against => vec![Cause::Regression],
            _ => Inquiry::new(judge, trial, &judgement, harm).causes(Wanted::Every),
        };
        let excuse = match causes[0] {
            _ if class == Class::TradeOff => Some(Excuse::TradeOff),
            Cause::WithinMaxSkew => Some(Excuse::WithinMaxSkew),
            _ => causes.iter().any(|cause| accepted.contains(cause)).then_some(Excuse::Accepted),
        };
        let (measure, cluster) = (harm.measure.name(&trial.with.case).to_owned(), situation.cluster.clone());
        let (with, without, steps) = (harm.with.mean(), harm.without.mean(), steps::format(&trial.with.case));
        Some(Finding { measure, certainty: harm.certainty()?, causes, with, without, cluster, steps, excuse })
    };
    let mut findings: Vec<_> = judgement.harms().filter_map(&mut finding).collect();
    findings.sort_by_key(|finding| ((finding.without - finding.with) * 1e6).round() as i64);
    let excused = class >= Class::TradeOff && findings.iter().all(|finding| finding.excuse.is_some());
    Judged { situation, class: if excused { Class::Same } else { class }, findings, judgement }
}

/// The situations that the verdict rests on: all of them, but on a panel only one for each cluster. That is its
/// first list of steps, unless a later one leaves more pods Pending. Even soft constraints spread a little worse
/// after a rollout, and that should not fail every manifest.
fn voters<'a, 'b>(all: &'a [Judged<'b>], on_panel: bool) -> Vec<&'a Judged<'b>> {
    let strands = |it: &&Judged| it.class == Class::Worse && it.judgement.pending().certainty().is_some();
    let clusters = all.chunk_by(|a, b| on_panel && a.situation.cluster == b.situation.cluster);
    clusters.map(|lists| lists.iter().find(strands).unwrap_or(&lists[0])).collect()
}

pub(super) fn verdict(all: &[Judged], on_panel: bool) -> (Verdict, Shares) {
    let count = |class| voters(all, on_panel).iter().filter(|judged| judged.class == class).count();
    let [worse, same, better, undecided] = [Class::Worse, Class::Same, Class::Better, Class::Undecided].map(count);
    let tolerated = if on_panel { better } else { 0 };
    let verdict = match () {
        () if worse > tolerated => Verdict::Worse,
        () if worse + undecided > tolerated => Verdict::Undecided,
        () => Verdict::NoWorse,
    };
    (verdict, Shares { worse, same, better, undecided })
}

impl Judged<'_> {
    /// The measure to draw: the most harmed, else Pending if there is any, else the most skewed.
    pub fn focus(&self) -> &Compared {
        let measures = &self.judgement.measures;
        let skewed = || measures.iter().rev().max_by(|a, b| a.with.mean().total_cmp(&b.with.mean()));
        let pending = Some(&measures[0]).filter(|pending| pending.with.most > 0);
        self.judgement.worst_harm().or(pending).or_else(skewed).unwrap_or(&measures[0])
    }

    fn badness(&self) -> (Class, bool, f64, Option<f64>, f64) {
        let (harm, pending) = (self.judgement.worst_harm(), self.judgement.pending().with.mean());
        // Rounded, so that sampling noise does not choose among situations that are equally bad.
        let rounded = |value: f64| (value * 4.0).round();
        let skews: f64 = self.judgement.measures[1..].iter().map(|compared| compared.with.mean()).sum();
        (
            self.class.max(Class::Same),
            harm.is_some(),
            rounded(pending),
            harm.map(|harm| rounded(harm.gap())),
            rounded(skews),
        )
    }
}

pub(super) fn means(trial: &Trial, judgement: &Judgement) -> Vec<Means> {
    let of = |compared: &Compared| Means {
        measure: compared.measure.name(&trial.with.case).to_owned(),
        with: compared.with.mean(),
        without: compared.without.mean(),
        comparable: compared.standing != Standing::Incomparable,
    };
    judgement.measures.iter().map(of).collect()
}

pub(super) fn row(trial: &Trial, judgement: &Judgement, arm: usize, name: &str) -> Row {
    let mut values = means(trial, judgement).into_iter().map(|it| (it.measure, [it.with, it.without][arm]));
    let pending = values.next().map_or(0.0, |(_, pending)| pending);
    Row { steps: steps::describe(&trial.with.case), arm: name.into(), pending, skews: values.collect(), note: None }
}

pub(super) fn review(subject: &Subject, options: &Options) -> Review {
    let all = judge_all(&subject.situations, subject.mode, &options.accepted);
    let (verdict, situations) = verdict(&all, subject.on_panel);
    let worst = voters(&all, subject.on_panel && verdict == Verdict::Worse)
        .into_iter()
        .reduce(|worst, next| if next.badness() > worst.badness() { next } else { worst })
        .expect("a situation");
    let (trial, mut judge) = (&worst.situation.trial, Judge::default());
    let case = &trial.with.case;
    let name = text::qualified(case.workload.template.namespace, case.workload.name, &case.cluster.symbols);

    let (drawing, run) = Drawing::of(&mut judge, trial, worst.focus().measure);
    let explained = if worst.findings.is_empty() { Measure::Pending } else { worst.focus().measure };
    let mut why = why::explain(&trial.with, &trial.keys, explained, run);
    let needs_fix = worst.class == Class::Worse && subject.mode == Mode::Constraints;
    let fix = needs_fix.then(|| remedy::find(subject, worst, options)).flatten();
    why.extend(needs_fix.then(|| remedy::what_would_be_fine(&mut judge, worst)).flatten());
    why.extend((needs_fix && fix.is_none()).then(|| "No known remedy removes the harm.".to_owned()));

    let mut hearing = judge.hear(trial);
    let [with, without] = [0, 1].map(|arm| {
        let seen = layouts::sample(&mut hearing.arms[arm], trial.seed.child(u64::MAX - arm as u64), options.runs);
        (
            layouts::named(&hearing.arms[arm], &seen),
            layouts::left_after_zone_loss(&hearing.arms[arm], drawing::zone_key(case), &seen),
        )
    });
    let others = all.iter().filter(|judged| !std::ptr::eq(*judged, worst));
    let on_worst_cluster =
        all.iter().filter(|it| subject.mode == Mode::Racks && it.situation.cluster == worst.situation.cluster);
    let file = CaseFile {
        case,
        release: trial.without.rules.release,
        seed: trial.seed,
        against: subject.against.as_ref(),
        cause: None,
    };
    Review {
        file: subject.declared.origin.clone(),
        mode: subject.mode,
        verdict,
        findings: worst.findings.iter().chain(others.flat_map(|judged| &judged.findings)).cloned().collect(),
        situations,
        cluster: worst.situation.cluster.clone(),
        steps: steps::format(case),
        measures: means(trial, &worst.judgement),
        left_after_zone_loss: Survivors { with: with.1, without: without.1 },
        with: with.0,
        without: without.0,
        drawing,
        why,
        fix,
        live: live_rows(subject, &mut judge),
        racks: on_worst_cluster.flat_map(|it| racks::rows(&mut judge, it.situation, &it.judgement)).collect(),
        case: (options.keeps_cases && !worst.findings.is_empty() && subject.mode != Mode::Racks)
            .then(|| file.yaml().ok())
            .flatten(),
        invented: subject.invented.clone(),
        warnings: warnings(subject, &all, verdict, &mut judge)
            .into_iter()
            .map(|warning| format!("{name}: {warning}"))
            .collect(),
        name,
    }
}

/// The arm that is the workload as the user wrote it.
fn own_arm(mode: Mode) -> usize {
    usize::from(!mode.is_gate())
}

fn live_rows(subject: &Subject, judge: &mut Judge) -> Vec<Row> {
    let arm = own_arm(subject.mode);
    let live_row = |Situation { trial, .. }: &Situation| {
        let mut row = row(trial, &judge.judge(trial, Effort::HUNT), arm, "live");
        row.note = trouble(judge, trial, arm).into_iter().next();
        if trial.with.case.steps.is_empty() {
            row.steps = "today".into();
        }
        row
    };
    subject.live.iter().map(live_row).collect()
}

#[derive(Default)]
struct Trouble {
    stalled: bool,
    blocked: Option<(PodName, Sym)>,
}

impl Observer for Trouble {
    fn event(&mut self, _: Time, event: Event) {
        match event {
            Event::Stalled => self.stalled = true,
            Event::Blocked(pod, budget) => self.blocked = Some((pod, budget)),
            _ => {}
        }
    }
}

/// Stalled rollouts and blocked drains, in a few runs.
fn trouble(judge: &mut Judge, trial: &Trial, arm: usize) -> Vec<String> {
    let (case, mut trouble) = (&trial.with.case, Trouble::default());
    if !case.steps.is_empty() {
        let simulation = &mut judge.hear(trial).arms[arm];
        let runs = (1000 / u64::from(case.most_replicas().max(1))).clamp(1, 20);
        (0..runs).for_each(|run| _ = simulation.run(&mut Dice::new(trial.seed.child(run)), &mut trouble));
    }
    let blocked = trouble.blocked.map(|(pod, budget)| {
        format!(
            "the PodDisruptionBudget {} blocks the drain at {}",
            &case.cluster.symbols[budget],
            text::pod_name(case, pod)
        )
    });
    trouble.stalled.then(|| "the rollout stalls".to_owned()).into_iter().chain(blocked).collect()
}

fn warnings(subject: &Subject, all: &[Judged], verdict: Verdict, judge: &mut Judge) -> Vec<String> {
    let at = |judged: &Judged| {
        format!("({}; {})", judged.situation.cluster, steps::describe(&judged.situation.trial.with.case))
    };
    let mut warnings = Vec::new();
    for constraint in subject.declared.workload.template.constraints.iter() {
        let most = |judged: &Judged| {
            let compared = judged.judgement.measures.iter().find(|it| it.measure == Measure::Skew(constraint.key));
            compared.map_or(0, |compared| compared.with.most)
        };
        if let Some(worst) =
            all.iter().rev().max_by_key(|judged| most(judged)).filter(|it| most(it) > constraint.max_skew)
        {
            let key = text::short_key(&worst.situation.trial.with.case.cluster.symbols[constraint.key]);
            warnings.push(format!(
                "{key} skew can reach {}, above its maxSkew of {} {}",
                most(worst),
                constraint.max_skew,
                at(worst)
            ));
        }
    }
    let mut seen = Vec::new();
    for judged in all {
        for trouble in trouble(judge, &judged.situation.trial, own_arm(subject.mode)) {
            let kind = trouble.split(" at ").next().unwrap_or("").to_owned();
            if !seen.contains(&kind) {
                warnings.push(format!("{trouble} {}", at(judged)));
                seen.push(kind);
            }
        }
    }
    let harmed: Vec<_> = all.iter().filter(|judged| judged.class == Class::Worse).collect();
    if let Some(first) = harmed.first().filter(|_| verdict != Verdict::Worse && subject.mode.is_gate()) {
        let cause = first.findings[0].causes[0];
        warnings.push(format!(
            "worse in {} of {} clusters and steps tried, such as by {cause} {}",
            harmed.len(),
            all.len(),
            at(first)
        ));
    }
    warnings.dedup();
    warnings
}
