//! From the TOML of a scene file to drafts.
//!
//! A parsed document is some thirty times the size of its text, so the text is cut at `[[object]]`
//! headers and parsed a batch at a time. That also confines a syntax error to its object, which
//! lets the others be checked.

use std::ops::Range;

use dotwork_ecs::sorting;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use super::Loader;
use super::document::Document;
use super::draft::{self, Draft};
use crate::authoring::field::input::Kind;
use crate::authoring::field::{Input, Reader};
use crate::authoring::limits;
use crate::authoring::messages::{printable, quote, suggest};
use crate::authoring::problem::Place;

/// How many objects are parsed at once. They are few enough to stay in the processor's cache.
const BATCH_OBJECTS: usize = 32;

pub(super) fn read(loader: &mut Loader, source: u32, text: &str) -> Option<Document> {
    let cuts = cuts(text);
    if let Some(&offset) = cuts.get(limits::OBJECTS + 1) {
        loader.over_limit(Place::at(source, offset), "too many objects", limits::OBJECTS);
        return None;
    }
    let drafts = Vec::with_capacity(cuts.len() - 1);
    let mut file = File { loader, source, text, drafts, has_lost_objects: false };
    for first in (0..cuts.len() - 1).step_by(BATCH_OBJECTS) {
        let batch = &cuts[first..cuts.len().min(first + BATCH_OBJECTS + 1)];
        let range = batch[0]..batch[batch.len() - 1];
        match DeTable::parse(&text[range.clone()]) {
            Ok(table) => file.read_table(table.get_ref(), range.start)?,
            Err(_) => batch.windows(2).try_for_each(|cut| file.read_alone(cut[0]..cut[1]))?,
        }
        if file.loader.errors.is_full() || file.loader.is_over_limit {
            return None;
        }
    }
    Some(Document::link(source, file.drafts, file.has_lost_objects, file.loader))
}

/// The part of the text around an offset that can be parsed by itself.
pub(crate) fn object_around(text: &str, offset: usize) -> Range<usize> {
    let cuts = cuts(text);
    let next = cuts.partition_point(|&cut| cut <= offset).min(cuts.len() - 1);
    cuts[next - 1]..cuts[next]
}

/// The start of the text, of each `[[object]]` line but the first, and the end of the text.
fn cuts(text: &str) -> Vec<usize> {
    let is_header = |line: &str| {
        let inside = line.trim_start_matches([' ', '\t']).strip_prefix("[[");
        let after = inside.and_then(|inside| inside.trim_start_matches(' ').strip_prefix("object"));
        after.is_some_and(|after| after.trim_start_matches(' ').starts_with("]]"))
    };
    // The lexer knows which newlines are inside strings.
    let newlines = toml_parser::Source::new(text).lex().filter(|t| t.kind() == TokenKind::Newline);
    let lines = std::iter::once(0).chain(newlines.map(|token| token.span().end()));
    let headers = lines.filter(|&start| is_header(&text[start..])).skip(1);
    std::iter::once(0).chain(headers.take(limits::OBJECTS)).chain([text.len()]).collect()
}

/// A hint about a character on the line of `offset`, such as a curly quote, that looks like ASCII.
fn lookalike(text: &str, offset: usize) -> Option<String> {
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    text[start..].lines().next()?.chars().find_map(|character| {
        let plain = match character {
            '\u{2018}'..='\u{201f}' => "a straight quote",
            '\u{2013}' | '\u{2212}' => "`-`",
            '\u{200b}' | '\u{feff}' => "nothing",
            _ if character.is_whitespace() && !character.is_ascii() => "a plain space",
            _ => return None,
        };
        Some(format!(
            "this line has the character U+{:04X}; replace it with {plain}",
            character as u32
        ))
    })
}

struct File<'a> {
    loader: &'a mut Loader,
    source: u32,
    text: &'a str,
    drafts: Vec<Draft>,
    /// Whether an object was dropped because of an error, without its name being known.
    has_lost_objects: bool,
}

impl File<'_> {
    /// Returns `None` if the file is of a format that makes the rest meaningless.
    fn read_table(&mut self, table: &DeTable<'_>, start: usize) -> Option<()> {
        let source = self.source;
        let place = |offset| Place::at(source, start + offset);
        if let Some(format) = table.get("format") {
            self.check_format(&Input::from_toml(format, &place, 0))?;
        }
        for (key, value) in table {
            match (key.get_ref().as_ref(), value.get_ref()) {
                ("format", _) => {}
                ("object", DeValue::Array(objects)) => {
                    for object in objects {
                        let draft = draft::read(Input::from_toml(object, &place, 0), self.loader);
                        self.drafts.push(draft);
                    }
                }
                ("object", _) => {
                    let message = "`object` must be a list of tables".to_owned();
                    let help = "start each object with `[[object]]`, in double brackets".to_owned();
                    self.loader.errors.add(place(key.span().start), message, help);
                    self.has_lost_objects = true;
                }
                (unknown, _) => self.unknown_key(unknown, place(key.span().start)),
            }
        }
        Some(())
    }

    fn check_format(&mut self, format: &Input) -> Option<()> {
        const NEWEST: i128 = limits::FORMAT as i128;
        match format.kind {
            Kind::Integer(1..=NEWEST) => Some(()),
            Kind::Integer(number) if number > NEWEST => {
                let message = format!("format {number} is newer than format {NEWEST}");
                let help = "update dotwork to read this file".to_owned();
                self.loader.errors.add(format.place, message, help);
                None
            }
            _ => {
                let mut reader = Reader::new(self.loader, &[], &[]);
                reader.within("format", |r| r.expected::<()>(format, "a whole number from 1"));
                Some(())
            }
        }
    }

    fn unknown_key(&mut self, key: &str, place: Place) {
        let help = if self.loader.registry.writable(key).is_some() {
            format!("a component's table is written `[object.{key}]`, below its `[[object]]`")
        } else if draft::OBJECT_KEYS.contains(&key) {
            "put it below an `[[object]]` line".to_owned()
        } else {
            suggest(key, "key", ["format", "object"])
        };
        self.loader.errors.add(place, format!("unknown key {}", quote(key)), help);
    }

    /// Reads one object of a batch that has a syntax error somewhere.
    fn read_alone(&mut self, range: Range<usize>) -> Option<()> {
        // Recovery keeps every error in memory, and so is only for text of a sensible size.
        const RECOVERABLE_BYTES: usize = 1 << 20;
        let text = &self.text[range.clone()];
        let first_error = match DeTable::parse(text) {
            Ok(table) => return self.read_table(table.get_ref(), range.start),
            Err(error) => error,
        };
        let recovered = (text.len() <= RECOVERABLE_BYTES).then(|| DeTable::parse_recoverable(text));
        let (table, mut errors) = recovered.unzip();
        let mut errors = errors.take().unwrap_or_else(|| vec![first_error]);
        let offset = |error: &toml::de::Error| error.span().map_or(0, |span| span.start);
        sorting::sort_by_key(&mut errors, offset);

        // One typo tends to cause several errors on its line, so only the first is reported.
        let mut next_line = 0;
        for error in &errors {
            let start = text.floor_char_boundary(offset(error));
            if start >= next_line {
                next_line = text[start..].find('\n').map_or(usize::MAX, |end| start + end + 1);
                let message = format!("invalid TOML: {}", printable(error.message()));
                let place = Place::at(self.source, range.start + start);
                self.loader.errors.add_lazily(place, message, || lookalike(text, start));
            }
        }

        // The name is kept, so that references to the object do not become errors too.
        let objects = table.as_ref().and_then(|table| table.get_ref().get("object"));
        let name = objects.and_then(|list| list.get_ref().get(0)?.get_ref().get("name"));
        match name.and_then(|name| name.get_ref().as_str()) {
            Some(name) => {
                let place = Place::at(self.source, range.start);
                self.drafts.push(Draft { is_broken: true, ..Draft::new(name.into(), place) });
            }
            None => self.has_lost_objects = true,
        }
        Some(())
    }
}
