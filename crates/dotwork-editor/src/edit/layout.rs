//! Where each value of an object is in its text, and which of TOML's forms it has.

use std::ops::Range;

use dotwork_ecs::sorting;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::path::Step;
use super::text_file::parseable;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Scalar,
    /// `{ .. }`
    InlineTable,
    /// `[ .. ]`
    InlineList,
    /// A table with a header line, which is its span.
    Section,
    /// A list of sections.
    Sections,
    /// A table that only dotted keys or longer headers speak of. Its span means nothing.
    Implied,
}

pub(super) struct Node {
    pub(super) form: Form,
    pub(super) span: Range<usize>,
    /// In the order of the text.
    pub(super) children: Vec<(Step, Node)>,
}

impl Node {
    /// The object that starts at `offset`, if the text is valid.
    pub(super) fn object(text: &str, offset: usize) -> Option<Self> {
        let text = parseable(text);
        let table = DeTable::parse(&text).ok()?;
        let objects = table.get_ref().get("object")?.get_ref().as_array()?;
        Some(Self::new(objects.iter().find(|object| object.span().start == offset)?, &text))
    }

    fn new(value: &Spanned<DeValue<'_>>, text: &str) -> Self {
        let (span, mut children) = (value.span(), Vec::new());
        let form = match value.get_ref() {
            DeValue::Table(table) => {
                let child = |(key, value): (&Spanned<_>, _)| {
                    (Step::Key(ToString::to_string(key.get_ref())), Self::new(value, text))
                };
                children.extend(table.iter().map(child));
                sorting::sort_by_key(&mut children, |child| child.1.span.start);
                match text.as_bytes()[span.start] {
                    b'{' => Form::InlineTable,
                    b'[' => Form::Section,
                    _ => Form::Implied,
                }
            }
            DeValue::Array(items) => {
                let items = items.iter().map(|item| Self::new(item, text));
                children.extend((0..).map(Step::Index).zip(items));
                match children.first() {
                    Some((_, first)) if first.form == Form::Section => Form::Sections,
                    _ => Form::InlineList,
                }
            }
            _ => Form::Scalar,
        };
        Self { form, span, children }
    }

    pub(super) fn get(&self, path: &[Step]) -> Option<&Self> {
        path.iter().try_fold(self, |node, step| {
            node.children.iter().find(|child| child.0 == *step).map(|child| &child.1)
        })
    }

    /// Whether it is written in one piece, after a `=` or in a list.
    pub(super) fn is_inline(&self) -> bool {
        matches!(self.form, Form::Scalar | Form::InlineTable | Form::InlineList)
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self.form, Form::InlineList | Form::Sections)
    }

    /// The values between its brackets or below its header, those of dotted keys too, in order.
    pub(super) fn items(&self) -> Vec<Range<usize>> {
        let mut items = Vec::new();
        for (_, child) in &self.children {
            match child.form {
                Form::Implied => items.extend(child.items()),
                _ => items.extend(child.is_inline().then(|| child.span.clone())),
            }
        }
        sorting::sort_by_key(&mut items, |item| item.start);
        items
    }

    /// The end of the last thing that belongs to it.
    pub(super) fn end(&self) -> usize {
        self.children.iter().map(|child| child.1.end()).fold(self.span.end, usize::max)
    }
}

pub(super) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind(['\r', '\n']).map_or(0, |newline| newline + 1)
}

/// Before the line's ending.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

pub(super) fn indent(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The first byte from `at` on that is neither blank nor part of a comment.
pub(super) fn next_token(text: &str, mut at: usize) -> usize {
    loop {
        at = text.len() - text[at..].trim_ascii_start().len();
        if !text[at..].starts_with('#') {
            return at;
        }
        at = line_end(text, at);
    }
}

/// The end of the comma that follows `at`, if one does.
pub(super) fn comma_after(text: &str, at: usize) -> Option<usize> {
    let next = next_token(text, at);
    text[next..].starts_with(',').then_some(next + 1)
}
