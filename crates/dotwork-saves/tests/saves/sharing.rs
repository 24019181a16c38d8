//! A shared value costs a save, a load and a hash the same however many chunks have it.

use std::cell::Cell;

use dotwork_assets::*;
use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Shape};
use dotwork_ecs::*;
use dotwork_saves::*;

use super::campaign::saved;

thread_local! {
    static VISITS: Cell<usize> = const { Cell::new(0) };
}

/// Counts how often it is encoded or decoded.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Counted(String);

impl Describe for Counted {
    const HAS_ENTITIES: bool = false;

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}

    fn shape() -> Shape {
        String::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        VISITS.set(VISITS.get() + 1);
        self.0.encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        VISITS.set(VISITS.get() + 1);
        String::decode(input).map(Self)
    }
}

#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Palette(Counted);

#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Tile(u32);

#[test]
fn sav_08_a_shared_value_is_hashed_written_and_read_once() {
    let (mut world, mut resumed) = (World::new(), World::new());
    let texts = ["a value that is easy to find", "another"];
    let palette = |at: u32| Palette(Counted(texts[at as usize % 2].into()));
    let tiles = world.spawn_batch((0..100).map(|at| (Tile(at), palette(at))));
    let hash = world.state_hash().unwrap();
    assert_eq!(VISITS.take(), 2);
    let bytes = saved(&mut world);
    assert_eq!(VISITS.take(), 2);
    assert_eq!(bytes.windows(texts[0].len()).filter(|of| *of == texts[0].as_bytes()).count(), 1);
    let types = ComponentTypes::new();
    Save::from_bytes(bytes).unwrap().load_into(&mut resumed, &types, Migrations::new()).unwrap();
    assert_eq!(VISITS.take(), 2);
    assert_eq!(resumed.state_hash().unwrap(), hash);
    assert!((0..100).all(|at| *resumed.get::<Palette>(tiles[at as usize]).unwrap() == palette(at)));

    world.set(tiles[99], palette(0)).unwrap();
    assert_ne!(world.state_hash().unwrap(), hash);
}
