//! The players' inputs, as systems see them.

use std::ops::Index;

use ggrs::InputStatus;

/// A resource: each player's input for the frame being simulated, by player number.
///
/// It does not say which inputs are predictions. That differs between peers, and a correctly
/// predicted frame is never simulated again, so a system that depended on it would desynchronise
/// them.
///
/// A session sets it before each update. To play or test without one, insert it yourself:
///
/// ```
/// # use dotwork::{prelude::*, rollback::Inputs};
/// let mut world = World::new();
/// world.insert_left_out_resource(Inputs::from_iter([4_u8, 0]));
/// assert_eq!(world.resource::<Inputs<u8>>()?[0], 4);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inputs<I>(Vec<Player<I>>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Player<I> {
    input: I,
    is_connected: bool,
}

impl<I> Inputs<I> {
    pub(super) fn from_ggrs(inputs: Vec<(I, InputStatus)>) -> Self {
        let player =
            |(input, status)| Player { input, is_connected: status != InputStatus::Disconnected };
        Self(inputs.into_iter().map(player).collect())
    }

    /// Every player's input, in order. A player who has disconnected has the default input.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &I> {
        self.0.iter().map(|player| &player.input)
    }

    /// Whether the player exists and was still connected in this frame.
    pub fn is_connected(&self, player: usize) -> bool {
        self.0.get(player).is_some_and(|player| player.is_connected)
    }
}

impl<I> Index<usize> for Inputs<I> {
    type Output = I;

    #[track_caller]
    fn index(&self, player: usize) -> &I {
        let count = self.0.len();
        assert!(player < count, "there is no player {player}; the session has {count}, from 0");
        &self.0[player].input
    }
}

impl<I> FromIterator<I> for Inputs<I> {
    fn from_iter<T: IntoIterator<Item = I>>(inputs: T) -> Self {
        Self(inputs.into_iter().map(|input| Player { input, is_connected: true }).collect())
    }
}
