//! From an [`Edit`] to the new contents of a file.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use toml::de::DeValue;

use super::blank::Blank;
use super::literal::Literal;
use super::path::{FieldPath, Step};
use super::site::{Site, name_within};
use super::splice::ObjectText;
use super::values::variants;
use super::{Edit, EditError, SourceObject, SourceValue, ValueKind, text_file};
use dotwork_bake::field::Value;
use dotwork_bake::messages::{quote, suggest};
use dotwork_bake::schema::Schema;
use dotwork_bake::{AuthoringScene, ObjectId, Registry};

type Result<T> = std::result::Result<T, EditError>;

/// The file that takes an edit, and its bytes before and after. The latter may not read or bake.
pub(crate) fn edited_file(
    scene: &AuthoringScene,
    registry: &Registry,
    id: ObjectId,
    edit: &Edit,
) -> Result<(PathBuf, Arc<[u8]>, Vec<u8>)> {
    let gone = || EditError::Refused("the object is no longer in the scene".to_owned());
    let index = scene.index_of(id).ok_or_else(gone)?;
    let site = Site::of(scene, index).map_err(EditError::Refused)?;
    let object = SourceObject::read_with(scene, registry, index, Ok(&site));
    let plan = Plan { scene, registry, index, site, object, path: edit.path() };
    let new = plan.new_value(edit)?;
    let (path, bytes) = plan.site.file(scene);
    let offset = plan.site.place(scene).offset();
    Ok((
        path.to_owned(),
        bytes.clone(),
        text_file::edit_object(bytes, offset, |text| plan.apply(text, new))?,
    ))
}

struct Plan<'a> {
    scene: &'a AuthoringScene,
    registry: &'a Registry,
    index: usize,
    site: Site,
    object: SourceObject,
    path: &'a FieldPath,
}

impl Plan<'_> {
    fn refusal(&self, why: &str) -> EditError {
        let (path, object) = (quote(&self.path.to_string()), quote(&self.object.path));
        EditError::Refused(format!("cannot change {path} of {object}: {why}"))
    }

    fn at(&self, steps: &[Step]) -> Option<&SourceValue> {
        self.object.value(&FieldPath(steps.to_vec()))
    }

    /// What the path is to hold, or nothing if it is to go.
    fn new_value(&self, edit: &Edit) -> Result<Option<Literal>> {
        let steps = &self.path.0[..];
        if self.at(&steps[..1]).is_none() {
            match &steps[0] {
                Step::Key(key) if key.chars().next().is_none_or(char::is_lowercase) => {
                    let keys = self.object.settings.iter().map(|setting| &*setting.name);
                    let help = suggest(key, "setting", keys);
                    return Err(self.refusal(&format!("it is not a setting\nhelp: {help}")));
                }
                _ if steps.len() > 1 || matches!(edit, Edit::Remove(_)) => {
                    return Err(self.refusal("the object has no such component"));
                }
                _ => {}
            }
        }
        Ok(Some(match edit {
            Edit::Remove(_) | Edit::Set(_, Value::Nothing) => return Ok(None),
            Edit::Set(_, value) => self.literal(value)?,
            Edit::Write(_, toml) => match DeValue::parse(toml.trim()) {
                Ok(value) => Literal::Spelled(toml.trim()[value.span()].to_owned()),
                Err(error) => {
                    return Err(self.refusal(&format!("invalid TOML: {}", error.message())));
                }
            },
            Edit::Choose(_, name) => {
                let all = self.at(steps).map(|value| variants(&value.schema)).unwrap_or_default();
                let variant = all.iter().find(|variant| variant.name == name);
                let missing = || self.refusal(&format!("it has no choice {}", quote(name)));
                let variant = variant.ok_or_else(missing)?;
                self.blank(|blank| blank.variant(variant))?
            }
            Edit::Add(_) => self.addition(steps)?,
        }))
    }

    fn addition(&self, steps: &[Step]) -> Result<Literal> {
        let holder = self.at(&steps[..steps.len() - 1]);
        let (schema, range) = match (self.at(steps), holder, steps) {
            (Some(old), ..) if old.value == Value::Nothing => (&old.schema, old.range),
            (Some(_), ..) => return Err(self.refusal("it is there already")),
            (_, Some(holder), _) => match (&holder.schema, holder.children.last()) {
                (Schema::List { .. }, Some(last)) => return self.spell(last, None),
                (Schema::List { item, .. } | Schema::Map(item), _) => (&**item, holder.range),
                _ => return Err(self.refusal("there is no such field")),
            },
            (_, _, [Step::Key(name)]) => {
                let ty = self.registry.writable(name).ok_or_else(|| {
                    let names = self.registry.writable_types().map(|ty| ty.name());
                    let help = suggest(name, "registered component", names);
                    self.refusal(&format!("there is no such component\nhelp: {help}"))
                })?;
                (ty.schema(), None)
            }
            _ => return Err(self.refusal("there is no such field")),
        };
        self.blank(|blank| blank.value(schema, range))
    }

    fn blank(&self, make: impl FnOnce(&mut Blank) -> Literal) -> Result<Literal> {
        let object = name_within(self.scene, self.index, None).unwrap_or_default();
        let mut blank = Blank { object, lacks_file: false, depth: 0 };
        let literal = make(&mut blank);
        match blank.lacks_file {
            true => Err(EditError::Incomplete { template: literal.to_string() }),
            false => Ok(literal),
        }
    }

    fn apply(&self, text: &mut ObjectText, new: Option<Literal>) -> Result<()> {
        let steps = &self.path.0[..];
        let in_file = |steps: &[Step]| [&self.site.keys[..], steps].concat();
        let misfit = || self.refusal("there is no such field or item");
        let layout = text.layout().ok_or_else(misfit)?;
        let is_list_here = |steps| layout.get(&in_file(steps)).is_some_and(|node| node.is_list());

        // A list is replaced whole by an override, and a default by whatever is written. So one
        // part of either can be changed only by writing out the others too.
        let whole = (1..steps.len()).find_map(|length| {
            let value = self.at(&steps[..length])?;
            let is_whole = match steps[length] {
                Step::Index(_) if value.kind == ValueKind::Vector => true,
                Step::Index(_) => !is_list_here(&steps[..length]),
                Step::Key(_) => length > 1 && !value.is_written && new.is_some(),
            };
            is_whole.then_some((value, length))
        });
        let (steps, mut new) = match (whole, new) {
            (Some((value, length)), new) => {
                (&steps[..length], self.spell(value, Some((&steps[length..], new.as_ref())))?)
            }
            (None, Some(new)) => (steps, new),
            (None, None) => {
                let is_it = |path: &FieldPath| path == self.path;
                let mut components = self.object.components.iter();
                if components.any(|it| it.is_inherited && is_it(&it.value.path)) {
                    return Err(self.refusal("it comes with the placed file; disable it instead"));
                }
                let unwritten = || self.refusal("it is not set in the file that takes the edit");
                return text.remove(&in_file(steps)).ok_or_else(unwritten);
            }
        };
        if let (Literal::List(axes), [Step::Key(key)]) = (&new, steps)
            && let [x, y, z] = &axes[..]
            && (key == "scale" && x == y && y == z && !is_list_here(steps))
        {
            new = x.clone();
        }
        text.set(&in_file(steps), &new).ok_or_else(misfit)
    }

    /// A value as it is, without the fields that have their defaults, and with one part changed.
    fn spell(
        &self,
        value: &SourceValue,
        change: Option<(&[Step], Option<&Literal>)>,
    ) -> Result<Literal> {
        let change = change.and_then(|(steps, new)| Some((steps.split_first()?, new)));
        let is_list = matches!(value.kind, ValueKind::Vector | ValueKind::List { .. });
        let is_table = matches!(value.kind, ValueKind::Struct | ValueKind::Map);
        if !is_list && !is_table && value.children.is_empty() {
            return match (&value.value, change) {
                (_, Some(_)) => Err(self.refusal("there is no such field or item")),
                (Value::Object(_) | Value::File(_), _) => self.literal(&value.value),
                _ if !value.text.is_empty() => Ok(Literal::Text(value.text.clone())),
                _ => self.literal(&value.value),
            };
        }
        let mut parts = Vec::new();
        for child in &value.children {
            let part = match change.filter(|((step, _), _)| child.path.0.last() == Some(*step)) {
                Some(((_, []), new)) => new.cloned(),
                Some(((_, rest), new)) => Some(self.spell(child, Some((rest, new)))?),
                None if child.default.as_ref() == Some(&child.value) => None,
                None if child.value == Value::Nothing => None,
                None => Some(self.spell(child, None)?),
            };
            parts.extend(part.map(|part| (child.name.clone(), part)));
        }
        match change.filter(|((step, _), _)| value.child(step).is_none()) {
            None => {}
            Some(((Step::Key(key), []), Some(new))) if !is_list => {
                parts.push((key.clone(), new.clone()))
            }
            Some(((&Step::Index(index), []), Some(new))) if is_list && index == parts.len() => {
                parts.push((String::new(), new.clone()));
            }
            Some(_) => return Err(self.refusal("there is no such field or item")),
        }
        Ok(match is_list {
            true => Literal::List(parts.into_iter().map(|part| part.1).collect()),
            false => Literal::Table(parts),
        })
    }

    fn literal(&self, value: &Value) -> Result<Literal> {
        let table = |entries: &mut dyn Iterator<Item = (&str, &Value)>| {
            let present = entries.filter(|entry| *entry.1 != Value::Nothing);
            let entries = present.map(|(key, value)| Ok((key.to_owned(), self.literal(value)?)));
            entries.collect::<Result<_>>().map(Literal::Table)
        };
        Ok(match value {
            Value::Nothing => return Err(self.refusal("a list cannot have a gap")),
            Value::Bool(value) => Literal::Spelled(value.to_string()),
            Value::Integer(value) => Literal::Spelled(value.to_string()),
            Value::F32(value) => Literal::F32(*value),
            Value::F64(value) => Literal::F64(*value),
            Value::Text(text) => Literal::Text(text.clone()),
            Value::List(items) => {
                Literal::List(items.iter().map(|item| self.literal(item)).collect::<Result<_>>()?)
            }
            Value::Table(fields) => table(&mut fields.iter().map(|(key, value)| (*key, value)))?,
            Value::Map(entries) => table(&mut entries.iter().map(|(key, value)| (&**key, value)))?,
            Value::Object(id) => {
                let prefab = |index: usize| self.scene.objects()[index].prefab_root;
                let index = self.scene.index_of(*id).filter(|&to| prefab(to) == prefab(self.index));
                let name = index.and_then(|index| name_within(self.scene, index, None));
                Literal::Text(name.ok_or_else(|| self.refusal("no name here means that object"))?)
            }
            Value::File(file) => Literal::Text(relative(self.site.file(self.scene).0, file.path())),
        })
    }
}

/// How the file `from` writes the path of the file `to`.
fn relative(from: &Path, to: &Path) -> String {
    let folder = from.parent().unwrap_or(from);
    let common = folder.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(common).map(|_| Component::ParentDir);
    let parts = up.chain(to.components().skip(common));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
