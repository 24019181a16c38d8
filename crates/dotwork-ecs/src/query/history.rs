//! Whether a system relies on a query's filters lasting from one update to the next.
//!
//! A save holds the filters that a system has set at run time, but a later build of the game may no
//! longer have the code or the types for them. A load can safely drop a filter if the system always
//! sets it again before it uses the query. This module records whether that is so.

use std::cell::Cell;

use smallvec::SmallVec;

use crate::component::Info;

/// One thing that can be set on a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    Shared(&'static Info),
    Changed(&'static Info),
    /// The type of some links.
    Target(&'static Info),
    Since,
}

/// A short list, inline so that a snapshot can copy it without allocating.
pub(crate) type Settings = SmallVec<[Setting; 2]>;

/// How a system has treated the filters of one query so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FilterUse {
    /// No update has set one.
    #[default]
    Never,
    /// One update has, so it is too early to tell.
    Once,
    /// Several updates have, and none has used a filter that an earlier one set.
    Renewed,
    /// An update has used a filter that an earlier one set.
    Kept,
}

/// What is known of the filters on one query of a system.
#[derive(Clone, Debug, Default)]
pub(crate) struct FilterHistory {
    /// What earlier updates set, and this one has not set again.
    pub inherited: Settings,
    /// What this update has set.
    pub fresh: Settings,
    pub usage: Cell<FilterUse>,
}

impl FilterHistory {
    pub fn note_set(&mut self, setting: Setting) {
        self.inherited.retain(|other| *other != setting);
        if !self.fresh.contains(&setting) {
            self.fresh.push(setting);
        }
    }

    pub fn note_reset(&mut self) {
        self.inherited.clear();
        self.fresh.clear();
    }

    #[inline(always)]
    pub fn note_use(&self) {
        if !self.inherited.is_empty() {
            self.usage.set(FilterUse::Kept);
        }
    }

    #[inline(always)]
    pub fn end_update(&mut self) {
        if !self.fresh.is_empty() {
            self.inherited.append(&mut self.fresh);
            self.usage.set(match self.usage.get() {
                FilterUse::Never => FilterUse::Once,
                FilterUse::Once | FilterUse::Renewed => FilterUse::Renewed,
                FilterUse::Kept => FilterUse::Kept,
            });
        }
    }
}
