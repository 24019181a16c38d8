//! Rays, sliding spheres and overlaps.

use crate::support::*;

const FAR: CollisionLayers = CollisionLayers::only(5);

/// Along +X: a trigger from 1.5, a body from 3.5 and a wall from 7.5.
fn row() -> (Physics, [Entity; 3]) {
    let mut world = weightless();
    let trigger =
        world.spawn((at(2.0, 0.0, 0.0), Collider { is_trigger: true, ..Collider::default() }));
    let body = world.spawn((at(4.0, 0.0, 0.0), Body::DYNAMIC, Collider::default()));
    world.spawn((at(1.0, 0.0, 0.0), Parent(body), Collider::default()));
    let wall = world.spawn((at(8.0, 0.0, 0.0), Collider { layers: FAR, ..Collider::default() }));
    run(&mut world, 1);
    (physics(&world), [trigger, body, wall])
}

#[test]
fn phy_12_a_ray_gives_the_nearest_hit_that_it_accepts() {
    let (physics, [trigger, body, wall]) = row();
    let ray = Cast::ray(Vec3::ZERO, 30.0 * Vec3::X);
    let first = |cast| physics.cast(cast).map(|hit| (hit.entity, hit.distance));
    assert_eq!(first(ray), Some((body, 3.5)));
    assert_eq!(first(ray.within(f32::INFINITY).with_triggers()), Some((trigger, 1.5)));
    assert_eq!(first(ray.ignoring(body)), Some((wall, 7.5)));
    assert_eq!(first(ray.layers(FAR)), Some((wall, 7.5)));
    assert_eq!(first(ray.within(3.4)), None);
    assert_eq!(first(Cast::ray(8.0 * Vec3::X, Vec3::Y)), Some((wall, 0.0)));

    let hit = physics.cast(ray).unwrap();
    assert_eq!((hit.point, hit.normal), (vec3(3.5, 0.0, 0.0), -Vec3::X));
}

#[test]
fn phy_12_a_sphere_hits_what_a_ray_passes() {
    let (physics, [_, _, wall]) = row();
    let origin = vec3(8.8, 5.0, 0.0);
    assert_eq!(physics.cast(Cast::ray(origin, -Vec3::Y)), None);
    let hit = physics.cast(Cast::sphere(origin, -Vec3::Y, 0.5)).unwrap();
    assert!(hit.entity == wall && (hit.distance - 4.1).abs() < 0.01);
    assert_near(hit.point, vec3(8.5, 0.5, 0.0), 0.01);
    assert_near(hit.normal, vec3(0.6, 0.8, 0.0), 0.01);
}

#[test]
fn phy_12_an_overlap_lists_each_solid_thing_once() {
    let (physics, [_, body, wall]) = row();
    assert_eq!(physics.overlapping(5.0 * Vec3::X, 4.0, CollisionLayers::ALL), [body, wall]);
    assert_eq!(physics.overlapping(5.0 * Vec3::X, 4.0, FAR), [wall]);
    assert_eq!(physics.overlapping(5.0 * Vec3::X, 2.4, FAR), []);
}

#[test]
fn phy_12_a_senseless_question_finds_nothing() {
    let (physics, _) = row();
    for cast in [
        Cast::ray(Vec3::NAN, Vec3::X),
        Cast::ray(Vec3::ZERO, Vec3::NAN),
        Cast::ray(4.0 * Vec3::X, Vec3::ZERO),
        Cast::ray(Vec3::ZERO, Vec3::X).within(f32::NAN),
        Cast::sphere(Vec3::ZERO, Vec3::X, -1.0),
    ] {
        assert_eq!(physics.cast(cast), None, "{cast:?}");
    }
    assert_eq!(physics.overlapping(4.0 * Vec3::X, f32::NAN, CollisionLayers::ALL), []);
}

#[test]
fn phy_24_a_cast_finds_a_collider_before_any_step_has_seen_it() {
    #[derive(Component)]
    struct Heights(Vec<Option<f32>>);

    fn probe(physics: Res<Physics>, mut heights: Query<&mut Heights>) {
        let hit = physics.cast(Cast::ray(9.0 * Vec3::Y, -Vec3::Y));
        heights.for_each(|heights| heights.0.push(hit.map(|hit| hit.point.y)));
    }

    let mut world = weightless();
    world.add_system(probe.in_group(groups::FixedStep)).unwrap();
    let notes = world.spawn(Heights(Vec::new()));
    floor(&mut world);
    run(&mut world, 1);
    let body = world.spawn((at(0.0, 1.0, 0.0), Body::KINEMATIC));
    let part = world.spawn((at(0.0, 1.0, 0.0), Parent(body), Collider::default()));
    world.spawn((at(0.0, 7.0, 0.0), Prefab, Collider::default()));
    assert_eq!(physics(&world).overlapping(2.0 * Vec3::Y, 0.1, CollisionLayers::ALL), [body]);
    world.set(part, at(0.0, 2.0, 0.0)).unwrap();
    run(&mut world, 2);
    assert_eq!(world.get::<Heights>(notes).unwrap().0, [Some(0.0), Some(3.5), Some(3.5)]);

    world.set_enabled::<Body>(body, false).unwrap();
    run(&mut world, 1);
    assert_eq!(height_at(&world, 0.0, 0.0), Some(0.0));
    world.set_enabled::<Body>(body, true).unwrap();
    let hash = world.state_hash();
    assert_eq!(height_at(&world, 0.0, 0.0), Some(3.5));
    assert_eq!(world.state_hash(), hash);
}
