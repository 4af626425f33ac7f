//! What a family of formats provides: the records it read, and a way to edit them.

use std::ops::Range;
use std::path::Path;

use super::{Declarations, Document, Mark, Record, SourceFile, Typing, problem};
use crate::finding::{Edit, Finding, Place, Severity};
use crate::utterance::{LabelDetail, Slot, Utterance};

/// How many records one thread reads at a time.
pub const PART_RECORDS: usize = 512;

pub type Companions<'a> = &'a dyn Fn(&Path) -> Option<SourceFile>;

/// Where some bytes of a text are after it was edited, or `None` if they are gone.
pub type Relocate<'a> = &'a dyn Fn(&Range<usize>) -> Option<Range<usize>>;

/// The result of a family that recognised a file.
pub type Recognised = Option<(Reading, Box<dyn Layout>)>;

/// A file's dialect and habits. The methods are those of [`Document`], which has checked their arguments.
pub trait Layout: Send + Sync {
    fn name(&self) -> &'static str;

    /// Leaves out what the format cannot hold. `ids_used` counts new ids across the calls of one insertion.
    fn insert(&self, document: &Document, source: &Record, new: &[&Utterance], ids_used: &mut u64) -> Vec<Edit>;

    fn set_slots(&self, document: &Document, record: &Record, slots: &[Slot]) -> Option<Vec<Edit>>;

    fn set_intent(&self, document: &Document, record: &Record, intent: &str) -> Option<Vec<Edit>>;

    fn remove(&self, document: &Document, record: &Record) -> Option<Vec<Edit>>;

    fn marks(&self, document: &Document, record: &Record) -> Vec<Mark>;

    fn typing(&self, document: &Document, offset: usize) -> Option<Typing>;

    fn declarations(&self, _document: &Document, _companion: Companions) -> Option<Declarations> {
        None
    }

    fn stored_offsets(&self, _document: &Document, _record: &Record) -> Option<Range<usize>> {
        None
    }

    fn move_spans(&self, _document: &Document, _record: &Record, _old: &Utterance, _to: Relocate) -> Option<Vec<Edit>> {
        None
    }

    fn unread(&self, _document: &Document) -> Vec<String> {
        Vec::new()
    }

    /// Where stretches of the record's text stand, in a format that keeps its text apart from its labels.
    fn places_of(&self, _document: &Document, _record: &Record, _stretches: &[Range<usize>]) -> Option<Vec<Place>> {
        None
    }
}

#[derive(Default)]
pub struct Reading {
    pub records: Vec<Record>,
    pub problems: Vec<Finding>,
}

impl Reading {
    pub fn keep(&mut self, record: Record, findings: Vec<Finding>) {
        self.records.push(record);
        self.report(self.records.len() - 1, findings);
    }

    /// Puts together the parts of a file that were read side by side.
    pub fn join(parts: Vec<Self>) -> Self {
        let records = Vec::with_capacity(parts.iter().map(|part| part.records.len()).sum());
        let mut whole = Self { records, problems: Vec::new() };
        for Self { mut records, problems } in parts {
            let moved = |it: Finding| Finding { record: it.record.map(|record| whole.records.len() + record), ..it };
            whole.problems.extend(problems.into_iter().map(moved));
            whole.records.append(&mut records);
        }
        whole
    }

    pub fn report(&mut self, record: usize, findings: Vec<Finding>) {
        for finding in findings {
            // Offsets in another unit still give the right spans.
            if finding.severity <= Severity::Warning && finding.code != problem::OFFSET_UNIT {
                self.records[record].can_augment = false;
            }
            self.problems.push(Finding { record: Some(record), ..finding });
        }
    }
}

/// Whether what was read back is what was meant to be written.
pub fn same_text_and_spans(a: &Utterance, b: &Utterance) -> bool {
    fn span(slot: &Slot) -> (&str, &Range<usize>) {
        (&slot.label, &slot.range)
    }
    a.text == b.text && a.slots.iter().map(span).eq(b.slots.iter().map(span))
}

/// A slot of a format that stores an entity type with an optional role and group.
pub fn slot_with_role(entity: &str, role: Option<&str>, group: Option<&str>, range: Range<usize>) -> Slot {
    let [role, group] = [role, group].map(|name| name.filter(|name| !name.is_empty()).map(str::to_owned));
    let label = role.as_ref().map_or_else(|| entity.to_owned(), |role| format!("{entity}:{role}"));
    let detail = (role.is_some() || group.is_some())
        .then(|| Box::new(LabelDetail { entity: role.is_some().then(|| entity.to_owned()), role, group }));
    Slot { label, range, synonym: None, detail }
}

/// The entity type, role and group that [`slot_with_role`] would make this slot from.
pub fn entity_role_group(slot: &Slot) -> (&str, Option<&str>, Option<&str>) {
    let Some(detail) = &slot.detail else { return (&slot.label, None, None) };
    let entity = detail.role.as_ref().and_then(|role| slot.label.strip_suffix(role.as_str())?.strip_suffix(':'));
    (entity.unwrap_or(&slot.label), entity.and(detail.role.as_deref()), detail.group.as_deref())
}
