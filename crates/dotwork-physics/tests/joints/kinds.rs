//! What each kind of joint allows.

use std::f32::consts::TAU;

use crate::support::*;

/// The mean seconds between the times at which a value rises through zero.
fn period(world: &mut World, steps: usize, value: impl Fn(&World) -> f32) -> f32 {
    let (mut last, mut crossings) = (0.0, Vec::new());
    for step in 0..steps {
        run(world, 1);
        let now = value(world);
        crossings.extend((last < 0.0 && now >= 0.0).then(|| step as f32 - now / (now - last)));
        last = now;
    }
    (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f32 / 60.0
}

#[test]
fn jnt_01_a_pendulum_has_the_period_of_its_length_and_keeps_swinging() {
    let top = 2.0 * Vec3::Y;
    for joint in
        [Joint::hinge(Vec3::Z).at(top), Joint::ball().at(top), Joint::rope(2.0).held_at(top)]
    {
        let mut world = world();
        let bob = joined(&mut world, at(0.0, 0.0, 0.0), 3.0, joint);
        edit::<Velocity>(&mut world, bob).linear.x = 0.5;
        let found = period(&mut world, 560, |world| position(world, bob).x);
        assert_close(found, TAU * (2.0 / G).sqrt(), 0.01);
        let energy = 0.5 * speed(&world, bob).length_squared() + G * position(&world, bob).y;
        assert_close(energy, 0.125, 0.01);
    }
}

#[test]
fn jnt_01_a_fixed_joint_makes_two_bodies_move_as_one() {
    let mut world = weightless();
    let first = block(&mut world, at(0.0, 0.0, 0.0), Vec3::ONE, 3.0);
    let tilted = at(2.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(0.7));
    let second = joined(&mut world, tilted, 1.0, Joint::fixed().to(first));
    *edit(&mut world, second) = Impulse { linear: 4.0 * Vec3::Y, angular: Vec3::X };
    run(&mut world, 60);
    let [a, b] = [first, second].map(|it| *world.get::<LocalTransform>(it).unwrap());
    assert_near(a.inverse_transform_point(b.position), tilted.position, 1e-3);
    assert!((a.rotation * tilted.rotation).angle_between(b.rotation) < 2e-3);
    assert_near(3.0 * speed(&world, first) + speed(&world, second), 4.0 * Vec3::Y, 1e-3);
}

#[test]
fn jnt_01_a_slider_runs_down_its_axis_to_its_limit() {
    let (mut world, slope) = (world(), vec3(0.8, -0.6, 0.0));
    let cart =
        joined(&mut world, at(0.0, 0.0, 0.0), 1.0, Joint::slider(slope).with_limits(-1.0, 2.0));
    run(&mut world, 30);
    assert_near(speed(&world, cart), slope * 0.6 * G * 0.5, 0.01);
    run(&mut world, 60);
    assert_near(position(&world, cart), 2.0 * slope, 1e-3);
    assert_close(state(&world, cart).offset, 2.0, 1e-3);
}

#[test]
fn jnt_01_a_rope_is_slack_until_it_is_taut() {
    let mut world = world();
    let hook = world.spawn(at(0.0, 1.0, 0.0));
    let load = joined(&mut world, at(0.0, 0.0, 0.0), 2.0, Joint::rope(3.0).to(hook));
    run(&mut world, 30);
    assert_close(speed(&world, load).y, -0.5 * G, 1e-3);
    assert_near(state(&world, load).force, Vec3::ZERO, 1e-3);
    run(&mut world, 30);
    assert_near(position(&world, load), -2.0 * Vec3::Y, 1e-3);
    assert_near(state(&world, load).force, 2.0 * G * Vec3::Y, 0.01);
}

#[test]
fn jnt_01_a_spring_follows_hookes_law() {
    let mut world = world();
    let spring = |x, damping| Joint::spring(1.0, 100.0, damping).held_at(vec3(x, 1.0, 0.0));
    let damped = joined(&mut world, at(0.0, 0.0, 0.0), 4.0, spring(0.0, 40.0));
    let free = joined(&mut world, at(5.0, 0.0, 0.0), 4.0, spring(5.0, 0.0));
    let found = period(&mut world, 240, |world| position(world, free).y + 0.04 * G);
    assert_close(found, TAU * 0.2, 0.005);
    assert_close(state(&world, damped).offset, 1.0 + 0.04 * G, 3e-3);
    assert_near(state(&world, damped).force, 4.0 * G * Vec3::Y, 0.2);
}

#[test]
fn jnt_02_a_hinge_stops_at_each_limit() {
    for (push, limit) in [(20.0, 2.5), (-20.0, -0.5)] {
        let mut world = world();
        let door = door(&mut world, |hinge| hinge.with_limits(-0.5, 2.5));
        edit::<Impulse>(&mut world, door).angular.y = push;
        run(&mut world, 60);
        assert_close(state(&world, door).angle, limit, 0.01);
        assert_near(position(&world, door), Quat::from_rotation_y(limit) * Vec3::X * 0.5, 0.01);
    }
}

#[test]
fn jnt_02_a_ball_stays_within_its_swing_and_twist_with_or_without_a_motor() {
    let limited = Joint::cone(-Vec3::Y, 0.6).with_limits(-0.2, 0.4).at(0.2 * Vec3::Y);
    for joint in [limited, limited.with_motor(Motor::speed(0.0).with_max_force(0.01))] {
        let mut world = weightless();
        let limb = joined(&mut world, at(0.0, 0.0, 0.0), 1.0, joint);
        let (mut swing, mut twists) = (0.0_f32, [0.0_f32; 2]);
        for step in 0..240 {
            let push = Random::new(3, step / 20, 0).unit_vector();
            edit::<Impulse>(&mut world, limb).angular = 0.008 * push;
            run(&mut world, 1);
            let now = state(&world, limb);
            (swing, twists) =
                (swing.max(now.swing), [twists[0].min(now.angle), twists[1].max(now.angle)]);
        }
        assert_close(swing, 0.6, 0.03);
        assert_close(twists[0], -0.2, 0.05);
        assert_close(twists[1], 0.4, 0.05);
    }
}

#[test]
fn jnt_02_a_ragdoll_falls_in_one_piece_and_sleeps() {
    let mut world = world();
    floor(&mut world);
    let parts = ragdoll(&mut world, 2.5 * Vec3::Y);
    for _ in 0..300 {
        run(&mut world, 1);
        for state in parts[1..].iter().map(|&part| state(&world, part)) {
            // A fast limb is stopped at the floor for the rest of a step, while the others move on.
            assert!(state.offset < 0.1 && state.swing < 1.0, "{state:?}");
        }
    }
    assert!(parts.iter().all(|&part| physics(&world).is_asleep(part)));
}

#[test]
fn jnt_03_the_ends_collide_only_if_asked_whatever_the_other_end_is() {
    for body in [
        None,
        Some(Body::FIXED),
        Some(Body::KINEMATIC),
        Some(Body { locked_position: Axes::ALL, ..Body::DYNAMIC }),
    ] {
        let mut world = world();
        let housing =
            world.spawn((at(0.0, 0.0, 0.0), Collider { mass: 1e3, ..Collider::default() }));
        body.into_iter().for_each(|body| _ = world.add(housing, body));
        let slider = Joint::slider(Vec3::Y).to(housing);
        let piston = joined(&mut world, at(0.0, 0.6, 0.0), 1.0, slider.with_collisions(true));
        run(&mut world, 60);
        assert_close(position(&world, piston).y, 0.6, 0.01);

        edit::<Joint>(&mut world, piston).collides = false;
        run(&mut world, 40);
        assert!(position(&world, piston).y < -1.0, "with {body:?}");
        // It also passes at speed, and with a new collider.
        *edit(&mut world, piston) = Collider::sphere(0.1);
        edit::<Velocity>(&mut world, piston).linear.y = 40.0;
        run(&mut world, 6);
        assert!(position(&world, piston).y > 2.0, "with {body:?}");

        world.remove::<Joint>(piston);
        edit::<Velocity>(&mut world, piston).linear.y = 0.0;
        run(&mut world, 60);
        assert_close(position(&world, piston).y, 0.6, 0.01);
    }
}

#[test]
fn jnt_04_a_body_has_several_joints_and_a_loaded_bridge_holds_together() {
    let mut world = world();
    let planks = bridge(&mut world, 16, 0.0);
    let load = block(&mut world, at(4.0, 4.6, 0.0), Vec3::splat(0.6), 80.0);
    run(&mut world, 240);
    assert_eq!((physics(&world).joint_count(), counts(&world).0), (17, 17));
    assert!(position(&world, load).y > 4.0);
    for &plank in &planks {
        assert!(state(&world, plank).offset < 0.005, "{:?}", state(&world, plank));
    }
}
