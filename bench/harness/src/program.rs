//! The program's course: options in, reports out.

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use crate::options::USAGE;
use crate::{Effort, Library, Options, Results, Roster};
use crate::{json_lines, markdown, measure, passes, publish, scaling};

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
    if !options.publish.is_empty() {
        let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
        return Ok(publish(roster, &options.publish, &docs)?);
    }
    let is_timing = options.effort != Effort::CheckOnly;
    if is_timing && cfg!(debug_assertions) {
        return Err("a debug build's times mean nothing\nhelp: add --release, or --check".into());
    }

    let runs = match options.pass {
        Some(pass) => vec![one_pass(roster, pass, options)?],
        None => passes::run(roster, options)?,
    };
    if options.json {
        for (run, &scale) in runs.iter().zip(&options.scales) {
            run.iter().try_for_each(|results| write!(out, "{}", json_lines(results, scale)))?;
        }
    } else if is_timing {
        let (cpu, level, threads) = (cpu_name(), options.simd.level(), options.threads);
        writeln!(
            out,
            "CPU: {cpu}. SIMD: up to {level}. Threads in parallel workloads: {threads}."
        )?;
        for (run, scale) in runs.chunks(1).zip(&options.scales) {
            if runs.len() == 1 || options.libraries != [Library::Dotwork] {
                if options.scales != [1.0] {
                    writeln!(out, "\nAt scale {scale}:")?;
                }
                write!(out, "\n{}", markdown(run))?;
            }
        }
        if runs.len() > 1 && options.libraries.contains(&Library::Dotwork) {
            write!(out, "\n{}", scaling(&options.scales, &runs))?;
        }
    }
    Ok(())
}

fn one_pass(roster: &Roster, pass: u32, options: &Options) -> Result<Vec<Results>, Box<dyn Error>> {
    let mut run = Vec::new();
    for &workload in &options.workloads {
        if roster.delegates(workload) {
            let (chosen, left_out) = roster.choose(workload, options);
            let mut results = Results { left_out, ..Results::new(workload) };
            if !chosen.is_empty() {
                passes::run_child(roster, &mut results, options.scales[0], pass, options)?;
            }
            run.push(results);
            continue;
        }
        run.push(measure(roster, workload, options)?);
        if options.checks() {
            eprintln!("{}: {} checked", workload.name(), roster.choose(workload, options).0.len());
        }
    }
    Ok(run)
}

/// The model where Linux tells it, and otherwise the architecture.
fn cpu_name() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    model.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}
