//! The judgement, against loops whose fate is known.

use std::sync::LazyLock;

use crate::workspace::{Run, Workspace, assert_has};

const SOURCE: &str = include_str!("fixtures/specimens.rs");

static REPORT: LazyLock<Run> = LazyLock::new(|| Workspace::new("verdicts", "", SOURCE).kernels(""));

fn job(name: &str) -> &'static str {
    REPORT.job(&format!("game::{name}"))
}

fn line_of(text: &str) -> String {
    format!("game/src/main.rs:{}", SOURCE.lines().position(|line| line.contains(text)).unwrap() + 1)
}

#[track_caller]
fn assert_scalar(name: &str, warning: &str) {
    for level in ["baseline  scalar", "avx2      scalar", "avx512    scalar"] {
        assert_has(job(name), level);
    }
    assert_has(job(name), warning);
}

#[test]
fn vector_loops_have_the_width_of_their_level() {
    for name in ["floats", "pairs", "triples", "integers", "constants"] {
        assert_has(job(name), "baseline  vectorised, 128 bits (4 x f32)");
        assert_has(job(name), "avx2      vectorised, 256 bits (8 x f32)");
        assert_has(job(name), "avx512    vectorised, 512 bits (16 x f32)");
    }
    assert!(!job("floats").contains("warning"));
}

#[test]
fn a_job_is_placed_at_its_closure() {
    assert_has(job("floats"), &format!("({})", line_of("*x * 0.5 + 1.0")));
}

#[test]
fn auto_stops_at_avx2_for_wide_elements() {
    let marked = |name| job(name).lines().find(|line| line.ends_with("<- auto")).unwrap();
    assert_has(marked("wide"), "avx2      vectorised, 256 bits (8 x f32), 8 a pass");
    assert_has(marked("triples"), "avx512");
    assert_has(marked("register_each"), "avx512");
}

#[test]
fn a_register_for_each_entity_is_not_vectorised() {
    assert_scalar("register_each", "128-bit registers, but for one entity at a time");
    assert_scalar("packed_within", "128-bit registers, but for one entity at a time");
}

#[test]
fn a_call_is_named_with_its_place_and_cure() {
    assert_scalar("sine", &format!("calls `sinf` at {}", line_of(".sin()")));
    assert_has(job("sine"), "use `dotwork::math::sin`");
    assert_scalar("helper", &format!("calls `game::far` at {}", line_of("far(*x)")));
    assert_scalar("out_of_line", "`game::out_of_line::{{closure}}`, which was not inlined");
}

#[test]
fn levels_are_judged_apart() {
    assert_has(job("floor"), "warning (baseline): calls `floorf`");
    assert_has(job("floor"), "avx2      vectorised");
}

#[test]
fn a_bounds_check_is_found() {
    assert_scalar("bounds", &format!("may panic at {}", line_of("+= table")));
}

#[test]
fn an_inner_vector_loop_does_not_pass_for_the_loop_over_entities() {
    assert_scalar("nested", "which is vectorised with 256 bits");
}

#[test]
fn gathers_and_scatters_are_reported() {
    assert_has(job("table"), "warning (avx512): gathers");
    assert_has(job("table"), "warning (avx512): scatters");
}

#[test]
fn the_cure_for_a_copied_struct_works() {
    assert_scalar("whole_copy", "field by field");
    assert_has(job("copy_by_field"), "avx2      vectorised");
}

#[test]
fn a_fill_is_no_scalar_loop() {
    assert_has(job("zeros"), "avx2      one bulk copy or fill");
}

#[test]
fn each_loop_that_the_user_wrote_is_judged() {
    assert_has(job("own_loops"), "avx2      vectorised, 256 bits");
    assert_has(job("own_loops"), &format!("another loop at {}", line_of("for x in all.iter() ")));
}

#[test]
fn jobs_with_equal_code_show_every_level() {
    let twins = REPORT.out.split("\n\n").filter(|job| job.starts_with("game::twin_"));
    let levels: Vec<_> = twins.map(|job| job.matches("vectorised").count()).collect();
    assert!(matches!(levels[..], [3] | [3, 3]), "{}", REPORT.out);
}
