//! Writing a run's outputs: a file is replaced in one step, and a pipe or a device is written in place.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use dotwork_ecs::{Failure, Result};

use super::atomic::Staged;

/// Fails if the file at `path` could not be replaced.
pub fn check_replaceable(path: &Path) -> Result {
    if is_stream(path) {
        return Ok(());
    }
    Staged::default().add(path, |_| Ok(())).map_err(|error| failure(path, &error))
}

/// Replaces the file at `path` with what `fill` writes. After an error, the old file is intact.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let result = if is_stream(path) {
        File::options().append(true).open(path).and_then(|file| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            fill(&mut out)?;
            out.flush()
        })
    } else {
        Staged::replace(path, fill)
    };
    result.map_err(|error| failure(path, &error))
}

/// Whether two paths lead to one regular file, which need not exist yet.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    !is_stream(a) && Staged::target_of(a) == Staged::target_of(b)
}

pub(super) fn failure(path: &Path, error: &io::Error) -> Failure {
    Failure::new(format_args!("cannot write `{}`: {error}", path.display()))
}

/// A pipe or a device is written in place: renaming would put a file where it was.
fn is_stream(path: &Path) -> bool {
    path == Path::new("/dev/stdout")
        || path == Path::new("/dev/stderr")
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}
