//! An index of the functions that a program's DWARF describes.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use gimli::{AttributeValue, EndianSlice, LittleEndian, UnitOffset};
use object::{CompressionFormat, Object, ObjectSection};

use super::source_map::LineRow;
use crate::Result;

pub(super) type Bytes<'a> = EndianSlice<'a, LittleEndian>;
pub(super) type Die<'a> = gimli::DebuggingInformationEntry<Bytes<'a>>;

/// The offset of a debugging information entry (DIE) in `.debug_info`.
type DieId = usize;

/// A line of source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub file: PathBuf,
    pub number: u64,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.number)
    }
}

/// A function, as it was declared.
pub struct Function<'a> {
    /// The path of the enclosing module or type, such as `game::spin`.
    pub scope: Rc<str>,
    /// With its type arguments, such as `{closure#0}<f32>`.
    pub name: &'a str,
    pub mangled: Option<&'a str>,
    unit: usize,
    file: u64,
    line: u64,
}

impl Function<'_> {
    /// The name without its type arguments.
    pub fn bare_name(&self) -> &str {
        self.name.split('<').next().unwrap_or_default()
    }
}

/// The machine code of a function that was not inlined.
pub struct Body {
    pub code: Range<u64>,
    id: DieId,
    pub(super) unit: usize,
    pub(super) offset: UnitOffset,
}

pub(super) struct Unit<'a> {
    pub dwarf: gimli::Unit<Bytes<'a>>,
    pub rows: OnceCell<Vec<LineRow>>,
}

#[derive(Default)]
pub struct DebugInfo<'a> {
    pub(super) dwarf: gimli::Dwarf<Bytes<'a>>,
    pub(super) units: Vec<Unit<'a>>,
    functions: HashMap<DieId, Function<'a>>,
    /// Maps a DIE that has no name of its own to the DIE that declares it.
    origins: HashMap<DieId, DieId>,
    bodies: BTreeMap<u64, Body>,
    /// Each inlined function, and the body that it was inlined into.
    inlined: Vec<(DieId, DieId)>,
}

impl<'a> DebugInfo<'a> {
    pub(super) fn read(file: &object::File<'a>) -> Result<Self> {
        if file.section_by_name(".debug_info").is_none() {
            return Err("it has no debug information\n\
                help: leave out `--binary`, or build it with `debug = 1` and `strip = false`"
                .into());
        }
        let dwarf = gimli::Dwarf::load(|id| -> Result<_> {
            let Some(section) = file.section_by_name(id.name()) else {
                return Ok(Bytes::default());
            };
            match section.compressed_file_range()?.format {
                CompressionFormat::None => Ok(Bytes::new(section.data()?, LittleEndian)),
                _ => Err("its debug information is compressed; link it without that".into()),
            }
        })?;
        let mut headers = dwarf.units();
        let mut info = Self { dwarf, ..Self::default() };
        while let Some(header) = headers.next()? {
            let unit = info.dwarf.unit(header)?;
            info.index(&unit)?;
            info.units.push(Unit { dwarf: unit, rows: OnceCell::new() });
        }
        Ok(info)
    }

    fn index(&mut self, unit: &gimli::Unit<Bytes<'a>>) -> Result<()> {
        // For each ancestor of this DIE: the path of its scope, and the function that it is part
        // of.
        let mut above: Vec<(Rc<str>, DieId)> = Vec::new();
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs()? {
            above.truncate(entry.depth().max(0).cast_unsigned());
            let (mut scope, mut within) = above.last().cloned().unwrap_or_default();
            match entry.tag() {
                gimli::DW_TAG_namespace
                | gimli::DW_TAG_structure_type
                | gimli::DW_TAG_enumeration_type
                | gimli::DW_TAG_union_type => {
                    let name = self.text(unit, entry, gimli::DW_AT_name).unwrap_or_default();
                    let separator = if scope.is_empty() { "" } else { "::" };
                    scope = format!("{scope}{separator}{name}").into();
                }
                gimli::DW_TAG_subprogram => within = self.add_function(unit, entry, &scope)?,
                gimli::DW_TAG_inlined_subroutine => {
                    self.inlined.extend(origin(unit, entry).map(|callee| (callee, within)));
                }
                _ => {}
            }
            above.push((scope, within));
        }
        Ok(())
    }

    fn add_function(
        &mut self,
        dwarf_unit: &gimli::Unit<Bytes<'a>>,
        entry: &Die<'a>,
        scope: &Rc<str>,
    ) -> Result<DieId> {
        let (id, unit) = (id_of(dwarf_unit, entry.offset()), self.units.len());
        if let Some(origin) = origin(dwarf_unit, entry) {
            self.origins.insert(id, origin);
        } else if let Some(name) = self.text(dwarf_unit, entry, gimli::DW_AT_name) {
            let mangled = self.text(dwarf_unit, entry, gimli::DW_AT_linkage_name);
            let (file, line) =
                (number(entry, gimli::DW_AT_decl_file), number(entry, gimli::DW_AT_decl_line));
            let scope = scope.clone();
            self.functions.insert(id, Function { scope, name, mangled, unit, file, line });
        }
        // The linker leaves what it discarded at address 0.
        if let Some(range) = self.dwarf.die_ranges(dwarf_unit, entry)?.next()?
            && range.begin != 0
        {
            let body = Body { code: range.begin..range.end, id, unit, offset: entry.offset() };
            self.bodies.insert(range.begin, body);
        }
        Ok(id)
    }

    fn text(
        &self,
        unit: &gimli::Unit<Bytes<'a>>,
        entry: &Die<'a>,
        attribute: gimli::DwAt,
    ) -> Option<&'a str> {
        self.dwarf.attr_string(unit, entry.attr_value(attribute)?).ok()?.to_string().ok()
    }

    pub(super) fn function(&self, id: DieId) -> Option<&Function<'a>> {
        // A body refers to its abstract (inlinable) instance, which refers to its declaration in a
        // type.
        let chain = std::iter::successors(Some(id), |id| self.origins.get(id).copied());
        chain.take(3).find_map(|id| self.functions.get(&id))
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function<'a>> {
        self.functions.values()
    }

    /// The functions that have code of their own, by address.
    pub fn bodies(&self) -> impl Iterator<Item = (&Function<'a>, &Body)> {
        self.bodies.values().filter_map(|body| Some((self.function(body.id)?, body)))
    }

    pub fn body_at(&self, address: u64) -> Option<(&Function<'a>, &Body)> {
        let body = self.bodies.get(&address)?;
        Some((self.function(body.id)?, body))
    }

    /// The bodies of the functions that satisfy `is_wanted`, and those into which such a function
    /// was inlined.
    pub fn bodies_with(&self, is_wanted: impl Fn(&Function) -> bool) -> Vec<&Body> {
        let ids = self.functions.keys().chain(self.origins.keys()).copied();
        let wanted: HashSet<_> =
            ids.filter(|&id| self.function(id).is_some_and(&is_wanted)).collect();
        let calls = self.inlined.iter().filter(|(callee, _)| wanted.contains(callee));
        let hosts: HashSet<_> =
            calls.map(|&(_, host)| host).chain(wanted.iter().copied()).collect();
        self.bodies.values().filter(|body| hosts.contains(&body.id)).collect()
    }

    pub fn declaration(&self, function: &Function) -> Option<Line> {
        self.line(function.unit, function.file, function.line)
    }

    /// Resolves a file index and a line number. The path is relative if the compiler was given a
    /// relative one, as it is for the workspace's files.
    pub(super) fn line(&self, unit: usize, file: u64, number: u64) -> Option<Line> {
        let unit = &self.units.get(unit)?.dwarf;
        let header = unit.line_program.as_ref()?.header();
        let entry = header.file(file).filter(|_| number != 0)?;
        let folder = entry.directory(header).filter(|_| entry.directory_index() != 0);
        let mut file = PathBuf::new();
        for part in folder.into_iter().chain([entry.path_name()]) {
            file.push(&*self.dwarf.attr_string(unit, part).ok()?.to_string_lossy());
        }
        Some(Line { file, number })
    }
}

pub(super) fn id_of(unit: &gimli::Unit<Bytes>, offset: UnitOffset) -> DieId {
    unit.header.offset().0 + offset.0
}

pub(super) fn origin(unit: &gimli::Unit<Bytes>, entry: &Die) -> Option<DieId> {
    let value = entry.attr_value(gimli::DW_AT_abstract_origin);
    match value.or_else(|| entry.attr_value(gimli::DW_AT_specification))? {
        AttributeValue::UnitRef(offset) => Some(id_of(unit, offset)),
        AttributeValue::DebugInfoRef(offset) => Some(offset.0),
        _ => None,
    }
}

pub(super) fn number(entry: &Die, attribute: gimli::DwAt) -> u64 {
    entry.attr(attribute).and_then(|value| value.udata_value()).unwrap_or(0)
}
