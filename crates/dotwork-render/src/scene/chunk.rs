//! What the renderer keeps of one chunk, and bringing that up to date.

use std::sync::Arc;

use dotwork_ecs::{ChunkRef, ComponentType};
use dotwork_math::Aabb;
use dotwork_scene::graphics::{
    DrawSettings, DrawTable, Drawn, Graphics, Hidden, LocalBounds, OverrideColumn,
};
use dotwork_transform::LocalToWorld;

use super::block::{self, Cell};
use super::bounds::Bounds;
use super::changes::Stale;
use super::detail::Detail;
use super::rows::Rows;
use super::space::Place;
use crate::assets::{Assets, Part};
use crate::error::Warnings;

/// The rows that have one mesh and material.
pub struct Group {
    pub drawn: Drawn,
    pub rows: Rows,
    /// Nothing, if an id is unknown.
    pub parts: Option<Arc<[Part]>>,
}

#[derive(Default)]
pub struct Chunk {
    pub settings: DrawSettings,
    pub bounds: Bounds,
    /// The local bounds of each row, enlarged to hold its mesh. It is empty if all of them do so.
    enlarged: Vec<LocalBounds>,
    /// How many rows are shown.
    pub shown: usize,
    pub groups: Vec<Group>,
    /// Whether a group's id is unknown. It may be registered later.
    pub has_unknown: bool,
    pub detail: Option<Detail>,
    /// The numbers of the properties that its materials have.
    properties: Vec<u32>,
    /// The instance data. It is released once the device has it and it has stopped changing.
    pub block: Vec<Cell>,
    pub place: Option<Place>,
    /// Whether the device has yet to get `block`.
    pub is_unsent: bool,
}

/// A stale chunk with the columns that it is made from, in a form that can go to a job.
pub struct Refresh<'w> {
    pub slot: usize,
    pub chunk: Box<Chunk>,
    pub stale: Stale,
    pub matrices: &'w [LocalToWorld],
    locals: &'w [LocalBounds],
    choices: &'w [Drawn],
    hidden: Rows,
    columns: Vec<(u32, OverrideColumn<'w>)>,
}

impl<'w> Refresh<'w> {
    pub fn new(slot: usize, mut chunk: Box<Chunk>, stale: Stale, source: ChunkRef<'w>) -> Self {
        let hidden = source.enabled_rows(ComponentType::of::<Hidden>());
        chunk.settings = source.get::<DrawSettings>().copied().unwrap_or_default();
        Self {
            slot,
            chunk,
            stale,
            matrices: source.get::<LocalToWorld>().unwrap_or_default(),
            locals: source.get::<LocalBounds>().unwrap_or_default(),
            choices: source.get::<Drawn>().unwrap_or_default(),
            hidden: hidden.map_or_else(Rows::default, |rows| rows.iter().collect()),
            columns: Vec::new(),
        }
    }

    /// The first step, in a job: sorts the rows into groups.
    #[inline(always)]
    pub fn regroup(&mut self) {
        if !self.stale.has(Stale::GROUPS) {
            return;
        }
        let groups = &mut self.chunk.groups;
        groups.clear();
        if let [first, rest @ ..] = self.choices
            && rest.iter().all(|drawn| drawn == first)
        {
            return groups.push(Group {
                drawn: *first,
                rows: Rows::first(rest.len() + 1),
                parts: None,
            });
        }
        let key = |drawn: Drawn| (drawn.mesh, drawn.material);
        for (row, &drawn) in self.choices.iter().enumerate() {
            let found = groups.binary_search_by_key(&key(drawn), |group| key(group.drawn));
            let at = found.unwrap_or_else(|at| {
                groups.insert(at, Group { drawn, rows: Rows::default(), parts: None });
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
        graphics: &Graphics,
        assets: &mut Assets,
        warnings: &mut Warnings,
    ) {
        let chunk = &mut *self.chunk;
        if self.stale.has(Stale::GROUPS) {
            let (table, mut properties) = (source.get::<DrawTable>(), vec![0, 1, 2, 3]);
            for group in &mut chunk.groups {
                group.parts = assets.parts(group.drawn, graphics, table, warnings);
                let parts = group.parts.as_deref().unwrap_or_default();
                properties.extend(parts.iter().flat_map(|part| &part.look.properties));
            }
            chunk.has_unknown = chunk.groups.iter().any(|group| group.parts.is_none());
            properties.sort_unstable();
            properties.dedup();
            if properties != chunk.properties {
                (chunk.properties, self.stale) = (properties, self.stale.and(Stale::DATA));
            }
        }
        if self.stale.has(Stale::DATA) {
            let column = |&number: &u32| {
                Some((number, graphics.overrides(source, assets.property_name(number))?))
            };
            self.columns.extend(chunk.properties.iter().filter_map(column));
        }
    }

    /// The last step, in a job: works out the bounds and the instance data.
    #[inline(always)]
    pub fn finish(&mut self) {
        if self.stale.has(Stale::GROUPS) {
            self.fit_bounds_to_meshes();
        }
        let chunk = &mut *self.chunk;
        if self.stale.has(Stale::BOUNDS) {
            let locals = if chunk.enlarged.is_empty() { self.locals } else { &chunk.enlarged };
            chunk.bounds.measure(self.matrices, locals, self.hidden);
            chunk.shown = chunk.bounds.shown.len();
        }
        if self.stale.has(Stale::DATA) {
            let is_shaded = chunk.settings.receives_shadows;
            block::pack(&mut chunk.block, self.matrices, &self.columns, is_shaded);
            chunk.is_unsent = true;
        }
    }

    /// A job may swap in a larger mesh and leave the bounds, and the entity must still not be culled
    /// while it is in view.
    #[inline(always)]
    fn fit_bounds_to_meshes(&mut self) {
        let Chunk { groups, enlarged, .. } = &mut *self.chunk;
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
            self.stale = self.stale.and(Stale::BOUNDS);
        }
    }
}
