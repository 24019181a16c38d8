//! Runs each workload in several processes, and keeps everyone's best time.
//!
//! A new process gives the worlds new places in memory, and a workload no trace of the one before.
//! A pass goes through all workloads before the next starts, so that a noisy spell of the machine
//! spoils only a part of any workload's samples.

use std::error::Error;
use std::process::{Command, Stdio};

use dotwork_math::Simd;

use crate::json::parse_line;
use crate::{Effort, Options, Results, Roster, layers};

/// The results at each of the scales.
pub(crate) fn run(roster: &Roster, options: &Options) -> Result<Vec<Vec<Results>>, Box<dyn Error>> {
    let mut run = Vec::new();
    for &workload in &options.workloads {
        let (chosen, left_out) = roster.choose(workload, options);
        if !chosen.is_empty() {
            run.push(Results { left_out, ..Results::new(workload) });
        }
    }
    if run.is_empty() {
        return Err("none of the chosen libraries has a contender for these workloads".into());
    }
    let mut runs = vec![run; options.scales.len()];
    for pass in 1..=options.passes {
        if options.passes > 1 {
            eprintln!("pass {pass} of {}", options.passes);
        }
        for (run, &scale) in runs.iter_mut().zip(&options.scales) {
            for results in run {
                run_child(roster, results, scale, pass, options)?;
            }
        }
    }
    Ok(runs)
}

/// Makes one pass of a workload in a new process, and adds its times to `results`.
pub(crate) fn run_child(
    roster: &Roster,
    results: &mut Results,
    scale: f64,
    pass: u32,
    options: &Options,
) -> Result<(), Box<dyn Error>> {
    let name = results.workload.name();
    let mut child = match roster.delegates(results.workload) {
        true => layers::command()?,
        false => Command::new(std::env::current_exe()?),
    };
    child.args([name, "--json", &format!("--pass={pass}"), &format!("--scale={scale}")]);
    child.arg(format!("--threads={}", options.threads));
    child.args(options.libraries.iter().map(|library| format!("--library={}", library.name())));
    child.args(options.styles.iter().map(|style| format!("--style={}", style.name())));
    child.args((options.simd != Simd::auto()).then(|| format!("--simd={}", options.simd.level())));
    child.args(match options.effort {
        Effort::CheckOnly => Some("--check"),
        Effort::Quick => Some("--quick"),
        Effort::Full => None,
    });
    let output = child.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot start a process for {name}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{name} failed at scale {scale} ({})", output.status).into());
    }
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        results.timings.push(parse_line(line, scale)?.1);
    }
    Ok(())
}
