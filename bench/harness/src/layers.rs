//! The program `bench-layers`, which has the contenders of the layers' workloads.
//!
//! Cargo gives a library the same features throughout a program, and those that Rapier needs of glam
//! would slow Bevy down. So the two are never linked together.

use std::env::{self, consts::EXE_SUFFIX};
use std::error::Error;
use std::path::Path;
use std::process::Command;

use crate::Library::{Dotwork, Kiddo, Landmass, Limit, Rapier, Rstar};
use crate::Style::{Plain, Tuned};
use crate::Workload::{Bodies10k, Bodies10k1t, Crowd10k, Neighbours, Neighbours1t};
use crate::{Library, Roster, Style, Workload};

const PROGRAM: &str = "bench-layers";

/// The contenders that the program has.
const CONTENDERS: &[(Workload, &[(Library, Style)])] = &[
    (
        Neighbours,
        &[(Dotwork, Plain), (Kiddo, Plain), (Kiddo, Tuned), (Rstar, Plain), (Rstar, Tuned)],
    ),
    (Neighbours1t, &[(Dotwork, Plain), (Limit, Tuned)]),
    (Crowd10k, &[(Dotwork, Plain), (Landmass, Plain)]),
    (Bodies10k, &[(Dotwork, Plain), (Rapier, Plain)]),
    (Bodies10k1t, &[(Dotwork, Plain), (Rapier, Plain)]),
];

impl Roster {
    /// Adds the contenders of the layers, which the program `bench-layers` is started to run.
    pub fn add_layers(&mut self) {
        self.delegates_layers = true;
        for &(workload, contenders) in CONTENDERS {
            for &(library, style) in contenders {
                self.add(workload, library, style, |_| unreachable!("`{PROGRAM}` builds it"));
            }
        }
    }

    pub(crate) fn delegates(&self, workload: Workload) -> bool {
        self.delegates_layers && workload.is_of_a_layer()
    }
}

/// Starts the program. Under `cargo run`, Cargo builds it first. Otherwise it must be beside this one.
pub(crate) fn command() -> Result<Command, Box<dyn Error>> {
    if let Some(cargo) = env::var_os("CARGO") {
        let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("../Cargo.toml");
        let mut command = Command::new(cargo);
        command.args(["run", "--quiet", "--package", PROGRAM, "--manifest-path"]).arg(manifest);
        command.args((!cfg!(debug_assertions)).then_some("--release")).arg("--");
        return Ok(command);
    }
    let path = env::current_exe()?.with_file_name(format!("{PROGRAM}{EXE_SUFFIX}"));
    let help = format!("cargo build --release --manifest-path bench/Cargo.toml -p {PROGRAM}");
    match path.exists() {
        true => Ok(Command::new(path)),
        false => Err(format!("{} is missing\nhelp: {help}", path.display()).into()),
    }
}
