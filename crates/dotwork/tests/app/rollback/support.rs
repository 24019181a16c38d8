//! A small game, and a network in memory whose delay counts polls, so that runs need no clock.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use dotwork::prelude::*;
use dotwork::rollback::{Inputs, Session, SessionBuilder, Transport};

pub const DT: f64 = 1.0 / 60.0;
/// Only a hang takes this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Peers are known by a number.
pub type TestSession = Session<u8, usize>;
pub type Builder = SessionBuilder<u8, usize>;

/// Depends on every input so far, and on their order.
#[derive(Component, Clone, Copy)]
pub struct Tally(pub u64);

#[derive(Component, Clone, Copy)]
struct Spark(u8);

/// How often a left-out system has run.
pub struct Shown(pub u64);

fn count(inputs: Res<Inputs<u8>>, mut tally: Single<&mut Tally>, mut commands: Commands) {
    for &input in inputs.iter() {
        tally.0 = tally.0.wrapping_mul(31).wrapping_add(input.into());
        if input % 2 == 1 {
            commands.spawn(Spark(input));
        }
    }
}

fn fade(sparks: Query<(Entity, &mut Spark)>, mut commands: Commands) {
    for (entity, spark) in sparks {
        spark.0 /= 2;
        if spark.0 == 0 {
            commands.despawn(entity);
        }
    }
}

pub fn game() -> World {
    let mut world = World::new();
    world.set_error_policy(dotwork::ecs::ErrorPolicy::Panic);
    world.spawn_singleton(Tally(0)).unwrap();
    world.insert_left_out_resource(Shown(0));
    world.add_system(count).unwrap();
    world.add_system(fade).unwrap();
    world.add_system((|mut shown: ResMut<Shown>| shown.0 += 1).left_out()).unwrap();
    world
}

pub fn script(world: &World, player: usize) -> u8 {
    Random::new(1, player as u64, world.time().tick() / 3).u32() as u8
}

/// The hash of the game after so many frames with no session.
pub fn straight_run(frames: u64) -> u64 {
    let mut world = game();
    for _ in 0..frames {
        world.insert_left_out_resource(Inputs::from_iter([script(&world, 0), script(&world, 1)]));
        world.update(DT);
    }
    world.state_hash().unwrap()
}

/// Each address's letters: polls still to wait, sender and message.
#[derive(Clone, Default)]
pub struct Network(Arc<Mutex<[VecDeque<(u32, usize, Vec<u8>)>; 3]>>);

pub struct Port {
    network: Network,
    address: usize,
    delay: u32,
}

impl Network {
    pub fn port(&self, address: usize, delay: u32) -> Port {
        Port { network: self.clone(), address, delay }
    }

    /// Loses all but the newest so many letters to an address.
    pub fn keep_newest(&self, address: usize, count: usize) {
        let letters = &mut self.0.lock().unwrap()[address];
        letters.drain(..letters.len().saturating_sub(count));
    }
}

impl Transport for Port {
    type Address = usize;

    fn send(&mut self, to: &usize, datagram: &[u8]) {
        self.network.0.lock().unwrap()[*to].push_back((self.delay, self.address, datagram.into()));
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        let letters = &mut self.network.0.lock().unwrap()[self.address];
        let due = letters.pop_front_if(|letter| letter.0 == 0);
        if due.is_none() {
            letters.iter_mut().for_each(|letter| letter.0 = letter.0.saturating_sub(1));
        }
        due.map(|(_, from, datagram)| (from, datagram))
    }
}

/// A builder for one of two players, whose addresses are their numbers.
pub fn player(number: usize) -> Builder {
    Session::builder(2).timeout(PATIENCE).remote_player(1 - number, 1 - number)
}

/// Repeats `work` until it gives something.
pub fn until<T>(mut work: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(outcome) = work() {
            return outcome;
        }
        assert!(start.elapsed() < PATIENCE, "it never ended");
        std::thread::yield_now();
    }
}

pub type Player = (TestSession, World);

/// Starts a session at each address on links with no delay, and lets them connect with no frame run.
pub fn connect<const N: usize>(network: &Network, builders: [Builder; N]) -> [Player; N] {
    let mut ports = (0..).map(|address| network.port(address, 0));
    let mut all = builders.map(|one| (one.start(ports.next().unwrap()).unwrap(), game()));
    until(|| {
        let is_connected = |player: &mut Player| player.0.connect(Duration::ZERO).is_ok();
        all.each_mut().map(is_connected).iter().all(|&is_it| is_it).then_some(())
    });
    all
}

pub fn advance((session, world): &mut Player) -> bool {
    session.advance(world, DT, script).unwrap()
}
