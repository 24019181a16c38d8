//! Materials, textures and images.

use std::collections::HashMap;

use dotwork_scene::Blob;
use dotwork_scene::graphics::{Alpha, Image, Material, Surface, Texture, Wrap};
use gltf::json::extensions::texture::TextureTransform;
use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, MinFilter, WrappingMode};
use serde_json::{Map, Value as Json};

use super::container::is_data;
use super::{Decoded, Model, invalid, label};
use crate::AssetPath;
use crate::fingerprint::Digest;
use crate::graphics::image_format;

/// What has been decoded so far, so that each is decoded once and shared.
#[derive(Default)]
pub(super) struct Materials {
    materials: HashMap<Option<usize>, Option<Decoded<Material>>>,
    images: HashMap<ImageSource, Option<Decoded<Blob<Image>>>>,
}

#[derive(PartialEq, Eq, Hash)]
enum ImageSource {
    Embedded(usize),
    File(AssetPath),
}

impl Model<'_> {
    pub(super) fn material(
        &mut self,
        source: &gltf::Material<'_>,
        cache: &mut Materials,
    ) -> Option<Decoded<Material>> {
        if !cache.materials.contains_key(&source.index()) {
            let material = self.decode_material(source, cache);
            cache.materials.insert(source.index(), material);
        }
        cache.materials[&source.index()].clone()
    }

    fn decode_material(
        &mut self,
        source: &gltf::Material<'_>,
        cache: &mut Materials,
    ) -> Option<Decoded<Material>> {
        // glTF's default is a bare metal, which is black with no sky to reflect.
        let Some(index) = source.index() else {
            let matt = Surface { roughness: 1.0, ..Surface::default() };
            let (surface, content) = self.blob(&matt, "the default material")?;
            return Some((surface.into(), content));
        };
        let json = &self.gltf.as_json().materials[index];
        let pbr = &json.pbr_metallic_roughness;
        let strength = source.emissive_strength().unwrap_or(1.0);
        let emission = source.emissive_factor().map(|channel| channel * strength);
        let mut material = Surface {
            name: source.name().unwrap_or_default().to_owned(),
            color: pbr.base_color_factor.0,
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            normal_scale: json.normal_texture.as_ref().map_or(1.0, |normal| normal.scale),
            occlusion_strength: json.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
            emission,
            alpha: match source.alpha_mode() {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Cutout(source.alpha_cutoff().unwrap_or(0.5)),
                AlphaMode::Blend => Alpha::Blend,
            },
            double_sided: source.double_sided(),
            unlit: source.unlit(),
            ..Surface::default()
        };
        let (normal, occlusion) = (material.normal_scale, material.occlusion_strength);
        let cutoff = source.alpha_cutoff().unwrap_or(0.5);
        let factors = [material.metallic, material.roughness, normal, occlusion, cutoff];
        let numbers = [&material.color[..], &emission, &factors].concat();
        let label = label("material", source.name(), index);
        if !numbers.iter().all(|number| number.is_finite()) {
            return self.error(invalid(format!("{label} has a number that is not finite")));
        }

        let normals = json.normal_texture.as_ref().map(|map| {
            Use::untyped(
                map.index.value(),
                map.tex_coord,
                map.extensions.as_ref().map(|e| &e.others),
            )
        });
        let shade = json.occlusion_texture.as_ref().map(|map| {
            Use::untyped(
                map.index.value(),
                map.tex_coord,
                map.extensions.as_ref().map(|e| &e.others),
            )
        });
        let metal = pbr.metallic_roughness_texture.as_ref().map(Use::from);
        let slots = [
            (&mut material.color_texture, pbr.base_color_texture.as_ref().map(Use::from)),
            (&mut material.metallic_roughness_texture, metal),
            (&mut material.normal_texture, normals),
            (&mut material.occlusion_texture, shade),
            (&mut material.emission_texture, json.emissive_texture.as_ref().map(Use::from)),
        ];
        let (mut digest, mut images) = (Digest::new(), Vec::new());
        for (slot, usage) in slots {
            let found = usage.and_then(|usage| self.texture(&usage, cache));
            let Some((texture, (image, content))) = found else { continue };
            *slot = Some(Texture { image: images.len() as u32, ..texture });
            digest.part(Some(content));
            images.push(image);
        }
        let (surface, content) = self.blob(&material, &label)?;
        let mut material = Material::from(surface);
        material.images = images;
        Some((material, digest.part(Some(content)).finish()))
    }

    /// A texture and the image that it shows. Returns `None` after an error or a warning.
    fn texture(
        &mut self,
        usage: &Use,
        cache: &mut Materials,
    ) -> Option<(Texture, Decoded<Blob<Image>>)> {
        let Some(source) = self.gltf.textures().nth(usage.texture) else {
            return self.error(invalid(format!("texture {} does not exist", usage.texture)));
        };
        let label = label("texture", source.name(), source.index());
        let transform = match &usage.transform {
            Ok(transform) => transform,
            Err(cause) => return self.error(invalid(format!("the transform of {label}: {cause}"))),
        };
        let uv_set = transform.tex_coord.unwrap_or(usage.uv_set);
        if uv_set > 1 {
            self.warn(format!("{label} uses coordinate set {uv_set}, so it is left out"));
            return None;
        }
        let image = self.gltf.as_json().textures[source.index()].source.value();
        let image = self.image(image, cache)?;
        let sampler = source.sampler();
        let texture = Texture {
            image: 0,
            uv_set: uv_set as u8,
            scale: transform.scale.0,
            rotation: transform.rotation.0,
            offset: transform.offset.0,
            wrap: [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
                WrappingMode::Repeat => Wrap::Repeat,
                WrappingMode::MirroredRepeat => Wrap::Mirror,
                WrappingMode::ClampToEdge => Wrap::Clamp,
            }),
            smooth: sampler.mag_filter() != Some(MagFilter::Nearest),
            mipmaps: !matches!(sampler.min_filter(), Some(MinFilter::Nearest | MinFilter::Linear)),
        };
        let numbers = [&texture.scale[..], &texture.offset, &[texture.rotation]].concat();
        if !numbers.iter().all(|number| number.is_finite()) {
            return self.error(invalid(format!("{label} has a number that is not finite")));
        }
        Some((texture, image))
    }

    fn image(&mut self, index: usize, cache: &mut Materials) -> Option<Decoded<Blob<Image>>> {
        let gltf = self.gltf;
        let Some(json) = gltf.as_json().images.get(index) else {
            return self.error(invalid("a texture has no image"));
        };
        let file = match json.uri.as_deref().filter(|uri| !is_data(uri)) {
            Some(uri) => Some(self.file(uri)?),
            None => None,
        };
        let source = file.as_ref().map(|file| ImageSource::File(file.asset.clone()));
        let decode = || {
            let label = label("image", json.name.as_deref(), index);
            let bytes = match (file, &json.uri) {
                (Some(file), _) => self.loader.read(&file, self.place)?,
                (None, Some(uri)) => self.data(uri)?,
                (None, None) => {
                    let view = json.buffer_view.and_then(|view| gltf.views().nth(view.value()));
                    let bytes = view.and_then(|view| self.view_bytes(&view)).map(<[u8]>::to_vec);
                    let bytes =
                        bytes.or_else(|| self.error(invalid(format!("{label} has no data"))))?;
                    self.spend(bytes.len() as u64)?;
                    bytes
                }
            };
            let Some(format) = image_format(&bytes) else {
                self.warn(format!("{label} is neither PNG nor JPEG, so it is left out"));
                return None;
            };
            self.blob(&Image { format, bytes }, &label)
        };
        cache
            .images
            .entry(source.unwrap_or(ImageSource::Embedded(index)))
            .or_insert_with(decode)
            .clone()
    }
}

/// A material's reference to a texture.
struct Use {
    texture: usize,
    uv_set: u32,
    transform: serde_json::Result<TextureTransform>,
}

impl Use {
    /// For the textures whose transform the gltf crate leaves as JSON.
    fn untyped(texture: usize, uv_set: u32, extensions: Option<&Map<String, Json>>) -> Self {
        let json = extensions.and_then(|all| all.get("KHR_texture_transform")).cloned();
        let transform = json.map_or_else(|| Ok(Default::default()), serde_json::from_value);
        Self { texture, uv_set, transform }
    }
}

impl From<&gltf::json::texture::Info> for Use {
    fn from(info: &gltf::json::texture::Info) -> Self {
        let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.clone());
        let transform = Ok(transform.unwrap_or_default());
        Self { texture: info.index.value(), uv_set: info.tex_coord, transform }
    }
}
