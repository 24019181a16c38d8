//! Dynamic bodies, other characters and triggers.

use crate::support::*;

fn dynamic(world: &mut World, place: LocalTransform, size: Vec3, mass: f32) -> Entity {
    world.spawn((
        place,
        Body::DYNAMIC,
        Collider { mass, ..Collider::cuboid(size) },
        Velocity::default(),
    ))
}

#[test]
fn chr_12_it_pushes_a_crate_at_its_own_speed_unless_that_needs_too_much_force() {
    for (mass, moves) in [(0.5, true), (20.0, true), (80.0, true), (200.0, false)] {
        let mut world = ground(Made::Cuboid);
        let load = dynamic(&mut world, at(1.0, 0.5, 0.0), Vec3::ONE, mass);
        let person = person(&mut world, 0.0, 0.0, 0.0);
        let way = walk(&mut world, person, 1.5 * Vec3::X, 120);
        let (expected, crate_at) = (if moves { 1.45 } else { 0.0 }, position(&world, load));
        let pace = 2.0 * (way[119].0 - way[89].0);
        assert!(pace.distance(expected * Vec3::X) < 0.2, "{mass} kg at {pace}");
        assert!((crate_at.x - way[119].0.x - 0.8).abs() < 0.05, "{mass} kg at {crate_at}");
        assert!(highest(&way) < 1e-3);
    }
}

#[test]
fn chr_12_several_characters_push_harder_but_no_faster() {
    for mass in [2.0, 200.0] {
        let mut world = ground(Made::Cuboid);
        let load = dynamic(&mut world, at(1.0, 0.5, 0.0), vec3(1.0, 1.0, 6.0), mass);
        for z in [-1.5, 1.5, -0.5, 0.5] {
            let wish = CharacterInput { velocity: Vec3::X, ..CharacterInput::default() };
            world.spawn((at(0.0, 0.0, z), Character::default(), wish));
        }
        for _ in 0..90 {
            run(&mut world, 1);
            assert!(speed(&world, load).x < 1.25, "{mass} kg at {}", speed(&world, load));
        }
        assert!(position(&world, load).x > 2.0, "{mass} kg at {}", position(&world, load));
    }
}

#[test]
fn chr_13_its_weight_tips_a_seesaw() {
    let mut world = ground(Made::Cuboid);
    between(&mut world, Made::Cuboid, [-0.1, 0.0, -1.0], [0.1, 0.4, 1.0]);
    let board = dynamic(&mut world, at(0.0, 0.45, 0.0), vec3(6.0, 0.1, 1.0), 30.0);
    run(&mut world, 60);
    let person = person(&mut world, 2.5, 0.5, 0.0);
    let way = walk(&mut world, person, Vec3::ZERO, 120);
    assert!(stays_grounded(&way) && way[119].1.ground().unwrap().entity == board);
    assert!((0.1..0.25).contains(&way[119].0.y), "{}", way[119].0);
    assert!(way[119].0.distance(way[90].0) < 2e-3);
}

#[test]
fn chr_13_it_stands_still_on_a_crate_of_any_mass() {
    for mass in [0.2, 1.0, 10.0, 500.0] {
        let mut world = ground(Made::Cuboid);
        dynamic(&mut world, at(0.0, 0.5, 0.0), Vec3::ONE, mass);
        let person = person(&mut world, 0.35, 1.5, 0.2);
        let way = walk(&mut world, person, Vec3::ZERO, 300);
        assert!(stays_grounded(&way[30..]), "{mass} kg");
        assert_near(way[299].0, vec3(0.35, 1.0, 0.2), 0.03);
        assert!(way[120..].iter().all(|(place, _)| place.distance(way[299].0) < 1e-3), "{mass} kg");
    }
}

#[test]
fn chr_14_a_light_body_bounces_off_it_and_a_heavy_one_shoves_it() {
    for (mass, is_shoved) in [(5.0, false), (1000.0, true)] {
        let mut world = ground(Made::Cuboid);
        let person = person(&mut world, 0.0, 0.0, 0.0);
        let body = Body { gravity_scale: 0.0, ..Body::DYNAMIC };
        let shape = Collider { mass, ..Collider::cuboid(vec3(1.0, 1.0, 3.0)) };
        let thrown =
            world.spawn((at(-2.0, 0.9, 0.0), body, shape, Velocity::linear(6.0 * Vec3::X)));
        let end = walk(&mut world, person, Vec3::ZERO, 60)[59].0;
        let (went_on, moved) = (speed(&world, thrown).x > 5.5, end.length() > 0.1);
        assert_eq!((went_on, moved), (is_shoved, is_shoved), "{mass} kg: {end}");
    }
}

#[test]
fn chr_15_characters_block_each_other_without_jitter() {
    let mut world = ground(Made::Cuboid);
    let [left, right] = [-1.0, 1.03].map(|x| person(&mut world, x, 0.0, 0.0));
    input(&mut world, right).velocity = -5.0 * Vec3::X;
    let way = walk(&mut world, left, 5.0 * Vec3::X, 60);
    assert!(way.is_sorted_by_key(|(place, _)| place.x + 0.0) && way[40].0 == way[59].0);
    assert!((position(&world, right).x - way[59].0.x - 0.6).abs() < 5e-3);
    assert!(touched(&world, left).contains(&right));
    input(&mut world, right).velocity.z = 1.0;
    assert!(walk(&mut world, left, 5.0 * Vec3::X, 60)[59].0.x > 2.0);
}

#[test]
fn chr_15_characters_that_start_in_one_place_part_and_a_crowd_does_not_overlap() {
    let mut world = ground(Made::Cuboid);
    let crowd = world.spawn_batch([Character::default(); 12]);
    let least_gap = |world: &World| {
        let pairs =
            crowd.iter().flat_map(|&a| crowd.iter().filter(move |&&b| a < b).map(move |&b| (a, b)));
        pairs
            .map(|(a, b)| position(world, a).distance(position(world, b)) - 0.6)
            .fold(9.0, f32::min)
    };
    run(&mut world, 60);
    assert!(least_gap(&world) > -0.01, "{}", least_gap(&world));
    for _ in 0..90 {
        for &one in &crowd {
            let to_goal = vec3(3.0, 0.0, 0.0) - position(&world, one);
            input(&mut world, one).velocity = 4.0 * to_goal.clamp_length_max(1.0);
        }
        run(&mut world, 1);
        assert!(least_gap(&world) > -0.02, "{}", least_gap(&world));
    }
    assert!(crowd.iter().all(|&one| position(&world, one).y.abs() < 2e-3));
    let distances: Vec<_> =
        crowd.iter().map(|&one| position(&world, one).distance(3.0 * Vec3::X)).collect();
    assert!(distances.iter().all(|&distance| distance < 2.6), "{distances:?}");
}

#[test]
fn chr_16_it_passes_through_triggers_and_other_layers_and_hears_of_the_triggers() {
    let mut world = ground(Made::Cuboid);
    let trigger =
        world.spawn((at(1.5, 1.0, 0.0), Collider { is_trigger: true, ..Collider::default() }));
    let glass = CollisionLayers::only(4);
    world.spawn((at(3.0, 1.0, 0.0), Collider { layers: glass, ..Collider::default() }));
    let person = person(&mut world, 0.0, 0.0, 0.0);
    world.get_mut::<Collider>(person).unwrap().collides_with = !glass;
    input(&mut world, person).velocity = 5.0 * Vec3::X;
    let heard: Vec<_> =
        listen(&mut world, person, 60).iter().map(|it| (it.other, it.began())).collect();
    assert_eq!(heard, [(trigger, true), (trigger, false)]);
    assert!(position(&world, person).x > 4.5);
}

#[test]
fn chr_17_a_written_position_teleports_it_and_flings_nothing() {
    let mut world = ground(Made::Cuboid);
    let load = dynamic(&mut world, at(0.8, 0.5, 0.0), Vec3::ONE, 5.0);
    let person = person(&mut world, 0.0, 0.0, 0.0);
    run(&mut world, 3);
    world.set(person, at(50.0, 0.0, 0.0)).unwrap();
    assert_near(walk(&mut world, person, Vec3::ZERO, 10)[9].0, 50.0 * Vec3::X, 1e-3);
    assert_near(position(&world, load), vec3(0.8, 0.5, 0.0), 0.01);

    world.set_enabled::<Character>(person, false).unwrap();
    assert_near(walk(&mut world, person, Vec3::X, 10)[9].0, 50.0 * Vec3::X, 1e-3);
}
