use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use dotwork_jobs::parts::Work;
use dotwork_jobs::{JobHandle, Pool};

/// Held while a recording runs, which makes every thread of the process allocate.
pub static RECORDING: Mutex<()> = Mutex::new(());

/// Miri may get no further than the first, so that one is parallel.
pub fn pools() -> impl Iterator<Item = Pool> {
    [2, 7, 1].into_iter().map(Pool::new)
}

/// The message of the panic that `code` must end in.
#[track_caller]
pub fn panic_of<R>(code: impl FnOnce() -> R) -> String {
    let payload = panic::catch_unwind(AssertUnwindSafe(code)).err().expect("expected a panic");
    let literal = payload.downcast_ref::<&str>().map(|text| (*text).to_owned());
    literal.or_else(|| payload.downcast_ref::<String>().cloned()).expect("a panic with text")
}

/// Holds jobs back until the test opens it.
#[derive(Clone, Default)]
pub struct Gate(Arc<(Mutex<bool>, Condvar)>);

impl Gate {
    pub fn open(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_all();
    }

    /// The limit only turns a hang into a failure.
    pub fn pass(&self) {
        let (open, changed) = &*self.0;
        let limit = Duration::from_secs(120);
        let waited = changed.wait_timeout_while(open.lock().unwrap(), limit, |open| !*open);
        assert!(*waited.unwrap().0, "the gate never opened");
    }

    /// A job that ends once the gate is open.
    pub fn job(&self, pool: &Pool) -> JobHandle {
        let gate = self.clone();
        submit(pool, 1, &[], move |_| gate.pass())
    }
}

struct Parts<F>(usize, F);

impl<F: Fn(Range<usize>) + Send + Sync + 'static> Work for Parts<F> {
    fn begin(&self) -> usize {
        self.0
    }

    fn run(&self, parts: Range<usize>) {
        self.1(parts);
    }

    fn finish(&self) {}

    fn label(&self) -> &str {
        ""
    }
}

pub fn submit(
    pool: &Pool,
    parts: usize,
    after: &[JobHandle],
    run: impl Fn(Range<usize>) + Send + Sync + 'static,
) -> JobHandle {
    pool.submit(Arc::new(Parts(parts, run)), after)
}

/// A seeded stream of numbers below `bound`.
pub fn numbers(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    }
}
