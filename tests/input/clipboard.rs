//! The user's clipboard outlives a paste and the service. `tests/wayland` runs this too.

use std::process::Stdio;

use deskhand_testkit::{Desktop, Page, is_running, wait_for, wait_until};
use serde_json::json;

/// F2 copies three formats. Noise does not compress, so X11 cannot pass the picture in one piece.
const PAGE: &str = r#"
<textarea id=text aria-label=Letter autofocus></textarea>
<script>
  document.onkeydown = async (key) => {
    if (key.key != "F2") return;
    const canvas = new OffscreenCanvas(400, 400), noise = new ImageData(400, 400);
    noise.data.forEach((_, at) => noise.data[at] = Math.random() * 256);
    canvas.getContext("2d").putImageData(noise, 0, 0);
    await navigator.clipboard.write([new ClipboardItem({
      "text/plain": "Zoë's own", "text/html": "<b>Zoë's own</b>", "image/png": canvas.convertToBlob(),
    })]);
    report({copied: true});
  };
</script>"#;

/// Sends a line to a socket, which admits only the desktop's own user.
const SAY: &str = "import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); \
    s.sendall(sys.argv[2].encode() + b'\\n'); s.recv(99)";

const FORMATS: [&str; 3] = ["text/plain;charset=utf-8", "text/html", "image/png"];
const FIELD: &str = r#"textbox "Letter""#;

/// `browse` shows the page in Chromium. `paste` is a command that prints the format named after it.
pub fn outlives_the_service(desktop: &Desktop, browse: impl Fn(&Page), paste: &[&str]) {
    let page = Page::serve("Letter", PAGE);
    browse(&page);
    desktop.see_until("chromium", FIELD);
    let contents = || {
        FORMATS.map(|format| {
            let mut command = desktop.command("timeout");
            command.arg("30").args(paste).arg(format);
            command.stdout(Stdio::piped()).output().unwrap().stdout
        })
    };
    let copy = || {
        let before = page.history("copied").len();
        desktop.ok(&["key", "F2", "--app", "chromium"]);
        wait_until("the copy", || page.history("copied").len() > before);
    };
    // On GNOME, reading the clipboard takes the keyboard for a moment.
    let has_keyboard = || {
        wait_until("the browser to have the keyboard", || {
            desktop
                .json(&["apps"])
                .to_string()
                .contains(r#""active":true"#)
        });
    };
    let write = |letter: &str| {
        has_keyboard();
        desktop.ok(&["set", FIELD, letter, "--app", "chromium"]);
        page.wait_for_eval("text.value", letter);
    };
    let signal = |name: &str, pid: u32| drop(desktop.run("kill", &[name, &pid.to_string()]));

    write("onto an empty\nclipboard");
    desktop.end_service();
    assert_eq!(contents()[0], b"");
    write("and again,\nby a new service");

    copy();
    let copied = wait_for("all formats", || {
        Some(contents())
            .filter(|it| it[0] == "Zoë's own".as_bytes() && it[2].len() > 200_000)
            .ok_or("some are missing")
    });
    let survives = |how: &str, end: &dyn Fn(u32)| {
        let service = desktop.service();
        end(service);
        wait_until("the service to end", || !is_running(service));
        wait_until(&format!("the clipboard after {how}"), || {
            contents() == copied
        });
    };

    write("first\nletter");
    survives("SIGTERM", &|pid| signal("-TERM", pid));
    write("second\nletter");
    survives("SIGKILL", &|pid| signal("-KILL", pid));
    write("third\nletter");
    survives("an upgrade", &|_| {
        let socket = desktop.service_socket().display().to_string();
        let hello = json!({"hello": {"version": "999.0.0", "replace": true}}).to_string();
        desktop.run("/usr/bin/python3", &["-c", SAY, &socket, &hello]);
    });

    // The text never shows, so the paste is still under way when the service is killed.
    page.eval("text.onpaste = (it) => (report({got: it.clipboardData.getData('text')}), false); 0");
    has_keyboard();
    desktop.deskhand_in_background(&["set", FIELD, "is\nrefused", "--app", "chromium"]);
    page.wait_for("got", "is\nrefused");
    survives("a kill in the middle", &|pid| signal("-KILL", pid));
    page.eval("text.onpaste = null");

    desktop.configure("[service]\nidle_seconds = 1\n");
    let mut agent = desktop.mcp();
    agent.ok("apps", json!({}));
    write("last\nletter");
    let agent = std::cell::RefCell::new(agent);
    survives("an idle end", &|_| agent.borrow_mut().close());
    let files = desktop.files_with("Zoë's own");
    assert!(files.iter().all(|it| !it.contains("deskhand")), "{files:?}");

    has_keyboard();
    copy();
    wait_until("deskhand's last process to end", || {
        let mut programs = desktop
            .processes()
            .into_iter()
            .flat_map(|it| it.1.into_iter().next());
        programs.all(|program| !program.ends_with("deskhand"))
    });
}
