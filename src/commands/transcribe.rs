//! `deskhand transcribe`

use std::{
    io::{IsTerminal, Write, stderr},
    path::PathBuf,
    process::ExitCode,
};

use deskhand_desktop::{Code, Error, Result};
use deskhand_os::folders;
use deskhand_setup::settings::Settings;
use deskhand_voice::{self as voice, Audio, Event, Voice};
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use serde_json::json;

use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// A WAV file, or - for standard input
    file: PathBuf,
    /// A Whisper size such as base.en, a Hugging Face repository, or a model's file or folder
    #[arg(long)]
    model: Option<String>,
    /// A language's code or English name, or auto
    #[arg(long)]
    language: Option<String>,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let mut settings = Settings::load()?.voice;
    settings.model = arguments.model.or(settings.model);
    settings.language = arguments.language.unwrap_or(settings.language);
    let audio = match arguments.file.as_os_str() == "-" {
        true => Audio::read_wav("/dev/stdin".as_ref()),
        false => Audio::read_wav(&arguments.file),
    };
    let audio = audio.map_err(explain)?;
    let seconds = audio.seconds();

    let mut download: Option<ProgressBar> = None;
    let text = Voice::new(settings, folders::models()?).transcribe(audio, |event| {
        if let Event::Downloading { done, total } = event {
            let bar = download.get_or_insert_with(|| progress(total));
            bar.set_position(done);
            if done == total {
                bar.finish_and_clear();
            }
        }
    });
    drop(download);
    let text = text.map_err(explain)?;
    output.print(&text, || json!({ "text": text, "seconds": seconds }));
    Ok(ExitCode::SUCCESS)
}

fn progress(total: u64) -> ProgressBar {
    const TITLE: &str = "Downloading the speech model";
    if !stderr().is_terminal() {
        let _ = writeln!(stderr(), "{TITLE} ({})", HumanBytes(total));
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}");
    ProgressBar::new(total)
        .with_style(style.expect("the template is valid"))
        .with_message(TITLE)
}

fn explain(error: voice::Error) -> Error {
    use voice::Error::*;
    let code = match error {
        NoSpeech => Code::NoSpeech,
        UnknownLanguage(_) | EnglishOnly(_) => Code::InvalidArgument,
        UnknownModel(_) | Download { .. } | BadModel { .. } => Code::NoModel,
        BadAudio { .. } => Code::InvalidFile,
        _ => Code::Failed,
    };
    Error::new(code, error.to_string())
}
