//! Settings, peers and datagrams that GGRS by itself would panic, abort or wait for ever at.

use std::time::Duration;

use dotwork::prelude::*;
use dotwork::rollback::{Event, Inputs, Session, Transport};

use super::support::*;

/// A message of inputs for two players, from a sender whose random number is not yet known.
fn inputs_message(first_frame: i32, code: &[u8]) -> Vec<u8> {
    let (header, count, status) =
        ([1, 0, 2, 0, 0, 0], 2_u64.to_le_bytes(), [0, 255, 255, 255, 255]);
    let (first, len) = (first_frame.to_le_bytes(), (code.len() as u64).to_le_bytes());
    [&header[..], &count, &status, &status, &[0], &first, &[255; 4], &len, code].concat()
}

#[test]
fn settings_out_of_range_are_refused_by_name() {
    let two = || player(0);
    for (builder, expected) in [
        (TestSession::builder(0), "players is 0, but must be from 1 to 64"),
        (TestSession::builder(usize::MAX), "number of players"),
        (two().prediction_window(1), "window other than 0 is 1, but must be from 2 to 32"),
        (two().prediction_window(usize::MAX), "prediction window"),
        (two().input_delay(33), "input delay is 33"),
        (two().frame_rate(0), "frame rate is 0"),
        (two().remote_player(1, 2), "player 1 cannot be at 2"),
        (two().remote_player(2, 2), "from 0 to 1"),
        (two().remote_player(0, 2), "needs a local player"),
        (two().spectator(1), "address of another peer"),
    ] {
        let error = builder.start(Network::default().port(0, 0)).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert!(two().sync_test(33).unwrap_err().to_string().contains("depth"));
    let error = Session::<[u64; 17]>::builder(2).sync_test(2).unwrap_err().to_string();
    assert!(error.contains("inputs is 272, but must be from 0 to 256"), "{error}");
}

#[test]
fn the_largest_settings_play_with_one_peer_far_ahead() {
    let largest = |own| player(own).prediction_window(32).input_delay(32).timeout(Duration::MAX);
    let mut players = connect(&Network::default(), [0, 1].map(largest));
    while players[0].0.frame() < 300 {
        players.iter_mut().for_each(|player| (0..70).for_each(|_| _ = advance(player)));
    }
    assert!(players[0].0.replayed_frames() > 0);
}

#[test]
fn an_input_of_another_length_is_an_error_and_spoils_nothing() {
    let (mut session, mut world) = (Session::<_>::builder(2).sync_test(2).unwrap(), World::new());
    let error = session.advance(&mut world, DT, |_, _| Some(5_u8)).unwrap_err().to_string();
    assert!(error.contains("player 0 takes 2 bytes, and the default takes 1"), "{error}");
    assert!(session.advance(&mut world, DT, |_, _| None).unwrap());
}

#[test]
fn a_peer_that_times_out_before_any_frame_of_it_was_predicted_is_dropped() {
    for (window, delay) in [(8, None), (8, Some(0)), (2, Some(0)), (8, Some(5)), (0, Some(0))] {
        let impatient = player(0).timeout(Duration::ZERO).prediction_window(window);
        let [mut stays, mut leaves] =
            connect(&Network::default(), [impatient, player(1).input_delay(delay.unwrap_or(0))]);
        if delay.is_some() {
            advance(&mut leaves);
        }
        let mut departures = 0;
        until(|| {
            advance(&mut stays);
            departures += stays.0.events().iter().filter(|&&e| e == Event::Disconnected(1)).count();
            (stays.0.frame() > 50).then_some(())
        });
        assert_eq!(departures, 1);
        assert!(!stays.1.resource::<Inputs<u8>>().unwrap().is_connected(1));
    }
}

#[test]
fn a_game_that_stalls_with_all_inputs_confirmed_outlives_its_peer() {
    const TIMEOUT: Duration = Duration::from_millis(300);
    let [mut stays, mut leaves] =
        connect(&Network::default(), [player(0).timeout(TIMEOUT), player(1)]);
    for _ in 0..4 {
        assert!(advance(&mut leaves) && advance(&mut stays));
    }
    assert_eq!(stays.0.confirmed_frames(), 4);
    for _ in 0..2 {
        std::thread::sleep(TIMEOUT);
        _ = stays.0.connect(Duration::ZERO);
    }
    until(|| (advance(&mut stays) && stays.0.frame() == 30).then_some(()));
    assert!(!stays.1.resource::<Inputs<u8>>().unwrap().is_connected(1));
}

#[test]
fn two_peers_that_fall_silent_at_different_frames_are_both_rolled_back() {
    let builder = |own: usize| {
        let others = (0..3).filter(|&other| other != own);
        let all =
            others.fold(TestSession::builder(3), |all, other| all.remote_player(other, other));
        all.timeout(if own == 0 { Duration::from_millis(300) } else { PATIENCE })
    };
    let [mut stays, mut first, mut second] = connect(&Network::default(), [0, 1, 2].map(builder));
    for (player, frames) in [(&mut first, 2), (&mut second, 5), (&mut stays, 8)] {
        (0..frames).for_each(|_| assert!(player.0.advance(&mut player.1, DT, |_, _| 7).unwrap()));
    }
    let (session, mut world) = stays;
    session.finish(&mut world, DT).unwrap();

    let mut straight = game();
    for frame in 0..8 {
        let inputs = [8, 2, 5].map(|last| if frame < last { 7_u8 } else { 0 });
        straight.insert_left_out_resource(Inputs::from_iter(inputs));
        straight.update(DT);
    }
    assert_eq!(world.state_hash(), straight.state_hash());
}

#[test]
fn peers_that_count_the_players_differently_are_told() {
    let three = TestSession::builder(3).remote_player(0, 0).timeout(PATIENCE);
    let [mut ours, mut theirs] = connect(&Network::default(), [player(0), three]);
    advance(&mut theirs);
    let error = ours.0.advance(&mut ours.1, DT, script).unwrap_err().to_string();
    assert!(error.contains("a game of 3 players, and this one has 2"), "{error}");
}

#[test]
fn damaged_datagrams_are_ignored() {
    let network = Network::default();
    let (huge_run, cut_number, one_input) = ([0xff; 8], [0x80], [0x06, 1, 0, 9]);
    for junk in [
        vec![],
        vec![0xff; 5000],
        inputs_message(0, &[&huge_run[..], &[0x01]].concat()),
        inputs_message(0, &cut_number),
        inputs_message(i32::MAX - 1, &one_input),
    ] {
        network.port(1, 0).send(&0, &junk);
    }
    let mut players = connect(&network, [0, 1].map(player));
    until(|| {
        players.iter_mut().for_each(|player| _ = advance(player));
        (players[0].0.confirmed_frames() > 30).then_some(())
    });
}

#[test]
fn a_peer_that_overfills_the_queue_of_inputs_ends_the_session_with_an_error() {
    let network = Network::default();
    network.port(1, 0).send(&0, &inputs_message(0, &[0x06, 1, 0, 9].repeat(200)));
    let (mut session, mut world) = (player(0).start(network.port(0, 0)).unwrap(), game());
    for expected in ["the session cannot go on", "failed already"] {
        let error = session.advance(&mut world, DT, script).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
