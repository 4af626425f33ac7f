//! A file's habits of spacing and escaping.

use std::fmt::Write;

use super::tree::{Kind, Node};

#[derive(Default)]
pub struct Style {
    /// What follows a colon or a comma within a line.
    pub space: &'static str,
    escapes_non_ascii: bool,
    upper_case_hex: bool,
    escapes_slash: bool,
    /// Printable ASCII that the file writes as `\u0027` and the like.
    escaped: Vec<char>,
}

impl Style {
    pub fn of(text: &str) -> Self {
        let is_compact = text.find("\":").is_some_and(|colon| !text[colon + 2..].starts_with(' '));
        let mut style = Self { space: if is_compact { "" } else { " " }, ..Self::default() };
        let mut next_escape = 0;
        for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
            if at < next_escape {
                continue;
            }
            next_escape = at + 2;
            style.escapes_slash |= text[at..].starts_with("\\/");
            let Some(hex) = text[at..].strip_prefix("\\u").and_then(|rest| rest.get(..4)) else { continue };
            style.upper_case_hex |= hex.contains(char::is_uppercase);
            match u8::from_str_radix(hex, 16).map(char::from) {
                Ok(c) if c.is_ascii() => style.escaped.extend(Some(c).filter(|c| !style.escaped.contains(c))),
                _ => style.escapes_non_ascii = true,
            }
        }
        style.escapes_non_ascii &= text.trim_start_matches('\u{feff}').is_ascii();
        style
    }

    pub fn string(&self, value: &str) -> String {
        let mut literal = String::with_capacity(value.len() + 2);
        literal.push('"');
        for c in value.chars() {
            match c {
                '\n' => literal.push_str("\\n"),
                '\r' => literal.push_str("\\r"),
                '\t' => literal.push_str("\\t"),
                // Some readers of JSON Lines end a line at U+0085, U+2028 and U+2029.
                _ if c.is_control()
                    || matches!(c, '\u{2028}' | '\u{2029}')
                    || (self.escapes_non_ascii && !c.is_ascii())
                    || self.escaped.contains(&c) =>
                {
                    for unit in c.encode_utf16(&mut [0; 2]) {
                        _ = match self.upper_case_hex {
                            true => write!(literal, "\\u{unit:04X}"),
                            false => write!(literal, "\\u{unit:04x}"),
                        };
                    }
                }
                '"' | '\\' => literal.extend(['\\', c]),
                '/' if self.escapes_slash => literal.push_str("\\/"),
                _ => literal.push(c),
            }
        }
        literal + "\""
    }

    /// A name, which stays a number where `model` is one.
    pub fn name_like(&self, model: Node, name: &str) -> String {
        let is_number = name.parse::<i64>().is_ok_and(|number| number.to_string() == name);
        if model.kind() == Kind::Number && is_number { name.to_owned() } else { self.string(name) }
    }

    /// A list spaced as `model` is.
    pub fn list(&self, model: Node, items: impl IntoIterator<Item = String>) -> String {
        self.container(model.of_kind(Kind::List), ['[', ']'], items)
    }

    /// An object spaced as `model` is, from members that are already written out.
    pub fn object(&self, model: Node, members: impl IntoIterator<Item = String>) -> String {
        self.container(model.of_kind(Kind::Object), ['{', '}'], members)
    }

    fn container(
        &self,
        model: Option<Node>,
        [open, close]: [char; 2],
        parts: impl IntoIterator<Item = String>,
    ) -> String {
        let mut gaps = Vec::new();
        let mut trail = "";
        if let Some(model) = model {
            let mut end = model.range().start + 1;
            for (index, child) in model.children().enumerate() {
                let follows_key = model.kind() == Kind::Object && index % 2 == 1;
                gaps.extend((!follows_key).then(|| &model.text[end..child.range().start]));
                end = child.range().end;
                trail = &model.text[end..model.range().end - 1];
            }
        }
        let lead = gaps.first().copied().unwrap_or("");
        let usual_gap = format!(",{}", if lead.is_empty() { self.space } else { lead });
        let mut result = String::from(open);
        for (index, part) in parts.into_iter().enumerate() {
            let later_gap =
                || gaps.get(index).or(gaps.last().filter(|_| gaps.len() > 1)).map_or(&*usual_gap, |gap| gap);
            result += if index == 0 { lead } else { later_gap() };
            result += &part;
        }
        if result.len() > 1 {
            result += trail;
        }
        result.push(close);
        result
    }
}

/// A whole number, written as `model` writes one.
pub fn number_like(model: Node, number: usize) -> String {
    match model.kind() {
        Kind::String => format!("\"{number}\""),
        _ if model.raw().ends_with(".0") => format!("{number}.0"),
        _ => number.to_string(),
    }
}
