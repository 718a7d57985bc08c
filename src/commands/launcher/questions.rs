//! The desktop service's questions and news of acting, and the user's answers.

use std::time::Duration;

use deskhand_desktop::{self as service, Answer, Attendant, Result};
use deskhand_launcher::{self as ui, Consent, Event};

use super::desktop::Desktop;

const RETRY: Duration = Duration::from_secs(10);

pub async fn attend(desktop: Desktop) -> Result<()> {
    let mut events = loop {
        match desktop.person.attend(Attendant::Launcher).await {
            Ok(events) => break events,
            // The findings say why; a permission may yet be granted.
            Err(_) => tokio::time::sleep(RETRY).await,
        }
    };
    while let Some(event) = events.recv().await {
        desktop.ui.send(match event {
            service::Event::Question(asked) => Event::Question(question(asked)),
            service::Event::Withdrawn { question } => Event::QuestionClosed { id: question },
            service::Event::Acting { app, screen, .. } => Event::Acting(Some(ui::Acting {
                app,
                needs_screen: screen,
            })),
            service::Event::Idle => Event::Acting(None),
            service::Event::Stopped => Event::Stopped,
        });
    }
    Ok(())
}

pub fn approve(desktop: &Desktop, question: u64, consent: Consent) {
    let answer = match consent {
        Consent::Once => Answer::Once,
        Consent::Always => Answer::Always,
        Consent::No => Answer::No,
    };
    desktop.spawn(async move |desktop| desktop.person.answer(question, answer).await);
}

fn question(asked: service::Question) -> ui::Question {
    let choice = |label: String, consent| ui::Choice {
        id: String::new(),
        label,
        consent,
    };
    ui::Question {
        id: asked.id,
        choices: vec![
            choice("Allow once".into(), Consent::Once),
            choice(format!("Always in {}", asked.app), Consent::Always),
            choice("No".into(), Consent::No),
        ],
        detail: asked.text.clone(),
        title: service::Question {
            text: String::new(),
            ..asked
        }
        .to_string(),
    }
}
