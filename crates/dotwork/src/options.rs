//! The flags of the app and of the default plugins, as the fields of one struct.

use std::path::PathBuf;

use clap::{ArgMatches, Args, Command, CommandFactory, FromArgMatches, Parser};

use crate::app::{self, App, RunOptions};
use crate::math::{Simd, UVec2};

/// Defines [`Options`] with the fields of several structs of flags, each under a condition. Each of
/// those structs still declares and parses its own flags.
macro_rules! gather_flags {
    (
        $own:ty { $($own_field:ident: $own_type:ty,)* }
        $(#[$condition:meta] $flags:ty { $($field:ident: $type:ty,)* })*
    ) => {
        /// The flags that every program gets, with a field for each. The manual's page on the command
        /// line says what they do.
        ///
        /// Give it to [`App::start`] or [`App::run_with`], or flatten it into a parser of your own.
        #[derive(Clone, Debug, Default)]
        #[non_exhaustive]
        pub struct Options {
            $(#[doc = concat!("The flag `", stringify!($own_field), "`.")] pub $own_field: $own_type,)*
            $($(#[$condition] #[doc = concat!("The flag `", stringify!($field), "`.")] pub $field: $type,)*)*
        }

        impl RunOptions for Options {
            fn pass_to(&self, app: App) -> (App, app::Options) {
                $(#[$condition] let app = {
                    let mut flags = <$flags>::default();
                    $(flags.$field.clone_from(&self.$field);)*
                    app.with_flags(flags)
                };)*
                let mut own = <$own>::default();
                $(own.$own_field.clone_from(&self.$own_field);)*
                (app, own)
            }
        }

        impl Args for Options {
            fn augment_args(command: Command) -> Command {
                let command = <$own>::augment_args(command);
                $(#[$condition] let command = app::declare_flags::<$flags>(command);)*
                command
            }

            fn augment_args_for_update(command: Command) -> Command {
                Self::augment_args(command)
            }
        }

        impl FromArgMatches for Options {
            fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
                let mut options = Self::default();
                options.update_from_arg_matches(matches).map(|()| options)
            }

            fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
                let own = <$own>::from_arg_matches(matches)?;
                $(self.$own_field = own.$own_field;)*
                $(#[$condition] {
                    let flags = <$flags>::from_arg_matches(matches)?;
                    $(self.$field = flags.$field;)*
                })*
                Ok(())
            }
        }
    };
}

gather_flags! {
    app::Options {
        scene: Option<PathBuf>,
        headless: bool,
        size: Option<UVec2>,
        frames: Option<u64>,
        dt: Option<f64>,
        threads: Option<usize>,
        simd: Option<Simd>,
        no_fusion: bool,
        check_determinism: bool,
    }
    #[cfg(feature = "app")]
    crate::scene::SaveFlags {
        load: Option<PathBuf>,
        discard_unclaimed: bool,
        save: Option<PathBuf>,
    }
    #[cfg(feature = "app")]
    crate::cli::ReportFlags {
        json: bool,
        dump: Option<PathBuf>,
        report: Option<PathBuf>,
        trace: Option<PathBuf>,
    }
    #[cfg(feature = "app")]
    crate::local::ShowFlags {
        show: Vec<String>,
    }
    #[cfg(feature = "bake")]
    crate::bake::BakeFlags {
        bake: Option<PathBuf>,
    }
    #[cfg(any(feature = "editor", all(feature = "bake", feature = "render")))]
    crate::bake::EditorFlags {
        watch: bool,
    }
    #[cfg(feature = "render")]
    crate::window::WindowFlags {
        screenshot: Option<PathBuf>,
    }
    #[cfg(feature = "inspector")]
    crate::inspector::InspectorFlags {
        inspect: Option<Vec<String>>,
        select: Option<String>,
    }
}

impl CommandFactory for Options {
    fn command() -> Command {
        Self::augment_args(Command::new("dotwork"))
    }

    fn command_for_update() -> Command {
        Self::command()
    }
}

impl Parser for Options {}
