//! Refusing entities that cannot fit, before any of them is made.

use dotwork_describe::Entity;

use super::Storage;
use super::archetype::ArchetypeId;
use super::entities::MAX_CHUNKS;
use crate::error::Error;

pub(super) const TOO_MANY_ENTITIES: &str = "a world holds at most 2^31 entities";
pub(super) const TOO_MANY_CHUNKS: &str = "a world has at most 2^23 chunks";
pub(super) const NO_MEMORY: &str = "there is not enough memory for their handles";

#[cold]
pub(super) fn no_room(entities: usize, reason: &'static str) -> ! {
    panic!("{}", Error::NoRoom { entities, reason })
}

impl Storage {
    /// Reserves handles, here and in `out`, for `count` entities of each of `archetypes`.
    ///
    /// A batch that passes this check may still run out of chunks, if other archetypes have used
    /// most of them.
    #[inline]
    pub fn reserve_entities(
        &mut self,
        mut archetypes: impl ExactSizeIterator<Item = ArchetypeId>,
        count: usize,
        out: &mut Vec<Entity>,
    ) -> Result<(), Error> {
        let entities = count.saturating_mul(archetypes.len());
        let overflows = |of| {
            let archetype = self.archetype(of);
            count > archetype.rows.saturating_mul(MAX_CHUNKS) - self.population(of)
        };
        let reserved = match self.entities.can_create(entities) {
            false => Err(TOO_MANY_ENTITIES),
            true if archetypes.any(overflows) => Err(TOO_MANY_CHUNKS),
            true => out.try_reserve(entities).or(Err(NO_MEMORY)),
        };
        (reserved.and_then(|()| self.entities.try_reserve(entities)))
            .map_err(|reason| Error::NoRoom { entities, reason })
    }

    /// Panics unless this many whole chunks, with `entities` among them, can be stored.
    pub(super) fn check_room_for_chunks(&self, chunks: usize, entities: usize) {
        if chunks > MAX_CHUNKS - self.chunks.len() + self.vacant_chunks.len() {
            no_room(entities, TOO_MANY_CHUNKS);
        }
    }
}

/// The real limits take 16 GiB to reach, so these tests run against low ones.
#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::super::entities::MAX_SLOTS;
    use super::*;
    use crate::{Component, World};

    #[derive(Component, Clone, Copy)]
    struct Number(u32);
    #[derive(Component, Clone, Copy)]
    #[component(chunk_rows = 1)]
    struct Alone;

    #[track_caller]
    fn assert_refused<R>(world: &mut World, reason: &str, code: impl FnOnce(&mut World) -> R) {
        let payload = catch_unwind(AssertUnwindSafe(|| code(world))).err().expect("a refusal");
        assert!(payload.downcast::<String>().unwrap().contains(reason));
        world.check_invariants();
    }

    #[test]
    fn an_endless_batch_fills_the_world_to_its_last_entity_and_leaves_it_whole() {
        for others in [0, 1, MAX_SLOTS % 512, MAX_SLOTS - 3] {
            let mut world = World::new();
            world.spawn_batch((0..others).map(|_| ()));
            let endless = std::iter::from_fn(|| Some(Number(1)));
            assert_refused(&mut world, TOO_MANY_ENTITIES, |world| world.spawn_batch(endless));
            assert_eq!(world.entity_count(), MAX_SLOTS);
        }
    }

    #[test]
    fn a_full_world_takes_as_many_entities_as_it_has_lost() {
        let mut world = World::new();
        let all = world.spawn_batch((0..MAX_SLOTS).map(|_| Number(1)));
        assert_refused(&mut world, TOO_MANY_ENTITIES, |world| world.spawn(Alone));
        world.despawn_all(&all[1..701]).unwrap();
        assert!(matches!(world.instantiate_batch(all[0], 701), Err(Error::NoRoom { .. })));
        world.instantiate_batch(all[0], 100).unwrap();
        world.spawn_batch((0..600).map(Number));
        world.check_invariants();
        assert_eq!(world.entity_count(), MAX_SLOTS);
    }

    #[test]
    fn a_move_that_does_not_fit_loses_nothing() {
        for reason in [TOO_MANY_ENTITIES, TOO_MANY_CHUNKS] {
            let (mut world, mut source) = (World::new(), World::new());
            match reason {
                TOO_MANY_CHUNKS => world.spawn_batch((1..MAX_CHUNKS).map(|_| Alone)),
                _ => world.spawn_batch((1..MAX_SLOTS).map(|_| ())),
            };
            source.spawn_batch([Alone; 2]);
            let before = [&world, &source].map(|world| world.state_hash());
            assert_refused(&mut world, reason, |world| world.move_from(&mut source));
            assert_eq!([&world, &source].map(|world| world.state_hash()), before);
            assert_refused(&mut world, reason, |world| [world.spawn(Alone), world.spawn(Alone)]);
        }
    }
}
