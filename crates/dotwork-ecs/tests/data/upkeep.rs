//! Trimming, compacting and the state hash.

use crate::support::*;

/// Three chunks of one entity for each of two teams.
fn thinned_out(world: &mut World) -> Result<Vec<Entity>> {
    let all = world.spawn_batch((0..24).map(|at| (managed(at), Shield(at), Team(at / 12), Small)));
    let (kept, doomed): (Vec<_>, Vec<_>) = all.into_iter().partition(|at| at.index() % 4 == 0);
    world.despawn_all(doomed)?;
    world.set_enabled::<Shield>(kept[2], false)?;
    Ok(kept)
}

#[test]
fn trimming_changes_nothing_that_can_be_seen() -> Result {
    let (mut trimmed, mut untouched) = (World::new(), World::new());
    for world in [&mut trimmed, &mut untouched] {
        let all = world.spawn_batch((0..2000).map(Health));
        world.despawn_all(&all[3..1300])?;
        tick(world);
    }
    trimmed.trim();
    assert_eq!(version_of::<Health>(&trimmed, Entity::from_parts(0, 1)), 1);
    for world in [&mut trimmed, &mut untouched] {
        world.spawn_batch((0..1500).map(Health));
    }
    assert_eq!(trimmed.state_hash()?, untouched.state_hash()?);
    Ok(())
}

#[test]
fn compacting_merges_chunks_with_the_same_shared_values() -> Result {
    let mut world = World::new();
    let kept = thinned_out(&mut world)?;
    assert_eq!(chunk_sizes(&world), [1; 6]);
    world.compact();
    world.check_invariants();
    assert_eq!((chunk_sizes(&world), live_tokens()), (vec![3, 3], 6));
    for entity in kept {
        assert_eq!(world.get::<Managed>(entity)?.0.number(), entity.index());
        assert_eq!(world.get(entity), Ok(&Team(entity.index() / 12)));
        assert_eq!(world.is_enabled::<Shield>(entity)?, entity.index() != 8);
    }
    Ok(())
}

#[test]
fn tagging_a_few_entities_each_frame_does_not_pile_up_chunks() -> Result {
    let mut world = World::new();
    for _ in 0..50 {
        world.spawn_batch([Health(1); 3]);
        world.add_all(world.select::<Without<Red>>(), Red)?;
    }
    assert_eq!(chunk_sizes(&world), [150]);
    Ok(())
}

#[test]
fn the_state_hash_sees_values_bits_order_and_future_handles() -> Result {
    let changes: [fn(&mut World, Entity) -> Result<(), Error>; 9] = [
        |_, _| Ok(()),
        |world, entity| world.set(entity, Shield(9)),
        |world, entity| world.set_enabled::<Shield>(entity, false),
        |world, entity| world.set_chunk_shared(entity, Team(9)),
        |world, entity| world.set(entity, PerChunk(Mana(9))),
        |world, entity| world.set(entity, slots([1, 2])),
        |world, _| world.add_all(world.select::<()>(), Red),
        |world, entity| world.add(entity, Red).map(|_| _ = world.remove::<Red>(entity)),
        |world, _| world.spawn_default([], 1).and_then(|one| world.despawn_all(one)),
    ];
    let hash_after = |change: fn(&mut World, Entity) -> Result<(), Error>| {
        let mut world = World::new();
        let all =
            world.spawn_batch((0..2).map(|_| (Shield(1), Team(1), PerChunk(Mana(1)), slots([1]))));
        change(&mut world, all[0]).and_then(|()| world.state_hash()).unwrap()
    };
    let hashes = changes.map(hash_after);
    assert_eq!(hashes, changes.map(hash_after));
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), hashes.len());
    Ok(())
}

#[test]
fn the_state_hash_skips_left_out_types_and_refuses_opaque_ones() -> Result {
    #[derive(Component)]
    #[component(left_out)]
    struct Glow(u32);
    #[derive(Component)]
    struct Peer(std::net::Ipv4Addr);

    let mut world = World::new();
    let entity = world.spawn((Health(1), slots([1])));
    let before = world.state_hash()?;
    world.add(entity, Glow(3))?;
    world.get_mut::<Buffer<Slot>>(entity)?.reserve(100);
    tick(&mut world);
    assert_eq!(world.state_hash()?, before);
    world.add(entity, Peer(std::net::Ipv4Addr::LOCALHOST))?;
    let message = world.state_hash().unwrap_err().to_string();
    assert!(message.contains("`Peer`") && message.contains("Ipv4Addr"), "{message}");
    Ok(())
}
