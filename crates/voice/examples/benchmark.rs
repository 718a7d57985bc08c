//! Word errors and the time from release to text, beside whisper.cpp's stock settings.
//!
//! `bench/voice` makes the clips and runs this. With `--accuracy` every voice says every command and
//! nothing is timed; otherwise the voices take turns, and speak in real time. `--alone` leaves out the
//! stock settings, for comparing models.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use deskhand_voice::{Audio, Event, Settings, Voice};
use whisper_rs::{FullParams, SamplingStrategy, WhisperContext, WhisperState};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RATE: usize = 16_000;
/// The silence between the press and the first word, and between the last word and the release.
const BEFORE: usize = RATE * 3 / 10;
const AFTER: usize = RATE / 4;
/// What a microphone delivers at once.
const CHUNK: usize = RATE / 50;

#[derive(Default)]
struct Score {
    words: usize,
    errors: usize,
    times: Vec<Duration>,
}

impl Score {
    fn add(&mut self, who: &str, said: &str, (heard, time): (String, Duration)) {
        let errors = edit_distance(&words(said), &words(&heard));
        if errors > 0 {
            eprintln!("{who}: {heard:?} for {said:?}");
        }
        self.words += words(said).len();
        self.errors += errors;
        self.times.push(time);
        self.times.sort();
    }

    fn milliseconds(&self, percentile: usize) -> f64 {
        self.times[self.times.len() * percentile / 100].as_secs_f64() * 1e3
    }
}

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [commands, clips, models, options @ ..] = &args[..] else {
        return Err("run bench/voice".into());
    };
    let timed = !options.iter().any(|option| option == "--accuracy");
    let alone = options.iter().any(|option| option == "--alone");
    let option = |name: &str| options.iter().skip_while(|o| *o != name).nth(1);
    let threads = match option("--threads") {
        Some(count) => count.parse()?,
        None => thread::available_parallelism()?.get().min(4) as u8,
    };
    let settings = Settings {
        model: option("--model").cloned(),
        threads: Some(threads.try_into()?),
        ..Settings::default()
    };
    let commands = fs::read_to_string(commands)?;
    let mut cases = Vec::new();
    let speakers = sorted(clips.as_ref(), Path::is_dir)?;
    for (turn, speaker) in speakers.iter().enumerate() {
        let all = commands
            .lines()
            .zip(sorted(speaker, Path::is_file)?)
            .enumerate();
        let own = all.filter(|(index, _)| !timed || index % speakers.len() == turn);
        cases.extend(own.map(|(_, case)| case));
    }

    let voice = Voice::new(settings, models.into());
    voice.transcribe(Audio::read_wav(&cases[0].1)?, drop)?;
    let model = voice.model_file()?.ok_or("no model")?;
    // These leave out flash attention, which on a CPU would only slow the stock settings down.
    let mut state = WhisperContext::new_with_params(&model, Default::default())?.create_state()?;

    let [mut stock, mut at_once, mut live] = <[Score; 3]>::default();
    for (said, file) in &cases {
        let clip = as_recorded(Audio::read_wav(file)?)?;
        if !alone {
            stock.add(
                "stock",
                said,
                with_stock_settings(&mut state, &clip, threads)?,
            );
        }
        at_once.add("whole clip", said, with_deskhand(&voice, &clip, false)?);
        if timed {
            live.add("live", said, with_deskhand(&voice, &clip, true)?);
        }
    }

    let name = model.file_name().unwrap_or_default().display();
    println!(
        "{} clips, {} words, {name}, {threads} threads\n",
        cases.len(),
        at_once.words
    );
    println!(
        "| | Word errors | Median ms | 90th percentile | Times faster |\n|---|---|---|---|---|"
    );
    for (name, score) in [
        ("Stock whisper.cpp settings", &stock),
        ("deskhand, given the whole clip at the release", &at_once),
        ("deskhand, listening as it is spoken", &live),
    ] {
        if score.words == 0 {
            continue;
        }
        let rate = 100.0 * score.errors as f64 / score.words as f64;
        let (median, slow) = (score.milliseconds(50), score.milliseconds(90));
        let ratio = if alone {
            f64::NAN
        } else {
            stock.milliseconds(50) / median
        };
        match timed {
            true => println!("| {name} | {rate:.1}% | {median:.0} | {slow:.0} | {ratio:.1} |"),
            false => println!("| {name} | {rate:.1}% | | | |"),
        }
    }
    Ok(())
}

fn sorted(folder: &Path, keep: fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.filter(|path| keep(path)).collect();
    paths.sort();
    Ok(paths)
}

/// The clip as a held key would record it: between two silences of known length, in a quiet room.
fn as_recorded(audio: Audio) -> Result<Vec<f32>> {
    let samples = audio.for_whisper()?;
    let end = samples.iter().rposition(|s| s.abs() > 0.02).unwrap_or(0);
    let padded = [&[0.0; BEFORE], &samples[..end], &[0.0; AFTER]].concat();
    let mut seed = 1u32;
    let with_hiss = padded.into_iter().map(|sample| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        0.5 * sample + 0.006 * (seed as f32 / u32::MAX as f32 - 0.5)
    });
    Ok(with_hiss.collect())
}

/// The library's defaults, with its greedy search, which is the faster of its two.
fn with_stock_settings(
    state: &mut WhisperState,
    clip: &[f32],
    threads: u8,
) -> Result<(String, Duration)> {
    let mut params = FullParams::new(SamplingStrategy::Greedy { best_of: 5 });
    params.set_n_threads(threads.into());
    params.set_print_progress(false);
    let released = Instant::now();
    state.full(params, clip)?;
    let text = state.as_iter().map(|segment| segment.to_string()).collect();
    Ok((text, released.elapsed()))
}

fn with_deskhand(voice: &Voice, clip: &[f32], in_real_time: bool) -> Result<(String, Duration)> {
    let (events, received) = mpsc::channel();
    let listening = voice.listen_to_caller(move |event| drop(events.send(event)));
    let pressed = Instant::now();
    let mut spoken = Duration::ZERO;
    for chunk in clip.chunks(if in_real_time { CHUNK } else { clip.len() }) {
        if in_real_time {
            spoken += Duration::from_secs_f64(chunk.len() as f64 / RATE as f64);
            thread::sleep(spoken.saturating_sub(pressed.elapsed()));
        }
        listening.hear(RATE as u32, chunk);
    }
    listening.finish();
    let text = received.iter().find_map(|event| match event {
        Event::Done(text) => Some(text.unwrap_or_default()),
        _ => None,
    });
    Ok((text.ok_or("no result")?, pressed.elapsed() - spoken))
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'');
    words
        .filter(|w| !w.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn edit_distance(said: &[String], heard: &[String]) -> usize {
    let mut row: Vec<usize> = (0..=heard.len()).collect();
    for word in said {
        let mut next = vec![row[0] + 1];
        for (at, other) in heard.iter().enumerate() {
            let replaced = row[at] + usize::from(word != other);
            next.push(replaced.min(row[at + 1] + 1).min(next[at] + 1));
        }
        row = next;
    }
    row[heard.len()]
}
