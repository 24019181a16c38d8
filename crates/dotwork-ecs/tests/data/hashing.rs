//! What the state hash keeps from one call to the next. `check_invariants` compares that with
//! reading everything afresh, as the model test does after each of its steps.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Shape};
use dotwork_jobs::JobList;
use dotwork_jobs::profile::Recording;
use dotwork_math::{Random, Simd, SimdLevel, Vec3};

use crate::support::*;

/// With `LIVE` it is described as its number. Without, it has no contents and counts its visits.
#[derive(Clone, Default)]
struct Meter<const LIVE: bool>(Arc<AtomicU32>);

impl<const LIVE: bool> Describe for Meter<LIVE> {
    const HAS_ENTITIES: bool = false;
    const HAS_INTERIOR_MUTABILITY: bool = LIVE;

    fn shape() -> Shape {
        u32::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        (self.0.fetch_add(u32::from(!LIVE), Relaxed) * u32::from(LIVE)).encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        u32::decode(input).map(|number| Self(Arc::new(number.into())))
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}

impl<const LIVE: bool> PartialEq for Meter<LIVE> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<const LIVE: bool> Eq for Meter<LIVE> {}

impl<const LIVE: bool> std::hash::Hash for Meter<LIVE> {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

#[derive(Component, Clone, Default)]
struct Metered<const LIVE: bool>(Vec<Meter<LIVE>>);

#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct SharedMeter<const LIVE: bool>(Meter<LIVE>);

#[test]
fn ent_14_the_hash_reads_only_what_was_written_since_the_last() -> Result {
    let (mut world, meter) = (World::new(), Meter::<false>::default());
    let unit = || (Metered(vec![meter.clone()]), SharedMeter(meter.clone()), Health(1), Small);
    let all = world.spawn_batch((0..12).map(|_| unit()));
    world.insert_resource(meter.clone());
    let visits = |world: &World| world.state_hash().map(|_| meter.0.swap(0, Relaxed));
    assert_eq!((visits(&world)?, visits(&world)?), (12 + 1 + 1, 0));

    world.set(all[0], Health(2))?;
    world.run(|_: ResMut<Meter<false>>, _: Query<&Metered<false>>| {})?;
    let snapshot = world.snapshot()?;
    assert_eq!(visits(&world)?, 0);
    world.get_mut::<Metered<false>>(all[0])?;
    assert_eq!(visits(&world)?, 4);
    world.despawn(all[11]);
    assert_eq!(visits(&world)?, 3);
    world.restore(&snapshot)?;
    assert_eq!(visits(&world)?, 4 + 4 + 1);
    Ok(())
}

#[test]
fn ent_14_the_hash_sees_a_change_behind_an_atomic() -> Result {
    let places: [fn(&mut World, Meter<true>); 4] = [
        |world, meter| _ = world.spawn(Metered(vec![meter])),
        |world, meter| _ = world.spawn(PerChunk(Metered(vec![meter]))),
        |world, meter| _ = world.spawn(SharedMeter(meter)),
        |world, meter| world.insert_resource(JobList::from(vec![meter])),
    ];
    for place in places {
        let (mut world, meter) = (World::new(), Meter::default());
        place(&mut world, meter.clone());
        let before = world.state_hash()?;
        meter.0.store(1, Relaxed);
        assert_ne!(world.state_hash()?, before);
        meter.0.store(0, Relaxed);
        assert_eq!(world.state_hash()?, before);
    }
    Ok(())
}

#[test]
fn ent_14_the_hash_sees_each_way_to_write_a_resource() -> Result {
    let writes: [fn(&mut World) -> Result; 5] = [
        |world| Ok(world.resource_mut::<u32>().map(|it| *it += 1)?),
        |world| Ok(world.with_resource(|_, it: &mut u32| *it += 1)?),
        |world| world.run(|mut it: ResMut<u32>| *it += 1),
        |world| {
            world.run(|it: ResMut<u32>, jobs: Jobs| {
                jobs.with(&mut it.for_jobs()).schedule(|it| *it += 1);
            })
        },
        |world| {
            world.insert_resource(1_u32);
            Ok(())
        },
    ];
    for write in writes {
        let mut world = World::new();
        world.insert_resource(0_u32);
        let (snapshot, before) = (world.snapshot()?, world.state_hash()?);
        write(&mut world)?;
        assert_ne!(world.state_hash()?, before);
        world.restore(&snapshot)?;
        assert_eq!(world.state_hash()?, before);
    }
    Ok(())
}

#[test]
fn ent_14_the_hash_follows_the_free_handles_through_restores() -> Result {
    let (mut world, mut random) = (World::new(), Random::new(3, 0, 0));
    let mut snapshots = vec![world.snapshot()?];
    for _ in 0..if cfg!(miri) { 20 } else { 1500 } {
        for _ in 0..random.range(0..6) {
            let all = Vec::from_iter(world.entities());
            match random.range(0..12) {
                0 => world.restore(&snapshots[random.range(0..snapshots.len())])?,
                1 => snapshots.push(world.snapshot()?),
                2..7 if !all.is_empty() => _ = world.despawn(all[random.range(0..all.len())]),
                _ => _ = world.spawn_batch((0..random.range(0..4)).map(|_| Red)),
            }
        }
        world.state_hash()?;
        world.check_invariants();
    }
    Ok(())
}

#[test]
fn ent_15_the_hash_is_the_same_on_any_pool_and_shows_in_a_trace() -> Result {
    #[derive(Component, Clone, Copy)]
    struct Place(Vec3);

    let hashes = |pool: Pool, nan: f32, zero: f32| -> Result<_> {
        let (mut world, count) = (World::with_pool(pool), if cfg!(miri) { 600 } else { 40_000 });
        let unit = |at| (Place(Vec3::new(at as f32, nan, zero)), Shield(at), Team(at / 9000));
        let all = world.spawn_batch((0..count).map(unit));
        let first = world.state_hash()?;
        world.set_enabled::<Shield>(all[all.len() - 1], false)?;
        Ok([first, world.state_hash()?])
    };
    let recording = Recording::start();
    let expected = hashes(Pool::new(1), f32::NAN, 0.0)?;
    assert!(recording.finish().events().iter().any(|event| event.name == "state hash"));
    assert_ne!(expected[0], expected[1]);
    for simd in SimdLevel::all().filter_map(|level| Simd::exactly(level).ok()) {
        assert_eq!(hashes(Pool::new(3).with_simd(simd), -f32::NAN, -0.0)?, expected);
    }
    Ok(())
}
