//! Resources and singletons as the arguments of jobs.
//!
//! The job gets a pointer to the value, and declares the fence of its type. The world waits on that
//! fence before it lends, replaces or drops the value. A parameter that the system already holds does
//! not wait again, so that dereferencing it costs nothing. That is sound while both only read, and it
//! is why a parameter that writes must be given up, for a [`ForJobs`], before a job can have it.

use std::cell::RefMut;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use dotwork_jobs::parts::{ArgState, Fence, JobArg, Mode, ParallelArg};

use crate::component::kind::Writable;
use crate::component::{Component, info_of};
use crate::query::{Filter, Single};
use crate::util::short_name;
use crate::world::{Res, ResMut, World};

/// A writable resource or singleton that its system has handed over to jobs.
///
/// It comes from [`ResMut::for_jobs`] or [`Single::for_jobs`]. As the argument `&mut value` it gives
/// a serial job a `&mut T`, and as `&value` it gives any job a `&T`. A [`Res`] or a `Single<&T>`
/// needs no handing over: `&res` is an argument already.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Crop(usize);
/// struct Prices(Vec<u32>);
/// struct Takings(u32);
///
/// fn sell(mut crops: Query<&Crop>, prices: Res<Prices>, takings: ResMut<Takings>) {
///     let mut takings = takings.for_jobs();
///     crops.job().with((&prices, &mut takings)).schedule(|crop, (prices, takings)| {
///         takings.0 += prices.0[crop.0];
///     });
/// }
///
/// let mut world = World::new();
/// world.insert_left_out_resource(Prices(vec![3, 40]));
/// world.insert_left_out_resource(Takings(0));
/// world.spawn_batch([Crop(0), Crop(1)]);
/// world.run(sell)?;
/// assert_eq!(world.resource::<Takings>()?.0, 43);
/// # Ok::<(), Failure>(())
/// ```
#[must_use = "it does nothing until a job takes it"]
pub struct ForJobs<'w, T> {
    value: NonNull<T>,
    world: &'w World,
    fence: Arc<Fence>,
    /// Keeps a resource marked as borrowed.
    _guard: Option<RefMut<'w, T>>,
    marker: PhantomData<&'w mut T>,
}

impl<'w, T> ResMut<'w, T> {
    /// Hands the resource over to jobs, which may write it. See [`ForJobs`].
    pub fn for_jobs(self) -> ForJobs<'w, T>
    where
        T: 'static,
    {
        let Self { mut guard, hash, key } = self;
        hash.set(None);
        ForJobs {
            value: NonNull::from(&mut *guard),
            world: key.world,
            fence: key.world.jobs.fence_of_resource(key.id, short_name::<T>),
            _guard: Some(guard),
            marker: PhantomData,
        }
    }
}

impl<'w, T: Component<Kind: Writable>, F: Filter> Single<'w, &mut T, F> {
    /// Hands the singleton over to jobs, which may write it. It counts as changed whether or not
    /// they do, as for any `&mut T`. See [`ForJobs`].
    pub fn for_jobs(self) -> ForJobs<'w, T> {
        let world = self.world_of::<T>(&self);
        ForJobs {
            value: NonNull::from(self.into_inner()),
            world,
            fence: world.jobs.fence_of(info_of::<T>()),
            _guard: None,
            marker: PhantomData,
        }
    }
}

impl<T> fmt::Debug for ForJobs<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ForJobs").finish_non_exhaustive()
    }
}

/// Declares the fence of a value, and the fences that tie the job to the value's world and system.
fn declare(world: &World, fence: &Fence, mode: Mode, visit: &mut dyn FnMut(&Fence, Mode)) {
    // A job over indices looks only at the fence, which does not know of held jobs yet.
    world.jobs.release_if_claimed(fence, mode);
    visit(fence, mode);
    world.declare_common_fences(visit);
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it declares the resource's fence, which the scheduler keeps and on which the world waits
// before it writes or drops the resource. No `ResMut` or `ForJobs` can exist beside the `Res`.
unsafe impl<T: Sync + 'static> JobArg for &Res<'_, T> {
    type State = Reading<T>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        let key = self.key;
        let fence = key.world.jobs.fence_of_resource(key.id, short_name::<T>);
        declare(key.world, &fence, Mode::Read, visit);
    }

    fn state(&mut self) -> Reading<T> {
        Reading(NonNull::from(&***self))
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it declares the fence of the component's type, which the scheduler keeps, and the fence
// that keeps the storage as it is. `world_of` checks that the value is in that storage. The system's
// access check rules out a parameter that writes it.
unsafe impl<T: Component, F: Filter> JobArg for &Single<'_, &T, F> {
    type State = Reading<T>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        let world = self.world_of::<T>(self);
        declare(world, &world.jobs.fence_of(info_of::<T>()), Mode::Read, visit);
    }

    fn state(&mut self) -> Reading<T> {
        Reading(NonNull::from(***self))
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it declares the value's fence, and the one that keeps the storage as it is. A `ForJobs`
// took the place of the only reference to the value, and gives out none.
unsafe impl<T: Sync + 'static> JobArg for &ForJobs<'_, T> {
    type State = Reading<T>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        declare(self.world, &self.fence, Mode::Read, visit);
    }

    fn state(&mut self) -> Reading<T> {
        Reading(self.value)
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it declares the value's fence for writing, and the one that keeps the storage as it is. It
// borrows the `ForJobs` exclusively, which took the place of the only reference to the value.
unsafe impl<T: Send + 'static> JobArg for &mut ForJobs<'_, T> {
    type State = Writing<T>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        declare(self.world, &self.fence, Mode::Write, visit);
    }

    fn state(&mut self) -> Writing<T> {
        Writing(self.value, PhantomData)
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items only read.
unsafe impl<T: Sync + 'static> ParallelArg for &Res<'_, T> {}
#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items only read.
unsafe impl<T: Component, F: Filter> ParallelArg for &Single<'_, &T, F> {}
#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: its items only read.
unsafe impl<T: Sync + 'static> ParallelArg for &ForJobs<'_, T> {}

/// The state of a job that reads a value.
pub struct Reading<T>(NonNull<T>);

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: it stands for a `&T`, and `T` is `Sync`.
unsafe impl<T: Sync> Send for Reading<T> {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: it stands for a `&T`, and `T` is `Sync`.
unsafe impl<T: Sync> Sync for Reading<T> {}

#[expect(unsafe_code, reason = "lends a value to the job that holds its fence")]
impl<T: Sync + 'static> ArgState for Reading<T> {
    type Part = NonNull<T>;
    type Item<'a> = &'a T;
    const KEYED: bool = false;

    #[inline(always)]
    unsafe fn open(&self, _: usize, _: Range<usize>) -> NonNull<T> {
        self.0
    }

    #[inline(always)]
    unsafe fn item(value: &mut NonNull<T>, _: usize) -> &T {
        // SAFETY: the job holds the value's fence for reading, so nothing writes or drops it.
        unsafe { value.as_ref() }
    }
}

/// The state of a serial job that writes a value.
pub struct Writing<T>(NonNull<T>, PhantomData<*mut T>);

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: it stands for a `&mut T`, and `T` is `Send`.
unsafe impl<T: Send> Send for Writing<T> {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: only an open part reaches the value, and a serial job has one open at a time.
unsafe impl<T: Send> Sync for Writing<T> {}

#[expect(unsafe_code, reason = "lends a value to the job that holds its fence")]
impl<T: Send + 'static> ArgState for Writing<T> {
    type Part = NonNull<T>;
    type Item<'a> = &'a mut T;
    const KEYED: bool = false;

    #[inline(always)]
    unsafe fn open(&self, _: usize, _: Range<usize>) -> NonNull<T> {
        self.0
    }

    #[inline(always)]
    unsafe fn item(value: &mut NonNull<T>, _: usize) -> &mut T {
        // SAFETY: the job holds the value's fence for writing, and has one part open at a time. The
        // item borrows that part, so there is one item at a time.
        unsafe { value.as_mut() }
    }
}
