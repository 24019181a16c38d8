//! A whole run, with a window or without: frames, and then the files and the line that the flags ask for.

use std::io::{Write, stdout};
use std::path::Path;

use super::frames::{self, Tally};
use super::interrupt::Listening;
use super::{App, Options, RunningApp, dump, output};
use crate::ecs::{Failure, Result, World};
use crate::inspect::WorldReport;
use crate::jobs::profile::Recording;

pub(super) fn run(app: App, options: &Options) -> Result {
    if cfg!(not(feature = "render")) && options.screenshot.is_some() {
        return Err(Failure::new(
            "--screenshot needs the renderer, which this program was built without\n\
             help: turn on dotwork's feature `render`",
        ));
    }
    check_outputs(options, options.scene.as_deref().or(app.scene.file()))?;
    let _listening = Listening::start();
    let mut recording = options.trace.is_some().then(Recording::start);
    let app = app.start(options)?;
    frames::run(app, options, &mut |app, tally| conclude(app, options, tally, recording.take()))
}

/// Runs the finishing code, and writes what the flags ask for.
fn conclude(
    mut app: RunningApp,
    options: &Options,
    tally: Tally,
    recording: Option<Recording>,
) -> Result {
    #[cfg(feature = "render")]
    let png = options.screenshot.as_ref().map(|path| app.png(options.size).map(|png| (path, png)));
    #[cfg(feature = "render")]
    let png = png.transpose()?;
    let trace = options.trace.as_ref().zip(recording.map(Recording::finish));
    // Before the finishing code, which will run at the end of the resumed game too.
    let save = options.save.as_ref().map(|path| app.capture().map(|save| (path, save)));
    let save = save.transpose()?;
    let world = app.finish()?;

    let summary = options.json.then(|| summary(&world, tally)).transpose()?;
    if let Some((path, save)) = save {
        let bytes = save.to_bytes()?;
        output::write(path, |out| out.write_all(&bytes))?;
    }
    if let Some(path) = &options.dump {
        output::write(path, |out| dump::write(&world, out))?;
    }
    if let Some(path) = &options.report {
        write_report(&world, path)?;
    }
    if let Some((path, trace)) = trace {
        output::write(path, |out| trace.write_chrome(out))?;
    }
    #[cfg(feature = "render")]
    if let Some((path, png)) = png {
        output::write(path, |out| out.write_all(&png))?;
    }
    // Systems may print as they are destroyed, and the summary must be the last line.
    drop(world);
    summary.map_or(Ok(()), |line| print(&line))
}

/// Refuses, before any work, a file that cannot be written or that would replace another in use.
fn check_outputs(options: &Options, scene: Option<&Path>) -> Result {
    let mut taken = Vec::from_iter(scene.map(|path| ("the scene", path)));
    taken.extend(options.load.as_deref().map(|path| ("--load", path)));
    for (flag, path) in options.outputs() {
        // A new save may replace the one that the run started from.
        let mut guarded = taken.iter().filter(|(owner, _)| (flag, *owner) != ("--save", "--load"));
        if let Some((owner, _)) = guarded.find(|(_, used)| output::is_same_file(path, used)) {
            let path = path.display();
            let message = format!("{flag} would overwrite `{path}`, which is the file of {owner}");
            return Err(Failure::new(message));
        }
        output::check_writable(path)?;
        taken.push((flag, path));
    }
    Ok(())
}

fn write_report(world: &World, path: &Path) -> Result {
    let report = WorldReport::of(world);
    let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    let text = if is_json { report.to_json() } else { report.to_string() };
    match output::is_standard(path) {
        true => print(text.trim_end()),
        false => output::write(path, |out| out.write_all(text.as_bytes())),
    }
}

fn summary(world: &World, tally: Tally) -> Result<String> {
    let (entities, hash) = (world.entity_count(), world.state_hash()?);
    let (threads, simd) = (world.pool().threads(), world.pool().simd().level());
    let (frames, milliseconds) = (tally.frames, tally.milliseconds_per_frame());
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
