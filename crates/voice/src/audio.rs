//! Sound in memory: reading it, mixing it down and resampling it.

use std::fs::File;
use std::io::{Cursor, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use hound::{SampleFormat, WavReader};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction};

use crate::Error;

/// The rate that Whisper was trained on.
pub(crate) const WHISPER_RATE: u32 = 16_000;

pub(crate) const RATES: RangeInclusive<u32> = 4_000..=384_000;

const MAX_FILE_BYTES: u64 = 1 << 30;

/// Mono sound, with samples from -1 to 1.
#[derive(Clone, Debug, Default)]
pub struct Audio {
    pub(crate) rate: u32,
    pub(crate) samples: Vec<f32>,
}

impl Audio {
    /// Reads a WAV file of integer or 32-bit float samples, and mixes its channels.
    pub fn read_wav(path: &Path) -> Result<Self, Error> {
        let read = || {
            let file = File::open(path)?;
            let mut bytes = Vec::new();
            let size = file.metadata()?.len();
            // A pipe has no size, so the limit applies to reading too.
            if size > MAX_FILE_BYTES || file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)? >> 30 > 0
            {
                return Err(std::io::Error::other("it is over 1 GiB; split it"));
            }
            Self::from_wav(bytes).map_err(|cause| {
                std::io::Error::other(format!(
                    "it is not WAV with integer or 32-bit float samples ({cause}); \
                     convert it with `ffmpeg -i FILE out.wav`"
                ))
            })
        };
        read().map_err(|cause| Error::BadAudio {
            path: path.into(),
            cause: cause.to_string(),
        })
    }

    fn from_wav(mut bytes: Vec<u8>) -> Result<Self, hound::Error> {
        fit_length_to_data(&mut bytes);
        let reader = WavReader::new(Cursor::new(bytes))?;
        let spec = reader.spec();
        if !RATES.contains(&spec.sample_rate) {
            return Err(hound::Error::FormatError("its sample rate is out of range"));
        }
        let samples: Result<Vec<f32>, _> = match spec.sample_format {
            SampleFormat::Float => reader.into_samples().collect(),
            SampleFormat::Int => {
                let full_scale = 2f32.powi(i32::from(spec.bits_per_sample) - 1);
                let samples = reader.into_samples::<i32>();
                samples.map(|s| Ok(s? as f32 / full_scale)).collect()
            }
        };
        Ok(Self {
            rate: spec.sample_rate,
            samples: mix_down(&samples?, spec.channels.into(), |sample| sample),
        })
    }

    pub fn seconds(&self) -> f64 {
        self.samples.len() as f64 / f64::from(self.rate.max(1))
    }

    /// Resamples the sound to Whisper's rate of 16 kHz.
    pub fn for_whisper(self) -> Result<Vec<f32>, Error> {
        if self.rate == WHISPER_RATE {
            return Ok(self.samples);
        }
        let resample = || -> Result<_, Box<dyn std::error::Error>> {
            let ratio = f64::from(WHISPER_RATE) / f64::from(self.rate);
            let filter = SincInterpolationParameters::new(128, WindowFunction::BlackmanHarris2);
            let mut resampler = Async::new_sinc(ratio, 1.0, &filter, 1024, 1, FixedAsync::Input)?;
            let input = InterleavedSlice::new(&self.samples, 1, self.samples.len())?;
            let output = resampler.process_all(&input, self.samples.len(), None)?;
            Ok(output.take_data())
        };
        resample().map_err(|error| Error::Recognition(error.to_string()))
    }
}

/// Corrects the data length in a WAV header. It is wrong if the recorder wrote to a pipe or was
/// interrupted.
fn fit_length_to_data(wav: &mut [u8]) -> Option<()> {
    let (mut at, mut frame) = (12, 1);
    loop {
        let length = u32::from_le_bytes(*wav.get(at + 4..)?.first_chunk()?) as usize;
        let body = at + 8;
        match &wav[at..at + 4] {
            b"fmt " => frame = u16::from_le_bytes(*wav.get(body + 12..)?.first_chunk()?).max(1),
            b"data" => {
                let present = wav.len() - body;
                if length == 0 || length > present {
                    let whole = (present - present % usize::from(frame)) as u32;
                    wav[at + 4..body].copy_from_slice(&whole.to_le_bytes());
                }
                return Some(());
            }
            _ => {}
        }
        at = body + length.next_multiple_of(2);
    }
}

/// Averages interleaved channels.
pub(crate) fn mix_down<T: Copy>(samples: &[T], channels: usize, to_f32: fn(T) -> f32) -> Vec<f32> {
    (samples.chunks_exact(channels.max(1)))
        .map(|frame| frame.iter().map(|&s| to_f32(s)).sum::<f32>() / frame.len() as f32)
        .map(|mean| {
            if mean.is_nan() {
                0.0
            } else {
                mean.clamp(-1.0, 1.0)
            }
        })
        .collect()
}

/// The power of the samples about their mean, in decibels below full scale.
pub(crate) fn decibels(samples: &[f32]) -> f32 {
    let count = samples.len().max(1) as f32;
    let mean = samples.iter().sum::<f32>() / count;
    let power = samples.iter().map(|s| (s - mean).powi(2)).sum::<f32>() / count;
    10.0 * power.max(1e-12).log10()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    /// Half a second of a 440 Hz tone at half of full scale, whose power is -9 dB.
    fn wav(sample_rate: u32, bits_per_sample: u16, float: bool, channels: u16) -> Vec<u8> {
        let sample_format = [SampleFormat::Int, SampleFormat::Float][usize::from(float)];
        let spec = hound::WavSpec {
            channels,
            sample_rate,
            bits_per_sample,
            sample_format,
        };
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
        for i in 0..sample_rate / 2 * u32::from(channels) {
            let time = (i / u32::from(channels)) as f32 / sample_rate as f32;
            let sample = 0.5 * (TAU * 440.0 * time).sin();
            let scaled = sample * 2f32.powi(i32::from(bits_per_sample) - 1);
            match float {
                true => writer.write_sample(sample).unwrap(),
                false => writer.write_sample(scaled as i32).unwrap(),
            }
        }
        writer.finalize().unwrap();
        bytes.into_inner()
    }

    #[test]
    fn every_usual_format_gives_the_same_sound() {
        for (rate, bits, float, channels) in [
            (8_000, 8, false, 1),
            (16_000, 16, false, 1),
            (22_050, 16, false, 2),
            (44_100, 24, false, 2),
            (48_000, 32, true, 6),
            (96_000, 32, false, 1),
        ] {
            let audio = Audio::from_wav(wav(rate, bits, float, channels)).unwrap();
            let samples = audio.for_whisper().unwrap();
            assert!(samples.len().abs_diff(8_000) <= 1, "{rate}");
            assert!((decibels(&samples) + 9.0).abs() < 0.3, "{rate}");
            let middle = samples[2_000..6_000].windows(2);
            let cycles = middle.filter(|s| s[0] < 0.0 && s[1] >= 0.0).count();
            assert!(cycles.abs_diff(110) <= 1, "{rate}: {cycles}");
        }
    }

    #[test]
    fn a_wrong_length_loses_nothing() {
        for length in [0, u32::MAX, 0x7fff_f000] {
            let mut bytes = wav(16_000, 16, false, 2);
            bytes[40..44].copy_from_slice(&length.to_le_bytes());
            bytes.pop();
            assert_eq!(Audio::from_wav(bytes).unwrap().samples.len(), 7_999);
        }
    }

    #[test]
    fn a_damaged_header_never_panics() {
        let good = wav(8_000, 24, false, 2);
        for at in 0..70 {
            assert!(at > 60 || Audio::from_wav(good[..at].to_vec()).is_err());
            for byte in [0, 1, 0x80, 0xff] {
                let mut bytes = good[..200].to_vec();
                bytes[at] = byte;
                let _ = Audio::from_wav(bytes);
            }
        }
    }
}
