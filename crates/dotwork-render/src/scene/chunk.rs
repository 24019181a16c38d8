//! The renderer's copy of one ECS chunk, and the steps that update it.

use std::borrow::Cow;
use std::sync::Arc;

use dotwork_ecs::{ChunkRef, ComponentType};
use dotwork_graphics::{
    DrawSettings, DrawTable, Drawn, DrawnMatrix, Hidden, LocalBounds, Look, OverrideColumn, Tint,
};
use dotwork_math::Aabb;
use dotwork_transform::LocalToWorld;

use super::allocator::Allocation;
use super::bounds::Bounds;
use super::changes::Stale;
use super::detail::ChunkDetail;
use super::instances::{self, Cell};
use super::rows::RowMask;
use crate::assets::{Assets, DrawPart, Registries};
use crate::error::Warnings;

/// The rows that have one mesh and material.
pub struct DrawGroup {
    pub drawn: Drawn,
    pub rows: RowMask,
    /// `None` if an id is unknown.
    pub parts: Option<Arc<[DrawPart]>>,
}

#[derive(Default)]
pub struct RenderChunk {
    pub settings: DrawSettings,
    pub bounds: Bounds,
    /// The local bounds of each row, enlarged to contain its mesh. It is empty if no row needed
    /// that.
    enlarged: Vec<LocalBounds>,
    /// How many rows are shown.
    pub shown: usize,
    pub groups: Vec<DrawGroup>,
    /// Whether a group's id is unknown. It may be registered later.
    pub has_unknown_id: bool,
    pub detail: Option<ChunkDetail>,
    /// The numbers of the properties that its materials have.
    properties: Vec<u32>,
    /// The instance data. It is released once the device has it and it has stopped changing.
    pub block: Vec<Cell>,
    pub allocation: Option<Allocation>,
    /// Whether the device has yet to get `block`.
    pub needs_upload: bool,
}

/// A stale chunk together with the ECS columns that it is computed from, in a form that can be sent
/// to a job.
pub struct ChunkUpdate<'w> {
    pub slot: usize,
    pub chunk: Box<RenderChunk>,
    pub stale: Stale,
    pub matrices: &'w [LocalToWorld],
    locals: &'w [LocalBounds],
    choices: &'w [Drawn],
    hidden: RowMask,
    /// These three are empty if the chunk lacks the component.
    drawn_matrices: &'w [DrawnMatrix],
    looks: &'w [Look],
    tints: &'w [Tint],
    columns: Vec<(u32, Vec<OverrideColumn<'w>>)>,
}

/// The matrix with which the entity in a row is drawn. `drawn` is empty if the chunk has no such
/// column.
#[inline(always)]
pub fn shown_matrix(own: LocalToWorld, drawn: &[DrawnMatrix], row: usize) -> LocalToWorld {
    drawn.get(row).and_then(|drawn| drawn.0).map_or(own, LocalToWorld)
}

impl<'w> ChunkUpdate<'w> {
    pub fn new(
        slot: usize,
        mut chunk: Box<RenderChunk>,
        stale: Stale,
        source: ChunkRef<'w>,
    ) -> Self {
        let hidden = source.enabled_rows(ComponentType::of::<Hidden>());
        chunk.settings = source.get::<DrawSettings>().copied().unwrap_or_default();
        Self {
            slot,
            chunk,
            stale,
            matrices: source.get::<LocalToWorld>().unwrap_or_default(),
            locals: source.get::<LocalBounds>().unwrap_or_default(),
            choices: source.get::<Drawn>().unwrap_or_default(),
            hidden: hidden.map_or_else(RowMask::default, |rows| rows.iter().collect()),
            drawn_matrices: source.get::<DrawnMatrix>().unwrap_or_default(),
            looks: source.get::<Look>().unwrap_or_default(),
            tints: source.get::<Tint>().unwrap_or_default(),
            columns: Vec::new(),
        }
    }

    /// The first step, in a job: sorts the rows into groups.
    #[inline(always)]
    pub fn regroup(&mut self) {
        if !self.stale.intersects(Stale::GROUPS) {
            return;
        }
        let groups = &mut self.chunk.groups;
        groups.clear();
        let mut choices = Cow::Borrowed(self.choices);
        if self.looks.iter().any(|look| look.mesh.is_some() || look.material.is_some()) {
            let rows = choices.to_mut().iter_mut().zip(self.looks);
            rows.for_each(|(drawn, look)| *drawn = look.apply(*drawn));
        }
        if let [first, rest @ ..] = &*choices
            && rest.iter().all(|drawn| drawn == first)
        {
            return groups.push(DrawGroup {
                drawn: *first,
                rows: RowMask::first(rest.len() + 1),
                parts: None,
            });
        }
        let key = |drawn: Drawn| (drawn.mesh, drawn.material);
        for (row, &drawn) in choices.iter().enumerate() {
            let found = groups.binary_search_by_key(&key(drawn), |group| key(group.drawn));
            let at = found.unwrap_or_else(|at| {
                groups.insert(at, DrawGroup { drawn, rows: RowMask::default(), parts: None });
                at
            });
            groups[at].rows.insert(row);
        }
    }

    /// The second step, on the main thread: looks up the groups' ids, and then the overrides of the
    /// properties that those materials have.
    pub fn resolve(
        &mut self,
        source: ChunkRef<'w>,
        graphics: Registries,
        assets: &mut Assets,
        warnings: &mut Warnings,
    ) {
        let chunk = &mut *self.chunk;
        if self.stale.intersects(Stale::GROUPS) {
            let (table, mut properties) = (source.get::<DrawTable>(), vec![0, 1, 2, 3]);
            for group in &mut chunk.groups {
                group.parts = assets.parts(group.drawn, graphics, table, warnings);
                let parts = group.parts.as_deref().unwrap_or_default();
                properties.extend(parts.iter().flat_map(|part| &part.material.properties));
            }
            chunk.has_unknown_id = chunk.groups.iter().any(|group| group.parts.is_none());
            properties.sort_unstable();
            properties.dedup();
            if properties != chunk.properties {
                (chunk.properties, self.stale) = (properties, self.stale.union(Stale::DATA));
            }
        }
        if self.stale.intersects(Stale::DATA) {
            let column = |&number: &u32| {
                let overrides = graphics.overrides(source, assets.property_name(number));
                (!overrides.is_empty()).then_some((number, overrides))
            };
            self.columns.extend(chunk.properties.iter().filter_map(column));
        }
    }

    /// The last step, in a job: works out the bounds and the instance data.
    #[inline(always)]
    pub fn compute_instances(&mut self) {
        if self.stale.intersects(Stale::GROUPS) {
            self.fit_bounds_to_meshes();
        }
        let (chunk, mut matrices) = (&mut *self.chunk, Cow::Borrowed(self.matrices));
        if self.drawn_matrices.iter().any(|drawn| drawn.0.is_some()) {
            for (row, matrix) in matrices.to_mut().iter_mut().enumerate() {
                *matrix = shown_matrix(*matrix, self.drawn_matrices, row);
            }
        }
        if self.stale.intersects(Stale::BOUNDS) {
            let hidden_here = self.looks.iter().enumerate().filter(|(_, look)| look.is_hidden);
            hidden_here.for_each(|(row, _)| self.hidden.insert(row));
            let locals = if chunk.enlarged.is_empty() { self.locals } else { &chunk.enlarged };
            chunk.bounds.measure(&matrices, locals, self.hidden);
            chunk.shown = chunk.bounds.shown.len();
        }
        if self.stale.intersects(Stale::DATA) {
            let receives_shadows = chunk.settings.receives_shadows;
            instances::pack(
                &mut chunk.block,
                &matrices,
                &self.columns,
                self.tints,
                receives_shadows,
            );
            chunk.needs_upload = true;
        }
    }

    /// Enlarges the bounds to contain the meshes. A job may switch to a larger mesh without
    /// updating `LocalBounds`, and the entity must still not be culled while it is in view.
    #[inline(always)]
    fn fit_bounds_to_meshes(&mut self) {
        let RenderChunk { groups, enlarged, .. } = &mut *self.chunk;
        let was_enlarged = !std::mem::take(enlarged).is_empty();
        for group in groups {
            let parts = group.parts.as_deref().unwrap_or_default();
            let mesh = parts.iter().fold(Aabb::EMPTY, |all, part| all.union(part.geometry.bounds));
            for row in group.rows.iter() {
                let LocalBounds(own) = self.locals[row];
                if (mesh.min.cmplt(own.min) | mesh.max.cmpgt(own.max)).any() && !own.is_empty() {
                    if enlarged.is_empty() {
                        *enlarged = self.locals.to_vec();
                    }
                    enlarged[row].0 = own.union(mesh);
                }
            }
        }
        if was_enlarged || !enlarged.is_empty() {
            self.stale = self.stale.union(Stale::BOUNDS);
        }
    }
}
