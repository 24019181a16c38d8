//! The standard traits that programs rely on. A type that loses one stops this file from compiling.

use std::error::Error;
use std::fmt::Debug;

use dotwork::{describe, ecs, input, jobs, math, scene, transform};

macro_rules! assert_impl {
    ([$($bounds:tt)+] $($type:ty),+ $(,)?) => {
        const _: () = {
            const fn implements<T: $($bounds)+>() {}
            $(implements::<$type>();)+
        };
    };
}

// `?` can turn any error into a `Failure`, or into another library's boxed error.
macro_rules! assert_errors {
    ($($type:ty),+ $(,)?) => {
        assert_impl!([Error + Send + Sync + 'static] $($type),+);
    };
}

assert_errors!(
    describe::DecodeError,
    describe::EncodeError,
    describe::MigrationError,
    describe::ShapeMismatch,
    ecs::Error,
    jobs::PoolError,
    math::UnknownSimdLevel,
    math::UnsupportedSimd,
    scene::BlobError,
    scene::SaveError,
    scene::SceneError,
    transform::HierarchyError,
);
#[cfg(feature = "bake")]
assert_errors!(dotwork::bake::BakeError, dotwork::bake::ReadError, dotwork::bake::RegisterError,);
#[cfg(feature = "editor")]
assert_errors!(dotwork::bake::edit::EditError);
#[cfg(feature = "render")]
assert_errors!(dotwork::render::Error);

// These can be made on one thread and used on another.
assert_impl!([Debug + Send]
    ecs::CommandBuffer,
    ecs::Snapshot,
    ecs::SnapshotRing,
    ecs::World,
    jobs::JobArray<u32>,
    scene::BakedScene,
    scene::Save,
);
#[cfg(feature = "render")]
assert_impl!([Debug + Send] dotwork::render::Renderer);

assert_impl!([Debug + Send + Sync] ecs::Failure, scene::BlobStore);
assert_impl!([Clone + Debug + Send + Sync]
    describe::Shape,
    describe::Value,
    dotwork::Options,
    ecs::ComponentType,
    input::Input,
    dotwork::cli::report::WorldReport,
    jobs::JobHandle,
    jobs::Pool,
    scene::Blob<scene::graphics::Mesh>,
    scene::ComponentTypes,
    scene::SceneFile,
);
#[cfg(feature = "bake")]
assert_impl!([Clone + Debug + Send + Sync] dotwork::bake::Baking, dotwork::bake::SceneSource);
#[cfg(feature = "bake")]
assert_impl!([Debug]
    dotwork::bake::Baker<'_>,
    dotwork::bake::Gizmo<'_>,
    dotwork::bake::field::Reader<'_>,
);

// Markers.
assert_impl!([Copy + Debug + Default + Eq]
    ecs::Disabled,
    ecs::Prefab,
    ecs::Static,
    scene::RequestLoad,
    scene::graphics::Hidden,
);
