//! From assets as they were read to the data that a baked scene holds.

use std::sync::Arc;

use dotwork_ecs::Result;
use dotwork_math::{Vec2, Vec3};
use dotwork_scene::graphics::{Alpha, Camera, Image, ImageFormat, Light, LightKind, Material};
use dotwork_scene::graphics::{Mesh, Projection, Submesh, Surface, Texture, Wrap};

use crate::session::assets::Assets;
use crate::{Color, assets, builtin};

fn rgb(color: Color) -> [f32; 3] {
    [color.r, color.g, color.b]
}

pub(super) fn mesh(mesh: &assets::Mesh) -> Mesh {
    let submesh = |part: &assets::Primitive| Submesh {
        positions: part.positions.iter().copied().map(Vec3::from).collect(),
        normals: part.normals.iter().copied().map(Vec3::from).collect(),
        tangents: part.tangents.clone(),
        uvs: part.uvs[0].iter().copied().map(Vec2::from).collect(),
        second_uvs: part.uvs[1].iter().copied().map(Vec2::from).collect(),
        colors: part.colors.clone(),
        triangles: part.triangles.clone(),
    };
    Mesh { name: mesh.name.clone(), submeshes: mesh.primitives.iter().map(submesh).collect() }
}

pub(super) fn material(from: &assets::Material, assets: &mut Assets) -> Result<Material> {
    let mut images = Vec::new();
    let mut place = |from: &Option<assets::Texture>| -> Result<_> {
        let Some(from) = from else { return Ok(None) };
        let address = Arc::as_ptr(&from.image).addr();
        if !assets.graphics.images.contains_key(&address) {
            assets.graphics.images.insert(address, assets.blobs.insert(&image(&from.image))?);
        }
        images.push(assets.graphics.images[&address].clone());
        Ok(Some(texture(from, images.len() as u32 - 1)))
    };
    let surface = Surface {
        name: from.name.clone(),
        color: from.color.to_array(),
        color_texture: place(&from.color_texture)?,
        metallic: from.metallic,
        roughness: from.roughness,
        metallic_roughness_texture: place(&from.metallic_roughness_texture)?,
        normal_texture: place(&from.normal_texture)?,
        normal_scale: from.normal_scale,
        occlusion_texture: place(&from.occlusion_texture)?,
        occlusion_strength: from.occlusion_strength,
        emission: rgb(from.emission),
        emission_texture: place(&from.emission_texture)?,
        alpha: match from.alpha {
            assets::Alpha::Opaque => Alpha::Opaque,
            assets::Alpha::Cutout(below) => Alpha::Cutout(below),
            assets::Alpha::Blend => Alpha::Blend,
        },
        double_sided: from.double_sided,
        unlit: from.unlit,
        properties: Vec::new(),
    };
    let mut material = Material::from(assets.blobs.insert(&surface)?);
    material.images = images;
    Ok(material)
}

/// The surface of a material in a scene file. Its texture is image 0.
pub(super) fn written_surface(from: &builtin::Material) -> Surface {
    Surface {
        color: from.color.to_array(),
        color_texture: from.texture.as_ref().map(|_| Texture::default()),
        metallic: from.metallic,
        roughness: from.roughness,
        emission: rgb(from.emission),
        alpha: match from.alpha {
            builtin::Alpha::Opaque => Alpha::Opaque,
            builtin::Alpha::Cutout(below) => Alpha::Cutout(below),
            builtin::Alpha::Blend => Alpha::Blend,
        },
        double_sided: from.double_sided,
        unlit: from.unlit,
        properties: from.properties.as_slice().to_vec(),
        ..Surface::default()
    }
}

fn image(from: &assets::Image) -> Image {
    let format = match from.format {
        assets::ImageFormat::Png => ImageFormat::Png,
        assets::ImageFormat::Jpeg => ImageFormat::Jpeg,
    };
    Image { format, bytes: from.bytes.clone() }
}

fn texture(from: &assets::Texture, image: u32) -> Texture {
    let assets::Texture { uv_set, scale, rotation, offset, smooth, mipmaps, .. } = *from;
    let wrap = from.wrap.map(|wrap| match wrap {
        assets::Wrap::Repeat => Wrap::Repeat,
        assets::Wrap::Mirror => Wrap::Mirror,
        assets::Wrap::Clamp => Wrap::Clamp,
    });
    Texture { image, uv_set, scale, rotation, offset, wrap, smooth, mipmaps }
}

pub(super) fn camera(
    assets::Camera { projection, aspect_ratio, near, far }: assets::Camera,
) -> Camera {
    let projection = match projection {
        assets::Projection::Perspective { vertical_fov } => {
            Projection::Perspective { vertical_fov }
        }
        assets::Projection::Orthographic { height } => Projection::Orthographic { height },
    };
    Camera { projection, aspect_ratio, near, far, ..Camera::default() }
}

pub(super) fn light(assets::Light { kind, color, intensity, range }: assets::Light) -> Light {
    let kind = match kind {
        assets::LightKind::Sun => LightKind::Sun,
        assets::LightKind::Point => LightKind::Point,
        assets::LightKind::Spot { inner_angle, outer_angle } => {
            LightKind::Spot { inner_angle, outer_angle }
        }
    };
    Light { kind, color: rgb(color), intensity, range }
}
