//! A panic in the program's own code, at each point of a load, leaves nothing half done.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::panic::{self, AssertUnwindSafe};

use dotwork_assets::*;
use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Shape};
use dotwork_ecs::*;
use dotwork_jobs::Pool;
use dotwork_saves::*;

use crate::sample::Gold;
use crate::support::*;

thread_local! {
    /// How many more callbacks return before one panics.
    static FUSE: Cell<Option<usize>> = const { Cell::new(None) };
    static LIVE: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) };
    static MADE: Cell<u64> = const { Cell::new(0) };
}

fn burn() {
    if let Some(left) = FUSE.take() {
        FUSE.set(left.checked_sub(1));
        if left == 0 {
            panic::resume_unwind(Box::new("the fuse blew"));
        }
    }
}

/// Each of its callbacks burns the fuse. It knows if it is dropped twice.
struct Fused(u64);

impl Default for Fused {
    fn default() -> Self {
        burn();
        let serial = MADE.replace(MADE.get() + 1);
        LIVE.with_borrow_mut(|live| live.insert(serial));
        Self(serial)
    }
}

impl Clone for Fused {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Drop for Fused {
    fn drop(&mut self) {
        if !LIVE.with_borrow_mut(|live| live.remove(&self.0)) {
            // A panic could be caught and taken for the fuse.
            eprintln!("a value was dropped twice");
            std::process::abort();
        }
        burn();
    }
}

impl Hash for Fused {
    fn hash<H: Hasher>(&self, _: &mut H) {
        burn();
    }
}

impl PartialEq for Fused {
    fn eq(&self, _: &Self) -> bool {
        burn();
        true
    }
}

impl Eq for Fused {}

impl Describe for Fused {
    const HAS_ENTITIES: bool = true;

    fn shape() -> Shape {
        u8::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        0_u8.encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        u8::decode(input).map(|_| Self::default())
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {
        burn();
    }
}

#[derive(Component, Clone, Default)]
#[component(chunk_rows = 2)]
struct Own(Fused);

#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Common(Fused);

fn types() -> ComponentTypes {
    ComponentTypes::new().with::<(Gold, Own, Common, PerChunk<Own>)>()
}

fn level() -> World {
    let mut world = World::with_pool(Pool::new(1));
    world.spawn_batch((0..5).map(|at| (Gold(at), Own::default(), Common::default())));
    world.spawn((Gold(5), Own::default(), PerChunk(Own::default())));
    world
}

fn running() -> World {
    let mut world = World::with_pool(Pool::new(1));
    world.spawn((Gold(77), Own::default(), Common::default()));
    world
}

fn gold(world: &mut World) -> Vec<u32> {
    let mut all: Vec<_> = world.query::<&Gold>().into_iter().map(|gold| gold.0).collect();
    all.sort_unstable();
    all
}

/// Runs `load` with a panic in its first callback, then in its second, and so on to its last. The
/// world must have all of the load or none, and take it at a second try.
fn at_each_callback(start: impl Fn() -> World, load: impl Fn(&mut World) -> Result) {
    let (before, mut loaded) = (gold(&mut start()), start());
    load(&mut loaded).unwrap();
    let after = gold(&mut loaded);
    assert_ne!(before, after);
    for position in 0.. {
        let mut world = start();
        FUSE.set(Some(position));
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| load(&mut world)));
        if FUSE.take().is_some() {
            return assert!(position > 10 && outcome.is_ok_and(|result| result.is_ok()));
        }
        world.check_invariants();
        if gold(&mut world) == before {
            assert!(!outcome.is_ok_and(|result| result.is_ok()), "{position} was not reported");
            load(&mut world).unwrap();
        }
        assert_eq!(gold(&mut world), after, "callback {position}");
    }
}

#[test]
fn a_whole_load_of_a_scene_is_all_or_nothing() {
    let file = SceneFile::from_bytes(bytes_of(&level())).unwrap();
    at_each_callback(running, |world| Ok(file.load_into(world, &types())?));
}

#[test]
fn a_streamed_section_is_all_or_nothing() {
    let scene = BakedScene::new(&level(), 0).unwrap();
    let start = || {
        let mut world = running();
        world.add_plugin(Streaming::new(types())).unwrap();
        world.provide_scene("level", &scene).unwrap();
        world
    };
    at_each_callback(start, |world| {
        world.load_scene("level", blocking());
        stream_scenes(world)
    });
}

#[test]
fn a_load_of_a_save_and_its_migrations_are_all_or_nothing() {
    let save = Save::new(&mut level()).unwrap();
    at_each_callback(running, |world| {
        let double = |old: Gold| {
            burn();
            Ok(Gold(2 * old.0))
        };
        let raise = |world: &mut World| {
            for gold in world.query::<&mut Gold>() {
                burn();
                gold.0 += 100;
            }
            Ok(())
        };
        let migrations = Migrations::new().convert(double).then(raise).then(raise);
        Ok(save.clone().load_into(world, &types(), migrations).map(drop)?)
    });
}
