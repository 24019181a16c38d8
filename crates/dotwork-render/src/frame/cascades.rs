//! Cascaded shadow maps: fitting the sun's shadow maps to the view.
//!
//! The view is cut into slices by depth. Each slice gets a map that covers only the region where
//! something visible receives shadows and something casts them. Map sizes are quantised and maps
//! move by whole texels, so that shadow edges do not shimmer as the camera moves.

use dotwork_graphics::{Projection, View};
use dotwork_math::glam::Mat4;
use dotwork_math::{Aabb, Affine3, Mat3, Vec2, Vec3};

use super::cull::{VisibleRows, span};
use crate::scene::RenderChunk;
use crate::settings::Settings;

pub const MAX_CASCADES: usize = 4;
/// A slice ends at most this many times as far away as it starts, while there are maps to spare.
const SLICE_RATIO: f32 = 3.2;
/// Slices share a map if that makes it no more than this many times as wide.
const MAX_MERGE_GROWTH: f32 = 1.5;

pub struct Cascade {
    pub clip_from_eye: Mat4,
    /// The depth in the view at which the next one takes over.
    pub end: f32,
    /// The width of a texel in the world.
    pub texel: f32,
}

#[derive(Default)]
pub struct Cascades {
    pub maps: Vec<Cascade>,
    /// The depth at which shadows have faded out completely, if anything visible lies beyond it.
    pub fade_end: Option<f32>,
}

/// The nearest and farthest depth of a box in the view.
pub fn depth_range(view: &View, bounds: Aabb) -> (f32, f32) {
    let ((near, far), eye) = (span(bounds, view.forward()), view.position().dot(view.forward()));
    (near - eye, far - eye)
}

pub fn fit(
    view: &View,
    to_sun: Vec3,
    visible: &[VisibleRows],
    casters: &[&RenderChunk],
    settings: &Settings,
) -> Cascades {
    let (right, up) = to_sun.any_orthonormal_pair();
    let sun_from_world = Affine3::from_mat3(Mat3::from_cols(right, up, to_sun).transpose());
    let in_sun = |chunk: &RenderChunk| chunk.bounds.whole.transformed(&sun_from_world);
    let casting = casters.iter().fold(Aabb::EMPTY, |all, chunk| all.union(in_sun(chunk)));
    let receivers: Vec<_> = (visible.iter().filter(|one| one.chunk.settings.receives_shadows))
        .map(|one| (depth_range(view, one.chunk.bounds.whole), in_sun(one.chunk)))
        .collect();
    let nearest = receivers.iter().fold(f32::MAX, |all, (depth_range, _)| all.min(depth_range.0));
    let farthest = receivers.iter().fold(f32::MIN, |all, (depth_range, _)| all.max(depth_range.1));
    let (mut start, farthest) = (nearest.max(view.camera.near), farthest.min(view.far()));
    if casting.is_empty() || start > farthest {
        return Cascades::default();
    }

    let ends = slice_ends(view, start, farthest, settings.shadow_distance);
    let mut slices: Vec<(Aabb, f32)> = Vec::new();
    let mut finest = 0.0;
    for &end in &ends {
        let within = receivers.iter().filter(|((near, far), _)| *near <= end && *far >= start);
        let receiving = within.fold(Aabb::EMPTY, |all, (_, bounds)| all.union(*bounds));
        let viewed = Aabb::from_points(
            corners(view, start, end).map(|corner| sun_from_world.transform_point3(corner)),
        );
        start = end;
        // Along the sun's direction, a receiver may be any distance behind a caster, so the region
        // is not limited by the casters on that side. It is then extended to the foremost caster.
        let mut region =
            overlap(overlap(receiving, viewed), casting.including(casting.min.with_z(f32::MIN)));
        if region.is_empty() {
            continue;
        }
        (region.min.z, region.max.z) = (region.min.z.max(casting.min.z), casting.max.z);
        match slices.last_mut() {
            Some(last) if side(last.0.union(region)) <= finest * MAX_MERGE_GROWTH => {
                *last = (last.0.union(region), end);
            }
            _ => {
                finest = side(region);
                slices.push((region, end));
            }
        }
    }
    let eye = sun_from_world.transform_point3(view.position());
    let map = |(region, end)| {
        let (clip_from_sun, texel) = project(region, eye, settings.shadow_map_size as f32);
        Cascade {
            clip_from_eye: clip_from_sun * Mat4::from_mat3(sun_from_world.matrix3),
            end,
            texel,
        }
    };
    let fade_end = ends.last().copied().filter(|&end| end < farthest);
    Cascades { maps: slices.into_iter().map(map).collect(), fade_end }
}

fn slice_ends(view: &View, nearest: f32, farthest: f32, reach: f32) -> Vec<f32> {
    if let Projection::Orthographic { .. } = view.camera.projection {
        return vec![farthest];
    }
    let end = farthest.min(reach.max(nearest * 6.0));
    // What is very near covers little ground, and shares the first map.
    let ratio = (end / nearest).min(80.0);
    let count = (ratio.log(SLICE_RATIO).ceil() as usize).clamp(1, MAX_CASCADES);
    (0..count).rev().map(|after| end / ratio.powf(after as f32 / count as f32)).collect()
}

fn corners(view: &View, near: f32, far: f32) -> impl Iterator<Item = Vec3> {
    let signs = [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
    [near, far].into_iter().flat_map(move |depth| {
        let half = view.half_size_at(depth);
        signs.map(|sign| view.position() + view.axes() * (half * sign).extend(-depth))
    })
}

fn overlap(a: Aabb, b: Aabb) -> Aabb {
    Aabb::new(a.min.max(b.min), a.max.min(b.max))
}

fn side(region: Aabb) -> f32 {
    (region.max - region.min).truncate().max_element().max(1e-6)
}

/// The projection for a shadow map of `region`, and the width of one of its texels. The projection
/// starts from a space with the sun's axes and its origin at `eye`.
fn project(region: Aabb, eye: Vec3, texels: f32) -> (Mat4, f32) {
    // Leave a border of texels for the filter kernel, the normal offset and the snapping.
    let needed = side(region) * texels / (texels - 16.0);
    let side = ((needed.log2() * 4.0).ceil() / 4.0).exp2();
    let texel = side / texels;
    let center = (region.center().truncate() / texel).round() * texel;
    let (back, front) = (region.min.z - side * 0.02, region.max.z + side * 0.02);
    let scale = Vec3::new(2.0 / side, 2.0 / side, 1.0 / (front - back));
    (Mat4::from_scale(scale) * Mat4::from_translation(eye - center.extend(back)), texel)
}
