use bench_harness::{Library, Options, Workload};

fn parse(line: &str) -> Result<Options, String> {
    Options::parse(line.split_whitespace()).map_err(|error| error.to_string())
}

#[test]
fn everything_runs_by_default() {
    let options = parse("").unwrap();
    assert_eq!(options.workloads, Workload::ALL);
    assert_eq!(options.libraries, Library::ALL);
    assert_eq!(options.threads, 2);
}

#[test]
fn a_whole_name_selects_one_and_a_start_selects_all_that_match() {
    use Workload::*;
    assert_eq!(parse("wave_1m").unwrap().workloads, [Wave1m]);
    assert_eq!(
        parse("spin --only wave,move_10k").unwrap().workloads,
        [Move10k, Wave1m, Wave1m2t, Spin1m]
    );
    assert_eq!(parse("--library=limit,bevy").unwrap().libraries, [Library::Bevy, Library::Limit]);
}

#[test]
fn a_bad_argument_is_named() {
    for (line, words) in [
        ("wobble", "no workload is called \"wobble\""),
        ("--only wave,", "no workload is called \"\""),
        ("--library specs", "no library is called \"specs\""),
        ("--threads 0", "not \"0\""),
        ("--threads", "--threads"),
        ("--simd mmx", "`mmx`"),
        ("--scale 1,NaN", "not \"NaN\""),
        ("--scale 0", "not \"0\""),
        ("--scale 1,10 --pass 1", "only one scale"),
        ("--passes 0", "--passes takes"),
        ("--publish", "--publish"),
        ("--fast", "--fast"),
    ] {
        let error = parse(line).unwrap_err();
        assert!(error.contains(words), "{line}: {error}");
    }
}
