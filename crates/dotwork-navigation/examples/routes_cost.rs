//! Times queries, paths, obstacles and flow fields on one thread, in towns of two sizes.
//!
//! `cargo run --release -p dotwork-navigation --example routes_cost`

use std::hint::black_box;
use std::time::Instant;

use dotwork_ecs::{Result, World};
use dotwork_jobs::Pool;
use dotwork_math::{Aabb, Quat, Random, Vec2, Vec3, Vec3Swizzles, compose_affine, vec3};
use dotwork_navigation::*;
use dotwork_transform::LocalTransform;

const STEP: f64 = 1.0 / 60.0;

fn main() -> Result {
    for (side, has_mud) in [(200.0, false), (632.0, false), (200.0, true), (632.0, true)] {
        println!("\nA town of {side} m{}", if has_mud { ", with mud" } else { "" });
        measure(&town(side, has_mud)?, side)?;
    }
    Ok(())
}

fn anywhere(random: &mut Random, side: f32) -> Vec3 {
    vec3(random.range(0.0..side), 0.0, random.range(0.0..side))
}

/// Houses of 4 to 12 m at any angle, and perhaps patches of 5 to 25 m that cost three times as much.
fn town(side: f32, has_mud: bool) -> Result<Vec<NavMesh>> {
    let (mut geometry, mut random) = (NavGeometry::new(), Random::new(1, 0, 0));
    geometry.add_box(Aabb::new(-Vec3::Y, vec3(side, 0.0, side)), NavGround::WALKABLE)?;
    let mut scatter = |area_of_each: f32, least: f32, most: f32, ground| {
        (0..(side * side / area_of_each) as u32).try_for_each(|_| {
            let (position, angle) = (anywhere(&mut random, side), random.range(0.0..3.2));
            let size = random.range(Vec3::splat(least)..Vec3::splat(most));
            geometry
                .add_volume(compose_affine(position, Quat::from_rotation_y(angle), size), ground)
        })
    };
    scatter(280.0, 4.0, 12.0, NavGround::Blocked)?;
    if has_mud {
        scatter(1500.0, 5.0, 25.0, NavGround::Area(NavArea::new(1, 3.0)))?;
    }
    NavMesh::build(&geometry, &NavSettings::default(), &Pool::shared())
}

/// Prints the best of some rounds, each of which does `count` of a thing.
fn time(name: &str, count: usize, mut round: impl FnMut() -> Result) -> Result {
    let mut best = f64::INFINITY;
    for _ in 0..7 {
        let start = Instant::now();
        round()?;
        best = best.min(start.elapsed().as_secs_f64() / count as f64);
    }
    let (factor, unit) = if best < 1e-6 { (1e9, "ns") } else { (1e6, "µs") };
    println!("  {name:<44}{:>10.1} {unit}", best * factor);
    Ok(())
}

/// Times a query at each of some points, in no order, with a random direction for each.
fn time_each<T>(
    name: &str,
    points: &[(NavPoint, Vec2)],
    query: impl Fn(NavPoint, Vec2) -> T,
) -> Result {
    time(name, points.len(), || {
        points.iter().for_each(|&(point, direction)| drop(black_box(query(point, direction))));
        Ok(())
    })
}

fn started(meshes: &[NavMesh]) -> Result<World> {
    let mut world = World::new();
    world.set_pool(Pool::new(1));
    world.add_plugin(navigation_plugin)?;
    world.spawn_batch(meshes.to_vec());
    world.update(STEP / 2.0);
    Ok(world)
}

fn measure(meshes: &[NavMesh], side: f32) -> Result {
    let (mut world, mut random) = (started(meshes)?, Random::new(2, 0, 0));
    let navigation = world.resource::<Navigation>()?.clone();
    let graph = navigation.graph(0.5, 2.0).expect("the town has a mesh");
    println!("  {} pieces, {} polygons", meshes.len(), graph.polygon_count());
    let places = std::iter::repeat_with(|| (anywhere(&mut random, side), random.on_circle()));
    let points =
        places.filter_map(|(place, direction)| Some((graph.nearest(place, 0.0)?, direction)));
    let points: Vec<_> = points.take(20_000).collect();
    let mut places = points.iter().map(|(point, _)| point.position()).cycle();
    let mut place = || places.next().unwrap_or_default();

    let height = |point: NavPoint| point.position().y;
    time_each("move_along, by 5 cm", &points, |at, way| {
        graph.move_along(at, way * 0.05).map(height)
    })?;
    time_each("nearest", &points, |at, _| graph.nearest(at.position(), 2.0))?;
    time_each("walls, within 1 m", &points, |at, _| {
        graph.walls(at, 1.0, |wall| _ = black_box(wall))
    })?;
    time_each("ray, of 10 m", &points, |at, way| graph.ray(at, at.position().xz() + way * 10.0))?;
    let requests: Vec<_> = (0..100).map(|_| PathRequest::new(place(), place())).collect();
    time("find_path, between any two points", requests.len(), || {
        requests.iter().for_each(|request| drop(black_box(navigation.find_path(request))));
        Ok(())
    })?;

    time("Joining all pieces", 1, || started(meshes).map(drop))?;
    let step = |world: &mut World| {
        world.update(STEP);
        Ok(())
    };
    time("A step with no change", 1, || step(&mut world))?;
    let (piece, mut is_loaded) = (world.query::<&NavMesh>().entities()[7], true);
    time("A step in which a piece comes or goes", 1, || {
        is_loaded = !is_loaded;
        world.set_active(piece, is_loaded)?;
        step(&mut world)
    })?;
    world.set_active(piece, true)?;
    let cart = world.spawn((LocalTransform::IDENTITY, NavObstacle::cuboid(vec3(4.0, 2.0, 2.0))));
    time("A step in which an obstacle is moved", 10, || {
        (0..10).try_for_each(|_| {
            world.set(cart, LocalTransform::from_position(place()))?;
            step(&mut world)
        })
    })?;

    let goal = graph.nearest(vec3(0.5, 0.0, 0.5) * side, side).map(|it| it.position());
    let field = world.spawn(LocalTransform::from_position(goal.unwrap_or_default()));
    for (name, mut reach) in
        [("Making a field with a reach of 60", 60.0), ("Making a whole field", 1e6)]
    {
        time(name, 1, || {
            reach *= 1.0001;
            world.add(field, FlowField::default().with_reach(reach))?;
            step(&mut world)
        })?;
    }
    let flow = world.resource::<Navigation>()?.field(field).expect("the field has been made");
    time_each("sample", &points, |at, _| flow.sample(at).map(|way| (way.direction, way.distance)))
}
