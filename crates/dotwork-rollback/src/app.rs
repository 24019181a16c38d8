//! An app whose frames come from a session.

use dotwork_app::{App, Driver, is_interrupted};
use dotwork_ecs::{Failure, Result, World};

use crate::config::{Address, PlayerInput};
use crate::peers::Event;
use crate::session::Session;

/// Rollback, for an [`App`].
pub trait AppRollback {
    /// Runs the frames through a rollback [`Session`], each as soon as the peers allow.
    ///
    /// `start` makes the session just before the first frame. `input` returns a local player's
    /// input. After the last frame the session is [finished](Session::finish), so the final state
    /// depends on no prediction. Every frame has the same length, even in a window.
    ///
    /// Orbit and fly cameras in the simulation are part of the shared state, so they ignore the
    /// local player. Put each player's own camera in the local world.
    fn rollback<I: PlayerInput, A: Address>(
        self,
        start: impl FnOnce(&mut World) -> Result<Session<I, A>> + 'static,
        input: impl FnMut(&World, usize) -> I + 'static,
    ) -> Self;
}

impl AppRollback for App {
    fn rollback<I: PlayerInput, A: Address>(
        self,
        start: impl FnOnce(&mut World) -> Result<Session<I, A>> + 'static,
        input: impl FnMut(&World, usize) -> I + 'static,
    ) -> Self {
        let (start, input) = (Box::new(start), Box::new(input));
        self.driver(SessionDriver { start: Some(start), session: None, input })
    }
}

struct SessionDriver<I: PlayerInput, A: Address> {
    start: Option<Box<dyn FnOnce(&mut World) -> Result<Session<I, A>>>>,
    session: Option<Session<I, A>>,
    input: Box<dyn FnMut(&World, usize) -> I>,
}

impl<I: PlayerInput, A: Address> Driver for SessionDriver<I, A> {
    fn name(&self) -> &'static str {
        "a rollback session"
    }

    fn frame(&mut self, world: &mut World, dt: f64) -> Result<bool> {
        if let Some(start) = self.start.take() {
            match start(world) {
                // A signal cuts `Session::connect` short, and the run then ends with no frame.
                Err(_) if is_interrupted() => return Ok(false),
                session => self.session = Some(session?),
            }
        }
        let session =
            self.session.as_mut().ok_or_else(|| Failure::new("the session failed to start"))?;
        let has_advanced = session.step(world, dt, &mut self.input, false)?;
        for event in session.events() {
            let Event::Disconnected(peer) = event else { continue };
            if session.is_spectator() {
                return Err(Failure::new(format_args!("the host {peer:?} has disconnected")));
            }
            log::warn!("the peer {peer:?} has disconnected");
        }
        Ok(has_advanced)
    }

    fn extra_frames(&self) -> usize {
        self.session.as_ref().map_or(0, Session::extra_frames)
    }

    fn rollback_window(&self) -> u64 {
        self.session.as_ref().map_or(0, Session::rollback_window)
    }

    fn replayed_frames(&self) -> u64 {
        self.session.as_ref().map_or(0, Session::replayed_frames)
    }

    fn finish(self: Box<Self>, world: &mut World, dt: f64) -> Result {
        self.session.map_or(Ok(()), |session| session.finish(world, dt))
    }
}
