//! Building the user's program, with debug information for its own packages only.
//!
//! A kernel is generic, so it is compiled into the crate that schedules the job. Every other crate
//! keeps its settings, and Cargo reuses what the last release build made of it.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::Result;
use crate::options::Options;

/// `debug=1` has the names and lines of functions, and no types or variables.
const SETTINGS: [&str; 3] = ["debug=1", "strip=false", "split-debuginfo=\"off\""];

/// Builds what the options select, and returns the programs and dynamic libraries.
pub fn build(options: &Options) -> Result<Vec<PathBuf>> {
    if let Some(target) = options.cargo_value("--target")
        && !["x86_64", "host"].iter().any(|supported| target.starts_with(supported))
    {
        return Err(format!("cannot read code for `{target}`; only x86-64 is supported").into());
    }
    let profile = options.cargo_value("--profile").unwrap_or("release");
    let mut command = cargo("build");
    command.args(["--message-format=json-render-diagnostics", "--profile", profile]);
    for (name, value) in options.cargo.iter().filter(|(name, _)| name != "--profile") {
        command.arg(name).args(value);
    }
    for package in members(options)?.iter().chain(&options.also) {
        let table = format!("profile.{profile}.package.{}", Value::from(package.as_str()));
        command.args(SETTINGS.map(|setting| format!("--config={table}.{setting}")));
    }

    let output = output_of(command, "cargo build")?;
    let messages = output.lines().filter_map(|line| serde_json::from_str(line).ok());
    let mut linked: Vec<_> = messages.filter_map(|message| linked_file(&message)).collect();
    linked.sort();
    if linked.is_empty() {
        return Err("the build made no program, and a library's code is final only once linked\n\
            help: pick one with `-p`, `--bin` or `--example`"
            .into());
    }
    Ok(linked)
}

/// The workspace's packages that may end up in a program, each as `name@version`.
fn members(options: &Options) -> Result<Vec<String>> {
    let mut command = cargo("metadata");
    command.args(["--no-deps", "--format-version=1"]);
    if let Some(path) = options.cargo_value("--manifest-path") {
        command.args(["--manifest-path", path]);
    }
    let metadata: Value = serde_json::from_str(&output_of(command, "cargo metadata")?)?;
    let packages = items(&metadata["packages"])
        .filter(|package| !items(&package["targets"]).any(|target| is(target, "proc-macro")));
    let spec = |package: &Value| {
        Some(format!("{}@{}", package["name"].as_str()?, package["version"].as_str()?))
    };
    Ok(packages.filter_map(spec).collect())
}

fn linked_file(message: &Value) -> Option<PathBuf> {
    let library = || {
        let files = items(&message["filenames"]).filter_map(Value::as_str);
        files.filter(|_| is(&message["target"], "cdylib")).find(|file| file.ends_with(".so"))
    };
    message["executable"].as_str().or_else(library).map(PathBuf::from)
}

fn is(target: &Value, crate_type: &str) -> bool {
    items(&target["crate_types"]).any(|found| found == crate_type)
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn cargo(verb: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.arg(verb).stderr(Stdio::inherit());
    command
}

fn output_of(mut command: Command, name: &str) -> Result<String> {
    let output = command.output().map_err(|error| format!("cannot run `{name}`: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(format!("`{name}` failed").into()),
    }
}
