//! The user stops an agent, or takes the keyboard.

use deskhand_desktop::{Code, Outcome};
use deskhand_platform::UserEvent;

use crate::scene::{Scene, assert_failed, ms, pass, timed};

#[tokio::test(start_paused = true)]
async fn escape_ends_typing_before_the_next_key() {
    let scene = Scene::new();
    let typing = scene.agent("agent").start("type abcdefghij --keys");
    pass(ms(35)).await;
    scene.desktop.user_presses(UserEvent::Escape);
    assert_failed(typing.await.unwrap(), Code::Stopped, Outcome::Unknown);
    pass(ms(5000)).await;
    assert_eq!(scene.subject(), "abc");
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn another_key_interrupts_typing() {
    let scene = Scene::new();
    let typing = scene.agent("agent").start("type abcdefghij --keys");
    pass(ms(35)).await;
    scene.desktop.user_presses(UserEvent::Other);
    assert_failed(typing.await.unwrap(), Code::Interrupted, Outcome::Unknown);
    assert_eq!(scene.subject(), "abc");
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_stop_ends_a_batch_a_wait_and_a_question_at_once() {
    let scene = Scene::new();
    let (agent, mut user) = (scene.agent("agent"), scene.user().await);
    let batch = agent.start("wait '\"Never\"' --timeout 600\nclick 'button \"Star\"'");
    let asked = agent.start("click 'button \"Delete\"'");
    user.question().await;
    let queued = agent.start("click 'button \"Open Ada\"'");
    pass(ms(1000)).await;
    scene.person.client.stop().await.unwrap();
    let (batch, took) = timed(batch).await;
    assert_eq!(
        (batch.unwrap().unwrap().error().unwrap().code, took),
        (Code::Stopped, ms(0))
    );
    for step in [asked, queued] {
        assert_failed(step.await.unwrap(), Code::Stopped, Outcome::NotSent);
    }
    assert_eq!(scene.sent(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_stop_between_two_steps_refuses_the_next_action_and_not_a_later_one() {
    let scene = Scene::new();
    let agent = scene.agent("agent");
    agent.ok("click 'button \"Star\"'").await;
    scene.person.client.stop().await.unwrap();
    pass(ms(20_000)).await;
    agent.ok("find 'button \"Star\"'").await;
    for step in ["click 'button \"Open Ada\"'", "window focus", "open inbox"] {
        agent.fails(step, Code::Stopped, Outcome::NotSent).await;
    }
    pass(ms(1500)).await;
    agent.ok("click 'button \"Open Grace\"'").await;
    assert_eq!(scene.pressed(), ["Star", "Open Grace"]);
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn an_agent_waits_while_the_user_types() {
    let scene = Scene::new();
    scene.desktop.user_presses(UserEvent::Other);
    let click = scene.agent("agent").start("click 'button \"Star\"'");
    for _ in 0..20 {
        pass(ms(1000)).await;
        scene.desktop.user_presses(UserEvent::Other);
    }
    assert_eq!(scene.sent(), [""; 0]);
    let (result, took) = timed(click).await;
    result.unwrap().unwrap();
    assert!((ms(1500)..ms(1600)).contains(&took), "{took:?}");
    assert_eq!(scene.pressed(), ["Star"]);
}

#[tokio::test(start_paused = true)]
async fn a_client_that_gives_up_a_call_ends_it() {
    let scene = Scene::new();
    let typing = scene.agent("agent").start("type abcdefghij --keys");
    pass(ms(35)).await;
    typing.abort();
    pass(ms(5000)).await;
    assert_eq!(scene.subject(), "abc");
}
