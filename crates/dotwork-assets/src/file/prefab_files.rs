//! The files of a scene's streamed prefabs, which lie beside the scene's own.
//!
//! A file's name has a hash of its contents. So a bake never changes a prefab that another scene
//! names, or that the old version of its own scene does: it adds files, replaces the scene in one
//! step, and then removes the old version's prefab files, unless another scene in the folder names
//! them too.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use twox_hash::XxHash3_64;

use super::directory::FORMAT;
use super::frames::ByteSource;
use super::scene_file::SceneFile;
use crate::error::{SceneError, SceneErrorKind};
use crate::prefab::PrefabRef;

const EXTENSION: &str = ".prefab";

/// Where a scene has one of its prefabs.
#[derive(Clone)]
pub(crate) struct PrefabFile {
    /// The hash in the file's name. Prefabs with one key and one hash are the same.
    pub hash: u64,
    /// The prefab's own bytes, or else the path of the scene that its file lies beside.
    pub source: ByteSource,
}

impl PrefabFile {
    /// A prefab that is not written yet.
    pub(super) fn new(prefab: &PrefabRef, bytes: Arc<Vec<u8>>) -> Self {
        let hash = XxHash3_64::oneshot_with_seed(format_1_hash(prefab), &bytes);
        Self { hash, source: ByteSource::Memory(bytes) }
    }

    /// The file's path, if the scene is at `scene`. It is in the same folder, whatever the key.
    pub fn path_beside(&self, scene: &Path, prefab: &PrefabRef) -> PathBuf {
        let last = prefab.key().rsplit(['/', '\\']).next().unwrap_or_default();
        let stem = last.chars().take_while(|&letter| letter != '.');
        let stem: String = stem.filter(char::is_ascii_alphanumeric).take(40).collect();
        scene.with_file_name(format!("{stem}_{:016x}{EXTENSION}", self.hash))
    }

    /// Opens the prefab. If a later bake of the scene has removed its file, this opens the one that
    /// the scene names now.
    pub fn open(&self, prefab: &PrefabRef) -> Result<SceneFile, SceneError> {
        let ByteSource::File(store, scene) = &self.source else {
            return SceneFile::from_source(self.source.clone());
        };
        SceneFile::open_in(store, self.path_beside(scene, prefab)).or_else(|error| {
            let is_gone = matches!(error.kind(), SceneErrorKind::Io(ErrorKind::NotFound, _));
            let rebaked = is_gone.then(|| SceneFile::open_in(store, scene).ok()).flatten();
            match rebaked.as_ref().and_then(|rebaked| rebaked.prefabs.get(prefab)) {
                Some(newer) => SceneFile::open_in(store, newer.path_beside(scene, prefab)),
                None => Err(error),
            }
        })
    }
}

/// Format 1 named a prefab's file after its key alone.
pub(crate) fn format_1_hash(prefab: &PrefabRef) -> u64 {
    XxHash3_64::oneshot(prefab.key().as_bytes())
}

/// Whether a file has the name of a prefab's.
pub(super) fn is_named_as_prefab(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(EXTENSION));
    name.and_then(|name| name.split_once('_')).is_some_and(|(stem, hash)| {
        stem.bytes().all(|letter| letter.is_ascii_alphanumeric())
            && hash.len() == 16
            && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
    })
}

/// The lock that a bake holds while it adds and removes prefab files in a folder. Without it, one bake
/// could remove the files of a scene that another is about to put in place.
pub(super) struct FolderLock {
    folder: PathBuf,
    /// There is none on a file system without locks.
    lock: Option<File>,
    /// Whether the lock's file was there already, as it is after a bake that was killed.
    found_leftovers: bool,
}

impl FolderLock {
    const LOCK: &str = ".dotwork-prefabs.lock";

    /// Waits until no other bake is writing beside `scene`.
    pub fn acquire(scene: &Path) -> Self {
        let folder = Path::new(".").join(scene).with_file_name("");
        let path = folder.join(Self::LOCK);
        let mut found_leftovers;
        let lock = loop {
            found_leftovers = path.exists();
            let opened = File::options().write(true).create(true).truncate(false).open(&path);
            let Ok(file) = opened else { break None };
            if file.lock().is_err() {
                _ = fs::remove_file(&path);
                break None;
            }
            // A holder removes the file and then writes a byte to it, which tells waiters to open a new
            // one. A file that has that byte and still has its name is left over, as in a copied folder.
            let is_marked = |found: fs::Metadata| found.len() > 0;
            if !file.metadata().is_ok_and(is_marked) {
                break Some(file);
            }
            if path.metadata().is_ok_and(is_marked) && fs::remove_file(&path).is_err() {
                break None;
            }
        };
        Self { folder, found_leftovers: found_leftovers && lock.is_some(), lock }
    }

    /// Removes the prefab files of the scene that was `replaced`, and any that a killed bake has left,
    /// unless a scene in the folder names them. Nothing here is a reason for the bake to fail.
    pub fn remove_unused(&self, replaced: Option<&SceneFile>) {
        let here = |path: PathBuf| self.folder.join(path.file_name().unwrap_or_default());
        let own: BTreeSet<_> =
            replaced.into_iter().flat_map(SceneFile::prefab_files).map(here).collect();
        let Ok(entries) = fs::read_dir(&self.folder) else { return };
        let (mut unused, others): (BTreeSet<_>, BTreeSet<_>) =
            entries.flatten().map(|entry| entry.path()).partition(|path| is_named_as_prefab(path));
        unused.retain(|path| self.found_leftovers || own.contains(path));
        for path in &others {
            if unused.is_empty() {
                return;
            }
            match starts_as_baked(path).map(|is_baked| is_baked.then(|| SceneFile::open(path))) {
                Some(Some(Ok(scene))) => {
                    scene.prefab_files().for_each(|used| _ = unused.remove(&here(used)));
                }
                Some(None) => {}
                // It may be a scene that names any of them.
                Some(Some(Err(_))) | None => return,
            }
        }
        let baked = unused.iter().filter(|path| starts_as_baked(path) == Some(true));
        baked.for_each(|path| _ = fs::remove_file(path));
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        if let Some(lock) = &mut self.lock
            && fs::remove_file(self.folder.join(Self::LOCK)).is_ok()
        {
            _ = lock.write_all(&[1]);
        }
    }
}

/// Whether a file starts with the magic bytes of a baked scene, or `None` if it cannot be read.
fn starts_as_baked(path: &Path) -> Option<bool> {
    let mut start = Vec::new();
    // Opening a pipe could wait for ever.
    if path.is_file() {
        match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            file => _ = file.ok()?.take(FORMAT.magic.len() as u64).read_to_end(&mut start).ok()?,
        }
    }
    Some(start == FORMAT.magic)
}
