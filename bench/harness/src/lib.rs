//! Workload definitions, timing, checking and reports.
//!
//! A [`Workload`] names some work, and [`data`] holds its inputs. A library takes part by adding a
//! [`Contender`] for it to the [`Roster`]. [`measure`] compares every contender's entities with a
//! 64-bit reference before it times them.

mod chart;
mod check;
mod column;
mod contender;
pub mod data;
mod expected;
mod json;
mod layers;
mod measure;
mod memory;
mod options;
mod passes;
mod program;
mod publish;
mod report;
mod results;
mod workload;

pub use check::Check;
pub use column::Column;
pub use contender::{Contender, Contenders, Frame, Library, Roster, Setup, Style};
pub use json::json_lines;
pub use measure::{WrongResult, measure};
pub use options::{Effort, Options};
pub use program::run;
pub use publish::publish;
pub use report::{markdown, scaling};
pub use results::{Results, Timing, Verdict};
pub use workload::{Target, Workload};
