//! Ordering a job against the fences of its arguments, and starting it.
//!
//! A view borrows its container until the job is recorded, and a writing view borrows it
//! exclusively. So nothing that conflicts can slip in between asking a fence and recording in it.
#![expect(unsafe_code, reason = "runs job bodies, and lets a scope's jobs borrow")]

use std::any::Any;
use std::borrow::Cow;
use std::cell::UnsafeCell;
use std::mem;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use super::body::{Body, Once, Parallel, Serial, Walk};
use super::{Indices, Scope};
use crate::arg::{ArgItem, JobArg, ParallelArg};
use crate::fence::has_conflict;
use crate::panic::{discard_panic, panic_message};
use crate::pool::{FirstPanic, Work, run_here, with_list};
use crate::profile::{self, Category};
use crate::{JobHandle, Pool};

/// The name in a trace of a job that has no label.
const UNLABELLED: &str = "job";

/// What a job is called, and who scheduled it. Either may be empty.
#[derive(Default)]
pub(super) struct Name {
    pub(super) label: Cow<'static, str>,
    pub(super) owner: &'static str,
}

/// Where and when a job runs. Its code may borrow for `'s`, which is `'static` outside a scope.
pub(super) struct Launch<'p, 's> {
    pool: &'p Pool,
    scope: Option<&'p Scope<'s>>,
    pub(super) name: Name,
    pub(super) after: JobHandle,
}

impl<'p> Launch<'p, 'static> {
    pub(super) fn new(pool: &'p Pool) -> Self {
        Self { pool, scope: None, name: Name::default(), after: JobHandle::default() }
    }
}

impl<'p, 's> Launch<'p, 's> {
    pub(super) fn within(scope: &'p Scope<'s>) -> Self {
        let Launch { pool, name, after, .. } = Launch::new(scope.pool());
        Self { pool, scope: Some(scope), name, after }
    }

    #[track_caller]
    pub(super) fn run_once<A: JobArg>(self, mut args: A, code: impl FnOnce(ArgItem<'_, A>)) {
        self.wait(&args);
        // SAFETY: every conflicting job has ended, and `args` keeps new ones away.
        unsafe { run_whole(&self.name, Once::new(args.state(), code)) }
    }

    #[track_caller]
    pub(super) fn run_serial<A: JobArg>(
        self,
        mut args: A,
        indices: Indices,
        code: impl FnMut(usize, ArgItem<'_, A>),
    ) {
        self.wait(&args);
        let walk = Walk::new(args.state(), indices, self.pool.simd());
        // SAFETY: every conflicting job has ended, and `args` keeps new ones away.
        unsafe { run_whole(&self.name, Serial { walk, code: UnsafeCell::new(code) }) }
    }

    #[track_caller]
    pub(super) fn schedule_once<A: JobArg>(
        self,
        mut args: A,
        code: impl FnOnce(ArgItem<'_, A>) + Send + 's,
    ) -> JobHandle {
        let body = Once::new(args.state(), code);
        // SAFETY: the state and the code are `Send`, and the body has one part.
        unsafe { self.schedule(&args, body, |_| false) }
    }

    #[track_caller]
    pub(super) fn schedule_serial<A: JobArg>(
        self,
        mut args: A,
        indices: Indices,
        code: impl FnMut(usize, ArgItem<'_, A>) + Send + 's,
    ) -> JobHandle {
        let walk = Walk::new(args.state(), indices, self.pool.simd());
        let body = Serial { walk, code: UnsafeCell::new(code) };
        // SAFETY: the state and the code are `Send`, and the body has one part. `schedule` asks for
        // the size only when nothing is writing the arguments.
        unsafe { self.schedule(&args, body, |body| body.walk.cut().parts() <= 1) }
    }

    #[track_caller]
    pub(super) fn schedule_parallel<A: ParallelArg>(
        self,
        mut args: A,
        indices: Indices,
        code: impl Fn(usize, ArgItem<'_, A>) + Send + Sync + 's,
    ) -> JobHandle {
        let body = Parallel { walk: Walk::new(args.state(), indices, self.pool.simd()), code };
        // SAFETY: the state and the code are `Send` and `Sync`, and the arguments are parallel.
        // `schedule` asks for the size only when nothing is writing them.
        unsafe { self.schedule(&args, body, |body| body.walk.cut().parts() <= 1) }
    }

    /// Schedules `body`. Calls `is_small` only if the job has nothing to wait for.
    ///
    /// # Safety
    /// `body` must reach no more than `args` declares and what it owns or borrows for `'s`. It must
    /// be fit to send to another thread and, if it has several parts, to run them at once.
    #[track_caller]
    pub(super) unsafe fn schedule<B: Body + 's>(
        self,
        args: &impl JobArg,
        body: B,
        is_small: impl FnOnce(&B) -> bool,
    ) -> JobHandle {
        self.refuse_conflicts(args);
        let Self { pool, scope, name, after } = self;
        let job = with_list(|earlier| {
            earlier.push(after);
            args.declare(&mut |fence, mode| fence.dependencies(mode, earlier));
            let is_free = earlier.iter().all(JobHandle::is_complete);
            if pool.threads() == 1 || (is_free && is_small(&body)) {
                // SAFETY: `run_here` first waits for the conflicting jobs.
                let run = || unsafe { run_whole(&name, body) };
                return run_here(earlier, |panics| _ = panics.catch(run));
            }
            let body: Box<dyn Body + 's> = Box::new(body);
            // SAFETY: `'s` is `'static` unless there is a scope. A scope, which adopts the job
            // below, outwaits it, and the pool drops the body before the job reads complete.
            let body = unsafe { mem::transmute::<Box<dyn Body + 's>, Box<dyn Body>>(body) };
            pool.submit(Arc::new(Submitted { body: UnsafeCell::new(body), name }), earlier)
        });
        if let Some(scope) = scope {
            scope.adopt(&job);
        }
        // SAFETY: the job follows what each fence named; see the module's header for the rest.
        args.declare(&mut |fence, mode| unsafe { fence.record(mode, &job) });
        job
    }

    #[track_caller]
    fn wait(&self, args: &impl JobArg) {
        self.refuse_conflicts(args);
        self.after.complete();
        args.declare(&mut |fence, mode| fence.wait(mode));
    }

    #[track_caller]
    fn refuse_conflicts(&self, args: &impl JobArg) {
        assert!(
            !has_conflict(args),
            "job `{}` takes the same data twice, at least once to write it\n\
             help: pass one view that writes, and read through that",
            span_name(&self.name)
        );
    }
}

fn span_name(name: &Name) -> &str {
    [&*name.label, name.owner].into_iter().find(|name| !name.is_empty()).unwrap_or(UNLABELLED)
}

/// Runs all of `body` on this thread.
///
/// # Safety
/// The job must hold the fences of its arguments.
unsafe fn run_whole(name: &Name, mut body: impl Body) {
    let _span = profile::span(Category::Job, span_name(name));
    labelled(name, move || {
        let mut first = FirstPanic::default();
        first.catch(|| {
            // SAFETY: this is the protocol of `Body`, and the caller holds the fences.
            unsafe {
                let (parts, mut first) = (body.begin(), FirstPanic::default());
                first.catch(|| body.run(0..parts));
                first.catch(|| body.finish());
                first.resume();
            }
        });
        // Not while unwinding, when a panic in the drop of a capture would abort.
        first.catch(|| drop(body));
        first.resume();
    });
}

/// Runs `code`, and puts the job's label in front of the message of any panic.
#[inline]
fn labelled<R>(name: &Name, code: impl FnOnce() -> R) -> R {
    panic::catch_unwind(AssertUnwindSafe(code)).unwrap_or_else(|payload| relabel(name, payload))
}

#[cold]
fn relabel(name: &Name, payload: Box<dyn Any + Send>) -> ! {
    let is_text = payload.is::<&str>() || payload.is::<String>();
    let job = match (&*name.label, name.owner, is_text) {
        ("", "", _) | (_, "", false) => panic::resume_unwind(payload),
        (label, "", _) => format!("job `{label}`"),
        ("", owner, _) => format!("a job of `{owner}`"),
        (label, owner, _) => format!("the job `{label}` of `{owner}`"),
    };
    let message = format!("{job} panicked: {}", panic_message(&*payload));
    discard_panic(payload);
    panic::resume_unwind(Box::new(message))
}

/// A body in the pool's hands. Only the pool has it, so the calls come as [`Work`] describes.
struct Submitted {
    body: UnsafeCell<Box<dyn Body>>,
    name: Name,
}

// SAFETY: the caller of `Launch::schedule` vouches that the body can be sent.
unsafe impl Send for Submitted {}
// SAFETY: only `run` overlaps with itself, and only for a body that is fit for that.
unsafe impl Sync for Submitted {}

impl Work for Submitted {
    fn begin(&self) -> usize {
        // SAFETY: the pool calls this first, alone, once the dependencies have ended.
        labelled(&self.name, || unsafe { (*self.body.get()).begin() })
    }

    fn run(&self, parts: Range<usize>) {
        // SAFETY: the pool gives each part once, between `begin` and `finish`.
        labelled(&self.name, || unsafe { (*self.body.get()).run(parts) });
    }

    fn finish(&self) {
        // SAFETY: the pool calls this last, alone, and only if `begin` returned.
        labelled(&self.name, || unsafe { (*self.body.get()).finish() });
    }

    fn label(&self) -> &str {
        span_name(&self.name)
    }
}
