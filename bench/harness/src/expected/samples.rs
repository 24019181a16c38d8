//! The right answers for `boids` and `scatter`.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};

use super::DT;
use crate::data::{self, BATCH_FRAMES};

/// Each fish's heading and world matrix.
pub(super) fn school(count: usize, steps: u64) -> Vec<[f64; 15]> {
    let mut fish: Vec<_> = data::school(count).map(|(p, h)| (p.as_dvec3(), h.as_dvec3())).collect();
    (0..steps).for_each(|step| swim(&mut fish, step as f64 * DT));
    let row = |&(position, heading): &(DVec3, DVec3)| {
        let side = DVec3::Y.cross(heading).normalize();
        let vectors = [heading, side, heading.cross(side), heading, position];
        std::array::from_fn(|at| vectors[at / 3][at % 3])
    };
    fish.iter().map(row).collect()
}

/// The fish see the targets and the predator where the last frame left them, at `time`.
fn swim(fish: &mut [(DVec3, DVec3)], time: f64) {
    let orbited = |(start, speed): (glam::Vec3, f32)| {
        DQuat::from_rotation_y(f64::from(speed).to_radians() * time) * start.as_dvec3()
    };
    let ([high, low], predator) = (data::TARGETS.map(orbited), orbited(data::PREDATOR));
    let mut cells = BTreeMap::<_, Vec<usize>>::new();
    for (index, (position, _)) in fish.iter().enumerate() {
        let cell = (position / f64::from(data::CELL_SIZE)).floor().as_ivec3();
        cells.entry(cell.to_array()).or_default().push(index);
    }
    let unit = DVec3::normalize_or_zero;
    for members in cells.values() {
        let centre = members.iter().map(|&at| fish[at].0).sum::<DVec3>() / members.len() as f64;
        let course = members.iter().map(|&at| fish[at].1).sum::<DVec3>() / members.len() as f64;
        let target = if high.distance(centre) <= low.distance(centre) { high } else { low };
        for &index in members {
            let (position, heading) = fish[index];
            let wish = if position.distance(predator) < data::FEAR_DISTANCE.into() {
                position - predator
            } else {
                let chase = unit(target - position) * f64::from(data::CHASE);
                unit(course - heading) + unit(position - centre) + chase
            };
            let heading = unit(heading * (1.0 - DT) + unit(wish) * DT);
            fish[index] = (position + heading * f64::from(data::SWIM_SPEED) * DT, heading);
        }
    }
}

/// The world matrix and the colour of cube `number`, unless it has arrived.
pub(super) fn cube(number: usize, batch: usize, steps: u64) -> Option<[f64; 16]> {
    let (target, color) = data::flight(number);
    let age = steps as usize - (number / batch + 1) * BATCH_FRAMES;
    let flown = age as f64 * f64::from(data::FLIGHT_SPEED) * DT / target.as_dvec3().length();
    let (p, s) = (target.as_dvec3() * flown, data::CUBE_SCALE.into());
    let [r, g, b, a] = color.map(f64::from);
    (flown < 1.0).then_some([s, 0.0, 0.0, 0.0, s, 0.0, 0.0, 0.0, s, p.x, p.y, p.z, r, g, b, a])
}
