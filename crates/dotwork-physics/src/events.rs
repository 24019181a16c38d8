//! Collision events: gathering them from Rapier, and handing them to the entities that listen.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use dotwork_describe::Describe;
use dotwork_ecs::{Buffer, BufferElement, Changed, Entity, OrderChanged, World};
use dotwork_math::Vec3;
use rapier3d::prelude as rapier;

use crate::convert::{Owner, from_vector};
use crate::state::State;

/// What began or ceased to touch this entity in the last step. Add an empty one to an entity with a
/// [`Collider`](crate::Collider) or a [`Body`](crate::Body) to be told.
///
/// Each step replaces the contents, so read them in the fixed-rate group. They are sorted by
/// `other_collider` and then by `collider`.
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

/// A member of [`Collisions`]: two colliders began or ceased to touch.
#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
#[buffer(inline = 2)]
#[non_exhaustive]
pub struct Collision {
    /// Which of the two it was.
    pub phase: CollisionPhase,
    /// The other body or, if it has none, the other collider. It may have been destroyed.
    pub other: Entity,
    /// The collider on the other side.
    pub other_collider: Entity,
    /// The collider on this side.
    pub collider: Entity,
    /// Whether either collider is a trigger.
    pub is_trigger: bool,
    /// Where they touch, in the world. This and the next two are zero unless solid colliders began to.
    pub point: Vec3,
    /// The direction in which the contact pushes this side.
    pub normal: Vec3,
    /// How fast they were closing along the normal, in metres a second.
    pub speed: f32,
}

impl Collision {
    /// Whether the colliders began to touch.
    #[inline(always)]
    pub fn began(&self) -> bool {
        self.phase == CollisionPhase::Began
    }
}

/// The two ends of a contact's life. Each pair of colliders has them in turn.
#[derive(Describe, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CollisionPhase {
    /// They touch now.
    Began,
    /// They have parted, or one has left the simulation.
    Ended,
}

/// Two colliders that touch, or did.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    first: Owner,
    second: Owner,
    is_trigger: bool,
}

impl Pair {
    pub fn of(
        state: &State,
        first: rapier::ColliderHandle,
        second: rapier::ColliderHandle,
        is_trigger: bool,
    ) -> Option<Self> {
        Some(Self { first: state.owner_of(first)?, second: state.owner_of(second)?, is_trigger })
    }

    /// The same whichever of the two is first.
    fn key(self) -> ([(Entity, Entity); 2], bool) {
        let mut sides = [self.first, self.second].map(|side| (side.collider, side.body));
        sides.sort();
        (sides, self.is_trigger)
    }
}

/// An event as Rapier gives it.
struct Found {
    event: rapier::CollisionEvent,
    impact: Impact,
}

/// As the first collider sees it.
#[derive(Default)]
struct Impact {
    point: Vec3,
    normal: Vec3,
    speed: f32,
}

/// The events of one step. Rapier asks for `Sync`, but calls it from one thread.
#[derive(Default)]
pub(crate) struct Collector(Mutex<Vec<Found>>);

impl rapier::EventHandler for Collector {
    fn handle_collision_event(
        &self,
        bodies: &rapier::RigidBodySet,
        colliders: &rapier::ColliderSet,
        event: rapier::CollisionEvent,
        pair: Option<&rapier::ContactPair>,
    ) {
        let pair = pair.filter(|_| event.started());
        let impact = pair.and_then(|pair| impact(bodies, colliders, pair)).unwrap_or_default();
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(Found { event, impact });
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &rapier::RigidBodySet,
        _: &rapier::ColliderSet,
        _: &rapier::ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &rapier::SoftBodySet, _: &rapier::SoftBodyTearEvent) {}
}

fn impact(
    bodies: &rapier::RigidBodySet,
    colliders: &rapier::ColliderSet,
    pair: &rapier::ContactPair,
) -> Option<Impact> {
    let (manifold, contact) = pair.find_deepest_contact()?;
    let (first, second) = (colliders.get(pair.collider1)?, colliders.get(pair.collider2)?);
    let point = first.position().transform_point(contact.local_p1);
    let outward = first.position().rotation * manifold.local_n1;
    let velocity = |collider: &rapier::Collider| {
        let body = collider.parent().and_then(|handle| bodies.get(handle));
        body.map_or(rapier::Vector::ZERO, |body| body.velocity_at_point(point))
    };
    let speed = dotwork_math::max((velocity(first) - velocity(second)).dot(outward), 0.0);
    Some(Impact { point: from_vector(point), normal: from_vector(-outward), speed })
}

/// The step's events. To a simulation that was just rebuilt every contact is new, so of the pairs that
/// `touched` before, those that it finds are no news, and the rest have ended.
fn news(
    state: &State,
    collector: Collector,
    touched: &[Pair],
) -> impl Iterator<Item = (Pair, CollisionPhase, Impact)> + use<> {
    let mut parted: BTreeMap<_, _> = touched.iter().map(|&pair| (pair.key(), pair)).collect();
    let found = collector.0.into_inner().unwrap_or_else(PoisonError::into_inner);
    let as_news = |Found { event, impact }| {
        let pair = Pair::of(state, event.collider1(), event.collider2(), event.sensor())?;
        match event.started() {
            true => parted.remove(&pair.key()).is_none().then_some((
                pair,
                CollisionPhase::Began,
                impact,
            )),
            false => Some((pair, CollisionPhase::Ended, impact)),
        }
    };
    let news: Vec<_> = found.into_iter().filter_map(as_news).collect();
    parted.into_values().map(|pair| (pair, CollisionPhase::Ended, Impact::default())).chain(news)
}

/// Replaces the last step's events with this one's.
pub(crate) fn deliver(
    world: &mut World,
    state: &mut State,
    collector: Collector,
    touched: &[Pair],
) {
    // An instance of a listener starts with a copy of its events, which are not the instance's.
    let others =
        world.query_filtered::<(Entity, &Collisions), (Changed<Collisions>, OrderChanged)>();
    state.told.extend(others.iter().filter(|(_, list)| !list.is_empty()).map(|(entity, _)| entity));
    for entity in state.told.drain(..) {
        if let Ok(list) = world.get_mut::<Collisions>(entity) {
            list.clear();
        }
    }

    let mut mail = Vec::new();
    for (Pair { first, second, is_trigger }, phase, impact) in news(state, collector, touched) {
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
            mail.extend(listeners(world, this).map(|entity| (entity, collision)));
        }
    }
    state.departed.clear();

    // The sort is stable, so the events of one pair stay in the order that they happened.
    mail.sort_by_key(|(entity, collision)| (*entity, collision.other_collider, collision.collider));
    for (entity, collision) in mail {
        if let Ok(list) = world.get_mut::<Collisions>(entity) {
            list.push(collision);
        }
        if state.told.last() != Some(&entity) {
            state.told.push(entity);
        }
    }
}

fn listeners(world: &World, owner: Owner) -> impl Iterator<Item = Entity> {
    let body = (owner.body != owner.collider).then_some(owner.body);
    [owner.collider].into_iter().chain(body).filter(|&entity| world.has::<Collisions>(entity))
}
