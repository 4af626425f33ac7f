//! The JSON string that the cursor is in, and what holds it.

use std::ops::Range;

use crate::format::typing::{before, last_key, open_string};

pub struct OpenString<'a> {
    pub text: &'a str,
    pub offset: usize,
    /// Its content.
    pub range: Range<usize>,
    /// The key of the string, or of the list that it is in. Empty for a list in a list.
    pub key: &'a str,
    /// If it is in a list, the elements before it as they are written.
    pub earlier: Option<Vec<&'a str>>,
}

impl<'a> OpenString<'a> {
    pub fn at(text: &'a str, offset: usize) -> Option<Self> {
        let range = open_string(text, offset)?;
        let before = before(text, range.start - 1).trim_end();
        if let Some(key) = last_key(before) {
            return Some(Self { text, offset, range, key, earlier: None });
        }
        let (before, elements) = before.rsplit_once('[').filter(|_| before.ends_with(['[', ',']))?;
        let earlier = elements.split_terminator(',').map(str::trim).collect();
        let string = Self { text, offset, range, key: last_key(before).unwrap_or_default(), earlier: Some(earlier) };
        (!elements.contains(['{', '}', ']'])).then_some(string)
    }
}
