//! Random frames and random command buffers, each against a plain way to get the same result.

mod data;
mod orders;
mod rollback;
mod systems;

use data::*;
use dotwork_ecs::*;
use dotwork_jobs::Pool;
use dotwork_math::Random;
use orders::{Direct, Order};
use systems::Shelf;

/// What a world's state hash does not cover is in the digest of what its systems saw.
#[derive(Debug, PartialEq)]
struct Outcome {
    state: u64,
    digest: u64,
    failed_commands: usize,
}

/// Runs the frames of a seed with jobs on `pool`, or with none if `is_plain`.
fn run_frames(seed: u64, pool: &Pool, is_fused: bool, is_plain: bool) -> Result<Vec<Outcome>> {
    let (mut random, mut world) = (Random::new(seed, 0, 0), World::with_pool(pool.clone()));
    world.set_fusion(is_fused);
    world.set_error_policy(ErrorPolicy::Collect);
    world.insert_left_out_resource(Shelf::default());
    // The smallest worlds run all jobs inline, and the middle ones some.
    populate(&mut world, &mut random, [300, 1800, 4000, 4000][seed as usize % 4]);
    systems::add_random(&mut world, &mut random, is_plain)?;
    let frame = |_| {
        world.update(0.01);
        world.check_invariants();
        let reports = world.take_reports();
        assert!(
            reports.iter().all(|report| matches!(report, Report::Command { .. })),
            "{reports:?}"
        );
        let (state, shelf) = (world.state_hash()?, world.resource_mut::<Shelf>()?);
        let failed_commands = reports.len() + std::mem::take(&mut shelf.failed_commands);
        Ok(Outcome { state, digest: shelf.digest(), failed_commands })
    };
    (0..4).map(frame).collect()
}

#[test]
fn parallel_fused_frames_equal_plain_serial_ones() -> Result {
    let [one, two, seven] = [1, 2, 7].map(Pool::new);
    let mut failed_commands = 0;
    for seed in 0..SEEDS {
        let expected = run_frames(seed, &one, false, true)?;
        failed_commands += expected.iter().map(|frame| frame.failed_commands).sum::<usize>();
        let setups = [(&one, true), (&two, true), (&two, false), (&seven, true), (&seven, false)];
        for (pool, is_fused) in setups {
            let found = run_frames(seed, pool, is_fused, false)?;
            assert_eq!(found, expected, "seed {seed} on {pool:?}, fusion {is_fused}");
        }
    }
    assert!(failed_commands > 0, "the frames should have commands that fail too");
    Ok(())
}

const SEEDS: u64 = 16;

/// What change filters go by, for each chunk.
fn versions(world: &World) -> Vec<(u64, Vec<Option<u64>>)> {
    let of = |chunk: ChunkRef| chunk.types().map(|of| chunk.change_version(of)).collect();
    world.chunks().map(|chunk| (chunk.order_version(), of(chunk))).collect()
}

/// Runs of like orders, some longer than a chunk, on a few of the entities.
fn random_orders(random: &mut Random, entities: &[Entity]) -> Vec<Order> {
    let mut orders = Vec::new();
    for _ in 0..random.range(1..12_u32) {
        let (kind, longest) = (random.u64(), [2_u32, 8, 40, 700][random.range(0..4_usize)]);
        for _ in 0..random.range(1..longest) {
            let [target, other] = [(); 2].map(|()| entities[random.range(0..entities.len())]);
            orders.push(Order { kind, value: random.u64(), target, other });
        }
    }
    orders
}

#[test]
fn cmd_01_batched_playback_equals_the_direct_calls() -> Result {
    for seed in 0..3 * SEEDS {
        let [mut direct, mut batched, mut replayed] = [(); 3].map(|()| {
            let mut world = World::with_pool(Pool::new(1));
            world.set_error_policy(ErrorPolicy::Collect);
            populate(&mut world, &mut Random::new(seed, 0, 0), 600);
            world
        });
        for round in 1..4 {
            let entities = Vec::from_iter(direct.entities());
            let orders = random_orders(&mut Random::new(seed, 0, round), &entities);
            // A system's update raises the version, so that this round's marks stand out.
            direct.run(|| {})?;
            let mut calls = Direct { world: &mut direct, failures: 0 };
            orders.iter().for_each(|order| order.give(&mut calls));
            let expected = (calls.failures, direct.state_hash()?, versions(&direct));

            let buffers = [CommandBuffer::new(), CommandBuffer::replayable()];
            for (world, mut buffer) in [&mut batched, &mut replayed].into_iter().zip(buffers) {
                world.run(|| {})?;
                orders.iter().for_each(|order| order.give(&mut *buffer));
                buffer.play(world)?;
                world.check_invariants();
                let found = (world.take_reports().len(), world.state_hash()?, versions(world));
                assert_eq!(found, expected, "seed {seed}, round {round}");
            }
        }
    }
    Ok(())
}
