//! What the orbit and the fly camera have in common.

use dotwork_input::{Input, Key};
use dotwork_math::Vec2;

/// A drag from the top of the view to its bottom turns a camera by this many degrees.
pub(crate) const DEGREES_PER_VIEW: f32 = 180.0;
/// Looking straight up or down, a camera would have no left and right.
pub(crate) const STEEPEST_PITCH: f32 = 89.0;

/// A resource of a simulation that is shared with peers. Its cameras are part of its state, so they
/// ignore the input: one player's steering would make the peers differ.
pub(crate) struct SteeringOff;

/// A motion in heights of the view, which is the same at any pixel density.
pub(crate) fn in_views(pixels: Vec2, input: &Input) -> Vec2 {
    pixels / input.view().size.y.max(1) as f32
}

pub(crate) fn is_shift_held(input: &Input) -> bool {
    input.held(Key::ShiftLeft) || input.held(Key::ShiftRight)
}
