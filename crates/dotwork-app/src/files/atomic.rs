//! Replacing files so that a reader, or a crash, finds the old one or the new one.
//!
//! New contents go to `.dotwork-ID.N.part` beside their file, and are flushed and then renamed.
//! Their writer holds a lock on `.dotwork-ID.part` meanwhile. The system releases it if the writer
//! is killed, and that is how the next write in the folder knows what it may clear away.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{self, Path, PathBuf};
use std::time::Duration;

const PREFIX: &str = ".dotwork-";
const SUFFIX: &str = ".part";

/// New contents for some files. None is replaced before [`commit`](Self::commit).
#[derive(Debug, Default)]
pub struct Staged {
    /// Before `claims`, so that they are removed while those are still held.
    drafts: Vec<Draft>,
    claims: Vec<Claim>,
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

    /// Puts what `fill` writes safely on the disk, to replace the file at `path`.
    pub fn add(
        &mut self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let target = Self::target_of(path);
        let permissions = check_replaceable(path, &target)?;
        let folder = target.parent().ok_or_else(is_a_folder)?;
        let claim = match self.claims.iter().position(|claim| claim.folder() == folder) {
            Some(at) => &self.claims[at],
            None => {
                sweep(folder);
                self.claims.push(Claim::new(folder)?);
                self.claims.last().expect("one was just added")
            }
        };
        let temporary = claim.path.with_extension(format!("{}{SUFFIX}", self.drafts.len()));
        let created = File::create_new(&temporary)?;
        let draft = Draft { temporary, target, given: path.to_owned() };
        // Declared after the draft, so that it is closed before the draft is removed.
        let mut out = BufWriter::with_capacity(1 << 16, created);
        if let Some(permissions) = permissions {
            // Some file systems, such as FAT, have none to keep.
            _ = out.get_ref().set_permissions(permissions);
        }
        fill(&mut out)?;
        out.flush()?;
        flush(out.get_ref())?;
        self.drafts.push(draft);
        Ok(())
    }

    /// Replaces the files in the order that they were added. An error names the one that it is of.
    pub fn commit(self) -> Result<(), (PathBuf, io::Error)> {
        let blame = |draft: &Draft, error| (draft.given.clone(), error);
        for (at, draft) in self.drafts.iter().enumerate() {
            rename(&draft.temporary, &draft.target).map_err(|error| blame(draft, error))?;
            // The last file may refer to the others, so a power cut must not keep it alone.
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

/// Refuses what a rename would destroy or get round. Gives the permissions of the old file.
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

/// A temporary file, which is removed unless it has been renamed.
#[derive(Debug)]
struct Draft {
    temporary: PathBuf,
    target: PathBuf,
    given: PathBuf,
}

impl Drop for Draft {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.temporary);
    }
}

/// An empty file whose lock says that the drafts which share its name are in use.
#[derive(Debug)]
struct Claim {
    path: PathBuf,
    _lock: File,
}

impl Claim {
    fn new(folder: &Path) -> io::Result<Self> {
        loop {
            // Process ids repeat, and those of two containers or machines may be the same.
            let id = RandomState::new().hash_one(());
            let path = folder.join(format!("{PREFIX}{id:016x}{SUFFIX}"));
            let lock = File::create_new(&path)?;
            // Where there are no locks, nobody sweeps either.
            let is_taken = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
            let claim = Self { path, _lock: lock };
            // Another writer may have swept it away before it was locked.
            if !is_taken && claim.path.exists() {
                return Ok(claim);
            }
        }
    }

    fn folder(&self) -> &Path {
        self.path.parent().expect("it was joined to a folder")
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

/// Removes what killed writers have left in a folder. It is no reason for a write to fail.
fn sweep(folder: &Path) {
    let Ok(entries) = fs::read_dir(folder) else { return };
    let entries = entries.flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let stem = name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?.to_owned();
        entry.file_type().ok()?.is_file().then(|| (stem, entry.path()))
    });
    let found: Vec<_> = entries.collect();
    for (id, claim) in found.iter().filter(|(stem, _)| u64::from_str_radix(stem, 16).is_ok()) {
        let opened = File::options().write(true).open(claim);
        let Some(_held) = opened.ok().filter(|lock| lock.try_lock().is_ok()) else { continue };
        let is_its = |stem: &str| stem.split_once('.').is_some_and(|(own, _)| own == id);
        found.iter().filter(|(stem, _)| is_its(stem)).for_each(|it| _ = fs::remove_file(&it.1));
        _ = fs::remove_file(claim);
    }
}
