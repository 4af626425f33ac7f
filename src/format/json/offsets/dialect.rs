//! Where the tools that store offsets keep a record's text and spans.

use itertools::Itertools;

use super::entry::Entry;
use super::unit::Unit;
use crate::format::json::fields;
use crate::format::json::shape::List;
use crate::format::json::tree::{Kind, Node};

const TEXT_KEYS: &[&str] =
    &["text", "utterance", "sentence", "query", "utt", "content", "data", "input", "raw_text", "example", "phrase"];
pub const SPAN_KEYS: &[&str] = &[
    "entities",
    "slots",
    "spans",
    "ents",
    "labels",
    "label",
    "annotations",
    "annotation",
    "entityLabels",
    "mentions",
    "ner",
    "tags",
];
/// An empty list under one of the other keys says too little about what a file is.
const TELLING_SPAN_KEYS: &[&str] = &["entities", "slots", "spans", "ents", "entityLabels"];

#[derive(Clone, Copy)]
enum Step {
    Key(&'static str),
    Element(usize),
    /// The first element that was not cancelled.
    Accepted,
}

pub struct Dialect {
    pub name: &'static str,
    /// A key of the document or of its records that only this tool writes.
    mark: Option<&'static str>,
    /// The way from a record to what holds its text, and to the object that holds its spans.
    text_in: &'static [Step],
    spans_in: &'static [Step],
    span_keys: &'static [&'static str],
    /// The model for a span, in a file that has none yet.
    pub blank_span: &'static str,
    /// Whether spans inside spans are normal.
    pub nests: bool,
    /// Whether the list also holds results that are no spans, as Label Studio's does.
    pub has_typed_results: bool,
}

const PLAIN: Dialect = Dialect {
    name: "JSON with offsets",
    mark: None,
    text_in: &[],
    spans_in: &[],
    span_keys: SPAN_KEYS,
    blank_span: r#"{"label": "", "start": 0, "end": 0}"#,
    nests: false,
    has_typed_results: false,
};

const LABEL_STUDIO: Dialect = Dialect {
    name: "Label Studio",
    text_in: &[Step::Key("data")],
    spans_in: &[Step::Key("annotations"), Step::Accepted],
    span_keys: &["result"],
    blank_span: r#"{"from_name": "label", "to_name": "text", "type": "labels", "value": {"start": 0, "end": 0, "text": "", "labels": [""]}}"#,
    has_typed_results: true,
    ..PLAIN
};

/// The first that fits is taken.
static DIALECTS: [Dialect; 10] = [
    Dialect {
        name: "Rasa JSON",
        mark: Some("rasa_nlu_data"),
        blank_span: r#"{"start": 0, "end": 0, "value": "", "entity": ""}"#,
        ..PLAIN
    },
    Dialect {
        name: "LUIS",
        mark: Some("luis_schema_version"),
        blank_span: r#"{"entity": "", "startPos": 0, "endPos": 0}"#,
        nests: true,
        ..PLAIN
    },
    Dialect {
        name: "CLU",
        mark: Some("projectFileVersion"),
        blank_span: r#"{"category": "", "offset": 0, "length": 0}"#,
        ..PLAIN
    },
    Dialect {
        name: "Prodigy",
        mark: Some("_input_hash"),
        span_keys: &["spans"],
        blank_span: r#"{"start": 0, "end": 0, "token_start": 0, "token_end": 0, "label": ""}"#,
        ..PLAIN
    },
    LABEL_STUDIO,
    Dialect { spans_in: &[Step::Key("completions"), Step::Accepted], ..LABEL_STUDIO },
    Dialect {
        name: "spaCy JSON",
        text_in: &[Step::Element(0)],
        spans_in: &[Step::Element(1)],
        span_keys: &["entities"],
        blank_span: r#"[0, 0, ""]"#,
        ..PLAIN
    },
    Dialect { name: "doccano", mark: Some("Comments"), blank_span: r#"[0, 0, ""]"#, ..PLAIN },
    Dialect { name: "doccano", mark: Some("annotation_approver"), blank_span: r#"[0, 0, ""]"#, ..PLAIN },
    PLAIN,
];

fn follow<'a>(record: Node<'a>, path: &[Step]) -> Option<Node<'a>> {
    path.iter().try_fold(record, |node, step| match *step {
        Step::Key(key) => node.get(key),
        Step::Element(index) => node.items().nth(index),
        Step::Accepted => node.items().find(|item| !item.get("was_cancelled").is_some_and(Node::is_true)),
    })
}

/// A dialect with the keys that one file uses.
pub struct Fields {
    pub dialect: &'static Dialect,
    /// `None` where the text is not in an object.
    text_key: Option<String>,
    pub span_key: &'static str,
    pub declared_unit: Option<Unit>,
}

impl Fields {
    pub fn detect(list: &List) -> Option<Self> {
        let mut dialects = DIALECTS.iter().filter(|dialect| dialect.mark.is_none_or(|mark| list.is_marked(mark)));
        dialects.find_map(|dialect| {
            let text_key = match dialect.text_in {
                [.., Step::Element(_)] => None,
                _ => Some(text_key(dialect, list)?),
            };
            let fields = Self { dialect, text_key, span_key: span_key(dialect, list)?, declared_unit: None };
            list.mostly(|record| fields.text(record).is_some()).then(|| {
                let unit = list.root.get("stringIndexType").and_then(Node::string);
                Self { declared_unit: unit.map(|name| Unit::declared(&name)), ..fields }
            })
        })
    }

    pub fn text<'a>(&self, record: Node<'a>) -> Option<Node<'a>> {
        let holder = follow(record, self.dialect.text_in)?;
        self.text_key.as_ref().map_or(Some(holder), |key| holder.get(key))?.of_kind(Kind::String)
    }

    /// The object that has the list of spans, or would have it.
    pub fn span_holder<'a>(&self, record: Node<'a>) -> Option<Node<'a>> {
        follow(record, self.dialect.spans_in)?.of_kind(Kind::Object)
    }

    pub fn spans<'a>(&self, record: Node<'a>) -> Option<Node<'a>> {
        self.span_holder(record)?.get(self.span_key)
    }
}

fn text_key(dialect: &Dialect, list: &List) -> Option<String> {
    let string_at = |record, key: &str| follow(record, dialect.text_in)?.get(key)?.of_kind(Kind::String);
    let usual = TEXT_KEYS.iter().copied().find(|key| list.mostly(|record| string_at(record, key).is_some()));
    if !dialect.has_typed_results {
        return usual.map(str::to_owned);
    }
    // A task's data may hold several texts under any names. The spans quote from the labelled one.
    let quotes_that_fit = |key: &str| -> usize {
        let in_record = |&record| {
            let text = string_at(record, key)?.string()?;
            let results = follow(record, dialect.spans_in)?.get(dialect.span_keys[0])?;
            let entries = results.items().filter_map(Entry::parse).take(50).collect_vec();
            Some(
                [Unit::CodePoints, Unit::Utf16].map(|unit| unit.quotes_that_fit(&text, &entries)).iter().sum::<usize>(),
            )
        };
        list.sample().iter().filter_map(in_record).sum()
    };
    let data = list.sample().iter().find_map(|&record| follow(record, dialect.text_in))?;
    let strings = data.members().filter(|(_, value)| value.kind() == Kind::String).map(|(key, _)| key).take(50);
    let keys = usual.into_iter().chain(strings).collect_vec();
    let best = keys.iter().rev().max_by_key(|key| quotes_that_fit(key))?;
    (usual.is_some() || keys.len() == 1 || quotes_that_fit(best) > 0).then(|| (*best).to_owned())
}

fn span_key(dialect: &Dialect, list: &List) -> Option<&'static str> {
    let under = |record, key: &str| follow(record, dialect.spans_in)?.get(key);
    let keys = || dialect.span_keys.iter().copied();
    let has_span = |record, key: &str| {
        under(record, key).is_some_and(|spans| spans.items().any(|item| Entry::parse(item).is_some()))
    };
    if let Some(key) = list.records.iter().find_map(|&record| keys().find(|key| has_span(record, key))) {
        return Some(key);
    }

    // No record has a span yet. Labels in a form that we cannot read would be lost or copied wrongly.
    let values = |key: &'static str| list.records.iter().filter_map(move |&record| under(record, key));
    let is_empty = |value: Node| value.is_null() || (value.kind() == Kind::List && value.items().next().is_none());
    let has_intents = list.mostly(|record| fields::named_intent(record).and_then(fields::intent_in).is_some());
    let is_unread = |key: &'static str| values(key).any(|value| value.children().next().is_some());
    if dialect.mark.is_none() && keys().any(|key| key != "tags" && is_unread(key)) {
        return None;
    }
    let empty_keys = || keys().filter(|key| values(key).next().is_some() && values(key).all(is_empty));
    let is_unread_label = |key| !has_intents && is_unread(key);
    let is_known = dialect.mark.is_some() || has_intents;
    let present = keys().find(|key| dialect.mark.is_some() && is_unread(key) && TELLING_SPAN_KEYS.contains(key));
    present
        .or_else(|| empty_keys().find(|key| is_known || dialect.has_typed_results || TELLING_SPAN_KEYS.contains(key)))
        .or_else(|| {
            keys().next().filter(|key| is_known && TELLING_SPAN_KEYS.contains(key) && !keys().any(is_unread_label))
        })
}
