//! Bad values.

use dotwork_assets::Name;

use crate::support::*;

fn reports(world: &mut World, steps: usize) -> Vec<String> {
    world.set_error_policy(ErrorPolicy::Collect);
    run(world, steps);
    world.take_reports().iter().map(ToString::to_string).collect()
}

fn edit<T: Component<Kind: kind::Writable>>(world: &mut World, entity: Entity) -> &mut T {
    world.get_mut(entity).unwrap()
}

#[test]
fn phy_13_a_bad_value_is_reported_once_by_name_and_the_rest_goes_on() {
    let cases: [(&str, fn(&mut World, Entity)); 13] = [
        ("radius of `Collider.shape` is -1", |w, e| *edit(w, e) = Collider::sphere(-1.0)),
        ("Y size of `Collider.shape` is NaN", |w, e| {
            *edit(w, e) = Collider::cuboid(vec3(1.0, f32::NAN, 1.0))
        }),
        ("height of `Collider.shape` is 0", |w, e| *edit(w, e) = Collider::cylinder(1.0, 0.0)),
        ("`Collider.mass` is -2", |w, e| edit::<Collider>(w, e).mass = -2.0),
        ("`Collider.bounciness` is 3", |w, e| edit::<Collider>(w, e).bounciness = 3.0),
        ("`Body.linear_damping` is inf", |w, e| edit::<Body>(w, e).linear_damping = f32::INFINITY),
        ("`Velocity.linear` is [NaN", |w, e| edit::<Velocity>(w, e).linear.x = f32::NAN),
        ("`Impulse.angular` is [NaN", |w, e| edit::<Impulse>(w, e).angular.x = f32::NAN),
        ("its position is [NaN", |w, e| edit::<LocalTransform>(w, e).position.x = f32::NAN),
        ("is not a valid rotation", |w, e| {
            edit::<LocalTransform>(w, e).rotation = Quat::from_array([0.0; 4])
        }),
        ("is not finite", |w, e| edit::<LocalTransform>(w, e).scale = f32::NAN),
        ("needs a `LocalTransform`", |w, e| _ = w.remove::<LocalTransform>(e)),
        ("cannot have a `Parent`", |w, e| {
            let parent = w.spawn(at(0.0, 0.0, 0.0));
            w.add(e, Parent(parent)).unwrap();
        }),
    ];
    for (expected, spoil) in cases {
        let mut world = weightless();
        let bad = ball(&mut world, at(0.0, 0.0, 0.0), Vec3::ZERO);
        let good = ball(&mut world, at(0.0, 5.0, 0.0), 6.0 * Vec3::X);
        world.add(bad, Name::new("Odd one")).unwrap();
        run(&mut world, 1);
        spoil(&mut world, bad);
        let mut said = reports(&mut world, 2);
        world.query::<&mut Collider>().for_each(|_| {});
        said.extend(reports(&mut world, 7));
        let [report] = &said[..] else { panic!("{expected}: {said:?}") };
        assert!(
            report.contains(expected) && report.contains(&format!("entity {bad} (\"Odd one\")")),
            "{report}"
        );
        assert_eq!(report.matches(" entity ").count(), 1, "{report}");
        assert_near(position(&world, good), vec3(1.0, 5.0, 0.0), 1e-4);

        world.remove::<Parent>(bad);
        let mended = (at(0.0, 0.0, 0.0), Body::DYNAMIC, Collider::default(), Velocity::default());
        world.add(bad, mended).unwrap();
        assert_eq!((reports(&mut world, 1), counts(&world)), (vec![], (2, 2)), "{expected}");
    }
}

#[test]
fn phy_13_a_loop_of_parents_bad_gravity_and_a_flood_of_faults_are_reported() {
    let mut world = world();
    let first = world.spawn(at(0.0, 0.0, 0.0));
    let second = world.spawn((at(0.0, 0.0, 0.0), Parent(first)));
    let third = world.spawn((at(0.0, 0.0, 0.0), Parent(second), Collider::default()));
    edit::<Parent>(&mut world, second).0 = third;
    // A cast comes before the step that breaks the loop.
    assert_eq!(height_at(&world, 0.0, 0.0), None);
    assert!(reports(&mut world, 1)[0].contains("its own ancestor"));
    assert_eq!(counts(&world), (0, 1));

    let mut world = self::world();
    world.spawn(Gravity(Vec3::NAN));
    world.spawn_batch([(at(0.0, 0.0, 0.0), Collider::sphere(0.0)); 500]);
    let report = &reports(&mut world, 1)[0];
    assert!(report.contains("`Gravity` is [NaN") && report.contains("and 491 more"), "{report}");
}

#[test]
fn phy_13_extreme_values_that_are_accepted_leave_every_number_finite() {
    let extremes = [0.0, 1e-38, 1e-9, 1e-3, 1.0, 1e5, 1e9];
    for seed in 0..40 {
        let (mut world, mut random) = (world(), Random::new(seed, 0, 0));
        floor(&mut world);
        for _ in 0..6 {
            let direction = random.unit_vector() * 0.99;
            let mut pick = || extremes[random.range(0..extremes.len())];
            let size = vec3(pick(), pick(), pick()).clamp(Vec3::splat(1e-9), Vec3::splat(1e5));
            let shapes = [
                Collider::cuboid(size),
                Collider::sphere(size.x),
                Collider::capsule(size.x, size.y),
                Collider::cylinder(size.x, size.y),
            ];
            let collider = Collider { mass: pick(), friction: pick(), ..shapes[seed as usize % 4] };
            let velocity = Velocity { linear: direction * pick(), angular: direction * pick() };
            let impulse = Impulse { linear: direction * pick(), angular: direction * pick() };
            let place = LocalTransform::from_position(direction * pick());
            world.spawn((
                place,
                Body { is_bullet: pick() > 1.0, ..Body::DYNAMIC },
                collider,
                velocity,
                impulse,
            ));
        }
        reports(&mut world, 4);
        for (place, velocity) in world.query::<(&LocalTransform, &Velocity)>() {
            let is_finite = (place.position + velocity.linear + velocity.angular).is_finite();
            assert!(is_finite && place.rotation.is_finite(), "seed {seed}");
        }
    }
}

#[test]
fn phy_13_a_second_gravity_is_reported_and_stops_nothing() {
    let mut world = weightless();
    world.spawn(Gravity(Vec3::X));
    let ball = ball(&mut world, at(0.0, 0.0, 0.0), 60.0 * Vec3::Y);
    assert!(reports(&mut world, 1)[0].contains("another entity has `Gravity` too"));
    assert_near(position(&world, ball), Vec3::Y, 1e-4);
}
