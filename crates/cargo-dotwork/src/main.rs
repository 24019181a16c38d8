//! `cargo dotwork kernels`: shows which jobs of a program were vectorised, and how wide.
//!
//! It reads the linked program, so it sees the code that ships, whatever the codegen units and LTO.
//! [`binary`] parses the file, [`jobs`] finds the kernels in it, [`machine`] disassembles them and
//! finds their loops, [`judge`] decides whether each is vectorised, and [`report`] prints the
//! result.

#![forbid(unsafe_code)]

mod advice;
mod binary;
mod cargo;
mod jobs;
mod judge;
mod machine;
mod options;
mod report;
mod type_name;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use binary::Program;
use jobs::Job;
use options::{Options, Request};

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode> {
    let options = match Request::parse(std::env::args_os().skip(1))? {
        Request::Help => return print(options::HELP).map(|()| ExitCode::SUCCESS),
        Request::Kernels(options) => options,
    };
    let paths = match &options.binary {
        Some(path) => vec![path.clone()],
        None => cargo::build(&options)?,
    };
    let mut all = Vec::new();
    for path in &paths {
        let jobs = read(path).map_err(|error| format!("`{}`: {error}", path.display()))?;
        print(&report::render(path, &jobs, &options))?;
        all.extend(jobs.named);
    }
    conclude(&all, &options)
}

fn read(path: &Path) -> Result<jobs::FoundJobs> {
    jobs::find(&Program::parse(&std::fs::read(path)?)?)
}

fn conclude(jobs: &[Job], options: &Options) -> Result<ExitCode> {
    let failures = report::unmet(jobs, &options.required);
    failures.iter().for_each(|failure| eprintln!("error: {failure}"));
    if !failures.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    if jobs.is_empty() {
        return Err("found no job with debug information\n\
            help: a job is left out of a program that cannot reach it; see also `--also`"
            .into());
    }
    match options.filters.iter().find(|filter| !jobs.iter().any(|job| job.matches(filter))) {
        Some(filter) => Err(format!("no job's name or file contains `{filter}`").into()),
        None => Ok(ExitCode::SUCCESS),
    }
}

/// Prints to standard output. A closed pipe, as with `head`, is not an error.
fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
