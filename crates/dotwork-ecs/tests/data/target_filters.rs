//! The filter by target.

use dotwork_math::Random;

use crate::related_terms::{Likes, Obeys, likes};
use crate::support::*;

#[test]
fn qry_20_the_filter_passes_the_sources_in_the_order_of_the_query_after_any_change() {
    let (mut world, mut random) = (World::with_pool(Pool::new(2)), Random::new(1, 0, 0));
    let targets = world.spawn_batch([Blue; 4]);
    let shielded = QueryBuilder::<Entity>::new().all(types::<Shield>()).build(&world).unwrap();
    let mut obeying = shielded.clone().with_target::<Obeys>(targets[0]);
    let mut liking = shielded.with_target::<Likes>(targets[1]);
    let mut both = obeying.clone().with_target::<Likes>(targets[1]);
    let mut all =
        world.spawn_batch((0..if cfg!(miri) { 40 } else { 200 }).map(|_| (Shield(0), Small)));
    let mut snapshot = (world.snapshot().unwrap(), all.clone());
    for _ in 0..if cfg!(miri) { 30 } else { 600 } {
        let at = random.range(0..all.len());
        let [first, second] = [(); 2].map(|()| targets[random.range(0..4usize)]);
        match random.range(0..20u32) {
            0..8 => _ = world.add(all[at], Obeys(first)),
            8..14 => _ = world.add(all[at], likes([first, second])),
            14 => _ = world.remove::<Obeys>(all[at]),
            15 => _ = world.despawn(all.swap_remove(at)),
            16 => _ = world.set_enabled::<Shield>(all[at], false),
            17 => _ = world.remove::<Small>(all[at]),
            18 => snapshot = (world.snapshot().unwrap(), all.clone()),
            _ => all = world.restore(&snapshot.0).map(|()| snapshot.1.clone()).unwrap(),
        }
        let order = world.query_filtered::<(), With<Shield>>().entities();
        let obeys = Vec::from_iter(world.sources::<Obeys>(targets[0]));
        let likes = Vec::from_iter(world.sources::<Likes>(targets[1]));
        if random.chance(0.3) {
            // A list that may be borrowed for writing cannot be read, so each row is tested.
            let _ = world.query::<&mut Sources<Obeys>>();
        } else {
            tick(&mut world);
        }
        let lists = [(&obeys, &obeys), (&likes, &likes), (&obeys, &likes)];
        for (query, lists) in [&mut obeying, &mut liking, &mut both].into_iter().zip(lists) {
            let is_source = |it: &Entity| lists.0.contains(it) && lists.1.contains(it);
            let expected = Vec::from_iter(order.iter().copied().filter(is_source));
            let (mut query, mut visited) = (world.query_prepared(query).unwrap(), Vec::new());
            query.for_each(|entity| visited.push(entity));
            assert_eq!(visited, expected);
            assert_eq!(query.count(), expected.len());
            assert_eq!(query.matches(order[at % order.len()]), is_source(&order[at % order.len()]));
            assert_eq!(Vec::from_iter(query), expected);
        }
    }
}

/// Two lords, each with this many vassals.
fn realm(vassals: usize) -> (World, [Entity; 2]) {
    let mut world = World::with_pool(Pool::new(3));
    let lords = [world.spawn(Red), world.spawn(Blue)];
    world.spawn_batch((0..2 * vassals).map(|at| (Mana(0), Obeys(lords[at % 2]))));
    (world, lords)
}

fn mana_under(world: &World, lord: Entity) -> usize {
    world.sources::<Obeys>(lord).map(|it| world.get::<Mana>(it).unwrap().0 as usize).sum()
}

#[test]
fn qry_20_each_job_keeps_the_target_that_it_was_scheduled_with() {
    for vassals in [3, if cfg!(miri) { 10 } else { 3000 }] {
        let (mut world, lords) = realm(vassals);
        let pay = move |mut all: Query<&mut Mana>| {
            for (lord, wage) in lords.into_iter().chain([Entity::NULL]).zip(1..) {
                all.filter_target::<Obeys>(lord);
                all.schedule_parallel(move |mana| mana.0 += wage);
            }
            all.reset_filters();
            all.schedule_parallel(|mana| mana.0 += 10);
        };
        world.run(pay).unwrap();
        assert_eq!(lords.map(|lord| mana_under(&world, lord)), [11 * vassals, 12 * vassals]);
    }
}

#[test]
fn qry_20_the_filter_works_while_its_system_reorders_the_lists() {
    fn reverse(mut lists: Query<(Entity, &mut Sources<Obeys>)>, mut all: Query<&mut Mana>) {
        for (lord, list) in &mut lists {
            all.filter_target::<Obeys>(lord);
            all.for_each(|mana| mana.0 += 1);
            list.reverse();
        }
    }
    let (mut world, lords) = realm(3);
    world.run(reverse).unwrap();
    assert_eq!(lords.map(|lord| mana_under(&world, lord)), [3, 3]);
}

#[test]
fn qry_20_a_restore_brings_back_the_target_of_a_system() {
    let (mut world, lords) = realm(2);
    let pay = move |time: Time, mut all: Query<&mut Mana>| {
        all.for_each(|mana| mana.0 += 1);
        all.filter_target::<Obeys>(lords[time.tick() as usize % 2]);
    };
    world.add_system(pay).unwrap();
    world.update(0.1);
    let snapshot = world.snapshot().unwrap();
    for _ in 0..2 {
        world.update(0.1);
        assert_eq!(lords.map(|lord| mana_under(&world, lord)), [2, 4]);
        world.restore(&snapshot).unwrap();
    }
}

#[test]
fn qry_20_a_command_can_filter_by_a_target_that_its_buffer_creates() {
    let (mut world, [old, _]) = realm(40);
    let mut commands = CommandBuffer::new();
    let (new, moved) = (commands.spawn(()), world.sources::<Obeys>(old).take(35));
    moved.for_each(|vassal| commands.add(vassal, Obeys(new)));
    commands.add_all(world.select::<()>().with_target::<Obeys>(new), Stunned);
    commands.despawn_all(world.select::<()>().with_target::<Obeys>(old));
    commands.play(&mut world).unwrap();
    assert_eq!(matching::<With<Stunned>>(&mut world).len(), 35);
    assert_eq!(matching::<With<Mana>>(&mut world).len(), 75);
}
