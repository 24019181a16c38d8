//! A wheel's settings, and what it reports.

use dotwork_describe::Describe;
use dotwork_ecs::{Buffer, BufferElement, Entity};
use dotwork_math::{Quat, Vec2, Vec3};

use crate::check::{self, Checked, MAX_SIZE, number};

/// The wheels of a [`Vehicle`](super::Vehicle). It may have any number.
pub type Wheels = Buffer<Wheel>;

/// A wheel, with its suspension along the vehicle's Y. Lengths are in the vehicle's space, and scale
/// with its `LocalTransform`.
#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
#[buffer(inline = 4)]
pub struct Wheel {
    /// Where its centre is when the vehicle rests on level ground.
    pub center: Vec3,
    /// Its radius.
    pub radius: f32,
    /// How far it can move up from `center`, and how far down.
    pub travel: f32,
    /// How stiff its spring is, as the frequency in hertz at which the vehicle would bounce.
    pub frequency: f32,
    /// The damping ratio of its spring. At 1 it does not overshoot.
    pub damping: f32,
    /// The tyre's coefficient of friction. It is less, in proportion, on a collider whose `friction`
    /// is below the default of 0.5.
    pub grip: f32,
    /// The part of the vehicle's steering that it follows: 1 for a front wheel, 0 for one that does
    /// not steer, and negative for a rear wheel that does.
    pub steering: f32,
    /// Whether the engine turns it.
    pub is_driven: bool,
    /// A child of the vehicle that shows this wheel. Each step writes its position and rotation.
    pub entity: Option<Entity>,
    /// The rotation of that entity when the wheel neither steers nor has rolled.
    pub rotation: Quat,
    /// What the last step found.
    pub state: WheelState,
}

/// How a [`Wheel`] stood as the last step began. Physics writes it.
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq)]
pub struct WheelState {
    /// What it stands on.
    pub ground: Option<WheelGround>,
    /// How far it is above its `center`.
    pub compression: f32,
    /// Its steering angle about the vehicle's Y, in radians.
    pub steering: f32,
    /// The angle through which it has rolled, within ±π.
    pub roll: f32,
    /// How fast it rolls, in radians a second.
    pub spin: f32,
    /// How far the tyre has given way without sliding, sideways and forwards. To pull that back keeps
    /// a parked vehicle from creeping.
    pub(super) strain: Vec2,
}

/// Where a [`Wheel`] meets the ground. All is in world space.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelGround {
    /// The body that it stands on or, if that has none, the collider.
    pub entity: Entity,
    /// The collider that it stands on.
    pub collider: Entity,
    /// The point of contact.
    pub point: Vec3,
    /// The ground's normal.
    pub normal: Vec3,
    /// The force of the ground on the wheel, in newtons.
    pub force: Vec3,
    /// How fast the tyre slides, in metres a second. It is zero while the tyre grips.
    pub skid: f32,
    /// The ground's velocity there, which is smoothed if the ground is light.
    pub(super) velocity: Vec3,
}

impl Wheel {
    /// A car's wheel of radius 0.35 that is driven and does not steer.
    pub fn at(center: Vec3) -> Self {
        Self {
            center,
            radius: 0.35,
            travel: 0.2,
            frequency: 1.5,
            damping: 0.6,
            grip: 1.1,
            steering: 0.0,
            is_driven: true,
            entity: None,
            rotation: Quat::IDENTITY,
            state: WheelState::default(),
        }
    }

    pub(super) fn check(&self) -> Checked {
        check::vector("`Wheel.center`", self.center)?;
        number("`Wheel.radius`", self.radius, 1e-3, MAX_SIZE)?;
        number("`Wheel.travel`", self.travel, 0.0, MAX_SIZE)?;
        number("`Wheel.frequency`", self.frequency, 0.01, 1e3)?;
        number("`Wheel.damping`", self.damping, 0.0, 1e3)?;
        number("`Wheel.grip`", self.grip, 0.0, 1e3)?;
        number("`Wheel.steering`", self.steering, -1.0, 1.0)?;
        check::rotation("`Wheel.rotation`", self.rotation)
    }

    /// Its centre and its steering, in the vehicle's space.
    pub(super) fn pose(&self) -> (Vec3, Quat) {
        let WheelState { compression, steering, .. } = self.state;
        (self.center + compression * Vec3::Y, Quat::from_rotation_y(steering))
    }
}
