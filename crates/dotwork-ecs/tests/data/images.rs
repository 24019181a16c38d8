//! Images, damaged ones above all.

use dotwork_describe::Describe;
use dotwork_ecs::image::{CommandKind, Image};
use dotwork_math::Random;

use crate::support::*;

#[derive(Describe, Clone)]
struct Purse(Token);

fn all_types() -> Vec<ComponentType> {
    types::<(Health, Mana, Managed, Shield, Team, Handle, Small, Red, Follows, Buffer<Slot>)>()
}

fn game() -> World {
    fn count(
        mut runs: Local<u32>,
        _: SystemEntity,
        mut teams: Query<&Health, With<Team>>,
    ) -> Result {
        *runs = runs.wrapping_add(1);
        teams.filter_changed::<Health>()?;
        Ok(teams.filter_shared(Team(1))?)
    }
    let mut world = World::with_pool(Pool::new(1));
    world.set_error_policy(ErrorPolicy::Collect);
    world.insert_resource(Purse(Token::new(7)));
    world.add_system(count).unwrap();
    world
}

/// A world with some of everything, and one of each command on one entity.
fn played() -> World {
    let mut world = game();
    let all =
        world.spawn_batch((0..9).map(|n| (Small, Health(n), Shield(n), managed(n), Team(n % 2))));
    let (remnant, list) = (world.spawn((Handle(1), Red)), world.spawn(slots(0..5)));
    world.set_enabled::<Shield>(all[3], false).unwrap();
    world.despawn_all([remnant, all[0]]).unwrap();
    world.update(0.1);

    let mut commands = CommandBuffer::new();
    let (new, copy) = (commands.spawn((managed(1), Team(5))), commands.instantiate(all[1]));
    commands.add(copy, Follows(new));
    commands.add_default(new, types::<Mana>());
    commands.set_archetype(all[2], types::<(Health, Red)>());
    commands.remove::<(Shield, Small)>(all[4]);
    commands.set(all[5], Team(9));
    commands.set(list, Health(0));
    commands.set_enabled::<Shield>(all[6], false);
    commands.set_active(all[7], false);
    commands.append(list, Slot(8));
    commands.set_buffer::<Slot>(copy).push(Slot(1));
    commands.despawn(all[8]);
    world.defer::<groups::BeginSimulation>(commands);
    world
}

#[test]
fn an_image_carries_each_kind_of_waiting_command_to_another_world() -> Result {
    let (mut first, mut second) = (played(), game());
    second.import(&first.snapshot()?.export()?, &all_types())?;
    for world in [&mut first, &mut second] {
        world.update(0.1);
        assert_eq!(world.take_reports().len(), 2);
    }
    assert_eq!(first.diff(&mut second)?, None);
    assert_eq!(first.state_hash()?, second.state_hash()?);
    drop((first, second));
    assert_eq!(live_tokens(), 0);
    Ok(())
}

#[test]
fn a_waiting_command_that_no_image_can_hold_is_named() -> Result {
    #[derive(Describe, Clone)]
    struct Banish;

    impl EntityCommand for Banish {
        const NAME: &'static str = "banish";

        fn apply(self, world: &mut World, entity: Entity) -> Result<(), Error> {
            world.despawn_all([entity])
        }
    }

    let (mut world, mut commands) = (World::new(), CommandBuffer::new());
    commands.custom(world.spawn(Red), Banish);
    world.defer::<groups::BeginSimulation>(commands);
    let snapshot = world.snapshot()?;
    let error = snapshot.export().unwrap_err().to_string();
    assert!(error.contains("`banish`") && error.contains("images.rs"), "{error}");
    for _ in 0..2 {
        world.restore(&snapshot)?;
        world.update(0.1);
        assert_eq!(world.entity_count(), 0);
    }
    Ok(())
}

#[test]
fn a_damaged_image_is_refused_with_its_fault_and_changes_nothing() -> Result {
    let damages: [(&str, fn(&mut Image)); 14] = [
        ("change version", |image| image.version = u64::MAX),
        ("later version", |image| image.version = 1),
        ("cap on", |image| image.max_delta = f64::NAN),
        ("finite", |image| image.time = Time::new(f64::INFINITY, 0.0)),
        ("repeated or out of range", |image| image.free.push(image.free[0])),
        ("repeated or out of range", |image| image.retired.push(u32::MAX)),
        ("not among the types", |image| image.types[0].name = "Unheard".into()),
        ("other fields", |image| image.types[0].shape = String::shape()),
        ("has the type 99", |image| image.archetypes[0].types[0] = 99),
        ("0 entities", |image| image.archetypes[0].chunks[0].entities.clear()),
        ("no enabled bit", |image| image.archetypes[0].chunks[0].columns[0].disabled.push(600)),
        ("the resource `Purse`", |image| image.resources[0].value.bytes.push(0)),
        ("not in this world", |image| image.systems[0].name = "Unheard".into()),
        ("no buffer", |image| image.commands[0].commands[0].kind = CommandKind::Append),
    ];
    let (mut world, whole) = (game(), played().snapshot()?.export()?);
    world.spawn(Health(3));
    world.update(0.1);
    let before = format!("{:?}", world.snapshot()?.export()?);
    for (expected, damage) in damages {
        let mut image = whole.clone();
        damage(&mut image);
        let error = world.import(&image, &all_types()).unwrap_err().to_string();
        assert!(error.contains(expected), "{expected} in {error}");
        assert_eq!(format!("{:?}", world.snapshot()?.export()?), before);
    }
    Ok(())
}

fn damage(image: &mut Image, random: &mut Random) {
    fn pick<'a, T>(list: &'a mut [T], random: &mut Random) -> Option<&'a mut T> {
        list.get_mut(random.range(0..list.len().max(1)))
    }
    fn shuffle<T: Clone>(list: &mut Vec<T>, random: &mut Random) -> Option<()> {
        let (item, at) = (pick(list, random)?.clone(), random.range(0..list.len()));
        match random.range(0..3_u32) {
            0 => list.push(item),
            1 => list[at] = item,
            _ => _ = list.remove(at),
        }
        Some(())
    }
    let entity = Entity::from_parts(random.range(0..14_u32), random.range(0..3_u32));
    let (number, kind) = (random.u64() >> random.range(0..64_u32), random.range(0..17_u32));
    let mut try_once = || -> Option<()> {
        let archetype = pick(&mut image.archetypes, random)?;
        let chunk = pick(&mut archetype.chunks, random)?;
        let system = pick(&mut image.systems, random)?;
        let command = pick(&mut image.commands[0].commands, random)?;
        match kind {
            0 => shuffle(&mut archetype.types, random)?,
            1 => archetype.is_remnant ^= true,
            2 => shuffle(&mut chunk.entities, random)?,
            3 => *pick(&mut chunk.entities, random)? = entity,
            4 => shuffle(&mut chunk.columns, random)?,
            5 => chunk.open_rank = number as u32,
            6 => shuffle(&mut pick(&mut chunk.columns, random)?.values.bytes, random)?,
            7 => pick(&mut chunk.columns, random)?.disabled.push(number as u16),
            8 => system.entity = Some(entity),
            9 => *pick(&mut pick(&mut system.values, random)?.value.bytes, random)? = number as u8,
            10 => pick(&mut system.filters, random)?.query = number as u32,
            11 => command.target = entity,
            12 => shuffle(&mut command.values, random)?,
            13 => command.kind = [CommandKind::Spawn, CommandKind::Set][number as usize % 2],
            14 => shuffle(&mut image.free, random)?,
            15 => shuffle(&mut image.archetypes, random)?,
            _ => shuffle(&mut image.systems, random)?,
        }
        Some(())
    };
    (0..50).find_map(|_| try_once());
}

#[test]
fn a_randomly_damaged_image_is_refused_or_gives_a_sound_world() -> Result {
    let (whole, mut world, mut loaded) = (played().snapshot()?.export()?, played(), 0);
    for seed in 0..1000 {
        let (mut image, mut random, before) =
            (whole.clone(), Random::new(seed, 0, 0), world.state_hash()?);
        (0..=seed % 2).for_each(|_| damage(&mut image, &mut random));
        if world.import(&image, &all_types()).is_ok() {
            world.check_invariants();
            world.update(0.1);
            world.spawn_batch((0..5).map(|n| (Small, Health(n), Shield(n), managed(n), Team(1))));
            loaded += 1;
        } else {
            assert_eq!(world.state_hash()?, before, "seed {seed}");
        }
        world.check_invariants();
    }
    assert!((100..900).contains(&loaded), "{loaded} loaded");
    drop(world);
    assert_eq!(live_tokens(), 0);
    Ok(())
}
