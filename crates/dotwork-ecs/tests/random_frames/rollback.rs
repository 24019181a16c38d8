//! Random frames that are rolled back, and that are carried on in another world.

use dotwork_ecs::*;
use dotwork_jobs::Pool;
use dotwork_math::Random;

use crate::data::*;
use crate::systems::{self, Shelf};
use crate::versions;

const FRAMES: usize = 5;

/// A world whose commands wait from each frame into the next.
fn game(seed: u64, pool: &Pool, most: usize) -> Result<World> {
    let mut world = World::with_pool(pool.clone());
    world.set_error_policy(ErrorPolicy::Collect);
    world.insert_left_out_resource(Shelf::default());
    populate(&mut world, &mut Random::new(seed, 1, 0), most);
    world.add_system(|mut shelf: ResMut<Shelf>| *shelf = Shelf::default())?;
    systems::add_random(&mut world, &mut Random::new(seed, 0, 0), false)?;
    systems::add_next_frame_commands(&mut world, seed)?;
    Ok(world)
}

fn frame(world: &mut World) -> impl PartialEq + std::fmt::Debug + use<> {
    world.update(0.01);
    world.check_invariants();
    let seen = world.resource_mut::<Shelf>().unwrap().digest();
    (
        world.state_hash().unwrap(),
        seen,
        world.take_reports().len(),
        versions(world),
        world.version(),
    )
}

#[test]
fn ent_08_frames_repeat_after_a_restore_or_an_import() -> Result {
    let [one, two] = [1, 2].map(Pool::new);
    let (types, mut waiting) = (ComponentType::list::<(A, B, C, Lit, Team, Link, Tag)>(), 0);
    for seed in 0..8 {
        let (mut straight, mut world) = (game(seed, &one, 2400)?, game(seed, &two, 2400)?);
        let expected = Vec::from_iter((0..FRAMES).map(|_| frame(&mut straight)));

        let mut ring = SnapshotRing::new(3);
        for newest in 0..FRAMES {
            let first = newest.saturating_sub(2);
            ring.save(&mut world, newest as u64)?;
            ring.restore(&mut world, first as u64)?;
            for (at, expected) in expected.iter().enumerate().take(newest + 1).skip(first) {
                ring.save(&mut world, at as u64)?;
                assert_eq!(&frame(&mut world), expected, "seed {seed}, frame {at}");
            }
        }

        let (image, mut other) = (ring.get(2).unwrap().export()?, game(seed, &two, 120)?);
        waiting += image.commands.iter().map(|buffer| buffer.commands.len()).sum::<usize>();
        other.import(&image, &types)?;
        // Loaded commands can be copied and saved like any others.
        let loaded = other.snapshot()?;
        for is_again in [false, true] {
            for expected in &expected[2..] {
                assert_eq!(&frame(&mut other), expected, "seed {seed}, again {is_again}");
            }
            other.import(&loaded.export()?, &types)?;
        }
    }
    assert!(waiting > 100, "commands should be waiting");
    Ok(())
}

#[test]
fn random_frames_pass_the_determinism_check_and_are_not_changed_by_it() -> Result {
    let pool = Pool::new(2);
    for seed in 0..4 {
        let (mut plain, mut checked) = (game(seed, &pool, 300)?, game(seed, &pool, 300)?);
        for _ in 0..2 {
            plain.update(0.01);
            checked.check_determinism(0.01)?;
            assert_eq!(plain.take_reports().len(), checked.take_reports().len());
        }
        assert_eq!(plain.diff(&mut checked)?, None);
        assert_eq!((versions(&plain), checked.pool().threads()), (versions(&checked), 2));
    }
    Ok(())
}
