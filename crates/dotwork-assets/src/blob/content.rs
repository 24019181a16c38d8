//! The trait of the types that blobs hold.

use dotwork_describe::Describe;
use rkyv::api::high::{HighSerializer, HighValidator};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::BoxedError;
use rkyv::ser::allocator::ArenaHandle;

use super::bounded::Bounded;
use super::layout::{Layout, Records};

/// A type that a [`Blob`](crate::Blob) can hold. Put [`#[blob]`](macro@crate::blob) on it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in a blob",
    note = "put `#[blob]` on it"
)]
pub trait BlobContent:
    Describe
    + rkyv::Archive<Archived: for<'a> CheckBytes<HighValidator<'a, BoxedError>> + Sync>
    + for<'a> rkyv::Serialize<HighSerializer<Bounded, ArenaHandle<'a>, BoxedError>>
{
    /// Says how the type is laid out.
    #[doc(hidden)]
    fn root_layout(_records: &mut Records) -> Layout {
        Layout::Foreign(Self::stable_name().into(), Vec::new())
    }

    /// The value that a blob holds, unless it cannot be copied out.
    #[doc(hidden)]
    fn copy_out(_stored: &Self::Archived) -> Option<Self> {
        None
    }
}
