//! `deskhand transcribe`

use std::fs::{self, File};

use deskhand_testkit::run;

use crate::{SAVE, User, clip, model, words};

/// One recording of all the clips is longer than a piece, so this covers the joining of pieces too.
#[test]
fn the_text_is_that_of_the_reference_implementation() {
    let user = User::new();
    let (mut files, mut whole) = (String::new(), String::new());
    for line in include_str!("clips/reference.tsv").lines() {
        let (name, reference) = line.split_once('\t').unwrap();
        let file = format!("{name}.wav");
        user.sox(&clip(name), &format!("{file} pad 0.3 0.4"));
        assert_eq!(words(&user.transcribe(&file).ok()), words(reference));
        files += &format!("{file} ");
        whole += &format!("{reference} ");
    }
    user.sox(
        "--combine=concatenate".as_ref(),
        &format!("{files} all.wav"),
    );
    assert_eq!(words(&user.transcribe("all.wav").ok()), words(&whole));
}

#[test]
fn any_usual_rate_depth_and_channel_count_gives_the_same_text() {
    let user = User::new();
    for kind in [
        "-r 8000 -b 8 it.wav",
        "-r 44100 -b 24 it.wav remix 0 1",
        "-r 48000 -b 32 -e float -c 6 it.wav",
        "-r 96000 -b 32 it.wav vol 0.05",
    ] {
        user.sox(&clip("save"), kind);
        assert_eq!(
            words(&user.transcribe("it.wav").ok()),
            words(SAVE),
            "{kind}"
        );
    }

    let mut piped = user.command(&["-", "--model", model(), "--json"]);
    let reply = run(piped.stdin(File::open(user.home().join("it.wav")).unwrap())).json();
    assert_eq!(reply["text"], SAVE);
}

#[test]
fn silence_and_noise_give_no_text() {
    let user = User::new();
    for sound in [
        "trim 0 0",
        "trim 0 3",
        "synth 3 whitenoise vol 0.5",
        "synth 2 pinknoise fade 0.5 2 0.5 pad 1 1",
        "synth 2 brownnoise pad 1 1",
        "synth 3 sawtooth 100 vol 0.2",
        // These two have a pitch and stand out, so it is the model that has to turn them down.
        "synth 0.4 sine 330 fade 0.1 0.4 0.2 pad 1 1",
        "synth 1.5 pluck G3 pad 1 1",
    ] {
        user.sox("-n".as_ref(), &format!("-r 44100 -b 16 it.wav {sound}"));
        let output = user.transcribe("it.wav");
        assert_eq!((output.code, &*output.stdout), (Some(1), ""), "{sound}");
        assert!(output.stderr.contains("error[no_speech]"), "{output}");
    }
}

#[test]
fn a_bad_file_or_language_is_named_with_the_next_step() {
    let user = User::new();
    user.sox(&clip("save"), "save.wav");
    fs::copy(clip("save"), user.home().join("flac.wav")).unwrap();
    fs::write(user.home().join("empty.wav"), "").unwrap();
    let huge = File::create(user.home().join("huge.wav")).unwrap();
    huge.set_len(1 << 31).unwrap();
    for (file, advice) in [
        ("missing.wav", "No such file"),
        ("flac.wav", "ffmpeg"),
        ("empty.wav", "ffmpeg"),
        ("huge.wav", "split it"),
        (".", "directory"),
    ] {
        let message = user.fails("invalid_file", &mut user.command(&[file]));
        assert!(
            message.contains(file) && message.contains(advice),
            "{message}"
        );
    }
    for (language, advice) in [("klingon", "such as \"en\""), ("German", "only English")] {
        let mut command = user.command(&["save.wav", "--model", model(), "--language", language]);
        let message = user.fails("invalid_argument", &mut command);
        assert!(message.contains(advice), "{message}");
    }
}
