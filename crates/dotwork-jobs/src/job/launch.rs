//! Ordering a job against the fences of its arguments, and starting it.
//!
//! A view borrows its container until the job is recorded, and a writing view borrows it
//! exclusively. So nothing that conflicts can slip in between asking a fence and recording in it.

use std::any::Any;
use std::borrow::Cow;
use std::cell::UnsafeCell;
use std::mem;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use super::body::{Body, IndexedArgs, Once, Parallel, Serial};
use super::{Indices, Scope};
use crate::arg::{ArgItem, JobArg, ParallelArg};
use crate::fence::has_conflict;
use crate::handle::JobHandle;
use crate::panic::{discard_panic, panic_message};
use crate::pool::Pool;
use crate::pool::{FirstPanic, Work, run_here, with_list};
use crate::profile::{self, Category};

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
    #[expect(unsafe_code, reason = "runs job bodies, and lets a scope's jobs borrow")]
    pub(super) fn run_once<A: JobArg>(self, mut args: A, code: impl FnOnce(ArgItem<'_, A>)) {
        self.wait(&args);
        // SAFETY: `wait` has completed every conflicting job, and `args` borrows its containers, so
        // no new one can be scheduled.
        unsafe { run_whole(&self.name, Once::new(args.state(), code)) }
    }

    #[track_caller]
    #[expect(unsafe_code, reason = "runs job bodies, and lets a scope's jobs borrow")]
    pub(super) fn run_serial<A: JobArg>(
        self,
        mut args: A,
        indices: Indices,
        code: impl FnMut(usize, ArgItem<'_, A>),
    ) {
        self.wait(&args);
        let indexed = IndexedArgs::new(args.state(), indices, self.pool.simd());
        // SAFETY: `wait` has completed every conflicting job, and `args` borrows its containers, so
        // no new one can be scheduled.
        unsafe { run_whole(&self.name, Serial { args: indexed, code: UnsafeCell::new(code) }) }
    }

    #[track_caller]
    #[expect(unsafe_code, reason = "runs job bodies, and lets a scope's jobs borrow")]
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
    #[expect(unsafe_code, reason = "runs job bodies, and lets a scope's jobs borrow")]
    pub(super) fn schedule_serial<A: JobArg>(
        self,
        mut args: A,
        indices: Indices,
        code: impl FnMut(usize, ArgItem<'_, A>) + Send + 's,
    ) -> JobHandle {
        let indexed = IndexedArgs::new(args.state(), indices, self.pool.simd());
        let body = Serial { args: indexed, code: UnsafeCell::new(code) };
        // SAFETY: the state and the code are `Send`, and the body has one part. `schedule` asks for
        // the size only when nothing is writing the arguments.
        unsafe { self.schedule(&args, body, |body| body.args.batches().parts() <= 1) }
    }

    #[track_caller]
    #[expect(unsafe_code, reason = "runs job bodies, and lets a scope's jobs borrow")]
    pub(super) fn schedule_parallel<A: ParallelArg>(
        self,
        mut args: A,
        indices: Indices,
        code: impl Fn(usize, ArgItem<'_, A>) + Send + Sync + 's,
    ) -> JobHandle {
        let body =
            Parallel { args: IndexedArgs::new(args.state(), indices, self.pool.simd()), code };
        // SAFETY: the state and the code are `Send` and `Sync`, and the arguments are parallel.
        // `schedule` asks for the size only when nothing is writing them.
        unsafe { self.schedule(&args, body, |body| body.args.batches().parts() <= 1) }
    }

    /// Schedules `body`. Calls `is_small` only if the job has nothing to wait for.
    ///
    /// # Safety
    /// `body` must reach no more than `args` declares and what it owns or borrows for `'s`. It must
    /// be fit to send to another thread and, if it has several parts, to run them at once.
    #[track_caller]
    #[expect(unsafe_code, reason = "runs job bodies, and lets a scope's jobs borrow")]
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
            // SAFETY: `'s` is `'static` unless there is a scope. A scope adopts the job below and
            // waits for it before `'s` ends, and the pool drops the body before the job counts as
            // complete.
            let body = unsafe { mem::transmute::<Box<dyn Body + 's>, Box<dyn Body>>(body) };
            pool.submit(Arc::new(Submitted { body: UnsafeCell::new(body), name }), earlier)
        });
        if let Some(scope) = scope {
            scope.adopt(&job);
        }
        // SAFETY: the job depends on all that each fence named above. `args` has borrowed its
        // containers since then, so nothing that conflicts has been recorded or accessed.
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
#[expect(unsafe_code, reason = "runs job bodies, and lets a scope's jobs borrow")]
unsafe fn run_whole(name: &Name, mut body: impl Body) {
    let _span = profile::span(Category::Job, span_name(name));
    labelled(name, move || {
        let mut first = FirstPanic::default();
        first.catch(|| {
            // SAFETY: these calls are in the order that `Body` asks for, and the caller of
            // `run_whole` holds the fences.
            unsafe {
                let (parts, mut first) = (body.begin(), FirstPanic::default());
                first.catch(|| body.run(0..parts));
                first.catch(|| body.finish());
                first.resume();
            }
        });
        // The body is dropped here and not during unwinding, when a second panic from one of its
        // captures would abort the process.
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

/// A body that was handed to the pool. Only the pool has it, so it is called as [`Work`] describes.
struct Submitted {
    body: UnsafeCell<Box<dyn Body>>,
    name: Name,
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: the caller of `Launch::schedule` guarantees that the body can be sent to another thread.
unsafe impl Send for Submitted {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: the pool overlaps only calls of `run`, and only for a body of several parts. The caller
// of `Launch::schedule` guarantees that such a body can run its parts at once.
unsafe impl Sync for Submitted {}

#[expect(unsafe_code, reason = "runs job bodies, and lets a scope's jobs borrow")]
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
