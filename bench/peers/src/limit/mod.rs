//! The limit: the same work on bare arrays of the same components.
//!
//! No shape of loop wins on every CPU, so a workload may have several, and the fastest counts.
//! [`crate::tuned`] has the loops over structs, and [`tiled`] the same work on transposed tiles.

mod everyday;
mod lanes;
#[cfg(target_arch = "x86_64")]
mod shuffles;
mod tile;
mod tiled;

use bench_harness::data::{self, DT};
use bench_harness::{Check, Column, Contender, Contenders, Library, Roster, Setup};
use bench_harness::{Style::Tuned, Workload::*};
use bytemuck::{Pod, cast_slice_mut};
use dotwork_math::{Simd, SimdLevel};
use rayon::prelude::*;

use crate::components::{self, Color, Position, Rotation, Speed, Transform, Velocity};
use crate::dispatch::dispatched;
use crate::{BATCH, rayon_pool, tuned};

const VECTORISED: Contenders = &[
    (Move10k, Tuned, advance),
    (Move1m, Tuned, advance),
    (Wave1m, Tuned, |setup| wave(setup, tuned::wave)),
    (Wave1m, Tuned, |setup| wave(setup, tiled::wave)),
    (Wave1m2t, Tuned, |setup| wave_parallel(setup, tuned::wave)),
    (Wave1m2t, Tuned, |setup| wave_parallel(setup, tiled::wave)),
    (Rotate1m, Tuned, |setup| rotate(setup, tuned::rotate)),
    (Rotate1m, Tuned, |setup| rotate(setup, tiled::rotate)),
    (Colors1m, Tuned, |setup| colors(setup, tuned::colors)),
    (Colors1m, Tuned, |setup| colors(setup, tiled::colors)),
    (Spin1m, Tuned, |setup| spin(setup, tuned::spin)),
    (Spin1m, Tuned, |setup| spin(setup, tiled::spin)),
    (Table1m, Tuned, table),
    (Frame4m, Tuned, frame),
];

pub(crate) fn register(roster: &mut Roster) {
    // Wider is not always faster, so the limit is the better of the two widest levels.
    for &(workload, style, build) in VECTORISED.iter().chain(everyday::VECTORISED) {
        for ceiling in [SimdLevel::Avx2, SimdLevel::Avx512] {
            roster.add(workload, Library::Limit, style, move |setup| {
                let simd = Simd::exactly(setup.simd.level().min(ceiling));
                build(Setup { simd: simd.expect("a CPU has the levels below its best"), ..setup })
            });
        }
    }
    roster.add(RandomGet1m, Library::Limit, Tuned, random_get);
}

struct Bodies {
    positions: Column<Position>,
    velocities: Column<Velocity>,
    rotations: Column<Rotation>,
}

impl Bodies {
    fn new(setup: Setup) -> Self {
        let all = || components::bodies(setup.entities);
        Self {
            positions: all().map(|parts| parts.0).collect(),
            velocities: all().map(|parts| parts.1).collect(),
            rotations: all().map(|parts| parts.2).collect(),
        }
    }

    fn iter(&self) -> impl Iterator<Item = data::Body> {
        let rows = self.positions.iter().zip(&*self.velocities).zip(&*self.rotations);
        rows.map(|((position, velocity), rotation)| components::body(position, velocity, rotation))
    }

    fn report(&mut self, check: &mut Check) {
        self.iter().for_each(|body| check.body(body, &[]));
    }
}

fn advance(setup: Setup) -> Contender {
    Contender::new(
        Bodies::new(setup),
        move |bodies, _| tuned::advance(setup.simd, &mut bodies.positions, &bodies.velocities),
        Bodies::report,
    )
}

fn wave(setup: Setup, work: fn(Simd, &mut [Position], f32)) -> Contender {
    Contender::new(
        Bodies::new(setup),
        move |bodies, frame| work(setup.simd, &mut bodies.positions, frame.time()),
        Bodies::report,
    )
}

fn wave_parallel(setup: Setup, work: fn(Simd, &mut [Position], f32)) -> Contender {
    let pool = rayon_pool(setup);
    Contender::new(
        Bodies::new(setup),
        move |bodies, frame| {
            let batches = bodies.positions.par_chunks_mut(BATCH);
            pool.install(|| batches.for_each(|batch| work(setup.simd, batch, frame.time())));
        },
        Bodies::report,
    )
}

fn rotate(setup: Setup, work: fn(Simd, &mut [Rotation], &[Velocity])) -> Contender {
    Contender::new(
        Bodies::new(setup),
        move |bodies, _| work(setup.simd, &mut bodies.rotations, &bodies.velocities),
        Bodies::report,
    )
}

fn colors(setup: Setup, work: fn(Simd, &mut [Position], &mut [Color], f32)) -> Contender {
    let colors: Column<Color> = components::colored(setup.entities).map(|row| row.3).collect();
    Contender::new(
        (Bodies::new(setup), colors),
        move |(bodies, colors), frame| {
            work(setup.simd, &mut bodies.positions, colors, frame.time());
        },
        |(bodies, colors), check| {
            let rows = bodies.iter().zip(colors.iter());
            rows.for_each(|(body, color)| check.body(body, &color.0.to_array()));
        },
    )
}

fn columns<A: Pod, B: Pod>(rows: impl Iterator<Item = (A, B)>) -> (Column<A>, Column<B>) {
    let (first, second): (Vec<A>, Vec<B>) = rows.unzip();
    (first.into_iter().collect(), second.into_iter().collect())
}

fn spin(setup: Setup, work: fn(Simd, &mut [Transform], &[Speed])) -> Contender {
    let (transforms, speeds) = columns(components::spinners(setup.entities));
    Contender::new(
        transforms,
        move |transforms, _| work(setup.simd, transforms, &speeds),
        |transforms, check| transforms.iter().for_each(|t| check.spinner(components::pose(t))),
    )
}

fn table(setup: Setup) -> Contender {
    let (values, keys) = columns(components::table_rows(setup.entities));
    let table = data::table();
    Contender::new(
        values,
        move |values, _| tuned::table(setup.simd, values, &keys, &table),
        |values, check| values.iter().for_each(|value| check.next_row(&[value.0])),
    )
}

fn random_get(setup: Setup) -> Contender {
    let positions: Column<Position> = components::bodies(setup.entities).map(|row| row.0).collect();
    let order = data::shuffled((0..setup.entities as u32).collect());
    Contender::new(
        0,
        move |sum, _| {
            let positions = &*positions;
            *sum = order.iter().map(|&index| positions[index as usize].0).fold(0, data::checksum);
        },
        |sum, check| check.total(*sum),
    )
}

dispatched! {
    /// All eight systems in one pass, with the values in registers.
    fn eight_systems<f32>(a: &mut [f32], b: &mut [f32], c: &mut [f32], d: &mut [f32]) {
        for (((a, b), c), d) in a.iter_mut().zip(b).zip(c).zip(d) {
            for _ in 0..2 {
                *b += *a * DT;
                *c += *b * DT;
                *d += *c * DT;
                *a += *d * DT;
            }
        }
    }
}

fn frame(setup: Setup) -> Contender {
    let pool = rayon_pool(setup);
    let columns: [Column<_>; 4] = std::array::from_fn(|which| {
        (0..setup.entities).map(|index| data::vectors(index)[which]).collect()
    });
    Contender::new(
        columns,
        move |columns, _| {
            let floats = columns.each_mut().map(|column| cast_slice_mut::<_, f32>(column));
            let [a, b, c, d] = floats.map(|floats| floats.par_chunks_mut(BATCH));
            let batches = (a, b, c, d).into_par_iter();
            pool.install(|| batches.for_each(|(a, b, c, d)| eight_systems(setup.simd, a, b, c, d)));
        },
        move |columns, check| {
            (0..setup.entities).for_each(|i| check.vectors(columns.each_ref().map(|c| c[i])));
        },
    )
}
