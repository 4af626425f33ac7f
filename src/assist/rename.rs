//! Renames a label or intent throughout a dataset, or not at all.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use super::names::{role_after, uses_in};
use crate::dataset::Dataset;
use crate::display::quoted;
use crate::finding::{Edit, Place};
use crate::format::{
    Declarations, Document, INTENT_JOINER, Mark, Name, NameKind, Part, SourceFile, apply, intent_names,
};
use crate::utterance::Utterance;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("a name cannot be empty, have white space at an end, or hold a control character")]
    Untidy,
    #[error("{} already declares {}, so remove one of the two there first", shown(.0), quoted(.1))]
    Declared(PathBuf, String),
    #[error("{} cannot hold the name {} everywhere, so nothing was renamed", shown(.0), quoted(.1))]
    Unfit(PathBuf, String),
}

fn shown(path: &Path) -> String {
    quoted(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// Each file's text and its edits, which all have file number 0.
type Changed = BTreeMap<PathBuf, (String, Vec<Edit>)>;

struct Renaming<'a> {
    old: &'a Name,
    new: &'a str,
}

/// The edits of each file, with file number 0. A label's roles go with it: renaming `city` also changes `city:from`.
pub fn rename(
    dataset: Dataset,
    old: &Name,
    new: &str,
    companion: &dyn Fn(&Path) -> Option<SourceFile>,
) -> Result<Vec<(PathBuf, Vec<Edit>)>, Refusal> {
    if new.is_empty() || new != new.trim() || new.contains(char::is_control) {
        return Err(Refusal::Untidy);
    }
    let (renaming, mut changed) = (Renaming { old, new }, Changed::new());
    let mut add = |file: &SourceFile, range: Range<usize>, text: String| {
        if file.text[range.clone()] != text {
            let (_, edits) = changed.entry(file.path.clone()).or_insert_with(|| (file.text.clone(), Vec::new()));
            edits.push(Edit { place: range.into(), text });
        }
    };
    for document in dataset.documents {
        let records = (0..document.records.len()).into_par_iter();
        let edits: Vec<_> = records.flat_map_iter(|record| renaming.in_record(document, record)).collect();
        edits.into_iter().for_each(|(Place { file, range }, text)| add(&document.files[file], range, text));

        let Some(Declarations { file, names }) = document.declarations(companion) else { continue };
        let file = file.as_ref().unwrap_or(&document.files[0]);
        let declares = |text: &str| names.iter().any(|(name, _)| name.kind == old.kind && name.text == text);
        if old.text != new && declares(&old.text) && declares(new) {
            return Err(Refusal::Declared(file.path.clone(), new.into()));
        }
        for (name, range) in names.iter().filter(|(name, _)| name.kind == old.kind) {
            renaming.of(&name.text).into_iter().for_each(|text| add(file, range.clone(), text));
        }
    }
    for (_, edits) in changed.values_mut() {
        edits.sort_by_key(|edit| edit.place.range.start);
        edits.dedup();
    }
    if let Some(unfit) = dataset.documents.iter().find(|document| !renaming.reads_back(document, &changed, companion)) {
        return Err(Refusal::Unfit(unfit.files[0].path.clone(), new.into()));
    }
    Ok(changed.into_iter().map(|(path, (_, edits))| (path, edits)).collect())
}

impl Renaming<'_> {
    /// What a name of the same kind becomes, if it changes.
    fn of(&self, name: &str) -> Option<String> {
        match self.old.kind {
            NameKind::Label => role_after(name, &self.old.text).map(|role| format!("{}{role}", self.new)),
            NameKind::Intent => (name == self.old.text).then(|| self.new.into()),
        }
    }

    fn in_record(&self, document: &Document, record: usize) -> Vec<(Place, String)> {
        let utterance = &document.records[record].utterance;
        let uses = uses_in(utterance, self.old);
        let marks = if uses.is_empty() { Vec::new() } else { document.marks(record) };
        let spelling = |mark: &Mark| match (self.old.kind, mark.part) {
            (NameKind::Intent, Part::Intent(index)) if uses.contains(&index) => Some(self.new.to_owned()),
            (NameKind::Label, Part::Label(slot) | Part::Role(slot)) => {
                let label = self.of(&utterance.slots[slot].label)?;
                let has_role = marks.iter().any(|mark| mark.part == Part::Role(slot));
                Some(match label.rsplit_once(':').filter(|_| has_role) {
                    Some((entity, role)) => if mark.part == Part::Role(slot) { role } else { entity }.to_owned(),
                    None => label,
                })
            }
            _ => None,
        };
        marks.iter().filter_map(|mark| Some((mark.place.clone(), spelling(mark)?))).collect()
    }

    /// Whether the edited files hold the same data under the new name. This is what knows each format's limits.
    fn reads_back(
        &self,
        document: &Document,
        changed: &Changed,
        companion: &dyn Fn(&Path) -> Option<SourceFile>,
    ) -> bool {
        if document.records.iter().all(|record| uses_in(&record.utterance, self.old).is_empty())
            && !changed.contains_key(&document.files[0].path)
        {
            return true;
        }
        let after = |path: &Path| match changed.get(path) {
            Some((text, edits)) => Some(SourceFile::new(path, apply(text, edits, 0))),
            None => document.files.iter().find(|file| file.path == path).cloned().or_else(|| companion(path)),
        };
        let Some(Ok(read)) = after(&document.files[0].path).map(|file| Document::read(file, &after)) else {
            return false;
        };
        read.problems.len() <= document.problems.len()
            && read.records.len() == document.records.len()
            && document.records.iter().zip(&read.records).all(|(old, new)| self.turns(&old.utterance, &new.utterance))
    }

    fn turns(&self, old: &Utterance, new: &Utterance) -> bool {
        let expected = self.applied_to(old);
        let slots = |it: &Utterance| it.slots.iter().map(|slot| (slot.label.clone(), slot.range.clone())).collect_vec();
        (&expected.text, &expected.intent, slots(&expected)) == (&new.text, &new.intent, slots(new))
    }

    fn applied_to(&self, old: &Utterance) -> Utterance {
        let renamed = |kind, name: &str| self.of(name).filter(|_| kind == self.old.kind).unwrap_or_else(|| name.into());
        let intent =
            |intent: &String| intent_names(intent).map(|name| renamed(NameKind::Intent, name)).join(INTENT_JOINER);
        let mut new = Utterance { intent: old.intent.as_ref().map(intent), ..old.clone() };
        new.slots.iter_mut().for_each(|slot| slot.label = renamed(NameKind::Label, &slot.label));
        new
    }
}

/// What a rename makes of a document's generated utterances, each list with the record that it follows.
pub fn generated_after(document: &Document, old: &Name, new: &str) -> Vec<(usize, Vec<Utterance>)> {
    let (renaming, mut source, mut changed) = (Renaming { old, new }, 0, BTreeMap::<usize, Vec<Utterance>>::new());
    for (index, record) in document.records.iter().enumerate() {
        if !record.is_generated {
            source = index;
        } else if !uses_in(&record.utterance, old).is_empty() {
            changed.entry(source).or_default().push(renaming.applied_to(&record.utterance));
        }
    }
    changed.into_iter().collect()
}
