#![expect(unsafe_code, reason = "uses fences as a layer on top does")]

use dotwork_jobs::Pool;
use dotwork_jobs::parts::{Fence, JobArg, Mode};

use crate::support::{Gate, panic_of};

/// Claims a fence that guards nothing.
struct Claim<'a>(&'a Fence, Mode);

// SAFETY: its items reach nothing.
unsafe impl JobArg for Claim<'_> {
    type State = ();

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        visit(self.0, self.1);
    }

    fn state(&mut self) {}
}

#[test]
fn job_04_a_fence_names_only_unfinished_conflicts() {
    let (pool, fence, gates) = (Pool::new(4), Fence::default(), [(); 2].map(|()| Gate::default()));
    let pending = |mode| {
        let mut jobs = Vec::new();
        fence.dependencies(mode, &mut jobs);
        assert_eq!(fence.is_ready(mode), jobs.is_empty());
        jobs.len()
    };
    for (mode, gate) in [(Mode::Write, 0), (Mode::Read, 1), (Mode::Read, 1)] {
        let gate = gates[gate].clone();
        pool.job().with(Claim(&fence, mode)).schedule(move |()| gate.pass());
    }
    assert_eq!([Mode::Read, Mode::Write].map(pending), [1, 3]);
    gates[0].open();
    fence.wait(Mode::Read);
    assert_eq!([Mode::Read, Mode::Write].map(pending), [0, 2]);
    gates[1].open();
    fence.wait(Mode::Write);
    assert_eq!([Mode::Read, Mode::Write].map(pending), [0, 0]);
}

#[test]
fn a_job_that_conflicts_with_itself_is_refused() {
    let (pool, a, b) = (Pool::new(1), Fence::default(), Fence::default());
    let distinct = (Claim(&a, Mode::Read), Claim(&a, Mode::Read), Claim(&b, Mode::Write));
    pool.job().with(distinct).run(|_| {});
    let nested = (Claim(&a, Mode::Write), ((), Claim(&a, Mode::Write)));
    assert!(panic_of(|| pool.job().with(nested).run(|_| {})).contains("the same data twice"));
    let job = || pool.job().label("twice").with((Claim(&a, Mode::Read), Claim(&a, Mode::Write)));
    for message in [panic_of(|| job().schedule(|_| {})), panic_of(|| job().run(|_| {}))] {
        assert!(message.starts_with("job `twice` takes the same data twice"), "{message}");
    }
}
