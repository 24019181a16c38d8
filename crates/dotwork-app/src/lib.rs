//! The frame of a program: its worlds, flags, plugins and loop. It knows no layer.
//!
//! A plugin is a function from an [`App`] to an `App`. Beside systems and resources it can add:
//!
//! | With | What |
//! |---|---|
//! | [`App::flags`] | Flags of the command line |
//! | [`App::configure`] | State of its own, which other plugins and the game can change |
//! | [`App::on`] | Code that runs at a [`Stage`] of the start, of each frame or of the end |
//! | [`App::stored`] | Types that files may hold |
//! | [`App::scene_loader`] | A kind of scene file |
//! | [`App::file_store`] | Another place than the disk for scenes, prefabs and saves |
//! | [`Request`] | Something that a system can ask the app to do between frames |
//! | [`App::driver`] | Something other than a plain update for each frame, such as a network session |
//! | [`App::runner`] | The loop that runs the frames, such as a window's |
//!
//! ```
//! use dotwork_app::{App, Options, Stage};
//!
//! #[derive(Default)]
//! struct Frames(u32);
//!
//! fn count_frames(app: App) -> App {
//!     app.configure(|frames: Frames| frames).on(Stage::AfterFrame, |app| {
//!         app.state_mut::<Frames>()?.0 += 1;
//!         Ok(())
//!     })
//! }
//!
//! let mut app = App::empty().with(count_frames).start(&Options::default())?;
//! app.step(3)?;
//! assert_eq!(app.state::<Frames>()?.0, 3);
//! # Ok::<(), dotwork_ecs::Failure>(())
//! ```

#![forbid(unsafe_code)]

mod builder;
mod driver;
pub mod files;
mod flags;
mod headless;
mod interrupt;
mod local;
mod options;
mod reports;
mod requests;
mod restart;
mod run;
mod running;
mod scene;
mod stage;
mod terminal;
mod ticker;

pub use builder::App;
/// The parser behind [`Options`], for a plugin or a program that adds flags of its own.
pub use clap;
pub use driver::{Driver, POLL_INTERVAL};
pub use flags::{Flags, RunOptions, declare_flags};
pub use headless::{LONGEST_SLEEP, run_headless, run_without_window};
pub use interrupt::is_interrupted;
pub use options::{NEEDS_FRAMES, Options};
pub use reports::checked;
pub use requests::{Exit, Request, Requests};
pub use restart::{ChangeScene, Restart};
pub use running::RunningApp;
pub use scene::{AddScene, SceneLoader, SceneName};
pub use stage::Stage;
pub use terminal::Progress;
