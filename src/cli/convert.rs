//! `slotsmith convert`: the same utterances in another format.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::files;
use crate::finding::{Finding, Severity};
use crate::format::export::{self, Losses, Target};
use crate::format::{Document, Scheme, problem};

/// How many places are named for each kind of report.
const PLACES_SHOWN: usize = 5;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file to convert
    file: PathBuf,
    /// The format to write
    #[arg(long, value_name = "FORMAT")]
    to: Target,
    /// The tag scheme for conll, hf and seq [default: iob2]
    #[arg(long)]
    scheme: Option<Scheme>,
    /// The file to write or, for seq, the folder [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(args.scheme.is_none() || args.to.has_tags(), "--scheme is for conll, hf and seq; this format has no tags");
    ensure!(args.output.is_some() || args.to != Target::Seq, "seq is three files; pass -o with a folder for them");
    let document = files::open(&args.file)?;
    report_problems(&document);
    let is_unreadable = document.records.is_empty() && !document.problems.is_empty();
    ensure!(!is_unreadable, "{} has no utterance that can be read", args.file.display());
    let export = export::export(&document, args.to, args.scheme.unwrap_or_default());
    report_losses(&document, &export.losses);

    let Some(output) = args.output else {
        files::write_stdout(export.texts[0].as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    };
    let paths = match args.to {
        Target::Seq => files::paths_in(&output, ["seq.in", "seq.out", "label"].map(Path::new).into_iter())?,
        _ => vec![output],
    };
    let targets = paths.iter().filter_map(|path| fs::canonicalize(path).ok()).collect_vec();
    for file in
        document.files.iter().filter(|file| fs::canonicalize(&file.path).is_ok_and(|path| targets.contains(&path)))
    {
        files::refuse_undecodable(file)?;
    }
    files::write_all(&paths, &export.texts)?;
    Ok(ExitCode::SUCCESS)
}

/// Reports what was left out or read in a way that its author may not have meant. `check` has the rest.
fn report_problems(document: &Document) {
    let read_as_stored = [problem::SPAN_INSIDE_WORD, problem::SPAN_WHITESPACE, problem::OVERLAPPING_SPANS];
    let matters = |finding: &&Finding| finding.severity <= Severity::Warning && !read_as_stored.contains(&finding.code);
    let findings = document.problems.iter().filter(matters).sorted_by_key(|finding| finding.code).collect_vec();
    for alike in findings.chunk_by(|a, b| a.code == b.code) {
        for finding in alike.iter().take(PLACES_SHOWN) {
            let file = &document.files[finding.place.file];
            eprintln!("{}:{}: {}", file.path.display(), file.line_number(finding.place.range.start), finding.message);
        }
        if alike.len() > PLACES_SHOWN {
            eprintln!("and {} more like these; `slotsmith check` lists them", alike.len() - PLACES_SHOWN);
        }
    }
}

fn report_losses(document: &Document, losses: &Losses) {
    let file = &document.files[0];
    let unread = document.unread();
    if !unread.is_empty() {
        let names = unread.iter().map(|name| name.escape_debug()).join(", ");
        eprintln!("{}: only texts, intents and slots are converted, and not: {names}", file.path.display());
    }
    for (loss, records) in &losses.records {
        let line_of = |&record: &usize| file.line_number(document.records[record].extent[0].range.start);
        let lines = records.iter().take(PLACES_SHOWN).map(line_of).dedup().join(", ");
        let which = match records.len() {
            1 => format!("1 utterance (line {lines})"),
            count => format!("{count} utterances (lines {lines}{})", if count > PLACES_SHOWN { ", …" } else { "" }),
        };
        eprintln!("{}: {which}: {}", file.path.display(), loss.describe());
    }
}
