//! The authoring types that a program understands, by name.

use std::any::{Any, TypeId, type_name};
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use dotwork_describe::{Shape, Style};

use crate::authoring::builtin;
use crate::authoring::field::{Field, Input, Reader, Value};
use crate::authoring::loader::AssetLoader;
use crate::authoring::loader::set::Loaders;
use crate::authoring::messages::quote;
use crate::authoring::model::ModelNode;

/// A type that designers can put on an object in a scene file. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an authoring type",
    note = "add `#[derive(Authoring)]` to it"
)]
pub trait Authoring: Field + Send + Sync + 'static {
    /// The key that stands for the type in scene files.
    const NAME: &'static str;
}

/// A value of some authoring type.
pub(crate) trait Erased: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn value(&self) -> Value;
}

impl<T: Authoring> Erased for T {
    fn name(&self) -> &'static str {
        T::NAME
    }

    fn value(&self) -> Value {
        self.to_value()
    }
}

/// The number of a type in one [`Registry`]. Numbers are dense, so they can index a table of bakers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AuthoringTypeId(u32);

impl AuthoringTypeId {
    /// Every registry starts with this type.
    pub(crate) const MODEL_NODE: Self = Self(0);

    /// The type's position in [`Registry::types`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A registered authoring type.
#[derive(Clone, Debug)]
pub struct AuthoringType {
    id: AuthoringTypeId,
    name: &'static str,
    rust_name: &'static str,
    schema: Arc<Shape>,
    /// Whether `enabled` in its table switches it off, and is not a key of its own.
    pub(crate) has_switch: bool,
    /// Whether another type may take its name.
    is_overridable: bool,
    pub(crate) read: ReadErased,
}

type ReadErased = fn(&Input, &mut Reader<'_>) -> Option<Arc<dyn Erased>>;

impl AuthoringType {
    /// The type's number.
    pub fn id(&self) -> AuthoringTypeId {
        self.id
    }

    /// The type's key in scene files.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The type's fields, docs, defaults and ranges.
    pub fn schema(&self) -> &Shape {
        &self.schema
    }

    /// Whether it is a struct with named fields, or with none.
    pub fn is_table(&self) -> bool {
        table_fields(&self.schema).is_some()
    }

    /// Whether `enabled` in its table switches it off, and is not a key of its own.
    pub fn has_switch(&self) -> bool {
        self.has_switch
    }

    /// Whether a file may name it. Only [`ModelNode`] cannot be written.
    pub fn is_writable(&self) -> bool {
        self.id != AuthoringTypeId::MODEL_NODE
    }
}

/// The authoring types that scene files may use.
#[derive(Clone, Debug)]
pub struct Registry {
    types: Vec<AuthoringType>,
    by_name: BTreeMap<&'static str, AuthoringTypeId>,
    by_type: HashMap<TypeId, AuthoringTypeId>,
    pub(crate) loaders: Loaders,
}

impl Registry {
    /// A registry of the [`builtin`] types and the [default loaders](crate::loader::default_loader).
    pub fn new() -> Self {
        let mut registry = Self {
            types: Vec::new(),
            by_name: BTreeMap::new(),
            by_type: HashMap::new(),
            loaders: Loaders::new(),
        };
        registry.insert(Candidate::of::<ModelNode>());
        registry.insert(Candidate::of::<builtin::MeshRenderer>());
        registry.insert(Candidate::of::<builtin::Camera>());
        registry.insert(Candidate::of::<builtin::Light>());
        registry.insert(Candidate::of::<builtin::LodGroup>());
        registry.insert(Candidate::of::<builtin::MaterialOverride>());
        registry.insert(Candidate::of::<builtin::Environment>());
        registry
    }

    /// Lets scene files use `T`. Registering a type again returns the number it has.
    ///
    /// # Errors
    /// If its name is taken, or is not one that a component can have.
    pub fn register<T: Authoring>(&mut self) -> Result<AuthoringTypeId, RegisterError> {
        self.register_erased(Candidate::of::<T>())
    }

    /// Registers `T`. It has its name in scene files only while no other type wants that.
    pub(crate) fn register_overridable<T: Authoring>(&mut self) {
        if self.id_of::<T>().is_none() {
            let owner = self.by_name.get(T::NAME).copied();
            let id = self.insert(Candidate::of::<T>());
            self.types[id.index()].is_overridable = true;
            self.by_name.extend(owner.map(|owner| (T::NAME, owner)));
        }
    }

    fn register_erased(&mut self, ty: Candidate) -> Result<AuthoringTypeId, RegisterError> {
        let Candidate { rust_type, name, rust_name, .. } = ty;
        if let Some(&id) = self.by_type.get(&rust_type) {
            return Ok(id);
        }
        if is_object_key(name) {
            return Err(RegisterError::LowerCaseName { name, rust_name });
        }
        match self.by_name.get(name).filter(|taken| !self.types[taken.index()].is_overridable) {
            Some(taken) => {
                let taken_by = self.types[taken.index()].rust_name;
                Err(RegisterError::DuplicateName { name, rust_name, taken_by })
            }
            None => Ok(self.insert(ty)),
        }
    }

    /// Has `loader` read the files with its extensions, in place of any earlier loader.
    pub fn add_loader(&mut self, loader: impl AssetLoader) {
        self.loaders.add(Arc::new(loader));
    }

    /// The number of `T`, if it is registered.
    pub fn id_of<T: Authoring>(&self) -> Option<AuthoringTypeId> {
        self.by_type.get(&TypeId::of::<T>()).copied()
    }

    /// Every type, in the order of registration.
    pub fn types(&self) -> &[AuthoringType] {
        &self.types
    }

    /// A JSON Schema (draft 7) of scene files with these types, for editors to complete and check.
    #[cfg(feature = "json-schema")]
    pub fn json_schema(&self) -> String {
        format!("{:#}\n", crate::authoring::json_schema::scene_file(self))
    }

    /// The type that a file means by this name.
    pub fn writable(&self, name: &str) -> Option<&AuthoringType> {
        self.by_name.get(name).map(|id| &self.types[id.index()]).filter(|ty| ty.is_writable())
    }

    /// The types that a file may name, in the order of their names.
    pub fn writable_types(&self) -> impl Iterator<Item = &AuthoringType> + Clone {
        self.by_name.values().map(|id| &self.types[id.index()]).filter(|ty| ty.is_writable())
    }

    fn insert(&mut self, ty: Candidate) -> AuthoringTypeId {
        let Candidate { rust_type, name, rust_name, schema, read } = ty;
        let (id, schema) = (AuthoringTypeId(self.types.len() as u32), Arc::new(schema()));
        let has_switch = table_fields(&schema)
            .is_some_and(|fields| fields.iter().all(|field| &*field.name != "enabled"));
        self.types.push(AuthoringType {
            id,
            name,
            rust_name,
            schema,
            has_switch,
            is_overridable: false,
            read,
        });
        self.by_name.insert(name, id);
        self.by_type.insert(rust_type, id);
        id
    }
}

/// A type to register, as plain data, so that the code that registers it is compiled only once.
struct Candidate {
    rust_type: TypeId,
    name: &'static str,
    rust_name: &'static str,
    schema: fn() -> Shape,
    read: ReadErased,
}

impl Candidate {
    fn of<T: Authoring>() -> Self {
        Self {
            rust_type: TypeId::of::<T>(),
            name: T::NAME,
            rust_name: type_name::<T>(),
            schema: T::schema,
            read: |input, reader| Some(Arc::new(T::read(input, reader)?)),
        }
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

/// The fields of a struct that a file holds as a table.
fn table_fields(schema: &Shape) -> Option<&[dotwork_describe::Field]> {
    let Shape::Struct(record) = schema else { return None };
    (record.style == Style::Named && record.notes.hint.is_none()).then_some(&record.fields)
}

/// Whether a key is spelled as those that describe an object, and so cannot be a component.
pub(crate) fn is_object_key(key: &str) -> bool {
    key.chars().next().is_none_or(char::is_lowercase)
}

/// Why a type could not be registered.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegisterError {
    /// Another type has the name.
    #[non_exhaustive]
    DuplicateName {
        /// The name in scene files.
        name: &'static str,
        /// The type that was refused.
        rust_name: &'static str,
        /// The type that has the name.
        taken_by: &'static str,
    },
    /// The name is empty or starts with a lower-case letter, as the keys of an object do.
    #[non_exhaustive]
    LowerCaseName {
        /// The name in scene files.
        name: &'static str,
        /// The type that was refused.
        rust_name: &'static str,
    },
}

impl fmt::Display for RegisterError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::DuplicateName { name, rust_name, .. } | Self::LowerCaseName { name, rust_name }) =
            self;
        write!(f, "cannot register `{rust_name}` as the authoring type {}: ", quote(name))?;
        match self {
            Self::DuplicateName { taken_by, .. } => write!(f, "`{taken_by}` has that name")?,
            Self::LowerCaseName { .. } => f.write_str("lower-case keys describe the object")?,
        }
        f.write_str("\nhelp: give it another name with `#[authoring(name = \"OtherName\")]`")
    }
}

impl std::error::Error for RegisterError {}
