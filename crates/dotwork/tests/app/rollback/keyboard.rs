//! The local keyboard and mouse, in a session that waits and rolls back.

use dotwork::prelude::*;
use dotwork::rollback::Inputs;

use super::support::*;
use crate::ticks::{Seen, tap};

fn add_keyboard(world: &mut World) {
    let view = App::new().start(&Options::default()).unwrap().view();
    world.insert_left_out_resource(Input::new(view));
}

#[test]
fn net_05_each_press_becomes_one_input_however_the_session_waits() {
    let count = |inputs: Res<Inputs<u8>>, mut jumps: ResMut<u32>| *jumps += u32::from(inputs[0]);
    let jump =
        |world: &World, _| world.resource::<Input>().unwrap().just_pressed(Key::Space).into();
    for window in [0, 2, 8] {
        let builders = [0, 1].map(|own| player(own).prediction_window(window));
        let mut players = connect(&Network::default(), builders);
        for (_, world) in &mut players {
            add_keyboard(world);
            world.insert_resource(0_u32);
            world.add_system(count).unwrap();
        }
        let [(session, world), other] = &mut players;
        for call in 0..600 {
            if call % 7 == 0 && call < 140 {
                tap(world.resource_mut().unwrap());
            }
            if session.advance(world, DT, jump).unwrap() {
                world.resource_mut::<Input>().unwrap().end_frame();
            }
            // The other peer is slow, so most calls have no frame.
            if call % 4 == 0 {
                advance(other);
            }
        }
        assert_eq!(players.map(|(_, world)| *world.resource::<u32>().unwrap()), [20, 20]);
    }
}

#[test]
fn net_05_a_left_out_system_with_a_rate_sees_each_event_once_through_rollbacks() {
    let (mut session, mut world) = (TestSession::builder(2).sync_test(5).unwrap(), game());
    add_keyboard(&mut world);
    world.insert_left_out_resource(Seen::default());
    world.set_rate(groups::FixedStep, FixedRate::new(3.0 * DT)).unwrap();
    let read = |input: Res<Input>, mut seen: ResMut<Seen>| seen.add(&input);
    world.add_system(read.left_out().in_group(groups::FixedStep)).unwrap();
    for frame in 0..60 {
        if frame % 4 == 0 && frame < 40 {
            tap(world.resource_mut().unwrap());
        }
        session.advance(&mut world, DT, script).unwrap();
        world.resource_mut::<Input>().unwrap().end_frame();
    }
    assert_eq!(*world.resource::<Seen>().unwrap(), Seen::of_taps(10));
}

#[test]
fn the_sync_test_catches_a_simulation_that_reads_the_keyboard() {
    let (mut session, mut world) = (TestSession::builder(2).sync_test(2).unwrap(), game());
    add_keyboard(&mut world);
    let cheat = |input: Res<Input>, mut tally: Single<&mut Tally>| {
        tally.0 ^= u64::from(input.just_pressed(Key::Space));
    };
    world.add_system(cheat).unwrap();
    let error = (0..20).find_map(|frame| {
        if frame == 10 {
            tap(world.resource_mut().unwrap());
        }
        let outcome = session.advance(&mut world, DT, script);
        world.resource_mut::<Input>().unwrap().end_frame();
        outcome.err()
    });
    assert!(error.unwrap().to_string().contains("the sync test ran frame"));
}
