//! Reading the names of types, as the compiler writes them into debug information.

/// The two type arguments of `function<First, Second>`.
pub fn two_arguments(name: &str) -> Option<(&str, &str)> {
    let list = name.split_once('<')?.1.strip_suffix('>')?;
    let (mut depth, mut previous) = (0, ' ');
    for (at, letter) in list.char_indices() {
        match letter {
            '<' | '(' | '[' => depth += 1,
            '>' if previous == '-' => {}
            '>' | ')' | ']' => depth -= 1,
            ',' if depth == 0 => return Some((&list[..at], list[at + 1..].trim_start())),
            _ => {}
        }
        previous = letter;
    }
    None
}

/// The closures that a type mentions, outermost first, each as the path of its function.
pub fn closures(name: &str) -> impl Iterator<Item = String> {
    let paths = name.split(['<', '>', '(', ')', '[', ']', ',', ' ', '&']);
    let closures = paths.filter(|path| path.contains("{closure_env#"));
    closures.map(|path| path.replace("{closure_env#", "{closure#"))
}
