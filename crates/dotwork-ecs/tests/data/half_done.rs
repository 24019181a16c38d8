//! User code that panics where a change is being prepared leaves no change half done.

use std::borrow::Cow;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Shape};

use crate::ledger::{Call, set_trap};
use crate::support::*;

thread_local!(static FUSE: Cell<Option<u32>> = const { Cell::new(None) });

/// Panics once the fuse has burnt down.
fn burn() {
    match FUSE.get() {
        Some(0) => {
            FUSE.set(None);
            resume_unwind(Box::new("the fuse burnt down"));
        }
        fuse => FUSE.set(fuse.map(|left| left - 1)),
    }
}

/// Burns the fuse when it is named, and when its handle is rewritten.
#[derive(Clone)]
struct Touchy(Entity);

impl Describe for Touchy {
    const HAS_ENTITIES: bool = true;

    fn stable_name() -> Cow<'static, str> {
        burn();
        "Touchy".into()
    }

    fn shape() -> Shape {
        Entity::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        self.0.encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        Entity::decode(input).map(Self)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        burn();
        self.0 = map(self.0);
    }
}

#[derive(Component)]
struct Target<T>(T);
#[derive(Component)]
#[component(write_group = Target<Touchy>)]
struct Member;
#[derive(Component, Clone)]
struct Holds(Touchy);

fn panics<R>(code: impl FnOnce() -> R) -> bool {
    catch_unwind(AssertUnwindSafe(code)).is_err()
}

#[test]
fn ent_10_a_panic_in_registering_a_write_group_leaves_every_query_right() {
    let mut world = World::new();
    assert_eq!((world.query::<&Member>().count(), world.query::<&mut Health>().count()), (0, 0));
    FUSE.set(Some(0));
    assert!(panics(|| world.spawn(Member)));

    let first = world.spawn(Health(0));
    world.spawn(Red);
    // The column moves as its chunk grows, and the query must follow it.
    for _ in 0..100 {
        world.query::<&mut Health>().for_each(|health| health.0 += 1);
        world.spawn(Health(0));
        world.check_invariants();
    }
    assert_eq!(world.get::<Health>(first), Ok(&Health(100)));
    world.spawn(Member);
    assert_eq!(world.query::<&Member>().count(), 1);
}

#[test]
fn ent_10_a_panic_in_an_instance_leaves_no_copy_that_owns_an_original() -> Result {
    let mut world = World::new();
    let root = world.spawn(Prefab);
    let member = world.spawn((Prefab, Holds(Touchy(root)), PerChunk(managed(1))));
    link(&mut world, &[root, member]);

    set_trap(Some((Call::Default, 0)));
    assert!(panics(|| world.instantiate(root)));
    set_trap(None);
    FUSE.set(Some(0));
    assert!(panics(|| world.instantiate(root)));
    assert_eq!(world.entity_count(), 2);

    let mut other = World::new();
    FUSE.set(Some(0));
    assert!(panics(|| other.copy_from(&world, &[root, member])));
    assert_eq!(other.entity_count(), 0);
    [world, other].iter().for_each(World::check_invariants);
    Ok(())
}

#[test]
fn ent_10_a_panic_in_a_move_costs_only_its_own_value_the_new_handles() -> Result {
    let (mut world, mut source) = (World::new(), World::new());
    world.spawn_batch([Red; 3]);
    let leader = source.spawn(Blue);
    source.spawn_batch((0..5).map(|_| (Holds(Touchy(leader)), Follows(leader))));
    FUSE.set(Some(2));
    assert!(panics(|| world.move_from(&mut source)));

    let leader = matching::<With<Blue>>(&mut world)[0];
    let moved = world.query::<(&Holds, &Follows)>();
    let leads = moved.iter().map(|(holds, follows)| [holds.0.0 == leader, follows.0 == leader]);
    assert_eq!(leads.flatten().filter(|is_right| *is_right).count(), 9);
    Ok(())
}
