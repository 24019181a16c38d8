//! The limit of `neighbours_1t`: a counting-sort grid that is written for this workload alone.
//!
//! It knows the bounds and the radius. It searches in cell order, scans three cells at a time as one
//! run, and runs with and without a branch for each point. The faster counts.

use bench_harness::data::{Crowding, SIGHT, Swarm};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use glam::{Vec3, Vec3A};

pub(super) const CONTENDERS: Contenders =
    &[(Neighbours1t, Tuned, swarm::<true>), (Neighbours1t, Tuned, swarm::<false>)];

struct Grid {
    /// The cells along each axis, with an empty one at each end.
    width: usize,
    starts: Vec<u32>,
    /// Each point with its number, in cell order.
    sorted: Vec<(Vec3, u32)>,
}

impl Grid {
    #[inline(always)]
    fn cell(&self, point: Vec3) -> usize {
        let [x, y, z] = (point / SIGHT).as_ivec3().to_array().map(|cell| cell as usize + 1);
        (z * self.width + y) * self.width + x
    }

    #[inline(always)]
    fn rebuild(&mut self, points: &[Vec3]) {
        self.starts.fill(0);
        for &point in points {
            let cell = self.cell(point);
            self.starts[cell] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        for (&point, number) in points.iter().zip(0..) {
            let cell = self.cell(point);
            self.starts[cell] -= 1;
            self.sorted[self.starts[cell] as usize] = (point, number);
        }
    }

    #[inline(always)]
    fn search<const BRANCHES: bool>(&self, point: Vec3) -> Crowding {
        let (width, mut push, mut count) = (self.width, Vec3A::ZERO, 0);
        let corner = self.cell(point) - width * width - width - 1;
        for row in (0..9).map(|row| corner + (row / 3 * width + row % 3) * width) {
            for &(other, _) in
                &self.sorted[self.starts[row] as usize..self.starts[row + 3] as usize]
            {
                let offset = Vec3A::from(point) - Vec3A::from(other);
                let is_near = offset.dot_into_vec(offset).cmple(Vec3A::splat(SIGHT * SIGHT));
                if !BRANCHES {
                    push += Vec3A::select(is_near, offset, Vec3A::ZERO);
                    count += is_near.bitmask() & 1;
                } else if is_near.test(0) {
                    (push, count) = (push + offset, count + 1);
                }
            }
        }
        Crowding { push: push.into(), count }
    }
}

fn swarm<const BRANCHES: bool>(setup: Setup) -> Contender {
    let swarm = Swarm::new(setup.entities);
    let (mut points, velocities): (Vec<_>, Vec<_>) = swarm.points().unzip();
    let width = (swarm.side / SIGHT) as usize + 3;
    let (starts, sorted) = (vec![0; width.pow(3) + 1], vec![(Vec3::ZERO, 0); points.len()]);
    let mut grid = Grid { width, starts, sorted };
    Contender::new(
        vec![Crowding::default(); setup.entities],
        move |results, _| {
            setup.simd.run(
                #[inline(always)]
                || {
                    for (point, &velocity) in points.iter_mut().zip(&velocities) {
                        *point = swarm.moved(*point, velocity);
                    }
                    grid.rebuild(&points);
                    for &(point, number) in &grid.sorted {
                        results[number as usize] = grid.search::<BRANCHES>(point);
                    }
                },
            );
        },
        |results, check| results.iter().for_each(|result| check.next_row(&result.floats())),
    )
}
