//! The command line.

use std::ffi::OsString;
use std::time::Duration;

use dotwork_math::{Simd, SimdLevel};
use lexopt::prelude::*;

use crate::{Library, Style, Workload};

pub(crate) const USAGE: &str = "\
Usage: dotwork-bench [OPTION...] [WORKLOAD...]

  --only NAMES      Run these workloads; the same as naming them
  --library NAMES   Run these of dotwork, bevy_ecs, hecs, flecs_ecs, legion and limit
  --style NAME      Run the peers in this style only: plain or tuned
  --threads N       Threads for the parallel workloads (default 2)
  --simd LEVEL      auto (the default), baseline, avx2 or avx512
  --scale F         Multiply each size by F, from 0.01 to 10
  --quick           Fewer and shorter rounds
  --check           Check the contenders' results, and time nothing
  --json            Print a line of JSON for each result, instead of tables
  -h, --help        Print this

Separate NAMES with commas. The start of a name selects all that begin so.
";

const MOST_THREADS: usize = 1024;

/// How long to spend on timing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// No timing.
    CheckOnly,
    /// Enough to see the effect of a change.
    Quick,
    /// Enough to publish.
    Full,
}

impl Effort {
    /// The number of rounds, and the length of a contender's turn in each.
    pub(crate) fn rounds(self) -> (u32, Duration) {
        match self {
            Self::CheckOnly => (0, Duration::ZERO),
            Self::Quick => (2, Duration::from_millis(10)),
            Self::Full => (12, Duration::from_millis(25)),
        }
    }
}

/// What to run, and how to print it.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The workloads to run, in the order of the report.
    pub workloads: Vec<Workload>,
    /// The libraries to run.
    pub libraries: Vec<Library>,
    /// The styles to run the peers in.
    pub styles: Vec<Style>,
    /// Threads for the parallel workloads.
    pub threads: usize,
    /// The SIMD level for dotwork, the tuned peers and the limit.
    pub simd: Simd,
    /// What each workload's size is multiplied by.
    pub scale: f64,
    /// How long to spend on timing.
    pub effort: Effort,
    /// Whether to print JSON rather than Markdown.
    pub json: bool,
    /// Whether to print the usage and run nothing.
    pub help: bool,
}

impl Options {
    /// Reads the arguments that follow the program's name.
    pub fn parse(
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Self, lexopt::Error> {
        let (mut workloads, mut libraries, mut styles) = (Vec::new(), Vec::new(), Vec::new());
        let (mut threads, mut simd, mut effort) = (2, Simd::auto(), Effort::Full);
        let (mut scale, mut json, mut help) = (1.0, false, false);
        let mut parser = lexopt::Parser::from_args(arguments);
        while let Some(argument) = parser.next()? {
            match argument {
                Value(names) => workloads.push(names.string()?),
                Long("only") => workloads.push(parser.value()?.string()?),
                Long("library") => libraries.push(parser.value()?.string()?),
                Long("style") => styles.push(parser.value()?.string()?),
                Long("threads") => threads = parse_threads(&parser.value()?.string()?)?,
                Long("simd") => simd = parse_simd(&parser.value()?.string()?)?,
                Long("scale") => scale = parse_scale(&parser.value()?.string()?)?,
                Long("quick") => effort = Effort::Quick,
                Long("check") => effort = Effort::CheckOnly,
                Long("json") => json = true,
                Short('h') | Long("help") => help = true,
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(Self {
            workloads: select("workload", Workload::ALL, Workload::name, &workloads)?,
            libraries: select("library", &Library::ALL, Library::name, &libraries)?,
            styles: select("style", &Style::ALL, Style::name, &styles)?,
            threads,
            simd,
            scale,
            effort,
            json,
            help,
        })
    }

    pub(crate) fn includes(&self, library: Library, style: Style) -> bool {
        self.libraries.contains(&library) && (self.styles.contains(&style) || !library.is_peer())
    }
}

fn parse_threads(text: &str) -> Result<usize, String> {
    let threads = text.parse().ok().filter(|threads| (1..=MOST_THREADS).contains(threads));
    threads.ok_or(format!("--threads takes a number from 1 to {MOST_THREADS}, not {text:?}"))
}

fn parse_scale(text: &str) -> Result<f64, String> {
    let scale = text.parse().ok().filter(|scale| (0.01..=10.0).contains(scale));
    scale.ok_or(format!("--scale takes numbers from 0.01 to 10, not {text:?}"))
}

fn parse_simd(text: &str) -> Result<Simd, String> {
    if text == "auto" {
        return Ok(Simd::auto());
    }
    let level = text.parse::<SimdLevel>().map_err(|error| error.to_string())?;
    Simd::exactly(level).map_err(|error| error.to_string())
}

/// Those of `all` that `lists` ask for, or all if there is no list. A whole name selects only
/// itself, even where another name begins with it.
fn select<T: Copy + PartialEq>(
    kind: &str,
    all: &[T],
    name: fn(T) -> &'static str,
    lists: &[String],
) -> Result<Vec<T>, String> {
    let mut chosen = Vec::new();
    for wanted in lists.iter().flat_map(|list| list.split(',')).map(str::trim) {
        let begins_so = |item: &T| !wanted.is_empty() && name(*item).starts_with(wanted);
        if let Some(&item) = all.iter().find(|&&item| name(item) == wanted) {
            chosen.push(item);
        } else if all.iter().any(begins_so) {
            chosen.extend(all.iter().copied().filter(begins_so));
        } else {
            let names: Vec<&str> = all.iter().map(|&item| name(item)).collect();
            return Err(format!("no {kind} is called {wanted:?}\nhelp: try {}", names.join(", ")));
        }
    }
    Ok(all.iter().copied().filter(|item| lists.is_empty() || chosen.contains(item)).collect())
}
