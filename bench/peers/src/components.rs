//! The components, which all peers share. hecs and legion need no derive.

use bench_harness::data::{self, Body, Pose};
use bevy_ecs::component::Component as BevyComponent;
use bytemuck::{Pod, Zeroable};
use flecs_ecs::prelude::Component as FlecsComponent;
use glam::{Quat, Vec3};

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
pub(crate) fn fragment(kind: usize) -> impl Iterator<Item = (Value, Key)> {
    let first = kind * data::FRAGMENT_LEN;
    (first..first + data::FRAGMENT_LEN).map(|index| (Value(data::value(index)), Key(index as u32)))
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

pub(crate) use per_pair;
