//! A log of which job uses which fence, from which a profile says why a thread had to wait. It is
//! kept only while a profile is recorded.

use std::collections::VecDeque;
use std::ptr;

use dotwork_jobs::parts::{Fence, Mode};

use super::scheduling::{Claim, JobName};

/// A world that never waits for all its jobs forgets the oldest claims beyond this many.
const MOST_CLAIMS: usize = 8192;

/// One job's claim on one fence.
#[derive(Debug)]
pub(super) struct LoggedClaim {
    pub job: &'static str,
    pub run_id: u64,
    pub is_chunk_local: bool,
    fence: usize,
    mode: Mode,
}

#[derive(Debug, Default)]
pub(crate) struct ClaimLog {
    claims: VecDeque<LoggedClaim>,
    /// Each label of a job, with the system that last scheduled it.
    owners: Vec<(&'static str, &'static str)>,
}

impl ClaimLog {
    #[cold]
    pub(super) fn add(&mut self, name: JobName, run_id: u64, claims: &[Claim]) {
        self.claims.extend(claims.iter().map(|claim| LoggedClaim {
            job: name.short(),
            run_id,
            is_chunk_local: claim.is_chunk_local,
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
    pub(super) fn blocking(&self, fence: &Fence, mode: Mode) -> impl Iterator<Item = &LoggedClaim> {
        let address = ptr::from_ref(fence).addr();
        let claims = self.claims.iter().filter(move |claim| claim.fence == address);
        claims.filter(move |claim| claim.mode.max(mode) == Mode::Write)
    }

    pub fn owner_of(&self, label: &str) -> Option<&'static str> {
        self.owners.iter().find(|owner| owner.0 == label).map(|owner| owner.1)
    }
}
