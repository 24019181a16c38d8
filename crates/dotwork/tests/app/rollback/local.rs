//! Each peer has its own camera, window size and effects, and they stay in step.

use dotwork::prelude::*;
use dotwork::rollback::{Inputs, Session};

use super::support::*;

const FRAMES: u64 = 120;

#[derive(Component, Clone, Copy)]
struct Hero(usize);

#[derive(Clone, Copy, PartialEq)]
struct Beat(u64);

fn play(
    time: Time,
    (inputs, input): (Res<Inputs<u8>>, Res<Input>),
    heroes: Query<(&Hero, &mut LocalTransform)>,
    mut beats: ResMut<Effects<Beat>>,
) {
    for (hero, transform) in heroes {
        transform.position.x += f32::from(inputs[hero.0]) / 256.0;
        // The view differs between the peers, so the simulation must be shown another.
        transform.position.y = input.view().ray(Vec2::ZERO).direction.y;
    }
    if time.tick().is_multiple_of(10) {
        beats.send(Beat(time.tick()));
    }
}

fn game() -> App {
    let hero = |player| {
        (
            Hero(player),
            Drawable::CAPSULE.at(LocalTransform::from_xyz(0.0, 0.0, player as f32 * 9.0)),
        )
    };
    App::new()
        .setup(move |world: &mut World| _ = world.spawn_batch([0, 1].map(hero)))
        .system(play)
        .local_resource(Vec::<u64>::new())
        .on_effect(|beat: &Beat, local| {
            local.resource_mut::<Vec<u64>>()?.push(beat.0);
            Ok(())
        })
}

/// A peer whose camera follows its own hero.
fn peer(own: usize, network: &Network, size: UVec2) -> RunningApp {
    let port = network.port(own, 3);
    let add_camera = move |heroes: Sim<Query<(Entity, &Hero)>>, mut commands: Commands| {
        let (hero, _) = heroes.iter().find(|(_, hero)| hero.0 == own).unwrap();
        commands.spawn((OrbitCamera::default().bundle(), Follow::new(hero)));
    };
    let mut options = Options::default();
    options.size = Some(size);
    let app = game().local_setup(add_camera).rollback(move |_| player(own).start(port), script);
    app.start(&options).unwrap()
}

#[test]
fn loc_05_peers_with_their_own_cameras_and_sizes_stay_in_step() {
    let (network, all_done) = (Network::default(), std::sync::Barrier::new(2));
    let run = |own: usize, size: UVec2| {
        let mut app = peer(own, &network, size);
        all_done.wait();
        while app.frames() < FRAMES {
            // One player zooms all the time, and the other never does.
            app.input_mut().unwrap().scroll(Vec2::Y * 0.01 * own as f32);
            app.step(1).unwrap();
        }
        let heroes = app.world_mut().query::<(&Hero, &LocalTransform)>();
        let hero = heroes.iter().find(|(hero, _)| hero.0 == own).unwrap().1.position;
        assert!(app.view().pixel(hero).unwrap().distance(size.as_vec2() / 2.0) < 0.1);
        let distance = app.local().singleton::<OrbitCamera>().unwrap().distance;
        let replayed = app.driver().unwrap().replayed_frames();
        (app.finish().unwrap().state_hash().unwrap(), distance, replayed)
    };
    let (left, right) = std::thread::scope(|scope| {
        let left = scope.spawn(|| run(0, UVec2::new(1920, 1080)));
        let right = run(1, UVec2::new(300, 500));
        (left.join().unwrap(), right)
    });
    assert_eq!(left.0, right.0);
    assert!(left.1 != right.1 && left.2 + right.2 > 0, "{left:?}, {right:?}");
}

#[test]
fn loc_06_an_effect_plays_once_however_often_its_frame_runs() -> Result {
    let app = game().rollback(|_| Session::<u8>::builder(2).sync_test(7), script);
    let mut app = app.start(&Options::default())?;
    app.step(45)?;
    assert!(app.driver().unwrap().replayed_frames() > 200);
    assert_eq!(app.local().resource::<Vec<u64>>()?, &[10, 20, 30, 40]);
    Ok(())
}
