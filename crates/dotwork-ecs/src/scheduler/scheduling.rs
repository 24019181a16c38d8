//! Orders a world's jobs by the types that they use, and holds some back so that they can be fused
//! into one *run*, which the pool executes as a single piece of work.

use std::any::{Any, TypeId};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use dotwork_jobs::parts::{Fence, Mode, Work};
use dotwork_jobs::profile::{self, Category, Cause, Wanted};
use dotwork_jobs::{JobHandle, Pool};

use super::claim_log::ClaimLog;
use crate::component::Info;
use crate::util::{HashMap, keep_first, panic_message};

/// Each new job is compared with every claim of the held run, so the run is released once it has
/// this many.
const MOST_HELD_CLAIMS: usize = 96;

/// Who scheduled a job, and what they called it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JobName {
    pub system: Option<&'static str>,
    pub label: Option<&'static str>,
}

impl JobName {
    pub fn short(self) -> &'static str {
        self.label.or(self.system).unwrap_or("job")
    }

    #[cold]
    pub fn describe_panic(self, payload: &(dyn Any + Send)) -> String {
        let job = self.label.map_or("a job".into(), |label| format!("the job `{label}`"));
        let of = self.system.map_or(String::new(), |system| format!(" of the system `{system}`"));
        format!("{job}{of} panicked: {}", panic_message(payload))
    }
}

/// The first panic of a job that has not yet been resumed on the world's thread.
#[derive(Debug, Default)]
pub(crate) struct PanicSlot {
    is_full: AtomicBool,
    message: Mutex<Option<String>>,
}

impl PanicSlot {
    pub fn put(&self, message: String) {
        let mut slot = self.message.lock().unwrap_or_else(PoisonError::into_inner);
        slot.get_or_insert(message);
        self.is_full.store(true, Ordering::Release);
    }

    fn take(&self) -> Option<String> {
        if !self.is_full.load(Ordering::Acquire) {
            return None;
        }
        let mut slot = self.message.lock().unwrap_or_else(PoisonError::into_inner);
        self.is_full.store(false, Ordering::Relaxed);
        slot.take()
    }
}

/// A job's use of one fence.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub fence: NonNull<Fence>,
    pub mode: Mode,
    /// Whether each part of the job touches only its own chunk. Two such uses of a type can be
    /// fused.
    pub is_chunk_local: bool,
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: the pointer is only used as a `&Fence`, and `Fence` is `Sync`.
unsafe impl Send for Claim {}

impl Claim {
    fn conflicts(&self, fence: &Fence, mode: Mode) -> bool {
        ptr::eq(self.fence.as_ptr(), fence) && self.mode.max(mode) == Mode::Write
    }
}

/// How a job relates to the run that is being held back.
#[derive(Clone, Debug)]
pub(crate) enum Fusing {
    /// It may join the run, and later jobs may join it.
    Open,
    /// It may join, but the run must then start at once. The job uses something such as a
    /// container, whose other users do not go through this scheduler and so cannot release a held
    /// run.
    Closing,
    /// It runs by itself, after this handle.
    Alone { is_serial: bool, after: JobHandle },
}

/// One job, or several fused ones, that the pool runs as one piece of work.
pub(crate) trait FusedRun: Work + Any {
    /// Empties a finished run, so that it can take new jobs.
    fn reset(&mut self);

    /// The name of the job that was pushed last.
    fn last_name(&mut self) -> JobName;

    /// Divides the run into parts, once all of its jobs have been added.
    fn seal(&mut self, is_serial: bool);
}

/// Makes an empty run, whose jobs report their panics to the slot.
pub(crate) type NewRun = fn(Arc<PanicSlot>) -> Arc<dyn FusedRun>;

/// Keeps a flag set for as long as it lives.
struct FlagGuard<'a>(&'a Cell<bool>);

impl<'a> FlagGuard<'a> {
    fn new(flag: &'a Cell<bool>) -> Self {
        flag.set(true);
        Self(flag)
    }
}

impl Drop for FlagGuard<'_> {
    fn drop(&mut self) {
        self.0.set(false);
    }
}

/// The jobs that are held back. Their fences do not know of them yet.
#[derive(Default)]
struct HeldRun {
    run: Option<Arc<dyn FusedRun>>,
    claims: Vec<Claim>,
}

#[derive(Default)]
pub(crate) struct Scheduler {
    pool: OnceCell<Pool>,
    pool_of_one: OnceCell<Pool>,
    pub fusion_is_off: bool,
    /// Whether any job may be held or unfinished. While it is false, nothing needs to wait.
    is_busy: Cell<bool>,
    /// Whether the running system has read or written components on the world's thread.
    had_main_thread_access: Cell<bool>,
    /// Whether the message of the panic that is unwinding already names a system.
    is_panic_named: Cell<bool>,
    /// Whether a run is being submitted, and is not yet recorded in its fences. A pool of one
    /// thread executes it during that time.
    is_submitting: Cell<bool>,
    /// Every job reads it, and a structural change writes it.
    structure: Arc<Fence>,
    by_type: RefCell<Vec<Option<Arc<Fence>>>>,
    /// The fence of each resource that a job has ever taken. It stays if the resource is removed.
    by_resource: RefCell<HashMap<TypeId, Arc<Fence>>>,
    /// The addresses of the fences in `by_type` and `by_resource`, with the names of their types.
    /// Every wait on one of these goes through this scheduler, so a job that uses it can be held.
    type_fences: RefCell<HashMap<usize, &'static str>>,
    pub claim_log: RefCell<ClaimLog>,
    held: RefCell<HeldRun>,
    /// The submitted runs with their ids, oldest first. Finished ones are reused.
    submitted: RefCell<VecDeque<(u64, Arc<dyn FusedRun>, JobHandle)>>,
    /// The id of the held run, or of the next one.
    run_id: Cell<u64>,
    handles: Cell<Vec<JobHandle>>,
    panics: Arc<PanicSlot>,
}

impl Scheduler {
    #[inline]
    pub fn pool(&self) -> &Pool {
        self.pool.get_or_init(Pool::shared)
    }

    pub fn set_pool(&mut self, pool: Pool) {
        self.complete_all();
        (self.pool, self.pool_of_one) = (pool.into(), OnceCell::new());
    }

    /// A pool like the world's that runs each job as it is scheduled.
    pub fn pool_of_one(&self) -> &Pool {
        self.pool_of_one.get_or_init(|| Pool::new(1).with_simd(self.pool().simd()))
    }

    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        self.is_busy.get()
    }

    #[inline(always)]
    pub fn note_main_thread_access(&self) {
        self.had_main_thread_access.set(true);
    }

    #[inline(always)]
    pub fn had_main_thread_access(&self) -> bool {
        self.had_main_thread_access.get()
    }

    #[inline(always)]
    pub fn begin_system(&self) {
        self.had_main_thread_access.set(false);
        self.is_panic_named.set(false);
    }

    pub fn take_is_panic_named(&self) -> bool {
        self.is_panic_named.take()
    }

    #[inline(always)]
    pub fn structure(&self) -> &Fence {
        &self.structure
    }

    pub fn fence_of(&self, info: &'static Info) -> Arc<Fence> {
        let mut fences = self.by_type.borrow_mut();
        let len = fences.len().max(info.id as usize + 1);
        fences.resize(len, None);
        fences[info.id as usize].get_or_insert_with(|| self.new_fence(info.name())).clone()
    }

    /// The fence of the resource with this type and name.
    pub fn fence_of_resource(&self, key: TypeId, name: fn() -> &'static str) -> Arc<Fence> {
        self.by_resource.borrow_mut().entry(key).or_insert_with(|| self.new_fence(name())).clone()
    }

    fn new_fence(&self, name: &'static str) -> Arc<Fence> {
        let fence = Arc::<Fence>::default();
        self.type_fences.borrow_mut().insert(Arc::as_ptr(&fence).addr(), name);
        fence
    }

    /// Whether this is the fence of one of the world's component types or resources.
    pub fn is_type_fence(&self, fence: &Fence) -> bool {
        self.type_fences.borrow().contains_key(&ptr::from_ref(fence).addr())
    }

    /// Waits until this thread can use a type in `mode`.
    #[inline(always)]
    pub fn wait_for_type(&self, info: &Info, mode: Mode) {
        #[inline(never)]
        fn wait(jobs: &Scheduler, info: &Info, mode: Mode) {
            if let Some(Some(fence)) = jobs.by_type.borrow().get(info.id as usize) {
                jobs.wait(fence, mode);
            }
        }
        if self.is_busy() {
            wait(self, info, mode);
        }
    }

    /// Waits until this thread can use the resource with this type in `mode`.
    #[inline(always)]
    pub fn wait_for_resource(&self, key: TypeId, mode: Mode) {
        #[inline(never)]
        fn wait(jobs: &Scheduler, key: TypeId, mode: Mode) {
            let fence = jobs.by_resource.borrow().get(&key).cloned();
            if let Some(fence) = fence {
                jobs.wait(&fence, mode);
            }
        }
        if self.is_busy() {
            wait(self, key, mode);
        }
    }

    /// Waits for the jobs, held ones too, that conflict with using a fence in `mode`.
    pub fn wait(&self, fence: &Fence, mode: Mode) {
        // During a submission only a job can call this, by reaching its world through a
        // thread-local. The fences do not know of that job yet, so waiting would not protect it.
        assert!(!self.is_submitting.get(), "a job cannot use its own world; give it a `Lookup`");
        self.release_if_claimed(fence, mode);
        if !fence.is_ready(mode) {
            let _span =
                profile::span(Category::Wait, "wait for jobs").cause(|| self.cause(fence, mode));
            // The wait resumes the panic of a job over indices. The waiting system is not to blame
            // for it.
            panic::catch_unwind(AssertUnwindSafe(|| fence.wait(mode)))
                .unwrap_or_else(|payload| self.resume(payload));
        }
        self.resume_job_panic();
    }

    #[cold]
    fn cause(&self, fence: &Fence, mode: Mode) -> Cause {
        let claim_log = self.claim_log.borrow();
        let blocking = || claim_log.blocking(fence, mode);
        let wanted = match self.type_fences.borrow().get(&ptr::from_ref(fence).addr()) {
            Some(&name) if mode == Mode::Read => Wanted::Read(name.into()),
            Some(&name) => Wanted::Write(name.into()),
            None if ptr::eq(fence, self.structure()) => Wanted::AllJobs,
            None if blocking().any(|claim| claim.is_chunk_local) => Wanted::OwnJobs,
            None => Wanted::Container,
        };
        let (mut names, submitted) = (Vec::<String>::new(), self.submitted.borrow());
        // If all the conflicting runs have ended by now, name the jobs of the last one.
        let is_open = |run_id| submitted.iter().any(|run| run.0 == run_id && !run.2.is_complete());
        let last = blocking().map(|claim| claim.run_id).max();
        let any_open = blocking().any(|claim| is_open(claim.run_id));
        for claim in blocking() {
            let counts = if any_open { is_open(claim.run_id) } else { Some(claim.run_id) == last };
            if counts && !names.iter().any(|name| name == claim.job) {
                names.push(claim.job.into());
            }
        }
        Cause::new(wanted, names)
    }

    /// Notes that a job may be about to start which this scheduler does not submit.
    pub fn mark_busy(&self) {
        self.is_busy.set(true);
    }

    /// Lets the held jobs start if one conflicts with `mode`, so that the fence knows of it.
    pub fn release_if_claimed(&self, fence: &Fence, mode: Mode) {
        if self.is_claimed(fence, mode) {
            self.release();
        }
    }

    /// Whether a held job conflicts with using a fence in `mode`.
    #[inline]
    pub(crate) fn is_claimed(&self, fence: &Fence, mode: Mode) -> bool {
        self.held.borrow().claims.iter().any(|claim| claim.conflicts(fence, mode))
    }

    #[inline(always)]
    pub fn complete_all(&self) {
        if self.is_busy() {
            self.drain();
        }
    }

    #[inline(never)]
    fn drain(&self) {
        self.wait(&self.structure, Mode::Write);
        self.is_busy.set(false);
        self.claim_log.borrow_mut().clear();
    }

    /// Waits for all jobs whatever panics, and gives the first panic.
    pub fn complete_all_despite_panics(&self) -> Option<Box<dyn Any + Send>> {
        let mut first = None;
        while let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| self.complete_all())) {
            keep_first(&mut first, payload);
        }
        first
    }

    /// Panics on this thread if a job has panicked since the last call.
    pub(crate) fn resume_job_panic(&self) {
        if let Some(message) = self.panics.take() {
            self.panic_with(message);
        }
    }

    /// Resumes a panic that already names its system.
    pub fn resume(&self, payload: Box<dyn Any + Send>) -> ! {
        self.is_panic_named.set(true);
        panic::resume_unwind(payload)
    }

    /// Panics with a message that already names its system.
    #[cold]
    pub fn panic_with(&self, message: String) -> ! {
        self.is_panic_named.set(true);
        panic::panic_any(message)
    }

    /// Takes a job, which `push` puts into a run. Returns the run's id.
    ///
    /// # Safety
    /// `claims` must cover all that the job touches, and include the structure's fence. The
    /// fences must stay until the run is released, which for all but `Fusing::Open` is now.
    #[expect(unsafe_code, reason = "records jobs in fences")]
    pub(crate) unsafe fn add(
        &self,
        claims: &[Claim],
        fusing: Fusing,
        new_run: NewRun,
        push: &mut dyn FnMut(&mut dyn FusedRun),
    ) -> u64 {
        self.is_busy.set(true);
        let crosses_chunks = |new: &Claim| {
            // SAFETY: the caller of `add` keeps each claimed fence alive until the run is released.
            let fence = unsafe { new.fence.as_ref() };
            let crosses = |old: &Claim| !(old.is_chunk_local && new.is_chunk_local);
            self.held
                .borrow()
                .claims
                .iter()
                .any(|old| old.conflicts(fence, new.mode) && crosses(old))
        };
        if matches!(fusing, Fusing::Alone { .. }) || claims.iter().any(crosses_chunks) {
            self.release();
        }

        let mut held = self.held.borrow_mut();
        let run = held.run.get_or_insert_with(|| self.unused_run(new_run));
        push(Arc::get_mut(run).expect("a held run is not shared"));
        if profile::is_recording() {
            let name = Arc::get_mut(run).expect("a held run is not shared").last_name();
            self.claim_log.borrow_mut().add(name, self.run_id.get(), claims);
        }
        for new in claims {
            let is_same = |old: &&mut Claim| {
                (old.fence, old.is_chunk_local) == (new.fence, new.is_chunk_local)
            };
            match held.claims.iter_mut().find(is_same) {
                Some(old) => old.mode = old.mode.max(new.mode),
                None => held.claims.push(*new),
            }
        }
        let has_room = held.claims.len() < MOST_HELD_CLAIMS;
        drop(held);

        let run_id = self.run_id.get();
        match fusing {
            Fusing::Open if has_room && !self.fusion_is_off => {}
            Fusing::Open | Fusing::Closing => self.release(),
            Fusing::Alone { is_serial, after } => self.submit(is_serial, Some(after)),
        }
        run_id
    }

    fn unused_run(&self, new_run: NewRun) -> Arc<dyn FusedRun> {
        let mut submitted = self.submitted.borrow_mut();
        let is_done = |(_, run, handle): &mut (u64, Arc<dyn FusedRun>, JobHandle)| {
            handle.is_complete() && Arc::get_mut(run).map(FusedRun::reset).is_some()
        };
        let done = submitted.pop_front_if(is_done);
        done.map_or_else(|| new_run(self.panics.clone()), |(_, run, _)| run)
    }

    /// Lets the held jobs start.
    #[inline]
    pub fn release(&self) {
        if self.is_busy() {
            self.submit(false, None);
        }
    }

    #[expect(unsafe_code, reason = "records jobs in fences")]
    fn submit(&self, is_serial: bool, after: Option<JobHandle>) {
        let Some(mut run) = self.held.borrow_mut().run.take() else { return };
        let mut claims = std::mem::take(&mut self.held.borrow_mut().claims);
        Arc::get_mut(&mut run).expect("a held run is not shared").seal(is_serial);

        let mut earlier = self.handles.take();
        earlier.extend(after);
        // SAFETY: the callers of `add` keep each claimed fence alive until the run is released,
        // which is now.
        let fences = claims.iter().map(|claim| (unsafe { claim.fence.as_ref() }, claim.mode));
        fences.clone().for_each(|(fence, mode)| fence.dependencies(mode, &mut earlier));
        let submitting = FlagGuard::new(&self.is_submitting);
        let handle = self.pool().submit(run.clone(), &earlier);
        drop(submitting);
        // SAFETY: the run follows all that the fences named. Only this thread uses the world's
        // fences, and the job's arguments borrow any others.
        fences.for_each(|(fence, mode)| unsafe { fence.record(mode, &handle) });

        let run_id = self.run_id.replace(self.run_id.get() + 1);
        self.submitted.borrow_mut().push_back((run_id, run, handle));
        earlier.clear();
        self.handles.set(earlier);
        claims.clear();
        self.held.borrow_mut().claims = claims;
    }

    /// The handle of the run with this id. A run that is still held is released first.
    pub(crate) fn handle_of(&self, run_id: u64) -> JobHandle {
        if run_id == self.run_id.get() {
            self.release();
        }
        let submitted = self.submitted.borrow();
        let found = submitted.binary_search_by_key(&run_id, |run| run.0);
        // A run is only used again once it is complete.
        found.map_or_else(|_| JobHandle::default(), |at| submitted[at].2.clone())
    }
}
