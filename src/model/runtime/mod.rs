//! Loads ONNX Runtime, which is a shared library that is installed apart from the binary.

pub mod advice;
pub mod search;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ort::environment::Environment;

const TELEMETRY_VARIABLE: &str = "ORT_DISABLE_TELEMETRY";

#[derive(Clone, Debug, thiserror::Error)]
#[error("paraphrases need ONNX Runtime 1.{} or later, {cause}. {}", ort::MINOR_VERSION, advice::for_missing_runtime())]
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
        static RUNTIME: LazyLock<Result<Runtime, MissingRuntime>> = LazyLock::new(Runtime::load_any);
        RUNTIME.as_ref().map_err(Clone::clone)
    }

    /// The active Python environment may hold a runtime that is too old, which must not hide a good one.
    fn load_any() -> Result<Self, MissingRuntime> {
        let mut first_failure = None;
        for path in search::runtimes() {
            match Self::load(&path) {
                Ok(runtime) => return Ok(runtime),
                Err(cause) => _ = first_failure.get_or_insert(format!("but {} {cause}", path.display())),
            }
        }
        Err(MissingRuntime { cause: first_failure.unwrap_or_else(|| "which is not installed".into()) })
    }

    fn load(path: &Path) -> Result<Self, String> {
        let builder = ort::init_from(path).map_err(|error| match error {
            ort::LoadDynamicError::BadVersion { version_str, .. } => format!("is version {version_str}"),
            _ if !path.exists() => "does not exist".into(),
            error => format!("did not load ({error})"),
        })?;
        let environment = builder.with_telemetry(false).build().map_err(|error| format!("did not start ({error})"))?;
        // Failures reach the user as our own errors.
        environment.set_log_level(ort::logging::LogLevel::Fatal);
        Ok(Self { path: path.to_owned(), environment })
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
