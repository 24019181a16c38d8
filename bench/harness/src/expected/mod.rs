//! The right answers, worked out in 64 bits with no code of any contender's.

mod everyday;
mod layers;
mod reacting;
mod samples;
mod worlds;

use glam::{DAffine3, DQuat, DVec3};

use crate::data::{self, Body};
use crate::{Frame, Setup, Workload};

const DT: f64 = data::DT as f64;

/// The floats that each entity should have after some steps of a workload.
pub(crate) struct Expected {
    values: Vec<f64>,
    rows: usize,
    /// For each row, whether its entity must not be there.
    pub(crate) is_gone: Vec<bool>,
    /// How many rows may have other values.
    pub(crate) strays: usize,
    /// The sums that must be reported besides the entities.
    pub(crate) totals: Vec<f64>,
    /// What judges all the rows together, where they have no one right answer.
    pub(crate) judge: Option<Box<dyn Fn(&[Vec<f64>]) -> Result<(), String>>>,
}

impl Expected {
    /// Gives `None` where libraries may rightly differ.
    pub(crate) fn after(workload: Workload, setup: Setup, steps: u64) -> Option<Self> {
        use Workload::*;

        let count = setup.entities;
        let once_run = if steps > 0 { count } else { 0 };
        let is_applied = steps % 2 == 1;
        let unchanged = |index| floats(data::body(index));
        let with_value = |index| {
            unchanged(index).into_iter().chain(is_applied.then(|| data::value(index).into()))
        };
        Some(match workload {
            Move10k | Move1m | MoveChurned1m | ForEach | ForLoop => {
                Self::rows(count, |index| moved(index, steps))
            }
            Systems100 => Self::rows(count, |index| moved(index, steps * setup.size as u64)),
            Wave1m | Wave1m2t => Self::rows(count, |index| waved(index, steps)),
            Colors1m => Self::rows(count, |i| waved(i, steps).into_iter().chain(tint(i, steps))),
            Rotate1m => Self::rows(count, |index| rotated(index, steps)),
            Spin1m => Self::rows(count, |index| spun(index, steps)),
            Table1m => {
                let table = data::table();
                Self::rows(count, |index| {
                    let entry = f64::from(table[index % data::TABLE_LEN]);
                    let first = f64::from(data::table_value(index));
                    [(0..steps).fold(first, |value, _| value.sin() + entry)]
                })
            }
            Fragmented => {
                Self::rows(count, |index| [f64::from(data::value(index)) * (steps as f64).exp2()])
            }
            Spawn100k | DeferredSpawn100k | SceneLoad1m => Self::rows(once_run, unchanged),
            Snapshot1m | SnapshotDelta1m | Hash1m | HashDelta1m => Self::rows(count, unchanged),
            Despawn100k => Self::rows(count - once_run, unchanged),
            Instantiate100k => Self::rows(once_run, |_| floats(data::template())),
            AddRemove100k => Self::rows(count, with_value),
            TagQuery100k => {
                Self::rows(count, |i| unchanged(i).into_iter().chain(is_applied.then_some(1.0)))
            }
            Toggle100k => Self::rows(if is_applied { 0 } else { count }, unchanged),
            RandomGet1m => {
                let positions = data::bodies(once_run).map(|body| body.position).collect();
                let sum = data::shuffled(positions).into_iter().fold(0, data::checksum);
                Self::rows(1, |_| [sum.into()])
            }
            Unchanged1m => Self::rows(1, |_| [if steps == 1 { count as f64 } else { 0.0 }]),
            Frame4m => Self::rows(count, |index| chained(index, steps)),
            Hierarchy100k if steps == 0 => return None,
            Hierarchy100k => Self::rows(count, |index| {
                world_matrix(data::TREE_LEN, index, DT * steps as f64).to_cols_array()
            }),
            SimpleInsert => Self::rows(once_run, |index| worlds::inverted(index, 0)),
            HeavyCompute => Self::rows(count, |index| worlds::inverted(index, steps)),
            Schedule40k => Self::rows(count, |index| worlds::swapped(index, count, steps)),
            HalfDisabled1m | HalfDisabledSplit1m => {
                Self::rows(count, |i| moved(i, if data::is_disabled(i) { 0 } else { steps }))
            }
            Archetypes10k => Self::rows(count, |index| [worlds::swept(index, steps)]),
            Churn1m => {
                let ages = worlds::ages(count, steps);
                Self::rows(count, |index| moved(index, ages[index]))
            }
            Boids if steps == 0 => return None,
            Boids => {
                // Rounding can put a fish in the next cell, which sways all the fish of both.
                let fish = samples::school(count, steps);
                Self { strays: count / 100, ..Self::rows(count, |index| fish[index]) }
            }
            Scatter | Scatter10k => {
                let batch = count / data::BATCH_FRAMES;
                let spawned = steps as usize / data::BATCH_FRAMES * batch;
                let cube = |number| samples::cube(number, batch, steps);
                let is_gone = (0..spawned).map(|number| cube(number).is_none()).collect();
                Self { is_gone, ..Self::rows(spawned, |number| cube(number).unwrap_or_default()) }
            }
            Seek | SeekSplit => Self::rows(count, |index| everyday::sought(index, steps)),
            Drive if steps == 0 => return None,
            Drive => Self::rows(count, |index| everyday::driven_matrix(index, steps)),
            DriveSplit => Self::rows(count, |index| everyday::driven_pose(index, steps)),
            HealSplit => Self::rows(count, |index| everyday::healed(index, steps)),
            FewDisabled => {
                Self::rows(count, |i| moved(i, if data::is_in_twentieth(i) { 0 } else { steps }))
            }
            SwitchInJob => Self::rows(count, |index| everyday::switched(index, steps)),
            Bullets => Self::rows(count, |index| everyday::flown(index, steps)),
            StatusCommands => {
                Self::rows(count, |i| unchanged(i).into_iter().chain(everyday::status(i, steps)))
            }
            Chase => Self::rows(count, |index| everyday::chased(index, count, steps)),
            SpawnSingly => Self::rows(if is_applied { count } else { 0 }, unchanged),
            SmallBuffers => Self::rows(count, |index| [everyday::summed(index, steps)]),
            HierarchyChurn => reacting::replaced_trees(count, steps),
            HierarchyTag => reacting::tagged_trees(count, steps),
            Changed1pct => reacting::tallied(count, steps),
            Relate => Self::rows(count, |index| {
                let target = if is_applied { data::target(index, count) as f64 } else { -1.0 };
                unchanged(index).into_iter().chain([target])
            }),
            Observe => {
                Self { totals: reacting::observed(count, steps), ..Self::rows(count, with_value) }
            }
            Events => Self { totals: reacting::scored(count, steps), ..Self::rows(0, unchanged) },
            Neighbours | Neighbours1t if steps == 0 => return None,
            Neighbours | Neighbours1t => layers::swarm(count, steps),
            Crowd10k => layers::crowd(count, steps),
            Bodies10k | Bodies10k1t => layers::pile(count, steps),
        })
    }

    fn rows<Row: IntoIterator<Item = f64>>(rows: usize, row: impl Fn(usize) -> Row) -> Self {
        let mut values = Vec::new();
        (0..rows).for_each(|index| values.extend(row(index)));
        Self {
            values,
            rows,
            is_gone: vec![false; rows],
            strays: 0,
            totals: Vec::new(),
            judge: None,
        }
    }

    fn judged(rows: usize, judge: impl Fn(&[Vec<f64>]) -> Result<(), String> + 'static) -> Self {
        Self { judge: Some(Box::new(judge)), ..Self::rows(rows, |_| []) }
    }

    pub(crate) fn row(&self, index: usize) -> &[f64] {
        let width = self.values.len() / self.rows;
        &self.values[index * width..][..width]
    }
}

fn floats(body: Body) -> [f64; 10] {
    body.floats().map(f64::from)
}

fn moved(index: usize, moves: u64) -> [f64; 10] {
    let mut row = floats(data::body(index));
    for axis in 0..3 {
        row[axis] += row[3 + axis] * DT * moves as f64;
    }
    row
}

/// The wave's phase in the last of `steps`.
fn phase(index: usize, steps: u64) -> Option<f64> {
    let time = f64::from(Frame(steps.checked_sub(1)?).time());
    Some(3.0 * time + 0.2 * data::body(index).position.as_dvec3().with_y(0.0).length())
}

fn waved(index: usize, steps: u64) -> [f64; 10] {
    let mut row = floats(data::body(index));
    row[1] = phase(index, steps).map_or(row[1], f64::sin);
    row
}

fn tint(index: usize, steps: u64) -> [f64; 3] {
    phase(index, steps).map_or([0.0; 3], |s| {
        let blue = ((2.2 * s).sin() + 1.0) * ((2.2 * s).cos() + 1.0) / 4.0;
        [(s.sin() + 1.0) / 2.0, ((1.1 * s).cos() + 1.0) / 2.0, blue]
    })
}

fn turned(rotation: [f32; 4], speed: f32, steps: u64) -> DQuat {
    let angle = f64::from(speed) * DT * steps as f64;
    DQuat::from_array(rotation.map(f64::from)) * DQuat::from_rotation_y(angle)
}

fn rotated(index: usize, steps: u64) -> [f64; 10] {
    let body = data::body(index);
    let mut row = floats(body);
    if steps > 0 {
        turned(body.rotation, body.velocity.y, steps).normalize().write_to_slice(&mut row[6..]);
    }
    row
}

fn spun(index: usize, steps: u64) -> [f64; 8] {
    let (pose, speed) = data::spinner(index);
    let (p, q) = (pose.position.as_dvec3(), turned(pose.rotation, speed, steps));
    [p.x, p.y, p.z, q.x, q.y, q.z, q.w, pose.scale.into()]
}

fn chained(index: usize, steps: u64) -> impl Iterator<Item = f64> {
    let mut vectors = data::vectors(index).map(|vector| vector.as_dvec3());
    for system in 0..8 * steps as usize {
        vectors[(system + 1) % 4] += vectors[system % 4] * DT;
    }
    vectors.into_iter().flat_map(|vector| vector.to_array())
}

/// For a node in trees of `len`, whose root has been raised by `height`.
fn world_matrix(len: usize, index: usize, height: f64) -> DAffine3 {
    let (parent, pose) = data::node_in_trees_of(len, index);
    let above = match parent {
        Some(parent) => world_matrix(len, parent, height),
        None => DAffine3::from_translation(DVec3::Y * height),
    };
    let scale = DVec3::splat(pose.scale.into());
    let rotation = DQuat::from_array(pose.rotation.map(f64::from));
    above * DAffine3::from_scale_rotation_translation(scale, rotation, pose.position.as_dvec3())
}
