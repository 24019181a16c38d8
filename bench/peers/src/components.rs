//! The components, which all peers share. hecs and legion need no derive.

use bench_harness::Check;
use bench_harness::data::{self, Body, Pose};
use bevy_ecs::component::Component as BevyComponent;
use bytemuck::{Pod, Zeroable};
use flecs_ecs::prelude::Component as FlecsComponent;
use glam::{Mat4, Quat, Vec3};

macro_rules! newtypes {
    ($($name:ident($inner:ty)),+ $(,)?) => {$(
        #[derive(Clone, Copy, PartialEq, Pod, Zeroable, BevyComponent, FlecsComponent)]
        #[repr(C)]
        pub(crate) struct $name(pub(crate) $inner);
    )+};
}

newtypes!(Position(Vec3), Velocity(Vec3), Rotation(Quat), Color(Vec3));
newtypes!(Speed(f32), Value(f32), Key(u32));
newtypes!(VectorA(Vec3), VectorB(Vec3), VectorC(Vec3), VectorD(Vec3));
newtypes!(Matrix(Mat4), A(f32), B(f32), C(f32), D(f32), E(f32));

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
    (0..count).map(data::spinner).map(|(Pose { position, rotation, scale }, speed)| {
        (Transform { position, scale, rotation: Quat::from_array(rotation) }, Speed(speed))
    })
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

/// The handles of those that `half_disabled_1m` switches off.
pub(crate) fn disabled<Handle: Copy>(handles: &[Handle]) -> impl Iterator<Item = Handle> {
    (0..handles.len()).filter(|&index| data::is_disabled(index)).map(|index| handles[index])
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
