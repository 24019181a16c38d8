//! What surrounds each update for the player's sake: the view, the input and the debug lines.

use super::{App, RunningApp};
use crate::camera::{self, OrbitCamera, Overview};
use crate::ecs::{Entity, ResMut, Result, With, Without, World};
use crate::input::{Input, Window};
use crate::math::{Aabb, UVec2};
use crate::scene::Section;
use crate::scene::graphics::{
    Camera, DebugLines, Drawn, FacesBackward, Hidden, LocalBounds, ModelCamera, View,
    graphics_plugin,
};
use crate::transform::{LocalToWorld, Parent};

pub(super) const DEFAULT_SIZE: UVec2 = UVec2::new(1280, 720);

/// The part of a running app that watches the world. It writes only to resources that are no state.
pub(super) struct Viewer {
    /// The size of the scene's picture.
    pub size: UVec2,
    overview: Overview,
}

impl App {
    /// Names the window. See [`Window`] for how a system changes it later.
    pub fn title(self, title: impl Into<String>) -> Self {
        self.change(|world| {
            world.resource_mut::<Window>()?.title = title.into();
            Ok(())
        })
    }

    /// Adds the resources, systems and authoring types that every app has for its player.
    pub(super) fn with_viewer(self) -> Self {
        let app = self.plugin(viewer_plugin);
        #[cfg(feature = "bake")]
        let app = app.authoring::<OrbitCamera>().authoring::<camera::FlyCamera>();
        app
    }
}

fn viewer_plugin(world: &mut World) -> Result {
    world.insert_left_out_resource(Input::new(Overview::default().view(DEFAULT_SIZE)));
    world.insert_left_out_resource(Window::default());
    world.add_plugin(graphics_plugin)?;
    camera::camera_plugin(world)
}

impl Viewer {
    /// Gives the set-up code a view of the right size.
    pub fn start(world: &mut World, size: UVec2) -> Result<Self> {
        let viewer = Self { size, overview: Overview::default() };
        viewer.publish_view(world)?;
        Ok(viewer)
    }

    /// The view to draw now. `bounds` is asked only if the overview needs it.
    pub fn look(&mut self, world: &mut World, bounds: impl FnOnce(&mut World) -> Aabb) -> View {
        self.camera_view(world).unwrap_or_else(|| {
            self.overview.fit(|| bounds(world), self.size);
            self.overview.view(self.size)
        })
    }

    pub fn begin_frame(&self, world: &mut World) -> Result {
        world.resource_mut::<DebugLines>()?.clear();
        self.publish_view(world)
    }

    /// Uses up the input, whether or not an update has seen it.
    pub fn end_frame(&mut self, world: &mut World) -> Result {
        let has_camera = self.camera_view(world).is_some();
        let mut input = world.resource_mut::<Input>()?;
        if !has_camera {
            self.overview.steer(&input);
        }
        input.end_frame();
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

impl RunningApp {
    /// The input of the next frame, for a test to supply.
    ///
    /// # Errors
    /// If the resource has been removed.
    pub fn input_mut(&mut self) -> Result<ResMut<'_, Input>> {
        Ok(self.world.resource_mut()?)
    }

    /// The view that a window would show now, and that the next frame's input will have. A test
    /// uses it to find the pixel to click.
    pub fn view(&mut self) -> View {
        self.viewer.look(&mut self.world, drawn_bounds)
    }

    /// Whether a system has asked for the end of the run.
    pub(super) fn is_closing(&self) -> bool {
        self.world.resource::<Window>().is_ok_and(|window| window.is_closing())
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
