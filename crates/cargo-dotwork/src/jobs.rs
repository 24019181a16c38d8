//! Finding the kernels in a program, and the user's code that each was made for.
//!
//! What this relies on in `dotwork-math`: a kernel is `kernel::LEVEL<K, Code>`, with one function
//! for each level; `Code` refers to the user's closure; and `Compiled::new<K, Code>` picks among
//! them with `Simd::level_for`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::binary::{Body, Function, Line, Program, SourceMap, demangle};
use crate::judge::{Judgement, judge};
use crate::machine::Code;
use crate::{Result, type_name};

const KERNELS: &str = "dotwork_math::kernel";

/// The crates and modules whose functions lie between a kernel and the user's code in the call
/// stack.
const LIBRARY_PATHS: [&str; 7] = [
    "core",
    "alloc",
    "std",
    "dotwork_ecs",
    "dotwork_jobs",
    "dotwork_math",
    "dotwork_transform::host",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Baseline,
    Avx2,
    Avx512,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Baseline, Self::Avx2, Self::Avx512];

    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|level| level.name() == name)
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

pub struct FoundJobs {
    pub named: Vec<Job>,
    /// How many jobs there are in crates that were built without debug information.
    pub unnamed: usize,
}

/// The `K` and `Code` of a kernel, which tell one job from another.
type KernelTypes<'a> = (&'a str, &'a str);

pub fn find<'a>(program: &'a Program<'a>) -> Result<FoundJobs> {
    let debug = &program.debug;
    let closures = debug.functions().filter(|function| function.name.starts_with("{closure"));
    let path = |closure: &Function| format!("{}::{}", closure.scope, closure.bare_name());
    let closures: HashMap<_, _> = closures.map(|closure| (path(closure), closure)).collect();
    let closure_in = |types: KernelTypes| {
        let mut users = type_name::closures(types.1).filter(|path| !is_library_path(path));
        users.find_map(|path| closures.get(&path).copied())
    };
    let new_job = |types: KernelTypes, user: Option<&Function>| Job {
        name: user.map_or_else(|| types.1.to_owned(), name_of),
        line: user.and_then(|user| debug.declaration(user)),
        auto: Level::Avx512,
        levels: BTreeMap::new(),
    };

    // Two functions with the same signature have the same type name, so the job's title is part of
    // the key.
    let mut jobs = BTreeMap::<(KernelTypes, String), Job>::new();
    let mut kernels = HashMap::new();
    for (function, body) in debug.bodies().filter(|(function, _)| &*function.scope == KERNELS) {
        let level = Level::named(function.bare_name());
        let Some((level, types)) = level.zip(type_name::two_arguments(function.name)) else {
            continue;
        };
        let (code, source_map) = disassemble(program, body)?;
        let user = closure_in(types).or_else(|| first_called(program, &code, &source_map, 2));
        let (job, judgement) = (new_job(types, user), judge(program, &code, &source_map, user));
        jobs.entry((types, job.title())).or_insert(job).levels.insert(level, judgement.clone());
        kernels.insert(body.code.start, (types, level, judgement));
    }

    // The compiler merges identical functions, and keeps any one of their names. The dispatch code,
    // which picks a level, reveals which kernels belong to which job.
    let is_dispatcher =
        |function: &Function| function.scope.starts_with(KERNELS) && function.bare_name() == "new";
    for body in debug.bodies_with(is_dispatcher) {
        let (code, source_map) = disassemble(program, body)?;
        let types_of = |function: &'a Function| type_name::two_arguments(function.name);
        let dispatchers = source_map.functions().filter(|function| is_dispatcher(function));
        let picked: BTreeSet<_> = dispatchers.filter_map(types_of).collect();
        // `level_for` leaves code behind only when it limits the level, which it does for wide
        // elements. Otherwise it returns the CPU's level and is optimised away.
        let limits = source_map.inlined().filter(|(function, _)| function.name == "level_for");
        let limited =
            limits.filter_map(|(_, location)| types_of(source_map.stack(location).next()?.0));
        let limited: BTreeSet<_> = limited.collect();
        let addresses = code
            .referenced_functions(program, Level::ALL.len() as u64)
            .into_iter()
            .filter_map(|symbol| symbol.address);
        let addresses: BTreeSet<_> = addresses.collect();
        let choices: Vec<_> = addresses.iter().filter_map(|address| kernels.get(address)).collect();

        let is_one_job = picked.len() == 1 && choices.len() <= Level::ALL.len();
        for types in picked {
            if let Some(closure) = closure_in(types).filter(|_| is_one_job) {
                let job = new_job(types, Some(closure));
                jobs.entry((types, job.title())).or_insert(job);
            }
            let is_twin = |of| is_one_job && choices.iter().any(|(types, ..)| *types == of);
            for (_, job) in jobs.iter_mut().filter(|((of, _), _)| *of == types || is_twin(*of)) {
                if limited.contains(&types) {
                    job.auto = Level::Avx2;
                }
                for (_, level, judgement) in choices.iter().filter(|_| is_one_job) {
                    job.levels.entry(*level).or_insert_with(|| judgement.clone());
                }
            }
        }
    }
    let mut named: Vec<_> = jobs.into_values().filter(|job| !job.levels.is_empty()).collect();
    named.sort_by_cached_key(|job| (job.line.clone(), job.name.clone()));

    let is_unnamed = |&(address, name): &(u64, &str)| {
        name.contains("8baseline")
            && demangle(name).starts_with(&format!("{KERNELS}::baseline"))
            && debug.body_at(address).is_none_or(|(function, _)| &*function.scope != KERNELS)
    };
    let unnamed = program.functions().filter(is_unnamed).count();
    Ok(FoundJobs { named, unnamed })
}

fn disassemble<'a>(program: &'a Program<'a>, body: &Body) -> Result<(Code, SourceMap<'a>)> {
    let bytes = program.bytes(body.code.clone());
    let bytes = bytes.ok_or("its debug information describes code that it does not hold")?;
    Ok((Code::decode(program, bytes, body.code.start), SourceMap::read(&program.debug, body)?))
}

/// Finds the user's code when it is not a closure, but a function or the `execute` method of a
/// struct.
fn first_called<'a>(
    program: &'a Program<'a>,
    code: &Code,
    source_map: &SourceMap<'a>,
    depth: u32,
) -> Option<&'a Function<'a>> {
    // A derived query's methods are the user's too, but nothing calls them as a closure.
    let calls_code =
        |caller: &Function| ["call", "{closure"].iter().any(|start| caller.name.starts_with(start));
    let inlined = source_map.inlined().find(|&(function, location)| {
        !is_library_path(&function.scope)
            && source_map.stack(location).any(|(caller, _)| calls_code(caller))
    });
    inlined.map(|(function, _)| function).or_else(|| {
        let calls = code.nodes.iter().filter(|node| !node.panics());
        let mut bodies =
            calls.filter_map(|node| program.debug.body_at(node.callee.as_ref()?.address?));
        bodies.find_map(|(function, body)| match is_library_path(&function.scope) {
            false => Some(function),
            true => {
                let (depth, (code, source_map)) =
                    (depth.checked_sub(1)?, disassemble(program, body).ok()?);
                first_called(program, &code, &source_map, depth)
            }
        })
    })
}

pub fn is_library_path(path: &str) -> bool {
    let mut rests = LIBRARY_PATHS.iter().filter_map(|start| path.strip_prefix(start));
    rests.any(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn name_of(function: &Function) -> String {
    let path = || format!("{}::{}", function.scope, function.bare_name());
    let name = function.mangled.map_or_else(path, demangle);
    let closure = name.find("::{{closure").or_else(|| name.find("::{closure"));
    let name = &name[..closure.unwrap_or(name.len())];
    // `<Damp as EntityJob<..>>::execute` becomes `Damp::execute`.
    match name.strip_prefix('<').and_then(|rest| rest.split_once(" as ")) {
        Some((own, rest)) => format!("{own}::{}", rest.rsplit(">::").next().unwrap_or_default()),
        None => name.to_owned(),
    }
}
