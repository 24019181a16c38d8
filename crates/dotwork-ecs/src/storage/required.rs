//! Finding the required components that an entity lacks, and making their defaults.

use std::mem;
use std::ops::Range;

use super::Storage;
use super::archetype::ArchetypeId;
use super::chunk::ChunkId;
use super::drop_queue::ValueList;
use crate::component::{Info, Required, required_by};
use crate::error::Error;

impl Storage {
    /// The archetype that an entity of `from` has after it is given `types`, and the types of that
    /// which need a default because the new ones require them.
    pub fn widened_with_required(
        &mut self,
        from: ArchetypeId,
        types: impl Iterator<Item = &'static Info> + Clone,
    ) -> Result<(ArchetypeId, Vec<Required>), Error> {
        let lacks = |info: &Info| !self.archetype(from).has(info);
        let mut missing = required_by(types.clone().filter(|info| lacks(info)));
        missing.retain(|it| lacks(it.info) && types.clone().all(|given| given != it.info));
        let to = self.widened(from, types.chain(missing.iter().map(|it| it.info)))?;
        Ok((to, missing))
    }

    /// Makes a default of each type, and passes them to `take`, which must move them out.
    #[inline(never)]
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn with_defaults<R>(
        &mut self,
        required: &[Required],
        take: impl FnOnce(&mut Self, &[(&'static Info, *mut u8)]) -> R,
    ) -> R {
        let mut values: Box<ValueList> = mem::take(&mut self.spare_values).unwrap_or_default();
        for required in required {
            // SAFETY: `push` passes room for one value of the type, which `write_defaults` fills.
            unsafe { values.push(required.info, |to| required.write_defaults(to, 1)) };
        }
        let result = values.hand_over(|values| take(self, values));
        self.spare_values = Some(values);
        result
    }

    /// Writes defaults into rows past the end of a chunk. If one panics, those before it leak, and
    /// the chunk is released if it is empty.
    ///
    /// # Safety
    /// The chunk must have memory for the rows, and a column with a value per entity for each type.
    #[inline(never)]
    #[expect(unsafe_code, reason = "writes values into raw columns")]
    pub(super) unsafe fn write_defaults(
        &mut self,
        id: ChunkId,
        rows: Range<usize>,
        required: &[Required],
    ) {
        struct ReleaseIfEmpty<'a>(&'a mut Storage, ChunkId);
        impl Drop for ReleaseIfEmpty<'_> {
            fn drop(&mut self) {
                if self.0.chunk(self.1).len() == 0 {
                    self.0.release(self.1);
                }
            }
        }
        let after_panic = ReleaseIfEmpty(self, id);
        for required in required {
            let column = after_panic.0.chunk(id).column(required.info);
            // SAFETY: the column is of this type, and the caller guarantees memory for the rows.
            unsafe {
                column.expect("the chunk has the type").write_defaults(rows.clone(), required)
            };
        }
        mem::forget(after_panic);
    }
}
