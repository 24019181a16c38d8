//! Choosing the view that an app shows.

use dotwork_app::RunningApp;
use dotwork_assets::Section;
use dotwork_ecs::{Entity, Result, With, Without, World};
use dotwork_graphics::{
    Camera, Drawn, DrawnMatrix, FacesBackward, Hidden, LocalBounds, Look, ModelCamera, View,
};
use dotwork_input::Input;
use dotwork_math::{Aabb, UVec2};
use dotwork_transform::{LocalToWorld, Parent};

use crate::orbit::OrbitCamera;
use crate::overview::Overview;

/// Chooses the view that an app shows: that of a local camera, or else of a simulated one, or else an
/// overview of all that is drawn.
#[derive(Default)]
pub(crate) struct Viewer {
    /// The size of the scene's picture, in pixels.
    pub size: UVec2,
    overview: Overview,
}

/// The view of a [`RunningApp`]. Each method panics if the app does not have
/// [`cameras_plugin`](crate::cameras_plugin).
pub trait RunningAppView {
    /// The view that a window would show now, and that the next frame's input will have. A test
    /// uses it to find the pixel to click.
    fn view(&mut self) -> View;

    /// Like [`view`](Self::view), for a renderer that already knows the bounds of what it draws.
    /// `bounds` gets the simulation and the local world, and is called only if neither has a
    /// camera.
    fn view_within(&mut self, bounds: impl FnOnce(&mut World, &mut World) -> Aabb) -> View;

    /// Sets the size of the view in pixels, as a window does when it is resized.
    fn set_view_size(&mut self, size: UVec2);
}

const NEEDS_PLUGIN: &str = "the app has the plugin of cameras";

impl RunningAppView for RunningApp {
    fn view(&mut self) -> View {
        self.view_within(|simulation, local| drawn_bounds(simulation).union(drawn_bounds(local)))
    }

    fn view_within(&mut self, bounds: impl FnOnce(&mut World, &mut World) -> Aabb) -> View {
        let (size, needs_bounds) = {
            let viewer = self.state::<Viewer>().expect(NEEDS_PLUGIN);
            (viewer.size, !viewer.overview.is_steered())
        };
        if let Some(view) = camera_view(self, size) {
            return view;
        }
        let (simulation, local) = self.worlds_mut();
        let bounds = needs_bounds.then(|| bounds(simulation, local));
        let overview = &mut self.state_mut::<Viewer>().expect(NEEDS_PLUGIN).overview;
        if let Some(bounds) = bounds {
            overview.fit(bounds, size);
        }
        overview.view(size)
    }

    fn set_view_size(&mut self, size: UVec2) {
        self.state_mut::<Viewer>().expect(NEEDS_PLUGIN).size = size;
    }
}

/// Puts the present view into each world's [`Input`].
pub(crate) fn publish_view(app: &mut RunningApp) -> Result {
    let size = app.state::<Viewer>()?.size;
    let view = match camera_view(app, size) {
        Some(view) => view,
        None => app.state::<Viewer>()?.overview.view(size),
    };
    for world in <[_; 2]>::from(app.worlds_mut()) {
        world.resource_mut::<Input>()?.set_view(view);
    }
    Ok(())
}

/// Lets the local world's input steer the overview, if neither world has a camera.
pub(crate) fn steer_overview(app: &mut RunningApp) -> Result {
    let (simulation, local) = app.worlds_mut();
    if chosen_camera(local).or_else(|| chosen_camera(simulation)).is_none() {
        local.with_resource(|local, viewer: &mut Viewer| {
            local.resource::<Input>().map(|input| viewer.overview.steer(input))
        })??;
    }
    Ok(())
}

fn camera_view(app: &mut RunningApp, size: UVec2) -> Option<View> {
    let (simulation, local) = app.worlds_mut();
    view_of(local, size).or_else(|| view_of(simulation, size))
}

fn view_of(world: &mut World, size: UVec2) -> Option<View> {
    let entity = chosen_camera(world)?;
    let (&camera, &LocalToWorld(placement)) = (world.try_get(entity)?, world.try_get(entity)?);
    let placement = world.try_get::<DrawnMatrix>(entity).and_then(|it| it.0).unwrap_or(placement);
    // No system has placed an orbit camera before the first frame.
    let is_unplaced = world.time().tick() == 0 && !world.has::<Parent>(entity);
    let orbit = world.try_get::<OrbitCamera>(entity).filter(|_| is_unplaced);
    let placement = match orbit {
        Some(orbit) => orbit.transform().to_matrix(),
        None if world.has::<FacesBackward>(entity) => FacesBackward::turned(placement),
        None => placement,
    };
    Some(View::new(camera, placement, size))
}

/// The first camera that did not come with a model, or else a model's camera. Among those, one that
/// the scene started with is preferred to one that was instantiated or streamed in later.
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

/// The box around all that a world draws. A renderer has this cached, but needs a graphics adapter.
fn drawn_bounds(world: &mut World) -> Aabb {
    type Data<'a> = (&'a LocalBounds, &'a LocalToWorld, Option<&'a DrawnMatrix>, Option<&'a Look>);
    let drawn = world.query_filtered::<Data, (With<Drawn>, Without<Hidden>)>();
    let shown = drawn.iter().filter(|(.., look)| !look.is_some_and(|look| look.is_hidden));
    let each = shown.map(|(bounds, matrix, drawn, _)| {
        bounds.0.transformed(&drawn.and_then(|drawn| drawn.0).unwrap_or(matrix.0))
    });
    each.filter(|bounds| bounds.half_extents().is_finite()).fold(Aabb::EMPTY, Aabb::union)
}
