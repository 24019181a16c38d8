//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::Result;

pub const HELP: &str = "\
Shows, for each job of a release build, whether its loop was vectorised and at what width.

Usage: cargo dotwork kernels [OPTIONS] [FILTER]...

A FILTER picks the jobs whose name or `file:line` contains it.

Options:
      --require FILTER  Fail unless it picks a job, and all that it picks are vectorised
      --asm             Show the assembly of each loop
      --also PACKAGE    Look at the jobs of this dependency too, besides the workspace's
      --binary PATH     Read this program, which has debug information, and build nothing
  -h, --help            Show this

These go to `cargo build`: -p, --bin, --example, --features, --no-default-features, --profile,
--target, --manifest-path, --config, --locked and the like.

The exit status is 1 if a requirement is not met, and 2 for any other failure.
";

/// The options of `cargo build` that take a value, which must not be mistaken for a filter.
const WITH_VALUE: [&str; 18] = [
    "-p",
    "--package",
    "--exclude",
    "--bin",
    "--example",
    "--test",
    "--bench",
    "-F",
    "--features",
    "-j",
    "--jobs",
    "--profile",
    "--target",
    "--target-dir",
    "--manifest-path",
    "--config",
    "--color",
    "-Z",
];

pub enum Request {
    Help,
    Kernels(Options),
}

#[derive(Default)]
pub struct Options {
    pub filters: Vec<String>,
    pub required: Vec<String>,
    pub shows_assembly: bool,
    pub also: Vec<String>,
    pub binary: Option<PathBuf>,
    /// Each option for `cargo build`, and its value.
    pub cargo: Vec<(String, Option<String>)>,
}

impl Request {
    pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Self> {
        let arguments: Result<Vec<_>, _> = arguments.map(OsString::into_string).collect();
        let arguments = arguments.map_err(|text| format!("the argument {text:?} is not UTF-8"))?;
        let mut arguments = arguments.into_iter().peekable();
        // Cargo passes a subcommand its own name.
        arguments.next_if_eq("dotwork");
        match arguments.next().as_deref() {
            Some("kernels") => {}
            None | Some("-h" | "--help" | "help") => return Ok(Self::Help),
            Some(other) => {
                return Err(format!("there is no command `{other}`; try `kernels`").into());
            }
        }

        let mut options = Options::default();
        while let Some(argument) = arguments.next() {
            let (name, attached) = match argument.split_once('=') {
                Some((name, value)) if name.starts_with("--") => (name, Some(value.to_owned())),
                _ => (argument.as_str(), None),
            };
            let mut value = || {
                let value = attached.clone().or_else(|| arguments.next());
                value.filter(|value| !value.is_empty()).ok_or(format!("`{name}` needs a value"))
            };
            match name {
                "-h" | "--help" => return Ok(Self::Help),
                "--asm" => options.shows_assembly = true,
                "--require" => options.required.push(value()?),
                "--also" => options.also.push(value()?),
                "--binary" => options.binary = Some(value()?.into()),
                "-r" | "--release" => {}
                _ if WITH_VALUE.contains(&name) => {
                    options.cargo.push((name.to_owned(), Some(value()?)));
                }
                _ if name.starts_with('-') => options.cargo.push((argument, None)),
                _ => options.filters.push(argument),
            }
        }
        let for_build = options.cargo.first().map(|(name, _)| name.as_str());
        match for_build.or(options.also.first().map(|_| "--also")) {
            Some(name) if options.binary.is_some() => {
                Err(format!("`--binary` builds nothing, so `{name}` does not go with it").into())
            }
            _ => Ok(Self::Kernels(options)),
        }
    }
}

impl Options {
    /// The value of an option for Cargo.
    pub fn cargo_value(&self, wanted: &str) -> Option<&str> {
        self.cargo.iter().rfind(|(name, _)| name == wanted)?.1.as_deref()
    }
}
