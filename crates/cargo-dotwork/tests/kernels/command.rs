//! What gets built, the exit status, and bad input.

use crate::workspace::{Workspace, assert_has};

const GAME: &str = "
#[inline(never)]
fn sway(all: &mut [f32]) {
    dotwork_math::each(all, |x| *x = x.sqrt());
}

fn main() {
    for job in [sway, rules::grow, plugin::lift] {
        job(std::hint::black_box(&mut []));
    }
}";

#[test]
fn a_requirement_fails_once_its_job_turns_scalar_or_goes() {
    let workspace = Workspace::new("require", "", GAME);
    assert_eq!(workspace.kernels("--require sway --require=rules/src").status, Some(0));
    workspace.kernels("--require swing").assert_fails(1, "`--require swing` matches no job");
    workspace.kernels("swing").assert_fails(2, "no job's name or file contains `swing`");

    workspace.write("game/src/main.rs", &GAME.replace("sqrt", "sin"));
    let message = "game::sway (game/src/main.rs:4) is not vectorised at avx2 and avx512";
    workspace.kernels("--require sway").assert_fails(1, message);
    assert_eq!(workspace.kernels("--require grow").status, Some(0));
    assert_eq!(workspace.kernels("").status, Some(0));
}

#[test]
fn dependencies_are_rebuilt_and_shown_only_on_request() {
    let workspace = Workspace::new("dependencies", "", GAME);
    assert_eq!(workspace.cargo("build --release").status, Some(0));
    let run = workspace.kernels("-p game");
    assert_has(run.job("rules::grow"), "rules/src/lib.rs:3");
    assert_has(&run.out, "2 of 2 jobs vectorised\nnote: dependencies have 1 more");
    assert_has(&run.errors, "Compiling rules");
    assert!(!run.errors.contains("Compiling plugin") && !run.errors.contains("Compiling dotwork"));

    assert_has(workspace.kernels("--also plugin").job("plugin::lift"), "vectorised");
    assert!(!workspace.cargo("build --release").errors.contains("Compiling"));
}

#[test]
fn a_shipping_profile_is_read_too() {
    let profile = "lto = true\ncodegen-units = 1\nstrip = true\npanic = 'abort'";
    let workspace = Workspace::new("shipping", profile, GAME);
    let run = workspace.kernels("--asm");
    assert_has(run.job("rules::grow"), "avx2      vectorised, 256 bits");
    assert_has(run.job("game::sway"), "vsqrtps ymm");
    assert_has(run.job("game::sway"), "; game/src/main.rs:4");
    assert_eq!(workspace.kernels("--binary target/release/game sway").status, Some(0));

    assert_eq!(workspace.cargo("build --release").status, Some(0));
    workspace.kernels("--binary target/release/game").assert_fails(2, "no debug information");
}

#[test]
fn what_cannot_be_read_gets_an_error() {
    let workspace = Workspace::new("errors", "", "fn main() { broken }");
    workspace.write("cut", "\x7fELF\x02\x01\x01 and nothing of the rest");
    for (arguments, message) in [
        ("--binary Cargo.toml", "only x86-64 programs in the ELF format"),
        ("--binary cut", "`cut`: "),
        ("--binary absent", "`absent`: No such file"),
        ("--binary cut -p game", "`-p` does not go with it"),
        ("--target aarch64-unknown-linux-gnu", "only x86-64 is supported"),
        ("--require", "`--require` needs a value"),
        ("-p rules", "the build made no program"),
        ("-p game", "cannot find value `broken`"),
    ] {
        workspace.kernels(arguments).assert_fails(2, message);
    }
}
