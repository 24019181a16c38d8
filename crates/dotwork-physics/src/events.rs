//! Collision events, and handing them to the entities that listen.

use dotwork_describe::Describe;
use dotwork_ecs::{Buffer, BufferElement, Entity, Event, World};
use dotwork_math::Vec3;

use crate::convert::Owner;
use crate::simulation::{ColliderPair, ContactEvent};

/// The collision events of this entity. To receive them, add an empty buffer to an entity with a
/// [`Collider`](crate::Collider) or a [`Body`](crate::Body).
///
/// A system sees the events since it last ran, whatever its group, so it sees each one exactly
/// once. They are sorted by step, then by `other_collider` and then by `collider`.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_physics::*;
/// # #[derive(Component)] struct Egg;
/// fn crack(mut eggs: Query<(Entity, &Collisions), With<Egg>>, mut commands: Commands) {
///     eggs.job().with(commands.writer()).schedule_parallel(|(egg, collisions), commands| {
///         if collisions.iter().any(|collision| collision.speed > 2.0) {
///             commands.despawn(egg);
///         }
///     });
/// }
///
/// let mut world = World::new();
/// world.add_plugin(physics_plugin)?;
/// world.add_system(crack.in_group(groups::FixedStep).after(PhysicsStep))?;
/// # Ok::<(), Failure>(())
/// ```
pub type Collisions = Buffer<Collision>;

/// Two colliders began or ceased to touch, as one of them sees it.
///
/// It is the element of [`Collisions`], and an [`Event`]. An
/// [`EventReader<Collision>`](dotwork_ecs::EventReader) gets every contact in the world twice, once
/// from each side, and needs no buffers.
#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
#[buffer(inline = 2)]
#[non_exhaustive]
pub struct Collision {
    /// Whether the contact began or ended.
    pub phase: CollisionPhase,
    /// The other body or, if it has none, the other collider. It may have been destroyed.
    pub other: Entity,
    /// The collider on the other side.
    pub other_collider: Entity,
    /// The collider on this side.
    pub collider: Entity,
    /// Whether either collider is a trigger.
    pub is_trigger: bool,
    /// The point of contact, in world space. This, `normal` and `speed` are zero unless the event
    /// is the beginning of a contact between solid colliders.
    pub point: Vec3,
    /// The direction in which the contact pushes this side.
    pub normal: Vec3,
    /// How fast they were closing along the normal, in metres a second.
    pub speed: f32,
}

impl Event for Collision {}

impl Collision {
    /// Whether the colliders began to touch.
    #[inline(always)]
    pub fn began(&self) -> bool {
        self.phase == CollisionPhase::Began
    }
}

/// Whether a contact began or ended. For any one pair of colliders, the two alternate.
#[derive(Describe, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CollisionPhase {
    /// They touch now.
    Began,
    /// They have parted, or one has left the simulation.
    Ended,
}

/// Sends the contact events of a step to all readers, and to the entities that have a `Collisions`
/// buffer.
pub(crate) fn deliver(world: &mut World, contacts: Vec<ContactEvent>) {
    let mut sides = Vec::with_capacity(2 * contacts.len());
    for ContactEvent { pair: ColliderPair { first, second, is_trigger }, phase, impact } in contacts
    {
        for (this, other, normal) in
            [(first, second, impact.normal), (second, first, -impact.normal)]
        {
            let collision = Collision {
                phase,
                other: other.body,
                other_collider: other.collider,
                collider: this.collider,
                is_trigger,
                point: impact.point,
                normal,
                speed: impact.speed,
            };
            sides.push((this, collision));
        }
    }
    // The sort is stable, so the events of one pair stay in the order that they happened.
    sides.sort_by_key(|(_, collision)| (collision.other_collider, collision.collider));
    let mut events = Vec::new();
    for (this, collision) in sides {
        world.send(collision);
        events.extend(listeners(world, this).map(|entity| (entity, collision)));
    }
    world.send_to_buffers(events);
}

fn listeners(world: &World, owner: Owner) -> impl Iterator<Item = Entity> {
    let body = (owner.body != owner.collider).then_some(owner.body);
    [owner.collider].into_iter().chain(body).filter(|&entity| world.has::<Collisions>(entity))
}
