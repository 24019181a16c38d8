//! Picking: finding the entity that a ray hits.

use dotwork_ecs::Entity;
use dotwork_graphics::{DrawnMatrix, Ray, View};
use dotwork_math::{Aabb, Affine3, Vec3};
use dotwork_transform::LocalToWorld;

use crate::assets::DrawPart;
use crate::frame::passes_view_filters;
use crate::scene::{Scene, Worlds, shown_matrix};

/// Where a ray hits an entity's triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The entity.
    pub entity: Entity,
    /// Whether the entity belongs to the local world.
    pub is_local: bool,
    /// How far along the ray, in lengths of its direction.
    pub distance: f32,
    /// The point in the world.
    pub point: Vec3,
}

pub(crate) fn pick(scene: &Scene, worlds: Worlds, view: &View, ray: Ray) -> Option<Hit> {
    let mut candidates = Vec::new();
    let chunks =
        worlds.iter().flat_map(|(world, is_local)| world.chunks().map(move |it| (it, is_local)));
    for (source, is_local) in chunks {
        let Some(chunk) = scene.chunk_for(source, is_local) else { continue };
        if !passes_view_filters(chunk, view) || box_distance(ray, chunk.bounds.whole).is_none() {
            continue;
        }
        let shown = chunk.bounds.shown;
        let rows = chunk.detail.as_ref().map_or(shown, |detail| shown & detail.chosen(view));
        let matrices = source.get::<LocalToWorld>()?;
        let drawn = source.get::<DrawnMatrix>().unwrap_or_default();
        for group in &chunk.groups {
            let parts = group.parts.as_deref().unwrap_or_default();
            candidates.extend((rows & group.rows).iter().filter_map(|row| {
                let distance = box_distance(ray, chunk.bounds.of_row(row))?;
                let LocalToWorld(matrix) = shown_matrix(matrices[row], drawn, row);
                Some((distance, source.entities()[row], is_local, matrix, parts))
            }));
        }
    }
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));

    let is_in_depth = |distance: &f32| {
        let depth = (ray.at(*distance) - view.position()).dot(view.forward());
        (view.camera.near..=view.far()).contains(&depth)
    };
    let mut best: Option<Hit> = None;
    for (nearest, entity, is_local, matrix, parts) in candidates {
        let to_beat = best.map_or(f32::INFINITY, |best| best.distance);
        if nearest > to_beat {
            break;
        }
        let hits =
            parts.iter().flat_map(|part| triangle_hits(ray, &matrix, part)).filter(is_in_depth);
        if let Some(distance) = hits.reduce(f32::min).filter(|&distance| distance < to_beat) {
            best = Some(Hit { entity, is_local, distance, point: ray.at(distance) });
        }
    }
    best
}

/// The distance along the ray at which it enters the box, or 0 if it starts inside.
fn box_distance(ray: Ray, bounds: Aabb) -> Option<f32> {
    let (mut enter, mut leave) = (0.0_f32, f32::INFINITY);
    for axis in 0..3 {
        let [a, b] =
            [bounds.min, bounds.max].map(|at| (at[axis] - ray.origin[axis]) / ray.direction[axis]);
        (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
    }
    (enter <= leave && enter.is_finite()).then_some(enter)
}

/// The distances at which the ray hits triangles. Back faces count only in a double-sided material.
fn triangle_hits(ray: Ray, matrix: &Affine3, part: &DrawPart) -> impl Iterator<Item = f32> {
    /// Keeps a ray from slipping between two triangles.
    const OVERLAP: f32 = 1e-5;
    let submesh = part.geometry.submesh();
    let handedness = if matrix.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
    submesh.triangles.iter().filter_map(move |corners| {
        let [a, b, c] = corners.map(|at| matrix.transform_point3(submesh.positions[at as usize]));
        let (ab, ac, from_a) = (b - a, c - a, ray.origin - a);
        let (across, along) = (ray.direction.cross(ac), from_a.cross(ab));
        let facing = ab.dot(across);
        let [u, v, distance] = [from_a.dot(across), ray.direction.dot(along), ac.dot(along)]
            .map(|value| value / facing);
        let is_inside = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP;
        let is_drawn = part.material.is_double_sided || facing * handedness > 0.0;
        (is_inside && is_drawn && distance >= 0.0).then_some(distance)
    })
}
