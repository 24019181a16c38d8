//! Saves that are cut short, damaged, newer or foreign.
#![expect(unsafe_code, reason = "measures what is asked of the allocator")]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

use dotwork_ecs::*;
use dotwork_saves::*;

use super::campaign::*;
use crate::damaging::{check_causes, check_each_byte, mutated};
use crate::sample::*;
use crate::support::*;

thread_local! {
    static LARGEST_BLOCK: Cell<usize> = const { Cell::new(0) };
}

struct Measuring;

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Measuring {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST_BLOCK.set(LARGEST_BLOCK.get().max(layout.size()));
        // SAFETY: the caller's promise.
        unsafe { std::alloc::System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { std::alloc::System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Measuring = Measuring;

#[test]
fn an_error_names_the_file_and_the_cause() {
    let foreign = (&bytes_of(&village())[..], "not a save");
    let open = |path: &std::path::Path| Save::open(path).unwrap_err().to_string();
    check_causes("game.save", &saved(&mut campaign(3)), foreign, open);
}

#[test]
fn every_truncation_and_every_changed_byte_is_refused() {
    let mut world = World::new();
    world.spawn((Gold(1), Patrol(path("ridge"))));
    check_each_byte(&saved(&mut world), |bytes| Save::from_bytes(bytes).map(drop));
}

#[test]
fn damage_behind_good_checksums_plays_on_soundly_or_leaves_no_trace() {
    let good = saved(&mut campaign(3));
    let (mut loaded, mut invalid) = (0, 0);
    for seed in 0..400 {
        match resume_and_check(mutated(&good, seed), Migrations::new().discard_unclaimed()) {
            Ok(()) => loaded += 1,
            Err(error) => invalid += usize::from(matches!(error.kind(), SaveErrorKind::Invalid(_))),
        }
    }
    assert!(loaded > 10 && invalid > 10, "the damage must get deep: {loaded}, {invalid}");
}

#[test]
fn no_count_or_index_in_a_small_save_can_claim_much_memory() {
    let mut world = World::with_pool(dotwork_jobs::Pool::new(1));
    let entities = world.spawn_batch((0..3).map(|at| (Gold(at), Patrol(path("ridge")))));
    world.add(entities[0], Buffer::from_iter([Visit(entities[1])])).unwrap();
    world.despawn(entities[1]);
    let (good, types) = (saved(&mut world), types());
    let mut largest_block_for = |bytes| {
        LARGEST_BLOCK.set(0);
        let migrations = Migrations::new().discard_unclaimed();
        _ = Save::from_bytes(bytes).and_then(|save| save.load_into(&mut world, &types, migrations));
        LARGEST_BLOCK.get()
    };
    let limit = largest_block_for(good.clone()).max(100 * good.len());
    for at in 12..good.len() {
        let mut bytes = good.clone();
        bytes[at] |= 0x10;
        reseal(&mut bytes);
        let largest = largest_block_for(bytes);
        assert!(largest <= limit, "byte {at} claimed {largest} bytes");
    }
}
