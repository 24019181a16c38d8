use bench_harness::data::{self, Body, DT};
use bench_harness::{Check, Contender, Frame, Library, Options, Roster, Style, Workload, measure};

/// Checks a contender that keeps its bodies in a vector, and gives the fault if there is one.
fn fault(workload: Workload, step: fn(&mut Vec<Body>, Frame)) -> Option<String> {
    let report = |bodies: &mut Vec<Body>, check: &mut Check| {
        bodies.iter().for_each(|&body| check.body(body, &[]));
    };
    let mut roster = Roster::default();
    roster.add(workload, Library::Hecs, Style::Plain, move |setup| {
        Contender::new(data::bodies(setup.entities).collect(), step, report)
    });
    let scale = format!("--scale={}", 10_000.0 / workload.size() as f64);
    let options = Options::parse(["--check", &scale]).unwrap();
    measure(&roster, workload, &options).err().map(|error| error.to_string())
}

fn advance(bodies: &mut [Body]) {
    bodies.iter_mut().for_each(|body| body.position += body.velocity * DT);
}

#[track_caller]
fn assert_fault(workload: Workload, step: fn(&mut Vec<Body>, Frame), words: &str) {
    let fault = fault(workload, step).expect("the check should fail");
    assert!(fault.contains(words), "{fault}");
}

#[test]
fn right_work_passes_in_any_order() {
    let step = |bodies: &mut Vec<Body>, _| {
        advance(bodies);
        bodies.reverse();
    };
    assert_eq!(fault(Workload::Move10k, step), None);
}

#[test]
fn one_skipped_entity_is_named() {
    let words = "hecs (plain) is wrong in move_10k after step 1: entity 9999 has";
    assert_fault(Workload::Move10k, |bodies, _| advance(&mut bodies[..9999]), words);
}

#[test]
fn a_skipped_later_step_is_caught() {
    let step = |bodies: &mut Vec<Body>, frame: Frame| {
        if frame.applies() {
            advance(bodies);
        }
    };
    assert_fault(Workload::Move10k, step, "after step 2");
}

#[test]
fn a_lost_or_doubled_entity_is_caught() {
    let lose = |bodies: &mut Vec<Body>, _| {
        advance(bodies);
        bodies.remove(5);
    };
    assert_fault(Workload::Move10k, lose, "entity 5 is missing");
    let double = |bodies: &mut Vec<Body>, _| {
        advance(bodies);
        bodies.push(bodies[5]);
    };
    assert_fault(Workload::Move10k, double, "entity 5 is there twice");
}

#[test]
fn not_a_number_is_never_close_enough() {
    let step = |bodies: &mut Vec<Body>, _| {
        advance(bodies);
        bodies[7].position.z = f32::NAN;
    };
    assert_fault(Workload::Move10k, step, "entity 7 has");
}

#[test]
fn doing_nothing_fails_even_where_the_work_undoes_itself() {
    assert_fault(Workload::AddRemove100k, |_, _| {}, "after step 1");
    assert_fault(Workload::TagQuery100k, |_, _| {}, "after step 1");
    assert_fault(Workload::Toggle100k, |_, _| {}, "should not be there");
    assert_fault(Workload::Despawn100k, |_, _| {}, "should not be there");
}

#[test]
fn work_done_before_the_clock_starts_is_caught() {
    assert_fault(Workload::Spawn100k, |_, _| {}, "before the first step");
}

#[test]
fn entities_beyond_a_million_are_told_apart() {
    let mut roster = Roster::default();
    roster.add(Workload::Spawn100k, Library::Hecs, Style::Plain, |_| {
        let report = |_: &mut (), check: &mut Check| check.body(data::body(9_000_123), &[]);
        Contender::new((), |_, _| {}, report)
    });
    let options = Options::parse(["--check"]).unwrap();
    let fault = measure(&roster, Workload::Spawn100k, &options).unwrap_err().to_string();
    assert!(fault.contains("entity 9000123 should not be there"), "{fault}");
}

#[test]
fn moving_everything_fails_where_some_are_disabled_or_replaced() {
    for workload in [Workload::HalfDisabled1m, Workload::FewDisabled, Workload::Churn1m] {
        assert_fault(workload, |bodies, _| advance(bodies), "should have");
    }
}

#[test]
fn each_step_is_prepared_and_a_requirement_can_fail() {
    let mut roster = Roster::default();
    roster.add(Workload::Hash1m, Library::Dotwork, Style::Plain, |setup| {
        let report = move |&mut (prepared, stepped): &mut (u32, u32), check: &mut Check| {
            data::bodies(setup.entities).for_each(|body| check.body(body, &[]));
            check.require(prepared == stepped, "a step was not prepared");
            check.require(stepped < 3, "the third step is wrong");
        };
        Contender::prepared((0, 0), |counts| counts.0 += 1, |counts, _| counts.1 = counts.0, report)
    });
    let options = Options::parse(["--check", "--scale=0.01"]).unwrap();
    let fault = measure(&roster, Workload::Hash1m, &options).unwrap_err().to_string();
    assert!(fault.ends_with("after step 3: the third step is wrong"), "{fault}");
}
