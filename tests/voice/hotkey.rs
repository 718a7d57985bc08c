//! Hold to talk, in the real launcher, with speech played into a virtual microphone.

use std::fs;

use deskhand_testkit::{Desktop, Process, run, wait_for, wait_until};
use serde_json::json;

use crate::{SAVE, clip, model, words};

const HOTKEY: &str = "super+j";

struct Launcher<'a> {
    desktop: &'a Desktop,
    process: Process,
}

impl<'a> Launcher<'a> {
    fn start(desktop: &'a Desktop) -> Self {
        let process = desktop.spawn(&mut desktop.deskhand_command(&["launcher"]));
        wait_until("the hotkeys", || {
            desktop.log().contains("The launcher is running")
        });
        Self { desktop, process }
    }

    #[track_caller]
    fn wait_for_text(&self, text: &str) {
        wait_for(&format!("the bar to show {text:?}"), || {
            let mut reader = self.desktop.command("/usr/bin/python3");
            reader.args(["-c", include_str!("bar.py")]);
            let shown = run(reader.arg(self.process.pid().to_string())).text();
            shown.contains(text).then_some(()).ok_or(shown)
        });
    }

    fn is_recording(&self) -> bool {
        let recorders = (self.desktop).run("pactl", &["list", "short", "source-outputs"]);
        !recorders.trim().is_empty()
    }

    /// Holds the hotkey and plays what sox makes of these arguments.
    #[track_caller]
    fn hold_and_play(&self, input: &str, effects: &str) {
        let mut sox = self.desktop.command("sox");
        sox.args(["-RD", input, "-r", "44100", "-b", "16", "sound.wav"]);
        run(sox.args(effects.split(' ')).args(["pad", "0.3", "0.7"])).ok();
        assert!(!self.is_recording());
        self.desktop.xdotool(&["keydown", HOTKEY]);
        self.wait_for_text("Listening");
        wait_until("the microphone to open", || self.is_recording());
        self.desktop.run("paplay", &["sound.wav"]);
    }

    #[track_caller]
    fn hold_and_say(&self, name: &str) {
        self.hold_and_play(clip(name).to_str().unwrap(), "vol 0.5");
    }

    #[track_caller]
    fn release(&self) {
        self.desktop.xdotool(&["keyup", HOTKEY]);
        wait_until("the microphone to close", || !self.is_recording());
    }

    fn megabytes(&self) -> u64 {
        deskhand_testkit::kilobytes(self.process.pid(), "RssAnon") / 1000
    }
}

/// A sound server whose only microphone hears whatever is played.
fn connect_microphone(desktop: &Desktop) {
    let mut server = desktop.command("pulseaudio");
    server.args(["-n", "--exit-idle-time=-1", "--disable-shm"]);
    server.args(["-L", "module-null-sink norewinds=1"]);
    desktop.spawn(server.args(["-L", "module-native-protocol-unix"]));
    wait_until("the sound server", || {
        run(desktop.command("pactl").arg("info")).code == Some(0)
    });
}

fn configure(desktop: &Desktop, more: &str) {
    let voice = format!("model = {:?}\n{more}", model());
    desktop.configure(&format!("agent = \"codex\"\n[voice]\n{voice}"));
}

#[test]
fn a_spoken_sentence_reaches_the_agent_and_nothing_else_does() {
    let mut desktop = Desktop::start();
    let agent = desktop.scripted_model();
    configure(&desktop, "");
    connect_microphone(&desktop);
    desktop.write("letter.txt", "");
    let editor = desktop.launch("mousepad", &["letter.txt"], "letter.txt");
    desktop.type_text("Dear Ada");
    let launcher = Launcher::start(&desktop);

    launcher.hold_and_play("-n", "synth 1 pinknoise vol 0.3");
    launcher.release();
    launcher.wait_for_text("Heard nothing");
    let without_model = launcher.megabytes();

    launcher.hold_and_say("undo");
    desktop.press("Escape");
    wait_until("Esc to close the microphone", || !launcher.is_recording());
    launcher.release();

    desktop.focus("letter.txt");
    launcher.hold_and_say("save");
    launcher.release();
    let mut turn = agent.turn();
    assert!(
        words(turn.prompt()).contains(&words(SAVE)),
        "{}",
        turn.prompt()
    );
    assert!(turn.prompt().contains(&format!("(pid {})", editor.pid())));
    assert!(!turn.context().contains("Undo that"));
    launcher.wait_for_text(SAVE);
    let app = editor.pid().to_string();
    turn.ok("menu", json!({"app": app, "path": "File > Save"}));
    turn.say("Saved.");
    desktop.wait_for_file("letter.txt", "Dear Ada");
    let model_megabytes = fs::metadata(model()).unwrap().len() / 1_000_000;
    assert!(launcher.megabytes() > without_model + model_megabytes);

    configure(&desktop, "review = true");
    desktop.focus("letter.txt");
    // The model punctuates this clip the same way each time, which it does not the two-word one.
    launcher.hold_and_say("question");
    launcher.release();
    launcher.wait_for_text("What does this error message mean?");
    desktop.type_text(" Twice.");
    desktop.press("Return");
    let turn = agent.turn();
    assert!(
        turn.prompt()
            .contains("What does this error message mean? Twice."),
        "{}",
        turn.prompt()
    );
    turn.say("Done.");
}

#[test]
fn a_missing_or_muted_microphone_is_explained() {
    let desktop = Desktop::start();
    // An agent that cannot start keeps `doctor` short.
    let settings = |voice| format!("agent = \"none\"\n[voice]\n{voice}");
    desktop.configure(&settings("microphone = \"Absent\""));
    let launcher = Launcher::start(&desktop);
    // While the file is broken, the last good settings hold.
    desktop.configure("[voice");
    // The commands that stand in for the hotkey where a compositor has none.
    desktop.ok(&["toggle", "--press"]);
    launcher.wait_for_text("No microphone is named \"Absent\"");
    desktop.ok(&["toggle", "--release"]);
    desktop.configure(&settings("microphone = \"Absent\""));
    let finding = desktop.doctor("microphone");
    assert!(finding["ok"] == false && finding["optional"] == true);
    assert!(finding["remedy"].to_string().contains("voice.microphone"));

    desktop.configure(&settings(""));
    let unplugged = desktop.write(".asoundrc", "pcm.!default { type hw card 31 }");
    let detail = desktop.doctor("microphone")["detail"].to_string();
    assert!(detail.contains("no microphone could be opened"), "{detail}");
    fs::remove_file(unplugged).unwrap();

    connect_microphone(&desktop);
    desktop.configure(&settings("microphone = \"pulseaudio\""));
    assert_eq!(desktop.doctor("microphone")["ok"], true);
    launcher.hold_and_play("-n", "trim 0 0.1");
    launcher.release();
    launcher.wait_for_text("unmute it");
}
