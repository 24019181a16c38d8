//! Building meshes from triangles.

use dotwork_jobs::Pool;
use dotwork_math::{Aabb, Affine3, Quat, Random, UVec2, Vec2, Vec3, Vec3Swizzles};
use dotwork_math::{compose_affine, sin, tan, vec2, vec3};
use dotwork_navigation::{AgentSize, NavArea, NavGeometry, NavGround, NavMesh, NavSettings};
use dotwork_terrain::Terrain;

use crate::surface::{Surface, hashes};

const WALKABLE: NavGround = NavGround::WALKABLE;

fn block(min: [f32; 3], max: [f32; 3]) -> Aabb {
    Aabb::new(min.into(), max.into())
}

/// A floor at height 0 that reaches this far from the origin, with boxes on it.
fn yard(reach: f32, boxes: &[Aabb]) -> NavGeometry {
    let mut geometry = NavGeometry::new();
    geometry.add_box(block([-reach, -1.0, -reach], [reach, 0.0, reach]), WALKABLE).unwrap();
    boxes.iter().for_each(|&bounds| geometry.add_box(bounds, WALKABLE).unwrap());
    geometry
}

fn build_with(geometry: &NavGeometry, settings: NavSettings) -> Vec<NavMesh> {
    NavMesh::build(geometry, &settings, &Pool::shared()).unwrap()
}

fn build(geometry: &NavGeometry) -> Vec<NavMesh> {
    build_with(geometry, NavSettings::default())
}

fn add_ramp(geometry: &mut NavGeometry, from: Vec2, to: Vec2, z: f32) {
    let points = [from.extend(-z), from.extend(z), to.extend(z), to.extend(-z)];
    geometry.add_triangles(&points, &[[0, 1, 2], [0, 2, 3]], WALKABLE).unwrap();
}

fn cube_at(geometry: &mut NavGeometry, matrix: Affine3, ground: NavGround) {
    let graphics = dotwork_graphics::Graphics::default();
    let cube = graphics.mesh(dotwork_graphics::MeshId::CUBE, None).unwrap();
    geometry.add_mesh(cube, matrix, ground).unwrap();
}

/// Upright boxes of any size and direction, and patches of other areas, on a floor.
fn clutter(seed: u64, reach: f32, count: u32) -> (NavGeometry, Vec<(Vec3, Quat, Vec3)>) {
    let (mut random, mut geometry, mut boxes) =
        (Random::new(seed, 0_u64, 0), yard(reach, &[]), Vec::new());
    for index in 0..count {
        let place = random.range(vec3(-reach, 0.0, -reach)..vec3(reach, 0.001, reach));
        let turn = Quat::from_rotation_y(random.range(0.0..6.0));
        let size = vec3(random.range(0.05..3.0), 6.0, random.range(0.05..3.0));
        let matrix = compose_affine(place, turn, size);
        if index % 3 == 0 {
            geometry.add_volume(matrix, NavArea::new(1, random.range(2..5) as f32).into()).unwrap();
        } else {
            cube_at(&mut geometry, matrix, NavGround::Blocked);
            boxes.push((place, turn, size));
        }
    }
    (geometry, boxes)
}

#[test]
fn nav_03_the_mesh_covers_the_free_ground_once_and_keeps_the_radius_from_walls_and_drops() {
    // Seed 48 has a region that touches itself around a patch of another area.
    for seed in (0..8).chain([48]) {
        let settings =
            NavSettings::default().with_cell_size([0.5 / 3.0, 0.25, 0.1][seed as usize % 3]);
        let (geometry, boxes) = clutter(seed, 10.0, 8 + seed as u32 % 7 * 8);
        let pieces = build_with(&geometry, settings.with_min_island(0.0));
        let (surface, mut random) = (Surface::of(&pieces), Random::new(seed, 1_u64, 0));
        for _ in 0..1500 {
            let point = random.range(Vec2::splat(-10.5)..Vec2::splat(10.5));
            let distance = |&(place, turn, size): &(Vec3, Quat, Vec3)| {
                let local = (turn.inverse() * (vec3(point.x, 0.0, point.y) - place)).xz();
                (local.abs() - size.xz() / 2.0).max(Vec2::ZERO).length()
            };
            let room = boxes.iter().map(distance).fold(10.0 - point.abs().max_element(), f32::min);
            let heights = surface.heights_at(point.x, point.y);
            let (least, most) = (0.5 - 1.7 * settings.cell_size, 0.5 + 3.6 * settings.cell_size);
            let is_right =
                (heights == [0.0] && room > least) || (heights.is_empty() && room < most);
            assert!(is_right, "seed {seed}: {heights:?} at {point}, with {room} m of room");
            let (here, step) = (vec3(point.x, 0.0, point.y), random.on_circle() * (room - most));
            let is_cut_off =
                room > most && !surface.connects(here, here + vec3(step.x, 0.0, step.y));
            assert!(!is_cut_off, "seed {seed}: open ground is cut near {point}");
        }
    }
}

#[test]
fn nav_04_steps_slopes_headroom_and_gaps_follow_the_size_of_the_agents() {
    let (west, east) = (vec3(-3.0, 0.0, 0.1), vec3(3.0, 0.0, 0.1));
    for cell_size in [0.5 / 3.0, 0.4] {
        let build = |geometry: &NavGeometry| {
            build_with(geometry, NavSettings::default().with_cell_size(cell_size))
        };
        for (height, expected) in [(0.4, true), (0.42, false)] {
            let pieces = build(&yard(5.0, &[block([0.05, 0.0, -5.0], [5.0, height, 5.0])]));
            assert_eq!(Surface::of(&pieces).connects(west, east.with_y(height)), expected);
        }
        for (degrees, expected) in [(45.0_f32, true), (47.0, false)] {
            let top = 3.0 * tan(degrees.to_radians());
            let mut geometry = yard(5.0, &[block([1.5, 0.0, -5.0], [5.0, top, 5.0])]);
            add_ramp(&mut geometry, vec2(-1.5, 0.0), vec2(1.5, top), 2.0);
            assert_eq!(Surface::of(&build(&geometry)).connects(west, east.with_y(top)), expected);
        }
        for (height, expected) in [(2.0, true), (1.9, false)] {
            let pieces = build(&yard(5.0, &[block([-1.0, height, -5.0], [1.0, 3.0, 5.0])]));
            assert_eq!(Surface::of(&pieces).connects(west, east), expected);
        }
    }
    let door = yard(
        8.0,
        &[block([-0.2, 0.0, -8.0], [0.2, 5.0, -0.75]), block([-0.2, 0.0, 0.75], [0.2, 5.0, 8.0])],
    );
    assert!(Surface::of(&build(&door)).connects(west, east));
    let pieces = build_with(&door, NavSettings::new(AgentSize::new(0.8, 3.0)));
    assert!(!Surface::of(&pieces).connects(west, east));
    assert_eq!(pieces[0].size(), AgentSize::new(0.8, 3.0));
}

#[test]
fn nav_05_heights_are_those_of_the_geometry_on_every_floor() {
    let mut geometry = yard(12.0, &[block([2.0, 2.8, -2.0], [11.0, 3.07, 2.0])]);
    add_ramp(&mut geometry, vec2(-8.0, 0.0), vec2(2.0, 3.07), 2.0);
    let pieces = build(&geometry);
    let surface = Surface::of(&pieces);
    let [ground, bridge] = surface.heights_at(8.01, 0.3)[..] else { panic!("two floors") };
    assert!(ground.abs() < 0.035 && (bridge - 3.07).abs() < 0.035);
    assert!((surface.heights_at(-3.0, 0.3)[0] - 1.535).abs() < 0.035);
    assert!(surface.connects(vec3(8.0, 0.0, 0.3), vec3(8.0, 3.07, 0.3)));

    let hills = |at: Vec2| 1.5 * sin(0.3 * at.x) + sin(0.4 * at.y);
    let terrain = Terrain::from_fn(UVec2::splat(41), Vec2::splat(40.0), hills).unwrap();
    let (mut geometry, offset) = (NavGeometry::new(), vec3(5000.0, -300.0, 7.0));
    geometry.add_terrain(&terrain, Affine3::from_translation(offset), WALKABLE).unwrap();
    let (pieces, mut random) = (build(&geometry), Random::new(5, 0_u64, 0));
    let surface = Surface::of(&pieces);
    for _ in 0..1000 {
        let local = random.range(Vec2::splat(-19.0)..Vec2::splat(19.0));
        let point = vec3(local.x, terrain.height_at(local).unwrap(), local.y) + offset;
        let polygon = surface.at(point).unwrap();
        let (height, (low, high)) = (polygon.height_at(point.xz()), polygon.height_range());
        assert!((height - point.y).abs() < 0.05, "{height} at {point}");
        assert!((low..=high).contains(&height));
        assert!(pieces.iter().any(|piece| piece.bounds().contains(point.with_y(height))));
        assert!(surface.connects(point, offset));
    }
}

#[test]
fn nav_06_the_topmost_surface_gives_the_area_and_volumes_change_it() {
    let mut geometry = yard(10.0, &[block([4.0, 0.05, 4.0], [8.0, 0.1, 8.0])]);
    let (mud, road) = (NavArea::new(1, 4.0), NavArea::new(2, 1.5));
    geometry.add_box(block([0.0, -0.5, 0.0], [10.0, 0.0, 10.0]), mud.into()).unwrap();
    geometry.add_box(block([-8.0, 0.0, -8.0], [-4.0, 0.01, -4.0]), NavGround::Blocked).unwrap();
    geometry.add_box(block([-8.0, 0.0, 4.0], [-4.0, 3.0, 8.0]), NavGround::Ignored).unwrap();
    let strip =
        compose_affine(vec3(2.0, 0.5, 0.0), Quat::from_rotation_y(0.1), vec3(1.0, 1.0, 8.0));
    geometry.add_volume(strip, road.into()).unwrap();
    geometry
        .add_volume(Affine3::from_translation(vec3(6.0, 0.0, -6.0)), NavGround::Blocked)
        .unwrap();
    geometry
        .add_volume(Affine3::from_translation(vec3(-2.0, 1.0, -2.0)), NavGround::Blocked)
        .unwrap();
    let pieces = build(&geometry);
    let surface = Surface::of(&pieces);
    let area = |x, z| surface.at(vec3(x, 0.0, z)).map(|polygon| polygon.area());
    assert_eq!(
        (area(6.0, 2.0), area(6.0, 6.1), area(2.2, 2.0)),
        (Some(mud), Some(NavArea::GROUND), Some(road))
    );
    assert_eq!((area(-6.0, -6.0), area(-3.8, -6.0), area(6.7, -6.0)), (None, None, None));
    assert!(surface.has(-6.0, 0.0, 6.0) && surface.has(-2.0, 0.0, -2.0));
    assert!(surface.connects(vec3(6.0, 0.1, 6.1), vec3(-9.0, 0.0, 0.1)));
}

#[test]
fn nav_07_there_is_no_mesh_inside_a_solid_or_on_a_small_island() {
    let mut geometry = yard(
        12.0,
        &[block([2.0, 0.0, 2.0], [8.0, 5.0, 8.0]), block([-5.0, 0.0, 3.0], [-3.0, 1.0, 5.0])],
    );
    let pyramid = |x: f32, y: f32| {
        [[-3.0, 0.0, -3.0], [-3.0, 0.0, 3.0], [3.0, 0.0, 3.0], [3.0, 0.0, -3.0], [0.0, 9.0, 0.0]]
            .map(|point| Vec3::from(point) + vec3(x, y, -6.0))
    };
    let sides = [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]];
    geometry.add_triangles(&pyramid(-6.0, 0.0), &sides, WALKABLE).unwrap();
    geometry.add_triangles(&pyramid(6.0, 3.0), &sides, WALKABLE).unwrap();
    let pieces = build(&geometry);
    let surface = Surface::of(&pieces);
    assert_eq!(surface.heights_at(5.0, 5.1), [5.0]);
    assert!(surface.heights_at(-6.0, -6.1).is_empty());
    assert_eq!(surface.heights_at(6.0, -6.1), [0.0], "a roof is not solid beneath its eaves");
    assert!(surface.heights_at(-4.0, 4.1).is_empty());
    let pieces = build_with(&geometry, NavSettings::default().with_min_island(0.5));
    assert_eq!(Surface::of(&pieces).heights_at(-4.0, 4.1), [1.0]);
}

#[test]
fn nav_08_a_build_does_not_depend_on_threads_or_on_the_order_of_its_geometry() {
    let mut random = Random::new(8, 0_u64, 0);
    let mut place = || {
        compose_affine(
            random.in_sphere() * vec3(12.0, 1.0, 12.0),
            random.rotation(),
            vec3(3.0, 0.5, 4.0),
        )
    };
    let rubble = Vec::from_iter((0..40).map(|_| place()));
    let build = |threads, rubble: &mut dyn Iterator<Item = &Affine3>| {
        let mut geometry = yard(12.0, &[]);
        rubble.for_each(|&matrix| cube_at(&mut geometry, matrix, WALKABLE));
        hashes(&NavMesh::build(&geometry, &NavSettings::default(), &Pool::new(threads)).unwrap())
    };
    let first = build(1, &mut rubble.iter());
    assert_eq!(first.len(), 4);
    assert_eq!(first, build(3, &mut rubble.iter().rev()));
}

#[test]
fn nav_09_builds_within_boxes_that_touch_are_joined() {
    let geometry = yard(
        100_000.0,
        &[block([1.0, 0.0, -1.0], [2.9, 1.0, 1.0]), block([-9.0, 9.0, -9.0], [9.0, 10.0, 9.0])],
    );
    let within = |from, to| {
        build_with(
            &geometry,
            NavSettings::default().within(block([from, -1.0, -5.0], [to, 5.0, 5.0])),
        )
    };
    let pieces = [within(-5.0, 3.0), within(3.0, 8.0)].concat();
    let surface = Surface::of(&pieces);
    assert!(surface.connects(vec3(-4.9, 0.0, 0.1), vec3(7.9, 0.0, 0.1)));
    assert!(
        surface.has(3.01, 0.0, 3.0) && !surface.has(3.2, 0.0, 0.1) && !surface.has(8.1, 0.0, 0.1)
    );
    assert_eq!(surface.heights_at(5.0, 0.1), [0.0]);
}

#[test]
fn nav_03_a_bare_tile_is_one_polygon_that_joins_the_others() {
    let settings = NavSettings::default().with_cell_size(0.25);
    let pieces = build_with(&yard(40.0, &[block([-9.0, 0.0, -9.0], [-0.1, 1.0, -5.0])]), settings);
    let surface = Surface::of(&pieces);
    assert_eq!(surface.at(vec3(9.0, 0.0, 9.0)).unwrap().corners().len(), 4);
    assert!(surface.connects(vec3(9.0, 0.0, 9.0), vec3(-39.0, 0.0, -39.0)));
    assert!(!surface.has(0.1, 0.0, -7.0), "a wall in the next tile counts");
}

#[test]
fn nav_10_input_beyond_the_limits_is_refused() {
    let refusal = |geometry: &NavGeometry, settings| {
        NavMesh::build(geometry, &settings, &Pool::new(1)).unwrap_err().to_string()
    };
    let usual = NavSettings::default();
    let tower =
        Vec::from_iter((1..70).map(|floor| {
            block([0.0, 3.0 * floor as f32, 0.0], [1.0, 3.0 * floor as f32 + 0.1, 1.0])
        }));
    let mut geometry = NavGeometry::new();
    for (message, expected) in [
        (refusal(&yard(5000.0, &[]), usual), "more than 32768 tiles"),
        (refusal(&yard(200.0, &[]), usual.with_cell_size(0.01)), "raise `cell_size`"),
        (
            refusal(&yard(2.0, &[block([9e5, 0.0, 0.0], [9.1e5, 1.0, 1.0])]), usual),
            "further from the origin",
        ),
        (refusal(&yard(2.0, &[block([0.0, 9e3, 0.0], [1.0, 9.1e3, 1.0])]), usual), "2,000 times"),
        (refusal(&yard(2.0, &tower), usual), "60 floors"),
        (refusal(&yard(2.0, &[]), usual.with_cell_size(f32::NAN)), "`cell_size`"),
        (refusal(&yard(2.0, &[]), usual.within(Aabb::EMPTY)), "empty"),
        (refusal(&yard(2.0, &[]), NavSettings::new(AgentSize::PERSON.with_step(2.0))), "`step`"),
        (
            geometry.add_triangles(&[Vec3::X], &[[0, 0, 1]], WALKABLE).unwrap_err().to_string(),
            "uses point 1",
        ),
        (
            geometry.add_triangles(&[Vec3::NAN], &[[0; 3]], WALKABLE).unwrap_err().to_string(),
            "point 0 is",
        ),
        (geometry.add_volume(Affine3::NAN, WALKABLE).unwrap_err().to_string(), "must be within"),
    ] {
        assert!(message.contains(expected), "{message}");
    }
    assert!(build(&geometry).is_empty());
}

#[test]
fn nav_11_any_heap_of_triangles_builds() {
    let mut polygons = 0;
    for seed in 0..40 {
        let mut random = Random::new(seed, 2_u64, 0);
        let (mut geometry, flatness) = (NavGeometry::new(), random.range(0.02..0.6));
        for _ in 0..random.range(1..150) {
            let centre = random.range(vec3(-7.0, 0.0, -7.0)..vec3(7.0, 12.0 * flatness, 7.0));
            let reach = vec3(1.0, flatness, 1.0) * random.range(0.0..7.0);
            let mut points = [0; 3].map(|_| centre + random.in_sphere() * reach);
            if seed % 2 == 0 {
                points = points.map(|point| (point * 2.0).floor() / 2.0);
            }
            let area = NavArea::new(random.range(0..3) as u8, 1.0);
            geometry.add_triangles(&points, &[[0, 1, 2], [2, 1, 0]], area.into()).unwrap();
        }
        let size = AgentSize::new(random.range(0.0..0.4), random.range(0.3..2.0))
            .with_slope(random.range(0.3..1.5));
        let settings = NavSettings::new(size)
            .with_cell_size([0.125, 0.25, 0.17][seed as usize % 3])
            .with_min_island(0.0);
        let pieces = NavMesh::build(&geometry, &settings, &Pool::shared());
        let pieces = pieces.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        for polygon in pieces.iter().flat_map(NavMesh::polygons) {
            let centre = polygon.corners().iter().sum::<Vec3>() / polygon.corners().len() as f32;
            assert!((-6.0..14.0).contains(&polygon.height_at(centre.xz())), "seed {seed}");
            polygons += 1;
        }
    }
    assert!(polygons > 500);
}
