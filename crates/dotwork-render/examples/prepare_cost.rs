//! Prints the CPU cost of preparing a frame of a million cubes, still and moving.
//!
//! `cargo run --release -p dotwork-render --example prepare_cost [COUNT]`

use std::time::Instant;

use dotwork_ecs::{Failure, World};
use dotwork_graphics::{BaseColor, Camera, Color, Drawable, View};
use dotwork_math::{Affine3, UVec2, Vec3};
use dotwork_render::{Gpu, Renderer};
use dotwork_transform::LocalToWorld;

const FRAMES: usize = 41;

fn main() -> Result<(), Failure> {
    let count = std::env::args().nth(1).map_or(Ok(1_000_000), |text| text.parse::<u32>())?;
    let side = count.isqrt().max(1);
    let mut world = World::new();
    world.spawn_batch((0..count).map(|index| {
        let cell = Vec3::new((index % side) as f32, 0.0, (index / side) as f32);
        let color = BaseColor(Color::hex(index));
        (Drawable::CUBE.components(), LocalToWorld(Affine3::from_translation(cell)), color)
    }));

    let middle = Vec3::new(0.5, 0.0, 0.5) * side as f32;
    let eye = middle + Vec3::new(0.0, 1.0, 1.0) * side as f32;
    let mut view = View::looking_at(Camera::default(), eye, middle, UVec2::new(1280, 720));
    let mut renderer = Renderer::new(&Gpu::new()?);
    let threads = world.pool().threads();

    // The median of the frames, without the time that `change` takes.
    let mut measure = |name: &str, change: fn(&mut World, &mut View)| {
        let mut times = Vec::new();
        for _ in 0..FRAMES {
            change(&mut world, &mut view);
            let start = Instant::now();
            renderer.prepare(&world, &view)?;
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
        times.sort_by(f64::total_cmp);
        let (median, visible) = (times[FRAMES / 2], renderer.counters().visible);
        println!("{name:<24}{median:8.3} ms  ({visible} visible)");
        Ok::<_, Failure>(median)
    };

    println!("preparing {count} entities on {threads} threads, with shadows");
    let still = measure("still", |_, _| {})?;
    let panned = measure("still, camera moving", |_, view| view.placement.translation.x += 0.01)?;
    let moving = measure("moving", |world, _| {
        world.query::<&mut LocalToWorld>().for_each(|place| place.0.translation.y += 0.01);
    })?;
    println!(
        "still / moving: {:.3}; with the camera moving: {:.3}",
        still / moving,
        panned / moving
    );
    Ok(())
}
