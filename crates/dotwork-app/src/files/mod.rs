//! Where files come from, and writing them so that nothing is lost: whole or not at all, and never
//! over one that is in use.

mod atomic;
mod in_use;
mod output;
mod store;

use std::path::Path;

pub use atomic::Staged;
pub use in_use::FilesInUse;
pub use output::{check_replaceable, is_same_file, write};
pub use store::{Disk, FileStore, MemoryStore, OpenFile};

/// Whether a path ends in one of these extensions, in upper or lower case.
pub fn has_extension(path: &Path, any: &[&str]) -> bool {
    path.extension().is_some_and(|found| any.iter().any(|known| found.eq_ignore_ascii_case(known)))
}
