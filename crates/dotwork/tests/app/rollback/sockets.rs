//! The UDP socket and the poor link.

use std::time::Duration;

use dotwork::rollback::{PoorLink, Transport, Udp};

use super::support::{Network, Port, until};

/// Sends from 1,000 numbered addresses over a poor link, and gives the numbers as they arrive.
fn arrivals(link: impl FnOnce(Port) -> PoorLink<Port>, expected: Option<usize>) -> Vec<usize> {
    let (network, mut senders) = (Network::default(), Vec::new());
    (0..1000).for_each(|sender| network.port(sender, 0).send(&0, b"hello"));
    let mut link = link(network.port(0, 0));
    until(|| {
        senders.extend(std::iter::from_fn(|| link.receive()).map(|(sender, _)| sender));
        expected.is_none_or(|count| senders.len() == count).then_some(())
    });
    senders
}

#[test]
fn udp_carries_datagrams_of_any_length() {
    let loopback = "127.0.0.1:0".parse().unwrap();
    let [mut sender, mut receiver] = [(); 2].map(|()| Udp::bind(loopback).unwrap());
    assert_eq!(receiver.receive(), None);
    for datagram in [vec![], vec![1, 2, 3], vec![0xff; 5000]] {
        sender.send(&receiver.address().unwrap(), &datagram);
        assert_eq!(until(|| receiver.receive()), (sender.address().unwrap(), datagram));
    }
}

#[test]
fn a_poor_link_drops_by_its_seed() {
    assert_eq!(arrivals(|port| PoorLink::new(port, 0), None), Vec::from_iter(0..1000));
    let lossy = |seed| arrivals(|port| PoorLink::new(port, seed).loss(0.25), None);
    assert!((700..800).contains(&lossy(1).len()));
    assert_eq!(lossy(1), lossy(1));
    assert_ne!(lossy(1), lossy(2));
}

#[test]
fn a_poor_link_holds_messages_back_and_jitter_reorders_them() {
    let moment = Duration::from_millis(2);
    assert_eq!(arrivals(|port| PoorLink::new(port, 0).delay(Duration::MAX), None), [0; 0]);
    assert!(arrivals(|port| PoorLink::new(port, 0).delay(moment), Some(1000)).is_sorted());
    assert!(!arrivals(|port| PoorLink::new(port, 0).jitter(moment), Some(1000)).is_sorted());
}
