//! Ctrl-C and SIGTERM. During a run, the first asks for its end, and the second ends the process.
//!
//! A signal's handler cannot be removed again. So outside a run it does what the system would have
//! done, which is to end the process.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use crate::ticker::Ticker;

/// For at least this long after the first signal, another counts as a copy of it. The `timeout`
/// command, for one, signals both a process and its group.
const ECHO: Duration = Duration::from_millis(20);

/// The flags that the handlers read and write. The first use installs the handlers.
static FLAGS: LazyLock<Flags> = LazyLock::new(Flags::install);
/// How many runs are going on in this process.
static RUNS: Mutex<usize> = Mutex::new(0);

struct Flags {
    has_come: Arc<AtomicBool>,
    ends_process: Arc<AtomicBool>,
}

impl Flags {
    fn install() -> Self {
        let flags = Self { has_come: Arc::default(), ends_process: Arc::new(true.into()) };
        #[cfg(all(any(unix, windows), not(miri)))]
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
            use signal_hook::flag::{register, register_conditional_default};
            // Where the system refuses a handler, the signal still ends the process.
            _ = register_conditional_default(signal, flags.ends_process.clone())
                .and_then(|_| register(signal, flags.has_come.clone()));
        }
        flags
    }
}

/// While this exists, a signal asks for the end of the run.
pub(crate) struct Listening(Option<Ticker>);

impl Listening {
    pub fn start() -> Self {
        let mut runs = RUNS.lock().unwrap_or_else(PoisonError::into_inner);
        let mut had_come = false;
        let watcher = Ticker::start("signals", ECHO, move || {
            if had_come && !FLAGS.ends_process.swap(true, SeqCst) {
                log::info!("ending the run; interrupt it again to stop at once");
            }
            had_come = FLAGS.has_come.load(SeqCst);
        });
        if *runs == 0 {
            FLAGS.has_come.store(false, SeqCst);
            // With no watcher, a second signal could never end the process.
            FLAGS.ends_process.store(watcher.is_none(), SeqCst);
        }
        *runs += 1;
        Self(watcher)
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        drop(self.0.take());
        let mut runs = RUNS.lock().unwrap_or_else(PoisonError::into_inner);
        *runs -= 1;
        if *runs == 0 {
            FLAGS.ends_process.store(true, SeqCst);
        }
    }
}

/// Whether a run is going on, and a signal has asked for its end.
pub fn is_interrupted() -> bool {
    *RUNS.lock().unwrap_or_else(PoisonError::into_inner) > 0 && FLAGS.has_come.load(SeqCst)
}
