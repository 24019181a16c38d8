//! Finding the rows that a pass shows: by whole chunks, and by entity only in a chunk that is partly
//! shown.

use dotwork_graphics::{Frustum, View};
use dotwork_jobs::Pool;
use dotwork_math::glam::Mat4;
use dotwork_math::{Aabb, Vec3};

use crate::scene::{Boxes, Chunk, JOB_BATCH, LANES, RowMask, SLACK};

/// Some rows of a chunk.
#[derive(Clone, Copy)]
pub struct Selection<'s> {
    pub chunk: &'s Chunk,
    pub rows: RowMask,
}

/// The frustum of a projection that is relative to `eye`, in world space. It is a little wider, to allow
/// for rounding.
pub fn volume(clip_from_eye: &Mat4, eye: Vec3) -> Frustum {
    let slack = eye.abs().element_sum() * SLACK;
    let planes = Frustum::from_matrix(clip_from_eye)
        .planes
        .map(|(normal, offset)| (normal, offset + offset.abs() * SLACK + slack - normal.dot(eye)));
    Frustum { planes }
}

/// Whether the view's layers include the chunk, and its detail levels may.
pub fn is_wanted(chunk: &Chunk, view: &View) -> bool {
    let layers = view.camera.layers.checked_shr(chunk.settings.layer.into()).unwrap_or(0);
    layers & 1 != 0
        && chunk.shown > 0
        && chunk
            .detail
            .as_ref()
            .is_none_or(|detail| detail.verdict_for_all_rows(view) != Some(false))
}

/// The rows of the chunks that are in `volume`, at the view's detail levels, and how many rows had
/// to be tested.
pub fn cull<'s>(
    pool: &Pool,
    chunks: &[&'s Chunk],
    view: &View,
    volume: &Frustum,
) -> (Vec<Selection<'s>>, usize) {
    let (mut inside, mut partial) = (Vec::with_capacity(chunks.len()), Vec::new());
    for &chunk in chunks {
        let selection = || Selection { chunk, rows: chunk.bounds.shown };
        if volume.encloses(chunk.bounds.whole) && !has_mixed_levels(chunk, view) {
            inside.push(selection());
        } else if volume.intersects(chunk.bounds.whole) {
            partial.push(selection());
        }
    }
    let tested = partial.iter().map(|one| one.chunk.shown).sum();
    pool.for_each_mut(
        &mut partial,
        JOB_BATCH * 4,
        #[inline(always)]
        |_, one| one.narrow(view, volume),
    );
    inside.extend(partial.into_iter().filter(|one| !one.rows.is_empty()));
    (inside, tested)
}

fn has_mixed_levels(chunk: &Chunk, view: &View) -> bool {
    chunk.detail.as_ref().is_some_and(|detail| detail.verdict_for_all_rows(view).is_none())
}

impl Selection<'_> {
    #[inline(always)]
    fn narrow(&mut self, view: &View, volume: &Frustum) {
        let Chunk { bounds, detail, .. } = self.chunk;
        if let Some(detail) = detail.as_ref().filter(|_| has_mixed_levels(self.chunk, view)) {
            self.rows = self.rows & detail.chosen(view);
        }
        for &(normal, offset) in &volume.planes {
            if span(bounds.whole, normal).0 + offset >= 0.0 {
                continue;
            }
            for (word, boxes) in self.rows.0.iter_mut().zip(&bounds.boxes) {
                *word &= !outside(boxes, normal, offset);
            }
        }
    }
}

/// The least and the greatest product of `direction` with a point of the box.
#[inline(always)]
pub fn span(bounds: Aabb, direction: Vec3) -> (f32, f32) {
    let (middle, reach) =
        (direction.dot(bounds.center()), direction.abs().dot(bounds.half_extents()));
    (middle - reach, middle + reach)
}

/// A bit for each box that is wholly behind the plane.
#[inline(always)]
fn outside(Boxes { centers, extents }: &Boxes, normal: Vec3, offset: f32) -> u32 {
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
