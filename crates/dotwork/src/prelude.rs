//! What a game needs, for `use dotwork::prelude::*`. The rest is in each layer's module.

#[cfg(feature = "bake")]
pub use crate::bake::AppBaking as _;
#[cfg(any(feature = "editor", all(feature = "bake", feature = "render")))]
pub use crate::bake::RunningAppBaking as _;
#[cfg(feature = "bake")]
pub use crate::bake::{
    AssetPath, Authoring, Bake, Baker, EmbeddedPrefab, Gizmo, ObjectRef, StreamedPrefab,
    TransformUsage,
};
#[cfg(feature = "app")]
pub use crate::camera::{FlyCamera, OrbitCamera};
pub use crate::describe::Describe;
pub use crate::ecs::{
    Absent, Added, AnyOf, Buffer, BufferElement, Bundle, Cache, Changed, ChunkIndex, ChunkJob,
    CommandBuffer, CommandWriter, Commands, Component, DenseIndex, DidChange, Disabled, Enabled,
    EnabledMut, Entity, EntityJob, Error, Failure, Filter, FixedRate, Group, IgnoreEnabled,
    IncludeDisabled, IncludePrefabs, IntoSystem, Jobs, Linked, LinkedGroup, Local, Lookup, Mut,
    OfAncestor, OfTarget, Or, OrderChanged, ParamSet, Params, PerChunk, PlaybackPoint, Plugin,
    Prefab, Query, QueryChunk, QueryData, Relationship, Res, ResMut, Result, Sim, Single, Snapshot,
    SnapshotRing, Sources, Split, State, Static, System, SystemOptions, SystemParam, Time,
    VariableRate, With, WithDisabled, WithPresent, Without, World, groups, playback,
};
pub use crate::ecs::{CurrentState, DespawnOnExit, NextState, StepFraction, TimeScale, Timer};
pub use crate::ecs::{
    EntityOnly, Event, EventReader, EventWriter, On, OnAdd, OnDestroy, OnRemove, OnSet,
};
#[cfg(feature = "app")]
pub use crate::input::{Input, Key, MouseButton, Window};
#[cfg(feature = "inspector")]
pub use crate::inspector::{AppInspector as _, RunningAppInspector as _};
pub use crate::jobs::{
    JobArray, JobCell, JobHandle, JobList, JobMap, JobMultiMap, JobQueue, Pool, profile,
};
#[cfg(feature = "app")]
pub use crate::local::{
    AppDebugViews as _, AppEffects as _, AppFollowers as _, Effects, Follow, Smoothed,
};
pub use crate::math::{
    self, Aabb, Affine3, IVec2, IVec3, Mat3, Quat, Random, UVec2, UVec3, Vec2, Vec2Swizzles as _,
    Vec3, Vec3Swizzles as _, Vec4Swizzles as _, simd, vec2, vec3,
};
#[cfg(feature = "navigation")]
pub use crate::navigation::{
    Agent, AgentSize, AgentState, AppNavigation as _, FlowField, Goal, NavLink, NavMesh,
    NavObstacle, Navigation, PathRequest,
};
#[cfg(feature = "physics")]
pub use crate::physics::{
    AppPhysics as _, Axes, Body, BodyKind, Cast, Character, CharacterInput, CharacterState,
    Collider, ColliderMesh, ColliderShape, Collision, CollisionLayers, Collisions, Force, Gravity,
    Impulse, Joint, JointState, Motor, Physics, PhysicsStep, Touches, Vehicle, VehicleInput,
    VehicleState, Velocity,
};
#[cfg(feature = "rollback")]
pub use crate::rollback::AppRollback as _;
#[cfg(feature = "app")]
pub use crate::scene::graphics::{
    BaseColor, Camera, Color, DebugLines, Drawable, Drawn, DrawnMatrix, Emission, Graphics, Hidden,
    Look, Material, MaterialId, MeshId, Surface, Tint,
};
#[cfg(feature = "app")]
pub use crate::scene::{
    Blob, LoadOptions, LoadState, LoadedPrefab, Name, PrefabRef, RequestPrefab, SceneLoading, blob,
};
#[cfg(feature = "spatial")]
pub use crate::spatial::{
    AppSpatial as _, Indexed, Spatial, SpatialIndex, SpatialItem, SpatialLayers,
};
#[cfg(feature = "terrain")]
pub use crate::terrain::{AppTerrain as _, Terrain};
#[cfg(feature = "transform")]
pub use crate::transform::{
    Ancestry, Child, Children, Hierarchy, HierarchyCommands, LocalToWorld, LocalTransform, Parent,
    PostTransform, Transforms, world_matrix,
};
#[cfg(feature = "render")]
pub use crate::window::{AppOverlays as _, RunningAppScreen as _};
#[cfg(feature = "app")]
pub use crate::{App, Options, RunningApp};
#[cfg(feature = "app")]
pub use crate::{
    DefaultPlugins as _,
    app::{ChangeScene, Exit, Request, Requests, Restart},
    camera::RunningAppView as _,
    input::{AppWindow as _, RunningAppInput as _},
    scene::{AppMigrations as _, AppSaves as _, AppStreaming as _, RunningAppSaves as _},
    scene::{LoadGame, SaveGame, SaveToBytes},
};
