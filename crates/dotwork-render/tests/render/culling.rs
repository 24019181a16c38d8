//! Culling keeps all that is visible, and little else.

use dotwork_ecs::{Entity, With};
use dotwork_graphics::*;
use dotwork_math::{Aabb, Affine3, Quat, Random, Vec3, compose_affine};
use dotwork_transform::LocalToWorld;

use crate::stage::*;

fn within(random: &mut Random, reach: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| random.range(-reach..reach)))
}

/// Cubes of any turn and scale, mirrored too, in clumps so that chunks differ in place.
fn scatter(stage: &mut Stage, random: &mut Random, middle: Vec3) -> Vec<Affine3> {
    let mut matrices = Vec::new();
    for _ in 0..5 {
        let (clump, spread) = (middle + within(random, 25.0), random.range(2.0..20.0));
        matrices.extend((0..400).map(|_| {
            let turn = Quat::look_rotation(within(random, 1.0), Vec3::Y);
            compose_affine(clump + within(random, spread), turn, within(random, 2.0))
        }));
    }
    let cube = stage.unlit_cube(Color::WHITE).components();
    stage.world.spawn_batch(matrices.iter().map(|&matrix| (cube, LocalToWorld(matrix))));
    matrices
}

fn aim(stage: &mut Stage, random: &mut Random, middle: Vec3) {
    let projection = match random.range(0..3_u32) {
        0 => Projection::Orthographic { height: random.range(5.0..80.0) },
        _ => Projection::Perspective { vertical_fov: random.range(0.2..2.5) },
    };
    let far = (random.range(0..2_u32) == 0).then(|| random.range(20.0..80.0));
    let camera = Camera { projection, near: random.range(0.1..5.0), far, ..Camera::default() };
    stage.look(camera, middle + within(random, 40.0), middle + within(random, 15.0));
}

fn has_corner_in_view(view: &View, matrix: &Affine3) -> bool {
    let to_camera = view.axes().transpose();
    (0..8).any(|bits| {
        let corner = Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
        let seen = to_camera * (matrix.matrix3 * corner + (matrix.translation - view.position()));
        (view.camera.near..view.far()).contains(&-seen.z)
            && seen.truncate().abs().cmplt(view.half_size_at(-seen.z)).all()
    })
}

#[test]
fn gfx_05_culling_never_removes_an_entity_with_a_corner_in_view() {
    for (seed, middle) in [(1, Vec3::ZERO), (2, Vec3::new(2e4, -3e3, 1e4))] {
        let (mut stage, mut random) = (Stage::new(), Random::new(seed, 0, 0));
        let matrices = scatter(&mut stage, &mut random, middle);
        let cubes: Vec<_> = stage.world.query_filtered::<Entity, With<Drawn>>().iter().collect();
        stage.world.add_all(&cubes[..], Hidden).unwrap();
        let mut all_in_view = 0;
        for round in 0..12 {
            aim(&mut stage, &mut random, middle);
            // With the rest hidden, the count can be right only if each of these was kept.
            let mut in_view = 0;
            for (&cube, matrix) in cubes.iter().zip(&matrices) {
                let is_in_view = has_corner_in_view(&stage.view, matrix);
                stage.world.set_enabled::<Hidden>(cube, !is_in_view).unwrap();
                in_view += usize::from(is_in_view);
            }
            assert_eq!(stage.prepare().visible, in_view, "seed {seed}, round {round}");
            all_in_view += in_view;
        }
        assert!(all_in_view > 2000, "the views saw only {all_in_view}");
    }
}

#[test]
fn gfx_05_the_picture_is_the_same_as_with_bounds_that_cull_nothing() {
    let [mut culled, mut whole] = [Stage::new(), Stage::new()];
    let mut random = Random::new(3, 0, 0);
    scatter(&mut whole, &mut random.clone(), Vec3::ZERO);
    scatter(&mut culled, &mut random, Vec3::ZERO);
    for bounds in whole.world.query::<&mut LocalBounds>() {
        bounds.0 = Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY);
    }
    let mut removed = 0;
    for round in 0..16 {
        aim(&mut culled, &mut random, Vec3::ZERO);
        whole.view = culled.view;
        let (some, all) = (culled.shoot(), whole.shoot());
        assert_eq!(all.counters.visible, 2000);
        assert_eq!(some.picture, all.picture, "round {round}");
        removed += 2000 - some.counters.visible;
    }
    assert!(removed > 8000, "culling removed only {removed}");
}

#[test]
fn gfx_05_only_a_chunk_on_the_edge_has_its_entities_tested() {
    let mut stage = Stage::with(|it| it.shadow_map_size = 0);
    let cube = Drawable::CUBE.components();
    let inside = (0..512).map(|_| at(0.0, 0.0, 0.0));
    let outside = (0..512).map(|_| at(50.0, 0.0, 0.0));
    let across = (0..100).map(|x| at(x as f32, 0.0, 0.0));
    stage.world.spawn_batch(inside.chain(outside).chain(across).map(|place| (cube, place)));
    let counters = stage.prepare();
    assert_eq!((counters.chunks, counters.tested, counters.visible), (3, 100, 512 + 5));

    let bounds = stage.renderer.bounds(&stage.world);
    assert!(bounds.min.abs_diff_eq(Vec3::splat(-0.5), 1e-3), "{bounds:?}");
    assert!(bounds.max.abs_diff_eq(Vec3::new(99.5, 0.5, 0.5), 1e-3), "{bounds:?}");
}

#[test]
fn gfx_14_a_mesh_that_is_swapped_in_is_not_culled_by_the_bounds_of_the_last() {
    let mut stage = Stage::new();
    let (small, large) = (stage.unlit_cube(Color::RED), stage.mesh([square()]));
    // The view ends at x = 4, which only the square reaches.
    let entity = stage.spawn(small, at(5.0, 0.0, 0.0));
    stage.spawn(small, at(6.0, 0.0, 0.0));
    for (drawable, visible) in [(small, 0), (large, 1), (small, 0), (large, 1)] {
        stage.world.get_mut::<Drawn>(entity).unwrap().mesh = drawable.drawn.mesh;
        let shot = stage.shoot();
        assert_eq!((shot.counters.visible, shot.at(3.5, 0.0)), (visible, [BLACK, RED][visible]));
    }
    stage.world.set(entity, at(0.0, -5.0, 0.0)).unwrap();
    assert_eq!(stage.shoot().at(0.0, -3.5), RED);
    stage.world.set(entity, LocalBounds(Aabb::EMPTY)).unwrap();
    assert_eq!(stage.shoot().counters.visible, 0);
}
