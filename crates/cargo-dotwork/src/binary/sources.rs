//! Where in the source each instruction of one function comes from, through all inlined calls.

use std::num::NonZero;
use std::ops::Range;

use super::debug_info::{Body, DebugInfo, Function, Line, Unit, id_of, number, origin};
use crate::Result;

/// From this address up to the next row's, the code comes from this place.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    address: u64,
    file: u64,
    line: u64,
    column: u64,
}

/// One operation of the source. The copies that unrolling and vectorising make of it are equal, and
/// those from two calls of one function are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    frame: usize,
    file: u64,
    line: u64,
    column: u64,
}

impl Spot {
    /// False for code that the compiler made up, or merged from several places.
    pub fn is_known(self) -> bool {
        self.line != 0
    }
}

/// The function itself, or a call that was inlined into it.
struct Frame<'a> {
    function: Option<&'a Function<'a>>,
    called_from: Option<Spot>,
}

pub struct Sources<'a> {
    debug: &'a DebugInfo<'a>,
    unit: usize,
    rows: &'a [Row],
    frames: Vec<Frame<'a>>,
    code: Range<u64>,
    /// The innermost frame of each byte of the code.
    innermost: Vec<usize>,
}

impl<'a> Sources<'a> {
    pub fn read(debug: &'a DebugInfo<'a>, body: &Body) -> Result<Self> {
        let unit = &debug.units[body.unit];
        let (rows, code) = (rows(unit)?, body.code.clone());
        let mut innermost = vec![0; usize::try_from(code.end - code.start)?];
        let function = debug.function(id_of(&unit.dwarf, body.offset));
        let mut frames = vec![Frame { function, called_from: None }];

        let mut above = vec![0];
        let mut entries = unit.dwarf.entries_at_offset(body.offset)?;
        entries.next_dfs()?;
        while let Some(entry) = entries.next_dfs()?.filter(|entry| entry.depth() > 0) {
            above.truncate(entry.depth().cast_unsigned());
            let mut frame = above[above.len() - 1];
            if entry.tag() == gimli::DW_TAG_inlined_subroutine {
                let file = number(entry, gimli::DW_AT_call_file);
                let line = number(entry, gimli::DW_AT_call_line);
                let called_from = Some(Spot { frame, file, line, column: 0 });
                let function = origin(&unit.dwarf, entry).and_then(|id| debug.function(id));
                frame = frames.len();
                frames.push(Frame { function, called_from });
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

    pub fn spot(&self, address: u64) -> Spot {
        let frame = self.innermost[(address - self.code.start) as usize];
        let after = self.rows.partition_point(|row| row.address <= address);
        let Row { file, line, column, .. } = self.rows[..after].last().copied().unwrap_or_default();
        Spot { frame, file, line, column }
    }

    /// The functions that `spot` lies in, from the innermost out, each with the spot within it.
    pub fn stack(&self, spot: Spot) -> impl Iterator<Item = (&'a Function<'a>, Spot)> {
        std::iter::successors(Some(spot), |spot| self.frames[spot.frame].called_from)
            .filter_map(|spot| Some((self.frames[spot.frame].function?, spot)))
    }

    /// The function itself, and each that was inlined into it.
    pub fn functions(&self) -> impl Iterator<Item = &'a Function<'a>> {
        self.frames.iter().filter_map(|frame| frame.function)
    }

    /// Each inlined function, with the spot that calls it. Callers come first.
    pub fn inlined(&self) -> impl Iterator<Item = (&'a Function<'a>, Spot)> {
        self.frames.iter().filter_map(|frame| Some((frame.function?, frame.called_from?)))
    }

    pub fn line(&self, spot: Spot) -> Option<Line> {
        self.debug.line(self.unit, spot.file, spot.line)
    }
}

fn rows<'a>(unit: &'a Unit) -> Result<&'a [Row]> {
    if let Some(rows) = unit.rows.get() {
        return Ok(rows);
    }
    let (mut all, mut sequence) = (Vec::new(), Vec::<Row>::new());
    if let Some(program) = unit.dwarf.line_program.clone() {
        let mut rows = program.rows();
        while let Some((_, row)) = rows.next_row()? {
            if !row.end_sequence() {
                let column = match row.column() {
                    gimli::ColumnType::Column(column) => column.get(),
                    gimli::ColumnType::LeftEdge => 0,
                };
                let line = row.line().map_or(0, NonZero::get);
                sequence.push(Row { address: row.address(), file: row.file_index(), line, column });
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
