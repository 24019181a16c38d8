//! One-off effects, which the simulation asks for and the local world plays once.

use std::collections::VecDeque;

use dotwork_app::{App, RunningApp, Stage};
use dotwork_ecs::{ResMut, Result, SystemOptions, Time, World, groups};

/// A resource of the simulation, through which its systems ask for one-off effects of the type `T`,
/// such as a sound or a burst of sparks. It is in no snapshot, save or hash.
///
/// Each effect plays once. When a rollback runs frames again, an effect that equals one from their
/// earlier run is not played again, and any other is. So let `T` say what happened, and leave out of
/// its `PartialEq` whatever a corrected prediction may change a little, such as a position.
///
/// ```
/// use dotwork::prelude::*;
///
/// #[derive(Clone, PartialEq)]
/// struct Bell;
///
/// fn ring(time: Time, mut bells: ResMut<Effects<Bell>>) {
///     if time.tick().is_multiple_of(10) {
///         bells.send(Bell);
///     }
/// }
///
/// let app = App::new().system(ring).local_resource(0_u32).on_effect(|_: &Bell, local| {
///     *local.resource_mut::<u32>()? += 1;
///     Ok(())
/// });
/// let mut app = app.start(&Options::default())?;
/// app.step(30)?;
/// assert_eq!(*app.local().resource::<u32>()?, 3);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Debug)]
pub struct Effects<T> {
    /// Those that the local world has yet to play.
    unplayed: Vec<T>,
    /// What the present course of the simulation has sent, each with its frame, in order.
    sent: Vec<(u64, T)>,
    /// What was sent in frames that a rollback has undone, and has not been sent again.
    undone: VecDeque<(u64, T)>,
    /// The frame that is running, or that ran last.
    frame: u64,
    /// The highest that `frame` has been.
    newest_frame: u64,
    /// Whether `frame` has run before.
    is_replay: bool,
}

impl<T: Clone + PartialEq> Effects<T> {
    /// Asks for an effect. It plays before the next update of the local world.
    pub fn send(&mut self, effect: T) {
        let is_same = |(_, earlier): &(u64, T)| *earlier == effect;
        match self.is_replay.then(|| self.undone.iter().position(is_same)).flatten() {
            Some(index) => _ = self.undone.remove(index),
            None => self.unplayed.push(effect.clone()),
        }
        self.sent.push((self.frame, effect));
    }

    fn begin_frame(&mut self, frame: u64) {
        let first_undone = self.sent.partition_point(|&(sent_at, _)| sent_at < frame);
        // A replay mostly sends the same again in the same order, so `send` finds each at the front.
        self.sent.drain(first_undone..).rev().for_each(|effect| self.undone.push_front(effect));
        self.is_replay = frame <= self.newest_frame;
        (self.frame, self.newest_frame) = (frame, frame.max(self.newest_frame));
    }

    /// Forgets the frames that cannot run again, if a rollback goes back by at most `window`.
    fn forget_final_frames(&mut self, window: u64) {
        let last_final = self.frame.saturating_sub(window);
        self.sent.retain(|&(frame, _)| frame > last_final);
        self.undone.retain(|&(frame, _)| frame > last_final && window > 0);
        self.newest_frame = self.frame;
    }
}

impl<T: Clone + PartialEq> Extend<T> for Effects<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, effects: I) {
        effects.into_iter().for_each(|effect| self.send(effect));
    }
}

/// [`Effects`], for an [`App`].
pub trait AppEffects {
    /// Gives the simulation the resource `Effects<T>`, and a system that tells it each frame's number.
    /// Only a program that plays none of these effects, such as a server, has to call this.
    fn effects<T: Clone + PartialEq + Send + 'static>(self) -> Self;

    /// Calls `play` with the local world, once for each effect of this type and in the order in which
    /// they were sent. A type can have several such functions.
    fn on_effect<T: Clone + PartialEq + Send + 'static>(
        self,
        play: impl FnMut(&T, &mut World) -> Result + 'static,
    ) -> Self;
}

/// The functions that play effects of one type.
struct Handlers<T>(Vec<Box<dyn FnMut(&T, &mut World) -> Result>>);

impl<T> Default for Handlers<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl AppEffects for App {
    fn effects<T: Clone + PartialEq + Send + 'static>(mut self) -> Self {
        if self.world_mut().has_resource::<Effects<T>>() {
            return self;
        }
        let (unplayed, sent, undone, frame, newest_frame, is_replay) = Default::default();
        self.left_out_resource(Effects::<T> {
            unplayed,
            sent,
            undone,
            frame,
            newest_frame,
            is_replay,
        })
        .configure(|handlers: Handlers<T>| handlers)
        .system(begin_effects::<T>.in_group(groups::Initialization).first())
        .on(Stage::BeforeLocalUpdate, play_effects::<T>)
    }

    fn on_effect<T: Clone + PartialEq + Send + 'static>(
        self,
        play: impl FnMut(&T, &mut World) -> Result + 'static,
    ) -> Self {
        self.effects::<T>().configure(|mut handlers: Handlers<T>| {
            handlers.0.push(Box::new(play));
            handlers
        })
    }
}

/// It is not left out, since it must run in replays too.
fn begin_effects<T: Clone + PartialEq + 'static>(time: Time, mut effects: ResMut<Effects<T>>) {
    effects.begin_frame(time.tick());
}

fn play_effects<T: Clone + PartialEq + 'static>(app: &mut RunningApp) -> Result {
    let window = app.rollback_window();
    let effects = app.world_mut().resource_mut::<Effects<T>>()?;
    effects.forget_final_frames(window);
    let unplayed = std::mem::take(&mut effects.unplayed);
    if unplayed.is_empty() {
        return Ok(());
    }
    app.with_state(|app, Handlers(handlers): &mut Handlers<T>| {
        app.in_local(|local| {
            for effect in &unplayed {
                handlers.iter_mut().try_for_each(|play| play(effect, local))?;
            }
            Ok(())
        })
    })
}
