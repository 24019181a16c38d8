//! Building meshes from triangles, by Recast's method.
//!
//! The world is cut into square [`tiles`] on a [`grid`] of cells that starts at the origin. Each
//! tile is built by itself, from the [`geometry`] over it and over a border around it:
//!
//! 1. [`voxels`] turns the triangles into *spans*: the places in each cell with room to stand.
//! 2. [`ground`] finds each span's exact height and area, and removes those too near a wall.
//! 3. [`regions`] groups the spans into regions with no holes, and [`outlines`] makes polygons.
//! 4. [`heights`] records the ground within each polygon, and [`pieces`] makes the components.
//!
//! A tile of bare, level ground takes the short cut in [`plain`].
//!
//! rerecast does the voxels, the erosion, the watershed, the contours and the polygons. Those steps
//! use no trigonometry, random numbers or hash maps, and their vector code only adds, multiplies
//! and compares lanes. The files here say where they step around one of its faults.

mod geometry;
mod grid;
mod ground;
mod heights;
mod outlines;
mod pieces;
mod plain;
mod regions;
mod settings;
mod shape;
mod tiles;
mod voxels;

use dotwork_ecs::{Failure, Result};
use dotwork_jobs::Pool;
pub use geometry::{NavGeometry, NavGround};
pub use settings::NavSettings;
#[cfg(feature = "bake")]
pub(super) use tiles::TileCache;

use super::NavMesh;

impl NavMesh {
    /// Finds the surface on which agents of one size can stand, as a piece for each tile that has
    /// any. Spawn an entity for each piece.
    ///
    /// It waits while the pool builds the tiles. The result is the same for any pool, and for any
    /// order in which the geometry was added.
    ///
    /// ```
    /// # use dotwork_ecs::World;
    /// # use dotwork_math::{Aabb, vec3};
    /// # use dotwork_navigation::*;
    /// let mut geometry = NavGeometry::new();
    /// geometry.add_box(Aabb::new(vec3(0., -1., 0.), vec3(20., 0., 20.)), NavGround::WALKABLE)?;
    /// geometry.add_box(Aabb::new(vec3(8., 0., 8.), vec3(12., 3., 12.)), NavGround::Blocked)?;
    ///
    /// let mut world = World::new();
    /// let pieces = NavMesh::build(&geometry, &NavSettings::default(), world.pool())?;
    /// assert_eq!(pieces[0].bounds().min, vec3(0.5, 0.0, 0.5));
    /// world.spawn_batch(pieces);
    /// # Ok::<(), dotwork_ecs::Failure>(())
    /// ```
    ///
    /// # Errors
    /// If a setting is out of range, or the geometry is beyond the limits of [`NavSettings`].
    pub fn build(geometry: &NavGeometry, settings: &NavSettings, pool: &Pool) -> Result<Vec<Self>> {
        let explain = |fault| Failure::new(format!("cannot build a `NavMesh`: {fault}"));
        let pieces =
            tiles::TileCache::default().build(geometry, settings, pool).map_err(explain)?;
        Ok(pieces.into_iter().map(|(_, piece)| piece).collect())
    }
}
