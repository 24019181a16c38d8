//! The state of systems as data.

use dotwork_describe::Entity;

use super::identity::Identity;
use super::state::ValueImage;
use crate::query::FilterUse;
use crate::snapshot::inboxes::UNREAD;
use crate::snapshot::system_images::RATE_VALUES;

/// The state of one system or group.
#[derive(Clone, Debug, Default)]
pub struct SystemImage {
    /// Its name. The second of that name has ` #2` after it, and so on.
    pub name: String,
    /// The Rust path of its function or type.
    pub path: String,
    /// The types of its parameters and, for a function, of its result.
    pub signature: String,
    /// The name of the group that it is in.
    pub group: String,
    /// Whether it was added once the game was running.
    pub is_late: bool,
    /// Whether it joined or left a group once the game was running.
    pub was_moved: bool,
    /// Whether the game started with it and has removed it. It then has no state.
    pub is_removed: bool,
    /// Its own switch.
    pub is_enabled: bool,
    /// Whether its `create` hook has run.
    pub is_created: bool,
    /// Whether it has started, and not stopped since.
    pub is_started: bool,
    /// The version that its change filters have seen.
    pub last_run: u64,
    /// Its hidden entity.
    pub entity: Option<Entity>,
    /// Whichever it has of `rate`, `pacing`, `state`, `local`, `local #2` and so on, and then
    /// its [unread events](ValueImage::is_unread).
    pub values: Vec<ValueImage>,
    /// What each of its `Query` parameters matches, in words.
    pub queries: Vec<String>,
    /// The filters that it has set on its queries.
    pub filters: Vec<FilterImage>,
}

/// The filters that were set on one query of a system, beyond those in its type.
#[derive(Clone, Debug, Default)]
pub struct FilterImage {
    /// Its place among the system's `Query` parameters.
    pub query: u32,
    /// Whether the system has relied on them lasting from one update to the next.
    pub usage: FilterUse,
    /// What `changed_since` was given.
    pub since: Option<u64>,
    /// The types that `filter_changed` added.
    pub changed: Vec<Identity>,
    /// What `filter_shared` was given, under the names of the types.
    pub shared: Vec<ValueImage>,
    /// What `filter_target` was given, each with the type of the links.
    pub targets: Vec<(Identity, Entity)>,
}

impl ValueImage {
    /// Whether this value of a system is its rate, or the pacing that goes with that.
    pub fn is_of_rate(&self) -> bool {
        RATE_VALUES.contains(&&*self.name)
    }

    /// Whether this value of a system is the events that one of its readers has yet to read, such
    /// as `unread Damage`. Only an [outline](crate::World::outline) lists a reader that has none.
    pub fn is_unread(&self) -> bool {
        self.name.starts_with(UNREAD)
    }
}
