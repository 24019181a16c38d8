//! The flags with which a program reports on its run: `--json`, `--dump`, `--report` and `--trace`.

#![forbid(unsafe_code)]

mod dump;
pub mod report;

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use dotwork_app::{App, NEEDS_FRAMES, RunningApp, Stage, files};
use dotwork_ecs::{Failure, Result, World};
use dotwork_jobs::profile::Recording;

use crate::report::WorldReport;

/// The flags that report on a run.
#[derive(clap::Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReportFlags {
    /// End with one line of JSON: frames, entities, threads, simd, hash and ms_per_frame
    #[arg(long, group = NEEDS_FRAMES)]
    pub json: bool,

    /// Write the final state as JSON
    #[arg(long, value_name = "FILE", group = NEEDS_FRAMES)]
    pub dump: Option<PathBuf>,

    /// Report the final systems, archetypes and types: as JSON if FILE ends in .json, else as text.
    /// With -, print it
    #[arg(long, value_name = "FILE", group = NEEDS_FRAMES)]
    pub report: Option<PathBuf>,

    /// Write a Chrome trace of systems, jobs and playback, for Perfetto
    #[arg(long, value_name = "FILE", group = NEEDS_FRAMES)]
    pub trace: Option<PathBuf>,
}

/// Gives an app the [`ReportFlags`].
pub fn reports_plugin(app: App) -> App {
    app.flags::<ReportFlags>().on(Stage::BeforeRun, schedule_outputs)
}

fn schedule_outputs(app: &mut RunningApp) -> Result {
    let ReportFlags { json, dump, report, trace } = app.flags();
    if json {
        app.once(Stage::AfterFinish, |app| {
            let line = summary(app)?;
            // Systems may print as they are destroyed, and the summary must be the last line.
            app.once(Stage::AfterRun, move |_| print(&line));
            Ok(())
        });
    }
    if let Some(path) = dump {
        app.files().add_output("--dump", &path)?;
        app.once(Stage::AfterFinish, move |app| {
            files::write(&path, |out| dump::write(app.world(), out))
        });
    }
    if let Some(path) = report {
        if !is_standard_output(&path) {
            app.files().add_output("--report", &path)?;
        }
        app.once(Stage::AfterFinish, move |app| write_report(app.world(), &path));
    }
    if let Some(path) = trace {
        app.files().add_output("--trace", &path)?;
        let recording = Recording::start();
        app.once(Stage::BeforeFinish, |app| {
            let trace = recording.finish();
            app.once(Stage::AfterFinish, move |_| {
                files::write(&path, |out| trace.write_chrome(out))
            });
            Ok(())
        });
    }
    Ok(())
}

fn is_standard_output(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn write_report(world: &World, path: &Path) -> Result {
    let report = WorldReport::of(world);
    let is_json = files::has_extension(path, &["json"]);
    let text = if is_json { report.to_json() } else { report.to_string() };
    match is_standard_output(path) {
        true => print(text.trim_end()),
        false => files::write(path, |out| out.write_all(text.as_bytes())),
    }
}

fn summary(app: &RunningApp) -> Result<String> {
    let world = app.world();
    let (entities, hash) = (world.entity_count(), world.state_hash()?);
    let (threads, simd) = (world.pool().threads(), world.pool().simd().level());
    let (frames, milliseconds) = (app.frames(), app.milliseconds_per_frame());
    Ok(format!(
        "{{\"frames\": {frames}, \"entities\": {entities}, \"threads\": {threads}, \
         \"simd\": \"{simd}\", \"hash\": \"{hash:016x}\", \"ms_per_frame\": {milliseconds:.6}}}"
    ))
}

fn print(line: &str) -> Result {
    let mut out = stdout().lock();
    writeln!(out, "{line}")
        .and_then(|()| out.flush())
        .map_err(|error| Failure::new(format_args!("cannot write to standard output: {error}")))
}
