//! Reaching one component of any entity, from a system or a job.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::Range;

use dotwork_describe::Entity;
use dotwork_jobs::parts::{ArgState, Fence, JobArg, Mode, ParallelArg};

use super::filter::{Filter, IgnoreEnabled, IncludeDisabled, IncludePrefabs, IncludeSystems};
use super::matcher::Matcher;
use super::prepared::QueryCore;
use super::terms::{QueryData, Versions};
use crate::component::kind::{Writable, assert_not_split};
use crate::component::{Component, Info, info_of, is_tracked};
use crate::error::Error;
use crate::storage::{Column, Finder, Location, Storage, ValuePtr};
use crate::world::World;

mod sealed {
    use super::{Component, Writable};

    /// This must be implemented for no more types than `LookupTerm` is. Otherwise a user could
    /// implement that for a reference to their own type, and reach a component that the lookup
    /// never declared.
    pub trait Sealed {}
    impl<T: Component> Sealed for &T {}
    impl<T: Component<Kind: Writable>> Sealed for &mut T {}
}

/// What a [`Lookup`] is for: `&T` or `&mut T` of a component. Nothing else can be one:
///
/// ```compile_fail,E0277
/// # use dotwork_ecs::*;
/// struct Mask;
/// impl QueryData for &Mask {
///     type Terms = ();
/// }
/// impl parts::LookupTerm for &Mask {
///     type Component = Static;
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be looked up",
    note = "write `Lookup<&T>` or `Lookup<&mut T>` for one component; a `Query` has `get` for more"
)]
pub trait LookupTerm: QueryData + sealed::Sealed {
    /// The `T`.
    type Component: Component;
}

impl<T: Component> LookupTerm for &T {
    type Component = T;
}

impl<T: Component<Kind: Writable>> LookupTerm for &mut T {
    type Component = T;
}

/// Gives one component of any entity, by its handle.
///
/// It sees disabled components, prefabs and disabled entities too. The filter `F` narrows it by
/// archetype alone, which lets a system look up a type that one of its queries writes elsewhere.
/// To use it in a job, pass [`read`](Self::read) or [`write`](Self::write) as an argument.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Place(f32);
/// #[derive(Component)]
/// struct Follows(Entity);
///
/// fn follow(mut followers: Query<(&mut Place, &Follows)>, leaders: Lookup<&Place, Without<Follows>>) {
///     followers.job().with(leaders.read()).schedule_parallel(|(place, follows), leaders| {
///         if let Some(leader) = leaders.try_get(follows.0) {
///             place.0 = leader.0 - 1.0;
///         }
///     });
/// }
///
/// let mut world = World::new();
/// let leader = world.spawn(Place(5.0));
/// let dog = world.spawn((Place(0.0), Follows(leader)));
/// world.run(follow)?;
/// assert_eq!(world.get::<Place>(dog)?.0, 4.0);
/// # Ok::<(), Failure>(())
/// ```
pub struct Lookup<'w, D: LookupTerm, F: Filter = ()> {
    finder: Finder<'w>,
    /// `None` covers all archetypes.
    filter: Option<&'w Matcher>,
    versions: Versions,
    /// `None` inside a job, which has waited already.
    home: Option<(&'w World, &'w QueryCore)>,
    /// Whether other threads may be using the same lookup.
    is_parallel: bool,
    marker: PhantomData<fn(D, F) -> (D, F)>,
}

impl<'w, D: LookupTerm, F: Filter> Lookup<'w, D, F> {
    /// # Safety
    /// `core` must describe `D` and `F`. For `'w`, nothing else on this thread may have access that
    /// conflicts with it.
    #[inline]
    #[expect(unsafe_code, reason = "turns raw columns into references")]
    pub(crate) unsafe fn new(world: &'w World, core: &'w QueryCore) -> Self {
        core.note_use(world);
        Self {
            finder: world.storage().finder(info_of::<D::Component>()),
            filter: is_filter::<F>().then(|| core.matcher(world)),
            versions: Versions { now: world.version(), since: world.running.since },
            home: Some((world, core)),
            is_parallel: false,
            marker: PhantomData,
        }
    }

    #[inline(always)]
    fn column_of(&self, entity: Entity) -> Option<(&'w Column, usize)> {
        let (chunk, row) = self.finder.storage.find(entity)?;
        if self.filter.is_some_and(|matcher| !matcher.contains(chunk.archetype)) {
            return None;
        }
        Some((chunk.column(self.finder.info)?, row))
    }

    #[inline(always)]
    fn find(&self, entity: Entity, mode: Mode) -> Option<(&'w Column, usize)> {
        self.wait(mode);
        self.column_of(entity)
    }

    #[inline(always)]
    fn place_to_read(&self, entity: Entity) -> Option<ValuePtr<D::Component>> {
        self.wait(Mode::Read);
        let archetype = |chunk| self.finder.storage.chunk(chunk).archetype;
        self.finder.find_if(entity, |chunk| {
            self.filter.is_none_or(|matcher| matcher.contains(archetype(chunk)))
        })
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "turns raw columns into references")]
    fn value_ref(&self, entity: Entity) -> Option<&D::Component> {
        // SAFETY: the row holds a value of the type. The lookup may read it, and cannot write it
        // while it is borrowed.
        Some(unsafe { self.place_to_read(entity)?.as_ref() })
    }

    #[inline(always)]
    fn wait(&self, mode: Mode) {
        if let Some((world, core)) = self.home {
            core.wait(world, mode);
        }
    }

    #[cold]
    fn lookup_error(&self, entity: Entity) -> Error {
        let Finder { storage, info, .. } = self.finder;
        match storage.find_value(entity, info) {
            Some(_) => Error::NotMatched { entity },
            None => storage.lookup_error(entity, info),
        }
    }

    /// Where an entity is, with or without the component, unless it is gone. It never waits.
    #[inline(always)]
    pub fn locate(&self, entity: Entity) -> Option<Location> {
        self.finder.storage.entities.locate(entity)
    }

    /// Whether the entity is alive and has the component. It never waits.
    #[inline]
    pub fn has(&self, entity: Entity) -> bool {
        self.column_of(entity).is_some()
    }

    /// The entity's component, if it is alive and has one. For a split component, use
    /// [`try_get_copy`](Self::try_get_copy).
    #[inline(always)]
    pub fn try_get(&self, entity: Entity) -> Option<&D::Component> {
        const { assert_not_split::<D::Component>() };
        self.value_ref(entity)
    }

    /// A copy of the entity's component, if it is alive and has one.
    #[inline(always)]
    #[expect(unsafe_code, reason = "reads raw columns")]
    pub fn try_get_copy(&self, entity: Entity) -> Option<D::Component>
    where
        D::Component: Copy,
    {
        // SAFETY: the row holds a value of the type, which the lookup may read.
        Some(unsafe { self.place_to_read(entity)?.read() })
    }

    /// A copy of the entity's component. This is how a split component is read.
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    #[inline(always)]
    pub fn get_copy(&self, entity: Entity) -> Result<D::Component, Error>
    where
        D::Component: Copy,
    {
        self.try_get_copy(entity).ok_or_else(|| self.lookup_error(entity))
    }

    /// What [`try_get`](Self::try_get) gives for each entity, in order. It loads ahead, so it is
    /// faster when the entities are many and lie all over memory.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # #[derive(Component)] struct Mass(f32);
    /// let mut world = World::new();
    /// let cargo = [world.spawn(Mass(2.0)), Entity::NULL, world.spawn(Mass(3.0))];
    /// world.run(move |masses: Lookup<&Mass>| {
    ///     assert_eq!(masses.get_each(&cargo).flatten().map(|mass| mass.0).sum::<f32>(), 5.0);
    /// })?;
    /// # Ok::<(), Failure>(())
    /// ```
    #[inline]
    pub fn get_each<'a>(
        &'a self,
        entities: &'a [Entity],
    ) -> impl ExactSizeIterator<Item = Option<&'a D::Component>> {
        const { assert_not_split::<D::Component>() };
        entities.iter().enumerate().map(move |(at, &entity)| {
            self.finder.prefetch::<D::Component>(&entities[at..]);
            self.value_ref(entity)
        })
    }

    /// The entity's component.
    ///
    /// # Errors
    /// If the entity is gone, lacks it, or does not pass the filter.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Result<&D::Component, Error> {
        const { assert_not_split::<D::Component>() };
        self.value_ref(entity).ok_or_else(|| self.lookup_error(entity))
    }

    /// Whether the entity's component is switched on.
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    #[inline]
    pub fn is_enabled(&self, entity: Entity) -> Result<bool, Error> {
        let (column, row) =
            self.find(entity, Mode::Read).ok_or_else(|| self.lookup_error(entity))?;
        Ok(column.is_enabled(row))
    }

    /// Whether the entity's component was written since the system last ran. Unless the type is
    /// `tracked`, a write to any entity of its chunk counts.
    #[inline]
    pub fn did_change(&self, entity: Entity) -> bool {
        let found = self.find(entity, Mode::Read);
        found.is_some_and(|(column, row)| {
            let changes = column.changes().filter(|_| is_tracked::<D::Component>());
            let is_new = |version| version > self.versions.since;
            is_new(column.version()) && changes.is_none_or(|changes| is_new(changes.get(row)))
        })
    }

    /// The argument that lets a job read through this lookup. The job gets a `Lookup<&T>`.
    ///
    /// # Panics
    /// Inside a job, which cannot pass its lookup on.
    #[track_caller]
    pub fn read(&self) -> LookupView<'_, &'static D::Component, true, F> {
        self.view(Mode::Read)
    }

    #[track_caller]
    fn view<E, const PARALLEL: bool>(&self, mode: Mode) -> LookupView<'_, E, PARALLEL, F> {
        let (world, core) = self.home.expect("a job cannot pass its lookup on to another job");
        let filter = self.filter.map(std::ptr::from_ref);
        let state = LookupState {
            storage: self.finder.storage,
            info: self.finder.info,
            filter,
            versions: self.versions,
            term: PhantomData,
        };
        LookupView { world, core, mode, state }
    }
}

impl<T: Component<Kind: Writable>, F: Filter> Lookup<'_, &mut T, F> {
    #[inline(always)]
    fn place_to_write(&mut self, entity: Entity) -> Option<ValuePtr<T>> {
        let (column, row) = self.find(entity, Mode::Write)?;
        self.stamp(column, row);
        Some(column.value(row))
    }

    #[inline(always)]
    fn stamp(&self, column: &Column, row: usize) {
        column.stamp_access(self.versions.now);
        if is_tracked::<T>() {
            match self.is_parallel {
                true => column.mark_row_shared(row, self.versions.now),
                false => column.mark_row(row, self.versions.now),
            }
        }
    }

    /// The entity's component, if it is alive and has one. Stamps it as changed.
    #[inline(always)]
    #[expect(unsafe_code, reason = "turns raw columns into references")]
    pub fn try_get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        const { assert_not_split::<T>() };
        // SAFETY: the row holds a `T`, and the exclusively borrowed lookup may write it.
        Some(unsafe { &mut *self.place_to_write(entity)?.as_ptr() })
    }

    /// The entity's component. Stamps it as changed.
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    #[inline(always)]
    #[expect(unsafe_code, reason = "turns raw columns into references")]
    pub fn get_mut(&mut self, entity: Entity) -> Result<&mut T, Error> {
        const { assert_not_split::<T>() };
        let place = self.place_to_write(entity).ok_or_else(|| self.lookup_error(entity))?;
        // SAFETY: the row holds a `T`, and the exclusively borrowed lookup may write it.
        Ok(unsafe { &mut *place.as_ptr() })
    }

    /// Replaces the entity's component, and stamps it as changed. This is how a split
    /// component is written.
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    #[inline(always)]
    #[expect(unsafe_code, reason = "writes raw columns")]
    pub fn set(&mut self, entity: Entity, value: T) -> Result<(), Error> {
        let place = self.place_to_write(entity).ok_or_else(|| self.lookup_error(entity))?;
        // SAFETY: the row holds a `T`, and the exclusively borrowed lookup may write it.
        unsafe { place.set(value) };
        Ok(())
    }

    /// Switches the entity's component on or off.
    ///
    /// # Errors
    /// As for [`get`](Self::get), or if the type is not enableable.
    #[inline]
    pub fn set_enabled(&mut self, entity: Entity, enabled: bool) -> Result<(), Error> {
        let (column, row) =
            self.find(entity, Mode::Write).ok_or_else(|| self.lookup_error(entity))?;
        let not_enableable = || Error::NotEnableable { component: column.info.public() };
        column.disabled.as_ref().ok_or_else(not_enableable)?.set_shared(row, !enabled);
        self.stamp(column, row);
        Ok(())
    }

    /// The argument that lets a serial job write through this lookup. The job gets a
    /// `Lookup<&mut T>`.
    #[track_caller]
    pub fn write(&mut self) -> LookupView<'_, &'static mut T, false, F> {
        self.view(Mode::Write)
    }

    /// Like [`write`](Self::write), for a parallel job.
    ///
    /// # Safety
    /// If one call of the job's code takes an entity's value for writing, no call that may run at
    /// the same time takes that value at all. Switching bits is always allowed. The results are
    /// repeatable only if no call looks at what another one changes.
    #[track_caller]
    #[expect(unsafe_code, reason = "turns raw columns into references")]
    pub unsafe fn write_parallel(&mut self) -> LookupView<'_, &'static mut T, true, F> {
        self.view(Mode::Write)
    }
}

/// What a lookup's query has besides the lookup's own filter.
pub(crate) type AnyEntity = (IgnoreEnabled, IncludePrefabs, IncludeDisabled, IncludeSystems);

/// Whether `F` narrows a lookup. The compiler turns this into a constant.
#[inline(always)]
fn is_filter<F: Filter>() -> bool {
    TypeId::of::<F>() != TypeId::of::<()>()
}

/// A [`Lookup`] as the argument of a job.
pub struct LookupView<'a, D, const PARALLEL: bool = true, F = ()> {
    world: &'a World,
    core: &'a QueryCore,
    mode: Mode,
    state: LookupState<D, PARALLEL, F>,
}

/// What a job's loop needs of a lookup. The references really last only as long as the part.
pub struct LookupPart {
    finder: Finder<'static>,
    filter: Option<&'static Matcher>,
    versions: Versions,
}

pub struct LookupState<D, const PARALLEL: bool, F> {
    storage: *const Storage,
    info: &'static Info,
    filter: Option<*const Matcher>,
    versions: Versions,
    term: PhantomData<fn(D, F) -> (D, F)>,
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: the pointers lead to tables that only a structural change writes, and the job's claim on
// the structure's fence rules that out. Components are `Send` and `Sync`.
unsafe impl<D, const PARALLEL: bool, F> Send for LookupState<D, PARALLEL, F> {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: `&LookupState` only allows copying the pointers, which any thread may do because it is
// `Send`.
unsafe impl<D, const PARALLEL: bool, F> Sync for LookupState<D, PARALLEL, F> {}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: it declares the type's fence, and the one that keeps the storage as it is.
unsafe impl<D: LookupTerm + 'static, const PARALLEL: bool, F: Filter> JobArg
    for LookupView<'_, D, PARALLEL, F>
{
    type State = LookupState<D, PARALLEL, F>;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        self.core.fences(self.world, |fence, mode| {
            self.world.jobs.release_if_claimed(fence, mode.min(self.mode));
            visit(fence, mode.min(self.mode));
        });
        self.world.declare_common_fences(visit);
    }

    fn state(&mut self) -> Self::State {
        LookupState { ..self.state }
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: such a view comes from `read`, whose items only read, or from `write_parallel`, whose
// caller guarantees that threads use different entities.
unsafe impl<D: LookupTerm + 'static, F: Filter> ParallelArg for LookupView<'_, D, true, F> {}

#[expect(unsafe_code, reason = "turns raw columns into references")]
impl<D: LookupTerm + 'static, const PARALLEL: bool, F: Filter> ArgState
    for LookupState<D, PARALLEL, F>
{
    type Part = LookupPart;
    type Item<'a> = Lookup<'a, D>;
    const KEYED: bool = false;

    #[inline(always)]
    unsafe fn open(&self, _: usize, _: Range<usize>) -> LookupPart {
        // SAFETY: the job holds the declared fences for as long as it has the part, so the world
        // and its matchers are there. `item` lends them for no longer than that.
        let (storage, filter) = unsafe { (&*self.storage, self.filter.map(|matcher| &*matcher)) };
        LookupPart { finder: storage.finder(self.info), filter, versions: self.versions }
    }

    #[inline(always)]
    unsafe fn item(part: &mut LookupPart, _: usize) -> Lookup<'_, D> {
        let LookupPart { finder, filter, versions } = *part;
        // With no filter, its code would still take registers from the job's loop.
        let filter = if is_filter::<F>() { filter } else { None };
        Lookup { finder, filter, versions, home: None, is_parallel: PARALLEL, marker: PhantomData }
    }
}

impl<D: LookupTerm, F: Filter> std::fmt::Debug for Lookup<'_, D, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Lookup")
            .field("component", &info_of::<D::Component>())
            .finish_non_exhaustive()
    }
}

impl<D, const PARALLEL: bool, F> std::fmt::Debug for LookupView<'_, D, PARALLEL, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LookupView").field("mode", &self.mode).finish_non_exhaustive()
    }
}
