//! Runs a sample by name, or lists them. It shows how a program adds arguments of its own.

use std::io::{Write, stdout};
use std::path::PathBuf;

use dotwork::Options;
use dotwork::clap::builder::PossibleValuesParser;
use dotwork::clap::{self, Parser};
use dotwork::prelude::*;
use dotwork_samples::{SAMPLES, city};

/// Runs one of dotwork's samples.
#[derive(Parser)]
struct Arguments {
    /// The sample. Leave it out for a list
    #[arg(value_parser = PossibleValuesParser::new(SAMPLES.iter().map(|sample| sample.name)))]
    name: Option<String>,

    /// For `city`: a folder of glTF tiles, to build with in place of boxes
    #[arg(long, value_name = "FOLDER")]
    models: Option<PathBuf>,

    #[command(flatten)]
    options: Options,
}

fn main() -> Result {
    let Arguments { name, models, options } = Arguments::parse();
    if let Some(folder) = models {
        return match name.as_deref() {
            Some("city") => city::app().left_out_resource(city::Models(folder)).run_with(&options),
            _ => Err(Failure::new("only the sample `city` takes --models")),
        };
    }
    match SAMPLES.iter().find(|sample| Some(sample.name) == name.as_deref()) {
        Some(sample) => (sample.app)().run_with(&options),
        None => list(),
    }
}

fn list() -> Result {
    let mut out = stdout().lock();
    writeln!(out, "Usage: dotwork-samples NAME [FLAGS]; --help lists the flags.\n")?;
    for sample in SAMPLES {
        writeln!(out, "  {:<14}{}", sample.name, sample.teaches)?;
    }
    Ok(())
}
