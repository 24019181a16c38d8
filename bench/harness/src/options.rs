//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use dotwork_math::{Simd, SimdLevel};
use lexopt::prelude::*;

use crate::{Library, Style, Workload};

pub(crate) const USAGE: &str = "\
Usage: dotwork-bench [OPTION...] [WORKLOAD...]
       dotwork-bench --publish FILE...

  --only NAMES      Run these workloads; the same as naming them
  --library NAMES   Run these of dotwork, bevy_ecs, hecs, flecs_ecs, legion, kiddo, rstar,
                    landmass, rapier3d and limit
  --style NAME      Run the peers in this style only: plain or tuned
  --threads N       Threads for the parallel workloads (default 2)
  --simd LEVEL      auto (the default), baseline, avx2 or avx512
  --scale FACTORS   Multiply each size by 0.01 to 10; several give a table side by side
  --quick           One short pass
  --passes N        Time each workload in N processes (default 3)
  --pass N          Make only pass N, in this process; pass 1 is the one that checks
  --check           Check the contenders' results, and time nothing
  --json            Print a line of JSON for each result, instead of tables
  --publish FILE... Write saved --json runs into docs/performance.md and its chart
  -h, --help        Print this

Separate NAMES and FACTORS with commas. The start of a name selects all that begin so.
";

const LARGEST_COUNT: u32 = 1024;
const FULL_PASSES: u32 = 3;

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
    /// The rounds in a pass.
    pub(crate) fn rounds(self) -> u32 {
        match self {
            Self::CheckOnly => 0,
            Self::Quick => 5,
            Self::Full => 7,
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
    /// What each workload's size is multiplied by. There is at least one.
    pub scales: Vec<f64>,
    /// In how many processes each workload is timed.
    pub passes: u32,
    /// The one pass to make in this process, instead of starting others.
    pub pass: Option<u32>,
    /// Saved runs to publish, instead of running anything.
    pub publish: Vec<PathBuf>,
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
        let (mut scales, mut json, mut help) = (vec![1.0], false, false);
        let (mut passes, mut pass, mut publish) = (None, None, Vec::new());
        let mut parser = lexopt::Parser::from_args(arguments);
        while let Some(argument) = parser.next()? {
            match argument {
                Value(names) => workloads.push(names.string()?),
                Long("only") => workloads.push(parser.value()?.string()?),
                Long("library") => libraries.push(parser.value()?.string()?),
                Long("style") => styles.push(parser.value()?.string()?),
                Long("threads") => threads = parse_count("threads", &mut parser)? as usize,
                Long("passes") => passes = Some(parse_count("passes", &mut parser)?),
                Long("pass") => pass = Some(parse_count("pass", &mut parser)?),
                Long("publish") => publish.extend(parser.values()?.map(PathBuf::from)),
                Long("simd") => simd = parse_simd(&parser.value()?.string()?)?,
                Long("scale") => scales = parse_scales(&parser.value()?.string()?)?,
                Long("quick") => effort = Effort::Quick,
                Long("check") => effort = Effort::CheckOnly,
                Long("json") => json = true,
                Short('h') | Long("help") => help = true,
                _ => return Err(argument.unexpected()),
            }
        }
        if pass.is_some() && scales.len() > 1 {
            return Err("--pass takes only one scale".into());
        }
        Ok(Self {
            workloads: select("workload", Workload::ALL, Workload::name, &workloads)?,
            libraries: select("library", &Library::ALL, Library::name, &libraries)?,
            styles: select("style", &Style::ALL, Style::name, &styles)?,
            threads,
            simd,
            scales,
            passes: passes.unwrap_or(if effort == Effort::Full { FULL_PASSES } else { 1 }),
            pass,
            publish,
            effort,
            json,
            help,
        })
    }

    /// Later passes run the same code on the same inputs, so only the first is checked.
    pub(crate) fn checks(&self) -> bool {
        self.effort == Effort::CheckOnly || self.pass.is_none_or(|pass| pass == 1)
    }

    pub(crate) fn includes(&self, library: Library, style: Style) -> bool {
        self.libraries.contains(&library) && (self.styles.contains(&style) || !library.is_peer())
    }
}

fn parse_count(option: &str, parser: &mut lexopt::Parser) -> Result<u32, lexopt::Error> {
    let text = parser.value()?.string()?;
    let count = text.parse().ok().filter(|count| (1..=LARGEST_COUNT).contains(count));
    Ok(count.ok_or(format!("--{option} takes a number from 1 to {LARGEST_COUNT}, not {text:?}"))?)
}

fn parse_scales(list: &str) -> Result<Vec<f64>, String> {
    let parse = |text: &str| {
        let scale = text.trim().parse().ok().filter(|scale| (0.01..=10.0).contains(scale));
        scale.ok_or(format!("--scale takes numbers from 0.01 to 10, not {text:?}"))
    };
    list.split(',').map(parse).collect()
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
