//! Replacing files so that a reader, or a crash, finds the old one or the new one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// New contents that lie beside their file. They are removed unless they are committed.
#[doc(hidden)]
pub struct Staged {
    temporary: PathBuf,
    target: PathBuf,
}

impl Staged {
    pub fn write(target: &Path, bytes: &[u8]) -> io::Result<Self> {
        static STAGED: AtomicU64 = AtomicU64::new(0);
        let old = fs::metadata(target).ok();
        match &old {
            Some(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            // A rename would put a file where the pipe or the device was.
            Some(old) if !old.is_file() => {
                return Err(io::Error::other("it is not a regular file"));
            }
            _ => {}
        }
        let (temporary, mut file) = loop {
            let name = format!(".{}-{}.part", std::process::id(), STAGED.fetch_add(1, Relaxed));
            let temporary = target.with_file_name(name);
            match File::create_new(&temporary) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                file => break (temporary, file?),
            }
        };
        let staged = Self { temporary, target: target.to_owned() };
        let written = (old.map_or(Ok(()), |old| file.set_permissions(old.permissions())))
            .and_then(|()| file.write_all(bytes))
            .and_then(|()| file.sync_all());
        drop(file);
        written.map(|()| staged)
    }

    pub fn commit(self) -> io::Result<()> {
        fs::rename(&self.temporary, &self.target)?;
        // This makes the new name outlast a power cut, on systems that can open a folder.
        let _ = File::open(self.target.with_file_name(".")).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        // After a commit there is nothing to remove.
        let _ = fs::remove_file(&self.temporary);
    }
}
