//! Joints whose bodies or settings change, and bad values.

use dotwork_assets::Name;

use crate::support::*;

/// A fixed hook, and a weight that hangs 1 m below it, asleep.
fn hanging(world: &mut World) -> (Entity, Entity) {
    let hook = world.spawn((at(0.0, 1.0, 0.0), Body::FIXED, Collider::sphere(0.1)));
    let weight = joined(world, at(0.0, 0.0, 0.0), 1.0, Joint::ball().at(Vec3::Y).to(hook));
    run(world, 40);
    assert!(physics(world).is_asleep(weight));
    (hook, weight)
}

#[test]
fn jnt_08_a_joint_lets_go_while_it_or_an_end_is_away_and_holds_again_after() {
    type Switch = fn(&mut World, Entity, Entity, bool);
    let switches: [Switch; 3] = [
        |world, hook, _, is_on| _ = world.set_enabled::<Body>(hook, is_on),
        |world, _, weight, is_on| _ = world.set_enabled::<Joint>(weight, is_on),
        |world, hook, _, is_on| match is_on {
            true => _ = world.remove::<Disabled>(hook),
            false => _ = world.add(hook, Disabled),
        },
    ];
    for switch in switches {
        let mut world = world();
        let (hook, weight) = hanging(&mut world);
        switch(&mut world, hook, weight, false);
        run(&mut world, 20);
        assert!(position(&world, weight).y < -0.5);
        assert_eq!((physics(&world).joint_count(), state(&world, weight).force), (0, Vec3::ZERO));
        switch(&mut world, hook, weight, true);
        run(&mut world, 2);
        assert_near(position(&world, weight), Vec3::ZERO, 1e-3);
        assert_near(speed(&world, weight), Vec3::ZERO, 1e-3);
    }
}

#[test]
fn jnt_08_destroying_an_end_or_the_joint_lets_go() {
    for doomed in 0..3 {
        let mut world = world();
        let hook = world.spawn(at(0.0, 1.0, 0.0));
        let weight = block(&mut world, at(0.0, 0.0, 0.0), Vec3::ONE, 1.0);
        let joint = world.spawn(Joint::rope(1.0).between(weight, hook));
        run(&mut world, 40);
        world.despawn([hook, joint, weight][doomed]);
        run(&mut world, 20);
        assert_eq!(physics(&world).joint_count(), 0);
        assert!(doomed == 2 || position(&world, weight).y < -0.5);
    }
}

#[test]
fn jnt_08_a_joint_follows_an_end_that_moves_is_scaled_or_changes_its_kind() {
    let mut world = world();
    let (hook, weight) = hanging(&mut world);
    edit::<LocalTransform>(&mut world, hook).position.y = 2.0;
    run(&mut world, 40);
    assert_near(position(&world, weight), Vec3::Y, 1e-3);
    edit::<LocalTransform>(&mut world, weight).scale = 3.0;
    run(&mut world, 40);
    assert_near(position(&world, weight), -Vec3::Y, 1e-3);

    world.remove::<(Body, Collider)>(hook);
    run(&mut world, 40);
    assert!(physics(&world).is_asleep(weight));
    edit::<LocalTransform>(&mut world, hook).position.y = 3.0;
    run(&mut world, 40);
    assert_near(position(&world, weight), Vec3::ZERO, 1e-3);

    world.add(hook, (Body::KINEMATIC, Velocity::linear(Vec3::Y))).unwrap();
    run(&mut world, 60);
    assert_near(position(&world, weight), Vec3::Y, 0.01);
    edit::<Body>(&mut world, weight).kind = BodyKind::Fixed;
    run(&mut world, 1);
    assert_eq!(physics(&world).joint_count(), 0);
    world.add(hook, (Body::DYNAMIC, Collider::sphere(0.1))).unwrap();
    run(&mut world, 10);
    assert_close(position(&world, hook).y, position(&world, weight).y + 3.0, 0.01);
}

#[test]
fn jnt_08_an_end_below_a_body_is_carried_by_it() {
    let mut world = weightless();
    let cart = block(&mut world, at(0.0, 0.0, 0.0).with_scale(2.0), Vec3::ONE, 1.0);
    let hitch =
        world.spawn((at(1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(1.0)), Parent(cart)));
    let trailer = joined(&mut world, at(3.0, 0.0, 0.0), 1.0, Joint::fixed().to(hitch));
    edit::<Impulse>(&mut world, cart).linear.x = -2.0;
    run(&mut world, 60);
    assert_near(position(&world, trailer), 2.0 * Vec3::X, 0.01);
    assert_near(spin(&world, trailer), Vec3::ZERO, 1e-3);
}

#[test]
fn jnt_09_an_edit_keeps_the_rest_pose_and_gives_no_jolt() {
    let mut worlds = [(); 2].map(|()| world());
    let [(door, planks), _] = worlds.each_mut().map(|world| {
        let door = door(world, |hinge| hinge);
        edit::<Impulse>(world, door).angular.y = 3.0;
        (door, bridge(world, 6, 9.0))
    });
    for step in 0..20 {
        worlds.iter_mut().for_each(|world| run(world, 1));
        for entity in [door, planks[2]] {
            let joint = edit::<Joint>(&mut worlds[0], entity);
            (joint.limits, joint.break_force) = (Some([-2.0, 2.0 + 0.01 * step as f32]), Some(1e6));
            assert_near(speed(&worlds[0], entity), speed(&worlds[1], entity), 1e-3);
            assert_close(state(&worlds[0], entity).angle, state(&worlds[1], entity).angle, 1e-4);
        }
    }
}

#[test]
fn jnt_10_a_bad_value_is_reported_once_by_name_and_the_rest_goes_on() {
    let cases: [(&str, fn(&mut Joint)); 9] = [
        ("`Joint.axis` is [0, 0, 0]", |it| it.axis = Vec3::ZERO),
        ("`Joint.anchor` is [NaN", |it| it.anchor.x = f32::NAN),
        ("second of `Joint.limits` is -1", |it| it.limits = Some([1.0, -1.0])),
        ("`Joint.break_force` is -1", |it| it.break_force = Some(-1.0)),
        ("`speed` of the motor is inf", |it| it.motor = Some(Motor::speed(f32::INFINITY))),
        ("`length` of the rope is -2", |it| *it = Joint::rope(-2.0)),
        ("can have `limits`", |it| *it = Joint::fixed().with_limits(0.0, 1.0)),
        ("on one body", |it| it.from = it.to),
        ("not a valid rotation", |it| it.rest_rotation = Some(Quat::from_array([0.0; 4]))),
    ];
    for (expected, spoil) in cases {
        let mut world = world();
        let (_, weight) = hanging(&mut world);
        world.add(weight, Name::new("Lamp")).unwrap();
        let good = *edit::<Joint>(&mut world, weight);
        spoil(edit(&mut world, weight));
        let found = reports(&mut world, 20);
        assert!(
            matches!(&found[..], [it] if it.contains(expected) && it.contains("Lamp")),
            "{found:?}"
        );
        assert!(position(&world, weight).y < -0.5);
        *edit(&mut world, weight) = good;
        assert_eq!(reports(&mut world, 2), [""; 0]);
        assert_near(position(&world, weight), Vec3::ZERO, 1e-3);
    }
}
