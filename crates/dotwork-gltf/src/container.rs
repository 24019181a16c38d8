//! A model's outer layers: the GLB wrapper, the JSON, its extensions and its validation.

use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::validation::{Checked, Error, Validate};
use gltf::json::{Index, Root};
use serde_json::value::RawValue;

use crate::json::{self, Members};
use crate::model::{TOO_MUCH_DATA, allowance, invalid};
use dotwork_bake::loader::LoadContext;
use dotwork_bake::loader::decode_text;
use dotwork_bake::messages::{list, quote};

pub(crate) const EXTENSIONS: [&str; 4] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_texture_transform",
];

/// The validated document and a GLB's binary chunk.
pub(crate) fn open(
    bytes: Vec<u8>,
    context: &mut LoadContext<'_>,
) -> Option<(gltf::Document, Option<Vec<u8>>)> {
    let place = context.place();
    let parsed = split(bytes).and_then(|(text, blob)| {
        // A required extension may make the rest unreadable, so it is the thing to report.
        let outline: Members<'_> = serde_json::from_str(&text).map_err(invalid)?;
        let list_at = |key| outline.get(key).map_or("[]", |list| list.get());
        let mut lacking: Vec<String> =
            serde_json::from_str(list_at("extensionsRequired")).map_err(invalid)?;
        lacking.retain(|name| !EXTENSIONS.contains(&name.as_str()));
        if !lacking.is_empty() {
            let names = list(lacking.iter().map(String::as_str));
            return Err(format!("the model requires an unsupported extension: {names}"));
        }
        check_proportion(&text)?;
        let root: Root = json::read(&text, |text| serde_json::from_str(text)).map_err(invalid)?;
        let animations: Vec<&RawValue> =
            serde_json::from_str(list_at("animations")).map_err(invalid)?;
        Ok((root, animations.len(), blob))
    });
    let (mut root, animations, blob) =
        parsed.map_err(|why| context.error::<()>(place, why, None)).ok()?;

    let mut warn = |message: String| context.warn(place, message, None);
    for name in root.extensions_used.iter().filter(|name| !EXTENSIONS.contains(&name.as_str())) {
        warn(format!("the extension {} is not supported, and is ignored", quote(name)));
    }
    for (what, count) in [("animations", animations), ("skins", root.skins.len())] {
        if count > 0 {
            warn(format!("{what} are not supported, so {count} are left out"));
        }
    }
    if root.scenes.len() > 1 {
        warn(format!("only the default scene is read, out of {}", root.scenes.len()));
    }
    set_aside_unknown(&mut root);
    show_lone_meshes(&mut root);

    let faults = faults(&root);
    let is_valid = faults.is_empty();
    faults.into_iter().for_each(|fault| _ = context.error::<()>(place, fault, None));
    is_valid.then(|| (gltf::Document::from_json_without_validation(root), blob))
}

/// The gltf crate allocates hundreds of bytes for each JSON object, even `{}`, so they are counted first.
fn check_proportion(json: &str) -> Result<(), String> {
    const BYTES_PER_OBJECT: u64 = 512;
    let objects = json.bytes().filter(|&byte| byte == b'{').count() as u64;
    match objects * BYTES_PER_OBJECT <= allowance(json.len() as u64) {
        true => Ok(()),
        false => Err(TOO_MUCH_DATA.to_owned()),
    }
}

/// Changes values that only extensions or later versions of glTF allow, so that validation passes.
fn set_aside_unknown(root: &mut Root) {
    root.animations.clear();
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.attributes.remove(&Checked::Invalid);
    }
    for accessor in &mut root.accessors {
        if matches!(accessor.component_type, Checked::Invalid) || accessor.type_ == Checked::Invalid
        {
            // No attribute that is read allows this type, so the accessor is an error only if it is used.
            accessor.component_type = Checked::Valid(GenericComponentType(ComponentType::I8));
            accessor.type_ = Checked::Valid(Type::Mat4);
        }
    }
}

/// A file with no scenes and no nodes is a library of meshes. Each gets a node, so that it is read.
fn show_lone_meshes(root: &mut Root) {
    if root.scenes.is_empty() && root.nodes.is_empty() {
        root.nodes.extend((0..).zip(&root.meshes).map(|(index, mesh)| gltf::json::Node {
            name: mesh.name.clone(),
            mesh: Some(Index::new(index)),
            ..Default::default()
        }));
    }
}

/// The JSON and the binary chunk.
fn split(bytes: Vec<u8>) -> Result<(String, Option<Vec<u8>>), String> {
    const HEADER_BYTES: usize = 12;
    let text = |json| decode_text(json).map_err(|_| invalid("it is neither GLB nor JSON"));
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("the file is a Git LFS pointer, not a model; run `git lfs pull`".to_owned());
    }
    if !bytes.starts_with(b"glTF") {
        return Ok((text(&bytes)?, None));
    }
    let declared = word(&bytes, 8).unwrap_or(HEADER_BYTES);
    if !(HEADER_BYTES..=bytes.len()).contains(&declared) {
        let found = bytes.len();
        return Err(invalid(format!("it is cut short or corrupt: {found} bytes of {declared}")));
    }
    if let Some(version) = word(&bytes, 4).filter(|&version| version != 2) {
        return Err(format!("GLB version {version} is not supported"));
    }
    let mut rest = &bytes[HEADER_BYTES..declared];
    let (b"JSON", json) = next_chunk(&mut rest)? else {
        return Err(invalid("its first chunk is not the JSON"));
    };
    // The binary chunk can only come second. Chunks of other types must be ignored.
    let second = (!rest.is_empty()).then(|| next_chunk(&mut rest)).transpose()?;
    let blob = second.filter(|&(kind, _)| kind == b"BIN\0").map(|(_, blob)| blob.to_vec());
    // Some exporters pad the JSON with zeros instead of spaces.
    Ok((text(json)?.trim_end_matches('\0').to_owned(), blob))
}

fn word(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

/// Takes the first chunk off the rest of a GLB, and gives its type and its contents.
fn next_chunk<'a>(rest: &mut &'a [u8]) -> Result<(&'a [u8; 4], &'a [u8]), String> {
    let all = *rest;
    let chunk = word(all, 0).and_then(|length| {
        let (kind, after) = all[4..].split_first_chunk()?;
        let contents;
        (contents, *rest) = after.split_at_checked(length)?;
        Some((kind, contents))
    });
    chunk.ok_or_else(|| invalid("a chunk is longer than the rest of the file"))
}

fn faults(root: &Root) -> Vec<String> {
    if !root.asset.version.starts_with("2.") {
        return vec![format!("glTF version {} is not supported", quote(&root.asset.version))];
    }
    if let Some(least) = root.asset.min_version.as_ref().filter(|&least| least != "2.0") {
        return vec![format!(
            "the model requires glTF version {}, and only 2.0 is read",
            quote(least)
        )];
    }
    // The crate's validation follows these indices before it checks them.
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut accessors = primitives.flat_map(|primitive| primitive.attributes.values());
    if let Some(index) = accessors.find(|index| index.value() >= root.accessors.len()) {
        return vec![invalid(format!("a mesh uses accessor {index}, which does not exist"))];
    }
    let mut faults = Vec::new();
    root.validate(root, gltf::json::Path::new, &mut |path, error| {
        if faults.len() < dotwork_bake::limits::PROBLEMS {
            let path = path().0;
            if !(error == Error::Missing && is_optional(&path)) {
                faults.push(invalid(format!("{path}: {error}")));
            }
        }
    });
    faults
}

/// Whether glTF lets a file leave out the property at this path, which the crate insists on.
fn is_optional(path: &str) -> bool {
    [("accessors", ".bufferView"), ("meshes", "[\"POSITION\"]"), ("textures", ".source")]
        .into_iter()
        .any(|(list, property)| path.starts_with(list) && path.ends_with(property))
}
