//! `--check-determinism`.

use std::sync::atomic::{AtomicU32, Ordering};

use dotwork::Options;
use dotwork::clap::Parser;
use dotwork::prelude::*;

#[derive(Component, Clone, Copy)]
struct Ticket {
    number: u32,
}

fn advance(mut tickets: Query<&mut Ticket>) {
    tickets.schedule_parallel(|ticket| ticket.number += 1);
}

fn double(mut tickets: Query<&mut Ticket>) {
    tickets.schedule_parallel(|ticket| ticket.number *= 2);
}

fn queue() -> App {
    let spawn = |world: &mut World| _ = world.spawn_batch([Ticket { number: 0 }; 1000]);
    App::new().setup(spawn).system(advance)
}

fn run(app: App, flags: &[&str]) -> Result {
    app.run_with(&Options::parse_from(["game", "--headless", "--frames=5"].iter().chain(flags)))
}

#[test]
fn the_check_names_the_first_system_that_differs_and_its_frame() {
    fn draw(time: Time, mut tickets: Query<&mut Ticket>) {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        if time.tick() == 3 {
            tickets
                .schedule_parallel(|ticket| ticket.number = NEXT.fetch_add(1, Ordering::Relaxed));
        }
    }
    run(queue().system(double), &["--check-determinism"]).unwrap();
    let unsound = || queue().system(draw).system(double);
    run(unsound(), &[]).unwrap();
    let error = run(unsound(), &["--check-determinism"]).unwrap_err().to_string();
    for part in ["`draw`", "frame 3", "Ticket", "number"] {
        assert!(error.contains(part), "{part} in {error}");
    }
}

#[test]
fn the_check_catches_a_system_that_depends_on_the_thread_count() {
    fn share_out(world: &mut World) {
        let threads = world.pool().threads() as u32;
        world.query::<&mut Ticket>().for_each(|ticket| ticket.number /= threads);
    }
    for threads in ["--threads=1", "--threads=2"] {
        let error = run(queue().system(share_out), &["--check-determinism", threads]).unwrap_err();
        assert!(error.to_string().contains("`share_out`"), "{error}");
    }
}
