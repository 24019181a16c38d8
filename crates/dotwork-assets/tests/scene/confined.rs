//! Running a test again in a process of its own, with less than it is used to.
#![cfg(target_os = "linux")]

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, fs};

const IS_CHILD: &str = "DOTWORK_TEST_CONFINED";

/// What a test does without.
pub enum Lack {
    /// No file can grow beyond 32 KiB. A write fails there, as it does when the disk is full.
    Disk,
    /// The address space ends at 512 MiB.
    Memory,
    /// The right to ignore permissions, which root has.
    Privilege,
}

/// True in the confined process. Elsewhere it runs the test of this name there, and expects a pass.
pub fn is_confined(test: &str, lack: Lack) -> bool {
    if env::var_os(IS_CHILD).is_some() {
        return true;
    }
    let in_shell = |setup: &str| {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("{setup} && exec \"$0\" \"$@\"")])
            .arg(env::current_exe().unwrap());
        shell
    };
    let mut command = match lack {
        Lack::Disk => in_shell("trap '' XFSZ && ulimit -f 64"),
        Lack::Memory if has_sanitizer() => return true,
        Lack::Memory => in_shell("export MALLOC_ARENA_MAX=1 && ulimit -v 524288"),
        Lack::Privilege if fs::metadata("/proc/self").unwrap().uid() != 0 => return true,
        Lack::Privilege => {
            // The path to the program may lead through a folder that only root can enter.
            let mut nobody = Command::new("/proc/self/exe");
            nobody.uid(65534).gid(65534).env_remove("TMPDIR");
            nobody
        }
    };
    let output = command.arg(test).env(IS_CHILD, "1").env("RUST_BACKTRACE", "0").output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && text.contains(" 1 passed"), "{}\n{text}", output.status);
    false
}

/// A sanitizer maps terabytes before the program starts.
pub fn has_sanitizer() -> bool {
    let sizes = fs::read_to_string("/proc/self/statm").unwrap();
    sizes.split(' ').next().unwrap().parse::<u64>().unwrap() > 1 << 28
}
