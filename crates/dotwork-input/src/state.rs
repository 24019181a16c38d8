//! What the player did since the last frame.

use std::sync::LazyLock;

use dotwork_ecs::TickEvents;
use dotwork_graphics::{Camera, Ray, View};
use dotwork_math::{Affine3, UVec2, Vec2};

use crate::button::{Button, MouseButton};
use crate::events::{Click, InputEvents};

/// A view that is the same on every machine: the default camera at the origin.
pub(crate) static NEUTRAL_VIEW: LazyLock<View> =
    LazyLock::new(|| View::new(Camera::default(), Affine3::IDENTITY, UVec2::new(1280, 720)));

/// The keyboard and mouse in one frame, and the view that the player had. Both worlds of an app
/// have it as a resource.
///
/// In a system or group that has a rate, such as `FixedStep`, read "tick" for "frame": each press,
/// release, click and motion is shown to exactly one tick, however many ticks a frame has.
///
/// Positions are in the view's pixels, from its top left corner. See the [module](crate) for an
/// example.
#[derive(Clone, Debug)]
pub struct Input {
    held: Vec<Button>,
    cursor: Option<Vec2>,
    view: View,
    frame: InputEvents,
    /// The events of each tick that is running. Fixed-rate groups can nest, and the innermost is
    /// last.
    ticks: Vec<InputEvents>,
    /// The events that a rollback session has yet to turn into a player's input. It is `None` until
    /// the session first calls `begin_asking`.
    unsent: Option<InputEvents>,
    /// The events that the local world has yet to see, if there is such a world.
    unseen_locally: Option<InputEvents>,
    /// Whether events are hidden from systems, as in a replay. Fixed-rate groups still collect
    /// them.
    is_muted: bool,
    /// Whether the current frame belongs to a rollback session, and so is run by peers too.
    is_shared_frame: bool,
    /// Whether the system that last borrowed this resource is marked `left_out()`.
    is_reader_left_out: bool,
}

/// Methods with which systems read the input.
impl Input {
    /// Whether a key or mouse button is down.
    pub fn held(&self, button: impl Into<Button>) -> bool {
        self.held.contains(&button.into())
    }

    /// Whether it went down since the last frame, even if it is up again.
    pub fn just_pressed(&self, button: impl Into<Button>) -> bool {
        self.visible_events().has_press(button.into())
    }

    /// Whether it went up since the last frame, even if it is down again.
    pub fn just_released(&self, button: impl Into<Button>) -> bool {
        self.visible_events().has_release(button.into())
    }

    /// -1 while `negative` is held, 1 while `positive` is, and 0 for both or neither. A tap that
    /// is shorter than a frame counts as held for that frame.
    pub fn axis(&self, negative: impl Into<Button>, positive: impl Into<Button>) -> f32 {
        let weight = |button: Button| f32::from(self.held(button) || self.just_pressed(button));
        weight(positive.into()) - weight(negative.into())
    }

    /// Each press of `button` since the last frame, in order. A slow frame may have several.
    pub fn clicks(&self, button: MouseButton) -> impl Iterator<Item = Click> + '_ {
        self.visible_events().clicks(button, &self.view)
    }

    /// Where the cursor is, unless it has left the window. A drag can take it outside the view.
    pub fn cursor(&self) -> Option<Vec2> {
        self.cursor
    }

    /// The ray from the camera through the cursor.
    pub fn cursor_ray(&self) -> Option<Ray> {
        self.cursor.map(|pixel| self.view.ray(pixel))
    }

    /// How far the mouse moved since the last frame: right, and down.
    pub fn motion(&self) -> Vec2 {
        self.visible_events().motion
    }

    /// The part of [`motion`](Self::motion) that was made while `button` was down.
    pub fn drag(&self, button: impl Into<Button>) -> Vec2 {
        self.visible_events().drag(button.into())
    }

    /// The notches that the wheel turned since the last frame. Y is positive away from the player,
    /// and X to the left. A touchpad gives fractions.
    pub fn wheel(&self) -> Vec2 {
        self.visible_events().wheel
    }

    /// The camera and the size of the picture, as they were when this frame began.
    ///
    /// They differ between peers, so in a rollback session the simulation's systems get the default
    /// camera at the origin and 1280 by 720 pixels instead. Local and left-out systems get the real view.
    pub fn view(&self) -> &View {
        if self.is_shared_frame && !self.is_reader_left_out { &NEUTRAL_VIEW } else { &self.view }
    }

    fn visible_events(&self) -> &InputEvents {
        static NONE: InputEvents = InputEvents::NONE;
        if self.is_muted { &NONE } else { self.current() }
    }

    fn current(&self) -> &InputEvents {
        self.ticks.last().unwrap_or(&self.frame)
    }
}

/// Methods with which the window and tests supply input. The next frame sees what they do.
impl Input {
    /// An input with this view and nothing pressed. An app makes its own; this is for a world that
    /// has no app.
    pub fn new(view: View) -> Self {
        Self::register();
        Self {
            held: Vec::new(),
            cursor: None,
            view,
            frame: InputEvents::NONE,
            ticks: Vec::new(),
            unsent: None,
            unseen_locally: None,
            is_muted: false,
            is_shared_frame: false,
            is_reader_left_out: false,
        }
    }

    /// Presses a key or mouse button. It does nothing if that is held already.
    pub fn press(&mut self, button: impl Into<Button>) {
        let button = button.into();
        if !self.held.contains(&button) {
            self.held.push(button);
            self.record(|events, _, cursor| events.press(button, cursor));
        }
    }

    /// Releases a key or mouse button. It does nothing if that is not held.
    pub fn release(&mut self, button: impl Into<Button>) {
        let button = button.into();
        if let Some(index) = self.held.iter().position(|&held| held == button) {
            self.held.remove(index);
            self.record(|events, _, _| events.release(button));
        }
    }

    /// Releases all keys and buttons, as when the window loses the focus.
    pub fn release_all(&mut self) {
        self.record(|events, held, _| held.iter().for_each(|&button| events.release(button)));
        self.held.clear();
    }

    /// Moves the cursor to `pixel`, and presses and releases `button` there. It adds no motion.
    pub fn click(&mut self, button: MouseButton, pixel: Vec2) {
        self.set_cursor(Some(pixel));
        self.press(button);
        self.release(button);
    }

    /// Sets the cursor's position, or with `None` takes it out of the window. It adds no motion.
    pub fn set_cursor(&mut self, pixel: Option<Vec2>) {
        self.cursor = pixel.filter(|pixel| pixel.is_finite());
    }

    /// Adds to the mouse's motion. The cursor stays where it is.
    pub fn add_motion(&mut self, pixels: Vec2) {
        if pixels.is_finite() {
            self.record(|events, held, _| events.add_motion(pixels, held));
        }
    }

    /// Turns the wheel.
    pub fn scroll(&mut self, notches: Vec2) {
        if notches.is_finite() {
            self.record(|events, _, _| events.wheel += notches);
        }
    }

    /// Replaces the view. An app does this before each frame.
    pub fn set_view(&mut self, view: View) {
        self.view = view;
    }

    /// Clears the frame's presses, releases and motion. An app calls this after each frame.
    pub fn end_frame(&mut self) {
        self.frame = InputEvents::NONE;
        // A panic may have cut a tick or a replay short.
        self.ticks.clear();
        (self.is_muted, self.is_shared_frame) = (false, false);
    }

    /// Gives the local world's input all that has happened since the last call.
    pub(crate) fn pass_to_local(&mut self, local: &mut Self) {
        let unseen = self.unseen_locally.replace(InputEvents::NONE);
        local.end_frame();
        local.frame = unseen.unwrap_or_else(|| self.frame.clone());
        local.held.clone_from(&self.held);
        (local.cursor, local.view) = (self.cursor, self.view);
    }

    pub(crate) fn set_reader_is_left_out(&mut self, is_left_out: bool) {
        self.is_reader_left_out = is_left_out;
    }

    /// Adds an event to every queue. `add` is also given the held buttons and the cursor.
    fn record(&mut self, add: impl Fn(&mut InputEvents, &[Button], Option<Vec2>)) {
        let queued = self.unsent.iter_mut().chain(&mut self.unseen_locally);
        let all = [&mut self.frame].into_iter().chain(&mut self.ticks).chain(queued);
        all.for_each(|events| add(events, &self.held, self.cursor));
    }
}

impl TickEvents for Input {
    type Unread = InputEvents;

    fn collect(&self, unread: &mut InputEvents) {
        unread.append(self.current(), &self.view);
    }

    fn begin_tick(&mut self, unread: &mut InputEvents) {
        self.ticks.push(unread.take_for_tick());
    }

    fn end_tick(&mut self) {
        self.ticks.pop();
    }
}

/// Methods for a rollback session, which samples the players' input and runs frames at different
/// times.
impl Input {
    /// Makes the reading methods report the events since the last call of this method, until
    /// `end_tick`. A session calls it before it asks the game for a player's input.
    pub fn begin_asking(&mut self) {
        let unsent = self.unsent.get_or_insert_with(|| self.frame.clone());
        self.ticks.push(unsent.take_for_tick());
    }

    /// Forgets the events that were kept for the next [`begin_asking`](Self::begin_asking).
    pub fn stop_asking(&mut self) {
        self.unsent = None;
    }

    /// Sets whether the current frame is run by peers too. During such a frame, the simulation's
    /// systems do not see the real [`view`](Self::view).
    pub fn set_shared_frame(&mut self, is_shared: bool) {
        self.is_shared_frame = is_shared;
    }

    /// This frame's events, in the form in which fixed-rate groups collect them.
    pub fn frame_events(&self) -> InputEvents {
        let mut events = InputEvents::NONE;
        self.collect(&mut events);
        events
    }

    /// A copy for running an earlier frame again. Fixed-rate groups collect that frame's `events`,
    /// so they end up with the same unread events as before the rollback. Systems see none of them:
    /// a system that runs in a replay is part of the simulation, and a sync test must catch it if
    /// it reads local input.
    pub fn for_replay(&self, events: InputEvents) -> Self {
        Self { frame: events, is_muted: true, ..self.clone() }
    }
}
