//! Replacing files so that a reader, or a crash, finds the old one or the new one.
//!
//! New contents go to a temporary file beside their target, `.dotwork-ID.NAME.part`, and are flushed
//! and then renamed. Meanwhile the writer holds a lock on the empty file `.dotwork-ID.part`. The
//! system releases that lock if the writer is killed, which tells the next write in the folder that
//! it may delete the temporary files with this `ID`. One lock covers them all, so that a write of
//! thousands of files keeps only one open.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use tempfile::{Builder, NamedTempFile, TempPath};

const PREFIX: &str = ".dotwork-";
const SUFFIX: &str = ".part";

/// New contents for some files. None is replaced before [`commit`](Self::commit).
#[derive(Debug, Default)]
pub struct Staged {
    /// Declared before `locks`, so that they are deleted while those are still held.
    drafts: Vec<Draft>,
    /// One for each folder.
    locks: Vec<NamedTempFile>,
}

/// The new contents of one file.
#[derive(Debug)]
struct Draft {
    temporary: TempPath,
    target: PathBuf,
    /// The path as the caller wrote it, for errors.
    given: PathBuf,
}

impl Staged {
    /// Replaces one file with what `fill` writes.
    pub fn replace(
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut staged = Self::default();
        staged.add(path, fill)?;
        staged.commit().map_err(|(_, error)| error)
    }

    /// Writes and flushes new contents for the file at `path`, which `fill` provides.
    pub fn add(
        &mut self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let target = Self::target_of(path);
        let permissions = check_replaceable(path, &target)?;
        let folder = target.parent().ok_or_else(is_a_folder)?;
        let held = self.locks.iter().position(|lock| lock.path().parent() == Some(folder));
        let at = held.unwrap_or(self.locks.len());
        if held.is_none() {
            delete_leftovers(folder);
            self.locks.push(lock_in(folder)?);
        }
        let id = self.locks[at].path().file_stem().unwrap_or_default().to_string_lossy();
        let file = temporary_file(folder, &format!("{id}."))?;
        let mut out = BufWriter::with_capacity(1 << 16, file.as_file());
        if let Some(permissions) = permissions {
            // Some file systems, such as FAT, have none to keep.
            _ = out.get_ref().set_permissions(permissions);
        }
        fill(&mut out)?;
        out.flush()?;
        flush(out.get_ref())?;
        drop(out);
        self.drafts.push(Draft {
            temporary: file.into_temp_path(),
            target,
            given: path.to_owned(),
        });
        Ok(())
    }

    /// Replaces the files in the order that they were added. An error comes with its file's path.
    pub fn commit(self) -> Result<(), (PathBuf, io::Error)> {
        let blame = |draft: &Draft, error| (draft.given.clone(), error);
        for (at, draft) in self.drafts.iter().enumerate() {
            rename(&draft.temporary, &draft.target).map_err(|error| blame(draft, error))?;
            // The last file may refer to the others, so their names reach the disk before its own.
            // Among those others, one flush serves all that are in the same folder.
            let later = self.drafts.get(at + 1).filter(|_| at + 2 < self.drafts.len());
            if cfg!(windows) || later.is_none_or(|to| to.target.parent() != draft.target.parent()) {
                flush_name(&draft.target).map_err(|error| blame(draft, error))?;
            }
        }
        Ok(())
    }

    /// The file that `path` leads to, which need not exist. It is replaced, and links survive.
    pub fn target_of(path: &Path) -> PathBuf {
        /// As many as Linux follows.
        const LINKS: usize = 40;
        let mut path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        for _ in 0..LINKS {
            let Ok(next) = path.read_link() else { break };
            path = path.with_file_name("").join(next);
        }
        let by_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(by_folder).unwrap_or(path)
    }
}

/// Refuses a folder, a device or a read-only file, which a rename would replace without asking.
/// Gives the permissions of the old file, if there is one.
fn check_replaceable(given: &Path, target: &Path) -> io::Result<Option<fs::Permissions>> {
    match fs::metadata(target) {
        _ if given.to_string_lossy().ends_with(path::is_separator) => Err(is_a_folder()),
        Ok(old) if old.is_dir() => Err(is_a_folder()),
        Ok(old) if !old.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(old) if old.permissions().readonly() => {
            Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"))
        }
        Ok(old) => Ok(Some(old.permissions())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

fn is_a_folder() -> io::Error {
    io::Error::new(ErrorKind::IsADirectory, "it is a folder")
}

/// On Windows a virus scanner or an indexer may hold either file for a moment, so it tries again.
/// Unlike `TempPath::persist`, the standard library's rename can replace an open file there.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let mut pauses = (0..10).map(|doublings| Duration::from_millis(1 << doublings));
    loop {
        let renamed = fs::rename(from, to);
        let code = renamed.as_ref().err().and_then(io::Error::raw_os_error);
        let is_busy = cfg!(windows) && matches!(code, Some(ACCESS_DENIED | SHARING_VIOLATION));
        match pauses.next() {
            Some(pause) if is_busy => std::thread::sleep(pause),
            _ => return renamed,
        }
    }
}

/// Waits until a file or folder is on the disk, if its file system can. Many network shares cannot.
/// A failure to store the data, such as a full disk, is still an error.
fn flush(file: &File) -> io::Result<()> {
    /// Ways to say "not supported" to which the standard library gives no kind. Those of Windows
    /// are `ERROR_INVALID_FUNCTION` and `ERROR_NOT_SUPPORTED`.
    #[cfg(not(unix))]
    const UNSUPPORTED: &[i32] = if cfg!(windows) { &[1, 50] } else { &[] };
    #[cfg(unix)]
    const UNSUPPORTED: &[i32] = &[libc::ENOTSUP, libc::ENOTTY, libc::EBADF];
    file.sync_all().or_else(|error| {
        let cannot_flush = matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported)
            || error.raw_os_error().is_some_and(|code| UNSUPPORTED.contains(&code));
        if cannot_flush { Ok(()) } else { Err(error) }
    })
}

/// Makes a new name outlast a power cut. Windows cannot flush a folder, so there it is the file.
fn flush_name(file: &Path) -> io::Result<()> {
    let opened = match cfg!(windows) {
        true => File::options().write(true).open(file),
        false => File::open(file.with_file_name(".")),
    };
    // A folder may allow writing and not reading.
    match opened.ok().and_then(|opened| flush(&opened).err()) {
        Some(error) => {
            let message = format!("it was replaced, but may not outlast a power cut: {error}");
            Err(io::Error::new(error.kind(), message))
        }
        None => Ok(()),
    }
}

/// Creates a file with a new name, and the permissions that any new file would get.
fn temporary_file(folder: &Path, prefix: &str) -> io::Result<NamedTempFile> {
    Builder::new().prefix(prefix).suffix(SUFFIX).make_in(folder, |path| File::create_new(path))
}

/// Creates and locks the file that marks a writer's temporary files in a folder as in use.
fn lock_in(folder: &Path) -> io::Result<NamedTempFile> {
    loop {
        let lock = temporary_file(folder, PREFIX)?;
        // Other errors mean that the file system has no locks, and then nobody deletes leftovers.
        let is_taken = matches!(lock.as_file().try_lock(), Err(TryLockError::WouldBlock));
        // Another writer may have taken it for a leftover before it was locked.
        if !is_taken && lock.path().exists() {
            return Ok(lock);
        }
    }
}

/// Deletes what killed writers have left in a folder. A failure here does not fail the write.
fn delete_leftovers(folder: &Path) {
    let Ok(entries) = fs::read_dir(folder) else { return };
    let entries = entries.flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let stem = name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?.to_owned();
        entry.file_type().ok()?.is_file().then(|| (stem, entry.path()))
    });
    let found: Vec<_> = entries.collect();
    for (id, lock) in found.iter().filter(|(stem, _)| !stem.contains('.')) {
        let opened = File::options().write(true).open(lock);
        let Some(_held) = opened.ok().filter(|file| file.try_lock().is_ok()) else { continue };
        let has_id = |stem: &str| stem.split_once('.').is_some_and(|(own, _)| own == id);
        for (_, draft) in found.iter().filter(|(stem, _)| has_id(stem)) {
            _ = fs::remove_file(draft);
        }
        _ = fs::remove_file(lock);
    }
}
