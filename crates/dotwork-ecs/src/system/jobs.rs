//! Jobs that a system schedules over indices, and not over a query.

use std::ptr;

use dotwork_jobs::parts::{Fence, JobArg, Mode, ParallelArg};
use dotwork_jobs::{JobBuilder, Pool, Scratch};
use smallvec::SmallVec;

use super::access::Access;
use super::param::{SystemParam, WorldRef};
use crate::error::Error;
use crate::world::World;

/// Lets a system schedule single jobs and jobs over indices, and take scratch memory.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Tile(usize);
/// fn lay_tiles(jobs: Jobs, mut commands: Commands) {
///     jobs.with(commands.writer()).indices(100).schedule_parallel(|index, commands| {
///         commands.spawn(Tile(index));
///     });
/// }
///
/// let mut world = World::new();
/// world.run(lay_tiles)?;
/// assert!(world.query::<&Tile>().iter().map(|tile| tile.0).eq(0..100));
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Jobs<'w>(&'w World);

impl<'w> Jobs<'w> {
    /// Starts to describe a job with these arguments, which may be `()`. Traces and panics
    /// name the system, and the job ends before the system's next update.
    pub fn with<A: JobArg>(self, args: A) -> JobBuilder<'w, 'static, SystemArgs<'w, A>> {
        let (jobs, mut must_end_now) = (&self.0.jobs, false);
        if self.0.running.shares_bits && jobs.had_main_thread_access() {
            // This thread may be inside a loop that tests enabled bits or versions which the job
            // changes. The job must end now, or the loop's result would depend on timing.
            args.declare(&mut |fence, _| must_end_now |= jobs.is_type_fence(fence));
        }
        let pool = if must_end_now { jobs.pool_of_one() } else { jobs.pool() };
        let job = pool.job().owner(self.0.running.name.unwrap_or_default());
        job.with(SystemArgs { args, world: self.0 })
    }

    /// The world's pool, such as for a scope of jobs over borrowed data.
    pub fn pool(self) -> &'w Pool {
        self.0.pool()
    }

    /// Memory for containers that last a frame or two.
    pub fn scratch(self) -> &'w Scratch {
        self.0.scratch()
    }

    /// Lets the jobs start that are being held back to be fused, before long work on this thread.
    pub fn flush(self) {
        self.0.flush_jobs();
    }
}

#[expect(unsafe_code, reason = "borrows the world")]
// SAFETY: it declares a shared borrow of the world, and reaches no component.
unsafe impl SystemParam for Jobs<'_> {
    type ParamState = ();
    type Item<'w> = Jobs<'w>;

    fn init_param(_: &mut World, access: &mut Access) -> Option<()> {
        access.share_world();
        Some(())
    }

    #[inline]
    unsafe fn get_param<'w>((): &'w mut (), world: WorldRef<'w>) -> Result<Jobs<'w>, Error> {
        // SAFETY: `init_param` declared a shared borrow of the world.
        Ok(Jobs(unsafe { world.shared() }))
    }
}

/// The arguments `A` of a job that belongs to a system. The job gets just the items of `A`.
pub struct SystemArgs<'w, A> {
    args: A,
    world: &'w World,
}

#[expect(unsafe_code, reason = "implements the contract of job arguments")]
// SAFETY: its state is that of `A`, and it declares each fence of `A` in the strongest mode that
// `A` names it with.
unsafe impl<A: JobArg> JobArg for SystemArgs<'_, A> {
    type State = A::State;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        // Two lookups of one type share a fence, and the system's access check has shown that they
        // reach different entities. The pool refuses a job that names a fence twice, so each is
        // named once.
        let mut strongest = SmallVec::<[(*const Fence, Option<Mode>); 8]>::new();
        self.args.declare(&mut |fence, mode| match strongest
            .iter_mut()
            .find(|known| ptr::eq(known.0, fence))
        {
            Some(known) => known.1 = known.1.max(Some(mode)),
            None => strongest.push((fence, Some(mode))),
        });
        self.args.declare(&mut |fence, _| {
            let known = strongest.iter_mut().find(|known| ptr::eq(known.0, fence));
            known.and_then(|known| known.1.take()).into_iter().for_each(|mode| visit(fence, mode));
        });
        self.world.declare_common_fences(visit);
    }

    fn state(&mut self) -> A::State {
        self.args.state()
    }
}

#[expect(unsafe_code, reason = "implements the contract of job arguments")]
// SAFETY: its items are those of `A`, which promises that threads can use them side by side.
unsafe impl<A: ParallelArg> ParallelArg for SystemArgs<'_, A> {}

impl<A> std::fmt::Debug for SystemArgs<'_, A> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SystemArgs").finish_non_exhaustive()
    }
}
