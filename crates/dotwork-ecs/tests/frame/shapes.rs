//! Every shape of loop gives what a loop over plain arrays does.
//!
//! A thread tries each compiled form of a loop in its first calls. These worlds have enough chunks
//! for that, so each test runs them all.

use std::fmt::Debug;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use dotwork_ecs::*;
use dotwork_jobs::Pool;
use dotwork_math::{Simd, SimdLevel, Vec3};

use crate::support::panics;

/// It is no multiple of a vector, a tile or a chunk.
const COUNT: usize = if cfg!(miri) { 139 } else { 12 * CHUNK_ROWS + 139 };

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Words<const N: usize>([u32; N]);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Number(u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(enableable)]
struct Awake;

#[derive(Clone, Copy, Debug, PartialEq, Split, dotwork_describe::Describe)]
enum Mood {
    Calm,
    Angry(u16, f32),
}

macro_rules! creature {
    ($(#[$attribute:meta])* $name:ident) => {
        /// It has padding, an enum, and fields of every size.
        #[derive(Component, Clone, Copy, Debug, PartialEq)]
        $(#[$attribute])*
        struct $name {
            place: Vec3,
            mood: Mood,
            team: u8,
            target: Option<u32>,
            level: u16,
        }

        impl Value for $name {
            fn new(at: usize) -> Self {
                let mood = if at % 3 == 0 { Mood::Angry(at as u16, 1.5) } else { Mood::Calm };
                let target = (at % 5 == 0).then_some(at as u32);
                Self { place: Vec3::splat(at as f32), mood, team: at as u8, target, level: 1 }
            }

            fn step(&mut self, by: u32) {
                self.place.y += by as f32;
                match self.mood {
                    Mood::Calm if by % 2 == 0 => self.mood = Mood::Angry(self.level, self.place.x),
                    Mood::Calm => self.target = None,
                    Mood::Angry(since, _) => (self.mood, self.level) = (Mood::Calm, since),
                }
            }
        }
    };
}
creature!(Creature);
creature!(
    #[component(split)]
    SplitCreature
);

trait Value: Component<Kind: kind::PerEntity> + Copy + Debug + PartialEq {
    fn new(at: usize) -> Self;
    fn step(&mut self, by: u32);
}

impl<const N: usize> Value for Words<N> {
    fn new(at: usize) -> Self {
        Self(std::array::from_fn(|word| (at * 100 + word) as u32))
    }

    fn step(&mut self, by: u32) {
        if by % 4 != 1 {
            self.0.rotate_left(1);
            self.0[0] += by;
        }
    }
}

/// A world for each choice of SIMD level. Miri has time only for the one that tries every loop.
fn worlds() -> impl Iterator<Item = World> {
    let exact =
        SimdLevel::all().filter(|_| !cfg!(miri)).filter_map(|level| Simd::exactly(level).ok());
    exact.chain([Simd::auto()]).map(|simd| World::with_pool(Pool::new(1).with_simd(simd)))
}

/// Ways to switch entities off: none, a few in long runs, a scattered half, and nearly all.
const PATTERNS: [fn(usize) -> bool; 4] =
    [|_| true, |at| at % 300 != 7, |at| (at * at / 7) % 2 == 0, |at| at % 97 == 0];

fn populate<T: Value>(world: &mut World, is_awake: fn(usize) -> bool) -> Vec<Entity> {
    let entities = world.spawn_batch((0..COUNT).map(|at| (T::new(at), Number(at as u32), Awake)));
    for (at, &entity) in entities.iter().enumerate() {
        world.set_enabled::<Awake>(entity, is_awake(at)).unwrap();
    }
    entities
}

#[track_caller]
fn assert_values<T: Value>(world: &mut World, steps: impl Fn(usize) -> usize) {
    for (at, found) in world.query::<&T>().gather::<T>().unwrap().into_iter().enumerate() {
        let mut expected = T::new(at);
        (0..steps(at)).for_each(|_| expected.step(at as u32));
        assert_eq!(found, expected, "row {at}");
    }
}

fn check_type<T: Value>() {
    for (mut world, is_awake) in PATTERNS.into_iter().flat_map(|it| worlds().zip([it; 4])) {
        populate::<T>(&mut world, is_awake);
        for _ in 0..4 {
            let mut order = Vec::new();
            world.query_filtered::<(&mut T, &Number), With<Awake>>().for_each(|(value, number)| {
                value.step(number.0);
                order.push(number.0 as usize);
            });
            assert!(order.into_iter().eq((0..COUNT).filter(|&at| is_awake(at))));
            world.query::<(Option<&mut T>, &Number)>().for_each(|(value, number)| {
                value.into_iter().for_each(|value| value.step(number.0));
            });
        }
        assert_values::<T>(&mut world, |at| if is_awake(at) { 8 } else { 4 });
    }
}

#[test]
fn job_16_every_shape_of_loop_gives_the_same_values_in_the_same_order() {
    check_type::<Words<1>>();
    check_type::<Words<2>>();
    check_type::<Words<3>>();
    check_type::<Words<4>>();
    check_type::<Words<7>>();
    check_type::<Words<16>>();
    check_type::<Words<17>>();
    check_type::<Creature>();
    check_type::<SplitCreature>();
}

#[test]
fn job_16_enabled_bits_are_tested_and_switched_as_one_by_one() {
    for (mut world, is_awake) in PATTERNS.into_iter().flat_map(|it| worlds().zip([it; 4])) {
        let entities = populate::<Creature>(&mut world, is_awake);
        let mut expected: Vec<_> = (0..COUNT).map(is_awake).collect();
        for round in 2..5 {
            world.query::<(&Number, Enabled<Awake>, &Creature)>().for_each(|(number, awake, _)| {
                assert_eq!(awake.get(), expected[number.0 as usize]);
            });
            world.query::<(&Number, EnabledMut<Awake>, &Creature)>().for_each(
                |(number, mut awake, _)| {
                    if number.0 % round == 0 {
                        awake.set(!awake.get());
                    }
                },
            );
            let mut still_awake =
                world.query_filtered::<(&Number, EnabledMut<Awake>), With<Awake>>();
            still_awake.for_each(|(number, mut awake)| awake.set(number.0 % 11 != round));
            for (at, is_awake) in (0..).zip(&mut expected) {
                *is_awake = (*is_awake ^ (at % round == 0)) && at % 11 != round;
            }
        }
        let found = entities.iter().map(|&entity| world.is_enabled::<Awake>(entity).unwrap());
        assert!(found.eq(expected));
        world.check_invariants();
    }
}

#[test]
fn job_16_a_loop_covers_every_chunk_that_lacks_its_optional_terms() {
    for mut world in worlds() {
        world.spawn_batch((0..COUNT).map(|_| Number(0)));
        for _ in 0..20 {
            world
                .query::<(&mut Number, Option<&SplitCreature>)>()
                .for_each(|(number, _)| number.0 += 1);
            world
                .query::<(&mut Number, Option<Mut<Creature>>)>()
                .for_each(|(number, _)| number.0 += 1);
        }
        assert!(world.query::<&Number>().iter().all(|number| number.0 == 40));
    }
}

#[test]
fn job_16_no_item_is_made_for_a_row_that_is_switched_off() {
    #[derive(QueryData)]
    struct Visitor<'a> {
        _awake: &'a Awake,
        number: &'a Number,
        value: &'a mut Creature,
    }
    impl Drop for Visitor<'_> {
        fn drop(&mut self) {
            self.value.step(self.number.0);
        }
    }

    for mut world in worlds() {
        populate::<Creature>(&mut world, PATTERNS[2]);
        (0..8).for_each(|_| world.query::<Visitor>().for_each(|_| {}));
        assert_values::<Creature>(&mut world, |at| if PATTERNS[2](at) { 8 } else { 0 });
    }
}

#[test]
fn job_16_two_switches_of_one_type_see_each_other() {
    for mut world in worlds() {
        populate::<Words<1>>(&mut world, |_| true);
        world.query::<(EnabledMut<Awake>, EnabledMut<Awake>)>().for_each(|(mut first, second)| {
            first.set(false);
            assert!(!second.get());
        });
        assert_eq!(world.query_filtered::<(), With<Awake>>().count(), 0);
    }
}

fn check_marks<T: Value>() {
    let is_written = |at: usize| at % (3 * CHUNK_ROWS) == 200;
    for mut world in worlds() {
        populate::<T>(&mut world, |_| true);
        world.update(0.1);
        let before = world.version();
        world
            .run(move |mut all: Query<(Mut<T>, &Number, EnabledMut<Awake>)>| {
                all.for_each(|(mut value, number, mut awake)| {
                    if is_written(number.0 as usize) {
                        value.step(number.0);
                        awake.set(true);
                    }
                });
            })
            .unwrap();
        let mut chunks = world.query::<(&Number, DidChange<T>, DidChange<Awake>)>();
        chunks.changed_since(before);
        for chunk in chunks.chunks() {
            let (numbers, value, awake) = chunk.columns;
            let expected = numbers.iter().any(|number| is_written(number.0 as usize));
            assert_eq!((value.get(), awake.get()), (expected, expected));
        }
        drop(chunks);
        assert_values::<T>(&mut world, |at| is_written(at).into());
    }
}

#[test]
fn job_16_only_the_chunks_that_were_written_through_mut_or_switched_are_stamped() {
    check_marks::<Words<1>>();
    check_marks::<Creature>();
    check_marks::<SplitCreature>();
}

fn check_panics<T: Value>() {
    for mut world in worlds() {
        let entities = populate::<T>(&mut world, |_| true);
        let stops: Vec<_> = (0..COUNT).step_by(COUNT / 12).collect();
        for &stop in &stops {
            assert!(panics(|| {
                world.query::<(&mut T, &Number, EnabledMut<Awake>)>().for_each(
                    |(value, number, mut awake)| {
                        value.step(number.0);
                        awake.set(!awake.get());
                        if number.0 as usize == stop {
                            crate::support::blow_up();
                        }
                    },
                );
            }));
        }
        let visits = |at| stops.iter().filter(|&&stop| at <= stop).count();
        assert_values::<T>(&mut world, visits);
        for (at, &entity) in entities.iter().enumerate() {
            assert_eq!(world.is_enabled::<Awake>(entity).unwrap(), visits(at) % 2 == 0, "row {at}");
        }
    }
}

#[test]
fn job_17_a_panic_keeps_all_that_the_code_had_written() {
    check_panics::<Words<2>>();
    check_panics::<Creature>();
    check_panics::<SplitCreature>();
}

#[test]
fn job_16_a_value_that_changes_behind_a_shared_reference_is_never_copied() {
    #[derive(Component)]
    struct Hits(#[describe(skip)] AtomicU32);

    for mut world in worlds() {
        world.spawn_batch((0..COUNT).map(|_| Hits(AtomicU32::new(0))));
        (0..8)
            .for_each(|_| world.query::<&Hits>().for_each(|hits| _ = hits.0.fetch_add(1, Relaxed)));
        assert!(world.query::<&Hits>().iter().all(|hits| hits.0.load(Relaxed) == 8));
    }
}

#[test]
fn cmp_14_a_chunk_job_gets_a_slice_for_each_field() {
    let mut world = World::new();
    let entities = populate::<SplitCreature>(&mut world, |_| true);
    let mut creatures = world.query::<&mut SplitCreature>();
    creatures.job().chunks().run(|chunk| {
        let creatures = chunk.columns;
        for (level, x) in creatures.level.iter_mut().zip(creatures.place.x) {
            *level = *x as u16;
        }
    });
    for (at, &entity) in entities.iter().enumerate() {
        let expected = SplitCreature { level: at as u16, ..Value::new(at) };
        assert_eq!(world.get_copy::<SplitCreature>(entity).unwrap(), expected);
    }
}
