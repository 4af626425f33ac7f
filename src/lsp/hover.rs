//! The hover: an utterance's frame and template, and the frame's other templates by diversity.

use itertools::Itertools;
use tower_lsp::lsp_types::{Hover, HoverContents, Location, MarkupContent, MarkupKind, Position};

use super::features::Features;
use super::scope::Scope;
use crate::alternatives::{Alternative, alternatives, values};
use crate::dataset::{Dataset, RecordId};
use crate::display::{code, counted, short};
use crate::template::{Frame, Template};

const TEMPLATES_SHOWN: usize = 10;
const VALUES_SHOWN: usize = 12;

struct Page<'a> {
    scope: &'a Scope,
    dataset: Dataset<'a>,
    id: RecordId,
    features: Features,
}

pub fn hover(scope: &Scope, at: Position, features: Features) -> Option<Hover> {
    let (document, offset) = (&scope.own().document, scope.own().offset(at, features.unit));
    let record = document.record_at(offset)?;
    let sections = scope.with_dataset(|dataset| {
        let page = Page { scope, dataset, id: RecordId { document: 0, record }, features };
        [
            Some(page.heading()),
            document.records[record]
                .is_generated
                .then(|| format!("{} by slotsmith. Edit it, and it counts as yours.", page.bold("Generated"))),
            Some(page.alternatives()),
            document.slot_at(record, offset).map(|slot| page.values(slot)),
        ]
    });
    let kind = if features.markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let value = sections.into_iter().flatten().join("\n\n");
    Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: None })
}

impl Page<'_> {
    fn heading(&self) -> String {
        let utterance = &self.dataset.record(self.id).utterance;
        let Frame { intent, labels } = Frame::of(utterance);
        let labels = labels.into_iter().dedup_with_count().map(|(count, label)| self.counted(label, count)).join(", ");
        let labels = if labels.is_empty() { "no slots".into() } else { labels };
        let frame = intent.map_or(labels.clone(), |intent| format!("{} with {labels}", self.text(intent)));
        format!(
            "{} {frame}\n\n{} {}",
            self.bold("Frame"),
            self.bold("Template"),
            self.text(&Template::of(utterance).to_string())
        )
    }

    fn alternatives(&self) -> String {
        let all = alternatives(self.dataset, self.id);
        if all.is_empty() {
            return "This frame has no other wording yet.".into();
        }
        let row = |(alternative, rank): (&Alternative, usize)| {
            let Alternative { template, diversity, record, occurrences } = alternative;
            let location = self.scope.members[record.document]
                .location(&self.dataset.record(*record).text_place, self.features.unit);
            let (score, template) =
                (self.bold(&format!("{diversity:.2}")), self.counted(&template.to_string(), *occurrences));
            format!("{rank}. {score} {template} {}", self.link(&location, record.document))
        };
        let rows = all.iter().take(TEMPLATES_SHOWN).zip(1..).map(row).join("\n");
        let which = if all.len() > TEMPLATES_SHOWN {
            format!("the {TEMPLATES_SHOWN} most different")
        } else {
            "most different first".into()
        };
        format!("{}, {which}:\n\n{rows}", self.bold(&counted(all.len(), "other wording")))
    }

    fn values(&self, slot: usize) -> String {
        let label = &self.dataset.record(self.id).utterance.slots[slot].label;
        let all = values(self.dataset, self.id, label);
        let shown = all.iter().take(VALUES_SHOWN).map(|&(value, count)| self.counted(value, count)).join(", ");
        let more = if all.len() > VALUES_SHOWN { ", …" } else { "" };
        format!("{} of {}: {shown}{more}", self.bold(&counted(all.len(), "value")), self.text(label))
    }

    fn link(&self, location: &Location, document: usize) -> String {
        let line = location.range.start.line + 1;
        let file = self.dataset.documents[document].files[0].path.file_name().unwrap_or_default().to_string_lossy();
        let name = if document == 0 { format!("line {line}") } else { self.text(&format!("{file}:{line}")) };
        let target = location.uri.as_str().replace('(', "%28").replace(')', "%29").replace('\\', "%5C");
        if self.features.markdown { format!("[{name}]({target}#L{line})") } else { format!("({name})") }
    }

    fn counted(&self, text: &str, count: usize) -> String {
        if count == 1 { self.text(text) } else { format!("{} ×{count}", self.text(text)) }
    }

    fn text(&self, text: &str) -> String {
        if self.features.markdown { code(text) } else { short(text, 300) }
    }

    fn bold(&self, text: &str) -> String {
        if self.features.markdown { format!("**{text}**") } else { text.into() }
    }
}
