//! Finding the kernels in a program, and the user's code that each was made for.
//!
//! What this relies on in `dotwork-math`: a kernel is `kernel::LEVEL<K, Code>`, with one function
//! for each level; `Code` refers to the user's closure; and `Compiled::new<K, Code>` picks among
//! them with `Simd::level_for`.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::binary::{Body, Function, Line, Program, Sources, demangle};
use crate::judge::{Judgement, judge};
use crate::machine::Code;
use crate::{Result, type_name};

const KERNELS: &str = "dotwork_math::kernel";

/// The crates whose functions stand between a kernel and the user's code.
const PLUMBING: [&str; 6] = ["core", "alloc", "std", "dotwork_ecs", "dotwork_jobs", "dotwork_math"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Baseline,
    Avx2,
    Avx512,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    fn named(name: &str) -> Option<Self> {
        [Self::Baseline, Self::Avx2, Self::Avx512].into_iter().find(|level| level.name() == name)
    }
}

pub struct Job {
    /// The function that holds the closure, or that is the job's code.
    pub name: String,
    pub line: Option<Line>,
    /// The highest level that `Simd::auto` runs it at.
    pub auto: Level,
    pub levels: BTreeMap<Level, Judgement>,
}

impl Job {
    pub fn title(&self) -> String {
        match &self.line {
            Some(line) => format!("{} ({line})", self.name),
            None => self.name.clone(),
        }
    }

    pub fn matches(&self, filter: &str) -> bool {
        self.title().contains(filter)
    }
}

pub struct Found {
    pub named: Vec<Job>,
    /// How many jobs there are in crates that were built without debug information.
    pub unnamed: usize,
}

pub fn find<'a>(program: &'a Program<'a>) -> Result<Found> {
    let debug = &program.debug;
    let closures = debug.functions().filter(|function| function.name.starts_with("{closure"));
    let closures: HashMap<_, _> =
        closures.map(|closure| ((&*closure.scope, closure.bare_name()), closure)).collect();
    // For narrow elements `level_for` is the CPU's level as it is. Only for wide ones is there code.
    let capped = debug.callers(|function| {
        function.name == "level_for" && function.scope.starts_with("dotwork_math::")
    });
    let capped: HashSet<_> = capped.iter().map(|new| type_name::two_arguments(new.name)).collect();

    let mut jobs = BTreeMap::new();
    for (function, body) in debug.bodies().filter(|(function, _)| &*function.scope == KERNELS) {
        let level = Level::named(function.bare_name());
        let Some((level, types)) = level.zip(type_name::two_arguments(function.name)) else {
            continue;
        };
        let (code, sources) = open(program, body)?;
        let closure = type_name::closures(types.1)
            .filter(|(scope, _)| !is_plumbing(scope))
            .find_map(|(scope, name)| closures.get(&(scope, &name)).copied());
        let user = closure.or_else(|| first_called(program, &code, &sources, 2));
        let name = user.map_or_else(|| types.1.to_owned(), name_of);
        let line = user.and_then(|user| debug.declaration(user));
        let auto = if capped.contains(&Some(types)) { Level::Avx2 } else { Level::Avx512 };
        let job = jobs.entry((line.clone(), name.clone(), types));
        let job = job.or_insert(Job { name, line, auto, levels: BTreeMap::new() });
        job.levels.insert(level, judge(program, &code, &sources, user));
    }

    let is_unnamed = |&(address, name): &(u64, &str)| {
        name.contains("8baseline")
            && demangle(name).starts_with(&format!("{KERNELS}::baseline"))
            && debug.body_at(address).is_none_or(|(function, _)| &*function.scope != KERNELS)
    };
    let unnamed = program.functions().filter(is_unnamed).count();
    Ok(Found { named: jobs.into_values().collect(), unnamed })
}

fn open<'a>(program: &'a Program<'a>, body: &Body) -> Result<(Code, Sources<'a>)> {
    let bytes = program.bytes(body.code.clone());
    let bytes = bytes.ok_or("its debug information describes code that it does not hold")?;
    Ok((Code::decode(program, bytes, body.code.start), Sources::read(&program.debug, body)?))
}

/// The user's code where it is no closure, but a function or the `execute` of a struct.
fn first_called<'a>(
    program: &'a Program<'a>,
    code: &Code,
    sources: &Sources<'a>,
    depth: u32,
) -> Option<&'a Function<'a>> {
    // A derived query's methods are the user's too, but nothing calls them as a closure.
    let calls_code = |caller: &Function| {
        ["call", "{closure"].iter().any(|start| caller.name.starts_with(start))
    };
    let inlined = sources.inlined().find(|&(function, spot)| {
        !is_plumbing(&function.scope) && sources.stack(spot).any(|(caller, _)| calls_code(caller))
    });
    inlined.map(|(function, _)| function).or_else(|| {
        let calls = code.steps.iter().filter(|step| !step.panics());
        let mut bodies = calls.filter_map(|step| program.debug.body_at(step.callee.as_ref()?.address?));
        bodies.find_map(|(function, body)| match is_plumbing(&function.scope) {
            false => Some(function),
            true => {
                let (depth, (code, sources)) = (depth.checked_sub(1)?, open(program, body).ok()?);
                first_called(program, &code, &sources, depth)
            }
        })
    })
}

pub fn is_plumbing(path: &str) -> bool {
    PLUMBING.contains(&path.split("::").next().unwrap_or_default())
}

fn name_of(function: &Function) -> String {
    let path = || format!("{}::{}", function.scope, function.bare_name());
    let name = function.mangled.map_or_else(path, demangle);
    let closure = name.find("::{{closure").or_else(|| name.find("::{closure"));
    name[..closure.unwrap_or(name.len())].to_owned()
}
