//! Requests for paths, their budget, and paths that go stale.

use crate::exact::Visibility;
use crate::level::Level;
use crate::support::*;

fn is_waiting(world: &World, entity: Entity) -> bool {
    world.is_enabled::<PathRequest>(entity).unwrap()
}

#[test]
fn pth_13_requests_are_served_oldest_first_and_none_starves() {
    let mut level = Level::new(1, 12, 3);
    let mut world = level.world();
    world.spawn(PathBudget(1000));
    let mut request = || {
        let [from, to] = [0; 2].map(|_| level.point(|_| true));
        PathRequest::new(level.to_world(from), level.to_world(to))
    };
    let idle = world.spawn(PathRequest::default());
    let askers = world.spawn_batch((0..60).map(|_| request()));
    let (mut served, mut steps) = (Vec::new(), 0);
    while served.len() < 120 {
        step(&mut world);
        steps += 1;
        let first = served.len() % 60;
        for &asker in askers[first..].iter().chain(&askers[..first]) {
            if !is_waiting(&world, asker) {
                let asked = world.get::<PathRequest>(asker).unwrap();
                assert_eq!(world.get::<Path>(asker).unwrap(), &navigation(&world).find_path(asked));
                served.push(asker);
                // Those that come first in the query ask again at once.
                world.set(asker, request()).unwrap();
                world.set_enabled::<PathRequest>(asker, true).unwrap();
            }
        }
    }
    assert!(steps > 10 && served[..60] == askers[..], "{steps} steps");
    assert!(askers[..50].iter().all(|asker| served[60..].contains(asker)));
    assert!(
        !is_waiting(&world, idle) && world.get::<Path>(idle).unwrap().status() == PathStatus::None
    );
}

#[test]
fn pth_14_the_budget_sets_the_pace_and_an_unreachable_goal_costs_little() {
    let steps = |budget, goal: Vec3| {
        let mut world = world();
        world.spawn_batch(Level::new(9, 24, 0).meshes());
        world.spawn_batch([
            floor(POINT, 0.0, &[[-20.0, 0.0, -10.0, 10.0]]),
            floor(POINT, 0.0, &[[-1.0, 0.0, 0.0, 48.0]]),
        ]);
        world.spawn(PathBudget(budget));
        let last = world.spawn_batch([PathRequest::new(ground(-0.5, 1.0), goal); 40])[39];
        let mut steps = std::iter::from_fn(|| is_waiting(&world, last).then(|| step(&mut world)));
        steps.by_ref().take(2000).count()
    };
    // A budget below the work of one path still makes progress.
    let (slow, quick) = (steps(200, ground(47.0, 47.0)), steps(2000, ground(47.0, 47.0)));
    assert!(slow > 40 && slow < 2000 && (slow / 10).abs_diff(quick) <= 2, "{slow} and {quick}");
    assert!(steps(2000, ground(-15.0, 5.0)) <= 3);
}

#[test]
fn pth_15_a_path_is_stale_once_it_is_blocked_or_could_get_further() {
    let mut world = world_of(&[[0.0, 0.0, 20.0, 10.0]]);
    let yard = world.spawn(floor(AgentSize::PERSON, 0.0, &[[0.0, 10.0, 20.0, 20.0]]));
    world.spawn(floor(
        AgentSize::PERSON,
        0.0,
        &[[25.0, 0.0, 30.0, 10.0], [25.0, 15.0, 30.0, 20.0]],
    ));
    let link = world.spawn(NavLink::new(ground(20.0, 5.0), ground(25.0, 5.0)));
    let goals = [ground(19.0, 1.0), ground(1.0, 19.0), ground(27.0, 5.0), ground(27.0, 17.0)];
    let askers = world.spawn_batch(goals.map(|goal| PathRequest::new(ground(1.0, 1.0), goal)));
    let stale = |world: &mut World| {
        step(world);
        let paths = askers.iter().map(|&asker| world.get::<Path>(asker).unwrap());
        let flags: Vec<_> = paths.clone().map(Path::is_stale).collect();
        assert_eq!(paths.map(|path| navigation(world).is_stale(path)).collect::<Vec<_>>(), flags);
        askers.iter().for_each(|&asker| world.set_enabled::<PathRequest>(asker, true).unwrap());
        step(world);
        flags
    };
    assert_eq!(stale(&mut world), [false; 4]);
    let crate_ = world.spawn((at(10.0, 0.0, 8.0), NavObstacle::default()));
    assert_eq!(stale(&mut world), [false; 4]);
    world.set(crate_, at(10.0, 0.0, 1.0)).unwrap();
    assert_eq!(stale(&mut world), [true, false, false, false]);
    world.spawn(NavLink::new(ground(27.0, 10.0), ground(27.0, 15.0)));
    assert_eq!(stale(&mut world), [false, false, false, true]);
    world.despawn(yard);
    assert_eq!(stale(&mut world), [false, true, false, false]);
    world.despawn(link);
    assert_eq!(stale(&mut world), [false, false, true, true]);
}

/// Adds obstacles under some paths, and counts those that went stale. None does without cause.
pub fn compare_staleness(seed: u64, width: usize, obstacles: usize) -> usize {
    let mut level = Level::new(seed, width, obstacles + 1);
    let added = level.obstacles().split_off(obstacles);
    let last = level.boxes.split_off(obstacles);
    let mut world = level.world();
    world.spawn(PathBudget(u32::MAX));
    for _ in 0..30 {
        let [from, to] = [0; 2].map(|_| level.point(|_| true));
        world.spawn(PathRequest::new(level.to_world(from), level.to_world(to)));
    }
    step(&mut world);
    world.spawn_batch(added);
    step(&mut world);
    (level.boxes, level.costs) = (last, vec![1; width * width]);
    let (only_new, navigation, mut count) =
        (Visibility::new(&level), navigation(&world).clone(), 0);
    for path in world.query::<&Path>().iter() {
        let points: Vec<_> =
            positions(path).into_iter().map(|point| level.to_grid(point)).collect();
        let is_free =
            |margin| points.windows(2).all(|leg| only_new.misses_blocks(leg[0], leg[1], margin));
        for is_stale in [path.is_stale(), navigation.is_stale(path)] {
            assert!(
                if is_stale { !is_free(0.02) } else { is_free(-0.02) },
                "seed {seed}, {is_stale}: {points:?}"
            );
        }
        count += usize::from(path.is_stale());
    }
    count
}

#[test]
fn pth_15_exactly_the_paths_that_a_new_obstacle_blocks_go_stale() {
    let stale: usize = (300..324).map(|seed| compare_staleness(seed, 12, 4)).sum();
    assert!((30..400).contains(&stale), "{stale}");
}
