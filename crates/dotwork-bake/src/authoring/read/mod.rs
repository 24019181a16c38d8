//! Reading a scene, in three steps.
//!
//! 1. [`text`] or an asset loader turns each file into drafts, loading the files that it places.
//! 2. [`document`] links a file's drafts by name. This happens once however often it is placed.
//! 3. [`expand`] copies documents into the flat scene, applies overrides and reads components.

pub(crate) mod document;
pub(crate) mod draft;
mod expand;
mod looks;
mod names;
mod text;

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use self::document::Document;
pub(crate) use self::expand::{Scope, prefab_root_id};
pub(crate) use self::text::object_around;
use crate::authoring::builtin::MaterialOverride;
use crate::authoring::field::references::AssetPath;
use crate::authoring::files::{self, Files, FoundFile};
use crate::authoring::loader::import;
use crate::authoring::messages::{list, quote};
use crate::authoring::problem::{Content, Place, ReadError, Report, Source};
use crate::authoring::registry::Registry;
use crate::authoring::scene::AuthoringScene;
use crate::authoring::source::{SceneSource, SceneText};
use crate::authoring::{changes, limits};

pub(crate) enum Request<'a> {
    Scene,
    Prefab,
    Text(&'a str),
}

/// The state of one read.
pub(crate) struct Loader {
    pub(crate) registry: Rc<Registry>,
    pub(crate) files: Files,
    pub(crate) sources: Vec<Source>,
    pub(crate) errors: Report,
    pub(crate) warnings: Report,
    /// Set when a limit is passed, after which nothing is expanded.
    pub(crate) is_over_limit: bool,
    /// How many more object names may be compared in search of suggestions.
    search_budget: usize,
    texts: HashMap<u32, SceneText>,
    documents: HashMap<AssetPath, Option<Rc<Document>>>,
    overrides: HashMap<AssetPath, Option<Arc<MaterialOverride>>>,
    /// By the source of their model.
    meshes: HashMap<u32, Rc<looks::Meshes>>,
    /// The chain of files being loaded, outermost first.
    open: Vec<FoundFile>,
    embedded: HashSet<AssetPath>,
    to_embed: VecDeque<(FoundFile, Place)>,
}

pub(crate) fn scene(
    source: &SceneSource,
    request: Request<'_>,
    registry: &Registry,
) -> Result<AuthoringScene, ReadError> {
    let (path, is_prefab) = (source.path(), matches!(request, Request::Prefab));
    let mut loader = Loader {
        registry: Rc::new(registry.clone()),
        files: Files::new(source),
        sources: vec![Source { path: path.to_owned(), content: Content::Unread, is_model: false }],
        errors: Report::default(),
        warnings: Report::default(),
        is_over_limit: false,
        search_budget: 3_000_000,
        texts: HashMap::new(),
        documents: HashMap::new(),
        overrides: HashMap::new(),
        meshes: HashMap::new(),
        open: Vec::new(),
        embedded: HashSet::new(),
        to_embed: VecDeque::new(),
    };
    let mut output = expand::Output::default();
    loader.read_into(&mut output, path, request);
    while let Some((file, place)) = loader.to_embed.pop_front() {
        if let Some(prefab) = loader.load_prefab(&file, place) {
            output.add_prefab(&prefab, Some(&file.asset), &mut loader);
        }
    }

    if output.objects.is_empty() {
        loader.warnings.add(Place::whole(0), "the file has no objects".to_owned(), None);
    }

    let Loader { files, sources, texts, errors, warnings, .. } = loader;
    if !errors.is_empty() {
        return Err(ReadError { problems: errors.finish(&sources), files: files.into_touched() });
    }
    Ok(AuthoringScene {
        summaries: changes::summaries(&output.objects),
        source: source.clone(),
        is_prefab,
        objects: output.objects,
        ends: output.ends,
        indices: OnceLock::new(),
        nearest: Default::default(),
        inputs: files.on_disk(),
        files: files.into_read(),
        warnings: warnings.finish(&sources),
        sources,
        texts,
        overrides: output.overrides,
    })
}

impl Loader {
    fn read_into(&mut self, output: &mut expand::Output, path: &Path, request: Request<'_>) {
        let whole = Place::whole(0);
        let found = match request {
            Request::Text(text) => {
                files::check_size(text.len() as u64).map(|()| self.files.name(path))
            }
            _ => self.files.find(path),
        };
        let file = match found {
            Ok(file) => file,
            Err(why) => {
                let message = format!("cannot read the scene: {why}");
                return self.errors.add(whole, message, self.files.similar(path));
            }
        };
        let document = match request {
            Request::Scene => self.load(&file, whole),
            Request::Prefab => self.load_prefab(&file, whole),
            Request::Text(text) => {
                self.build(&file, |loader| loader.parse(0, files::clean(text.to_owned())))
            }
        };
        match (document, request) {
            (Some(prefab), Request::Prefab) => output.add_prefab(&prefab, None, self),
            (Some(scene), _) => output.add_scene(&scene, self),
            (None, _) => {}
        }
    }

    /// The file that a path written at `place` means.
    pub(crate) fn find(&mut self, written: &str, place: Place) -> Option<FoundFile> {
        let path = files::join(self.sources[place.source as usize].folder(), written);
        let why = match self.files.find(&path) {
            Ok(file) => return Some(file),
            Err(why) => why,
        };
        self.errors.add_lazily(place, format!("cannot use {}: {why}", quote(written)), || {
            self.files.similar(&path).or_else(|| {
                let path = quote(&path.to_string_lossy());
                Some(format!("paths are relative to the file that holds them, so this is {path}"))
            })
        });
        None
    }

    /// The bytes of a file that is named at `place`.
    pub(crate) fn read(&mut self, file: &AssetPath, place: Place) -> Option<Vec<u8>> {
        let bytes = self.files.read(file).map_err(|why| {
            let message = format!("cannot read {}: {why}", quote(file.name()));
            self.errors.add(place, message, None);
        });
        bytes.ok()
    }

    pub(crate) fn is_model(&self, place: Place) -> bool {
        self.sources[place.source as usize].is_model
    }

    /// Queues a prefab that a component refers to. It is read after the present file, so a prefab may
    /// refer to itself.
    pub(crate) fn embed(&mut self, file: &FoundFile, place: Place) {
        if self.embedded.insert(file.asset.clone()) {
            self.to_embed.push_back((file.clone(), place));
        }
    }

    pub(crate) fn over_limit(&mut self, place: Place, what: &str, limit: usize) {
        self.is_over_limit = true;
        self.errors.add(place, format!("{what}: the limit is {limit}"), None);
    }

    /// The document of a file that is named at `place`, loaded at most once.
    pub(crate) fn load(&mut self, file: &FoundFile, place: Place) -> Option<Rc<Document>> {
        if let Some(start) = self.open.iter().position(|open| open.asset == file.asset) {
            let chain = self.open[start..].iter().chain([file]);
            let chain: Vec<_> = chain.map(|file| quote(file.asset.name())).collect();
            let message = format!("prefabs are placed in a loop: {}", chain.join(" -> "));
            self.errors.add(place, message, "remove one of these `prefab` keys".to_owned());
            return None;
        }
        let known = self.documents.get(&file.asset).cloned();
        let nesting = known.iter().flatten().map(|document| document.nesting).sum::<usize>();
        if self.open.len() + nesting.max(1) > limits::PREFAB_NESTING {
            self.over_limit(place, "prefabs are nested too deeply", limits::PREFAB_NESTING);
            return None;
        }
        if known.is_some() || self.is_over_limit {
            return known.flatten();
        }
        self.build(file, |loader| {
            let bytes = loader.read(&file.asset, place)?;
            let source = loader.source_for(&file.shown);
            if let Some(asset_loader) = loader.registry.loaders.for_file(&file.shown, &bytes) {
                loader.sources[source as usize].is_model = true;
                return import(&*asset_loader, bytes, source, loader);
            }
            loader.texts.insert(source, (file.asset.path().to_owned(), bytes[..].into()));
            let text = loader.decode(source, bytes)?;
            loader.parse(source, text)
        })
    }

    pub(crate) fn decode(&mut self, source: u32, bytes: Vec<u8>) -> Option<String> {
        let text = files::decode(&bytes).map_err(|before| {
            let place = Place::at(source, self.keep_text(source, before).len());
            let help = "save the file with the UTF-8 encoding".to_owned();
            self.errors.add(place, "this is not UTF-8 text".to_owned(), help);
        });
        text.ok()
    }

    /// As `load`, but with exactly one root: a model is given one, and a scene file must have one.
    fn load_prefab(&mut self, file: &FoundFile, place: Place) -> Option<Rc<Document>> {
        let document = self.load(file, place)?;
        if !self.is_model(Place::whole(document.source)) {
            return self.check_one_root(document, file, place);
        }
        let name = file.shown.file_stem().unwrap_or_default().to_string_lossy();
        let mut root = draft::Draft::new(name.as_ref().into(), Place::whole(document.source));
        root.placed = Some(draft::Placed { document, overrides: Vec::new() });
        Some(Rc::new(Document::link(Document::NO_SOURCE, vec![root], false, self)))
    }

    fn check_one_root(
        &mut self,
        prefab: Rc<Document>,
        file: &FoundFile,
        place: Place,
    ) -> Option<Rc<Document>> {
        let count = prefab.roots.len();
        if count > 1 || prefab.objects.is_empty() && !prefab.has_lost_objects {
            let names = list(prefab.roots.iter().map(|&root| &*prefab.objects[root].name));
            let (found, help) = match count {
                0 => ("no object".to_owned(), "add an `[[object]]`"),
                _ => (format!("{count}: {names}"), "give all of them but one a `parent`"),
            };
            let name = quote(file.asset.name());
            let message = format!("a prefab must have one root, but {name} has {found}");
            self.errors.add(place, message, help.to_owned());
        }
        Some(prefab)
    }

    fn build(
        &mut self,
        file: &FoundFile,
        read: impl FnOnce(&mut Self) -> Option<Document>,
    ) -> Option<Rc<Document>> {
        self.open.push(file.clone());
        let document = read(self).map(Rc::new);
        self.open.pop();
        self.documents.insert(file.asset.clone(), document.clone());
        document
    }

    pub(crate) fn source_for(&mut self, path: &Path) -> u32 {
        // The scene has had source 0 from the start, so that failing to open it has a place.
        if !matches!(self.sources[0].content, Content::Unread) {
            self.sources.push(Source {
                path: PathBuf::from(path),
                content: Content::Unread,
                is_model: false,
            });
        }
        self.sources.len() as u32 - 1
    }

    pub(crate) fn keep_text(&mut self, source: u32, text: String) -> Arc<String> {
        let text = Arc::new(text);
        self.sources[source as usize].content =
            Content::Text { text: Arc::clone(&text), line_starts: OnceLock::new() };
        text
    }

    fn parse(&mut self, source: u32, text: String) -> Option<Document> {
        let text = self.keep_text(source, text);
        text::read(self, source, &text)
    }
}
