//! Commands from jobs and systems, and when they are played.

use std::sync::Arc;

use dotwork_ecs::groups::*;
use dotwork_ecs::*;

use crate::commands::Counted;
use crate::support::*;

#[derive(Component, Clone, Debug, PartialEq)]
struct Made(usize);

fn made(world: &mut World) -> Vec<usize> {
    values::<Made>(world).iter().map(|made| made.0).collect()
}

#[test]
fn cmd_04_a_parallel_job_records_in_serial_order() -> Result {
    for (mut world, entities) in crowds() {
        let count = entities.len();
        world.run(|mut all: Query<(Entity, &A)>, mut commands: Commands| {
            let first = commands.spawn(Made(0));
            all.job().with(commands.writer()).schedule_parallel(move |(entity, a), commands| {
                let child = commands.spawn(Made(a.0 + 1));
                commands.add(entity, Link(child));
                commands.set(first, Made(a.0));
            });
            commands.spawn(Made(count + 1));
        })?;
        assert_eq!(made(&mut world), Vec::from_iter([count - 1].into_iter().chain(1..count + 2)));
        for (at, entity) in entities.into_iter().enumerate() {
            let child = world.get::<Link>(entity)?.0;
            assert_eq!(world.get::<Made>(child)?.0, at + 1);
        }
    }
    Ok(())
}

#[test]
fn cmd_05_keys_order_one_job_and_ties_keep_serial_order() -> Result {
    for (mut world, entities) in crowds() {
        let count = entities.len();
        world.run(|mut all: Query<&A>, mut commands: Commands| {
            all.job().with(commands.writer()).schedule_parallel(|a, commands| {
                // An entity that sets no key has the key 0, whatever came before it.
                if a.0 % 5 != 0 {
                    commands.sort_key(a.0 as u64 % 5);
                }
                commands.spawn(Made(a.0));
            });
            all.job().with(commands.writer()).schedule_parallel(move |a, commands| {
                commands.spawn(Made(count + a.0));
            });
        })?;
        let mut expected = Vec::from_iter(0..2 * count);
        expected[..count].sort_by_key(|at| at % 5);
        assert_eq!(made(&mut world), expected);
    }
    Ok(())
}

#[test]
fn cmd_05_a_key_does_not_outlast_the_update_that_set_it() -> Result {
    let mut world = world_on(1);
    world.add_system(|time: Time, mut commands: Commands| {
        if time.tick() == 2 {
            commands.spawn(Made(0));
            commands.sort_key(1).spawn(Made(1));
        }
        commands.sort_key(9);
    })?;
    world.update(0.01);
    world.update(0.01);
    assert_eq!(made(&mut world), [0, 1]);
    Ok(())
}

#[test]
fn cmd_07_a_failing_command_is_skipped_dropped_and_reported() -> Result {
    let (mut world, counted) = (crowd(2, MANY).0, Counted::default());
    let bare = world.spawn(());
    let (value, line) = (counted.clone(), line!() + 5);
    let heal = move |mut all: Query<&A>, mut commands: Commands| {
        let value = value.clone();
        all.job().with(commands.writer()).schedule_parallel(move |a, commands| {
            if a.0 == 700 {
                commands.set(bare, value.clone());
            }
        });
        commands.spawn(Made(1));
    };
    world.add_system(heal.named("heal"))?;
    world.update(0.01);
    let place = format!("{}:{line},", file!());
    let report = &reports(&mut world)[0];
    assert_mentions(report, &["`set`", &format!("entity {bare}"), "`heal`", &place, "`Counted`"]);
    assert_eq!((made(&mut world), Arc::strong_count(&counted.0)), (vec![1], 2));
    Ok(())
}

#[test]
fn cmd_07_under_any_policy_all_other_commands_play() -> Result {
    for policy in [ErrorPolicy::Log, ErrorPolicy::Ignore, ErrorPolicy::Panic] {
        let mut world = world_on(1);
        world.set_error_policy(policy);
        world.add_system(|mut commands: Commands| {
            commands.set(Entity::NULL, A(0));
            commands.spawn(Made(1));
        })?;
        world.add_system(|mut commands: Commands| _ = commands.spawn(Made(2)))?;
        match policy {
            ErrorPolicy::Panic => assert_mentions(panic_of(|| world.update(0.01)), &["`set`"]),
            _ => world.update(0.01),
        }
        assert_eq!((made(&mut world), world.take_reports().len()), (vec![1, 2], 0));
    }
    Ok(())
}

#[test]
fn cmd_11_playback_waits_for_jobs_and_plays_buffers_in_order_once() -> Result {
    for (mut world, entities) in crowds() {
        let count = entities.len();
        world.add_system(|mut all: Query<&A>, mut commands: Commands| {
            all.job().with(commands.writer()).schedule_parallel(|a, out| _ = out.spawn(Made(a.0)));
        })?;
        world.add_system(move |world: &mut World| {
            let mut commands = CommandBuffer::new();
            commands.spawn(Made(count));
            world.defer::<EndSimulation>(commands);
        })?;
        world.add_system(move |mut commands: Commands| _ = commands.spawn(Made(count + 1)))?;
        (0..3).for_each(|_| world.update(0.01));
        assert_eq!(made(&mut world), Vec::from_iter(0..count + 2).repeat(3));
    }
    Ok(())
}

#[test]
fn cmd_12_each_group_plays_at_both_ends() {
    fn check<Begin: PlaybackPoint, End: PlaybackPoint>(group: impl Group + Copy) {
        let (mut world, log) = (world_on(1), Log::default());
        let seen = log.clone();
        let record =
            move |all: Query<&Made>, mut begin: Commands<Begin>, mut end: Commands<End>| {
                seen.push(all.count());
                begin.spawn(Made(1));
                end.spawn(Made(0));
            };
        world.add_system(record.in_group(group)).unwrap();
        world.set_rate(FixedStep, FixedRate::new(0.15)).unwrap();
        world.update(0.1);
        assert_eq!(made(&mut world), [0]);
        world.update(0.1);
        assert_eq!((log.take(), made(&mut world)), ("0 2".into(), vec![0, 1, 0]));
    }
    check::<BeginInitialization, EndInitialization>(Initialization);
    check::<BeginSimulation, EndSimulation>(Simulation);
    check::<BeginFixedStep, EndFixedStep>(FixedStep);
    check::<BeginVariableStep, EndVariableStep>(VariableStep);
    check::<BeginPresentation, EndPresentation>(Presentation);
}

#[test]
fn cmd_12_a_point_of_ones_own_keeps_commands_until_its_system_runs() -> Result {
    struct Midway;
    impl PlaybackPoint for Midway {}
    let (mut world, log) = (world_on(1), Log::default());
    let record = world.add_system(|mut commands: Commands<Midway>| _ = commands.spawn(Tag))?;
    let seen = log.clone();
    let count = world.add_system(move |all: Query<&Tag>| seen.push(all.count()))?;
    world.update(0.01);
    assert_mentions(reports(&mut world).concat(), &["playback::<Midway>()"]);
    world.add_system(playback::<Midway>().after(record).before(count))?;
    world.update(0.01);
    assert_eq!(log.take(), "0 2");
    Ok(())
}

#[test]
fn a_placeholder_kept_from_an_earlier_frame_is_refused() -> Result {
    let mut world = world_on(1);
    world.add_system(|mut kept: Local<Vec<Entity>>, mut commands: Commands| {
        kept.iter().for_each(|&stale| commands.despawn(stale));
        kept.push(commands.spawn(Tag));
    })?;
    (0..4).for_each(|_| world.update(0.01));
    assert_eq!((world.entity_count(), reports(&mut world).len()), (4, 6));
    Ok(())
}

#[test]
fn a_custom_command_gets_real_entities_and_can_defer_more_or_refuse() -> Result {
    #[derive(dotwork_describe::Describe, Clone)]
    struct Befriend(Entity);
    impl EntityCommand for Befriend {
        const NAME: &'static str = "befriend";

        fn apply(self, world: &mut World, entity: Entity) -> Result<(), Error> {
            if self.0 == entity {
                return Err(Error::Refused { reason: "it takes two".into() });
            }
            let mut reply = CommandBuffer::new();
            reply.add(self.0, Link(entity));
            world.defer::<EndSimulation>(reply);
            world.add(entity, Link(self.0)).map(drop)
        }
    }
    let (mut world, mut commands) = (world_on(1), CommandBuffer::new());
    let (first, second) = (commands.spawn(()), commands.spawn(()));
    commands.custom(first, Befriend(second));
    commands.custom(first, Befriend(first));
    world.defer::<EndSimulation>(commands);
    world.update(0.01);
    assert_mentions(reports(&mut world).concat(), &["`befriend`", "it takes two"]);
    assert_eq!(values::<Link>(&mut world).len(), 1);
    world.update(0.01);
    assert_eq!(values::<Link>(&mut world).len(), 2);
    Ok(())
}
