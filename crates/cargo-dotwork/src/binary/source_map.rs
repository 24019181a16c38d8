//! Maps each instruction of one function to its location in the source, through all inlined calls.

use std::num::NonZero;
use std::ops::Range;

use super::debug_info::{Body, DebugInfo, Function, Line, Unit, id_of, number, origin};
use crate::Result;

/// A row of the DWARF line table. The code from this address up to the next row's comes from this
/// location.
#[derive(Clone, Copy, Default)]
pub(super) struct LineRow {
    address: u64,
    file: u64,
    line: u64,
    column: u64,
}

/// A location in the source, within one inlined call. The copies of an operation that unrolling and
/// vectorising make have the same location, and those from two calls of one function do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceLocation {
    frame: usize,
    file: u64,
    line: u64,
    column: u64,
}

impl SourceLocation {
    /// False for code that the compiler generated itself, or merged from several places.
    pub fn is_known(self) -> bool {
        self.line != 0
    }
}

/// The function itself, or a call that was inlined into it.
struct InlineFrame<'a> {
    function: Option<&'a Function<'a>>,
    called_from: Option<SourceLocation>,
}

pub struct SourceMap<'a> {
    debug: &'a DebugInfo<'a>,
    unit: usize,
    rows: &'a [LineRow],
    frames: Vec<InlineFrame<'a>>,
    code: Range<u64>,
    /// The innermost frame of each byte of the code.
    innermost: Vec<usize>,
}

impl<'a> SourceMap<'a> {
    pub fn read(debug: &'a DebugInfo<'a>, body: &Body) -> Result<Self> {
        let unit = &debug.units[body.unit];
        let (rows, code) = (rows(unit)?, body.code.clone());
        let mut innermost = vec![0; usize::try_from(code.end - code.start)?];
        let function = debug.function(id_of(&unit.dwarf, body.offset));
        let mut frames = vec![InlineFrame { function, called_from: None }];

        let mut above = vec![0];
        let mut entries = unit.dwarf.entries_at_offset(body.offset)?;
        entries.next_dfs()?;
        while let Some(entry) = entries.next_dfs()?.filter(|entry| entry.depth() > 0) {
            above.truncate(entry.depth().cast_unsigned());
            let mut frame = above[above.len() - 1];
            if entry.tag() == gimli::DW_TAG_inlined_subroutine {
                let file = number(entry, gimli::DW_AT_call_file);
                let line = number(entry, gimli::DW_AT_call_line);
                let called_from = Some(SourceLocation { frame, file, line, column: 0 });
                let function = origin(&unit.dwarf, entry).and_then(|id| debug.function(id));
                frame = frames.len();
                frames.push(InlineFrame { function, called_from });
                let mut ranges = debug.dwarf.die_ranges(&unit.dwarf, entry)?;
                while let Some(range) = ranges.next()? {
                    let [begin, end] = [range.begin, range.end]
                        .map(|address| address.wrapping_sub(code.start) as usize);
                    innermost.get_mut(begin..end).unwrap_or_default().fill(frame);
                }
            }
            above.push(frame);
        }
        Ok(Self { debug, unit: body.unit, rows, frames, code, innermost })
    }

    pub fn location(&self, address: u64) -> SourceLocation {
        let frame = self.innermost[(address - self.code.start) as usize];
        let after = self.rows.partition_point(|row| row.address <= address);
        let LineRow { file, line, column, .. } =
            self.rows[..after].last().copied().unwrap_or_default();
        SourceLocation { frame, file, line, column }
    }

    /// The stack of inlined functions at `location`, from the innermost out, each with the location
    /// within it.
    pub fn stack(
        &self,
        location: SourceLocation,
    ) -> impl Iterator<Item = (&'a Function<'a>, SourceLocation)> {
        std::iter::successors(Some(location), |location| self.frames[location.frame].called_from)
            .filter_map(|location| Some((self.frames[location.frame].function?, location)))
    }

    /// The function itself, and each that was inlined into it.
    pub fn functions(&self) -> impl Iterator<Item = &'a Function<'a>> {
        self.frames.iter().filter_map(|frame| frame.function)
    }

    /// Each inlined function, with its call site. Callers come first.
    pub fn inlined(&self) -> impl Iterator<Item = (&'a Function<'a>, SourceLocation)> {
        self.frames.iter().filter_map(|frame| Some((frame.function?, frame.called_from?)))
    }

    pub fn line(&self, location: SourceLocation) -> Option<Line> {
        self.debug.line(self.unit, location.file, location.line)
    }
}

fn rows<'a>(unit: &'a Unit) -> Result<&'a [LineRow]> {
    if let Some(rows) = unit.rows.get() {
        return Ok(rows);
    }
    let (mut all, mut sequence) = (Vec::new(), Vec::<LineRow>::new());
    if let Some(program) = unit.dwarf.line_program.clone() {
        let mut rows = program.rows();
        while let Some((_, row)) = rows.next_row()? {
            if !row.end_sequence() {
                let column = match row.column() {
                    gimli::ColumnType::Column(column) => column.get(),
                    gimli::ColumnType::LeftEdge => 0,
                };
                let line = row.line().map_or(0, NonZero::get);
                sequence.push(LineRow {
                    address: row.address(),
                    file: row.file_index(),
                    line,
                    column,
                });
            } else if sequence.first().is_some_and(|first| first.address != 0) {
                all.append(&mut sequence);
            } else {
                sequence.clear();
            }
        }
    }
    all.sort_by_key(|row| row.address);
    Ok(unit.rows.get_or_init(|| all))
}
