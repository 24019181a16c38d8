//! Level-of-detail selection for a chunk's entities.

use dotwork_ecs::{ComponentType, Entity, World};
use dotwork_graphics::{DetailLevel, View};
use dotwork_math::{Aabb, Vec3};
use dotwork_transform::LocalToWorld;

use super::rows::RowMask;

/// Tells whether the chunk of a detail group's entity has changed: its slot, its row stamp and the
/// write stamp of its matrices.
type GroupStamp = Option<(usize, u64, Option<u64>)>;

struct Level {
    /// The point to which the distance is measured: the position of the group, or of the entity
    /// itself.
    anchor: Vec3,
    near: f32,
    far: f32,
}

pub struct ChunkDetail {
    levels: Vec<Level>,
    anchors: Aabb,
    /// The range of distances at which every row is drawn.
    all_drawn: (f32, f32),
    /// The range of distances at which any row may be drawn.
    any_drawn: (f32, f32),
    /// One group from each chunk that the anchors were read from.
    sources: Vec<(Entity, GroupStamp)>,
}

impl ChunkDetail {
    pub fn read(world: &World, levels: &[DetailLevel], matrices: &[LocalToWorld]) -> Self {
        let mut detail = Self {
            levels: Vec::with_capacity(levels.len()),
            anchors: Aabb::EMPTY,
            all_drawn: (f32::NEG_INFINITY, f32::INFINITY),
            any_drawn: (f32::INFINITY, f32::NEG_INFINITY),
            sources: Vec::new(),
        };
        let mut last_chunk = None;
        for (&DetailLevel { group, near, far }, own) in levels.iter().zip(matrices) {
            let mut anchor = own.position();
            if group != Entity::NULL {
                anchor = world.try_get(group).map_or(anchor, LocalToWorld::position);
                let group_chunk = world.chunk_of(group).ok();
                if group_chunk.is_none() || group_chunk != last_chunk {
                    detail.depend_on(group, stamp_of(world, group));
                }
                last_chunk = group_chunk;
            }
            // A level with a NaN or a reversed range is never drawn.
            let is_valid = near <= far && anchor.is_finite();
            let (near, far) = if is_valid { (near, far) } else { (f32::INFINITY, 0.0) };
            detail.anchors = detail.anchors.including(anchor);
            detail.all_drawn = (detail.all_drawn.0.max(near), detail.all_drawn.1.min(far));
            detail.any_drawn = (detail.any_drawn.0.min(near), detail.any_drawn.1.max(far));
            detail.levels.push(Level { anchor, near, far });
        }
        detail
    }

    fn depend_on(&mut self, group: Entity, stamp: GroupStamp) {
        if stamp.is_none() || !self.sources.iter().any(|(_, known)| *known == stamp) {
            self.sources.push((group, stamp));
        }
    }

    /// Whether a group may have moved, come or gone.
    pub fn is_stale(&self, world: &World) -> bool {
        self.sources.iter().any(|&(group, stamp)| stamp_of(world, group) != stamp)
    }

    /// `Some(true)` if every row is drawn, `Some(false)` if none is, and `None` if each must be tested.
    pub fn common_visibility(&self, view: &View) -> Option<bool> {
        let (eye, Aabb { min, max }) = (view.position(), self.anchors);
        let farthest = Vec3::select((eye - min).abs().cmpgt((eye - max).abs()), min, max);
        let [least, most] = [eye.max(min).min(max), farthest].map(|at| view.detail_distance(at));
        if most < self.any_drawn.0 || least >= self.any_drawn.1 {
            Some(false)
        } else {
            (least >= self.all_drawn.0 && most < self.all_drawn.1).then_some(true)
        }
    }

    /// The rows whose level is the one to draw.
    #[inline(always)]
    pub fn chosen(&self, view: &View) -> RowMask {
        let mut rows = RowMask::default();
        for (row, level) in self.levels.iter().enumerate() {
            if (level.near..level.far).contains(&view.detail_distance(level.anchor)) {
                rows.insert(row);
            }
        }
        rows
    }
}

fn stamp_of(world: &World, group: Entity) -> GroupStamp {
    let chunk = world.chunk_of(group).ok()?;
    let matrices = chunk.write_stamp(ComponentType::of::<LocalToWorld>());
    Some((chunk.slot(), chunk.row_stamp(), matrices))
}
