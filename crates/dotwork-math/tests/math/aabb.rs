//! Bounding boxes.

use dotwork_math::{Aabb, Affine3, Vec3, compose_affine, vec3};

use crate::support::{cases, point};

const UNIT: Aabb = Aabb::new(Vec3::ZERO, Vec3::ONE);

#[test]
fn faces_count_as_inside_on_every_axis() {
    let shifted = |by: Vec3| Aabb::new(UNIT.min + by, UNIT.max + by);
    for way in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        assert!(UNIT.contains(UNIT.center() + way * 0.5));
        assert!(!UNIT.contains(UNIT.center() + way * 0.501));
        assert!(UNIT.intersects(shifted(way)));
        assert!(!UNIT.intersects(shifted(way * 1.001)));
    }
    assert!(!UNIT.contains(Vec3::NAN));
}

#[test]
fn center_and_half_extents_come_back() {
    let bounds = Aabb::from_center_half_extents(vec3(1.0, 2.0, 3.0), vec3(4.0, 0.0, 1.0));
    assert_eq!(bounds, Aabb::new(vec3(-3.0, 2.0, 2.0), vec3(5.0, 2.0, 4.0)));
    assert_eq!(bounds.center(), vec3(1.0, 2.0, 3.0));
    assert_eq!(bounds.half_extents(), vec3(4.0, 0.0, 1.0));
    assert!(!bounds.is_empty());
}

#[test]
fn a_union_is_the_box_of_all_the_points() {
    for mut random in cases() {
        let points = [(); 4].map(|()| point(&mut random));
        let [a, b, c, d] = points;
        let union = Aabb::from_points([a, b]).union(Aabb::from_points([c, d, Vec3::NAN]));
        assert_eq!(union, Aabb::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d)));
    }
}

#[test]
fn an_empty_box_holds_and_adds_nothing() {
    assert_eq!(Aabb::from_points([]), Aabb::default());
    let inside_out = Aabb::new(vec3(0.6, -5.0, -5.0), vec3(0.4, 5.0, 5.0));
    for empty in [Aabb::EMPTY, inside_out] {
        assert!(empty.is_empty() && !empty.contains(UNIT.center()));
        assert!(!empty.intersects(UNIT) && !UNIT.intersects(empty));
        assert_eq!([empty.union(UNIT), UNIT.union(empty)], [UNIT; 2]);
        assert_eq!(empty.distance_squared(Vec3::ZERO), f32::INFINITY);
        assert_eq!(empty.transformed(&Affine3::ZERO), Aabb::EMPTY);
    }
}

#[test]
fn distance_is_to_the_nearest_point() {
    assert_eq!(UNIT.distance_squared(UNIT.center()), 0.0);
    assert_eq!(UNIT.distance_squared(vec3(4.0, 0.5, -4.0)), 25.0);
}

#[test]
fn a_transformed_box_is_exactly_the_box_of_its_corners() {
    for mut random in cases() {
        let [a, b, translation, scale] = [(); 4].map(|()| point(&mut random));
        let matrix = compose_affine(translation, random.rotation(), scale);
        let corners = (0..8).map(|corner| {
            let end = |axis: usize| if (corner >> axis) & 1 == 0 { a[axis] } else { b[axis] };
            matrix.transform_point3(vec3(end(0), end(1), end(2)))
        });
        assert_eq!(Aabb::from_points([a, b]).transformed(&matrix), Aabb::from_points(corners));
    }
}
