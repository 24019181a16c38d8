//! Which job holds which fence, kept only while a profile is recorded.

use std::collections::VecDeque;
use std::ptr;

use dotwork_jobs::parts::{Fence, Mode};

use super::scheduling::{Claim, JobName};

/// A world that never waits for all its jobs forgets the oldest claims beyond this many.
const MOST_CLAIMS: usize = 8192;

/// One job's claim on one fence.
#[derive(Debug)]
pub(super) struct Holder {
    pub job: &'static str,
    pub ticket: u64,
    pub is_confined: bool,
    fence: usize,
    mode: Mode,
}

#[derive(Debug, Default)]
pub(crate) struct Holders {
    claims: VecDeque<Holder>,
    /// Each label of a job, with the system that last scheduled it.
    owners: Vec<(&'static str, &'static str)>,
}

impl Holders {
    #[cold]
    pub(super) fn add(&mut self, name: JobName, ticket: u64, claims: &[Claim]) {
        self.claims.extend(claims.iter().map(|claim| Holder {
            job: name.short(),
            ticket,
            is_confined: claim.is_confined,
            fence: claim.fence.addr().get(),
            mode: claim.mode,
        }));
        self.claims.drain(..self.claims.len().saturating_sub(MOST_CLAIMS));
        if let (Some(label), Some(system)) = (name.label, name.system) {
            self.owners.retain(|owner| owner.0 != label);
            self.owners.push((label, system));
        }
    }

    /// Forgets the claims, once all jobs have ended.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.claims.clear();
    }

    /// The claims that conflict with using a fence in `mode`.
    pub(super) fn blocking(&self, fence: &Fence, mode: Mode) -> impl Iterator<Item = &Holder> {
        let address = ptr::from_ref(fence).addr();
        let claims = self.claims.iter().filter(move |holder| holder.fence == address);
        claims.filter(move |holder| holder.mode.max(mode) == Mode::Write)
    }

    pub fn owner_of(&self, label: &str) -> Option<&'static str> {
        self.owners.iter().find(|owner| owner.0 == label).map(|owner| owner.1)
    }
}
