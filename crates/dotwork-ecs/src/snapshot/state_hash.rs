//! One number for the state of a world.

use dotwork_describe::StateHasher;
use hashbrown::hash_map::Entry;

use crate::component::StorageKind;
use crate::error::Error;
use crate::storage::{Chunk, Column, SharedValue};
use crate::util::HashMap;
use crate::world::World;

impl World {
    /// A hash of every entity's handle, location, values and enabled bits, of the handles that
    /// later entities will get, of which resources exist and their values, and of the state and
    /// switches of systems. It is the same for any thread count, SIMD level and platform.
    ///
    /// Time, rates, change versions, waiting commands and whatever is left out add nothing, and nor
    /// does the system that calls it.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// # #[derive(Component)] struct Gold(u32);
    /// let (mut ours, mut theirs) = (World::new(), World::new());
    /// ours.spawn(Gold(5));
    /// let chest = theirs.spawn(Gold(5));
    /// assert_eq!(ours.state_hash()?, theirs.state_hash()?);
    /// theirs.set(chest, Gold(6))?;
    /// assert_ne!(ours.state_hash()?, theirs.state_hash()?);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If a field has no description, or a resource is borrowed for writing.
    pub fn state_hash(&self) -> Result<u64, Error> {
        self.complete_jobs();
        let (storage, mut hasher) = (self.storage(), StateHasher::new());
        let archetypes = storage.occupied_archetypes();
        let mut digests = HashMap::default();
        for chunk in archetypes.iter().flat_map(|of| &of.chunks).map(|&id| storage.chunk(id)) {
            let columns = chunk.columns.iter().filter(|column| !column.info.options.left_out);
            hasher.write_u64(chunk.len() as u64);
            hasher.write_u64(columns.clone().count() as u64);
            hasher.values(chunk.entities());
            for column in columns {
                hash_column(chunk, column, &mut digests, &mut hasher)?;
            }
        }
        hasher.write_u64(storage.entities.slot_count() as u64);
        storage.entities.free_list().for_each(|entity| hasher.value(&entity));
        self.resources.hash_state(&mut hasher)?;
        self.systems.hash_state(&mut hasher)?;
        Ok(hasher.finish())
    }
}

/// `digests` has the hash of each shared value so far, which any number of chunks may have.
#[expect(unsafe_code, reason = "reads raw columns")]
fn hash_column<'a>(
    chunk: &Chunk,
    column: &'a Column,
    digests: &mut HashMap<&'a SharedValue, u64>,
    hasher: &mut StateHasher,
) -> Result<(), Error> {
    let info = column.info;
    hasher.write_u64(info.name().len() as u64);
    hasher.write(info.name().as_bytes());
    let count = if info.kind == StorageKind::Row { chunk.len() } else { 1 };
    let add_values = |hasher: &mut StateHasher| {
        // SAFETY: the column has this many values, and all jobs have ended.
        unsafe { column.lend(0..count, |values| info.values.hash_state(values, count, hasher)) };
        let opaque =
            |field: &_| Error::Opaque { component: info.public(), reason: format!("{field}") };
        hasher.opaque().map(opaque).map_or(Ok(()), Err)
    };
    match column.shared.as_deref().map(|value| digests.entry(value)) {
        None => add_values(hasher)?,
        Some(Entry::Occupied(digest)) => hasher.write_u64(*digest.get()),
        Some(Entry::Vacant(digest)) => {
            let mut own = StateHasher::new();
            add_values(&mut own)?;
            hasher.write_u64(*digest.insert(own.finish()));
        }
    }
    if let Some(disabled) = column.disabled.as_ref().map(|bits| bits.load()) {
        hasher.write_u64(disabled.len() as u64);
        disabled.iter().for_each(|row| hasher.value(&(row as u16)));
    }
    Ok(())
}
