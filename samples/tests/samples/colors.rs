use dotwork::RunningApp;
use dotwork::prelude::*;
use dotwork_samples::colors::{self, Tint};
use dotwork_samples::wave::Cube;

use crate::support::*;

/// Seen from straight above, with no perspective.
const CAMERA: &str = "[[object]]\nname = 'Camera'\nposition = [0, 100, 0]\nrotation = [-90, 0, 0]\n\
    Camera.orthographic_height = 90\nEnvironment = { background = '#000', ambient = [1, 1, 1] }\n\
    Light.intensity = 0";

fn after(frames: u64, grid: &str, effects: &str) -> RunningApp {
    let scene = object(&format!("WaveGrid = {{ {grid} }}\nEffects = {{ {effects} }}")) + CAMERA;
    let mut app = start(with_scene(colors::app(), &scene), 0.02);
    app.step(frames).unwrap();
    app
}

fn expected_tint(position: Vec3, seconds: f64) -> [f64; 3] {
    let s = 3.0 * seconds + 0.2 * f64::from(position.length());
    let blue = ((2.2 * s).sin() + 1.0) * ((2.2 * s).cos() + 1.0) / 4.0;
    [(s.sin() + 1.0) / 2.0, ((1.1 * s).cos() + 1.0) / 2.0, blue]
}

#[test]
fn each_cube_is_tinted_by_its_phase() {
    let mut app = after(10, "half_z = 4", "tint = true");
    let cubes = app.world_mut().query::<(&Tint, &LocalTransform)>();
    assert_eq!(cubes.count(), 640);
    for (tint, cube) in &cubes {
        let pairs = tint.0.to_array().into_iter().zip(expected_tint(cube.position, 0.2));
        pairs.for_each(|(actual, expected)| assert_near(actual, expected, 1e-4));
    }
}

#[test]
fn gfx_02_meshes_and_materials_are_swapped_with_no_structural_change() {
    let mut app = after(1, "half_z = 4", "swap = true");
    let layout = |world: &World| world.chunks().map(|c| c.order_version()).collect::<Vec<_>>();
    let before = layout(app.world());
    app.step(11).unwrap();
    assert_eq!(layout(app.world()), before);

    let cubes = app.world_mut().query_filtered::<(&Drawn, &LocalTransform), With<Cube>>();
    let cubes: Vec<_> = cubes.iter().map(|(drawn, cube)| (*drawn, cube.position.y)).collect();
    let (graphics, mut counts) = (app.world().resource::<Graphics>().unwrap(), [0; 3]);
    for (drawn, y) in cubes {
        // Red, green or blue.
        let channel = usize::from(y <= 5.0) + usize::from(y < -5.0);
        assert_eq!(drawn.mesh, [MeshId::SPHERE, MeshId::CAPSULE, MeshId::CYLINDER][channel]);
        let color = graphics.materials(drawn.material, None).unwrap()[0].surface.color;
        assert!((0..3).all(|other| other == channel || color[other] < color[channel]));
        counts[channel] += 1;
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn the_cubes_within_thirty_cells_are_left_to_draw() {
    let mut app = after(1, "", "hide = true");
    // The circle of radius 30 holds 2,821 points of the grid.
    assert_eq!(app.world_mut().query_filtered::<&Cube, Without<Hidden>>().count(), 2821);
}

#[cfg(feature = "render")]
#[test]
fn the_pixels_have_the_tints_and_all_colours_share_a_draw() {
    let mut app = after(10, "", "tint = true, hide = true");
    let (picture, view) = (app.screenshot().unwrap(), app.view());
    assert_eq!((app.render_counters().visible, app.render_counters().draws), (2821, 1));

    let linear = |byte: u8| ((f32::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4);
    for cube in positions::<With<Cube>>(app.world_mut()) {
        let at = view.pixel(cube).unwrap();
        let is_shown = cube.x.hypot(cube.z) < 30.01 * 1.1;
        let expected = if is_shown { expected_tint(cube, 0.2) } else { [0.0; 3] };
        let found = picture.pixel(at.x as u32, at.y as u32);
        for (found, expected) in found.into_iter().zip(expected) {
            // A lit surface has a faint sheen, and the brightest colours are eased down to 0.9.
            assert_near(linear(found), expected, 0.1);
        }
    }
}

#[cfg(feature = "render")]
#[test]
fn three_looks_are_three_draws() {
    let mut app = after(12, "half_x = 30, half_z = 2", "swap = true");
    let (picture, view) = (app.screenshot().unwrap(), app.view());
    assert_eq!((app.render_counters().visible, app.render_counters().draws), (240, 3));
    for cube in positions::<With<Cube>>(app.world_mut()) {
        let at = view.pixel(cube).unwrap();
        let found = picture.pixel(at.x as u32, at.y as u32);
        let strongest = (0..3).max_by_key(|&channel| found[channel]).unwrap();
        assert_eq!(strongest, usize::from(cube.y <= 5.0) + usize::from(cube.y < -5.0));
    }
}
