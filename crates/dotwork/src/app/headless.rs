//! A whole run with no window: frames, and then the files and the line that the flags ask for.

use std::io::{Write, stdout};
use std::path::Path;
use std::time::{Duration, Instant};

use super::terminal::{self, Progress};
use super::{App, Options, RunningApp, dump, output};
use crate::ecs::{Failure, Result, World};
use crate::jobs::profile::Recording;

const DEFAULT_FRAMES: u64 = 600;

pub(super) fn run(app: App, options: &Options) -> Result {
    check_outputs(options, options.scene.as_deref().or(app.scene.file()))?;
    let frames = options.frames.or((!options.is_live()).then_some(DEFAULT_FRAMES));
    let recording = options.trace.as_ref().map(|path| (path, Recording::start()));
    let mut app = app.start(options)?;
    if !options.headless {
        let length = frames.map_or("until Ctrl-C,".into(), |frames| format!("{frames} frames"));
        terminal::say(format_args!("note: there is no window; running {length} headless"));
    }

    let time = run_frames(&mut app, frames, options.is_live())?;
    let trace = recording.map(|(path, recording)| (path, recording.finish()));
    // Before the finishing code, which will run at the end of the resumed game too.
    let save = options.save.as_ref().map(|path| app.capture().map(|save| (path, save)));
    let save = save.transpose()?;
    let world = app.finish()?;

    let summary =
        options.json.then(|| summary(&world, frames.unwrap_or(u64::MAX), time)).transpose()?;
    if let Some((path, save)) = save {
        let bytes = save.to_bytes()?;
        output::write(path, |out| out.write_all(&bytes))?;
    }
    if let Some(path) = &options.dump {
        output::write(path, |out| dump::write(&world, out))?;
    }
    if let Some((path, trace)) = trace {
        output::write(path, |out| trace.write_chrome(out))?;
    }
    // Systems may print as they are destroyed, and the summary must be the last line.
    drop(world);
    summary.map_or(Ok(()), |line| print(&line))
}

/// Refuses, before any work, a file that cannot be written or that would replace another in use.
fn check_outputs(options: &Options, scene: Option<&Path>) -> Result {
    let mut taken = Vec::from_iter(scene.map(|path| ("the scene", path)));
    taken.extend(options.load.as_deref().map(|path| ("--load", path)));
    let outputs =
        [("--save", &options.save), ("--dump", &options.dump), ("--trace", &options.trace)];
    for (flag, path) in outputs {
        let Some(path) = path else { continue };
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

/// Gives the time that the updates took.
fn run_frames(app: &mut RunningApp, frames: Option<u64>, in_real_time: bool) -> Result<Duration> {
    let (progress, mut total) = (Progress::start("running frames", frames), Duration::ZERO);
    for _ in 0..frames.unwrap_or(u64::MAX) {
        let start = Instant::now();
        app.step(1)?;
        let taken = start.elapsed();
        total += taken;
        progress.advance(1);
        if in_real_time {
            std::thread::sleep(Duration::from_secs_f64(app.dt).saturating_sub(taken));
        }
    }
    Ok(total)
}

fn summary(world: &World, frames: u64, time: Duration) -> Result<String> {
    let (entities, hash) = (world.entity_count(), world.state_hash()?);
    let (threads, simd) = (world.pool().threads(), world.pool().simd().level());
    let milliseconds = if frames == 0 { 0.0 } else { time.as_secs_f64() * 1e3 / frames as f64 };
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
