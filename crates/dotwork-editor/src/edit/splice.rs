//! The smallest change to an object's text that sets or removes one value.
//!
//! Each method returns `None` if its path does not fit what is written.

use std::ops::Range;

use super::layout::{Form, Node, comma_after, indent, line_end, line_start, next_token};
use super::literal::{self, Literal};
use super::path::Step;

/// A stretch of a scene file that is valid TOML by itself and holds the object to edit.
pub(super) struct ObjectText {
    text: String,
    object: usize,
    newline: &'static str,
}

impl ObjectText {
    pub(super) fn new(text: String, object: usize, newline: &'static str) -> Self {
        Self { text, object, newline }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn layout(&self) -> Option<Node> {
        Node::object(&self.text, self.object)
    }

    pub(super) fn set(&mut self, path: &[Step], value: &Literal) -> Option<()> {
        let object = self.layout()?;
        match object.get(path) {
            None => self.insert(&object, path, value),
            Some(old) if old.is_inline() => {
                self.replace(old, value);
                Some(())
            }
            Some(old) => match (path.last()?, value) {
                // A section of a list must keep its place, so it is refilled.
                (Step::Index(_), Literal::Table(entries)) => {
                    self.erase_children(path, old)?;
                    entries.iter().try_for_each(|(key, value)| {
                        self.set(&[path, &[Step::Key(key.clone())]].concat(), value)
                    })
                }
                (Step::Index(_), _) => None,
                (Step::Key(_), _) => self.erase(path).and_then(|()| self.set(path, value)),
            },
        }
    }

    /// Removes a value, and keeps the table or list that held it.
    pub(super) fn remove(&mut self, path: &[Step]) -> Option<()> {
        self.erase(path)?;
        let (last, holder) = path.split_last()?;
        if self.layout()?.get(holder).is_some() {
            return Some(());
        }
        match last {
            Step::Key(_) => self.set(holder, &Literal::Table(Vec::new())),
            Step::Index(_) => self.set(holder, &Literal::List(Vec::new())),
        }
    }

    fn replace(&mut self, old: &Node, value: &Literal) {
        match value {
            Literal::List(items) if old.is_list() && old.children.len() == items.len() => {
                // From the end, so that the spans before stay true.
                let pairs = old.children.iter().zip(items).rev();
                pairs.for_each(|((_, old), item)| self.replace(old, item));
            }
            _ => {
                let new = value.in_place_of(&self.text[old.span.clone()]);
                self.text.replace_range(old.span.clone(), &new);
            }
        }
    }

    fn insert(&mut self, object: &Node, path: &[Step], value: &Literal) -> Option<()> {
        let known = (0..path.len()).rfind(|&length| object.get(&path[..length]).is_some())?;
        let start = holder_length(object, &path[..known])?;
        let holder = object.get(&path[..start])?;
        if holder.is_list() {
            (path[start..] == [Step::Index(holder.children.len())]).then_some(())?;
            return match (holder.form, value) {
                (Form::InlineList, _) => self.append_inline(holder, &value.to_string()),
                (_, Literal::Table(entries)) => self.append_section(holder, entries),
                _ => None,
            };
        }
        let names = path[start..].iter().map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Index(_) => None,
        });
        let names: Vec<_> = names.collect::<Option<_>>()?;
        // This gives each overridden object a line of its own.
        let is_first_override = known == 0 && names[0] == "overrides";
        let dotted = if is_first_override { names.len().min(2) } else { known + 1 - start };
        let nest = |value, key: &&str| Literal::Table(vec![((*key).to_owned(), value)]);
        let value = names[dotted..].iter().rev().fold(value.clone(), nest);
        let keys: Vec<_> = names[..dotted].iter().map(|name| literal::key(name)).collect();
        let entry = format!("{} = {value}", keys.join("."));
        match holder.form {
            Form::InlineTable => self.append_inline(holder, &entry),
            Form::Section => {
                let last = holder.items().pop().unwrap_or(holder.span.clone());
                let line = format!("{}{entry}", indent(&self.text, last.start));
                self.insert_line_after(last.end, &line);
                Some(())
            }
            _ => None,
        }
    }

    fn insert_line_after(&mut self, at: usize, line: &str) {
        self.text.insert_str(line_end(&self.text, at), &format!("{}{line}", self.newline));
    }

    fn append_section(&mut self, list: &Node, entries: &[(String, Literal)]) -> Option<()> {
        let last = &list.children.last()?.1;
        let indent = indent(&self.text, last.span.start);
        let mut lines = vec![String::new(), format!("{indent}{}", &self.text[last.span.clone()])];
        lines.extend(entries.iter().map(|(k, v)| format!("{indent}{} = {v}", literal::key(k))));
        self.insert_line_after(last.end(), &lines.join(self.newline));
        Some(())
    }

    fn append_inline(&mut self, holder: &Node, item: &str) -> Option<()> {
        let (text, items) = (&self.text, holder.items());
        let Some(last) = items.last() else {
            let pad = if holder.form == Form::InlineTable { " " } else { "" };
            let inside = holder.span.start + 1..holder.span.end - 1;
            let kept =
                if text[inside.clone()].trim().is_empty() { pad } else { &text[inside.clone()] };
            let filled = format!("{pad}{item}{kept}");
            self.text.replace_range(inside, &filled);
            return Some(());
        };
        let comma = comma_after(text, last.end);
        let end = comma.unwrap_or(last.end);
        let is_below = line_start(text, last.start) > holder.span.start;
        if is_below && line_end(text, end) < holder.span.end {
            let line = format!("{}{item}{}", indent(text, last.start), comma.map_or("", |_| ","));
            self.insert_line_after(end, &line);
            self.text.insert_str(last.end, comma.map_or(",", |_| ""));
        } else {
            self.text.insert_str(last.end, &format!(", {item}"));
        }
        Some(())
    }

    fn erase(&mut self, path: &[Step]) -> Option<()> {
        let object = self.layout()?;
        let node = object.get(path)?;
        if !node.is_inline() {
            self.erase_children(path, node)?;
            if node.form == Form::Section {
                let header = self.layout()?.get(path)?.span.clone();
                let before = self.text[..header.start].trim_ascii_end().len();
                self.text.drain(line_end(&self.text, before)..line_end(&self.text, header.end));
            }
            return Some(());
        }
        let holder = object.get(&path[..holder_length(&object, path.split_last()?.1)?])?;
        let range = match holder.form {
            Form::Section => self.lines(node.span.clone()),
            _ => self.inline_item(holder, &node.span)?,
        };
        self.text.drain(range);
        Some(())
    }

    fn erase_children(&mut self, path: &[Step], node: &Node) -> Option<()> {
        let mut steps = node.children.iter().rev().map(|child| child.0.clone());
        steps.try_for_each(|step| self.erase(&[path, &[step]].concat()))
    }

    /// The whole lines of a span, with the ending before them. A header always comes earlier.
    fn lines(&self, span: Range<usize>) -> Range<usize> {
        let before = &self.text[..line_start(&self.text, span.start)];
        let ending = if before.ends_with("\r\n") { 2 } else { 1 };
        before.len() - ending..line_end(&self.text, span.end)
    }

    /// An item between brackets, with its key and one comma.
    fn inline_item(&self, holder: &Node, value: &Range<usize>) -> Option<Range<usize>> {
        let (text, items) = (&self.text, holder.items());
        let previous = items.iter().take_while(|item| *item != value).last().map(|item| item.end);
        let after = previous.map_or(Some(holder.span.start + 1), |end| comma_after(text, end))?;
        let (start, comma) = (next_token(text, after), comma_after(text, value.end));
        let end = comma.unwrap_or(value.end);
        let next = next_token(text, end);
        let starts_line = line_start(text, start) > after;
        Some(match (previous, comma) {
            _ if starts_line && next > line_end(text, end) => self.lines(start..end),
            (Some(previous), _) if !starts_line && after <= line_end(text, previous) => {
                previous..value.end
            }
            (None, _) if items.len() == 1 && !starts_line && next < line_end(text, end) => {
                after..next
            }
            (_, Some(_)) if next < line_end(text, end) => start..next,
            _ => start..end,
        })
    }
}

/// The length of the longest start of `path` that leads to something with brackets or a header.
fn holder_length(object: &Node, path: &[Step]) -> Option<usize> {
    (0..=path.len())
        .rfind(|&length| object.get(&path[..length]).is_some_and(|n| n.form != Form::Implied))
}
