//! The steps of a migration, and running them on a value.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use crate::error::{DecodeError, DecodeErrorKind};
use crate::shape::Style;
use crate::value::{RecordValue, Value};

/// An index in the list of steps. Steps refer to each other this way because types can be recursive.
pub(super) type StepId = usize;

/// What to do to one part of a value.
#[derive(Debug)]
pub(super) enum Step {
    Keep,
    Widen(fn(&mut Value)),
    /// For the contents of an option, list, set or array.
    Each(StepId),
    Map(StepId, StepId),
    Tuple(Vec<StepId>),
    Struct(Rebuild),
    /// By the old names of the variants that still exist.
    Enum(HashMap<Arc<str>, Rebuild>),
}

/// How to make a current record from an old one.
#[derive(Debug)]
pub(super) struct Rebuild {
    pub(super) name: Arc<str>,
    pub(super) style: Style,
    pub(super) fields: Vec<(Arc<str>, FieldOrigin)>,
}

/// Where a field of the current record gets its value.
#[derive(Debug)]
pub(super) enum FieldOrigin {
    /// The old field at this index, which no other current field takes.
    Old(usize, StepId),
    Default(Value),
}

/// Converts `value`, which was read at `offset` with the shape that the steps were planned for.
pub(super) fn apply(
    steps: &[Step],
    id: StepId,
    value: &mut Value,
    offset: usize,
) -> Result<(), DecodeError> {
    let run = |id, value: &mut Value| apply(steps, id, value, offset);
    match (&steps[id], value) {
        (Step::Widen(widen), value) => widen(value),
        (&Step::Each(id), Value::Option(Some(value))) => run(id, value)?,
        (&Step::Each(id), Value::List(values)) => {
            for (index, value) in values.iter_mut().enumerate() {
                run(id, value).map_err(|error| error.in_element(index))?;
            }
        }
        (&Step::Map(for_key, for_value), Value::Map(entries)) => {
            for (index, (key, value)) in entries.iter_mut().enumerate() {
                let both = run(for_key, key).and_then(|()| run(for_value, value));
                both.map_err(|error| error.in_element(index))?;
            }
        }
        (Step::Tuple(ids), Value::Tuple(values)) => {
            for (index, (&id, value)) in ids.iter().zip(values).enumerate() {
                run(id, value).map_err(|error| error.in_field(&index.to_string()))?;
            }
        }
        (Step::Struct(rebuild), Value::Struct(record)) => rebuild.apply(record, run)?,
        (Step::Enum(variants), Value::Variant(record)) => {
            let rebuild = variants.get(&record.name).ok_or_else(|| {
                DecodeError::new(DecodeErrorKind::RemovedVariant(record.name.to_string()), offset)
            })?;
            rebuild.apply(record, run).map_err(|error| error.in_field(&rebuild.name))?;
        }
        _ => {}
    }
    Ok(())
}

impl Rebuild {
    fn apply(
        &self,
        record: &mut RecordValue,
        run: impl Fn(StepId, &mut Value) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        let mut fields = Vec::with_capacity(self.fields.len());
        for (name, source) in &self.fields {
            let value = match *source {
                FieldOrigin::Old(index, id) => {
                    let old = &mut record.fields[index].1;
                    run(id, old).map_err(|error| error.in_field(name))?;
                    mem::replace(old, Value::Option(None))
                }
                FieldOrigin::Default(ref value) => value.clone(),
            };
            fields.push((name.clone(), value));
        }
        *record = RecordValue { name: self.name.clone(), style: self.style, fields };
        Ok(())
    }
}
