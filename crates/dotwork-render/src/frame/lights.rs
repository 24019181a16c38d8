//! Choosing the lights of a frame.

use bytemuck::{Pod, Zeroable};
use dotwork_math::{Aabb, Affine3, Vec3, cos};
use dotwork_scene::graphics::{Light, LightKind, View};

pub const MOST_LIGHTS: usize = 64;

/// The sun of a scene that has none: warm, and from above on the left of a view along -Z.
const DEFAULT_SUN: (Vec3, Vec3) = (Vec3::new(-0.3, 0.82, 0.48), Vec3::new(2.6, 2.42, 2.12));
/// Under a brighter sun, such as one in true lux, all lights are dimmed as an eye would.
const BRIGHTEST_SUN: f32 = 5.0;

/// A light other than the main sun. See `DwLight` in `shaders/common.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Lamp {
    place: [f32; 4],
    color: [f32; 4],
    cone: [f32; 4],
}

#[derive(Default)]
pub struct Lighting {
    pub to_sun: Vec3,
    pub sun_color: Vec3,
    pub lamps: Vec<Lamp>,
}

impl Lighting {
    pub fn choose(lights: &[(Light, Affine3)], view: &View) -> Self {
        let power = |&Light { color, intensity, .. }: &Light| {
            (Vec3::new(color.r, color.g, color.b) * intensity).max(Vec3::ZERO)
        };
        let backward = |place: &Affine3| (-place.matrix3.z_axis).normalize_or(Vec3::Y);
        let mut lights: Vec<_> = lights
            .iter()
            .filter(|(light, place)| power(light).is_finite() && place.is_finite())
            .collect();

        // Suns come first, and then what is brightest where the camera is.
        let rank = |(light, place): &(Light, Affine3)| match light.kind {
            LightKind::Sun => (true, power(light).max_element()),
            _ => {
                let distance = place.translation.distance_squared(view.position());
                (false, power(light).max_element() / (1.0 + distance))
            }
        };
        let frustum = view.frustum();
        lights.retain(|(light, place)| {
            let reach =
                |range| Aabb::from_center_half_extents(place.translation, Vec3::splat(range));
            light.kind == LightKind::Sun || light.range.is_none_or(|r| frustum.intersects(reach(r)))
        });
        lights.sort_by(|a, b| {
            let (a, b) = (rank(a), rank(b));
            b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
        });
        let ((to_sun, sun_color), others) = match &lights[..] {
            [(sun, place), others @ ..] if sun.kind == LightKind::Sun => {
                ((backward(place), power(sun)), others)
            }
            all => (DEFAULT_SUN, all),
        };
        let exposure = BRIGHTEST_SUN / sun_color.max_element().max(BRIGHTEST_SUN);

        let lamp = |(light, place): &&(Light, Affine3)| {
            let range = light.range.filter(|_| light.kind != LightKind::Sun);
            let falloff = range.map_or(0.0, |range| (range * range).max(1e-12).recip());
            let cone = match light.kind {
                LightKind::Spot { inner_angle, outer_angle } => {
                    let sharpness = (cos(inner_angle) - cos(outer_angle)).max(1e-3).recip();
                    (backward(place).extend(-cos(outer_angle)) * sharpness).into()
                }
                _ => [0.0, 0.0, 0.0, 1.0],
            };
            let place = match light.kind {
                LightKind::Sun => backward(place).extend(0.0),
                _ => (place.translation - view.position()).extend(1.0),
            };
            Lamp {
                place: place.into(),
                color: (power(light) * exposure).extend(falloff).into(),
                cone,
            }
        };
        let lamps = others.iter().take(MOST_LIGHTS).map(lamp).collect();
        Self { to_sun: to_sun.normalize(), sun_color: sun_color * exposure, lamps }
    }
}
