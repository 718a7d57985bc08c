//! Where the model comes from, and what happens when it cannot be had.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use deskhand_testkit::{run, wait_until};

use crate::{MODEL_FILE, SAVE, User, cache, clip, model};

/// What a transfer that breaks off delivers first.
const PART: usize = 20_000_000;

/// The files of `openai/whisper-tiny.en`.
fn checkpoint() -> PathBuf {
    let folder = cache().join("checkpoint");
    for name in ["config.json", "vocab.json", "model.safetensors"] {
        if !folder.join(name).exists() {
            let url = format!("https://huggingface.co/openai/whisper-tiny.en/resolve/main/{name}");
            let mut curl = Command::new("curl");
            curl.args([
                "-fsSL",
                "--retry",
                "3",
                "--max-time",
                "600",
                "--create-dirs",
            ]);
            curl.arg("-o").arg(folder.join("part")).arg(&url);
            assert!(curl.status().unwrap().success(), "cannot download {url}");
            fs::rename(folder.join("part"), folder.join(name)).unwrap();
        }
    }
    folder
}

/// Serves the checkpoint on loopback. The first transfer of the weights is cut off and the second
/// stalls. `starts` has the offset that each asked for.
fn answer(stream: TcpStream, folder: &Path, starts: &Mutex<Vec<usize>>) -> io::Result<()> {
    let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.by_ref().take_while(|it| !it.is_empty()).collect();
    let request: Vec<_> = head[0].split(' ').collect();
    let name = request[1].strip_prefix("/openai/whisper-tiny.en/resolve/main/");
    let Some(name) = name else {
        return write!(&stream, "HTTP/1.1 404 Not Found\r\n\r\n");
    };
    let range = |line: &String| {
        line.strip_prefix("range: bytes=")?
            .strip_suffix('-')?
            .parse()
            .ok()
    };
    let start: usize = head.iter().find_map(range).unwrap_or(0);
    let body = &fs::read(folder.join(name))?[start..];
    let (status, length) = (if start == 0 { 200 } else { 206 }, body.len());
    write!(
        &stream,
        "HTTP/1.1 {status} OK\r\nContent-Length: {length}\r\nETag: \"1\"\r\nConnection: close\r\n\r\n"
    )?;
    if request[0] == "HEAD" {
        return Ok(());
    }
    if length > PART {
        starts.lock().unwrap().push(start);
        let transfer = starts.lock().unwrap().len();
        if transfer <= 2 {
            (&stream).write_all(&body[..PART])?;
            if transfer == 2 {
                lines.next();
            }
            return Ok(());
        }
    }
    (&stream).write_all(body)
}

#[test]
fn an_interrupted_download_goes_on_and_gives_the_same_model() {
    let (folder, starts) = (checkpoint(), Arc::new(Mutex::new(Vec::new())));
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", hub.local_addr().unwrap());
    let (served, noted) = (folder.clone(), starts.clone());
    thread::spawn(move || {
        for stream in hub.incoming().flatten() {
            let _ = answer(stream, &served, &noted);
        }
    });
    let user = User::new();
    user.sox(&clip("save"), "save.wav");
    let using = |model| {
        let mut command = user.command(&["save.wav", "--model", model]);
        command.env("HF_ENDPOINT", &endpoint).env_remove("HF_TOKEN");
        command
    };
    let converted = user.home().join(MODEL_FILE);

    let message = user.fails("no_model", &mut using("tiny.en"));
    assert!(message.contains("try again"), "{message}");

    let mut stalled = using("tiny.en").stderr(Stdio::null()).spawn().unwrap();
    let part = converted
        .with_extension("download")
        .join("1/model.safetensors");
    wait_until("the second part", || {
        fs::metadata(&part).is_ok_and(|part| part.len() == 2 * PART as u64)
    });
    stalled.kill().unwrap();
    stalled.wait().unwrap();
    assert!(!converted.exists());

    let output = run(&mut using("tiny.en"));
    assert!(output.stderr.contains("Downloading the speech model"));
    assert_eq!(output.ok().trim(), SAVE);
    assert_eq!(*starts.lock().unwrap(), [0, PART, 2 * PART]);
    assert!(fs::read(&converted).unwrap() == fs::read(model()).unwrap());
    assert!(!part.exists());

    let offline = run(using("tiny.en").env("HF_HUB_OFFLINE", "1"));
    assert_eq!((offline.stdout.trim(), &*offline.stderr), (SAVE, ""));
    let message = user.fails("no_model", &mut using("someone/absent"));
    assert!(message.contains("404"), "{message}");

    let settings = format!("[voice]\nmodel = {folder:?}");
    fs::write(user.home().join("deskhand/config.toml"), settings).unwrap();
    assert_eq!(run(&mut user.command(&["save.wav"])).ok().trim(), SAVE);
}

#[test]
fn a_missing_or_damaged_model_is_named_with_the_next_step() {
    let user = User::new();
    user.sox(&clip("save"), "save.wav");
    let whole = fs::read(model()).unwrap();
    fs::write(user.home().join("half.bin"), &whole[..whole.len() / 2]).unwrap();
    fs::write(user.home().join("start.bin"), &whole[..100]).unwrap();
    fs::write(user.home().join("empty.bin"), "").unwrap();
    for (model, advice) in [
        ("huge", "name a size"),
        ("base.en", "HF_HUB_OFFLINE"),
        ("half.bin", "damaged"),
        ("start.bin", "damaged"),
        ("empty.bin", "damaged"),
        ("save.wav", "damaged"),
        (".", "config.json"),
    ] {
        let mut command = user.command(&["save.wav", "--model", model]);
        let message = user.fails("no_model", command.env("HF_HUB_OFFLINE", "1"));
        assert!(message.contains(advice), "{model}: {message}");
    }
}
