//! The GPUs that the runtime can reach, each through one of its providers.

use std::sync::OnceLock;

use anyhow::{Context, anyhow};
use ort::device::Device;
use ort::ep::{self, ExecutionProvider, ExecutionProviderDispatch};
use ort::session::builder::SessionBuilder;

use crate::model::runtime::{Runtime, search};

pub struct Gpu<'a> {
    pub name: &'static str,
    runtime: &'a Runtime,
    /// None for the plugin's.
    built_in: Option<ExecutionProviderDispatch>,
}

impl<'a> Gpu<'a> {
    /// Best first. A provider that the runtime was built with is listed even if it has no hardware.
    pub fn all(runtime: &'a Runtime) -> Vec<Self> {
        let built_in = |name, is_available: ort::Result<bool>, provider: ExecutionProviderDispatch| {
            is_available.ok()?.then(|| Self { name, runtime, built_in: Some(provider.error_on_failure()) })
        };
        let plugin = || plugin_device(runtime).ok().map(|_| Self { name: "WebGPU", runtime, built_in: None });
        let core_ml = ep::CoreML::default()
            .with_model_format(ep::coreml::ModelFormat::MLProgram)
            .with_compute_units(ep::coreml::ComputeUnits::CPUAndGPU);
        let gpus = [
            built_in("CUDA", ep::CUDA::is_available(), ep::CUDA::default().build()),
            built_in("DirectML", ep::DirectML::is_available(), ep::DirectML::default().build()),
            built_in("WebGPU", ep::WebGPU::is_available(), ep::WebGPU::default().build()).or_else(plugin),
            built_in("CoreML", ep::CoreML::is_available(), core_ml.build()),
        ];
        gpus.into_iter().flatten().collect()
    }

    /// Why [`Self::all`] is empty.
    pub fn why_none(runtime: &Runtime) -> String {
        plugin_device(runtime).err().map(|error| format!("{error:#}")).unwrap_or_default()
    }

    pub(in crate::model) fn attach(&self, builder: SessionBuilder) -> ort::Result<SessionBuilder> {
        Ok(match &self.built_in {
            Some(provider) => builder.with_execution_providers([provider.clone()])?,
            None => builder.with_devices(plugin_device(self.runtime), None)?,
        })
    }
}

/// The plugin takes one device, and then picks the machine's fastest adapter by itself.
fn plugin_device(runtime: &Runtime) -> anyhow::Result<Device<'_>> {
    static REGISTERED: OnceLock<Result<(), String>> = OnceLock::new();
    let registered = REGISTERED.get_or_init(|| {
        let path = search::webgpu_plugin(&runtime.path).ok_or("the WebGPU plugin is not installed")?;
        let registered = runtime.environment.register_ep_library("webgpu", path);
        registered.map_err(|error| format!("the WebGPU plugin did not load: {error}"))
    });
    registered.as_ref().map_err(|error| anyhow!("{error}"))?;
    let mut devices = runtime.environment.devices();
    devices.find(|device| matches!(device.ep(), Ok("WebGpuExecutionProvider"))).context("WebGPU sees no graphics card")
}
