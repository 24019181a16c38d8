//! A snapshot's copy of the command buffers that wait for playback.

use dotwork_describe::StateHasher;

use super::CommandBuffer;
use super::points::{QueueId, Queues};
use super::portable::{self, Operands};
use crate::Error;
use crate::image::{BufferImage, Image, KnownTypes, invalid, numbered, quoted};
use crate::world::WorldId;

#[derive(Default)]
pub(crate) struct SavedQueues {
    buffers_begun: u64,
    /// The names of the playback points, by queue.
    points: Vec<&'static str>,
    /// The first `count` are in use, and the rest are kept for their memory.
    buffers: Vec<(QueueId, CommandBuffer)>,
    count: usize,
    /// How many may hold commands, which after a failed save is more than `count`.
    touched: usize,
}

impl SavedQueues {
    fn waiting(&self) -> &[(QueueId, CommandBuffer)] {
        &self.buffers[..self.count]
    }

    pub fn export(&self, image: &mut Image, world: WorldId) -> Result<(), Error> {
        image.buffers_begun = self.buffers_begun;
        let points = numbered(self.points.iter().copied());
        for (queue, buffer) in self.waiting() {
            let commands = portable::export(buffer, Some(world))?;
            image.commands.push(BufferImage { point: points[queue.0].clone(), commands });
        }
        // Queues are numbered in the order of their first use, which is no part of the state.
        crate::sorting::sort_by(&mut image.commands, |left, right| left.point.cmp(&right.point));
        Ok(())
    }
}

impl Queues {
    pub fn save(&mut self, saved: &mut SavedQueues) -> Result<(), Error> {
        (saved.buffers_begun, saved.count) = (self.buffers_begun.get(), 0);
        saved.points.clear();
        saved.points.extend(self.queues.iter().map(|queue| queue.name));
        for (index, queue) in self.queues.iter().enumerate() {
            for (buffer, _) in &queue.waiting {
                if saved.count == saved.buffers.len() {
                    saved.buffers.push((QueueId(index), CommandBuffer::of_world()));
                }
                saved.touched = saved.touched.max(saved.count + 1);
                let copy = &mut saved.buffers[saved.count];
                copy.0 = QueueId(index);
                copy.1.copy_from(buffer)?;
                saved.count += 1;
            }
        }
        saved.buffers[saved.count..saved.touched].iter_mut().for_each(|of| of.1.recycle());
        saved.touched = saved.count;
        Ok(())
    }

    /// Copies the saved buffers, for `restore`.
    pub fn stage(&mut self, saved: &SavedQueues) -> Result<Vec<CommandBuffer>, Error> {
        let mut staged = std::mem::take(&mut self.staged);
        for (_, buffer) in saved.waiting() {
            let mut copy = self.empty_buffer();
            copy.copy_from(buffer)?;
            staged.push(copy);
        }
        Ok(staged)
    }

    pub fn restore(&mut self, saved: &SavedQueues, mut staged: Vec<CommandBuffer>) {
        self.buffers_begun.set(saved.buffers_begun);
        for queue in &mut self.queues {
            for (mut buffer, is_own) in queue.waiting.drain(..) {
                buffer.recycle();
                self.spare.extend(is_own.then_some(buffer));
            }
        }
        for (buffer, (queue, _)) in staged.drain(..).zip(saved.waiting()) {
            self.queues[queue.0].waiting.push((buffer, true));
        }
        self.staged = staged;
    }

    pub fn import(&self, image: &Image, known: &KnownTypes) -> Result<SavedQueues, Error> {
        let points: Vec<_> = self.queues.iter().map(|queue| queue.name).collect();
        let (names, mut buffers) = (numbered(points.iter().copied()), Vec::new());
        for BufferImage { point, commands } in &image.commands {
            let queue = names.iter().position(|name| name == point).ok_or_else(|| {
                invalid(format!("commands wait for {}, which this world lacks", quoted(point)))
            })?;
            buffers.push((QueueId(queue), portable::import(commands, known, &self.accepted)?));
        }
        let (buffers_begun, count) = (image.buffers_begun, buffers.len());
        Ok(SavedQueues { buffers_begun, points, buffers, count, touched: count })
    }

    /// Adds what can be read of the waiting commands, to compare two runs in one process.
    pub fn hash_waiting(&self, hasher: &mut StateHasher) {
        for (buffer, _) in self.queues.iter().flat_map(|queue| &queue.waiting) {
            buffer.each_command(|command| {
                hasher.write(command.action.name.as_bytes());
                hasher.value(&command.target);
                Operands::of(command).hash(hasher);
            });
        }
    }
}
