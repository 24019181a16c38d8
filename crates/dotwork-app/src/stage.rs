//! The points in an app's life at which plugins run code.

use dotwork_ecs::Result;

use crate::running::RunningApp;

/// A point in an app's life, for [`App::on`](crate::App::on). They are listed in their order.
///
/// The hooks of one stage run in the order that they were added, and the first error ends the stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// The start of a whole run, which [`App::start`](crate::App::start) skips. A hook checks the
    /// files that its flags name, and adds the hooks that will write them. If it does all that the run
    /// is for, it calls [`RunningApp::exit`], and no other stage follows.
    BeforeRun,
    /// The flags are known, and the first scene has yet to be loaded. A restart takes the simulation
    /// back to the end of this stage.
    BeforeScene,
    /// The scene is loaded, and the set-up code has yet to run. Like the next stage, it is reached
    /// again at each restart and change of scene.
    BeforeSetup,
    /// The simulation is ready for its first frame. The local world's set-up code has yet to run.
    AfterSetup,
    /// A load, a restart or a change of scene has replaced the simulation's state, so the handles
    /// that a plugin has kept may name other entities or none.
    AfterReplace,
    /// Before each attempt at a frame of the simulation. This is the time to change the world from outside.
    BeforeFrame,
    /// Just before the simulation's update, or a [`Driver`](crate::Driver)'s attempt at one.
    BeforeUpdate,
    /// Just after it, even if it failed or the driver had no frame yet.
    AfterUpdate,
    /// After each frame that ran, even one that failed.
    AfterFrame,
    /// Before each update of the local world. A window updates that once for each frame that it
    /// shows, however many frames the simulation has run.
    BeforeLocalUpdate,
    /// After each update of the local world, even one that failed.
    AfterLocalUpdate,
    /// Before each picture, for a window or a screenshot. A run that draws nothing never gets here,
    /// so this is the time to make what only a renderer needs.
    BeforePicture,
    /// After the last frame of a run that has not failed, and before the finishing code.
    BeforeFinish,
    /// After the finishing code.
    AfterFinish,
    /// The end of a whole run. The simulation's world has been dropped.
    AfterRun,
}

pub(crate) type Hook = Box<dyn FnMut(&mut RunningApp) -> Result>;

#[derive(Default)]
pub(crate) struct Hooks([Vec<Hook>; Stage::AfterRun as usize + 1]);

impl RunningApp {
    /// Runs `hook` each time that the app reaches a stage, from the next time on.
    pub fn on(&mut self, stage: Stage, hook: impl FnMut(&mut Self) -> Result + 'static) {
        self.hooks.0[stage as usize].push(Box::new(hook));
    }

    /// Runs `hook` the next time that the app reaches a stage.
    pub fn once(&mut self, stage: Stage, hook: impl FnOnce(&mut Self) -> Result + 'static) {
        let mut hook = Some(hook);
        self.on(stage, move |app| hook.take().map_or(Ok(()), |hook| hook(app)));
    }

    /// Runs the hooks of [`Stage::BeforePicture`]. Whatever draws the app calls this first.
    ///
    /// # Errors
    /// If a hook fails.
    pub fn prepare_picture(&mut self) -> Result {
        self.reach(Stage::BeforePicture)
    }

    pub(crate) fn reach(&mut self, stage: Stage) -> Result {
        let mut hooks = std::mem::take(&mut self.hooks.0[stage as usize]);
        let outcome = hooks.iter_mut().try_for_each(|hook| hook(self));
        // Those that were added meanwhile go after the others.
        let added = &mut self.hooks.0[stage as usize];
        hooks.append(added);
        *added = hooks;
        outcome
    }
}
