//! Errors and warnings, and the places that they point at.
//!
//! Reading goes on after an error, so that one attempt reports them all. A [`Report`] gathers them
//! by byte offset; lines and columns are worked out once, at the end.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use dotwork_ecs::sorting;

use crate::authoring::limits;
use crate::authoring::messages::{printable, quote};

/// Where something was written. [`AuthoringScene::location`](crate::AuthoringScene::location)
/// spells it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub(crate) source: u32,
    /// A byte of a text file, a node of a model, or `WHOLE`.
    pub(crate) offset: u32,
}

impl Place {
    const WHOLE: u32 = u32::MAX;

    /// Whether two places of one scene are in the same file.
    pub fn is_in_file_of(self, other: Self) -> bool {
        self.source == other.source
    }

    /// For a place in a text file, its byte of the [decoded](crate::loader::decode_text) text.
    pub fn offset(self) -> usize {
        self.offset as usize
    }

    pub(crate) fn whole(source: u32) -> Self {
        Self { source, offset: Self::WHOLE }
    }

    /// Files are smaller than `limits::FILE_BYTES`, so any offset in one fits.
    pub(crate) fn at(source: u32, offset: usize) -> Self {
        Self { source, offset: offset as u32 }
    }
}

/// A file and a position in it. Displays as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file, by the path through which it was reached.
    pub file: PathBuf,
    /// The part of the file.
    pub position: Position,
}

/// A part of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Position {
    /// The file as a whole.
    File,
    /// A character of a text file.
    Text {
        /// The line, from 1.
        line: usize,
        /// The character of the line, from 1.
        column: usize,
    },
    /// A node of a model, by name.
    Node(String),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.file.to_string_lossy()))?;
        match &self.position {
            Position::File => Ok(()),
            Position::Text { line, column } => write!(f, ":{line}:{column}"),
            Position::Node(name) => write!(f, ": node {}", quote(name)),
        }
    }
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Where it is.
    pub location: Location,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

/// Everything wrong with a scene and the files that it uses.
#[derive(Clone)]
pub struct ReadError {
    pub(crate) problems: Vec<Problem>,
    pub(crate) files: Vec<PathBuf>,
}

impl ReadError {
    /// The errors, by file and then by position. There is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The files that were read or looked for. A change to any of them may fix the scene.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.problems.iter().enumerate() {
            write!(f, "{}{problem}", if index == 0 { "" } else { "\n" })?;
        }
        if self.problems.len() >= limits::PROBLEMS {
            write!(f, "\nonly {} errors are listed; there may be more", limits::PROBLEMS)?;
        }
        Ok(())
    }
}

/// As `Display`, because that is what people see when `main` returns the error.
impl fmt::Debug for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ReadError {}

/// A scene, prefab or model file that places point into.
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) content: Content,
    /// Whether an asset loader reads it.
    pub(crate) is_model: bool,
}

pub(crate) enum Content {
    Unread,
    Text { text: std::sync::Arc<String>, line_starts: OnceLock<Vec<u32>> },
    Model { node_names: Vec<std::sync::Arc<str>> },
}

impl Source {
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub(crate) fn location(&self, place: Place) -> Location {
        let offset = place.offset as usize;
        let position = match &self.content {
            Content::Text { text, line_starts } if offset <= text.len() => {
                let starts = line_starts.get_or_init(|| {
                    let later = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
                    std::iter::once(0).chain(later).collect()
                });
                let line = starts.partition_point(|&start| start <= place.offset);
                let before = &text[starts[line - 1] as usize..text.floor_char_boundary(offset)];
                Position::Text { line, column: before.chars().count() + 1 }
            }
            Content::Model { node_names } if offset < node_names.len() => {
                Position::Node(node_names[offset].to_string())
            }
            _ => Position::File,
        };
        Location { file: self.path.clone(), position }
    }
}

/// The errors, or the warnings, of one read.
#[derive(Default)]
pub(crate) struct Report {
    entries: Vec<(Place, String, Option<String>)>,
    /// The problems so far. A prefab that is placed many times would otherwise repeat its own.
    seen: HashSet<(Place, String)>,
}

impl Report {
    pub(crate) fn add(&mut self, place: Place, message: String, help: impl Into<Option<String>>) {
        self.add_lazily(place, message, || help.into());
    }

    /// As `add`, for help that is slow to work out. It is not asked for if the problem is left out.
    pub(crate) fn add_lazily(
        &mut self,
        place: Place,
        message: String,
        help: impl FnOnce() -> Option<String>,
    ) {
        if !self.is_full() && self.seen.insert((place, message.clone())) {
            self.entries.push((place, message, help()));
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.entries.len() >= limits::PROBLEMS
    }

    pub(crate) fn finish(mut self, sources: &[Source]) -> Vec<Problem> {
        sorting::sort_by_key(&mut self.entries, |entry| entry.0);
        let problem = |(place, message, help): (Place, _, _)| Problem {
            location: sources[place.source as usize].location(place),
            message,
            help,
        };
        self.entries.into_iter().map(problem).collect()
    }
}
