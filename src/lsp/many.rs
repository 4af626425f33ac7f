//! Augments a selection, an intent or a file, as `slotsmith augment` does.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, Command, MessageType, ProgressToken, Url};

use super::commands::AUGMENT_MANY;
use super::data::Data;
use super::edits::{self, action, workspace_edit};
use super::state::{State, failure};
use super::{engine, generated, jobs};
use crate::augment::bulk::Bulk;
use crate::check::doubted_records;
use crate::display::{counted, quoted};
use crate::format::{Document, ValueList};
use crate::model::Workload;
use crate::project::adapted::Selection;
use crate::utterance::Utterance;

pub const KIND: CodeActionKind = CodeActionKind::new("refactor.augment.many");
/// The most new utterances for each original.
const COUNT: usize = 5;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Extent {
    /// Indices of the records in one version of the file.
    Selection {
        version: Option<i32>,
        records: Range<usize>,
    },
    Intent(String),
    File,
}

type Additions = Vec<(usize, Vec<Utterance>)>;

impl Extent {
    /// Those that people wrote, and that have no fault.
    fn records<'a>(&'a self, document: &'a Document) -> impl Iterator<Item = usize> + 'a {
        let is_inside = move |at: usize| match self {
            Self::Selection { records, .. } => records.contains(&at),
            Self::Intent(name) => document.records[at].utterance.intent.as_ref() == Some(name),
            Self::File => true,
        };
        (0..document.records.len()).filter(move |&at| document.records[at].is_example() && is_inside(at))
    }
}

/// The selection, the intent at the cursor and the file, each if it has more than one utterance and is not the same
/// as the one before.
pub fn offer(data: &Data, selection: &Range<usize>) -> Vec<CodeAction> {
    let document = &data.document;
    let intent = document.record_at(selection.start).and_then(|at| document.records[at].utterance.intent.clone());
    let selected = Extent::Selection { version: data.texts[0].version, records: document.records_in(selection) };
    let extents = [Some(selected), intent.map(Extent::Intent), Some(Extent::File)].into_iter().flatten();
    let extents = extents.map(|extent| (extent.records(document).collect_vec(), extent));
    let offer = |(records, extent): (Vec<usize>, Extent)| {
        let title = match &extent {
            Extent::Selection { .. } => format!("Augment the {} selected utterances", records.len()),
            Extent::Intent(name) => format!("Augment the {} utterances of {}", records.len(), quoted(name)),
            Extent::File => format!("Augment the {} utterances of this file", records.len()),
        };
        let command =
            Command::new(title.clone(), AUGMENT_MANY.into(), Some(vec![json!(data.texts[0].uri), json!(extent)]));
        CodeAction { command: Some(command), ..action(title, KIND, None) }
    };
    extents.filter(|(records, _)| records.len() > 1).dedup_by(|one, next| one.0 == next.0).map(offer).collect()
}

pub async fn augment(state: &Arc<State>, (uri, extent): (Url, Extent), token: Option<ProgressToken>) -> Result<()> {
    let not_data = || failure("This file is not open, or is not training data.");
    let checked = state.with_snapshot(&uri, |state, snapshot| state.checks.of(state, snapshot)).await?;
    let checked = checked.ok_or_else(not_data)?;
    let old = Arc::clone(&checked.scope.members[0]);
    if matches!(extent, Extent::Selection { version, .. } if version != old.texts[0].version) {
        return Err(Error::content_modified());
    }
    let augmented = jobs::run(state, "Augmenting", token, move |state, watch| {
        let (document, others) = (&checked.scope.own().document, &checked.scope.members[1..]);
        let (model, _) = engine::load(&Selection::for_document(document), Workload::Bulk, &state.reports)?;
        let doubted = &(&checked.project.doubted_records(document, false) | &doubted_records(&checked.findings));
        let lists = &others.iter().filter_map(|it| ValueList::all_in(&it.document.files[0])).concat();
        let records = &extent.records(document).collect_vec();
        Bulk { document, records, doubted, lists, count: COUNT, seed: 0, watch }.run(&model)
    });
    let additions = augmented.await?.additions;

    // The user may have typed on meanwhile.
    let placed = state.with_data(&uri, move |state, data| {
        let additions =
            if Arc::ptr_eq(&old, &data) { additions } else { moved(additions, &old.document, &data.document) };
        Some((workspace_edit(&data, &data.document.insert(&additions), state.features()), data, additions))
    });
    let (edit, data, additions) = placed.await?.ok_or_else(not_data)?;
    let added = additions.iter().map(|(_, new)| new.len()).sum();
    if added == 0 {
        return Err(failure("Nothing was added: no new utterance was sure to keep its labels and meaning."));
    }
    edits::apply(state, "Augment", &data, edit).await?;
    generated::remember(state, data, additions).await;
    state.tell(MessageType::INFO, &format!("added {}", counted(added, "utterance"))).await;
    Ok(())
}

/// Finds each source again in a later version. What was made from one that has since been edited is dropped.
fn moved(additions: Additions, old: &Document, new: &Document) -> Additions {
    let records = new.records.iter().enumerate().rev().filter(|(_, record)| record.can_augment);
    let places: FxHashMap<_, usize> = records.map(|(at, record)| ((&record.utterance, record.split), at)).collect();
    let known: FxHashSet<u64> = new.records.iter().map(|record| record.utterance.text_key()).collect();
    let find = |(source, mut made): (usize, Vec<Utterance>)| {
        let source = *places.get(&(&old.records[source].utterance, old.records[source].split))?;
        made.retain(|it| !known.contains(&it.text_key()) && new.can_hold(source, it));
        Some((source, made))
    };
    additions.into_iter().filter_map(find).collect()
}
