//! Where an app's scenes, prefabs and saves come from: the disk, memory, or a store of your own.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use super::atomic::Staged;

/// A place that holds files. An app reads its scenes, prefabs and saves from one, and writes its
/// saves there. See [`App::file_store`](crate::App::file_store).
pub trait FileStore: Send + Sync {
    /// Opens a file for reading. Streaming calls this on its own threads.
    ///
    /// # Errors
    /// `NotFound` if there is none, and `InvalidInput` if it is a folder or no regular file.
    fn open(&self, path: &Path) -> io::Result<Box<dyn OpenFile>>;

    /// Replaces a file in one step, so that a reader finds the old contents or the new.
    ///
    /// # Errors
    /// If it cannot be written. The old file is then intact.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// Reads all of a file.
    ///
    /// # Errors
    /// As [`open`](Self::open), or if reading fails.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.open(path)?;
        let len = usize::try_from(file.len()).map_err(|_| ErrorKind::OutOfMemory)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(len)?;
        bytes.resize(len, 0);
        file.read_at(&mut bytes, 0)?;
        Ok(bytes)
    }

    /// Whether its paths are those of the file system, where other programs may change the files.
    fn is_disk(&self) -> bool {
        false
    }
}

/// A file that is open for reading. It keeps its contents if another file takes its name.
#[expect(clippy::len_without_is_empty, reason = "it mirrors `fs::Metadata::len`")]
pub trait OpenFile: Send + Sync {
    /// How many bytes it had when it was opened.
    fn len(&self) -> u64;

    /// Fills `buffer` with the bytes from `offset` on.
    ///
    /// # Errors
    /// `UnexpectedEof` if the file ends too soon.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()>;

    /// Whether it has been overwritten in place since it was opened, so that two reads may have
    /// come from different versions.
    ///
    /// # Errors
    /// If the store cannot tell.
    fn has_changed(&self) -> io::Result<bool> {
        Ok(false)
    }

    /// The system's handle, if it is a file on the disk. Large baked scenes load faster through it.
    fn as_file(&self) -> Option<&File> {
        None
    }
}

/// The file system, which is an app's store at first. A relative path starts at the current directory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl FileStore for Disk {
    fn open(&self, path: &Path) -> io::Result<Box<dyn OpenFile>> {
        // Opening a pipe could wait for ever.
        if !path.metadata()?.is_file() {
            return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"));
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        Ok(Box::new(DiskFile { file, len: metadata.len(), modified: metadata.modified().ok() }))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        Staged::replace(path, |out| out.write_all(bytes))
    }

    fn is_disk(&self) -> bool {
        true
    }
}

/// A file, with its length and the time of its last change before it was opened.
struct DiskFile {
    file: File,
    len: u64,
    modified: Option<SystemTime>,
}

impl OpenFile for DiskFile {
    fn len(&self) -> u64 {
        self.len
    }

    #[cfg(unix)]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(&self.file, buffer, offset)
    }

    #[cfg(not(unix))]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        use std::io::{Read, Seek, SeekFrom};
        // Threads that share a file also share its position, so they take turns.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        (&self.file).seek(SeekFrom::Start(offset))?;
        (&self.file).read_exact(buffer)
    }

    fn has_changed(&self) -> io::Result<bool> {
        let now = self.file.metadata()?;
        Ok((now.len(), now.modified().ok()) != (self.len, self.modified))
    }

    fn as_file(&self) -> Option<&File> {
        Some(&self.file)
    }
}

/// Files in memory, for a test, a download or a platform with no file system. Clones share them.
///
/// ```
/// use dotwork_app::files::{FileStore, MemoryStore};
///
/// let store = MemoryStore::default();
/// store.write("saves/quick.save".as_ref(), b"bytes")?;
/// assert_eq!(store.clone().read("./saves/quick.save".as_ref())?, b"bytes");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MemoryStore(Arc<Mutex<HashMap<PathBuf, Arc<Vec<u8>>>>>);

impl MemoryStore {
    fn files(&self) -> MutexGuard<'_, HashMap<PathBuf, Arc<Vec<u8>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FileStore for MemoryStore {
    fn open(&self, path: &Path) -> io::Result<Box<dyn OpenFile>> {
        let bytes = self.files().get(&without_dots(path)).cloned();
        Ok(Box::new(MemoryFile(bytes.ok_or(ErrorKind::NotFound)?)))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.files().insert(without_dots(path), Arc::new(bytes.to_vec()));
        Ok(())
    }
}

struct MemoryFile(Arc<Vec<u8>>);

impl OpenFile for MemoryFile {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let mut rest = usize::try_from(offset).ok().and_then(|at| self.0.get(at..)).unwrap_or(&[]);
        io::Read::read_exact(&mut rest, buffer)
    }
}

/// One spelling for each file, with `.` and `..` resolved.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}
