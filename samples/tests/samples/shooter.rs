use dotwork::prelude::*;
use dotwork::{Options, RunningApp};
use dotwork_samples::shooter::{self, Bullet, Enemy, Health, Player, Round, Rules, Waves};

use crate::support::*;

/// The arena with no enemies, once a person has taken over.
fn empty_arena(pool_bullets: bool) -> RunningApp {
    let mut app = start(shooter::app(), 1.0 / 60.0);
    app.world_mut().singleton_mut::<Rules>().unwrap().pool_bullets = pool_bullets;
    app.world_mut().singleton_mut::<Waves>().unwrap().most = 0;
    app.input_mut().unwrap().press(Key::Space);
    app.step(1).unwrap();
    app.input_mut().unwrap().release_all();
    app.step(45).unwrap();
    app
}

/// Puts an enemy that does not walk on the floor.
fn place(app: &mut RunningApp, name: &str, x: f32, z: f32) -> Entity {
    let world = app.world_mut();
    let is_it = |&prefab: &Entity| world.get::<Name>(prefab).unwrap().as_str() == name;
    let prefab = world.singleton::<Waves>().unwrap().enemies.iter().copied().find(is_it).unwrap();
    let enemy = world.instantiate(prefab).unwrap();
    world.set(enemy, LocalTransform::from_xyz(x, 0.8, z)).unwrap();
    world.get_mut::<Enemy>(enemy).unwrap().speed = 0.0;
    enemy
}

/// Fires at a point for some frames, and counts the bullets that take to the air.
fn shoot(app: &mut RunningApp, x: f32, z: f32, frames: u32) -> i32 {
    let pixel = app.view().pixel(vec3(x, 0.5, z)).unwrap();
    app.input_mut().unwrap().set_cursor(Some(pixel));
    app.input_mut().unwrap().press(MouseButton::Left);
    let (mut flying, mut shots) = (Vec::new(), 0);
    for _ in 0..frames {
        app.step(1).unwrap();
        let now = app.world_mut().query_filtered::<(), With<(Bullet, Body)>>().entities();
        shots += now.iter().filter(|bullet| !flying.contains(*bullet)).count() as i32;
        flying = now;
    }
    app.input_mut().unwrap().release_all();
    shots
}

fn count<F: dotwork::ecs::Filter>(app: &mut RunningApp) -> usize {
    app.world_mut().query_filtered::<(), F>().count()
}

#[test]
fn each_hit_counts_once() {
    // At 1.25 a bullet is born touching its targets.
    for (pool_bullets, distance) in [(true, 6.0), (true, 1.25), (false, 6.0)] {
        let mut app = empty_arena(pool_bullets);
        // Two in one place, so that every bullet touches both in the same step.
        let targets = [(); 2].map(|()| place(&mut app, "Bomb", distance, 0.0));
        for target in targets {
            app.world_mut().set(target, Body::FIXED).unwrap();
            let health = app.world_mut().get_mut::<Health>(target).unwrap();
            (health.left, health.most) = (1000, 1000);
        }
        let shots = shoot(&mut app, 6.0, 0.0, 45);
        app.step(15).unwrap();
        let lost = targets.map(|target| 1000 - app.world().get::<Health>(target).unwrap().left);
        assert!(shots >= 12, "{shots} shots");
        assert_eq!(lost[0] + lost[1], shots, "pooled: {pool_bullets}, at {distance}");
        let kept = count::<With<Bullet>>(&mut app) as i32;
        assert!(if pool_bullets { 0 < kept && kept < shots } else { kept == 0 }, "{kept} are kept");
    }
}

#[test]
fn a_bomb_takes_its_neighbours_and_nothing_is_left_of_any() {
    for pool_bullets in [true, false] {
        let mut app = empty_arena(pool_bullets);
        let census = |app: &mut RunningApp| {
            let physics = app.world().resource::<Physics>().unwrap().clone();
            let entities = app.world().entity_count() - count::<With<Bullet>>(app);
            (entities, physics.body_count(), physics.collider_count())
        };
        let before = census(&mut app);
        for (name, x, z) in [("Bomb", 6.0, 0.0), ("Bomb", 6.0, 3.5), ("Runner", 6.0, 7.0)] {
            place(&mut app, name, x, z);
        }
        shoot(&mut app, 6.0, 0.0, 20);
        app.step(70).unwrap();
        assert_eq!(app.world().singleton::<Round>().unwrap().score, 25 + 25 + 10);
        assert_eq!(census(&mut app), before);
    }
}

#[test]
fn keys_move_the_player_and_bites_end_the_round() {
    let mut app = empty_arena(true);
    app.input_mut().unwrap().press(Key::D);
    app.step(20).unwrap();
    app.input_mut().unwrap().release_all();
    app.step(10).unwrap();
    let here = positions::<With<Player>>(app.world_mut())[0];
    assert_near(here.x, 3.0, 0.3);

    let health = |app: &mut RunningApp| {
        app.world_mut().query_filtered::<&Health, With<Player>>().iter().next().map(|h| h.left)
    };
    for left in [Some(8), Some(6), Some(4), Some(2), None] {
        let here = positions::<With<Player>>(app.world_mut())[0];
        place(&mut app, "Bomb", here.x, here.z + 1.0);
        app.step(3).unwrap();
        assert_eq!(health(&mut app), left);
    }
    app.step(185).unwrap();
    let round = *app.world().singleton::<Round>().unwrap();
    assert_eq!((health(&mut app), round.score, round.best), (Some(10), 0, 5 * 25));
}

/// The scripted player's game, from its busy second minute.
fn late_game(threads: usize) -> RunningApp {
    let mut options = Options::default();
    options.threads = Some(threads);
    let mut app = shooter::app().start(&options).unwrap();
    app.step(1).unwrap();
    app.world_mut().singleton_mut::<Round>().unwrap().seconds = 90.0;
    app.step(60).unwrap();
    app
}

#[test]
fn the_script_scores_alike_on_one_and_two_threads() {
    let [one, two] = [1, 2].map(|threads| {
        let mut app = late_game(threads);
        app.step(60).unwrap();
        assert!(app.world().singleton::<Round>().unwrap().score > 0);
        app.world().state_hash().unwrap()
    });
    assert_eq!(one, two);
}

#[test]
fn a_restored_snapshot_plays_out_the_same() {
    let mut app = late_game(2);
    let before = app.world_mut().snapshot().unwrap();
    let score = app.world().singleton::<Round>().unwrap().score;
    let play = |app: &mut RunningApp| {
        app.step(90).unwrap();
        (app.world().singleton::<Round>().unwrap().score, app.world().state_hash().unwrap())
    };
    let first = play(&mut app);
    assert!(first.0 > score);
    app.world_mut().restore(&before).unwrap();
    assert_eq!(play(&mut app), first);
}
