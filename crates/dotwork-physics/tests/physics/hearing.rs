//! Systems in every group hear each collision once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::state::load;
use crate::support::*;

const BALLS: usize = 12;

/// How many landings each of the listening systems has heard.
#[derive(Component, Clone, Default)]
struct Heard([usize; 7]);

fn landings<'a>(buffers: impl Iterator<Item = &'a Collisions>) -> usize {
    buffers.flat_map(|events| events.iter()).filter(|event| event.began()).count()
}

fn count<const AT: usize>(balls: Query<&Collisions>, mut heard: Query<&mut Heard>) {
    heard.for_each(|heard| heard.0[AT] += landings(balls.iter()));
}

fn count_changed(balls: Query<&Collisions, Changed<Collisions>>, mut heard: Query<&mut Heard>) {
    heard.for_each(|heard| heard.0[4] += landings(balls.iter()));
}

fn count_through_the_world(world: &mut World) -> Result {
    let found = landings(world.query::<&Collisions>().iter());
    world.singleton_mut::<Heard>()?.0[5] += found;
    Ok(())
}

fn count_events(all: EventReader<Collision>, bodies: Lookup<&Body>, mut heard: Single<&mut Heard>) {
    let is_of_ball = |event: &&Collision| bodies.try_get(event.collider).is_some();
    heard.0[6] += all.iter().filter(is_of_ball).filter(|event| event.began()).count();
}

/// Balls that land one after another, within half a second.
fn rain() -> World {
    let mut world = world();
    world.add_system(count::<0>).unwrap();
    world.add_system(count::<1>.in_group(groups::FixedStep)).unwrap();
    world.add_system(count::<2>.in_group(groups::FixedStep).after(PhysicsStep)).unwrap();
    world.add_system(count::<3>.in_group(groups::VariableStep)).unwrap();
    world.add_system(count_changed.in_group(groups::Initialization)).unwrap();
    world.add_system(count_through_the_world.in_group(groups::Presentation)).unwrap();
    world.add_system(count_events.in_group(groups::Initialization)).unwrap();
    world.spawn(Heard::default());
    floor(&mut world);
    for n in 0..BALLS {
        ball(&mut world, at(2.0 * n as f32 - 12.0, 0.6 + 0.06 * n as f32, 0.0), Vec3::ZERO);
    }
    world
}

fn heard(world: &World) -> [usize; 7] {
    world.singleton::<Heard>().unwrap().0
}

#[test]
fn phy_25_a_system_in_any_group_hears_each_event_once_at_any_frame_rate() {
    for rate in [10, 30, 60, 144] {
        let mut world = rain();
        (0..rate).for_each(|_| world.update(1.0 / f64::from(rate)));
        assert_eq!(heard(&world), [BALLS; 7], "at {rate} frames a second");
    }
}

#[test]
fn phy_25_events_that_wait_are_heard_once_after_a_restore_or_a_load() {
    for rate in [24, 100] {
        let (mut world, frame) = (rain(), 1.0 / f64::from(rate));
        for count in 0..rate * 3 / 4 {
            let before = world.snapshot().unwrap();
            (0..2).for_each(|_| world.update(frame));
            world.restore(&before).unwrap();
            world.update(frame);
            if count % 3 == 0 {
                let mut loaded = rain();
                load(&mut loaded, &mut world);
                world = loaded;
            }
        }
        assert_eq!(heard(&world), [BALLS; 7], "at {rate} frames a second");
    }
}

#[test]
fn phy_25_a_left_out_system_hears_once_despite_replays_and_leaves_no_trace() {
    let (mut plain, mut world, sounds) = (rain(), rain(), Arc::new(AtomicUsize::new(0)));
    let played = sounds.clone();
    let play =
        move |balls: Query<&Collisions>| _ = played.fetch_add(landings(balls.iter()), Relaxed);
    world.add_system(play.in_group(groups::Initialization).left_out()).unwrap();
    for _ in 0..30 {
        let before = world.snapshot().unwrap();
        world.update(0.03);
        world.restore(&before).unwrap();
        world.replay(0.03);
        plain.update(0.03);
        assert_eq!(world.state_hash(), plain.state_hash());
    }
    assert_eq!(sounds.load(Relaxed), BALLS);
}

fn saved_size(world: &mut World) -> usize {
    let image = world.snapshot().unwrap().export().unwrap();
    let values = image.systems.iter().flat_map(|system| &system.values).chain(&image.resources);
    values.map(|value| value.value.bytes.len()).sum()
}

#[test]
fn phy_25_events_do_not_pile_up() {
    let mut world = weightless();
    world.add_system(count::<0>).unwrap();
    world.spawn((at(0.0, 0.0, 0.0), Collider { is_trigger: true, ..Collider::default() }));
    let visitor = ball(&mut world, at(0.0, 0.0, 0.0), Vec3::ZERO);
    let mut least_size = || {
        let size = |step| {
            world.set(visitor, at(0.0, (step % 2 * 9) as f32, 0.0)).unwrap();
            assert_eq!(listen(&mut world, visitor, 1).len(), 1);
            (step % 10 == 0).then(|| saved_size(&mut world))
        };
        (0..500).filter_map(size).min().unwrap()
    };
    let [early, _, late] = [(); 3].map(|()| least_size());
    assert!(late < early + 2000, "{early} bytes grew to {late}");
}
