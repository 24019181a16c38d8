//! Arrays of structs, a tile at a time: turn its rows into columns, work on those, and turn back
//! what was written. Each function does the same as its namesake in [`crate::tuned`].

use bytemuck::Zeroable;
use dotwork_math::Simd;

use super::lanes;
use super::tile::{ROWS, Tile};
use crate::components::*;

pub(super) fn wave(simd: Simd, positions: &mut [Position], time: f32) {
    let mut tile = Tile::zeroed();
    for positions in positions.chunks_mut(ROWS) {
        tile.load(simd, positions);
        lanes::wave(simd, &mut tile, time);
        tile.store(simd, positions);
    }
}

pub(super) fn colors(simd: Simd, positions: &mut [Position], colors: &mut [Color], time: f32) {
    let [mut position_tile, mut color_tile] = [Tile::zeroed(); 2];
    for (positions, colors) in positions.chunks_mut(ROWS).zip(colors.chunks_mut(ROWS)) {
        position_tile.load(simd, positions);
        lanes::colors(simd, &mut position_tile, &mut color_tile, time);
        position_tile.store(simd, positions);
        color_tile.store(simd, colors);
    }
}

pub(super) fn rotate(simd: Simd, rotations: &mut [Rotation], velocities: &[Velocity]) {
    let (mut rotation_tile, mut velocity_tile) = (Tile::zeroed(), Tile::zeroed());
    for (rotations, velocities) in rotations.chunks_mut(ROWS).zip(velocities.chunks(ROWS)) {
        rotation_tile.load(simd, rotations);
        velocity_tile.load(simd, velocities);
        lanes::rotate(simd, &mut rotation_tile, &velocity_tile);
        rotation_tile.store(simd, rotations);
    }
}

pub(super) fn spin(simd: Simd, transforms: &mut [Transform], speeds: &[Speed]) {
    let mut tile = Tile::zeroed();
    for (transforms, speeds) in transforms.chunks_mut(ROWS).zip(speeds.chunks(ROWS)) {
        tile.load(simd, transforms);
        lanes::spin(simd, &mut tile, speeds);
        tile.store(simd, transforms);
    }
}

pub(super) fn seek(
    simd: Simd,
    positions: &mut [Position],
    velocities: &mut [Velocity],
    goals: &[Goal],
) {
    let [mut position_tile, mut velocity_tile, mut goal_tile] = [Tile::zeroed(); 3];
    let moving = positions.chunks_mut(ROWS).zip(velocities.chunks_mut(ROWS));
    for ((positions, velocities), goals) in moving.zip(goals.chunks(ROWS)) {
        position_tile.load(simd, positions);
        velocity_tile.load(simd, velocities);
        goal_tile.load(simd, goals);
        lanes::seek(simd, &mut position_tile, &mut velocity_tile, &goal_tile);
        position_tile.store(simd, positions);
        velocity_tile.store(simd, velocities);
    }
}

/// Does `drive` and `compose`, and keeps the tile from the one to the other.
pub(super) fn drive_and_compose(
    simd: Simd,
    transforms: &mut [Transform],
    speeds: &[Speed],
    matrices: &mut [WorldMatrix],
) {
    let (mut transform_tile, mut matrix_tile) = (Tile::zeroed(), Tile::zeroed());
    let cars = transforms.chunks_mut(ROWS).zip(speeds.chunks(ROWS));
    for ((transforms, speeds), matrices) in cars.zip(matrices.chunks_mut(ROWS)) {
        transform_tile.load(simd, transforms);
        lanes::drive(simd, &mut transform_tile, speeds);
        transform_tile.store(simd, transforms);
        lanes::compose(simd, &mut matrix_tile, &transform_tile);
        matrix_tile.store(simd, matrices);
    }
}
