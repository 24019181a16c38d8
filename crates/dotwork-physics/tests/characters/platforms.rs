//! Kinematic bodies that carry a character, or run into it.

use crate::support::*;

fn platform(world: &mut World, place: LocalTransform, size: Vec3, velocity: Velocity) -> Entity {
    world.spawn((place, Body::KINEMATIC, Collider::cuboid(size), velocity))
}

#[test]
fn chr_10_a_platform_carries_it_without_lag_in_any_direction() {
    for linear in [vec3(3.0, 0.0, 1.0), vec3(0.0, 25.0, 0.0), vec3(-2.0, -25.0, 0.0)] {
        let mut world = world();
        let lift =
            platform(&mut world, at(0.0, -0.1, 0.0), vec3(4.0, 0.2, 4.0), Velocity::default());
        let person = person(&mut world, 1.0, 0.0, 0.0);
        world.set(lift, Velocity::linear(linear)).unwrap();
        for _ in 0..60 {
            let (place, state) = walk(&mut world, person, Vec3::ZERO, 1)[0];
            assert_near(place - position(&world, lift), vec3(1.0, 0.1, 0.0), 1e-3);
            assert_eq!(state.ground().map(|ground| ground.entity), Some(lift));
            assert_near(state.platform_velocity(), linear, 0.01);
        }
    }
}

#[test]
fn chr_10_a_turning_platform_turns_it_too() {
    let mut world = world();
    let disc = world.spawn((at(0.0, -0.1, 0.0), Body::KINEMATIC, Collider::cylinder(5.0, 0.2)));
    let person = person(&mut world, 3.0, 0.0, 0.0);
    for step in 1..=200 {
        let turn = Quat::from_rotation_y(0.05 * step as f32);
        world.get_mut::<LocalTransform>(disc).unwrap().rotation = turn;
        assert_near(walk(&mut world, person, Vec3::ZERO, 1)[0].0, turn * (3.0 * Vec3::X), 2e-3);
        assert_near(
            world.get::<LocalTransform>(person).unwrap().rotation * Vec3::Z,
            turn * Vec3::Z,
            1e-3,
        );
    }
}

#[test]
fn chr_10_it_jumps_on_a_train_and_lands_where_it_left() {
    let mut world = world();
    let train = platform(
        &mut world,
        at(0.0, -0.5, 0.0),
        vec3(9.0, 1.0, 4.0),
        Velocity::linear(10.0 * Vec3::X),
    );
    let person = person(&mut world, 0.0, 0.0, 0.0);
    walk(&mut world, person, Vec3::ZERO, 20);
    let seat = position(&world, person) - position(&world, train);
    input(&mut world, person).jump = true;
    assert!(highest(&walk(&mut world, person, Vec3::ZERO, 80)) > 1.2);
    assert_near(position(&world, person) - position(&world, train), seat, 0.02);
}

#[test]
fn chr_10_a_wall_scrapes_it_off_its_platform_and_a_destroyed_platform_drops_it() {
    let mut world = world();
    let belt = platform(
        &mut world,
        at(0.0, -0.5, 0.0),
        vec3(30.0, 1.0, 4.0),
        Velocity::linear(3.0 * Vec3::X),
    );
    between(&mut world, Made::Mesh, [2.0, 0.1, -5.0], [2.01, 3.0, 5.0]);
    let person = person(&mut world, 0.0, 0.0, 0.0);
    assert_near(walk(&mut world, person, Vec3::ZERO, 90)[89].0, 1.7 * Vec3::X, 2e-3);
    world.despawn(belt);
    assert!(walk(&mut world, person, Vec3::ZERO, 30)[29].0.y < -1.0);
}

#[test]
fn chr_11_what_moves_into_it_pushes_it_but_never_through_a_wall() {
    for made in ALL_FORMS {
        let mut world = ground(made);
        between(&mut world, made, [3.0, 0.0, -9.0], [3.01, 9.0, 9.0]);
        let size = vec3(2.0, 3.0, 8.0);
        let piston =
            platform(&mut world, at(-2.0, 1.5, 0.0), size, Velocity::linear(4.0 * Vec3::X));
        let person = person(&mut world, 0.0, 0.0, 0.0);
        let way = walk(&mut world, person, -Vec3::X, 40);
        assert_near(way[39].0, position(&world, piston).with_y(0.0) + 1.3 * Vec3::X, 2e-3);
        assert!(touched(&world, person).contains(&piston) && !way[39].1.is_squeezed());

        let way = walk(&mut world, person, Vec3::ZERO, 90);
        assert!(way.iter().any(|(_, state)| state.is_squeezed()) && !way[89].1.is_squeezed());
        assert!(way.iter().all(|(place, _)| place.x < 2.702 && place.y > -2e-3), "{made:?}");
    }
}

#[test]
fn chr_11_a_lift_that_comes_down_on_it_does_not_press_it_through_the_floor() {
    let mut world = ground(Made::Mesh);
    platform(&mut world, at(0.0, 3.0, 0.0), vec3(4.0, 1.0, 4.0), Velocity::linear(-2.0 * Vec3::Y));
    let person = person(&mut world, 0.0, 0.0, 0.0);
    let way = walk(&mut world, person, Vec3::ZERO, 150);
    assert!(way.iter().all(|(place, _)| place.y > -2e-3));
    assert!(way.iter().any(|(_, state)| state.is_squeezed()));
}

#[test]
fn chr_17_a_platform_leaves_a_disabled_character_behind() {
    let mut world = ground(Made::Cuboid);
    let raft = platform(&mut world, at(0.0, 0.1, 0.0), vec3(2.0, 0.2, 2.0), Velocity::default());
    let person = person(&mut world, 0.0, 0.2, 0.0);
    world.set(raft, Velocity::linear(3.0 * Vec3::X)).unwrap();
    world.set_enabled::<Character>(person, false).unwrap();
    run(&mut world, 60);
    world.set_enabled::<Character>(person, true).unwrap();
    assert_near(walk(&mut world, person, Vec3::ZERO, 30)[29].0, Vec3::ZERO, 0.1);
}
