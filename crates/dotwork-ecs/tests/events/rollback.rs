//! Unread events in snapshots, images and the hash, and readers that are no part of those.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Shape};
use dotwork_ecs::*;

use crate::support::*;
use crate::{Ping, count_ticks, listener};

/// A game in which events, changes and commands all wait between updates.
fn game(threads: usize) -> Result<World> {
    fn shout(time: Time, mut all: Query<(Entity, &A)>, mut pings: EventWriter<Ping>) {
        all.job().with(pings.writer()).schedule_parallel(move |(_, a), pings| {
            pings.extend((a.0 % 97 == time.tick() as usize).then_some(Ping(a.0)));
        });
    }
    fn answer(pings: EventReader<Ping>, jobs: Jobs, mut commands: Commands) {
        let job = jobs.with((pings.each(), commands.writer())).all_indices().batch(4);
        job.schedule_parallel(|index, (ping, commands)| {
            _ = commands.spawn((C(ping.0 + index), Tag))
        });
    }
    fn poke(new: OnAdd<Tag>, mut commands: Commands<groups::BeginSimulation>) {
        new.iter().for_each(|&entity| commands.trigger(entity, Ping(1)));
    }
    fn strike(hits: On<Ping>, mut commands: Commands) {
        hits.iter().for_each(|hit| commands.despawn(hit.target));
    }
    fn tally(gone: OnDestroy<C>, mut total: ResMut<u64>) {
        gone.iter().for_each(|(_, c)| *total = total.wrapping_mul(31).wrapping_add(c.0 as u64));
    }
    let (mut world, _) = crowd(threads, MANY);
    world.insert_resource(0_u64);
    world.add_system(answer.rate(VariableRate::new(0.025)))?;
    world.add_system(tally.rate(VariableRate::new(0.035)))?;
    world.add_system(shout)?;
    world.add_observer(poke)?;
    world.add_observer(strike)?;
    Ok(world)
}

fn hashes(world: &mut World, frames: usize) -> Result<Vec<u64>, Error> {
    let frame = |_| {
        world.send(Ping(5));
        world.update(0.01);
        world.state_hash()
    };
    (0..frames).map(frame).collect()
}

#[test]
fn evt_06_a_game_repeats_on_any_threads_and_across_snapshots_and_images() -> Result {
    let mut first = game(1)?;
    let expected = hashes(&mut first, 16)?;
    assert_ne!(*first.resource::<u64>()?, 0);
    for (threads, frames) in THREADS.into_iter().zip([5, 6, 7]) {
        let mut world = game(threads)?;
        assert_eq!(hashes(&mut world, frames)?, expected[..frames]);
        let snapshot = world.snapshot()?;
        for _ in 0..2 {
            assert_eq!(hashes(&mut world, 16 - frames)?, expected[frames..]);
            world.send(Ping(99));
            world.spawn(Tag);
            world.restore(&snapshot)?;
            assert_eq!(world.state_hash()?, expected[frames - 1]);
        }
        let mut loaded = game(2)?;
        hashes(&mut loaded, 2)?;
        loaded.import(&snapshot.export()?, &registered_components())?;
        assert_eq!(loaded.state_hash()?, expected[frames - 1]);
        assert_eq!(hashes(&mut loaded, 16 - frames)?, expected[frames..]);
        assert_eq!(reports(&mut loaded), [""; 0]);
    }
    Ok(())
}

#[test]
fn evt_06_the_hash_covers_unread_events_and_taking_it_changes_nothing() -> Result {
    let world_with = |pings: &[usize], is_hashed_often: bool| -> Result<u64> {
        let mut world = world_on(1);
        world.add_system(|_: EventReader<Ping>, _: OnAdd<A>| {})?;
        for &ping in pings {
            world.send(Ping(ping));
            world.spawn(A(0));
            if is_hashed_often {
                world.state_hash()?;
            }
        }
        Ok(world.state_hash()?)
    };
    assert_eq!(world_with(&[1, 2, 3], true)?, world_with(&[1, 2, 3], false)?);
    assert_ne!(world_with(&[1, 2, 3], false)?, world_with(&[1, 3, 2], false)?);
    Ok(())
}

#[test]
fn evt_06_an_image_from_before_a_reader_leaves_it_with_nothing_unread() -> Result {
    let (mut old, mut new, log) = (world_on(1), world_on(1), Log::default());
    old.add_system((|| {}).named("a"))?;
    old.update(0.01);
    new.add_system(listener(&log, "a"))?;
    new.add_system(listener(&log, "b"))?;
    new.send(Ping(1));
    new.import(&old.snapshot()?.export()?, &[])?;
    assert_eq!(new.state_hash()?, old.state_hash()?);
    new.send(Ping(2));
    new.update(0.01);
    assert_eq!(log.take(), "a2 b2");
    Ok(())
}

#[test]
fn evt_07_readers_outside_the_simulation_hear_an_event_once_however_often_it_is_replayed() -> Result
{
    let (mut world, mut local) = (world_on(1), world_on(1));
    let [drawn, shown, observed] = [(); 3].map(|()| Log::default());
    world.add_system(listener(&drawn, "").left_out().in_group(groups::Initialization))?;
    world.add_observer(listener(&observed, "").left_out())?;
    world.add_system(count_ticks)?;
    let seen = shown.clone();
    let show = move |pings: Sim<EventReader<Ping>>| pings.iter().for_each(|it| seen.push(it.0));
    local.with_simulation(&mut world, |local| local.add_system(show))?;
    let mut host = world.subscribe::<Ping>();

    world.update(0.01);
    let snapshot = world.snapshot()?;
    world.send(Ping(100));
    world.update(0.01);
    world.update(0.01);
    let hash = world.state_hash()?;
    world.restore(&snapshot)?;
    world.send(Ping(100));
    world.state_hash()?;
    world.replay(0.01);
    world.replay(0.01);
    assert_eq!(world.state_hash()?, hash);
    world.update(0.01);
    (0..2).for_each(|_| local.with_simulation(&mut world, |local| local.update(0.01)));

    assert_eq!(drawn.take(), "1 100 2 3");
    assert_eq!([shown.take(), observed.take()], ["1 100 2 3 4"; 2]);
    assert!(host.read(&world).iter().map(|ping| ping.0).eq([1, 100, 2, 3, 4]));
    Ok(())
}

#[test]
fn evt_07_a_reader_in_another_world_follows_its_switch_and_the_lent_simulation() -> Result {
    let (mut first, mut second, mut local) = (world_on(1), world_on(1), world_on(1));
    let log = Log::default();
    let seen = log.clone();
    let show = move |pings: Sim<EventReader<Ping>>| pings.iter().for_each(|it| seen.push(it.0));
    let show = local.with_simulation(&mut first, |local| local.add_observer(show))?;
    let mut frame = |simulation: &mut World, ping, is_on| {
        simulation.send(Ping(ping));
        local.with_simulation(simulation, |local| {
            local.update(0.01);
            local.set_system_enabled(show, is_on)
        })
    };
    frame(&mut first, 1, false)?;
    frame(&mut first, 2, true)?;
    frame(&mut first, 3, true)?;
    frame(&mut second, 4, true)?;
    first.send(Ping(5));
    first.update(0.01);
    frame(&mut second, 6, true)?;
    assert_eq!(log.take(), "1 3 6");
    Ok(())
}

/// A number that a reader can change.
struct Tally(AtomicU32);

impl Clone for Tally {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

impl Describe for Tally {
    const HAS_ENTITIES: bool = false;

    fn shape() -> Shape {
        u32::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        self.0.load(Relaxed).encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        u32::decode(input).map(|number| Self(number.into()))
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}

#[test]
fn evt_06_a_reader_that_changes_an_event_does_not_change_a_snapshot() -> Result {
    #[derive(Event, Clone)]
    struct Inline(Tally);
    #[derive(Event, Clone)]
    struct OnHeap(Vec<Tally>);

    let (mut world, log) = (world_on(1), Log::default());
    let seen = log.clone();
    world.add_system(move |inline: EventReader<Inline>, on_heap: EventReader<OnHeap>| {
        let all = inline.iter().map(|it| &it.0).chain(on_heap.iter().flat_map(|it| &it.0));
        all.for_each(|tally| seen.push(tally.0.fetch_add(1, Relaxed)));
    })?;
    world.send(Inline(Tally(1.into())));
    world.send(OnHeap(vec![Tally(5.into())]));
    let (snapshot, hash) = (world.snapshot()?, world.state_hash()?);
    for _ in 0..3 {
        world.update(0.01);
        world.restore(&snapshot)?;
        assert_eq!((log.take(), world.state_hash()?), ("1 5".into(), hash));
    }
    Ok(())
}
