use std::fs;
use std::path::{Path, PathBuf};

use bench_harness::{Library, Roster, Style, Workload, publish};

const PAGE: &str = "Before\n<!-- results -->\nstale\n<!-- end of results -->\nAfter\n";

fn line(workload: &str, library: &str, ns: f64) -> String {
    format!(r#"{{"workload": "{workload}", "library": "{library}", "style": "plain", "ns": {ns}}}"#)
        + "\n"
}

fn run(dotwork: f64) -> String {
    line("boids", "dotwork", dotwork) + &line("boids", "bevy_ecs", 12.0)
}

/// The outcome, and then the page and the chart.
fn published(test: &str, page: &str, runs: &[String]) -> (Result<(), String>, String, String) {
    let docs = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
    let _ = fs::remove_dir_all(&docs);
    fs::create_dir_all(docs.join("images")).unwrap();
    fs::write(docs.join("performance.md"), page).unwrap();
    let files: Vec<PathBuf> = (0..runs.len()).map(|at| docs.join(format!("run{at}"))).collect();
    files.iter().zip(runs).for_each(|(file, run)| fs::write(file, run).unwrap());
    let mut roster = Roster::default();
    roster.add(Workload::Scatter, Library::Bevy, Style::Plain, |_| unreachable!("nothing runs"));
    let outcome = publish(&roster, &files, &docs);
    let read = |name| fs::read_to_string(docs.join(name)).unwrap_or_default();
    (outcome, read("performance.md"), read("images/performance.svg"))
}

#[test]
fn runs_become_a_median_a_range_and_a_verdict_each() {
    let (outcome, page, chart) = published("runs", PAGE, &[3.0, 24.0, 6.0].map(run));
    outcome.unwrap();
    assert!(page.starts_with("Before\n<!-- results -->\n") && !page.contains("stale"));
    assert!(page.ends_with("|\n<!-- end of results -->\nAfter\n"));
    assert!(page.contains("2.00 (0.500–4.00)") && page.contains("met, **missed**, met"), "{page}");
    assert!(chart.contains(">boids<") && chart.contains(">2.00<"), "{chart}");
}

#[test]
fn a_run_without_a_rival_is_not_judged() {
    let partial = line("scatter", "dotwork", 1.0) + &line("scatter", "hecs", 2.0);
    assert!(published("partial", PAGE, &[partial]).1.contains("not judged"));
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    for (page, second, words) in [
        (PAGE, run(1.0) + "{", "run1:3: this is not a line of JSON"),
        (PAGE, run(0.0), "run1:1: `ns`"),
        (PAGE, run(1.0) + &run(2.0), "run1:3: this result came before"),
        (PAGE, run(1.0).replace('}', r#", "scale": 10}"#), "the scale is 10"),
        (PAGE, line("wobble", "dotwork", 1.0), "no workload is called \"wobble\""),
        (PAGE, line("scatter", "dotwork", 1.0), "different workloads"),
        (PAGE, String::new(), "no result of dotwork's"),
        ("No markers", run(1.0), "<!-- results -->"),
    ] {
        let (outcome, after, chart) = published("bad", page, &[run(1.0), second]);
        let error = outcome.unwrap_err();
        assert!(error.contains(words), "{error}");
        assert_eq!((after.as_str(), chart.as_str()), (page, ""));
    }
}
