//! The limits of everyday gameplay code. Where dotwork splits a component, so do these.

use bench_harness::{Column, Contender, Contenders, Setup, Style::Tuned, Workload::*, data};
use bytemuck::{Pod, Zeroable, cast, cast_slice};
use dotwork_math::Simd;

use super::lanes::{self, Block};
use super::tile::{self, ROWS, Tile};
use super::{advance, tiled};
use crate::components::*;
use crate::tuned;

pub(super) const VECTORISED: Contenders = &[
    (ForLoop, Tuned, advance),
    (Seek, Tuned, |setup| seek(setup, tuned::seek)),
    (Seek, Tuned, |setup| seek(setup, tiled::seek)),
    (Drive, Tuned, |setup| drive(setup, drive_by_reference)),
    (Drive, Tuned, |setup| drive(setup, tiled::drive_and_compose)),
    (HealSplit, Tuned, heal_split),
    (SeekSplit, Tuned, seek_split),
    (DriveSplit, Tuned, drive_split),
    (FewDisabled, Tuned, |setup| some_disabled(setup, FEW, AS_STRUCTS)),
    (HalfDisabled1m, Tuned, |setup| some_disabled(setup, HALF, AS_STRUCTS)),
    (HalfDisabledSplit1m, Tuned, |setup| some_disabled(setup, HALF, AS_COLUMNS)),
    (SwitchInJob, Tuned, switch),
    (Hash1m, Tuned, read),
];

/// The row and the axis of each float of a [`Block`].
type Order = fn(usize) -> (usize, usize);

const AS_STRUCTS: Order = |at| (at / 3, at % 3);
const AS_COLUMNS: Order = |at| (at % 32, at / 32);

fn seek(setup: Setup, work: fn(Simd, &mut [Position], &mut [Velocity], &[Goal])) -> Contender {
    let all = || seekers(setup.entities);
    let positions: Column<Position> = all().map(|row| row.0).collect();
    let velocities: Column<Velocity> = all().map(|row| row.1).collect();
    let goals: Column<Goal> = all().map(|row| row.2).collect();
    Contender::new(
        (positions, velocities),
        move |(positions, velocities), _| work(setup.simd, positions, velocities, &goals),
        |(positions, velocities), check| {
            positions.iter().zip(velocities.iter()).for_each(|(p, v)| check.seeker(p.0, v.0));
        },
    )
}

/// A few rows at a time, so that the transforms are still in cache for their matrices.
fn drive_by_reference(
    simd: Simd,
    transforms: &mut [Transform],
    speeds: &[Speed],
    matrices: &mut [WorldMatrix],
) {
    let cars = transforms.chunks_mut(ROWS).zip(speeds.chunks(ROWS));
    for ((transforms, speeds), matrices) in cars.zip(matrices.chunks_mut(ROWS)) {
        tuned::drive(simd, transforms, speeds);
        tuned::compose(simd, matrices, transforms);
    }
}

fn drive(
    setup: Setup,
    work: fn(Simd, &mut [Transform], &[Speed], &mut [WorldMatrix]),
) -> Contender {
    let (mut transforms, speeds) = super::columns(drivers(setup.entities).map(|(t, s, _)| (t, s)));
    Contender::new(
        Column::<WorldMatrix>::zeroed(setup.entities),
        move |matrices, _| work(setup.simd, &mut transforms, &speeds, matrices),
        |matrices, check| matrices.iter().for_each(|m| check.next_row(&m.0.to_cols_array())),
    )
}

/// Holds `rows` as a column for each float, tile by tile.
fn split<T: Pod, const FIELDS: usize>(
    setup: Setup,
    rows: impl Iterator<Item = T>,
) -> Column<Tile<FIELDS>> {
    let tile = |rows: &[T]| {
        let mut tile = Tile::zeroed();
        tile.load(setup.simd, rows);
        tile
    };
    rows.collect::<Vec<T>>().chunks(ROWS).map(tile).collect()
}

fn heal_split(setup: Setup) -> Contender {
    let fields: [Column<f32>; 4] = std::array::from_fn(|field| {
        (0..setup.entities).map(|index| data::vitals(index)[field]).collect()
    });
    Contender::new(
        fields,
        move |[health, maximum, regeneration, mana], _| {
            lanes::heal(setup.simd, health, maximum, regeneration, mana);
        },
        move |fields, check| {
            (0..setup.entities)
                .for_each(|i| check.next_row(&fields.each_ref().map(|field| field[i])));
        },
    )
}

fn seek_split(setup: Setup) -> Contender {
    let vectors: [Column<Tile<3>>; 3] = std::array::from_fn(|which| {
        split(setup, (0..setup.entities).map(|index| data::seeker(index)[which]))
    });
    Contender::new(
        vectors,
        move |[positions, velocities, goals], _| {
            for ((p, v), goals) in positions.iter_mut().zip(velocities.iter_mut()).zip(goals.iter())
            {
                lanes::seek(setup.simd, p, v, goals);
            }
        },
        move |[positions, velocities, _], check| {
            for (tile, row) in (0..setup.entities).map(|index| (index / ROWS, index % ROWS)) {
                check.seeker(positions[tile].get(row).into(), velocities[tile].get(row).into());
            }
        },
    )
}

fn drive_split(setup: Setup) -> Contender {
    let speeds: Column<Speed> = drivers(setup.entities).map(|row| row.1).collect();
    Contender::new(
        split(setup, drivers(setup.entities).map(|row| row.0)),
        move |tiles, _| {
            for (tile, speeds) in tiles.iter_mut().zip(speeds.chunks(ROWS)) {
                lanes::drive(setup.simd, tile, speeds);
            }
        },
        move |tiles, check| {
            for index in 0..setup.entities {
                check.next_row(&pose(&cast(tiles[index / ROWS].get(index % ROWS))).floats());
            }
        },
    )
}

/// Disabled rows stay where they are, as in dotwork, with a bit for each.
fn some_disabled(setup: Setup, off: Choice, order: Order) -> Contender {
    let firsts = move || (0..setup.entities).step_by(32);
    let blocks = |vector: fn(data::Body) -> glam::Vec3| -> Column<Block> {
        let float = |first, (row, axis)| vector(data::body(first + row))[axis];
        firsts().map(|first| std::array::from_fn(|at| float(first, order(at)))).collect()
    };
    let (positions, velocities) = (blocks(|body| body.position), blocks(|body| body.velocity));
    let word = |first| (0..32).map(|row| u32::from(!off(first + row)) << row).sum();
    let words: Column<u32> = firsts().map(word).collect();
    let bits = std::array::from_fn(|at| 1 << order(at).0);
    Contender::new(
        positions,
        move |positions, _| {
            lanes::advance_enabled(setup.simd, positions, &velocities, &words, &bits)
        },
        move |positions, check| {
            for (first, block) in firsts().zip(positions.iter()) {
                let mut bodies: [_; 32] = std::array::from_fn(|row| data::body(first + row));
                for ((row, axis), &float) in (0..).map(order).zip(block) {
                    bodies[row].position[axis] = float;
                }
                bodies.iter().take(setup.entities - first).for_each(|&body| check.body(body, &[]));
            }
        },
    )
}

/// Writes a byte for each row, and packs those into bits once for many rows.
fn switch(setup: Setup) -> Contender {
    const WORDS: usize = 32;
    let ticks: Column<u32> = (0..setup.entities).map(data::ticks).collect();
    let words: Column<u32> = std::iter::repeat_n(u32::MAX, setup.entities.div_ceil(32)).collect();
    Contender::new(
        (ticks, words),
        move |(ticks, words), _| {
            let mut flags = [[0; 32]; WORDS];
            for (ticks, words) in ticks.chunks_mut(32 * WORDS).zip(words.chunks_mut(WORDS)) {
                lanes::pulse(setup.simd, ticks, flags.as_flattened_mut());
                tile::pack(setup.simd, &flags, words);
            }
        },
        |(ticks, words), check| {
            for (index, &ticks) in ticks.iter().enumerate() {
                check.switch(ticks, words[index / 32] >> (index % 32) & 1 == 1);
            }
        },
    )
}

/// A row is a body's floats, and two more words for its handle.
fn read(setup: Setup) -> Contender {
    let row = |body: data::Body| std::array::from_fn(|at| *body.floats().get(at).unwrap_or(&1.0));
    let rows: Column<[f32; 12]> = data::bodies(setup.entities).map(row).collect();
    Contender::new(
        (rows, None),
        move |(rows, total), _| lanes::sum(setup.simd, cast_slice(rows), total.insert(0)),
        |(rows, total), check| {
            rows.iter().for_each(|row| check.next_row(&row[..10]));
            let wanted: u64 = rows.iter().flatten().map(|float| u64::from(float.to_bits())).sum();
            check.require(total.is_none_or(|total| total == wanted as u32), "a word was not read");
        },
    )
}
