//! The types that GGRS is generic over.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::net::SocketAddr;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// What one player does in one frame: an integer, say, or a struct that derives serde's traits.
///
/// The default must mean doing nothing, and all values must serialise to the same length.
pub trait Input:
    Copy + PartialEq + Default + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

impl<T> Input for T where
    T: Copy + PartialEq + Default + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

/// How a transport names a peer. For UDP it is a [`SocketAddr`].
pub trait Address: Clone + Eq + Hash + Debug + Send + Sync + 'static {}

impl<T: Clone + Eq + Hash + Debug + Send + Sync + 'static> Address for T {}

/// The [`ggrs::Config`] of a [`Session`](super::Session). It predicts that an input repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config<I, A = SocketAddr>(PhantomData<(I, A)>);

impl<I: Input, A: Address> ggrs::Config for Config<I, A> {
    type Input = I;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// States stay in the snapshot ring. GGRS gets only their hashes.
    type State = ();
    type Address = A;
}
