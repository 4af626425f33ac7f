//! YAML values with their byte ranges, from `saphyr-parser`'s events.

use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::format::MAX_NESTING;

pub struct Node {
    pub value: Value,
    /// A block scalar starts at its `|`. Any node may end after the space and comments that follow it.
    pub range: Range<usize>,
}

pub enum Value {
    Scalar(String, ScalarStyle),
    List(Vec<Node>),
    /// Keys and values in turn.
    Map(Vec<Node>),
    Alias,
}

pub enum Fault {
    Syntax { offset: usize, cause: String },
    TooDeep { offset: usize },
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text, _) => Some(text),
            _ => None,
        }
    }

    pub fn members(&self) -> &[[Node; 2]] {
        match &self.value {
            Value::Map(nodes) => nodes.as_chunks().0,
            _ => &[],
        }
    }

    /// The key and the value of each member with this name.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &[Node; 2]> {
        self.members().iter().filter(move |[key, _]| key.text() == Some(name))
    }

    pub fn into_items(self) -> Vec<Node> {
        match self.value {
            Value::List(items) => items,
            _ => Vec::new(),
        }
    }

    pub fn into_member(self, name: &str) -> Option<Node> {
        let at = self.members().iter().position(|[key, _]| key.text() == Some(name))?;
        match self.value {
            Value::Map(nodes) => nodes.into_iter().nth(2 * at + 1),
            _ => None,
        }
    }
}

/// The documents in `text`, which starts at byte `base` of its file.
pub fn parse(text: &str, base: usize) -> Result<Vec<Node>, Fault> {
    let mut cursor = Cursor { text, is_ascii: text.is_ascii(), characters: 0, bytes: 0 };
    let mut open: Vec<(usize, Vec<Node>)> = Vec::new();
    let mut nodes = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|error| match (base + cursor.byte(error.marker().index()), error.info()) {
                // The parser reads ahead in brackets, so it can reach its own limit before we reach ours.
                (offset, "recursion limit exceeded") => Fault::TooDeep { offset },
                (offset, cause) => Fault::Syntax { offset, cause: cause.to_owned() },
            })?;
        let mut range = base + cursor.byte(span.start.index())..base + cursor.byte(span.end.index());
        let value = match event {
            Event::Scalar(text, style, ..) => Value::Scalar(text.into_owned(), style),
            Event::Alias(_) => Value::Alias,
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() >= MAX_NESTING => {
                return Err(Fault::TooDeep { offset: range.start });
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push((range.start, std::mem::take(&mut nodes)));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some((start, siblings)) = open.pop() else { continue };
                range.start = start;
                let children = std::mem::replace(&mut nodes, siblings);
                if event == Event::SequenceEnd { Value::List(children) } else { Value::Map(children) }
            }
            _ => continue,
        };
        nodes.push(Node { value, range: range.start..range.end.max(range.start) });
    }
    Ok(nodes)
}

/// Turns the parser's counts of characters into bytes. They seldom move back, and never far.
struct Cursor<'a> {
    text: &'a str,
    is_ascii: bool,
    characters: usize,
    bytes: usize,
}

impl Cursor<'_> {
    fn byte(&mut self, characters: usize) -> usize {
        if self.is_ascii {
            return characters.min(self.text.len());
        }
        while self.characters < characters && self.bytes < self.text.len() {
            (self.characters, self.bytes) = (self.characters + 1, self.text.ceil_char_boundary(self.bytes + 1));
        }
        while self.characters > characters {
            (self.characters, self.bytes) = (self.characters - 1, self.text.floor_char_boundary(self.bytes - 1));
        }
        self.bytes
    }
}
