//! The shapes of colliders that take more than a few numbers: hulls, decomposed meshes and terrain.
//! The table through which colliders share them is here too, and so are their masses and outlines.

mod decompose;
#[cfg(feature = "bake")]
pub(crate) mod fit;
pub(crate) mod height_field;
mod hull;
mod inertia;
mod outline;
mod table;
mod view;

use dotwork_app::App;
use dotwork_local::AppDebugViews;
use dotwork_terrain::AppTerrain;
use rapier3d::prelude::{Shape, Vector};

pub use self::decompose::Decomposition;
pub(crate) use self::height_field::HeightField;
pub(crate) use self::hull::Hull;
pub(crate) use self::inertia::Moments;
pub(crate) use self::table::{Geometry, Shapes};

pub(crate) fn add_to_app(app: App) -> App {
    app.terrain().debug_view("colliders", view::draw_colliders)
}

#[cfg(feature = "bake")]
pub(crate) fn add_bakers(baking: dotwork_bake::Baking) -> dotwork_bake::Baking {
    dotwork_terrain::terrain_bakers(baking)
}

/// The hulls of a compound, which are all in its own space. Any other shape is its only part.
pub(crate) fn convex_parts(shape: &dyn Shape) -> impl Iterator<Item = &dyn Shape> {
    let hulls = shape.as_compound().map(|compound| compound.shapes());
    let parts = hulls.unwrap_or_default().iter().map(|(_, hull)| &**hull);
    parts.chain(hulls.is_none().then_some(shape))
}

/// A point well inside a convex shape, and a lower bound on its distance from the surface.
pub(crate) fn center_of(shape: &dyn Shape) -> (Vector, f32) {
    if let Some(points) = shape.as_convex_polyhedron().map(|hull| hull.points()) {
        // A hull can be thin in any direction, so it gets the depth of a thin one.
        (points.iter().sum::<Vector>() / points.len() as f32, 0.01)
    } else if let Some(cone) = shape.as_cone() {
        // This is the largest ball in it.
        let (radius, height) = (cone.radius, 2.0 * cone.half_height);
        let depth = radius * height / (radius + (radius * radius + height * height).sqrt());
        ((depth - cone.half_height) * Vector::Y, depth)
    } else {
        // Parry's `ccd_thickness` would not do, since for a coin it is the radius.
        (Vector::ZERO, shape.compute_local_aabb().half_extents().min_element())
    }
}
