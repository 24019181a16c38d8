//! Archetypes, chunks and chunk components.

use crate::support::*;

#[test]
fn chk_01_an_archetype_is_a_set_of_types() -> Result {
    let mut world = World::new();
    let first = world.spawn((Health(1), Mana(2)));
    let second = world.spawn((Mana(2), (Health(1), ())));
    let third = world.spawn_default(types::<(Mana, Health, Mana)>(), 1)?[0];
    assert_eq!(world.chunk_of(first)?.entities(), [first, second, third]);
    assert_eq!(world.query::<(&Mana, &mut Health)>().count(), 3);
    assert_eq!(world.query::<(&Health, &mut Mana)>().count(), 3);
    let empty = world.spawn(());
    assert_eq!(world.chunk_of(empty)?.types().count(), 0);
    Ok(())
}

#[test]
fn chk_02_a_chunk_is_bounded_and_has_an_array_for_each_component() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch((0..1100).map(|number| (Health(number), Mana(number * 2))));
    assert_eq!(chunk_sizes(&world), [CHUNK_ROWS, CHUNK_ROWS, 1100 - 2 * CHUNK_ROWS]);
    let chunk = world.chunk_of(all[600])?;
    assert_eq!((chunk.entities(), chunk.capacity()), (&all[512..1024], CHUNK_ROWS));
    assert_eq!(chunk.types().collect::<Vec<_>>(), types::<(Health, Mana)>());
    assert!(chunk.get::<Health>().unwrap().iter().map(|health| health.0).eq(512..1024));
    assert_eq!((chunk.get::<Mana>().unwrap()[1], chunk.get::<Red>()), (Mana(1026), None));
    assert_eq!(chunk.values(of::<Health>())?[0].to_string(), "512");
    Ok(())
}

#[test]
fn chk_03_any_size_and_alignment_is_stored() -> Result {
    #[derive(Component, Clone, Copy, Default, PartialEq, Eq, Hash)]
    #[repr(align(4096))]
    struct Page(u8);
    #[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
    #[component(shared)]
    struct SharedPage(Page);
    #[derive(Component, Clone, Copy)]
    #[repr(align(256))]
    struct AlignedTag;
    #[derive(Component, Clone, Copy)]
    struct Huge([u8; 40_000]);
    #[derive(Component, Clone, Copy)]
    struct Odd([u8; 3]);
    fn is_aligned<T>(value: &T) -> bool {
        std::hint::black_box(std::ptr::from_ref(value)).is_aligned()
    }

    let mut world = World::new();
    let all = world.spawn_batch((0..9).map(|n| (Page(n), Huge([n; 40_000]), Odd([n; 3]))));
    world.add_all(world.select::<()>(), (AlignedTag, SharedPage(Page(1)), PerChunk(Page(2))))?;
    world.add_all(&all[..6], Small)?;
    world.trim();
    assert_eq!(chunk_sizes(&world), [3, 4, 2]);
    assert_eq!(world.chunk_of(all[0])?.capacity(), 4);
    for (n, &entity) in (0..).zip(&all) {
        assert!(is_aligned(world.get::<Page>(entity)?) && world.get::<Page>(entity)?.0 == n);
        assert!(is_aligned(world.get::<AlignedTag>(entity)?));
        assert!(is_aligned(world.get::<SharedPage>(entity)?));
        assert!(is_aligned(world.get::<PerChunk<Page>>(entity)?));
        assert!(
            world.get::<Huge>(entity)?.0 == [n; 40_000] && world.get::<Odd>(entity)?.0 == [n; 3]
        );
    }
    world.check_invariants();
    Ok(())
}

#[test]
fn chk_04_the_last_entity_fills_a_gap_and_an_empty_chunk_goes() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch((0..5).map(|number| (Health(number), Small)));
    world.despawn(all[1]);
    let chunk = world.chunk_of(all[0])?;
    assert_eq!(chunk.entities(), [all[0], all[3], all[2]]);
    assert_eq!(chunk.get::<Health>().unwrap(), [0, 3, 2].map(Health));
    world.despawn(all[4]);
    assert_eq!((chunk_sizes(&world), world.query::<&Health>().chunks().count()), (vec![3], 1));
    Ok(())
}

/// That views end is the borrow checker's doing: each of these takes `&mut World`.
#[test]
fn chk_05_a_structural_change_first_waits_for_all_jobs() -> Result {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    let changes: [fn(&mut World, Entity); 5] = [
        |world, _| _ = world.spawn(Red),
        |world, entity| _ = world.despawn(entity),
        |world, entity| _ = world.add(entity, Red),
        |world, entity| _ = world.remove::<Team>(entity),
        |world, entity| _ = world.set(entity, Team(2)),
    ];
    for change in changes {
        let mut world = World::with_pool(Pool::new(2));
        let unrelated = world.spawn(Team(1));
        world.spawn_batch((0..3000).map(Health));
        let visited = Arc::new(AtomicUsize::new(0));
        let counter = visited.clone();
        world.query::<&Health>().schedule_parallel(move |_| _ = counter.fetch_add(1, Relaxed));
        change(&mut world, unrelated);
        assert_eq!(visited.load(Relaxed), 3000);
    }
    Ok(())
}

#[test]
fn chk_06_setting_an_archetype_keeps_common_values_and_defaults_new_ones() -> Result {
    let mut world = World::new();
    let entity = world.spawn((Health(5), managed(1), Handle(2)));
    let lost = Error::CleanupLost { entity, component: of::<Handle>() };
    assert_eq!(world.set_archetype(entity, types::<(Health, Mana)>()), Err(lost));
    assert!(world.has::<Managed>(entity));
    world.set_archetype(entity, types::<(Health, Mana, Handle, Team)>())?;
    assert_eq!((world.get(entity)?, world.get(entity)?), (&Health(5), &Handle(2)));
    assert_eq!((world.get(entity)?, world.get(entity)?), (&Mana(0), &Team(0)));
    assert_eq!((world.has::<Managed>(entity), live_tokens()), (false, 0));
    Ok(())
}

fn chunk_health(world: &World, entity: Entity) -> u32 {
    world.get::<PerChunk<Health>>(entity).unwrap().0.0
}

#[test]
fn chc_01_each_chunk_has_its_own_value_and_setting_it_is_not_structural() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch([Small; 8]);
    let added = tick(&mut world);
    world.add_all(world.select::<With<Small>>(), PerChunk(Health(7)))?;
    tick(&mut world);
    world.set(all[0], PerChunk(Health(1)))?;
    assert_eq!([0, 3, 4].map(|at| chunk_health(&world, all[at])), [1, 1, 7]);
    assert_eq!(order_version(&world, all[0]), added);
    let removed = tick(&mut world);
    world.remove_all::<PerChunk<Health>>(world.select::<With<Small>>())?;
    assert_eq!(order_version(&world, all[0]), removed);
    Ok(())
}

#[test]
fn chc_02_a_chunk_component_is_another_type_than_the_plain_one() -> Result {
    let mut world = World::new();
    let (plain, chunk) = (world.spawn(Health(1)), world.spawn(PerChunk(Health(2))));
    let both = world.spawn((Health(3), PerChunk(Health(4))));
    assert_eq!(matching::<With<Health>>(&mut world), [plain, both]);
    assert_eq!(matching::<With<PerChunk<Health>>>(&mut world), [chunk, both]);
    assert_eq!((world.get(both)?, chunk_health(&world, both)), (&Health(3), 4));
    Ok(())
}

#[test]
fn chc_03_a_new_chunk_has_the_default_and_moves_alter_no_value() -> Result {
    let mut world = World::new();
    let all = world.spawn_default(types::<PerChunk<Health>>(), 3)?;
    assert_eq!(chunk_health(&world, all[0]), 0);
    world.set(all[0], PerChunk(Health(5)))?;
    world.add(all[1], Red)?;
    assert_eq!([0, 1].map(|at| chunk_health(&world, all[at])), [5, 0]);
    world.set(all[1], PerChunk(Health(6)))?;
    world.add(all[2], Red)?;
    assert_eq!([0, 1, 2].map(|at| chunk_health(&world, all[at])), [5, 6, 6]);
    Ok(())
}

#[test]
fn chc_04_chunk_values_are_iterated_with_their_chunks_and_go_where_those_go() -> Result {
    let mut world = World::new();
    world.spawn_batch((0..10).map(|number| (Mana(number), Small, PerChunk(Health(0)))));
    let mut totals = world.query::<(&Mana, &mut PerChunk<Health>)>();
    totals.job().chunks().schedule_parallel(|chunk| {
        let (mana, total) = chunk.columns;
        total.0 = Health(mana.iter().map(|mana| mana.0).sum());
    });
    assert_eq!((world.query::<Entity>().count(), world.query::<&Health>().count()), (10, 0));

    let mut other = World::new();
    other.move_from(&mut world);
    other.add_all(other.select::<With<Small>>(), Red)?;
    let query = other.query::<&PerChunk<Health>>();
    let values = query.chunks().map(|chunk| (chunk.columns.0.0, chunk.entities.len()));
    assert_eq!(values.collect::<Vec<_>>(), [(6, 4), (22, 4), (17, 2)]);
    Ok(())
}
