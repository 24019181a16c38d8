//! Which entities are drawn, as what, and in which order.

use std::sync::Arc;

use dotwork_assets::Blob;
use dotwork_ecs::{Disabled, Entity, Prefab, Query};
use dotwork_graphics::*;
use dotwork_math::Vec3;
use dotwork_transform::{LocalToWorld, LocalTransform};

use crate::stage::*;

#[test]
fn gfx_01_an_entity_needs_a_matrix_bounds_and_a_choice() {
    let mut stage = Stage::new();
    let cube = stage.unlit_cube(Color::RED);
    stage.world.spawn(cube.at(LocalTransform::from_xyz(-2.0, 0.0, 0.0)));
    stage.world.spawn(cube.components());
    stage.world.spawn((cube.drawn, at(2.0, 0.0, 0.0)));
    stage.world.spawn((cube.bounds, at(2.0, 2.0, 0.0)));
    let shot = stage.shoot();
    assert_eq!([shot.at(-2.0, 0.0), shot.at(0.0, 0.0), shot.at(2.0, 0.0)], [RED, BLACK, BLACK]);
    assert_eq!(shot.counters.entities, 1);
}

#[test]
fn gfx_01_prefabs_and_disabled_or_hidden_entities_are_not_drawn() {
    let mut stage = Stage::new();
    let cube = stage.unlit_cube(Color::RED).components();
    let prefab = stage.world.spawn((cube, at(-2.0, 0.0, 0.0), Prefab));
    let disabled = stage.world.spawn((cube, at(0.0, 0.0, 0.0), Disabled));
    let hidden = stage.world.spawn((cube, at(2.0, 0.0, 0.0), Hidden));
    let row = |stage: &mut Stage| {
        let shot = stage.shoot();
        [-2.0, 0.0, 2.0].map(|x| shot.at(x, 0.0))
    };
    assert_eq!(row(&mut stage), [BLACK; 3]);
    assert!(stage.renderer.bounds(&stage.world).is_empty());

    stage.world.remove::<Prefab>(prefab);
    stage.world.remove::<Disabled>(disabled);
    stage.world.set_enabled::<Hidden>(hidden, false).unwrap();
    assert_eq!(row(&mut stage), [RED; 3]);

    stage.world.despawn(prefab);
    stage.world.add(disabled, Disabled).unwrap();
    stage.world.set_enabled::<Hidden>(hidden, true).unwrap();
    assert_eq!(row(&mut stage), [BLACK; 3]);
}

#[test]
fn gfx_01_drawing_leaves_the_world_as_it_was() {
    let mut stage = Stage::new();
    stage.spawn(Drawable::SPHERE, at(0.0, 0.0, 0.0));
    let before = (stage.world.state_hash().unwrap(), stage.world.version());
    stage.renderer.screenshot(&stage.world, &stage.view).unwrap();
    assert_eq!((stage.world.state_hash().unwrap(), stage.world.version()), before);
}

#[test]
fn gfx_02_a_job_swaps_mesh_and_material_without_an_upload() {
    let mut stage = Stage::new();
    let (red, blue) = (stage.unlit_cube(Color::RED), stage.material(unlit(Color::BLUE)));
    for x in [-2.0, 2.0] {
        stage.spawn(red, scaled(at(x, 0.0, 0.0), Vec3::splat(3.0)));
    }
    assert_eq!(stage.shoot().at(3.3, 1.3), RED);

    let swap = move |mut all: Query<(&mut Drawn, &LocalToWorld)>| {
        all.schedule_parallel(move |(drawn, place)| {
            if place.position().x > 0.0 {
                *drawn = Drawn { mesh: MeshId::SPHERE, material: blue };
            }
        });
    };
    stage.world.run(swap).unwrap();
    let shot = stage.shoot();
    assert_eq!([shot.at(-2.0, 0.0), shot.at(2.0, 0.0), shot.at(3.3, 1.3)], [RED, BLUE, BLACK]);
    assert_eq!((shot.counters.draws, shot.counters.uploaded_bytes), (2, 0));
}

#[test]
fn gfx_02_a_table_is_drawn_from_and_released_after_its_last_entity() {
    let mut stage = Stage::new();
    let moved = square().positions.iter().map(|at| *at + Vec3::X * 4.0).collect();
    let submeshes = vec![square(), Submesh { positions: moved, ..square() }];
    let mesh = Blob::new(&Mesh { name: "Pair".into(), submeshes }).unwrap();
    let list: Arc<[_]> =
        [Color::RED, Color::GREEN].map(|c| Material::new(&unlit(c)).unwrap()).into();
    let drawn = Drawn { mesh: MeshId::in_table(&mesh), material: MaterialId::in_table(&list) };
    let table = DrawTable::new([mesh.clone()], [list]);
    let pair = stage.world.spawn((drawn, LocalBounds(mesh.bounds()), table, at(-2.0, 0.0, 0.0)));
    let shot = stage.shoot();
    assert_eq!([shot.at(-2.0, 0.0), shot.at(2.0, 0.0)], [RED, GREEN]);
    assert_eq!(shot.counters.submeshes, 2);

    stage.world.despawn(pair);
    assert!((0..300).any(|_| stage.prepare().submeshes == 0));
    assert_eq!(mesh.reference_count(), 1);
}

#[test]
fn gfx_02_ids_follow_a_registry_that_is_replaced() {
    let mut stage = Stage::new();
    let cube = stage.unlit_cube(Color::RED);
    stage.spawn(cube, at(0.0, 0.0, 0.0));
    assert_eq!(stage.shoot().at(0.0, 0.0), RED);
    *stage.world.resource_mut::<Graphics>().unwrap() = Graphics::default();
    assert_eq!(stage.unlit_cube(Color::GREEN), cube);
    assert_eq!(stage.shoot().at(0.0, 0.0), GREEN);
}

#[test]
fn gfx_03_a_camera_draws_only_its_layers() {
    let mut stage = Stage::new();
    let cube = stage.unlit_cube(Color::RED).components();
    for (x, layer) in [(-2.0, 0), (0.0, 31), (2.0, 200)] {
        stage.world.spawn((cube, at(x, 0.0, 0.0), DrawSettings { layer, ..Default::default() }));
    }
    for (layers, expected) in [(u32::MAX, [RED, RED, BLACK]), (1 << 31, [BLACK, RED, BLACK])] {
        stage.view.camera.layers = layers;
        let shot = stage.shoot();
        assert_eq!([-2.0, 0.0, 2.0].map(|x| shot.at(x, 0.0)), expected);
    }
}

/// Red up to 10 from the returned group, then green up to 20.
fn two_levels(stage: &mut Stage) -> Entity {
    let group = stage.world.spawn(at(0.0, 0.0, 0.0));
    for (color, near, far) in [(Color::RED, 0.0, 10.0), (Color::GREEN, 10.0, 20.0)] {
        let cube = stage.unlit_cube(color).components();
        let place = scaled(at(0.0, 0.0, 0.0), Vec3::splat(3.0));
        stage.world.spawn((cube, place, DetailLevel { group, near, far }));
    }
    group
}

#[test]
fn gfx_07_a_level_is_drawn_from_near_up_to_far() {
    let mut stage = Stage::new();
    two_levels(&mut stage);
    let normal = Camera::default();
    let zoomed = Camera { projection: Projection::Perspective { vertical_fov: 0.3 }, ..normal };
    let cases = [
        (normal, 9.9, RED),
        (normal, 10.1, GREEN),
        (normal, 19.9, GREEN),
        (normal, 20.1, BLACK),
        (zoomed, 30.0, RED),
        (Camera { detail_bias: 2.0, ..normal }, 30.0, GREEN),
        (flat(8.0), 500.0, RED),
        (flat(16.0), 5.0, GREEN),
        (flat(32.0), 5.0, BLACK),
    ];
    for (camera, distance, expected) in cases {
        stage.look(camera, Vec3::Z * distance, Vec3::ZERO);
        let shot = stage.shoot();
        assert_eq!(shot.at(0.0, 0.0), expected, "{camera:?} from {distance}");
        assert_eq!(shot.counters.visible, usize::from(expected != BLACK));
    }
}

#[test]
fn gfx_07_a_level_follows_its_group_and_includes_near_but_not_far() {
    let mut stage = Stage::new();
    let group = two_levels(&mut stage);
    stage.look(Camera::default(), Vec3::Z * 8.0, Vec3::ZERO);
    assert_eq!(stage.shoot().at(0.0, 0.0), RED);
    stage.world.set(group, at(0.0, 0.0, -7.0)).unwrap();
    assert_eq!(stage.shoot().at(0.0, 0.0), GREEN);
    stage.world.despawn(group);
    assert_eq!(stage.shoot().at(0.0, 0.0), RED);

    let exact = stage.view.detail_distance(Vec3::ZERO);
    for level in stage.world.query::<&mut DetailLevel>() {
        (level.near, level.far) = if level.near == 0.0 { (0.0, exact) } else { (exact, 99.0) };
    }
    let shot = stage.shoot();
    assert_eq!((shot.at(0.0, 0.0), shot.counters.visible), (GREEN, 1));
}

#[test]
fn gfx_08_the_nearer_solid_wins_in_either_order() {
    for depths in [[1.0, -1.0], [-1.0, 1.0]] {
        let mut stage = Stage::new();
        let cube = stage.unlit_cube(Color::WHITE).components();
        for (z, color) in depths.into_iter().zip([Color::RED, Color::GREEN]) {
            stage.world.spawn((cube, at(0.0, 0.0, z), BaseColor(color)));
        }
        assert_eq!(stage.shoot().at(0.0, 0.0), if depths[0] > 0.0 { RED } else { GREEN });
    }
}

#[test]
fn gfx_08_blended_entities_are_drawn_back_to_front() {
    let mut stage = Stage::new();
    let glass = stage.unlit_cube(Color::RED.with_alpha(0.5));
    let other = stage.unlit_cube(Color::GREEN.with_alpha(0.5));
    stage.spawn(glass, at(0.0, 0.0, 2.0));
    stage.spawn(other, at(0.0, 0.0, 0.0));
    let blue = BaseColor(Color::BLUE.with_alpha(0.5));
    stage.world.spawn((glass.components(), at(0.0, 0.0, -2.0), blue));

    // A half, a quarter and an eighth of the light, in sRGB.
    assert_near(stage.shoot().at(0.0, 0.0), [188, 137, 99]);
    stage.look(Camera::default(), Vec3::Z * -6.0, Vec3::ZERO);
    assert_near(stage.shoot().at(0.0, 0.0), [99, 137, 188]);

    let wall = stage.unlit_cube(Color::BLACK);
    stage.spawn(wall, scaled(at(0.0, 0.0, -1.0), Vec3::new(2.0, 2.0, 0.1)));
    assert_near(stage.shoot().at(0.0, 0.0), [0, 0, 188]);
}

#[test]
fn gfx_08_a_mirrored_entity_keeps_its_outside_out() {
    let mut stage = Stage::new();
    stage.light(LightKind::Sun, 2.0, Vec3::Z);
    let sheet = stage.mesh([Submesh { normals: vec![Vec3::Z; 4], ..square() }]);
    let scales = [[0.4, 0.4, 1.0], [-0.4, 0.4, 1.0], [-0.4, -0.4, 1.0], [0.4, 0.4, -1.0]];
    for (x, scale) in [-3.0, -1.0, 1.0, 3.0].into_iter().zip(scales) {
        stage.spawn(sheet, scaled(at(x, 0.0, 0.0), scale.into()));
    }
    let shot = stage.shoot();
    let lit = shot.at(-3.0, 0.0);
    assert!(lit[0] > 150, "{lit:?}");
    assert_eq!([-1.0, 1.0, 3.0].map(|x| shot.at(x, 0.0)), [lit, lit, BLACK]);
    assert_eq!(shot.counters.draws, 2);
}
