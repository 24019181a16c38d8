//! The bakers of meshes, materials and overrides.

use std::sync::Arc;

use dotwork_assets::Blob;
use dotwork_ecs::{Buffer, Failure, Result, sorting};
use dotwork_graphics::{Alpha, BaseColor, DrawSettings, Drawable, Emission, Image, Material};
use dotwork_graphics::{MaterialId, Metallic, NamedOverride, Roughness, Shader};
use dotwork_graphics::{Surface, Texture};

use crate::authoring::builtin::{self, MaterialOverride, MeshRenderer, MeshSource, Shape};
use crate::authoring::field::references::AssetPath;
use crate::authoring::files;
use crate::authoring::loader::image_format;
use crate::authoring::messages::quote;
use crate::authoring::model::ModelMesh;
use crate::baker::{Baker, TransformUsage};
use crate::baking::Bake;
use crate::session::assets::Assets;

/// Puts a model's mesh in the table, with its own materials unless it is given another.
pub(super) fn model(
    mesh: &Arc<ModelMesh>,
    material: Option<MaterialId>,
    baker: &mut Baker,
) -> Drawable {
    let address = Arc::as_ptr(mesh).addr();
    if !baker.assets.graphics.models.contains_key(&address) {
        let blob = baker.blobs().share(mesh.geometry.clone());
        let materials = mesh.materials.iter().map(|material| shared(material, baker.assets));
        let model = (blob.bounds(), blob, materials.collect());
        baker.assets.graphics.models.insert(address, model);
    }
    let (bounds, blob, materials) = baker.assets.graphics.models[&address].clone();
    let material = material.unwrap_or_else(|| baker.add_material(materials));
    Drawable::new(baker.add_mesh_blob(blob), bounds).with_material(material)
}

/// A model's material, made of the blobs that the scene has already, where it has equal ones.
fn shared(from: &Material, Assets { blobs, graphics, .. }: &mut Assets) -> Material {
    let mut material = Material::from(blobs.share(from.surface.clone()));
    material.images.extend(from.images.iter().map(|image| {
        let known = graphics.images.entry(image.as_bytes().as_ptr().addr());
        known.or_insert_with(|| blobs.share(image.clone())).clone()
    }));
    material
}

impl Bake for MeshRenderer {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        let written = self.material.as_ref().map(|written| baker.material(written)).transpose()?;
        let written = written.map(|material| baker.add_material(material));
        let drawable = match &self.mesh {
            MeshSource::Shape(name) => shape(*name).with_material(written.unwrap_or_default()),
            MeshSource::Model(node) => {
                let mesh =
                    node.mesh.as_ref().ok_or_else(|| Failure::new("the node has no mesh"))?;
                model(mesh, written, baker)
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

impl Baker<'_> {
    /// The material that a scene file describes, with its texture and its shader.
    ///
    /// # Errors
    /// If one of its files cannot be read, or it has properties but no shader.
    pub fn material(&mut self, written: &builtin::Material) -> Result<Material> {
        if written.shader.is_none() && !written.properties.as_slice().is_empty() {
            return Err(Failure::new(
                "the material has `properties`, but no `shader` to read them",
            ));
        }
        let mut material = Material::from(self.blobs().insert(&surface(written))?);
        material.images.extend(written.texture.as_ref().map(|file| image(file, self)).transpose()?);
        material.shader = written.shader.as_ref().map(|file| shader(file, self)).transpose()?;
        Ok(material)
    }
}

/// The surface of a material in a scene file. Its texture is image 0.
fn surface(from: &builtin::Material) -> Surface {
    Surface {
        color: from.color.to_array(),
        color_texture: from.texture.as_ref().map(|_| Texture::default()),
        metallic: from.metallic,
        roughness: from.roughness,
        emission: [from.emission.r, from.emission.g, from.emission.b],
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

fn image(file: &AssetPath, baker: &mut Baker) -> Result<Blob<Image>> {
    let bytes = baker.read(file)?;
    if let Some(known) = baker.assets.graphics.textures.get(file) {
        return Ok(known.clone());
    }
    let format = image_format(&bytes).ok_or_else(|| {
        Failure::new(format!("{} is not a PNG or JPEG image", quote(file.name())))
    })?;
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
    let source = files::decode(&bytes).map_err(not_text)?;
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
        let properties = self.properties.as_slice().iter().chain(shared.properties.as_slice());
        let mut properties: Vec<_> = properties.collect();
        // The sort is stable, so the object's own property stays in place of the file's.
        sorting::sort_by(&mut properties, |a, b| a.name.cmp(&b.name));
        properties.dedup_by(|a, b| a.name == b.name);
        let named: Buffer<_> =
            properties.iter().map(|one| NamedOverride::new(&one.name, one.value)).collect();
        if named.is_empty() { Ok(()) } else { baker.add(entity, named) }
    }
}
