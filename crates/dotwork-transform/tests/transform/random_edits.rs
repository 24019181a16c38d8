//! Random edits, checked against a naive recomputation.

use std::collections::BTreeMap;

use dotwork_ecs::*;
use dotwork_math::{Affine3, Random, Vec3};
use dotwork_transform::*;

use crate::support::*;

fn pose(random: &mut Random) -> LocalTransform {
    let (position, rotation) = (random.in_sphere(), random.rotation());
    LocalTransform { position, rotation, scale: random.range(0.8..1.2_f32) }
}

fn parent_of(world: &World, child: Entity) -> Option<Entity> {
    world.try_get::<Parent>(child).map(|link| link.0)
}

fn is_alive(world: &World, entity: Entity) -> bool {
    world.chunk_of(entity).is_ok_and(|chunk| !chunk.is_remnant())
}

fn is_driven(world: &World, entity: Entity) -> bool {
    world.has::<LocalTransform>(entity) && world.is_enabled::<Puppet>(entity) != Ok(true)
}

fn descends_from(world: &World, entity: Entity, ancestor: Entity) -> bool {
    std::iter::successors(Some(entity), |&child| parent_of(world, child)).any(|up| up == ancestor)
}

fn naive_matrix(world: &World, entity: Entity) -> Affine3 {
    if !is_driven(world, entity) {
        return matrix(world, entity);
    }
    let above = parent_of(world, entity).map(|parent| naive_matrix(world, parent));
    let local = world.get::<LocalTransform>(entity).unwrap().to_matrix();
    let post = world.try_get::<PostTransform>(entity).copied().unwrap_or_default();
    above.unwrap_or_default() * (local * post.0)
}

fn edit_values(world: &mut World, random: &mut Random, entity: Entity) {
    let matrix = pose(random).to_matrix();
    // An entity that lacks the type refuses, which is as good an edit as any.
    _ = match random.range(0..4_u32) {
        0 if !is_driven(world, entity) => world.set(entity, LocalToWorld(matrix)),
        1 => world.set(entity, PostTransform(matrix)),
        2 => world.set_enabled::<Puppet>(entity, random.chance(0.5)),
        _ => world.set(entity, pose(random)),
    };
}

fn edit_shape(world: &mut World, random: &mut Random, entity: Entity, other: Entity) {
    let is_safe = !descends_from(world, other, entity);
    match random.range(0..18_u32) {
        0 | 1 if is_safe => _ = world.add(entity, Parent(other)).unwrap(),
        2 if is_safe => world.reparent_in_place(entity, Some(other)).unwrap(),
        3 => _ = world.remove::<Parent>(entity),
        4 => _ = world.despawn(entity),
        5 => {
            let all = world.entities().filter(|&any| is_alive(world, any));
            let (doomed, spared): (Vec<_>, Vec<_>) =
                all.partition(|&any| descends_from(world, any, entity));
            world.despawn_recursive(entity);
            assert!(!doomed.iter().any(|&any| is_alive(world, any)));
            assert!(spared.iter().all(|&any| is_alive(world, any)));
        }
        6 => _ = world.instantiate(entity).unwrap(),
        7 => {
            let branch: Vec<_> =
                world.entities().filter(|&any| descends_from(world, any, entity)).collect();
            world.instantiate_list(&branch[..branch.len().min(20)]).unwrap();
        }
        8 => world.set_active(entity, world.has::<Disabled>(entity)).unwrap(),
        9 => _ = world.add(entity, PostTransform::from_scale(Vec3::ONE + 0.3 * random.in_sphere())),
        10 => _ = world.remove::<(PostTransform, Puppet)>(entity),
        11 => _ = world.add(entity, Puppet).unwrap(),
        12 => _ = world.remove::<LocalTransform>(entity),
        13 => _ = world.add(entity, Apart(random.range(0..3_u32))).unwrap(),
        14 if random.chance(0.2) => world.compact(),
        15 if is_safe => _ = world.get_mut::<Parent>(entity).map(|link| link.0 = other),
        _ => _ = world.spawn((pose(random), LocalToWorld::default(), Parent(other))),
    }
}

fn check(world: &mut World) {
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    let all: Vec<_> = world.entities().collect();
    for &entity in &all {
        assert!(is_alive(world, entity), "{entity} is still a remnant");
        if let Some(parent) = parent_of(world, entity) {
            lists.entry(parent).or_default().push(entity);
        }
        if !world.has::<Disabled>(entity) {
            assert_eq!(matrix(world, entity), naive_matrix(world, entity), "of {entity}");
        }
    }
    for &entity in all.iter().step_by(16) {
        assert_eq!(world.world_matrix(entity), Ok(naive_matrix(world, entity)));
    }
    assert_eq!(all.iter().filter(|&&any| world.has::<Children>(any)).count(), lists.len());
    for (parent, mut expected) in lists {
        let mut listed = children(world, parent);
        listed.sort();
        expected.sort();
        assert_eq!(listed, expected, "of {parent}");
    }
}

/// Grows a forest, and calls `after_update` in each of a number of frames of edits.
fn play(
    mut world: World,
    seed: u64,
    size: usize,
    frames: usize,
    mut after_update: impl FnMut(&mut World),
) {
    let (mut random, mut all) = (Random::new(seed, 0, 0), Vec::new());
    for index in 0..size {
        all.push(world.spawn((pose(&mut random), LocalToWorld::default())));
        if index % 12 > 0 {
            world.add(all[index], Parent(all[index - random.range(1..index % 12 + 1)])).unwrap();
        }
    }
    for _ in 0..frames {
        // Frames that leave the shape alone are the ones that rely on what was kept.
        let reshapes = random.chance(0.6);
        for _ in 0..random.range(0..12_u32) {
            let [entity, other] = [(); 2].map(|()| all[random.range(0..all.len())]);
            match is_alive(&world, entity) && is_alive(&world, other) {
                true if reshapes && random.chance(0.7) => {
                    edit_shape(&mut world, &mut random, entity, other)
                }
                true => edit_values(&mut world, &mut random, entity),
                false => {}
            }
        }
        update(&mut world);
        after_update(&mut world);
        all = world.entities().collect();
    }
    world.check_invariants();
}

#[test]
fn trf_02_trf_04_random_edits_match_a_naive_recomputation() {
    for seed in 0..40 {
        play(new_world(), seed, 60, 60, check);
    }
    play(new_world(), 99, 4000, 6, check);
}

#[test]
fn any_thread_count_gives_the_same_hashes_with_and_without_fusion() {
    let hashes = |threads, is_fused| {
        let (mut world, mut hashes) = (world_on(threads), Vec::new());
        world.set_fusion(is_fused);
        let spin = |mut roots: Query<&mut LocalTransform, Without<Parent>>| {
            roots.schedule_parallel(|root| root.rotate_y(0.1));
        };
        world.add_system(spin).unwrap();
        world.spawn_batch((0..1500).map(|x| at(x as f32)));
        play(world, 7, 4000, 6, |world| hashes.push(world.state_hash().unwrap()));
        hashes
    };
    let expected = hashes(1, false);
    for (threads, is_fused) in [(1, true), (2, false), (2, true), (7, false), (7, true)] {
        assert_eq!(hashes(threads, is_fused), expected, "on {threads} threads");
    }
}

#[test]
fn restores_leave_no_stale_matrix_and_change_no_result() {
    let trace = |seed, rolls_back| {
        let (mut trace, mut random) = (Vec::new(), Random::new(seed, 1, 0));
        play(new_world(), seed, 60, 30, |world| {
            let snapshot = world.snapshot().unwrap();
            let of = dotwork_ecs::ComponentType::of::<LocalToWorld>();
            let versions = Vec::from_iter(world.chunks().map(|chunk| chunk.change_version(of)));
            trace.push((world.state_hash().unwrap(), versions));
            check(world);
            if rolls_back {
                let all: Vec<_> = world.entities().collect();
                all.iter().step_by(3).for_each(|&entity| edit_values(world, &mut random, entity));
                edit_shape(world, &mut random, all[all.len() / 2], all[0]);
                update(world);
                world.restore(&snapshot).unwrap();
            }
        });
        trace
    };
    (0..4).for_each(|seed| assert_eq!(trace(seed, true), trace(seed, false), "seed {seed}"));
}
