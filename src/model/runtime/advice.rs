//! The commands that provide a runtime. They install into the user's own folder, and so work however slotsmith came.

use std::env;

use super::search::{self, PATH_VARIABLE};

const HAS_WEBGPU_PLUGIN: bool = !cfg!(all(target_os = "macos", target_arch = "x86_64"));

pub fn for_missing_runtime() -> String {
    match (search::named_runtime(), install_runtime()) {
        (None, Some(command)) => format!("To get it, run: {command}"),
        (Some(_), Some(command)) => format!("Correct {PATH_VARIABLE}, or unset it and run: {command}"),
        (_, None) => format!("Set {PATH_VARIABLE} to the library's path."),
    }
}

fn install_runtime() -> Option<String> {
    install(if HAS_WEBGPU_PLUGIN { "onnxruntime onnxruntime-ep-webgpu" } else { "onnxruntime" })
}

/// None without an NVIDIA card, whose driver brings `nvidia-smi`.
pub fn install_cuda_runtime() -> Option<String> {
    let tool = format!("nvidia-smi{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).find(|folder| folder.join(&tool).is_file())?;
    install("onnxruntime-gpu")
}

pub fn install_webgpu_plugin() -> Option<String> {
    install_runtime().filter(|_| HAS_WEBGPU_PLUGIN)
}

fn install(packages: &str) -> Option<String> {
    let (python, folder) = (if cfg!(windows) { "py" } else { "python3" }, search::user_packages()?);
    // Only the libraries are used, so the wheel need not suit the user's Python.
    let options = "--upgrade --no-deps --python-version 3.12";
    Some(format!("{python} -m pip install {options} --target \"{}\" {packages}", folder.display()))
}
