//! Flags that plugins add to the command line.

use std::ffi::OsString;

use clap::builder::{Resettable, StyledStr};
use clap::{ArgMatches, Args, Command, CommandFactory, FromArgMatches};
use dotwork_ecs::Result;

use crate::builder::App;
use crate::options::Options;
use crate::running::RunningApp;

/// A plugin's flags: any struct that derives `clap::Args`, `Clone` and `Default`.
pub trait Flags: Args + Clone + Default + Send + 'static {}

impl<F: Args + Clone + Default + Send + 'static> Flags for F {}

/// What [`App::start`] and [`App::run_with`] take in place of a command line: the app's own
/// [`Options`], and perhaps the flags of plugins too.
pub trait RunOptions {
    /// Gives each plugin its flags, through [`App::with_flags`], and returns the app's own.
    fn pass_to(&self, app: App) -> (App, Options);
}

impl RunOptions for Options {
    fn pass_to(&self, app: App) -> (App, Options) {
        (app, self.clone())
    }
}

/// Adds a plugin's flags to a parser, and keeps the parser's description. Clap would replace that with
/// the comment on the plugin's struct.
pub fn declare_flags<F: Flags>(command: Command) -> Command {
    keeping_description(command, F::augment_args)
}

fn keeping_description(command: Command, add_flags: fn(Command) -> Command) -> Command {
    let [short, long] = [command.get_about(), command.get_long_about()].map(|text| text.cloned());
    let or_none = |text: Option<StyledStr>| text.map_or(Resettable::Reset, Resettable::Value);
    add_flags(command).about(or_none(short)).long_about(or_none(long))
}

/// How to parse the flags of one plugin.
pub(crate) struct FlagParser {
    name: &'static str,
    declare: fn(Command) -> Command,
    read: fn(App, &ArgMatches) -> Result<App, clap::Error>,
}

impl App {
    /// Adds flags to the command line that [`run`](Self::run) reads. A hook gets their values from
    /// [`RunningApp::flags`], and a system as `Res<F>`. Until they are given, they are the default.
    ///
    /// ```
    /// use dotwork_app::{App, Stage, clap};
    ///
    /// #[derive(clap::Args, Clone, Default)]
    /// struct Difficulty {
    ///     /// Give the enemies twice the health
    ///     #[arg(long)]
    ///     hard: bool,
    /// }
    ///
    /// let app = App::empty().flags::<Difficulty>().on(Stage::AfterSetup, |app| {
    ///     assert!(app.flags::<Difficulty>().hard);
    ///     Ok(())
    /// });
    /// app.run_from(["game", "--hard", "--frames", "1"])?;
    /// # Ok::<(), dotwork_ecs::Failure>(())
    /// ```
    pub fn flags<F: Flags>(mut self) -> Self {
        let name = std::any::type_name::<F>();
        if self.flag_parsers.iter().any(|parser| parser.name == name) {
            return self;
        }
        let read =
            |app: App, matches: &ArgMatches| Ok(app.with_flags(F::from_arg_matches(matches)?));
        self.flag_parsers.push(FlagParser { name, declare: declare_flags::<F>, read });
        self.with_flags(F::default())
    }

    /// Sets a plugin's flags, for a test or a program that parses its command line by itself.
    pub fn with_flags<F: Flags>(mut self, flags: F) -> Self {
        self.app.world.insert_left_out_resource(flags.clone());
        self.app.local.insert_left_out_resource(flags);
        self
    }

    /// Reads a command line, whose first word is the program's name. After `--help` or a wrong flag
    /// it prints the answer and ends the process.
    pub(crate) fn parse(mut self, words: Vec<OsString>) -> (Self, Options) {
        let parsers = std::mem::take(&mut self.flag_parsers);
        let declare = |command, parser: &FlagParser| (parser.declare)(command);
        let matches = parsers.iter().fold(Options::command(), declare).get_matches_from(words);
        let app = parsers.iter().try_fold(self, |app, parser| (parser.read)(app, &matches));
        let parsed = app.and_then(|app| Ok((app, Options::from_arg_matches(&matches)?)));
        parsed.unwrap_or_else(|error| error.exit())
    }
}

impl RunningApp {
    /// The values of a plugin's flags, or their defaults if the app has no such flags.
    pub fn flags<F: Flags>(&self) -> F {
        self.local.resource::<F>().cloned().unwrap_or_default()
    }
}
