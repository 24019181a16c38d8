//! The entities of one patch, and the distances at which its levels are drawn.

use dotwork_assets::Blob;
use dotwork_ecs::{Entity, Result, World};
use dotwork_graphics::{DetailLevel, DrawTable, Drawable, MaterialId, MeshId, View};
use dotwork_math::{Aabb, Affine3, max};
use dotwork_transform::LocalToWorld;

use super::Source;
use super::mesh::Area;

/// A level is drawn only where each of its cells is at least this many cell widths from the camera.
/// A cell then covers at most 15 pixels of a picture that is 1,080 high.
const CELLS_AWAY: f32 = 64.0;
/// A level is dropped at this multiple of the distance at which it ends, so that a camera that moves
/// to and fro does not make it again and again.
const KEPT_BEYOND: f32 = 1.25;

pub(super) struct Patch {
    area: Area,
    /// The box around its coarsest mesh, in the terrain's space.
    bounds: Aabb,
    /// The entity at its centre, from which the distance to the camera is measured. The meshes are in
    /// the terrain's space, so that neighbours compute the same bits for the vertices that they share.
    anchor: Entity,
    /// An entity for each level that has been made, from the coarsest on.
    levels: Vec<Entity>,
    /// How far it reaches from its centre, and the width of its finest cells, in world space.
    radius: f32,
    cell_width: f32,
}

impl Patch {
    /// A patch with only its coarsest level.
    pub fn new(area: Area, source: &Source, local: &mut World) -> Result<Self> {
        let (anchor, levels) = (local.spawn(LocalToWorld::default()), Vec::new());
        let mut patch =
            Self { area, bounds: Aabb::EMPTY, anchor, levels, radius: 0.0, cell_width: 0.0 };
        patch.bounds = patch.add_level(source, local)?;
        patch.follow(source, local)?;
        Ok(patch)
    }

    pub fn area(&self) -> Area {
        self.area
    }

    /// Whether other code has destroyed any of its entities.
    pub fn was_destroyed(&self, local: &World) -> bool {
        !self.levels.iter().chain([&self.anchor]).all(|&entity| local.has::<LocalToWorld>(entity))
    }

    pub fn remove(self, local: &mut World) {
        self.levels.into_iter().chain([self.anchor]).for_each(|entity| _ = local.despawn(entity));
    }

    /// Makes the levels that a view needs, and drops those that it is far from needing.
    pub fn prepare_for(&mut self, view: &View, source: &Source, local: &mut World) -> Result {
        let distance = view.detail_distance(source.matrix.transform_point3(self.bounds.center()));
        let count = self.levels.len();
        while self.finest() > 0 && distance < self.start_of(self.finest()) {
            _ = self.add_level(source, local)?;
        }
        while self.levels.len() > 1 && distance > KEPT_BEYOND * self.start_of(self.finest() + 1) {
            self.levels.pop().into_iter().for_each(|entity| _ = local.despawn(entity));
        }
        if self.levels.len() == count { Ok(()) } else { self.follow(source, local) }
    }

    /// Gives its entities the place and the look of the terrain, and their ranges of distances.
    pub fn follow(&mut self, source: &Source, local: &mut World) -> Result {
        let (matrix, spacing) = (source.matrix, source.terrain.spacing());
        let axes = matrix.matrix3;
        self.radius = self.bounds.transformed(&matrix).half_extents().length();
        self.cell_width = max(spacing.x * axes.x_axis.length(), spacing.y * axes.z_axis.length());
        let center = Affine3::from_translation(matrix.transform_point3(self.bounds.center()));
        local.add(self.anchor, LocalToWorld(center))?;

        let mut far = f32::INFINITY;
        for (&entity, level) in self.levels.iter().zip((0..=self.area.coarsest).rev()) {
            // The finest level that has been made stands in for those that have not.
            let near = if level == self.finest() { 0.0 } else { self.start_of(level) };
            local.add(entity, (LocalToWorld(matrix), DetailLevel::new(self.anchor, near..far)))?;
            source.appearance.apply(local, entity)?;
            far = near;
        }
        Ok(())
    }

    /// The finest level that has been made. Level 0 has every point.
    fn finest(&self) -> u32 {
        self.area.coarsest + 1 - self.levels.len() as u32
    }

    /// The distance from the patch's centre at which a level takes over from the next finer one.
    fn start_of(&self, level: u32) -> f32 {
        self.radius + CELLS_AWAY * self.cell_width * (1 << level) as f32
    }

    /// Makes the next finer level, and gives its bounds.
    fn add_level(&mut self, source: &Source, local: &mut World) -> Result<Aabb> {
        let tile_size = source.surface.as_ref().and_then(|surface| surface.tile_size);
        let mesh = Blob::new(&self.area.mesh(&source.terrain, self.finest() - 1, tile_size))?;
        let materials = source.surface.as_ref().map(|surface| [surface.material.clone()]);
        let material =
            materials.as_ref().map_or(MaterialId::DEFAULT, |it| MaterialId::in_table(it));
        let drawable =
            Drawable::new(MeshId::in_table(&mesh), mesh.bounds()).with_material(material);
        // `Graphics` would keep a mesh for ever. A table is released with its entity.
        let table = DrawTable::new([mesh], materials.map(Into::into));
        let placed = (LocalToWorld(source.matrix), DetailLevel::new(self.anchor, 0.0..0.0));
        self.levels.push(local.spawn((drawable.components(), table, placed)));
        Ok(drawable.bounds.0)
    }
}
