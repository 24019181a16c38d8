//! A panic in the program's own code, at each point of a bake, is an error, and live baking goes on.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use dotwork_assets::Name;
use dotwork_bake::field::{Field, Input, Reader, Shape, Value};
use dotwork_bake::*;
use dotwork_ecs::{Component, Query, Result, World};
use dotwork_editor::LiveBake;

use crate::game::{self, Gold};
use crate::support::{Folder, objects};

thread_local! {
    /// How many more callbacks return before one panics.
    static FUSE: Cell<Option<usize>> = const { Cell::new(None) };
    static BLOWN_IN: Cell<&'static str> = const { Cell::new("") };
    static LIVE: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) };
    static MADE: Cell<u64> = const { Cell::new(0) };
}

fn burn(callback: &'static str) {
    if let Some(left) = FUSE.take() {
        FUSE.set(left.checked_sub(1));
        if left == 0 {
            BLOWN_IN.set(callback);
            std::panic::resume_unwind(Box::new("the fuse blew"));
        }
    }
}

/// It knows if it is dropped twice.
#[derive(Component)]
struct Cargo {
    weight: u32,
    #[describe(skip)]
    serial: u64,
}

impl Cargo {
    fn new(weight: u32) -> Self {
        let serial = MADE.replace(MADE.get() + 1);
        LIVE.with_borrow_mut(|live| live.insert(serial));
        Self { weight, serial }
    }
}

impl Clone for Cargo {
    fn clone(&self) -> Self {
        burn("clone");
        Self::new(self.weight)
    }
}

impl Drop for Cargo {
    fn drop(&mut self) {
        if !LIVE.with_borrow_mut(|live| live.remove(&self.serial)) {
            // A panic would be caught and taken for the fuse.
            eprintln!("a value was dropped twice");
            std::process::abort();
        }
        burn("drop");
    }
}

struct Weight(u32);

impl Field for Weight {
    fn read(input: &Input, reader: &mut Reader<'_>) -> Option<Self> {
        burn("field");
        u32::read(input, reader).map(Self)
    }

    fn schema() -> Shape {
        u32::schema()
    }

    fn to_value(&self) -> Value {
        self.0.to_value()
    }
}

#[derive(Authoring)]
struct Ship(Weight);

impl Bake for Ship {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, (Cargo::new(self.0.0), Gold(0)))?;
        burn("baker");
        let boat = baker.extra_entity(TransformUsage::Dynamic);
        baker.add(boat, Cargo::new(self.0.0 + 100))?;
        burn("baker");
        Ok(())
    }
}

fn baking() -> Baking {
    let price = |mut ships: Query<(&Cargo, &mut Gold)>| {
        for (cargo, gold) in ships.iter_mut() {
            burn("system");
            gold.0 = 2 * cargo.weight;
        }
    };
    game::baking().authoring::<Ship>().system(Phase::Default, price)
}

fn contents(world: &World) -> Vec<String> {
    let line = |entity| {
        let weight = world.try_get::<Cargo>(entity).map(|cargo| cargo.weight);
        format!(
            "{:?} {weight:?} {:?}",
            world.try_get::<Name>(entity),
            world.try_get::<Gold>(entity)
        )
    };
    let mut lines: Vec<_> = world.entities().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn live_baking_survives_a_panic_in_each_callback_and_catches_up() {
    let old = objects(&[("Kept", "Ship = 1"), ("Changed", "Ship = 2"), ("Gone", "Ship = 3")]);
    let new = objects(&[("Kept", "Ship = 1"), ("Changed", "Ship = 4"), ("New", "Ship = 5")]);
    let (folder, mut seen) = (Folder::new(), BTreeSet::new());
    let source = SceneSource::file(folder.write("scene.toml", &new).path("scene.toml"));
    let expected = contents(&baking().bake(&source).unwrap().world);
    for position in 0.. {
        let mut world = World::new();
        folder.write("scene.toml", &old);
        let mut live = LiveBake::start(&baking(), &source, &mut world).unwrap();
        let (before, handle) = (contents(&world), game::named(&world, "Changed"));

        folder.write("scene.toml", &new);
        FUSE.set(Some(position));
        let outcome = live.reload(&mut world);
        if FUSE.take().is_some() {
            break;
        }
        let (error, callback) = (outcome.unwrap_err().to_string(), BLOWN_IN.get());
        assert!(error.contains("panicked: the fuse blew"), "{error}");
        assert!(callback != "baker" || error.contains("scene.toml:"), "{error}");
        world.check_invariants();
        // Only the world's own copies can panic once the patch has begun.
        let has_begun = ["clone", "drop"].contains(&callback) && error.contains("rest of the edit");
        assert!(has_begun || contents(&world) == before, "{callback} at {position}");

        live.reload(&mut world).unwrap();
        assert_eq!(contents(&world), expected, "{callback} at {position}");
        assert_eq!(game::named(&world, "Changed"), handle);
        seen.insert(callback);
    }
    assert_eq!(Vec::from_iter(seen), ["baker", "clone", "drop", "field", "system"]);
}

#[test]
fn a_bake_that_panics_at_any_point_loads_nothing() {
    let source = game::source(&[("A", "Ship = 1"), ("B", "Ship = 2")]);
    for position in 0.. {
        let mut world = World::new();
        FUSE.set(Some(position));
        let outcome = baking().load(&source, &mut world);
        if FUSE.take().is_some() {
            return assert!(position >= 8 && world.entity_count() == 4);
        }
        assert!(outcome.unwrap_err().to_string().contains("panicked: the fuse blew"));
        assert_eq!(world.entity_count(), 0);
    }
}
