//! What the player did since the last frame.

use super::{Button, MouseButton};
use crate::math::Vec2;
use crate::scene::graphics::{Ray, View};

/// The keyboard and mouse in one frame, and the view that the player had. Every app has it as a
/// resource.
///
/// Places are in the view's pixels, from its top left corner. See the [module](super) for an example.
#[derive(Clone, Debug)]
pub struct Input {
    held: Vec<Button>,
    pressed: Vec<Button>,
    released: Vec<Button>,
    clicks: Vec<(MouseButton, Vec2)>,
    cursor: Option<Vec2>,
    motion: Vec2,
    drags: Vec<(Button, Vec2)>,
    wheel: Vec2,
    view: View,
}

/// One press of a mouse button, at the place where the cursor was at that moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Click {
    /// The place in the view.
    pub pixel: Vec2,
    /// The ray from the camera through that place.
    pub ray: Ray,
}

/// Reading, for systems.
impl Input {
    /// Whether a key or mouse button is down.
    pub fn held(&self, button: impl Into<Button>) -> bool {
        self.held.contains(&button.into())
    }

    /// Whether it went down since the last frame, even if it is up again.
    pub fn just_pressed(&self, button: impl Into<Button>) -> bool {
        self.pressed.contains(&button.into())
    }

    /// Whether it went up since the last frame, even if it is down again.
    pub fn just_released(&self, button: impl Into<Button>) -> bool {
        self.released.contains(&button.into())
    }

    /// -1 while `negative` is held, 1 while `positive` is, and 0 for both or neither. A tap that
    /// is shorter than a frame counts as held for that frame.
    pub fn axis(&self, negative: impl Into<Button>, positive: impl Into<Button>) -> f32 {
        let weight = |button: Button| f32::from(self.held(button) || self.just_pressed(button));
        weight(positive.into()) - weight(negative.into())
    }

    /// Each press of `button` since the last frame, in order. A slow frame may have several.
    pub fn clicks(&self, button: MouseButton) -> impl Iterator<Item = Click> + '_ {
        let presses = self.clicks.iter().filter(move |(pressed, _)| *pressed == button);
        presses.map(|&(_, pixel)| Click { pixel, ray: self.view.ray(pixel) })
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
        self.motion
    }

    /// The part of [`motion`](Self::motion) that was made while `button` was down.
    pub fn drag(&self, button: impl Into<Button>) -> Vec2 {
        let button = button.into();
        let drag = self.drags.iter().find(|(held, _)| *held == button);
        drag.map_or(Vec2::ZERO, |&(_, pixels)| pixels)
    }

    /// The notches that the wheel turned since the last frame. Y is positive away from the player,
    /// and X to the left. A touchpad gives fractions.
    pub fn wheel(&self) -> Vec2 {
        self.wheel
    }

    /// The camera and the size of the picture, as they were when this frame began.
    pub fn view(&self) -> &View {
        &self.view
    }
}

/// Supplying, for the window and for tests. The next frame sees what these calls do.
impl Input {
    /// No input, and this view. An app makes its own; this is for a world that has no app.
    pub fn new(view: View) -> Self {
        let (held, pressed, released, clicks, cursor, motion, drags, wheel) = Default::default();
        Self { held, pressed, released, clicks, cursor, motion, drags, wheel, view }
    }

    /// Puts a key or mouse button down, unless it is.
    pub fn press(&mut self, button: impl Into<Button>) {
        let button = button.into();
        if include(&mut self.held, button) {
            include(&mut self.pressed, button);
            if let (Button::Mouse(button), Some(pixel)) = (button, self.cursor) {
                self.clicks.push((button, pixel));
            }
        }
    }

    /// Lets it up, if it is down.
    pub fn release(&mut self, button: impl Into<Button>) {
        let button = button.into();
        if let Some(index) = self.held.iter().position(|&held| held == button) {
            self.held.remove(index);
            include(&mut self.released, button);
        }
    }

    /// Lets everything up, as when the window loses the focus.
    pub fn release_all(&mut self) {
        for button in self.held.drain(..) {
            include(&mut self.released, button);
        }
    }

    /// Moves the cursor to `pixel`, and presses and releases `button` there. It adds no motion.
    pub fn click(&mut self, button: MouseButton, pixel: Vec2) {
        self.set_cursor(Some(pixel));
        self.press(button);
        self.release(button);
    }

    /// Puts the cursor somewhere, or out of the window. It adds no motion.
    pub fn set_cursor(&mut self, pixel: Option<Vec2>) {
        self.cursor = pixel.filter(|pixel| pixel.is_finite());
    }

    /// Adds to the mouse's motion. The cursor stays where it is.
    pub fn add_motion(&mut self, pixels: Vec2) {
        if !pixels.is_finite() {
            return;
        }
        self.motion += pixels;
        for &button in &self.held {
            match self.drags.iter_mut().find(|(held, _)| *held == button) {
                Some((_, drag)) => *drag += pixels,
                None => self.drags.push((button, pixels)),
            }
        }
    }

    /// Turns the wheel.
    pub fn scroll(&mut self, notches: Vec2) {
        if notches.is_finite() {
            self.wheel += notches;
        }
    }

    /// Replaces the view. An app does this before each frame.
    pub fn set_view(&mut self, view: View) {
        self.view = view;
    }

    /// Forgets what lasts for one frame. An app does this after each.
    pub fn end_frame(&mut self) {
        self.pressed.clear();
        self.released.clear();
        self.clicks.clear();
        self.drags.clear();
        (self.motion, self.wheel) = (Vec2::ZERO, Vec2::ZERO);
    }
}

/// Says whether the button is new to the set.
fn include(set: &mut Vec<Button>, button: Button) -> bool {
    let is_new = !set.contains(&button);
    if is_new {
        set.push(button);
    }
    is_new
}
