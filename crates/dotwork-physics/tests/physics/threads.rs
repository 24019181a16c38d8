//! Physics on the world's pool.

use std::mem;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use dotwork_jobs::Pool;
use dotwork_jobs::profile::{Event, Recording};
use dotwork_math::{UVec2, Vec2, vec2};
use dotwork_terrain::Terrain;

use crate::support::*;

/// Enough boxes to keep four threads busy, falling onto one another. Some are too fast for Rapier.
fn pile(threads: usize) -> World {
    let mut world = world();
    world.set_pool(Pool::new(threads));
    floor(&mut world);
    for i in 0..1100 {
        let (x, z, y) = ((i % 20) as f32, (i / 20 % 20) as f32, (i / 400) as f32);
        let mut place = at(1.2 * x - 12.0 + 0.3 * y, 0.8 + 1.3 * y, 1.2 * z - 12.0);
        place.rotation = Quat::from_xyzw(0.1, 0.0, 0.02 * x, 1.0).normalize();
        let velocity = Velocity::linear(-Vec3::Y * if i % 97 == 0 { 300.0 } else { 3.0 });
        let body = (Body::DYNAMIC, Collider::cuboid(Vec3::splat(0.8)), Collisions::new());
        world.spawn((place, body, velocity));
    }
    world
}

/// The pile with what else Rapier treats in parallel: a terrain, a mesh, compounds and joints.
fn mixed_pile() -> World {
    let mut world = pile(1);
    let bumps = |at: Vec2| 0.01 * (at.x * at.y).abs();
    let terrain = Terrain::from_fn(UVec2::splat(9), vec2(8.0, 8.0), bumps).unwrap();
    let corners: Vec<_> = terrain.triangles().flatten().collect();
    let triangles = (0..corners.len() as u32 / 3).map(|at| [0, 1, 2].map(|it| 3 * at + it));
    let mesh = ColliderMesh::new(corners, triangles.collect()).unwrap();
    world.spawn((at(-6.0, 0.1, 0.0), terrain, Collider::new(ColliderShape::HeightField)));
    world.spawn((at(6.0, 0.1, 0.0), mesh, Collider::new(ColliderShape::Mesh)));

    let mut last = world.spawn(at(-13.0, 1.0, 13.0));
    for i in 0..100 {
        let place = at(0.25 * i as f32 - 12.75, 1.0, 13.0);
        let link = world.spawn((place, Body::DYNAMIC, Collider::sphere(0.1)));
        world.spawn((at(0.0, 0.0, 0.2), Parent(link), Collider::sphere(0.1)));
        world.spawn(Joint::ball().between(link, mem::replace(&mut last, link)));
    }
    world
}

fn hashes(mut world: World) -> [u64; 4] {
    [(); 4].map(|()| {
        run(&mut world, 5);
        world.state_hash().unwrap()
    })
}

/// A pool may lend no thread on a busy machine. In a rayon pool the number of threads is certain.
#[test]
fn phy_27_a_step_gives_the_same_bits_on_any_number_of_threads() {
    let on_rayon = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| hashes(mixed_pile()))
    };
    let expected = hashes(mixed_pile());
    assert_eq!([2, 5].map(on_rayon), [expected; 2]);

    let mut world = mixed_pile();
    world.set_pool(Pool::new(4));
    assert_eq!(hashes(world), expected);
}

#[test]
fn phy_27_worlds_can_step_at_once_on_one_pool_or_on_the_threads_of_rayon() {
    let pool = Pool::new(2);
    let hash = || {
        let mut world = pile(1);
        world.set_pool(pool.clone());
        run(&mut world, 3);
        world.state_hash().unwrap()
    };
    let rayon = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let hashes = std::thread::scope(|scope| {
        let threads = [scope.spawn(hash), scope.spawn(hash), scope.spawn(|| rayon.install(hash))];
        threads.map(|thread| thread.join().unwrap())
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn phy_28_a_step_borrows_the_threads_of_the_pool_and_starts_none() {
    let mut world = pile(2);
    world.spawn(Gravity(Vec3::ZERO));
    // A worker may not wake in time on a busy machine, so this gives it many steps.
    let has_borrowed = (0..500).any(|_| {
        let recording = Recording::start();
        run(&mut world, 1);
        let trace = recording.finish();
        let is_lent = |event: &Event| event.name == "borrowed thread";
        trace.events().iter().any(|it| is_lent(it) && Some(it.thread) != trace.own_thread())
    });
    assert!(has_borrowed);
    // This fails if the global pool has been started already.
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
}

#[test]
fn phy_29_a_job_that_uses_nothing_of_physics_runs_beside_a_step() {
    #[derive(Component)]
    struct SawTheStepEnd(bool);

    let (announce, stepped) = mpsc::channel();
    let stepped = Arc::new(Mutex::new(stepped));
    let wait = move |mut waiters: Query<&mut SawTheStepEnd>| {
        let stepped = Arc::clone(&stepped);
        // The job is held until the step is over. The limit only turns a hang into a failure.
        let wait = move || stepped.lock().unwrap().recv_timeout(Duration::from_secs(60)).is_ok();
        let has_waited = std::sync::OnceLock::new();
        waiters.schedule(move |waiter| waiter.0 = *has_waited.get_or_init(&wait));
    };
    let announce = move || announce.send(()).unwrap();

    let mut world = pile(2);
    // A job over fewer entities would run at once.
    world.spawn_batch((0..2000).map(|_| SawTheStepEnd(false)));
    world.add_system(wait.in_group(groups::FixedStep)).unwrap();
    world.add_system(announce.in_group(groups::FixedStep).after(PhysicsStep)).unwrap();
    for _ in 0..3 {
        run(&mut world, 1);
        assert!(world.query::<&SawTheStepEnd>().iter().all(|waiter| waiter.0));
    }
}
