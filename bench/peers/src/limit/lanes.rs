//! The arithmetic on a column for each field, where a vector needs no shuffles.

use bench_harness::data::{DT, PULSE};
use bytemuck::cast;
use dotwork_math::{min, sin};

use super::tile::{ROWS, Tile};
use crate::components::Speed;
use crate::dispatch::dispatched;
use crate::{plain, tuned};

dispatched! {
    fn wave<f32>(positions: &mut Tile<3>, time: f32) {
        for row in 0..ROWS {
            let [x, y, z] = positions.get(row);
            positions.set(row, [x, sin(tuned::phase([x, y, z].into(), time)), z]);
        }
    }
}

dispatched! {
    fn colors<f32>(positions: &mut Tile<3>, colors: &mut Tile<3>, time: f32) {
        for row in 0..ROWS {
            let [x, y, z] = positions.get(row);
            let (height, color) = tuned::shade([x, y, z].into(), time);
            positions.set(row, [x, height, z]);
            colors.set(row, color.into());
        }
    }
}

dispatched! {
    fn rotate<f32>(rotations: &mut Tile<4>, velocities: &Tile<3>) {
        for row in 0..ROWS {
            let turned = tuned::turned(rotations.get(row), velocities.get(row)[1] * DT);
            rotations.set(row, tuned::normalised(turned));
        }
    }
}

dispatched! {
    fn spin<f32>(transforms: &mut Tile<8>, speeds: &[Speed]) {
        for (row, speed) in (0..ROWS).zip(speeds) {
            let [rest, rotation]: [[f32; 4]; 2] = cast(transforms.get(row));
            transforms.set(row, cast([rest, tuned::turned(rotation, speed.0 * DT)]));
        }
    }
}

dispatched! {
    fn seek<f32>(positions: &mut Tile<3>, velocities: &mut Tile<3>, goals: &Tile<3>) {
        for row in 0..ROWS {
            let (mut position, mut velocity) = (cast(positions.get(row)), cast(velocities.get(row)));
            plain::seek(&mut position, &mut velocity, &cast(goals.get(row)));
            positions.set(row, cast(position));
            velocities.set(row, cast(velocity));
        }
    }
}

dispatched! {
    fn drive<f32>(transforms: &mut Tile<8>, speeds: &[Speed]) {
        for (row, speed) in (0..ROWS).zip(speeds) {
            transforms.set(row, tuned::driven(transforms.get(row), speed.0));
        }
    }
}

dispatched! {
    fn compose<f32>(matrices: &mut Tile<12>, transforms: &Tile<8>) {
        for row in 0..ROWS {
            matrices.set(row, tuned::composed(transforms.get(row)));
        }
    }
}

dispatched! {
    /// Has no branch, which could become a masked store. Those are slow on some CPUs.
    fn heal<f32>(health: &mut [f32], maximum: &[f32], regeneration: &[f32], mana: &mut [f32]) {
        let rows = health.iter_mut().zip(maximum).zip(regeneration).zip(mana);
        for (((health, &maximum), &regeneration), mana) in rows {
            let seconds = if *health > 0.0 { DT } else { 0.0 };
            *health = min(*health + regeneration * seconds, maximum);
            *mana += seconds;
        }
    }
}

/// The floats of 32 vectors, in whatever order.
pub(super) type Block = [f32; 96];

dispatched! {
    /// Moves the floats whose entry of `bits` is set in their block's word.
    fn advance_enabled<f32>(to: &mut [Block], by: &[Block], words: &[u32], bits: &[u32; 96]) {
        for ((to, by), &word) in to.iter_mut().zip(by).zip(words) {
            for ((to, &by), &bit) in to.iter_mut().zip(by).zip(bits) {
                *to += by * if word & bit == 0 { 0.0 } else { DT };
            }
        }
    }
}

dispatched! {
    fn pulse<u32>(ticks: &mut [u32], flags: &mut [u8]) {
        for (ticks, flag) in ticks.iter_mut().zip(flags) {
            *ticks += 1;
            *flag = if ticks.is_multiple_of(PULSE) { u8::MAX } else { 0 };
        }
    }
}

dispatched! {
    /// Adds up four equal parts at once, since memory serves several streams faster than one.
    fn sum<u32>(words: &[u32], total: &mut u32) {
        let (first, second) = words.split_at(words.len() / 2);
        let ((a, b), (c, d)) = (first.split_at(first.len() / 2), second.split_at(first.len() / 2));
        let rows = a.iter().zip(b).zip(c).zip(d);
        *total = rows.fold(0_u32, |sum, (((&a, &b), &c), &d)| {
            sum.wrapping_add(a).wrapping_add(b).wrapping_add(c).wrapping_add(d)
        });
    }
}
