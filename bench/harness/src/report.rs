//! Results as Markdown or as JSON.

use crate::{Library, Results, Style, Verdict};

const NOTHING: &str = "–";

/// A line of JSON for each library and style that was timed.
pub fn json_lines(results: &Results) -> String {
    let workload = results.workload.name();
    let cells = Library::ALL.into_iter().flat_map(|library| Style::ALL.map(|s| (library, s)));
    let line = |(library, style): (Library, Style)| {
        let ns = rounded(results.ns(library, style)?, 4);
        let who = format!(r#""library": "{}", "style": "{}""#, library.name(), style.name());
        Some(format!("{{\"workload\": \"{workload}\", {who}, \"ns\": {ns}}}\n"))
    };
    cells.filter_map(line).collect()
}

/// A table of dotwork's ratios and targets, if it ran, and a table of everyone's times.
pub fn markdown(results: &[Results]) -> String {
    let has_run = |library: &Library| results.iter().any(|r| r.best_of(*library).is_some());
    let times = times(results, &Library::ALL.into_iter().filter(has_run).collect::<Vec<_>>());
    if has_run(&Library::Dotwork) { format!("{}\n{times}", ratios(results)) } else { times }
}

fn ratios(all: &[Results]) -> String {
    let header = ["Speed-up on best plain peer", "On best tuned peer", "Time ÷ limit", "Targets"];
    let cells = |results: &Results| {
        let targets = results.workload.targets().iter().map(|&target| {
            let verdict = match results.verdict(target, all) {
                Verdict::Met => "met",
                Verdict::Missed => "**missed**",
                Verdict::NotJudged => "not judged",
            };
            format!("{target}: {verdict}")
        });
        vec![
            figure(results.lead_over_plain()),
            figure(results.lead_over_tuned()),
            figure(results.time_over_limit()),
            targets.collect::<Vec<_>>().join("; "),
        ]
    };
    table(&header, all, cells)
}

fn times(results: &[Results], libraries: &[Library]) -> String {
    let header: Vec<&str> = libraries.iter().map(|library| library.name()).collect();
    let cell = |results: &Results, library: Library| match results.ns(library, Style::Tuned) {
        tuned @ Some(_) if library.is_peer() => {
            format!("{} / {}", figure(results.ns(library, Style::Plain)), figure(tuned))
        }
        _ => figure(results.best_of(library)),
    };
    let table = table(&header, results, |r| libraries.iter().map(|&l| cell(r, l)).collect());
    format!("Nanoseconds per item. Two figures are plain / tuned.\n\n{table}")
}

/// A row for each workload, padded so that it also reads well in a terminal.
fn table(header: &[&str], results: &[Results], cells: impl Fn(&Results) -> Vec<String>) -> String {
    let mut rows = vec![["Workload"].iter().chain(header).map(|&name| name.to_owned()).collect()];
    rows.extend(
        results.iter().map(|r| [vec![format!("`{}`", r.workload.name())], cells(r)].concat()),
    );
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
fn rounded(value: f64, digits: i32) -> String {
    let decimals = (f64::from(digits - 1) - value.log10().floor()).clamp(0.0, 12.0) as usize;
    format!("{value:.decimals$}")
}
