//! Events that entities receive in buffers.

use dotwork_ecs::*;

use crate::support::*;

#[derive(BufferElement, Clone, Copy, Debug)]
struct Echo(u64);

#[derive(Component, Clone)]
struct Radar;

fn ping(world: &mut World) {
    let radars = world.query::<&Radar>().entities();
    let echo = Echo(world.time().tick());
    world.send_to_buffers(radars.into_iter().map(|radar| (radar, echo)).collect());
}

fn watcher(log: &Log) -> SystemConfig {
    let log = log.clone();
    let watch = move |all: Query<&Buffer<Echo>>| {
        all.iter().flat_map(|echoes| echoes.iter()).for_each(|echo| log.push(echo.0));
    };
    watch.named("watch")
}

#[test]
fn evt_10_each_system_finds_its_own_unread_events_in_the_buffers() -> Result {
    let (mut world, [early, slow, drawn]) = (world_on(1), [(); 3].map(|()| Log::default()));
    world.add_system(watcher(&early).in_group(groups::Initialization))?;
    world.add_event_buffers::<Echo>();
    world.add_system(ping)?;
    let by_hand = world.add_system(watcher(&slow).manual())?;
    world.add_system(watcher(&drawn).left_out().in_group(groups::Initialization))?;
    let radar = world.spawn((Radar, Buffer::<Echo>::new()));
    (0..2).for_each(|_| world.update(0.01));

    // A copy of the entity starts with its events, and is not told them again.
    let copy = world.instantiate(radar)?;
    world.remove::<Radar>(copy);
    let snapshot = world.snapshot()?;
    world.update(0.01);
    let hash = world.state_hash()?;
    world.restore(&snapshot)?;
    world.replay(0.01);
    assert_eq!(world.state_hash()?, hash);
    assert_eq!(format!("{:?}", &world.get::<Buffer<Echo>>(radar)?[..]), "[Echo(3)]");
    world.update_system(by_hand)?;
    assert_eq!([early.take(), slow.take(), drawn.take()], ["1 2 2", "1 2 3", "1 2"]);
    Ok(())
}

#[test]
fn evt_10_an_image_with_events_only_in_its_buffers_gives_them_to_who_has_not_run_since() -> Result {
    let game = |before: &Log, after: &Log| -> Result<World> {
        let mut world = world_on(1);
        world.add_system(watcher(before))?;
        world.add_system(|time: Time, mut all: Query<&mut Buffer<Echo>>| {
            if time.tick() == 1 {
                all.for_each(|echoes| echoes.push(Echo(7)));
            }
        })?;
        world.add_system(watcher(after))?;
        Ok(world)
    };
    let [before, after] = [(); 2].map(|()| Log::default());
    let (mut old, mut new) = (game(&before, &after)?, game(&before, &after)?);
    old.spawn(Buffer::<Echo>::new());
    old.update(0.01);
    new.add_event_buffers::<Echo>();
    new.update(0.01);
    new.import(&old.snapshot()?.export()?, &[])?;
    (0..2).for_each(|_| new.update(0.01));
    assert_eq!([before.take(), after.take()], ["7"; 2]);
    Ok(())
}

#[test]
fn evt_10_events_wait_only_a_minute_for_a_system_that_takes_the_world() -> Result {
    let (mut world, log) = (world_on(1), Log::default());
    let radar = world.spawn((Radar, Buffer::<Echo>::new()));
    world.add_event_buffers::<Echo>();
    world.add_system(ping)?;
    let seen = log.clone();
    let peek =
        move |world: &mut World| world.get::<Buffer<Echo>>(radar).map(|it| seen.push(it.len()));
    let peek = world.add_system(peek.manual())?;
    for frames in [5, 100, 250] {
        (0..frames).for_each(|_| world.update(0.25));
        world.update_system(peek)?;
    }
    assert_eq!((log.take(), reports(&mut world)), ("0 100 9".into(), vec![]));
    Ok(())
}
