//! slotsmith.toml: severities, and files to leave out.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use toml::Spanned;

use super::folders_above;
use crate::check::catalogue;
use crate::display::quoted;
use crate::files;
use crate::finding::{Finding, Severity};

pub const FILE: &str = "slotsmith.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    exclude: Vec<Spanned<String>>,
    #[serde(default)]
    severity: BTreeMap<Spanned<String>, Setting>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Setting {
    Error,
    Warning,
    Info,
    Hint,
    Off,
}

#[derive(Default)]
pub struct Config {
    exclude: Option<Gitignore>,
    severity: BTreeMap<String, Setting>,
}

impl Config {
    /// The nearest one above a data file.
    pub fn of(file: &Path) -> anyhow::Result<Self> {
        let Some(folder) = folders_above(file).into_iter().find(|folder| folder.join(FILE).is_file()) else {
            return Ok(Self::default());
        };
        let source = files::load(&folder.join(FILE))?;
        let place = |offset: usize| format!("{}:{}", source.path.display(), source.line_number(offset));
        let written: Written = toml::from_str(&source.text)
            .map_err(|error| anyhow!("{}: {}", place(error.span().map_or(0, |span| span.start)), error.message()))?;

        if let Some(code) =
            written.severity.keys().find(|code| catalogue::all().all(|check| check.code != code.get_ref()))
        {
            let nearest =
                catalogue::all().map(|check| check.code).min_by_key(|it| strsim::osa_distance(it, code.get_ref()));
            let (place, code) = (place(code.span().start), quoted(code.get_ref()));
            bail!("{place}: no check is called {code}; the nearest is {}", quoted(nearest.unwrap_or_default()));
        }
        let mut exclude = GitignoreBuilder::new(&folder);
        for pattern in &written.exclude {
            exclude.add_line(None, pattern.get_ref()).with_context(|| place(pattern.span().start))?;
        }
        let severity = written.severity.into_iter().map(|(code, setting)| (code.into_inner(), setting)).collect();
        Ok(Self { exclude: Some(exclude.build()?), severity })
    }

    pub fn excludes(&self, file: &Path) -> bool {
        let Some(exclude) = self.exclude.as_ref().filter(|exclude| !exclude.is_empty()) else { return false };
        let path = folders_above(file).first().zip(file.file_name()).map(|(folder, name)| folder.join(name));
        path.is_some_and(|path| {
            path.starts_with(exclude.path()) && exclude.matched_path_or_any_parents(path, false).is_ignore()
        })
    }

    /// None if the check is off. A hint stays one, since a check's weak suspects should not fail a build.
    pub fn severity(&self, finding: &Finding) -> Option<Severity> {
        Some(match self.severity.get(finding.code) {
            Some(Setting::Off) => return None,
            _ if finding.severity == Severity::Hint => Severity::Hint,
            Some(Setting::Error) => Severity::Error,
            Some(Setting::Warning) => Severity::Warning,
            Some(Setting::Info) => Severity::Info,
            Some(Setting::Hint) => Severity::Hint,
            None => finding.severity,
        })
    }
}
