//! A service on a fake desktop, and clients that keep a transcript.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{
    Attendant, Caller, Client, Code, Error, Event, Outcome, Question, Reply, Result,
    operation::parse_steps,
};
use deskhand_service::Service;
use deskhand_testkit::{
    fake::{FakeApp, FakeDesktop},
    find_ref,
};
use deskhand_tree::{Node, Role, States};
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::{sync::mpsc::UnboundedReceiver, task::JoinHandle, time::Instant};

pub const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Lets everything else run for this long on the paused clock.
pub async fn pass(time: Duration) {
    tokio::time::sleep(time).await;
}

/// What `work` gives, and how long it took on the paused clock.
pub async fn timed<T>(work: impl Future<Output = T>) -> (T, Duration) {
    let start = Instant::now();
    (work.await, start.elapsed())
}

/// A window with a focused field `Text` and a button `Done`.
pub fn notes() -> Node {
    Node::new(Role::Window, "Notes").with_children([
        Node::new(Role::TextBox, "Text").with_states(States::EDITABLE | States::FOCUSED),
        Node::new(Role::Button, "Done"),
    ])
}

/// A desktop that shows the inbox.
pub struct Scene {
    pub desktop: FakeDesktop,
    pub inbox: FakeApp,
    pub person: Speaker,
    pub folder: TempDir,
    service: Service,
}

impl Scene {
    pub fn new() -> Self {
        let (desktop, folder) = (FakeDesktop::default(), tempfile::tempdir().unwrap());
        let service = Service::new(desktop.backend(), folder.path());
        Self {
            inbox: desktop.inbox(),
            person: Speaker {
                name: "person",
                client: service.client(Caller::Person),
                transcript: Arc::default(),
            },
            desktop,
            folder,
            service,
        }
    }

    pub fn agent(&self, name: &'static str) -> Speaker {
        Speaker {
            name,
            client: self.service.client(Caller::Agent { session: None }),
            transcript: self.person.transcript.clone(),
        }
    }

    /// Starts a launcher, at which the user is asked.
    pub async fn user(&self) -> User {
        let client = self.service.client(Caller::Person);
        User {
            events: client.attend(Attendant::Launcher).await.unwrap(),
            speaker: Speaker {
                name: "user",
                client,
                transcript: self.person.transcript.clone(),
            },
        }
    }

    pub fn settings(&self, text: &str) {
        std::fs::write(self.folder.path().join("config.toml"), text).unwrap();
    }

    pub fn pressed(&self) -> Vec<String> {
        self.inbox.state().pressed.clone()
    }

    pub fn subject(&self) -> String {
        self.inbox.state().element("Subject").value.clone()
    }

    /// The calls since the last time that changed anything, or tried to.
    pub fn sent(&self) -> Vec<String> {
        let mut calls = self.desktop.calls();
        let reads = ["read", "text of", "hit test", "screenshot", "check"];
        calls.retain(|call| !reads.iter().any(|start| call.starts_with(start)));
        calls
    }

    /// All calls and their replies, in the order of the replies.
    pub fn transcript(&self) -> String {
        let folder = self.folder.path().display().to_string();
        let pictures = format!("screenshots/{}-", std::process::id());
        let text = self.person.transcript.lock();
        text.replace(&folder, "FOLDER")
            .replace(&pictures, "screenshots/")
    }
}

/// A client whose calls are command lines.
#[derive(Clone)]
pub struct Speaker {
    name: &'static str,
    pub client: Client,
    transcript: Arc<Mutex<String>>,
}

impl Speaker {
    /// Several lines are a batch.
    pub async fn run(&self, lines: &str) -> Result<Reply> {
        let mut steps = parse_steps(lines).unwrap();
        let result = match steps.len() {
            1 => self.client.run(steps.remove(0)).await,
            _ => {
                self.client
                    .run(deskhand_desktop::operation::Batch {
                        steps,
                        ..Default::default()
                    })
                    .await
            }
        };
        let text = result
            .as_ref()
            .map_or_else(Error::to_string, Reply::to_string);
        self.say(&format!("{}\n{text}", lines.replace('\n', "; ")));
        result
    }

    pub fn start(&self, lines: &str) -> JoinHandle<Result<Reply>> {
        let (speaker, lines) = (self.clone(), lines.to_owned());
        tokio::spawn(async move { speaker.run(&lines).await })
    }

    pub async fn ok(&self, lines: &str) -> String {
        let reply = self.run(lines).await.unwrap();
        assert_eq!(reply.error(), None);
        reply.to_string()
    }

    pub async fn fails(&self, line: &str, code: Code, outcome: Outcome) {
        assert_failed(self.run(line).await, code, outcome);
    }

    /// Looks at the front app, and gives the ref of the line that has `needle`.
    pub async fn find(&self, needle: &str) -> String {
        let outline = self
            .client
            .run(deskhand_desktop::operation::See::default())
            .await;
        find_ref(&outline.unwrap().to_string(), needle)
    }

    fn say(&self, text: &str) {
        *self.transcript.lock() += &format!("{}> {text}\n\n", self.name);
    }
}

#[track_caller]
pub fn assert_failed(result: Result<Reply>, code: Code, outcome: Outcome) {
    let error = result.unwrap_err();
    assert_eq!((error.code, error.outcome), (code, outcome), "{error}");
}

pub struct User {
    pub speaker: Speaker,
    pub events: UnboundedReceiver<Event>,
}

impl User {
    pub async fn question(&mut self) -> Question {
        let next = async {
            loop {
                if let Event::Question(question) = self.events.recv().await.unwrap() {
                    return *question;
                }
            }
        };
        let question = tokio::time::timeout(Duration::from_secs(3600), next).await;
        let question = question.expect("no question was asked");
        self.speaker.say(&format!("is asked: {question}"));
        question
    }

    pub async fn answer(&self, question: &Question, answer: deskhand_desktop::Answer) {
        self.speaker
            .client
            .answer(question.id, answer)
            .await
            .unwrap();
    }
}
