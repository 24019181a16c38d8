//! Shapes, their places and their layers.

use std::f32::consts::FRAC_PI_2;

use crate::support::*;

#[test]
fn phy_08_each_shape_has_its_size_and_takes_on_scale() {
    let shapes = [
        (Collider::cuboid(vec3(1.0, 3.0, 1.0)), 1.5),
        (Collider::sphere(2.0), 2.0),
        (Collider::capsule(0.5, 3.0), 1.5),
        (Collider::capsule(1.0, 0.1), 1.0),
        (Collider::cylinder(2.0, 1.0), 0.5),
        (
            Collider {
                center: Vec3::Y,
                rotation: Quat::from_rotation_x(FRAC_PI_2),
                ..Collider::cylinder(2.0, 1.0)
            },
            3.0,
        ),
    ];
    for (collider, top) in shapes {
        for has_body in [false, true] {
            let mut world = weightless();
            let entity = world.spawn((at(0.0, 0.0, 0.0), collider));
            if has_body {
                world.add(entity, Body::DYNAMIC).unwrap();
            }
            for scale in [1.0, 2.0, 0.0, 0.5] {
                world.get_mut::<LocalTransform>(entity).unwrap().scale = scale;
                run(&mut world, 1);
                let found = height_at(&world, 0.0, 0.0).unwrap_or(0.0);
                assert!(
                    (found - top * scale).abs() < 0.01,
                    "{collider:?} by {scale} reaches {found}"
                );
            }
        }
    }
}

#[test]
fn phy_08_a_stretch_counts_whether_it_is_in_a_post_transform_or_a_world_matrix() {
    let mut world = world();
    let stretch = PostTransform::from_scale(vec3(1.0, 6.0, 1.0));
    world.spawn((at(0.0, 0.0, 0.0), stretch, Collider::default()));
    let matrix = |y| LocalToWorld(at(5.0, y, 0.0).to_matrix() * stretch.0);
    let pillar = world.spawn((matrix(0.0), Collider::default()));
    run(&mut world, 1);
    let heights = [0.0, 0.6, 5.0].map(|x| height_at(&world, x, 0.0));
    assert_eq!(heights, [Some(3.0), None, Some(3.0)]);

    world.set(pillar, matrix(1.0)).unwrap();
    run(&mut world, 1);
    assert_eq!(height_at(&world, 5.0, 0.0), Some(4.0));
}

#[test]
fn phy_08_a_descendants_collider_belongs_to_the_nearest_body_and_follows_in_the_same_step() {
    let mut world = weightless();
    let root = world.spawn((at(10.0, 0.0, 0.0).with_scale(2.0), Body::KINEMATIC));
    let arm = world.spawn((at(1.0, 0.0, 0.0), Parent(root)));
    let hand = world.spawn((at(1.0, 0.0, 0.0), Parent(arm), Collider::default()));
    let under = |world: &mut World, x| {
        run(world, 1);
        let hit = physics(world).cast(Cast::ray(vec3(x, 9.0, 0.0), -Vec3::Y));
        hit.map(|hit| (hit.entity, hit.collider, hit.point.y.round()))
    };
    assert_eq!(under(&mut world, 14.0), Some((root, hand, 1.0)));

    world.set(arm, at(1.0, 1.0, 0.0)).unwrap();
    assert_eq!(under(&mut world, 14.0), Some((root, hand, 3.0)));
    world.add(arm, Body::KINEMATIC).unwrap();
    world.get_mut::<LocalTransform>(root).unwrap().position.x = 20.0;
    assert_eq!(under(&mut world, 24.0), Some((arm, hand, 3.0)));
    world.set_enabled::<Body>(arm, false).unwrap();
    assert_eq!(under(&mut world, 24.0), None);
    world.remove::<Body>(arm);
    world.remove::<Body>(root);
    assert_eq!(under(&mut world, 24.0), Some((hand, hand, 3.0)));
    world.set_enabled::<Collider>(hand, false).unwrap();
    assert_eq!(under(&mut world, 24.0), None);
}

#[test]
fn phy_09_two_colliders_meet_only_if_each_accepts_the_other() {
    let (ghosts, all) = (CollisionLayers::only(31), CollisionLayers::ALL);
    for (floor_meets, ball_meets, lands) in
        [(all, all, true), (!ghosts, all, false), (all, ghosts, false)]
    {
        let mut world = world();
        let (floor, ball) = (floor(&mut world), ball(&mut world, at(0.0, 0.5, 0.0), Vec3::ZERO));
        world.get_mut::<Collider>(ball).unwrap().layers = ghosts;
        run(&mut world, 180);
        world.get_mut::<Collider>(floor).unwrap().collides_with = floor_meets;
        world.get_mut::<Collider>(ball).unwrap().collides_with = ball_meets;
        run(&mut world, 30);
        assert_eq!(position(&world, ball).y > 0.4, lands);
    }
}

#[test]
fn phy_09_friction_and_bounciness_act() {
    let mut world = world();
    let floor = floor(&mut world);
    let sliding = (Body::DYNAMIC, Collider::default(), Velocity::linear(vec3(5.0, 0.0, 0.0)));
    let block = world.spawn((at(0.0, 0.5, 5.0), sliding));
    let ball = ball(&mut world, at(0.0, 0.5, 0.0), vec3(0.0, -10.0, 0.0));
    world.get_mut::<Collider>(ball).unwrap().bounciness = 0.8;
    run(&mut world, 30);
    assert!((speed(&world, block).x - (5.0 - 0.5 * 9.81 * 0.5)).abs() < 0.15);
    assert!((speed(&world, ball).y - (8.0 - 9.81 * 0.5)).abs() < 0.3);

    let before = speed(&world, block);
    for entity in [floor, block] {
        world.get_mut::<Collider>(entity).unwrap().friction = 0.0;
    }
    run(&mut world, 30);
    assert_near(speed(&world, block), before, 0.01);
}

#[test]
fn phy_19_a_resized_collider_rests_on_its_new_shape_and_keeps_its_contact() {
    type Edit = fn(&mut World, Entity, Entity);
    let halve_pedestal: Edit =
        |world, it, _| world.get_mut::<LocalTransform>(it).unwrap().scale = 0.5;
    let crouch: Edit = |world, _, it| world.set(it, Collider::capsule(0.3, 1.0)).unwrap();
    let grow: Edit = |world, _, it| world.get_mut::<LocalTransform>(it).unwrap().scale = 1.5;
    for (collider, from, edit, to, events) in [
        (Collider::default(), 2.5, halve_pedestal, 1.5, 2),
        (Collider::cylinder(0.5, 1.0), 2.5, halve_pedestal, 1.5, 2),
        (Collider::capsule(0.3, 2.0), 3.0, crouch, 2.5, 2),
        (Collider::default(), 2.5, grow, 2.75, 0),
    ] {
        for wait in [5, 60] {
            let mut world = world();
            let pedestal = world.spawn((at(0.0, 0.0, 0.0), Collider::cuboid(Vec3::splat(4.0))));
            let upright = Body { locked_rotation: Axes::ALL, ..Body::DYNAMIC };
            let body = world.spawn((at(0.0, from, 0.0), upright, collider, Collisions::new()));
            run(&mut world, wait);
            edit(&mut world, pedestal, body);
            assert_eq!(listen(&mut world, body, 60).len(), events, "{collider:?}");
            assert_near(position(&world, body), to * Vec3::Y, 0.01);
        }
    }
}

#[test]
fn phy_08_each_link_of_a_long_chain_is_in_its_place() {
    let mut world = world();
    let mut last = world.spawn((at(0.0, 0.0, 0.0), Body::KINEMATIC));
    for _ in 0..3000 {
        last = world.spawn((at(2.0, 0.25, 0.0), Parent(last), Collider::default()));
    }
    run(&mut world, 1);
    assert_eq!(
        physics(&world).overlapping(vec3(6000.0, 750.0, 0.0), 0.1, CollisionLayers::ALL).len(),
        1
    );
    assert_eq!(height_at(&world, 200.0, 0.0), Some(25.5));
}

#[test]
fn phy_05_when_very_many_leave_at_once_each_contact_ends_and_what_they_held_falls() {
    let mut world = world();
    let ground = (Collider::cuboid(vec3(200.0, 1.0, 200.0)), Collisions::new());
    let ground = world.spawn((at(0.0, -0.5, 0.0), ground));
    let stays = ball(&mut world, at(-9.0, 0.5, 0.0), Vec3::ZERO);
    let place = |n| at(2.0 * (n % 40) as f32, 0.5, 2.0 * (n / 40) as f32);
    let mut doomed = world.spawn_batch((0..1100).map(|n| (place(n), Collider::default()))).to_vec();
    let held = ball(&mut world, at(0.0, 1.5, 0.0), Vec3::ZERO);
    doomed.push(ball(&mut world, at(-5.0, 0.5, 0.0), Vec3::ZERO));
    run(&mut world, 50);
    assert!(physics(&world).is_asleep(held) && physics(&world).is_asleep(stays));

    world.despawn_all(&doomed[..]).unwrap();
    let heard = listen(&mut world, ground, 40);
    let heard: Vec<_> = heard.iter().map(|event| (event.began(), event.other)).collect();
    assert_eq!(heard, [(false, doomed[1100]), (true, held)]);
    assert_eq!(counts(&world), (2, 3));
}
