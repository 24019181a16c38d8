//! Flow fields.

use crate::exact::Visibility;
use crate::level::Level;
use crate::support::*;

/// Walks where a field leads, and gives the distance that it took.
fn follow(flow: Flow, from: Vec3) -> f32 {
    let (mut point, mut walked) = (flow.graph().nearest(from, 0.1).unwrap(), 0.0);
    for _ in 0..2000 {
        let way = flow.sample(point).unwrap();
        if way.is_last && way.distance < 0.2 {
            return walked + way.distance;
        }
        let next = flow.graph().move_along(point, way.direction * 0.2).unwrap();
        (walked, point) = (walked + next.position().distance(point.position()), next);
    }
    panic!("the walk from {from} is stuck at {point:?}: {:?}", flow.sample(point));
}

/// Compares a field on one level with the exact search, and counts the points that reach a goal.
pub fn compare_field(seed: u64, width: usize, obstacles: usize) -> usize {
    let mut level = Level::new(seed, width, obstacles);
    let (mut world, mut exact, mut count) = (level.world(), Visibility::new(&level), 0);
    let goals: Vec<_> =
        (0..=seed % 2 * 2).map(|_| level.point(|it| exact.is_free(it, it, 0.02))).collect();
    let entities = world
        .spawn_batch(goals.iter().map(|&goal| LocalTransform::from_position(level.to_world(goal))));
    let field = world.spawn(FlowField::to(entities));
    step(&mut world);
    exact.search_from(&goals);
    for index in 0..60 {
        let point = level.point(|point| exact.is_free(point, point, 0.02));
        let way = sample(&world, field, level.to_world(point)).unwrap();
        let case = format!("seed {seed}, at {point}: {way:?}");
        assert!(exact.is_free(point, level.to_grid(way.corner), -0.01), "{case}");
        let length = way.is_reachable.then_some(way.distance);
        assert!(exact.agrees(point, length), "not {:?}, {case}", exact.distance(point));
        count += usize::from(way.is_reachable);
        if index % 10 == 0 {
            let walked = follow(navigation(&world).field(field).unwrap(), level.to_world(point));
            assert!(walked < way.distance * 1.05 + 0.5, "{walked}, {case}");
        }
    }
    count
}

#[test]
fn pth_16_a_field_gives_the_shortest_way_to_the_nearest_goal() {
    let reached: usize =
        (100..130).map(|seed| compare_field(seed, 12, seed as usize % 5 * 2)).sum();
    assert!((1000..1750).contains(&reached), "{reached}");
}

/// In this level a walk along an obstacle's side passes a millimetre inside its corner.
#[test]
fn pth_03_a_move_that_clips_a_corner_is_not_stuck_there() {
    assert!(compare_field(514, 16, 9) > 0);
}

#[test]
fn pth_16_a_field_leads_straight_over_open_ground_and_names_each_corner() {
    let mut world = world();
    for (x, z) in (0..12).flat_map(|x| (0..12).map(move |z| (x as f32, z as f32))) {
        world.spawn(floor(POINT, 0.0, &[[x, z, x + 1.0, z + 1.0]]));
    }
    world.spawn(floor(POINT, 0.0, &[[10.0, -9.0, 12.0, 0.0]]));
    let field = world.spawn((FlowField::default(), at(2.3, 0.0, 3.0)));
    step(&mut world);
    for point in (0..48).map(|it| ground(11.5, it as f32 * 0.25)) {
        let way = sample(&world, field, point).unwrap();
        assert!(
            way.is_last
                && way.direction.distance((ground(2.3, 3.0) - point).xz().normalize()) < 1e-6
        );
    }
    // It heads towards +Z, and then towards -X, which is on its right.
    let way = sample(&world, field, ground(11.0, -8.0)).unwrap();
    assert_eq!(
        (way.corner, way.turn, way.is_last, way.end),
        (ground(10.0, 0.0), -1.0, false, ground(2.3, 3.0))
    );
    assert!(sample(&world, field, ground(10.0, 0.0)).unwrap().is_last);
}

#[test]
fn pth_17_where_no_goal_can_be_reached_a_field_leads_to_the_nearest_point() {
    let mut world =
        world_of(&[[0.0, 0.0, 4.0, 10.0], [4.0, 8.0, 9.0, 10.0], [6.0, 0.0, 12.0, 6.0]]);
    let goal = world.spawn(at(8.0, 0.0, 5.0));
    let [field, short] =
        [1000.0, 3.0].map(|reach| world.spawn(FlowField::to([goal]).with_reach(reach)));
    step(&mut world);
    let way = sample(&world, field, ground(1.0, 4.0)).unwrap();
    assert_eq!(
        (way.is_reachable, way.corner, way.end, way.distance),
        (false, ground(4.0, 8.0), ground(8.0, 8.0), 9.0)
    );
    assert!(sample(&world, short, ground(8.0, 2.5)).unwrap().is_reachable);
    assert_eq!(
        (sample(&world, short, ground(8.0, 1.5)), sample(&world, field, ground(50.0, 0.0))),
        (None, None)
    );

    world.set_active(goal, false).unwrap();
    step(&mut world);
    assert_eq!(sample(&world, field, ground(8.0, 2.5)), None);

    world.despawn(goal);
    world.set_enabled::<FlowField>(short, false).unwrap();
    step(&mut world);
    assert_eq!(sample(&world, field, ground(8.0, 2.5)), None);
    assert!(navigation(&world).field(short).is_none());
}

#[test]
fn pth_18_a_field_follows_a_moving_goal_and_changes_to_the_mesh() {
    let mut world = world_of(&[[0.0, 0.0, 20.0, 2.0], [18.0, 2.0, 20.0, 20.0]]);
    let field = world.spawn((FlowField::default(), at(1.0, 0.0, 1.0)));
    let (near, far) = (ground(15.0, 1.0), ground(18.0, 12.0));
    let exact = |x: f32| 10.0 + vec2(18.0 - x, 1.0).length();
    let mut lags = Vec::new();
    for x in (0..40).map(|step| 1.0 + 0.15 * step as f32) {
        world.set(field, at(x, 0.0, 1.0)).unwrap();
        step(&mut world);
        let way = sample(&world, field, near).unwrap();
        assert_eq!((way.end, way.distance), (ground(x, 1.0), 15.0 - x));
        lags.push(sample(&world, field, far).unwrap().distance - exact(x));
    }
    assert!(lags.iter().all(|&lag| lag <= 1.0) && lags[39] > 0.3, "{lags:?}");
    step(&mut world);
    assert_about(sample(&world, field, far).unwrap().distance, exact(6.85), 1e-4);

    let gate = world.spawn((at(19.0, 0.0, 6.0), NavObstacle::cuboid(vec3(4.0, 2.0, 1.0))));
    step(&mut world);
    assert!(!sample(&world, field, far).unwrap().is_reachable);
    world.despawn(gate);
    step(&mut world);
    assert!(sample(&world, field, far).unwrap().is_reachable);
}
