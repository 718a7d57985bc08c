//! The bar on a HiDPI screen, typed into through an input method.

use deskhand_testkit::{Desktop, assert_holds, run, wait_for, wait_until};

use crate::driver::{BAR, Launcher, NO_VOICE};

/// Starts IBus with its Korean engine, as the XIM server of what is started next.
fn start_input_method(desktop: &mut Desktop) {
    desktop.set_env("XMODIFIERS", "@im=ibus");
    desktop.spawn(desktop.command("ibus-daemon").args([
        "--xim",
        "--panel=disable",
        "--emoji-extension=disable",
        "--config=/usr/libexec/ibus-memconf",
    ]));
    wait_until("the input method", || {
        desktop
            .run("xprop", &["-root", "XIM_SERVERS"])
            .contains("ibus")
            && run(desktop.command("ibus").args(["engine", "hangul"])).code == Some(0)
    });
}

#[test]
fn korean_is_composed_in_a_bar_of_twice_the_size() {
    let mut desktop = Desktop::start();
    let agent = "agent = 'mute'\nagents.mute.command = ['true']";
    desktop.configure(&format!("{agent}\nlauncher.theme = 'dark'\n{NO_VOICE}"));
    let resources = [
        "-root",
        "-f",
        "RESOURCE_MANAGER",
        "8s",
        "-set",
        "RESOURCE_MANAGER",
    ];
    desktop.run("xprop", &[&resources[..], &["Xft.dpi: 192"]].concat());
    start_input_method(&mut desktop);
    let launcher = Launcher::start(&desktop);

    launcher.open("super+j");
    let bar = desktop.wait_for_window(BAR);
    let geometry = desktop.xdotool(&["getwindowgeometry", &bar]);
    assert_holds(&geometry, &["Position: 80,0", "Geometry: 1440x904"]);
    wait_for("the footer to be painted in the far corner", || {
        let corner = [
            "-window",
            "root",
            "-crop",
            "1x1+1460+896",
            "-depth",
            "8",
            "txt:-",
        ];
        let pixel = desktop.run("import", &corner);
        pixel.contains("#222227").then_some(()).ok_or(pixel)
    });
    launcher.shows(&["button \"Actions\""]);
    desktop.xdotool(&["mousemove", "--window", &bar, "1300", "862", "click", "1"]);
    launcher.shows(&["Quit deskhand"]);
    desktop.press("Escape");
    launcher.shows(&["textbox \"Request\""]);

    // Shift+Space switches between Korean and Latin, and commits the syllable. Until then,
    // Backspace takes off one of its letters.
    let steps: [(&[&str], &str); 11] = [
        (&["shift+space", "g"], "ㅎ"),
        (&["k"], "하"),
        (&["s"], "한"),
        (&["BackSpace"], "하"),
        (&["shift+space"], "하"),
        (&["shift+space", "s"], "하ㄴ"),
        (&["k"], "하나"),
        // IBus can pass Return on before it commits, so the test leaves nothing to commit.
        (&["g"], "하낳"),
        (&["k"], "하나하"),
        (&["BackSpace"], "하나ㅎ"),
        (&["BackSpace"], "하나"),
    ];
    for (keys, text) in steps {
        keys.iter().for_each(|key| desktop.press(key));
        launcher.shows(&[&format!("= {text:?}")]);
    }
    desktop.press("Return");
    launcher.shows(&["text \"하나\""]);
}
