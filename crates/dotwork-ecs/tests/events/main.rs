//! Events, readers of changes and observers, through the public API.

mod buffers;
mod changes;
mod lists;
mod observers;
mod queues;
mod rollback;
#[path = "../frame/support.rs"]
#[allow(dead_code, reason = "these tests need only some of it")]
mod support;
mod travel;

use dotwork_ecs::*;
use support::Log;

#[derive(Event, Clone, Copy, Debug, PartialEq)]
struct Ping(usize);

/// A system that logs `name`, with each ping that it reads.
fn listener(log: &Log, name: &'static str) -> SystemConfig {
    let log = log.clone();
    let listen = move |pings: EventReader<Ping>| {
        pings.iter().for_each(|ping| log.push(format!("{name}{}", ping.0)));
    };
    listen.named(name)
}

/// A system that sends the number of each tick.
fn count_ticks(time: Time, mut pings: EventWriter<Ping>) {
    pings.send(Ping(time.tick() as usize));
}
