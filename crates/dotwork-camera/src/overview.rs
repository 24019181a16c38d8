//! The fallback view of a world that has no camera. It is not an entity, so steering it does not
//! change the simulation.

use dotwork_graphics::{Camera, Projection, View};
use dotwork_input::{Input, Key};
use dotwork_math::{self as math, Aabb, UVec2, Vec3, vec3};

use crate::orbit::OrbitCamera;

const FIELD_OF_VIEW: f32 = 40.0_f32.to_radians();
/// The fraction of the picture's width or height that the scene fills.
const FILL: f32 = 0.92;
/// The distance of the near plane, as a fraction of the distance to the target.
const NEAR: f32 = 1e-3;

/// An orbit view that backs away to show all that has been drawn, until the player steers it.
#[derive(Debug)]
pub(crate) struct Overview {
    orbit: OrbitCamera,
    /// The box around all that has been drawn. It only grows, or the view would zoom in and out as
    /// things move.
    seen: Aabb,
    is_steered: bool,
}

impl Default for Overview {
    fn default() -> Self {
        let (min_distance, max_distance) = (1e-6, 1e12);
        let orbit = OrbitCamera { yaw: 30.0, min_distance, max_distance, ..OrbitCamera::default() };
        Self { orbit, seen: Aabb::EMPTY, is_steered: false }
    }
}

impl Overview {
    pub fn view(&self, size: UVec2) -> View {
        let camera = Camera {
            projection: Projection::Perspective { vertical_fov: FIELD_OF_VIEW },
            near: self.orbit.distance * NEAR,
            far: None,
            ..Camera::default()
        };
        View::new(camera, self.orbit.transform().to_matrix(), size)
    }

    /// Applies one frame's input. The Home key turns automatic [fitting](Self::fit) back on.
    pub fn steer(&mut self, input: &Input) {
        let before = self.orbit;
        self.orbit.steer(input, &mut Projection::Perspective { vertical_fov: FIELD_OF_VIEW });
        self.is_steered |= self.orbit != before;
        if input.just_pressed(Key::Home) {
            (self.seen, self.is_steered) = (Aabb::EMPTY, false);
        }
    }

    /// Whether the player has taken over, so that the view should not be fitted.
    pub fn is_steered(&self) -> bool {
        self.is_steered
    }

    /// Backs away until the `bounds` of what is drawn now fit in a picture of this size.
    pub fn fit(&mut self, bounds: Aabb, size: UVec2) {
        let seen = self.seen.union(bounds);
        if seen.is_empty() || !seen.half_extents().is_finite() {
            return;
        }
        self.seen = seen;

        let up = math::tan(0.5 * FIELD_OF_VIEW) * FILL;
        let across = up * size.x as f32 / size.y as f32;
        let to_camera = self.orbit.axes().inverse();
        let distance_for = |corner: Vec3| {
            let corner = to_camera * corner;
            corner.z + (corner.x.abs() / across).max(corner.y.abs() / up)
        };
        let sign = |corner: u8, bit: u8| if corner & bit == 0 { -1.0 } else { 1.0 };
        let corners = (0..8).map(|at| vec3(sign(at, 1), sign(at, 2), sign(at, 4)));
        let distance =
            corners.map(|signs| distance_for(signs * seen.half_extents())).fold(0.0, f32::max);
        self.orbit.target = seen.center();
        if distance > 0.0 && distance.is_finite() {
            self.orbit.distance = distance;
        }
    }
}
