//! The flags that every program gets.

use std::path::PathBuf;

use dotwork_jobs::Pool;
use dotwork_math::{Simd, SimdLevel, UVec2};

/// The group of flags that only make sense in a run with frames. A plugin's flag joins it with
/// `#[arg(group = NEEDS_FRAMES)]`, and one that replaces the run conflicts with it.
pub const NEEDS_FRAMES: &str = "needs-frames";

pub(crate) const DEFAULT_DT: f64 = 1.0 / 60.0;
/// A day. Fixed-rate groups tick through all of a frame, so a much longer one would look like a hang.
const LONGEST_FRAME: f64 = 86_400.0;
/// The longest side of a texture that every graphics adapter allows.
const LONGEST_SIDE: u32 = 8192;

/// Runs a dotwork program.
#[derive(clap::Parser, Clone, Debug, Default)]
#[command(long_about = None, group = clap::ArgGroup::new(NEEDS_FRAMES).multiple(true))]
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
}

impl Options {
    /// The size of the picture, which is 1280 by 720 unless `size` gives another.
    pub fn picture_size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1280, 720))
    }

    /// Checks the values that a program may have set without the parser.
    pub(crate) fn check(&self) -> Result<(), String> {
        self.dt.map(check_dt).transpose()?;
        check_size(self.picture_size()).map(drop)
    }
}

fn check_dt(seconds: f64) -> Result<f64, String> {
    match (0.0..=LONGEST_FRAME).contains(&seconds) {
        true => Ok(seconds),
        false => Err(format!("a frame takes from 0 to {LONGEST_FRAME} seconds")),
    }
}

fn check_size(size: UVec2) -> Result<UVec2, String> {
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
