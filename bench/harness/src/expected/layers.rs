//! The right answers for `neighbours`, and what must hold in `bodies_10k` and `crowd_10k`.
//!
//! A pile and a crowd are chaotic, and each library steers in its own way. So these are judged by
//! conditions that a contender fails if it skips its collisions, its paths or its avoidance.

use std::collections::BTreeMap;

use glam::{DVec3, IVec3, Vec3};

use super::{DT, Expected};
use crate::data::{self, Pile, Swarm, Town};

/// Each point's push and count.
pub(super) fn swarm(count: usize, steps: u64) -> Expected {
    let swarm = Swarm::new(count);
    let moved = |(position, velocity): (Vec3, Vec3)| {
        let unwrapped = position.as_dvec3() + velocity.as_dvec3() * DT * steps as f64;
        unwrapped.rem_euclid(DVec3::splat(swarm.side.into()))
    };
    let points: Vec<_> = swarm.points().map(moved).collect();
    let sums = sum_up_neighbours(&points, data::SIGHT.into());
    Expected::rows(count, |index| sums[index].0.extend(sums[index].1 as f64).to_array())
}

/// Rows are positions and linear velocities. The boxes first fall freely, and have landed by step 64.
pub(super) fn pile(count: usize, steps: u64) -> Expected {
    let pile = Pile::new(count);
    Expected::judged(count, move |rows| {
        let positions: Vec<_> = rows.iter().map(|row| DVec3::from_slice(row)).collect();
        let velocities = rows.iter().map(|row| DVec3::from_slice(&row[3..]));
        if steps < 4 {
            let (seconds, gravity) = (steps as f64 * DT, DVec3::NEG_Y * f64::from(data::GRAVITY));
            let fallen =
                pile.boxes().map(|start| start.as_dvec3() + 0.5 * gravity * seconds * seconds);
            let is_there = fallen.zip(&positions).map(|(wanted, got)| got.distance(wanted) < 2e-3);
            most(1.0, "fall freely", is_there)?;
            return most(
                1.0,
                "gain speed",
                velocities.map(|got| got.distance(gravity * seconds) < 1e-3),
            );
        }
        let (size, reach) = (f64::from(data::BOX_SIZE), f64::from(pile.reach()));
        let heights = 0.4 * size..(data::PILE_LAYERS as f64 - 0.4) * size;
        let is_inside = |at: &DVec3| at.x.abs().max(at.z.abs()) < reach && heights.contains(&at.y);
        most(1.0, "lie between the walls and on the floor", positions.iter().map(is_inside))?;
        most(
            1.0,
            "keep apart",
            sum_up_neighbours(&positions, 0.85 * size).iter().map(|sum| sum.1 == 1),
        )?;
        most(0.99, "stay awake", velocities.map(|velocity| velocity != DVec3::ZERO))
    })
}

/// Rows are positions.
pub(super) fn crowd(count: usize, steps: u64) -> Expected {
    let town = Town::new(count);
    Expected::judged(count, move |rows| {
        let positions: Vec<_> = rows.iter().map(|row| DVec3::from_slice(row)).collect();
        let journeys =
            town.journeys().into_iter().map(|(start, goal)| (start.as_dvec3(), goal.as_dvec3()));
        let journeys = journeys.zip(&positions);
        let walk = f64::from(data::AGENT_SPEED * data::CROWD_DT) * steps as f64;
        let is_in_range =
            journeys.clone().map(|((start, _), at)| at.distance(start) <= 1.05 * walk + 1e-3);
        most(1.0, "keep to their speed", is_in_range)?;
        most(
            1.0,
            "stay on the mesh",
            positions.iter().map(|at| town.is_street(at.as_vec3(), 0.05)),
        )?;
        let gains = journeys.map(|((start, goal), at)| start.distance(goal) - at.distance(goal));
        most(0.8, "come nearer to their goals", gains.map(|gain| gain >= 0.3 * walk - 1e-3))?;
        let crushes = sum_up_neighbours(&positions, 1.5 * f64::from(data::AGENT_RADIUS));
        most(0.95, "keep apart", crushes.iter().map(|sum| sum.1 == 1))
    })
}

/// Fails unless at least this share of the entities do as `what` says.
fn most(share: f64, what: &str, each: impl Iterator<Item = bool>) -> Result<(), String> {
    let (right, all) = each.fold((0, 0), |(right, all), does| (right + u32::from(does), all + 1));
    let needed = (share * f64::from(all)).ceil();
    match f64::from(right) >= needed {
        true => Ok(()),
        false => Err(format!("only {right} of {all} entities {what}, but {needed} should")),
    }
}

/// For each point, the sum of the ways to it from all those within `radius`, and their count.
fn sum_up_neighbours(points: &[DVec3], radius: f64) -> Vec<(DVec3, usize)> {
    let cell = |point: DVec3| (point / radius).floor().as_ivec3();
    let mut cells = BTreeMap::<_, Vec<DVec3>>::new();
    points.iter().for_each(|&point| cells.entry(cell(point).to_array()).or_default().push(point));
    let sum_up = |&point: &DVec3| {
        let around = (0..27).map(|at| cell(point) + IVec3::new(at % 3, at / 3 % 3, at / 9) - 1);
        let others = around.filter_map(|cell| cells.get(&cell.to_array())).flatten();
        let ways =
            others.map(|other| point - other).filter(|way| way.length_squared() <= radius * radius);
        ways.fold((DVec3::ZERO, 0), |(sum, count), way| (sum + way, count + 1))
    };
    points.iter().map(sum_up).collect()
}
