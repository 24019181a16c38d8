//! The flags that every program gets.

use std::path::{Path, PathBuf};

use crate::jobs::Pool;
use crate::math::{Simd, SimdLevel, UVec2};

/// A day. Fixed-rate groups tick through all of a frame, so a much longer one would look like a hang.
const LONGEST_FRAME: f64 = 86_400.0;
/// The longest side of a texture that every graphics adapter allows.
const LONGEST_SIDE: u32 = 8192;

/// Runs a dotwork program.
#[derive(clap::Parser, Clone, Debug, Default)]
#[command(long_about = None)]
#[non_exhaustive]
pub struct Options {
    /// Use this scene (.toml, .gltf, .glb or baked) instead of the program's own
    #[arg(long, value_name = "FILE")]
    pub scene: Option<PathBuf>,

    /// Run with no window
    #[arg(long)]
    pub headless: bool,

    /// The size of the window and of the screenshot (1280x720 by default)
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = parse_size, allow_hyphen_values = true)]
    pub size: Option<UVec2>,

    /// Write the last frame as a PNG, with or without a window
    #[arg(long, value_name = "FILE")]
    #[cfg_attr(feature = "bake", arg(conflicts_with = "bake"))]
    pub screenshot: Option<PathBuf>,

    /// Open the inspector, as F12 does, with these panels in front
    #[cfg(feature = "inspector")]
    #[arg(long, value_name = "PANEL", num_args = 0.., value_delimiter = ',', require_equals = true)]
    pub inspect: Option<Vec<crate::inspector::Panel>>,

    /// With --inspect, select the system, component type or entity of this name
    #[cfg(feature = "inspector")]
    #[arg(long, value_name = "NAME", requires = "inspect")]
    pub select: Option<String>,

    /// Stop after N updates (600 by default with no window). With 0, load the scene and stop
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub frames: Option<u64>,

    /// The time that each update adds (by default real time in a window, and 1/60 without)
    #[arg(long, value_name = "SECONDS", value_parser = parse_dt, allow_hyphen_values = true)]
    pub dt: Option<f64>,

    /// Threads, the main one included (one for each core by default)
    #[arg(long, value_name = "N", value_parser = parse_threads, allow_negative_numbers = true)]
    pub threads: Option<usize>,

    /// The instruction set of loops: auto (the default), baseline, avx2 or avx512
    #[arg(long, value_name = "LEVEL", value_parser = parse_simd)]
    pub simd: Option<Simd>,

    /// Run each job by itself. The results are the same
    #[arg(long)]
    pub no_fusion: bool,

    /// Run each frame twice, on different numbers of threads, and name the first system that differs
    #[arg(long)]
    pub check_determinism: bool,

    /// Start from this save
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,

    /// With --load, leave behind saved data that the program no longer claims
    #[arg(long, requires = "load")]
    pub discard_unclaimed: bool,

    /// Save at the end
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,

    /// End with one line of JSON: frames, entities, threads, simd, hash and ms_per_frame
    #[arg(long)]
    pub json: bool,

    /// Write the final state as JSON
    #[arg(long, value_name = "FILE")]
    pub dump: Option<PathBuf>,

    /// Report the final systems, archetypes and types: as JSON if FILE ends in .json, else as text.
    /// With -, print it
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,

    /// Write a Chrome trace of systems, jobs and playback, for Perfetto
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,

    /// Bake the scene to FILE and stop
    #[cfg(feature = "bake")]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["json", "dump", "report", "trace", "watch", "save", "load"])]
    pub bake: Option<PathBuf>,

    /// Patch the world whenever the scene's files are saved. Runs in real time, with no end by default
    #[cfg(feature = "bake")]
    #[arg(long)]
    pub watch: bool,
}

impl Options {
    /// A flag that is set, and that nothing else may run or rewind frames under.
    pub(super) fn needs_plain_updates(&self) -> Option<&'static str> {
        let flags = [
            ("--watch", self.is_live()),
            ("--check-determinism", self.check_determinism),
            ("--load", self.load.is_some()),
            ("--save", self.save.is_some()),
        ];
        flags.into_iter().find_map(|(flag, is_set)| is_set.then_some(flag))
    }

    /// The flags that write a file at the end of a run, each with its path. `--report -` prints.
    pub(super) fn outputs(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let outputs = [
            ("--save", self.save.as_deref()),
            ("--dump", self.dump.as_deref()),
            ("--report", self.report.as_deref().filter(|path| !super::output::is_standard(path))),
            ("--trace", self.trace.as_deref()),
            ("--screenshot", self.screenshot.as_deref()),
        ];
        outputs.into_iter().filter_map(|(flag, path)| Some((flag, path?)))
    }

    /// Whether a person is editing the scene as it runs.
    pub(super) fn is_live(&self) -> bool {
        #[cfg(feature = "bake")]
        return self.watch;
        #[cfg(not(feature = "bake"))]
        false
    }
}

pub(super) fn check_dt(seconds: f64) -> Result<f64, String> {
    match (0.0..=LONGEST_FRAME).contains(&seconds) {
        true => Ok(seconds),
        false => Err(format!("a frame takes from 0 to {LONGEST_FRAME} seconds")),
    }
}

pub(super) fn check_size(size: UVec2) -> Result<UVec2, String> {
    match size.min_element() >= 1 && size.max_element() <= LONGEST_SIDE {
        true => Ok(size),
        false => Err(format!("each side of the picture has from 1 to {LONGEST_SIDE} pixels")),
    }
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let sides = text.split_once(['x', 'X']);
    let size = sides.and_then(|(x, y)| Some(UVec2::new(x.parse().ok()?, y.parse().ok()?)));
    check_size(size.ok_or("give a width and a height in pixels, such as 1280x720")?)
}

fn parse_dt(text: &str) -> Result<f64, String> {
    check_dt(text.parse().map_err(|_| "give a number of seconds, such as 0.02")?)
}

fn parse_threads(text: &str) -> Result<usize, String> {
    let threads = text.parse().ok().filter(|count| (1..=Pool::MAX_THREADS).contains(count));
    threads
        .ok_or_else(|| format!("give from 1 to {} threads; the main one counts", Pool::MAX_THREADS))
}

fn parse_simd(text: &str) -> Result<Simd, String> {
    if text == "auto" {
        return Ok(Simd::auto());
    }
    let level: SimdLevel = text.parse().map_err(|_| "give auto, baseline, avx2 or avx512")?;
    Simd::exactly(level).map_err(|error| error.to_string())
}
