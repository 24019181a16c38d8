//! The UDP socket and the poor link.

use std::net::UdpSocket;
use std::time::Duration;

use dotwork::rollback::ggrs::{Message, NonBlockingSocket};
use dotwork::rollback::{Conditions, PoorLink, Udp};

use super::support::{Network, player, until};

/// Only GGRS can make a message, so this catches a greeting.
fn message() -> Message {
    let network = Network::default();
    player(0).start_p2p_session(network.port(0, 0)).unwrap().poll_remote_clients();
    network.port(1, 0).receive_all_messages().remove(0).1
}

/// Sends from 1,000 numbered addresses over a poor link, and gives the numbers as they arrive.
fn arrivals(conditions: Conditions, expected: Option<usize>) -> Vec<usize> {
    let (network, message, mut senders) = (Network::default(), message(), Vec::new());
    (0..1000).for_each(|sender| network.port(sender, 0).send_to(&message, &0));
    let mut link = PoorLink::new(network.port(0, 0), conditions);
    until(|| {
        senders.extend(link.receive_all_messages().into_iter().map(|(sender, _)| sender));
        expected.is_none_or(|count| senders.len() == count).then_some(())
    });
    senders
}

#[test]
fn udp_carries_messages_and_skips_other_datagrams() {
    let loopback = "127.0.0.1:0".parse().unwrap();
    let [mut sender, mut receiver] = [(); 2].map(|()| Udp::bind(loopback).unwrap());
    let (to, message, stranger) =
        (receiver.address().unwrap(), message(), UdpSocket::bind(loopback));
    for junk in [&[][..], &[0xff; 3], &[0xff; 5000]] {
        stranger.as_ref().unwrap().send_to(junk, to).unwrap();
    }
    sender.send_to(&message, &to);
    let received = until(|| Some(receiver.receive_all_messages()).filter(|all| !all.is_empty()));
    assert_eq!(received, [(sender.address().unwrap(), message)]);
}

#[test]
fn a_poor_link_drops_by_its_seed() {
    let perfect = Conditions::default();
    assert_eq!(arrivals(perfect, None), Vec::from_iter(0..1000));
    let lossy = |seed| arrivals(Conditions { loss: 0.25, seed, ..perfect }, None);
    assert!((700..800).contains(&lossy(1).len()));
    assert_eq!(lossy(1), lossy(1));
    assert_ne!(lossy(1), lossy(2));
}

#[test]
fn a_poor_link_holds_messages_back_and_jitter_reorders_them() {
    let (perfect, moment) = (Conditions::default(), Duration::from_millis(2));
    assert_eq!(arrivals(Conditions { delay: Duration::MAX, ..perfect }, None), [0; 0]);
    assert!(arrivals(Conditions { delay: moment, ..perfect }, Some(1000)).is_sorted());
    assert!(!arrivals(Conditions { jitter: moment, ..perfect }, Some(1000)).is_sorted());
}
