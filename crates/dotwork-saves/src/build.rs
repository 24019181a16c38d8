//! A number that tells one build of a program from another.

use std::fs::File;
use std::io::{self, Read};
use std::sync::OnceLock;

use twox_hash::XxHash3_64;

/// Linkers put the identifier or the time of a build within this many bytes of an executable's start.
const HEADER_BYTES: u64 = 64 << 10;

/// A hash of the length and the start of the running executable, if that can be read.
pub(super) fn this_build() -> Option<u64> {
    static BUILD: OnceLock<Option<u64>> = OnceLock::new();
    *BUILD.get_or_init(|| if cfg!(miri) { None } else { read().ok() })
}

fn read() -> io::Result<u64> {
    let (file, mut header) = (File::open(std::env::current_exe()?)?, Vec::new());
    let len = file.metadata()?.len();
    file.take(HEADER_BYTES).read_to_end(&mut header)?;
    Ok(XxHash3_64::oneshot_with_seed(len, &header))
}
