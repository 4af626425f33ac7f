//! Reads documents from files and folders.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use crate::format::{Document, MAX_FILE_BYTES, ReadError, SourceFile};
use crate::project::Projects;

/// Training data goes by any name, so a folder's files are tried unless they are evidently something else.
const OTHER_EXTENSIONS: &str = "7z a arrow bin bz2 c cc cfg ckpt class cpp cs css db dll docx dylib exe gif go gz h h5 hpp \
    html ico ini ipynb jar java jpeg jpg js jsx kt lock log lua map md mjs mp3 mp4 npy npz o onnx parquet pdf php pickle \
    pkl png pt pth py pyc rb rlib rmeta rs rst safetensors sh so spacy sql sqlite svg swift tar tgz toml ts tsx ttf vec \
    wasm wav webp whl woff woff2 xlsx xml xz zip zst";
const OTHER_FOLDERS: [&str; 3] = ["node_modules", "site-packages", "__pycache__"];

pub fn load(path: &Path) -> Result<SourceFile> {
    let read = || -> Result<Vec<u8>> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        ensure!(size <= MAX_FILE_BYTES as u64, ReadError::TooLarge);
        // A pipe has no size to go by.
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= MAX_FILE_BYTES, ReadError::TooLarge);
        Ok(bytes)
    };
    Ok(SourceFile::decode(path, &read().with_context(|| format!("cannot read {}", path.display()))?))
}

/// Reads a file with its companions. A [`ReadError`] can be had from the error with `downcast_ref`.
pub fn open(path: &Path) -> Result<Document> {
    open_in(&Projects::default(), path)
}

fn open_in(projects: &Projects, path: &Path) -> Result<Document> {
    let companion = |path: &Path| path.is_file().then(|| load(path).ok())?;
    let read = Document::read(load(path)?, &companion);
    let mut document = read.with_context(|| format!("cannot read {}", path.display()))?;
    projects.of(path)?.generated.mark(&mut document);
    Ok(document)
}

/// Reads files and folders. In a folder, a file that is not training data, or is excluded, is passed over.
pub fn open_all(paths: &[PathBuf]) -> Result<Vec<Document>> {
    let (projects, mut candidates) = (Projects::default(), Vec::new());
    for path in paths {
        if !path.is_dir() {
            candidates.push((path.clone(), true));
            continue;
        }
        for file in walk(path) {
            if !projects.of(&file)?.config.excludes(&file) {
                candidates.push((file, false));
            }
        }
    }
    let open_candidate = |(path, was_named): (PathBuf, bool)| match was_named || !is_binary(&path) {
        true => match open_in(&projects, &path) {
            Err(error) if !was_named && error.downcast_ref().is_some_and(ReadError::is_unrecognised) => None,
            result => Some(result),
        },
        false => None,
    };
    let opened: Vec<Result<Document>> = candidates.into_par_iter().filter_map(open_candidate).collect();
    let mut documents: Vec<Document> = opened.into_iter().try_collect()?;
    let mut seen = rustc_hash::FxHashSet::default();
    documents.retain(|document| {
        let paths =
            document.files.iter().map(|file| fs::canonicalize(&file.path).unwrap_or_else(|_| file.path.clone()));
        seen.insert(paths.sorted().collect_vec())
    });
    Ok(documents)
}

/// The files in a folder that may be training data, sorted. Hidden and git-ignored ones are left out.
pub fn walk(folder: &Path) -> Vec<PathBuf> {
    let mut walker = ignore::WalkBuilder::new(folder);
    // A folder that was asked for is read even if a folder above it ignores it.
    walker
        .parents(false)
        .require_git(false)
        .filter_entry(|entry| !OTHER_FOLDERS.iter().any(|name| entry.file_name() == *name));
    let is_other =
        |extension: &std::ffi::OsStr| OTHER_EXTENSIONS.split(' ').any(|other| extension.eq_ignore_ascii_case(other));
    let files = walker.build().flatten().map(ignore::DirEntry::into_path);
    files.filter(|path| !path.extension().is_some_and(is_other) && path.is_file()).sorted().collect()
}

/// Spares reading a model or an archive of any size just to pass it over.
pub fn is_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start));
    read.is_ok() && SourceFile::decode(path, &start).text.contains('\0')
}
