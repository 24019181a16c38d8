//! Noticing that one of a set of files was saved.
//!
//! Folders are watched, not files, because many editors save by renaming a new file over the old.
//!
//! The system's events are prompt, but cannot be relied on. Network drives and WSL's Windows drives
//! send none, a watch stays with a folder that is moved away, macOS drops some while its watches
//! change, and every system limits how many there are. So each file's length and time are also
//! looked at once a second, and a watch that cannot be had is no error.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{Event, PathOp, RecommendedWatcher, Watcher as _};

use crate::files::Stamp;

/// A save can be several writes, and an export several files.
const QUIET_TIME: Duration = Duration::from_millis(30);
/// The pause between two rounds of looking at the files.
const ROUND_PAUSE: Duration = Duration::from_secs(1);
/// A round is spread over calls, so that no frame waits for many files.
const FILES_PER_CALL: usize = 16;

pub(super) struct Watcher {
    watcher: Option<RecommendedWatcher>,
    events: Receiver<(Instant, notify::Result<Event>)>,
    /// As they were before they were last read.
    files: BTreeMap<PathBuf, Option<Stamp>>,
    folders: BTreeSet<PathBuf>,
    last_edit: Option<Instant>,
    last_round: Instant,
    /// Where the present round goes on.
    resume: Bound<PathBuf>,
}

impl Watcher {
    pub(super) fn new() -> Self {
        let (sender, events) = channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if !event.as_ref().is_ok_and(|event| event.kind.is_access()) {
                _ = sender.send((Instant::now(), event));
            }
        });
        Self {
            watcher: watcher.ok(),
            events,
            files: BTreeMap::new(),
            folders: BTreeSet::new(),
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
        let folder =
            |file: &PathBuf| file.ancestors().skip(1).find(|f| f.is_dir()).map(Path::to_owned);
        let folders: BTreeSet<_> = files.iter().filter_map(folder).collect();
        // Known folders are watched again too, in case they were deleted or moved, and made anew.
        // In one batch, because macOS starts its stream of events afresh for each.
        let unused = self.folders.difference(&folders).map(PathOp::unwatch);
        let mut changes: Vec<_> =
            unused.chain(folders.iter().map(PathOp::watch_non_recursive)).collect();
        while let Some(watcher) = self.watcher.as_mut().filter(|_| !changes.is_empty()) {
            let failure = watcher.update_paths(changes).err();
            let of_one = failure.filter(|failure| failure.origin.is_some());
            changes = of_one.map(|failure| failure.remaining).unwrap_or_default();
        }
        let stamped = files.into_iter().map(|file| {
            let stamp = self.files.get(&file).copied().unwrap_or_else(|| Stamp::at(&file));
            (file, stamp)
        });
        (self.files, self.folders) = (stamped.collect(), folders);
    }

    pub(super) fn note_edit(&mut self) {
        self.last_edit = Some(Instant::now());
    }

    /// Whether files were edited since this last said so, and have been left alone for a moment.
    pub(super) fn take_edit(&mut self) -> bool {
        for (time, event) in self.events.try_iter() {
            let leads_to_file = |path: &PathBuf| {
                self.files.range(path.clone()..).next().is_some_and(|file| file.0.starts_with(path))
            };
            // After an error or an overflow, any file may have changed.
            if event.ok().is_none_or(|e| e.need_rescan() || e.paths.iter().any(leads_to_file)) {
                self.last_edit = Some(time);
            }
        }
        if self.last_round.elapsed() >= ROUND_PAUSE {
            self.look();
        }
        let is_due = self.last_edit.take_if(|time| time.elapsed() >= QUIET_TIME).is_some();
        if is_due {
            self.files.iter_mut().for_each(|(file, stamp)| *stamp = Stamp::at(file));
        }
        is_due
    }

    /// Looks at the next few files of the round.
    fn look(&mut self) {
        let from = std::mem::replace(&mut self.resume, Bound::Unbounded);
        let mut rest = self.files.range_mut((from, Bound::Unbounded));
        for (file, stamp) in rest.by_ref().take(FILES_PER_CALL) {
            let now = Stamp::at(file);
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
