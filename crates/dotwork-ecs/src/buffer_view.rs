//! Viewing the elements of a buffer as another plain type.

use std::any::type_name;

use bytemuck::Pod;

use crate::component::{Buffer, BufferElement};
use crate::error::Error;

impl<T: BufferElement> Buffer<T> {
    /// The same memory as elements of another type of the same size.
    ///
    /// # Errors
    /// If `U` has another size, or a stricter alignment.
    pub fn view_as<U: Pod>(&self) -> Result<&[U], Error>
    where
        T: Pod,
    {
        Self::check_view::<U>().map(|()| bytemuck::cast_slice(self))
    }

    /// Like [`view_as`](Self::view_as), for writing.
    ///
    /// # Errors
    /// As for `view_as`.
    pub fn view_as_mut<U: Pod>(&mut self) -> Result<&mut [U], Error>
    where
        T: Pod,
    {
        Self::check_view::<U>().map(|()| bytemuck::cast_slice_mut(self))
    }

    fn check_view<U>() -> Result<(), Error> {
        match size_of::<U>() == size_of::<T>() && align_of::<U>() <= align_of::<T>() {
            true => Ok(()),
            false => Err(Error::Reinterpret { from: type_name::<T>(), to: type_name::<U>() }),
        }
    }
}
