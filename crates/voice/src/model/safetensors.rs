//! Reads a safetensors file one tensor at a time, since a large model is several gigabytes.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use half::{bf16, f16};
use serde::Deserialize;

const MAX_HEADER_BYTES: u64 = 10_000_000;

#[derive(Deserialize)]
pub(super) struct Tensor {
    dtype: String,
    pub shape: Vec<u32>,
    data_offsets: (u64, u64),
}

pub(super) struct Weights {
    file: File,
    data_start: u64,
    pub tensors: BTreeMap<String, Tensor>,
}

impl Weights {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
        let header = io::BufReader::new((&file).take(length));
        let mut entries: serde_json::Map<_, _> = serde_json::from_reader(header)?;
        entries.remove("__metadata__");
        Ok(Self {
            file,
            data_start: 8 + length,
            tensors: serde_json::from_value(entries.into())?,
        })
    }

    pub fn values(&self, tensor: &Tensor) -> io::Result<Vec<f32>> {
        let (start, end) = tensor.data_offsets;
        let mut bytes = Vec::new();
        (&self.file).seek(SeekFrom::Start(self.data_start.saturating_add(start)))?;
        (&self.file)
            .take(end.saturating_sub(start))
            .read_to_end(&mut bytes)?;
        let halves = bytes.as_chunks().0.iter().map(|&b| u16::from_le_bytes(b));
        let values: Vec<f32> = match tensor.dtype.as_str() {
            "F32" => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&b| f32::from_le_bytes(b))
                .collect(),
            "F16" => halves.map(|bits| f16::from_bits(bits).to_f32()).collect(),
            "BF16" => halves.map(|bits| bf16::from_bits(bits).to_f32()).collect(),
            other => {
                return Err(io::Error::other(format!(
                    "{other} weights are not supported"
                )));
            }
        };
        let expected = tensor
            .shape
            .iter()
            .fold(1usize, |n, &side| n.saturating_mul(side as usize));
        match values.len() == expected {
            true => Ok(values),
            false => Err(io::Error::other("it is cut short")),
        }
    }
}
