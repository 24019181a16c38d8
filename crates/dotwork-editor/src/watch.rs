//! Noticing that one of a set of files was saved.
//!
//! The system's events are prompt, but cannot be relied on. Network drives and WSL's Windows drives
//! send none, a watch stays with a folder that is moved away, macOS drops some while its watches
//! change, and every system limits how many there are. So each file's length and time are also
//! looked at once a second, and a watch that cannot be had is no error.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

#[cfg(feature = "file-events")]
use super::events::Events;

/// How long the files must be unchanged before they are read, since a save can take several writes.
const QUIET_TIME: Duration = Duration::from_millis(30);
/// The pause between two rounds of polling the files.
const ROUND_PAUSE: Duration = Duration::from_secs(1);
/// A round is spread over calls, so that no frame waits for many files.
const FILES_PER_CALL: usize = 16;

/// A file's length and time, which tell without reading it that it has been written to.
type Stamp = (u64, Option<SystemTime>);

fn stamp_of(file: &Path) -> Option<Stamp> {
    file.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

pub(super) struct Watcher {
    #[cfg(feature = "file-events")]
    events: Events,
    /// The stamp of each file from just before it was last read. A missing file has none.
    files: BTreeMap<PathBuf, Option<Stamp>>,
    last_edit: Option<Instant>,
    last_round: Instant,
    /// The file at which the present round continues.
    resume: Bound<PathBuf>,
}

impl Watcher {
    pub(super) fn new() -> Self {
        Self {
            #[cfg(feature = "file-events")]
            events: Events::new(),
            files: BTreeMap::new(),
            last_edit: None,
            last_round: Instant::now(),
            resume: Bound::Unbounded,
        }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys()
    }

    /// The paths must be absolute. They need not exist yet, nor need their folders.
    pub(super) fn watch(&mut self, files: BTreeSet<PathBuf>) {
        #[cfg(feature = "file-events")]
        self.events.watch(&files);
        let stamped = files.into_iter().map(|file| {
            let stamp = self.files.get(&file).copied().unwrap_or_else(|| stamp_of(&file));
            (file, stamp)
        });
        self.files = stamped.collect();
    }

    pub(super) fn note_edit(&mut self) {
        self.last_edit = Some(Instant::now());
    }

    /// Whether files were edited since this last said so, and have been left alone for a moment.
    pub(super) fn take_edit(&mut self) -> bool {
        #[cfg(feature = "file-events")]
        self.listen();
        if self.last_round.elapsed() >= ROUND_PAUSE {
            self.look();
        }
        let is_due = self.last_edit.take_if(|time| time.elapsed() >= QUIET_TIME).is_some();
        if is_due {
            self.files.iter_mut().for_each(|(file, stamp)| *stamp = stamp_of(file));
        }
        is_due
    }

    #[cfg(feature = "file-events")]
    fn listen(&mut self) {
        let leads_to_file = |path: &PathBuf| {
            self.files.range(path.clone()..).next().is_some_and(|file| file.0.starts_with(path))
        };
        self.last_edit = self.events.take_last(leads_to_file).or(self.last_edit);
    }

    /// Looks at the next few files of the round.
    fn look(&mut self) {
        let from = std::mem::replace(&mut self.resume, Bound::Unbounded);
        let mut rest = self.files.range_mut((from, Bound::Unbounded));
        for (file, stamp) in rest.by_ref().take(FILES_PER_CALL) {
            let now = stamp_of(file);
            if std::mem::replace(stamp, now) != now {
                self.last_edit = Some(Instant::now());
            }
        }
        match rest.next() {
            Some((file, _)) => self.resume = Bound::Included(file.clone()),
            None => self.last_round = Instant::now(),
        }
    }
}
