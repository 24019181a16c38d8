//! A scene file's text with nothing cleaned away, so that it can be written back as it was.

use super::splice::ObjectText;
use dotwork_bake::AuthoringScene;

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16 { is_big_endian: bool },
}

/// Changes the object that starts at `offset` of the cleaned text, and leaves every other byte.
/// `bytes` must have been read as a scene before.
pub(super) fn edit_object<E>(
    bytes: &[u8],
    offset: usize,
    change: impl FnOnce(&mut ObjectText) -> Result<(), E>,
) -> Result<Vec<u8>, E> {
    let (mut text, encoding) = decode(bytes);
    let marks = text.len() - text.trim_start_matches('\u{feff}').len();
    let body = &text[marks..];
    let offset = uncleaned(body, offset);
    let range = AuthoringScene::text_of_object(&parseable(body), offset);
    let newline = first_newline(&body[offset..]).or(first_newline(body)).unwrap_or("\n");
    let mut object = ObjectText::new(body[range.clone()].to_owned(), offset - range.start, newline);
    change(&mut object)?;
    text.replace_range(marks + range.start..marks + range.end, object.text());
    Ok(encode(text, encoding))
}

/// TOML has no line that ends in a lone CR. This mends that, and moves no offset.
pub(super) fn parseable(text: &str) -> String {
    let lines: Vec<_> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
    lines.join("\r\n")
}

/// Where an offset of the cleaned text, in which each line ends in one byte, is in this one.
fn uncleaned(text: &str, offset: usize) -> usize {
    let pairs = text.match_indices("\r\n").enumerate();
    offset + pairs.take_while(|&(earlier, (at, _))| at - earlier < offset).count()
}

fn first_newline(text: &str) -> Option<&'static str> {
    let rest = &text[text.find(['\r', '\n'])?..];
    ["\r\n", "\r", "\n"].into_iter().find(|newline| rest.starts_with(newline))
}

fn decode(bytes: &[u8]) -> (String, Encoding) {
    let is_big_endian = match bytes.get(..2) {
        Some([0xff, 0xfe]) => false,
        Some([0xfe, 0xff]) => true,
        _ => return (String::from_utf8_lossy(bytes).into_owned(), Encoding::Utf8),
    };
    let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let units: Vec<_> = bytes.as_chunks::<2>().0.iter().map(|&pair| unit(pair)).collect();
    (String::from_utf16_lossy(&units), Encoding::Utf16 { is_big_endian })
}

fn encode(text: String, encoding: Encoding) -> Vec<u8> {
    let Encoding::Utf16 { is_big_endian } = encoding else { return text.into_bytes() };
    let pair = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
    text.encode_utf16().flat_map(pair).collect()
}
