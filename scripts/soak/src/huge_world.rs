//! One world of many entities goes through all that a world can, and each result is checked.

use std::time::Instant;

use dotwork::prelude::*;
use dotwork::scene::{ComponentTypes, Migrations, Save};
use dotwork::transform::transform_plugin;

use crate::{heap, require};

/// One entity in this many is the child of another.
const CHILD_SPACING: u32 = 100;
const OFFSET: Vec3 = Vec3::new(0.0, 0.0, 5.0);
/// What an empty world may keep for each entity that it had: its record and its free handle.
const MOST_KEPT_BYTES: usize = 24;
/// What may outlive the world, such as descriptions of types and the workers' queues.
const MOST_LASTING_BYTES: usize = 1 << 20;

/// Says where an entity should be. All coordinates are small whole numbers, so sums are exact.
#[derive(Component, Clone, Copy)]
struct Number(u32);

impl Number {
    fn velocity(self) -> Vec3 {
        vec3((self.0 % 7) as f32, (self.0 % 3) as f32, 1.0)
    }

    fn position(self, frames: u64) -> Vec3 {
        vec3((self.0 % 4096) as f32, (self.0 / 4096) as f32, 0.0) + self.velocity() * frames as f32
    }
}

fn drift(mut roots: Query<(&mut LocalTransform, &Number), Without<Parent>>) {
    roots.schedule_parallel(|(place, number)| place.position += number.velocity());
}

fn empty_world() -> Result<World> {
    let mut world = World::new();
    world.set_error_policy(dotwork::ecs::ErrorPolicy::Panic);
    world.add_plugin(transform_plugin)?;
    world.add_system(drift)?;
    Ok(world)
}

pub fn check(count: u32) -> Result {
    let (baseline, mut lap) = (heap::live_bytes(), Instant::now());
    let held = || heap::live_bytes().saturating_sub(baseline);
    let mut report = |step: &str| {
        println!("  {step:<22}{:>6.2} s {:>6} MiB", lap.elapsed().as_secs_f32(), held() >> 20);
        lap = Instant::now();
    };
    println!("{count} entities:");
    let mut world = empty_world()?;
    spawn(&mut world, count);
    report("spawn");
    advance(&mut world, 3, count)?;
    report("jobs and transforms");

    let (snapshot, early) = (world.snapshot()?, world.state_hash()?);
    let late = advance(&mut world, 2, count)?;
    require(late != early, "frames do not change the hash")?;
    world.restore(&snapshot)?;
    require(advance(&mut world, 0, count)? == early, "a restore gives another hash")?;
    report("snapshot and restore");
    drop(snapshot);

    let bytes = Save::new(&mut world)?.to_bytes()?;
    drop(world);
    report("save");
    let (mut world, types) = (empty_world()?, ComponentTypes::new().with::<Number>());
    Save::from_bytes(bytes)?.load_into(&mut world, &types, Migrations::new())?;
    require(advance(&mut world, 2, count)? == late, "a loaded world goes on otherwise")?;
    world.check_invariants();
    report("load");

    despawn(&mut world)?;
    world.trim();
    report("despawn and trim");
    let allowed = count as usize * MOST_KEPT_BYTES + MOST_LASTING_BYTES;
    require(held() <= allowed, format_args!("an empty world holds {} bytes", held()))?;
    drop(world);
    report("drop");
    require(held() <= MOST_LASTING_BYTES, format_args!("{} bytes outlive the world", held()))
}

fn spawn(world: &mut World, count: u32) {
    let parts = |number, position| (Number(number), LocalTransform::from_position(position));
    let children = count / CHILD_SPACING;
    let roots = (0..count - children).map(|number| parts(number, Number(number).position(0)));
    let roots = world.spawn_batch(roots);
    let parents = (0..children).map(|child| child * (CHILD_SPACING - 1));
    world
        .spawn_batch(parents.map(|parent| (parts(parent, OFFSET), Parent(roots[parent as usize]))));
}

/// Runs frames, checks every world matrix, and gives the hash.
fn advance(world: &mut World, frames: u32, count: u32) -> Result<u64> {
    (0..frames).for_each(|_| world.update(1.0));
    let tick = world.time().tick();
    let all = world.query::<(&Number, &LocalToWorld, Option<&Parent>)>();
    let is_right = |(number, matrix, parent): &(&Number, &LocalToWorld, Option<&Parent>)| {
        matrix.position() == number.position(tick) + parent.map_or(Vec3::ZERO, |_| OFFSET)
    };
    let right = all.iter().filter(is_right).count();
    require(
        right == count as usize,
        format_args!("{right} entities are in place in frame {tick}"),
    )?;
    Ok(world.state_hash()?)
}

/// A tenth goes by the commands of a parallel job, and the rest at once.
fn despawn(world: &mut World) -> Result {
    fn cull(mut all: Query<(Entity, &Number)>, mut commands: Commands) {
        all.job().with(commands.writer()).schedule_parallel(|(entity, number), commands| {
            if number.0 % 10 == 0 {
                commands.despawn(entity);
            }
        });
    }
    let spared = world.query::<&Number>().iter().filter(|number| number.0 % 10 != 0).count();
    world.run(cull)?;
    require(world.query::<&Number>().count() == spared, "commands despawned the wrong number")?;
    world.despawn_all(world.select::<With<Number>>())?;
    // Parents linger until the transform systems have seen that they are gone.
    world.update(1.0);
    world.check_invariants();
    let left = world.entity_count();
    require(left == 0, format_args!("{left} entities are left"))
}
