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
        #[cfg(feature = "physics")]
        Some(sample) if sample.name == "shooter" => {
            let migrations = |_| dotwork::scene::Migrations::new().then(resume_exactly);
            (sample.app)().saves(0, migrations).run_with(&options)
        }
        Some(sample) => (sample.app)().run_with(&options),
        None => list(),
    }
}

/// Makes `--load` give the bits of a run that never stopped. Only a program knows where its saves
/// come from, so this is not in the library. A game whose players swap saves leaves it out.
#[cfg(feature = "physics")]
#[expect(unsafe_code, reason = "Rapier does not check its stored state")]
fn resume_exactly(world: &mut World) -> Result {
    // SAFETY: Only `--load` reads a save, and this program's is for the files that its `--save` wrote.
    unsafe { world.resource_mut::<Physics>()?.trust_save() };
    Ok(())
}

fn list() -> Result {
    let mut out = stdout().lock();
    writeln!(out, "Usage: dotwork-samples NAME [FLAGS]; --help lists the flags.\n")?;
    for sample in SAMPLES {
        writeln!(out, "  {:<14}{}", sample.name, sample.teaches)?;
    }
    Ok(())
}
