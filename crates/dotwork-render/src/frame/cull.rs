//! Frustum culling. Whole chunks are tested first, and single entities only in a chunk that is
//! partly visible.

use dotwork_graphics::{Frustum, View};
use dotwork_jobs::Pool;
use dotwork_math::glam::Mat4;
use dotwork_math::{Aabb, Vec3};

use crate::scene::{BoxLanes, JOB_BATCH, LANES, RenderChunk, RowMask, TOLERANCE};

/// The rows of a chunk that survived culling.
#[derive(Clone, Copy)]
pub struct VisibleRows<'s> {
    pub chunk: &'s RenderChunk,
    pub rows: RowMask,
}

/// The frustum of a projection that is relative to `eye`, in world space. It is a little wider, to allow
/// for rounding.
pub fn culling_frustum(clip_from_eye: &Mat4, eye: Vec3) -> Frustum {
    let slack = eye.abs().element_sum() * TOLERANCE;
    let planes = Frustum::from_matrix(clip_from_eye).planes.map(|(normal, offset)| {
        (normal, offset + offset.abs() * TOLERANCE + slack - normal.dot(eye))
    });
    Frustum { planes }
}

/// Whether the chunk is in one of the view's layers, and may have a row to draw at the view's
/// detail levels.
pub fn passes_view_filters(chunk: &RenderChunk, view: &View) -> bool {
    let layers = view.camera.layers.checked_shr(chunk.settings.layer.into()).unwrap_or(0);
    layers & 1 != 0
        && chunk.shown > 0
        && chunk.detail.as_ref().is_none_or(|detail| detail.common_visibility(view) != Some(false))
}

/// The rows that are inside `frustum` and at the right detail level for the view, and how many rows
/// had to be tested one by one.
pub fn cull<'s>(
    pool: &Pool,
    chunks: &[&'s RenderChunk],
    view: &View,
    frustum: &Frustum,
) -> (Vec<VisibleRows<'s>>, usize) {
    let (mut inside, mut partial) = (Vec::with_capacity(chunks.len()), Vec::new());
    for &chunk in chunks {
        let selection = || VisibleRows { chunk, rows: chunk.bounds.shown };
        if frustum.encloses(chunk.bounds.whole) && !has_mixed_levels(chunk, view) {
            inside.push(selection());
        } else if frustum.intersects(chunk.bounds.whole) {
            partial.push(selection());
        }
    }
    let tested = partial.iter().map(|one| one.chunk.shown).sum();
    pool.for_each_mut(
        &mut partial,
        JOB_BATCH * 4,
        #[inline(always)]
        |_, one| one.cull_rows(view, frustum),
    );
    inside.extend(partial.into_iter().filter(|one| !one.rows.is_empty()));
    (inside, tested)
}

fn has_mixed_levels(chunk: &RenderChunk, view: &View) -> bool {
    chunk.detail.as_ref().is_some_and(|detail| detail.common_visibility(view).is_none())
}

impl VisibleRows<'_> {
    #[inline(always)]
    fn cull_rows(&mut self, view: &View, frustum: &Frustum) {
        let RenderChunk { bounds, detail, .. } = self.chunk;
        if let Some(detail) = detail.as_ref().filter(|_| has_mixed_levels(self.chunk, view)) {
            self.rows = self.rows & detail.chosen(view);
        }
        for &(normal, offset) in &frustum.planes {
            if span(bounds.whole, normal).0 + offset >= 0.0 {
                continue;
            }
            for (word, boxes) in self.rows.0.iter_mut().zip(&bounds.boxes) {
                *word &= !outside(boxes, normal, offset);
            }
        }
    }
}

/// The least and the greatest dot product of `direction` with a point of the box.
#[inline(always)]
pub fn span(bounds: Aabb, direction: Vec3) -> (f32, f32) {
    let (middle, reach) =
        (direction.dot(bounds.center()), direction.abs().dot(bounds.half_extents()));
    (middle - reach, middle + reach)
}

/// A bit for each box that is wholly behind the plane.
#[inline(always)]
fn outside(BoxLanes { centers, extents }: &BoxLanes, normal: Vec3, offset: f32) -> u32 {
    let (mut bits, reach) = (0, normal.abs());
    for lane in 0..LANES {
        let middle =
            normal.x * centers[0][lane] + normal.y * centers[1][lane] + normal.z * centers[2][lane];
        let extent =
            reach.x * extents[0][lane] + reach.y * extents[1][lane] + reach.z * extents[2][lane];
        bits |= u32::from(middle + offset + extent < 0.0) << lane;
    }
    bits
}
