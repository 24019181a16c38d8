//! Choosing the view that an app shows.

use crate::overview::Overview;
use crate::{OrbitCamera, Unsteered};
use dotwork_app::{App, RunningApp, Stage};
use dotwork_ecs::{Entity, Result, With, Without, World};
use dotwork_input::Input;
use dotwork_math::{Aabb, UVec2};
use dotwork_scene::Section;
use dotwork_scene::graphics::{
    Camera, DebugLines, Drawn, FacesBackward, Hidden, LocalBounds, ModelCamera, View,
    graphics_plugin,
};
use dotwork_transform::{LocalToWorld, Parent};

/// Gives an app the systems that steer cameras, its debug lines, and a [`Viewer`].
///
/// Add it before the plugin of input, so that the overview is steered before a frame's input is used up.
pub fn cameras_plugin(app: App) -> App {
    let app = app.plugin(graphics_plugin).plugin(crate::add_systems);
    #[cfg(feature = "bake")]
    let app = {
        use dotwork_bake::AppBaking;
        app.authoring::<OrbitCamera>().authoring::<crate::FlyCamera>()
    };
    app.configure(|viewer: Viewer| viewer)
        .on(Stage::BeforeSetup, |app| {
            if app.driver().is_some() {
                app.world_mut().insert_left_out_resource(Unsteered);
            }
            let size = app.options().picture_size();
            let (viewer, world) = app.state_and_world::<Viewer>()?;
            viewer.size = size;
            viewer.publish_view(world)
        })
        .on(Stage::BeforeFrame, |app| {
            let (viewer, world) = app.state_and_world::<Viewer>()?;
            world.resource_mut::<DebugLines>()?.clear();
            viewer.publish_view(world)
        })
        .on(Stage::AfterFrame, |app| {
            let (viewer, world) = app.state_and_world::<Viewer>()?;
            viewer.steer_overview(world)
        })
}

/// Chooses the view that an app shows: that of a camera, or else an overview of all that is drawn.
/// It is the [state](RunningApp::state) of [`cameras_plugin`].
#[derive(Default)]
pub struct Viewer {
    /// The size of the scene's picture, in pixels.
    pub size: UVec2,
    overview: Overview,
}

impl Viewer {
    /// The view to draw now. `bounds` is asked only if the overview needs it.
    pub fn look(&mut self, world: &mut World, bounds: impl FnOnce(&mut World) -> Aabb) -> View {
        self.camera_view(world).unwrap_or_else(|| {
            self.overview.fit(|| bounds(world), self.size);
            self.overview.view(self.size)
        })
    }

    /// Lets this frame's input steer the overview, if the world has no camera.
    ///
    /// # Errors
    /// If the world has no [`Input`].
    pub fn steer_overview(&mut self, world: &mut World) -> Result {
        if self.camera_view(world).is_none() {
            self.overview.steer(&*world.resource::<Input>()?);
        }
        Ok(())
    }

    fn publish_view(&self, world: &mut World) -> Result {
        let view = self.camera_view(world).unwrap_or_else(|| self.overview.view(self.size));
        world.resource_mut::<Input>()?.set_view(view);
        Ok(())
    }

    fn camera_view(&self, world: &mut World) -> Option<View> {
        let entity = chosen_camera(world)?;
        let (&camera, &LocalToWorld(placement)) = (world.try_get(entity)?, world.try_get(entity)?);
        // No system has placed an orbit camera before the first frame.
        let is_unplaced = world.time().tick() == 0 && !world.has::<Parent>(entity);
        let orbit = world.try_get::<OrbitCamera>(entity).filter(|_| is_unplaced);
        let placement = match orbit {
            Some(orbit) => orbit.transform().to_matrix(),
            None if world.has::<FacesBackward>(entity) => FacesBackward::turned(placement),
            None => placement,
        };
        Some(View::new(camera, placement, self.size))
    }
}

/// The view, for a [`RunningApp`].
pub trait RunningAppView {
    /// The view that a window would show now, and that the next frame's input will have. A test
    /// uses it to find the pixel to click.
    ///
    /// # Panics
    /// If the app does not have [`cameras_plugin`].
    fn view(&mut self) -> View;
}

impl RunningAppView for RunningApp {
    fn view(&mut self) -> View {
        let (viewer, world) = self.state_and_world::<Viewer>().expect("the app has cameras");
        viewer.look(world, drawn_bounds)
    }
}

/// The first camera that did not come with a model. Failing that it is a model's, and one that is
/// instantiated or streamed in later does not take over from one that the scene started with.
fn chosen_camera(world: &mut World) -> Option<Entity> {
    type Placed = (With<Camera>, With<LocalToWorld>);
    let own = world.query_filtered::<Entity, (Placed, Without<ModelCamera>)>().iter().next();
    own.or_else(|| {
        let models = world.query_filtered::<(Entity, &ModelCamera, Option<&Section>), Placed>();
        let rank = |origin, section: Option<&Section>| (origin, section.map_or(0, |it| it.0));
        let best = models.iter().min_by_key(|&(_, &origin, section)| rank(origin, section));
        best.map(|(entity, ..)| entity)
    })
}

/// The renderer knows this from its caches, but it needs a graphics adapter.
fn drawn_bounds(world: &mut World) -> Aabb {
    let drawn =
        world.query_filtered::<(&LocalBounds, &LocalToWorld), (With<Drawn>, Without<Hidden>)>();
    let each = drawn.iter().map(|(bounds, matrix)| bounds.0.transformed(&matrix.0));
    each.filter(|bounds| bounds.half_extents().is_finite()).fold(Aabb::EMPTY, Aabb::union)
}
