//! Results as lines of JSON, and back.

use serde_json::Value;

use crate::report::rounded;
use crate::{Library, Results, Style, Timing, Workload};

/// A line of JSON for each library and style that was timed. It names a `scale` other than 1.
pub fn json_lines(results: &Results, scale: f64) -> String {
    let workload = results.workload.name();
    let scale = if scale == 1.0 { String::new() } else { format!(", \"scale\": {scale}") };
    let cells = Library::ALL.into_iter().flat_map(|library| Style::ALL.map(|s| (library, s)));
    let line = |(library, style): (Library, Style)| {
        let ns = rounded(results.ns(library, style)?, 4);
        let who = format!(r#""library": "{}", "style": "{}""#, library.name(), style.name());
        Some(format!("{{\"workload\": \"{workload}\", {who}, \"ns\": {ns}{scale}}}\n"))
    };
    cells.filter_map(line).collect()
}

/// Reads one of those lines, which must be at this `scale`.
pub(crate) fn parse_line(line: &str, scale: f64) -> Result<(Workload, Timing), String> {
    let line: Value = serde_json::from_str(line).map_err(|_| "this is not a line of JSON")?;
    if line.get("scale").is_some_and(|found| found.as_f64() != Some(scale)) {
        return Err(format!("the scale is {}, but should be {scale}", line["scale"]));
    }
    let workload = named(&line, "workload", Workload::ALL, Workload::name)?;
    let library = named(&line, "library", &Library::ALL, Library::name)?;
    let style = named(&line, "style", &Style::ALL, Style::name)?;
    let ns = line["ns"].as_f64().filter(|&ns| ns > 0.0).ok_or("`ns` is not a number above 0")?;
    Ok((workload, Timing { library, style, ns }))
}

fn named<T: Copy>(
    line: &Value,
    key: &str,
    all: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, String> {
    let found = all.iter().copied().find(|&item| line[key] == name(item));
    found.ok_or_else(|| format!("no {key} is called {}", line[key]))
}
