//! The steps of a migration, and running them on encoded values.
//!
//! Values go from bytes to bytes, so a large list needs no more memory than its encoding.

use super::numbers::Widen;
use crate::decoder::Decoder;
use crate::describe::Describe;
use crate::encoder::Encoder;
use crate::error::{DecodeError, DecodeErrorKind};
use crate::scope::{MAX_LEVELS, Scope};
use crate::shape::{Record, Shape};
use crate::value::{Value, read_in_scope, write_in_scope};

type Result = std::result::Result<(), DecodeError>;

/// An index in the list of steps. Steps refer to each other this way because types can be recursive.
pub(super) type StepId = usize;

/// What to do to one part of a value.
#[derive(Debug)]
pub(super) enum Step {
    /// Checks and copies a value that has no parts.
    Keep,
    /// Copies this many bytes, which hold only numbers that have not changed.
    Copy(usize),
    Widen(Widen),
    /// For the contents of an option, list, set or array.
    Each(StepId),
    Map(StepId, StepId),
    Tuple(Vec<StepId>),
    Struct(Rebuild),
    /// For each old variant that still exists, its current index and what to do to its fields.
    Enum(Vec<Option<(usize, Rebuild)>>),
}

/// How to make a current record from an old one.
#[derive(Debug)]
pub(super) struct Rebuild {
    /// For each old field that is not dropped, the index of the current field and the step to it.
    pub(super) kept: Vec<Option<(usize, StepId)>>,
    /// The indices and the values of the fields that are new.
    pub(super) defaults: Vec<(usize, Value)>,
}

/// Converts one value, which has the shapes that the steps were planned for.
pub(super) struct Converter<'a> {
    pub(super) steps: &'a [Step],
    pub(super) out: &'a mut Encoder,
    pub(super) level: u32,
}

/// The old shape and the current one.
type Scopes<'a> = (&'a Scope<'a>, &'a Scope<'a>);

impl Converter<'_> {
    pub(super) fn value(&mut self, id: StepId, scopes: Scopes, input: &mut Decoder) -> Result {
        if self.level >= MAX_LEVELS {
            return Err(input.error(DecodeErrorKind::TooDeep));
        }
        self.level += 1;
        // Each arm is a call, to keep this frame small in unoptimised builds.
        let result = match &self.steps[id] {
            Step::Keep => self.leaf(|_| {}, scopes, input),
            &Step::Copy(len) => input.read(len).map(|bytes| self.out.write(bytes)),
            &Step::Widen(widen) => self.leaf(widen, scopes, input),
            &Step::Each(id) => self.each(id, scopes, input),
            &Step::Map(key, value) => self.collection(&[key, value], scopes, input),
            Step::Tuple(ids) => self.tuple(ids, scopes, input),
            Step::Struct(rebuild) => self.record(rebuild, [0, 0], scopes, input),
            Step::Enum(variants) => self.variant(variants, scopes, input),
        };
        self.level -= 1;
        result
    }

    /// Converts the part at `index` of a shape that is neither a struct nor an enum.
    fn part(
        &mut self,
        id: StepId,
        index: usize,
        (old, new): Scopes,
        input: &mut Decoder,
    ) -> Result {
        let [a, b] = [old, new].map(|of| of.shape.parts().nth(index).expect("it was planned"));
        self.value(id, (&old.enter(a), &new.enter(b)), input)
    }

    fn leaf(&mut self, change: Widen, (old, new): Scopes, input: &mut Decoder) -> Result {
        let mut value = read_in_scope(old, input)?;
        change(&mut value);
        self.write(&value, new, input)
    }

    /// Only an opaque field can fail to be written.
    fn write(&mut self, value: &Value, scope: &Scope, input: &Decoder) -> Result {
        write_in_scope(value, scope, self.out)
            .map_err(|mismatch| DecodeError::invalid(mismatch, input.position()))
    }

    fn each(&mut self, id: StepId, scopes: Scopes, input: &mut Decoder) -> Result {
        match scopes.1.shape {
            Shape::Option(_) => {
                let is_some = input.variant(2)? == 1;
                is_some.encode(self.out);
                if is_some { self.part(id, 0, scopes, input) } else { Ok(()) }
            }
            &Shape::Array(_, len) => (0..len as usize).try_for_each(|index| {
                self.part(id, 0, scopes, input).map_err(|error| error.in_element(index))
            }),
            _ => self.collection(&[id], scopes, input),
        }
    }

    /// `ids` has the step for the elements of a list or set, or those for a map's keys and values.
    fn collection(&mut self, ids: &[StepId], scopes: Scopes, input: &mut Decoder) -> Result {
        let len = input.length()?;
        len.encode(self.out);
        if let (&[_], &Step::Copy(size @ 1..)) = (ids, &self.steps[ids[0]]) {
            return input.read(len.saturating_mul(size)).map(|bytes| self.out.write(bytes));
        }
        let (steps, level) = (self.steps, self.level);
        input.elements(len, |input| {
            self.out.element(|out| {
                let mut element = Converter { steps, out, level };
                (0..ids.len()).try_for_each(|index| element.part(ids[index], index, scopes, input))
            })
        })
    }

    fn tuple(&mut self, ids: &[StepId], scopes: Scopes, input: &mut Decoder) -> Result {
        ids.iter().enumerate().try_for_each(|(index, &id)| {
            self.part(id, index, scopes, input).map_err(|error| error.in_field(&index.to_string()))
        })
    }

    fn variant(
        &mut self,
        variants: &[Option<(usize, Rebuild)>],
        scopes: Scopes,
        input: &mut Decoder,
    ) -> Result {
        let (start, old) = (input.position(), input.variant(variants.len())?);
        let Some((new, rebuild)) = &variants[old] else {
            let name = scopes.0.shape.records()[old].name.to_string();
            return Err(DecodeError::new(DecodeErrorKind::RemovedVariant(name), start));
        };
        let current = scopes.1.shape.records();
        self.out.variant(*new as u32, current.len());
        self.record(rebuild, [old, *new], scopes, input)
            .map_err(|error| error.in_field(&current[*new].name))
    }

    /// Writes the fields in the order that they come in, and then sorts their bytes.
    fn record(
        &mut self,
        rebuild: &Rebuild,
        [old_index, new_index]: [usize; 2],
        (old, new): Scopes,
        input: &mut Decoder,
    ) -> Result {
        let Record { fields, .. } = &new.shape.records()[new_index];
        let (start, mut ranges) = (self.out.position(), vec![0..0; fields.len()]);
        for (field, kept) in old.shape.records()[old_index].fields.iter().zip(&rebuild.kept) {
            let (scope, from) = (old.enter(&field.shape), self.out.position());
            let Some((index, id)) = *kept else {
                read_in_scope(&scope, input).map_err(|error| error.in_field(&field.name))?;
                continue;
            };
            self.value(id, (&scope, &new.enter(&fields[index].shape)), input)
                .map_err(|error| error.in_field(&fields[index].name))?;
            ranges[index] = from - start..self.out.position() - start;
        }
        for (index, value) in &rebuild.defaults {
            let from = self.out.position();
            self.write(value, &new.enter(&fields[*index].shape), input)?;
            ranges[*index] = from - start..self.out.position() - start;
        }
        if !ranges.is_sorted_by(|left, right| left.end <= right.start) {
            let unsorted = self.out.bytes.split_off(start);
            ranges.into_iter().for_each(|range| self.out.write(&unsorted[range]));
        }
        Ok(())
    }
}
