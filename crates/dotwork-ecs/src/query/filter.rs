//! The second type argument of a query: conditions that give no access to data.

use std::marker::PhantomData;

use super::description::{Draft, Need};
use crate::bundle::{Bundle, types_of};
use crate::util::for_tuples;

/// A condition on entities, or a tuple of conditions that must all hold.
///
/// Where a filter takes a type, it also takes a tuple of types. Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query filter",
    note = "a query is `Query<Data, Filter>`: put references in the first tuple, and `With<T>`, \
            `Without<T>` or `Changed<T>` in the second"
)]
pub trait Filter: Condition {}

#[diagnostic::do_not_recommend]
impl<F: Condition> Filter for F {}

/// What a [`Filter`] does. Other crates cannot name this, so they cannot add filters.
pub trait Condition: 'static {
    /// Whether it tests enabled bits or versions by row, so that some of a chunk's rows may not
    /// match. It only guides the choice of a loop.
    const MAY_SKIP_ROWS: bool = false;

    /// Whether it tests versions by row, and so is likely to pass only a few rows of a chunk. It too
    /// only guides the choice of a loop.
    const IS_SPARSE: bool = false;

    /// Adds the condition to a query.
    fn apply(draft: &mut Draft);
}

macro_rules! type_filters {
    ($($(#[$doc:meta])* $name:ident => |$draft:ident, $types:ident| $apply:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name<T>(PhantomData<T>);

        impl<T: Bundle> Condition for $name<T> {
            const MAY_SKIP_ROWS: bool = T::HAS_ENABLEABLE;

            fn apply($draft: &mut Draft) {
                let $types = types_of::<T>();
                $apply
            }
        }
    )*};
}

type_filters! {
    /// Each type is present and enabled.
    With => |draft, types| draft.require(Need::All, types);
    /// Each type is absent or disabled.
    Without => |draft, types| draft.require(Need::None, types);
    /// At least one of the types is present and enabled.
    AnyOf => |draft, types| draft.require(Need::Any(0), types);
    /// Each type is not in the archetype at all.
    Absent => |draft, types| draft.require(Need::Absent, types);
    /// Each type is present and switched off.
    WithDisabled => |draft, types| draft.require(Need::Disabled, types);
    /// Each type is present, whatever its bit.
    WithPresent => |draft, types| draft.require(Need::Present, types);
}

/// Passes the entities whose `T` was written since the system last ran.
///
/// That is exact if `T` has `#[component(tracked)]`. Otherwise a write to one entity lets its whole
/// *chunk* pass.
///
/// Where a tuple has several change and order filters, any one suffices. A type that the query does
/// not otherwise mention is required.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(Component)]
/// #[component(tracked)]
/// struct Health(u32);
/// #[derive(Component)]
/// struct Redraws(u32);
///
/// let mut world = World::new();
/// let orcs = world.spawn_batch((0..2).map(|_| (Health(9), Redraws(0))));
/// world.add_system(|mut bars: Query<&mut Redraws, Changed<Health>>| {
///     bars.for_each(|redraws| redraws.0 += 1);
/// })?;
/// world.update(0.1);
/// world.set(orcs[1], Health(4))?;
/// world.update(0.1);
/// assert_eq!((world.get::<Redraws>(orcs[0])?.0, world.get::<Redraws>(orcs[1])?.0), (1, 2));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Changed<T>(PhantomData<T>);

impl<T: Bundle> Condition for Changed<T> {
    const MAY_SKIP_ROWS: bool = T::HAS_ENABLEABLE || T::HAS_TRACKED;
    const IS_SPARSE: bool = T::HAS_TRACKED;

    fn apply(draft: &mut Draft) {
        draft.watch(types_of::<T>());
    }
}

/// Passes exactly the entities that gained `T` since the system last ran, or that were created with
/// it. A new value for a component that an entity has already does not count.
///
/// It works for any component. A world starts to record a type's additions when a query first names
/// this filter, and earlier ones are new only to a system's first run.
///
/// It must hold beside the other filters of a tuple, and for each type of a tuple `T`. A type that
/// the query does not otherwise mention is required.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Health(u32);
/// # #[derive(Component)] struct Burning;
/// let mut world = World::new();
/// let orc = world.spawn(Health(9));
/// world.add_system(|mut lit: Query<&mut Health, Added<Burning>>| {
///     lit.for_each(|health| health.0 -= 2);
/// })?;
/// world.add(orc, Burning)?;
/// (0..3).for_each(|_| world.update(0.1));
/// assert_eq!(world.get::<Health>(orc)?.0, 7);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Added<T>(PhantomData<T>);

impl<T: Bundle> Condition for Added<T> {
    const MAY_SKIP_ROWS: bool = true;
    const IS_SPARSE: bool = true;

    fn apply(draft: &mut Draft) {
        draft.require_added(types_of::<T>());
    }
}

macro_rules! switches {
    ($($(#[$doc:meta])* $name:ident => $($field:ident).+;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name;

        impl Condition for $name {
            fn apply(draft: &mut Draft) {
                draft.$($field).+ = true;
            }
        }
    )*};
}

/// Passes the chunks that entities entered or left since the system last ran. See [`Changed`].
#[derive(Debug)]
pub struct OrderChanged;

impl Condition for OrderChanged {
    fn apply(draft: &mut Draft) {
        draft.clauses.iter_mut().for_each(|clause| clause.changes.order = true);
    }
}

switches! {
    /// Also matches entities with the [`Prefab`](crate::Prefab) tag.
    IncludePrefabs => options.prefabs;
    /// Also matches entities with the [`Disabled`](crate::Disabled) tag.
    IncludeDisabled => options.disabled;
    /// Also matches the hidden entities of systems.
    IncludeSystems => options.systems;
    /// Matches by archetype alone, whatever the enabled bits.
    IgnoreEnabled => options.ignore_enabled;
    /// Skips entities with a member of the write group of a type that the query writes, unless
    /// the query mentions that member. A [`Changed`] filter then watches enableable members too.
    WriteGroups => options.write_groups;
}

/// The union of a tuple of filters. An entity that passes several is visited once.
///
/// A change filter or an option inside it holds for its own alternative alone.
#[derive(Debug)]
pub struct Or<T>(PhantomData<T>);

macro_rules! tuple_filter {
    () => {
        impl Condition for () {
            fn apply(_: &mut Draft) {}
        }
    };
    ($($name:ident $index:tt)+) => {
        impl<$($name: Filter),+> Condition for ($($name,)+) {
            const MAY_SKIP_ROWS: bool = $($name::MAY_SKIP_ROWS)||+;
            const IS_SPARSE: bool = $($name::IS_SPARSE)||+;

            fn apply(draft: &mut Draft) {
                $($name::apply(draft);)+
            }
        }

        impl<$($name: Filter),+> Condition for Or<($($name,)+)> {
            const MAY_SKIP_ROWS: bool = $($name::MAY_SKIP_ROWS)||+;
            const IS_SPARSE: bool = $($name::IS_SPARSE)&&+;

            fn apply(draft: &mut Draft) {
                union(draft, &[$($name::apply),+]);
            }
        }
    };
}
for_tuples!(tuple_filter);

fn union(draft: &mut Draft, alternatives: &[fn(&mut Draft)]) {
    let (common, mut all) = (std::mem::take(&mut draft.clauses), Vec::new());
    for apply in alternatives {
        let mut alternative = Draft { clauses: common.clone(), ..Draft::default() };
        apply(&mut alternative);
        alternative.clauses.iter_mut().for_each(|clause| clause.options.add(alternative.options));
        all.append(&mut alternative.clauses);
    }
    draft.clauses = all;
}
