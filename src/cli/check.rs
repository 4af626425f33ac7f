//! `slotsmith check`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::OnceLock;

use anyhow::ensure;
use itertools::Itertools;
use ropey::Rope;
use serde::Serialize;

use crate::check::{check, safe_edits};
use crate::dataset::Dataset;
use crate::display::{counted, plain};
use crate::files::{self, Destination};
use crate::finding::{Finding, Place, Severity};
use crate::format::Document;
use crate::positions::{Unit, position};

#[derive(clap::Args)]
pub struct Args {
    /// Data files or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Apply the fixes that cannot change meaning
    #[arg(long)]
    fix: bool,
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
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

/// Finds lines and columns, indexing only the files that have findings.
struct Locator<'a> {
    documents: &'a [Document],
    ropes: Vec<Vec<OnceLock<Rope>>>,
}

impl<'a> Locator<'a> {
    fn new(documents: &'a [Document]) -> Self {
        Self {
            documents,
            ropes: documents.iter().map(|document| vec![OnceLock::new(); document.files.len()]).collect(),
        }
    }

    fn locate(&self, document: usize, place: &Place) -> (&'a Path, usize, usize) {
        let file = &self.documents[document].files[place.file];
        let rope = self.ropes[document][place.file].get_or_init(|| Rope::from_str(&file.text));
        let (line, column) = position(rope, place.range.start, Unit::Characters);
        (&file.path, line + 1, column + 1)
    }

    fn name(&self, document: usize, place: &Place) -> String {
        let (path, line, column) = self.locate(document, place);
        format!("{}:{line}:{column}", plain(&path.to_string_lossy()))
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.fix {
        fix(&args.paths)?;
    }
    let documents = files::open_all(&args.paths)?;
    ensure!(
        !documents.is_empty(),
        "no training data is in {}",
        args.paths.iter().map(|path| path.display()).join(", ")
    );
    let findings = check(Dataset { documents: &documents.iter().collect_vec() });
    let (locator, mut out) = (Locator::new(&documents), super::stdout());
    for (document, findings) in findings.iter().enumerate() {
        for finding in findings {
            match args.format {
                Format::Text => write_text(&mut out, &locator, document, finding)?,
                Format::Json => write_json(&mut out, &locator, document, finding)?,
            }
        }
    }
    out.flush()?;
    let count = |severity| findings.iter().flatten().filter(|finding| finding.severity == severity).count();
    let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
    let utterances = counted(documents.iter().map(|document| document.records.len()).sum(), "utterance");
    eprintln!("{} and {} in {utterances}", counted(errors, "error"), counted(warnings, "warning"));
    Ok(ExitCode::from(u8::from(errors + warnings > 0)))
}

fn fix(paths: &[PathBuf]) -> anyhow::Result<()> {
    for document in files::open_all(paths)? {
        let edits = safe_edits(&document.problems);
        if !edits.is_empty() {
            files::save(&document, &edits, &Destination::InPlace)?;
            eprintln!("{}: made {}", plain(&document.files[0].path.to_string_lossy()), counted(edits.len(), "edit"));
        }
    }
    Ok(())
}

fn write_text(out: &mut impl Write, locator: &Locator, document: usize, finding: &Finding) -> std::io::Result<()> {
    let severity = format!("{:?}", finding.severity).to_lowercase();
    writeln!(out, "{}: {severity}[{}]: {}", locator.name(document, &finding.place), finding.code, finding.message)?;
    for evidence in &finding.evidence {
        writeln!(
            out,
            "  {}: {}",
            locator.name(evidence.document.unwrap_or(document), &evidence.place),
            evidence.message
        )?;
    }
    finding.fixes.iter().try_for_each(|fix| writeln!(out, "  fix: {}", fix.title))
}

fn write_json(out: &mut impl Write, locator: &Locator, document: usize, finding: &Finding) -> std::io::Result<()> {
    let (path, line, column) = locator.locate(document, &finding.place);
    let Finding { code, severity, score, ref message, .. } = *finding;
    let utterance = finding.record.map(|record| record + 1);
    super::write_json_line(
        out,
        &Line { path: &path.to_string_lossy(), line, column, code, severity, message, utterance, score },
    )
}
