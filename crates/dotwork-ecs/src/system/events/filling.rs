//! Replacing the contents of all buffers of one type, at a cost that follows what they hold.

use dotwork_describe::Entity;
use dotwork_jobs::parts::Mode;

use crate::component::{Buffer, BufferElement, info_of};
use crate::query::{Changed, IgnoreEnabled, IncludeDisabled, IncludePrefabs, Or, OrderChanged};
use crate::world::World;

/// Remembers which buffers are not empty. It is only a cache, and a restore starts it afresh.
#[derive(Default)]
pub(super) struct Filler {
    /// The entities whose buffers the last filling gave events.
    holders: Vec<Entity>,
    /// A buffer that has not changed since this version is empty, or is among the holders.
    seen: u64,
    /// How often the world had been restored by then.
    restores: u64,
}

impl Filler {
    /// Leaves the buffers with just these events, and returns those that they had.
    pub fn fill<T: BufferElement + Copy>(
        &mut self,
        world: &mut World,
        events: impl Iterator<Item = (Entity, T)>,
    ) -> Vec<(Entity, T)> {
        self.find_new_holders::<T>(world);
        let mut before = Vec::new();
        for entity in self.holders.drain(..) {
            if let Some(buffer) = buffer_without_stamp::<T>(world, entity) {
                before.extend(buffer.iter().map(|&event| (entity, event)));
                buffer.clear();
            }
        }
        for (entity, event) in events {
            if let Some(buffer) = buffer_without_stamp(world, entity) {
                self.holders.extend(buffer.is_empty().then_some(entity));
                buffer.push(event);
            }
        }
        before
    }

    /// An instance starts with a copy of its source's events, and any code may write a buffer.
    fn find_new_holders<T: BufferElement>(&mut self, world: &mut World) {
        type Anywhere = (IgnoreEnabled, IncludeDisabled, IncludePrefabs);
        let since = if self.restores == world.systems.restores { self.seen } else { 0 };
        // Later writes may be stamped with the present version, so it does not count as seen.
        (self.seen, self.restores) = (world.version - 1, world.systems.restores);
        let mut changed = world
            .query_filtered::<&Buffer<T>, (Or<(Changed<Buffer<T>>, OrderChanged)>, Anywhere)>();
        changed.changed_since(since);
        for chunk in changed.chunks() {
            let rows = chunk.entities.iter().zip(chunk.columns);
            self.holders.extend(rows.filter(|row| !row.1.is_empty()).map(|row| *row.0));
        }
    }
}

/// An entity's buffer, for a write that snapshots notice and change filters do not.
#[expect(unsafe_code, reason = "writes a component without changing its version")]
fn buffer_without_stamp<T: BufferElement>(
    world: &mut World,
    entity: Entity,
) -> Option<&mut Buffer<T>> {
    let info = info_of::<Buffer<T>>();
    world.jobs.wait_for_type(info, Mode::Write);
    let (column, row) = world.storage().find_value(entity, info)?;
    column.stamp(column.version());
    // SAFETY: the row holds a `Buffer<T>`, the jobs that use that type have ended, and the world is
    // borrowed exclusively for as long as the result.
    Some(unsafe { &mut *column.at(row).cast() })
}
