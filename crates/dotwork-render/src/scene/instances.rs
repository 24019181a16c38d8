//! The layout of a chunk's instance data, as `shaders/instance.wgsl` reads it.
//!
//! The data of one chunk is called a *block*, and is a run of 16-byte *cells*. Offsets count cells
//! from the start of the block, and 0 means "none".
//!
//! | Cells | Contents |
//! |---|---|
//! | 1 | The offsets of the columns for `color`, `metallic`, `roughness` and `emission` |
//! | 1 | The length and offset of the table, whether the chunk receives shadows, and the offset of the tints |
//! | 3 per row | The world matrix |
//! | 1 per row, for each overridden property | The property's value, or all bits set to keep the material's |
//! | 1 per row, or none | The tint |
//! | 1 per overridden custom property | The table: the property's number, and its column's offset |

use dotwork_graphics::{OverrideColumn, Tint};
use dotwork_transform::LocalToWorld;

use crate::assets::BUILT_IN_PROPERTIES;

pub type Cell = [u32; 4];

const HEADER: usize = 2;

/// Lays out a block from the matrices, the overrides with their properties' numbers, and any tints.
#[inline(always)]
pub fn pack(
    block: &mut Vec<Cell>,
    matrices: &[LocalToWorld],
    columns: &[(u32, Vec<OverrideColumn>)],
    tints: &[Tint],
    receives_shadows: bool,
) {
    let rows = matrices.len();
    let is_built_in = |number: u32| (number as usize) < BUILT_IN_PROPERTIES.len();
    let custom_count = columns.iter().filter(|(number, _)| !is_built_in(*number)).count();
    let first_tint = HEADER + rows * (3 + columns.len());
    let table = first_tint + tints.len();
    block.resize(table + custom_count, [0; 4]);
    block[0] = [0; 4];
    let tint_offset = if tints.is_empty() { 0 } else { first_tint as u32 };
    block[1] = [custom_count as u32, table as u32, receives_shadows.into(), tint_offset];

    let matrix_cells: &mut [[f32; 12]] = bytemuck::cast_slice_mut(&mut block[HEADER..][..rows * 3]);
    for (cells, matrix) in matrix_cells.iter_mut().zip(matrices) {
        *cells = matrix.0.to_cols_array();
    }

    for (cell, tint) in block[first_tint..table].iter_mut().zip(tints) {
        *cell = tint.0.to_array().map(f32::to_bits);
    }

    let mut entry = table;
    for (index, (number, overrides)) in columns.iter().enumerate() {
        let offset = HEADER + rows * (3 + index);
        let values = &mut block[offset..][..rows];
        values.fill([u32::MAX; 4]);
        overrides.iter().for_each(|column| column.write(bytemuck::cast_slice_mut(values)));
        if is_built_in(*number) {
            block[0][*number as usize] = offset as u32;
        } else {
            block[entry] = [*number, offset as u32, 0, 0];
            entry += 1;
        }
    }
}
