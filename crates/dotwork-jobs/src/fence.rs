//! Fences: which jobs are using a piece of data.

use std::ptr;

use crate::arg::JobArg;
use crate::handle::JobHandle;
use crate::pool::{wait_for, with_list};
use crate::sync::atomic::{AtomicU8, Ordering};
use crate::sync::{Mutex, unpoisoned};

const HAS_WRITER: u8 = 1;
const HAS_READERS: u8 = 2;

/// How data is used. `Read < Write`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    /// Shared with other readers.
    Read,
    /// Exclusive.
    Write,
}

impl Mode {
    /// The bits of a fence's summary that conflict with this mode.
    #[inline]
    fn conflicts(self) -> u8 {
        match self {
            Self::Read => HAS_WRITER,
            Self::Write => HAS_WRITER | HAS_READERS,
        }
    }
}

/// The last job that writes one piece of data, and the jobs that read it since.
///
/// A job that panicked counts as unfinished until its panic has been resumed, so that whoever uses
/// the data next hears of it.
#[derive(Debug, Default)]
pub struct Fence {
    /// Whether `users` has a writer, and whether it has readers. It is stored with `Release` after
    /// finished jobs are forgotten, so a thread that loads it with `Acquire` also sees what they
    /// wrote.
    summary: AtomicU8,
    users: Mutex<Users>,
}

#[derive(Debug, Default)]
struct Users {
    writer: Option<JobHandle>,
    readers: Vec<JobHandle>,
}

impl Users {
    fn summary(&self) -> u8 {
        let writer = if self.writer.is_some() { HAS_WRITER } else { 0 };
        writer | if self.readers.is_empty() { 0 } else { HAS_READERS }
    }

    /// Forgets the finished jobs among those that `mode` follows.
    fn prune(&mut self, mode: Mode) {
        self.writer.take_if(|writer| writer.is_settled());
        if mode == Mode::Write {
            self.readers.retain(|reader| !reader.is_settled());
        }
    }
}

impl Fence {
    /// Whether the data can be used in `mode` without waiting.
    #[inline]
    pub fn is_ready(&self, mode: Mode) -> bool {
        self.is_known_ready(mode) || self.prune(mode)
    }

    /// Completes the jobs that conflict with `mode`.
    ///
    /// # Panics
    /// As [`JobHandle::complete`] does.
    #[inline]
    pub fn wait(&self, mode: Mode) {
        if !self.is_known_ready(mode) {
            self.complete_conflicts(mode);
        }
    }

    /// Appends the unfinished jobs that a new job in `mode` must follow.
    #[inline]
    pub fn dependencies(&self, mode: Mode, out: &mut Vec<JobHandle>) {
        if !self.is_known_ready(mode) {
            self.update(|users| {
                users.prune(mode);
                out.extend(users.writer.clone());
                if mode == Mode::Write {
                    out.extend_from_slice(&users.readers);
                }
            });
        }
    }

    /// Notes that `job` uses the data in `mode`.
    ///
    /// # Safety
    /// `job` must depend on all that [`Fence::dependencies`] gave for `mode`, and nothing that
    /// conflicts with it may have been recorded or accessed since. A writer replaces every
    /// earlier job, and others rely on the fence for their own access.
    #[inline]
    #[expect(unsafe_code, reason = "a false record lets later users of the data race")]
    pub unsafe fn record(&self, mode: Mode, job: &JobHandle) {
        // A handle with no node is of a job that has already ended, and so have the earlier jobs
        // that it followed. They are forgotten when the fence is next pruned.
        if job.node().is_some() {
            self.update(|users| match mode {
                Mode::Write => {
                    users.writer = Some(job.clone());
                    users.readers.clear();
                }
                Mode::Read => {
                    if users.readers.len() == users.readers.capacity() {
                        users.prune(Mode::Write);
                        // Room for as many again keeps the pruning linear overall.
                        users.readers.reserve(users.readers.len());
                    }
                    users.readers.push(job.clone());
                }
            });
        }
    }

    /// Forgets every job, once the data has no other user and is about to be discarded.
    pub(crate) fn forget(&mut self) {
        self.update(|users| {
            users.writer = None;
            users.readers.clear();
        });
    }

    #[inline]
    fn is_known_ready(&self, mode: Mode) -> bool {
        self.summary.load(Ordering::Acquire) & mode.conflicts() == 0
    }

    #[cold]
    fn prune(&self, mode: Mode) -> bool {
        self.update(|users| users.prune(mode)) & mode.conflicts() == 0
    }

    #[cold]
    fn complete_conflicts(&self, mode: Mode) {
        with_list(|jobs| {
            self.dependencies(mode, jobs);
            wait_for(jobs);
            JobHandle::combine(&*jobs).complete();
        });
        self.prune(mode);
    }

    fn update(&self, change: impl FnOnce(&mut Users)) -> u8 {
        let mut users = unpoisoned(self.users.lock());
        change(&mut users);
        let summary = users.summary();
        self.summary.store(summary, Ordering::Release);
        summary
    }
}

/// Whether `args` names one fence twice, at least once to write. Such a job must be refused.
///
/// The containers of this crate rule that out when the code compiles. Other arguments may not.
pub(crate) fn has_conflict(args: &impl JobArg) -> bool {
    let mut found = false;
    args.declare(&mut |written, mode| {
        if mode == Mode::Write {
            let mut uses = 0;
            args.declare(&mut |fence, _| uses += usize::from(ptr::eq(fence, written)));
            found |= uses > 1;
        }
    });
    found
}
