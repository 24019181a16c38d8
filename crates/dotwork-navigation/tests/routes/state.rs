//! Results follow from the components alone: across orders of change, threads, restores and saves.

use dotwork_assets::{ComponentTypes, Migrations};
use dotwork_jobs::Pool;
use dotwork_saves::Save;

use crate::level::Level;
use crate::support::*;

/// All that navigation answers at some points, to the bit.
fn answers(world: &World, level: &Level, field: Entity) -> String {
    let points = (0..40).map(|it| level.to_world(vec2(it as f32 * 0.6, (it * 7 % 24) as f32)));
    let answer = |point| {
        let nearest = graph(world).nearest(point, 9.0);
        format!(
            "{nearest:?} {:?} {:?}\n",
            sample(world, field, point),
            path(world, point, level.to_world(Vec2::ONE))
        )
    };
    points.map(answer).collect()
}

#[test]
fn pth_19_the_order_of_changes_leaves_no_trace() {
    for seed in 0..6 {
        let mut level = Level::new(seed, 12, 8).with_mud();
        let (meshes, obstacles) = (level.meshes(), level.obstacles());
        let field =
            (FlowField::default(), LocalTransform::from_position(level.to_world(vec2(11.0, 13.0))));
        let (mut at_once, mut bit_by_bit) = (world(), world());
        let [field, _] = [&mut at_once, &mut bit_by_bit].map(|world| world.spawn(field.clone()));
        at_once.spawn_batch(meshes.clone());
        at_once.spawn_batch(obstacles.clone());
        step(&mut at_once);

        let moved = bit_by_bit.spawn_batch(obstacles.iter().map(|it| (obstacles[0].0, it.1)));
        for (index, mesh) in meshes.iter().rev().enumerate() {
            let copy = bit_by_bit.spawn(mesh.translated(Vec3::X).unwrap());
            step(&mut bit_by_bit);
            bit_by_bit.despawn(copy);
            bit_by_bit.spawn(mesh.clone());
            bit_by_bit.set(moved[index % 8], obstacles[index * 3 % 8].0).unwrap();
        }
        for (entity, (place, _)) in moved.into_iter().zip(obstacles).rev() {
            bit_by_bit.set(entity, place).unwrap();
            step(&mut bit_by_bit);
        }
        step(&mut bit_by_bit);
        assert!(
            answers(&at_once, &level, field) == answers(&bit_by_bit, &level, field),
            "seed {seed}"
        );
    }
}

#[derive(Component, Clone)]
struct Walker(NavPoint, Entity);

/// It runs before navigation, so after a load it is the first to need the graph and the field.
fn walk(
    navigation: Res<Navigation>,
    mut walkers: Query<
        (&mut Walker, &mut PathRequest, EnabledMut<PathRequest>),
        WithPresent<PathRequest>,
    >,
) {
    walkers.job().with(&navigation).schedule_parallel(
        |(walker, request, mut is_waiting), navigation| {
            let Some(flow) = navigation.field(walker.1) else { return };
            let Some(way) = flow.sample(walker.0) else { return };
            walker.0 = flow.graph().move_along(walker.0, way.direction * 0.3).unwrap();
            request.set_ends(walker.0.position(), way.end);
            is_waiting.set(true);
        },
    );
}

/// It runs after navigation, so each snapshot has changes that navigation has not seen.
fn stir(
    time: Time,
    things: Query<&mut LocalTransform>,
    pieces: Query<(Entity, Option<&Disabled>), (With<NavMesh>, IncludeDisabled)>,
    mut commands: Commands,
) {
    let mut random = Random::new(1, 0, time.tick());
    for thing in things {
        thing.position += ground(0.06, 0.04) * random.range(0..3_u32) as f32;
    }
    for (piece, disabled) in
        pieces.iter().filter(|it| random.chance(if it.1.is_some() { 0.4 } else { 0.04 }))
    {
        commands.set_active(piece, disabled.is_some());
    }
}

fn game(threads: usize) -> World {
    let mut world = world();
    world.set_pool(Pool::new(threads));
    world.add_system(walk.in_group(groups::FixedStep).before(NavigationUpdate)).unwrap();
    world.add_system(stir).unwrap();
    world
}

fn started_game(threads: usize) -> World {
    let (mut world, mut level) = (game(threads), Level::new(6, 10, 4).with_mud());
    world.spawn_batch(level.meshes());
    world.spawn_batch(level.obstacles());
    world.spawn((at(0.0, 0.0, 0.0), NavLink::new(ground(1.0, 1.0), ground(15.0, 3.0)).one_way()));
    world.spawn(PathBudget(900));
    let field = world.spawn((FlowField::default(), at(9.0, 0.0, 9.0)));
    for _ in 0..30 {
        let point = level.point(|_| true);
        world.spawn((Walker(NavPoint::new(level.to_world(point)), field), PathRequest::default()));
    }
    world
}

fn hashes(world: &mut World, steps: usize) -> Vec<u64> {
    let next = |_| {
        step(world);
        world.state_hash().unwrap()
    };
    (0..steps).map(next).collect()
}

#[test]
fn pth_20_a_game_goes_on_alike_on_any_threads_after_a_restore_and_after_a_load() {
    let straight = hashes(&mut started_game(1), 36);
    let mut world = started_game(3);
    for frame in 0..30 {
        let (snapshot, save) =
            (world.snapshot().unwrap(), Save::new(&mut world).unwrap().to_bytes().unwrap());
        assert_eq!(hashes(&mut world, 3), straight[frame..][..3], "frame {frame}");
        assert!(
            frame < 2 || world.query::<&PathRequest>().count() > 0,
            "requests should be waiting"
        );
        world.restore(&snapshot).unwrap();
        assert_eq!(hashes(&mut world, 1), [straight[frame]], "frame {frame}");

        let mut loaded = game(2);
        Save::from_bytes(save)
            .unwrap()
            .load_into(&mut loaded, &ComponentTypes::new(), Migrations::new())
            .unwrap();
        assert_eq!(hashes(&mut loaded, 3), straight[frame..][..3], "frame {frame}");
    }
    assert!(world.query::<&Path>().iter().all(|path| path.status() != PathStatus::None));
}
