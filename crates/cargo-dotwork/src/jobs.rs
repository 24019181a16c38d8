//! Finding the kernels in a program, and the user's code that each was made for.
//!
//! What this relies on in `dotwork-math`: a kernel is `kernel::LEVEL<K, Code>`, with one function
//! for each level; `Code` refers to the user's closure; and the constructors of
//! `Compiled<K, Code>` pick among them, `new` with `Simd::level_for`. In `dotwork-ecs`, a job over
//! entities has several `K`, which differ only in their last type argument: the shape of the loop.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::binary::{Body, Function, Line, Program, SourceMap, demangle};
use crate::judge::{Judgement, judge};
use crate::machine::Code;
use crate::{Result, type_name};

const KERNELS: &str = "dotwork_math::kernel";
const DISPATCHERS: [&str; 4] = ["new", "baseline", "avx2", "avx512"];
const TIMED: &str = "dotwork_ecs::job::row_loop::RowLoop<";
const SHAPES: &str = ", dotwork_ecs::query::lending::";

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

/// One of a job's kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Form {
    pub level: Level,
    /// Whether it works on transposed tiles. Only some jobs have such kernels, beside their others.
    pub is_tiled: bool,
}

impl Form {
    /// The most kernels that a job has.
    const MOST: usize = 5;

    pub fn name(self) -> String {
        format!("{}{}", self.level.name(), if self.is_tiled { " tiles" } else { "" })
    }
}

pub struct Job {
    /// The function that holds the closure, or that is the job's code.
    pub name: String,
    pub line: Option<Line>,
    /// The highest level that `Simd::auto` runs it at.
    pub auto: Level,
    /// Whether it picks among all of its kernels by timing them, as a job over entities does.
    pub is_timed: bool,
    pub kernels: BTreeMap<Form, Judgement>,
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

/// The types of a kernel or a dispatcher without the loop's shape, and whether that shape is tiled.
fn kernel_types(function: &str) -> Option<(KernelTypes<'_>, bool)> {
    let (kernel, code) = type_name::two_arguments(function)?;
    let (kernel, shape) = kernel.rsplit_once(SHAPES).unwrap_or((kernel, ""));
    Some(((kernel, code), shape == "Tiles>"))
}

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
        is_timed: types.0.starts_with(TIMED),
        kernels: BTreeMap::new(),
    };

    // Two functions with the same signature have the same type name, so the job's title is part of
    // the key.
    let mut jobs = BTreeMap::<(KernelTypes, String), Job>::new();
    let mut kernels = HashMap::new();
    for (function, body) in debug.bodies().filter(|(function, _)| &*function.scope == KERNELS) {
        let level = Level::named(function.bare_name());
        let Some((level, (types, is_tiled))) = level.zip(kernel_types(function.name)) else {
            continue;
        };
        let form = Form { level, is_tiled };
        let (code, source_map) = disassemble(program, body)?;
        let user = closure_in(types).or_else(|| first_called(program, &code, &source_map, 2));
        let (job, judgement) = (new_job(types, user), judge(program, &code, &source_map, user));
        jobs.entry((types, job.title())).or_insert(job).kernels.insert(form, judgement.clone());
        kernels.insert(body.code.start, (types, form, judgement));
    }

    // The compiler merges identical functions, and keeps any one of their names. The dispatch code,
    // which picks a level, reveals which kernels belong to which job.
    let is_dispatcher = |function: &Function| {
        let is_method = function.scope.strip_prefix(KERNELS).is_some_and(|rest| !rest.is_empty());
        is_method && DISPATCHERS.contains(&function.bare_name())
    };
    for body in debug.bodies_with(is_dispatcher) {
        let (code, source_map) = disassemble(program, body)?;
        let types_of = |function: &'a Function| Some(kernel_types(function.name)?.0);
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

        let is_one_job = picked.len() == 1 && choices.len() <= Form::MOST;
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
                for (_, form, judgement) in choices.iter().filter(|_| is_one_job) {
                    job.kernels.entry(*form).or_insert_with(|| judgement.clone());
                }
            }
        }
    }
    let mut named: Vec<_> = jobs.into_values().filter(|job| !job.kernels.is_empty()).collect();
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
