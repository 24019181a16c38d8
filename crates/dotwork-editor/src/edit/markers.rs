//! Markers that carry through `toml_edit` what it would otherwise lose or refuse.
//!
//! They are characters that Unicode reserves for a program's internal use.

use toml_parser::lexer::TokenKind;

/// Marks a line that is to be left out. Removing its key from the document would also remove the
/// comments above it.
pub(super) const DROPPED: char = '\u{fdd0}';
/// Encloses an integer that is put in quotes, because `toml_edit` has none above `i64::MAX`.
const WIDE: char = '\u{fdd1}';
/// Ends each key's or header's last line, with its position. `toml_edit` prints the dotted keys of
/// one table together, wherever they were written.
const POSITION: &str = "#\u{fdd2}";

/// Whether a text has a character that would be taken for the marker of a line.
pub(super) fn clashes(text: &str) -> bool {
    text.contains(DROPPED) || text.contains(POSITION)
}

/// The same TOML with markers, for `toml_edit` to parse.
pub(super) fn add(text: &str) -> String {
    let (mut marked, mut depth, mut has_content) = (String::new(), 0, false);
    for token in toml_parser::Source::new(text).lex() {
        let (start, end) = (token.span().start(), token.span().end());
        let (word, is_in_float) =
            (&text[start..end], text[..start].ends_with('.') || text[end..].starts_with('.'));
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth -= 1,
            TokenKind::Atom if !is_in_float && is_wide(word) => {
                marked += &format!("'{WIDE}{word}{WIDE}'");
                continue;
            }
            TokenKind::Newline if depth == 0 && std::mem::take(&mut has_content) => {
                marked += &format!("{POSITION}{start}");
            }
            _ => {}
        }
        has_content |= matches!(token.kind(), TokenKind::Equals | TokenKind::LeftSquareBracket);
        marked += word;
    }
    marked
}

/// What `toml_edit` printed, with its lines in their old order and without markers.
pub(super) fn remove(marked: &str) -> String {
    // A line with no position, such as a comment or a new key, stays above the line after it.
    let (mut groups, mut group) = (Vec::new(), String::new());
    for line in marked.lines() {
        let (line, position) = line.rsplit_once(POSITION).unwrap_or((line, ""));
        if !line.contains(DROPPED) {
            group.extend([line, "\n"]);
        }
        if let Ok(position) = position.parse::<usize>() {
            groups.push((position, std::mem::take(&mut group)));
        }
    }
    groups.sort();
    let text: String = groups.into_iter().map(|group| group.1).chain([group]).collect();
    text.replace(&format!("'{WIDE}"), "").replace(&format!("{WIDE}'"), "")
}

fn is_wide(word: &str) -> bool {
    let digits = word.replace('_', "");
    let mut prefixes = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)].into_iter();
    let parse = |(prefix, radix)| u64::from_str_radix(digits.strip_prefix(prefix)?, radix).ok();
    prefixes.find_map(parse).is_some_and(|number| number > i64::MAX as u64)
}
