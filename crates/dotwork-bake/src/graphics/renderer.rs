//! The bakers of meshes, materials and overrides.

use std::collections::BTreeMap;
use std::sync::Arc;

use dotwork_ecs::{Buffer, Failure, Result};
use dotwork_scene::Blob;
use dotwork_scene::graphics::{BaseColor, DrawSettings, Drawable, Emission, Image, ImageFormat};
use dotwork_scene::graphics::{Material, MaterialId, Metallic, NamedOverride, Roughness, Shader};

use super::convert;
use crate::builtin::{self, MaterialOverride, MeshRenderer, MeshSource, Shape};
use crate::wording::quote;
use crate::{AssetPath, Bake, Baker, TransformUsage, assets, files};

/// Puts a model's mesh in the table, with its own materials unless it is given another.
pub(super) fn model(
    mesh: &Arc<assets::Mesh>,
    material: Option<MaterialId>,
    baker: &mut Baker,
) -> Result<Drawable> {
    let address = Arc::as_ptr(mesh).addr();
    if !baker.assets.graphics.models.contains_key(&address) {
        let blob = baker.blobs().insert(&convert::mesh(mesh))?;
        let parts = mesh.primitives.iter();
        let materials = parts.map(|part| convert::material(&part.material, baker.assets));
        let converted = (blob.bounds(), blob, materials.collect::<Result<_>>()?);
        baker.assets.graphics.models.insert(address, converted);
    }
    let (bounds, blob, materials) = baker.assets.graphics.models[&address].clone();
    let material = material.unwrap_or_else(|| baker.add_material(materials));
    Ok(Drawable::new(baker.enter_mesh(blob), bounds).with_material(material))
}

impl Bake for MeshRenderer {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        let written = self.material.as_ref().map(|written| material(written, baker)).transpose()?;
        let drawable = match &self.mesh {
            MeshSource::Shape(name) => shape(*name).with_material(written.unwrap_or_default()),
            MeshSource::Model(node) => {
                let mesh =
                    node.mesh.as_ref().ok_or_else(|| Failure::new("the node has no mesh"))?;
                model(mesh, written, baker)?
            }
        };
        let entity = baker.entity(TransformUsage::Renderable);
        let Self { layer, casts_shadows, receives_shadows, .. } = *self;
        match (DrawSettings { layer, casts_shadows, receives_shadows }) {
            usual if usual == DrawSettings::default() => baker.add(entity, drawable.components()),
            settings => baker.add(entity, (drawable.components(), settings)),
        }
    }
}

fn shape(shape: Shape) -> Drawable {
    match shape {
        Shape::Cube => Drawable::CUBE,
        Shape::Sphere => Drawable::SPHERE,
        Shape::Capsule => Drawable::CAPSULE,
        Shape::Cylinder => Drawable::CYLINDER,
        Shape::Plane => Drawable::PLANE,
        Shape::Cone => Drawable::CONE,
    }
}

fn material(written: &builtin::Material, baker: &mut Baker) -> Result<MaterialId> {
    if written.shader.is_none() && !written.properties.as_slice().is_empty() {
        return Err(Failure::new("the material has `properties`, but no `shader` to read them"));
    }
    let mut material = Material::from(baker.blobs().insert(&convert::written_surface(written))?);
    material.images.extend(written.texture.as_ref().map(|file| image(file, baker)).transpose()?);
    material.shader = written.shader.as_ref().map(|file| shader(file, baker)).transpose()?;
    Ok(baker.add_material(material))
}

fn image(file: &AssetPath, baker: &mut Baker) -> Result<Blob<Image>> {
    let bytes = baker.read(file)?;
    if let Some(known) = baker.assets.graphics.textures.get(file) {
        return Ok(known.clone());
    }
    let format = match *bytes {
        [0x89, b'P', b'N', b'G', ..] => ImageFormat::Png,
        [0xff, 0xd8, 0xff, ..] => ImageFormat::Jpeg,
        _ => {
            return Err(Failure::new(format!("{} is not a PNG or JPEG image", quote(file.name()))));
        }
    };
    let image = baker.blobs().insert(&Image { format, bytes: bytes.to_vec() })?;
    baker.assets.graphics.textures.insert(file.clone(), image.clone());
    Ok(image)
}

fn shader(file: &AssetPath, baker: &mut Baker) -> Result<Blob<Shader>> {
    let bytes = baker.read(file)?;
    if let Some(known) = baker.assets.graphics.shaders.get(file) {
        return Ok(known.clone());
    }
    let not_text = |_| Failure::new(format!("{} is not UTF-8 text", quote(file.name())));
    let source = files::decode(bytes.to_vec()).map_err(not_text)?;
    let shader = baker.blobs().insert(&Shader { name: file.name().to_owned(), source })?;
    baker.assets.graphics.shaders.insert(file.clone(), shader.clone());
    Ok(shader)
}

impl Bake for MaterialOverride {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        let shared = self.file.as_ref().map_or(self, |file| file.contents());
        let entity = baker.entity(TransformUsage::Renderable);
        if let Some(color) = self.color.or(shared.color) {
            baker.add(entity, BaseColor(color))?;
        }
        if let Some(metallic) = self.metallic.or(shared.metallic) {
            baker.add(entity, Metallic(metallic))?;
        }
        if let Some(roughness) = self.roughness.or(shared.roughness) {
            baker.add(entity, Roughness(roughness))?;
        }
        if let Some(emission) = self.emission.or(shared.emission) {
            baker.add(entity, Emission(emission))?;
        }
        let properties = shared.properties.as_slice().iter().chain(self.properties.as_slice());
        let named: BTreeMap<_, _> = properties.map(|one| (&one.name, one.value)).collect();
        let named: Buffer<_> =
            named.into_iter().map(|(name, value)| NamedOverride::new(name, value)).collect();
        if named.is_empty() { Ok(()) } else { baker.add(entity, named) }
    }
}
