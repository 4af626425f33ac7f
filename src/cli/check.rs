//! `slotsmith check`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use itertools::Itertools;

use super::report::{Format, Report};
use crate::check::{Checker, HINT_SCORE, Verdicts, safe_edits};
use crate::dataset::Dataset;
use crate::display::{counted, plain};
use crate::files::{self, Destination};
use crate::finding::{Finding, Severity};
use crate::format::Document;
use crate::membership::project_of;
use crate::project::Projects;

#[derive(clap::Args)]
pub struct Args {
    /// Data files or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Leave out the check that trains a tagger
    #[arg(long)]
    quick: bool,
    /// Apply the fixes that cannot change meaning
    #[arg(long)]
    fix: bool,
    /// List the findings with at least this score; 0 lists every suspect [default: all but hints below 0.3]
    #[arg(long, value_name = "X", value_parser = super::share)]
    min_score: Option<f32>,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let projects = Projects::default();
    let mut documents = super::open_data(&args.paths)?;
    if args.fix && fix(&documents, &projects)? {
        documents = super::open_data(&args.paths)?;
    }

    let by_project = documents.into_iter().into_group_map_by(|document| project_of(&document.files[0].path));
    let by_project = by_project.into_iter().sorted_by(|one, other| one.0.cmp(&other.0)).map(|it| it.1).collect_vec();
    let findings: Vec<_> = by_project.iter().map(|documents| findings(documents, &args, &projects)).try_collect()?;

    let severities = findings.iter().flatten().flatten().map(|finding| finding.severity).counts();
    let count = |severity| severities.get(&severity).copied().unwrap_or(0);
    let status = ExitCode::from(u8::from(count(Severity::Error) + count(Severity::Warning) > 0));
    let mut out = super::stdout();
    let mut reports = by_project.iter().map(|documents| Report::new(documents, args.format)).zip(&findings);
    match reports.try_for_each(|(report, findings)| report.write(&mut out, findings)).and_then(|()| out.flush()) {
        // `check | head` must still fail a build.
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => return Ok(status),
        result => result?,
    }
    let kinds = [
        (Severity::Error, "error"),
        (Severity::Warning, "warning"),
        (Severity::Info, "note"),
        (Severity::Hint, "hint"),
    ];
    let utterances = counted(by_project.iter().flatten().map(|document| document.records.len()).sum(), "utterance");
    eprintln!("{} in {utterances}", kinds.iter().map(|&(severity, noun)| counted(count(severity), noun)).join(", "));
    // Freeing every utterance one by one would only delay the exit.
    std::mem::forget(by_project);
    Ok(status)
}

/// Those of each document, when they are compared with each other.
fn findings(documents: &[Document], args: &Args, projects: &Projects) -> anyhow::Result<Vec<Vec<Finding>>> {
    let all = documents.iter().collect_vec();
    let checker = Checker::new(Dataset { documents: &all });
    let verdicts = if args.quick { Verdicts::default() } else { checker.verdicts() };
    let mut findings = checker.findings(&verdicts, args.min_score.unwrap_or(HINT_SCORE));
    for (document, findings) in documents.iter().zip(&mut findings) {
        projects.of(&document.files[0].path)?.review(document, findings);
        findings.retain(|finding| finding.score >= args.min_score.unwrap_or(0.0));
    }
    Ok(findings)
}

/// Returns whether anything was changed.
fn fix(documents: &[Document], projects: &Projects) -> anyhow::Result<bool> {
    let mut changed = false;
    for document in documents {
        let (path, mut problems) = (&document.files[0].path, document.problems.clone());
        projects.of(path)?.review(document, &mut problems);
        let edits = safe_edits(&problems);
        if !edits.is_empty() {
            files::save(document, &edits, &Destination::InPlace)?;
            eprintln!("{}: made {}", plain(&path.to_string_lossy()), counted(edits.len(), "edit"));
            changed = true;
        }
    }
    Ok(changed)
}
