//! Vehicles in scene files.

use dotwork_bake::{Authoring, Bake, Baker, Baking, TransformUsage};
use dotwork_ecs::{Failure, Result};
use dotwork_math::{Vec3, decompose_affine};

use super::{Vehicle, VehicleInput, Wheel, Wheels};
use crate::bake::BodyAuthoring;
use crate::collider::CollisionLayers;

pub(crate) fn add_bakers(baking: Baking) -> Baking {
    baking.overridable::<VehicleAuthoring>().overridable::<WheelAuthoring>()
}

/// Makes the object's dynamic body a vehicle that faces +Z. Its children with a `Wheel` carry it.
#[derive(Authoring)]
#[authoring(name = "Vehicle")]
struct VehicleAuthoring {
    /// What the engine gives from rest, in metres a second squared.
    #[authoring(default = Vehicle::default().acceleration, range = 0.0..)]
    acceleration: f32,
    /// The speed at which the engine gives no more, in metres a second.
    #[authoring(default = Vehicle::default().top_speed, range = 0.0..)]
    top_speed: f32,
    /// The same in reverse.
    #[authoring(default = Vehicle::default().reverse_speed, range = 0.0..)]
    reverse_speed: f32,
    /// What the brakes give, in metres a second squared.
    #[authoring(default = Vehicle::default().braking, range = 0.0..)]
    braking: f32,
    /// How fast it slows down with no throttle, in metres a second squared.
    #[authoring(default = Vehicle::default().rolling_resistance, range = 0.0..)]
    rolling_resistance: f32,
    /// The angle of full steering at low speed, in degrees.
    #[authoring(default = 35.0, range = 0.0..=85.0)]
    max_steering: f32,
    /// The seconds from straight ahead to full steering.
    #[authoring(default = Vehicle::default().steering_time, range = 0.0..)]
    steering_time: f32,
    /// How much the tyres' forces tilt it. At 1 a tall vehicle can roll over.
    #[authoring(default = Vehicle::default().lean, range = 0.0..=1.0)]
    lean: f32,
    /// Whether it brakes by itself once it has nearly stopped and has no throttle.
    #[authoring(default = true)]
    parks: bool,
    /// The layers on which its wheels run. The default is all of them.
    #[authoring(range = 0..=31)]
    ground_layers: Option<Vec<u8>>,
}

/// A wheel of the parent's `Vehicle`, placed where it rests on level ground. It needs no collider.
#[derive(Authoring)]
#[authoring(name = "Wheel")]
struct WheelAuthoring {
    /// Its radius, in the vehicle's space. The object's own scale does not count.
    #[authoring(default = defaults().radius, range = 0.001..)]
    radius: f32,
    /// How far it can move up, and how far down.
    #[authoring(default = defaults().travel, range = 0.0..)]
    travel: f32,
    /// How stiff its spring is, as the frequency in hertz at which the vehicle would bounce.
    #[authoring(default = defaults().frequency, range = 0.01..=1000.0)]
    frequency: f32,
    /// The damping ratio of its spring. At 1 it does not overshoot.
    #[authoring(default = defaults().damping, range = 0.0..=1000.0)]
    damping: f32,
    /// The tyre's coefficient of friction.
    #[authoring(default = defaults().grip, range = 0.0..=1000.0)]
    grip: f32,
    /// The part of the steering that it follows. The default is 1 for the foremost wheels, and else 0.
    #[authoring(range = -1.0..=1.0)]
    steering: Option<f32>,
    /// Whether the engine turns it.
    #[authoring(default = true)]
    is_driven: bool,
}

fn defaults() -> Wheel {
    Wheel::at(Vec3::ZERO)
}

impl Bake for VehicleAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let object = baker.object();
        if baker.get::<BodyAuthoring>(object).is_none() {
            return Err(Failure::new("a `Vehicle` needs a `Body` on the same object"));
        }
        let scale = decompose_affine(&baker.world_matrix(object)).2;
        if !scale.abs_diff_eq(Vec3::splat(scale.x.abs()), 1e-4 * scale.x.abs()) {
            return Err(Failure::new(
                "a vehicle's scale must be the same on all axes, or its wheels would be squashed; \
                 give the scale, the mesh and the collider to a child",
            ));
        }
        let layers = self.ground_layers.as_ref().map(|layers| {
            layers.iter().fold(CollisionLayers::NONE, |all, &it| all | CollisionLayers::only(it))
        });
        let vehicle = Vehicle {
            acceleration: self.acceleration,
            top_speed: self.top_speed,
            reverse_speed: self.reverse_speed,
            braking: self.braking,
            rolling_resistance: self.rolling_resistance,
            max_steering: self.max_steering.to_radians(),
            steering_time: self.steering_time,
            lean: self.lean,
            parks: self.parks,
            ground_layers: layers.unwrap_or(CollisionLayers::ALL),
        };
        vehicle.check().map_err(Failure::new)?;
        let (entity, wheels) = (baker.entity(TransformUsage::Dynamic), wheels(baker)?);
        baker.add(entity, (vehicle, wheels, VehicleInput::default()))
    }
}

fn wheels(baker: &mut Baker) -> Result<Wheels> {
    let mut found = Vec::new();
    for child in baker.children(baker.object()) {
        if let Some(wheel) = baker.get::<WheelAuthoring>(child)
            && (baker.is_active(child) || !baker.is_active(baker.object()))
        {
            let (center, rotation, _) = decompose_affine(&baker.local_matrix(child));
            found.push((wheel, center, rotation, baker.entity_of(child, TransformUsage::Dynamic)));
        }
    }
    let Some(front) = found.iter().map(|wheel| wheel.1.z).reduce(dotwork_math::max) else {
        return Err(Failure::new("a `Vehicle` needs children that have a `Wheel`"));
    };
    let to_wheel = |(wheel, center, rotation, entity): (&WheelAuthoring, Vec3, _, _)| {
        let WheelAuthoring { radius, travel, frequency, damping, grip, steering, is_driven } =
            *wheel;
        let steering = steering.unwrap_or(f32::from(center.z > front - radius));
        let (entity, state) = (Some(entity), Default::default());
        let wheel = Wheel {
            center,
            radius,
            travel,
            frequency,
            damping,
            grip,
            steering,
            is_driven,
            entity,
            rotation,
            state,
        };
        wheel.check().map(|()| wheel).map_err(Failure::new)
    };
    found.into_iter().map(to_wheel).collect()
}

impl Bake for WheelAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let parent = baker.parent(baker.object());
        match parent.and_then(|parent| baker.get::<VehicleAuthoring>(parent)) {
            Some(_) => Ok(()),
            None => Err(Failure::new("the parent of a `Wheel` must have a `Vehicle`")),
        }
    }
}
