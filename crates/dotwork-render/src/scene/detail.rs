//! The detail levels of a chunk's entities.

use dotwork_ecs::{ComponentType, Entity, World};
use dotwork_graphics::{DetailLevel, View};
use dotwork_math::{Aabb, Vec3};
use dotwork_transform::LocalToWorld;

use super::rows::RowMask;

/// The slot of a group's chunk, and the stamps of its rows and its matrices.
type GroupStamp = Option<(usize, u64, Option<u64>)>;

struct Level {
    anchor: Vec3,
    near: f32,
    far: f32,
}

pub struct Detail {
    levels: Vec<Level>,
    anchors: Aabb,
    /// The distances at which every row is drawn.
    all: (f32, f32),
    /// The distances at which some row may be.
    some: (f32, f32),
    /// One group from each chunk that the anchors were read from.
    sources: Vec<(Entity, GroupStamp)>,
}

impl Detail {
    pub fn read(world: &World, levels: &[DetailLevel], matrices: &[LocalToWorld]) -> Self {
        let mut detail = Self {
            levels: Vec::with_capacity(levels.len()),
            anchors: Aabb::EMPTY,
            all: (f32::NEG_INFINITY, f32::INFINITY),
            some: (f32::INFINITY, f32::NEG_INFINITY),
            sources: Vec::new(),
        };
        let mut last_home = None;
        for (&DetailLevel { group, near, far }, own) in levels.iter().zip(matrices) {
            let mut anchor = own.position();
            if group != Entity::NULL {
                anchor = world.try_get(group).map_or(anchor, LocalToWorld::position);
                let home = world.chunk_of(group).ok();
                if home.is_none() || home != last_home {
                    detail.depend_on(group, stamp_of(world, group));
                }
                last_home = home;
            }
            // A level that is not a number is never drawn.
            let is_valid = near <= far && anchor.is_finite();
            let (near, far) = if is_valid { (near, far) } else { (f32::INFINITY, 0.0) };
            detail.anchors = detail.anchors.including(anchor);
            detail.all = (detail.all.0.max(near), detail.all.1.min(far));
            detail.some = (detail.some.0.min(near), detail.some.1.max(far));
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
    pub fn verdict_for_all_rows(&self, view: &View) -> Option<bool> {
        let (eye, Aabb { min, max }) = (view.position(), self.anchors);
        let farthest = Vec3::select((eye - min).abs().cmpgt((eye - max).abs()), min, max);
        let [least, most] = [eye.max(min).min(max), farthest].map(|at| view.detail_distance(at));
        if most < self.some.0 || least >= self.some.1 {
            Some(false)
        } else {
            (least >= self.all.0 && most < self.all.1).then_some(true)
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
