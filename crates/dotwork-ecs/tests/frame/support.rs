//! Components and probes that the tests share.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use dotwork_ecs::*;
use dotwork_jobs::Pool;

/// Enough entities that a job over them is not run inline.
pub const MANY: usize = if cfg!(miri) { 1100 } else { 3000 };
/// One count for a job that is deferred, and one for a job that runs inline.
pub const SIZES: [usize; 2] = [MANY, 100];
/// Miri may get no further than the first, so that one is parallel.
pub const THREADS: [usize; 3] = [2, 7, 1];

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct A(pub usize);
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct B(pub usize);
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct C(pub usize);
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Tag;
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(enableable)]
pub struct Lit;
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Link(pub Entity);

/// A world that collects its reports.
pub fn world_on(threads: usize) -> World {
    let mut world = World::with_pool(Pool::new(threads));
    world.set_error_policy(ErrorPolicy::Collect);
    world
}

/// A world whose entity number `i` has `A(i)`, `B(0)`, `C(0)` and `Lit`.
pub fn crowd(threads: usize, count: usize) -> (World, Vec<Entity>) {
    let mut world = world_on(threads);
    let entities = world.spawn_batch((0..count).map(|at| (A(at), B(0), C(0), Lit)));
    (world, entities)
}

/// A crowd for each size and thread count.
pub fn crowds() -> impl Iterator<Item = (World, Vec<Entity>)> {
    THREADS.into_iter().flat_map(|threads| SIZES.map(|count| crowd(threads, count)))
}

pub fn values<T: Component + Clone>(world: &mut World) -> Vec<T> {
    world.query::<&T>().iter().cloned().collect()
}

pub fn reports(world: &mut World) -> Vec<String> {
    world.take_reports().iter().map(Report::to_string).collect()
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from: {text}");
    }
}

#[track_caller]
pub fn panic_of<R>(code: impl FnOnce() -> R) -> String {
    let payload = panic::catch_unwind(AssertUnwindSafe(code)).err().expect("it should panic");
    let literal = payload.downcast_ref::<&str>().map(|text| text.to_string());
    literal.or_else(|| payload.downcast_ref::<String>().cloned()).expect("a panic has a message")
}

/// What happened, in order.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn push(&self, event: impl ToString) {
        self.0.lock().unwrap().push(event.to_string());
    }

    /// The events since the last call, with spaces between them.
    pub fn take(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join(" ")
    }

    /// A system that logs its name.
    pub fn system(&self, name: &'static str) -> SystemConfig {
        let log = self.clone();
        (move || log.push(name)).named(name)
    }
}

/// Holds a job up. Waiting for a gate that nobody opens fails the test, and does not hang it.
#[derive(Clone, Default)]
pub struct Gate(Arc<(Mutex<bool>, Condvar)>);

impl Gate {
    pub fn open(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_all();
    }

    pub fn pass(&self) {
        let (is_open, patience) = (self.0.0.lock().unwrap(), Duration::from_secs(60));
        let waited = self.0.1.wait_timeout_while(is_open, patience, |is_open| !*is_open);
        assert!(*waited.unwrap().0, "the gate stayed shut");
    }
}

/// Panics, and unlike `panic!` prints nothing.
pub fn blow_up() -> ! {
    panic::resume_unwind(Box::new("boom"))
}

pub fn panics<R>(code: impl FnOnce() -> R) -> bool {
    panic::catch_unwind(AssertUnwindSafe(code)).is_err()
}
