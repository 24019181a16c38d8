//! Starting an app, and a whole run from its flags to its last output.

use std::ffi::OsString;
use std::time::Duration;

use dotwork_ecs::{Failure, Result};
use dotwork_jobs::Pool;

use crate::builder::App;
use crate::flags::RunOptions;
use crate::interrupt::Listening;
use crate::options::Options;
use crate::reports::checked;
use crate::running::RunningApp;
use crate::stage::Stage;
use crate::terminal;

impl App {
    /// Reads the flags of the app and its plugins from the command line, and runs with them.
    ///
    /// After `--help` or a wrong flag it prints the answer and ends the process.
    ///
    /// # Errors
    /// As [`run_with`](Self::run_with).
    pub fn run(self) -> Result {
        self.run_from(std::env::args_os())
    }

    /// The same with another command line, whose first word is the program's name.
    ///
    /// # Errors
    /// As [`run_with`](Self::run_with).
    pub fn run_from(self, words: impl IntoIterator<Item: Into<OsString>>) -> Result {
        let (app, options) = self.parse(words.into_iter().map(Into::into).collect());
        app.run_with(&options)
    }

    /// Loads the scene, runs the frames and writes what `options` ask for, with no look at the
    /// command line.
    ///
    /// Ctrl-C or SIGTERM ends the run as closing its window does, and a second one ends the process.
    ///
    /// # Errors
    /// If the app cannot [`start`](Self::start), a frame fails, or a file cannot be written.
    pub fn run_with(self, options: &impl RunOptions) -> Result {
        let (app, options) = options.pass_to(self);
        app.run_whole(options)
    }

    /// Loads the scene and runs the set-up code, and leaves the frames to the caller. Of the
    /// options it ignores those that end a run or write something.
    ///
    /// # Errors
    /// On any mistake in building the app, an option that is out of range, a scene or save
    /// that does not load, or set-up code that fails.
    pub fn start(self, options: &impl RunOptions) -> Result<RunningApp> {
        let (app, options) = options.pass_to(self);
        let mut app = app.adopt(options)?.app;
        app.load()?;
        Ok(app)
    }

    fn run_whole(self, options: Options) -> Result {
        let Self { mut app, runner, .. } = self.adopt(options)?;
        if let Some(path) = app.scene.as_ref().and_then(|scene| scene.file()) {
            app.files.add_input("the scene", path)?;
        }
        app.reach(Stage::BeforeRun)?;
        if app.is_exiting {
            return Ok(());
        }
        let _listening = Listening::start();
        app.load()?;
        app.update_time = Some(Duration::ZERO);
        runner(&mut app)?;
        app.conclude()
    }

    /// Takes on the options, unless they are wrong or there were mistakes in building the app.
    fn adopt(mut self, options: Options) -> Result<Self> {
        terminal::install_logger();
        report_mistakes(std::mem::take(&mut self.mistakes))?;
        options.check().map_err(Failure::new)?;
        let app = &mut self.app;
        if options.check_determinism {
            app.refuse_if_driven("--check-determinism")?;
        }
        if let Some(threads) = options.threads {
            app.world.set_pool(Pool::try_new(threads)?);
        }
        if let Some(simd) = options.simd {
            app.world.set_pool(app.world.pool().clone().with_simd(simd));
        }
        app.local.set_pool(app.world.pool().clone());
        if options.no_fusion {
            app.world.set_fusion(false);
            app.local.set_fusion(false);
        }
        if let Some(path) = &options.scene {
            app.scene = Some(path.into());
        }
        app.options = options;
        Ok(self)
    }
}

/// Fails with one error that lists all of the mistakes, if there are any.
fn report_mistakes(mut mistakes: Vec<Failure>) -> Result {
    let count = mistakes.len();
    if count <= 1 {
        return mistakes.pop().map_or(Ok(()), Err);
    }
    let numbered = mistakes.iter().zip(1..).map(|(mistake, at)| format!("\n\n{at}. {mistake}"));
    let list: String = numbered.collect();
    Err(Failure::new(format_args!("the app has {count} mistakes:{list}")))
}

impl RunningApp {
    fn load(&mut self) -> Result {
        self.types.extend(self.world.named_types());
        self.start_first_scene()?;
        self.set_up_local()?;
        self.carry_out_requests()
    }

    /// Runs the code given to [`App::finish`], and hands over the simulation's world.
    ///
    /// # Errors
    /// If that code fails, or a driver cannot finish.
    pub fn finish(mut self) -> Result<dotwork_ecs::World> {
        self.run_finishing_code()?;
        Ok(self.world)
    }

    /// Ends a whole run: runs the finishing code, writes the outputs and drops the simulation.
    ///
    /// This follows the [runner](App::runner) by itself. A loop calls it only if the process may end
    /// before the loop returns, as when macOS quits an app. A second call does nothing.
    ///
    /// # Errors
    /// As [`finish`](Self::finish), or if an output cannot be written.
    pub fn conclude(&mut self) -> Result {
        if std::mem::replace(&mut self.is_concluded, true) {
            return Ok(());
        }
        self.run_finishing_code()?;
        drop(std::mem::take(&mut self.world));
        self.reach(Stage::AfterRun)
    }

    fn run_finishing_code(&mut self) -> Result {
        self.reach(Stage::BeforeFinish)?;
        let seconds = self.frame_time();
        if let Some(driver) = self.driver.take() {
            checked(&mut self.world, |world| driver.finish(world, seconds))?;
        }
        for task in std::mem::take(&mut self.finish) {
            checked(&mut self.world, task)?;
        }
        self.carry_out_requests()?;
        self.reach(Stage::AfterFinish)
    }
}
