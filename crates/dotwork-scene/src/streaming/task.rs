//! Work that runs on a background thread, and the moment at which its result counts.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use super::Pace;
use crate::{SceneError, SceneErrorKind};

pub(super) type Outcome<T> = Result<T, SceneError>;

/// Counts the loads under way, and limits them.
pub(super) struct Slots {
    /// Each load holds a clone.
    taken: Arc<()>,
    limit: usize,
}

/// One load's place in the count, which its task and its thread may share.
struct Slot {
    _taken: Arc<()>,
}

impl Slots {
    pub fn new(limit: usize) -> Self {
        Self { taken: Arc::new(()), limit }
    }

    /// Starts `work`, unless it must wait its turn. A blocking load never waits.
    pub fn start<T, W>(&self, pace: Pace, path: &Path, work: impl FnOnce() -> W) -> Option<Task<T>>
    where
        T: Send + 'static,
        W: FnOnce() -> Outcome<T> + Send + 'static,
    {
        if pace != Pace::Blocking && Arc::strong_count(&self.taken) > self.limit {
            return None;
        }
        let ((sender, result), work) = (mpsc::sync_channel(1), work());
        let slot = Arc::new(Slot { _taken: self.taken.clone() });
        // A cancelled load keeps its slot until its thread ends, unless timing must not show.
        let held = (pace == Pace::Background).then(|| slot.clone());
        let (path, own_path) = (path.to_owned(), path.to_owned());
        let run = move || {
            let outcome = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
                let text = payload.downcast_ref::<String>().map(String::as_str);
                let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
                Err(SceneErrorKind::Refused(format!("the load panicked: {text}"))
                    .at(Some(&own_path)))
            });
            drop(held);
            // Nobody listens for a cancelled load.
            let _ = sender.send(outcome);
        };
        if pace == Pace::Blocking || cfg!(target_family = "wasm") {
            run();
        } else {
            // If no thread starts, the sender is dropped, which `poll` reports.
            let _ = std::thread::Builder::new().name("dotwork-load".into()).spawn(run);
        }
        Some(Task { result, path, age: 0, _slot: slot })
    }
}

/// A load under way. Dropping it cancels the load.
pub(super) struct Task<T> {
    result: Receiver<Outcome<T>>,
    path: PathBuf,
    /// How many updates have passed it by.
    age: u32,
    _slot: Arc<Slot>,
}

impl<T> Task<T> {
    /// Call it once in each update, the first included.
    pub fn poll(&mut self, pace: Pace) -> Option<Outcome<T>> {
        let age = self.age;
        self.age = age.saturating_add(1);
        let received = match pace {
            Pace::Background if age == 0 => return None,
            Pace::Background => match self.result.try_recv() {
                Err(TryRecvError::Empty) => return None,
                received => received.ok(),
            },
            Pace::Delayed(updates) if age < updates => return None,
            Pace::Delayed(_) | Pace::Blocking => self.result.recv().ok(),
        };
        let no_thread = || SceneErrorKind::Refused("the system would not start a thread".into());
        Some(received.unwrap_or_else(|| Err(no_thread().at(Some(&self.path)))))
    }
}

/// How far one header, section or prefab has come. `T` is what its load gives, `L` what is kept.
pub(super) enum Progress<T, L> {
    Idle,
    Loading(Task<T>),
    Loaded(L),
    Failed(SceneError),
}

impl<T, L> Progress<T, L> {
    /// Starts the load if it is idle, and gives its result when that is due. Call it once an update.
    pub fn advance(
        &mut self,
        pace: Pace,
        start: impl FnOnce() -> Option<Task<T>>,
    ) -> Option<Outcome<T>> {
        if let Self::Idle = self {
            *self = Self::Loading(start()?);
        }
        let Self::Loading(task) = self else { return None };
        let outcome = task.poll(pace)?;
        *self = outcome.as_ref().map_or_else(|error| Self::Failed(error.clone()), |_| Self::Idle);
        Some(outcome)
    }

    /// Lets a load that failed be tried again.
    pub fn forget_failure(&mut self) {
        if let Self::Failed(_) = self {
            *self = Self::Idle;
        }
    }

    pub fn loaded(&self) -> Option<&L> {
        if let Self::Loaded(loaded) = self { Some(loaded) } else { None }
    }

    pub fn state(&self, is_wanted: bool) -> super::LoadState {
        match self {
            Self::Idle if is_wanted => super::LoadState::Waiting,
            Self::Idle => super::LoadState::Unloaded,
            Self::Loading(_) => super::LoadState::Loading,
            Self::Loaded(_) => super::LoadState::Loaded,
            Self::Failed(error) => super::LoadState::Failed(error.clone()),
        }
    }
}
