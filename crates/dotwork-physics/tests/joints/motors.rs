//! Motors.

use crate::support::*;

#[test]
fn jnt_05_a_motor_keeps_its_speed_however_slow() {
    for goal in [3.0, -0.02] {
        let mut world = world();
        let door = door(&mut world, |hinge| hinge.with_motor(Motor::speed(goal)));
        let lift = Joint::slider(Vec3::Y).with_motor(Motor::speed(goal));
        let lift = joined(&mut world, at(9.0, 0.0, 0.0), 500.0, lift);
        run(&mut world, 120);
        assert_near(spin(&world, door), goal * Vec3::Y, 0.01 * goal.abs());
        assert_close(state(&world, lift).offset, 2.0 * goal, 0.01 * goal.abs());
    }
}

#[test]
fn jnt_05_a_motor_gives_no_more_than_its_greatest_force() {
    let mut world = world();
    let door = door(&mut world, |hinge| hinge.with_motor(Motor::speed(50.0).with_max_force(5.0)));
    let lift = Joint::slider(Vec3::Y).with_motor(Motor::speed(1.0).with_max_force(G));
    let lift = joined(&mut world, at(9.0, 0.0, 0.0), 2.0, lift);
    run(&mut world, 60);
    let inertia = 10.0 * (1.01 / 12.0 + 0.25);
    assert_close(spin(&world, door).y, 5.0 / inertia, 0.02);
    assert_close(state(&world, door).torque.y, 5.0, 0.1);
    assert_close(speed(&world, lift).y, -0.5 * G, 0.01);
}

#[test]
fn jnt_05_a_motor_goes_to_a_position_at_its_speed_within_its_limits_and_then_sleeps() {
    let mut world = world();
    let door =
        door(&mut world, |it| it.with_limits(-3.0, 3.0).with_motor(Motor::position(-2.8, 4.0)));
    run(&mut world, 30);
    assert_close(state(&world, door).angle, -2.0, 0.02);
    run(&mut world, 90);
    assert_close(state(&world, door).angle, -2.8, 1e-3);
    assert!(physics(&world).is_asleep(door));

    // The shorter way is blocked.
    edit::<Joint>(&mut world, door).motor = Some(Motor::position(2.8, 4.0));
    run(&mut world, 120);
    assert_close(state(&world, door).angle, 2.8, 1e-3);
}

#[test]
fn jnt_05_a_motor_holds_an_arm_against_gravity() {
    let joints = [Joint::hinge(Vec3::Z), Joint::ball(), Joint::cone(Vec3::X, 1.0)];
    for joint in joints {
        let mut world = world();
        let arm = block(&mut world, at(0.5, 0.0, 0.0), vec3(1.0, 0.1, 0.1), 4.0);
        join(&mut world, arm, joint.at(-0.5 * Vec3::X).with_motor(Motor::position(0.0, 1.0)));
        run(&mut world, 60);
        assert_near(position(&world, arm), 0.5 * Vec3::X, 2e-3);
        assert_near(state(&world, arm).torque, 2.0 * G * Vec3::Z, 0.1);
    }
}

#[test]
fn jnt_05_a_spring_motor_yields_in_proportion() {
    let mut world = world();
    let door = door(&mut world, |hinge| hinge.with_motor(Motor::spring(0.2, 100.0, 35.0)));
    world.add(door, Force { angular: 50.0 * Vec3::Y, ..Force::default() }).unwrap();
    run(&mut world, 120);
    assert_close(state(&world, door).angle, 0.7, 0.01);
}
