//! Characters in scene files.

use dotwork_bake::builtin::{MeshRenderer, MeshSource, Shape};
use dotwork_bake::{Authoring, Bake, Baker, TransformUsage};
use dotwork_ecs::{Failure, Result};
use dotwork_math::{Vec3, decompose_affine};

use super::{Character, CharacterInput, CharacterState, Touches};
use crate::bake::layers;
use crate::body::Body;
use crate::collider::{Collider, CollisionLayers};
use crate::events::Collisions;

/// Makes the object an upright capsule that walks, jumps and crouches. It needs no `Body` and no
/// `Collider`.
#[derive(Authoring)]
#[authoring(name = "Character")]
pub(super) struct CharacterAuthoring {
    /// Half of its width. The default is 0.3, or fits the object's capsule mesh.
    radius: Option<f32>,
    /// Its height when it stands. The default is 1.8, or fits the object's capsule mesh.
    height: Option<f32>,
    /// How far the object's position is above the feet. The default is 0, or fits the object's
    /// capsule mesh.
    pivot_height: Option<f32>,
    /// Its height when it crouches.
    #[authoring(default = Character::default().crouch_height, range = 0.0..)]
    crouch_height: f32,
    /// The highest step that it walks up.
    #[authoring(default = Character::default().step_height, range = 0.0..)]
    step_height: f32,
    /// The deepest drop that it walks down without leaving the ground.
    #[authoring(default = Character::default().snap_distance, range = 0.0..)]
    snap_distance: f32,
    /// The steepest slope that it can stand on, in degrees.
    #[authoring(default = 45.0, range = 0.0..=85.0)]
    max_slope: f32,
    /// How fast its velocity approaches the wish on the ground, in metres a second squared.
    #[authoring(default = Character::default().acceleration, range = 0.0..)]
    acceleration: f32,
    /// The same in the air.
    #[authoring(default = Character::default().air_acceleration, range = 0.0..)]
    air_acceleration: f32,
    /// The upward speed at the start of a jump, in metres a second.
    #[authoring(default = Character::default().jump_speed, range = 0.0..)]
    jump_speed: f32,
    /// The factor on the strength of gravity.
    #[authoring(default = 1.0, range = 0.0..)]
    gravity_scale: f32,
    /// The kilograms with which it weighs on dynamic bodies.
    #[authoring(default = Character::default().mass, range = 0.0..)]
    mass: f32,
    /// The greatest force with which it pushes a dynamic body, in newtons.
    #[authoring(default = Character::default().push_force, range = 0.0..)]
    push_force: f32,
    /// The direction from its feet to its head, in world space.
    #[authoring(default = Vec3::Y)]
    up: Vec3,
    /// The layers that it is in.
    #[authoring(default = vec![0], range = 0..=31)]
    layers: Vec<u8>,
    /// The layers that it collides with. The default is all of them.
    #[authoring(range = 0..=31)]
    collides_with: Option<Vec<u8>>,
    /// Whether it gets `Collisions`, which tell of the triggers that it enters and leaves.
    #[authoring(default)]
    events: bool,
}

impl Bake for CharacterAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let object = baker.object();
        let mesh = baker.get::<MeshRenderer>(object).map(|renderer| &renderer.mesh);
        let usual = match mesh {
            Some(MeshSource::Shape(Shape::Capsule)) => {
                Character { radius: 0.5, height: 2.0, pivot_height: 1.0, ..Character::default() }
            }
            _ => Character::default(),
        };
        let character = Character {
            radius: self.radius.unwrap_or(usual.radius),
            height: self.height.unwrap_or(usual.height),
            pivot_height: self.pivot_height.unwrap_or(usual.pivot_height),
            crouch_height: self.crouch_height,
            step_height: self.step_height,
            snap_distance: self.snap_distance,
            max_slope: self.max_slope.to_radians(),
            acceleration: self.acceleration,
            air_acceleration: self.air_acceleration,
            jump_speed: self.jump_speed,
            gravity_scale: self.gravity_scale,
            up: self.up,
            mass: self.mass,
            push_force: self.push_force,
        };
        let (_, _, scale) = decompose_affine(&baker.world_matrix(object));
        if scale.max_element() - scale.min_element() > 1e-5 * scale.max_element() {
            return Err(Failure::new(
                "a character's scale must be the same on all axes; put a stretched mesh on a child",
            ));
        }
        if baker.is_static(object) {
            return Err(Failure::new("a static object cannot move, so it cannot be a character"));
        }
        character.check(scale.x).map_err(Failure::new)?;

        let collides_with = self.collides_with.as_deref().map_or(CollisionLayers::ALL, layers);
        let collider =
            Collider { layers: layers(&self.layers), collides_with, ..Collider::default() };
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add_usage(entity, TransformUsage::WorldSpace)?;
        baker
            .add(entity, (CharacterInput::default(), CharacterState::default(), Touches::new()))?;
        baker.add(entity, (character, Body::KINEMATIC, character.fit(collider, false, scale.x)))?;
        if self.events {
            baker.add(entity, Collisions::new())?;
        }
        Ok(())
    }
}
