//! Physics on the world's pool.

use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use dotwork_jobs::Pool;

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

#[test]
fn phy_27_a_step_gives_the_same_bits_on_any_number_of_threads() {
    let hashes = |threads| {
        let mut world = pile(threads);
        let hash = |_| {
            run(&mut world, 4);
            world.state_hash().unwrap()
        };
        (0..5).map(hash).collect::<Vec<_>>()
    };
    let expected = hashes(1);
    assert_eq!(hashes(2), expected);
    assert_eq!(hashes(5), expected);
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
fn phy_28_a_step_starts_no_thread() {
    run(&mut pile(2), 3);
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
