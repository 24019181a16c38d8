//! What peers are told when they differ, or when one has been dropped.

use std::thread;
use std::time::Duration;

use dotwork::prelude::*;
use dotwork::rollback::{Event, PoorLink, Session};

use super::support::*;

/// Advances each until it fails, and no further. Gives both errors.
fn errors(players: &mut [Player; 2], dts: [f64; 2]) -> [String; 2] {
    let mut errors = [None, None];
    until(|| {
        for (((session, world), error), dt) in players.iter_mut().zip(&mut errors).zip(dts) {
            if error.is_none() {
                *error = session.advance(world, dt, script).err().map(|error| error.to_string());
            }
        }
        Some([errors[0].clone()?, errors[1].clone()?])
    })
}

#[test]
fn net_01_both_peers_are_told_how_they_differ_before_any_frame() {
    type Change = fn(Builder, &mut World, &mut f64) -> Builder;
    let changes: [(Change, &str); 4] = [
        (|builder, world, _| (builder, world.spawn(())).0, "another scene"),
        (|builder, world, _| (builder, world.add_system(|| ())).0, "systems whose names"),
        (|builder, _, _| builder.version("1.1"), "\"1.1\""),
        (|builder, _, dt| (builder, *dt = 0.02).0, "0.02 s"),
    ];
    for (change, expected) in changes {
        let (network, mut world, mut dt) = (Network::default(), game(), DT);
        let changed = change(player(1), &mut world, &mut dt);
        let start = |builder: Builder, address| {
            let link = PoorLink::new(network.port(address, 2), address as u64).loss(0.2);
            builder.start(link).unwrap()
        };
        let mut players = [(start(player(0), 0), game()), (start(changed, 1), world)];
        for error in errors(&mut players, [DT, dt]) {
            assert!(error.contains(expected) && !error.contains("out of step"), "{error}");
        }
        assert_eq!(players.map(|player| player.0.frame()), [0, 0]);
    }
}

#[test]
fn net_01_peers_that_connected_first_are_told_and_a_left_out_system_is_no_difference() {
    let mut players = connect(&Network::default(), [0, 1].map(player));
    players[1].1.add_system((|| ()).left_out()).unwrap();
    players[1].1.singleton_mut::<Tally>().unwrap().0 = 1;
    for error in errors(&mut players, [DT; 2]) {
        assert!(error.contains("another scene"), "{error}");
    }
    assert!(players.iter().all(|player| player.0.confirmed_frames() == 0));
}

#[test]
fn net_01_another_type_of_input_is_another_build() {
    let network = Network::default();
    let mut ours = (player(0).start(network.port(0, 0)).unwrap(), game());
    let mut theirs = Session::builder(2).remote_player(0, 0).start(network.port(1, 0)).unwrap();
    let error = until(|| {
        _ = theirs.advance(&mut game(), DT, |_, _| 0_u32);
        ours.0.advance(&mut ours.1, DT, script).err()
    });
    assert!(error.to_string().contains("another build, with inputs of 4 bytes"), "{error}");
}

#[test]
fn net_01_peers_that_both_take_one_player_are_told() {
    let also_first = TestSession::builder(2).timeout(PATIENCE).remote_player(1, 0);
    let mut players = connect(&Network::default(), [player(0), also_first]);
    for error in errors(&mut players, [DT; 2]) {
        assert!(error.contains("has the players [0], and this one expects [1]"), "{error}");
    }
}

/// Gives peer 1 a state of its own from this frame on.
fn diverge_at(frame: u64, number: usize, world: &mut World) {
    let cheat = move |time: Time, mut tally: Single<&mut Tally>| {
        tally.0 ^= u64::from(time.tick() == frame && number == 1);
    };
    world.add_system(cheat).unwrap();
}

#[test]
fn net_02_peers_that_go_out_of_step_are_told_with_any_settings() {
    let settings: [fn(Builder) -> Builder; 3] =
        [|it| it, |it| it.sparse_saving(true), |it| it.prediction_window(0)];
    for configure in settings {
        let mut players = connect(&Network::default(), [0, 1].map(player).map(configure));
        (0..2).for_each(|number| diverge_at(15, number, &mut players[number].1));
        for error in errors(&mut players, [DT; 2]) {
            assert!(error.contains("out of step: after 20 frames"), "{error}");
        }
    }
}

#[test]
fn net_02_finishing_compares_the_last_frame() {
    let network = Network::default();
    let threads = [0, 1].map(|number| {
        let port = network.port(number, 2);
        thread::spawn(move || {
            let mut player = (player(number).start(port).unwrap(), game());
            diverge_at(12, number, &mut player.1);
            until(|| (advance(&mut player) && player.0.frame() == 13).then_some(()));
            player.0.finish(&mut player.1, DT).unwrap_err().to_string()
        })
    });
    for error in threads.map(|thread| thread.join().unwrap()) {
        assert!(error.contains("out of step: after 13 frames"), "{error}");
    }
}

#[test]
fn net_03_a_peer_that_was_paused_past_the_timeout_is_told_so() {
    for loses_the_first_word in [false, true] {
        let (network, impatient) = (Network::default(), Duration::from_millis(200));
        let [mut stays, mut paused] = connect(&network, [player(0).timeout(impatient), player(1)]);
        (0..5).for_each(|_| assert!(advance(&mut paused) && advance(&mut stays)));
        until(|| {
            advance(&mut stays);
            stays.0.events().contains(&Event::Disconnected(1)).then_some(())
        });
        (0..40).for_each(|_| _ = advance(&mut stays));
        if loses_the_first_word {
            network.keep_newest(1, 0);
        }
        let error = until(|| {
            advance(&mut stays);
            paused.0.advance(&mut paused.1, DT, script).err()
        });
        let expected = "the peer 0 has disconnected this one, which was silent for too long";
        assert!(error.to_string().starts_with(expected), "{error}");
        assert!(paused.0.finish(&mut paused.1, DT).is_err());
    }
}

#[test]
fn net_03_a_later_session_takes_nothing_that_was_meant_for_an_earlier_one() {
    let network = Network::default();
    let [mut stays, _paused] = connect(&network, [player(0).timeout(Duration::ZERO), player(1)]);
    until(|| (advance(&mut stays) && stays.0.frame() == 30).then_some(()));
    let mut players = connect(&network, [0, 1].map(player));
    until(|| {
        players.iter_mut().for_each(|player| _ = advance(player));
        (players[1].0.confirmed_frames() > 30).then_some(())
    });
}
