//! The forces that contacts carry, their events, and the debug view `contacts`.

use dotwork_ecs::{Changed, Component, Entity, Event, Res, ResMut, Sim, World};
use dotwork_graphics::{Color, DebugLines};
use dotwork_math::{Vec3, ln};

use crate::check::{self, Checked, Faults, MAX_VALUE};
use crate::convert::Owner;
use crate::simulation::{Simulation, pressure};
use crate::state::Physics;

/// The force of one collider on another in the last step. [`Physics::contact_forces`] lists them, and
/// [`ContactForceThreshold`] sends them as events.
#[derive(Event, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactForce {
    /// The body on this side or, if it has none, the collider.
    pub entity: Entity,
    /// The collider on this side.
    pub collider: Entity,
    /// The other body or, if it has none, the other collider.
    pub other: Entity,
    /// The collider on the other side.
    pub other_collider: Entity,
    /// The centre of pressure, in world space.
    pub point: Vec3,
    /// The direction in which the surfaces push this side.
    pub normal: Vec3,
    /// The force on this side, friction included, in newtons and as a mean over the step.
    pub force: Vec3,
}

/// On a body or a collider: each step sends a [`ContactForce`] event for each of its contacts that
/// carries more than this many newtons, unless that contact is asleep.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "bake", derive(dotwork_bake::Authoring))]
pub struct ContactForceThreshold(pub f32);

impl ContactForceThreshold {
    fn check(self) -> Checked {
        check::number("`ContactForceThreshold`", self.0, 0.0, MAX_VALUE)
    }
}

#[cfg(feature = "bake")]
impl dotwork_bake::Bake for ContactForceThreshold {
    fn bake(&self, baker: &mut dotwork_bake::Baker) -> dotwork_ecs::Result {
        self.check().map_err(dotwork_ecs::Failure::new)?;
        let entity = baker.entity(dotwork_bake::TransformUsage::None);
        baker.add(entity, *self)
    }
}

impl Physics {
    /// The forces on a body or a collider in the last step: one for each pair of colliders that
    /// pressed on each other, sorted by `other_collider` and then by `collider`. Sleeping bodies
    /// keep theirs.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # use dotwork_physics::*;
    /// # use dotwork_transform::LocalTransform;
    /// let mut world = World::new();
    /// world.add_plugin(physics_plugin)?;
    /// let plate = world.spawn((LocalTransform::IDENTITY, Collider::default()));
    /// let load = Collider { mass: 10.0, ..Collider::default() };
    /// world.spawn((LocalTransform::from_xyz(0.0, 1.0, 0.0), Body::DYNAMIC, load));
    ///
    /// (0..60).for_each(|_| world.update(1.0 / 60.0));
    /// let forces = world.resource::<Physics>()?.contact_forces(plate);
    /// assert!((forces[0].force.y + 98.1).abs() < 0.5);
    /// # Ok::<(), Failure>(())
    /// ```
    pub fn contact_forces(&self, entity: Entity) -> Vec<ContactForce> {
        forces_on(&self.simulation, entity)
    }
}

fn forces_on(simulation: &Simulation, entity: Entity) -> Vec<ContactForce> {
    let (world, own) = (simulation.rapier(), simulation.collider_handle(entity));
    let colliders = simulation.body(entity).map_or(own.as_slice(), |body| body.colliders());
    let mut patches = Vec::new();
    for &handle in colliders {
        let Some(own) = world.colliders.get(handle).map(Owner::of) else { continue };
        patches.extend(
            pressure::touches_of(world, handle).filter_map(|touch| {
                Some((Owner::of(world.colliders.get(touch.other)?), own, touch))
            }),
        );
    }
    patches.sort_by_key(|(other, own, _)| (other.collider, own.collider));

    let pairs = patches.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
    let total_of = |patches: &[(Owner, Owner, pressure::Touch)]| {
        let (mut point, mut normal, mut impulse, mut total) =
            (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, 0.0);
        for (.., touch) in patches {
            let weight = touch.impulse.length();
            (point, normal) = (point + touch.point * weight, normal + touch.normal * weight);
            (impulse, total) = (impulse + touch.impulse, total + weight);
        }
        let (other, own, _) = patches[0];
        (total > 0.0).then(|| ContactForce {
            entity: own.body,
            collider: own.collider,
            other: other.body,
            other_collider: other.collider,
            point: point / total,
            normal: normal.normalize_or_zero(),
            force: impulse / simulation.last_step(),
        })
    };
    pairs.filter_map(total_of).collect()
}

/// Sends the events of the step that has just run.
pub(crate) fn send_events(world: &mut World, simulation: &Simulation, faults: &mut Faults) {
    let listeners = world.query::<(Entity, &ContactForceThreshold)>();
    let listeners: Vec<_> = listeners.iter().map(|(entity, least)| (entity, *least)).collect();
    if listeners.is_empty() {
        return;
    }
    let written = world.query_filtered::<Entity, Changed<ContactForceThreshold>>().entities();
    for entity in written {
        if let Some(Err(why)) = world.try_get(entity).copied().map(ContactForceThreshold::check) {
            faults.add(world, "ignores the threshold of", entity, &why);
        }
    }
    let is_awake =
        |body| simulation.body(body).is_some_and(|it| !it.is_fixed() && !it.is_sleeping());
    for (entity, least) in listeners {
        let is_asleep =
            simulation.body(entity).is_some_and(|body| body.is_dynamic() && body.is_sleeping());
        if is_asleep || least.check().is_err() {
            continue;
        }
        for contact in forces_on(simulation, entity) {
            if contact.force.length() > least.0
                && (is_awake(contact.entity) || is_awake(contact.other))
            {
                world.send(contact);
            }
        }
    }
}

/// Draws each patch of contact as a ring, and its force as a line through it whose length grows with the
/// logarithm: 0.1 m for each factor of e.
pub(crate) fn draw_contacts(physics: Sim<Res<Physics>>, mut lines: ResMut<DebugLines>) {
    let world = physics.simulation.rapier();
    for pair in world.narrow_phase.contact_pairs() {
        for touch in pressure::touches_in(world, pair) {
            let force = touch.impulse / physics.simulation.last_step();
            let half = force.normalize_or_zero() * 0.05 * ln(1.0 + force.length());
            lines.circle(touch.point, touch.normal, 0.05, Color::RED);
            lines.line(touch.point - half, touch.point + half, Color::YELLOW);
        }
    }
}
