//! Ctrl-C and SIGTERM, sent to runs that the tests start.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::command_line::Folder;

pub fn signal(process: &Child, name: &str) {
    let sent = Command::new("kill").args(["-s", name, &process.id().to_string()]).status();
    assert!(sent.unwrap().success());
}

fn start(folder: &Folder, arguments: &str) -> Child {
    folder.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Reads standard error up to the end of a line that has this text.
fn await_note(process: &mut Child, text: &str) {
    // With no buffer to speak of, it takes nothing that a later call looks for.
    let errors = BufReader::with_capacity(1, process.stderr.as_mut().unwrap());
    assert!(errors.lines().any(|line| line.unwrap().contains(text)), "no {text:?}");
}

fn summary(process: Child) -> Value {
    let output = process.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn make_pipe(folder: &Folder, name: &str) -> std::path::PathBuf {
    let path = folder.0.path().join(name);
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    path
}

#[test]
fn app_05_a_signal_ends_a_run_with_its_save_and_other_outputs() {
    // With the longer frame, the run is asleep when the signal comes.
    for (name, dt) in [("INT", 0.001), ("TERM", 0.001), ("INT", 3600.0)] {
        let (folder, flags) = (Folder::new(), format!("rotate --dt {dt}"));
        let outputs = "--json --save game.save --dump state.json";
        let mut process = start(&folder, &format!("{flags} --watch {outputs}"));
        await_note(&mut process, "watching");
        signal(&process, name);
        let ended = summary(process);
        let straight = folder.summary(&format!("{flags} --frames {}", ended["frames"]));
        assert_eq!(ended["hash"], straight["hash"]);
        assert_eq!(folder.summary("rotate --load game.save --frames 0")["hash"], ended["hash"]);
        assert!(folder.read("state.json").contains("LocalTransform"));
    }
}

#[test]
fn app_05_a_second_signal_ends_the_process_at_once() {
    let folder = Folder::new();
    // The run cannot end, since it writes more to the pipe than anyone reads.
    let pipe = make_pipe(&folder, "pipe");
    let mut process = start(&folder, "wave --frames 0 --dump pipe");
    let _reader = loop {
        let mut reader = std::fs::File::open(&pipe).unwrap();
        if reader.read(&mut [0]).unwrap() == 1 {
            break reader;
        }
    };
    signal(&process, "INT");
    await_note(&mut process, "interrupt it again");
    signal(&process, "TERM");
    assert_eq!(process.wait().unwrap().signal(), Some(15));
}

#[cfg(feature = "rollback")]
#[test]
fn app_05_a_signal_ends_the_wait_for_a_peer() {
    let (folder, silent) = (Folder::new(), std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
    let peer = silent.local_addr().unwrap();
    let network = format!("peer = '{peer}', listen = '127.0.0.1:0', timeout = 3600");
    folder.write("arena.toml", &crate::rollback::scene("", &network));
    let mut process = start(&folder, "rollback --scene arena.toml --json");
    await_note(&mut process, "is waiting for");
    signal(&process, "INT");
    assert_eq!(summary(process)["frames"], 0);
}
