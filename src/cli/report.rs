//! Findings for people, for programs, and for GitHub.

use std::io::{self, IsTerminal, Write};
use std::ops::Range;
use std::sync::OnceLock;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use itertools::Itertools;
use rayon::prelude::*;
use ropey::Rope;
use serde::Serialize;

use crate::check::catalogue::title;
use crate::display::{plain, short};
use crate::finding::{Finding, Place, Severity};
use crate::format::{Document, to_markup};
use crate::positions::{Unit, position};

/// How many bytes of a line are shown on each side of a finding, and of the finding itself.
const MARGIN: usize = 400;
/// Of a finding on more lines than this, only the first is shown.
const MARKED_LINES: usize = 4;
/// How many findings are rendered side by side before they are written.
const BATCH: usize = 4096;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Github,
}

#[derive(Serialize)]
struct Line<'a> {
    path: &'a str,
    line: usize,
    column: usize,
    code: &'static str,
    severity: Severity,
    message: &'a str,
    utterance: Option<usize>,
    score: f32,
}

pub struct Report<'a> {
    documents: &'a [Document],
    format: Format,
    renderer: Renderer,
    /// Only made for the files that have findings.
    ropes: Vec<Vec<OnceLock<Rope>>>,
}

impl<'a> Report<'a> {
    pub fn new(documents: &'a [Document], format: Format) -> Self {
        let has_colour =
            io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
        let ropes = documents.iter().map(|document| vec![OnceLock::new(); document.files.len()]).collect();
        Self { documents, format, renderer, ropes }
    }

    pub fn write(&self, out: &mut impl Write, findings: &[Vec<Finding>]) -> io::Result<()> {
        let render = match self.format {
            Format::Text => Self::text,
            Format::Json => Self::json,
            Format::Github => Self::github,
        };
        for (document, findings) in findings.iter().enumerate() {
            for batch in findings.chunks(BATCH) {
                let rendered: Vec<String> = batch.par_iter().map(|finding| render(self, document, finding)).collect();
                rendered.iter().try_for_each(|text| writeln!(out, "{text}"))?;
            }
        }
        Ok(())
    }

    fn path(&self, document: usize, place: &Place) -> String {
        self.documents[document].files[place.file].path.to_string_lossy().into_owned()
    }

    /// The line and column, from 1, of a place's start and end.
    fn positions(&self, document: usize, place: &Place) -> [(usize, usize); 2] {
        let text = &self.documents[document].files[place.file].text;
        let rope = self.ropes[document][place.file].get_or_init(|| Rope::from_str(text));
        [place.range.start, place.range.end]
            .map(|byte| position(rope, byte, Unit::Characters))
            .map(|(line, column)| (line + 1, column + 1))
    }

    fn name(&self, document: usize, place: &Place) -> String {
        let [(line, column), _] = self.positions(document, place);
        format!("{}:{line}:{column}", plain(&self.path(document, place)))
    }

    fn json(&self, document: usize, finding: &Finding) -> String {
        let [(line, column), _] = self.positions(document, &finding.place);
        let Finding { code, severity, score, ref message, .. } = *finding;
        let (path, utterance) = (&self.path(document, &finding.place), finding.record.map(|record| record + 1));
        serde_json::to_string(&Line { path, line, column, code, severity, message, utterance, score })
            .expect("it has no map keys")
    }

    /// A workflow command, which GitHub Actions turns into an annotation.
    fn github(&self, document: usize, finding: &Finding) -> String {
        let data = |text: &str| plain(text).replace('%', "%25");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let command = match finding.severity {
            Severity::Error | Severity::Warning => finding.severity.name(),
            Severity::Info | Severity::Hint => "notice",
        };
        let [(line, column), (end_line, end_column)] = self.positions(document, &finding.place);
        // GitHub only takes columns within one line.
        let columns = if line == end_line { format!(",col={column},endColumn={end_column}") } else { String::new() };
        let path = self.path(document, &finding.place);
        let (file, title) =
            (property(path.trim_start_matches("./")), property(&format!("{}: {}", finding.code, title(finding.code))));
        let notes = self.notes(document, finding).into_iter().map(|(kind, note)| format!("{kind}: {note}"));
        let message = std::iter::once(finding.message.clone()).chain(notes).map(|line| data(&line)).join("%0A");
        format!("::{command} file={file},line={line},endLine={end_line}{columns},title={title}::{message}")
    }

    fn text(&self, document: usize, finding: &Finding) -> String {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info => Level::INFO,
            Severity::Hint => Level::HELP.with_name("hint"),
        };
        let text = &self.documents[document].files[finding.place.file].text;
        let (shown, [(line, _), _]) = (excerpt(text, &finding.place.range), self.positions(document, &finding.place));
        let marked = finding.place.range.start - shown.start..finding.place.range.end.min(shown.end) - shown.start;
        let snippet = Snippet::source(&text[shown.clone()]).line_start(line).fold(false);
        let snippet = snippet.annotation(AnnotationKind::Primary.span(marked).label(&finding.message));
        let heading = level.primary_title(title(finding.code)).id(finding.code);
        // The renderer counts columns from the start of what it is shown.
        let group = match shown.start == 0 || text[..shown.start].ends_with(['\n', '\r']) {
            true => heading.element(snippet.path(plain(&self.path(document, &finding.place)))),
            false => heading.element(Origin::path(self.name(document, &finding.place))).element(snippet),
        };
        let notes =
            self.notes(document, finding).into_iter().map(|(kind, note)| Level::NOTE.with_name(kind).message(note));
        self.renderer.render(&[group.elements(notes)]) + "\n"
    }

    fn notes(&self, document: usize, finding: &Finding) -> Vec<(&'static str, String)> {
        let utterance = finding.record.map(|record| &self.documents[document].records[record].utterance);
        let utterance =
            utterance.filter(|it| it.text.len() <= MARGIN).map(|it| ("utterance", short(&to_markup(it), MARGIN)));
        let evidence = finding.evidence.iter().chunk_by(|evidence| &evidence.message);
        let evidence = evidence.into_iter().map(|(message, places)| {
            let places = places.map(|it| self.name(it.document.unwrap_or(document), &it.place)).join(", ");
            ("see", format!("{places}: {message}"))
        });
        let fixes = finding.fixes.iter().map(|fix| (if fix.safe { "--fix" } else { "fix" }, fix.title.clone()));
        utterance.into_iter().chain(evidence).chain(fixes).collect()
    }
}

/// The first few lines of `range`, cut down to its surroundings.
fn excerpt(text: &str, range: &Range<usize>) -> Range<usize> {
    let earliest = text.ceil_char_boundary(range.start.saturating_sub(MARGIN));
    let start = text[earliest..range.start].rfind(['\n', '\r']).map_or(earliest, |at| earliest + at + 1);
    let latest = text.floor_char_boundary(range.start + MARGIN);
    let marked = &text[range.start..range.end.min(latest)];
    let is_short = marked.matches('\n').count() < MARKED_LINES;
    let last_line = range.start + if is_short { marked.trim_end().rfind('\n').map_or(0, |at| at + 1) } else { 0 };
    start..text[last_line..latest].find(['\n', '\r']).map_or(latest, |at| last_line + at)
}
