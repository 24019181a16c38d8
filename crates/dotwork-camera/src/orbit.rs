//! A camera that circles a point.

use dotwork_ecs::{Bundle, Component, Query, Res, With};
use dotwork_graphics::{Camera, FacesBackward, Projection};
use dotwork_input::{Input, MouseButton};
use dotwork_local::Follow;
use dotwork_math::{self as math, Quat, Vec2, Vec3, vec3};
use dotwork_transform::{LocalToWorld, LocalTransform};

use crate::steering::{DEGREES_PER_VIEW, MAX_PITCH, SteeringOff, in_view_heights, is_shift_held};

/// One notch of the wheel multiplies the distance by this.
const ZOOM_PER_NOTCH: f32 = 0.87;

/// Keeps its entity looking at a point. A drag turns it, the wheel zooms, and a drag with the
/// middle button or with Shift moves the point.
///
/// These fields are its whole state: they overwrite the entity's position and rotation, and a
/// system may change them at any time.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bake", derive(dotwork_bake::Authoring), authoring(default))]
pub struct OrbitCamera {
    /// The point that it looks at.
    pub target: Vec3,
    /// How far from the target it is.
    #[cfg_attr(feature = "bake", authoring(range = 0.0..))]
    pub distance: f32,
    /// Degrees around the Y axis. At 0 it is on the target's +Z side, and at 90 on its +X side.
    pub yaw: f32,
    /// Degrees above the target.
    #[cfg_attr(feature = "bake", authoring(range = -90.0..=90.0))]
    pub pitch: f32,
    /// The least distance to which the wheel zooms.
    #[cfg_attr(feature = "bake", authoring(range = 0.0..))]
    pub min_distance: f32,
    /// The greatest distance to which the wheel zooms.
    #[cfg_attr(feature = "bake", authoring(range = 0.0..))]
    pub max_distance: f32,
    /// Whether a drag with the left button steers too, like one with the right. Turn it off in a
    /// game that uses left clicks.
    pub left_button: bool,
}

impl Default for OrbitCamera {
    fn default() -> Self {
        Self {
            target: Vec3::ZERO,
            distance: 10.0,
            yaw: 0.0,
            pitch: 30.0,
            min_distance: 0.01,
            max_distance: 1e6,
            left_button: true,
        }
    }
}

impl OrbitCamera {
    /// All that an entity needs to be this camera, with the default [`Camera`].
    pub fn bundle(self) -> impl Bundle {
        let transform = self.transform();
        (self, Camera::default(), transform, LocalToWorld(transform.to_matrix()))
    }

    /// Where the fields put the camera.
    pub fn transform(&self) -> LocalTransform {
        let position = self.target + self.axes() * Vec3::Z * self.distance;
        LocalTransform::from_position(position)
            .with_rotation(self.axes() * FacesBackward::HALF_TURN)
    }

    /// The rotation from view space (X to the right, Z towards the viewer) to world space.
    pub(crate) fn axes(&self) -> Quat {
        Quat::from_euler(vec3(-self.pitch.to_radians(), self.yaw.to_radians(), 0.0))
    }

    /// Applies one frame's input. Zooming also scales an orthographic projection.
    pub(crate) fn steer(&mut self, input: &Input, projection: &mut Projection) {
        let drag = |button| in_view_heights(input.drag(button), input);
        let mut turn = drag(MouseButton::Right);
        if turn == Vec2::ZERO && self.left_button {
            turn = drag(MouseButton::Left);
        }
        let pan = if is_shift_held(input) && turn != Vec2::ZERO {
            turn
        } else {
            drag(MouseButton::Middle)
        };
        if pan != Vec2::ZERO {
            // The point under the cursor stays under it, at the target's depth.
            let height = match *projection {
                Projection::Orthographic { height } => height,
                Projection::Perspective { vertical_fov } => {
                    2.0 * self.distance * math::tan(0.5 * vertical_fov)
                }
            };
            self.target += self.axes() * vec3(-pan.x, pan.y, 0.0) * height;
        } else if turn != Vec2::ZERO {
            self.yaw = (self.yaw - turn.x * DEGREES_PER_VIEW) % 360.0;
            let pitch = self.pitch + turn.y * DEGREES_PER_VIEW;
            self.pitch = math::clamp(pitch, -MAX_PITCH, MAX_PITCH);
        }

        if input.wheel().y != 0.0 {
            let before = self.distance;
            // If the distance starts outside the limits, it may move back towards them, but does
            // not jump.
            let (least, most) = (self.min_distance.min(before), self.max_distance.max(before));
            let wanted = before.max(self.min_distance) * math::pow(ZOOM_PER_NOTCH, input.wheel().y);
            self.distance = math::clamp(wanted, least, most);
            if let (Projection::Orthographic { height }, true) = (projection, before > 0.0) {
                *height *= self.distance / before;
            }
        }
    }
}

pub(crate) fn orbit_cameras(
    input: Res<Input>,
    steering_off: Option<Res<SteeringOff>>,
    mut cameras: Query<(
        &mut OrbitCamera,
        &mut Camera,
        &mut LocalTransform,
        Option<&FacesBackward>,
    )>,
) {
    // Steering runs on this thread, and so waits for the jobs that use transforms. A frame with no
    // steering skips that wait.
    let drags = [MouseButton::Left, MouseButton::Middle, MouseButton::Right].map(|b| input.drag(b));
    if steering_off.is_none() && (drags != [Vec2::ZERO; 3] || input.wheel().y != 0.0) {
        cameras.for_each(|(orbit, camera, ..)| orbit.steer(&input, &mut camera.projection));
    }
    cameras.schedule_parallel(|(orbit, _, transform, backward)| {
        *transform = orbit.transform().with_scale(transform.scale);
        if backward.is_some() {
            transform.rotation = orbit.axes();
        }
    });
}

/// Moves a following camera's transform to its target, so that [`Follow`] moves the target rather
/// than the camera.
pub(crate) fn before_following(cameras: Query<(&OrbitCamera, &mut LocalTransform), With<Follow>>) {
    for (orbit, transform) in cameras {
        transform.position = orbit.target;
    }
}

/// Copies the position that [`Follow`] produced back into the target. [`orbit_cameras`] then
/// computes the camera's real transform.
pub(crate) fn after_following(cameras: Query<(&mut OrbitCamera, &LocalTransform), With<Follow>>) {
    for (orbit, transform) in cameras {
        orbit.target = transform.position;
    }
}
