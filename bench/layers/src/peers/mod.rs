//! The peers of dotwork's layers, which are no ECS libraries. They work on bare arrays.

mod bodies;
mod crowd;
mod grid;
mod trees;

use bench_harness::{Library, Roster, Setup};
use rayon::{ThreadPool, ThreadPoolBuilder};

pub(crate) fn register(roster: &mut Roster) {
    roster.add_all(Library::Kiddo, trees::KIDDO);
    roster.add_all(Library::Rstar, trees::RSTAR);
    roster.add_all(Library::Limit, grid::CONTENDERS);
    roster.add_all(Library::Landmass, crowd::CONTENDERS);
    roster.add_all(Library::Rapier, bodies::CONTENDERS);
}

fn rayon_pool(setup: Setup) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(setup.threads).build().expect("threads can be started")
}
