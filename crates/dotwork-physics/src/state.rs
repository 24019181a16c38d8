//! All that physics remembers between steps, as one value that snapshots and saves can take.

use std::fmt;
use std::sync::Arc;

use dotwork_ecs::Entity;

use crate::simulation::Simulation;
use crate::sync::PendingColliders;

/// The simulation as the last step left it: a resource, to [cast](Self::cast) rays through.
///
/// Clones share their contents until the next step, so a job can take one.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_math::Vec3;
/// # use dotwork_physics::*;
/// # use dotwork_transform::LocalTransform;
/// #[derive(Component)]
/// struct Altitude(Option<f32>);
///
/// fn measure(physics: Res<Physics>, mut birds: Query<(&LocalTransform, &mut Altitude)>) {
///     let physics = physics.clone();
///     birds.schedule_parallel(move |(bird, altitude)| {
///         altitude.0 = physics.cast(Cast::ray(bird.position, -Vec3::Y)).map(|hit| hit.distance);
///     });
/// }
///
/// let mut world = World::new();
/// world.add_plugin(physics_plugin)?;
/// world.add_system(measure)?;
/// world.spawn((LocalTransform::IDENTITY, Collider::sphere(1.0)));
/// world.spawn((LocalTransform::from_xyz(0.0, 5.0, 0.0), Altitude(None)));
/// world.update(1.0 / 60.0);
/// assert_eq!(world.singleton::<Altitude>()?.0, Some(4.0));
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone)]
pub struct Physics {
    pub(crate) simulation: Arc<Simulation>,
    /// The world's version during the last step.
    pub(crate) stepped_at: u64,
    /// The colliders added since the last step. They are derived from the components, and are
    /// updated whenever this resource is borrowed.
    pub(crate) pending: Option<Arc<PendingColliders>>,
}

impl Physics {
    pub(crate) fn new(simulation: Simulation, stepped_at: u64) -> Self {
        Self { simulation: Arc::new(simulation), stepped_at, pending: None }
    }

    /// How many bodies were in the last step.
    pub fn body_count(&self) -> usize {
        self.simulation.rapier().bodies.len() - self.simulation.ground_count()
    }

    /// How many colliders were in the last step.
    pub fn collider_count(&self) -> usize {
        self.simulation.rapier().colliders.len()
    }

    /// How many joints acted in the last step, and did not break.
    pub fn joint_count(&self) -> usize {
        self.simulation.joint_frames().count()
    }

    /// Whether the entity is a body that has come to rest, and costs nothing until it is disturbed.
    pub fn is_asleep(&self, entity: Entity) -> bool {
        self.simulation.body(entity).is_some_and(|body| body.is_sleeping())
    }
}

impl fmt::Debug for Physics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Physics")
            .field("bodies", &self.body_count())
            .field("colliders", &self.collider_count())
            .finish_non_exhaustive()
    }
}
