//! Where the runtime and its WebGPU plugin are looked for. Never in the current folder or the workspace, whose files
//! may be a stranger's.

use std::env;
use std::path::{Path, PathBuf};

pub const PATH_VARIABLE: &str = "SLOTSMITH_RUNTIME";
const SYSTEM_PREFIXES: &[&str] = if cfg!(unix) { &["/opt/homebrew", "/usr/local", "/usr"] } else { &[] };

/// The one library that the user has named.
pub fn named_runtime() -> Option<PathBuf> {
    std::path::absolute(variable(PATH_VARIABLE)?).ok()
}

/// In the order to try them.
pub fn runtimes() -> Box<dyn Iterator<Item = PathBuf>> {
    match named_runtime() {
        Some(path) => Box::new(std::iter::once(path)),
        None => Box::new(libraries(folders("onnxruntime/capi"), "onnxruntime")),
    }
}

pub fn webgpu_plugin(runtime: &Path) -> Option<PathBuf> {
    const PACKAGE: &str = "onnxruntime_ep_webgpu";
    let beside =
        runtime.parent().into_iter().flat_map(|folder| [folder.to_owned(), folder.join("../..").join(PACKAGE)]);
    libraries(beside.chain(folders(PACKAGE)), "onnxruntime_providers_webgpu").next()
}

/// Our folder among the user's application data.
pub fn user_folder() -> Option<PathBuf> {
    let data = variable(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_DATA_HOME" }).filter(|path| path.is_absolute());
    Some(data.or_else(|| Some(home()?.join(".local/share")))?.join("slotsmith"))
}

/// Where `doctor` has packages installed. It is searched first, so what is in it replaces the runtime that came with us.
pub fn user_packages() -> Option<PathBuf> {
    Some(user_folder()?.join("runtime"))
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn home() -> Option<PathBuf> {
    env::home_dir().filter(|path| path.is_absolute())
}

/// The folders that may hold the library of a Python package.
fn folders(package: &'static str) -> impl Iterator<Item = PathBuf> {
    // `uv tool` and pipx put a link on the PATH; the environment is where it leads.
    let executable = env::current_exe().and_then(|path| path.canonicalize()).ok();
    let [own_folder, own_prefix] = [1, 2].map(|up| Some(executable.as_ref()?.ancestors().nth(up)?.to_owned()));
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].map(|name| std::path::absolute(variable(name)?).ok());
    let prefixes = [own_prefix].into_iter().chain(active).chain([home().map(|home| home.join(".local"))]).flatten();
    let installed = prefixes.chain(SYSTEM_PREFIXES.iter().map(PathBuf::from)).flat_map(move |prefix| {
        package_folders(&prefix).into_iter().map(move |folder| folder.join(package)).chain([prefix.join("lib")])
    });
    user_packages().map(|folder| folder.join(package)).into_iter().chain(own_folder).chain(installed)
}

/// Where Python installs packages under a prefix, on any system.
fn package_folders(prefix: &Path) -> Vec<PathBuf> {
    let versioned = ["lib", "lib64"].into_iter().flat_map(|lib| entries(&prefix.join(lib)));
    let versioned = versioned.filter(|path| file_name(path).starts_with("python"));
    let libraries = versioned.chain([prefix.join("Lib"), prefix.to_owned()]);
    libraries.flat_map(|library| [library.join("site-packages"), library.join("dist-packages")]).collect()
}

fn libraries(folders: impl Iterator<Item = PathBuf>, name: &'static str) -> impl Iterator<Item = PathBuf> {
    folders.flat_map(|folder| entries(&folder)).filter(move |path| {
        let (stem, suffixes) = file_name(path).split_once('.').unwrap_or_default();
        stem.strip_prefix("lib").unwrap_or(stem) == name
            && suffixes.split('.').any(|suffix| suffix == env::consts::DLL_EXTENSION)
    })
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Later versions first.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}
