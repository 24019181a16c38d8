//! The plugins that `App::new` starts with.

use crate::app::App;

/// Provides `App::new`.
pub trait DefaultPlugins {
    /// An app with no scene, and the plugins of the features that are on: transforms, cameras,
    /// input, streaming, saves, reports, baking, the editor, the window and the inspector.
    fn new() -> Self;
}

impl DefaultPlugins for App {
    fn new() -> Self {
        let app = Self::empty()
            .plugin(crate::transform::transform_plugin)
            .with(crate::local::local_plugin)
            .with(crate::input::input_plugin)
            .with(crate::camera::cameras_plugin)
            .with(crate::scene::scenes_plugin)
            .with(crate::scene::saves_plugin)
            .with(crate::cli::reports_plugin);
        #[cfg(feature = "bake")]
        let app = app.with(crate::bake::bake_plugin);
        #[cfg(any(feature = "editor", all(feature = "bake", feature = "render")))]
        let app = app.with(crate::bake::editor_plugin);
        #[cfg(feature = "render")]
        let app = app.with(crate::window::window_plugin);
        #[cfg(not(feature = "render"))]
        let app = app.runner(|app| {
            let reason = "this program was built without the feature `render`";
            crate::app::run_without_window(app, reason, None)
        });
        #[cfg(feature = "inspector")]
        let app = app.with(crate::inspector::inspector_plugin);
        app
    }
}
