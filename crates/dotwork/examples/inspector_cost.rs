//! Prints what the open inspector adds to a frame, at 10,000 entities and at a million.
//!
//! The cost is the time spent in the panels (layout and triangles, not the GPU) and in recording
//! the journal, the profile and the history. Run it with `--release --features inspector`.

use std::time::{Duration, Instant};

use dotwork::inspector::{Panel, egui};
use dotwork::prelude::*;
use dotwork::{Options, RunningApp};

const SIZES: [usize; 2] = [10_000, 1_000_000];
const WARM_UP: u32 = 60;
const FRAMES: u32 = 600;
const PANELS: [Panel; 5] =
    [Panel::Systems, Panel::Components, Panel::Archetypes, Panel::Profiler, Panel::Journal];

#[derive(Component, Clone, Copy)]
struct Position(Vec3);

#[derive(Component, Clone, Copy)]
struct Velocity(Vec3);

#[simd]
fn travel(time: Time, mut things: Query<(&mut Position, &Velocity)>) {
    let dt = time.delta();
    things.schedule_parallel(move |(position, velocity)| position.0 += velocity.0 * dt);
}

fn start(entities: usize) -> Result<RunningApp> {
    let mut app = App::new().system(travel).start(&Options::default())?;
    for index in 0..entities {
        let entity = app.world_mut().spawn((Position(Vec3::X * index as f32), Velocity(Vec3::Y)));
        if index == entities / 2 {
            app.inspector().select(entity);
        }
    }
    Ok(app)
}

/// Milliseconds in one frame.
#[derive(Default)]
struct Cost {
    update: f64,
    longest_update: f64,
    panels: f64,
}

fn measure(app: &mut RunningApp) -> Result<Cost> {
    let (context, mut cost) = (egui::Context::default(), Cost::default());
    let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1280.0, 720.0)));
    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
    for frame in 0..WARM_UP + FRAMES {
        let start = Instant::now();
        if app.inspector().is_open() {
            app.inspector().bring_forward(PANELS[frame as usize / 10 % PANELS.len()]);
            let input = egui::RawInput { screen_rect, ..Default::default() };
            let mut output = context.run_ui(input, |ui| _ = app.show_inspector(ui));
            output.textures_delta.clear();
            std::hint::black_box(context.tessellate(output.shapes, 1.0));
        }
        let panels = start.elapsed();
        app.step(1)?;
        let update = milliseconds(start.elapsed() - panels);
        if frame >= WARM_UP {
            cost.panels += milliseconds(panels) / f64::from(FRAMES);
            cost.update += update / f64::from(FRAMES);
            cost.longest_update = cost.longest_update.max(update);
        }
    }
    Ok(cost)
}

fn main() -> Result {
    println!("Milliseconds per frame, the mean of {FRAMES}, with every entity moving");
    println!(" entities  bare update  panels  recording  inspector  longest update");
    let mut totals = Vec::new();
    for entities in SIZES {
        let mut app = start(entities)?;
        let bare = measure(&mut app)?.update;
        app.set_inspecting(true);
        let Cost { update, longest_update, panels } = measure(&mut app)?;
        let (recording, total) = (update - bare, panels + update - bare);
        println!(
            "{entities:>9}  {bare:>11.3}  {panels:>6.3}  {recording:>9.3}  {total:>9.3}  {longest_update:>14.3}"
        );
        totals.push(total);
    }
    println!("The inspector costs {:.2} times as much at a million.", totals[1] / totals[0]);
    Ok(())
}
