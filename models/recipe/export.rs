//! Quantises the weights that export.py wrote, and builds the ONNX graphs around them: `export WEIGHTS FOLDER`

use std::path::PathBuf;

use clap::Parser;
use slotsmith::files;
use slotsmith::model::graph::{Precision, graphs};
use slotsmith::model::weights::{Floats, Weights};

#[derive(Parser)]
struct Args {
    weights: PathBuf,
    folder: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let (args, mut weights) = (Args::parse(), Weights::default());
    for (name, tensor) in candle_core::safetensors::load(&args.weights, &candle_core::Device::Cpu)? {
        weights.set(&name, &Floats { shape: tensor.dims().to_vec(), values: tensor.flatten_all()?.to_vec1()? });
    }
    let (encoder, decoder) = graphs(&weights, Precision::Int8)?;
    files::write_all(&["encoder.onnx", "decoder.onnx"].map(|name| args.folder.join(name)), &[encoder, decoder])
}
