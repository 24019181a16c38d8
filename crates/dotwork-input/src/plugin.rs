//! Input in an app.

use dotwork_app::{App, Options, RunningApp, Stage};
use dotwork_ecs::{ResMut, Result};
use dotwork_math::Affine3;
use dotwork_scene::graphics::{Camera, View};

use crate::{Input, Window};

/// Gives an app the resources [`Input`] and [`Window`]. Each frame uses its input up.
pub fn input_plugin(app: App) -> App {
    let size = Options::default().picture_size();
    let input = Input::new(View::new(Camera::default(), Affine3::IDENTITY, size));
    app.left_out_resource(input)
        .left_out_resource(Window::default())
        .on(Stage::AfterFrame, |app| {
            app.input_mut()?.end_frame();
            exit_if_closed(app)
        })
        .on(Stage::AfterSetup, exit_if_closed)
}

fn exit_if_closed(app: &mut RunningApp) -> Result {
    if app.world().resource::<Window>().is_ok_and(|window| window.is_closing()) {
        app.exit();
    }
    Ok(())
}

/// The window's settings, for an [`App`].
pub trait AppWindow {
    /// Names the window. See [`Window`] for how a system changes it later.
    fn title(self, title: impl Into<String>) -> Self;
}

impl AppWindow for App {
    fn title(self, title: impl Into<String>) -> Self {
        self.change(|app| {
            app.world().resource_mut::<Window>()?.title = title.into();
            Ok(())
        })
    }
}

/// Input, for a [`RunningApp`].
pub trait RunningAppInput {
    /// The input of the next frame, for a window or a test to supply.
    ///
    /// # Errors
    /// If the resource has been removed.
    fn input_mut(&mut self) -> Result<ResMut<'_, Input>>;
}

impl RunningAppInput for RunningApp {
    fn input_mut(&mut self) -> Result<ResMut<'_, Input>> {
        Ok(self.world().resource_mut()?)
    }
}
