//! Writes documents back without ever leaving half a file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use tempfile::NamedTempFile;

use super::load;
use crate::finding::Edit;
use crate::format::{self, Document, SourceFile};

const MOST_LINKS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    Stdout,
    InPlace,
    /// A file or, for a document of several files, a folder.
    Path(PathBuf),
}

/// Writes a document with the edits made, in the encoding that it was read in.
pub fn save(document: &Document, edits: &[Edit], to: &Destination) -> Result<()> {
    let files = &document.files;
    let is_written = |&index: &usize| *to != Destination::InPlace || edits.iter().any(|edit| edit.place.file == index);
    let written = (0..files.len()).filter(is_written).collect_vec();
    let texts: Vec<String> = written.iter().map(|&index| edited(&files[index], edits, index)).try_collect()?;
    let contents = written.iter().zip(&texts).map(|(&index, text)| files[index].encode(text)).collect_vec();
    let paths = match to {
        Destination::Stdout => {
            ensure!(files.len() == 1, "this data is in {} files; pass --in-place, or -o with a folder", files.len());
            return write_stdout(&contents[0]);
        }
        Destination::InPlace => written.iter().map(|&index| unchanged_path(&files[index])).try_collect()?,
        Destination::Path(out) => output_paths(document, out)?,
    };
    write_all(&paths, &contents)
}

/// Where [`Destination::Path`] puts each of a document's files.
pub fn output_paths(document: &Document, out: &Path) -> Result<Vec<PathBuf>> {
    match &document.files[..] {
        [_] => Ok(vec![out.to_owned()]),
        files => paths_in(out, files.iter().filter_map(|file| file.path.file_name()).map(Path::new)),
    }
}

fn edited(file: &SourceFile, edits: &[Edit], index: usize) -> Result<String> {
    refuse_undecodable(file)?;
    Ok(format::apply(&file.text, edits, index))
}

/// Fails for a file that could not be written again without losing bytes.
pub fn refuse_undecodable(file: &SourceFile) -> Result<()> {
    let Some(place) = file.undecodable().first() else { return Ok(()) };
    let (path, line, encoding) = (file.path.display(), file.line_number(place.start), file.encoding_name());
    bail!("{path}: line {line} has bytes that are not valid {encoding}, which writing would lose; repair them first")
}

fn unchanged_path(file: &SourceFile) -> Result<PathBuf> {
    ensure!(load(&file.path)?.text == file.text, "{} has changed since it was read; run again", file.path.display());
    Ok(file.path.clone())
}

/// Where files with these names go. `out` is their folder, which is made if need be, or the path of one of them.
pub fn paths_in<'a>(out: &Path, names: impl Iterator<Item = &'a Path> + Clone) -> Result<Vec<PathBuf>> {
    let names_a_file = !out.is_dir() && names.clone().any(|name| out.ends_with(name));
    let folder = if names_a_file { folder_of(out) } else { out };
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    Ok(names.map(|name| folder.join(name)).collect())
}

/// Fails at once if a folder, which need not exist yet, could not take the result of a long job.
pub fn ensure_writable(folder: &Path) -> Result<()> {
    let existing = folder.ancestors().find(|it| it.exists()).unwrap_or(".".as_ref());
    tempfile::tempfile_in(existing).map(drop).with_context(|| format!("cannot write to {}", folder.display()))
}

/// A reader that stops early, such as `head`, is no error.
pub fn write_stdout(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Replaces the files only once all the new ones are on the disk. Permissions and symbolic links stay.
pub fn write_all(paths: &[PathBuf], contents: &[impl AsRef<[u8]>]) -> Result<()> {
    let failure = |path: &Path| format!("cannot write {}", path.display());
    let mut staged = Vec::new();
    for (path, content) in paths.iter().zip(contents) {
        staged.extend(stage(path, content.as_ref()).with_context(|| failure(path))?);
    }
    for (temporary, target) in staged {
        temporary.persist(&target).map_err(|error| error.error).with_context(|| failure(&target))?;
    }
    Ok(())
}

/// Writes beside the target, unless that is a device or a pipe and so cannot be replaced.
fn stage(path: &Path, content: &[u8]) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, content).map(|()| None);
    }
    let follow = |link: &PathBuf| fs::read_link(link).ok().map(|target| folder_of(link).join(target));
    let target = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default();
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let mut temporary = tempfile::Builder::new().prefix(".slotsmith-").make_in(folder_of(&target), create)?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and nobody else needs to.
            _ = fchown(temporary.as_file(), Some(old.uid()), Some(old.gid()));
        }
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file_mut().write_all(content)?;
    temporary.as_file().sync_all()?;
    Ok(Some((temporary, target)))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
