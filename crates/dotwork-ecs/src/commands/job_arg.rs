//! Recording from a job: a writer for each of its parts.

use std::ops::Range;
use std::sync::Arc;

use dotwork_jobs::parts::{ArgState, Fence, JobArg, Mode, ParallelArg};

use super::buffer::{CommandBuffer, Section};
use super::placeholder::share;
use super::writer::CommandWriter;
use crate::world::World;

/// A command buffer as the argument of a job. Its item is `&mut` [`CommandWriter`].
pub struct CommandsView<'a> {
    pub(crate) buffer: &'a mut CommandBuffer,
    /// The world that owns the buffer, and waits for all jobs before it plays it.
    pub(crate) world: Option<&'a World>,
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: the state reaches only a new section that no other job has. Playback is the only other
// user of that section, and first waits on the fence that is declared here.
unsafe impl JobArg for CommandsView<'_> {
    type State = Recording;

    fn declare(&self, visit: &mut dyn FnMut(&Fence, Mode)) {
        match self.world {
            Some(world) => world.declare_common_fences(visit),
            None => visit(&self.buffer.fence, Mode::Read),
        }
    }

    fn state(&mut self) -> Recording {
        let system = self.buffer.current.system;
        let (section, numbers) = self.buffer.open_section();
        Recording { section, numbers, system, writers: Vec::new(), first: std::ptr::null_mut() }
    }
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: each part has a writer of its own.
unsafe impl ParallelArg for CommandsView<'_> {}

pub struct Recording {
    section: Arc<Section>,
    numbers: Range<u64>,
    system: Option<&'static str>,
    /// One for each part. While parts are open, they are only reached through `first`.
    writers: Vec<CommandWriter>,
    first: *mut CommandWriter,
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: writers are `Send`, and `first` points into the state's own list of them.
unsafe impl Send for Recording {}
#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: through `&self`, each writer is only lent to the one thread that opens its part.
unsafe impl Sync for Recording {}

#[expect(unsafe_code, reason = "lends each part of a job its own writer")]
impl ArgState for Recording {
    type Part = *mut CommandWriter;
    type Item<'a> = &'a mut CommandWriter;

    unsafe fn begin(&mut self, parts: usize, _: usize) {
        self.writers = std::mem::take(&mut self.section.writers());
        self.writers.resize_with(parts, CommandWriter::new);
        self.first = self.writers.as_mut_ptr();
    }

    #[inline]
    unsafe fn open(&self, part: usize, _: Range<usize>) -> Self::Part {
        // SAFETY: there is a writer for each part, and a part is opened once.
        let writer = unsafe { &mut *self.first.add(part) };
        writer.begin(share(&self.numbers, part, self.writers.len()), self.system);
        writer
    }

    #[inline(always)]
    unsafe fn item(part: &mut Self::Part, _: usize) -> &mut CommandWriter {
        // SAFETY: the writer is this part's alone, and the state outlives its parts.
        unsafe { &mut **part }.sort_key(0)
    }

    unsafe fn finish(&mut self) {
        *self.section.writers() = std::mem::take(&mut self.writers);
    }
}

impl std::fmt::Debug for CommandsView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CommandsView").finish_non_exhaustive()
    }
}
