//! Passes the desktop service's questions and events to the launcher, and the user's answers back.

use std::time::Duration;

use crate::{self as ui, Event};
use deskhand_chat::{Choice, ChoiceKind, Question};
use deskhand_desktop::{self as service, Answer, Attendant, Result};
use tokio::sync::mpsc::UnboundedReceiver;

use super::desktop::Desktop;

const RETRY: Duration = Duration::from_secs(10);

pub async fn attend(desktop: Desktop) -> Result<()> {
    let events = loop {
        match desktop.person.attend(Attendant::Launcher).await {
            Ok(events) => break events,
            // The findings report the failure. Keep trying, since a permission may yet be granted.
            Err(_) => tokio::time::sleep(RETRY).await,
        }
    };
    pass_on(events, desktop).await;
    Ok(())
}

pub async fn pass_on(mut events: UnboundedReceiver<service::Event>, desktop: Desktop) {
    while let Some(event) = events.recv().await {
        desktop.ui.send(match event {
            service::Event::Question(asked) => Event::Question(question(&asked)),
            service::Event::Withdrawn { question } => Event::QuestionClosed { id: question },
            service::Event::Acting { app, screen, .. } => Event::Acting(Some(ui::Acting {
                app,
                needs_screen: screen,
            })),
            service::Event::Idle => Event::Acting(None),
            service::Event::Stopped => Event::Stopped,
            service::Event::Watching(file) => {
                let name = file.as_deref().map(deskhand_flows::name_of);
                Event::Recording(ui::RecordingNews::Watching(name))
            }
        });
    }
}

pub fn approve(desktop: &Desktop, question: u64, choice: ChoiceKind) {
    let answer = match choice {
        ChoiceKind::AllowOnce => Answer::Once,
        ChoiceKind::AllowAlways => Answer::Always,
        ChoiceKind::Reject => Answer::No,
    };
    desktop.spawn(async move |desktop| desktop.person.answer(question, answer).await);
}

fn question(asked: &service::Question) -> Question {
    let choice = |label: String, kind| Choice {
        id: String::new(),
        label,
        kind,
    };
    let always = asked.always_where();
    let choices = [
        Some(choice("Allow once".into(), ChoiceKind::AllowOnce)),
        always.map(|place| choice(format!("Always {place}"), ChoiceKind::AllowAlways)),
        Some(choice("No".into(), ChoiceKind::Reject)),
    ];
    Question {
        id: asked.id,
        choices: choices.into_iter().flatten().collect(),
        title: asked.headline(),
        detail: asked.details().join("\n"),
    }
}
