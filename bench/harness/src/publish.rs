//! Turns saved runs into the tables and the chart of the manual.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::json::parse_line;
use crate::{Library, Results, Roster, Workload, chart, markdown};

const START: &str = "<!-- results -->";
const END: &str = "<!-- end of results -->";
const PICTURE: &str = "images/performance.svg";

/// Rewrites the marked part of `performance.md`, and its chart, in the folder `docs`. Each of
/// `files` holds the `--json` lines of one run. Nothing is written unless all can be read.
pub fn publish(roster: &Roster, files: &[PathBuf], docs: &Path) -> Result<(), String> {
    let runs = files.iter().map(|file| read_run(roster, file)).collect::<Result<Vec<_>, _>>()?;
    let workloads = |run: &[Results]| run.iter().map(|r| r.workload).collect::<Vec<_>>();
    if let Some(odd) = runs.iter().position(|run| workloads(run) != workloads(&runs[0])) {
        let (first, odd) = (files[0].display(), files[odd].display());
        return Err(format!(
            "{first} and {odd} have different workloads\nhelp: did a run stop early?"
        ));
    }

    let (page, picture) = (docs.join("performance.md"), docs.join(PICTURE));
    let old = fs::read_to_string(&page).map_err(failed("read", &page))?;
    let around =
        old.split_once(START).and_then(|(head, rest)| Some((head, rest.split_once(END)?.1)));
    let (head, tail) =
        around.ok_or(format!("{} has no `{START}` and then `{END}`", page.display()))?;
    let image = format!("![dotwork's speed-up on its peers in each workload]({PICTURE})");
    let new = format!("{head}{START}\n{image}\n\n{}{END}{tail}", markdown(&runs));
    replace(&picture, &chart::svg(&runs))?;
    replace(&page, &new)
}

/// A contender of the roster that has no line counts as left out.
fn read_run(roster: &Roster, file: &Path) -> Result<Vec<Results>, String> {
    let mut run: Vec<Results> = Workload::ALL.iter().map(|&w| Results::new(w)).collect();
    let text = fs::read_to_string(file).map_err(failed("read", file))?;
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let at = |fault: String| format!("{}:{}: {fault}", file.display(), index + 1);
        let (workload, timing) = parse_line(line, 1.0).map_err(at)?;
        let results = &mut run[workload as usize];
        if results.ns(timing.library, timing.style).is_some() {
            return Err(at("this result came before\nhelp: keep each run in its own file".into()));
        }
        results.timings.push(timing);
    }
    for entry in &roster.entries {
        let results = &mut run[entry.workload as usize];
        if results.ns(entry.library, entry.style).is_none() {
            results.left_out.push((entry.library, entry.style));
        }
    }
    run.retain(|results| results.best_of(Library::Dotwork).is_some());
    if run.is_empty() {
        return Err(format!("{} has no result of dotwork's", file.display()));
    }
    Ok(run)
}

/// Through a rename, so that a full disk cannot cost the page its prose.
fn replace(path: &Path, text: &str) -> Result<(), String> {
    let draft = path.with_extension("draft");
    let written = fs::write(&draft, text).and_then(|()| fs::rename(&draft, path));
    written.inspect_err(|_| _ = fs::remove_file(&draft)).map_err(failed("write", path))
}

fn failed(verb: &str, path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("cannot {verb} {}: {error}", path.display())
}
