//! The text that is printed, and the requirements that decide the exit status.

use std::collections::BTreeMap;
use std::path::Path;

use crate::jobs::{Form, FoundJobs, Job, Level};
use crate::judge::{Verdict, Width};
use crate::options::Options;

pub fn render(program: &Path, found: &FoundJobs, options: &Options) -> String {
    let picks = |job: &&Job| {
        let mut filters = options.filters.iter().chain(&options.required).peekable();
        filters.peek().is_none() || filters.any(|filter| job.matches(filter))
    };
    let picked: Vec<_> = found.named.iter().filter(picks).collect();
    let mut parts: Vec<_> =
        picked.iter().map(|job| describe(job, options.shows_assembly)).collect();
    // A generic system has a job for each of its types, and their reports are mostly the same.
    parts.dedup();

    let vectorised = picked.iter().filter(|job| unvectorised_levels(job).is_empty()).count();
    let (program, all) = (program.display(), picked.len());
    let mut summary = format!("{program}: {vectorised} of {all} jobs vectorised\n");
    if found.unnamed > 0 {
        let count = found.unnamed;
        summary += &format!("note: dependencies have {count} more; `--also PACKAGE` shows them\n");
    }
    parts.push(summary);
    parts.join("\n")
}

fn describe(job: &Job, shows_assembly: bool) -> String {
    let mut lines = vec![job.title()];
    let mut findings = BTreeMap::<_, Vec<_>>::new();
    let forms = Level::ALL.map(|level| [false, true].map(|is_tiled| Form { level, is_tiled }));
    // A job has tiles only for some types, and over wide ones they take the place of its other kernels.
    let has_tiles = |level| job.kernels.contains_key(&Form { level, is_tiled: true });
    let is_expected = |form: &Form| !form.is_tiled && !has_tiles(form.level);
    let forms = forms
        .as_flattened()
        .iter()
        .filter(|form| job.kernels.contains_key(form) || is_expected(form));
    let width = forms.clone().map(|form| form.name().len()).max().unwrap_or_default();
    for form in forms {
        let (level, name) = (form.level, form.name());
        let Some(judgement) = job.kernels.get(form) else {
            lines.push(format!("  {name:width$}  merged with the equal code of another job"));
            continue;
        };
        let verdict = match judgement.verdict {
            Verdict::Vectorised(Width { bits, per_iteration }) => {
                let per_iteration =
                    per_iteration.map_or(String::new(), |count| format!(", {count} a pass"));
                format!("vectorised, {bits} bits ({} x f32){per_iteration}", bits / 32)
            }
            Verdict::Bulk => "one bulk copy or fill".to_owned(),
            Verdict::Scalar => "scalar".to_owned(),
            Verdict::NoLoop => "no loop".to_owned(),
        };
        let mark = if level == job.auto && !job.is_timed { "  <- auto" } else { "" };
        lines.push(format!("  {name:width$}  {verdict}{mark}"));
        if shows_assembly {
            lines.extend(judgement.assembly.iter().map(|line| format!("      {line}")));
        }
        // A kernel that is scalar does no harm if a better one takes its place at run time.
        let is_replaced = !is_vectorised(judgement.verdict)
            && job.is_timed
            && passes(job, level.max(Level::Avx2));
        for finding in judgement.findings.iter().filter(|_| level <= job.auto && !is_replaced) {
            findings.entry(finding).or_default().push(name.clone());
        }
    }
    let explained: Vec<_> = findings.iter().map(|(finding, at)| (finding.explain(), at)).collect();
    for same_help in explained.chunk_by(|((_, left), _), ((_, right), _)| left == right) {
        for ((seen, _), levels) in same_help {
            lines.push(format!("  warning ({}): {seen}", levels.join(", ")));
        }
        let ((_, help), _) = &same_help[0];
        lines.push(format!("    help: {help}"));
    }
    lines.join("\n") + "\n"
}

fn is_vectorised(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Vectorised(_) | Verdict::Bulk)
}

/// Whether any of the job's kernels for the level is vectorised.
fn passes(job: &Job, level: Level) -> bool {
    job.kernels
        .iter()
        .any(|(form, judgement)| form.level == level && is_vectorised(judgement.verdict))
}

/// The levels that `auto` picks on a CPU with AVX2 or more, and at which the job is not vectorised.
fn unvectorised_levels(job: &Job) -> Vec<&'static str> {
    let levels = [Level::Avx2, Level::Avx512].iter().filter(|&&level| level <= job.auto);
    levels.filter(|&&level| !passes(job, level)).map(|level| level.name()).collect()
}

/// A message for each requirement that is not met.
pub fn unmet(jobs: &[Job], required: &[String]) -> Vec<String> {
    let is_unmatched = |filter: &&String| !jobs.iter().any(|job| job.matches(filter));
    let unmatched = required.iter().filter(is_unmatched);
    let unmatched = unmatched.map(|filter| format!("`--require {filter}` matches no job"));
    let jobs = jobs.iter().filter(|job| required.iter().any(|filter| job.matches(filter)));
    let scalar =
        jobs.map(|job| (job, unvectorised_levels(job))).filter(|(_, levels)| !levels.is_empty());
    let scalar = scalar.map(|(job, levels)| {
        format!("{} is not vectorised at {}", job.title(), levels.join(" and "))
    });
    let mut messages: Vec<_> = unmatched.chain(scalar).collect();
    messages.dedup();
    messages
}
