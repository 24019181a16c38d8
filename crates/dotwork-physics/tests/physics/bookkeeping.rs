//! A step looks only at what changed, and must get the bits of one that looks at everything.

use crate::support::*;

/// One random edit of a world whose entities form trees. A parent is always the older entity.
fn edit(world: &mut World, entities: &mut Vec<Entity>, random: &mut Random) {
    entities.retain(|&entity| world.contains(entity));
    let (one, other) = (random.range(0..entities.len()), random.range(0..entities.len()));
    let (older, entity) = (entities[one.min(other)], entities[one.max(other)]);
    let place = at(random.range(-6.0..6.0), random.range(0.5..2.0), random.range(-6.0..6.0));
    let body = [Body::DYNAMIC, Body::KINEMATIC, Body::FIXED][random.range(0..3_usize)];
    let (shape, is_on) = (Collider::sphere(0.4), random.chance(0.6));
    match random.range(0..20_u32) {
        0 | 1 => entities.push(world.spawn((place, body, shape))),
        2..5 => entities.push(world.spawn((place, shape, Parent(entity)))),
        5 => entities.push(world.spawn((place, Parent(entity)))),
        6 => entities.push(world.spawn((place, Body::KINEMATIC, shape, Parent(entity)))),
        7 if entities.len() > 8 => _ = world.despawn(entity),
        8 if one != other => _ = world.add(entity, Parent(older)),
        9 if one != other => _ = world.get_mut::<Parent>(entity).map(|link| link.0 = older),
        10 => _ = world.remove::<Parent>(entity),
        11 => _ = world.get_mut::<LocalTransform>(older).map(|local| *local = place),
        12 => _ = world.add(older, body),
        13 => _ = world.remove::<Body>(older),
        14 => _ = world.set_enabled::<Body>(older, is_on),
        15 => _ = world.set_active(older, is_on),
        16 if is_on => _ = world.add(older, PostTransform::from_scale(vec3(2.0, 2.0, 2.0))),
        16 => _ = world.remove::<PostTransform>(older),
        17 if is_on => _ = world.add(older, place),
        17 => _ = world.remove::<LocalTransform>(older),
        18 => _ = world.add(older, LocalToWorld(place.to_matrix())),
        _ if is_on => _ = world.add(older, Velocity::linear(place.position)),
        _ => _ = world.remove::<Collider>(older),
    }
}

/// Puts each entity in a chunk of its own, so that no change to a neighbour has it visited.
#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Apart(u64);

/// The hash and the count of faults after each frame.
fn play(seed: u64, is_restored: bool) -> Vec<(u64, usize)> {
    let (mut world, mut random) = (world(), Random::new(seed, 0, 0));
    world.set_error_policy(ErrorPolicy::Collect);
    floor(&mut world);
    let mut entities = world.spawn_batch([at(0.0, 0.0, 0.0); 3]);
    let frame = |_| {
        for _ in 0..random.range(0..3_u32) {
            edit(&mut world, &mut entities, &mut random);
        }
        for &entity in entities.iter().filter(|_| !seed.is_multiple_of(3)) {
            if !world.has::<Apart>(entity) {
                _ = world.add(entity, Apart(entity.to_bits()));
            }
        }
        if is_restored {
            let snapshot = world.snapshot().unwrap();
            world.restore(&snapshot).unwrap();
        }
        world.update(STEP * f64::from(random.range(1..3_u32)));
        (world.state_hash().unwrap(), world.take_reports().len())
    };
    (0..120).map(frame).collect()
}

#[test]
fn phy_26_a_step_that_follows_the_changes_equals_one_that_starts_afresh() {
    for seed in 0..9 {
        let (followed, afresh) = (play(seed, false), play(seed, true));
        let first_difference = followed.iter().zip(&afresh).position(|(a, b)| a != b);
        assert_eq!(first_difference, None, "seed {seed}");
    }
}
