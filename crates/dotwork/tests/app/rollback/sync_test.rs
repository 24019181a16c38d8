//! The sync test, and what it says about a game that fails it.

use std::sync::atomic::{AtomicU64, Ordering};

use dotwork::prelude::*;

use super::support::*;

fn sync_test() -> TestSession {
    TestSession::builder(2).sync_test(8).unwrap()
}

fn first_error(session: &mut TestSession, world: &mut World) -> String {
    (0..50).find_map(|_| session.advance(world, DT, script).err()).expect("it passed").to_string()
}

#[test]
fn a_sound_game_passes_and_ends_as_a_straight_run_does() {
    let (mut session, mut world) = (sync_test(), game());
    for _ in 0..60 {
        assert!(session.advance(&mut world, DT, script).unwrap());
    }
    assert_eq!(session.replayed_frames(), (60 - 9) * 8);
    session.finish(&mut world, DT).unwrap();
    assert_eq!(world.state_hash().unwrap(), straight_run(60));
    assert_eq!(world.resource::<Shown>().unwrap().0, 60);
}

#[test]
fn a_system_that_reads_a_static_is_named_and_the_session_ends() {
    fn cheat(time: Time, mut tally: Single<&mut Tally>) {
        static CALLS: AtomicU64 = AtomicU64::new(0);
        if time.tick() == 15 {
            tally.0 ^= CALLS.fetch_add(1, Ordering::Relaxed);
        }
    }
    let (mut session, mut world) = (sync_test(), game());
    world.add_system(cheat).unwrap();
    let error = first_error(&mut session, &mut world);
    assert!(error.contains("frame 15 again") && error.contains("`cheat`"), "{error}");
    assert!(first_error(&mut session, &mut world).contains("failed already"));
}

#[test]
fn something_that_happens_only_in_a_frames_first_run_is_caught() {
    struct IsPaid(bool);
    fn bonus(time: Time, mut is_paid: ResMut<IsPaid>, mut tally: Single<&mut Tally>) {
        if time.tick() == 15 && !std::mem::replace(&mut is_paid.0, true) {
            tally.0 ^= 1;
        }
    }
    let (mut session, mut world) = (sync_test(), game());
    world.insert_left_out_resource(IsPaid(false));
    world.add_system(bonus).unwrap();
    let error = first_error(&mut session, &mut world);
    for part in ["frame 15 again", "Tally", "left-out resource"] {
        assert!(error.contains(part), "{part} in {error}");
    }
}

#[test]
fn a_component_that_cannot_be_hashed_is_named_before_any_frame() {
    #[derive(Component, Clone)]
    struct Stopwatch {
        started: std::time::Instant,
    }
    let (mut session, mut world) = (sync_test(), game());
    world.spawn(Stopwatch { started: std::time::Instant::now() });
    let error = first_error(&mut session, &mut world);
    assert!(error.contains("Stopwatch") && error.contains("started"), "{error}");
    assert_eq!(session.frame(), 0);
}
