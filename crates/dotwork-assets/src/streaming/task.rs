//! Loads on background threads, and the update in which each takes effect.
//!
//! Only a load's age is state. Its result is a cache: a load that has lost it, to a restore or a
//! save, does the work again and still ends in the update that it would have.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::sync::{Arc, Mutex};

use dotwork_describe::Describe;
use dotwork_jobs::panic_message;

use super::Pace;
use super::requests::LoadState;
use super::state::LoadFailure;
use crate::error::{SceneError, SceneErrorKind};
use crate::sync::lock;

pub(super) type Outcome<T> = Result<T, SceneError>;

type Pending = Receiver<Outcome<Box<dyn Any + Send>>>;

/// Counts the loads under way, and limits them.
pub(super) struct Slots {
    /// Counted afresh from the state in each update.
    pub loading: usize,
    /// Each thread that is still running holds a clone, even if its load was cancelled.
    threads: Arc<()>,
    limit: usize,
}

impl Slots {
    pub fn new(limit: usize) -> Self {
        Self { loading: 0, threads: Arc::new(()), limit }
    }

    /// A blocking load never waits. Running threads count only at the pace that may depend on timing.
    pub fn has_room(&self, pace: Pace) -> bool {
        match pace {
            Pace::Blocking => true,
            Pace::Background if Arc::strong_count(&self.threads) > self.limit => false,
            _ => self.loading < self.limit,
        }
    }

    fn launch<T: Send + 'static>(
        &self,
        pace: Pace,
        path: &Path,
        work: impl FnOnce() -> Outcome<T> + Send + 'static,
    ) -> Pending {
        let (sender, pending) = mpsc::sync_channel(1);
        let (running, path) = (self.threads.clone(), path.to_owned());
        let run = move || {
            let outcome = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
                let text = panic_message(&*payload);
                Err(SceneErrorKind::Refused(format!("the load panicked: {text}")).at(Some(&path)))
            });
            drop(running);
            // Nobody listens for a cancelled load.
            let _ = sender.send(outcome.map(|loaded| Box::new(loaded) as _));
        };
        if pace == Pace::Blocking || cfg!(target_family = "wasm") {
            run();
        } else {
            // If no thread starts, the sender is dropped, which `advance` reports.
            let _ = std::thread::Builder::new().name("dotwork-load".into()).spawn(run);
        }
        pending
    }
}

/// A load under way. Dropping it cancels the load.
#[derive(Describe, Clone, Default)]
pub(super) struct Task {
    /// How many updates it has been under way for.
    age: u32,
    /// Copies share it, so that frequent rollbacks do not start the work over and over.
    #[describe(skip, no_entities)]
    pending: Arc<Mutex<Option<Pending>>>,
}

impl Task {
    /// Call it once in each update, the first included. The inner `None` means that no thread started.
    fn poll(
        &mut self,
        pace: Pace,
        launch: impl FnOnce() -> Pending,
    ) -> Option<Option<Outcome<Box<dyn Any + Send>>>> {
        let age = self.age;
        self.age = age.saturating_add(1);
        let mut shared = lock(&self.pending);
        let pending = shared.get_or_insert_with(launch);
        let received = match pace {
            Pace::Background if age == 0 => return None,
            Pace::Background => match pending.try_recv() {
                Err(TryRecvError::Empty) => return None,
                received => received.ok(),
            },
            Pace::Delayed(updates) if age < updates => return None,
            Pace::Delayed(_) | Pace::Blocking => pending.recv().ok(),
        };
        *shared = None;
        Some(received)
    }
}

/// How far one header, section or prefab has come. `L` is what is kept of it once it has loaded.
#[derive(Describe, Clone)]
pub(super) enum Progress<L> {
    Idle,
    Loading(Task),
    Loaded(L),
    Failed(LoadFailure),
}

impl<L> Progress<L> {
    /// Starts the load if it is idle and its turn has come, and gives its result when that is due.
    /// Call it once an update, and always with the same `T`.
    pub fn advance<T, W>(
        &mut self,
        pace: Pace,
        slots: &mut Slots,
        path: &Path,
        work: impl FnOnce() -> W,
    ) -> Option<Outcome<T>>
    where
        T: Send + 'static,
        W: FnOnce() -> Outcome<T> + Send + 'static,
    {
        if matches!(self, Self::Idle) && slots.has_room(pace) {
            *self = Self::Loading(Task::default());
            slots.loading += 1;
        }
        let Self::Loading(task) = self else { return None };
        let received = task.poll(pace, || slots.launch(pace, path, work()))?;
        slots.loading -= 1;
        let no_thread = || SceneErrorKind::Refused("the system would not start a thread".into());
        let outcome = received.unwrap_or_else(|| Err(no_thread().at(Some(path))));
        *self = outcome.as_ref().map_or_else(Self::failed, |_| Self::Idle);
        Some(outcome.map(|loaded| *loaded.downcast().expect("a load gives what it is asked for")))
    }

    pub fn failed(error: &SceneError) -> Self {
        Self::Failed(LoadFailure(error.clone()))
    }

    /// Lets a load that failed be tried again.
    pub fn forget_failure(&mut self) {
        if let Self::Failed(_) = self {
            *self = Self::Idle;
        }
    }

    pub fn is_loading(&self) -> bool {
        matches!(self, Self::Loading(_))
    }

    pub fn loaded(&self) -> Option<&L> {
        if let Self::Loaded(loaded) = self { Some(loaded) } else { None }
    }

    pub fn state(&self, is_wanted: bool) -> LoadState {
        match self {
            Self::Idle if is_wanted => LoadState::Waiting,
            Self::Idle => LoadState::Unloaded,
            Self::Loading(_) => LoadState::Loading,
            Self::Loaded(_) => LoadState::Loaded,
            Self::Failed(LoadFailure(error)) => LoadState::Failed(error.clone()),
        }
    }
}
