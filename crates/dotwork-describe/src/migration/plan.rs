//! Matching an old shape with the current one.

use std::collections::HashMap;
use std::ptr;

use super::numbers::widening;
use super::step::{Rebuild, Step, StepId};
use super::{MigrationError, MigrationErrorKind, Unclaimed};
use crate::scope::{MAX_LEVELS, Scope};
use crate::shape::{Enum, Primitive, Record, Shape};

type Result<T> = std::result::Result<T, MigrationError>;

/// All the steps of one migration.
#[derive(Debug, Default)]
pub(super) struct Steps {
    pub(super) steps: Vec<Step>,
    pub(super) root: StepId,
    pub(super) dropped: Vec<String>,
}

pub(super) fn plan(old: &Shape, current: &Shape, unclaimed: Unclaimed) -> Result<Steps> {
    let path = current.to_string();
    let (plan, planned) = Default::default();
    let mut planner = Planner { plan, planned, unclaimed, path, level: 0 };
    planner.plan.root = planner.pair("", &Scope::root(old), &Scope::root(current))?;
    Ok(planner.plan)
}

struct Planner {
    plan: Steps,
    /// The step for each pair of shapes met so far. Planning a recursive type ends when a pair recurs.
    planned: HashMap<(*const Shape, *const Shape), StepId>,
    unclaimed: Unclaimed,
    path: String,
    level: u32,
}

impl Planner {
    /// Plans a pair of shapes that lie at `suffix` from the current path.
    fn pair(&mut self, suffix: &str, old: &Scope, new: &Scope) -> Result<StepId> {
        let key = (ptr::from_ref(old.shape), ptr::from_ref(new.shape));
        if let Some(&id) = self.planned.get(&key) {
            return Ok(id);
        }
        let id = self.plan.steps.len();
        self.plan.steps.push(Step::Keep);
        self.planned.insert(key, id);
        let step = self.within(suffix, |planner| planner.step(old, new))?;
        self.plan.steps[id] = self.copied_len(&step, new.shape).map_or(step, Step::Copy);
        Ok(id)
    }

    fn within<T>(&mut self, suffix: &str, plan: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // Planning takes more stack for each level than reading does.
        if self.level >= MAX_LEVELS / 2 {
            return Err(self.error(suffix, MigrationErrorKind::TooDeep));
        }
        let outer = self.path.len();
        self.path.push_str(suffix);
        self.level += 1;
        let result = plan(self);
        self.level -= 1;
        self.path.truncate(outer);
        result
    }

    fn error(&self, suffix: &str, kind: MigrationErrorKind) -> MigrationError {
        MigrationError { path: format!("{}{suffix}", self.path), kind }
    }

    fn step(&mut self, old: &Scope, new: &Scope) -> Result<Step> {
        let mut inner = |suffix: &str, a, b| self.pair(suffix, &old.enter(a), &new.enter(b));
        match (old.shape, new.shape) {
            (Shape::Option(a), Shape::Option(b)) => inner("", a, b).map(Step::Each),
            (Shape::List(a), Shape::List(b)) | (Shape::Set(a), Shape::Set(b)) => {
                inner("[]", a, b).map(Step::Each)
            }
            (Shape::Array(a, m), Shape::Array(b, n)) if m == n => inner("[]", a, b).map(Step::Each),
            (Shape::Map(a_key, a), Shape::Map(b_key, b)) => {
                Ok(Step::Map(inner("[key]", a_key, b_key)?, inner("[]", a, b)?))
            }
            (Shape::Tuple(a), Shape::Tuple(b)) if a.len() == b.len() => {
                let parts = a.iter().zip(b).enumerate();
                let parts = parts.map(|(index, (a, b))| inner(&format!(".{index}"), a, b));
                parts.collect::<Result<_>>().map(Step::Tuple)
            }
            (Shape::Struct(a), Shape::Struct(b))
                if same_type(&a.name, &b.name, b.notes.aliases) =>
            {
                self.record((old, a), (new, b)).map(Step::Struct)
            }
            (Shape::Enum(a), Shape::Enum(b)) if same_type(&a.name, &b.name, b.notes.aliases) => {
                self.variants((old, a), (new, b))
            }
            (old, new) => self.leaf(old, new),
        }
    }

    fn leaf(&self, old: &Shape, new: &Shape) -> Result<Step> {
        match (old, new) {
            (&Shape::Primitive(a), &Shape::Primitive(b)) if let Some(widen) = widening(a, b) => {
                Ok(Step::Widen(widen))
            }
            (Shape::Blob(_), Shape::Blob(_)) => Ok(Step::Keep),
            _ if old == new => Ok(Step::Keep),
            _ => {
                let (old, current) = (old.to_string(), new.to_string());
                Err(self.error("", MigrationErrorKind::ChangedType { old, current }))
            }
        }
    }

    fn variants(&mut self, old: (&Scope, &Enum), new: (&Scope, &Enum)) -> Result<Step> {
        let mut rebuilds = Vec::new();
        for variant in &old.1.variants {
            let name = &*variant.name;
            let claims = |new: &Record| &*new.name == name || new.notes.aliases.contains(&name);
            let rebuild = new.1.variants.iter().position(claims).map(|index| {
                let successor = (new.0, &new.1.variants[index]);
                let plan = |planner: &mut Self| planner.record((old.0, variant), successor);
                Ok((index, self.within(&format!(".{name}"), plan)?))
            });
            rebuilds.push(rebuild.transpose()?);
        }
        Ok(Step::Enum(rebuilds))
    }

    fn record(&mut self, old: (&Scope, &Record), new: (&Scope, &Record)) -> Result<Rebuild> {
        let claims = self.claim_fields(old.1, new.1)?;
        let (mut kept, mut defaults) = (vec![None; old.1.fields.len()], Vec::new());
        for (index, (field, claim)) in new.1.fields.iter().zip(claims).enumerate() {
            let (suffix, scope) = (format!(".{}", field.name), new.0.enter(&field.shape));
            if let Some(claimed) = claim {
                let old = old.0.enter(&old.1.fields[claimed].shape);
                kept[claimed] = Some((index, self.pair(&suffix, &old, &scope)?));
            } else {
                let missing = || self.error(&suffix, MigrationErrorKind::NoDefault);
                defaults.push((index, field.default_in(&scope).ok_or_else(missing)?));
            }
        }
        Ok(Rebuild { kept, defaults })
    }

    /// The length of a value of the current shape, if `step` only copies each part of it in order.
    fn copied_len(&self, step: &Step, current: &Shape) -> Option<usize> {
        let len = |id: StepId| match self.plan.steps[id] {
            Step::Copy(len) => Some(len),
            _ => None,
        };
        match (step, current) {
            (Step::Keep, Shape::Primitive(Primitive::Bool | Primitive::Char)) => None,
            (Step::Keep, Shape::Primitive(number)) => Some(number.size()),
            (&Step::Each(id), &Shape::Array(_, count)) => len(id)?.checked_mul(count as usize),
            (Step::Struct(Rebuild { kept, defaults }), _) if defaults.is_empty() => {
                let mut fields = kept.iter().enumerate();
                fields.try_fold(0_usize, |total, (old, field)| {
                    total.checked_add(len(field.filter(|&(new, _)| new == old)?.1)?)
                })
            }
            _ => None,
        }
    }

    /// The index of the old field that each new one takes.
    fn claim_fields(&mut self, old: &Record, new: &Record) -> Result<Vec<Option<usize>>> {
        let mut free: Vec<_> = old.fields.iter().map(|field| Some(&*field.name)).collect();
        let mut claim = |name: &str| {
            let index = free.iter().position(|&old| old == Some(name))?;
            free[index] = None;
            Some(index)
        };
        let claims = (new.fields.iter())
            .map(|field| {
                claim(&field.name).or_else(|| field.notes.aliases.iter().find_map(|a| claim(a)))
            })
            .collect();
        for name in free.into_iter().flatten() {
            let error = self.error(&format!(".{name}"), MigrationErrorKind::Unclaimed);
            match self.unclaimed {
                Unclaimed::Refuse => return Err(error),
                Unclaimed::Drop => self.plan.dropped.push(error.path),
            }
        }
        Ok(claims)
    }
}

/// Generic arguments do not count: the fields that hold them are matched on their own.
fn same_type(old: &str, new: &str, aliases: &[&str]) -> bool {
    fn base(name: &str) -> &str {
        name.split_once('<').map_or(name, |(base, _)| base)
    }
    base(old) == base(new) || aliases.iter().any(|alias| base(alias) == base(old))
}
