//! Two peers play the [game](crate::game) over a late link in memory, so both keep rolling back. The
//! sessions compare their state hashes every ten frames.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use dotwork::prelude::*;
use dotwork::rollback::{Session, Transport};

use crate::game::{self, Totals};
use crate::{heap, require};

const STRETCHES: usize = 20;
/// Over a million frames, one small block lost in each 200 would come to more.
const MOST_GROWTH: usize = 32 << 10;
/// The polls that a datagram takes.
const LAG: u64 = 3;
const FRAMES_PER_INPUT: u64 = 24;

/// The datagrams on their way to each peer, with the poll in which they are due.
#[derive(Default)]
struct Inbox {
    polls: u64,
    datagrams: VecDeque<(u64, Vec<u8>)>,
}

struct Port(usize, Arc<[Mutex<Inbox>; 2]>);

impl Transport for Port {
    type Address = usize;

    fn send(&mut self, &to: &usize, datagram: &[u8]) {
        let Inbox { polls, datagrams } = &mut *self.1[to].lock().unwrap();
        datagrams.push_back((*polls + LAG, datagram.to_vec()));
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        let Inbox { polls, datagrams } = &mut *self.1[self.0].lock().unwrap();
        let due = datagrams.pop_front_if(|(due, _)| due <= polls);
        *polls += u64::from(due.is_none());
        due.map(|(_, datagram)| (1 - self.0, datagram))
    }
}

pub fn check(frames: u64) -> Result {
    let (start, inboxes) = (Instant::now(), Arc::default());
    let peer = |own: usize| -> Result<_> {
        let builder = Session::<u8, usize>::builder(2).remote_player(1 - own, 1 - own);
        Ok((builder.timeout(Duration::MAX).start(Port(own, Arc::clone(&inboxes)))?, game::new()?))
    };
    let mut peers = [peer(0)?, peer(1)?];
    let script = |world: &World, player: usize| {
        Random::new(1, player as u64, world.time().tick() / FRAMES_PER_INPUT).u32() as u8
    };

    // What is alive comes and goes, so the least of a stretch is what has stayed.
    let mut least = [usize::MAX; STRETCHES];
    while let Some(bytes) = least.get_mut((peers[0].0.frame() * STRETCHES as u64 / frames) as usize)
    {
        for (session, world) in &mut peers {
            session.advance(world, 1.0 / 60.0, script)?;
        }
        if peers[0].0.frame() > 0 {
            *bytes = heap::live_bytes().min(*bytes);
        }
    }

    let (session, world) = &mut peers[0];
    world.check_invariants();
    let (Totals { rockets, sections }, replays) = (*world.resource()?, session.replayed_frames());
    println!(
        "{frames} frames on each of two peers, in {:.0?}: {rockets} instances spawned, \
         {sections} sections streamed in, {replays} frames replayed",
        start.elapsed()
    );
    println!("  least heap in each twentieth, KiB: {:?}", least.map(|bytes| bytes >> 10));
    require(rockets == frames, "a frame did not spawn")?;
    require(sections > frames / 100 && replays > frames / 100, "the game was too quiet to tell")?;

    // Pools and lists grow to size in the first quarter.
    let [early, late] = [5..10, 15..20].map(|part| least[part].iter().min().copied().unwrap_or(0));
    require(late <= early + MOST_GROWTH, format_args!("the heap grew from {early} to {late} bytes"))
}
