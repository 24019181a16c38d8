//! Many queries as one parallel job.

use dotwork_jobs::{JobList, Pool};

use crate::state::Physics;

impl Physics {
    /// Schedules a parallel job that calls `ask` for each of `queries`, and gives the list that it
    /// fills with the answers, in the same order. `ask` is usually a method such as
    /// [`Physics::cast`].
    ///
    /// This does not wait. An earlier job may still be filling `queries`, and a later one may take
    /// the answers. They are about the world as it is now, even if a step runs meanwhile.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # use dotwork_jobs::{JobList, Pool};
    /// # use dotwork_math::{Vec3, vec3};
    /// # use dotwork_physics::*;
    /// # use dotwork_transform::LocalTransform;
    /// let mut world = World::new();
    /// world.add_plugin(physics_plugin)?;
    /// world.spawn((LocalTransform::IDENTITY, Collider::cuboid(vec3(9.0, 2.0, 9.0))));
    ///
    /// let rays: JobList<_> = (0..1000).map(|x| Cast::ray(vec3(x as f32, 5.0, 0.0), -Vec3::Y)).collect();
    /// let hits = world.resource::<Physics>()?.batch(&Pool::shared(), &rays, Physics::cast);
    /// assert_eq!(hits.get().iter().flatten().count(), 5);
    /// # Ok::<(), Failure>(())
    /// ```
    pub fn batch<Q, A>(
        &self,
        pool: &Pool,
        queries: &JobList<Q>,
        ask: impl Fn(&Self, Q) -> A + Send + Sync + 'static,
    ) -> JobList<A>
    where
        Q: Clone + Send + Sync + 'static,
        A: Send + Sync + 'static,
    {
        let (physics, mut answers) = (self.clone(), JobList::new());
        let job = pool.job().label("physics queries").with((queries.each(), answers.appender()));
        job.all_indices().schedule_parallel(move |_, (query, answers)| {
            answers.push(ask(&physics, query.clone()));
        });
        answers
    }
}
