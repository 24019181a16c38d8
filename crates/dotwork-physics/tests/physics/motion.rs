//! Slow, fast, locked and carried motion.

use crate::support::*;

#[test]
fn phy_20_a_body_that_moves_or_falls_slowly_does_not_fall_asleep() {
    let mut weak = world();
    weak.spawn(Gravity(-0.1 * Vec3::Y));
    // These two touch all the way down.
    let falling = [0.0, 1.0].map(|x| ball(&mut weak, at(x, 0.0, 0.0), Vec3::ZERO));
    let mut space = weightless();
    let [drifting, still] =
        [0.01, 0.0].map(|v| ball(&mut space, at(0.0, 900.0 * v, 0.0), v * Vec3::X));
    let mut earth = world();
    floor(&mut earth);
    let feather = ball(&mut earth, at(0.0, 9.0, 0.0), Vec3::ZERO);
    earth.get_mut::<Body>(feather).unwrap().gravity_scale = 0.001;
    let rolling = ball(&mut earth, at(0.0, 0.5, 0.0), 0.07 * Vec3::X);

    [&mut weak, &mut space, &mut earth].into_iter().for_each(|world| run(world, 120));
    assert_near(position(&weak, falling[0]), -0.2 * Vec3::Y, 0.005);
    assert_near(position(&space, drifting), vec3(0.02, 9.0, 0.0), 1e-4);
    assert!(physics(&space).is_asleep(still));
    assert_near(speed(&earth, feather), -0.0196 * Vec3::Y, 1e-4);
    // A sliding ball keeps five sevenths of its speed once it rolls.
    assert_near(speed(&earth, rolling), 0.05 * Vec3::X, 0.002);
}

#[test]
fn phy_21_speed_and_spin_are_not_capped() {
    let mut space = weightless();
    let shot = ball(&mut space, at(0.0, 0.0, 0.0), 900.0 * Vec3::X);
    space.get_mut::<Velocity>(shot).unwrap().angular = 100.0 * Vec3::X;
    let spin = Velocity { linear: Vec3::ZERO, angular: vec3(200.0, 20.0, 0.0) };
    let rod = space.spawn((at(0.0, 9.0, 0.0), Body::DYNAMIC, Collider::cylinder(0.02, 1.0), spin));
    run(&mut space, 60);
    assert_near(position(&space, shot), 900.0 * Vec3::X, 0.01);
    assert_near(space.get::<Velocity>(shot).unwrap().angular, 100.0 * Vec3::X, 0.01);
    assert_near(space.get::<Velocity>(rod).unwrap().angular, spin.angular, 0.1);

    let mut pitch = world();
    floor(&mut pitch);
    let roll = Velocity { linear: 15.0 * Vec3::X, angular: -15.0 / 0.11 * Vec3::Z };
    let football = pitch.spawn((at(0.0, 0.11, 0.0), Body::DYNAMIC, Collider::sphere(0.11), roll));
    run(&mut pitch, 60);
    assert_near(speed(&pitch, football), roll.linear, 0.7);
}

#[test]
fn phy_21_a_kinematic_body_goes_at_any_speed() {
    let mut world = weightless();
    let [slow, fast] = [0.001, 1000.0].map(|pace| {
        world.spawn((at(0.0, 0.0, 0.0), Body::KINEMATIC, Velocity::linear(pace * Vec3::X)))
    });
    let by_hand = world.spawn((at(0.0, 0.0, 9.0), Body::KINEMATIC, Collider::default()));
    run(&mut world, 59);
    world.set(by_hand, at(500.0, 0.0, 9.0)).unwrap();
    run(&mut world, 1);
    assert_near(position(&world, slow), 0.001 * Vec3::X, 1e-6);
    assert_near(position(&world, fast), 1000.0 * Vec3::X, 0.01);
    assert!(height_at(&world, 500.0, 9.0).is_some());
}

#[test]
fn phy_22_nothing_moves_a_body_along_or_about_a_locked_axis() {
    let mut world = weightless();
    let locked =
        Body { locked_position: Axes::Y, locked_rotation: Axes::X | Axes::Z, ..Body::DYNAMIC };
    let everywhere = Velocity { linear: Vec3::ONE, angular: Vec3::ONE };
    let tilted =
        Collider { rotation: Quat::from_rotation_z(0.5), ..Collider::cuboid(vec3(0.2, 2.0, 0.5)) };
    let from_the_start = world.spawn((at(0.0, 0.0, 0.0), locked, tilted, everywhere));
    let later = world.spawn((at(9.0, 0.0, 0.0), Body::DYNAMIC, Collider::sphere(0.5), everywhere));
    run(&mut world, 30);
    world.set(later, locked).unwrap();
    run(&mut world, 30);
    assert_near(position(&world, from_the_start), vec3(1.0, 0.0, 1.0), 1e-3);
    assert_near(position(&world, later), vec3(10.0, 0.5, 1.0), 1e-3);
    for body in [from_the_start, later] {
        assert_eq!(speed(&world, body), vec3(1.0, 0.0, 1.0));
        assert_near(world.get::<Velocity>(body).unwrap().angular, Vec3::Y, 1e-4);
    }
}

#[test]
fn phy_23_a_body_below_a_moving_one_keeps_up_with_it_and_pushes_at_its_speed() {
    for kind in [Body::KINEMATIC, Body::FIXED] {
        let mut world = world();
        let parent = ball(&mut world, at(0.0, 0.0, 0.0), 30.0 * Vec3::X);
        world.spawn((at(0.0, 3.0, 0.0), Parent(parent), kind, Collider::default()));
        for _ in 0..20 {
            run(&mut world, 1);
            let place = position(&world, parent);
            assert!((height_at(&world, place.x + 0.45, 0.0).unwrap() - place.y - 3.5).abs() < 1e-3);
        }
    }

    let mut world = weightless();
    let truck = ball(&mut world, at(0.0, 0.0, 0.0), 3.0 * Vec3::X);
    world.spawn((at(0.0, 3.0, 0.0), Parent(truck), Body::KINEMATIC, Collider::default()));
    let pushed = ball(&mut world, at(1.5, 3.0, 0.0), Vec3::ZERO);
    run(&mut world, 30);
    assert_near(speed(&world, pushed), 3.0 * Vec3::X, 0.2);
}

#[test]
fn phy_23_a_body_that_carries_another_still_falls_asleep() {
    let mut world = world();
    floor(&mut world);
    let parent = world.spawn((at(0.0, 0.6, 0.0), Body::DYNAMIC, Collider::default()));
    world.spawn((at(0.0, 1.03, 0.0), Parent(parent), Body::KINEMATIC, Collider::default()));
    run(&mut world, 120);
    assert!(physics(&world).is_asleep(parent));
}
