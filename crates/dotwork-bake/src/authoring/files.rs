//! Finding, reading and decoding files, and remembering which were looked for.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use dotwork_app::files::{Disk, FileStore, OpenFile};
use dotwork_ecs::sorting;
use foldhash::HashMap;

use crate::authoring::field::references::AssetPath;
use crate::authoring::fingerprint::Fingerprint;
use crate::authoring::limits;
use crate::authoring::messages::{nearest, quote};
use crate::authoring::source::SceneSource;

/// A file that a scene was read from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceFile {
    /// The absolute path, with links followed.
    pub path: PathBuf,
    /// The fingerprint of the bytes that were read.
    pub fingerprint: Fingerprint,
}

impl SourceFile {
    /// Whether the file still holds what was read.
    pub fn is_current(&self, source: &SceneSource) -> bool {
        Fingerprint::of(&read(source, &self.path).unwrap_or_default()) == self.fingerprint
    }
}

/// A file that exists.
#[derive(Clone)]
pub(crate) struct FoundFile {
    /// The path as the user would write it. Paths in the file are relative to this one.
    pub(crate) shown: PathBuf,
    pub(crate) asset: AssetPath,
}

pub(crate) struct Files {
    source: SceneSource,
    /// The scene's folder, against which files get names that are the same on any machine.
    base: PathBuf,
    found: HashMap<PathBuf, Result<FoundFile, String>>,
    read: HashMap<PathBuf, Fingerprint>,
    /// The real path of each file that was looked for. It may be listed twice.
    touched: Vec<PathBuf>,
}

impl Files {
    pub(crate) fn new(source: &SceneSource) -> Self {
        let base = real_path(source, or_current(source.root()));
        Self {
            source: source.clone(),
            base,
            found: HashMap::default(),
            read: HashMap::default(),
            touched: Vec::new(),
        }
    }

    /// Names a file without asking whether it exists.
    pub(crate) fn name(&self, shown: &Path) -> FoundFile {
        let real = real_path(&self.source, shown);
        let common = self.base.components().zip(real.components()).take_while(|(a, b)| a == b);
        let common = common.count();
        let up = self.base.components().skip(common).map(|_| Component::ParentDir);
        let parts = up.chain(real.components().skip(common));
        let name: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
        FoundFile { shown: shown.to_owned(), asset: AssetPath::new(&real, &name.join("/")) }
    }

    /// A hint for a missing file. A scene in memory gets none, since it may not look at the disk.
    pub(crate) fn similar(&self, missing: &Path) -> Option<String> {
        if self.source.is_in_memory() { None } else { similar_file(missing) }
    }

    /// Looks for a file, or says why it cannot be used.
    pub(crate) fn find(&mut self, shown: &Path) -> Result<FoundFile, String> {
        if let Some(known) = self.found.get(shown) {
            return known.clone();
        }
        let file = self.name(shown);
        self.touched.push(file.asset.path().to_owned());
        let result = match self.source.given(file.asset.path()) {
            Some(_) => Ok(file),
            None if self.source.is_in_memory() => {
                open(&self.source, file.asset.path()).map(|_| file)
            }
            None => check_exists(shown).map(|()| file),
        };
        self.found.insert(shown.to_owned(), result.clone());
        result
    }

    pub(crate) fn read(&mut self, file: &AssetPath) -> Result<Vec<u8>, String> {
        let path = file.path();
        let bytes = read(&self.source, path)?;
        self.read.insert(path.to_owned(), Fingerprint::of(&bytes));
        Ok(bytes)
    }

    /// All that were looked for, unless the scene is in memory.
    pub(crate) fn on_disk(&self) -> Vec<PathBuf> {
        if self.source.is_in_memory() { Vec::new() } else { sorted_once(self.touched.clone()) }
    }

    pub(crate) fn into_read(self) -> Vec<SourceFile> {
        let files =
            self.read.into_iter().map(|(path, fingerprint)| SourceFile { path, fingerprint });
        let mut files: Vec<_> = files.collect();
        sorting::sort_by(&mut files, |a, b| a.path.cmp(&b.path));
        files
    }

    pub(crate) fn into_touched(self) -> Vec<PathBuf> {
        sorted_once(self.touched)
    }
}

fn sorted_once(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    sorting::sort_by(&mut paths, Ord::cmp);
    paths.dedup();
    paths
}

fn check_exists(path: &Path) -> Result<(), String> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(()),
        Ok(metadata) if metadata.is_dir() => Err("it is a folder".to_owned()),
        Ok(_) => Err("it is not an ordinary file".to_owned()),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err("the file does not exist".to_owned())
        }
        Err(error) => Err(error.to_string()),
    }
}

/// The bytes of one of a scene's files, by its real path.
pub(crate) fn read(source: &SceneSource, path: &Path) -> Result<Vec<u8>, String> {
    if let Some(bytes) = source.given(path) {
        return check_size(bytes.len() as u64).map(|()| bytes.to_vec());
    }
    let (file, mut bytes) = (open(source, path)?, Vec::new());
    let len = file.len();
    check_size(len)?;
    (bytes.try_reserve_exact(len as usize))
        .map_err(|_| format!("there is not enough memory for its {len} bytes"))?;
    bytes.resize(len as usize, 0);
    let outcome = file.read_at(&mut bytes, 0);
    // The first half of a scene file may be a valid scene, so a file that is being saved is refused.
    match file.has_changed().map_err(error_text)? {
        true => Err("it changed while it was being read".to_owned()),
        false => outcome.map(|()| bytes).map_err(error_text),
    }
}

/// Opens a file whose contents were not given to the source.
fn open(source: &SceneSource, path: &Path) -> Result<Box<dyn OpenFile>, String> {
    match source.store() {
        Some(store) => store.open(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => "the app's file store does not have it".to_owned(),
            _ => error_text(error),
        }),
        None if source.is_in_memory() => {
            Err("it is not among the files given with the scene's text".to_owned())
        }
        None => check_exists(path).and_then(|()| Disk.open(path).map_err(error_text)),
    }
}

fn error_text(error: io::Error) -> String {
    error.to_string()
}

pub(crate) fn check_size(bytes: u64) -> Result<(), String> {
    match bytes > limits::FILE_BYTES {
        true => Err(format!("it has {bytes} bytes, and the limit is {}", limits::FILE_BYTES)),
        false => Ok(()),
    }
}

/// The path that `written` means in a file of `folder`. Either slash separates, on any platform.
pub(crate) fn join(folder: &Path, written: &str) -> PathBuf {
    let joined = folder.join(written.replace('\\', "/"));
    joined.components().filter(|part| *part != Component::CurDir).collect()
}

/// A hint that names a file in the same folder, if a missing file's name looks like a typo of it.
fn similar_file(missing: &Path) -> Option<String> {
    const NEIGHBOURS: usize = 2_000;
    let wrong = missing.file_name()?.to_str()?;
    let entries = fs::read_dir(or_current(missing.parent()?)).ok()?.take(NEIGHBOURS);
    let names: Vec<_> = entries.filter_map(|e| e.ok()?.file_name().into_string().ok()).collect();
    let near = nearest(wrong, names.iter().map(String::as_str))?;
    (near.is_close && near.name != wrong).then(|| format!("did you mean {}?", quote(near.name)))
}

fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// Resolves `.` and `..` without asking the file system.
pub(crate) fn simplify(path: &Path) -> PathBuf {
    let mut simple = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if simple.file_name().is_some() => _ = simple.pop(),
            _ => simple.push(part),
        }
    }
    simple
}

fn real_path(source: &SceneSource, path: &Path) -> PathBuf {
    if source.is_in_memory() {
        return simplify(path);
    }
    fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark. The mark is dropped, and each line ends in `\n`.
///
/// # Errors
/// If the bytes are neither. The error holds the text before the fault.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(clean(text.into_owned())),
        (text, _, true) => Err(clean(text.split('\u{fffd}').take(1).collect())),
    }
}

/// Drops byte-order marks and makes every line end in `\n`, inside long strings too.
pub(crate) fn clean(mut text: String) -> String {
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
