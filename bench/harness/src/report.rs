//! Results as Markdown.

use crate::results::Spread;
use crate::{Library, Results, Style, Verdict, Workload};

const NOTHING: &str = "–";

/// A table of dotwork's ratios and targets, if it ran, and tables of everyone's times. Several
/// runs give medians, with the range of each ratio and a verdict for each run.
pub fn markdown(runs: &[Vec<Results>]) -> String {
    let mut tables =
        Vec::from_iter(libraries(runs).contains(&Library::Dotwork).then(|| ratios(runs)));
    // The layers have other peers, and so a table of their own.
    for of_layers in [false, true] {
        let belongs = |results: &&Results| results.workload.is_of_a_layer() == of_layers;
        let runs: Vec<Vec<_>> =
            runs.iter().map(|run| run.iter().filter(belongs).cloned().collect()).collect();
        let libraries = libraries(&runs);
        tables.extend((!libraries.is_empty()).then(|| times(&runs, &libraries)));
    }
    tables.join("\n")
}

/// The libraries that have a time.
fn libraries(runs: &[Vec<Results>]) -> Vec<Library> {
    let has_run = |library: &Library| runs.iter().flatten().any(|r| r.best_of(*library).is_some());
    Library::ALL.into_iter().filter(has_run).collect()
}

/// dotwork's times side by side, from one run at each of `scales`.
pub fn scaling(scales: &[f64], runs: &[Vec<Results>]) -> String {
    let mut header: Vec<String> = scales.iter().map(|scale| format!("Size × {scale}")).collect();
    header.push("Last ÷ first".to_owned());
    let cells = |workload| {
        let ns = |run: &Vec<Results>| Results::find(run, workload)?.best_of(Library::Dotwork);
        let growth = || Some(ns(runs.last()?)? / ns(runs.first()?)?);
        runs.iter().map(ns).chain([growth()]).map(figure).collect()
    };
    let header: Vec<&str> = header.iter().map(String::as_str).collect();
    format!("dotwork's nanoseconds per item.\n\n{}", table(&header, runs, cells))
}

fn ratios(runs: &[Vec<Results>]) -> String {
    let header = ["Speed-up on best plain peer", "On best tuned peer", "Time ÷ limit", "Targets"];
    let cells = |workload: Workload| {
        let ratio = |ratio: fn(&Results) -> Option<f64>| match Spread::of(runs, workload, ratio) {
            Some(Spread { low, median, high }) if runs.len() > 1 => {
                format!("{} ({}–{})", rounded(median, 3), rounded(low, 3), rounded(high, 3))
            }
            spread => figure(spread.map(|spread| spread.median)),
        };
        let targets = workload.targets().iter().map(|&target| {
            let verdicts = runs.iter().map(|run| {
                match Results::find(run, workload).map(|results| results.verdict(target, run)) {
                    Some(Verdict::Met) => "met",
                    Some(Verdict::MetAtLimit) => "met at the limit",
                    Some(Verdict::Missed) => "**missed**",
                    Some(Verdict::NotJudged) | None => "not judged",
                }
            });
            format!("{target}: {}", verdicts.collect::<Vec<_>>().join(", "))
        });
        vec![
            ratio(Results::lead_over_plain),
            ratio(Results::lead_over_tuned),
            ratio(Results::time_over_limit),
            targets.collect::<Vec<_>>().join("; "),
        ]
    };
    let table = table(&header, runs, cells);
    match runs.len() {
        1 => table,
        count => {
            format!("The median of {count} runs, its range, and each run's verdict.\n\n{table}")
        }
    }
}

fn times(runs: &[Vec<Results>], libraries: &[Library]) -> String {
    let header: Vec<&str> = libraries.iter().map(|library| library.name()).collect();
    let cell = |workload, library: Library| {
        let median = |style| Some(Spread::of(runs, workload, |r| r.ns(library, style))?.median);
        match Style::ALL.map(median) {
            [plain, tuned @ Some(_)] if library.is_peer() => {
                format!("{} / {}", figure(plain), figure(tuned))
            }
            [plain, tuned] => figure(plain.or(tuned)),
        }
    };
    let table = table(&header, runs, |w| libraries.iter().map(|&l| cell(w, l)).collect());
    let what = if runs.len() > 1 { "Median nanoseconds" } else { "Nanoseconds" };
    format!("{what} per item. Two figures are plain / tuned.\n\n{table}")
}

/// A row for each workload that ran, padded so that it also reads well in a terminal.
fn table(
    header: &[&str],
    runs: &[Vec<Results>],
    cells: impl Fn(Workload) -> Vec<String>,
) -> String {
    let mut rows = vec![["Workload"].iter().chain(header).map(|&name| name.to_owned()).collect()];
    for &workload in Workload::ALL {
        if runs.iter().any(|run| Results::find(run, workload).is_some()) {
            rows.push([vec![format!("`{}`", workload.name())], cells(workload)].concat());
        }
    }
    let widths: Vec<usize> = (0..=header.len())
        .map(|column| rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max))
        .collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("| {cell:width$} "));
        cells.collect::<String>() + "|\n"
    };
    rows.iter().map(line).collect()
}

fn figure(value: Option<f64>) -> String {
    value.map_or(NOTHING.to_owned(), |value| rounded(value, 3))
}

/// Keeps `digits` significant digits, or all those before the point.
pub(crate) fn rounded(value: f64, digits: i32) -> String {
    let decimals = (f64::from(digits - 1) - value.log10().floor()).clamp(0.0, 12.0) as usize;
    format!("{value:.decimals$}")
}
