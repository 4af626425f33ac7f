//! Rasa's YAML: the examples of the `intent` items under `nlu:`.

mod example;
pub(super) mod lists;
mod recover;
mod tree;
mod typing;

use std::ops::Range;

use rayon::prelude::*;
use saphyr_parser::ScalarStyle;

use self::example::{Example, Site};
use self::tree::{Fault, Node};
use super::layout::{Layout, PART_RECORDS, Reading, Recognised};
use super::markup::{self, Marked};
use super::{Document, Mark, ReadError, Record, SourceFile, Split, Typing, edit, error, marks, problem, spans, text};
use crate::finding::{Edit, Finding};
use crate::utterance::{Slot, Utterance};

const ITEM_KINDS: [&str; 4] = ["intent", "synonym", "regex", "lookup"];

#[derive(Default)]
struct RasaYaml {
    /// For each record, how it is stored and what goes when it is removed.
    sites: Vec<(Site, Option<Range<usize>>)>,
    /// The first record of each intent, and where its name stands.
    intents: Vec<(usize, Range<usize>)>,
    /// The kinds of item in the file that hold no utterances.
    other_kinds: Vec<&'static str>,
}

pub fn read(file: &SourceFile) -> Result<Recognised, ReadError> {
    let (text, body) = (&*file.text, file.body());
    let is_key = |at: usize| {
        let before = text[body.start..at].trim_end_matches([' ', '"', '\'']);
        (before.is_empty() || before.ends_with(['\n', '\r']))
            && text[at + 3..].trim_start_matches(['"', '\'', ' ']).starts_with(':')
    };
    if !memchr::memmem::find_iter(text.as_bytes(), "nlu").any(is_key) {
        return Ok(None);
    }
    error::check_line_lengths(file)?;

    let mut reading = Reading::default();
    let items: Vec<Node> = match tree::parse(&text[body.clone()], body.start) {
        Ok(documents) => {
            documents.into_iter().filter_map(|root| root.into_member("nlu")).flat_map(Node::into_items).collect()
        }
        Err(Fault::TooDeep { offset }) => return Err(ReadError::TooDeep { line: file.line_number(offset) }),
        Err(Fault::Syntax { offset, cause }) => {
            let items = recover::items(text, body, &mut reading.problems);
            if reading.problems.is_empty() {
                reading.problems.push(recover::broken(offset..text::line_end(text, offset), &cause));
            }
            items
        }
    };
    let is_known = |item: &Node| ITEM_KINDS.iter().any(|kind| item.named(kind).next().is_some());
    if !items.iter().any(is_known) {
        return Ok(None);
    }

    let (mut layout, split) = (RasaYaml::default(), Split::of_path(&file.path));
    let is_present = |kind: &&str| items.iter().any(|item| item.named(kind).next().is_some());
    layout.other_kinds = ITEM_KINDS[1..].iter().copied().filter(is_present).collect();
    for item in &items {
        if is_known(item) {
            layout.read_intent(text, item, split, &mut reading);
        } else {
            let place = item.range.start..text::line_end(&text[..item.range.end], item.range.start);
            let message = "Rasa skips this item; expected `intent`, `synonym`, `regex` or `lookup`";
            reading.problems.push(problem::warning(problem::SKIPPED_EXAMPLE, place, message));
        }
    }
    Ok(Some((reading, Box::new(layout))))
}

impl RasaYaml {
    fn read_intent(&mut self, text: &str, item: &Node, split: Split, reading: &mut Reading) {
        let (Some([key, name]), Some(examples)) = (item.named("intent").next(), item.named("examples").next()) else {
            return;
        };
        let Some(intent) = name.text().filter(|name| !matches!(*name, "" | "~")) else {
            let message = "Rasa skips an intent that has no name";
            return reading.problems.push(problem::warning(problem::SKIPPED_EXAMPLE, key.range.clone(), message));
        };
        for [key, _] in item.named("intent").skip(1).chain(item.named("examples").skip(1)) {
            let message = "this key stands twice in one item, so what it holds is left out; is a `- intent:` missing?";
            reading.problems.push(problem::error(problem::BROKEN_RECORD, key.range.clone(), message));
        }
        let examples = example::examples(text, examples, &mut reading.problems);
        // An intent with no examples left would be an error to Rasa.
        let whole_item = (examples.len() == 1).then(|| example::dashed_lines(text, item.members()[0][0].range.start));
        let spelt = text[name.range.clone()].find(intent).map(|at| name.range.start + at);
        self.intents.push((self.sites.len(), spelt.map_or(0..0, |at| at..at + intent.len())));
        let read: Vec<_> = examples.par_iter().with_min_len(PART_RECORDS).map(|it| record(it, intent, split)).collect();
        for (example, (record, findings)) in examples.into_iter().zip(read) {
            reading.keep(record, findings);
            let removed = whole_item.clone().unwrap_or(example.site.lead.as_ref().map(|_| example.site.extent.clone()));
            self.sites.push((example.site, removed));
        }
    }

    fn site(&self, record: &Record) -> &(Site, Option<Range<usize>>) {
        &self.sites[self.index_of(record)]
    }

    fn index_of(&self, record: &Record) -> usize {
        self.sites.partition_point(|(site, _)| site.extent.start < record.range().start)
    }
}

fn record(Example { markup, site }: &Example, intent: &str, split: Split) -> (Record, Vec<Finding>) {
    let mut marked = Marked::parse(markup);
    let mut findings = marked.flaws(markup);
    findings.append(&mut marked.findings);
    let in_file = |range: &Range<usize>| site.verbatim_at.map_or(site.scalar.clone(), |at| text::shifted(range, at));
    for finding in &mut findings {
        finding.place.range = in_file(&finding.place.range);
        finding.fixes.retain(|_| site.verbatim_at.is_some());
        for edit in finding.fixes.iter_mut().flat_map(|fix| &mut fix.edits) {
            edit.place.range = in_file(&edit.place.range);
        }
    }
    let record = Record {
        slot_places: (0..marked.marks.len()).map(|slot| in_file(&marked.place(slot)).into()).collect(),
        utterance: Utterance { intent: Some(intent.to_owned()), ..marked.utterance },
        split,
        extent: vec![site.extent.clone().into()],
        text_place: site.scalar.clone().into(),
        can_augment: site.lead.is_some(),
        is_generated: false,
    };
    (record, findings)
}

/// The scalar for `new`, in the site's style and with the annotations that the site has for the same slots.
fn write(text: &str, site: &Site, new: &Utterance) -> Option<String> {
    let model = &text[site.scalar.clone()];
    let old_markup = site.verbatim_at.map_or("", |at| &text[at..site.scalar.end - (at - site.scalar.start)]);
    let old = Marked::parse(old_markup);
    let annotate = |slots: &[Slot]| old.annotation_like(old_markup, slots);
    let markup = markup::example(new, annotate).filter(|_| old.findings.is_empty())?;
    // Rasa expands `${…}` in a plain scalar, and YAML takes some single words for numbers or truth values.
    let can_be_plain = markup.starts_with(char::is_alphanumeric)
        && markup.contains([' ', '['])
        && !markup.ends_with(':')
        && ![": ", " #", "${"].iter().any(|mark| markup.contains(mark));
    Some(match site.style {
        ScalarStyle::Literal | ScalarStyle::Folded => markup,
        ScalarStyle::Plain if can_be_plain => markup,
        _ if model.starts_with('"') => serde_json::Value::from(markup).to_string(),
        _ => format!("'{}'", markup.replace('\'', "''")),
    })
}

impl Layout for RasaYaml {
    fn name(&self) -> &'static str {
        "Rasa YAML"
    }

    fn insert(&self, document: &Document, source: &Record, new: &[&Utterance], _: &mut u64) -> Vec<Edit> {
        let (text, (site, _)) = (document.text(), self.site(source));
        let Some([dash, key]) = site.lead.clone() else { return Vec::new() };
        let lead = [text::newline_near(text, site.extent.end), &text[dash], &text[key]].concat();
        let scalars = new.iter().filter(|new| !spans::has_flaws(new)).filter_map(|new| write(text, site, new));
        let examples: String = scalars.map(|scalar| format!("{lead}{scalar}")).collect();
        Vec::from_iter((!examples.is_empty()).then(|| edit::insert(site.extent.end, examples)))
    }

    fn set_slots(&self, document: &Document, record: &Record, slots: &[Slot]) -> Option<Vec<Edit>> {
        let (text, (site, _)) = (document.text(), self.site(record));
        let new = Utterance { slots: slots.to_vec(), ..record.utterance.clone() };
        let scalar = write(text, site, &new).filter(|_| site.verbatim_at.is_some() && site.lead.is_some())?;
        Some(Vec::from_iter(edit::narrowed(text, site.scalar.clone(), &scalar)))
    }

    fn set_intent(&self, _: &Document, _: &Record, _: &str) -> Option<Vec<Edit>> {
        None
    }

    fn marks(&self, document: &Document, record: &Record) -> Vec<Mark> {
        let (text, index) = (document.text(), self.index_of(record));
        let (_, intent) = &self.intents[self.intents.partition_point(|&(first, _)| first <= index) - 1];
        let mut marks = marks::of_intent(record.utterance.intent.as_deref(), (0, text), [intent.clone()]);
        // Quotes and escapes around the slots do not hide them.
        let scalar = &self.sites[index].0.scalar;
        let marked = Marked::parse(&text[scalar.clone()]);
        let labels = |utterance: &Utterance| utterance.slots.iter().map(|slot| slot.label.clone()).collect::<Vec<_>>();
        if labels(&marked.utterance) == labels(&record.utterance) {
            let parts = marked.parts(&text[scalar.clone()]).into_iter();
            marks.extend(parts.map(|(part, range)| Mark::new(part, text::shifted(&range, scalar.start))));
        }
        marks
    }

    fn typing(&self, document: &Document, offset: usize) -> Option<Typing> {
        typing::typing(document.text(), offset)
    }

    fn unread(&self, _: &Document) -> Vec<String> {
        self.other_kinds.iter().map(|kind| format!("{kind} items")).collect()
    }

    fn remove(&self, document: &Document, record: &Record) -> Option<Vec<Edit>> {
        Some(vec![edit::replace(text::whole_lines(document.text(), self.site(record).1.as_ref()?), "")])
    }
}
