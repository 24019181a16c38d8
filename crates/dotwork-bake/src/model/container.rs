//! A model's outer layers: the GLB wrapper, the JSON, extensions, and the files that it names.

use std::collections::{BTreeMap, HashSet};

use base64::Engine;
use gltf::json::validation::{Checked, Validate};
use serde_json::value::RawValue;

use super::{Model, TOO_MUCH_DATA, allowance, invalid};
use crate::Place;
use crate::files::{self, FoundFile};
use crate::read::Loader;
use crate::wording::{list, quote};

const EXTENSIONS: [&str; 4] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_texture_transform",
];

/// The validated document and a GLB's binary chunk.
pub(super) fn open(
    bytes: Vec<u8>,
    place: Place,
    loader: &mut Loader,
) -> Option<(gltf::Document, Option<Vec<u8>>)> {
    let parsed = split(bytes).and_then(|(json, blob)| {
        // A required extension may make the rest unreadable, so it is the thing to report.
        let outline: BTreeMap<String, &RawValue> = serde_json::from_str(&json).map_err(invalid)?;
        let required = outline.get("extensionsRequired").map_or("[]", |names| names.get());
        let mut lacking: Vec<String> = serde_json::from_str(required).map_err(invalid)?;
        lacking.retain(|name| !EXTENSIONS.contains(&name.as_str()));
        if !lacking.is_empty() {
            let names = list(lacking.iter().map(String::as_str));
            return Err(format!("the model requires an unsupported extension: {names}"));
        }
        check_proportion(&json)?;
        let mended = with_nodes_in_each_scene(outline);
        let root = serde_json::from_str::<gltf::json::Root>(mended.as_ref().unwrap_or(&json));
        Ok((root.map_err(invalid)?, blob))
    });
    let (mut root, blob) = parsed.map_err(|why| loader.errors.add(place, why, None)).ok()?;

    let mut warn = |message| loader.warnings.add(place, message, None);
    for name in root.extensions_used.iter().filter(|name| !EXTENSIONS.contains(&name.as_str())) {
        warn(format!("the extension {} is not supported, and is ignored", quote(name)));
    }
    for (what, count) in [("animations", root.animations.len()), ("skins", root.skins.len())] {
        if count > 0 {
            warn(format!("{what} are not supported, so {count} are left out"));
        }
    }
    if root.scenes.len() > 1 {
        warn(format!("only the default scene is read, out of {}", root.scenes.len()));
    }
    root.animations.clear();
    // Attributes of an application's own, such as `_ID`, fail validation without this.
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.attributes.remove(&Checked::Invalid);
    }

    let faults = faults(&root);
    let is_valid = faults.is_empty();
    faults.into_iter().for_each(|fault| loader.errors.add(place, fault, None));
    is_valid.then(|| (gltf::Document::from_json_without_validation(root), blob))
}

/// The crate makes hundreds of bytes of each object, even of `{}`, so they are counted first.
fn check_proportion(json: &str) -> Result<(), String> {
    const BYTES_PER_OBJECT: u64 = 512;
    let objects = json.bytes().filter(|&byte| byte == b'{').count() as u64;
    match objects * BYTES_PER_OBJECT <= allowance(json.len() as u64) {
        true => Ok(()),
        false => Err(TOO_MUCH_DATA.to_owned()),
    }
}

/// glTF lets an empty scene leave out `nodes`, and the crate does not. Gives the JSON, if it differs.
fn with_nodes_in_each_scene(outline: BTreeMap<String, &RawValue>) -> Option<String> {
    let mut scenes: Vec<BTreeMap<String, &RawValue>> =
        serde_json::from_str(outline.get("scenes")?.get()).ok()?;
    if scenes.iter().all(|scene| scene.contains_key("nodes")) {
        return None;
    }
    let none: &RawValue = serde_json::from_str("[]").ok()?;
    scenes.iter_mut().for_each(|scene| _ = scene.entry("nodes".into()).or_insert(none));
    let scenes = serde_json::value::to_raw_value(&scenes).ok()?;
    let mut mended = outline;
    mended.insert("scenes".into(), &scenes);
    serde_json::to_string(&mended).ok()
}

/// The JSON and the binary chunk.
fn split(bytes: Vec<u8>) -> Result<(String, Option<Vec<u8>>), String> {
    const HEADER_BYTES: usize = 12;
    let text = |json| files::decode(json).map_err(|_| invalid("it is neither GLB nor JSON"));
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("the file is a Git LFS pointer, not a model; run `git lfs pull`".to_owned());
    }
    if !bytes.starts_with(b"glTF") {
        return Ok((text(bytes)?, None));
    }
    let declared = bytes.get(8..).and_then(<[u8]>::first_chunk).copied().map(u32::from_le_bytes);
    let declared = declared.map_or(HEADER_BYTES, |length| length as usize);
    if !(HEADER_BYTES..=bytes.len()).contains(&declared) {
        let found = bytes.len();
        return Err(invalid(format!("it is cut short or corrupt: {found} bytes of {declared}")));
    }
    let glb = gltf::Glb::from_slice(&bytes[..declared]).map_err(invalid)?;
    // Some exporters pad the JSON with zeros instead of spaces.
    let json = text(glb.json.into_owned())?.trim_end_matches('\0').to_owned();
    Ok((json, glb.bin.map(|chunk| chunk.into_owned())))
}

fn faults(root: &gltf::json::Root) -> Vec<String> {
    if !root.asset.version.starts_with("2.") {
        return vec![format!("glTF version {} is not supported", quote(&root.asset.version))];
    }
    // The crate's validation follows these indices before it checks them.
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut accessors = primitives.flat_map(|primitive| primitive.attributes.values());
    if let Some(index) = accessors.find(|index| index.value() >= root.accessors.len()) {
        return vec![invalid(format!("a mesh uses accessor {index}, which does not exist"))];
    }
    let mut faults = Vec::new();
    root.validate(root, gltf::json::Path::new, &mut |path, error| {
        if faults.len() < crate::limits::PROBLEMS {
            faults.push(invalid(format!("{}: {error}", path())));
        }
    });
    faults
}

impl Model<'_> {
    /// Returns how many bytes lie in distinct files other than the model's own.
    pub(super) fn load_buffers(&mut self, mut blob: Option<Vec<u8>>) -> Option<u64> {
        let (mut seen, mut distinct, mut total) = (HashSet::new(), 0, 0);
        for buffer in self.gltf.buffers() {
            let index = buffer.index();
            let mut bytes = match buffer.source() {
                gltf::buffer::Source::Bin => blob
                    .take()
                    .or_else(|| self.error(invalid(format!("buffer {index} has no data"))))?,
                gltf::buffer::Source::Uri(uri) if is_data(uri) => self.data(uri)?,
                gltf::buffer::Source::Uri(uri) => {
                    let file = self.file(uri)?;
                    let bytes = self.loader.read(&file, self.place)?;
                    distinct += if seen.insert(file.asset) { bytes.len() as u64 } else { 0 };
                    total += bytes.len() as u64;
                    bytes
                }
            };
            // Each buffer that names a file gets a copy of it.
            if total > 4 * distinct {
                return self.error(invalid("many buffers name the same file"));
            }
            let (found, declared) = (bytes.len(), buffer.length());
            if found < declared {
                let cause = format!("buffer {index} is cut short: {found} bytes of {declared}");
                return self.error(invalid(cause));
            }
            bytes.truncate(declared);
            self.buffers.push(bytes);
        }
        Some(distinct)
    }

    /// The bytes in a `data:` URI.
    pub(super) fn data(&mut self, uri: &str) -> Option<Vec<u8>> {
        let encoded = uri.split_once(";base64,").map(|(_, encoded)| encoded.trim_end_matches('='));
        let engine = base64::engine::general_purpose::STANDARD_NO_PAD;
        let bytes = encoded.and_then(|encoded| engine.decode(encoded).ok());
        bytes.or_else(|| self.error(invalid(format!("{} is not valid base64", quote(uri)))))
    }

    /// The file that a URI names. Nothing is ever fetched from a network.
    pub(super) fn file(&mut self, uri: &str) -> Option<FoundFile> {
        let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        if path.contains(':') || path.starts_with(['/', '\\']) {
            return self.error(format!("cannot use {}: it is not a relative path", quote(uri)));
        }
        self.loader.find(&path, self.place)
    }
}

pub(super) fn is_data(uri: &str) -> bool {
    uri.starts_with("data:")
}
