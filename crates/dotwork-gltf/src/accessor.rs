//! Reading the elements of accessors, in any order.

use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::View;

use crate::model::{Model, invalid};

/// Items of one size in a buffer.
#[derive(Clone, Copy)]
struct Items<'a> {
    bytes: &'a [u8],
    stride: usize,
    size: usize,
}

impl<'a> Items<'a> {
    fn get(self, index: usize) -> &'a [u8] {
        &self.bytes[index * self.stride..][..self.size]
    }
}

/// An accessor that was found to lie within its buffers.
pub(crate) struct Elements<'a> {
    pub(crate) count: usize,
    data_type: DataType,
    /// Without these, the elements are zeros.
    base: Option<Items<'a>>,
    /// The rising indices of the elements that are replaced, and their values.
    sparse: Option<(Vec<u32>, Items<'a>)>,
    zeros: &'static [u8],
}

impl Elements<'_> {
    fn bytes(&self, index: usize) -> &[u8] {
        let replaced = self.sparse.as_ref().and_then(|(indices, values)| {
            Some(values.get(indices.binary_search(&(index as u32)).ok()?))
        });
        replaced.or_else(|| Some(self.base?.get(index))).unwrap_or(self.zeros)
    }

    /// An element that is one unsigned integer.
    pub(crate) fn integer(&self, index: usize) -> u32 {
        unsigned(self.bytes(index))
    }

    /// An element's numbers, with integers scaled to at most 1. Those that it lacks are 1.
    pub(crate) fn floats<const N: usize>(&self, index: usize) -> [f32; N] {
        let mut floats = [1.0; N];
        let numbers = self.bytes(index).chunks(self.data_type.size()).map(unsigned);
        for (float, number) in floats.iter_mut().zip(numbers) {
            *float = match self.data_type {
                DataType::U8 => number as f32 * f32::from(u8::MAX).recip(),
                DataType::U16 => number as f32 * f32::from(u16::MAX).recip(),
                _ => f32::from_bits(number),
            };
        }
        floats
    }
}

fn unsigned(little_endian: &[u8]) -> u32 {
    little_endian.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte))
}

impl<'a> Model<'a, '_> {
    /// The bytes of a view, if they lie within its buffer.
    pub(crate) fn view_bytes(&self, view: &View<'_>) -> Option<&'a [u8]> {
        let buffer = self.buffers[view.buffer().index()].get(..view.buffer().length())?;
        buffer.get(view.offset()..)?.get(..view.length())
    }

    /// The elements of an accessor, which must have one of these types. No type is over 16 bytes.
    pub(crate) fn elements(
        &mut self,
        accessor: &gltf::Accessor<'_>,
        dimensions: &[Dimensions],
        types: &[DataType],
    ) -> Option<Elements<'a>> {
        let elements = self.find_elements(accessor, dimensions, types).map_err(|fault| {
            self.error::<()>(invalid(format!("accessor {} {fault}", accessor.index())))
        });
        let elements = elements.ok()?;
        // An accessor with no view can claim any number of zeros, and sparse indices are decoded each
        // time that they are used. So both count against the budget.
        let zeros = if elements.base.is_none() { elements.count } else { 0 };
        let replaced = elements.sparse.as_ref().map_or(0, |(indices, _)| indices.len());
        self.spend((zeros as u64).saturating_add(replaced as u64).saturating_mul(4))?;
        Some(elements)
    }

    fn find_elements(
        &self,
        accessor: &gltf::Accessor<'_>,
        dimensions: &[Dimensions],
        types: &[DataType],
    ) -> Result<Elements<'a>, &'static str> {
        let (count, size, data_type) = (accessor.count(), accessor.size(), accessor.data_type());
        if !dimensions.contains(&accessor.dimensions()) || !types.contains(&data_type) {
            return Err("has the wrong type for its use");
        } else if count == 0 {
            return Err("is empty");
        }
        let base = accessor.view().map(|view| {
            self.items(&view, accessor.offset(), count, size).ok_or("does not fit its buffer")
        });
        let base = base.transpose()?;
        let sparse = accessor.sparse().map(|sparse| {
            let (indices, values, replaced) = (sparse.indices(), sparse.values(), sparse.count());
            let index_size = indices.index_type().size();
            let (indices, values) = self
                .items(&indices.view(), indices.offset(), replaced, index_size)
                .zip(self.items(&values.view(), values.offset(), replaced, size))
                .ok_or("has a sparse part that does not fit its buffer")?;
            let indices: Vec<_> = (0..replaced).map(|at| unsigned(indices.get(at))).collect();
            let all = indices.iter().map(|&index| index as usize).chain([count]);
            match all.is_sorted_by(|earlier, later| earlier < later) {
                true => Ok((indices, values)),
                false => Err("has sparse indices that are out of order or beyond its count"),
            }
        });
        Ok(Elements {
            count,
            data_type,
            base,
            sparse: sparse.transpose()?,
            zeros: &[0; 16][..size],
        })
    }

    /// `count` items of `size` bytes, the first at `offset`, if they lie within a view.
    fn items(
        &self,
        view: &View<'_>,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Option<Items<'a>> {
        let stride = Some(view.stride().unwrap_or(size)).filter(|&stride| stride >= size)?;
        let length = count.checked_sub(1)?.checked_mul(stride)?.checked_add(size)?;
        Some(Items { bytes: self.view_bytes(view)?.get(offset..)?.get(..length)?, stride, size })
    }
}
