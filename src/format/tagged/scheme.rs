//! Tags, and the schemes that spell spans with them.

use std::ops::Range;

/// Where a file fits several schemes, it is taken to have the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Scheme {
    #[default]
    #[value(alias = "bio")]
    Iob2,
    Io,
    Iob1,
    #[value(alias = "iobes")]
    Bioes,
    Bmes,
    #[value(alias = "biluo")]
    Bilou,
}

impl Scheme {
    pub const ALL: [Self; 6] = [Self::Iob2, Self::Io, Self::Iob1, Self::Bioes, Self::Bmes, Self::Bilou];

    pub fn name(self) -> &'static str {
        ["IOB2", "IO", "IOB1", "BIOES", "BMES", "BILOU"][self as usize]
    }

    /// The prefix of the tag in `row` of a span.
    pub(in crate::format) fn prefix(self, span: &Span, row: usize) -> u8 {
        let [only, first, middle, last] = *match self {
            Self::Iob2 => b"BBII",
            Self::Iob1 if span.follows_its_like => b"BBII",
            Self::Io | Self::Iob1 => b"IIII",
            Self::Bioes => b"SBIE",
            Self::Bmes => b"SBME",
            Self::Bilou => b"UBIL",
        };
        match (row == span.rows.start, row + 1 == span.rows.end) {
            (true, true) => only,
            (true, false) => first,
            (false, false) => middle,
            (false, true) => last,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Span<'a> {
    pub label: &'a str,
    pub rows: Range<usize>,
    /// Whether a span with the same label ends where this one starts.
    pub follows_its_like: bool,
}

impl<'a> Span<'a> {
    pub fn after(previous: Option<&Span>, label: &'a str, rows: Range<usize>) -> Self {
        let follows_its_like = previous.is_some_and(|span| span.rows.end == rows.start && span.label == label);
        Self { label, rows, follows_its_like }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tag<'a> {
    Outside,
    Inside { prefix: u8, label: &'a str },
}

/// What stands between a tag's prefix and its label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spelling {
    #[default]
    Hyphen,
    Underscore,
    /// The label alone, which reads as the IO scheme.
    Unprefixed,
}

impl Spelling {
    pub fn of_most<'a>(tags: impl Iterator<Item = &'a str>) -> Self {
        let all = [Self::Hyphen, Self::Underscore, Self::Unprefixed];
        let mut votes = [0; 3];
        for tag in tags.filter(|tag| !matches!(*tag, "O" | "o" | "0")) {
            if let Some(index) = all.iter().position(|spelling| spelling.parse(tag).is_some()) {
                votes[index] += 1;
            }
        }
        all.into_iter().rev().max_by_key(|&spelling| votes[spelling as usize]).unwrap_or_default()
    }

    pub fn parse(self, tag: &str) -> Option<Tag<'_>> {
        let is_prefix = |byte| matches!(byte, b'B' | b'I' | b'E' | b'S' | b'M' | b'L' | b'U');
        match (self, tag.as_bytes()) {
            (_, b"O") => Some(Tag::Outside),
            (Self::Unprefixed, [_, ..]) => Some(Tag::Inside { prefix: b'I', label: tag }),
            (_, &[prefix]) if is_prefix(prefix) => Some(Tag::Inside { prefix, label: "" }),
            (Self::Hyphen, &[prefix, b'-', _, ..]) | (Self::Underscore, &[prefix, b'_', _, ..]) => {
                is_prefix(prefix).then(|| Tag::Inside { prefix, label: &tag[2..] })
            }
            _ => None,
        }
    }

    pub fn write(self, prefix: u8, label: &str) -> String {
        let prefix = char::from(prefix);
        match self {
            Self::Unprefixed => label.to_owned(),
            _ if label.is_empty() => prefix.into(),
            Self::Hyphen => format!("{prefix}-{label}"),
            Self::Underscore => format!("{prefix}_{label}"),
        }
    }

    /// The spans in any scheme. One starts at `B`, `S` or `U`, and at any tag that continues no open span.
    pub fn spans<'a>(self, tags: impl Iterator<Item = &'a str>) -> Vec<Span<'a>> {
        let mut spans: Vec<Span> = Vec::new();
        let mut is_open = false;
        for (row, tag) in tags.enumerate() {
            let Some(Tag::Inside { prefix, label }) = self.parse(tag) else {
                is_open = false;
                continue;
            };
            match spans.last_mut() {
                Some(span) if is_open && span.label == label && !b"BSU".contains(&prefix) => span.rows.end += 1,
                _ => spans.push(Span::after(spans.last(), label, row..row + 1)),
            }
            is_open = b"BIM".contains(&prefix);
        }
        spans
    }
}

/// Whether `text` is `O` or has a prefix, however the file spells it.
pub fn is_tag(text: &str) -> bool {
    Spelling::Hyphen.parse(text).or_else(|| Spelling::Underscore.parse(text)).is_some()
}

/// Whether `text` is a tag that could hardly be anything else, unlike `S`, `O` or `I-95`.
pub fn is_labelled_tag(text: &str) -> bool {
    is_tag(text) && text.len() > 2 && text[2..].contains(char::is_alphabetic)
}
