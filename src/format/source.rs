//! A file's text, and what it takes to write it back as it was stored.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    pub text: String,
    encoding: &'static Encoding,
    /// Whether a byte order mark was taken off the text.
    had_bom: bool,
    undecodable: Vec<Range<usize>>,
}

impl SourceFile {
    /// Text from an editor. It may start with U+FEFF.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into(), encoding: UTF_8, had_bom: false, undecodable: Vec::new() }
    }

    /// Bytes from a disk: UTF-8, or what a byte order mark says.
    pub fn decode(path: impl Into<PathBuf>, bytes: &[u8]) -> Self {
        let (text, encoding, had_errors) = UTF_8.decode(bytes);
        let had_bom = Encoding::for_bom(bytes).is_some();
        let undecodable = if had_errors { replaced_runs(bytes) } else { Vec::new() };
        Self { path: path.into(), text: text.into_owned(), encoding, had_bom, undecodable }
    }

    /// `text` in this file's encoding, with its byte order mark.
    pub fn encode<'a>(&self, text: &'a str) -> Cow<'a, [u8]> {
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        if self.encoding == UTF_16LE {
            units().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            units().flat_map(u16::to_be_bytes).collect()
        } else if self.had_bom {
            ["\u{feff}".as_bytes(), text.as_bytes()].concat().into()
        } else {
            text.as_bytes().into()
        }
    }

    pub fn encoding_name(&self) -> &'static str {
        self.encoding.name()
    }

    /// The runs of U+FFFD that stand for bytes which could not be decoded.
    pub fn undecodable(&self) -> &[Range<usize>] {
        &self.undecodable
    }

    /// The line that `offset` is on, from 1. This reads the text up to there.
    pub fn line_number(&self, offset: usize) -> usize {
        super::text::line_breaks(&self.text[..offset]) + 1
    }

    /// The text's range without a byte order mark.
    pub(super) fn body(&self) -> Range<usize> {
        self.text.len() - self.text.trim_start_matches('\u{feff}').len()..self.text.len()
    }
}

/// Where decoding put U+FFFD for bad bytes. The text may also hold that character in its own right.
fn replaced_runs(mut bytes: &[u8]) -> Vec<Range<usize>> {
    let (mut decoder, mut scratch) = (UTF_8.new_decoder(), [0; 1024]);
    let (mut runs, mut offset) = (Vec::<Range<usize>>::new(), 0);
    loop {
        let (result, read, written) = decoder.decode_to_utf8_without_replacement(bytes, &mut scratch, true);
        (bytes, offset) = (&bytes[read..], offset + written);
        match result {
            DecoderResult::InputEmpty => return runs,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => {
                let start = runs.pop_if(|run| run.end == offset).map_or(offset, |run| run.start);
                offset += char::REPLACEMENT_CHARACTER.len_utf8();
                runs.push(start..offset);
            }
        }
    }
}
