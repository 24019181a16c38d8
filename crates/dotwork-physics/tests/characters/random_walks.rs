//! Seeded walks through clutter and over rough ground.

use std::ops::Range;

use dotwork_math::{UVec2, Vec2};
use dotwork_terrain::Terrain;

use crate::support::*;

const HALF: f32 = 6.0;
const WALKERS: usize = 6;

/// Heights with hills, cliffs and flat stretches.
fn rough_height(seed: u64, x: f32, z: f32) -> f32 {
    let bump = Random::new(seed, (x * 97.0 + z * 7919.0).abs() as u64, 1).f32();
    let wave = sin_cos(0.9 * x + seed as f32).0 * sin_cos(0.7 * z).1;
    f32::max(1.3 * wave + 0.5 * bump * (seed % 3) as f32, -0.5)
}

fn rough_mesh(seed: u64) -> ColliderMesh {
    let (cells, place) = (20, |index: u32| 0.75 * (index as f32 - 10.0));
    let grid = |size| (0..size).flat_map(move |z| (0..size).map(move |x| (x, z)));
    let point = |(x, z)| vec3(place(x), rough_height(seed, place(x), place(z)), place(z));
    let corner = |x, z| z * (cells + 1) + x;
    let triangles = grid(cells).flat_map(|(x, z)| {
        let [a, b, c, d] = [corner(x, z), corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z)];
        [[a, b, c], [a, c, d]]
    });
    ColliderMesh::new(grid(cells + 1).map(point).collect(), triangles.collect()).unwrap()
}

fn clutter(world: &mut World, made: Made, center: Vec3, random: &mut Random) {
    block(
        world,
        made,
        LocalTransform::from_position(center - 0.5 * Vec3::Y),
        vec3(300.0, 1.0, 300.0),
    );
    for index in 0..30 {
        let position = center + random.range(vec3(-HALF, -0.5, -HALF)..vec3(HALF, 1.2, HALF));
        let upright = Quat::from_rotation_y(random.range(0.0..6.0));
        let rotation = if index % 2 == 0 { upright } else { random.rotation() };
        let (place, size) = (
            LocalTransform { position, rotation, scale: 1.0 },
            random.range(Vec3::splat(0.02)..vec3(3.0, 1.5, 3.0)),
        );
        match index % 10 {
            0 => world.spawn((place, Collider::sphere(0.5 * size.x))),
            1 => world.spawn((
                place,
                Collider::new(ColliderShape::Cone { radius: 0.5 * size.x, height: size.z }),
            )),
            2 => world.spawn((place, Collider::cylinder(0.3 * size.x, size.z))),
            3 => world.spawn((place, Collider::capsule(0.2 * size.y, size.z))),
            _ => block(world, made, place, size),
        };
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Level {
    Clutter(Made),
    RoughMesh,
    Terrain,
}

fn build(level: Level, seed: u64, center: Vec3) -> World {
    let (mut world, place) = (world(), LocalTransform::from_position(center));
    match level {
        Level::Clutter(made) => clutter(&mut world, made, center, &mut Random::new(seed, 0, 0)),
        Level::Terrain => {
            let height = |at: Vec2| rough_height(seed, at.x, at.y);
            let terrain = Terrain::from_fn(UVec2::splat(21), Vec2::splat(15.0), height).unwrap();
            world.spawn((place, Collider::new(ColliderShape::HeightField), terrain));
        }
        Level::RoughMesh => {
            _ = world.spawn((place, Collider::new(ColliderShape::Mesh), rough_mesh(seed)))
        }
    }
    for side in [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z] {
        let place = LocalTransform::from_position(center + (HALF + 0.5) * side);
        block(&mut world, Made::Cuboid, place, 30.0 - 29.0 * side.abs());
    }
    world
}

/// Checks one step of a character, which went from `before` to `after`.
fn check_step(
    physics: &Physics,
    wish: Vec3,
    before: (Vec3, CharacterState),
    after: (Vec3, CharacterState),
) -> Result<(), String> {
    let (level, moved) = (CollisionLayers::only(0), after.0 - before.0);
    let height = if after.1.is_crouching() { 1.0 } else { 1.8 };
    let thinner = ColliderShape::Capsule { radius: 0.297, height: height - 0.006 };
    if !physics
        .overlap(Overlap::shape(after.0 + 0.5 * height * Vec3::Y, thinner).layers(level))
        .is_empty()
    {
        return Err("it is inside something".into());
    }
    if physics
        .cast(Cast::ray(before.0 + 0.5 * Vec3::Y, moved).within(moved.length()).layers(level))
        .is_some()
    {
        return Err("it went through something".into());
    }
    if !(before.1.is_grounded() && after.1.is_grounded()) {
        return Ok(());
    }
    let (step, along) = (wish.length() / 60.0, moved.dot(wish.normalize_or_zero()));
    let wider = ColliderShape::Capsule { radius: 0.301, height: height - 0.03 };
    let is_clear = |feet: Vec3| {
        let ahead = Cast::shape(feet + (0.5 * height + 0.02) * Vec3::Y, wish, wider);
        physics.cast(ahead.within(step + 0.1).layers(level)).is_none()
    };
    if along < 0.5 * step - 2e-4 && is_clear(before.0) && is_clear(after.0) {
        return Err(format!("it sticks, and goes {along} of {step}"));
    }
    if moved.with_y(0.0).length() > 2.0 * step + 0.03 {
        return Err(format!("it leaps by {moved}"));
    }
    Ok(())
}

/// Each walker keeps a wish for a while, and sometimes stands. The result lists what went wrong.
pub fn wander(level: Level, seeds: Range<u64>, rounds: u64) -> Vec<String> {
    let mut faults = Vec::new();
    for seed in seeds {
        let center = if seed % 2 == 0 { Vec3::ZERO } else { vec3(700.0, 90.0, -400.0) };
        let mut world = build(level, seed, center);
        let (layers, collides_with) = (CollisionLayers::only(1), CollisionLayers::only(0));
        let walkers = world.spawn_batch((0..WALKERS).map(|index| {
            let place = center + vec3(1.7 * index as f32 - 4.0, 3.2, 4.0 - 1.5 * index as f32);
            let character = Character { acceleration: f32::INFINITY, ..Character::default() };
            (
                LocalTransform::from_position(place),
                character,
                Collider { layers, collides_with, ..Collider::default() },
            )
        }));
        run(&mut world, 1);
        for round in 0..rounds {
            let is_resting = round % 5 == 4;
            for &walker in &walkers {
                let mut random = Random::new(seed, walker, round);
                let (way, speed) =
                    (random.on_circle(), [0.5, 3.0, 6.0, 12.0][random.range(0..4_u32) as usize]);
                let velocity =
                    if is_resting { Vec3::ZERO } else { speed * vec3(way.x, 0.0, way.y) };
                let (jump, crouch) = (!is_resting && random.chance(0.3), random.chance(0.2));
                *input(&mut world, walker) = CharacterInput { velocity, jump, crouch };
            }
            let mut ways = vec![Vec::new(); WALKERS];
            for step in 0..if is_resting { 120 } else { 40 } {
                let read = |world: &World, one| (position(world, one), state(world, one));
                let before: Vec<_> = walkers.iter().map(|&walker| read(&world, walker)).collect();
                run(&mut world, 1);
                let physics = physics(&world);
                for (index, &walker) in walkers.iter().enumerate() {
                    let (wish, after) = (input(&mut world, walker).velocity, read(&world, walker));
                    let way: &mut Vec<Vec3> = &mut ways[index];
                    way.push(after.0);
                    let checked = check_step(&physics, wish, before[index], after).and_then(|()| {
                        match way[..] {
                            [.., a, b]
                                if is_resting
                                    && step >= 110
                                    && (a != b || !after.1.is_grounded()) =>
                            {
                                Err("it does not come to rest".into())
                            }
                            [.., a, b, c, d, e]
                                if [b - a, c - b, d - c, e - d].windows(2).all(is_reversal) =>
                            {
                                Err(format!("it shakes by {}", e - d))
                            }
                            _ => Ok(()),
                        }
                    });
                    let case = |why| {
                        let touches = &world.get::<Touches>(walker).unwrap()[..];
                        format!(
                            "{level:?} {seed}, walker {index}, round {round}, step {step}: {why}\n  {wish} from {:?}\n  to {after:?}\n  {touches:?}",
                            before[index]
                        )
                    };
                    faults.extend(checked.err().map(case));
                }
            }
        }
    }
    faults
}

fn is_reversal(moves: &[Vec3]) -> bool {
    moves[0].length() > 1e-3 && moves[0].normalize().dot(moves[1].normalize_or_zero()) < -0.7
}

#[test]
fn chr_18_it_never_sticks_shakes_or_passes_through_boxes_hulls_or_meshes() {
    for (made, seed) in ALL_FORMS.into_iter().zip(0..) {
        assert_eq!(wander(Level::Clutter(made), seed..seed + 1, 10), [""; 0]);
    }
}

#[test]
fn chr_18_it_never_sticks_shakes_or_passes_through_rough_ground() {
    assert_eq!(wander(Level::RoughMesh, 1..2, 5), [""; 0]);
    assert_eq!(wander(Level::Terrain, 34..35, 7), [""; 0]);
}
