//! The joined surface, and what can be asked of it.

use crate::exact::Visibility;
use crate::level::Level;
use crate::support::*;

#[test]
fn pth_01_pieces_are_joined_where_their_edges_meet_as_they_come_and_go() {
    let mut world = world_of(&[[0.0, 0.0, 4.0, 4.0], [8.0, 0.0, 12.0, 4.0]]);
    let cross = |world: &mut World| {
        step(world);
        path(world, ground(1.0, 1.0), ground(11.0, 1.0))
    };
    let apart = navigation(&world).version();
    for (size, height, start) in [
        (AgentSize::PERSON, 1.5, 4.0),
        (AgentSize::PERSON, 0.0, 4.05),
        (AgentSize::new(0.6, 2.0), 0.0, 4.0),
    ] {
        let misfit = world.spawn(floor(size, height, &[[start, 3.0, 8.0, 9.0]]));
        assert_eq!(cross(&mut world).status(), PathStatus::Partial);
        world.despawn(misfit);
    }
    let plank = world.spawn(floor(AgentSize::PERSON, 0.3, &[[4.0, 3.0, 8.0, 9.0]]));
    let corners: Vec<_> = positions(&cross(&mut world)).into_iter().map(|it| it.xz()).collect();
    assert_eq!(corners, [vec2(1.0, 1.0), vec2(4.0, 3.0), vec2(8.0, 3.0), vec2(11.0, 1.0)]);
    assert_ne!(navigation(&world).version(), apart);

    world.set_active(plank, false).unwrap();
    assert_eq!(
        (cross(&mut world).status(), navigation(&world).version()),
        (PathStatus::Partial, apart)
    );
}

#[test]
fn pth_01_an_agent_gets_the_smallest_surface_that_fits_it() {
    let mut world = world();
    assert!(navigation(&world).graph(0.5, 2.0).is_none());
    let sizes = [AgentSize::new(0.3, 1.0), AgentSize::PERSON, AgentSize::new(2.0, 5.0)];
    world
        .spawn_batch(sizes.map(|size| floor(size, 0.0, &[[0.0, 0.0, 4.0, 4.0]])).into_iter().rev());
    step(&mut world);
    let chosen = [(0.0, 0.0), (0.3, 1.5), (0.5, 2.0), (0.6, 1.0), (9.0, 9.0)];
    let chosen =
        chosen.map(|(radius, height)| navigation(&world).graph(radius, height).unwrap().size());
    assert_eq!(chosen, [0, 1, 1, 2, 2].map(|index| sizes[index]));
}

#[test]
fn pth_02_a_bridge_and_the_road_under_it_stay_apart() {
    let mut world =
        world_of(&[[0.0, -10.0, 4.0, 10.0], [-10.0, 8.0, 0.0, 10.0], [-10.0, 0.0, -6.0, 8.0]]);
    let ramp = [ground(-6.0, 0.0), ground(-6.0, 2.0), vec3(-1.0, 3.0, 2.0), vec3(-1.0, 3.0, 0.0)];
    world.spawn(NavMesh::from_polygons(AgentSize::PERSON, &ramp, &[[0, 1, 2, 3]]).unwrap());
    world.spawn(floor(AgentSize::PERSON, 3.0, &[[-1.0, 0.0, 9.0, 2.0]]));
    step(&mut world);
    let graph = graph(&world);
    let [under, over] = [1.0, 2.5].map(|y| graph.nearest(vec3(2.0, y, 1.0), 5.0).unwrap());
    assert_eq!((under.position().y, over.position().y), (0.0, 3.0));
    assert_eq!(graph.nearest(vec3(-3.5, 1.8, 1.0), 0.1).unwrap().position(), vec3(-3.5, 1.5, 1.0));
    assert_eq!(graph.nearest(vec3(20.0, 0.0, 1.0), 5.0), None);

    assert_eq!((graph.ray(under, vec2(2.0, 9.0)), graph.ray(over, vec2(-9.0, 1.0))), (None, None));
    let hit = graph.ray(over, vec2(2.0, 9.0)).unwrap();
    assert_eq!(
        (hit.point.position(), hit.normal, hit.distance),
        (vec3(2.0, 3.0, 2.0), vec2(0.0, -1.0), 1.0)
    );
    assert_near(graph.move_along(over, vec2(-5.5, 0.0)).unwrap().position(), vec3(-3.5, 1.5, 1.0));
    let up =
        [under.position(), ground(0.0, 8.0), ground(-6.0, 8.0), ground(-6.0, 2.0), over.position()];
    assert_eq!(positions(&path(&world, under.position(), over.position())), up);
}

#[test]
fn pth_03_a_move_slides_along_walls_and_stops_in_corners() {
    let mesh = floor(AgentSize::PERSON, 0.0, &[[0.0, 0.0, 4.0, 4.0], [4.0, 0.0, 8.0, 4.0]]);
    let mut world = world();
    world.spawn(mesh.with_areas(|polygon| NavArea::new(polygon as u8, 1.0)).unwrap());
    step(&mut world);
    let (graph, start) = (graph(&world), NavPoint::new(ground(1.0, 1.0)));
    let moved = |graph: NavGraph, from, x, z| graph.move_along(from, vec2(x, z)).unwrap();
    assert_near(moved(graph, start, 5.0, -3.0).position(), ground(6.0, 0.0));
    assert_near(moved(graph, start, 50.0, -20.0).position(), ground(8.0, 0.0));
    assert_eq!(moved(graph, start, f32::NAN, 1.0).position(), start.position());

    let (dry, wet) = (graph.excluding(NavAreas::of(1)), moved(graph, start, 5.0, 0.0));
    assert_eq!(graph.area(wet).unwrap().id, 1);
    assert_near(moved(dry, start, 5.0, 1.0).position(), ground(4.0, 2.0));
    assert_near(moved(dry, wet, -4.0, 0.0).position(), ground(2.0, 1.0));
}

/// Compares moves, rays and walls on one level with its description, and counts the rays that hit.
pub fn compare_surface(seed: u64, width: usize, obstacles: usize) -> usize {
    let mut level = Level::new(seed, width, obstacles);
    let (mut world, exact, mut hits) = (level.world(), Visibility::new(&level), 0);
    step(&mut world);
    let graph = graph(&world);
    for _ in 0..20 {
        let [from, to] = [0; 2].map(|_| level.point(|point| exact.is_free(point, point, 0.02)));
        let mut point = graph.nearest(level.to_world(from), 0.001).unwrap();
        let hit = graph.ray(point, level.to_world(to).xz());
        let end = hit.map_or(to, |hit| level.to_grid(hit.point.position()));
        let case = format!("seed {seed}, from {from} to {to}: {hit:?}");
        assert!(
            exact.is_free(from, end, -0.01) && exact.is_free(end, end, 0.01) == hit.is_none(),
            "{case}"
        );
        hits += usize::from(hit.is_some());

        let mut nearest = f32::INFINITY;
        graph.walls(point, 1.5, |wall| {
            let (offset, along) = (point.position().xz() - wall.start, wall.end - wall.start);
            nearest = nearest
                .min(offset.distance(
                    along * (offset.dot(along) / along.length_squared()).clamp(0.0, 1.0),
                ));
        });
        // The description is tested with squares, and the walls with a circle.
        assert!(exact.is_free(from, from, f64::from(nearest.min(1.5)) * 0.7), "{nearest}, {case}");
        assert!(
            nearest > 1.5 || !exact.is_free(from, from, f64::from(nearest) + 0.01),
            "{nearest}, {case}"
        );

        let mut by = Vec2::ZERO;
        for _ in 0..30 {
            by = by * 0.8 + level.random.in_circle();
            let next = graph.move_along(point, by).unwrap();
            let place = level.to_grid(next.position());
            assert!(exact.is_free(place, place, -0.005), "{place}, {case}");
            assert!(
                next.position().distance(point.position()) <= by.length() + 0.01,
                "seed {seed}: from {point:?} by {by} to {next:?}"
            );
            assert!(graph.nearest(next.position(), 0.01).is_some(), "{place}, {case}");
            point = next;
        }
    }
    hits
}

#[test]
fn pth_03_moves_rays_and_walls_agree_with_the_level() {
    let hits: usize = (200..224).map(|seed| compare_surface(seed, 12, seed as usize % 5 * 2)).sum();
    assert!((200..450).contains(&hits), "{hits}");
}

#[test]
fn pth_04_a_point_is_found_again_when_its_piece_changes() {
    let mut world = world();
    let home = world.spawn(floor(AgentSize::PERSON, 0.0, &[[0.0, 0.0, 10.0, 10.0]]));
    step(&mut world);
    let point = graph(&world).nearest(ground(5.0, 5.2), 1.0).unwrap();

    world.spawn_batch((2..30).map(|it| {
        floor(AgentSize::PERSON, 0.0, &[[it as f32 * 10.0, 0.0, it as f32 * 10.0 + 9.0, 9.0]])
    }));
    step(&mut world);
    assert_eq!(graph(&world).move_along(point, Vec2::X).unwrap().position(), ground(6.0, 5.2));

    let wall = world.spawn((at(5.0, 0.0, 5.0), NavObstacle::cuboid(vec3(6.0, 2.0, 1.0))));
    step(&mut world);
    assert_near(graph(&world).locate(point).unwrap().position(), ground(5.0, 6.0));

    world.despawn(wall);
    world.despawn(home);
    step(&mut world);
    assert_eq!(
        (graph(&world).locate(point), graph(&world).move_along(point, Vec2::X)),
        (None, None)
    );
    assert_eq!(graph(&world).ray(point, Vec2::ZERO).unwrap().distance, 0.0);
    assert_eq!(graph(&world).locate(NavPoint::new(Vec3::NAN)), None);
}
