//! Bodies, and how they keep in step with their entities.

use crate::support::*;

#[test]
fn phy_01_a_body_falls_by_the_fixed_step_whatever_the_frame_time() {
    let fall = |frames: u32| {
        let mut world = world();
        let ball = ball(&mut world, at(0.0, 0.0, 0.0), Vec3::X);
        world.update(STEP / 2.0);
        (0..frames).for_each(|_| world.update(59.0 * STEP / f64::from(frames)));
        (position(&world, ball), speed(&world, ball))
    };
    let (place, speed) = fall(59);
    assert_near(place, vec3(1.0, -9.81 / 2.0, 0.0), 0.03);
    assert_near(speed, vec3(1.0, -9.81, 0.0), 1e-3);
    assert_eq!([fall(7), fall(200)], [(place, speed); 2]);
}

#[test]
fn phy_01_settings_shape_the_motion() {
    let mut world = world();
    world.spawn(Gravity(vec3(0.0, -10.0, 10.0)));
    let mut launch = |x, body| {
        let ball = ball(&mut world, at(x, 0.0, 0.0), Vec3::ZERO);
        world.set(ball, body).unwrap();
        ball
    };
    let light = launch(0.0, Body { gravity_scale: 0.5, ..Body::DYNAMIC });
    let railed = launch(5.0, Body { locked_position: Axes::Y, ..Body::DYNAMIC });
    let damped = launch(10.0, Body { linear_damping: 1.0, ..Body::DYNAMIC });
    let fixed = launch(15.0, Body::FIXED);
    run(&mut world, 60);
    assert_near(speed(&world, light), vec3(0.0, -5.0, 5.0), 1e-3);
    assert_near(speed(&world, railed), vec3(0.0, 0.0, 10.0), 1e-3);
    // v = g (1 - 1/e)
    assert_near(speed(&world, damped), vec3(0.0, -6.32, 6.32), 0.1);
    assert_eq!(position(&world, fixed), vec3(15.0, 0.0, 0.0));
}

#[test]
fn phy_02_written_transforms_and_velocities_are_taken_up_even_by_a_sleeper() {
    let mut world = world();
    floor(&mut world);
    let ball = ball(&mut world, at(0.0, 0.5, 0.0), Vec3::ZERO);
    run(&mut world, 180);
    assert!(physics(&world).is_asleep(ball));
    assert_eq!(speed(&world, ball), Vec3::ZERO);

    world.set(ball, at(3.0, 10.0, 0.0)).unwrap();
    run(&mut world, 6);
    assert_near(speed(&world, ball), vec3(0.0, -0.981, 0.0), 1e-3);
    world.set(ball, Velocity::linear(vec3(60.0, 0.0, 0.0))).unwrap();
    run(&mut world, 1);
    assert_near(position(&world, ball), vec3(4.0, 9.95, 0.0), 0.01);
}

#[test]
fn phy_02_what_rests_is_not_written_and_looking_at_it_does_not_wake_it() {
    let mut world = world();
    floor(&mut world);
    let ball = ball(&mut world, at(0.0, 0.6, 0.0), Vec3::ZERO);
    run(&mut world, 180);
    let stamps = |world: &World| {
        let chunk = world.chunk_of(ball).unwrap();
        chunk.types().map(|of| chunk.change_version(of)).collect::<Vec<_>>()
    };
    let before = stamps(&world);
    run(&mut world, 5);
    assert_eq!(stamps(&world), before);

    world.query::<(&mut LocalTransform, &mut Collider)>().for_each(|_| {});
    run(&mut world, 1);
    assert!(physics(&world).is_asleep(ball));

    world.spawn(Gravity(Vec3::Y));
    run(&mut world, 30);
    assert!(speed(&world, ball).y > 0.45);
}

#[test]
fn phy_03_an_impulse_acts_once_in_proportion_to_mass() {
    let mut world = weightless();
    let (heavy, stiff) = (
        ball(&mut world, at(0.0, 0.0, 0.0), Vec3::ZERO),
        ball(&mut world, at(0.0, 9.0, 0.0), Vec3::ZERO),
    );
    world.get_mut::<Collider>(heavy).unwrap().mass = 4.0;
    world.get_mut::<Body>(stiff).unwrap().locked_rotation = Axes::ALL;
    for ball in [heavy, stiff] {
        world.get_mut::<Impulse>(ball).unwrap().add_at(vec3(8.0, 0.0, 0.0), vec3(0.0, 0.1, 0.0));
    }
    run(&mut world, 3);
    let velocity = *world.get::<Velocity>(heavy).unwrap();
    assert_near(velocity.linear, vec3(2.0, 0.0, 0.0), 1e-4);
    // A solid ball's inertia is 2/5 m r², here 0.4.
    assert_near(velocity.angular, vec3(0.0, 0.0, -2.0), 1e-3);
    assert_eq!(world.get(heavy), Ok(&Impulse::default()));
    assert_eq!(world.get::<Velocity>(stiff).unwrap().angular, Vec3::ZERO);

    world.get_mut::<Collider>(heavy).unwrap().mass = 2.0;
    world.get_mut::<Impulse>(heavy).unwrap().linear.x += 8.0;
    run(&mut world, 1);
    assert_near(speed(&world, heavy), vec3(6.0, 0.0, 0.0), 1e-4);
}

#[test]
fn phy_04_a_kinematic_body_follows_its_transform_or_its_velocity_and_pushes() {
    let mut world = weightless();
    let by_hand = world.spawn((at(-2.0, 0.0, 0.0), Body::KINEMATIC, Collider::default()));
    let driven = (Body::KINEMATIC, Collider::default(), Velocity::linear(vec3(3.0, 0.0, 0.0)));
    let driven = world.spawn((at(-2.0, 5.0, 0.0), driven));
    let balls = [0.0, 5.0].map(|y| ball(&mut world, at(0.0, y, 0.0), Vec3::ZERO));
    for step in 1..=60 {
        world.set(by_hand, at(-2.0 + step as f32 / 20.0, 0.0, 0.0)).unwrap();
        run(&mut world, 1);
    }
    assert_eq!(position(&world, by_hand), Vec3::X);
    assert_near(position(&world, driven), vec3(1.0, 5.0, 0.0), 1e-3);
    balls.iter().for_each(|&ball| assert!(speed(&world, ball).x > 2.9));

    world.set(driven, Body::DYNAMIC).unwrap();
    world.singleton_mut::<Gravity>().unwrap().0 = -Vec3::Z;
    run(&mut world, 60);
    assert!((speed(&world, driven).z + 1.0).abs() < 0.05);
}

#[test]
fn phy_04_damping_does_not_slow_a_kinematic_body() {
    let mut world = weightless();
    let carried = ball(&mut world, at(0.0, 0.0, 0.0), Vec3::X);
    world.get_mut::<Velocity>(carried).unwrap().angular = Vec3::Y;
    let damped = Body { linear_damping: 1.0, angular_damping: 1.0, ..Body::DYNAMIC };
    world.set(carried, Body { kind: BodyKind::Kinematic, ..damped }).unwrap();
    run(&mut world, 60);
    assert_eq!(world.get(carried), Ok(&Velocity { linear: Vec3::X, angular: Vec3::Y }));

    world.set(carried, damped).unwrap();
    run(&mut world, 60);
    assert_near(speed(&world, carried), 0.37 * Vec3::X, 0.01);
}

#[test]
fn phy_05_bodies_and_colliders_leave_with_their_entities_and_leave_no_remnant() {
    let mut world = world();
    let floor = floor(&mut world);
    let balls = [0.0, 2.0, 4.0, 6.0].map(|x| ball(&mut world, at(x, 0.5, 0.0), Vec3::ZERO));
    run(&mut world, 180);
    assert_eq!(counts(&world), (4, 5));

    world.despawn(balls[0]);
    assert!(!world.contains(balls[0]));
    // It takes the index of the dead one, and leaves the number of entities as it was.
    ball(&mut world, at(9.0, 0.5, 0.0), Vec3::ZERO);
    world.remove::<(Body, Collider)>(balls[1]);
    world.remove::<Body>(balls[2]);
    run(&mut world, 1);
    assert_eq!(counts(&world), (2, 4));
    assert_eq!([0.0, 2.0].map(|x| height_at(&world, x, 0.0)), [Some(0.0); 2]);

    world.despawn(floor);
    run(&mut world, 30);
    assert!(position(&world, balls[3]).y < -0.5, "a sleeper falls once its floor has gone");
    assert!(position(&world, balls[2]).y > 0.49, "a collider with no body is fixed");
}

#[test]
fn phy_06_a_body_that_is_switched_off_or_disabled_is_out_until_it_is_back() {
    let switches: [fn(&mut World, Entity, bool); 2] = [
        |world, ball, on| world.set_enabled::<Body>(ball, on).unwrap(),
        |world, ball, on| world.set_active(ball, on).unwrap(),
    ];
    for switch in switches {
        let mut world = weightless();
        let ball = ball(&mut world, at(0.0, 0.0, 0.0), vec3(6.0, 0.0, 0.0));
        run(&mut world, 10);
        switch(&mut world, ball, false);
        run(&mut world, 10);
        assert_eq!(counts(&world), (0, 0));
        assert_near(position(&world, ball), Vec3::X, 1e-4);

        switch(&mut world, ball, true);
        run(&mut world, 10);
        assert_eq!(counts(&world), (1, 1));
        assert_near(position(&world, ball), 2.0 * Vec3::X, 1e-4);
    }
}

#[test]
fn phy_06_a_prefab_is_not_simulated_and_each_instance_is() {
    let mut world = world();
    floor(&mut world);
    let root = world.spawn((Prefab, at(0.0, 3.0, 0.0), Body::DYNAMIC));
    let foot = world.spawn((Prefab, at(0.0, -1.0, 0.0), Parent(root), Collider::default()));
    world.add(root, LinkedGroup::from([Linked(root), Linked(foot)])).unwrap();
    let copies = world.instantiate_batch(root, 2).unwrap();
    world.set(copies[1], at(4.0, 2.0, 0.0)).unwrap();
    run(&mut world, 90);
    assert_eq!((counts(&world), position(&world, root).y), ((2, 3), 3.0));
    assert_near(position(&world, copies[0]), vec3(0.0, 1.5, 0.0), 0.02);
    assert_near(position(&world, copies[1]), vec3(4.0, 1.5, 0.0), 0.02);

    world.despawn(copies[0]);
    run(&mut world, 1);
    assert_eq!(counts(&world), (1, 2));
}

#[test]
fn phy_07_a_bullet_cannot_skip_even_the_edge_of_a_moving_body() {
    let hits = |is_bullet| {
        let mut world = weightless();
        world.spawn((at(7.3, 0.0, 0.0), Body::DYNAMIC, Collider::cuboid(vec3(0.05, 4.0, 4.0))));
        // It only grazes the edge, which takes a bullet to notice.
        let shot = ball(&mut world, at(0.0, 2.02, 0.0), vec3(300.0, 0.0, 0.0));
        world.set(shot, Collider::sphere(0.05)).unwrap();
        world.set(shot, Body { is_bullet, ..Body::DYNAMIC }).unwrap();
        listen(&mut world, shot, 5).iter().filter(|event| event.began()).count()
    };
    assert_eq!((hits(true), hits(false)), (1, 0));
}
