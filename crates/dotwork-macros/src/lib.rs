//! Derives and the simd attribute of dotwork.

#![forbid(unsafe_code)]

mod authoring;
mod blob;
mod bundle;
mod component;
mod describe;
mod event;
mod lifetimes;
mod marker;
mod packed;
mod paths;
mod query_data;
mod relationship;
mod simd;
mod split;
mod system_param;

/// Keeps code inside the vectorised loop that calls it.
///
/// On a function, method or `impl` block, adds `#[inline(always)]` to each function and to each
/// closure written directly as an argument, unless it has an `inline` attribute already. It cannot
/// reach a closure bound by `let` or written inside a macro call. Results are the same without it,
/// as long as each `Deref` that a `match` goes through always gives the same place.
///
/// It also runs a `for` loop over a query as `for_each` would, if the body never leaves early and
/// keeps nothing for later, and lets any such loop lend split components as references. And it puts a
/// `match` on an enum in a form that can be vectorised.
#[proc_macro_attribute]
pub fn simd(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    simd::expand(arguments.into(), item.into()).into()
}

/// Describes a struct or enum, so that it can be hashed, saved, shown and remapped.
///
/// A field whose type has no description is allowed, and is opaque: whatever needs to see inside it
/// reports the field. If it holds an `Entity`, which could not be rewritten, the derive is refused.
/// A type that is not generic registers itself, so that a load can find it by name.
///
/// | `#[describe(..)]` | On | Meaning |
/// |---|---|---|
/// | `name = "Health"` | anything | The name in files and dumps, in place of the Rust name |
/// | `alias = "Hp"` | anything | An earlier name, which old files may use. Repeatable |
/// | `skip` | field | Not hashed, saved or shown. It is decoded as its default |
/// | `no_entities` | field | Any handles in it are left as they are, and are not refused |
/// | `default`, `default = VALUE` | field | Its value when it is skipped, or missing from an old file |
/// | `default` | struct | Insists that the struct implements `Default` |
/// | `hint = Color` | struct | A variant of `Hint`, which tells editors what the struct stands for |
///
/// A missing field with no `default` option takes its value from the struct's `Default`, or failing
/// that from its own type's.
///
/// A type parameter must implement `Describe` if a described field holds it. Generic arguments are
/// added to the name and aliases, as in `Timer<Respawn>`; one that no field holds, such as the
/// marker in a `PhantomData`, goes by its Rust name. The fields of a packed struct must be `Copy`.
#[proc_macro_derive(Describe, attributes(describe))]
pub fn derive_describe(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(item, describe::expand)
}

/// Makes a type a component, and describes it as [`derive(Describe)`](derive@Describe) does.
///
/// | `#[component(..)]` | Meaning |
/// |---|---|
/// | `shared` | One value for a whole chunk; entities are grouped by it |
/// | `split` | A column per field, as [`derive(Split)`](derive@Split) lays it out. For a `Copy` struct |
/// | `enableable` | Can be switched off and on with no structural change. Not with `shared` |
/// | `cleanup` | Stays when its entity is destroyed, until it is removed |
/// | `chunk_rows = N` | Chunks with this type hold at most `N` entities, from 1 to 512 |
/// | `own_description` | The derive leaves `Describe` for you to implement |
/// | `write_group = Type` | Joins the write group of `Type`. Repeatable |
/// | `left_out` | No part of saves or the state hash. A snapshot keeps it if it is `Clone` |
/// | `mark = "text"` | A label that a layer on top can ask for. Repeatable |
/// | `baking_only` | Exists only while baking |
/// | `temporary` | Exists only during the bake that added it |
#[proc_macro_derive(Component, attributes(component, describe, split))]
pub fn derive_component(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(item, component::expand_component)
}

/// Lets a `Copy` type be a field of a split component.
///
/// Each field of a struct gets columns of its own, and an enum is one column. `#[split(whole)]` keeps
/// a field in one column, whatever its type. On the struct itself, it keeps the struct in one.
#[proc_macro_derive(Split, attributes(split))]
pub fn derive_split(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(item, split::expand)
}

/// What [`derive(Split)`](derive@Split) would write for this declaration of a type that is defined
/// elsewhere. Only the ECS uses it.
#[doc(hidden)]
#[proc_macro]
pub fn split_foreign(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(item, split::expand)
}

/// Makes a type the element of a dynamic buffer, and describes it as
/// [`derive(Describe)`](derive@Describe) does.
///
/// `#[buffer(inline = N)]` keeps up to `N` elements in the chunk; a generic element must give it.
/// `#[buffer(..)]` also takes the options of [`derive(Component)`](derive@Component), but `shared`
/// and `split`.
#[proc_macro_derive(BufferElement, attributes(buffer, describe))]
pub fn derive_buffer_element(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(item, component::expand_buffer_element)
}

/// Makes a struct whose fields are query terms a term itself. It has at most one lifetime.
///
/// A chunk job gets the columns of its fields as a tuple.
#[proc_macro_derive(QueryData)]
pub fn derive_query_data(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(item, query_data::expand)
}

/// Makes a struct whose fields are components or bundles a bundle itself.
///
/// It does all that the tuple of its fields does, through the same code. The struct is taken apart
/// when it is used, so it cannot be packed or implement `Drop`.
#[proc_macro_derive(Bundle)]
pub fn derive_bundle(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(item, bundle::expand)
}

/// Makes a struct whose fields are system parameters a parameter itself.
///
/// Give the struct a lifetime, and pass it to each field that borrows. A field that holds a generic
/// parameter `P: SystemParam` has the type `P::Item<'w>`.
#[proc_macro_derive(SystemParam)]
pub fn derive_system_param(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(item, system_param::expand)
}

/// Makes a type an event, and describes it. It takes `#[event(backlog = N, travels = Relationship)]`.
#[proc_macro_derive(Event, attributes(event, describe))]
pub fn derive_event(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(item, event::expand)
}

/// Makes a unit struct name a group of systems.
#[proc_macro_derive(Group)]
pub fn derive_group(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(item, |input| Ok(marker::expand(input, "Group")))
}

/// Makes a unit struct name a place in the frame where commands are played.
#[proc_macro_derive(PlaybackPoint)]
pub fn derive_playback_point(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(item, |input| Ok(marker::expand(input, "PlaybackPoint")))
}

fn derive(
    item: proc_macro::TokenStream,
    expand: fn(&syn::DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> proc_macro::TokenStream {
    let output = syn::parse(item).and_then(|input| expand(&input));
    output.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets a struct or enum be written in scene files, as a component or as a field of one.
///
/// Doc comments become descriptions in the schema. `#[authoring(...)]` takes:
///
/// | Option | On | Meaning |
/// |---|---|---|
/// | `name = "text"` | type, variant, field | Its name in scene files |
/// | `default = value` | field | Its value when left out |
/// | `default` | field, struct | The same, from the `Default` of the field or of the struct |
/// | `range = 0.0..=1.0` | field | Bounds on each number in it; any Rust range |
/// | `hidden` | field | An inspector leaves it out |
/// | `skip` | field | Files cannot set it, so it always has its default. It may be of any type |
#[proc_macro_derive(Authoring, attributes(authoring))]
pub fn derive_authoring(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    authoring::expand(item.into()).into()
}

/// Lets a struct or enum be the root of a blob, or a part of one.
///
/// It describes the type, and defines its stored form, `ArchivedName`, with the same fields.
/// Fields may be numbers, math types, `String`, `Vec`, arrays, tuples, `Option`, `Box`, `Arc` and
/// other blob types. Math types are recognised by name, alone or in arrays, `Vec`s and `Option`s.
#[proc_macro_attribute]
pub fn blob(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    blob::expand(arguments.into(), item.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// The part of [`macro@blob`] that says how the type is laid out.
#[doc(hidden)]
#[proc_macro_derive(BlobLayout)]
pub fn derive_blob_layout(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(item, blob::layout::expand)
}
