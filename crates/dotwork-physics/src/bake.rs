//! Bodies and colliders in scene files.

use dotwork_bake::{Authoring, Bake, Baker, Baking, TransformUsage};
use dotwork_ecs::{Failure, Result};
use dotwork_math::{Quat, Vec3};

use crate::body::{Axes, Body, BodyKind, Gravity, Impulse, Velocity};
use crate::check;
use crate::collider::{Collider, ColliderShape, CollisionLayers};
use crate::events::Collisions;
use crate::shape::Decomposition;
use crate::shape::fit::fit;

/// Lets scene files hold `Body`, `Collider`, `Gravity` and `Terrain`.
///
/// ```
/// # use dotwork_bake::{Baking, SceneSource};
/// # use dotwork_physics::*;
/// let text = "object = [{ name = 'Ball', MeshRenderer.mesh = 'sphere', Collider = {}, Body = {} }]";
/// let mut world = physics_bakers(Baking::new()).bake(&SceneSource::text("ball.toml", text))?.world;
/// assert_eq!(*world.query::<&Collider>().single()?, Collider::sphere(0.5));
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
pub fn physics_bakers(baking: Baking) -> Baking {
    crate::character::add_bakers(crate::joint::add_bakers(crate::shape::add_bakers(baking)))
        .authoring::<BodyAuthoring>()
        .authoring::<ColliderAuthoring>()
        .authoring::<GravityAuthoring>()
}

/// Makes the object a rigid body, shaped by its own collider and those of its descendants.
#[derive(Authoring)]
#[authoring(name = "Body")]
pub(crate) struct BodyAuthoring {
    /// Whether it is dynamic, kinematic or fixed.
    #[authoring(default)]
    kind: BodyKind,
    /// Its initial velocity, in metres a second.
    velocity: Option<Vec3>,
    /// Its initial angular velocity: a vector along the axis, whose length is in degrees a second.
    spin: Option<Vec3>,
    /// The factor by which gravity is multiplied for this body.
    #[authoring(default = 1.0)]
    gravity_scale: f32,
    /// How fast it slows down. At 1 it loses about two thirds of its speed in a second.
    #[authoring(default, range = 0.0..)]
    linear_damping: f32,
    /// How fast its rotation slows down, on the same scale as `linear_damping`.
    #[authoring(default, range = 0.0..)]
    angular_damping: f32,
    /// The world's axes along which it does not move, if it is dynamic.
    #[authoring(default)]
    locked_position: Vec<Axis>,
    /// The world's axes about which it does not turn, if it is dynamic.
    #[authoring(default)]
    locked_rotation: Vec<Axis>,
    /// Whether it uses continuous collision detection against moving bodies too.
    #[authoring(default)]
    is_bullet: bool,
    /// Whether it gets `Collisions`, with the events of all its colliders.
    #[authoring(default)]
    events: bool,
}

/// An axis of the world.
#[derive(Authoring, Clone, Copy)]
enum Axis {
    X,
    Y,
    Z,
}

fn axes(list: &[Axis]) -> Axes {
    list.iter().fold(Axes::NONE, |all, &axis| all | [Axes::X, Axes::Y, Axes::Z][axis as usize])
}

impl Bake for BodyAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let body = Body {
            kind: self.kind,
            gravity_scale: self.gravity_scale,
            linear_damping: self.linear_damping,
            angular_damping: self.angular_damping,
            locked_position: axes(&self.locked_position),
            locked_rotation: axes(&self.locked_rotation),
            is_bullet: self.is_bullet,
        };
        let angular = self.spin.unwrap_or_default().map(f32::to_radians);
        let velocity = Velocity { linear: self.velocity.unwrap_or_default(), angular };
        check::body(&body).and(check::velocity(&velocity)).map_err(Failure::new)?;

        let has_speed = self.velocity.is_some() || self.spin.is_some();
        let is_fixed = self.kind == BodyKind::Fixed;
        if is_fixed && has_speed {
            return Err(Failure::new("a fixed body cannot have a `velocity` or a `spin`"));
        }
        if !is_fixed && baker.is_static(baker.object()) {
            return Err(Failure::new(
                "a static object cannot move, so its body must be `kind = \"fixed\"`",
            ));
        }

        let entity = baker.entity(if is_fixed {
            TransformUsage::Renderable
        } else {
            TransformUsage::Dynamic
        });
        baker.add(entity, body)?;
        if has_speed || self.kind == BodyKind::Dynamic {
            // Physics moves it in world space, whatever its parent does.
            baker.add_usage(entity, TransformUsage::WorldSpace)?;
            baker.add(entity, velocity)?;
        }
        if self.kind == BodyKind::Dynamic {
            baker.add(entity, Impulse::default())?;
        }
        if self.events {
            baker.add(entity, Collisions::new())?;
        }
        Ok(())
    }
}

/// A shape that collides. It belongs to the body on its object or on the nearest ancestor that has
/// one. With no such body it is fixed.
#[derive(Authoring)]
#[authoring(name = "Collider")]
struct ColliderAuthoring {
    /// Its shape, before scaling. The default fits the object's terrain or mesh, or is a cube if
    /// there is neither.
    shape: Option<ColliderShape>,
    /// How a model's mesh is divided for the shape "hulls", which this implies.
    decomposition: Option<Decomposition>,
    /// The centre of the shape, relative to the object.
    #[authoring(default)]
    center: Vec3,
    /// The rotation of the shape, relative to the object.
    #[authoring(default = Quat::IDENTITY)]
    rotation: Quat,
    /// The kilograms that it adds to its body.
    #[authoring(default = 1.0, range = 0.0..)]
    mass: f32,
    /// The coefficient of friction: 0 is like ice, and 1 is like rubber.
    #[authoring(default = 0.5, range = 0.0..)]
    friction: f32,
    /// The restitution: the fraction of its speed that it keeps in a bounce.
    #[authoring(default, range = 0.0..=1.0)]
    bounciness: f32,
    /// Whether it only reports what enters it, and stops nothing.
    #[authoring(default)]
    is_trigger: bool,
    /// The layers that it is in.
    #[authoring(default = vec![0], range = 0..=31)]
    layers: Vec<u8>,
    /// The layers that it collides with. The default is all of them.
    #[authoring(range = 0..=31)]
    collides_with: Option<Vec<u8>>,
    /// Whether it gets `Collisions`.
    #[authoring(default)]
    events: bool,
}

pub(crate) fn layers(list: &[u8]) -> CollisionLayers {
    list.iter().fold(CollisionLayers::NONE, |all, &layer| all | CollisionLayers::only(layer))
}

impl Bake for ColliderAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let object = baker.object();
        let is_dynamic = |baker: &mut Baker| {
            let body = baker.get_in_ancestors::<BodyAuthoring>(object);
            body.is_some_and(|(_, body)| body.kind == BodyKind::Dynamic)
        };
        let (fitted, mesh) = fit(baker, self.shape, self.decomposition, is_dynamic)?;
        let collider = Collider {
            shape: fitted.shape,
            center: self.center + self.rotation * fitted.center,
            rotation: self.rotation,
            mass: self.mass,
            friction: self.friction,
            bounciness: self.bounciness,
            is_trigger: self.is_trigger,
            layers: layers(&self.layers),
            collides_with: self.collides_with.as_deref().map_or(CollisionLayers::ALL, layers),
        };
        check::collider(&collider).map_err(Failure::new)?;

        let entity = baker.entity(TransformUsage::Renderable);
        baker.add(entity, collider)?;
        if let Some(mesh) = mesh {
            baker.add(entity, mesh)?;
        }
        if self.events && !baker.get::<BodyAuthoring>(object).is_some_and(|body| body.events) {
            baker.add(entity, Collisions::new())?;
        }
        Ok(())
    }
}

/// The acceleration of dynamic bodies, in metres a second squared. One object may have it.
#[derive(Authoring)]
#[authoring(name = "Gravity")]
struct GravityAuthoring(Vec3);

impl Bake for GravityAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        check::vector("`Gravity`", self.0).map_err(Failure::new)?;
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, Gravity(self.0))
    }
}
