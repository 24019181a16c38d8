use dotwork::physics::JointState;
use dotwork::prelude::*;
use dotwork::{Options, RunningApp};
use dotwork_samples::playground::{self, Walker};

use crate::support::*;

const DT: f64 = 1.0 / 60.0;

/// What one frame showed.
struct Frame {
    place: Vec3,
    facing: Vec3,
    wish: CharacterInput,
    state: CharacterState,
    /// The name of its ground, or nothing.
    ground: String,
    touched: Vec<String>,
    door_angle: f32,
    /// The positions of the ferry, a middle plank, the crate, a shin, a thigh and the car.
    things: [Vec3; 6],
}

fn one_lap() -> Vec<Frame> {
    let mut app = start(playground::app(), DT);
    let mut find = |name| named(app.world_mut(), name);
    let things = ["Ferry", "Plank 5", "Crate", "Left shin", "Left thigh", "Car"].map(&mut find);
    let [walker, door] = ["Walker", "Door"].map(find);
    let mut frames = Vec::new();
    while app.world().get::<Walker>(walker).unwrap().laps == 0 {
        app.step(1).unwrap();
        let world = app.world();
        let name = |entity| world.get::<Name>(entity).unwrap().as_str().to_owned();
        let place = |entity| *world.get::<LocalTransform>(entity).unwrap();
        let state = *world.get::<CharacterState>(walker).unwrap();
        frames.push(Frame {
            place: place(walker).position,
            facing: place(walker).forward(),
            wish: *world.get(walker).unwrap(),
            state,
            ground: state.ground().map(|ground| name(ground.entity)).unwrap_or_default(),
            touched: world
                .get::<Touches>(walker)
                .unwrap()
                .iter()
                .map(|it| name(it.entity))
                .collect(),
            door_angle: world.get::<JointState>(door).unwrap().angle,
            things: things.map(|thing| place(thing).position),
        });
        assert!(frames.len() < 3000, "it is stuck at {}", place(walker).position);
    }
    frames
}

#[test]
fn each_obstacle_of_the_playground_behaves_as_the_manual_says() {
    let lap = one_lap();
    let on = |ground: &'static str| lap.iter().filter(move |it| it.ground.starts_with(ground));
    let touching =
        |name: &'static str| lap.iter().filter(move |it| it.touched.iter().any(|it| it == name));
    let standing_on =
        |ground| on(ground).filter(|it| it.state.velocity == Vec3::ZERO).collect::<Vec<_>>();
    let (first, last) = (&lap[0], &lap[lap.len() - 1]);

    // It leaves the ground only for its one jump, which clears the hurdle.
    let mut grounds: Vec<_> = lap.iter().map(|it| it.ground.split(' ').next().unwrap()).collect();
    grounds.dedup();
    let expected =
        "Yard Hills Yard Step First Ferry Second Plank Third Gentle Yard Turntable Yard  Yard";
    assert_eq!(grounds.join(" "), expected);
    assert!(touching("Hurdle").count() == 0 && lap.iter().all(|it| !it.state.is_squeezed()));

    assert!(on("Hills").any(|it| it.place.y > 1.2));
    assert!(
        touching("Steep slope").count() > 20 && touching("Steep slope").all(|it| it.place.y < 0.01)
    );
    assert!(on("Step").is_sorted_by(|a, b| a.place.y <= b.place.y + 1e-3));

    let ride = standing_on("Ferry");
    let seat = |frame: &Frame| frame.place - frame.things[0];
    assert!(ride.iter().all(|frame| seat(frame).distance(seat(ride[0])) < 1e-3));
    assert!(ride[ride.len() - 1].place.x - ride[0].place.x > 5.4);

    // The bridge sags under its weight, and rises again.
    let (unloaded, loaded) =
        (ride[0].things[1].y, standing_on("Plank").last().unwrap().things[1].y);
    assert!((0.01..0.3).contains(&(unloaded - loaded)), "{unloaded} {loaded}");
    assert!((last.things[1].y - unloaded).abs() < 0.005);

    let widest = lap.iter().map(|it| it.door_angle.abs()).fold(0.0, f32::max);
    assert!((0.7..1.95).contains(&widest) && last.door_angle.abs() < 0.05, "{widest}");

    // It stops wishing to crouch half way, and stays down until it is out.
    let mut under_roof =
        lap.iter().filter(|it| (-1.7..0.7).contains(&it.place.x) && it.place.z < 0.0);
    assert!(
        under_roof.clone().all(|it| it.state.is_crouching())
            && under_roof.any(|it| !it.wish.crouch)
    );
    assert!(touching("Crate").all(|it| !it.state.is_crouching()));
    assert!(first.things[2].x - last.things[2].x > 2.0);

    // The ragdoll swings aside in one piece, and the car keeps to its circle.
    assert!(lap.iter().any(|it| it.things[3].distance(first.things[3]) > 0.5));
    assert!(lap.iter().all(|it| it.things[3].distance(it.things[4]) < 0.5));
    let from_tree = |frame: &Frame| frame.things[5] - vec3(-9.0, 0.0, -13.0);
    assert!(lap.iter().all(|it| (4.5..6.5).contains(&from_tree(it).length())));
    assert!(lap.iter().any(|it| from_tree(it).z < -4.5));

    let spin = standing_on("Turntable");
    let (from, to) = (spin[0], spin[spin.len() - 1]);
    let turn = Quat::from_rotation_y((70.0 * (spin.len() - 1) as f32 / 60.0).to_radians());
    let arm = |frame: &Frame| frame.place - vec3(-18.0, 0.0, -1.0);
    assert!(spin.len() > 60 && arm(to).distance(turn * arm(from)) < 0.01);
    assert!(to.facing.distance(turn * from.facing) < 0.01);
}

#[test]
fn the_playground_gives_one_hash_on_any_thread_count_across_a_rollback_and_across_a_save() {
    let start_on = |threads| {
        let mut options = Options::default();
        (options.dt, options.threads) = (Some(DT), Some(threads));
        playground::app().start(&options).unwrap()
    };
    let hash = |app: &RunningApp| app.world().state_hash().unwrap();
    let (mut straight, mut rolled_back) = (start_on(1), start_on(5));
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("lap.save");
    // These are on the ferry and on the bridge.
    for frames in [620, 220] {
        straight.step(frames).unwrap();
        rolled_back.step(frames).unwrap();
        let state = straight.world().singleton::<CharacterState>().unwrap();
        assert_ne!(state.platform_velocity(), Vec3::ZERO);
        rolled_back.save(&file).unwrap();
        let mut loaded = start_on(2);
        loaded.load(&file).unwrap();
        let snapshot = rolled_back.world_mut().snapshot().unwrap();
        rolled_back.step(7).unwrap();
        rolled_back.world_mut().restore(&snapshot).unwrap();

        [&mut straight, &mut rolled_back, &mut loaded]
            .into_iter()
            .for_each(|app| app.step(40).unwrap());
        assert_eq!([hash(&rolled_back), hash(&loaded)], [hash(&straight); 2]);
    }
}

#[test]
fn keys_take_over_the_playground_and_the_camera_follows() {
    let mut app = start(playground::app(), DT);
    let walker = named(app.world_mut(), "Walker");
    let place = |app: &RunningApp| app.world().get::<LocalTransform>(walker).unwrap().position;
    app.step(1).unwrap();
    let (before, back) = (place(&app), -app.view().forward().with_y(0.0).normalize());
    app.input_mut().unwrap().press(Key::S);
    app.step(30).unwrap();
    app.input_mut().unwrap().release_all();
    app.step(30).unwrap();
    assert!((place(&app) - before).distance(2.0 * back) < 0.2, "{}", place(&app) - before);
    let target = app.local().singleton::<OrbitCamera>().unwrap().target;
    assert!(target.distance(place(&app) + Vec3::Y) < 0.01);

    app.input_mut().unwrap().press(Key::Space);
    app.input_mut().unwrap().press(Key::C);
    app.step(30).unwrap();
    assert!(
        place(&app).y > 1.2 && app.world().singleton::<CharacterState>().unwrap().is_crouching()
    );
}
