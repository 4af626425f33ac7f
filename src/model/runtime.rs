//! Finds and loads ONNX Runtime, which is a shared library installed beside slotsmith.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ort::environment::Environment;
use ort::ep::{self, ExecutionProvider, ExecutionProviderDispatch};

pub const PATH_VARIABLE: &str = "SLOTSMITH_RUNTIME";
const TELEMETRY_VARIABLE: &str = "ORT_DISABLE_TELEMETRY";
const ADVICE: &str = "Install slotsmith with pip or uv, which bring it, or run `pip install 'onnxruntime>=1.23'` in \
    slotsmith's Python environment, or set SLOTSMITH_RUNTIME to the library's path.";

#[derive(Clone, Debug, thiserror::Error)]
#[error("paraphrases need ONNX Runtime, {cause}. {ADVICE}")]
pub struct MissingRuntime {
    cause: String,
}

pub struct Runtime {
    pub path: PathBuf,
    pub environment: Environment,
}

impl Runtime {
    /// The process' one runtime, loaded on first use.
    pub fn get() -> Result<&'static Self, MissingRuntime> {
        static RUNTIME: LazyLock<Result<Runtime, MissingRuntime>> = LazyLock::new(Runtime::load);
        RUNTIME.as_ref().map_err(Clone::clone)
    }

    fn load() -> Result<Self, MissingRuntime> {
        let path = find().ok_or_else(|| MissingRuntime { cause: "which is not installed".into() })?;
        let failed = |error: String| MissingRuntime { cause: format!("which did not load ({error})") };
        let builder = ort::init_from(&path).map_err(|error| failed(error.to_string()))?;
        let environment = builder.with_telemetry(false).build().map_err(|error| failed(error.to_string()))?;
        // Failures reach the user as our own errors.
        environment.set_log_level(ort::logging::LogLevel::Fatal);
        Ok(Self { path, environment })
    }

    /// The GPU providers that this runtime was built with, best first.
    pub fn gpu_providers(&self) -> Vec<ExecutionProviderDispatch> {
        let built = [
            (ep::CUDA::is_available(), ep::CUDA::default().build()),
            (ep::DirectML::is_available(), ep::DirectML::default().build()),
            (ep::WebGPU::is_available(), ep::WebGPU::default().build()),
            (ep::CoreML::is_available(), ep::CoreML::default().build()),
        ];
        let available = built.into_iter().filter(|(available, _)| matches!(available, Ok(true)));
        available.map(|(_, provider)| provider.error_on_failure()).collect()
    }
}

/// Turns the runtime's telemetry off. It reads this setting when it is loaded, before any call can reach it.
///
/// # Safety
///
/// No other thread may be running.
pub unsafe fn disable_telemetry() {
    unsafe { env::set_var(TELEMETRY_VARIABLE, "1") }
}

fn find() -> Option<PathBuf> {
    if let Some(path) = env::var_os(PATH_VARIABLE).filter(|path| !path.is_empty()) {
        return std::path::absolute(path).ok();
    }
    // `uv tool` and pipx put a link on the PATH; the environment is where it leads.
    let executable = env::current_exe().and_then(|path| path.canonicalize()).ok()?;
    let folder = executable.parent()?;
    let prefixes = folder.parent().map(Path::to_owned).into_iter().chain(env::var_os("VIRTUAL_ENV").map(PathBuf::from));
    let packages = prefixes.flat_map(|prefix| package_folders(&prefix)).map(|folder| folder.join("onnxruntime/capi"));
    std::iter::once(folder.to_owned()).chain(packages).flat_map(|folder| entries(&folder)).find(|path| is_library(path))
}

/// Where Python installs packages under a prefix, on any system.
fn package_folders(prefix: &Path) -> Vec<PathBuf> {
    let versioned = ["lib", "lib64"].into_iter().flat_map(|lib| entries(&prefix.join(lib)));
    let versioned = versioned.filter(|path| name(path).starts_with("python"));
    let libraries = versioned.chain([prefix.join("Lib"), prefix.to_owned()]);
    libraries.flat_map(|library| [library.join("site-packages"), library.join("dist-packages")]).collect()
}

fn is_library(path: &Path) -> bool {
    let name = name(path);
    name == "onnxruntime.dll"
        || name.starts_with("libonnxruntime.so")
        || (name.starts_with("libonnxruntime.") && name.ends_with(".dylib"))
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}
