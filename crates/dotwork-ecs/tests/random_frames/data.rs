//! The components of a random world.

use dotwork_ecs::*;
use dotwork_math::Random;

/// A component that is one number.
pub trait Number: Component<Kind = kind::Plain> {
    fn get(&self) -> u64;
    /// Changes the number so that the order of the changes shows.
    fn stir(&mut self, with: u64);
}

pub fn mix(first: u64, second: u64) -> u64 {
    let product =
        (first ^ second.rotate_left(23)).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

macro_rules! numbers {
    ($($(#[$option:meta])* $name:ident)*) => {$(
        #[derive(Component, Clone, Copy, Default)]
        $(#[$option])*
        pub struct $name(pub u64);

        impl Number for $name {
            fn get(&self) -> u64 {
                self.0
            }

            fn stir(&mut self, with: u64) {
                self.0 = mix(self.0, with);
            }
        }
    )*};
}

numbers!(A B C #[component(enableable)] Lit);

#[derive(Component, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[component(shared)]
pub struct Team(pub u64);

/// A number in three columns.
#[derive(Component, Clone, Copy)]
#[component(split)]
pub struct Pieces {
    pub low: u8,
    pub middle: u32,
    pub high: u16,
}

impl Pieces {
    pub fn new(number: u64) -> Self {
        Self { low: number as u8, middle: (number >> 8) as u32, high: (number >> 40) as u16 }
    }

    pub fn get(self) -> u64 {
        u64::from(self.low) | u64::from(self.middle) << 8 | u64::from(self.high) << 40
    }

    pub fn stir(&mut self, with: u64) {
        *self = Self::new(mix(self.get(), with));
    }
}

#[derive(Component, Clone, Copy)]
pub struct Link(pub Entity);

#[derive(Component, Clone, Copy)]
pub struct Tag;

/// Spawns up to `most` entities of several archetypes, most with a link to a random one.
pub fn populate(world: &mut World, random: &mut Random, most: usize) {
    let mut all = Vec::new();
    for group in 0..6 {
        let count = random.range(most / 12..most / 6);
        let mut number = || random.u64();
        let entities = world.spawn_batch((0..count).map(|_| {
            let numbers = (A(number()), B(number()), C(number()), Lit(number()));
            (numbers, Pieces::new(number()), Link(Entity::NULL))
        }));
        let changed = match group {
            0 => world.remove_all::<C>(&entities),
            1 => world.remove_all::<Lit>(&entities),
            2 => world.add_all(&entities, Tag),
            _ => world.add_all(&entities, Team(group % 2)),
        };
        changed.unwrap();
        all.extend(entities);
    }
    for &entity in &all {
        world.set(entity, Link(all[random.range(0..all.len())])).unwrap();
        if world.has::<Lit>(entity) {
            world.set_enabled::<Lit>(entity, random.chance(0.8)).unwrap();
        }
    }
    // These occupy the archetypes that a spawn passes through on its way to more components.
    if random.bool() {
        world.spawn_batch((0..CHUNK_ROWS as u64 - 1).map(A));
        world.spawn((A(0), Team(0)));
        world.spawn(());
    }
}
