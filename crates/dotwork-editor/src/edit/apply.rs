//! From an [`Edit`] to the new contents of a file.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use dotwork_bake::messages::{quote, suggest};
use dotwork_bake::{AuthoringScene, ObjectId, Registry};
use dotwork_describe::{FieldPath, Hint, Notes, PathStep, RecordValue, Shape, Value};
use toml_edit::{Array, InlineTable, Value as Toml};

use super::document::{ObjectDocument, parse_value};
use super::site::{Site, name_within};
use super::{Edit, EditError, SourceObject, SourceValue, markers, text_file};

type Result<T> = std::result::Result<T, EditError>;

/// The file that takes an edit, and its bytes before and after. The new bytes are not yet checked.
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
    let target = Target { scene, registry, index, site, object, path: edit.path() };
    let new = target.new_value(edit)?;

    let unreadable = || target.refusal("the editor cannot parse the object's text");
    let old = scene.object_text(target.site.place(scene)).ok_or_else(unreadable)?;
    if markers::clashes(old.text)
        || new.as_ref().is_some_and(|new| markers::clashes(&new.to_string()))
    {
        return Err(target.refusal("the text has the reserved character U+FDD0 or U+FDD2"));
    }
    let mut document = ObjectDocument::parse(old.text, old.index).ok_or_else(unreadable)?;
    target.apply(&mut document, new)?;
    let (path, bytes) = target.site.file(scene);
    Ok((path.to_owned(), bytes.clone(), text_file::replace_lines(bytes, old, &document.text())))
}

/// The value that an edit changes, and the object that it belongs to.
struct Target<'a> {
    scene: &'a AuthoringScene,
    registry: &'a Registry,
    index: usize,
    site: Site,
    object: SourceObject,
    path: &'a FieldPath,
}

impl Target<'_> {
    fn refusal(&self, why: &str) -> EditError {
        let (path, object) = (quote(&self.path.to_string()), quote(&self.object.path));
        EditError::Refused(format!("cannot change {path} of {object}: {why}"))
    }

    /// The present value at the first `length` steps of the path.
    fn value_at(&self, length: usize) -> Option<SourceValue> {
        self.object.value_at(&self.path.steps()[..length])
    }

    /// What the path is to hold, or `None` if its value is to be removed.
    fn new_value(&self, edit: &Edit) -> Result<Option<Toml>> {
        let steps = self.path.steps();
        if self.value_at(1).is_none() {
            match &steps[0] {
                PathStep::Key(key) if key.chars().next().is_none_or(char::is_lowercase) => {
                    let names: Vec<_> = self.object.settings.iter().map(|it| it.name()).collect();
                    let help = suggest(key, "setting", names.iter().map(String::as_str));
                    return Err(self.refusal(&format!("it is not a setting\nhelp: {help}")));
                }
                _ if steps.len() > 1 || matches!(edit, Edit::Remove(_)) => {
                    return Err(self.refusal("the object has no such component"));
                }
                _ => {}
            }
        }
        let (old, holder) = (self.value_at(steps.len()), self.value_at(steps.len() - 1));
        Ok(Some(match edit {
            Edit::Remove(_) | Edit::Set(_, Value::Option(None)) => return Ok(None),
            Edit::Set(_, value) => {
                // Reading the edited scene explains a path that leads nowhere.
                let (shape, _) =
                    self.slot(old, holder).unwrap_or((Shape::String, Notes::default()));
                self.to_toml(&self.new_source(&shape, value.clone()))?
            }
            Edit::Write(_, toml) => parse_value(toml.trim())
                .map_err(|error| self.refusal(&format!("invalid TOML: {}", error.message())))?,
            Edit::Choose(_, name) => {
                let shape = old.map_or(Shape::String, |old| old.shape);
                let mut variants =
                    shape.records().iter().filter(|_| matches!(shape, Shape::Enum(_)));
                let missing = || self.refusal(&format!("it has no choice {}", quote(name)));
                let variant = variants.find(|it| *it.name == **name).ok_or_else(missing)?;
                self.blank(&shape, |special| {
                    RecordValue::blank(variant, None, special).map(Value::Variant)
                })?
            }
            Edit::Add(_) if old.as_ref().is_some_and(|old| old.value != Value::Option(None)) => {
                return Err(self.refusal("it is there already"));
            }
            Edit::Add(_) => match &holder {
                // A new item of a list starts as a copy of the last one.
                Some(list @ SourceValue { value: Value::List(items), .. })
                    if let Some(last) = items.len().checked_sub(1)
                        && let Some(last) = list.child(&PathStep::Index(last)) =>
                {
                    self.to_toml(&last)?
                }
                _ => {
                    let (shape, notes) = self.slot(old, holder)?;
                    self.blank(&shape, |special| Value::blank(&shape, notes.range, special))?
                }
            },
        }))
    }

    /// The type of what belongs at the path, given the value there and the value around it.
    fn slot(
        &self,
        old: Option<SourceValue>,
        holder: Option<SourceValue>,
    ) -> Result<(Shape, Notes)> {
        match (old, holder, self.path.steps()) {
            (Some(old), ..) => Ok((old.shape, old.notes)),
            (
                _,
                Some(SourceValue { shape: Shape::List(item) | Shape::Map(_, item), notes, .. }),
                _,
            ) => Ok((*item, notes)),
            (_, None, [PathStep::Key(name)]) => match self.registry.writable(name) {
                Some(ty) => Ok((ty.schema().clone(), Notes::default())),
                None => {
                    let names = self.registry.writable_types().map(|ty| ty.name());
                    let help = suggest(name, "registered component", names);
                    Err(self.refusal(&format!("there is no such component\nhelp: {help}")))
                }
            },
            _ => Err(self.refusal("there is no such field")),
        }
    }

    fn new_source(&self, shape: &Shape, value: Value) -> SourceValue {
        SourceValue::new(self.path.clone(), shape, Notes::default(), (value, None), None)
    }

    /// The starting value that `make` gives, when it is told how references and colours start.
    fn blank(
        &self,
        shape: &Shape,
        make: impl FnOnce(&mut dyn FnMut(&Shape) -> Option<Value>) -> Option<Value>,
    ) -> Result<Toml> {
        let mut lacks_file = false;
        let value = make(&mut |part| match part.hint()? {
            Hint::Object => Some(self.object.id.to_value()),
            Hint::Color => Some(Value::String("#ffffff".to_owned())),
            Hint::File => {
                lacks_file = true;
                Some(Value::String(String::new()))
            }
            _ => None,
        });
        let value = value.ok_or_else(|| self.refusal("its type has no value to start from"))?;
        let toml = self.to_toml(&self.new_source(shape, value))?;
        match lacks_file {
            true => Err(EditError::Incomplete { template: toml.to_string() }),
            false => Ok(toml),
        }
    }

    fn apply(&self, document: &mut ObjectDocument, new: Option<Toml>) -> Result<()> {
        let steps = self.path.steps();
        let in_file = |length: usize| [&self.site.keys[..], &steps[..length]].concat();
        let misfit = || self.refusal("there is no such field or item");
        let is_scale = steps[0] == PathStep::Key("scale".to_owned());
        let was_uniform = is_scale && document.list_len(&in_file(1)).is_none();

        // An override replaces a whole list, and whatever is written replaces a whole default. So
        // before one part of either can change, the file must spell out the other parts too.
        let mut is_spelled_out = false;
        for (length, next) in steps.iter().enumerate().skip(1) {
            let Some(holder) = self.value_at(length) else { break };
            let must_spell_out = match next {
                PathStep::Index(_) => {
                    document.list_len(&in_file(length)) != Some(holder.steps().len())
                }
                PathStep::Key(_) if is_spelled_out => !document.contains(&in_file(length)),
                PathStep::Key(_) => length > 1 && holder.written.is_none() && new.is_some(),
            };
            if must_spell_out {
                if holder.value == Value::Option(None) {
                    return Err(misfit());
                }
                document.set(&in_file(length), self.to_toml(&holder)?).ok_or_else(misfit)?;
                is_spelled_out = true;
            }
        }

        let Some(new) = new else {
            let mut components = self.object.components.iter();
            if components.any(|it| it.is_inherited && it.value.path == *self.path) {
                return Err(self.refusal("it comes with the placed file; disable it instead"));
            }
            let unwritten = || self.refusal("it is not set in the file that takes the edit");
            return document.remove(&in_file(steps.len())).ok_or_else(unwritten);
        };
        document.set(&in_file(steps.len()), new).ok_or_else(misfit)?;
        match was_uniform.then(|| document.repeated_item(&in_file(1))).flatten() {
            Some(factor) => document.set(&in_file(1), factor).ok_or_else(misfit),
            None => Ok(()),
        }
    }

    /// A value as the edited file would hold it, without the fields that have their defaults.
    fn to_toml(&self, source: &SourceValue) -> Result<Toml> {
        if let Some(id) = ObjectId::from_value(&source.value) {
            let prefab = |index: usize| self.scene.objects()[index].prefab_root;
            let index = self.scene.index_of(id).filter(|&to| prefab(to) == prefab(self.index));
            let name = index.and_then(|index| name_within(self.scene, index, None));
            return Ok(name.ok_or_else(|| self.refusal("no name here means that object"))?.into());
        }
        if let Some(name) = source.file_name() {
            let (from, to) = (self.site.file(self.scene).0, self.scene.path_of_file(name));
            return Ok(relative(from, &to).into());
        }
        let children = source.children();
        let has_keys = matches!(source.value, Value::Map(_))
            || matches!(&source.value, Value::Struct(record) if record.fields.is_empty())
            || matches!(source.steps().first(), Some(PathStep::Key(_)));
        let is_text = source.written.as_ref().is_some_and(|input| input.as_text().is_some());
        let literal = match &source.value {
            _ if (is_text || children.is_empty())
                && let Some(text) = source.text() =>
            {
                return Ok(text.into());
            }
            Value::Option(None) => return Err(self.refusal("a list cannot have a gap")),
            _ if has_keys => {
                let mut table = InlineTable::new();
                for child in children {
                    if child.value != Value::Option(None)
                        && child.default.as_ref() != Some(&child.value)
                    {
                        table.insert(child.name(), self.to_toml(&child)?);
                    }
                }
                return Ok(table.into());
            }
            Value::List(_) | Value::Tuple(_) | Value::Struct(_) => {
                let items = children.iter().map(|child| self.to_toml(child));
                return Ok(items.collect::<Result<Array>>()?.into());
            }
            // `Debug` gives the fewest digits that read back as the same number.
            Value::F32(number) => format!("{number:?}").to_lowercase(),
            Value::F64(number) => format!("{number:?}").to_lowercase(),
            // JSON and TOML spell booleans, integers and characters alike.
            other => other.to_string(),
        };
        parse_value(literal.trim_end_matches(".0"))
            .map_err(|_| self.refusal(&format!("a scene file cannot hold {}", quote(&literal))))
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
