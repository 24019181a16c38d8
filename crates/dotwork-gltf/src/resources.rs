//! The buffers of a model, and the URIs that lead to buffers and images.

use std::collections::HashMap;
use std::rc::Rc;

use base64::Engine;
use percent_encoding::percent_decode_str;

use crate::model::invalid;
use dotwork_bake::AssetPath;
use dotwork_bake::loader::LoadContext;
use dotwork_bake::messages::quote;

/// The bytes of each buffer, which may go on past its length, and how many bytes were read from
/// other files. `binary_chunk` is that of a GLB.
pub(crate) fn load_buffers(
    gltf: &gltf::Document,
    mut binary_chunk: Option<Vec<u8>>,
    context: &mut LoadContext<'_>,
) -> Option<(Vec<Rc<Vec<u8>>>, u64)> {
    let (mut buffers, mut files, mut file_bytes) = (Vec::new(), HashMap::new(), 0);
    for buffer in gltf.buffers() {
        let index = buffer.index();
        let bytes = match buffer.source() {
            gltf::buffer::Source::Bin => match binary_chunk.take() {
                Some(bytes) => Rc::new(bytes),
                None if index == 0 => return fail("buffer 0 has no data", context),
                // A buffer with no URI is meant to be filled by an extension. It is treated as empty.
                None => {
                    buffers.push(Rc::default());
                    continue;
                }
            },
            gltf::buffer::Source::Uri(uri) if is_data(uri) => Rc::new(data(uri, context)?),
            gltf::buffer::Source::Uri(uri) => {
                let file = file(uri, context)?;
                if !files.contains_key(&file) {
                    let bytes = context.read(&file, context.place())?;
                    file_bytes += bytes.len() as u64;
                    files.insert(file.clone(), Rc::new(bytes));
                }
                Rc::clone(&files[&file])
            }
        };
        let (found, declared) = (bytes.len(), buffer.length());
        if found < declared {
            let cause = format!("buffer {index} is cut short: {found} bytes of {declared}");
            return fail(&cause, context);
        }
        buffers.push(bytes);
    }
    Some((buffers, file_bytes))
}

fn fail<T>(cause: &str, context: &mut LoadContext<'_>) -> Option<T> {
    context.error(context.place(), invalid(cause), None)
}

pub(crate) fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The bytes in a `data:` URI, as RFC 2397 defines it.
pub(crate) fn data(uri: &str, context: &mut LoadContext<'_>) -> Option<Vec<u8>> {
    let bytes = uri.split_once(',').and_then(|(header, payload)| {
        let payload = std::borrow::Cow::from(percent_decode_str(payload));
        if !header.to_ascii_lowercase().ends_with(";base64") {
            return Some(payload.into_owned());
        }
        let padding = payload.iter().rev().take_while(|&&byte| byte == b'=').count();
        let engine = base64::engine::general_purpose::STANDARD_NO_PAD;
        engine.decode(&payload[..payload.len() - padding]).ok()
    });
    bytes.or_else(|| fail(&format!("{} is not valid base64", quote(uri)), context))
}

/// The file that a URI names. Nothing is ever fetched from a network.
pub(crate) fn file(uri: &str, context: &mut LoadContext<'_>) -> Option<AssetPath> {
    let path = percent_decode_str(uri).decode_utf8_lossy();
    // Only a colon that is not escaped and comes before the first slash ends a scheme.
    let has_scheme = uri.split('/').next().is_some_and(|first| first.contains(':'));
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    if has_scheme || has_drive || path.starts_with(['/', '\\']) {
        let message = format!("cannot use {}: it is not a relative path", quote(uri));
        return context.error(context.place(), message, None);
    }
    context.find(&path, context.place())
}
