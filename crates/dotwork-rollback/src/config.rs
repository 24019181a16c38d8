//! The type parameters of a session: the player's input and the peer's address.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use dotwork_ecs::{Failure, Result};

/// What one player does in one frame: an integer, say, or a struct that derives serde's traits.
///
/// The default must mean doing nothing. All values must serialise to the same length, so it holds
/// no `Option`.
pub trait PlayerInput:
    Copy + PartialEq + Default + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

impl<T> PlayerInput for T where
    T: Copy + PartialEq + Default + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

/// How a [`Transport`](super::Transport) names a peer.
pub trait Address: Clone + Eq + Hash + Debug + Send + Sync + 'static {}

impl<T: Clone + Eq + Hash + Debug + Send + Sync + 'static> Address for T {}

pub(super) struct Config<I, A>(PhantomData<(I, A)>);

impl<I: PlayerInput, A: Address> ggrs::Config for Config<I, A> {
    type Input = I;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// States stay in the snapshot ring. GGRS gets only their hashes.
    type State = ();
    type Address = A;
}

/// The bytes that an input takes in a message.
pub(super) fn input_bytes(input: &impl PlayerInput) -> Result<usize> {
    let refuse = |error| Failure::new(format_args!("a player's input cannot be sent: {error}"));
    Ok(bincode::serialized_size(input).map_err(refuse)? as usize)
}
