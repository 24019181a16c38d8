//! Input in an app.

use dotwork_app::{App, RunningApp, Stage};
use dotwork_ecs::{Result, World};

use crate::state::{Input, NEUTRAL_VIEW};
use crate::window::Window;

/// Gives both worlds of an app the resources [`Input`] and [`Window`].
///
/// Each world sees each event once: the simulation in its next frame, and the local world in its next
/// update.
pub fn input_plugin(mut app: App) -> App {
    let [mut input, mut local_input] = [*NEUTRAL_VIEW; 2].map(Input::new);
    input.pass_to_local(&mut local_input);
    app.world_mut().refresh_on_borrow(|world: &World, input: &mut Input| {
        input.set_reader_is_left_out(world.is_in_left_out_system());
    });
    app.left_out_resource(input)
        .left_out_resource(Window::default())
        .local_resource(local_input)
        .local_resource(Window::default())
        .configure(|synced: LastSyncedWindow| synced)
        .on(Stage::AfterSetup, sync_window)
        .on(Stage::AfterFrame, |app| {
            app.input_mut()?.end_frame();
            sync_window(app)
        })
        .on(Stage::BeforeLocalUpdate, |app| {
            let (simulation, local) = app.worlds_mut();
            simulation.resource_mut::<Input>()?.pass_to_local(local.resource_mut()?);
            sync_window(app)
        })
        .on(Stage::AfterLocalUpdate, sync_window)
}

/// The value that both worlds' [`Window`] had when they were last made equal.
#[derive(Default)]
struct LastSyncedWindow(Window);

/// Copies each world's changes to its [`Window`] to the other, and ends the run if either has
/// closed it.
fn sync_window(app: &mut RunningApp) -> Result {
    let (simulation, local) = app.worlds_mut();
    let Ok(window) = simulation.resource_mut::<Window>() else { return Ok(()) };
    window.take_changes(local.resource()?, &local.resource::<LastSyncedWindow>()?.0);
    local.resource_mut::<Window>()?.copy_from(window);
    local.resource_mut::<LastSyncedWindow>()?.0.copy_from(window);
    if window.is_closing() {
        app.exit();
    }
    Ok(())
}

/// The window's settings, for an [`App`].
pub trait AppWindow {
    /// Sets the window's title. A system can change it later through [`Window`].
    fn title(self, title: impl Into<String>) -> Self;
}

impl AppWindow for App {
    fn title(self, title: impl Into<String>) -> Self {
        self.change(|app| {
            app.world_mut().resource_mut::<Window>()?.title = title.into();
            Ok(())
        })
    }
}

/// Input, for a [`RunningApp`].
pub trait RunningAppInput {
    /// The input of the next frame, for a window or a test to supply. Both worlds get it.
    ///
    /// # Errors
    /// If the resource has been removed.
    fn input_mut(&mut self) -> Result<&mut Input>;
}

impl RunningAppInput for RunningApp {
    fn input_mut(&mut self) -> Result<&mut Input> {
        Ok(self.world_mut().resource_mut()?)
    }
}
