//! The filter `Added`.

use std::sync::{Arc, Mutex};

use crate::support::*;
use crate::tracked::{Score, passing_after};

fn gaining<T: Component>(world: &mut World, act: impl FnOnce(&mut World)) -> Vec<Entity> {
    passing_after::<Added<T>>(world, act)
}

/// A system that notes the entities that pass `F`, and a function that takes its notes.
fn watcher<F: Filter>() -> (SystemConfig, impl Fn() -> Vec<Entity>) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let notes = seen.clone();
    let system = move |query: Query<Entity, F>| notes.lock().unwrap().extend(query.iter());
    (system.into_config(), move || std::mem::take(&mut *seen.lock().unwrap()))
}

#[test]
fn chg_17_every_way_to_gain_a_type_counts() {
    let ways: [fn(&mut World, &[Entity]) -> Vec<Entity>; 9] = [
        |world, _| vec![world.spawn(Mana(1))],
        |world, _| world.spawn_batch([Mana(1); 3]),
        |world, old| world.add(old[1], Mana(1)).map(|_| vec![old[1]]).unwrap(),
        |world, old| world.add_default(old[2], types::<Mana>()).map(|_| vec![old[2]]).unwrap(),
        |world, old| {
            world.add_all(world.select::<With<Health>>(), Mana(1)).unwrap();
            old[1..].to_vec()
        },
        |world, old| vec![world.instantiate(old[0]).unwrap()],
        |world, _| {
            let mut other = World::new();
            other.spawn_batch([Mana(1); 2]);
            world.move_from(&mut other).iter().map(|pair| pair.1).collect()
        },
        |world, _| {
            let mut other = World::new();
            other.spawn(Mana(1));
            world.attach_chunks(other.detach_chunks(), |it, _| it).iter().collect()
        },
        |world, old| {
            world.remove::<Mana>(old[0]);
            let entity = old[0];
            world.run(move |mut commands: Commands| commands.add(entity, Mana(2))).unwrap();
            vec![entity]
        },
    ];
    for (at, way) in ways.into_iter().enumerate() {
        let mut world = World::new();
        let mut old = vec![world.spawn((Health(0), Mana(0)))];
        old.extend(world.spawn_batch([Health(1); 100]));
        let mut expected = Vec::new();
        assert_eq!(
            gaining::<Mana>(&mut world, |it| expected = way(it, &old)),
            expected,
            "way {at}"
        );
    }
}

#[test]
fn chg_17_a_new_value_or_a_move_is_no_addition_for_any_kind_of_type() {
    fn check<T: Component + Clone>(first: T, second: T) {
        let mut world = World::new();
        let [old, new] = [world.spawn((Health(0), first.clone())), world.spawn(Health(1))];
        let act = |world: &mut World| {
            world.add(old, second.clone()).unwrap();
            world.add(new, first.clone()).unwrap();
            world.add_all(world.select::<With<Health>>(), second.clone()).unwrap();
            world.add_all(world.select::<With<Health>>(), Red).unwrap();
            world.remove::<Health>(old);
        };
        assert_eq!(gaining::<T>(&mut world, act), [new], "{}", of::<T>());
    }
    check(Mana(1), Mana(2));
    check(Blue, Blue);
    check(Team(1), Team(2));
    check(PerChunk(Mana(1)), PerChunk(Mana(2)));
    check(slots([1]), slots(0..5));
    check(Score(1), Score(2));
}

#[test]
fn chg_17_a_system_sees_each_addition_once_and_again_after_a_restore() {
    let (mut world, (system, seen)) = (World::new(), watcher::<Added<Mana>>());
    let id = world.add_system(system).unwrap();
    let first = world.spawn(Mana(0));
    world.update(0.1);
    assert_eq!(seen(), [first]);
    let second = world.spawn(Mana(0));
    let snapshot = world.snapshot().unwrap();
    for _ in 0..2 {
        world.set_system_enabled(id, false).unwrap();
        world.update(0.1);
        let third = world.spawn(Mana(0));
        world.set_system_enabled(id, true).unwrap();
        world.query::<&mut Mana>().for_each(|mana| mana.0 += 1);
        (0..2).for_each(|_| world.update(0.1));
        assert_eq!(seen(), [second, third]);
        world.restore(&snapshot).unwrap();
    }
}

#[test]
fn chg_17_a_system_of_another_world_sees_the_additions_of_the_simulation() {
    let (mut simulation, mut local) = (World::new(), World::new());
    let spawn = |mut commands: Commands| _ = commands.spawn(Mana(0));
    simulation.add_system(spawn).unwrap();
    simulation.spawn_batch([Mana(0); 2]);
    let count = |new: Sim<Query<(), Added<Mana>>>, mut counts: ResMut<Vec<usize>>| {
        counts.push(new.count());
    };
    local.insert_left_out_resource(Vec::<usize>::new());
    local.with_simulation(&mut simulation, |local| local.add_system(count)).unwrap();
    for _ in 0..3 {
        simulation.update(0.1);
        local.with_simulation(&mut simulation, |local| local.update(0.1));
    }
    assert_eq!(*local.resource::<Vec<usize>>().unwrap(), [3, 1, 1]);
}

#[test]
fn chg_18_additions_from_before_the_recording_are_new_only_to_a_first_run() {
    let (mut world, (system, seen)) = (World::new(), watcher::<Added<Mana>>());
    let since = tick(&mut world) - 1;
    let old = world.spawn_batch([Mana(0); 2]);
    let mut query = world.query_filtered::<(), Added<Mana>>();
    assert_eq!(query.entities(), old);
    query.changed_since(since);
    assert_eq!(query.entities(), []);

    world.add_system(system).unwrap();
    world.update(0.1);
    assert_eq!(seen(), old);
    world.add(old[0], Red).unwrap();
    let new = world.spawn(Mana(0));
    world.update(0.1);
    assert_eq!(seen(), [new]);
}

#[test]
fn chg_18_a_loaded_world_records_what_the_saved_one_did() {
    let (mut saved, mut loaded) = (World::new(), World::new());
    saved.select::<Added<Mana>>();
    loaded.import(&saved.snapshot().unwrap().export().unwrap(), &types::<Mana>()).unwrap();
    let since = tick(&mut loaded) - 1;
    let new = loaded.spawn(Mana(0));
    let mut query = loaded.query_filtered::<(), Added<Mana>>();
    query.changed_since(since);
    assert_eq!(query.entities(), [new]);
}

/// Of four entities, `all[1]` and `all[3]` gain `Mana`, and `all[2]` and `all[3]` get a new score.
fn mixed(world: &mut World, all: &[Entity]) {
    world.remove_all::<Mana>([all[1], all[3]]).unwrap();
    world.add_all([all[1], all[3]], Mana(0)).unwrap();
    all[2..].iter().for_each(|&entity| world.set(entity, Score(1)).unwrap());
}

fn four() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let all = world.spawn_batch([(Mana(0), Score(0), Shield(0)); 4]);
    (world, all)
}

#[test]
fn chg_19_added_must_hold_in_a_tuple_and_is_one_alternative_in_a_union() {
    fn passing<F: Filter>() -> Vec<usize> {
        let (mut world, all) = four();
        world.set_enabled::<Shield>(all[0], false).unwrap();
        let passing = passing_after::<F>(&mut world, |world| mixed(world, &all));
        (0..4).filter(|&at| passing.contains(&all[at])).collect()
    }
    assert_eq!(passing::<(Added<Mana>, Changed<Score>)>(), [3]);
    assert_eq!(passing::<Or<(Added<Mana>, Changed<Score>)>>(), [1, 2, 3]);
    assert_eq!(passing::<Added<(Mana, Score)>>(), []);
    assert_eq!(passing::<Or<(Added<Mana>, Added<Score>, With<Red>)>>(), [1, 3]);
    assert_eq!(passing::<(Changed<Score>, Changed<Mana>)>(), [0, 1, 2, 3]);
}

#[test]
fn chg_19_counts_jobs_bulk_changes_and_commands_reach_the_same_entities() {
    let (mut world, all) = four();
    let mut built = QueryBuilder::<Entity>::new().added(types::<Mana>()).build(&world).unwrap();
    let since = tick(&mut world) - 1;
    mixed(&mut world, &all);
    let mut query = world.query_prepared(&mut built).unwrap();
    query.changed_since(since);
    assert_eq!((query.count(), query.matches(all[1]), query.matches(all[2])), (2, true, false));
    let mut visited = Vec::new();
    query.job().with(DenseIndex).run(|entity, index| visited.push((index, entity)));
    assert_eq!(visited, [(0, all[1]), (1, all[3])]);

    let targets = query.prepared();
    world.set_enabled_all::<Shield>(&targets, false).unwrap();
    assert_eq!(matching::<WithDisabled<Shield>>(&mut world), [all[1], all[3]]);
    world.add_all(&targets, Red).unwrap();
    assert_eq!(matching::<With<Red>>(&mut world), [all[1], all[3]]);
    let mut commands = CommandBuffer::new();
    commands.despawn_all(&targets);
    commands.play(&mut world).unwrap();
    assert_eq!(matching::<()>(&mut world), [all[0], all[2]]);
}
