//! The checks that make an accessor safe to hand to the gltf crate's readers.

use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::View;

use super::{Model, invalid};

impl Model<'_> {
    /// The bytes of a view, if they lie within its buffer.
    pub(super) fn view_bytes(&self, view: &View<'_>) -> Option<&[u8]> {
        self.buffers[view.buffer().index()].get(view.offset()..)?.get(..view.length())
    }

    /// Checks that an accessor has one of these types and lies within its buffer.
    pub(super) fn check_accessor(
        &mut self,
        accessor: &gltf::Accessor<'_>,
        dimensions: &[Dimensions],
        types: &[DataType],
    ) -> Option<()> {
        let (index, count, size) = (accessor.index(), accessor.count(), accessor.size());
        let fault = if !dimensions.contains(&accessor.dimensions())
            || !types.contains(&accessor.data_type())
        {
            "has the wrong type for its use"
        } else if count == 0 {
            "is empty"
        } else if accessor.view().is_some_and(|v| !self.holds(&v, accessor.offset(), count, size)) {
            "does not fit its buffer"
        } else if !self.sparse_part_fits(accessor) {
            "has a sparse part that does not fit its buffer"
        } else if !self.sparse_indices_rise(accessor) {
            "has sparse indices that are out of order or beyond its count"
        } else {
            let decoded_size = 4 * accessor.dimensions().multiplicity() as u64;
            return self.spend((count as u64).saturating_mul(decoded_size));
        };
        self.error(invalid(format!("accessor {index} {fault}")))
    }

    fn sparse_part_fits(&self, accessor: &gltf::Accessor<'_>) -> bool {
        let json = &self.gltf.as_json().accessors[accessor.index()];
        let (Some(sparse), Some(json)) = (accessor.sparse(), &json.sparse) else { return true };
        let index_type = json.indices.component_type.unwrap().0;
        let (indices, values, count) = (sparse.indices(), sparse.values(), sparse.count());
        matches!(index_type, DataType::U8 | DataType::U16 | DataType::U32)
            && self.holds(&indices.view(), indices.offset(), count, index_type.size())
            && self.holds(&values.view(), values.offset(), count, accessor.size())
    }

    /// The crate's reader passes over such an index, and all that follow it, in silence. The sparse
    /// part must fit.
    fn sparse_indices_rise(&self, accessor: &gltf::Accessor<'_>) -> bool {
        let Some(sparse) = accessor.sparse() else { return true };
        let (indices, view) = (sparse.indices(), sparse.indices().view());
        let size = indices.index_type().size();
        let bytes = self.view_bytes(&view).map_or(&[][..], |bytes| &bytes[indices.offset()..]);
        let number = |item: &[u8]| item[..size].iter().rfold(0, |n, &b| n << 8 | usize::from(b));
        let numbers = bytes.chunks(view.stride().unwrap_or(size)).take(sparse.count()).map(number);
        numbers.chain([accessor.count()]).is_sorted_by(|earlier, later| earlier < later)
    }

    /// Whether `count` items of `size` bytes, the first at `offset`, lie within a view.
    fn holds(&self, view: &View<'_>, offset: usize, count: usize, size: usize) -> bool {
        let stride = view.stride().unwrap_or(size);
        let end =
            || count.checked_sub(1)?.checked_mul(stride)?.checked_add(offset)?.checked_add(size);
        let within = |bytes: &[u8]| end().is_some_and(|end| end <= bytes.len());
        stride >= size && self.view_bytes(view).is_some_and(within)
    }
}
