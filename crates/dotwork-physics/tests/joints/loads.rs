//! The force and torque of joints, and breaking.

use crate::support::*;

#[test]
fn jnt_06_each_link_of_a_chain_bears_the_weight_below_it() {
    let (mut world, mut links) = (world(), Vec::new());
    for n in 0..5 {
        let mut joint = Joint::ball().at(0.25 * Vec3::Y);
        joint.to = links.last().copied();
        links.push(joined(&mut world, at(0.0, -0.5 * n as f32, 0.0), 2.0, joint));
    }
    run(&mut world, 120);
    assert!(physics(&world).is_asleep(links[0]));
    for (n, &link) in links.iter().enumerate() {
        assert_near(state(&world, link).force, (5 - n) as f32 * 2.0 * G * Vec3::Y, 0.05);
    }
}

#[test]
fn jnt_06_a_bracket_bears_a_shelf_and_what_stands_on_it() {
    let mut world = world();
    let shelf = block(&mut world, at(1.0, 0.0, 0.0), vec3(2.0, 0.2, 1.0), 10.0);
    join(&mut world, shelf, Joint::fixed().at(-Vec3::X));
    block(&mut world, at(1.5, 0.35, 0.0), Vec3::splat(0.5), 4.0);
    run(&mut world, 90);
    assert_near(state(&world, shelf).force, 14.0 * G * Vec3::Y, 0.3);
    assert_near(state(&world, shelf).torque, 16.0 * G * Vec3::Z, 0.5);
}

#[test]
fn jnt_06_two_ropes_share_a_load_as_statics_says() {
    let mut world = world();
    let load =
        joined(&mut world, at(0.0, 0.0, 0.0), 10.0, Joint::rope(5.0).held_at(vec3(-3.0, 4.0, 0.0)));
    let hook = world.spawn(at(4.0, 3.0, 0.0));
    let other = world.spawn((Joint::rope(5.0).between(load, hook), JointState::default()));
    run(&mut world, 25);
    assert_near(state(&world, load).force, 8.0 * G * vec3(-0.6, 0.8, 0.0), 0.5);
    assert_near(state(&world, other).force, 6.0 * G * vec3(0.8, 0.6, 0.0), 0.5);
}

#[test]
fn jnt_06_the_pull_along_a_bridge_is_the_same_everywhere() {
    // This many hinges are enough for Rapier to solve them with SIMD.
    let mut world = world();
    let bridges: Vec<_> = (0..24).map(|n| bridge(&mut world, 6, 2.0 * n as f32)).collect();
    run(&mut world, 90);
    let pull = state(&world, bridges[0][0]).force.x;
    assert!(pull < -500.0, "{pull}");
    for planks in &bridges {
        for (n, &plank) in planks.iter().enumerate() {
            let expected = vec3(pull, (3.0 - n as f32) * 10.0 * G, 0.0);
            assert_near(state(&world, plank).force, expected, 0.03 * pull.abs());
            assert!(state(&world, plank).torque.length() < 10.0, "{:?}", state(&world, plank));
        }
    }
}

#[test]
fn jnt_07_a_joint_breaks_once_above_its_force_or_torque_and_can_be_mended() {
    let mut world = world();
    let arm = Joint::fixed().at(2.0 * Vec3::X);
    let joints = [
        arm.with_break_force(1.02 * G).with_break_torque(2.04 * G),
        arm.with_break_force(0.98 * G),
        arm.with_break_torque(1.96 * G),
    ];
    let mut z = 0.0;
    let [strong, weak, bent] = joints.map(|joint| {
        z += 1.0;
        joined(&mut world, at(0.0, 0.0, z), 1.0, joint)
    });
    let broken = events::<JointBroken>(&mut world, 30);
    assert_eq!(broken.iter().map(|it| it.joint).collect::<Vec<_>>(), [weak, bent]);
    assert_near(broken[0].force, G * Vec3::Y, 0.01);
    assert_near(broken[0].point, vec3(2.0, 0.0, 2.0), 1e-3);
    assert!(position(&world, strong).y > -1e-3 && position(&world, weak).y < -1.0);
    assert!(!world.is_enabled::<Joint>(weak).unwrap());
    assert_eq!(state(&world, weak), JointState::default());

    edit::<Joint>(&mut world, weak).break_force = None;
    world.set_enabled::<Joint>(weak, true).unwrap();
    run(&mut world, 30);
    assert_near(position(&world, weak), 2.0 * Vec3::Z, 0.01);
}

#[test]
fn jnt_07_a_blow_breaks_a_joint_wherever_in_the_step_it_lands() {
    for offset in 0..8 {
        let mut world = weightless();
        let joint = Joint::fixed().with_break_force(300.0);
        let target = joined(&mut world, at(0.0, 0.0, 0.0), 10.0, joint);
        run(&mut world, 40);
        assert!(physics(&world).is_asleep(target));
        // To stop 20 N s within two steps takes 600 N.
        ball(&mut world, at(-2.0 - 0.041 * offset as f32, 0.0, 0.0), 20.0 * Vec3::X);
        assert_eq!(events::<JointBroken>(&mut world, 20).len(), 1, "at {offset}");

        let mut world = crate::support::world();
        let rope = Joint::rope(1.0 + 0.01 * offset as f32).with_break_force(5.0 * G);
        joined(&mut world, at(0.0, 0.0, 0.0), 1.0, rope);
        assert_eq!(events::<JointBroken>(&mut world, 40).len(), 1, "at {offset}");
    }
}
