//! How many draws and uploads a scene takes.

use dotwork_ecs::Entity;
use dotwork_graphics::*;
use dotwork_math::{UVec2, Vec3};
use dotwork_render::Renderer;

use crate::stage::*;

fn color_of(index: u32) -> u32 {
    index.wrapping_mul(0x9e_3779) & 0xff_ffff
}

/// Fills the view with unlit cubes, `pixels` across and each in its own colour, row by row.
fn mosaic(stage: &mut Stage, cells: UVec2, pixels: u32) -> Vec<Entity> {
    let middle = (cells.as_vec2() / 2.0 - 0.5).extend(0.0);
    stage.view.size = cells * pixels;
    stage.look(flat(cells.y as f32), middle + Vec3::Z * 10.0, middle);
    let cube = stage.unlit_cube(Color::WHITE).components();
    stage.world.spawn_batch((0..cells.x * cells.y).map(|index| {
        let place = at((index % cells.x) as f32, (index / cells.x) as f32, 0.0);
        (cube, place, BaseColor(Color::hex(color_of(index))))
    }))
}

#[track_caller]
fn assert_mosaic(shot: &Shot, cells: UVec2, step: usize) {
    for index in (0..cells.x * cells.y).step_by(step) {
        let [_, color @ ..] = color_of(index).to_be_bytes();
        assert_near(shot.at((index % cells.x) as f32, (index / cells.x) as f32), color);
    }
}

#[test]
fn gfx_03_a_hundred_thousand_cubes_in_different_colours_are_one_draw_per_pass() {
    let (mut stage, cells) = (Stage::new(), UVec2::new(400, 250));
    mosaic(&mut stage, cells, 1);
    let shot = stage.shoot();
    assert_eq!((shot.counters.visible, shot.counters.draws), (100_000, 1));
    assert_eq!((shot.counters.shadow_passes, shot.counters.shadow_draws), (1, 1));
    assert_eq!(shot.counters.triangles, 1_200_000);
    assert_mosaic(&shot, cells, 7);
}

#[test]
fn gfx_03_draws_go_by_mesh_and_material_not_by_archetype_or_id() {
    let mut stage = Stage::new();
    let (red, red_again) = (stage.unlit_cube(Color::RED), stage.unlit_cube(Color::RED));
    stage.spawn(red, at(-2.0, 0.0, 0.0));
    stage.world.spawn((red_again.components(), at(0.0, 0.0, 0.0), BaseColor(Color::BLUE)));
    assert_eq!(stage.shoot().counters.draws, 1);

    let green = stage.unlit_cube(Color::GREEN);
    stage.spawn(green, at(2.0, 0.0, 0.0));
    stage.spawn(Drawable::SPHERE.with_material(red.drawn.material), at(0.0, 2.0, 0.0));
    let shot = stage.shoot();
    assert_eq!([-2.0, 0.0, 2.0].map(|x| shot.at(x, 0.0)), [RED, BLUE, GREEN]);
    assert_eq!((shot.counters.draws, shot.counters.shadow_draws), (3, 2));
}

#[test]
fn gfx_06_only_changed_chunks_are_uploaded() {
    let (mut stage, cells) = (Stage::new(), UVec2::splat(64));
    let cubes = mosaic(&mut stage, cells, 2);
    let first = stage.shoot();
    assert_eq!(first.counters.uploaded_chunks, 8);

    let still = stage.shoot();
    assert_eq!((still.counters.uploaded_chunks, still.counters.uploaded_bytes), (0, 0));
    assert_eq!(still.picture, first.picture);
    stage.view.placement.translation.x += 1.0;
    assert_eq!(stage.shoot().counters.uploaded_bytes, 0);
    stage.view.placement.translation.x -= 1.0;

    stage.world.set(cubes[0], BaseColor(Color::GREEN)).unwrap();
    stage.world.set(cubes[4095], at(5.0, 5.0, 1.0)).unwrap();
    // A frame that is only prepared loses nothing.
    stage.prepare();
    stage.prepare();
    let changed = stage.shoot();
    assert_eq!([changed.at(0.0, 0.0), changed.at(63.0, 63.0)], [GREEN, BLACK]);
    assert_eq!(changed.at(5.0, 5.0), first.at(63.0, 63.0));
    assert_eq!(changed.counters.uploaded_bytes, first.counters.uploaded_bytes / 4);

    stage.world.despawn(cubes[4000]);
    assert_eq!(stage.shoot().counters.uploaded_chunks, 1);
}

#[test]
fn gfx_06_a_buffer_grows_without_sending_again_what_it_held() {
    let (mut stage, cells) = (Stage::new(), UVec2::splat(32));
    mosaic(&mut stage, cells, 2);
    let before = stage.shoot().counters;
    let far = stage
        .world
        .spawn_batch((0..20_480).map(|_| (Drawable::CUBE.components(), at(1e3, 0.0, 0.0))));
    let grown = stage.shoot();
    assert!(grown.counters.instance_bytes > before.instance_bytes);
    assert_eq!(grown.counters.uploaded_chunks, 40);
    assert_mosaic(&grown, cells, 1);

    stage.world.despawn_all(&far[..]).unwrap();
    let shrunk = stage.shoot();
    assert_eq!(
        (shrunk.counters.instance_bytes, shrunk.counters.uploaded_chunks),
        (before.instance_bytes, 0)
    );
    assert_mosaic(&shrunk, cells, 1);
}

#[test]
fn gfx_06_a_scene_beyond_one_buffer_still_draws() {
    // The lower limit is below a chunk's size, and splits the lists of instances too.
    for (limit, pages) in [(100_000, 3), (4096, 8)] {
        let (mut stage, cells) = (Stage::with(|it| it.buffer_limit = limit), UVec2::splat(64));
        mosaic(&mut stage, cells, 1);
        let shot = stage.shoot();
        assert_eq!(shot.counters.draws, pages);
        assert_mosaic(&shot, cells, 1);
    }
}

#[test]
fn gfx_06_after_any_edits_the_picture_is_that_of_a_new_renderer() {
    let mut stage = Stage::with(|it| it.buffer_limit = 80_000);
    let mut free = mosaic(&mut stage, UVec2::splat(48), 1);
    let other = stage.unlit_cube(Color::BLUE).drawn;
    let mut random = dotwork_math::Random::new(6, 0, 0);
    for round in 0..12_u8 {
        for _ in 0..random.range(1..300_u32) {
            let pick = random.range(0..free.len() as u32) as usize;
            let (world, cube) = (&mut stage.world, free[pick]);
            match random.range(0..7_u32) {
                0 => _ = world.despawn(free.swap_remove(pick)),
                1 => _ = world.remove::<BaseColor>(cube),
                2 => _ = world.add(cube, BaseColor(Color::hex(random.range(0..1 << 24)))).unwrap(),
                3 => _ = world.add(cube, Hidden).unwrap(),
                4 => _ = world.set_enabled::<Hidden>(cube, false),
                5 => world.set(cube, other).unwrap(),
                _ => {
                    _ = world
                        .add(cube, DrawSettings { layer: round, ..Default::default() })
                        .unwrap()
                }
            }
        }
        let shot = stage.shoot();
        if round % 4 == 3 {
            let fresh = Renderer::new(gpu()).screenshot(&stage.world, &stage.view).unwrap();
            assert_eq!(shot.picture, fresh, "round {round}");
        }
    }
}

#[test]
fn gfx_06_a_restored_snapshot_and_another_world_are_noticed() {
    let mut stage = Stage::new();
    let cube = stage.unlit_cube(Color::WHITE).components();
    let red = stage.world.spawn((cube, at(0.0, 0.0, 0.0), BaseColor(Color::RED)));
    let snapshot = stage.world.snapshot().unwrap();
    stage.world.set(red, BaseColor(Color::GREEN)).unwrap();
    assert_eq!(stage.shoot().at(0.0, 0.0), GREEN);
    stage.world.restore(&snapshot).unwrap();
    assert_eq!(stage.shoot().at(0.0, 0.0), RED);

    stage.world = Stage::new().world;
    let cube = stage.unlit_cube(Color::WHITE).components();
    stage.world.spawn((cube, at(0.0, 0.0, 0.0), BaseColor(Color::BLUE)));
    assert_eq!(stage.shoot().at(0.0, 0.0), BLUE);
}
