//! Choosing the lights of a frame.

use bytemuck::{Pod, Zeroable};
use dotwork_graphics::{Light, LightKind, View};
use dotwork_math::{Aabb, Affine3, Vec3, cos};

use super::tiles::light_lists;
use crate::scene::PlacedLight;

/// The direction and colour of the sun in a scene that has none: warm, and from above on the left
/// of a view along -Z.
const DEFAULT_SUN: (Vec3, Vec3) = (Vec3::new(-0.3, 0.82, 0.48), Vec3::new(2.6, 2.42, 2.12));
/// Under a brighter sun, such as one in true lux, all lights are dimmed by the same factor, as with
/// automatic exposure.
const MAX_SUN_INTENSITY: f32 = 5.0;

/// A light other than the main sun. See `DwLight` in `shaders/lighting.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GpuLight {
    position: [f32; 4],
    color: [f32; 4],
    cone: [f32; 4],
}

#[derive(Default)]
pub struct Lighting {
    pub to_sun: Vec3,
    pub sun_color: Vec3,
    pub lights: Vec<GpuLight>,
    /// The lights that reach each tile of the screen. See [`light_lists`].
    pub light_lists: Vec<u32>,
}

impl Lighting {
    pub fn choose(lights: &[PlacedLight], view: &View) -> Self {
        let power = |&Light { color, intensity, .. }: &Light| {
            (Vec3::new(color.r, color.g, color.b) * intensity).max(Vec3::ZERO)
        };
        let to_light = |transform: &Affine3| (-transform.matrix3.z_axis).normalize_or(Vec3::Y);
        let frustum = view.frustum();
        let reaches_view = |PlacedLight { light, transform, .. }: &PlacedLight| {
            let reach =
                |range| Aabb::from_center_half_extents(transform.translation, Vec3::splat(range));
            light.kind == LightKind::Sun || light.range.is_none_or(|r| frustum.intersects(reach(r)))
        };
        let mut lights: Vec<_> = lights
            .iter()
            .filter(|one| power(&one.light).is_finite() && one.transform.is_finite())
            .filter(|one| reaches_view(one))
            .collect();

        // The main sun is the first of the brightest.
        let brightness = |&at: &usize| power(&lights[at].light).max_element();
        let suns = (0..lights.len()).rev().filter(|&at| lights[at].light.kind == LightKind::Sun);
        let main = suns.max_by(|a, b| brightness(a).total_cmp(&brightness(b)));
        let main = main.map(|at| lights.remove(at));
        let (to_sun, sun_color) =
            main.map_or(DEFAULT_SUN, |sun| (to_light(&sun.transform), power(&sun.light)));
        let exposure = MAX_SUN_INTENSITY / sun_color.max_element().max(MAX_SUN_INTENSITY);

        let to_gpu = |PlacedLight { light, transform, exposure: own }: &PlacedLight| {
            let range = light.range.filter(|_| light.kind != LightKind::Sun);
            let falloff = range.map_or(0.0, |range| (range * range).max(1e-12).recip());
            let cone = match light.kind {
                LightKind::Spot { inner_angle, outer_angle } => {
                    let sharpness = (cos(inner_angle) - cos(outer_angle)).max(1e-3).recip();
                    (to_light(transform).extend(-cos(outer_angle)) * sharpness).into()
                }
                _ => [0.0, 0.0, 0.0, 1.0],
            };
            let position = match light.kind {
                LightKind::Sun => to_light(transform).extend(0.0),
                _ => (transform.translation - view.position()).extend(1.0),
            };
            GpuLight {
                position: position.into(),
                color: (power(light) * exposure.min(*own).max(0.0)).extend(falloff).into(),
                cone,
            }
        };
        let spheres = lights.iter().map(|PlacedLight { light, transform, .. }| {
            let range = light.range.filter(|_| light.kind != LightKind::Sun)?;
            Some((transform.translation - view.position(), range))
        });
        let light_lists = light_lists(spheres, view);
        let lights = lights.into_iter().map(to_gpu).collect();
        Self { to_sun: to_sun.normalize(), sun_color: sun_color * exposure, lights, light_lists }
    }
}
