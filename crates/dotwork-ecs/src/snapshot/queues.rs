//! A snapshot's copy of the command buffers that wait for playback.

use dotwork_describe::StateHasher;

use super::accepted::CommandLoader;
use super::command_images;
use super::image::{BufferImage, Identity, Image};
use super::known_types::{KnownTypes, invalid, numbered, quoted};
use crate::commands::{CommandBuffer, Operands};
use crate::error::Error;
use crate::system::{QueueId, Queues};
use crate::util::sort_by;
use crate::world::WorldId;

#[derive(Default)]
pub(crate) struct SavedQueues {
    buffers_begun: u64,
    /// The names and paths of the playback points, by queue.
    points: Vec<(&'static str, &'static str)>,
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
        let points = empty_buffers(&self.points);
        for (queue, buffer) in self.waiting() {
            let commands = command_images::export(buffer, Some(world))?;
            image.commands.push(BufferImage { commands, ..points[queue.0].clone() });
        }
        let name = |of: &BufferImage| Identity::new(&of.point, "").name;
        let is_namesake = |point: &BufferImage| {
            image.commands.iter().any(|of| of.point != point.point && name(of) == name(point))
        };
        image.points = points.into_iter().filter(is_namesake).collect();
        // Queues are numbered in the order of their first use, which is no part of the state.
        sort_by(&mut image.commands, |left, right| left.point.cmp(&right.point));
        Ok(())
    }
}

/// An empty buffer for each playback point, with its name and path. Repeated names are numbered.
fn empty_buffers(points: &[(&str, &str)]) -> Vec<BufferImage> {
    let named = numbered(points.iter().map(|point| point.0)).into_iter().zip(points);
    named
        .map(|(point, of)| BufferImage { point, path: of.1.into(), commands: Vec::new() })
        .collect()
}

impl Queues {
    fn names(&self) -> impl Iterator<Item = (&'static str, &'static str)> + '_ {
        self.queues.iter().map(|queue| (queue.name, queue.path))
    }

    pub fn points(&self) -> Vec<BufferImage> {
        empty_buffers(&Vec::from_iter(self.names()))
    }

    pub fn save(&mut self, saved: &mut SavedQueues) -> Result<(), Error> {
        (saved.buffers_begun, saved.count) = (self.buffers_begun.get(), 0);
        saved.points.clear();
        saved.points.extend(self.names());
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

    pub fn import(
        &self,
        image: &Image,
        known: &KnownTypes,
        accepted: &[CommandLoader],
    ) -> Result<SavedQueues, Error> {
        let (points, own, mut buffers) = (self.names().collect(), self.points(), Vec::new());
        for BufferImage { point, commands, .. } in &image.commands {
            let queue = own.iter().position(|of| of.point == *point).ok_or_else(|| {
                invalid(format!("commands wait for {}, which this world lacks", quoted(point)))
            })?;
            buffers.push((QueueId(queue), command_images::import(commands, known, accepted)?));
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
