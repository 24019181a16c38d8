//! The components, which all peers share. hecs and legion need no derive.

use bench_harness::Check;
use bench_harness::data::{self, Body, Pose};
use bevy_ecs::component::Component as BevyComponent;
use bytemuck::{Pod, Zeroable};
use flecs_ecs::prelude::Component as FlecsComponent;
use glam::{Affine3, Mat4, Quat, Vec3};
use smallvec::SmallVec;

macro_rules! newtypes {
    ($($name:ident($inner:ty)),+ $(,)?) => {$(
        #[derive(Clone, Copy, PartialEq, Pod, Zeroable, BevyComponent, FlecsComponent)]
        #[repr(C)]
        pub(crate) struct $name(pub(crate) $inner);
    )+};
}

newtypes!(Position(Vec3), Velocity(Vec3), Rotation(Quat), Color(Vec3));
newtypes!(Speed(f32), Value(f32), Tally(f32), Key(u32));
newtypes!(VectorA(Vec3), VectorB(Vec3), VectorC(Vec3), VectorD(Vec3));
newtypes!(Matrix(Mat4), A(f32), B(f32), C(f32), D(f32), E(f32));
newtypes!(Goal(Vec3), Ticks(u32), WorldMatrix(Affine3));

/// What the peers have in place of an enabled bit.
#[derive(Clone, Copy, BevyComponent, FlecsComponent)]
pub(crate) struct Ready(pub(crate) bool);

/// The struct of `heal_split`.
#[derive(Clone, Copy, BevyComponent, FlecsComponent)]
#[repr(C)]
pub(crate) struct Unit {
    pub(crate) health: f32,
    pub(crate) maximum: f32,
    pub(crate) regeneration: f32,
    pub(crate) mana: f32,
    team: u8,
    level: u16,
    experience: u32,
    aim: Vec3,
}

impl Unit {
    pub(crate) fn vitals(&self) -> [f32; 4] {
        [self.health, self.maximum, self.regeneration, self.mana]
    }
}

/// A list on the heap.
#[derive(Clone, Default, BevyComponent, FlecsComponent)]
pub(crate) struct Bag(pub(crate) Vec<f32>);

/// A list in its component, as dotwork's is.
#[derive(Clone, Default, BevyComponent, FlecsComponent)]
pub(crate) struct InlineBag(pub(crate) SmallVec<[f32; data::BUFFER_CAPACITY]>);

#[derive(Clone, Copy, Pod, Zeroable, BevyComponent, FlecsComponent)]
#[repr(C)]
pub(crate) struct Transform {
    pub(crate) position: Vec3,
    pub(crate) scale: f32,
    pub(crate) rotation: Quat,
}

#[derive(Clone, Copy, Default, BevyComponent, FlecsComponent)]
pub(crate) struct Tag;

/// One of many tags, each of which makes an archetype.
#[derive(Clone, Copy, BevyComponent)]
pub(crate) struct Kind<const N: usize>;

pub(crate) type Parts = (Position, Velocity, Rotation);

pub(crate) fn parts(body: Body) -> Parts {
    (Position(body.position), Velocity(body.velocity), Rotation(Quat::from_array(body.rotation)))
}

pub(crate) fn body(position: &Position, velocity: &Velocity, rotation: &Rotation) -> Body {
    Body { position: position.0, velocity: velocity.0, rotation: rotation.0.to_array() }
}

pub(crate) fn bodies(count: usize) -> impl ExactSizeIterator<Item = Parts> {
    data::bodies(count).map(parts)
}

pub(crate) fn colored(count: usize) -> impl Iterator<Item = (Position, Velocity, Rotation, Color)> {
    bodies(count).map(|(p, v, r)| (p, v, r, Color(Vec3::ZERO)))
}

pub(crate) fn spinners(count: usize) -> impl Iterator<Item = (Transform, Speed)> {
    (0..count).map(data::spinner).map(|(pose, speed)| (transform(pose), Speed(speed)))
}

pub(crate) fn transform(Pose { position, rotation, scale }: Pose) -> Transform {
    Transform { position, scale, rotation: Quat::from_array(rotation) }
}

pub(crate) fn pose(&Transform { position, scale, rotation }: &Transform) -> Pose {
    Pose { position, rotation: rotation.to_array(), scale }
}

pub(crate) fn table_rows(count: usize) -> impl Iterator<Item = (Value, Key)> {
    (0..count).map(|index| (Value(data::table_value(index)), Key(index as u32)))
}

/// The entities of `fragmented` that have tag number `kind`.
pub(crate) fn fragment(count: usize, kind: usize) -> impl Iterator<Item = (Value, Key)> {
    data::fragment(count, kind).map(|index| (Value(data::value(index)), Key(index as u32)))
}

pub(crate) type Placed = (Matrix, VectorA, VectorB, VectorC);

pub(crate) fn placed(count: usize) -> impl ExactSizeIterator<Item = Placed> {
    (0..count)
        .map(data::placed)
        .map(|(m, [a, b, c])| (Matrix(m), VectorA(a), VectorB(b), VectorC(c)))
}

/// The entities of `schedule`, by archetype.
pub(crate) fn lettered(
    count: usize,
) -> (
    impl Iterator<Item = (A, B)>,
    impl Iterator<Item = (A, B, C)>,
    impl Iterator<Item = (A, B, C, D)>,
    impl Iterator<Item = (A, B, C, E)>,
) {
    (
        data::lettered(count, 0).map(|[a, b, ..]| (A(a), B(b))),
        data::lettered(count, 1).map(|[a, b, c, ..]| (A(a), B(b), C(c))),
        data::lettered(count, 2).map(|[a, b, c, d, _]| (A(a), B(b), C(c), D(d))),
        data::lettered(count, 3).map(|[a, b, c, _, e]| (A(a), B(b), C(c), E(e))),
    )
}

/// What a query finds of an entity of `schedule`.
pub(crate) type Letters<'a> = (&'a A, &'a B, Option<&'a C>, Option<&'a D>, Option<&'a E>);

pub(crate) fn report_letters(check: &mut Check, (a, b, c, d, e): Letters) {
    check.letters(a.0, b.0, [c.map(|c| c.0), d.map(|d| d.0), e.map(|e| e.0)]);
}

/// The bodies that take the places of these entities in `churn_1m`.
pub(crate) fn replacements(victims: &[usize]) -> impl ExactSizeIterator<Item = Parts> {
    victims.iter().map(|&index| parts(data::body(index)))
}

/// Picks entities by their numbers.
pub(crate) type Choice = fn(usize) -> bool;

pub(crate) const HALF: Choice = data::is_disabled;
pub(crate) const FEW: Choice = data::is_in_twentieth;
/// Those that start `status_commands` with the status.
pub(crate) const AFFLICTED: Choice = |index| data::clock(index) < data::STATUS_FRAMES;

/// The handles, given in the order of creation, of the entities that `choice` picks.
pub(crate) fn chosen<Handle: Copy>(
    handles: &[Handle],
    choice: Choice,
) -> impl Iterator<Item = Handle> {
    (0..handles.len()).filter(move |&index| choice(index)).map(|index| handles[index])
}

pub(crate) fn seekers(count: usize) -> impl Iterator<Item = (Position, Velocity, Goal)> {
    (0..count).map(data::seeker).map(|[p, v, goal]| (Position(p), Velocity(v), Goal(goal)))
}

pub(crate) fn drivers(count: usize) -> impl Iterator<Item = (Transform, Speed, WorldMatrix)> {
    let row = |(pose, speed)| (transform(pose), Speed(speed), WorldMatrix(Affine3::IDENTITY));
    (0..count).map(data::driver).map(row)
}

pub(crate) fn units(count: usize) -> impl Iterator<Item = (Unit,)> {
    (0..count).map(data::vitals).map(|[health, maximum, regeneration, mana]| {
        let (team, level, experience, aim) = (1, 1, 0, Vec3::X);
        (Unit { health, maximum, regeneration, mana, team, level, experience, aim },)
    })
}

pub(crate) fn switches(count: usize) -> impl Iterator<Item = (Ticks, Ready)> {
    (0..count).map(|index| (Ticks(data::ticks(index)), Ready(true)))
}

pub(crate) fn bullets(count: usize) -> impl Iterator<Item = (Position, Velocity, Ticks)> {
    bodies(count).enumerate().map(|(index, (p, v, _))| (p, v, Ticks(data::life(index))))
}

/// The bullet that takes the place of a spent one.
#[inline]
pub(crate) fn fired(velocity: &Velocity) -> (Position, Velocity, Ticks) {
    (Position(Vec3::ZERO), *velocity, Ticks(data::LIFETIME))
}

/// The entities of `status_commands`, before any has the status.
pub(crate) fn clocked(count: usize) -> impl Iterator<Item = (Position, Velocity, Rotation, Ticks)> {
    bodies(count).enumerate().map(|(index, (p, v, r))| (p, v, r, Ticks(data::clock(index))))
}

/// What a query finds of an entity of `status_commands`.
pub(crate) type Status<'a> =
    (&'a Position, &'a Velocity, &'a Rotation, &'a Ticks, Option<&'a Value>);

pub(crate) fn report_status(check: &mut Check, (p, v, r, clock, status): Status) {
    check.body(body(p, v, r), &[clock.0 as f32, status.map_or(0.0, |status| status.0)]);
}

/// The entities of `small_buffers`. `wrap` is [`Bag`] or [`InlineBag`].
pub(crate) fn bags<List: FromIterator<f32>, T>(
    count: usize,
    wrap: fn(List) -> T,
) -> impl Iterator<Item = (T, Value)> {
    (0..count).map(move |index| (wrap(data::weights(index).collect()), Value(0.0)))
}

/// The entities of `changed_1pct`.
pub(crate) fn tallies(count: usize) -> impl Iterator<Item = (Value, Tally)> {
    (0..count).map(|_| (Value(0.0), Tally(0.0)))
}

/// The entities of `events`.
pub(crate) fn senders(count: usize) -> impl Iterator<Item = (Key, Ticks)> {
    (0..count).map(|index| (Key(index as u32), Ticks(data::ticks(index))))
}

pub(crate) fn vectors(count: usize) -> impl Iterator<Item = (VectorA, VectorB, VectorC, VectorD)> {
    let wrap = |[a, b, c, d]: [Vec3; 4]| (VectorA(a), VectorB(b), VectorC(c), VectorD(d));
    (0..count).map(data::vectors).map(wrap)
}

/// The array of `f::<By, To>` for the eight systems of `frame_4m`, in order.
macro_rules! per_pair {
    ($f:ident) => {{
        use $crate::components::{VectorA as A, VectorB as B, VectorC as C, VectorD as D};
        [
            $f::<A, B>, $f::<B, C>, $f::<C, D>, $f::<D, A>, $f::<A, B>, $f::<B, C>, $f::<C, D>,
            $f::<D, A>,
        ]
    }};
}

/// `f::<First, Second>` for the [`data::sweep_tags`] of each query in order, in rows of ten.
macro_rules! per_sweep {
    ($f:ident) => {
        per_sweep!(@rows $f; [0 1 2 3 4 5 6 7 8 9] [10 11 12 13 14 15 16 17 18 19]
            [10 11 12 13 14 15 16 17 18 19] [20 21 22 23 24 25 26 27 28 29])
    };
    (@rows $f:ident; $([$($first:literal)+] $seconds:tt)+) => {
        [$($(per_sweep!(@row $f; $first $seconds)),+),+]
    };
    (@row $f:ident; $first:literal [$($second:literal)+]) => { [$($f::<$first, $second>),+] };
}

pub(crate) use {per_pair, per_sweep};
