//! Puts an ONNX graph together from operators and a model's weights.

use prost::Message;

use super::graph::Precision;
use super::onnx::{self, Attribute, FLOAT, INT64, ValueInfo};
use super::weights::{Weights, float_tensor, scale_of};

const MICROSOFT: &str = "com.microsoft";

/// Values are known by their names.
pub struct Builder<'a> {
    graph: onnx::Graph,
    weights: &'a Weights,
    precision: Precision,
    /// Each weight that was asked for, and whether it is used as it is stored.
    wanted: Vec<(String, bool)>,
}

impl<'a> Builder<'a> {
    pub fn new(name: &str, weights: &'a Weights, precision: Precision) -> Self {
        Self { graph: onnx::Graph { name: name.into(), ..Default::default() }, weights, precision, wanted: Vec::new() }
    }

    pub fn input(&mut self, name: &str, element: i32, shape: &str) -> String {
        self.graph.input.push(ValueInfo::new(name, element, shape));
        name.into()
    }

    pub fn output(&mut self, name: &str, value: &str, shape: &str) {
        self.node("Identity", &[value], Vec::new(), vec![name.into()]);
        self.graph.output.push(ValueInfo::new(name, FLOAT, shape));
    }

    pub fn weight(&mut self, name: &str) -> String {
        self.wanted.push((name.into(), false));
        name.into()
    }

    fn quantised(&mut self, name: &str) -> [String; 2] {
        let names = [name.to_owned(), scale_of(name)];
        self.wanted.extend(names.clone().map(|name| (name, true)));
        names
    }

    pub fn op(&mut self, kind: &str, inputs: &[&str]) -> String {
        self.op_with(kind, inputs, [])
    }

    pub fn op_with(&mut self, kind: &str, inputs: &[&str], attributes: impl Into<Vec<Attribute>>) -> String {
        let result = format!("{kind}{}", self.graph.node.len());
        self.node(kind, inputs, attributes.into(), vec![result.clone()]);
        result
    }

    pub fn split<const N: usize>(&mut self, stacked: &str, axis: i64) -> [String; N] {
        let parts = std::array::from_fn(|part| format!("Split{}.{part}", self.graph.node.len()));
        let attributes = vec![Attribute::integer("axis", axis), Attribute::integer("num_outputs", N as i64)];
        self.node("Split", &[stacked], attributes, parts.to_vec());
        parts
    }

    pub fn reshape(&mut self, value: &str, shape: &[i64]) -> String {
        let name = format!("shape{}", self.graph.node.len());
        let raw_data = shape.iter().flat_map(|size| size.to_le_bytes()).collect();
        let dims = vec![shape.len() as i64];
        self.graph.initializer.push(onnx::Tensor { dims, data_type: INT64, name: name.clone(), raw_data });
        self.op("Reshape", &[value, &name])
    }

    pub fn transpose(&mut self, value: &str, order: &[i64]) -> String {
        self.op_with("Transpose", &[value], [Attribute::integers("perm", order)])
    }

    pub fn linear(&mut self, states: &str, name: &str) -> String {
        if self.precision == Precision::Float {
            let matrix = self.weight(name);
            return self.op("MatMul", &[states, &matrix]);
        }
        let [whole, scales] = self.quantised(name);
        self.op("DynamicQuantizeMatMul", &[states, &whole, &scales])
    }

    /// Rows of a table that is stored as floats.
    pub fn gather(&mut self, name: &str, rows: &str) -> String {
        let table = self.weight(name);
        self.op("Gather", &[&table, rows])
    }

    /// Rows of a quantised table.
    pub fn look_up(&mut self, name: &str, rows: &str) -> String {
        if self.precision == Precision::Float {
            return self.gather(name, rows);
        }
        let [whole, scales] = self.quantised(name).map(|table| self.op("Gather", &[&table, rows]));
        let floats = self.op_with("Cast", &[&whole], [Attribute::integer("to", FLOAT.into())]);
        self.op("Mul", &[&floats, &scales])
    }

    fn node(&mut self, kind: &str, inputs: &[&str], attribute: Vec<Attribute>, output: Vec<String>) {
        let domain = if kind == "DynamicQuantizeMatMul" { MICROSOFT } else { "" }.into();
        let input = inputs.iter().map(|&input| input.into()).collect();
        self.graph.node.push(onnx::Node { input, output, op_type: kind.into(), attribute, domain });
    }

    pub fn finish(mut self) -> anyhow::Result<Vec<u8>> {
        for (name, is_as_stored) in &self.wanted {
            self.graph.initializer.push(match is_as_stored {
                true => self.weights.stored(name)?.clone(),
                false => float_tensor(name, &self.weights.get(name)?),
            });
        }
        let sets =
            [("", 23), (MICROSOFT, 1)].map(|(domain, version)| onnx::OperatorSet { domain: domain.into(), version });
        Ok(onnx::Model { ir_version: 11, graph: self.graph, opset_import: sets.into() }.encode_to_vec())
    }
}
