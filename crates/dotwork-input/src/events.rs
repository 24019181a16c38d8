//! What happened to the keyboard and mouse over some stretch of time.

use dotwork_describe::Describe;
use dotwork_graphics::{Ray, View};
use dotwork_math::{Vec2, Vec3};

use crate::button::{Button, MouseButton};

/// A batch of presses, releases and motion, such as those that a fixed-rate group has yet to see.
/// Systems read them through [`Input`](super::Input).
#[derive(Describe, Clone, Debug, Default, PartialEq)]
pub struct InputEvents {
    /// How often each button was pressed. Buttons that were not pressed are not listed.
    presses: Vec<(Button, u32)>,
    releases: Vec<(Button, u32)>,
    clicks: Vec<StoredClick>,
    drags: Vec<(Button, Vec2)>,
    pub(super) motion: Vec2,
    pub(super) wheel: Vec2,
}

/// One press of a mouse button, with the cursor's position at that moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Click {
    /// The position in the view, in pixels.
    pub pixel: Vec2,
    /// The ray from the camera through that pixel.
    pub ray: Ray,
}

#[derive(Describe, Clone, Copy, Debug, PartialEq)]
struct StoredClick {
    button: MouseButton,
    pixel: Vec2,
    /// The ray's origin and direction. It is stored once the click is kept beyond its frame, since
    /// the view may then change.
    ray: Option<[Vec3; 2]>,
}

impl StoredClick {
    fn ray(&self, view: &View) -> Ray {
        self.ray
            .map_or_else(|| view.ray(self.pixel), |[origin, direction]| Ray { origin, direction })
    }
}

impl InputEvents {
    /// No events.
    pub const NONE: Self = Self {
        presses: Vec::new(),
        releases: Vec::new(),
        clicks: Vec::new(),
        drags: Vec::new(),
        motion: Vec2::ZERO,
        wheel: Vec2::ZERO,
    };

    pub(super) fn has_press(&self, button: Button) -> bool {
        find(&self.presses, button).is_some()
    }

    pub(super) fn has_release(&self, button: Button) -> bool {
        find(&self.releases, button).is_some()
    }

    pub(super) fn drag(&self, button: Button) -> Vec2 {
        find(&self.drags, button).unwrap_or(Vec2::ZERO)
    }

    pub(super) fn clicks(&self, button: MouseButton, view: &View) -> impl Iterator<Item = Click> {
        let clicks = self.clicks.iter().filter(move |click| click.button == button);
        clicks.map(|click| Click { pixel: click.pixel, ray: click.ray(view) })
    }

    pub(super) fn press(&mut self, button: Button, cursor: Option<Vec2>) {
        count(&mut self.presses, button, 1);
        if let (Button::Mouse(button), Some(pixel)) = (button, cursor) {
            self.clicks.push(StoredClick { button, pixel, ray: None });
        }
    }

    pub(super) fn release(&mut self, button: Button) {
        count(&mut self.releases, button, 1);
    }

    pub(super) fn add_motion(&mut self, pixels: Vec2, held: &[Button]) {
        self.motion += pixels;
        held.iter().for_each(|&button| *entry(&mut self.drags, button) += pixels);
    }

    /// Adds events that came later, in a frame with this view.
    pub(super) fn append(&mut self, later: &Self, view: &View) {
        later.presses.iter().for_each(|&(button, times)| count(&mut self.presses, button, times));
        later.releases.iter().for_each(|&(button, times)| count(&mut self.releases, button, times));
        for &(button, pixels) in &later.drags {
            *entry(&mut self.drags, button) += pixels;
        }
        self.clicks.extend(later.clicks.iter().map(|click| {
            let Ray { origin, direction } = click.ray(view);
            StoredClick { ray: Some([origin, direction]), ..*click }
        }));
        self.motion += later.motion;
        self.wheel += later.wheel;
    }

    /// Takes the events for one tick. `just_pressed` cannot report two presses, so a button's
    /// second press or release stays here for the next tick.
    pub(super) fn take_for_tick(&mut self) -> Self {
        let mut tick = std::mem::take(self);
        self.presses = split_off_repeats(&mut tick.presses);
        self.releases = split_off_repeats(&mut tick.releases);
        tick
    }
}

fn find<T: Copy>(table: &[(Button, T)], button: Button) -> Option<T> {
    table.iter().find(|entry| entry.0 == button).map(|entry| entry.1)
}

fn entry<T: Default>(table: &mut Vec<(Button, T)>, button: Button) -> &mut T {
    let index = table.iter().position(|entry| entry.0 == button).unwrap_or_else(|| {
        table.push((button, T::default()));
        table.len() - 1
    });
    &mut table[index].1
}

fn count(counts: &mut Vec<(Button, u32)>, button: Button, times: u32) {
    let count = entry(counts, button);
    *count = count.saturating_add(times);
}

/// Reduces each count to 1, and returns the excess.
fn split_off_repeats(counts: &mut [(Button, u32)]) -> Vec<(Button, u32)> {
    let repeated = counts.iter_mut().filter(|(_, count)| *count > 1);
    repeated.map(|(button, count)| (*button, std::mem::replace(count, 1) - 1)).collect()
}
