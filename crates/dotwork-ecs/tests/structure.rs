//! Keeps the modules of the ECS depending on each other one way. It reads the source as text.

use std::fs;
use std::path::Path;

/// The top-level modules, from the lowest. Each may use only itself and those before it.
const ORDER: [&str; 18] = [
    "util",
    "component",
    "error",
    "buffer_view",
    "bundle",
    "storage",
    "scheduler",
    "world",
    "query",
    "bulk",
    "job",
    "commands",
    "system",
    "snapshot",
    "whole_world",
    "observe",
    "derive_support",
    "refused",
];

/// The fields of `World` whose types a later module supplies, each with that module.
const LATE_FIELDS: [(&str, &str); 5] = [
    ("queries", "query"),
    ("systems", "system"),
    ("queues", "system"),
    ("accepted_commands", "snapshot"),
    ("hash_cache", "snapshot"),
];

#[test]
fn the_modules_depend_on_each_other_one_way() {
    let root = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
    let (mut unread, mut files) = (vec![root.to_owned()], Vec::new());
    while let Some(path) = unread.pop() {
        let name = path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
        if path.is_dir() {
            unread.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if name.ends_with(".rs") && name != "lib.rs" {
            let text = fs::read_to_string(path).unwrap();
            let is_file_wide = |line: &str| line.starts_with("#![") && line.contains("unsafe_code");
            assert!(!text.lines().any(is_file_wide), "{name} must allow `unsafe` item by item");
            files.push(File::new(&name, &text));
        }
    }
    assert!(files.len() > ORDER.len(), "the sources were found");
    let faults = faults(&files);
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn the_check_finds_each_way_of_reaching_upwards() {
    let count = |name: &str, code: &str| {
        let upper = "impl World {\n    pub fn update(&mut self) {}\n}\n";
        faults(&[File::new(name, code), File::new("system/update.rs", upper)]).len()
    };
    for (name, code) in [
        ("storage/rows.rs", "use crate::query::Matcher;"),
        ("storage/rows.rs", "fn f() { crate::query::run() }"),
        ("storage/rows.rs", "macro_rules! m { () => { $crate::query::run() } }"),
        ("storage/rows.rs", "use super::super::query::Matcher;"),
        ("storage/mod.rs", "use super::query::Matcher;"),
        ("bundle.rs", "use super::storage::Storage;"),
        ("storage/rows.rs", "use crate::Entity;"),
        ("storage/rows.rs", "use crate::{component::Info, query::Matcher};"),
        ("storage/rows.rs", "use crate::*;"),
        ("storage/rows.rs", "use crate::parts::Iter;"),
        ("storage/rows.rs", "use dotwork_ecs::World;"),
        ("storage/rows.rs", "const URL: &str = \"a://b\"; use crate::query::Matcher;"),
        ("query/view.rs", "fn f(world: &mut World) { world\n.update() }"),
        ("query/view.rs", "fn f() -> fn(&mut World) { World::update }"),
        ("world/values.rs", "impl World {\n    fn f(&mut self) { self.update() }\n}\n"),
        ("commands/player.rs", "fn f(&self) { self.world.systems.clear() }"),
        ("unlisted/mod.rs", ""),
    ] {
        assert_eq!(count(name, code), 1, "{name}: {code}");
    }
    for (name, code) in [
        (
            "query/view.rs",
            "use crate::storage::Chunk; use super::terms::Term; pub(crate) fn f() {}",
        ),
        ("storage/backup/take.rs", "use super::super::chunk::Chunk;"),
        ("storage/rows.rs", "/// See [`crate::World`].\nconst TEXT: &str = \"crate::World\";"),
        ("query/view.rs", "impl Cache {\n    fn f(&mut self) { self.update() }\n}\n"),
        ("snapshot/mod.rs", "fn f(world: &mut World) { world.update(); world.systems.clear() }"),
    ] {
        assert_eq!(count(name, code), 0, "{name}: {code}");
    }
}

struct File {
    name: String,
    /// Its path from the crate's root, such as `["storage", "rows"]`.
    module: Vec<String>,
    /// Its words and punctuation, each with whether it is inside a block `impl World`.
    tokens: Vec<(String, bool)>,
}

impl File {
    fn new(name: &str, text: &str) -> Self {
        let module = name.trim_end_matches(".rs").trim_end_matches("/mod").split('/');
        // A unit test may use the whole crate.
        let code = without_comments_and_strings(text.split("#[cfg(test)]\nmod ").next().unwrap());
        let (mut tokens, mut is_in_world) = (Vec::new(), false);
        for line in code.lines() {
            is_in_world |= line.starts_with("impl") && line.ends_with(" World {");
            is_in_world &= line != "}";
            let spaced =
                line.replace("::", " @ ").replace(is_punctuation, " ; ").replace('.', " . ");
            tokens.extend(spaced.split_whitespace().map(|token| (token.to_owned(), is_in_world)));
        }
        Self { name: name.into(), module: module.map(String::from).collect(), tokens }
    }

    /// The token at `index`, where `@` stands for `::` and `;` for most other punctuation.
    fn token(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &token.0)
    }

    /// If a path that starts at `index` passes through the crate's root, the name after the root.
    fn after_root(&self, index: usize) -> Option<&str> {
        let steps = (index..).step_by(2).take_while(|&at| self.token(at + 1) == "@");
        let length = match self.token(index) {
            "crate" | "dotwork_ecs" => steps.take(1).count(),
            "super" => Some(steps.take_while(|&at| self.token(at) == "super").count())
                .filter(|&supers| supers >= self.module.len())?,
            _ => 0,
        };
        (length > 0).then(|| self.token(index + 2 * length))
    }

    /// If the token at `index` is a world or its type, the method or field that follows.
    fn world_member(&self, index: usize) -> Option<&str> {
        let is_in_world = self.tokens[index].1;
        let is_member = match (self.token(index), self.token(index + 1)) {
            ("world", ".") | ("World", "@") => true,
            ("self", ".") | ("Self", "@") => is_in_world,
            _ => false,
        };
        is_member.then(|| self.token(index + 2))
    }
}

fn is_punctuation(letter: char) -> bool {
    letter.is_ascii_punctuation() && !"_@.".contains(letter)
}

fn without_comments_and_strings(text: &str) -> String {
    let (mut code, text) = (String::new(), text.replace("'\"'", ""));
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        if letter == '/' && letters.peek() == Some(&'/') {
            code.extend(letters.find(|&next| next == '\n'));
        } else if letter == '"' {
            while letters.find(|&next| next == '"' || next == '\\') == Some('\\') {
                letters.next();
            }
        } else {
            code.push(letter);
        }
    }
    code
}

fn faults(files: &[File]) -> Vec<String> {
    let rank = |module: &str| ORDER.iter().position(|&listed| listed == module);
    // Any module may add methods to `World`, and calling one needs no import.
    let mut members = Vec::from(LATE_FIELDS);
    for file in files {
        let methods = file.tokens.windows(2).filter(|pair| pair[0].0 == "fn" && pair[0].1);
        members.extend(methods.map(|pair| (&*pair[1].0, &*file.module[0])));
    }
    let mut faults = Vec::new();
    for file in files {
        let mut fault = |text: String| faults.push(format!("{} {text}", file.name));
        let Some(own) = rank(&file.module[0]) else {
            fault("has no place in `ORDER`".into());
            continue;
        };
        for index in 0..file.tokens.len() {
            match file.after_root(index).map(|name| (name, rank(name))) {
                Some((_, None)) => fault("imports through the root; name one module".into()),
                Some((name, Some(used))) if used > own => fault(format!("uses `{name}`")),
                _ => {}
            }
            let Some(member) = file.world_member(index) else { continue };
            let homes = members.iter().filter(|known| known.0 == member).map(|known| known.1);
            if let Some(home) = homes.min_by_key(|home| rank(home))
                && rank(home) > Some(own)
            {
                fault(format!("uses `World::{member}`, which belongs to `{home}`"));
            }
        }
    }
    faults
}
