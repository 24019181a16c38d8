//! What the orbit and the fly camera have in common.

use dotwork_input::{Input, Key};
use dotwork_math::Vec2;

/// A drag from the top of the view to its bottom turns a camera by this many degrees.
pub(crate) const DEGREES_PER_VIEW: f32 = 180.0;
/// The limit on pitch, in degrees. Looking straight up or down would leave the yaw undefined.
pub(crate) const MAX_PITCH: f32 = 89.0;

/// A marker resource in a simulation that is shared with peers. Its cameras are part of the shared
/// state, so they ignore the input: one player's steering would desynchronise the peers.
pub(crate) struct SteeringOff;

/// Converts a motion from pixels to heights of the view, which do not depend on pixel density.
pub(crate) fn in_view_heights(pixels: Vec2, input: &Input) -> Vec2 {
    pixels / input.view().size.y.max(1) as f32
}

pub(crate) fn is_shift_held(input: &Input) -> bool {
    input.held(Key::ShiftLeft) || input.held(Key::ShiftRight)
}
