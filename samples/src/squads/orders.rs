//! Leaders choose squads to fight, and soldiers choose targets in those and march on them.

use dotwork::prelude::*;

use super::Rules;
use super::armies::{Follows, Leader, Serves, Soldier};

/// How many squads one squad fights at a time.
const RIVALS: usize = 2;
/// How near a soldier goes to its target.
const ARMS_LENGTH: f32 = 1.1;
/// Soldiers that are nearer to each other than this step apart.
const ELBOW_ROOM: f32 = 1.0;
/// A soldier misjudges each distance by up to this much, so a squad does not all pick one target.
const MISJUDGEMENT: f32 = 6.0;

/// From a leader to each of the enemy's leaders whose squads it fights.
#[derive(BufferElement, Clone, Copy)]
#[buffer(relationship, inline = 2)]
pub struct Rival(pub Entity);

/// From a soldier to its target. The link is removed when that falls, and it then chooses again.
#[derive(Component, Clone, Copy)]
#[component(relationship)]
pub struct Attacks(pub Entity);

/// The way from a soldier to its target, if it has one.
#[derive(Component, Clone, Copy, Default)]
pub(super) struct Heading(pub Option<Vec3>);

pub(super) fn choose_rivals(
    leaders: Query<(Entity, &Serves, &LocalTransform), With<Leader>>,
    mut choosers: Query<(&mut Buffer<Rival>, &Serves, &LocalTransform)>,
) {
    choosers.for_each(|(rivals, side, place)| {
        let enemies = leaders.iter().filter(|(_, other, _)| other.0 != side.0);
        let mut enemies = Vec::from_iter(
            enemies.map(|(enemy, _, at)| (at.position.distance(place.position), Rival(enemy))),
        );
        enemies.sort_by(|left, right| left.0.total_cmp(&right.0));
        *rivals = enemies.into_iter().take(RIVALS).map(|(_, rival)| rival).collect();
    });
}

/// A soldier and its place, with its own rivals if it leads, and otherwise those of its leader.
type Idle<'a> =
    (Entity, &'a LocalTransform, Option<&'a Buffer<Rival>>, OfTarget<'a, Follows, Buffer<Rival>>);

pub(super) fn choose_targets(
    time: Time,
    rules: Single<&Rules>,
    mut idle: Query<Idle, (With<Soldier>, Without<Attacks>)>,
    followers: Lookup<&Sources<Follows>>,
    places: Lookup<&LocalTransform>,
    mut commands: Commands,
) {
    let (seed, job) = (rules.seed, idle.job());
    let job = job.with((followers.read(), places.read(), commands.writer()));
    job.schedule_parallel(
        move |(soldier, place, own, of_leader), (followers, places, commands)| {
            let mut random = Random::new(seed, soldier, time.tick());
            let rivals = own.or(of_leader).into_iter().flatten();
            let enemies = rivals.flat_map(|rival| followers.sources(rival.0).chain([rival.0]));
            let judged = enemies.filter_map(|enemy| {
                let distance = places.try_get(enemy)?.position.distance(place.position);
                Some((distance + MISJUDGEMENT * random.f32(), enemy))
            });
            if let Some((_, target)) = judged.min_by(|left, right| left.0.total_cmp(&right.0)) {
                commands.add(soldier, Attacks(target));
            }
        },
    );
}

/// This is apart from `march`, since a job cannot write the type that it reads of its targets.
pub(super) fn aim(
    mut soldiers: Query<(&mut Heading, &LocalTransform, OfTarget<Attacks, LocalTransform>)>,
) {
    soldiers.schedule_parallel(|(heading, place, target)| {
        heading.0 = target.map(|target| target.position - place.position);
    });
}

pub(super) fn march(time: Time, mut soldiers: Query<(&mut LocalTransform, &Heading, &Soldier)>) {
    soldiers.schedule_parallel(move |(place, heading, soldier)| {
        let Some(way) = heading.0.filter(|way| way.length() > 0.01) else { return };
        // Its target may be coming to meet it, so it takes at most half of the gap.
        let step = math::min(soldier.speed * time.delta(), 0.5 * (way.length() - ARMS_LENGTH));
        place.translate(way.normalize() * step);
        place.rotation = place.rotation.nlerp(Quat::look_rotation(way, Vec3::Y), 0.4);
    });
}

/// Keeps soldiers from standing inside each other. The sample `boids` explains such a grid.
pub(super) fn make_room(
    mut soldiers: Query<&mut LocalTransform, With<Soldier>>,
    mut grid: Cache<JobMultiMap<IVec2, Vec3>>,
) {
    let cell_of = |at: Vec3| IVec2::from((at.xz() / ELBOW_ROOM).to_array().map(math::floor_to_i32));
    grid.get_mut().clear();
    soldiers.job().with(grid.appender()).schedule_parallel(move |place, grid| {
        grid.insert(cell_of(place.position), place.position);
    });
    soldiers.job().with(grid.read()).schedule_parallel(move |place, grid| {
        let own = place.position;
        let cells = (0..9).map(|at| cell_of(own) + IVec2::new(at % 3 - 1, at / 3 - 1));
        for away in cells.flat_map(|cell| grid.get(&cell)).map(|&other| own - other) {
            let overlap = math::max(ELBOW_ROOM - away.length(), 0.0);
            place.translate(away.normalize_or_zero() * 0.3 * overlap);
        }
    });
}
