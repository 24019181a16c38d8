//! One object as its file has it. Its keys are checked, but its references are not yet resolved and
//! its components are not yet read.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use dotwork_math::{Quat, Vec3};

use super::Loader;
use super::document::Document;
use crate::authoring::field::input::{Entry, Kind};
use crate::authoring::field::references::find_file;
use crate::authoring::field::{Field, Input, Reader, rotation};
use crate::authoring::loader::set::is_scene_file;
use crate::authoring::messages::{nearest, quote, suggest};
use crate::authoring::object::AuthoringComponent;
use crate::authoring::problem::Place;
use crate::authoring::registry::{AuthoringTypeId, is_object_key};

/// The keys of an object that are not components. Those that an override can have come first.
pub(super) const OBJECT_KEYS: [&str; 12] = [
    "position",
    "rotation",
    "scale",
    "active",
    "static",
    "baking_only",
    "section",
    "name",
    "parent",
    "model",
    "prefab",
    "overrides",
];
pub(crate) const OVERRIDE_KEYS: &[&str] = OBJECT_KEYS.split_at(7).0;

pub(crate) struct Draft {
    pub(crate) name: Arc<str>,
    pub(crate) place: Place,
    pub(crate) parent: Parent,
    pub(crate) settings: Settings,
    pub(crate) placed: Option<Placed>,
    /// Whether an error has left it without its parent or its children.
    pub(crate) is_broken: bool,
}

pub(crate) enum Parent {
    None,
    Path(Box<str>, Place),
    Index(usize),
}

/// A prefab or model below an object.
pub(crate) struct Placed {
    pub(crate) document: Rc<Document>,
    /// Each applies to the object at that index of `document`, and has its key at that place.
    pub(crate) overrides: Vec<(usize, Place, Settings)>,
}

/// What an object or an override says.
#[derive(Default)]
pub(crate) struct Settings {
    pub(crate) position: Option<Vec3>,
    pub(crate) rotation: Option<Quat>,
    pub(crate) scale: Option<Vec3>,
    pub(crate) is_active: Option<bool>,
    pub(crate) is_static: Option<bool>,
    pub(crate) is_baking_only: Option<bool>,
    pub(crate) section: Option<u32>,
    pub(crate) components: Vec<Written>,
}

/// A component as written.
pub(crate) struct Written {
    pub(crate) ty: AuthoringTypeId,
    pub(crate) place: Place,
    pub(crate) input: Input,
    /// The outcome of reading `input`, where it is the same for every copy of the object.
    pub(crate) shared: OnceCell<Option<AuthoringComponent>>,
}

impl Draft {
    pub(crate) fn new(name: Arc<str>, place: Place) -> Self {
        let (parent, settings) = (Parent::None, Settings::default());
        Self { name, place, parent, settings, placed: None, is_broken: false }
    }
}

/// Reads one `[[object]]`, and loads the file that it places.
pub(super) fn read(object: Input, loader: &mut Loader) -> Draft {
    let mut draft = Draft::new("".into(), object.place);
    let reader = &mut Reader::new(loader, &[], &[]);
    let Kind::Table(entries) = object.kind else {
        reader.within("object", |reader| reader.expected::<()>(&object, "a list of tables"));
        return Draft { is_broken: true, ..draft };
    };
    draft
        .settings
        .components
        .reserve_exact(entries.iter().filter(|e| !is_object_key(&e.key)).count());
    let (mut has_name, mut places_file, mut overrides) = (false, false, None);
    for entry in entries {
        match &*entry.key {
            "name" => {
                has_name = true;
                draft.name = name("name", &entry.value, reader).unwrap_or("").into();
            }
            "parent" => match name("parent", &entry.value, reader) {
                Some(path) => draft.parent = Parent::Path(path.into(), entry.value.place),
                None => draft.is_broken = true,
            },
            "model" | "prefab" if places_file => {
                let message = "an object can place a `model` or a `prefab`, but not both";
                let help = "move one of them to a child object".to_owned();
                reader.loader.errors.add(entry.place, message.to_owned(), help);
            }
            "model" | "prefab" => {
                places_file = true;
                let document = place_file(&entry, reader);
                draft.is_broken |= document.is_none();
                draft.placed = document.map(|document| Placed { document, overrides: Vec::new() });
            }
            "overrides" => overrides = Some(entry),
            key => {
                // A misspelt `name` is one error, not two.
                has_name |= !has_name && strsim::osa_distance(&key.to_lowercase(), "name") <= 1;
                if let Err(unknown) = draft.settings.read(entry, reader) {
                    unknown_key(&unknown, &OBJECT_KEYS, reader.loader);
                }
            }
        }
    }
    if !has_name {
        let help = "add `name = \"...\"`".to_owned();
        reader.loader.errors.add(draft.place, "the object has no `name`".to_owned(), help);
    }
    match (overrides, &mut draft.placed) {
        (Some(entry), Some(placed)) => read_overrides(entry.value, placed, reader),
        (Some(entry), None) if !places_file => {
            let message = "`overrides` has nothing to change".to_owned();
            let help = "add a `prefab` or a `model` to this object".to_owned();
            reader.loader.errors.add(entry.place, message, help);
        }
        _ => {}
    }
    draft
}

fn name<'i>(key: &'static str, input: &'i Input, reader: &mut Reader<'_>) -> Option<&'i str> {
    let name = input.as_text().filter(|name| !name.is_empty());
    name.or_else(|| reader.within(key, |reader| reader.expected(input, "a name in quotes")))
}

fn place_file(entry: &Entry, reader: &mut Reader<'_>) -> Option<Rc<Document>> {
    let is_model = &*entry.key == "model";
    let file = reader.within(if is_model { "model" } else { "prefab" }, |reader| {
        let file = find_file(&entry.value, reader)?;
        let loaders = &reader.loader.registry.loaders;
        let expected = match is_model {
            true if loaders.for_path(&file.shown).is_none() => loaders.describe(&[]),
            false if !is_scene_file(&file.shown) => {
                "a .toml file (a model is placed with `model`)".to_owned()
            }
            _ => return Some(file),
        };
        reader.expected(&entry.value, expected)
    })?;
    match is_model {
        true => reader.loader.load(&file, entry.value.place),
        false => reader.loader.load_prefab(&file, entry.value.place),
    }
}

fn read_overrides(overrides: Input, placed: &mut Placed, reader: &mut Reader<'_>) {
    const EXPECTED: &str = "a table of changes for each object, as in `{ Door = { scale = 2 } }`";
    let Kind::Table(targets) = overrides.kind else {
        reader.within("overrides", |reader| reader.expected::<()>(&overrides, EXPECTED));
        return;
    };
    for target in targets {
        let Kind::Table(entries) = target.value.kind else {
            reader.within("overrides", |reader| reader.expected::<()>(&target.value, EXPECTED));
            continue;
        };
        let mut settings = Settings::default();
        for entry in entries {
            match settings.read(entry, reader) {
                Ok(()) => {}
                Err(entry) if OBJECT_KEYS.contains(&&*entry.key) => {
                    let message = format!("{} cannot be overridden", quote(&entry.key));
                    let help = "change it in the file that is placed".to_owned();
                    reader.loader.errors.add(entry.place, message, help);
                }
                Err(entry) => unknown_key(&entry, OVERRIDE_KEYS, reader.loader),
            }
        }
        match placed.document.find(&target.key) {
            Ok(index) => placed.overrides.push((index, target.place, settings)),
            Err(failure) => failure.report("`overrides`", &target.key, target.place, reader.loader),
        }
    }
}

pub(crate) fn unknown_key(entry: &Entry, keys: &[&'static str], loader: &mut Loader) {
    let key = &*entry.key;
    let noun = if is_object_key(key) { "key" } else { "component" };
    let components = loader.registry.writable_types().map(|ty| ty.name());
    loader.errors.add_lazily(entry.place, format!("unknown {noun} {}", quote(key)), || {
        let keys = keys.iter().copied();
        Some(match nearest(key, keys.clone().chain(components.clone())) {
            Some(near) if near.is_close => format!("did you mean {}?", quote(near.name)),
            _ if key == "format" => "put it above the first `[[object]]`".to_owned(),
            _ if is_object_key(key) => suggest(key, noun, keys),
            _ => suggest(key, "registered component", components),
        })
    });
}

impl Settings {
    /// Reads one key, or returns it as the error if it is neither a setting nor a component.
    pub(crate) fn read(&mut self, entry: Entry, reader: &mut Reader<'_>) -> Result<(), Entry> {
        fn get<T: Field>(key: &'static str, entry: &Entry, reader: &mut Reader<'_>) -> Option<T> {
            reader.within(key, |reader| T::read(&entry.value, reader))
        }
        match &*entry.key {
            "position" => self.position = get("position", &entry, reader),
            "rotation" => {
                self.rotation = get("rotation", &entry, reader).map(rotation::from_degrees)
            }
            "scale" => self.scale = reader.within("scale", |reader| scale(&entry.value, reader)),
            "active" => self.is_active = get("active", &entry, reader),
            "static" => self.is_static = get("static", &entry, reader),
            "baking_only" => self.is_baking_only = get("baking_only", &entry, reader),
            "section" => self.section = get("section", &entry, reader),
            key => {
                let Some(ty) = reader.loader.registry.writable(key) else { return Err(entry) };
                let (place, input) = (entry.place, entry.value);
                self.components.push(Written {
                    ty: ty.id(),
                    place,
                    input,
                    shared: OnceCell::new(),
                });
            }
        }
        Ok(())
    }
}

fn scale(input: &Input, reader: &mut Reader<'_>) -> Option<Vec3> {
    match &input.kind {
        Kind::Integer(_) | Kind::Float(_) => f32::read(input, reader).map(Vec3::splat),
        Kind::List(items) if items.len() == 3 => Vec3::read(input, reader),
        _ => reader.expected(input, "a number or a list of 3 numbers"),
    }
}
