//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::ecs::{Failure, Result};

/// Fails now if `path` could not be written later, so that a long run is not wasted.
pub(super) fn check_writable(path: &Path) -> Result {
    if is_stream(path) {
        return Ok(());
    }
    Draft::beside(path).map(drop).map_err(|error| failure(path, &error))
}

/// Replaces the file at `path` with what `fill` writes. After an error, the old file is intact.
pub(super) fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        fill(&mut out)?;
        out.flush()
    };
    let result = if is_stream(path) {
        File::options().append(true).open(path).and_then(|file| fill(&file))
    } else {
        Draft::beside(path).and_then(|(draft, file)| {
            fill(&file)?;
            file.sync_all()?;
            drop(file);
            fs::rename(&draft.path, &draft.target)
        })
    };
    result.map_err(|error| failure(path, &error))
}

/// Whether two paths lead to one regular file, which need not exist yet.
pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    !is_stream(a) && resolve(a) == resolve(b)
}

fn failure(path: &Path, error: &io::Error) -> Failure {
    Failure::new(format_args!("cannot write `{}`: {error}", path.display()))
}

/// A pipe or a device is written in place: renaming would put a file where it was.
fn is_stream(path: &Path) -> bool {
    path == Path::new("/dev/stdout")
        || path == Path::new("/dev/stderr")
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Follows links, so that they survive and the file that they name is replaced.
fn resolve(path: &Path) -> PathBuf {
    let by_folder = || {
        let absolute = std::path::absolute(path).ok()?;
        Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?))
    };
    path.canonicalize().ok().or_else(by_folder).unwrap_or_else(|| path.into())
}

/// A temporary file in its target's folder. It is removed unless it has been renamed.
struct Draft {
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    fn beside(path: &Path) -> io::Result<(Self, File)> {
        static DRAFTS: AtomicU64 = AtomicU64::new(0);
        let target = resolve(path);
        let old = fs::metadata(&target).ok();
        let names_a_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        if names_a_folder || old.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Err(io::Error::other("it is a folder"));
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let (path, file) = loop {
            let name = format!(".{}-{}.part", std::process::id(), DRAFTS.fetch_add(1, Relaxed));
            let path = target.with_file_name(name);
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                file => break (path, file?),
            }
        };
        let draft = Self { path, target };
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        Ok((draft, file))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}
