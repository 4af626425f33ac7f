//! A model's weights by name, as its ONNX files hold them. models/README.md lists them.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use itertools::Itertools;
use prost::Message;
use prost::bytes::Bytes;

use super::onnx::{self, FLOAT, INT8};

/// Processors without VNNI overflow when a matrix product's weights use all eight bits.
const MATRIX_RANGE: f32 = 63.0;
const TABLE_RANGE: f32 = 127.0;
/// These have a scale for each row. Other matrices have one for each column.
const TABLES: [&str; 3] = ["piece_table", "words_in", "words_out"];
/// Too small to be worth quantising.
const EXACT: [&str; 4] = ["mark_table", "position_table", "encoder_bias", "decoder_bias"];

#[derive(Clone, Debug)]
pub struct Floats {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

#[derive(Clone, Default)]
pub struct Weights(BTreeMap<String, onnx::Tensor>);

/// The sizes in which models differ.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub width: usize,
    pub heads: usize,
    pub encoder_layers: usize,
}

impl Sizes {
    /// The layers below this one read plain text. Slots are marked above them.
    pub fn first_marked_layer(self) -> usize {
        self.encoder_layers / 2
    }
}

pub(super) fn scale_of(name: &str) -> String {
    format!("{name}.scale")
}

pub(super) fn float_tensor(name: &str, Floats { shape, values }: &Floats) -> onnx::Tensor {
    let raw_data = values.iter().flat_map(|value| value.to_le_bytes()).collect_vec().into();
    onnx::Tensor {
        dims: shape.iter().map(|&size| size as i64).collect(),
        data_type: FLOAT,
        name: name.into(),
        raw_data,
    }
}

impl Weights {
    /// The graphs around the weights are not read, so a model from elsewhere cannot make the runtime do anything else.
    pub fn read(encoder: Bytes, decoder: Bytes) -> anyhow::Result<Self> {
        let mut weights = Self::default();
        for (name, file) in [("encoder.onnx", encoder), ("decoder.onnx", decoder)] {
            let model = onnx::Model::decode(file).ok().with_context(|| format!("{name} is cut short or damaged"))?;
            for tensor in model.graph.initializer.into_iter().filter(|it| matches!(it.data_type, FLOAT | INT8)) {
                let item = if tensor.data_type == FLOAT { size_of::<f32>() } else { 1 };
                let bytes = tensor.dims.iter().try_fold(item, |all, &size| all.checked_mul(size.try_into().ok()?));
                let is_whole = bytes == Some(tensor.raw_data.len()) && !tensor.raw_data.is_empty();
                ensure!(is_whole && !tensor.dims.is_empty(), "{name} has damaged weights");
                weights.0.insert(tensor.name.clone(), tensor);
            }
        }
        Ok(weights)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str).filter(|name| !name.ends_with(".scale"))
    }

    pub fn sizes(&self) -> anyhow::Result<Sizes> {
        Ok(Sizes {
            width: self.stored("encoder_norm")?.dims[0] as usize,
            heads: self.stored("encoder_bias")?.dims[0] as usize,
            encoder_layers: (0..).take_while(|layer| self.0.contains_key(&format!("encoder{layer}.feed_in"))).count(),
        })
    }

    pub(super) fn stored(&self, name: &str) -> anyhow::Result<&onnx::Tensor> {
        self.0.get(name).with_context(|| format!("the model's weights lack {name}"))
    }

    pub fn get(&self, name: &str) -> anyhow::Result<Floats> {
        let tensor = self.stored(name)?;
        let shape = tensor.dims.iter().map(|&size| size as usize).collect_vec();
        if tensor.data_type == FLOAT {
            let values = tensor.raw_data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
            return Ok(Floats { shape, values });
        }
        let (scales, is_table) = (self.get(&scale_of(name))?.values, TABLES.contains(&name));
        ensure!(shape.len() == 2 && scales.len() == shape[usize::from(!is_table)], "{name} has the wrong scales");
        let mut values = Vec::with_capacity(tensor.raw_data.len());
        for (row, whole) in tensor.raw_data.chunks(shape[1]).enumerate() {
            let scale = |column: usize| scales[if is_table { row } else { column }];
            values.extend(whole.iter().enumerate().map(|(column, &whole)| f32::from(whole as i8) * scale(column)));
        }
        Ok(Floats { shape, values })
    }

    /// Quantises large matrices. Weights that replace earlier ones are rounded up or down by chance, since adapting
    /// moves most of them by less than a step, and the nearest step would be the old one.
    pub fn set(&mut self, name: &str, floats: &Floats) {
        let (&[rows, columns], false) = (&floats.shape[..], EXACT.contains(&name)) else {
            self.0.insert(name.into(), float_tensor(name, floats));
            return;
        };
        let is_table = TABLES.contains(&name);
        let (shape, range) = if is_table { (vec![rows, 1], TABLE_RANGE) } else { (vec![columns], MATRIX_RANGE) };
        let group = |at: usize| if is_table { at / columns } else { at % columns };
        let mut scales = vec![f32::MIN_POSITIVE; shape[0]];
        for (at, value) in floats.values.iter().enumerate() {
            scales[group(at)] = scales[group(at)].max(value.abs() / range);
        }
        let mut random = self.0.contains_key(name).then(|| fastrand::Rng::with_seed(0));
        let whole = floats.values.iter().enumerate().map(|(at, value)| {
            let nudge = random.as_mut().map_or(0.5, fastrand::Rng::f32);
            (value / scales[group(at)] + nudge).floor().clamp(-range, range) as i8 as u8
        });
        let (dims, raw_data) = (vec![rows as i64, columns as i64], whole.collect_vec().into());
        self.0.insert(name.into(), onnx::Tensor { dims, data_type: INT8, name: name.into(), raw_data });
        self.0.insert(scale_of(name), float_tensor(&scale_of(name), &Floats { shape, values: scales }));
    }
}
