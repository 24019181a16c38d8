//! Reading JSON that glTF allows, but that the gltf crate's types refuse.
//!
//! Such a file is written out again in a form that they accept. Most files need no such step.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::container::EXTENSIONS;

/// The members of an object. Of two with the same key the later one counts, as glTF asks.
pub(crate) type Members<'a> = BTreeMap<String, &'a RawValue>;

/// No value that is read lies deeper than this.
const DEEPEST: usize = 12;

/// Calls `read` with the text and, should that fail, with the text rewritten in a form that the
/// gltf crate accepts.
pub(crate) fn read<T>(
    text: &str,
    read: impl Fn(&str) -> serde_json::Result<T>,
) -> Result<T, String> {
    let first = match read(text) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    let Ok(whole) = serde_json::from_str(text) else { return Err(first.to_string()) };
    let mut plain = String::with_capacity(text.len());
    write_plainly(whole, "", 0, &mut plain);
    read(&plain).map_err(|second| {
        // Only the first error has a line and column in the user's file.
        if cause(&second) == cause(&first) { first.to_string() } else { cause(&second) }
    })
}

fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
}

/// `key` is that of the member which holds `value`, directly or in a list.
fn write_plainly(value: &RawValue, key: &str, depth: usize, out: &mut String) {
    let text = value.get();
    if key == "extras" || depth > DEEPEST {
        out.push_str(text);
    } else if text.starts_with('{')
        && let Ok(mut members) = serde_json::from_str::<Members<'_>>(text)
    {
        match key {
            // These are not read, and the crate's types cannot hold all that they may.
            "" => _ = members.remove("animations"),
            "extensions" => members.retain(|name, _| EXTENSIONS.contains(&name.as_str())),
            "scenes" => {
                let none = serde_json::from_str("[]").expect("this is JSON");
                members.entry("nodes".into()).or_insert(none);
            }
            _ => {}
        }
        out.push('{');
        for (index, (key, value)) in members.into_iter().enumerate() {
            out.push_str(if index == 0 { "" } else { "," });
            write_text(&key, out);
            out.push(':');
            write_plainly(value, &key, depth + 1, out);
        }
        out.push('}');
    } else if text.starts_with('[')
        && let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(text)
    {
        out.push('[');
        for (index, item) in items.into_iter().enumerate() {
            out.push_str(if index == 0 { "" } else { "," });
            write_plainly(item, key, depth + 1, out);
        }
        out.push(']');
    } else if text.starts_with('"') && serde_json::from_str::<String>(text).is_err() {
        // Half of a surrogate pair is JSON but not Unicode, so the escapes are kept as text.
        write_text(&text[1..text.len() - 1], out);
    } else {
        out.push_str(plain_number(text, key).as_deref().unwrap_or(text));
    }
}

fn write_text(text: &str, out: &mut String) {
    out.push_str(&serde_json::Value::from(text).to_string());
}

/// A number written in a way that the gltf crate accepts, if it would refuse this one.
fn plain_number(text: &str, key: &str) -> Option<String> {
    const LARGEST_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let number: f64 = text.parse().ok()?;
    if matches!(key, "zfar" | "range") && number > f32::MAX.into() {
        // Exporters write the largest number that they have for a distance with no limit.
        return Some(format!("{:e}", f32::MAX));
    }
    // An integer may be written as `100.0` or `1e2`.
    let is_whole = number.is_sign_positive() && number.fract() == 0.0 && number < LARGEST_EXACT;
    is_whole.then(|| (number as u64).to_string())
}
