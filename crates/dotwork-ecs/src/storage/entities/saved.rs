//! A snapshot's copy of the entity table, which is compared and copied a page at a time.

use std::cell::Cell;

use dotwork_describe::Entity;

use super::{END_OF_LIST, Entities, EntitySlot, FREE, Location, PAGE};
use crate::component::MAX_ENTITIES;
use crate::storage::copier::Copier;
use crate::storage::stamps::UNSTAMPED;

const RETIRED: EntitySlot = EntitySlot { generation: FREE, link: END_OF_LIST };

#[derive(Debug, Default)]
pub(crate) struct SavedEntities {
    table: Entities,
    stamps: Vec<Cell<u64>>,
}

impl SavedEntities {
    /// The handles that will be reused, in order, and the indices that never will.
    pub fn unused_slots(&self) -> (Vec<Entity>, Vec<u32>) {
        let retired = (0..).zip(&self.table.slots).filter(|(_, slot)| slot.generation == FREE);
        (self.table.free_list().collect(), retired.map(|(index, _)| index).collect())
    }

    /// The table in which each index is live, free or retired.
    pub fn assemble(
        live: impl Iterator<Item = (Entity, Location)> + Clone,
        free: &[Entity],
        retired: &[u32],
    ) -> Result<Self, String> {
        let count = live.clone().count();
        let total = count + free.len() + retired.len();
        if total > MAX_ENTITIES as usize {
            return Err(format!("it has more than {MAX_ENTITIES} entities"));
        }
        // No used slot has the generation 0.
        let mut slots = vec![EntitySlot { generation: 0, link: 0 }; total];
        let mut place = |entity: Entity, slot| match slots.get_mut(entity.index() as usize) {
            Some(unused) if unused.generation == 0 && entity.generation() != 0 => {
                *unused = slot;
                Ok(())
            }
            _ => Err(format!("the handle {entity} is repeated or out of range")),
        };
        for (entity, at) in live {
            place(entity, EntitySlot { generation: entity.generation(), link: at.0 })?;
        }
        let mut first_free = END_OF_LIST;
        for &entity in free.iter().rev() {
            place(entity, EntitySlot { generation: entity.generation() | FREE, link: first_free })?;
            first_free = entity.index();
        }
        for &index in retired {
            place(Entity::from_parts(index, Entity::MAX_GENERATION), RETIRED)?;
        }
        Ok(Self {
            table: Entities { slots, first_free, live: count, stamps: Vec::new() },
            stamps: vec![Cell::new(UNSTAMPED); total.div_ceil(PAGE)],
        })
    }
}

impl Entities {
    /// Brings `saved` up to date. Nothing may use it until `copier` is dropped.
    pub fn save(&mut self, saved: &mut SavedEntities, copier: &mut Copier) {
        saved.table.take_size_of(self);
        saved.stamps.resize(self.slots.len().div_ceil(PAGE), Cell::new(UNSTAMPED));
        self.stamps.resize(saved.stamps.len(), UNSTAMPED);
        for (page, (stamp, copy)) in self.stamps.iter_mut().zip(&saved.stamps).enumerate() {
            if *stamp == UNSTAMPED {
                *stamp = copier.stamps.fresh();
            }
            if copy.replace(*stamp) != *stamp {
                copy_page(page, &self.slots, &mut saved.table.slots, copier);
            }
        }
    }

    /// Makes the table equal to `saved`. Nothing may use it until `copier` is dropped.
    pub fn restore(&mut self, saved: &SavedEntities, copier: &mut Copier) {
        self.take_size_of(&saved.table);
        self.stamps.resize(saved.stamps.len(), UNSTAMPED);
        for (page, (stamp, copy)) in self.stamps.iter_mut().zip(&saved.stamps).enumerate() {
            if *stamp == UNSTAMPED || *stamp != copy.get() {
                copy_page(page, &saved.table.slots, &mut self.slots, copier);
                *stamp = copier.stamps.fresh();
                copy.set(*stamp);
            }
        }
    }

    fn take_size_of(&mut self, other: &Self) {
        if other.slots.len() > self.slots.capacity() {
            self.grow(other.slots.len());
        }
        self.slots.resize(other.slots.len(), RETIRED);
        (self.first_free, self.live) = (other.first_free, other.live);
    }
}

#[expect(unsafe_code, reason = "copies with non-temporal stores")]
fn copy_page(page: usize, from: &[EntitySlot], to: &mut [EntitySlot], copier: &mut Copier) {
    let slots = page * PAGE..from.len().min((page + 1) * PAGE);
    let (from, to) = (&from[slots.clone()], &mut to[slots]);
    // SAFETY: they are distinct and equally long. Each page is copied once, and then left alone.
    unsafe { copier.copy(from.as_ptr(), to.as_mut_ptr(), to.len()) }
}
