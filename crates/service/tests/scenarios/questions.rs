//! Steps that wait for the user's approval.

use deskhand_desktop::{Answer, Code, Event, Outcome, Trust};
use deskhand_tree::{Node, Role, States};

use crate::scene::{Scene, assert_failed, ms, notes, pass, timed};

#[tokio::test(start_paused = true)]
async fn a_step_that_is_hard_to_undo_waits_for_a_yes() {
    let scene = Scene::new();
    let (agent, mut user) = (scene.agent("agent"), scene.user().await);
    for (answer, pressed) in [(Answer::No, 0), (Answer::Once, 1), (Answer::Always, 2)] {
        let before = scene.pressed();
        let click = agent.start("click 'button \"Delete\"'");
        let question = user.question().await;
        pass(ms(5000)).await;
        assert_eq!(scene.pressed(), before);
        user.answer(&question, answer).await;
        assert_eq!(click.await.unwrap().is_ok(), answer != Answer::No);
        assert_eq!(scene.pressed().len(), pressed);
    }
    agent.ok("click 'button \"Delete\"'").await;
    assert_eq!(scene.pressed().len(), 3);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn with_nobody_to_ask_every_route_to_it_is_denied() {
    let scene = Scene::new();
    let agent = scene.agent("agent");
    for step in [
        "click 'button \"Delete\"'",
        "key Return",
        "key ctrl+d",
        "menu 'Message > Discard'",
        "click --at 10,270",
    ] {
        agent.fails(step, Code::Denied, Outcome::NotSent).await;
    }
    assert_eq!(scene.sent(), [""; 0]);
    scene.person.ok("click 'button \"Delete\"'").await;
    assert_eq!(scene.pressed(), ["Delete"]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn an_unanswered_question_is_withdrawn_after_five_minutes() {
    let scene = Scene::new();
    let (agent, mut user) = (scene.agent("agent"), scene.user().await);
    let click = agent.start("click 'button \"Delete\"'");
    let question = user.question().await;
    let (result, took) = timed(click).await;
    assert_failed(result.unwrap(), Code::Denied, Outcome::NotSent);
    assert_eq!(took.as_secs(), 300);
    assert_eq!(
        user.events.recv().await,
        Some(Event::Withdrawn {
            question: question.id
        })
    );
    assert!(
        user.speaker
            .client
            .answer(question.id, Answer::Once)
            .await
            .is_err()
    );
    assert_eq!(scene.pressed(), [""; 0]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_yes_does_not_hold_for_a_target_that_was_replaced_meanwhile() {
    let scene = Scene::new();
    let (agent, mut user) = (scene.agent("agent"), scene.user().await);
    let click = agent.start("click 'button \"Delete\"'");
    let question = user.question().await;
    scene.inbox.state().remove("Delete");
    scene
        .inbox
        .state()
        .add("Inbox", Node::new(Role::Button, "Delete"));
    user.answer(&question, Answer::Once).await;
    assert_failed(click.await.unwrap(), Code::Stale, Outcome::NotSent);
    assert_eq!(scene.pressed(), [""; 0]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn while_a_question_is_open_other_agents_look_and_do_not_act() {
    let scene = Scene::new();
    scene.desktop.install("Notes", notes(), ms(10));
    let (first, second, mut user) = (
        scene.agent("first"),
        scene.agent("second"),
        scene.user().await,
    );
    let asked = first.start("click 'button \"Delete\"'");
    let question = user.question().await;
    let held = [
        "click 'button \"Star\"' --app inbox",
        "window move 5,5 --app inbox",
        "open notes",
    ]
    .map(|step| second.start(step));
    second.ok("find 'button \"Star\"'").await;
    pass(ms(60_000)).await;
    assert_eq!(scene.sent(), [""; 0]);
    scene.person.ok("click 'button \"Open Ada\"'").await;
    user.answer(&question, Answer::No).await;
    assert_failed(asked.await.unwrap(), Code::Denied, Outcome::NotSent);
    for step in held {
        step.await.unwrap().unwrap();
    }
    assert_eq!(scene.pressed(), ["Open Ada", "Star"]);
}

#[tokio::test(start_paused = true)]
async fn a_second_question_gets_its_own_five_minutes() {
    let scene = Scene::new();
    let mut user = scene.user().await;
    let clicks =
        ["first", "second"].map(|name| scene.agent(name).start("click 'button \"Delete\"'"));
    for _ in 0..2 {
        let question = user.question().await;
        pass(ms(290_000)).await;
        user.answer(&question, Answer::Once).await;
    }
    for click in clicks {
        click.await.unwrap().unwrap();
    }
    assert_eq!(scene.pressed(), ["Delete", "Delete"]);
}

#[tokio::test(start_paused = true)]
async fn keys_that_move_on_to_a_risky_control_are_judged_there() {
    let scene = Scene::new();
    let agent = scene.agent("agent");
    let field = Node::new(Role::TextBox, "Note").with_states(States::FOCUSED);
    let form = scene.desktop.start(
        "form",
        Node::new(Role::Window, "Form").with_children([field, Node::new(Role::Button, "Pay")]),
    );
    agent
        .fails("key a Tab Space", Code::Denied, Outcome::Unknown)
        .await;
    assert!(form.state().pressed.is_empty());
    assert_eq!(form.state().element("Note").value, "a");
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn blocked_apps_and_read_only_mode_bind_every_action_of_an_agent() {
    let scene = Scene::new();
    let agent = scene.agent("agent");
    let steps = [
        "click 'button \"Star\"'",
        "window focus",
        "window close",
        "open inbox",
        "type a",
    ];
    for settings in ["blocked_apps = [\"inbox\"]", "mode = \"read-only\""] {
        scene.settings(&format!("[policy]\n{settings}"));
        for step in steps {
            agent.fails(step, Code::Denied, Outcome::NotSent).await;
        }
    }
    agent.ok("find 'button \"Star\"'").await;
    assert_eq!(scene.sent(), [""; 0]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_program_that_is_no_installed_app_is_asked_about() {
    let scene = Scene::new();
    let (agent, mut user) = (scene.agent("agent"), scene.user().await);
    let opening = agent.start("open sh");
    let question = user.question().await;
    user.answer(&question, Answer::No).await;
    assert_failed(opening.await.unwrap(), Code::Denied, Outcome::NotSent);
    agent
        .fails("open no-such-program", Code::NoApp, Outcome::NotSent)
        .await;
    assert_eq!(scene.sent(), [""; 0]);
    insta::assert_snapshot!(scene.transcript());
}

/// A browser with a button of its own, and a page at `url` that has these parts.
fn browser(url: &str, parts: impl IntoIterator<Item = Node>) -> Node {
    let page = Node {
        url: url.into(),
        ..Node::new(Role::Document, "Shop").with_children(parts)
    };
    Node::new(Role::Window, "Shop - Browser")
        .with_children([Node::new(Role::Button, "Clear history"), page])
}

fn pay() -> [Node; 1] {
    [Node::new(Role::Button, "Pay")]
}

const PAY: &str = "click 'button \"Pay\"'";

#[tokio::test(start_paused = true)]
async fn always_in_a_browser_covers_one_site() {
    for (trusted, other) in [
        ("https://shop.example", "https://other.example"),
        ("file:///home/ada/a.html", "file:///home/ada/b.html"),
    ] {
        let scene = Scene::new();
        let (agent, mut user) = (scene.agent("agent"), scene.user().await);
        let first = scene.desktop.start("chromium", browser(trusted, pay()));
        let click = agent.start(PAY);
        let question = user.question().await;
        assert_eq!(question.always, Some(Trust::Site(trusted.into())));
        user.answer(&question, Answer::Always).await;
        click.await.unwrap().unwrap();
        agent.ok(PAY).await;

        // The browser's own controls are no site, and an "always" for one holds once.
        for _ in 0..2 {
            let click = agent.start("click 'button \"Clear history\"'");
            let question = user.question().await;
            assert_eq!(question.always, None);
            user.answer(&question, Answer::Always).await;
            click.await.unwrap().unwrap();
        }
        assert_eq!(first.state().pressed.len(), 4);
        first.state().quit();

        let second = scene.desktop.start("chromium", browser(other, pay()));
        let click = agent.start(PAY);
        let question = user.question().await;
        assert_eq!(question.site, other);
        user.answer(&question, Answer::No).await;
        assert_failed(click.await.unwrap(), Code::Denied, Outcome::NotSent);
        assert!(second.state().pressed.is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn a_frame_needs_trust_in_both_sites_or_in_the_browser() {
    let scene = Scene::new();
    let agent = scene.agent("agent");
    let frame = Node {
        url: "https://pay.example/form".into(),
        ..Node::new(Role::Document, "Card").with_children(pay())
    };
    let window = browser("https://shop.example/cart", [frame]);
    scene.desktop.start("chromium", window);
    for (settings, runs) in [
        (r#"trusted_sites = ["shop.example"]"#, false),
        (r#"trusted_sites = ["pay.example"]"#, false),
        (r#"trusted_sites = ["shop.example", "pay.example"]"#, true),
        (r#"trusted_apps = ["chromium"]"#, true),
    ] {
        scene.settings(&format!("[policy]\n{settings}"));
        assert_eq!(agent.run(PAY).await.is_ok(), runs, "{settings}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_yes_outlasts_a_clock_but_not_another_amount_or_quantity() {
    const CLOCK: &str = "Your seats are held for 09:59";
    const TOTAL: &str = "Total: $40.00";
    const NOTICE: &str = "You will be charged for 2 items.";
    for (old, new, holds) in [
        (CLOCK, "Your seats are held for 09:41", true),
        (TOTAL, "Total: $400.00", false),
        (NOTICE, "You will be charged for 20 items.", false),
    ] {
        let scene = Scene::new();
        let (agent, mut user) = (scene.agent("agent"), scene.user().await);
        let texts = [CLOCK, TOTAL, NOTICE].map(|text| Node::new(Role::Text, text));
        let dialog = Node::new(Role::Dialog, "Tickets")
            .with_children(texts)
            .with_children(["Confirm", "Back"].map(|name| Node::new(Role::Button, name)));
        let window = browser("https://shop.example/cart", [dialog]);
        let app = scene.desktop.start("chromium", window);
        let click = agent.start("click 'button \"Confirm\"'");
        let question = user.question().await;
        assert_eq!(question.amount, "$40.00");
        app.state().rename(old, new);
        user.answer(&question, Answer::Once).await;
        assert_eq!(click.await.unwrap().is_ok(), holds, "{new}");
        assert_eq!(app.state().pressed.len(), usize::from(holds));
    }
}

#[tokio::test(start_paused = true)]
async fn a_question_shows_a_message_without_its_card_number() {
    let scene = Scene::new();
    let (agent, mut user) = (scene.agent("agent"), scene.user().await);
    let field = Node::new(Role::TextBox, "Message #general").with_states(States::FOCUSED);
    let window = Node::new(Role::Window, "Team").with_children([field]);
    scene.desktop.start("team", window);
    let typing = tokio::spawn(async move {
        let step = deskhand_desktop::operation::Type {
            text: "Use 4111 1111 1111 1111\n".into(),
            ..Default::default()
        };
        agent
            .client
            .run(deskhand_desktop::Operation::Type(step))
            .await
    });
    let question = user.question().await;
    assert_eq!(question.subject[0], "Message #general");
    assert!(question.text.starts_with("Use ••••"), "{question}");
    user.answer(&question, Answer::No).await;
    assert_failed(typing.await.unwrap(), Code::Denied, Outcome::NotSent);
}
