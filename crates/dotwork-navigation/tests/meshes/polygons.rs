//! Meshes that are made of given polygons.

use dotwork_math::{Vec3, Vec3Swizzles, vec2, vec3};
use dotwork_navigation::{AgentSize, NavArea, NavEdge, NavMesh};

const STRIP: [Vec3; 6] = [
    vec3(0.0, 0.0, 0.0),
    vec3(2.0, 0.0, 0.0),
    vec3(4.0, 1.0, 0.0),
    vec3(0.0, 0.0, 2.0),
    vec3(2.0, 0.0, 2.0),
    vec3(4.0, 3.0, 2.0),
];

pub fn strip() -> NavMesh {
    NavMesh::from_polygons(AgentSize::PERSON, &STRIP, &[[0, 1, 4, 3], [1, 4, 5, 2]]).unwrap()
}

#[test]
fn nav_01_given_polygons_face_up_know_their_neighbours_and_pass_through_their_corners() {
    let mesh = strip();
    for (index, polygon) in (0..).zip(mesh.polygons()) {
        let [a, b, c] = [0, 1, 2].map(|at| polygon.corners()[at]);
        assert!((b - a).cross(c - a).y > 0.0);
        let closed: Vec<_> = polygon.edges().filter(|edge| edge.2 != NavEdge::Open).collect();
        assert!(matches!(closed[..], [(_, _, NavEdge::Polygon(other))] if other == 1 - index));
        for corner in polygon.corners() {
            assert!((polygon.height_at(corner.xz()) - corner.y).abs() < 1e-5);
        }
    }
    assert_eq!(mesh.polygon(0).height_range(), (0.0, 0.0));
    assert_eq!(mesh.polygon(1).height_at(vec2(4.0, 1.0)), 2.0);

    let mud = NavArea::new(3, 5.0);
    let moved = mesh.with_areas(|_| mud).unwrap().translated(vec3(10.0, 1.0, 0.0)).unwrap();
    assert_eq!(moved.polygon(0).area(), mud);
    assert_eq!(moved.polygon(0).height_at(vec2(11.0, 1.0)), 1.0);
    assert_eq!(moved.bounds().max, vec3(14.0, 4.0, 2.0));
}

#[test]
fn nav_02_bad_polygons_are_refused_with_the_reason() {
    let refusal = |size, points: &[Vec3], polygon: &[u32]| {
        NavMesh::from_polygons(size, points, &[polygon]).unwrap_err().to_string()
    };
    let person = AgentSize::PERSON;
    let dart = [Vec3::ZERO, vec3(4.0, 0.0, 0.0), vec3(1.0, 0.0, 1.0), vec3(0.0, 0.0, 4.0)];
    for (message, expected) in [
        (refusal(person, &STRIP, &[0, 1]), "2 corners"),
        (refusal(person, &STRIP, &[0, 1, 9]), "uses point 9"),
        (refusal(person, &STRIP, &[0, 1, 2]), "no area"),
        (refusal(person, &STRIP, &[0, 1, 4, 4]), "at one place"),
        (refusal(person, &dart, &[0, 1, 2, 3]), "not convex"),
        (refusal(person, &[Vec3::X, Vec3::Z, Vec3::NAN], &[0, 1, 2]), "point 2"),
        (refusal(AgentSize::new(-1.0, 2.0), &STRIP, &[0, 1, 4]), "`radius`"),
        (strip().with_areas(|_| NavArea::new(0, 0.5)).unwrap_err().to_string(), "`cost`"),
    ] {
        assert!(message.contains(expected), "{message}");
    }
}
