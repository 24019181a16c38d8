//! Measuring the light of a model's lamps, which are its point and spot lights, so that the baker
//! can choose their exposure.
//!
//! glTF gives lights in true units and leaves the exposure open. Blender's default lamp casts over
//! 1,000 lux on the default cube, where 3 lux draws as white. Other tools export small numbers that
//! need no exposure, and a file does not say which kind it is. So the light that falls on the
//! model's own surfaces is measured. This is done once, so that nothing flickers as things move.

use std::collections::HashMap;
use std::sync::Arc;

use dotwork_ecs::sorting;
use dotwork_graphics::{Light, LightKind};
use dotwork_math::{Aabb, Affine3, Vec3};

use dotwork_bake::{ModelMesh, ModelNode};

/// What lies within this many metres of a lamp in a model counts as its housing, and is not measured.
const FITTING_RADIUS: f32 = 1.0;
/// If a model has no surface for a lamp to light, one is assumed at least this many metres away.
const USUAL_DISTANCE: f32 = 2.0;
/// The work is bounded by searching around only the strongest lamps, and only so far.
const SEARCHED_LAMPS: usize = 8;
const SEARCHED_TRIANGLES: usize = 2_000_000;

/// An estimate of the most lux that the lamps of these nodes cast on their meshes. Each node comes
/// with its matrix in the model's space.
pub(crate) fn peak_lux(nodes: &[(ModelNode, Affine3)]) -> f32 {
    if !nodes.iter().any(|(node, _)| node.has_lamp()) {
        return 0.0;
    }
    let mut known_bounds = HashMap::new();
    let mut shapes = Vec::new();
    for (mesh, place) in nodes.iter().filter_map(|(node, at)| Some((node.mesh.as_ref()?, at))) {
        let own = known_bounds.entry(Arc::as_ptr(mesh)).or_insert_with(|| mesh.geometry.bounds());
        shapes.push(Shape { mesh, place, bounds: own.transformed(place) });
    }
    let whole = shapes.iter().fold(Aabb::EMPTY, |all, shape| all.union(shape.bounds));

    let lamps = nodes.iter().filter(|(node, _)| node.has_lamp());
    let mut lamps: Vec<_> =
        lamps.filter_map(|(node, place)| Some(Lamp::new(node.light?, place, whole))).collect();
    sorting::sort_by(&mut lamps, |a, b| b.candela.total_cmp(&a.candela));
    let peak_near = |lamp: &Lamp| match lamp.brightest_spot(&mut shapes) {
        Some(spot) => lamps.iter().map(|any| any.lux_on(spot)).sum(),
        None => lamp.candela / lamp.position.length_squared().max(USUAL_DISTANCE * USUAL_DISTANCE),
    };
    lamps.iter().take(SEARCHED_LAMPS).map(peak_near).fold(0.0, f32::max)
}

/// A mesh, with its transform in the model.
struct Shape<'a> {
    mesh: &'a ModelMesh,
    place: &'a Affine3,
    bounds: Aabb,
}

/// A point on a surface, with the normal of the side that is lit.
#[derive(Clone, Copy)]
struct Spot {
    point: Vec3,
    normal: Vec3,
}

struct Lamp {
    position: Vec3,
    /// The axis of a spot light. It is taken to light the whole half of space in front of it.
    axis: Option<Vec3>,
    candela: f32,
    range: f32,
    /// Nearer surfaces count as if they were at this distance.
    fitting_radius: f32,
}

impl Lamp {
    /// `model` is the box around all meshes.
    fn new(light: Light, place: &Affine3, model: Aabb) -> Self {
        let position = place.translation;
        let is_apart = model.distance_squared(position) > model.half_extents().length_squared();
        Self {
            position,
            axis: matches!(light.kind, LightKind::Spot { .. }).then(|| -place.matrix3.z_axis),
            candela: light.intensity * light.color.r.max(light.color.g).max(light.color.b),
            range: light.range.unwrap_or(f32::INFINITY),
            fitting_radius: if is_apart { 0.0 } else { FITTING_RADIUS },
        }
    }

    fn lux_on(&self, Spot { point, normal }: Spot) -> f32 {
        let offset = self.position - point;
        let distance = offset.length().max(self.fitting_radius);
        match distance < self.range {
            true => self.candela * offset.dot(normal).max(0.0) / (distance * distance * distance),
            false => 0.0,
        }
    }

    /// The most that it can cast on anything in a box.
    fn most_lux_in(&self, bounds: Aabb) -> f32 {
        let least = self.fitting_radius * self.fitting_radius;
        self.candela / bounds.distance_squared(self.position).max(least)
    }

    fn brightest_spot(&self, shapes: &mut [Shape<'_>]) -> Option<Spot> {
        let distance = |shape: &Shape<'_>| shape.bounds.distance_squared(self.position);
        sorting::sort_by(shapes, |a, b| distance(a).total_cmp(&distance(b)));
        let (mut best, mut best_lux, mut searched) = (None, 0.0, 0);
        for Shape { mesh, place, bounds } in &*shapes {
            if searched > SEARCHED_TRIANGLES || self.most_lux_in(*bounds) <= best_lux {
                break;
            }
            searched += mesh.geometry.triangle_count();
            for part in mesh.geometry.submeshes.iter() {
                let corner = |index: u32| place.transform_point3(part.positions[index as usize]);
                for corners in part.triangles.iter().map(|triangle| triangle.map(corner)) {
                    let may_win = self.most_lux_in(Aabb::from_points(corners)) > best_lux;
                    let spot = may_win.then(|| self.nearest_spot(corners)).flatten();
                    if let Some(spot) = spot.filter(|&spot| self.lux_on(spot) > best_lux) {
                        (best, best_lux) = (Some(spot), self.lux_on(spot));
                    }
                }
            }
        }
        best
    }

    /// The nearest point of a triangle, unless that is behind the lamp or a part of its housing.
    fn nearest_spot(&self, corners: [Vec3; 3]) -> Option<Spot> {
        let [a, b, c] = corners.map(|corner| corner - self.position);
        let is_behind = |axis: Vec3| [a, b, c].iter().all(|corner| corner.dot(axis) <= 0.0);
        let is_fitting = [a, b, c].iter().all(|corner| corner.length() < self.fitting_radius);
        if is_fitting || self.axis.is_some_and(is_behind) {
            return None;
        }
        let normal = (b - a).cross(c - a).try_normalize()?;
        let edges = [(a, b), (b, c), (c, a)];
        let offset = if edges.iter().all(|&(from, to)| from.cross(to).dot(normal) >= 0.0) {
            normal * a.dot(normal)
        } else {
            let on_edges = edges.map(|(from, to)| {
                let along = to - from;
                from + along * (-from.dot(along) / along.length_squared()).clamp(0.0, 1.0)
            });
            on_edges.into_iter().min_by(|p, q| p.length_squared().total_cmp(&q.length_squared()))?
        };
        let normal = if offset.dot(normal) > 0.0 { -normal } else { normal };
        Some(Spot { point: self.position + offset, normal })
    }
}
