//! Times what a probe and one page of each view add to a frame, at two sizes of world.

use std::hint::black_box;
use std::time::{Duration, Instant};

use dotwork_ecs::*;
use dotwork_inspector::model::*;

const FRAMES: u32 = 1500;

#[derive(Component, Clone, Copy)]
struct Place([f32; 8]);

fn drift(mut all: Query<&mut Place>) {
    all.schedule_parallel(|place| place.0[0] += 1.0);
}

fn look(world: &World, tree: &mut Hierarchy) -> Result {
    let middle = tree.len(world) / 2;
    let entity = tree.rows(world, middle..middle + 40)[0].entity;
    let filter = JournalFilter { entity: Some(entity), ..JournalFilter::default() };
    black_box((EntityView::of(world, entity)?, journal(world, &filter, 0..40)));
    black_box(WorldReport::of(world));
    Ok(())
}

fn main() -> Result {
    println!("Microseconds a frame\n  Entities  Update alone  Watched update  Probe   Views");
    for entities in [10_000, 1_000_000] {
        let (mut world, mut tree) = (World::new(), Hierarchy::default());
        world.spawn_batch((0..entities).map(|_| Place([0.0; 8])));
        world.add_system(drift)?;
        let start = Instant::now();
        (0..FRAMES).for_each(|_| world.update(0.01));
        let (alone, mut probe) = (start.elapsed(), Probe::attach(&mut world));

        let [mut watched, mut probing, mut views] = [Duration::ZERO; 3];
        for _ in 0..FRAMES {
            let start = Instant::now();
            probe.before_update(&mut world, 0.01);
            let begun = Instant::now();
            world.update(0.01);
            let updated = Instant::now();
            probe.after_update(&mut world);
            let probed = Instant::now();
            look(&world, &mut tree)?;
            views += probed.elapsed();
            watched += updated - begun;
            probing += (begun - start) + (probed - updated);
        }
        let [alone, watched, probing, views] =
            [alone, watched, probing, views].map(|time| (time / FRAMES).as_micros());
        println!("{entities:>10} {alone:>13} {watched:>15} {probing:>6} {views:>7}");
    }
    Ok(())
}
