//! The program's course: options in, reports out.

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::options::USAGE;
use crate::{Effort, Options, Roster, json_lines, markdown, measure};

/// Runs what the command line asks for. A wrong result is a failure; a missed target is not.
pub fn run(roster: &Roster) -> ExitCode {
    let options = match Options::parse(std::env::args_os().skip(1)) {
        Ok(options) => options,
        Err(error) => {
            eprintln!("error: {error}\nhelp: --help lists the options");
            return ExitCode::from(2);
        }
    };
    match run_with(roster, &options, &mut io::stdout()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run_with(roster: &Roster, options: &Options, out: &mut dyn Write) -> Result<(), Box<dyn Error>> {
    if options.help {
        return Ok(out.write_all(USAGE.as_bytes())?);
    }
    let is_timing = options.effort != Effort::CheckOnly;
    if is_timing && cfg!(debug_assertions) {
        return Err("a debug build's times mean nothing\nhelp: add --release, or --check".into());
    }

    let mut all = Vec::new();
    for &workload in &options.workloads {
        let results = measure(roster, workload, options)?;
        eprintln!("{}: {} checked", workload.name(), results.checked);
        if options.json {
            out.write_all(json_lines(&results).as_bytes())?;
        }
        if results.checked > 0 {
            all.push(results);
        }
    }
    if all.is_empty() {
        return Err("none of the chosen libraries has a contender for these workloads".into());
    }
    if is_timing && !options.json {
        let (cpu, level, threads) = (cpu_name(), options.simd.level(), options.threads);
        writeln!(
            out,
            "CPU: {cpu}. SIMD: up to {level}. Threads in parallel workloads: {threads}."
        )?;
        write!(out, "\n{}", markdown(&all))?;
    }
    Ok(())
}

/// The model where Linux tells it, and otherwise the architecture.
fn cpu_name() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    model.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}
