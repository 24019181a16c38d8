//! Batches the visible rows into draw calls, and builds the lists of instance ids that those read.
//!
//! A compute shader builds most lists from a mask for each chunk, so that the CPU visits no entity.
//! Blended entities are listed one by one, since they must be sorted by depth.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use dotwork_graphics::{Projection, View};
use dotwork_jobs::Pool;

use super::cull::VisibleRows;
use crate::assets::{AlphaMode, DrawPart};
use crate::scene::{Allocation, RenderChunk, RowMask};

/// Rows of one chunk, and where in a list their ids go. See `shaders/expand.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Segment {
    start: u32,
    first_id: u32,
    rows: RowMask,
}

/// One buffer of instance ids. It has either `segments`, which the GPU expands, or `ids`.
#[derive(Default)]
pub struct InstanceList {
    pub segments: Vec<Segment>,
    pub ids: Vec<u32>,
    pub len: u32,
}

/// Instances with the same key can share a draw. Draws are made in the order of their keys.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DrawKey {
    alpha_mode: AlphaMode,
    material: u64,
    geometry: u64,
    pub is_mirrored: bool,
    pub page: usize,
}

pub struct Draw {
    pub part: DrawPart,
    pub key: DrawKey,
    pub list: usize,
    pub instances: Range<u32>,
}

/// The rows of one chunk that have the same key.
struct Batch<'s> {
    key: DrawKey,
    part: &'s DrawPart,
    chunk: &'s RenderChunk,
    allocation: Allocation,
    rows: RowMask,
}

pub struct ListBuilder {
    pub all: Vec<InstanceList>,
    byte_limit: usize,
}

impl ListBuilder {
    pub fn new(byte_limit: u64) -> Self {
        Self { all: Vec::new(), byte_limit: byte_limit as usize }
    }

    /// The camera's draws: opaque and cut-out ones, roughly front to back, and then blended ones,
    /// back to front.
    pub fn for_camera(&mut self, pool: &Pool, visible: &[VisibleRows], view: &View) -> Vec<Draw> {
        let (mut draws, batches) = (Vec::new(), batches(visible));
        let (blended, solid): (Vec<_>, Vec<_>) =
            batches.iter().partition(|batch| batch.key.alpha_mode == AlphaMode::Blend);
        let depth = |batch: &Batch| batch.chunk.bounds.whole.center().dot(view.forward());
        let mut solid: Vec<_> = solid.into_iter().map(|batch| (depth(batch), batch)).collect();
        solid.sort_by(|a, b| a.1.key.cmp(&b.1.key).then(a.0.total_cmp(&b.0)));
        solid.into_iter().for_each(|(_, batch)| self.add_rows(batch, &mut draws));

        let mut entities = Vec::new();
        for batch in blended {
            entities.extend(batch.rows.iter().map(|row| {
                let offset = batch.chunk.bounds.of_row(row).center() - view.position();
                let distance = match view.camera.projection {
                    Projection::Perspective { .. } => offset.length_squared(),
                    Projection::Orthographic { .. } => offset.dot(view.forward()),
                };
                (distance, row as u32, batch)
            }));
        }
        pool.sort_by(&mut entities, |a, b| b.0.total_cmp(&a.0));
        entities.into_iter().for_each(|(_, row, batch)| self.add_row(batch, row, &mut draws));
        draws
    }

    pub fn for_shadows(&mut self, visible: &[VisibleRows]) -> Vec<Draw> {
        let (mut draws, mut batches) = (Vec::new(), batches(visible));
        for batch in batches.iter_mut().filter(|batch| batch.key.alpha_mode == AlphaMode::Opaque) {
            // Opaque materials cast the same shadow, unless one is double-sided and the other is not.
            batch.key.material = batch.part.material.is_double_sided.into();
        }
        let mut ordered: Vec<_> = batches.iter().collect();
        ordered.sort_by_key(|batch| batch.key);
        ordered.into_iter().for_each(|batch| self.add_rows(batch, &mut draws));
        draws
    }

    fn add_rows(&mut self, batch: &Batch, draws: &mut Vec<Draw>) {
        let (count, limit) = (batch.rows.len() as u32, self.byte_limit);
        let list = self.add(batch, count, draws, |list| {
            list.ids.is_empty() && (list.segments.len() + 1) * size_of::<Segment>() <= limit
        });
        let (start, first_id) = (list.len - count, batch.allocation.first_id());
        list.segments.push(Segment { start, first_id, rows: batch.rows });
    }

    fn add_row(&mut self, batch: &Batch, row: u32, draws: &mut Vec<Draw>) {
        let list = self.add(batch, 1, draws, |list| list.segments.is_empty());
        list.ids.push(batch.allocation.first_id() + row);
    }

    /// Adds `count` instances to the draws. They go in the last list if that is suitable and has
    /// room, and otherwise in a new one.
    fn add(
        &mut self,
        batch: &Batch,
        count: u32,
        draws: &mut Vec<Draw>,
        is_suitable: impl Fn(&InstanceList) -> bool,
    ) -> &mut InstanceList {
        let has_room = |list: &InstanceList| (list.len + count) as usize * 4 <= self.byte_limit;
        if !self.all.last().is_some_and(|list| has_room(list) && is_suitable(list)) {
            self.all.push(InstanceList::default());
        }
        let index = self.all.len() - 1;
        let list = &mut self.all[index];
        let instances = list.len..list.len + count;
        list.len = instances.end;
        match draws.last_mut() {
            Some(last) if last.key == batch.key && last.list == index => {
                last.instances.end += count
            }
            _ => draws.push(Draw {
                part: batch.part.clone(),
                key: batch.key,
                list: index,
                instances,
            }),
        }
        list
    }
}

fn batches<'s>(visible: &[VisibleRows<'s>]) -> Vec<Batch<'s>> {
    let mut batches = Vec::with_capacity(visible.len());
    for &VisibleRows { chunk, rows } in visible {
        let Some(allocation) = chunk.allocation else { continue };
        let mirrored = chunk.bounds.mirrored;
        for (is_mirrored, rows) in [(false, rows & !mirrored), (true, rows & mirrored)] {
            if rows.is_empty() {
                continue;
            }
            for group in &chunk.groups {
                let rows = rows & group.rows;
                let Some(parts) = group.parts.as_deref().filter(|_| !rows.is_empty()) else {
                    continue;
                };
                batches.extend(parts.iter().map(|part| {
                    let (material, geometry) = (part.material.serial, part.geometry.serial);
                    let alpha_mode = part.material.alpha_mode;
                    let key = DrawKey {
                        alpha_mode,
                        material,
                        geometry,
                        is_mirrored,
                        page: allocation.page,
                    };
                    Batch { key, part, chunk, allocation, rows }
                }));
            }
        }
    }
    batches
}
