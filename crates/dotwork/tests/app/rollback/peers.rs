//! Peer-to-peer and spectator sessions.

use std::thread;
use std::time::Duration;

use dotwork::prelude::*;
use dotwork::rollback::{Event, Inputs};

use super::support::*;

const FRAMES: u64 = 100;

/// Plays to the end. Gives the hash and the number of replayed frames.
fn play(mut session: TestSession) -> (u64, u64) {
    let mut world = game();
    session.connect(PATIENCE).unwrap();
    until(|| {
        let before = session.frame();
        let has_advanced = session.advance(&mut world, DT, script).unwrap();
        assert_eq!(session.frame(), before + u64::from(has_advanced));
        (session.frame() == FRAMES).then_some(())
    });
    let replayed = session.replayed_frames();
    session.finish(&mut world, DT).unwrap();
    assert_eq!(world.time().tick(), FRAMES);
    assert_eq!(world.resource::<Shown>().unwrap().0, FRAMES, "a left-out system is not replayed");
    (world.state_hash().unwrap(), replayed)
}

/// Two players, each on a thread, since finishing waits for the other.
fn play_both(network: &Network, configure: fn(Builder, usize) -> Builder) -> [(u64, u64); 2] {
    let threads = [0, 1].map(|number| {
        let (builder, port) = (configure(player(number), number), network.port(number, 5));
        thread::spawn(move || play(builder.start(port).unwrap()))
    });
    threads.map(|thread| thread.join().unwrap())
}

fn pair(configure: fn(Builder) -> Builder) -> [(TestSession, World); 2] {
    let network = Network::default();
    [0, 1].map(|number| {
        let session = configure(player(number)).start(network.port(number, 4));
        (session.unwrap(), game())
    })
}

#[test]
fn peers_that_mispredict_finish_in_the_state_of_a_straight_run() {
    let [first, second] = play_both(&Network::default(), |builder, _| builder);
    assert_eq!([first.0, second.0], [straight_run(FRAMES); 2]);
    assert!(first.1 + second.1 > 0, "nothing was rolled back");
}

#[test]
fn sparse_saving_gives_the_same_state() {
    let ends = play_both(&Network::default(), |builder, _| builder.sparse_saving(true));
    assert_eq!(ends.map(|end| end.0), [straight_run(FRAMES); 2]);
}

#[test]
fn lockstep_gives_the_same_state_with_no_rollback() {
    let ends = play_both(&Network::default(), |builder, _| builder.prediction_window(0));
    assert_eq!(ends, [(straight_run(FRAMES), 0); 2]);
}

#[test]
fn a_spectator_follows_the_players() {
    let network = Network::default();
    let builder = TestSession::builder(2).timeout(PATIENCE);
    let mut spectator = builder.spectate(0, network.port(2, 0)).unwrap();
    let host = player(0).spectator(2);
    let mut players = [(0, host), (1, player(1))]
        .map(|(number, builder)| (builder.start(network.port(number, 3)).unwrap(), game()));
    let mut watched = game();
    until(|| {
        for (session, world) in &mut players {
            session.advance(world, DT, script).unwrap();
        }
        spectator.advance(&mut watched, DT, |_, _| panic!("a spectator has no input")).unwrap();
        (spectator.frame() == FRAMES).then_some(())
    });
    assert_eq!(watched.state_hash().unwrap(), straight_run(FRAMES));
}

#[test]
fn confirmed_frames_trail_by_no_more_than_the_prediction_window() {
    let (mut peers, mut most_ahead) = (pair(|builder| builder.prediction_window(3)), 0);
    until(|| {
        for (session, world) in &mut peers {
            session.advance(world, DT, script).unwrap();
            most_ahead = most_ahead.max(session.frame() - session.confirmed_frames());
        }
        (peers[0].0.confirmed_frames() >= FRAMES).then_some(())
    });
    assert!((1..=3).contains(&most_ahead), "{most_ahead}");
}

#[test]
fn the_game_goes_on_without_a_player_who_falls_silent() {
    let [(mut session, mut world), (mut other, mut other_world)] =
        pair(|builder| builder.timeout(Duration::from_millis(500)));
    until(|| {
        other.advance(&mut other_world, DT, |_, _| 7).unwrap();
        session.advance(&mut world, DT, script).unwrap();
        (session.frame() >= 20).then_some(())
    });
    until(|| {
        session.advance(&mut world, DT, script).unwrap();
        let has_left = session.events().contains(&Event::Disconnected(1));
        (has_left || session.frame() > FRAMES).then_some(())
    });
    until(|| session.advance(&mut world, DT, script).unwrap().then_some(()));
    let inputs = world.resource::<Inputs<u8>>().unwrap();
    assert_eq!((inputs.is_connected(0), inputs.is_connected(1), inputs[1]), (true, false, 0));
}

#[test]
fn nothing_runs_before_the_peer_answers() {
    let [(mut session, mut world), _silent] = pair(|builder| builder);
    assert!(!session.advance(&mut world, DT, script).unwrap());
    assert!(session.connect(Duration::ZERO).unwrap_err().to_string().contains("did not answer"));
    session.finish(&mut world, DT).unwrap();
    assert_eq!(world.state_hash().unwrap(), straight_run(0));
}
