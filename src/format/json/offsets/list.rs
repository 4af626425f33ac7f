//! Writes a record's list of spans.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Offsets;
use super::entry::Entry;
use super::located::{Located, Span};
use super::write::SpanWriter;
use crate::format::json::changes::Changes;
use crate::format::json::draft::Draft;
use crate::format::json::parse;
use crate::format::json::tree::{Kind, Node};
use crate::sentence::overlap;
use crate::utterance::Slot;

impl Offsets {
    /// Gives the record a list of the `kept` items and of one new span for each of `slots`.
    pub(super) fn set_list(
        &self,
        (record, located): (Node, &Located),
        mut kept: Vec<String>,
        slots: &[&Slot],
        (writer, draft): (&SpanWriter, &mut Draft),
        changes: &mut Changes,
    ) -> Option<()> {
        let blank_list = format!("[{}]", self.fields.dialect.blank_span.replace(' ', draft.style.space));
        let fallback = self.model_list.as_ref().unwrap_or(&blank_list);
        let fallback = if located.spans.is_empty() && !slots.is_empty() {
            parse::value(fallback, 0..fallback.len())
        } else {
            None
        };
        let fallback_entry = fallback.as_ref().and_then(|list| list.root().items().find_map(Entry::parse));
        let by_label = located.spans.iter().into_group_map_by(|span| &span.slot.label);
        let covered = |span: &Span| &located.ruler.text[span.slot.range.clone()];

        let mut items = Vec::new();
        for slot in slots {
            let alike = by_label.get(&slot.label).map_or(&[][..], Vec::as_slice);
            let same = alike.iter().take(50).find(|span| covered(span) == &writer.ruler.text[slot.range.clone()]);
            items.push(match same.or(alike.first()).copied().or(located.spans.first()) {
                Some(model) => writer.another(&model.entry, Some(covered(model)), slot, draft)?,
                None => writer.another(fallback_entry.as_ref()?, None, slot, draft)?,
            });
        }
        kept.append(&mut items);
        let own_list = self.fields.spans(record);
        match fallback.as_ref().map(|list| list.root()).or(own_list).filter(|list| list.kind() == Kind::List) {
            Some(model) => {
                changes.set(self.fields.span_holder(record)?, self.fields.span_key, draft.style.list(model, kept))
            }
            None if kept.is_empty() => {}
            None => return None,
        }
        Some(())
    }

    /// Changes, removes and adds as few stored spans as it takes to get the draft's slots.
    pub(super) fn change_spans<'s>(&self, record: Node, draft: &mut Draft<'s>) -> Option<Changes<'s>> {
        let (text, slots) = (&draft.source.text, &draft.new.slots);
        let located = self.fields.locate(record, text);
        let writer = SpanWriter::for_record(record, &located.ruler, draft.style);
        let pairs = pair_up(&located.spans, slots);

        // What becomes of each stored span, by where it starts. One that no slot is paired with goes.
        let mut fates: FxHashMap<usize, Option<String>> =
            located.spans.iter().map(|span| (span.entry.node.range().start, None)).collect();
        let mut changed = Vec::new();
        for (slot, Span { entry, slot: old }) in
            slots.iter().zip(&pairs).filter_map(|(slot, pair)| Some((slot, &located.spans[(*pair)?])))
        {
            let json = match slot == old {
                true => entry.node.raw().to_owned(),
                false => writer.changes(entry, Some(&text[old.range.clone()]), slot)?.apply(entry.node),
            };
            changed.extend((slot != old).then(|| (entry.node, json.clone())));
            fates.insert(entry.node.range().start, Some(json));
        }

        let mut changes = Changes::new(draft.style);
        let added = slots.iter().zip(&pairs).filter(|(_, pair)| pair.is_none()).map(|(slot, _)| slot).collect_vec();
        if added.is_empty() && slots.len() == located.spans.len() {
            // A changed parent is written with its children as they were.
            if located.is_nested && changed.len() > 1 {
                return None;
            }
            changed.into_iter().for_each(|(node, json)| changes.replace(node, json));
        } else {
            let items = self.fields.spans(record).into_iter().flat_map(Node::items);
            let kept = items
                .filter_map(|item| fates.remove(&item.range().start).unwrap_or_else(|| Some(item.raw().to_owned())));
            let kept = Some(kept.collect()).filter(|_| !located.is_nested)?;
            self.set_list((record, &located), kept, &added, (&writer, draft), &mut changes)?;
        }
        Some(changes)
    }
}

/// For each of `slots`, the old span that it is a change of.
fn pair_up(old: &[Span], slots: &[Slot]) -> Vec<Option<usize>> {
    if old.iter().map(|span| &span.slot.range).eq(slots.iter().map(|slot| &slot.range)) {
        return (0..old.len()).map(Some).collect();
    }
    let tests: [fn(&Slot, &Slot) -> bool; 3] = [
        |a, b| a.range == b.range && a.label == b.label,
        |a, b| a.range == b.range,
        |a, b| a.label == b.label && overlap(&a.range, &b.range),
    ];
    let (mut pairs, mut free) = (vec![None; slots.len()], (0..old.len()).collect::<VecDeque<_>>());
    for test in tests {
        for (pair, slot) in pairs.iter_mut().zip(slots).filter(|(pair, _)| pair.is_none()) {
            *pair = free.iter().position(|&index| test(&old[index].slot, slot)).and_then(|at| free.remove(at));
        }
    }
    pairs
}
