//! Changing some lines of a file, while its encoding, byte-order mark and line endings stay.

use dotwork_bake::ObjectText;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The bytes of a scene file with `new` in place of `old`. Only the lines that differ are written.
pub(super) fn replace_lines(bytes: &[u8], old: ObjectText<'_>, new: &str) -> Vec<u8> {
    let (text, encoding, _) = UTF_8.decode(bytes);
    let mut lines = lines_with_endings(&text);
    let (old_lines, new_lines): (Vec<_>, Vec<_>) =
        (old.text.lines().collect(), new.lines().collect());
    let is_same = |(old, new): &(&&str, &&str)| old == new;
    let head = old_lines.iter().zip(&new_lines).take_while(is_same).count();
    let from_end = old_lines[head..].iter().rev().zip(new_lines[head..].iter().rev());
    let tail = from_end.take_while(is_same).count();

    let replaced = old.first_line + head..old.first_line + old_lines.len() - tail;
    let final_ending = lines.last().map_or("", |line| line.1);
    let endings = lines.iter().take(replaced.start + 1).map(|line| line.1);
    let ending = endings.rev().find(|ending| !ending.is_empty()).unwrap_or("\n");
    lines.splice(replaced, new_lines[head..new_lines.len() - tail].iter().map(|it| (*it, ending)));
    // The file's last line may have no ending, and another line may be the last now.
    lines.iter_mut().filter(|line| line.1.is_empty()).for_each(|line| line.1 = ending);
    lines.last_mut().into_iter().for_each(|last| last.1 = final_ending);

    let text: String = lines.into_iter().flat_map(|(line, ending)| [line, ending]).collect();
    let mut out = bytes[..Encoding::for_bom(bytes).map_or(0, |(_, length)| length)].to_vec();
    match encoding {
        it if it == UTF_16LE => out.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        it if it == UTF_16BE => out.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => out.extend(text.bytes()),
    }
    out
}

/// Each line, and its ending: `\r\n`, `\n`, `\r` or none.
fn lines_with_endings(mut text: &str) -> Vec<(&str, &str)> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        let ending;
        (ending, text) =
            rest.split_at(if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) });
        lines.push((line, ending));
    }
    lines
}
