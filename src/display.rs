//! Users' text where people read it, kept from acting as terminal escapes or Markdown.

/// One line with no control characters.
pub fn plain(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => shown.extend(character.escape_default()),
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// [`plain`], cut to `most` characters.
pub fn short(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => plain(&text[..cut]) + "…",
        None => plain(text),
    }
}

/// [`plain`], for a notification, where VS Code would make a link of `[text](command:…)`.
pub fn inert(text: &str) -> String {
    plain(text).replace("](", "] (")
}

/// For use inside a message.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", short(text, 60))
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A Markdown code span, whose fence is longer than any run of backticks inside it.
pub fn code(text: &str) -> String {
    let text = short(text, 300);
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}
