//! The same bits however a crowd is run.

use dotwork_assets::{ComponentTypes, Migrations};
use dotwork_jobs::Pool;
use dotwork_math::{Simd, SimdLevel};
use dotwork_saves::Save;

use crate::support::*;

/// Two streams, a heap, a link and a focus, with enough agents for jobs to be shared out.
fn busy(pool: Pool) -> World {
    let mut world = with_navigation(World::with_pool(pool));
    for side in [-1.0, 1.0] {
        floor(&mut world, [-30.0, 30.0], [side * 2.0, side * 90.0]);
        for (goal, count) in goals(&mut world, Vec3::Z * side * 20.0).into_iter().zip([20, 20, 500])
        {
            crowd(&mut world, count, side * -2.5, goal);
        }
    }
    floor(&mut world, [-2.0, 2.0], [-2.0, 2.0]);
    world.spawn(NavLink::new(vec3(5.0, 0.0, -2.5), vec3(5.0, 0.0, 2.5)));
    world.spawn((at(0.0, 0.0), AgentFocus::new(10.0)));
    world.spawn_batch([(at(15.0, 9.0), Agent::default()); 200]);
    world
}

/// Runs on from one step to another. A gate closes at step 12.
fn play(world: &mut World, steps: std::ops::Range<u32>) -> u64 {
    for step in steps {
        if step == 12 {
            world.spawn((at(-1.0, 0.0), NavObstacle::cuboid(vec3(3.0, 4.0, 0.5))));
        }
        run(world, 1);
    }
    world.state_hash().unwrap()
}

#[test]
fn agt_17_threads_and_simd_change_no_bit() {
    let expected = play(&mut busy(Pool::new(1)), 0..20);
    assert_eq!(play(&mut busy(Pool::new(5)), 0..20), expected);
    for simd in SimdLevel::all().filter_map(|level| Simd::exactly(level).ok()) {
        assert_eq!(
            play(&mut busy(Pool::new(2).with_simd(simd)), 0..20),
            expected,
            "{}",
            simd.level()
        );
    }
}

#[test]
fn agt_17_a_rollback_or_a_save_changes_no_bit() {
    let mut game = busy(Pool::new(2));
    play(&mut game, 0..9);
    let snapshot = game.snapshot().unwrap();
    let save = Save::from_bytes(Save::new(&mut game).unwrap().to_bytes().unwrap()).unwrap();
    let expected = play(&mut game, 9..24);

    game.restore(&snapshot).unwrap();
    assert_eq!(play(&mut game, 9..24), expected);
    let mut loaded = world();
    save.load_into(&mut loaded, &ComponentTypes::new(), Migrations::new()).unwrap();
    assert_eq!(play(&mut loaded, 9..24), expected);
}
