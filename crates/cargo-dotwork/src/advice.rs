//! The problems that a loop can have, and the advice for each.

use crate::binary::Line;
use crate::jobs::is_library_path;

/// Each function of the C library, without its `f` suffix, and its name in `dotwork::math`.
const REPLACEMENTS: [(&str, &str); 15] = [
    ("sin", "sin"),
    ("cos", "cos"),
    ("sincos", "sin_cos"),
    ("tan", "tan"),
    ("asin", "asin"),
    ("acos", "acos"),
    ("atan", "atan"),
    ("atan2", "atan2"),
    ("exp", "exp"),
    ("log", "ln"),
    ("pow", "pow"),
    ("floor", "floor"),
    ("ceil", "ceil"),
    ("round", "round"),
    ("trunc", "trunc"),
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    /// The job's own code was not inlined, and is called as this function.
    NotInlined(String),
    /// The loop calls a function. The name is `None` for a call through a pointer.
    Calls(Option<String>, Option<Line>),
    /// A loop within the loop over entities, with its width in bits if it is vectorised.
    InnerLoop(Option<Line>, Option<usize>),
    MayPanic(Option<Line>),
    Branches(Line),
    /// Vector registers of this many bits are used, but each holds the fields of a single entity.
    PackedWithinEntity(usize),
    NoFloats,
    UnexplainedScalar,
    /// A secondary loop of a chunk job is scalar.
    OtherLoop(Option<Line>),
    Gathers,
    Scatters,
    PartlyScalar,
}

impl Finding {
    /// The texts of the warning and of its help.
    pub fn explain(&self) -> (String, String) {
        let at =
            |line: &Option<Line>| line.as_ref().map_or(String::new(), |at| format!(" at {at}"));
        let (seen, help) = match self {
            Self::NotInlined(name) => (
                format!("calls `{name}`, which was not inlined"),
                "put `#[simd]` on the function that contains the job's code, and pass the closure directly, not through `let`",
            ),
            Self::Calls(Some(name), line) => {
                return (format!("calls `{name}`{}", at(line)), help_for_call(name));
            }
            Self::Calls(None, line) => (
                format!("calls a function through a pointer{}", at(line)),
                "call the function directly, and choose among functions outside the job",
            ),
            Self::InnerLoop(line, Some(bits)) => (
                format!("holds a loop{}, which is vectorised with {bits} bits", at(line)),
                "only the innermost loop can be vectorised; that is enough if it is long",
            ),
            Self::InnerLoop(line, None) => (
                format!("holds a scalar loop{}", at(line)),
                "give it a small constant length, or move it to a job of its own",
            ),
            Self::MayPanic(line) => (
                format!("may panic{}", at(line)),
                "let the compiler remove the check: wrap or clamp an index to an array's length, or use `get`",
            ),
            Self::Branches(line) => (
                format!("branches at {line}"),
                "compute both values and pick one; capture numbers with `move`, and give fields `Copy` types",
            ),
            Self::PackedWithinEntity(bits) => (
                format!("uses {bits}-bit registers, but for one entity at a time"),
                "use plain floats, `Vec3` and dotwork's `Quat`, not `Vec4`, `Vec3A`, `Mat4` or glam's `Quat`",
            ),
            Self::NoFloats => (
                "only moves data or works on integers, one entity at a time".to_owned(),
                "if it touches a small part of a large component, mark that `#[component(split)]`",
            ),
            Self::UnexplainedScalar => (
                "has no call or branch, yet does one entity at a time".to_owned(),
                "assign structs field by field, and look for a component of over 64 bytes or a sum of floats",
            ),
            Self::OtherLoop(line) => (
                format!("has another loop{}, which is scalar", at(line)),
                "give that loop a job of its own to see why",
            ),
            Self::Gathers => (
                "gathers its lanes from addresses that lie apart".to_owned(),
                "a lookup in a table cannot avoid that; if it reads a field, mark the component `split`",
            ),
            Self::Scatters => (
                "scatters its lanes to addresses that lie apart".to_owned(),
                "write whole components, or mark the component `split`",
            ),
            Self::PartlyScalar => (
                "does much of its arithmetic lane by lane".to_owned(),
                "see which with `--asm`; a cast from a float to an integer is a common cause",
            ),
        };
        (seen, help.to_owned())
    }
}

fn help_for_call(name: &str) -> String {
    let in_c = name.strip_suffix('f').unwrap_or(name);
    match REPLACEMENTS.iter().find(|(replaced, _)| *replaced == in_c) {
        Some((_, ours)) => format!("use `dotwork::math::{ours}`, which vectorises"),
        None if !name.contains("::") => "write it with arithmetic and `dotwork::math`".to_owned(),
        None if is_library_path(name.trim_start_matches('<')) => {
            "move the call to a job of its own, so that the arithmetic can be vectorised".to_owned()
        }
        None => "put `#[simd]` on that function, or move the call to a job of its own".to_owned(),
    }
}
