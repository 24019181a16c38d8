//! Asks the game for the inputs of the local players.

use dotwork_ecs::{Failure, Result, TickEvents, World};
use dotwork_input::Input;

use crate::config::{PlayerInput, input_bytes};

pub(super) struct LocalPlayers<I> {
    numbers: Vec<usize>,
    input_bytes: usize,
    /// The input of each local player, and the frame that they were sampled for.
    inputs: Vec<I>,
    frame: Option<u64>,
}

impl<I: PlayerInput> LocalPlayers<I> {
    pub fn new(numbers: Vec<usize>, input_bytes: usize) -> Self {
        Self { numbers, input_bytes, inputs: Vec::new(), frame: None }
    }

    /// Samples the inputs, at most once per frame. GGRS keeps the first input that it gets for a
    /// frame even if that frame must wait, so a press in a second sample would be lost. [`Input`]
    /// keeps such a press for the next frame instead.
    pub fn ask(
        &mut self,
        world: &mut World,
        frame: u64,
        mut input: impl FnMut(&World, usize) -> I,
    ) -> Result {
        if self.frame == Some(frame) || self.numbers.is_empty() {
            return Ok(());
        } else if self.frame.is_none() {
            // An earlier session may have been dropped without finishing.
            self.stop_asking(world);
        }
        with_input(world, Input::begin_asking);
        let answers =
            self.numbers.iter().map(|&player| self.check_length(player, input(world, player)));
        let answers = answers.collect::<Result<_>>();
        with_input(world, Input::end_tick);
        (self.inputs, self.frame) = (answers?, Some(frame));
        Ok(())
    }

    pub fn stop_asking(&self, world: &mut World) {
        with_input(world, Input::stop_asking);
    }

    /// Gives each local player the default input.
    pub fn idle(&mut self) {
        self.inputs = vec![I::default(); self.numbers.len()];
    }

    pub fn inputs(&self) -> impl Iterator<Item = (usize, I)> {
        self.numbers.iter().copied().zip(self.inputs.iter().copied())
    }

    /// Checks that an input has the usual length. GGRS splits a message evenly among its players,
    /// and waits for ever if that fails.
    fn check_length(&self, player: usize, input: I) -> Result<I> {
        match input_bytes(&input)? {
            bytes if bytes == self.input_bytes => Ok(input),
            bytes => Err(Failure::new(format_args!(
                "the input of player {player} takes {bytes} bytes, and the default takes {}\n\
                 help: give all inputs one length, with no `Option` and no variant that has fields",
                self.input_bytes
            ))),
        }
    }
}

/// Calls `work` on the world's [`Input`], if it has one.
pub(super) fn with_input<T>(world: &mut World, work: impl FnOnce(&mut Input) -> T) -> Option<T> {
    world.resource_mut::<Input>().ok().map(work)
}
