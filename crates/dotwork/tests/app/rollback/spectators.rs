//! Spectators that fall behind.

use std::time::Duration;

use dotwork::rollback::Event;

use super::support::*;

/// A host with both players, and its spectator, who have run no frame.
fn connected(network: &Network, timeout: Duration) -> [Player; 2] {
    let builder = TestSession::builder(2);
    let host = builder.clone().timeout(PATIENCE).spectator(1).start(network.port(0, 0));
    let spectator = builder.timeout(timeout).spectate(0, network.port(1, 0));
    let mut both = [host, spectator].map(|session| (session.unwrap(), game()));
    until(|| {
        let are_connected = both.each_mut().map(|it| it.0.connect(Duration::ZERO).is_ok());
        (are_connected == [true; 2]).then_some(())
    });
    both
}

fn advance_to(player: &mut Player, frame: u64) {
    until(|| (advance(player) && player.0.frame() >= frame).then_some(()));
}

#[test]
fn net_04_a_spectator_that_paused_catches_up() {
    for (pause, letters_kept) in [(40, usize::MAX), (120, usize::MAX), (120, 1), (120, 0)] {
        let network = Network::default();
        let [mut host, mut spectator] = connected(&network, PATIENCE);
        advance_to(&mut host, pause);
        network.keep_newest(1, letters_kept);
        for _ in 0..40 {
            advance(&mut host);
            advance(&mut spectator);
        }
        let (ahead, behind) = (host.0.frame(), spectator.0.frame());
        assert!(ahead == pause + 40 && ahead - behind < 10, "{ahead} and {behind}");
        assert_eq!(spectator.1.state_hash().unwrap(), straight_run(behind));
    }
}

#[test]
fn net_04_a_quick_host_leaves_no_listening_spectator_behind() {
    let [mut host, mut spectator] = connected(&Network::default(), PATIENCE);
    while host.0.frame() < 400 {
        (0..200).for_each(|_| _ = advance(&mut host));
        spectator.0.connect(Duration::ZERO).unwrap();
    }
    advance_to(&mut spectator, 390);
    assert_eq!(spectator.1.state_hash().unwrap(), straight_run(spectator.0.frame()));
}

#[test]
fn net_04_a_spectator_sees_all_that_came_before_the_host_is_reported_gone() {
    let [mut host, mut spectator] = connected(&Network::default(), Duration::ZERO);
    advance_to(&mut host, 100);
    until(|| {
        advance(&mut spectator);
        spectator.0.events().contains(&Event::Disconnected(0)).then_some(())
    });
    // The host sends a frame's inputs in the call after it.
    assert_eq!(spectator.0.frame(), 99);
}

#[test]
fn net_03_a_spectator_that_was_dropped_is_told_so() {
    let [mut host, mut spectator] = connected(&Network::default(), PATIENCE);
    advance_to(&mut host, 200);
    let error = spectator.0.advance(&mut spectator.1, DT, script).unwrap_err().to_string();
    assert!(error.contains("has disconnected this one") && error.contains("128 frames"), "{error}");
}

#[test]
fn net_02_a_spectator_that_goes_out_of_step_is_told() {
    let [mut host, mut spectator] = connected(&Network::default(), PATIENCE);
    advance_to(&mut host, 5);
    advance(&mut spectator);
    spectator.1.singleton_mut::<Tally>().unwrap().0 ^= 1;
    advance_to(&mut host, 20);
    let error = until(|| spectator.0.advance(&mut spectator.1, DT, script).err());
    assert!(error.to_string().contains("out of step: after 10 frames"), "{error}");
}
