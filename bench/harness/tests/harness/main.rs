//! The harness, tried with contenders that are right, wrong or made up.

mod check;
mod layers;
mod options;
mod publish;
mod report;
