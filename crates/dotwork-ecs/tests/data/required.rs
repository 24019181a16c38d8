//! Required components.

use std::cell::Cell;

use dotwork_math::Vec3;

use crate::support::*;

/// It requires a type of each kind. `Weapon` requires it in turn.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(require(Weapon, Managed), require(Stunned, Aim, Buffer<Slot>))]
struct Soldier(u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(require(Soldier, Health))]
struct Weapon(u64);

impl Default for Weapon {
    fn default() -> Self {
        Self(7)
    }
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(split)]
struct Aim {
    at: Vec3,
    spread: f32,
}

impl Default for Aim {
    fn default() -> Self {
        Self { at: Vec3::Y, spread: 2.0 }
    }
}

/// Its shared requirement takes another path through the storage.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(require(Soldier, Team))]
struct Captain;

/// Makes `count` entities that have a `T`, in each way that there is.
fn ways<T: Component + Copy + Default>() -> Vec<fn(&mut World, usize)> {
    fn blanks(world: &mut World, count: usize) -> Vec<Entity> {
        world.spawn_batch((0..count).map(|_| Red))
    }
    fn each(world: &mut World, count: usize, change: fn(&mut World, Entity)) {
        blanks(world, count).into_iter().for_each(|entity| change(world, entity));
    }
    vec![
        |world, count| (0..count).for_each(|_| _ = world.spawn(T::default())),
        |world, count| _ = world.spawn_batch((0..count).map(|_| (Blue, T::default(), Mana(1)))),
        |world, count| _ = world.spawn_batch((0..count).map(|_| (T::default(), Banner::default()))),
        |world, count| _ = world.spawn_default(types::<T>(), count).unwrap(),
        |world, count| each(world, count, |world, it| _ = world.add(it, T::default()).unwrap()),
        |world, count| each(world, count, |world, it| _ = world.add_default(it, types::<T>())),
        |world, count| each(world, count, |world, it| _ = world.set_archetype(it, types::<T>())),
        |world, count| {
            let all = blanks(world, count);
            world.add_all(all, T::default()).unwrap();
        },
        |world, count| {
            blanks(world, count);
            world.add_all(world.select::<With<Red>>(), T::default()).unwrap();
        },
    ]
}

/// Records commands that make `count` entities with a `T`, in each way that there is.
fn commands<T: Component + Copy + Default>() -> Vec<fn(&World, &mut CommandBuffer, usize)> {
    fn each(commands: &mut CommandBuffer, count: usize, change: fn(&mut CommandBuffer, Entity)) {
        for _ in 0..count {
            let entity = commands.spawn(Red);
            change(commands, entity);
        }
    }
    vec![
        |_, commands, count| (0..count).for_each(|_| _ = commands.spawn(T::default())),
        |_, commands, count| each(commands, count, |to, it| to.add(it, (Red, T::default()))),
        |_, commands, count| each(commands, count, |to, it| to.add_default(it, types::<T>())),
        |_, commands, count| each(commands, count, |to, it| to.set_archetype(it, types::<T>())),
        |world, commands, count| {
            each(commands, count, |_, _| {});
            commands.add_all(world.select::<With<Red>>(), T::default());
        },
    ]
}

#[track_caller]
fn assert_equipped(world: &mut World, count: usize) {
    let soldiers = matching::<With<Soldier>>(world);
    assert_eq!((soldiers.len(), world.entity_count()), (count, count));
    for soldier in soldiers {
        assert_eq!((world.get(soldier), world.get(soldier)), (Ok(&Weapon(7)), Ok(&Health(0))));
        assert_eq!(world.get_copy(soldier), Ok(Aim::default()));
        assert!(world.has::<Managed>(soldier) && world.is_enabled::<Stunned>(soldier).unwrap());
        assert!(world.get::<Buffer<Slot>>(soldier).unwrap().is_empty());
        assert_eq!(world.has::<Team>(soldier), world.has::<Captain>(soldier));
    }
    world.check_invariants();
}

const COUNTS: [usize; 2] = [1, if cfg!(miri) { 5 } else { 700 }];

#[test]
fn req_01_every_way_of_adding_brings_what_is_required() {
    for way in ways::<Soldier>().into_iter().chain(ways::<Captain>()).chain(ways::<Weapon>()) {
        for count in COUNTS {
            let mut world = World::with_pool(Pool::new(1));
            way(&mut world, count);
            assert_equipped(&mut world, count);
            drop(world);
            assert_eq!(live_tokens(), 0);
        }
    }
    assert_eq!(of::<Weapon>().required().len(), 6);
}

#[test]
fn req_01_a_component_that_is_copied_from_another_world_brings_what_is_required() -> Result {
    let (mut world, mut source) = (World::with_pool(Pool::new(1)), World::new());
    let from = source.spawn(Captain);
    for to in world.spawn_batch([Red, Red]) {
        world.copy_component_from(to, &source, from, of::<Captain>(), &mut |same| same)?;
    }
    drop(source);
    assert_equipped(&mut world, 2);
    Ok(())
}

#[test]
fn req_01_commands_bring_what_is_required_and_so_do_saved_ones() -> Result {
    for record in commands::<Soldier>().into_iter().chain(commands::<Captain>()) {
        for count in COUNTS {
            let [mut world, mut loaded] = [(); 2].map(|()| World::with_pool(Pool::new(1)));
            let mut commands = CommandBuffer::new();
            record(&world, &mut commands, count);
            world.defer::<groups::BeginSimulation>(commands);
            loaded.import(&world.snapshot()?.export()?, &types::<(Red, Soldier, Captain)>())?;
            for world in [&mut world, &mut loaded] {
                world.update(0.1);
                assert_equipped(world, count);
            }
            assert_eq!(world.state_hash()?, loaded.state_hash()?);
        }
    }
    Ok(())
}

#[test]
fn req_01_a_spawn_is_not_merged_with_an_add_that_requires_a_type() -> Result {
    #[derive(Component)]
    #[component(require(Managed))]
    struct Owner;

    // This add replaces one type and brings one, so it raises the count by its own length.
    let (mut world, mut commands) = (World::new(), CommandBuffer::new());
    let entity = commands.spawn(Health(1));
    commands.add(entity, (Health(2), Owner));
    commands.play(&mut world)?;
    assert_eq!((world.singleton::<Health>()?, live_tokens()), (&Health(2), 1));
    Ok(())
}

#[test]
fn req_02_a_given_or_present_value_wins() -> Result {
    let mut world = World::new();
    let given = world.spawn((Weapon(1), Captain, Team(1)));
    let adders: [fn(&mut World, Entity) -> Result<(), Error>; 4] = [
        |world, entity| world.add(entity, Captain).map(drop),
        |world, entity| world.add_default(entity, types::<Captain>()).map(drop),
        |world, entity| world.set_archetype(entity, types::<Captain>()),
        |world, _| world.add_all(world.select::<Without<Captain>>(), Captain),
    ];
    for add in adders {
        let entity = world.spawn((Health(5), Team(1)));
        add(&mut world, entity)?;
        assert_eq!((world.get(entity)?, world.get(entity)?), (&Health(5), &Team(1)));
        assert_eq!(world.get::<Weapon>(entity)?, &Weapon(7));
    }
    assert_eq!((world.get(given)?, world.get(given)?), (&Weapon(1), &Team(1)));
    Ok(())
}

#[test]
fn req_03_a_required_type_that_was_removed_stays_away() -> Result {
    let mut world = World::new();
    let soldier = world.spawn(Soldier(1));
    assert!(world.remove::<Health>(soldier));
    assert!(!world.add(soldier, Soldier(2))? && !world.add_default(soldier, types::<Soldier>())?);
    world.add_all(world.select::<With<Soldier>>(), Soldier(3))?;
    world.instantiate(soldier)?;
    let (image, mut loaded) = (world.snapshot()?.export()?, World::new());
    loaded.import(&image, &[of::<Soldier>().required(), types::<Soldier>()].concat())?;
    loaded.move_from(&mut world);
    assert_eq!((loaded.entity_count(), matching::<With<Health>>(&mut loaded)), (4, vec![]));

    loaded.add(soldier, Captain)?;
    assert!(loaded.has::<Health>(soldier));
    Ok(())
}

#[test]
fn req_04_a_default_that_panics_leaves_the_storage_whole() {
    thread_local!(static DEFAULTS_LEFT: Cell<usize> = const { Cell::new(0) });

    #[derive(Component)]
    struct Fragile(u8);
    #[derive(Component, Clone, Copy, Default)]
    #[component(require(Fragile))]
    struct Careless;

    impl Default for Fragile {
        fn default() -> Self {
            let left = DEFAULTS_LEFT.get();
            assert!(left > 0, "no more than {left}");
            DEFAULTS_LEFT.set(left - 1);
            Self(1)
        }
    }

    for way in ways::<Careless>() {
        for allowed in [0, COUNTS[1] - 2] {
            let mut world = World::with_pool(Pool::new(1));
            DEFAULTS_LEFT.set(allowed);
            assert_eq!(panic_message(|| way(&mut world, COUNTS[1])), "no more than 0");
            world.check_invariants();
            assert!(world.query::<&Fragile>().iter().all(|fragile| fragile.0 == 1));
            assert_eq!(
                matching::<With<Careless>>(&mut world),
                matching::<With<Fragile>>(&mut world)
            );
        }
    }
}
