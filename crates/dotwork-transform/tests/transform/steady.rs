//! What a frame costs when no link changes.
#![expect(unsafe_code, reason = "counts calls to the allocator")]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::mpsc;
use std::time::Duration;

use dotwork_ecs::*;
use dotwork_transform::*;

use crate::support::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { std::alloc::System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { std::alloc::System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn forest(threads: usize) -> (World, Entity) {
    let mut world = world_on(threads);
    let leaves: Vec<_> = (0..1100).map(|_| chain(&mut world, 3)[2]).collect();
    update(&mut world);
    (world, leaves[0])
}

#[test]
fn a_steady_frame_neither_allocates_nor_restructures() {
    let (mut world, leaf) = forest(1);
    let drift = |mut all: Query<&mut LocalTransform>| {
        all.schedule_parallel(|local| local.position.x += 1.0);
    };
    world.add_system(drift).unwrap();
    (0..20).for_each(|_| update(&mut world));

    let before = (world.type_order_version::<LocalTransform>(), ALLOCATIONS.get());
    (0..10).for_each(|_| update(&mut world));
    assert_eq!((world.type_order_version::<LocalTransform>(), ALLOCATIONS.get()), before);
    assert_eq!(x_of(&world, leaf), 93.0);
}

#[test]
fn a_steady_frame_does_not_wait_for_the_jobs_that_move_things() {
    let (mut world, leaf) = forest(2);
    let (open, gate) = mpsc::channel();
    let gate = std::cell::Cell::new(Some(gate));
    let held_up = move |mut all: Query<&mut LocalTransform>| {
        let mut gate: Option<mpsc::Receiver<()>> = gate.take();
        all.schedule(move |local| {
            if let Some(gate) = gate.take() {
                gate.recv_timeout(Duration::from_secs(60)).expect("the group let the frame go on");
            }
            local.position.x += 1.0;
        });
    };
    world.add_system(held_up).unwrap();
    world.add_system((move || open.send(())).after(Transforms)).unwrap();
    update(&mut world);
    assert_eq!(x_of(&world, leaf), 6.0);
}
