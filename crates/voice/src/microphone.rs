//! Records from a microphone for as long as a recording is open.

use std::sync::Arc;
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, Device, ErrorKind, SampleFormat, SizedSample, Stream, StreamConfig};

use crate::Error;
use crate::activity::Activity;
use crate::audio::mix_down;
use crate::recording::Recording;

const OPEN_TIMEOUT: Duration = Duration::from_secs(10);

/// The name of the microphone that this setting chooses, if that can be opened. Nothing is recorded.
pub fn microphone_name(wanted: Option<&str>) -> Result<String, Error> {
    let device = choose(wanted)?;
    device.default_input_config().map_err(explain)?;
    Ok(device.description().map_err(explain)?.name().into())
}

/// The names that the `microphone` setting can have.
fn microphones() -> Result<Vec<String>, Error> {
    let mut names: Vec<_> = devices()?.into_iter().map(|(name, _)| name).collect();
    names.dedup();
    Ok(names)
}

/// Feeds the microphone's sound to a recording, and blocks until that ends.
pub(crate) fn record(name: Option<&str>, recording: &Arc<Recording>) {
    match choose(name).and_then(|device| open(&device, recording).map_err(explain)) {
        Ok(_stream) => recording.wait_for_end(),
        Err(error) => recording.fail(error),
    }
}

fn host() -> cpal::Host {
    // ALSA would print several lines for each device that it cannot open.
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
    cpal::default_host()
}

fn devices() -> Result<Vec<(String, Device)>, Error> {
    let devices = host().input_devices().map_err(explain)?;
    let named =
        devices.filter_map(|device| Some((device.description().ok()?.name().into(), device)));
    Ok(named.collect())
}

fn choose(wanted: Option<&str>) -> Result<Device, Error> {
    let Some(wanted) = wanted else {
        let default = host().default_input_device();
        return default.ok_or_else(|| Error::NoMicrophone("the system has none".into()));
    };
    let part = wanted.trim().to_lowercase();
    let matches = devices()?
        .into_iter()
        .filter(|(name, _)| name.to_lowercase().contains(&part));
    // Prefer the shortest match, which is the exact name if a device has that.
    match matches.min_by_key(|(name, _)| name.len()) {
        Some((_, device)) => Ok(device),
        None => Err(Error::UnknownMicrophone {
            wanted: wanted.into(),
            found: microphones()?,
        }),
    }
}

fn open(device: &Device, recording: &Arc<Recording>) -> Result<Stream, cpal::Error> {
    let offered = device.default_input_config()?;
    let build = match offered.sample_format() {
        SampleFormat::U8 => build::<u8>,
        SampleFormat::I16 => build::<i16>,
        SampleFormat::I24 => build::<cpal::I24>,
        SampleFormat::I32 => build::<i32>,
        _ => build::<f32>,
    };
    let usual = offered.config();
    // Sound that is still in the device's buffer when the key is released is lost, so ask for a
    // short buffer.
    let buffer_size = BufferSize::Fixed(Activity::frame_length(usual.sample_rate) as u32);
    let stream = build(
        device,
        StreamConfig {
            buffer_size,
            ..usual
        },
        recording,
    )
    .or_else(|_| build(device, usual, recording))?;
    stream.play()?;
    Ok(stream)
}

fn build<T>(
    device: &Device,
    config: StreamConfig,
    recording: &Arc<Recording>,
) -> Result<Stream, cpal::Error>
where
    T: SizedSample,
    f32: cpal::FromSample<T>,
{
    let (heard, failed) = (recording.clone(), recording.clone());
    device.build_input_stream(
        config,
        move |samples: &[T], _: &_| {
            let mono = mix_down(samples, config.channels.into(), |sample| sample.to_sample());
            heard.append(config.sample_rate, &mono);
        },
        move |error| match error.kind() {
            ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied => {}
            // Fail the whole request, since half a sentence can have another meaning.
            _ => failed.fail(Error::MicrophoneLost(error.to_string())),
        },
        Some(OPEN_TIMEOUT),
    )
}

fn explain(error: cpal::Error) -> Error {
    match error.kind() {
        ErrorKind::PermissionDenied => Error::NoPermission,
        _ => Error::NoMicrophone(error.to_string()),
    }
}
