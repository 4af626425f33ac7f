//! The outline: a file's intents, each with its utterances.

use itertools::Itertools;
use tower_lsp::lsp_types::{DocumentSymbol, DocumentSymbolResponse, Location, Range, SymbolInformation, SymbolKind};

use super::data::Data;
use super::features::Features;
use crate::display::{counted, short};
use crate::format::Record;

/// Editors ask again after each edit, so a large file only lists the first utterances of each intent.
const MOST_UTTERANCES: usize = 2000;
const NAME_SHOWN: usize = 120;

pub fn outline(data: &Data, features: Features) -> DocumentSymbolResponse {
    let by_intent = data.document.records.iter().into_group_map_by(|record| record.utterance.intent.as_deref());
    let listed =
        if data.document.records.len() <= MOST_UTTERANCES { usize::MAX } else { MOST_UTTERANCES / by_intent.len() };
    let range = |record: &Record| data.range(&record.extent[0], features.unit);
    let utterance = |record: &&Record| symbol(&record.utterance.text, SymbolKind::STRING, range(record));
    let intent = |(name, records): (Option<&str>, Vec<&Record>)| {
        let (first, last) = (range(records[0]), range(records[records.len() - 1]));
        DocumentSymbol {
            detail: Some(counted(records.len(), "utterance")),
            range: Range::new(first.start, last.end),
            children: features.nests_symbols.then(|| records.iter().take(listed).map(utterance).collect()),
            ..symbol(name.unwrap_or("(no intent)"), SymbolKind::NAMESPACE, first)
        }
    };
    let intents = by_intent.into_iter().sorted_by_key(|(_, records)| records[0].range().start).map(intent);
    if features.nests_symbols {
        return DocumentSymbolResponse::Nested(intents.collect());
    }
    #[expect(deprecated, reason = "the type has no other constructor")]
    let flat = |DocumentSymbol { name, kind, range, .. }| SymbolInformation {
        name,
        kind,
        location: Location::new(data.texts[0].uri.clone(), range),
        tags: None,
        deprecated: None,
        container_name: None,
    };
    DocumentSymbolResponse::Flat(intents.map(flat).collect())
}

#[expect(deprecated, reason = "the type has no other constructor")]
fn symbol(name: &str, kind: SymbolKind, range: Range) -> DocumentSymbol {
    // VS Code refuses a whole outline for one blank name.
    let name = Some(short(name, NAME_SHOWN)).filter(|name| !name.replace('\u{feff}', "").trim().is_empty());
    let name = name.unwrap_or_else(|| "(empty)".into());
    DocumentSymbol {
        name,
        kind,
        range,
        selection_range: range,
        detail: None,
        tags: None,
        deprecated: None,
        children: None,
    }
}
