//! Where plain commands play, and points that nothing plays.

use dotwork_ecs::*;

use crate::support::*;

#[derive(Group)]
struct Outer;
#[derive(Group)]
struct Inner;
#[derive(PlaybackPoint)]
struct Midway;

/// Logs how many tags there are, and records one more.
fn count_and_spawn(log: &Log) -> SystemConfig {
    let log = log.clone();
    (move |tags: Query<&Tag>, mut commands: Commands| {
        log.push(tags.count());
        commands.spawn(Tag);
    })
    .into_config()
}

#[test]
fn cmd_14_each_tick_sees_the_plain_commands_of_the_one_before() -> Result {
    type Arrange = fn(&mut World, SystemConfig) -> Result<SystemId, Error>;
    let arrangements: [Arrange; 4] = [
        |world, system| world.add_system(system.in_group(groups::FixedStep)),
        |world, system| world.add_system(system.rate(FixedRate::new(0.1))),
        |world, system| {
            world.add_system(Outer.rate(FixedRate::new(0.1)))?;
            world.add_system(system.in_group(Outer))
        },
        |world, system| {
            world.add_system(Inner.in_group(groups::FixedStep))?;
            world.add_system(system.in_group(Inner))
        },
    ];
    for arrange in arrangements {
        let (mut world, log) = (world_on(1), Log::default());
        world.set_rate(groups::FixedStep, FixedRate::new(0.1))?;
        arrange(&mut world, count_and_spawn(&log))?;
        world.update(0.25);
        assert_eq!(log.take(), "0 1 2");
        assert_eq!((world.entity_count(), reports(&mut world).len()), (3, 0));
    }
    Ok(())
}

#[test]
fn cmd_14_a_tick_plays_only_its_own_commands() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let once = || VariableRate::new(0.0);
    world.add_systems_in(groups::Simulation, (count_and_spawn(&log), Outer.rate(once())))?;
    world.add_systems_in(
        Outer,
        (count_and_spawn(&log), Inner.rate(once()), count_and_spawn(&log)),
    )?;
    let named = |mut commands: Commands<groups::EndSimulation>| _ = commands.spawn(Tag);
    world.add_systems_in(Inner, (count_and_spawn(&log), named))?;
    world.add_system(count_and_spawn(&log))?;
    world.update(0.1);
    assert_eq!((log.take().as_str(), world.entity_count()), ("0 0 0 1 3", 6));
    Ok(())
}

#[test]
fn cmd_15_a_point_that_stops_playing_warns_once_and_loses_nothing() -> Result {
    let mut world = world_on(1);
    world.add_system(|mut commands: Commands<Midway>| _ = commands.spawn(Tag))?;
    world.add_system(Outer)?;
    let point = world.add_system(playback::<Midway>().in_group(Outer))?;
    let two_frames = |world: &mut World| {
        (0..2).for_each(|_| world.update(0.01));
        reports(world)
    };
    for system in [point, world.system_info(Outer)?.id] {
        world.set_system_enabled(system, false)?;
        let warnings = two_frames(&mut world);
        assert_eq!(warnings.len(), 1);
        assert_mentions(&warnings[0], &["Midway", "switched off", "pile up"]);
        world.set_system_enabled(system, true)?;
        assert!(two_frames(&mut world).is_empty());
    }
    assert_eq!(world.entity_count(), 8);
    world.remove_system(point)?;
    assert_mentions(two_frames(&mut world).concat(), &["removed", "playback::<Midway>()"]);
    Ok(())
}
