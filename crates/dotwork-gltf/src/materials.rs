//! Materials, textures and images.

use std::collections::HashMap;

use dotwork_assets::Blob;
use dotwork_graphics::{Alpha, Image, Material, MinFilter, Surface, Texture, Wrap};
use gltf::json::extensions::texture::TextureTransform;
use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, MinFilter as GltfFilter, WrappingMode};
use serde_json::{Map, Value as Json};

use crate::model::{Model, invalid, label};
use crate::{json, resources};
use dotwork_bake::AssetPath;
use dotwork_bake::loader::image_format;

/// Which of a model's sets of texture coordinates become the two sets of a submesh.
pub(crate) type UvSets = [u32; 2];

/// What has been decoded so far, so that each is decoded once and shared.
#[derive(Default)]
pub(crate) struct Materials {
    materials: HashMap<Option<usize>, Option<(Material, UvSets)>>,
    images: HashMap<ImageSource, Option<Blob<Image>>>,
}

#[derive(PartialEq, Eq, Hash)]
enum ImageSource {
    Embedded(usize),
    File(AssetPath),
}

impl Model<'_, '_> {
    pub(crate) fn material(
        &mut self,
        source: &gltf::Material<'_>,
        cache: &mut Materials,
    ) -> Option<(Material, UvSets)> {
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
    ) -> Option<(Material, UvSets)> {
        // glTF's default is a bare metal, which is black with no sky to reflect.
        let Some(index) = source.index() else {
            let matt = Surface { roughness: 1.0, ..Surface::default() };
            let surface = self.blob(&matt, "the default material")?;
            return Some((surface.into(), [0, 1]));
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
        let mut images = Vec::new();
        let used_sets = slots.iter().filter_map(|(_, usage)| usage.as_ref().map(Use::uv_set));
        let uv_sets = choose_uv_sets(&used_sets.collect::<Vec<_>>());
        for (slot, usage) in slots {
            let found = usage.and_then(|usage| self.texture(&usage, uv_sets, cache));
            let Some((texture, image)) = found else { continue };
            *slot = Some(Texture { image: images.len() as u32, ..texture });
            images.push(image);
        }
        let surface = self.blob(&material, &label)?;
        let mut material = Material::from(surface);
        material.images = images;
        Some((material, uv_sets))
    }

    /// A texture and the image that it shows. Returns `None` after an error or a warning.
    fn texture(
        &mut self,
        usage: &Use,
        uv_sets: UvSets,
        cache: &mut Materials,
    ) -> Option<(Texture, Blob<Image>)> {
        let Some(source) = self.gltf.textures().nth(usage.texture) else {
            return self.error(invalid(format!("texture {} does not exist", usage.texture)));
        };
        let label = label("texture", source.name(), source.index());
        let transform = match &usage.transform {
            Ok(transform) => transform,
            Err(cause) => return self.error(invalid(format!("the transform of {label}: {cause}"))),
        };
        let Some(uv_set) = uv_sets.iter().position(|&set| set == usage.uv_set()) else {
            self.warn(format!(
                "{label} is left out, as its material uses over two sets of coordinates"
            ));
            return None;
        };
        let root = self.gltf.as_json();
        let image = root.textures[source.index()].source.value();
        // After validation, an index is out of range only if the file left it out.
        if image >= root.images.len() {
            self.warn(format!("{label} has no PNG or JPEG image, so it is left out"));
            return None;
        }
        let image = self.image(image, cache)?;
        let sampler = source.sampler();
        let filter = match sampler.min_filter() {
            Some(GltfFilter::Nearest) => MinFilter::Nearest,
            Some(GltfFilter::Linear) => MinFilter::Linear,
            Some(GltfFilter::NearestMipmapNearest) => MinFilter::NearestMipmapNearest,
            Some(GltfFilter::LinearMipmapNearest) => MinFilter::LinearMipmapNearest,
            Some(GltfFilter::NearestMipmapLinear) => MinFilter::NearestMipmapLinear,
            Some(GltfFilter::LinearMipmapLinear) | None => MinFilter::LinearMipmapLinear,
        };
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
            mipmaps: !matches!(filter, MinFilter::Nearest | MinFilter::Linear),
            min_filter: Some(filter),
        };
        let numbers = [&texture.scale[..], &texture.offset, &[texture.rotation]].concat();
        if !numbers.iter().all(|number| number.is_finite()) {
            return self.error(invalid(format!("{label} has a number that is not finite")));
        }
        Some((texture, image))
    }

    fn image(&mut self, index: usize, cache: &mut Materials) -> Option<Blob<Image>> {
        let gltf = self.gltf;
        let json = &gltf.as_json().images[index];
        let file = match json.uri.as_deref().filter(|uri| !resources::is_data(uri)) {
            Some(uri) => Some(resources::file(uri, self.context)?),
            None => None,
        };
        let source = file.as_ref().map(|file| ImageSource::File(file.clone()));
        let decode = || {
            let label = label("image", json.name.as_deref(), index);
            let bytes = match (file, &json.uri) {
                (Some(file), _) => self.context.read(&file, self.context.place())?,
                (None, Some(uri)) => resources::data(uri, self.context)?,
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

/// A submesh has two sets of coordinates. If a material uses a set after the second, that replaces
/// one of the first two that the material does not use.
fn choose_uv_sets(used: &[u32]) -> UvSets {
    let mut sets = [0, 1];
    for &set in used {
        if !sets.contains(&set)
            && let Some(spare) = sets.iter_mut().rfind(|kept| !used.contains(kept))
        {
            *spare = set;
        }
    }
    sets
}

/// A material's reference to a texture.
struct Use {
    texture: usize,
    uv_set: u32,
    transform: Result<TextureTransform, String>,
}

impl Use {
    /// For the textures whose transform the gltf crate leaves as JSON.
    fn untyped(texture: usize, uv_set: u32, extensions: Option<&Map<String, Json>>) -> Self {
        let written = extensions.and_then(|all| all.get("KHR_texture_transform"));
        let text = written.map_or_else(|| "{}".to_owned(), Json::to_string);
        Self { texture, uv_set, transform: json::read(&text, |text| serde_json::from_str(text)) }
    }

    /// The model's set of coordinates that places the texture.
    fn uv_set(&self) -> u32 {
        let replaced = self.transform.as_ref().ok().and_then(|transform| transform.tex_coord);
        replaced.unwrap_or(self.uv_set)
    }
}

impl From<&gltf::json::texture::Info> for Use {
    fn from(info: &gltf::json::texture::Info) -> Self {
        let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.clone());
        let transform = Ok(transform.unwrap_or_default());
        Self { texture: info.index.value(), uv_set: info.tex_coord, transform }
    }
}
