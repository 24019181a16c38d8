//! A panic in a user's `Clone`, `Default`, `Drop`, `Eq`, `Hash` or `Describe` leaves the world safe.

use std::panic::{self, AssertUnwindSafe};

use dotwork_describe::Describe;

use crate::ledger::{CALLS, Call, set_trap};
use crate::support::*;

#[derive(BufferElement, Clone)]
#[buffer(inline = 1)]
struct Loot(Token);
#[derive(Component, Clone, Default)]
#[component(cleanup)]
struct Lease(Token);
#[derive(Describe, Clone)]
struct Purse(Token);

fn everything(number: u32) -> impl Bundle {
    let loot = Buffer::from([Loot(Token::new(1)), Loot(Token::new(2))]);
    (managed(number), Banner(Token::new(number / 5)), PerChunk(managed(0)), loot, Shield(0), Small)
}

/// Seven entities. The first owns a group, the third is switched off, and two need cleaning up.
fn populate(world: &mut World) -> Vec<Entity> {
    let all = world.spawn_batch((0..7).map(everything));
    link(world, &all[..2]);
    world.set_enabled::<Shield>(all[2], false).unwrap();
    world.add_all(&all[5..], (Lease::default(), PerChunk(Lease::default()))).unwrap();
    world.insert_resource(Purse(Token::new(3)));
    all
}

/// Reads every token, which the ledger objects to if it was dropped.
fn read_everything(world: &mut World) {
    world.check_invariants();
    type All<'a> = (Option<&'a Managed>, Option<&'a Banner>, Option<&'a PerChunk<Managed>>);
    for (plain, shared, of_chunk) in world.query::<All>() {
        let tokens = [plain.map(|v| &v.0), shared.map(|v| &v.0), of_chunk.map(|v| &v.0.0)];
        tokens.into_iter().flatten().for_each(|token| _ = token.number());
    }
    world.query::<&Buffer<Loot>>().iter().flatten().for_each(|loot| _ = loot.0.number());
    world.query::<&Lease>().iter().for_each(|lease| _ = lease.0.number());
    world.resource::<Purse>().iter().for_each(|purse| _ = purse.0.number());
    live_tokens();
}

/// Runs `operation` with a panic at the first call of each kind, then at the second, and so on,
/// until it gets through. Both worlds must stay whole and usable.
fn survives_each_panic(operation: impl Fn(&mut World, &mut World, &[Entity])) {
    let mut panics = 0;
    for call in CALLS {
        for position in 0.. {
            let before = live_tokens();
            let (mut world, mut other) = (World::new(), World::new());
            let all = populate(&mut world);
            populate(&mut other);
            set_trap(Some((call, position)));
            let result =
                panic::catch_unwind(AssertUnwindSafe(|| operation(&mut world, &mut other, &all)));
            set_trap(None);
            for mut world in [world, other] {
                read_everything(&mut world);
                populate(&mut world);
                world.trim();
                read_everything(&mut world);
            }
            let leaked = live_tokens() - before;
            let Err(payload) = result else {
                assert_eq!(leaked, 0);
                break;
            };
            assert_eq!(payload.downcast_ref(), Some(&call), "only the trap may panic");
            panics += 1;
        }
    }
    assert!(panics > 0, "the operation should call the user's code");
}

#[test]
fn creating_survives_a_panic_at_each_position() {
    survives_each_panic(|world, _, _| _ = world.spawn_batch((0..7).map(everything)));
    survives_each_panic(|world, _, _| {
        _ = world.spawn_batch((0..9).map(|_| (Managed::default(), Small)))
    });
    survives_each_panic(|world, _, _| {
        world.spawn_default(types::<(Managed, Banner, PerChunk<Managed>, Small)>(), 6).unwrap();
    });
    survives_each_panic(|world, _, all| _ = world.instantiate_batch(all[0], 5));
    survives_each_panic(|world, _, all| _ = world.instantiate_list(all));
}

#[test]
fn changing_one_entity_survives_a_panic_at_each_position() {
    survives_each_panic(|world, _, all| _ = world.add(all[3], everything(40)));
    survives_each_panic(|world, _, all| _ = world.set(all[3], managed(1)));
    survives_each_panic(|world, _, all| _ = world.set(all[3], Banner(Token::new(1))));
    survives_each_panic(|world, _, all| {
        world.add_default(all[3], types::<(Lease, PerChunk<Lease>)>()).unwrap();
    });
    survives_each_panic(|world, _, all| _ = world.remove::<(Managed, Banner)>(all[0]));
    survives_each_panic(|world, _, all| {
        world.set_archetype(all[2], types::<(Lease, PerChunk<Lease>, Banner)>()).unwrap();
    });
    survives_each_panic(|world, _, all| _ = world.set_chunk_shared(all[2], Banner(Token::new(9))));
    survives_each_panic(|world, _, all| all.iter().for_each(|&entity| _ = world.despawn(entity)));
}

#[test]
fn bulk_changes_survive_a_panic_at_each_position() {
    let shielded = |world: &World| world.select::<With<Shield>>();
    survives_each_panic(|world, _, _| world.add_all(shielded(world), everything(40)).unwrap());
    survives_each_panic(|world, _, all| world.add_all(all, Lease::default()).unwrap());
    survives_each_panic(|world, _, _| {
        world.remove_all::<(Managed, Banner)>(shielded(world)).unwrap()
    });
    survives_each_panic(|world, _, _| world.despawn_all(shielded(world)).unwrap());
    survives_each_panic(|world, _, all| world.despawn_all(all).unwrap());
    survives_each_panic(|world, _, all| world.remove_types(all, |of| !of.is_cleanup()).unwrap());
    survives_each_panic(|world, _, _| {
        let mut query = world.query::<&mut Managed>();
        let values = query.gather::<Managed>().unwrap();
        query.scatter(&values).unwrap();
    });
}

#[test]
fn transfers_and_teardown_survive_a_panic_at_each_position() {
    survives_each_panic(|world, other, _| _ = other.move_from(world));
    survives_each_panic(|world, other, _| {
        let shielded = world.select::<With<Shield>>();
        other.move_matching_from(world, &shielded).unwrap();
    });
    survives_each_panic(|world, other, all| _ = other.copy_from(world, all));
    survives_each_panic(|world, other, _| {
        world.move_from(other);
        world.compact();
    });
    survives_each_panic(|world, _, _| drop(std::mem::take(world)));
}

#[test]
fn upkeep_and_loose_chunks_survive_a_panic_at_each_position() {
    survives_each_panic(|world, _, all| {
        world.despawn(all[3]);
        world.spawn_batch((0..3).map(everything));
        world.despawn(all[2]);
        world.compact();
        world.trim();
    });
    survives_each_panic(|world, other, _| {
        other.attach_chunks(world.detach_chunks(), |_, _| Entity::NULL);
    });
    survives_each_panic(|world, _, _| drop(world.detach_chunks()));
    survives_each_panic(|world, other, all| {
        for component in types::<(Managed, Banner, PerChunk<Lease>, Buffer<Loot>)>() {
            other.copy_component_from(all[0], world, all[6], component, &mut |to| to).unwrap();
        }
    });
}

#[test]
fn buffers_survive_a_panic_at_each_position() {
    survives_each_panic(|world, _, all| {
        let loot = world.get_mut::<Buffer<Loot>>(all[0]).unwrap();
        loot.resize(9, Loot(Token::new(3)));
        loot.extend(loot.clone().iter().cloned());
        loot.remove_range(1..4);
        loot.swap_remove_range(0..3);
        loot.retain(|loot| loot.0 != Token::new(2));
        loot.truncate(1);
        loot.trim();
        loot.clear();
    });
}

#[test]
fn resources_and_lists_of_shared_values_survive_a_panic_at_each_position() {
    survives_each_panic(|world, _, _| {
        let replace =
            |world: &mut World, _: &mut Purse| world.insert_resource(Purse(Token::new(5)));
        world.insert_resource(Purse(Token::new(4)));
        world.with_resource(replace).unwrap();
        world.insert_local_resource(Purse(Token::new(6)));
        world.remove_resource::<Purse>().unwrap();
    });
    survives_each_panic(|world, _, _| {
        world.shared_values::<Banner>();
        world.shared_order_version(Banner(Token::new(1)));
    });
}

#[test]
fn snapshots_and_images_survive_a_panic_at_each_position() {
    survives_each_panic(|world, other, all| {
        let mut snapshot = other.snapshot().unwrap();
        world.snapshot_into(&mut snapshot).unwrap();
        world.despawn_all(&all[3..]).unwrap();
        world.set(all[0], managed(9)).unwrap();
        world.restore(&snapshot).unwrap();
    });
    survives_each_panic(|world, other, all| {
        world.despawn(all[6]);
        other.import(&world.snapshot().unwrap().export().unwrap(), &[]).unwrap();
    });
    survives_each_panic(|world, _, _| _ = world.state_hash());
}

#[test]
fn instances_made_before_a_panic_own_their_own_members() {
    let mut world = World::new();
    let prefab = [world.spawn((Prefab, managed(1))), world.spawn(Prefab)];
    link(&mut world, &prefab);
    set_trap(Some((Call::Clone, 2)));
    let batch = AssertUnwindSafe(|| world.instantiate_batch(prefab[0], 5));
    assert!(panic::catch_unwind(batch).is_err());
    let owners = matching::<With<Managed>>(&mut world);
    assert_eq!(owners.len(), 2);
    world.despawn_all(owners).unwrap();
    assert_eq!(matching::<IncludePrefabs>(&mut world), prefab);
}

#[test]
fn a_panic_in_the_iterator_of_a_batch_keeps_the_entities_before_it() {
    for count in 0..10 {
        let mut world = World::new();
        let stop =
            |number| if number == count { panic::resume_unwind(Box::new(())) } else { number };
        let batch = (0..20).map(stop).map(|number| (managed(number), Small));
        assert!(panic::catch_unwind(AssertUnwindSafe(|| world.spawn_batch(batch))).is_err());
        world.check_invariants();
        assert_eq!((world.entity_count(), live_tokens()), (count as usize, count as usize));
    }
}
