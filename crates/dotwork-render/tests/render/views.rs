//! Projections, targets, lines and picking.

use dotwork_graphics::*;
use dotwork_math::{Affine3, UVec2, Vec2, Vec3};
use dotwork_render::wgpu::{self, TextureFormat};
use dotwork_transform::LocalToWorld;

use crate::stage::*;

#[test]
fn depth_tells_close_surfaces_apart_far_away() {
    let cases = [(Camera::default(), 5000.0, 0.01, 2000.0), (flat(8.0), 10.0, 1e-4, 4.0)];
    for (camera, distance, gap, size) in cases {
        let mut stage = Stage::new();
        stage.look(camera, Vec3::Z * distance, Vec3::ZERO);
        // The farther is drawn last, and would win a tie.
        for (color, z) in [(Color::RED, gap), (Color::GREEN, 0.0)] {
            let sheet = Drawable::PLANE.with_material(stage.material(unlit(color)));
            stage.spawn(sheet, upright(at(0.0, 0.0, z), size));
        }
        assert_eq!(stage.shoot().at(0.0, 0.0), RED, "{camera:?}");
    }
}

#[test]
fn a_scene_far_from_the_origin_looks_the_same() {
    let [near, far] = [0.0, 500_000.0].map(|x| {
        let mut stage = Stage::with(|it| it.shadow_map_size = 0);
        stage.look(Camera::default(), Vec3::new(x + 1.0, 1.0, 1.0), Vec3::X * x);
        stage.spawn(Drawable::SPHERE, at(x, 0.0, 0.0));
        stage.shoot().picture
    });
    assert_eq!(near, far);
}

#[test]
fn edges_are_smoothed_unless_that_is_switched_off() {
    for is_on in [true, false] {
        let mut stage = Stage::with(|it| it.anti_aliasing = is_on);
        let cube = stage.unlit_cube(Color::WHITE);
        stage.spawn(cube, scaled(LocalToWorld(Affine3::from_rotation_z(0.3)), Vec3::splat(4.0)));
        let picture = stage.shoot().picture;
        assert_eq!(picture.rgba().iter().any(|value| (1..255).contains(value)), is_on);
    }
}

#[test]
fn any_eight_bit_target_gets_the_same_colours_and_a_part_leaves_the_rest() {
    let mut stage = Stage::new();
    let cube = stage.unlit_cube(Color::hex(0x4080c0));
    stage.spawn(cube, at(0.0, 0.0, 0.0));
    let formats =
        [TextureFormat::Bgra8UnormSrgb, TextureFormat::Rgba8Unorm, TextureFormat::Bgra8Unorm];
    for (format, origin) in formats.into_iter().flat_map(|format| [(format, 0), (format, 20)]) {
        let texture = gpu().device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 64 + origin, height: 64, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let target = texture.create_view(&Default::default());
        stage
            .renderer
            .render_at(&stage.world, &stage.view, &target, UVec2::new(origin, 0))
            .unwrap();
        let picture = gpu().read(&texture).unwrap();
        let [color @ .., _] = picture.pixel(origin + 32, 32);
        assert_near(color, [0x40, 0x80, 0xc0]);
        assert_eq!(picture.pixel(0, 0)[3], if origin == 0 { 255 } else { 0 });
    }
}

#[test]
fn a_picture_survives_png() {
    let mut stage = Stage::new();
    stage.view.size = UVec2::new(37, 21);
    stage.spawn(Drawable::SPHERE, scaled(at(1.0, 1.0, 0.0), Vec3::splat(5.0)));
    let picture = stage.shoot().picture;
    let decoded = image::load_from_memory(&picture.to_png().unwrap()).unwrap().into_rgba8();
    assert_eq!((decoded.dimensions(), &decoded.as_raw()[..]), ((37, 21), picture.rgba()));
}

#[test]
fn debug_lines_are_drawn_and_hidden_by_what_is_nearer() {
    let mut stage = Stage::new();
    let cube = stage.unlit_cube(Color::RED);
    stage.spawn(cube, at(0.0, 0.0, 0.0));
    // Through the middle of a row of pixels.
    let y = 0.0625;
    let lines = stage.world.resource_mut::<DebugLines>().unwrap();
    lines.line(Vec3::new(-3.0, y, -5.0), Vec3::new(3.0, y, -5.0), Color::GREEN);
    lines.line(Vec3::NAN, Vec3::ZERO, Color::BLUE);
    let shot = stage.shoot();
    assert_eq!([shot.at(-2.0, y), shot.at(0.0, y), shot.at(-2.0, 1.0)], [GREEN, RED, BLACK]);
    stage.world.resource_mut::<DebugLines>().unwrap().clear();
    assert_eq!(stage.shoot().at(-2.0, y), BLACK);
}

#[test]
fn picking_finds_the_nearest_triangles_that_are_drawn() {
    let mut stage = Stage::new();
    let wall = stage.spawn(Drawable::CUBE, scaled(at(0.0, 0.0, -3.0), Vec3::new(-6.0, 6.0, 1.0)));
    let ball = stage.spawn(Drawable::SPHERE, scaled(at(0.0, 0.0, 0.0), Vec3::splat(4.0)));
    stage.world.spawn((Drawable::CUBE.components(), at(0.0, 0.0, 4.0), Hidden));
    let layer = DrawSettings { layer: 1, ..Default::default() };
    stage.world.spawn((Drawable::CUBE.components(), at(0.0, 0.0, 6.0), layer));
    stage.view.camera.layers = 1;

    let mut pick =
        |x, y| stage.renderer.pick(&stage.world, &stage.view, stage.view.ray(Vec2::new(x, y)));
    let hit = pick(32.0, 32.0).unwrap();
    assert_eq!(hit.entity, ball);
    assert!((hit.distance - 8.0).abs() < 0.05 && (hit.point.z - 2.0).abs() < 0.05, "{hit:?}");
    // This is in the ball's box, but beside the ball.
    let hit = pick(46.0, 46.0).unwrap();
    assert!(hit.entity == wall && (hit.point.z + 2.5).abs() < 1e-3, "{hit:?}");
    assert_eq!(pick(1.0, 1.0), None);
}
