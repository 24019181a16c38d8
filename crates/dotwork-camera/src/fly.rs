//! A camera that moves freely.

use dotwork_ecs::{Bundle, Component, Query, Res, Time};
use dotwork_graphics::{Camera, FacesBackward};
use dotwork_input::{Input, Key, MouseButton, Window};
use dotwork_math::{self as math, Quat, Vec2, Vec3, vec3};
use dotwork_transform::{LocalToWorld, LocalTransform};

use crate::steering::{DEGREES_PER_VIEW, MAX_PITCH, SteeringOff, in_view_heights, is_shift_held};

/// One notch of the wheel multiplies the speed by this.
const SPEED_PER_NOTCH: f32 = 1.2;
/// While the cursor is locked, motion is in raw mouse counts, which do not depend on the size of
/// the view. This many counts turn the camera as far as a drag over the view's height.
const COUNTS_PER_VIEW: f32 = 720.0;
const SPEED_LIMITS: [f32; 2] = [1e-3, 1e6];

/// A free-flying camera that starts where its entity is. W, A, S and D or the arrows move it, Q and
/// E lower and raise it, Shift speeds it up, a drag with the right button looks around, and the
/// wheel changes the speed. While the [`Window`] locks the cursor, looking around needs no button.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bake", derive(dotwork_bake::Authoring), authoring(default))]
pub struct FlyCamera {
    /// The distance that it moves in a second.
    #[cfg_attr(feature = "bake", authoring(range = 0.0..))]
    pub speed: f32,
    /// How many times as fast it moves while Shift is held.
    #[cfg_attr(feature = "bake", authoring(range = 0.0..))]
    pub boost: f32,
}

impl Default for FlyCamera {
    fn default() -> Self {
        Self { speed: 10.0, boost: 4.0 }
    }
}

impl FlyCamera {
    /// All that an entity needs to be this camera, with the default [`Camera`].
    pub fn bundle(self, start: LocalTransform) -> impl Bundle {
        (self, Camera::default(), start, LocalToWorld(start.to_matrix()))
    }

    /// `look` is the mouse's motion, in heights of the view. `front` is 1 for a camera that faces
    /// +Z, and -1 for one that faces -Z.
    fn steer(
        &mut self,
        input: &Input,
        look: Vec2,
        seconds: f32,
        transform: &mut LocalTransform,
        front: f32,
    ) {
        if input.wheel().y != 0.0 {
            let speed = self.speed * math::pow(SPEED_PER_NOTCH, input.wheel().y);
            self.speed = math::clamp(speed, SPEED_LIMITS[0], SPEED_LIMITS[1]);
        }

        let turn = look * DEGREES_PER_VIEW.to_radians();
        if turn != Vec2::ZERO {
            let (angles, steepest) = (transform.rotation.to_euler(), MAX_PITCH.to_radians());
            let pitch = math::clamp(angles.x + front * turn.y, -steepest, steepest);
            transform.rotation = Quat::from_euler(vec3(pitch, angles.y - turn.x, 0.0));
        }

        let right = input.axis(Key::A, Key::D) + input.axis(Key::ArrowLeft, Key::ArrowRight);
        let back = input.axis(Key::W, Key::S) + input.axis(Key::ArrowUp, Key::ArrowDown);
        let direction = transform.rotation * vec3(right, 0.0, back) * -front
            + Vec3::Y * input.axis(Key::Q, Key::E);
        let speed = if is_shift_held(input) { self.speed * self.boost } else { self.speed };
        transform.translate(direction.normalize_or_zero() * speed * seconds);
    }
}

pub(crate) fn fly_cameras(
    time: Time,
    input: Res<Input>,
    window: Res<Window>,
    steering_off: Option<Res<SteeringOff>>,
    mut cameras: Query<(&mut FlyCamera, &mut LocalTransform, Option<&FacesBackward>)>,
) {
    if steering_off.is_some() {
        return;
    }
    let look = match window.locks_cursor {
        true => input.motion() / COUNTS_PER_VIEW,
        false => in_view_heights(input.drag(MouseButton::Right), &input),
    };
    cameras.for_each(|(fly, transform, backward)| {
        let front = if backward.is_some() { -1.0 } else { 1.0 };
        fly.steer(&input, look, time.unscaled().delta(), transform, front);
    });
}
