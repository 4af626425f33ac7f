//! Moves a record's spans after its text was edited.

use super::Offsets;
use super::located::Span;
use super::unit::Ruler;
use super::write::SpanWriter;
use crate::format::json::changes::Changes;
use crate::format::json::draft::Draft;
use crate::format::json::tree::Node;
use crate::format::layout::Relocate;
use crate::utterance::Slot;

impl Offsets {
    /// The stored offsets are those of the draft's source, and the record's text is that of its new utterance.
    pub(super) fn move_stored_spans<'s>(&self, record: Node, draft: &Draft<'s>, to: Relocate) -> Option<Changes<'s>> {
        let (old, new, style) = (&draft.source.text, draft.new, draft.style);
        let located = self.fields.locate(record, old);
        let ruler = Ruler::new(&new.text, self.unit_for(&located, new)?);
        let (writer, mut changes) = SpanWriter::for_new_text(record, new, &ruler, style)?;
        for Span { entry, slot } in &located.spans {
            let Some(range) = to(&slot.range) else {
                changes.remove(entry.node);
                continue;
            };
            changes.include(writer.changes(entry, Some(&old[slot.range.clone()]), &Slot { range, ..slot.clone() })?);
        }
        Some(changes)
    }
}
