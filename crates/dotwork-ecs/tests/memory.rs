//! The bounds on a world's memory, measured by a counting allocator.
#![expect(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dotwork_ecs::{
    Commands, Component, ComponentType, Entity, Error, Linked, LinkedGroup, Local, Query,
    SnapshotRing, Time, With, World, groups,
};
use dotwork_ecs::{Event, EventReader, EventWriter};
use dotwork_jobs::Pool;

/// Calls of the allocator on threads that have run a job of a test.
static CALLS_BY_WORKERS: AtomicUsize = AtomicUsize::new(0);

// The counts are per thread, so that the test runner and other tests stay out of them.
thread_local! {
    static BYTES: Cell<isize> = const { Cell::new(0) };
    /// The allocator refuses to take `BYTES` past this.
    static CAP: Cell<isize> = const { Cell::new(isize::MAX) };
    static CALLS: Cell<usize> = const { Cell::new(0) };
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

struct Counting;

// SAFETY: it passes each call on to the system's allocator, or refuses it.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if BYTES.get().saturating_add(layout.size().cast_signed()) > CAP.get() {
            return std::ptr::null_mut();
        }
        BYTES.set(BYTES.get() + layout.size().cast_signed());
        CALLS.set(CALLS.get() + 1);
        if IS_WORKER.get() {
            CALLS_BY_WORKERS.fetch_add(1, Relaxed);
        }
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get() - layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// How many more bytes this thread holds than at `start`.
fn held_since(start: isize) -> usize {
    (BYTES.get() - start).max(0).cast_unsigned()
}

#[derive(Component, Clone, Copy, Default)]
struct Position([f32; 3]);
#[derive(Component, Clone, Copy, Default)]
struct Velocity([f32; 3]);
#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Region(u32);
#[derive(Component, Clone, Copy, Default)]
#[component(chunk_rows = 1)]
struct Alone;

const MOVER: (Position, Velocity) = (Position([0.0; 3]), Velocity([1.0; 3]));
const MOVER_BYTES: usize = size_of::<(Position, Velocity)>();
const MILLION: usize = 1_000_000;

#[test]
fn a_million_entities_take_at_most_24_bytes_each_beyond_their_components() {
    let ways: [fn(&mut World); 3] = [
        |world| _ = world.spawn_batch((0..MILLION).map(|_| MOVER)),
        |world| (0..MILLION).for_each(|_| _ = world.spawn(MOVER)),
        |world| {
            let first = world.spawn(MOVER);
            world.instantiate_batch(first, MILLION - 1).unwrap();
        },
    ];
    for (way, fill) in ways.into_iter().enumerate() {
        let (start, mut world) = (BYTES.get(), World::new());
        fill(&mut world);
        assert_eq!(world.entity_count(), MILLION);
        let extra = held_since(start) - MILLION * MOVER_BYTES;
        println!("way {way}: {:.1} bytes an entity", extra as f64 / 1e6);
        assert!(extra <= 24 * MILLION, "way {way} takes {extra} bytes");
    }
}

#[test]
fn a_chunk_of_one_entity_takes_at_most_a_kibibyte_beyond_its_components() {
    let ways: [fn(&mut World, u32) -> Entity; 2] = [
        |world, index| world.spawn((MOVER, Region(index))),
        |world, _| world.spawn((MOVER, Alone)),
    ];
    for (way, spawn) in ways.into_iter().enumerate() {
        let (start, mut world) = (BYTES.get(), World::new());
        (0..10_000).for_each(|index| _ = spawn(&mut world, index));
        assert_eq!(world.chunks().count(), 10_000);
        let extra = held_since(start) / 10_000 - MOVER_BYTES;
        println!("way {way}: {extra} bytes a chunk");
        assert!(extra <= 1024, "way {way} takes {extra} bytes a chunk");
    }
}

fn wave(time: Time, mut cubes: Query<&mut Position>) {
    let phase = 3.0 * time.elapsed() as f32;
    cubes.schedule_parallel(move |Position([x, y, z])| {
        IS_WORKER.set(true);
        *y = dotwork_math::sin(phase + 0.2 * (*x * *x + *z * *z).sqrt());
    });
}

#[test]
fn a_steady_frame_allocates_nothing() {
    for threads in [1, 2] {
        let mut world = World::with_pool(Pool::new(threads));
        let cubes = world.spawn_batch((0..10_000).map(|x| Position([x as f32, 9.0, 0.0])));
        world.add_system(wave).unwrap();
        (0..30).for_each(|_| world.update(0.01));
        let calls = || CALLS.get() + CALLS_BY_WORKERS.load(Relaxed);
        // A busy machine may start a worker late. What a frame allocates would show in every stretch.
        let stretch = |_| {
            let before = calls();
            (0..100).for_each(|_| world.update(0.01));
            calls() - before
        };
        assert!((0..5).map(stretch).any(|calls| calls == 0), "with {threads} threads");
        assert!(world.get::<Position>(cubes[9_999]).unwrap().0[1].abs() <= 1.0);
    }
}

#[test]
fn the_memory_of_a_burst_of_commands_is_given_back() {
    let mut world = World::with_pool(Pool::new(1));
    let target = world.spawn(Position([0.0; 3]));
    let record = move |time: Time, mut commands: Commands| {
        let count = if time.tick() == 10 { 10_000 } else { 1 };
        (0..count).for_each(|_| commands.set(target, Position([1.0; 3])));
    };
    world.add_system(record).unwrap();
    (0..5).for_each(|_| world.update(0.01));
    let start = BYTES.get();
    (0..10).for_each(|_| world.update(0.01));
    assert!(held_since(start) > 100_000);
    (0..200).for_each(|_| world.update(0.01));
    assert!(held_since(start) < 4096, "{} bytes are left", held_since(start));
}

/// The table of generations stays, since it is what keeps old handles dead.
#[test]
fn trimming_after_a_mass_destroy_gives_back_all_but_8_bytes_a_handle() {
    const COUNT: usize = 200_000;
    let (start, mut world) = (BYTES.get(), World::new());
    world.spawn_batch((0..COUNT).map(|_| MOVER));
    world.spawn_batch((0..2_000).map(|index| (MOVER, Region(index))));
    world.despawn_all(world.select::<With<Position>>()).unwrap();
    world.trim();
    let held = held_since(start);
    assert!(held <= 8 * (COUNT + 2_000) + 16_384, "{held} bytes are left");
}

#[test]
fn a_few_survivors_do_not_pin_the_memory_of_a_crowd() {
    const COUNT: usize = 200_000;
    let (start, mut world) = (BYTES.get(), World::new());
    let mut doomed = world.spawn_batch((0..COUNT).map(|_| MOVER));
    doomed.retain(|entity| entity.index() % 1_000 != 0);
    world.despawn_all(doomed).unwrap();
    world.trim();
    let held = held_since(start);
    assert!(held <= 8 * COUNT + 1024 * world.entity_count(), "{held} bytes are left");
}

#[test]
fn a_steady_rollback_allocates_nothing() {
    fn churn(
        mut last: Local<Entity>,
        all: Query<Entity, With<Velocity>>,
        mut commands: Commands<groups::BeginSimulation>,
    ) {
        *last = all.iter().next().unwrap();
        commands.despawn(*last);
        commands.spawn(MOVER);
    }
    let (mut world, mut ring) = (World::with_pool(Pool::new(1)), SnapshotRing::new(4));
    world.spawn_batch((0..2_000).map(|_| MOVER));
    world.insert_resource(vec![1_u8, 2, 3]);
    let drift = |mut all: Query<&mut Position>| _ = all.schedule_parallel(|at| at.0[0] += 1.0);
    world.add_system(drift).unwrap();
    world.add_system(churn).unwrap();
    let mut play = |frames: std::ops::Range<u64>| {
        for frame in frames {
            ring.save(&mut world, frame).unwrap();
            ring.restore(&mut world, frame.saturating_sub(3)).unwrap();
            for again in frame.saturating_sub(3)..=frame {
                ring.save(&mut world, again).unwrap();
                world.replay(0.01);
            }
        }
    };
    play(0..20);
    let before = CALLS.get();
    play(20..60);
    assert_eq!((CALLS.get() - before, world.time().tick()), (0, 60));
}

/// The message of an error or a panic, which must come with no more than a mebibyte to spare.
fn refusal<T>(code: impl FnOnce() -> Result<T, Error>) -> String {
    // The hook may want more, for a backtrace.
    static LIFT_CAP: std::sync::Once = std::sync::Once::new();
    LIFT_CAP.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            CAP.set(isize::MAX);
            usual(panic);
        }));
    });
    CAP.set(BYTES.get() + (1 << 20));
    let outcome = panic::catch_unwind(AssertUnwindSafe(code));
    CAP.set(isize::MAX);
    match outcome {
        Ok(result) => result.err().expect("it should be refused").to_string(),
        Err(payload) => *payload.downcast().expect("a formatted message"),
    }
}

#[test]
fn a_batch_that_cannot_fit_is_refused_before_it_takes_any_memory() {
    let mut world = World::new();
    let (mover, alone) = (world.spawn(MOVER), world.spawn(Alone));
    let hash = world.state_hash();
    let cases = [
        (usize::MAX, "at most 2^31 entities"),
        (3_000 * MILLION, "at most 2^31 entities"),
        ((1 << 31) - 1, "at most 2^31 entities"),
        (2_000 * MILLION, "not enough memory"),
        (MILLION, "not enough memory"),
    ];
    for (count, reason) in cases {
        for message in [
            refusal(|| Ok(world.spawn_batch((0..count).map(|_| MOVER)))),
            refusal(|| world.spawn_default([ComponentType::of::<Position>()], count)),
            refusal(|| world.instantiate_batch(mover, count)),
        ] {
            assert!(message.contains(reason) && message.contains(&count.to_string()), "{message}");
        }
    }
    for message in [
        refusal(|| Ok(world.spawn_batch((0..1 << 23).map(|_| Alone)))),
        refusal(|| world.spawn_default([ComponentType::of::<Alone>()], 1 << 23)),
        refusal(|| world.instantiate_batch(alone, 1 << 23)),
    ] {
        assert!(message.contains("at most 2^23 chunks"), "{message}");
    }
    world.check_invariants();
    assert_eq!(world.state_hash(), hash);

    world.add(mover, LinkedGroup::from([Linked(mover), Linked(alone)])).unwrap();
    for count in [1 << 30, usize::MAX / 2 + 1] {
        assert!(refusal(|| world.instantiate_batch(mover, count)).contains("2^31 entities"));
    }
}

#[test]
fn a_buffer_or_a_ring_that_cannot_fit_is_refused_with_its_size() {
    let mut group = LinkedGroup::from([Linked(Entity::NULL)]);
    for count in [MILLION, usize::MAX / 8, usize::MAX - 1] {
        let reserve = refusal(|| {
            group.reserve(count);
            Ok(())
        });
        let resize = refusal(|| {
            group.resize(count + 1, Linked(Entity::NULL));
            Ok(())
        });
        for message in [reserve, resize, refusal(|| Ok(SnapshotRing::new(count)))] {
            assert!(
                message.contains("memory") && message.contains(&count.to_string()),
                "{message}"
            );
        }
    }
    assert_eq!(group.len(), 1);
}

/// Unwinding from there would leave the first column's last value in two rows.
#[test]
fn running_out_of_memory_between_two_columns_of_a_despawn_ends_the_process() {
    const IS_CHILD: &str = "DOTWORK_TEST_RUNS_OUT_OF_MEMORY";
    #[derive(Component)]
    struct Brief(u8);
    #[derive(Component)]
    struct Bulky([u8; 1 << 14]);
    impl Drop for Brief {
        fn drop(&mut self) {
            println!("dropped {}", self.0);
        }
    }
    impl Drop for Bulky {
        fn drop(&mut self) {}
    }

    if std::env::var_os(IS_CHILD).is_some() {
        let mut world = World::new();
        let all = world.spawn_batch([1, 2].map(|name| (Brief(name), Bulky([0; _]))));
        panic::set_hook(Box::new(|_| CAP.set(isize::MAX)));
        CAP.set(BYTES.get() + (1 << 13));
        _ = panic::catch_unwind(AssertUnwindSafe(|| world.despawn(all[0])));
        return;
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--nocapture", "running_out_of_memory_between"]).env(IS_CHILD, "1");
    let output = child.output().unwrap();
    let [out, errors] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(errors.contains("memory allocation of 16384 bytes failed"), "{out}{errors}");
    assert!(!output.status.success() && !out.contains("dropped"), "{out}");
}

#[test]
fn evt_05_steady_events_allocate_nothing_and_a_burst_is_given_back() {
    #[derive(Event, Clone)]
    struct Moved(Entity);

    let mut world = World::with_pool(Pool::new(1));
    let send = |time: Time, mut all: Query<Entity>, mut events: EventWriter<Moved>| {
        let copies = if time.tick() == 30 { 100 } else { 1 };
        events.send(Moved(Entity::NULL));
        all.job().with(events.writer()).schedule_parallel(move |entity, events| {
            events.extend(std::iter::repeat_n(Moved(entity), copies));
        });
    };
    let read = |events: EventReader<Moved>| assert!(events.iter().all(|it| it.0.index() != 9999));
    world.add_system(read).unwrap();
    world.add_system(send).unwrap();
    world.spawn_batch((0..2000).map(|_| MOVER));
    let mut frames = |count| {
        for _ in 0..count {
            world.send(Moved(Entity::NULL));
            world.update(0.01);
        }
    };
    frames(10);
    let (calls, bytes) = (CALLS.get(), BYTES.get());
    frames(10);
    assert_eq!(CALLS.get(), calls);
    frames(10);
    assert!(held_since(bytes) > 1_000_000);
    frames(150);
    assert!(held_since(bytes) < 10_000, "{} bytes stayed", held_since(bytes));
}

#[test]
fn evt_05_jobs_that_send_nothing_leave_nothing_for_an_observer() {
    #[derive(Event, Clone)]
    struct Moved;

    let mut world = World::with_pool(Pool::new(1));
    world.add_observer(|_: EventReader<Moved>| {}).unwrap();
    world.spawn(MOVER);
    let send = |mut all: Query<Entity>, mut events: EventWriter<Moved>| {
        all.job().with(events.writer()).schedule_parallel(|_, _| {});
    };
    let mut runs = |count| (0..count).for_each(|_| world.run(send).unwrap());
    runs(20);
    let bytes = BYTES.get();
    runs(500);
    assert!(held_since(bytes) < 10_000, "{} bytes stayed", held_since(bytes));
}
