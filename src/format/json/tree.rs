//! JSON values with their byte ranges, kept in one flat list.

use std::borrow::Cow;
use std::ops::Range;

use crate::finding::Place;

use jiter::Jiter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Object,
    List,
    String,
    Number,
    /// `true`, `false` or `null`.
    Keyword,
}

/// A value is followed by its descendants. An object's keys and values alternate.
#[derive(Clone, Copy)]
pub struct Entry {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    /// The number of entries from this one to its last descendant.
    pub size: u32,
}

pub struct Tree<'a> {
    pub text: &'a str,
    pub entries: Vec<Entry>,
}

impl Tree<'_> {
    /// The values at the top level.
    pub fn roots(&self) -> impl Iterator<Item = Node<'_>> + Clone {
        siblings(self.text, &self.entries)
    }

    /// The first value. The tree must have one.
    pub fn root(&self) -> Node<'_> {
        Node { text: self.text, entries: &self.entries[..self.entries[0].size as usize] }
    }
}

fn siblings<'a>(text: &'a str, mut rest: &'a [Entry]) -> impl Iterator<Item = Node<'a>> + Clone {
    std::iter::from_fn(move || {
        let entries;
        (entries, rest) = rest.split_at(rest.first()?.size as usize);
        Some(Node { text, entries })
    })
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// The whole text that the ranges are in.
    pub text: &'a str,
    entries: &'a [Entry],
}

impl<'a> Node<'a> {
    pub fn kind(self) -> Kind {
        self.entries[0].kind
    }

    pub fn range(self) -> Range<usize> {
        self.entries[0].start as usize..self.entries[0].end as usize
    }

    pub fn raw(self) -> &'a str {
        &self.text[self.range()]
    }

    pub fn is_null(self) -> bool {
        self.kind() == Kind::Keyword && self.raw() == "null"
    }

    pub fn is_true(self) -> bool {
        self.raw() == "true"
    }

    pub fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Object | Kind::List)
    }

    pub fn of_kind(self, kind: Kind) -> Option<Self> {
        (self.kind() == kind).then_some(self)
    }

    /// A list's elements, or an object's keys and values in turn.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        siblings(self.text, &self.entries[1..])
    }

    /// A list's elements. Other values have none.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        siblings(self.text, if self.kind() == Kind::List { &self.entries[1..] } else { &[] })
    }

    /// An object's members, with the keys as they are spelled. Other values have none.
    pub fn members(self) -> impl Iterator<Item = (&'a str, Self)> + Clone {
        let mut children = siblings(self.text, if self.kind() == Kind::Object { &self.entries[1..] } else { &[] });
        std::iter::from_fn(move || Some((children.next()?.inside_quotes(), children.next()?)))
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.members().find_map(|(name, value)| (name == key).then_some(value))
    }

    /// This value and every value inside it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let entries = self.entries;
        (0..entries.len()).map(move |at| Self { entries: &entries[at..at + entries[at].size as usize], ..self })
    }

    /// Its range, without the quotes if it is a string.
    pub fn content(self) -> Range<usize> {
        let (range, quote) = (self.range(), usize::from(self.kind() == Kind::String));
        range.start + quote..range.end - quote
    }

    fn inside_quotes(self) -> &'a str {
        &self.text[self.range().start + 1..self.range().end - 1]
    }

    /// `None` for other values, and for a string with half a surrogate pair.
    pub fn string(self) -> Option<Cow<'a, str>> {
        let inside = self.of_kind(Kind::String)?.inside_quotes();
        match inside.as_bytes().contains(&b'\\') {
            true => Jiter::new(self.raw().as_bytes()).next_str().ok().map(|text| text.to_owned().into()),
            false => Some(inside.into()),
        }
    }

    /// A string, or a number that serves as a name.
    pub fn name(self) -> Option<Cow<'a, str>> {
        if self.kind() == Kind::Number { Some(self.raw().into()) } else { self.string() }
    }

    /// Data frames and spreadsheets also write whole numbers as `7.0` and `"7"`.
    pub fn integer(self) -> Option<i64> {
        let digits = if self.kind() == Kind::String { self.inside_quotes() } else { self.raw() };
        digits.strip_suffix(".0").unwrap_or(digits).parse().ok()
    }
}

/// Maps between offsets in a string's value and offsets in the file.
pub struct StringMap {
    /// Both offsets at the start of the string and after each escape.
    steps: Vec<(usize, usize)>,
}

impl StringMap {
    pub fn new(string: Node) -> Self {
        let (raw, start) = (string.inside_quotes(), string.range().start + 1);
        let mut steps = vec![(0, start)];
        let (mut in_value, mut at) = (0, 0);
        while let Some(plain) = raw.get(at..).and_then(|rest| rest.find('\\')) {
            let escape = &raw[at + plain..];
            let code = escape.strip_prefix("\\u").and_then(|rest| u32::from_str_radix(rest.get(..4)?, 16).ok());
            let (value_length, raw_length) = match code.map(char::from_u32) {
                None => (1, 2),
                Some(Some(c)) => (c.len_utf8(), 6),
                Some(None) => (4, 12),
            };
            (in_value, at) = (in_value + plain + value_length, at + plain + raw_length);
            steps.push((in_value, start + at));
        }
        Self { steps }
    }

    pub fn places_of(&self, stretches: &[Range<usize>]) -> Vec<Place> {
        stretches.iter().map(|stretch| self.in_file(stretch).into()).collect()
    }

    pub fn in_file(&self, range: &Range<usize>) -> Range<usize> {
        let map = |offset| {
            let (in_value, in_file) = self.steps[self.steps.partition_point(|step| step.0 <= offset) - 1];
            in_file + offset - in_value
        };
        map(range.start)..map(range.end)
    }
}
