//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::loading::{AUTHORED_EXTENSIONS, has_extension};
use crate::ecs::{Failure, Result};
use crate::scene::{SceneFile, Staged};

/// Fails now if a run's output could not be written to `path` later, so that the run is not wasted.
///
/// No scene, prefab or model is replaced, since the game may load any of them as it runs.
pub(super) fn check_writable(path: &Path) -> Result {
    let target = Staged::target_of(path);
    let is_authored = [path, &target].iter().any(|it| has_extension(it, &AUTHORED_EXTENSIONS));
    if target.is_file() && is_authored || SceneFile::is_baked(path) {
        let why =
            "that would overwrite a scene, prefab or model\nhelp: give the output another name";
        return Err(failure(path, &io::Error::other(why)));
    }
    check_replaceable(path)
}

/// Refuses an output flag that names one of the scene's `inputs`, which are real paths.
#[cfg(feature = "bake")]
pub(super) fn check_unused(options: &super::Options, inputs: Vec<&Path>) -> Result {
    for (flag, path) in options.outputs() {
        if inputs.contains(&&*Staged::target_of(path)) {
            let path = path.display();
            return Err(Failure::new(format_args!(
                "{flag} would overwrite `{path}`, which the scene uses\nhelp: give the output another name"
            )));
        }
    }
    Ok(())
}

/// Fails if the file at `path` could not be replaced.
pub(super) fn check_replaceable(path: &Path) -> Result {
    if is_stream(path) {
        return Ok(());
    }
    Staged::default().add(path, |_| Ok(())).map_err(|error| failure(path, &error))
}

/// Replaces the file at `path` with what `fill` writes. After an error, the old file is intact.
pub(super) fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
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

/// Whether a report is to be printed.
pub(super) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether two paths lead to one regular file, which need not exist yet.
pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    !is_stream(a) && Staged::target_of(a) == Staged::target_of(b)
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
