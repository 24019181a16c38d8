//! Notifications from the operating system about changes in the folders of some files.
//!
//! Folders are watched, not files, because many editors save by renaming a new file over the old.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

use notify::{Event, PathOp, RecommendedWatcher, Watcher as _};

pub(super) struct Events {
    watcher: Option<RecommendedWatcher>,
    received: Receiver<(Instant, notify::Result<Event>)>,
    folders: BTreeSet<PathBuf>,
}

impl Events {
    pub(super) fn new() -> Self {
        let (sender, received) = channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if !event.as_ref().is_ok_and(|event| event.kind.is_access()) {
                _ = sender.send((Instant::now(), event));
            }
        });
        Self { watcher: watcher.ok(), received, folders: BTreeSet::new() }
    }

    /// Watches the nearest folder above each file that exists, and no other.
    pub(super) fn watch(&mut self, files: &BTreeSet<PathBuf>) {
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
        self.folders = folders;
    }

    /// Takes all events, and gives the time of the last that is about a path that `matters`.
    pub(super) fn take_last(&self, matters: impl Fn(&PathBuf) -> bool) -> Option<Instant> {
        let mut last = None;
        for (time, event) in self.received.try_iter() {
            // After an error or an overflow, any file may have changed.
            if event.ok().is_none_or(|e| e.need_rescan() || e.paths.iter().any(&matters)) {
                last = Some(time);
            }
        }
        last
    }
}
