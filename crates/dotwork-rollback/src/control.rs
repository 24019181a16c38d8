//! Control messages, which sessions exchange in addition to those of GGRS.

use serde::{Deserialize, Serialize};

use dotwork_describe::StateHasher;
use dotwork_ecs::{Result, World, observe};

#[derive(Serialize, Deserialize, Clone, Debug)]
pub(super) enum ControlMessage {
    /// It is resent until it is acknowledged.
    Handshake(Handshake),
    HandshakeAck,
    /// The sender's state hash at a confirmed frame, which no rollback can change any more.
    Hash {
        frame: u64,
        hash: u64,
    },
    /// The sender's state hash at the frame at which it finishes.
    LastHash {
        frame: u64,
        hash: u64,
    },
    /// The answer to `LastHash` from a peer that is past that frame, and so has no hash to compare.
    Continuing,
    /// The sender has dropped the receiver.
    Dropped,
}

/// What peers must agree on before their first frame.
#[derive(Serialize, Deserialize, Clone, Debug)]
pub(super) struct Handshake {
    /// The values that must match. They are text, so that any two versions of the library can
    /// report how they differ.
    facts: Vec<String>,
    /// The numbers of the sender's own players, in order.
    pub local_players: Vec<usize>,
}

/// The settings of a session that go into its handshake.
pub(super) struct SharedSettings {
    pub version: String,
    pub players: usize,
    pub local_players: Vec<usize>,
    pub input_bytes: usize,
}

const SAME_BUILD: &str = "give all peers the same build";
/// For each fact of a handshake, the words that introduce a mismatch in an error, and the help
/// text.
const MISMATCH_TEXTS: [(&str, &str); 7] = [
    ("another build, with ", SAME_BUILD),
    ("another build, with ", SAME_BUILD),
    ("a game of ", "give all peers the same number of players"),
    ("another build, with ", SAME_BUILD),
    (
        "another build, with ",
        "give all peers the same build; a system that only some have is `left_out()`",
    ),
    ("a frame time of ", "give all peers the same frame time"),
    (
        "another scene or build, with ",
        "give all peers the same scene and build, and take settings that differ out of the world",
    ),
];

impl Handshake {
    pub fn new(settings: &SharedSettings, world: &World, dt: f64) -> Result<Self> {
        let (mut systems, mut names) = (observe::systems(world), StateHasher::new());
        systems.retain(|system| !system.is_left_out);
        systems.iter().for_each(|system| names.value(&system.name.to_owned()));
        let facts: [String; MISMATCH_TEXTS.len()] = [
            format!("dotwork {}", env!("CARGO_PKG_VERSION")),
            format!("the version {:?}", settings.version),
            format!("{} players", settings.players),
            format!("inputs of {} bytes", settings.input_bytes),
            format!("{} systems whose names hash to {:016x}", systems.len(), names.finish()),
            format!("{dt} s"),
            format!(
                "a first state of {} entities and the hash {:016x}",
                world.entity_count(),
                world.state_hash()?
            ),
        ];
        Ok(Self { facts: facts.into(), local_players: settings.local_players.clone() })
    }

    /// Describes the first difference from another peer's handshake, in words that follow "the peer
    /// ...".
    pub fn difference(&self, theirs: &Self) -> Option<String> {
        let mut pairs = self.facts.iter().zip(&theirs.facts).zip(MISMATCH_TEXTS);
        let ((ours, theirs), (kind, help)) = pairs.find(|((ours, theirs), _)| ours != theirs)?;
        let theirs = theirs.replace(char::is_control, " ");
        Some(format!("has {kind}{theirs}, and this one has {ours}\nhelp: {help}"))
    }
}
