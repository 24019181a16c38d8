//! Components that are stored as a column per field.

use std::marker::PhantomData;

use dotwork_describe::{Decoder, Describe, Encoder, Value};
use dotwork_ecs::columns::{ChunkMaker, LooseColumn};
use dotwork_math::{Aabb, Quat, Vec3, glam};

use crate::support::*;

#[derive(Describe, Split, Clone, Copy, Debug, Default, PartialEq)]
enum Mood {
    #[default]
    Calm,
    Hunting(Entity),
}

#[derive(Describe, Split, Clone, Copy, Debug, Default, PartialEq)]
struct Meter(u8, f64);

/// Stands for a type of another crate, which cannot be given the derive.
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq)]
struct Foreign(u16, u32);

/// Declares `Unit` with these options. It has padding, and fields of every sort.
macro_rules! unit {
    ($($option:ident),*) => {
        use super::*;

        #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
        #[component($($option),*)]
        pub(super) struct Unit {
            pub is_awake: bool,
            pub place: Vec3,
            pub health: Meter,
            pub mood: Mood,
            pub friend: Option<Entity>,
            pub ammo: [u16; 3],
            #[split(whole)]
            pub foreign: Foreign,
        }

        impl Numbered for Unit {
            fn new(number: usize, friend: Entity) -> Self {
                Self {
                    is_awake: number % 3 == 1,
                    place: Vec3::new(1.0, 2.0, 3.0) * number as f32,
                    health: Meter(number as u8, number as f64),
                    mood: if number % 2 == 1 { Mood::Hunting(friend) } else { Mood::Calm },
                    friend: Some(friend),
                    ammo: [1, number as u16, 3],
                    foreign: Foreign(7, number as u32),
                }
            }
        }
    };
}

mod by_field {
    unit!(split, enableable);
}
mod plain {
    unit!(enableable);
}
use by_field::Unit;

trait Numbered: Component + Copy + Default {
    fn new(number: usize, friend: Entity) -> Self;
}

fn unit(number: usize) -> Unit {
    Unit::new(number, Entity::NULL)
}

/// More than a chunk holds.
const MANY: usize = CHUNK_ROWS + 20;

#[test]
fn cmp_14_a_chunk_has_a_slice_for_each_field() -> Result {
    let mut world = World::new();
    let units = world.spawn_batch((0..MANY).map(unit));
    let last = world.chunk_of(units[MANY - 1])?.get::<Unit>().unwrap();
    assert_eq!(last.place.y.len(), 20);
    assert_eq!((last.place.y[1], last.health.0[1], last.health.1[1]), (1026.0, 1, 513.0));
    assert_eq!((last.mood[1], last.ammo[1]), (Mood::Hunting(Entity::NULL), [1, 513, 3]));
    assert_eq!(last.foreign[1], Foreign(7, 513));

    for chunk in world.query::<&mut Unit>().chunks_mut() {
        let columns = chunk.columns;
        columns.place.x.copy_from_slice(columns.place.z);
    }
    for (number, &entity) in units.iter().enumerate() {
        let mut expected = unit(number);
        expected.place.x = expected.place.z;
        assert_eq!(world.get_copy::<Unit>(entity)?, expected);
    }
    Ok(())
}

#[test]
fn cmp_14_generic_overaligned_and_empty_fields_are_split_too() -> Result {
    #[derive(Describe, Split, Clone, Copy, Debug, PartialEq)]
    #[repr(align(256))]
    struct Wide(u8);

    #[derive(Describe, Split, Clone, Copy, Debug, PartialEq)]
    #[repr(C, packed)]
    #[split(whole)]
    struct Packed(u8, u64);

    #[derive(Component, Clone, Copy, Debug, PartialEq)]
    #[component(split, chunk_rows = 4)]
    struct Odd<T, U, const N: usize = 2>
    where
        T: PartialEq,
    {
        r#type: T,
        #[split(whole)]
        other: U,
        list: [T; N],
        wide: Wide,
        packed: Packed,
        simd: glam::Vec4,
        #[describe(skip)]
        marker: PhantomData<Self>,
    }

    #[derive(Component, Clone, Copy, Debug, PartialEq)]
    #[component(split)]
    struct Nothing(());

    let odd = |number: u8| Odd {
        r#type: Aabb::new(Vec3::ZERO, Vec3::splat(number.into())),
        other: Foreign(1, number.into()),
        list: [Aabb::EMPTY; 2],
        wide: Wide(number),
        packed: Packed(number, u64::MAX),
        simd: glam::Vec4::splat(number.into()),
        marker: PhantomData,
    };
    let mut world = World::new();
    let all: Vec<_> = (0..6).map(|number| world.spawn((odd(number), Nothing(())))).collect();
    world.despawn(all[0]);
    let copy = world.instantiate(all[3])?;
    assert_eq!((world.get_copy(all[3])?, world.get_copy(copy)?), (odd(3), odd(3)));
    assert_eq!(world.get_copy(copy), Ok(Nothing(())));
    let columns = world.chunk_of(all[5])?.get::<Odd<Aabb, Foreign>>().unwrap();
    assert_eq!((columns.r#type.max.z, columns.wide.0), (&[4.0, 5.0][..], &[4, 5][..]));
    Ok(())
}

#[test]
fn cmp_14_the_chunk_component_of_a_split_type_is_one_whole_value() -> Result {
    #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    #[component(split)]
    struct Turn(Quat);

    let (mut world, turn) = (World::new(), Turn(Quat::from_rotation_y(1.0)));
    let both = world.spawn_batch([(Turn::default(), PerChunk(turn)); 2]);
    assert_eq!(world.get(both[1]), Ok(&PerChunk(turn)));
    assert_eq!(world.get_copy(both[1]), Ok(PerChunk(turn)));
    assert_eq!(world.get_copy(both[1]), Ok(Turn::default()));
    Ok(())
}

#[test]
fn cmp_15_a_world_reads_and_writes_whole_values() -> Result {
    let mut world = World::new();
    let (first, second) = (world.spawn(unit(1)), world.spawn(unit(2)));
    let (other, now) = (world.spawn((Health(3), Team(1))), tick(&mut world));
    world.set(second, unit(5))?;
    assert_eq!((world.get_copy(first)?, world.try_get_copy(second)), (unit(1), Some(unit(5))));
    assert_eq!(version_of::<Unit>(&world, second), now);
    assert_eq!(world.get_copy(other), Ok(Health(3)));

    let missing = || Error::Missing { entity: other, component: of::<Unit>() };
    assert_eq!(world.get_copy::<Unit>(other), Err(missing()));
    assert_eq!(world.set(other, unit(0)), Err(missing()));
    assert_eq!(world.try_get_copy::<Unit>(other), None);
    Ok(())
}

#[test]
fn cmp_15_a_lookup_reads_and_writes_whole_values_in_a_job() -> Result {
    let mut world = World::new();
    let units = world.spawn_batch((0..MANY).map(unit));
    let (leader, red) = (units[MANY - 1], world.spawn((unit(9), Red)));
    let (dog, before) = (world.spawn(Follows(leader)), tick(&mut world));
    world.run(move |mut dogs: Query<&Follows>, mut units: Lookup<&mut Unit, Without<Red>>| {
        dogs.job().with(units.write()).schedule(move |follows, mut units| {
            let old = units.get_copy(follows.0).unwrap();
            units.set(follows.0, Unit { ammo: [0; 3], ..old }).unwrap();
            assert_eq!(units.get_copy(red), Err(Error::NotMatched { entity: red }));
            assert_eq!(units.set(red, old), Err(Error::NotMatched { entity: red }));
        });
    })?;
    world.run(move |units: Lookup<&Unit>| {
        assert_eq!(units.try_get_copy(leader), Some(Unit { ammo: [0; 3], ..unit(MANY - 1) }));
        assert_eq!((units.try_get_copy(red), units.try_get_copy(dog)), (Some(unit(9)), None));
    })?;
    assert!(version_of::<Unit>(&world, leader) > before);
    assert!(version_of::<Unit>(&world, units[0]) <= before);
    Ok(())
}

#[test]
fn cmp_15_a_lookup_that_sets_a_managed_value_drops_the_old_one() -> Result {
    let (mut world, tokens) = (World::new(), live_tokens());
    let entity = world.spawn(managed(1));
    world.run(move |mut all: Lookup<&mut Managed>| all.set(entity, managed(2)).unwrap())?;
    assert_eq!((world.get::<Managed>(entity)?.0.number(), live_tokens()), (2, tokens + 1));
    Ok(())
}

/// The hash, and each chunk's `T`s as bytes and as trees.
type Observed = (u64, Vec<(Vec<u8>, Vec<Value>)>);

fn observe<T: Numbered>(world: &World) -> Result<Observed> {
    let mut columns = Vec::new();
    for chunk in world.chunks().filter(|chunk| chunk.get::<T>().is_some()) {
        let mut out = Encoder::new();
        chunk.encode(of::<T>(), &mut out)?;
        columns.push((out.finish()?, chunk.values(of::<T>())?));
    }
    Ok((world.state_hash()?, columns))
}

/// Sends values through each part of storage, and gives what was there after each.
fn history<T: Numbered>() -> Result<Vec<Observed>> {
    let (mut world, mut seen) = (World::new(), Vec::new());
    let friend = world.spawn(Prefab);
    let new = |number| T::new(number, friend);
    let mut all: Vec<_> = (0..20).map(|number| world.spawn(new(number))).collect();
    let (count, few) = if cfg!(miri) { (22, 4) } else { (MANY, 70) };
    all.extend(world.spawn_batch((20..count).map(new)));
    world.set_enabled::<T>(all[5], false)?;
    let start = world.snapshot()?;
    seen.push(observe::<T>(&world)?);

    world.despawn(all[1]);
    world.add(all[2], Team(1))?;
    world.add(all[3], Small)?;
    world.remove::<T>(all[4]);
    let reds = world.spawn_batch((0..few).map(|_| Red));
    world.add_all(world.select::<With<Red>>(), new(77))?;
    world.add_default(friend, [of::<T>()])?;
    world.set_value(reds[3], of::<T>(), &world.value(all[9], of::<T>())?)?;
    world.map_references(all[7], &mut |_, _| all[8]);
    seen.push(observe::<T>(&world)?);

    let owner = world.spawn((Prefab, new(1)));
    link(&mut world, &[owner, friend]);
    let instance = world.instantiate_batch(owner, 3)?[2];
    world.instantiate_batch(all[5], few)?;
    let mut commands = CommandBuffer::new();
    let placeholder = commands.spawn(new(2));
    commands.set(all[10], T::new(3, placeholder));
    commands.replace_in_group(instance, new(11));
    commands.play(&mut world)?;
    world.compact();
    world.trim();
    seen.push(observe::<T>(&world)?);

    let mut other = World::new();
    let target = other.spawn(());
    other.copy_component_from(target, &world, all[11], of::<T>(), &mut |_| target)?;
    other.copy_from(&world, &[all[13], friend])?;
    other.move_from(&mut world);
    let chunks = other.detach_chunks();
    other.attach_chunks(chunks, |_, arrivals| arrivals.get(1).unwrap());
    seen.push(observe::<T>(&other)?);

    world.restore(&start)?;
    assert_eq!(observe::<T>(&world)?, seen[0]);
    world.set(all[6], new(0))?;
    world.restore(&start)?;
    assert_eq!(observe::<T>(&world)?, seen[0]);
    Ok(seen)
}

#[test]
fn cmp_16_splitting_changes_no_value_encoding_or_hash() -> Result {
    assert!(history::<by_field::Unit>()? == history::<plain::Unit>()?);
    Ok(())
}

#[test]
fn cmp_16_a_column_that_was_encoded_whole_is_decoded_split_and_can_grow() -> Result {
    let (mut source, mut out) = (World::new(), Encoder::new());
    let first = source.spawn_batch((0..3).map(|number| plain::Unit::new(number, Entity::NULL)))[0];
    source.chunk_of(first)?.encode(of::<plain::Unit>(), &mut out)?;
    let bytes = out.finish()?;

    let column = LooseColumn::decode(of::<Unit>(), 3, &mut Decoder::new(&bytes))?;
    let mut again = Encoder::new();
    column.encode(&mut again);
    assert_eq!(again.finish()?, bytes);
    assert!(LooseColumn::decode(of::<Unit>(), 4, &mut Decoder::new(&bytes)).is_err());

    let (mut world, mut maker) = (World::new(), ChunkMaker::new(&[of::<Unit>()]).unwrap());
    let arrived = world.attach_chunks(vec![maker.assemble(3, vec![column])], |old, _| old);
    let all: Vec<_> = arrived.iter().chain([world.spawn(unit(3))]).collect();
    for (number, entity) in all.into_iter().enumerate() {
        assert_eq!(world.get_copy(entity), Ok(unit(number)));
    }
    Ok(())
}
