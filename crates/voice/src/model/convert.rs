//! Rewrites a Hugging Face checkpoint in whisper.cpp's format, with its matrices in 8 bits.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use half::f16;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Checkpoint;
use super::safetensors::Weights;
use crate::audio::WHISPER_RATE;

const MAGIC: u32 = u32::from_be_bytes(*b"ggml");
/// "Mostly Q8_0", in the second version of ggml's quantisation.
const FILE_TYPE: u32 = 2007;
/// Q8_0 keeps one scale for this many weights.
const BLOCK: usize = 32;
/// The frequencies of Whisper's 400-point Fourier transform.
const BINS: u32 = 201;

#[derive(Clone, Copy)]
enum Storage {
    F32 = 0,
    F16 = 1,
    Q8 = 8,
}

#[derive(Deserialize)]
struct Config {
    vocab_size: u32,
    max_source_positions: u32,
    max_target_positions: u32,
    d_model: u32,
    encoder_attention_heads: u32,
    encoder_layers: u32,
    decoder_attention_heads: u32,
    decoder_layers: u32,
    num_mel_bins: u8,
}

pub(super) fn convert(checkpoint: &Checkpoint, target: &Path) -> io::Result<()> {
    let config: Config = read_json(&checkpoint.config)?;
    let vocabulary = read_json(&checkpoint.vocabulary)?;
    let in_weights = |error| with_file_name(&checkpoint.weights, error);
    let weights = Weights::open(&checkpoint.weights).map_err(in_weights)?;

    let mut out = BufWriter::new(File::create(target)?);
    let (width, bands) = (config.d_model, config.num_mel_bins.into());
    write_numbers(&mut out, &[MAGIC, config.vocab_size])?;
    let encoder = [
        config.max_source_positions,
        width,
        config.encoder_attention_heads,
        config.encoder_layers,
    ];
    let decoder = [
        config.max_target_positions,
        width,
        config.decoder_attention_heads,
        config.decoder_layers,
    ];
    write_numbers(
        &mut out,
        [encoder, decoder, [bands, FILE_TYPE, bands, BINS]].as_flattened(),
    )?;
    write_values(&mut out, &mel_filters(bands), Storage::F32)?;
    write_vocabulary(&mut out, vocabulary)?;

    for (name, tensor) in &weights.tensors {
        // Skip the output layer, which is a copy of the token embedding.
        let Some(name) = name.strip_prefix("model.").map(whisper_cpp_name) else {
            continue;
        };
        let mut shape = tensor.shape.clone();
        let storage = match shape.len() {
            3 => Storage::F16,
            2 if !name.ends_with("positional_embedding") => Storage::Q8,
            _ => Storage::F32,
        };
        if name.contains(".conv") && name.ends_with(".bias") {
            shape.push(1);
        }
        shape.reverse();
        write_numbers(
            &mut out,
            &[shape.len() as u32, name.len() as u32, storage as u32],
        )?;
        write_numbers(&mut out, &shape)?;
        out.write_all(name.as_bytes())?;
        write_values(
            &mut out,
            &weights.values(tensor).map_err(in_weights)?,
            storage,
        )?;
    }
    out.into_inner()?.sync_all()
}

fn read_json<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    let read = || Ok(serde_json::from_slice(&fs::read(path)?)?);
    read().map_err(|error| with_file_name(path, error))
}

/// Adds the file's name to an error.
fn with_file_name(path: &Path, error: io::Error) -> io::Error {
    let name = path.file_name().unwrap_or_default().display();
    io::Error::other(format!("{name} is not that of a Whisper model ({error})"))
}

fn whisper_cpp_name(name: &str) -> String {
    match name {
        "encoder.layer_norm.weight" | "encoder.layer_norm.bias" => {
            return name.replace("layer_norm", "ln_post");
        }
        _ if name.contains("embed_positions") => {
            return name.replace("embed_positions.weight", "positional_embedding");
        }
        _ => {}
    }
    let parts = name.split('.').map(|part| match part {
        "layers" => "blocks",
        "embed_tokens" => "token_embedding",
        "self_attn" => "attn",
        "encoder_attn" => "cross_attn",
        "q_proj" => "query",
        "k_proj" => "key",
        "v_proj" => "value",
        "out_proj" => "out",
        "fc1" => "mlp.0",
        "fc2" => "mlp.2",
        "layer_norm" => "ln",
        "self_attn_layer_norm" => "attn_ln",
        "encoder_attn_layer_norm" => "cross_attn_ln",
        "final_layer_norm" => "mlp_ln",
        same => same,
    });
    parts.collect::<Vec<_>>().join(".")
}

/// Computes Slaney's triangular mel filters, which only some checkpoints include.
fn mel_filters(bands: u32) -> Vec<f32> {
    // The scale is linear up to 1 kHz, which is 15 mels, and logarithmic above.
    let growth = 6.4f64.ln() / 27.0;
    let highest = f64::from(WHISPER_RATE) / 2.0;
    let all_mels = 15.0 + (highest / 1000.0).ln() / growth;
    let edge = |index: u32| match all_mels * f64::from(index) / f64::from(bands + 1) {
        mels @ ..15.0 => mels * 1000.0 / 15.0,
        mels => 1000.0 * (growth * (mels - 15.0)).exp(),
    };
    let filter = |band| {
        let (low, peak, high) = (edge(band), edge(band + 1), edge(band + 2));
        (0..BINS).map(move |bin| {
            let hertz = highest * f64::from(bin) / f64::from(BINS - 1);
            let height = ((hertz - low) / (peak - low)).min((high - hertz) / (high - peak));
            (height.max(0.0) * 2.0 / (high - low)) as f32
        })
    };
    (0..bands).flat_map(filter).collect()
}

fn write_vocabulary(out: &mut impl Write, vocabulary: HashMap<String, u32>) -> io::Result<()> {
    // Tokens are bytes. Those that do not print are spelled with the characters from U+0100 on.
    let unprintable: Vec<u8> = (0..=0x20).chain(0x7f..=0xa0).chain([0xad]).collect();
    let byte = |c: char| {
        u8::try_from(c)
            .ok()
            .or_else(|| unprintable.get(c as usize - 0x100).copied())
    };
    let mut tokens: Vec<_> = vocabulary.into_iter().collect();
    tokens.sort_by_key(|&(_, id)| id);
    write_numbers(out, &[tokens.len() as u32])?;
    for (token, _) in tokens {
        let bytes: Vec<u8> = token.chars().filter_map(byte).collect();
        write_numbers(out, &[bytes.len() as u32])?;
        out.write_all(&bytes)?;
    }
    Ok(())
}

fn write_numbers(out: &mut impl Write, numbers: &[u32]) -> io::Result<()> {
    numbers
        .iter()
        .try_for_each(|n| out.write_all(&n.to_le_bytes()))
}

fn write_values(out: &mut impl Write, values: &[f32], storage: Storage) -> io::Result<()> {
    let half = |value| f16::from_f32(value).to_le_bytes();
    match storage {
        Storage::F32 => values
            .iter()
            .try_for_each(|v| out.write_all(&v.to_le_bytes())),
        Storage::F16 => values.iter().try_for_each(|&v| out.write_all(&half(v))),
        Storage::Q8 => values.as_chunks::<BLOCK>().0.iter().try_for_each(|block| {
            let scale = block.iter().fold(0f32, |most, v| most.max(v.abs())) / 127.0;
            out.write_all(&half(scale))?;
            // A block of zeros divides to NaN, which casts to zero.
            out.write_all(&block.map(|v| ((v / scale).round() as i8).cast_unsigned()))
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are from `preprocessor_config.json` of openai/whisper-base.
    #[test]
    fn the_filters_are_those_that_whisper_was_trained_with() {
        let filters = mel_filters(80);
        for (band, bin, expected) in [
            (0, 1, 0.0248626),
            (0, 5, 0.0000000),
            (26, 25, 0.0221142),
            (50, 63, 0.0094623),
            (79, 195, 0.0022438),
        ] {
            let found = filters[band * BINS as usize + bin];
            assert!((found - expected).abs() < 1e-7, "{band} {bin}: {found}");
        }
    }
}
