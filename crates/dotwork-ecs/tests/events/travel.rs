//! Events that travel up a relationship.

use dotwork_ecs::*;

use crate::support::*;

#[derive(Component, Clone)]
#[component(relationship)]
struct Inside(Entity);

#[derive(Event, Clone)]
#[event(travels = Inside)]
struct Click(usize);

/// Entities with `A(0)`, `A(1)` and so on, each inside the next.
fn nest(world: &mut World, depth: usize) -> Result<Vec<Entity>> {
    let all = world.spawn_batch((0..depth).map(A));
    all.windows(2).try_for_each(|pair| world.add(pair[0], Inside(pair[1])).map(drop))?;
    Ok(all)
}

/// A system that logs each click at each entity, and stops it at the one that has its number.
fn handler(log: &Log, name: &'static str, stops: bool) -> SystemConfig {
    let log = log.clone();
    let handle = move |clicks: On<Click>, numbers: Lookup<&A>| {
        for click in &clicks {
            let [from, at] = [click.origin, click.target].map(|it| numbers.get(it).unwrap().0);
            log.push(format!("{name}{from}>{at}"));
            if stops && at == click.0 {
                click.stop();
            }
        }
    };
    handle.named(name)
}

#[test]
fn obs_05_an_event_travels_a_step_at_a_time_until_an_observer_stops_it() -> Result {
    let (mut world, log, [later, drawn]) =
        (world_on(1), Log::default(), [(); 2].map(|()| Log::default()));
    let all = nest(&mut world, 4)?;
    world.add_observer(handler(&log, "a", false))?;
    world.add_observer(handler(&log, "b", true))?;
    world.add_system(handler(&later, "", false))?;
    world.trigger(all[0], Click(1))?;
    world.trigger(all[2], Click(9))?;
    world.update(0.01);
    assert_eq!(log.take(), "a0>0 a2>2 b0>0 b2>2 a0>1 a2>3 b0>1 b2>3");
    assert_eq!(later.take(), "0>0 2>2 0>1 2>3");

    let mut world = world_on(1);
    let all = nest(&mut world, 3)?;
    world.add_observer(handler(&drawn, "", true).left_out())?;
    let before = world.state_hash()?;
    world.trigger(all[0], Click(0))?;
    assert_eq!(world.state_hash()?, before);
    world.run_observers();
    assert_eq!(drawn.take(), "0>0 0>1 0>2");
    Ok(())
}

#[test]
fn obs_05_a_job_can_stop_an_event_and_destroying_its_target_does_not() -> Result {
    for threads in THREADS {
        let mut world = world_on(threads);
        let root = world.spawn(B(0));
        let leaves = world.spawn_batch((0..MANY).map(|_| Inside(root)));
        world.add_observer(move |clicks: On<Click>, jobs: Jobs, mut commands: Commands| {
            let job = jobs.with((clicks.each(), commands.writer())).all_indices();
            job.schedule_parallel(move |_, (click, commands)| match click.0 % 2 {
                _ if click.target == root => _ = commands.spawn(C(click.0)),
                0 => click.stop(),
                _ => commands.despawn(click.target),
            });
        })?;
        leaves.iter().enumerate().try_for_each(|(at, &leaf)| world.trigger(leaf, Click(at)))?;
        world.run_observers();
        assert_eq!(values::<C>(&mut world), Vec::from_iter((1..MANY).step_by(2).map(C)));
    }
    Ok(())
}

#[test]
fn obs_05_an_event_that_has_yet_to_travel_is_in_snapshots_and_images() -> Result {
    let game = |log: &Log| -> Result<_> {
        let mut world = world_on(1);
        world.add_observer(handler(log, "", true))?;
        Ok(world)
    };
    let log = Log::default();
    let (mut world, mut loaded) = (game(&log)?, game(&log)?);
    let all = nest(&mut world, 4)?;
    let before = world.state_hash()?;
    world.trigger(all[0], Click(2))?;
    assert_ne!(world.state_hash()?, before);
    let snapshot = world.snapshot()?;
    for _ in 0..2 {
        world.run_observers();
        assert_eq!((log.take(), world.state_hash()?), ("0>0 0>1 0>2".into(), before));
        world.restore(&snapshot)?;
    }
    loaded.import(&snapshot.export()?, &registered_components())?;
    loaded.run_observers();
    assert_eq!(log.take(), "0>0 0>1 0>2");
    Ok(())
}

#[derive(BufferElement, Clone)]
#[buffer(relationship)]
struct Knows(Entity);

/// It is stopped at the entity with its number.
#[derive(Event, Clone)]
#[event(travels = Knows)]
struct Rumour(usize);

/// Makes an entity for each list of acquaintances, and logs where rumours that start at the first
/// arrive. The one that is stopped at 8 starts another when it reaches the entity 1.
fn spread(known: &[&[usize]], rumours: &[usize]) -> Result<String> {
    let (mut world, log) = (world_on(1), Log::default());
    let all = world.spawn_batch((0..known.len()).map(A));
    for (&entity, known) in all.iter().zip(known) {
        world.add(entity, Buffer::from_iter(known.iter().map(|&at| Knows(all[at]))))?;
    }
    let seen = log.clone();
    world.add_observer(
        move |rumours: On<Rumour>, numbers: Lookup<&A>, mut commands: Commands| {
            for rumour in &rumours {
                let at = numbers.get(rumour.target).unwrap().0;
                seen.push(at);
                if at == rumour.0 {
                    rumour.stop();
                } else if (at, rumour.0) == (1, 8) {
                    commands.trigger(rumour.origin, Rumour(9));
                }
            }
        },
    )?;
    rumours.iter().try_for_each(|&stop| world.trigger(all[0], Rumour(stop)))?;
    world.run_observers();
    assert_eq!(reports(&mut world), [""; 0]);
    Ok(log.take())
}

#[test]
fn obs_05_an_event_goes_to_each_target_of_a_many_to_many_link() -> Result {
    assert_eq!(spread(&[&[2, 1], &[], &[]], &[9])?, "0 2 1");
    Ok(())
}

#[test]
fn obs_05_an_event_reaches_each_entity_at_most_once() -> Result {
    let diamond: &[&[usize]] = &[&[1, 2], &[3], &[3], &[]];
    assert_eq!(spread(&[&[1, 1], &[]], &[9])?, "0 1");
    assert_eq!(spread(diamond, &[9])?, "0 1 2 3");
    assert_eq!(spread(diamond, &[1])?, "0 1 2 3");
    assert_eq!(spread(diamond, &[9, 9])?, "0 0 1 2 1 2 3 3");
    // One way to the entity 3 is longer than the other.
    let uneven: &[&[usize]] = &[&[1, 3], &[2], &[3], &[]];
    assert_eq!(spread(uneven, &[9])?, "0 1 3 2");
    assert_eq!(spread(uneven, &[8])?, "0 1 3 0 2 1 3 2");
    assert_eq!(spread(&[&[1], &[2], &[0, 1]], &[9])?, "0 1 2");
    Ok(())
}

#[test]
fn obs_05_an_event_travels_while_the_first_root_group_is_off() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let all = nest(&mut world, 2)?;
    world.add_observer(handler(&log, "", false))?;
    world.set_system_enabled(groups::Initialization, false)?;
    world.trigger(all[0], Click(9))?;
    world.update(0.01);
    assert_eq!(log.take(), "0>0 0>1");
    Ok(())
}

#[test]
#[cfg_attr(miri, ignore = "it takes many rounds")]
fn obs_03_a_travelling_event_that_is_always_triggered_again_is_an_endless_cascade() -> Result {
    let mut world = world_on(1);
    let button = world.spawn(());
    world.add_observer(move |_: On<Click>, mut commands: Commands| {
        commands.trigger(button, Click(0));
    })?;
    world.trigger(button, Click(0))?;
    (0..2).for_each(|_| world.update(0.01));
    let [report] = &reports(&mut world)[..] else { panic!("there is one error") };
    assert_mentions(report, &["cascade", "`Click on its way`"]);
    Ok(())
}
