//! Builds a tree with `jiter`, going on after a broken record.
//!
//! Records are the lines of JSON Lines, or the elements of a document's outermost lists.

use std::ops::Range;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::recover::{self, Resume};
use super::tree::{Entry, Kind, Tree};
use crate::format::{MAX_NESTING, ReadError, SourceFile, error, text};

/// Something that is not JSON, and was left out of the tree.
pub struct Damage {
    pub offset: usize,
    pub cause: String,
}

pub struct Parsed<'a> {
    pub tree: Tree<'a>,
    pub damage: Vec<Damage>,
}

pub fn file(file: &SourceFile) -> Result<Parsed<'_>, ReadError> {
    let mut parser = Parser::new(&file.text);
    parser.entries.reserve(file.text.len() / 8);
    if is_json_lines(&file.text, file.body()) {
        error::check_line_lengths(file)?;
        parser.lines(file.body());
    } else {
        parser.documents(file.body().start);
    }
    parser.damage.sort_by_key(|damage| damage.offset);
    match parser.too_deep_at {
        Some(offset) => Err(ReadError::TooDeep { line: file.line_number(offset) }),
        None => Ok(Parsed { tree: Tree { text: &file.text, entries: parser.entries }, damage: parser.damage }),
    }
}

/// The well-formed value that starts `range`.
pub fn value(text: &str, range: Range<usize>) -> Option<Tree<'_>> {
    let mut parser = Parser::new(text);
    parser.value(range).ok()?;
    Some(Tree { text, entries: parser.entries })
}

pub fn skip_space(text: &str, offset: usize) -> usize {
    offset + text.as_bytes()[offset..].iter().take_while(|byte| byte.is_ascii_whitespace()).count()
}

pub fn opens_container(text: &str, offset: usize) -> bool {
    matches!(text.as_bytes().get(offset), Some(b'{' | b'['))
}

fn is_json_lines(text: &str, body: Range<usize>) -> bool {
    let lines: Vec<_> = text::lines(text, body).filter(|line| !text::is_blank(&text[line.clone()])).take(20).collect();
    let is_value = |line: &Range<usize>| {
        let mut jiter = Jiter::new(text[line.clone()].as_bytes()).with_allow_inf_nan();
        opens_container(text, skip_space(text, line.start)) && jiter.next_skip().and_then(|()| jiter.finish()).is_ok()
    };
    // The first line may be the broken one. The lines of a document end with commas or are indented.
    let is_record = |line: &&Range<usize>| opens_container(text, line.start) && is_value(line);
    lines.len() > 1 && (is_value(&lines[0]) || lines.iter().filter(is_record).count() * 2 >= lines.len())
}

struct Parser<'a> {
    text: &'a str,
    entries: Vec<Entry>,
    damage: Vec<Damage>,
    depth: usize,
    too_deep_at: Option<usize>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, entries: Vec::new(), damage: Vec::new(), depth: 0, too_deep_at: None }
    }

    fn lines(&mut self, body: Range<usize>) {
        for line in text::lines(self.text, body).map(|line| text::trim(self.text, line)) {
            let before = self.entries.len();
            let damage = match self.value(line.clone()) {
                Ok(end) if end < line.end => Damage { offset: end, cause: "more follows the record".into() },
                Err(damage) if !line.is_empty() => damage,
                _ => continue,
            };
            self.entries.truncate(before);
            self.damage.push(damage);
            if self.too_deep_at.is_some() {
                return;
            }
        }
    }

    /// One document, or several in a row as `jq` writes them.
    fn documents(&mut self, start: usize) {
        let text = self.text;
        let mut at = skip_space(text, start);
        while opens_container(text, at) && self.too_deep_at.is_none() {
            let damage_before = self.damage.len();
            at = skip_space(text, self.outer(at));
            if self.damage.len() == damage_before && at < text.len() && !opens_container(text, at) {
                self.report(at, "more follows the end of the JSON");
            }
            if self.damage.len() > damage_before {
                let mut starts = text::lines(text, at..text.len()).map(|line| line.start);
                let is_next = |&at: &usize| opens_container(text, at) && text[..at].ends_with(['\n', '\r']);
                at = starts.find(is_next).unwrap_or(text.len());
            }
        }
    }

    fn report(&mut self, offset: usize, cause: &str) {
        self.damage.push(Damage { offset, cause: cause.into() });
    }

    /// Reads a container that is in no list, leaving out its broken children. Returns its end.
    fn outer(&mut self, start: usize) -> usize {
        let text = self.text;
        let (kind, closer) = if text[start..].starts_with('{') { (Kind::Object, b'}') } else { (Kind::List, b']') };
        let index = self.open(kind, start);
        self.depth += 1;
        let (mut at, mut previous_child) = (start + 1, None);
        let (mut needs_comma, mut comma) = (false, None);
        while self.too_deep_at.is_none() {
            at = skip_space(text, at);
            if let Some(next) = recover::after_stray_closer(text, kind, at) {
                self.report(at, "this bracket closes a record that has no opening one");
                (at, needs_comma, previous_child) = (next, false, None);
            }
            match text.as_bytes().get(at) {
                None => {
                    if self.damage.is_empty() {
                        self.report(start, "this bracket is never closed");
                    }
                    break;
                }
                Some(&byte) if byte == closer => {
                    comma.inspect(|&comma| self.report(comma, "trailing comma"));
                    at += 1;
                    break;
                }
                Some(b',') if needs_comma => {
                    (needs_comma, comma, at) = (false, Some(at), at + 1);
                    continue;
                }
                Some(_) => {}
            }
            let (entries_before, damage_before) = (self.entries.len(), self.damage.len());
            match if kind == Kind::Object { self.member(at) } else { self.element(at) } {
                Ok(end) => {
                    if needs_comma {
                        self.report(text[..at].trim_ascii_end().len(), "missing comma");
                    }
                    (previous_child, at) = (Some(at), end);
                    // A child that was closed for us has already used up its comma.
                    needs_comma = self.damage.len() == damage_before || text[..end].ends_with([']', '}']);
                }
                Err(damage) => {
                    self.entries.truncate(entries_before);

                    let resume = recover::resume(text, kind, previous_child.unwrap_or(at), at, self.depth == 1);
                    let (Resume::AtChild(next) | Resume::AfterContainer(next)) = resume;
                    self.report(if damage.offset < next { damage.offset } else { at }, &damage.cause);
                    (needs_comma, at) = (false, next);
                    if matches!(resume, Resume::AfterContainer(_)) {
                        break;
                    }
                }
            }
            comma = None;
        }
        self.depth -= 1;
        self.close(index, at);
        at
    }

    fn element(&mut self, start: usize) -> Result<usize, Damage> {
        let end = self.value(start..self.text.len())?;
        match self.text.as_bytes().get(skip_space(self.text, end)) {
            Some(b':') => Err(Damage { offset: start, cause: "a key outside an object".into() }),
            Some(b',' | b']') => Ok(end),
            // An unclosed bracket can take in the records after it, and be closed by the end of their list.
            _ if recover::holds_a_sibling(self.text, start..end) => {
                Err(Damage { offset: start, cause: "a bracket in this record is not closed".into() })
            }
            _ => Ok(end),
        }
    }

    fn member(&mut self, start: usize) -> Result<usize, Damage> {
        let text = self.text;
        if !text[start..].starts_with('"') {
            return Err(Damage { offset: start, cause: "key must be a string".into() });
        }
        let key_end = self.value(start..text.len())?;
        let colon = skip_space(text, key_end);
        if !text[colon..].starts_with(':') {
            return Err(Damage { offset: key_end, cause: "expected `:`".into() });
        }
        let at = skip_space(text, colon + 1);
        match opens_container(text, at) && self.depth < MAX_NESTING {
            true => Ok(self.outer(at)),
            false => self.value(at..text.len()),
        }
    }

    /// Reads a value that must be well formed. Returns its end.
    fn value(&mut self, range: Range<usize>) -> Result<usize, Damage> {
        let mut jiter = Jiter::new(self.text[range.clone()].as_bytes()).with_allow_inf_nan();
        match jiter.peek().and_then(|peek| self.known_value(&mut jiter, peek, range.start, self.depth)) {
            Ok(()) => Ok(range.start + jiter.current_index()),
            Err(error) => {
                let offset = self.text.floor_char_boundary((range.start + error.index).min(range.end));
                let cause = match error.error_type {
                    JiterErrorType::JsonError(JsonErrorType::ControlCharacterWhileParsingString) => {
                        "a string is not closed, or holds a control character".to_owned()
                    }
                    other => other.to_string().replace("EOF while parsing", "the record ends inside"),
                };
                Err(Damage { offset, cause })
            }
        }
    }

    fn known_value(&mut self, jiter: &mut Jiter, peek: Peek, base: usize, depth: usize) -> Result<(), JiterError> {
        let kind = match peek {
            Peek::Object => Kind::Object,
            Peek::Array => Kind::List,
            Peek::String => Kind::String,
            Peek::Null | Peek::True | Peek::False => Kind::Keyword,
            _ => Kind::Number,
        };
        let index = self.open(kind, base + jiter.current_index());
        match kind {
            Kind::Object | Kind::List if depth >= MAX_NESTING => {
                self.too_deep_at = Some(base + jiter.current_index());
                let error_type = JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded);
                return Err(JiterError { error_type, index: jiter.current_index() });
            }
            Kind::Object => {
                let mut key = jiter.next_object_bytes()?.map(<[u8]>::as_ptr_range);
                while let Some(name) = key {
                    let [start, end] = [name.start, name.end].map(|at| at.addr() - self.text.as_ptr().addr());
                    self.entries.push(Entry {
                        kind: Kind::String,
                        start: start as u32 - 1,
                        end: end as u32 + 1,
                        size: 1,
                    });
                    let peek = jiter.peek()?;
                    self.known_value(jiter, peek, base, depth + 1)?;
                    key = jiter.next_key_bytes()?.map(<[u8]>::as_ptr_range);
                }
            }
            Kind::List => {
                let mut element = jiter.known_array()?;
                while let Some(peek) = element {
                    self.known_value(jiter, peek, base, depth + 1)?;
                    element = jiter.array_step()?;
                }
            }
            Kind::String => _ = jiter.known_bytes()?,
            Kind::Number | Kind::Keyword => jiter.known_skip(peek)?,
        }
        self.close(index, base + jiter.current_index());
        Ok(())
    }

    // The limit on a file's size keeps offsets within `u32`.
    fn open(&mut self, kind: Kind, start: usize) -> usize {
        self.entries.push(Entry { kind, start: start as u32, end: 0, size: 0 });
        self.entries.len() - 1
    }

    fn close(&mut self, index: usize, end: usize) {
        (self.entries[index].end, self.entries[index].size) = (end as u32, (self.entries.len() - index) as u32);
    }
}
