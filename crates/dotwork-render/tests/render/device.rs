//! The device's limits and failures.

use dotwork_graphics::*;
use dotwork_math::{UVec2, Vec3};
use dotwork_render::{Error, Gpu, Renderer, wgpu};
use image::ImageEncoder;

use crate::stage::*;

fn red_cube() -> Stage {
    let mut stage = Stage::with(|settings| settings.anti_aliasing = false);
    let cube = stage.unlit_cube(Color::RED);
    stage.spawn(cube, at(0.0, 0.0, 0.0));
    stage
}

#[test]
fn a_lost_device_is_an_error_and_another_draws_the_same_world() {
    let (mut stage, doomed) = (red_cube(), Gpu::new().unwrap());
    let mut renderer = Renderer::new(&doomed);
    let target = doomed.offscreen_target(stage.view.size).unwrap();
    let view = target.create_view(&Default::default());
    renderer.render(&stage.world, &stage.view, &view).unwrap();
    assert!(!doomed.is_lost());

    doomed.device.destroy();
    _ = doomed.device.poll(wgpu::PollType::wait_indefinitely());
    let drawn = renderer.render(&stage.world, &stage.view, &view);
    assert!(matches!(drawn, Err(Error::DeviceLost { .. })) && doomed.is_lost(), "{drawn:?}");
    assert!(matches!(doomed.read(&target), Err(Error::DeviceLost { .. })));
    assert_eq!(stage.shoot().at(0.0, 0.0), RED);
}

#[test]
fn a_mistake_of_someone_else_on_the_device_is_returned_once_and_is_no_panic() {
    let gpu = Gpu::new().unwrap();
    let (size, usage) = (u64::MAX / 2, wgpu::BufferUsages::VERTEX);
    let label = Some("too large");
    _ = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label,
        size,
        usage,
        mapped_at_creation: false,
    });
    let error = gpu.offscreen_target(UVec2::ONE).unwrap_err().to_string();
    assert!(error.contains("too large"), "{error}");
    assert!(gpu.offscreen_target(UVec2::ONE).is_ok());
}

#[test]
fn a_picture_that_is_read_in_strips_is_whole() {
    let mut stage = red_cube();
    let blue = stage.unlit_cube(Color::BLUE);
    stage.spawn(blue, at(0.0, -3.5, 0.0));
    stage.view.size = UVec2::new(1030, 1200);
    let shot = stage.shoot();
    assert_eq!(shot.picture.rgba().len(), 1030 * 1200 * 4);
    assert_eq!([3.5, 0.0, -2.5, -3.5].map(|y| shot.at(0.0, y)), [BLACK, RED, BLACK, BLUE]);
}

#[test]
fn gfx_11_debug_lines_beyond_one_buffer_are_drawn() {
    let mut stage = Stage::with(|settings| settings.buffer_limit = 5600);
    for (height, count) in [(2.06, 100), (-2.06, 1)] {
        let lines = stage.world.resource_mut::<DebugLines>().unwrap();
        let end = |x| Vec3::new(x, height, 0.0);
        (0..count).for_each(|_| lines.line(end(-3.0), end(3.0), Color::WHITE));
    }
    let shot = stage.shoot();
    assert_eq!([2.06, 0.0, -2.06].map(|y| shot.at(0.0, y) != BLACK), [true, false, true]);
}

#[test]
fn an_image_too_wide_for_the_device_is_shrunk_and_one_that_claims_too_much_is_refused() {
    let width = gpu().device.limits().max_texture_dimension_2d + 7;
    let wide = png(width, &vec![[0, 255, 0, 255]; width as usize]);

    let mut bytes = Vec::new();
    let encoder = image::codecs::jpeg::JpegEncoder::new(&mut bytes);
    encoder.write_image(&[0], 1, 1, image::ExtendedColorType::L8).unwrap();
    let header = bytes.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    bytes[header + 5..][..4].copy_from_slice(&[20_000_u16.to_be_bytes(); 2].concat());
    let boastful = Image { format: ImageFormat::Jpeg, bytes };

    let mut stage = Stage::new();
    for (image, x) in [(wide, -2.0), (boastful, 2.0)] {
        let surface = Surface { color_texture: Some(Texture::default()), ..unlit(Color::WHITE) };
        let material = stage.add(Material::new(&surface).unwrap().with_image(&image).unwrap());
        stage.spawn(Drawable::CUBE.with_material(material), at(x, 0.0, 0.0));
    }
    let shot = stage.shoot_with_warnings();
    assert_eq!([shot.at(-2.0, 0.0), shot.at(2.0, 0.0)], [GREEN, WHITE]);
    let [warning] = &stage.renderer.take_warnings()[..] else { panic!("one warning") };
    assert!(warning.to_string().contains("20000x20000 pixels"), "{warning}");
}
