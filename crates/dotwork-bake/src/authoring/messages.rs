//! The pieces of messages: quoted user text, lists and nearest names. Loaders and tools use
//! them so that their errors read like those of scene files.

/// Names are compared, and shown, up to this many characters.
const LONGEST: usize = 120;

/// How many names a message lists in full.
const LISTED: usize = 16;

/// Text from a file, made safe to print on one line of a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character.is_control() {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown
}

/// Text from a file, in backticks and of bounded length.
pub fn quote(text: &str) -> String {
    let start = clipped(text);
    format!("`{}{}`", printable(start), if start.len() < text.len() { "..." } else { "" })
}

fn clipped(text: &str) -> &str {
    text.char_indices().nth(LONGEST).map_or(text, |(end, _)| &text[..end])
}

/// The first few names, quoted and separated by commas.
pub fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names.by_ref().take(LISTED).map(quote).collect();
    shown.extend(names.next().map(|_| "...".to_owned()));
    shown.join(", ")
}

/// The known name most like a wrong one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Nearest<'a> {
    /// The known name.
    pub name: &'a str,
    /// Whether the wrong name looks like a typo of this one.
    pub is_close: bool,
}

/// Finds the known name that is most like `wrong`, unless none is known.
pub fn nearest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<Nearest<'a>> {
    let wrong = clipped(wrong).to_lowercase();
    let length = wrong.chars().count();
    let (is_far, _, name) = known
        .into_iter()
        .map(|name| {
            let lower = clipped(name).to_lowercase();
            let distance = strsim::osa_distance(&wrong, &lower);
            let is_part = length >= 3 && lower.contains(&wrong);
            (distance > (length / 3).max(1) && !is_part, distance, name)
        })
        .min()?;
    Some(Nearest { name, is_close: !is_far })
}

/// What to write instead of `wrong`, given the `known` names of some `noun`.
pub fn suggest<'a>(
    wrong: &str,
    noun: &str,
    known: impl IntoIterator<Item = &'a str> + Clone,
) -> String {
    match nearest(wrong, known.clone()) {
        None => format!("remove it: no {noun} is expected here"),
        Some(Nearest { name, is_close: true }) => format!("did you mean {}?", quote(name)),
        Some(Nearest { name, .. }) => {
            format!("the nearest {noun} is {}, out of {}", quote(name), list(known))
        }
    }
}
