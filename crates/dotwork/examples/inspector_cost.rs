//! Prints what the open inspector adds to a frame, at 10,000 entities and at a million.
//!
//! The cost is the time spent in the panels (layout and triangles, not the GPU) and in recording
//! the journal, the profile and the history. Run it with `--release --features inspector`.

use std::time::{Duration, Instant};

use dotwork::inspector::{Panel, egui};
use dotwork::prelude::*;
use dotwork::{Options, RunningApp};

const SIZES: [usize; 2] = [10_000, 1_000_000];
const ROUNDS: usize = 30;
const FRAMES_IN_A_ROUND: usize = 20;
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
            app.inspector_mut().select(entity);
        }
    }
    Ok(app)
}

/// The time of all frames so far.
#[derive(Default)]
struct Cost {
    updates: Duration,
    longest_update: Duration,
    panels: Duration,
}

fn run(app: &mut RunningApp, context: &egui::Context, cost: &mut Cost) -> Result {
    let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1280.0, 720.0)));
    for _ in 0..FRAMES_IN_A_ROUND {
        let start = Instant::now();
        if app.inspector_mut().is_open() {
            let input = egui::RawInput { screen_rect, ..Default::default() };
            let mut output = context.run_ui(input, |ui| _ = app.show_inspector(ui));
            output.textures_delta.clear();
            std::hint::black_box(context.tessellate(output.shapes, 1.0));
        }
        let panels = start.elapsed();
        app.step(1)?;
        let update = start.elapsed() - panels;
        cost.panels += panels;
        cost.updates += update;
        cost.longest_update = cost.longest_update.max(update);
    }
    Ok(())
}

/// The costs with the inspector closed and open. They take turns, so that both see the same machine.
fn measure(entities: usize) -> Result<(Cost, Cost)> {
    let (mut closed, mut open) = (start(entities)?, start(entities)?);
    open.set_inspecting(true);
    let (context, mut costs) = (egui::Context::default(), <(Cost, Cost)>::default());
    for round in 0..PANELS.len() + ROUNDS {
        // The first round of each panel only warms up.
        if round == PANELS.len() {
            costs = Default::default();
        }
        open.inspector_mut().bring_forward(PANELS[round % PANELS.len()]);
        run(&mut closed, &context, &mut costs.0)?;
        run(&mut open, &context, &mut costs.1)?;
    }
    Ok(costs)
}

fn main() -> Result {
    let frames = ROUNDS * FRAMES_IN_A_ROUND;
    let mean = |time: Duration| time.as_secs_f64() * 1e3 / frames as f64;
    println!("Milliseconds per frame, the mean of {frames}, with every entity moving");
    println!(" entities  bare update  panels  recording  inspector  longest update");
    let mut totals = Vec::new();
    for entities in SIZES {
        let (closed, open) = measure(entities)?;
        let (bare, panels) = (mean(closed.updates), mean(open.panels));
        let recording = mean(open.updates) - bare;
        let (total, longest) = (panels + recording, open.longest_update.as_secs_f64() * 1e3);
        println!(
            "{entities:>9}  {bare:>11.3}  {panels:>6.3}  {recording:>9.3}  {total:>9.3}  {longest:>14.3}"
        );
        totals.push(total);
    }
    println!("The inspector costs {:.2} times as much at a million.", totals[1] / totals[0]);
    Ok(())
}
