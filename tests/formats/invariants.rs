//! What holds for any document, however broken. The fuzzer checks this too.

use std::path::Path;

use slotsmith::finding::{Edit, Place};
use slotsmith::format::export::{Target, export};
use slotsmith::format::{Document, ReadError, Scheme, SourceFile, apply, to_markup};
use slotsmith::utterance::Slot;

/// Enough to reach every kind of edit, and few enough to stay quick.
const RECORDS_EDITED: usize = 3;
const CURSORS: usize = 40;

/// Reads the document again after the edits. `companion` serves the files that are not edited.
pub fn reread(
    document: &Document,
    edits: &[Edit],
    companion: &dyn Fn(&Path) -> Option<SourceFile>,
) -> Result<Document, ReadError> {
    let file = |index: usize| {
        SourceFile::new(document.files[index].path.clone(), apply(&document.files[index].text, edits, index))
    };
    let index_of = |path: &Path| document.files.iter().position(|file| file.path == path);
    Document::read(file(0), &|path| index_of(path).map(file).or_else(|| companion(path)))
}

pub fn check(document: &Document) {
    let check_place =
        |place: &Place| assert!(document.files[place.file].text.get(place.range.clone()).is_some(), "{place:?}");
    let check_edits = |edits: &[Edit]| edits.iter().for_each(|edit| check_place(&edit.place));
    for finding in &document.problems {
        check_place(&finding.place);
        assert!(!finding.message.contains(char::is_control), "{finding:?}");
        assert!(finding.record.is_none_or(|record| record < document.records.len()));
        finding.fixes.iter().for_each(|fix| check_edits(&fix.edits));
    }
    assert!(document.records.is_sorted_by_key(|record| record.extent[0].range.start));
    for record in &document.records {
        let utterance = &record.utterance;
        assert_eq!(record.extent.len(), document.files.len());
        assert_eq!(record.slot_places.len(), utterance.slots.len());
        record.extent.iter().chain(&record.slot_places).chain([&record.text_place]).for_each(check_place);
        assert!(utterance.slots.is_sorted_by_key(|slot| slot.range.start));
        let mut ranges =
            utterance.slots.iter().map(|slot| slot.range.clone()).chain(utterance.token_ranges().into_owned());
        assert!(ranges.all(|range| utterance.text.get(range).is_some()));
        assert!(to_markup(utterance).len() >= utterance.text.len());
    }
    for (index, record) in document.records.iter().enumerate().take(RECORDS_EDITED) {
        let offset = record.text_place.range.end.min(record.extent[0].range.end);
        assert!(document.record_at(record.extent[0].range.start).is_some());
        assert!(document.slot_at(index, offset).is_none_or(|slot| slot < record.utterance.slots.len()));
        document.marks(index).iter().for_each(|mark| check_place(&mark.place));
        let words = document.words_in(index, &record.range());
        assert!(words.is_none_or(|words| record.utterance.text.get(words).is_some()));
        let insertion = document.insert(&[(index, vec![record.utterance.clone()])]);
        assert_eq!(document.can_hold(index, &record.utterance), !insertion.is_empty());
        assert!(insertion.iter().all(|edit| edit.place.range.is_empty()), "an insertion replaces nothing");
        let whole_text = [Slot::new("other", 0..record.utterance.text.len())];
        let edits = [
            Some(insertion),
            document.relabel(index, 0, &whole_text[0]),
            document.set_slots(index, &whole_text),
            document.set_slots(index, &[]),
            document.set_intent(index, "other"),
            document.remove(index),
        ];
        edits.iter().flatten().for_each(|edits| check_edits(edits));
    }
    let text = &document.files[0].text;
    for offset in (0..=text.len()).step_by(1 + text.len() / CURSORS).map(|at| text.floor_char_boundary(at)) {
        document.typing(offset).into_iter().for_each(|typing| check_place(&typing.range.into()));
    }
    for target in [Target::Conll, Target::Spacy, Target::RasaYaml, Target::RasaJson, Target::Seq] {
        assert!(!export(document, target, Scheme::Io).texts.is_empty());
    }
}
