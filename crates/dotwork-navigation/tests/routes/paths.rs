//! Paths that are found at once.

use crate::exact::{Lattice, Visibility};
use crate::level::Level;
use crate::support::*;

/// Compares paths on one level with the exact search, and counts the complete and the partial.
pub fn compare_paths(seed: u64, width: usize, obstacles: usize) -> [usize; 2] {
    let mut level = Level::new(seed, width, obstacles);
    let (mut world, mut exact, mut counts) = (level.world(), Visibility::new(&level), [0; 2]);
    step(&mut world);
    let start = level.point(|point| exact.is_free(point, point, 0.02));
    exact.search_from(&[start]);
    let goals: Vec<_> =
        (0..25).map(|_| level.point(|point| exact.is_free(point, point, 0.02))).collect();
    for &goal in &goals {
        let path = path(&world, level.to_world(start), level.to_world(goal));
        let points: Vec<_> =
            positions(&path).into_iter().map(|point| level.to_grid(point)).collect();
        let (end, case) = (points[points.len() - 1], format!("seed {seed}, to {goal}: {points:?}"));
        assert!(points[0].distance(start) < 2e-3, "{case}");
        assert!(points.windows(2).all(|leg| exact.is_free(leg[0], leg[1], -0.01)), "{case}");
        assert_about(path.cost(), path.length(), 0.01);
        let length = (path.status() == PathStatus::Complete).then(|| path.length());
        assert!(exact.agrees(goal, length), "{length:?} for {:?}, {case}", exact.distance(goal));
        if length.is_some() {
            counts[0] += 1;
        } else {
            assert_eq!(path.status(), PathStatus::Partial, "{case}");
            let circle =
                (0..16).map(|it| Vec2::from_angle(it as f32 * 0.39) * (end.distance(goal) - 0.02));
            let mut nearer =
                circle.chain([(end - goal).clamp_length_max(end.distance(goal) - 0.02)]);
            assert!(nearer.all(|offset| exact.agrees(goal + offset, None)), "{case}");
            counts[1] += 1;
        }
    }
    counts
}

#[test]
fn pth_10_paths_are_as_short_as_an_exact_search_finds() {
    let counts = (0..36).map(|seed| compare_paths(seed, 12, seed as usize % 5 * 2));
    let [complete, partial] = counts.fold([0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
    assert!(complete > 400 && partial > 50, "{complete} and {partial}");
}

/// In these levels an obstacle's corner lies within millimetres of an edge of the mesh.
#[test]
fn pth_10_slivers_hide_no_way() {
    for seed in [1398, 2397, 2496, 2624] {
        let (width, obstacles) = (8 + seed as usize % 11, seed as usize % 7 * 3);
        assert!(compare_paths(seed, width, obstacles)[0] > 0);
        assert!(crate::fields::compare_field(seed, width, obstacles) > 0);
    }
}

/// In this level a nearer point lies behind a gap that is too narrow for a mesh to keep.
#[test]
fn pth_11_a_gap_of_a_millimetre_leads_to_no_nearer_point() {
    assert!(compare_paths(2519, 8, 18)[1] > 0);
}

#[test]
fn pth_10_a_path_over_open_tiles_is_one_straight_line() {
    let mut world = world();
    for (x, z) in (0..20).flat_map(|x| (0..20).map(move |z| (x as f32, z as f32 * 8.0))) {
        world.spawn(floor(AgentSize::PERSON, 0.0, &[[x, z, x + 1.0, z + 8.0]]));
    }
    step(&mut world);
    for (from, to) in
        [(ground(0.3, 1.0), ground(19.1, 150.0)), (ground(0.0, 0.0), ground(20.0, 160.0))]
    {
        assert_eq!(positions(&path(&world, from, to)), [from, to]);
    }
}

#[test]
fn pth_11_an_unreachable_goal_gives_a_path_to_the_nearest_point() {
    let world = world_of(&[[0.0, 0.0, 4.0, 10.0], [4.0, 8.0, 9.0, 10.0], [6.0, 0.0, 12.0, 6.0]]);
    let found = path(&world, ground(1.0, 1.0), ground(8.0, 5.0));
    assert_eq!(found.status(), PathStatus::Partial);
    assert_eq!(positions(&found), [ground(1.0, 1.0), ground(4.0, 8.0), ground(8.0, 8.0)]);

    // A goal against a wall lies within the agents' radius of the mesh.
    let at_wall = path(&world, ground(1.0, 1.0), vec3(-0.4, 1.0, 5.0));
    assert_eq!((at_wall.status(), at_wall.end()), (PathStatus::Complete, Some(ground(0.0, 5.0))));
    assert_eq!(path(&world, ground(1.0, 1.0), vec3(1.0, 9.0, 5.0)).status(), PathStatus::Partial);
    assert_eq!(path(&world, ground(1.0, 1.0), Vec3::NAN).status(), PathStatus::None);
    assert_eq!(path(&crate::support::world(), Vec3::ZERO, Vec3::X).status(), PathStatus::None);
}

/// Compares paths and a field on a level with mud, and gives the greatest excess cost, in metres.
pub fn compare_costs(seed: u64, width: usize) -> f32 {
    let mut level = Level::new(seed, width, 0).with_mud();
    let (mut world, solid, mut worst) = (level.world(), Visibility::new(&level), 0.0_f32);
    let goal = level.point(|point| solid.is_free(point, point, 0.02));
    let field =
        world.spawn((FlowField::default(), LocalTransform::from_position(level.to_world(goal))));
    step(&mut world);
    let lattice = Lattice::new(&level, goal);
    for _ in 0..15 {
        let start = level.point(|point| solid.is_free(point, point, 0.02));
        let path = path(&world, level.to_world(start), level.to_world(goal));
        let way = sample(&world, field, level.to_world(start)).unwrap();
        let least = lattice.cost(start);
        assert_eq!(
            (path.status() == PathStatus::Complete, way.is_reachable),
            (least.is_some(), least.is_some())
        );
        let points: Vec<_> =
            positions(&path).into_iter().map(|point| level.to_grid(point)).collect();
        let real: f32 = points.windows(2).map(|leg| lattice.cost_of_line(leg[0], leg[1])).sum();
        // From a start on a border, a path may pay the dearer side's cost for its first half metre.
        assert!((real * 0.98 - 0.05..real * 1.02 + 2.5).contains(&path.cost()), "{path:?}");
        for (cost, least) in [path.cost(), way.distance].into_iter().zip(least.into_iter().cycle())
        {
            assert!(cost > least * 0.98 - 0.5, "seed {seed}: {cost} for {least}");
            worst = worst.max(cost - least * 1.02);
        }
    }
    worst
}

#[test]
fn pth_12_with_area_costs_paths_and_fields_are_nearly_the_cheapest() {
    for seed in 0..12 {
        let excess = compare_costs(seed, 10);
        assert!(excess < 2.0, "seed {seed}: {excess}");
    }
}

#[test]
fn pth_12_a_filter_excludes_areas_and_multiplies_their_costs() {
    let mesh = floor(
        POINT,
        0.0,
        &[[0.0, 0.0, 4.0, 9.0], [4.0, 0.0, 6.0, 5.0], [4.0, 5.0, 6.0, 9.0], [6.0, 0.0, 10.0, 9.0]],
    );
    let mut world = world();
    world.spawn(
        mesh.with_areas(
            |polygon| if polygon == 1 { NavArea::new(7, 1.5) } else { NavArea::GROUND },
        )
        .unwrap(),
    );
    step(&mut world);
    let find = |to, filter| {
        navigation(&world).find_path(&PathRequest::new(ground(1.0, 1.0), to).with_filter(filter))
    };
    let (any, goal) = (NavFilter::default(), ground(9.0, 1.0));

    assert_eq!((find(goal, any).cost(), find(goal, any.with_cost(7, 2)).cost()), (9.0, 12.0));
    let round = [ground(1.0, 1.0), ground(4.0, 5.0), ground(6.0, 5.0), goal];
    assert_eq!(positions(&find(goal, any.with_cost(7, 3))), round);
    assert_eq!(positions(&find(goal, any.excluding(NavAreas::of(7)))), round);
    let into = find(ground(4.8, 1.0), any.excluding(NavAreas::of(7)));
    assert_eq!((into.status(), into.end()), (PathStatus::Partial, Some(ground(4.0, 1.0))));
    assert_eq!(find(goal, any.excluding([0, 7].into_iter().collect())).status(), PathStatus::None);
}
