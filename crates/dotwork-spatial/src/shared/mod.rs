//! The index that a plugin keeps, of the entities that ask to be in it.

#[cfg(feature = "bake")]
mod bake;
mod refresh;
mod view;

use std::ops::Deref;

#[cfg(feature = "bake")]
pub use bake::spatial_bakers;
use dotwork_app::App;
use dotwork_ecs::{Component, Result, SystemOptions, With, World, groups};
use dotwork_local::AppDebugViews;
use dotwork_math::Vec3;
use dotwork_transform::LocalToWorld;

use crate::grid::SpatialGrid;
use crate::item::SpatialLayers;

/// Puts its entity into the index [`Spatial`], at the position of its [`LocalToWorld`]. Switch it
/// off to take the entity out.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(enableable, require(LocalToWorld))]
#[non_exhaustive]
pub struct Indexed {
    /// The radius of the entity's sphere in metres, whatever its scale. It is 0 for a point.
    pub radius: f32,
    /// The layers that the entity is in.
    pub layers: SpatialLayers,
}

impl Indexed {
    /// A point in layer 0. It is the default.
    pub const POINT: Self = Self::sphere(0.0);

    /// A sphere in layer 0.
    pub const fn sphere(radius: f32) -> Self {
        Self { radius, layers: SpatialLayers::only(0) }
    }

    /// The same in other layers.
    #[must_use]
    pub const fn in_layers(self, layers: SpatialLayers) -> Self {
        Self { layers, ..self }
    }
}

impl Default for Indexed {
    fn default() -> Self {
        Self::POINT
    }
}

/// The resource that indexes all [`Indexed`] entities. Take it as a `Res`, and give `&spatial` to
/// jobs. It dereferences to a [`SpatialGrid`], whose values are the entities.
///
/// It is rebuilt as it is borrowed, if any of its entities has changed. So it is never out of date,
/// even just after a restore or a load, and it costs nothing while no system reads it.
///
/// ```
/// use dotwork_ecs::*;
/// use dotwork_math::{Affine3, Vec3};
/// use dotwork_spatial::{Indexed, Spatial, spatial_plugin};
/// use dotwork_transform::LocalToWorld;
///
/// let mut world = World::new();
/// world.add_plugin(spatial_plugin)?;
/// let well = world.spawn((LocalToWorld(Affine3::from_translation(9.0 * Vec3::X)), Indexed::sphere(2.0)));
///
/// let (nearest, distance) = world.resource::<Spatial>()?.nearest(Vec3::ZERO, 1).next().unwrap();
/// assert_eq!((nearest.value, distance), (well, 7.0));
/// # Ok::<(), Failure>(())
/// ```
#[derive(Debug)]
pub struct Spatial {
    grid: SpatialGrid<Vec3>,
    source: refresh::Source,
}

impl Deref for Spatial {
    type Target = SpatialGrid<Vec3>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.grid
    }
}

/// Adds the resource [`Spatial`].
///
/// # Errors
/// If the world has it already, which [`World::add_plugin`] rules out.
pub fn spatial_plugin(world: &mut World) -> Result {
    world.add_system(
        refresh::report_bad_values
            .in_group(groups::Presentation)
            .left_out()
            .require::<With<Indexed>>(),
    )?;
    world
        .insert_left_out_resource(Spatial { grid: Default::default(), source: Default::default() });
    world.refresh_on_borrow(refresh::refresh);
    Ok(())
}

/// The shared spatial index, for an [`App`].
pub trait AppSpatial {
    /// Keeps the index [`Spatial`], lets scenes hold [`Indexed`], and adds the debug view `spatial`.
    fn spatial(self) -> Self;
}

impl AppSpatial for App {
    fn spatial(self) -> Self {
        let app =
            self.plugin(spatial_plugin).stored::<Indexed>().debug_view("spatial", view::draw_index);
        #[cfg(feature = "bake")]
        let app = dotwork_bake::AppBaking::baking(app, spatial_bakers);
        app
    }
}
