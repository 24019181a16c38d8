//! Large archetypes, whose columns go from a file straight to their chunks.

use std::fs;

use dotwork_assets::*;
use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Shape};
use dotwork_ecs::*;
use dotwork_math::Vec3;

use crate::sample::{self, *};
use crate::support::*;

/// As long as its encoding, but the compiler orders its fields otherwise, and not all bits are valid.
#[derive(Component, Clone, Copy)]
#[component(enableable)]
struct Shuffled {
    is_lit: bool,
    letter: char,
    small: u16,
    tiny: u8,
}

/// Longer than its encoding.
#[derive(Component, Clone, Copy)]
struct Padded(u8, u32);

#[derive(Component, Clone, Copy)]
struct Place(Vec3);

/// It loads as the address that it was read from.
#[derive(Component, Clone, Copy)]
struct Witness(Address);

#[derive(Clone, Copy)]
struct Address(u64);

impl Describe for Address {
    const HAS_ENTITIES: bool = false;
    const FIXED_SIZE: Option<usize> = Some(8);

    fn shape() -> Shape {
        u64::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        self.0.encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        u64::decode(input).map(Self)
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}

    fn read_fixed(bytes: &[u8]) -> Option<Self> {
        Some(Self(bytes.as_ptr().addr() as u64))
    }
}

fn types() -> ComponentTypes {
    sample::types().with::<(Shuffled, Padded, Place, Witness)>()
}

/// Several frames of one archetype with every kind of column, and then of others.
fn crowd() -> World {
    let mut world = World::new();
    let chief = world.spawn(Gold(1));
    let squad = Squad { leader: chief, motto: "onward".into() };
    let entities = world.spawn_batch((0..14_000_u32).map(|at| {
        let shuffled = Shuffled { is_lit: at % 3 == 0, letter: 'é', small: at as u16, tiny: 7 };
        let rows = (Place(Vec3::splat(at as f32)), shuffled, Padded(1, at), Follows(chief), Asleep);
        (rows, PerChunk(Gold(4)), squad.clone())
    }));
    for &entity in entities.iter().step_by(701) {
        world.set_enabled::<Shuffled>(entity, false).unwrap();
        world.set_enabled::<Asleep>(entity, false).unwrap();
    }
    // These two have records of one length, so a frame that holds both looks like a frame of one.
    world.spawn_batch((0..512 * 12).map(|at| (Place(Vec3::X), Gold(at))));
    world.spawn_batch((0..512 * 28).map(|at| (Place(Vec3::Y), Gold(at), Static)));
    world
}

fn load(name: &str, bytes: &[u8]) -> Result<World, SceneError> {
    let (path, mut world) = (folder(name).join("crowd.scene"), World::new());
    fs::write(&path, bytes).unwrap();
    let loaded = SceneFile::open(&path)?.load_into(&mut world, &types());
    world.check_invariants();
    assert!(loaded.is_ok() || world.entity_count() == 0);
    loaded.map(|()| world)
}

#[test]
fn a_large_scene_loads_from_a_file_as_it_was_written() {
    let (mut source, mut moved) = (crowd(), World::new());
    let loaded = load("crowd", &bytes_of(&source)).unwrap();
    moved.move_from(&mut source);
    assert_eq!(loaded.state_hash().unwrap(), moved.state_hash().unwrap());
}

#[test]
fn damage_to_a_large_scene_has_the_same_outcome_from_a_file_as_from_memory() {
    let (good, mut refused) = (bytes_of(&crowd()), 0);
    for (round, at) in (2000..good.len()).step_by(good.len() / 24 + 1).enumerate() {
        let mut bytes = good.clone();
        bytes[at..at + 8].fill(0xfe);
        if round % 3 > 0 {
            reseal(&mut bytes);
        }
        let from_file = load("damaged-crowd", &bytes);
        let mut world = World::new();
        let from_memory = SceneFile::from_bytes(bytes).unwrap().load_into(&mut world, &types());
        match from_file {
            Ok(loaded) => assert_eq!(loaded.state_hash().unwrap(), world.state_hash().unwrap()),
            Err(error) => assert_eq!(error.kind(), from_memory.clone().unwrap_err().kind()),
        }
        refused += usize::from(round % 3 > 0 && from_memory.is_err());
    }
    assert!(refused > 0, "no value was made invalid");
}

#[test]
#[cfg(target_os = "linux")]
fn the_columns_of_a_large_archetype_are_not_copied() {
    let mut source = World::new();
    source.spawn_batch((0..512 * 64).map(|_| Witness(Address(0))));
    let mut loaded = load("witness", &bytes_of(&source)).unwrap();
    let is_in_place = |value: &&Witness| value.0.0 == std::ptr::from_ref(*value).addr() as u64;
    assert_eq!(loaded.query::<&Witness>().into_iter().filter(is_in_place).count(), 512 * 64);
}
