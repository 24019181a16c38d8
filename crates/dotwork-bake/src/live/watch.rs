//! Noticing that one of a set of files was saved.
//!
//! Folders are watched, not files, because many editors save by renaming a new file over the old.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

/// A save can be several writes, and an export several files.
const QUIET_TIME: Duration = Duration::from_millis(30);

pub(super) struct Watcher {
    watcher: RecommendedWatcher,
    events: Receiver<(Instant, notify::Result<Event>)>,
    files: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    last_edit: Option<Instant>,
}

impl Watcher {
    pub(super) fn new() -> notify::Result<Self> {
        let (sender, events) = channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if !event.as_ref().is_ok_and(|event| event.kind.is_access()) {
                _ = sender.send((Instant::now(), event));
            }
        })?;
        let (files, folders) = Default::default();
        Ok(Self { watcher, events, files, folders, last_edit: None })
    }

    pub(super) fn files(&self) -> &BTreeSet<PathBuf> {
        &self.files
    }

    /// The paths must be absolute. They need not exist yet, nor need their folders.
    pub(super) fn watch(&mut self, files: BTreeSet<PathBuf>) -> notify::Result<()> {
        let folder =
            |file: &PathBuf| file.ancestors().skip(1).find(|f| f.is_dir()).map(Path::to_owned);
        let folders: BTreeSet<_> = files.iter().filter_map(folder).collect();
        for unused in self.folders.difference(&folders) {
            // The watch of a deleted folder has ended by itself.
            _ = self.watcher.unwatch(unused);
        }
        (self.files, self.folders) = (files, folders);
        // Known folders are watched again too, in case they were deleted and made anew.
        let mut folders = self.folders.iter();
        folders.try_for_each(|folder| self.watcher.watch(folder, RecursiveMode::NonRecursive))
    }

    pub(super) fn note_edit(&mut self) {
        self.last_edit = Some(Instant::now());
    }

    /// Whether files were edited since this last said so, and have been left alone for a moment.
    pub(super) fn take_edit(&mut self) -> bool {
        for (time, event) in self.events.try_iter() {
            let leads_to_file = |path: &PathBuf| {
                self.files.range(path.clone()..).next().is_some_and(|file| file.starts_with(path))
            };
            // After an error or an overflow, any file may have changed.
            if event.ok().is_none_or(|e| e.need_rescan() || e.paths.iter().any(leads_to_file)) {
                self.last_edit = Some(time);
            }
        }
        self.last_edit.take_if(|time| time.elapsed() >= QUIET_TIME).is_some()
    }
}
