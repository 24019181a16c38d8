use bench_harness::{Library, Results, Style, Target, Timing, Verdict, Workload};
use bench_harness::{json_lines, markdown, scaling};

fn results(dotwork: f64) -> Results {
    let timings = [
        (Library::Dotwork, Style::Plain, dotwork),
        (Library::Bevy, Style::Plain, 9.0),
        (Library::Hecs, Style::Plain, 8.0),
        (Library::Hecs, Style::Plain, 6.0),
        (Library::Hecs, Style::Tuned, 3.0),
        (Library::Limit, Style::Tuned, 1.0),
    ];
    let timings = timings.map(|(library, style, ns)| Timing { library, style, ns }).to_vec();
    Results { workload: Workload::Move10k, timings, left_out: Vec::new() }
}

#[test]
fn a_target_is_judged_against_the_best_rival_of_its_kind() {
    for (target, slowest_that_meets) in [
        (Target::FasterThanPlain(3.0), 2.0),
        (Target::FasterThanTuned(2.0), 1.5),
        (Target::WithinLimit(1.25), 1.25),
    ] {
        assert_eq!(results(slowest_that_meets).verdict(target, &[]), Verdict::Met);
        assert_eq!(results(slowest_that_meets + 0.01).verdict(target, &[]), Verdict::Missed);
    }
}

#[test]
fn a_target_can_be_set_by_another_workload() {
    let target = Target::FasterThanWorkload(20.0, Workload::Move10k);
    assert_eq!(results(1.0).verdict(target, &[results(20.0)]), Verdict::Met);
    assert_eq!(results(1.0).verdict(target, &[results(19.0)]), Verdict::Missed);
    assert_eq!(results(1.0).verdict(target, &[]), Verdict::NotJudged);
}

#[test]
fn a_target_can_be_to_stay_near_another_workload() {
    let target = Target::WithinWorkload(1.1, Workload::Move10k);
    assert_eq!(results(1.09).verdict(target, &[results(1.0)]), Verdict::Met);
    assert_eq!(results(1.11).verdict(target, &[results(1.0)]), Verdict::Missed);
}

#[test]
fn a_speed_up_that_the_limit_misses_is_met_near_the_limit() {
    // The limit is six times as fast as the best plain peer, and three times as fast as the tuned.
    for (beyond, within) in [
        (Target::FasterThanPlain(7.0), Target::FasterThanPlain(5.9)),
        (Target::FasterThanTuned(4.0), Target::FasterThanTuned(2.9)),
    ] {
        assert_eq!(results(1.14).verdict(beyond, &[]), Verdict::MetAtLimit);
        assert_eq!(results(1.16).verdict(beyond, &[]), Verdict::Missed);
        assert_eq!(results(1.14).verdict(within, &[]), Verdict::Missed);
    }
}

#[test]
fn leaving_a_rival_out_withholds_the_verdict() {
    let results = Results { left_out: vec![(Library::Legion, Style::Tuned)], ..results(1.0) };
    assert_eq!(results.verdict(Target::FasterThanTuned(2.0), &[]), Verdict::NotJudged);
    assert_eq!(results.verdict(Target::FasterThanPlain(2.0), &[]), Verdict::Met);
}

#[test]
fn json_has_one_line_for_each_library_and_style() {
    let json = json_lines(&results(0.000_012_5), 1.0);
    let lines: Vec<&str> = json.lines().collect();
    assert_eq!(lines.len(), 5);
    let start = r#"{"workload": "move_10k", "library": "#;
    assert_eq!(lines[0], format!(r#"{start}"dotwork", "style": "plain", "ns": 0.00001250}}"#));
    assert_eq!(lines[2], format!(r#"{start}"hecs", "style": "plain", "ns": 6.000}}"#));
}

#[test]
fn the_tables_show_ratios_verdicts_and_times() {
    let text = markdown(&[vec![results(1.5)]]);
    let rows: Vec<Vec<&str>> = (text.lines().filter(|line| line.contains("move_10k")))
        .map(|line| line.trim_matches('|').split('|').map(str::trim).collect())
        .collect();
    let verdicts = "3× plain: met; within 1.25 of limit: **missed**";
    assert_eq!(rows[0], ["`move_10k`", "4.00", "2.00", "1.50", verdicts]);
    assert_eq!(rows[1], ["`move_10k`", "1.50", "9.00", "6.00 / 3.00", "1.00"]);
}

#[test]
fn scales_stand_side_by_side() {
    let text = scaling(&[0.1, 1.0, 10.0], &[2.0, 3.0, 5.0].map(|ns| vec![results(ns)]));
    let row = text.lines().last().unwrap().replace(' ', "");
    assert_eq!(row, "|`move_10k`|2.00|3.00|5.00|2.50|");
}
