//! Casts, overlaps and nearest points, with every shape against every other.

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use dotwork_jobs::{JobList, Pool};
use dotwork_math::{UVec2, Vec2};
use dotwork_terrain::Terrain;

use crate::support::*;

const BOX: ColliderShape = ColliderShape::Cuboid { size: vec3(2.0, 0.4, 0.6) };
const CAPSULE: ColliderShape = ColliderShape::Capsule { radius: 0.3, height: 2.0 };
const CYLINDER: ColliderShape = ColliderShape::Cylinder { radius: 0.4, height: 1.0 };
const CONE: ColliderShape = ColliderShape::Cone { radius: 0.6, height: 1.2 };
const BALL: ColliderShape = ColliderShape::Sphere { radius: 0.5 };

fn wedge() -> ConvexHull {
    ConvexHull::new(&[-0.7 * Vec3::Y, Vec3::X, Vec3::Z, vec3(-0.5, 0.2, -0.5)]).unwrap()
}

#[test]
fn cst_01_any_shape_comes_to_rest_on_a_floor_of_any_size_as_it_is_turned() {
    for (made, size) in ALL_FORMS.into_iter().flat_map(|made| [(made, 20.0), (made, 2000.0)]) {
        let mut world = world();
        let floor = block(&mut world, made, at(0.0, -10.0, 0.0), vec3(size, 20.0, size));
        let (physics, start) = (physics(&world), vec3(1.3, 5.0, 2.1));
        let check = |hit: Option<CastHit>, depth: f32| {
            let hit = hit.filter(|hit| hit.entity == floor).unwrap();
            let is_right = (hit.distance - (5.0 - depth)).abs() < 1e-3 && hit.point.y.abs() < 1e-3;
            assert!(
                is_right && hit.normal.distance(Vec3::Y) < 2e-3,
                "{made:?} {size} {depth}: {hit:?}"
            );
        };
        for (shape, upright, lying) in [
            (BOX, 0.2, 1.0),
            (CAPSULE, 1.0, 0.3),
            (CYLINDER, 0.5, 0.4),
            (CONE, 0.6, 0.6),
            (BALL, 0.5, 0.5),
        ] {
            let cast = Cast::shape(start, -Vec3::Y, shape);
            check(physics.cast(cast), upright);
            check(physics.cast(cast.rotated(Quat::from_rotation_z(FRAC_PI_2))), lying);
            assert_eq!(physics.cast(cast.within(4.99 - upright)), None);
        }
        check(physics.cast(Cast::shape(start, -Vec3::Y, &wedge())), 0.7);
        check(physics.cast(Cast::ray(start, -Vec3::Y)), 0.0);
    }
}

/// A floor, a tilted terrain, and shapes of all kinds above them.
fn scattered(seed: u64, made: Made) -> Physics {
    let (mut world, mut random) = (world(), Random::new(seed, 0, 0));
    block(&mut world, made, at(0.0, -6.0, 0.0), vec3(500.0, 1.0, 500.0));
    let hills = Terrain::from_fn(UVec2::splat(17), Vec2::splat(24.0), |_| random.f32()).unwrap();
    let place =
        LocalTransform { rotation: Quat::from_euler(vec3(0.1, 0.7, 0.0)), ..at(0.0, -4.5, 0.0) };
    world.spawn((place, Collider::new(ColliderShape::HeightField), hills));
    for index in 0..24 {
        let position = random.range(Vec3::splat(-5.0)..Vec3::splat(5.0));
        let place =
            LocalTransform { position, rotation: random.rotation(), scale: random.range(0.5..2.0) };
        match [BALL, CAPSULE, CYLINDER, CONE].get(index % 7) {
            Some(&shape) => world.spawn((place, Collider::new(shape))),
            None => {
                block(&mut world, made, place, random.range(Vec3::splat(0.1)..Vec3::splat(2.0)))
            }
        };
        // Some have been through a step, and some have not.
        if index == 12 {
            run(&mut world, 1);
        }
    }
    physics(&world)
}

/// Compares a cast with overlaps and nearest points along its way.
fn check_cast(
    physics: &Physics,
    shape: impl QueryShape + Copy,
    random: &mut Random,
) -> Result<usize, String> {
    let (origin, rotation) = (9.0 * random.unit_vector().abs(), random.rotation());
    let direction = (4.0 * random.in_sphere() - origin).normalize();
    let cast = Cast::shape(origin, direction, shape).rotated(rotation).within(25.0);
    let hits = physics.cast_all(cast);
    let touched_at = |center| physics.overlap(Overlap::shape(center, shape).rotated(rotation));
    if physics.cast(cast) != hits.first().copied() || !hits.is_sorted_by_key(|hit| hit.distance) {
        return Err(format!("the order of {hits:?} is wrong"));
    }
    for hit in hits.iter().filter(|hit| hit.distance > 0.0) {
        let touches = |offset: f32| {
            let center = origin + hit.distance * direction + offset * hit.normal;
            touched_at(center).iter().any(|found| found.collider == hit.collider)
        };
        let is_on_it = physics
            .overlap(Overlap::sphere(hit.point, 0.005))
            .iter()
            .any(|it| it.collider == hit.collider);
        if touches(0.005) || !touches(-0.005) || !is_on_it || hit.normal.dot(direction) > 0.01 {
            return Err(format!(
                "{hit:?} is no touch: {} {} {is_on_it}",
                touches(0.005),
                touches(-0.005)
            ));
        }
    }
    for distance in (0..25).map(|metres| metres as f32) {
        for found in touched_at(origin + distance * direction) {
            if !hits
                .iter()
                .any(|hit| hit.collider == found.collider && hit.distance < distance + 0.02)
            {
                return Err(format!("{found:?} at {distance} is missing from {hits:?}"));
            }
        }
    }
    Ok(hits.len())
}

pub fn cross_check(seeds: Range<u64>) -> (usize, Vec<String>) {
    let (mut hits, mut faults, wedge) = (0, Vec::new(), wedge());
    for seed in seeds {
        let physics = scattered(seed, ALL_FORMS[seed as usize % 3]);
        for index in 0..50 {
            let random = &mut Random::new(seed, index as u64, 1);
            let checked = match [BALL, CAPSULE, BOX, CYLINDER, CONE].get(index % 6) {
                Some(shape) => check_cast(&physics, shape, random),
                None => check_cast(&physics, &wedge, random),
            };
            match checked {
                Ok(count) => hits += count,
                Err(why) => faults.push(format!("seed {seed}, shape {}: {why}", index % 6)),
            }
        }
    }
    (hits, faults)
}

#[test]
fn cst_02_casts_agree_with_overlaps_and_list_each_collider_in_order() {
    let (hits, faults) = cross_check(0..3);
    assert!(hits > 300 && faults.is_empty(), "{hits} hits: {faults:#?}");
}

#[test]
fn cst_02_a_tie_goes_to_the_lower_collider_and_a_start_inside_is_at_zero() {
    let mut world = world();
    let twins = world.spawn_batch([(at(3.0, 0.0, 0.0), Collider::default()); 9]);
    run(&mut world, 1);
    let (physics, ray) = (physics(&world), Cast::ray(Vec3::ZERO, Vec3::X));
    assert!(physics.cast_all(ray).iter().map(|hit| hit.collider).eq(twins.iter().copied()));
    assert_eq!(physics.cast(ray.within(2.5)).unwrap().collider, twins[0]);
    assert_eq!(physics.cast(ray.ignoring(twins[0])).unwrap().collider, twins[1]);
    assert_eq!(physics.nearest(NearestPoint::to(Vec3::ZERO)).unwrap().collider, twins[0]);
    for shape in [BOX, CAPSULE, CYLINDER, BALL] {
        let hit =
            physics.cast(Cast::shape(vec3(2.7, 0.1, 0.0), -Vec3::X, shape).within(0.0)).unwrap();
        assert!(hit.distance == 0.0 && hit.normal.is_normalized(), "{hit:?}");
    }
}

#[test]
fn cst_03_an_overlap_lists_colliders_with_their_bodies() {
    let mut world = weightless();
    let trigger =
        world.spawn((at(0.0, 0.0, 0.0), Collider { is_trigger: true, ..Collider::default() }));
    let body = world.spawn((at(1.4, 0.0, 0.0), Body::KINEMATIC, Collider::default()));
    let limb = world.spawn((at(-2.8, 0.0, 0.0), Parent(body), Collider::default()));
    let (physics, bar) = (physics(&world), Overlap::shape(Vec3::ZERO, BOX));
    let found = |overlap| {
        physics.overlap(overlap).iter().map(|it| (it.entity, it.collider)).collect::<Vec<_>>()
    };
    assert_eq!(found(bar), [(body, body), (body, limb)]);
    assert_eq!(found(bar.ignoring(body).with_triggers()), [(trigger, trigger)]);
    assert_eq!(found(bar.rotated(Quat::from_rotation_y(FRAC_PI_2))), []);
    assert_eq!(found(bar.layers(CollisionLayers::only(1))), []);
    assert_eq!(found(Overlap::sphere(Vec3::X, 0.0)), [(body, body)]);
}

#[test]
fn cst_04_the_nearest_point_is_where_no_ray_finds_a_nearer_one() {
    for (seed, made) in (0..).zip(ALL_FORMS) {
        let (physics, mut random) = (scattered(seed, made), Random::new(seed, 1, 1));
        for _ in 0..40 {
            let from = random.range(Vec3::splat(-9.0)..Vec3::splat(30.0)) * random.f32();
            let found = physics.nearest(NearestPoint::to(from)).unwrap();
            assert!((found.point.distance(from) - found.distance).abs() < 1e-3);
            let mut rays =
                (0..30).filter_map(|_| physics.cast(Cast::ray(from, random.unit_vector())));
            assert!(rays.all(|hit| hit.distance >= found.distance - 1e-3), "{found:?}");
            if found.distance > 0.1 {
                let towards = physics.cast(Cast::sphere(from, found.point - from, 0.01)).unwrap();
                assert!((towards.distance + 0.01 - found.distance).abs() < 2e-3, "{found:?}");
                let ray = physics
                    .cast(Cast::ray(from, found.point - from))
                    .filter(|hit| hit.distance < found.distance + 0.01);
                assert!(ray.is_none_or(|hit| hit.normal.dot(found.point - from) < 0.0), "{ray:?}");
                assert_eq!(
                    physics.nearest(NearestPoint::to(from).within(0.99 * found.distance)),
                    None
                );
            }
        }
    }
}

#[test]
fn cst_05_a_batch_gives_the_answers_of_single_calls_in_order() {
    let (physics, mut random) = (scattered(1, Made::Mesh), Random::new(1, 2, 3));
    let casts: JobList<_> =
        (0..500).map(|_| Cast::sphere(Vec3::ZERO, random.unit_vector(), 0.1)).collect();
    let expected: Vec<_> = casts.get().iter().map(|&cast| physics.cast_all(cast)).collect();
    for threads in [1, 3] {
        assert_eq!(physics.batch(&Pool::new(threads), &casts, Physics::cast_all).get(), expected);
    }
}

#[test]
fn cst_06_bad_input_finds_nothing_and_extreme_input_does_not_panic() {
    let physics = scattered(2, Made::Mesh);
    let finds = |shape, center, rotation| {
        let cast = Cast::shape(center, -Vec3::Y, shape).rotated(rotation);
        let overlap = Overlap::shape(center, shape).rotated(rotation);
        physics.cast(cast).is_some()
            || !physics.cast_all(cast).is_empty()
            || !physics.overlap(overlap).is_empty()
    };
    let shapes = |size: f32| {
        [
            ColliderShape::Sphere { radius: size },
            ColliderShape::Cuboid { size: vec3(1.0, size, 1.0) },
            ColliderShape::Capsule { radius: 1.0, height: size },
            ColliderShape::Cylinder { radius: size, height: 1.0 },
        ]
    };
    for bad in [f32::NAN, -1e10, f32::INFINITY] {
        assert!(shapes(bad).into_iter().all(|shape| !finds(shape, Vec3::ZERO, Quat::IDENTITY)));
        assert!(!finds(BOX, Vec3::splat(bad), Quat::IDENTITY));
        assert_eq!(physics.nearest(NearestPoint::to(Vec3::splat(bad))), None);
    }
    for rotation in [[0.0; 4], [f32::NAN; 4]].map(Quat::from_array) {
        assert!(shapes(1.0).into_iter().all(|shape| !finds(shape, Vec3::ZERO, rotation)));
    }
    assert!(!finds(ColliderShape::Hull, Vec3::ZERO, Quat::IDENTITY));
    assert_eq!(physics.nearest(NearestPoint::to(Vec3::ZERO).within(f32::NAN)), None);
    assert!(ConvexHull::new(&[Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z]).is_err());
    for (size, height) in [(1e-30, 9.0), (1e6, 0.0), (1.0, 1e9), (1e6, 1e9)] {
        assert!(
            shapes(size).into_iter().all(|shape| finds(shape, height * Vec3::Y, Quat::IDENTITY)),
            "{size} {height}"
        );
    }
}
