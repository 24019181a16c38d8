//! The arena: its rules, GGRS's sync test, and two processes that talk over loopback UDP.

use std::collections::VecDeque;
use std::net::UdpSocket;
use std::process::Stdio;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use dotwork::RunningApp;
use dotwork::prelude::*;
use dotwork::rollback::Inputs;
use dotwork_samples::rollback::{Controls, Fighter, app, game, network, script};

use crate::command_line::Folder;
use crate::support::{positions, start, with_scene};

const DT: f64 = 1.0 / 60.0;
const INPUT_DELAY: usize = 2;

pub fn scene(arena: &str, network: &str) -> String {
    format!(
        "[[object]]\nname = 'Arena'\nArena = {{ {arena} }}\n\
         [[object]]\nname = 'Network'\nNetwork = {{ {network} }}\n"
    )
}

fn play(app: &mut RunningApp, controls: [Controls; 2]) {
    app.world_mut().insert_left_out_resource(Inputs::from_iter(controls));
    app.step(1).unwrap();
}

fn wounds(app: &mut RunningApp) -> Vec<u32> {
    app.world_mut().query::<&Fighter>().iter().map(|fighter| fighter.wounds).collect()
}

/// The hash of the scripted game with no session, no snapshot and no prediction.
fn straight_run(game: App, frames: u64) -> String {
    let mut app = start(game, DT);
    network::take_settings(app.world_mut()).unwrap();
    let mut delayed = VecDeque::from([[Controls::default(); 2]; INPUT_DELAY]);
    for _ in 0..frames {
        delayed.push_back([0, 1].map(|player| script(app.world(), player)));
        play(&mut app, delayed.pop_front().unwrap());
    }
    assert!(wounds(&mut app).iter().all(|&wounds| wounds > 0), "the game is too dull to test");
    format!("{:016x}", app.world().state_hash().unwrap())
}

/// Passes datagrams between the first two senders, for as long as `is_needed`. Through it the
/// players can listen on any free port, with no need to know each other's.
fn relay(socket: &UdpSocket, mut is_needed: impl FnMut() -> bool) {
    socket.set_read_timeout(Some(Duration::from_millis(20))).unwrap();
    let (mut ends, mut buffer) = (Vec::new(), vec![0; 1 << 16]);
    while is_needed() {
        let Ok((length, from)) = socket.recv_from(&mut buffer) else { continue };
        if ends.len() < 2 && !ends.contains(&from) {
            ends.push(from);
        }
        if let (Some(side), 2) = (ends.iter().position(|&end| end == from), ends.len()) {
            _ = socket.send_to(&buffer[..length], ends[1 - side]);
        }
    }
}

#[test]
fn shots_wound_once_and_walls_stop_fighters() {
    let mut app = start(with_scene(game(), &scene("reload_frames = 4", "")), 0.25);
    let (idle, entities) = (Controls::default(), app.world().entity_count());
    // Shots leave in frames 1, 5 and 9. Each covers the 10 between the fighters in steps of 3.75.
    (0..9).for_each(|_| play(&mut app, [Controls { fire: true, ..idle }, idle]));
    assert_eq!(wounds(&mut app), [0, 2]);
    (0..20).for_each(|_| play(&mut app, [Controls { stick: [0, 1], ..idle }, idle]));
    assert_eq!(wounds(&mut app), [0, 3]);
    assert_eq!(app.world().entity_count(), entities);
    let places = positions::<With<Fighter>>(app.world_mut());
    assert_eq!(places, [vec3(-5.0, 0.0, 10.0), vec3(5.0, 0.0, 0.0)]);
}

#[test]
fn it_passes_the_sync_test_at_a_depth_of_8() {
    static UPDATES: AtomicU32 = AtomicU32::new(0);
    let counted = app().system(|| _ = UPDATES.fetch_add(1, Ordering::Relaxed));
    start(counted, DT).step(20).unwrap();
    assert_eq!(UPDATES.load(Ordering::Relaxed), 20 + (20 - 9) * 8, "each frame goes back by 8");

    assert_eq!(Folder::new().summary("rollback --frames 300")["hash"], straight_run(game(), 300));
}

#[test]
fn a_nondeterministic_system_is_caught_and_named() {
    fn favour_the_lucky(time: Time, fighters: Query<&mut Fighter>) {
        static LUCK: AtomicU32 = AtomicU32::new(0);
        for fighter in fighters.into_iter().filter(|_| time.tick() == 30) {
            fighter.wounds += LUCK.fetch_add(1, Ordering::Relaxed);
        }
    }
    let error = start(app().system(favour_the_lucky), DT).step(60).unwrap_err().to_string();
    for part in ["frame 30 again", "`favour_the_lucky`", "Fighter", "wounds"] {
        assert!(error.contains(part), "{part} in {error}");
    }
}

#[test]
fn two_processes_on_a_poor_link_finish_1000_frames_with_equal_hashes() {
    let (folder, middle) = (Folder::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let peer = middle.local_addr().unwrap();
    let mut peers = [0, 1].map(|player| {
        let network = format!(
            "player = {player}, listen = '127.0.0.1:0', peer = '{peer}', timeout = 60, \
             input_delay = {INPUT_DELAY}, delay = 0.004, jitter = 0.004, loss = 0.1"
        );
        folder.write(&format!("{player}.toml"), &scene("", &network));
        let flags = format!("--headless --json --frames 1000 --threads {}", player + 1);
        let mut command = folder.command(&format!("rollback --scene {player}.toml {flags}"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    });
    relay(&middle, || peers.iter_mut().any(|peer| peer.try_wait().unwrap().is_none()));
    let outputs = peers.map(|peer| peer.wait_with_output().unwrap());
    let expected = straight_run(with_scene(game(), &scene("", "")), 1000);
    for output in outputs {
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(summary["frames"], 1000);
        assert_eq!(summary["hash"], expected);
    }
}

#[test]
fn wrong_settings_and_a_silent_peer_get_clear_errors() {
    let (folder, silent) = (Folder::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let taken = silent.local_addr().unwrap();
    let refuse = |network: &str, expected: &[&str]| {
        folder.write("arena.toml", &scene("", network));
        folder.assert_refused("rollback --scene arena.toml", expected);
    };
    refuse("peer = 'nobody'", &["Network.peer", "\"nobody\""]);
    refuse(&format!("peer = '{taken}'"), &["Network.listen"]);
    refuse("player = 2", &["arena.toml:6:", "player"]);
    refuse(&format!("peer = '{taken}', listen = '{taken}'"), &[&format!("listen on {taken}")]);
    refuse(
        &format!("peer = '{taken}', listen = '127.0.0.1:0', timeout = 0.05"),
        &["did not answer"],
    );
    for flag in ["--watch", "--check-determinism", "--save=game.save", "--load=game.save"] {
        let name = flag.split('=').next().unwrap();
        folder.assert_refused(&format!("rollback {flag}"), &[name, "rollback session"]);
    }
}
