//! What a renderer draws, as data that needs no GPU.
//!
//! Units and conventions are glTF's, except that cameras and lights face +Z as models do. Colours
//! are linear, with straight alpha last.
//!
//! The structs with public fields may gain more. Make them with a constructor, or end a literal with
//! `..` and a constructor or the default, as in `Light { range: Some(9.0), ..Light::point(color, 40.0) }`.
//!
//! | To | Use |
//! |---|---|
//! | Make an entity visible | [`Drawable`], which gives it [`Drawn`] and [`LocalBounds`] |
//! | Add a mesh or material, or bind a component to a property | [`Graphics`] |
//! | Change one entity's look | [`BaseColor`], [`Emission`], [`Metallic`], [`Roughness`] |
//! | Change it on this machine only | [`Tint`], [`Look`], [`DrawnMatrix`] |
//! | Choose when it is drawn | [`Hidden`], [`DetailLevel`], [`DrawSettings`] |
//! | Look at it | [`Camera`], [`View`], [`Light`], [`Environment`] |
//! | Fit a model into a scene | [`ModelCamera`], [`LampExposure`] |
//! | Draw lines for a frame | [`DebugLines`] |
//!
//! ```
//! # use dotwork_ecs::*;
//! # use dotwork_math::Vec3;
//! # use dotwork_graphics::*;
//! # use dotwork_transform::LocalTransform;
//! let mut world = World::new();
//! world.add_plugin(graphics_plugin)?;
//!
//! let part = Submesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]);
//! let mesh = Mesh::new("Shard", [part]);
//! let shard = world.resource_mut::<Graphics>()?.add_mesh(&mesh)?;
//! world.spawn((shard.at(LocalTransform::from_xyz(0.0, 1.0, 0.0)), BaseColor(Color::RED)));
//! # Ok::<(), Failure>(())
//! ```

mod attributes;
mod camera;
mod color;
mod drawn;
mod facing;
mod ids;
mod imported;
mod lines;
mod look;
mod material;
mod mesh;
mod overrides;
mod registry;
mod shapes;
mod table;
mod texture;
mod upgrade;
mod view;

pub use attributes::{ArchivedAttributeValues, AttributeValue, AttributeValues};
pub use camera::{Camera, Environment, Light, LightKind, Projection};
pub use color::Color;
pub use dotwork_assets::LocalBounds;
use dotwork_ecs::{Buffer, Result, World};
pub use drawn::{DetailLevel, DrawSettings, Drawable, Drawn, Hidden};
pub use facing::{FacesBackward, Refacing};
pub use ids::{MaterialId, MeshId};
pub use imported::{LampExposure, ModelCamera};
pub use lines::{DebugLine, DebugLines};
pub use look::{DrawnMatrix, Look, Tint};
pub use material::{
    Alpha, ArchivedAlpha, ArchivedProperty, ArchivedPropertyValue, ArchivedShader, ArchivedSurface,
    Material, Property, PropertyValue, Shader, Surface,
};
pub use mesh::{ArchivedMesh, ArchivedSubmesh, Mesh, Submesh};
pub use overrides::{BaseColor, Emission, Metallic, NamedOverride, OverrideColumn, Roughness};
pub use registry::Graphics;
pub use table::DrawTable;
pub use texture::{
    ArchivedImage, ArchivedImageFormat, ArchivedMinFilter, ArchivedTexture, ArchivedWrap, Image,
    ImageFormat, MinFilter, Texture, Wrap,
};
pub use view::{Frustum, Ray, View};

/// The components that a baked file may hold.
pub(crate) type Components = (
    (Drawn, LocalBounds, DrawTable, DrawSettings, Hidden, DetailLevel),
    (BaseColor, Emission, Metallic, Roughness, Buffer<NamedOverride>),
    (Camera, ModelCamera, Light, LampExposure, FacesBackward, Environment),
);

/// Adds the resources [`Graphics`] and [`DebugLines`], unless the world has them.
pub fn graphics_plugin(world: &mut World) -> Result {
    if !world.has_resource::<Graphics>() {
        world.insert_left_out_resource(Graphics::default());
    }
    if !world.has_resource::<DebugLines>() {
        world.insert_left_out_resource(DebugLines::default());
    }
    Ok(())
}
