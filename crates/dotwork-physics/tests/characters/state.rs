//! Bad values, threads, snapshots and saves.

use dotwork_assets::{ComponentTypes, Migrations, Name};
use dotwork_jobs::Pool;
use dotwork_saves::Save;

use crate::support::*;

#[test]
fn chr_19_a_bad_value_is_reported_once_by_name_and_the_others_walk_on() {
    let cases: [(&str, fn(&mut World, Entity)); 9] = [
        ("`Character.radius` is -1", |w, e| settings(w, e).radius = -1.0),
        ("`Character.height` is 0.2", |w, e| settings(w, e).height = 0.2),
        ("`Character.max_slope` is 2578", |w, e| settings(w, e).max_slope = 45.0),
        ("`Character.up` is 0", |w, e| settings(w, e).up = Vec3::ZERO),
        ("`Character.mass` is NaN", |w, e| settings(w, e).mass = f32::NAN),
        ("`CharacterInput.velocity` is NaN", |w, e| input(w, e).velocity.x = f32::NAN),
        ("`CharacterState.velocity` is inf", |w, e| {
            w.get_mut::<CharacterState>(e).unwrap().velocity.y = f32::INFINITY
        }),
        ("must be kinematic", |w, e| w.set(e, Body::FIXED).unwrap()),
        ("cannot have a `Velocity`", |w, e| _ = w.add(e, Velocity::default())),
    ];
    for (expected, spoil) in cases {
        let mut world = ground(Made::Cuboid);
        world.set_error_policy(ErrorPolicy::Collect);
        let [bad, good] = [0.0, 5.0].map(|z| person(&mut world, 0.0, 0.0, z));
        world.add(bad, Name::new("Odd one")).unwrap();
        input(&mut world, bad).velocity = Vec3::X;
        spoil(&mut world, bad);
        assert!(walk(&mut world, good, Vec3::X, 12)[11].0.x > 0.19);
        let said: Vec<_> = world.take_reports().iter().map(ToString::to_string).collect();
        let [report] = &said[..] else { panic!("{expected}: {said:?}") };
        assert!(
            report.contains(expected) && report.contains(&format!("{bad} (\"Odd one\")")),
            "{report}"
        );
        assert_eq!(position(&world, bad), Vec3::ZERO);

        world.add(bad, (Character::default(), Body::KINEMATIC)).unwrap();
        world.get_mut::<CharacterState>(bad).unwrap().velocity = Vec3::ZERO;
        world.remove::<Velocity>(bad);
        assert!(
            walk(&mut world, bad, Vec3::X, 12)[11].0.x > 0.15 && world.take_reports().is_empty()
        );
    }
}

/// Instances of a prefab that crowd round some crates and a turning platform.
fn throng(threads: usize) -> World {
    fn head_for_the_middle(
        time: Time,
        mut all: Query<(Entity, &LocalTransform, &mut CharacterInput)>,
    ) {
        all.schedule_parallel(move |(entity, place, input)| {
            let mut random = Random::new(1, entity, time.tick());
            let velocity = -4.0 * place.position.normalize_or_zero();
            *input =
                CharacterInput { velocity, jump: random.chance(0.01), crouch: random.chance(0.02) };
        });
    }

    let mut world = ground(Made::Cuboid);
    world.set_pool(Pool::new(threads));
    world.add_system(head_for_the_middle.in_group(groups::FixedStep)).unwrap();
    let spin = Velocity { angular: Vec3::Y, ..Velocity::default() };
    world.spawn((at(0.0, 0.0, 0.0), Body::KINEMATIC, Collider::cylinder(5.0, 0.4), spin));
    let prefab = world.spawn((Prefab, Character::default()));
    for index in 0..300 {
        let place = at(1.3 * (index % 20) as f32 - 12.0, 0.5, 1.3 * (index / 20) as f32 - 9.0);
        if index % 9 == 0 {
            world.spawn((
                place,
                Body::DYNAMIC,
                Collider { mass: 9.0, ..Collider::cuboid(Vec3::splat(0.6)) },
            ));
        } else {
            let instance = world.instantiate(prefab).unwrap();
            world.set(instance, place).unwrap();
        }
    }
    world
}

#[test]
fn chr_20_it_has_the_same_bits_on_any_thread_count_and_after_a_restore_or_a_load() {
    let (mut straight, mut other) = (throng(1), throng(3));
    run(&mut straight, 28);
    run(&mut other, 22);
    let snapshot = other.snapshot().unwrap();
    let saved = Save::new(&mut other).unwrap().to_bytes().unwrap();
    run(&mut other, 2);
    other.restore(&snapshot).unwrap();
    run(&mut other, 6);
    assert_eq!(other.state_hash(), straight.state_hash());

    let mut loaded = throng(2);
    let types = ComponentTypes::new().with::<PhysicsComponents>();
    let types = types.with::<(Character, CharacterInput, CharacterState, Touches)>();
    Save::from_bytes(saved).unwrap().load_into(&mut loaded, &types, Migrations::new()).unwrap();
    run(&mut loaded, 6);
    assert_eq!(loaded.state_hash(), straight.state_hash());
}
