//! Forces, contact forces and the solver's settings.

use crate::support::*;

#[test]
fn phy_30_a_force_acts_in_every_step_until_it_is_disabled_and_keeps_its_body_awake() {
    let mut world = world();
    let drone = block(&mut world, at(0.0, 0.0, 0.0), Vec3::ONE, 2.0);
    world.add(drone, Force::linear(vec3(0.02, 2.0 * G, 0.0))).unwrap();
    run(&mut world, 120);
    assert_near(speed(&world, drone), 0.02 * Vec3::X, 1e-4);
    assert_near(position(&world, drone), 0.02 * Vec3::X, 1e-3);
    world.set_enabled::<Force>(drone, false).unwrap();
    run(&mut world, 60);
    assert_near(speed(&world, drone), vec3(0.02, -G, 0.0), 1e-3);
}

#[test]
fn phy_30_a_force_at_a_point_turns_its_body_and_a_local_one_turns_with_it() {
    let mut world = weightless();
    let turned = at(0.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(90_f32.to_radians()));
    let [local, global] = [(true, 0.0), (false, 9.0)].map(|(is_local, y)| {
        let entity = block(&mut world, turned.with_position(y * Vec3::Y), Vec3::ONE, 6.0);
        let force = Force { point: Some(Vec3::Y), is_local, ..Force::linear(6.0 * Vec3::Z) };
        world.add(entity, force).unwrap();
        entity
    });
    run(&mut world, 1);
    assert_near(60.0 * speed(&world, local), Vec3::X, 1e-4);
    assert_near(60.0 * spin(&world, local), -6.0 * Vec3::Z, 1e-3);
    assert_near(60.0 * spin(&world, global), 6.0 * Vec3::X, 1e-3);
}

#[test]
fn phy_31_a_plate_bears_the_weight_on_it_awake_asleep_and_after_a_restart() {
    let points = [[-9.0, -9.0], [-9.0, 9.0], [9.0, -9.0], [9.0, 9.0]].map(|[x, z]| vec3(x, 0.0, z));
    for is_mesh in [false, true] {
        let mut world = world();
        let plate = floor(&mut world);
        if is_mesh {
            let mesh = ColliderMesh::new(points.to_vec(), vec![[0, 1, 2], [2, 1, 3]]).unwrap();
            world
                .add(plate, (at(0.0, 0.0, 0.0), Collider::new(ColliderShape::Mesh), mesh))
                .unwrap();
        }
        let lower = block(&mut world, at(0.2, 0.5, 0.0), Vec3::ONE, 10.0);
        let upper = block(&mut world, at(0.2, 1.5, 0.0), Vec3::ONE, 5.0);
        for steps in [25, 60, 2] {
            run(&mut world, steps);
            let [on_plate] = physics(&world).contact_forces(plate)[..] else {
                panic!("{is_mesh} {steps}")
            };
            assert_eq!((on_plate.entity, on_plate.other), (plate, lower));
            assert_near(on_plate.force, -15.0 * G * Vec3::Y, 1.0);
            assert_near(on_plate.point, 0.2 * Vec3::X, 0.02);
            let [below, above] = physics(&world).contact_forces(lower)[..] else { panic!() };
            assert_eq!((below.force, above.other), (-on_plate.force, upper));
            assert_near(above.force, -5.0 * G * Vec3::Y, 0.5);
            if steps == 60 {
                assert!(physics(&world).is_asleep(lower));
                force_restart(&mut world);
            }
        }
    }
}

#[test]
fn phy_31_a_contact_force_includes_friction() {
    let mut world = world();
    floor(&mut world);
    let sledge = block(&mut world, at(0.0, 0.1, 0.0), vec3(1.0, 0.2, 1.0), 10.0);
    edit::<Velocity>(&mut world, sledge).linear.x = 5.0;
    run(&mut world, 20);
    assert_near(
        physics(&world).contact_forces(sledge)[0].force,
        vec3(-5.0 * G, 10.0 * G, 0.0),
        1.0,
    );
}

#[test]
fn phy_32_only_a_contact_above_the_threshold_sends_events_and_only_while_awake() {
    let mut world = world();
    let plate = floor(&mut world);
    world.add(plate, ContactForceThreshold(200.0)).unwrap();
    block(&mut world, at(0.0, 0.5, 0.0), Vec3::ONE, 5.0);
    let dropped = block(&mut world, at(3.0, 1.5, 0.0), Vec3::ONE, 5.0);
    let heavy = block(&mut world, at(6.0, 0.5, 0.0), Vec3::ONE, 50.0);
    let found = events::<ContactForce>(&mut world, 120);
    let count = |other| found.iter().filter(|it| (it.entity, it.other) == (plate, other)).count();
    assert!((1..=3).contains(&count(dropped)) && count(heavy) > 20, "{found:?}");
    assert_eq!(found.len(), count(dropped) + count(heavy));
    assert_eq!(events::<ContactForce>(&mut world, 10), []);
}

#[test]
fn phy_33_more_substeps_make_a_chain_stretch_less() {
    let [coarse, fine] = [8, 32].map(|joint_substeps| {
        let mut world = world();
        let planks = bridge(&mut world, 8, 0.0);
        run(&mut world, 1);
        world.spawn(SolverSettings { joint_substeps, ..SolverSettings::default() });
        run(&mut world, 60);
        planks.iter().map(|&plank| state(&world, plank).offset).sum::<f32>()
    });
    assert!(coarse > 10.0 * fine, "{coarse} and {fine}");
}

#[test]
fn phy_33_the_settings_bound_how_fast_bodies_are_pushed_apart() {
    let mut world = weightless();
    world.spawn(SolverSettings {
        max_separation_speed: 0.2,
        substeps: 2,
        ..SolverSettings::default()
    });
    floor(&mut world);
    let sunk = block(&mut world, at(0.0, 0.2, 0.0), Vec3::ONE, 1.0);
    run(&mut world, 30);
    assert_close(position(&world, sunk).y, 0.3, 0.03);
}

#[test]
fn phy_34_bad_forces_thresholds_and_settings_are_reported_and_ignored() {
    let mut world = weightless();
    let body = block(&mut world, at(0.0, 0.0, 0.0), Vec3::ONE, 1.0);
    world.add(body, (Force::linear(Vec3::NAN), ContactForceThreshold(-1.0))).unwrap();
    let found = reports(&mut world, 3);
    assert!(
        matches!(&found[..], [it] if it.contains("`Force.linear`") && it.contains("Threshold` is -1"))
    );
    assert_eq!(position(&world, body), Vec3::ZERO);
    world.spawn(SolverSettings { substeps: 0, ..SolverSettings::default() });
    let found = reports(&mut world, 3);
    assert!(
        matches!(&found[..], [it] if it.contains("`SolverSettings.substeps` is 0")),
        "{found:?}"
    );
}
