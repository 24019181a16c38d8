//! Looking through a world by hand: its entities, its chunks and its shared values.

use std::sync::Arc;
use std::{fmt, ptr};

use dotwork_describe::{Entity, Value};
use dotwork_jobs::parts::Mode;

use super::World;
use crate::component::kind::{self, Kind};
use crate::component::{Component, ComponentType, Info, OfSystem, StorageKind, info_of};
use crate::error::Error;
use crate::storage::{Chunk, Column, Location, RowMask, SharedValue, Stamps};
use crate::util::HashSet;

/// One chunk of a world, for reading. Two are equal if they are the same chunk.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Mass(f32);
/// let mut world = World::new();
/// let rocks = world.spawn_batch((0..600).map(|_| Mass(2.0)));
/// let sizes: Vec<_> = world.chunks().map(|chunk| chunk.entities().len()).collect();
/// assert_eq!(sizes, [512, 88]);
/// assert_eq!(world.chunk_of(rocks[599])?.get::<Mass>().unwrap()[87].0, 2.0);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct ChunkRef<'w> {
    pub(crate) world: &'w World,
    pub(crate) chunk: &'w Chunk,
}

impl<'w> ChunkRef<'w> {
    /// The handles of its entities, by row. There is at least one.
    pub fn entities(self) -> &'w [Entity] {
        self.chunk.entities()
    }

    /// The most entities that it can hold.
    pub fn capacity(self) -> usize {
        self.world.storage().archetype(self.chunk.archetype).rows
    }

    /// The types of its archetype, by name.
    pub fn types(self) -> impl Iterator<Item = ComponentType> + 'w {
        let types = self.chunk.columns.iter().map(|column| column.info);
        types.filter(|info| !info.is_hidden()).map(Info::public)
    }

    /// Whether its entities were destroyed, and only their cleanup components remain.
    pub fn is_remnant(self) -> bool {
        self.world.storage().archetype(self.chunk.archetype).is_remnant
    }

    /// Its values of `T`: a slice, a slice per field of a split component, or the one value of a
    /// shared or chunk component.
    #[expect(unsafe_code, reason = "turns raw columns into references")]
    pub fn get<T: Component>(self) -> Option<<T::Kind as Kind<T>>::Column<'w>> {
        let column = self.column(info_of::<T>())?;
        // SAFETY: the column has this many values, which no job writes while the world is borrowed.
        Some(unsafe { T::Kind::column(column.data().cast(), self.count(column)) })
    }

    /// Its values of any type, as trees that print as JSON: one for each entity, or the one value
    /// of a shared or chunk component.
    ///
    /// # Errors
    /// If the chunk lacks the type, or a field has no description.
    #[expect(unsafe_code, reason = "turns raw columns into references")]
    pub fn values(self, component: ComponentType) -> Result<Vec<Value>, Error> {
        let missing = || Error::Missing { entity: self.entities()[0], component };
        let column = self.column(component.0).ok_or_else(missing)?;
        let (count, of) = (self.count(column), &column.info.values);
        // SAFETY: the column has this many values, `column` has waited for their writers, and no
        // new job can be scheduled while the world is borrowed.
        let values = unsafe { column.lend(0..count, |values| of.to_trees(values, count)) };
        values.map_err(|error| Error::Opaque { component, reason: error.to_string() })
    }

    /// The rows in which the type is switched on: all, if it is not enableable.
    pub fn enabled_rows(self, component: ComponentType) -> Option<RowMask> {
        let disabled = self.column(component.0)?.disabled.as_ref().map(|bits| bits.load());
        Some(RowMask::first(self.chunk.len()).minus(disabled.unwrap_or_default()))
    }

    /// The [`World::version`] at which the type was last written here.
    pub fn change_version(self, component: ComponentType) -> Option<u64> {
        self.column(component.0).map(Column::version)
    }

    /// The [`World::version`] at which entities last entered or left, or the archetype changed.
    pub fn order_version(self) -> u64 {
        self.chunk.order_version
    }

    /// A small number that no other chunk of the world has just now, to index a cache by. It is
    /// used again once the chunk is gone, and may differ between two runs.
    pub fn slot(self) -> usize {
        self.chunk.id.0 as usize
    }

    /// An id for its value of a shared type. Two chunks have the same id exactly if their values
    /// are equal. It is valid while the world is borrowed, and may differ between two runs.
    pub fn shared_id(self, component: ComponentType) -> Option<usize> {
        Some(Arc::as_ptr(self.column(component.0)?.shared.as_ref()?).addr())
    }

    /// A number that rises whenever this [slot](Self::slot) may have other values or enabled bits
    /// of the type, or other rows. Unlike a version it never rewinds, tells any two writes apart,
    /// and may differ between two runs. It waits for the jobs that write the type.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # #[derive(Component)] struct Mass(f32);
    /// let (mut world, mass) = (World::new(), ComponentType::of::<Mass>());
    /// let rock = world.spawn(Mass(2.0));
    /// let uploaded = world.chunk_of(rock)?.write_stamp(mass);
    /// assert_eq!(world.chunk_of(rock)?.write_stamp(mass), uploaded);
    /// world.set(rock, Mass(3.0))?;
    /// assert!(world.chunk_of(rock)?.write_stamp(mass) > uploaded);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn write_stamp(self, component: ComponentType) -> Option<u64> {
        Some(self.column(component.0)?.write_stamp(&mut Stamps::few()).max(self.row_stamp()))
    }

    /// Like [`write_stamp`](Self::write_stamp), for the slot's entities, types and shared values.
    pub fn row_stamp(self) -> u64 {
        self.chunk.row_stamp(&mut Stamps::few())
    }

    pub(super) fn column(self, info: &Info) -> Option<&'w Column> {
        self.world.jobs.wait_for_type(info, Mode::Read);
        self.chunk.column(info)
    }

    pub(super) fn count(self, column: &Column) -> usize {
        if column.info.kind == StorageKind::Row { self.chunk.len() } else { 1 }
    }
}

impl PartialEq for ChunkRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.chunk, other.chunk)
    }
}

impl Eq for ChunkRef<'_> {}

impl fmt::Debug for ChunkRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Chunk({} of {:?})", self.chunk.len(), self.types().collect::<Vec<_>>())
    }
}

impl World {
    /// The entities of [`chunks`](Self::chunks), in order.
    pub fn entities(&self) -> impl Iterator<Item = Entity> + '_ {
        self.chunks().flat_map(ChunkRef::entities).copied()
    }

    /// All chunks but those of systems' entities, in the order that queries visit them.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkRef<'_>> {
        let archetypes = self.storage().occupied_archetypes().into_iter();
        let shown = archetypes.filter(|archetype| !archetype.has(info_of::<OfSystem>()));
        let chunks = shown.flat_map(|archetype| &archetype.chunks);
        chunks.map(|&id| ChunkRef { world: self, chunk: self.storage().chunk(id) })
    }

    /// Where an entity is, unless it is gone.
    #[inline]
    pub fn locate(&self, entity: Entity) -> Option<Location> {
        self.storage().entities.locate(entity)
    }

    /// The chunk that an entity is in.
    ///
    /// # Errors
    /// If the entity is gone.
    pub fn chunk_of(&self, entity: Entity) -> Result<ChunkRef<'_>, Error> {
        let (chunk, _) = self.storage().find(entity).ok_or_else(|| Error::gone(entity, None))?;
        Ok(ChunkRef { world: self, chunk })
    }

    /// The distinct values of a shared type: the default, used or not, and then those in use, in
    /// the order of their first chunks.
    pub fn shared_values<T>(&self) -> Vec<T>
    where
        T: Component<Kind = kind::Shared> + Clone + Default + PartialEq,
    {
        let (storage, mut seen, mut values) =
            (self.storage(), HashSet::default(), vec![T::default()]);
        let archetypes = storage.occupied_archetypes().into_iter();
        for &id in archetypes.filter(|of| of.has(info_of::<T>())).flat_map(|of| &of.chunks) {
            let value = ChunkRef { world: self, chunk: storage.chunk(id) }.get::<T>();
            let is_new = |value: &&T| seen.insert(ptr::from_ref(*value)) && **value != values[0];
            let value = value.filter(is_new).cloned();
            values.extend(value);
        }
        values
    }

    /// Like [`type_order_version`](Self::type_order_version), for the chunks with one shared value.
    /// It is 0 while no entity has that value.
    pub fn shared_order_version<T: Component<Kind = kind::Shared>>(&self, value: T) -> u64 {
        let stored = self.storage().shared.find(&SharedValue::new(value));
        stored.map_or(0, |stored| stored.order.load(std::sync::atomic::Ordering::Relaxed))
    }
}
