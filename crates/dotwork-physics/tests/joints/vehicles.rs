//! Vehicles.

use dotwork_assets::Name;

use crate::support::*;

/// A wide floor through the origin, tilted by these degrees about X.
fn road(degrees: f32) -> (World, Entity, LocalTransform) {
    let (mut world, tilt) = (world(), Quat::from_rotation_x(degrees.to_radians()));
    let pose = LocalTransform::from_rotation(tilt);
    let slab = Collider { center: -0.5 * Vec3::Y, ..Collider::cuboid(vec3(2000.0, 1.0, 2000.0)) };
    let road = world.spawn((pose, slab));
    (world, road, pose)
}

/// A car of one box, whose wheels stand on the origin of `pose`.
pub fn car_of(world: &mut World, pose: LocalTransform, size: Vec3, mass: f32) -> Entity {
    let car = block(world, pose, size, mass);
    edit::<Collider>(world, car).center.y = 0.4 + 0.5 * size.y;
    let wheel = |(x, z): (f32, f32)| Wheel {
        steering: f32::from(z > 0.0),
        entity: Some(world.spawn((LocalTransform::IDENTITY, Parent(car)))),
        ..Wheel::at(vec3(x, 0.35, z))
    };
    let wheels = [(0.8, 1.3), (-0.8, 1.3), (0.8, -1.3), (-0.8, -1.3)].map(wheel);
    world.add(car, (Vehicle::default(), wheels.into_iter().collect::<Wheels>())).unwrap();
    car
}

pub fn car(world: &mut World, pose: LocalTransform) -> Entity {
    car_of(world, pose, vec3(1.8, 0.6, 4.0), 1200.0)
}

fn drive(world: &mut World, car: Entity, [throttle, steering, brake]: [f32; 3], steps: usize) {
    *edit(world, car) = VehicleInput { throttle, steering, brake, handbrake: false };
    run(world, steps);
}

fn pose(world: &World, entity: Entity) -> LocalTransform {
    *world.get(entity).unwrap()
}

fn wheels(world: &World, car: Entity) -> &[Wheel] {
    world.get::<Wheels>(car).unwrap()
}

#[test]
fn veh_01_a_car_of_any_mass_and_balance_rests_as_its_wheels_are_placed_and_sleeps() {
    for (mass, ahead, scale) in [(1.0, 0.0, 1.0), (1200.0, 0.6, 1.0), (30_000.0, -0.4, 2.0)] {
        let (mut world, ..) = road(0.0);
        let car =
            car_of(&mut world, at(0.0, 1.5, 0.0).with_scale(scale), vec3(1.8, 0.6, 4.0), mass);
        edit::<Collider>(&mut world, car).center.z = ahead;
        run(&mut world, 180);
        assert!(physics(&world).is_asleep(car));
        assert_close(position(&world, car).y, 0.0, 0.01);
        assert_near(pose(&world, car).up(), Vec3::Y, 0.01);
        let load =
            |pair: &[Wheel]| pair.iter().map(|it| it.state.ground.unwrap().force.y).sum::<f32>();
        assert_close(load(&wheels(&world, car)[..2]) / (mass * G), 0.5 + ahead / 2.6, 0.01);
    }
}

#[test]
fn veh_02_the_engine_and_the_brakes_give_what_their_settings_say() {
    let (mut world, _, start) = road(0.0);
    let car = car(&mut world, start);
    edit::<Vehicle>(&mut world, car).top_speed = 20.0;
    run(&mut world, 60);
    drive(&mut world, car, [1.0, 0.0, 0.0], 30);
    assert_near(speed(&world, car), 2.5 * Vec3::Z, 0.05);
    run(&mut world, 700);
    assert_near(speed(&world, car), 20.0 * Vec3::Z, 0.2);
    let before = position(&world, car);
    drive(&mut world, car, [0.0, 0.0, 1.0], 200);
    assert_close(position(&world, car).z - before.z, 20.0 * 20.0 / (2.0 * 9.4), 1.0);
    assert_near(speed(&world, car), Vec3::ZERO, 0.01);
    drive(&mut world, car, [-1.0, 0.0, 0.0], 400);
    assert_close(world.get::<VehicleState>(car).unwrap().speed, -10.0, 0.1);
}

#[test]
fn veh_02_a_car_turns_right_on_the_circle_of_its_steering_and_poses_its_wheels() {
    let (mut world, _, start) = road(0.0);
    let car = car(&mut world, start);
    edit::<Vehicle>(&mut world, car).top_speed = 2.0;
    drive(&mut world, car, [1.0, 1.0, 0.0], 120);
    let forwards = world.get::<VehicleState>(car).unwrap().speed;
    assert_close(-forwards / spin(&world, car).y, 2.6 / 35_f32.to_radians().tan(), 0.1);
    assert!(position(&world, car).x < -1.0);

    let [outer, inner, rear, _] = wheels(&world, car)[..] else { panic!() };
    assert!(inner.state.steering < outer.state.steering && rear.state.steering == 0.0);
    assert_close(rear.state.spin * 0.35, forwards * (1.0 + 0.8 / 3.71), 0.05);
    let drawn = pose(&world, inner.entity.unwrap());
    assert_near(drawn.position, inner.center + inner.state.compression * Vec3::Y, 1e-6);
    let expected =
        Quat::from_rotation_y(inner.state.steering) * Quat::from_rotation_x(inner.state.roll);
    assert!(drawn.rotation.angle_between(expected) < 1e-3);
}

#[test]
fn veh_03_neither_a_car_nor_a_van_rolls_over_or_spins_however_it_is_driven() {
    for (height, seed) in [(0.6, 1), (0.6, 2), (2.0, 3)] {
        let (mut world, _, start) = road(0.0);
        let car = car_of(&mut world, start, vec3(1.8, height, 4.0), 1500.0);
        edit::<Velocity>(&mut world, car).linear.z = 35.0;
        for turn in 0..24 {
            let mut random = Random::new(seed, turn, 0);
            let brake = f32::from(random.chance(0.25));
            let input = [
                f32::from(random.chance(0.8)) * (1.0 - brake),
                [-1.0, 1.0][turn as usize % 2],
                brake,
            ];
            for _ in 0..random.range(2..9) {
                drive(&mut world, car, input, 10);
                let (now, velocity) = (pose(&world, car), speed(&world, car));
                assert!(now.up().y > 0.97, "{height} {turn}: {now:?}");
                let sideways = velocity.dot(now.rotation * Vec3::X).abs();
                assert!(
                    sideways < 0.5 + 0.4 * velocity.length(),
                    "{height} {turn}: {sideways} of {velocity}"
                );
            }
        }
    }
}

#[test]
fn veh_03_the_handbrake_lets_the_rear_slide_and_ice_gives_no_grip() {
    let (mut world, road, start) = road(0.0);
    let car = car(&mut world, start);
    edit::<Velocity>(&mut world, car).linear.z = 15.0;
    *edit(&mut world, car) =
        VehicleInput { steering: 1.0, handbrake: true, ..VehicleInput::default() };
    run(&mut world, 60);
    let rear = wheels(&world, car)[2].state;
    assert!(rear.spin == 0.0 && rear.ground.unwrap().skid > 3.0, "{rear:?}");
    assert!(pose(&world, car).forward().dot(speed(&world, car).normalize()) < 0.8);

    edit::<Collider>(&mut world, road).friction = 0.0;
    let before = speed(&world, car);
    drive(&mut world, car, [0.0, 0.0, 1.0], 60);
    assert_near(speed(&world, car), before, 0.2);
}

#[test]
fn veh_04_a_car_parks_on_a_slope_without_creeping_whichever_way_it_faces() {
    for heading in [0_f32, 45.0, 90.0, 180.0].map(f32::to_radians) {
        let (mut world, _, slope) = road(25.0);
        let car =
            car(&mut world, slope.with_rotation(slope.rotation * Quat::from_rotation_y(heading)));
        // This keeps it awake, and the tyres are not told of it.
        world.add(car, Force::linear(1000.0 * Vec3::X)).unwrap();
        run(&mut world, 180);
        let parked = position(&world, car);
        assert!(parked.length() < 0.1, "{parked}");
        run(&mut world, 400);
        assert_near(position(&world, car), parked, 1e-3);
        world.remove::<Force>(car);
        run(&mut world, 90);
        assert!(physics(&world).is_asleep(car));
    }
}

#[test]
fn veh_04_a_sleeping_car_wakes_when_its_brake_or_its_ground_goes() {
    let (mut world, road, slope) = road(10.0);
    let [rolling, falling] = [0.0, 9.0].map(|x| car(&mut world, slope.with_position(x * Vec3::X)));
    edit::<Vehicle>(&mut world, rolling).parks = false;
    drive(&mut world, rolling, [0.0, 0.0, 1.0], 120);
    assert!(physics(&world).is_asleep(rolling));
    drive(&mut world, rolling, [0.0; 3], 60);
    assert_close(speed(&world, rolling).length(), G * 10_f32.to_radians().sin() - 0.4, 0.05);
    assert!(physics(&world).is_asleep(falling));
    world.despawn(road);
    run(&mut world, 60);
    assert_close(speed(&world, falling).y, -G, 0.2);
}

#[test]
fn veh_05_a_car_rides_a_platform_and_weighs_on_a_body() {
    let (mut world, road, start) = road(0.0);
    let board = block(&mut world, at(20.0, 0.05, 0.0), vec3(3.0, 0.1, 5.0), 20.0);
    let weighed = car(&mut world, at(20.0, 0.1, 0.0));
    let deck = Collider::cuboid(vec3(5.0, 1.0, 9.0));
    let ferry = world.spawn((at(0.0, 2.5, 0.0), Body::KINEMATIC, deck, Velocity::default()));
    let rider = car(&mut world, start.with_position(3.0 * Vec3::Y));
    run(&mut world, 180);
    assert_close(physics(&world).contact_forces(road)[0].force.y, -1220.0 * G, 50.0);
    assert_near(position(&world, weighed), vec3(20.0, 0.1, 0.0), 0.03);
    assert_near(speed(&world, board), Vec3::ZERO, 0.01);

    edit::<Velocity>(&mut world, ferry).linear = vec3(0.5, 0.2, 0.3);
    run(&mut world, 180);
    assert_near(position(&world, rider) - position(&world, ferry), 0.5 * Vec3::Y, 0.05);
}

#[test]
fn veh_05_a_car_crosses_a_rope_bridge() {
    let mut world = world();
    for plank in bridge(&mut world, 16, 0.0) {
        *edit(&mut world, plank) = Collider { mass: 40.0, ..Collider::cuboid(vec3(0.5, 0.1, 3.0)) };
        edit::<Body>(&mut world, plank).linear_damping = 0.0;
    }
    for x in [-10.0, 18.0] {
        world.spawn((at(x, 4.5, 0.0), Collider::cuboid(vec3(20.0, 1.0, 9.0))));
    }
    let car = car(
        &mut world,
        at(-3.0, 5.0, 0.0).with_rotation(Quat::from_rotation_y(90_f32.to_radians())),
    );
    edit::<Vehicle>(&mut world, car).top_speed = 3.0;
    for _ in 0..50 {
        drive(&mut world, car, [1.0, 0.0, 0.0], 10);
        assert!(
            pose(&world, car).up().y > 0.85 && speed(&world, car).length() < 4.5,
            "{:?}",
            pose(&world, car)
        );
    }
    assert!(position(&world, car).x > 11.0, "{}", position(&world, car));
}

#[test]
fn veh_06_traffic_has_the_same_bits_on_any_threads_and_after_a_load() {
    let [mut straight, mut saving] = [1, 3].map(|threads| {
        let (mut world, _, start) = road(3.0);
        world.set_pool(dotwork_jobs::Pool::new(threads));
        for n in 0..40 {
            let car = car(&mut world, start.with_position(vec3(2.5 * n as f32, 0.0, 0.0)));
            drive(&mut world, car, [(n % 3) as f32 - 1.0, (n % 5) as f32 - 2.0, 0.0], 0);
        }
        world
    });
    for _ in 0..2 {
        [&mut straight, &mut saving].into_iter().for_each(|world| run(world, 70));
        saving = loaded(&mut saving);
        [&mut straight, &mut saving].into_iter().for_each(|world| run(world, 5));
        assert_eq!(saving.state_hash(), straight.state_hash());
    }
}

#[test]
fn veh_07_a_bad_value_is_reported_once_by_name_and_the_rest_goes_on() {
    let cases: [(&str, fn(&mut World, Entity)); 3] = [
        ("`Vehicle.lean` is 2", |world, car| edit::<Vehicle>(world, car).lean = 2.0),
        ("`Wheel.radius` is 0", |world, car| edit::<Wheels>(world, car)[1].radius = 0.0),
        ("has a NaN", |world, car| edit::<VehicleInput>(world, car).steering = f32::NAN),
    ];
    for (expected, spoil) in cases {
        let (mut world, ..) = road(0.0);
        let [bad, good] = [0.0, 9.0].map(|x| car(&mut world, at(x, 0.0, 0.0)));
        world.add(bad, Name::new("Lemon")).unwrap();
        spoil(&mut world, bad);
        let found = reports(&mut world, 30);
        assert!(
            matches!(&found[..], [it] if it.contains(expected) && it.contains("Lemon")),
            "{found:?}"
        );
        assert!(position(&world, bad).y < -0.3 && position(&world, good).y > -0.01);
    }
}

#[cfg(feature = "bake")]
#[test]
fn veh_08_a_car_in_a_prefab_needs_no_settings() {
    use crate::scenes::{instances, load};
    let prefab = "object = [
        { name = 'Car', Body = {}, Vehicle = {} },
        { name = 'Box', parent = 'Car', position = [0, 0.7, 0], scale = [1.8, 0.6, 4], Collider = {} },
        { name = 'A', parent = 'Car', position = [0.9, 0.35, 1.3], rotation = [0, 0, 90], scale = [0.7, 0.2, 0.7], Wheel = {} },
        { name = 'B', parent = 'Car', position = [-0.9, 0.35, 1.3], Wheel = {} },
        { name = 'C', parent = 'Car', position = [0.9, 0.35, -1.3], Wheel = {} },
        { name = 'D', parent = 'Car', position = [-0.9, 0.35, -1.3], Wheel = {} },
    ]";
    let (mut world, cars) = instances(prefab, &[at(0.0, 0.0, 0.0), at(9.0, 0.0, 0.0)]);
    floor(&mut world);
    drive(&mut world, cars[0], [1.0, 1.0, 0.0], 60);
    assert!(position(&world, cars[0]).x < -0.5);
    assert_near(position(&world, cars[1]), 9.0 * Vec3::X, 0.01);
    let axles = cars.iter().map(|&car| pose(&world, wheels(&world, car)[0].entity.unwrap()).up());
    let [turned, straight] = axles.collect::<Vec<_>>()[..] else { panic!() };
    assert_near(straight, -Vec3::X, 1e-3);
    assert!(turned.z < -0.3 && turned.y.abs() < 1e-3, "{turned}");

    for (objects, expected) in [
        ("{ name = 'Car', Body = {}, Vehicle = {} }", "needs children"),
        ("{ name = 'Car', Body = {}, Vehicle = {}, scale = [1, 2, 3] }", "same on all axes"),
        ("{ name = 'Spare', Wheel = {} }", "must have a `Vehicle`"),
    ] {
        let error = load(&format!("object = [{objects}]")).err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn veh_04_a_sleeping_car_notices_a_lift_a_moved_road_and_the_loss_of_its_wheels() {
    let changes: [(fn(&mut World, Entity, Entity), f32); 4] = [
        (|world, road, _| _ = world.add(road, (Body::KINEMATIC, Velocity::linear(Vec3::Y))), 1.0),
        (|world, road, _| edit::<LocalTransform>(world, road).position.y = -0.1, -0.1),
        (|world, _, car| _ = world.set_enabled::<Vehicle>(car, false), -0.4),
        (|world, _, car| _ = world.remove::<Vehicle>(car), -0.4),
    ];
    for (change, height) in changes {
        let (mut world, road, start) = road(0.0);
        let car = car(&mut world, start);
        run(&mut world, 70);
        assert!(physics(&world).is_asleep(car));
        change(&mut world, road, car);
        run(&mut world, 60);
        assert_close(position(&world, car).y, height, 0.02);
    }
}

#[test]
fn veh_06_a_collider_on_a_wheel_follows_it_while_the_car_stands_still() {
    let (mut world, _, start) = road(0.0);
    let car = car(&mut world, start);
    *edit(&mut world, car) =
        Body { locked_position: Axes::ALL, locked_rotation: Axes::ALL, ..Body::DYNAMIC };
    let wheel = wheels(&world, car)[0].entity.unwrap();
    let feeler = Collider { is_trigger: true, center: 2.0 * Vec3::X, ..Collider::sphere(0.2) };
    world.add(wheel, feeler).unwrap();
    edit::<Wheels>(&mut world, car)[0].state.roll = f32::NAN;
    drive(&mut world, car, [0.0, 1.0, 0.0], 20);
    let tip = start.transform_point(pose(&world, wheel).transform_point(feeler.center));
    let hit = physics(&world).cast(Cast::ray(tip + Vec3::Y, -Vec3::Y).with_triggers());
    assert!(tip.z > 2.0 && hit.is_some_and(|hit| hit.collider == wheel), "{tip}: {hit:?}");
}
