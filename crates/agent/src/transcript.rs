//! One conversation's record. Every change is stored before the front end hears of it, so whatever
//! the user has seen survives the death of any process.

use std::sync::Arc;

use deskhand_chat::{ChatId, Code, Entry, Event, Notice, Outcome, Status, Turn, TurnEnd, Update};
use jiff::Timestamp;

use crate::host::Shared;
use crate::passwords::Passwords;
use crate::store::{Claim, Conversation, Upstream};

/// A longer answer goes on in another entry, so that each fits a line of the protocol.
const MAX_ANSWER_BYTES: usize = 256 << 10;

pub(crate) struct Transcript {
    pub id: ChatId,
    pub current: Conversation,
    shared: Arc<Shared>,
    /// Held while a turn runs here.
    claim: Option<Claim>,
    /// Whether the user has been told that this turn is not being saved.
    warned: bool,
    passwords: Passwords,
}

impl Transcript {
    pub fn new(id: ChatId, shared: Arc<Shared>) -> Self {
        Self {
            id,
            current: Conversation::default(),
            shared,
            claim: None,
            warned: false,
            passwords: Passwords::default(),
        }
    }

    pub fn emit(&self, update: Update) {
        let chat = self.id.clone();
        self.shared.emit(Event::Chat { chat, update });
    }

    /// Reads what other processes have added, and closes a turn whose process died. True if
    /// anything has changed.
    pub fn refresh(&mut self) -> Result<bool, Notice> {
        if self.claim.is_some() {
            return Ok(false);
        }
        let changed = self.reload()?;
        if self.has_open_turn()
            && let Ok(changed_again) = self.claim()
        {
            self.claim = None;
            return Ok(changed || changed_again);
        }
        Ok(changed)
    }

    /// Like [`Self::refresh`], and keeps other processes out until [`Self::end_turn`].
    pub fn claim(&mut self) -> Result<bool, Notice> {
        let claim = self.shared.store.claim(&self.id)?;
        let changed = self.reload()?;
        let interrupted = self.has_open_turn();
        if interrupted {
            let message = "This turn was cut short when deskhand stopped.";
            self.notice(Notice::info(Code::Interrupted, message));
            self.drop_queue();
            self.end_turn(Outcome::Failed);
        }
        self.claim = Some(claim);
        Ok(changed || interrupted)
    }

    fn reload(&mut self) -> Result<bool, Notice> {
        let stored = self.shared.store.load(&self.id)?;
        if stored.is_none() {
            // If it was deleted elsewhere, our agent may since have written its session again.
            self.shared
                .store
                .discard(&self.id, &self.current.upstream)?;
        }
        let stored = stored.unwrap_or_else(|| Conversation {
            agent: self.current.agent.clone(),
            model: self.current.model.clone(),
            ..Conversation::default()
        });
        let changed = stored != self.current;
        if changed {
            self.current = stored;
            self.replay();
        }
        Ok(changed)
    }

    fn has_open_turn(&self) -> bool {
        self.current
            .turns
            .last()
            .is_some_and(|turn| turn.end.is_none())
    }

    pub fn replay(&self) {
        self.emit(Update::Reset);
        for (index, entry) in self.current.entries.iter().cloned().enumerate() {
            self.emit(Update::Entry { index, entry });
        }
        // Leave out a turn that runs in another process, since we would not report its end.
        let shown = |turn: &&Turn| turn.end.is_some() || self.claim.is_some();
        for turn in self.current.turns.iter().filter(shown).cloned() {
            self.emit(Update::Turn { turn });
        }
    }

    pub fn begin_turn(&mut self, prompt: Entry, session: String) -> Result<(), Notice> {
        let index = self.current.entries.len();
        let turn = Turn {
            prompt: index,
            agent: self.current.agent.clone(),
            session,
            started: Timestamp::now(),
            end: None,
        };
        let model = self.current.model.as_deref();
        let prompt_as_stored = self.passwords.mask_entry(&prompt);
        ((self.shared.store).begin_turn(&self.id, &prompt_as_stored, &turn, model))
            .inspect_err(|_| self.claim = None)?;
        self.warned = false;
        self.current.entries.push(prompt.clone());
        self.current.turns.push(turn.clone());
        let entry = prompt;
        self.emit(Update::Entry { index, entry });
        self.emit(Update::Turn { turn });
        Ok(())
    }

    pub fn end_turn(&mut self, outcome: Outcome) {
        let Some(mut turn) = self.current.turns.pop() else {
            return;
        };
        for index in turn.prompt..self.current.entries.len() {
            if let Entry::Tool(call) = &self.current.entries[index]
                && !call.status.is_finished()
            {
                let mut call = call.clone();
                (call.status, call.detail) = (Status::Failed, Some("cut short".into()));
                self.put(index, Entry::Tool(call));
            }
        }
        self.erase_passwords();
        let at = Timestamp::now();
        turn.end = Some(TurnEnd { at, outcome });
        self.warn_if_unsaved(self.shared.store.put_turn(&self.id, &turn));
        self.current.turns.push(turn.clone());
        self.claim = None;
        self.emit(Update::Turn { turn });
    }

    /// Replaces the entry at `index`, or adds it at the end.
    pub fn put(&mut self, index: usize, entry: Entry) {
        if self.current.entries.get(index) == Some(&entry) {
            return;
        }
        match self.current.entries.get_mut(index) {
            Some(old) => *old = entry.clone(),
            None => self.current.entries.push(entry.clone()),
        }
        self.store_entry(index);
        self.emit(Update::Entry { index, entry });
    }

    pub fn notice(&mut self, notice: Notice) {
        self.put(self.current.entries.len(), Entry::Notice(notice));
    }

    pub fn add_text(&mut self, mut more: &str) {
        while !more.is_empty() {
            let (text, rest) = more.split_at(more.floor_char_boundary(MAX_ANSWER_BYTES));
            let (text, count) = (text.to_string(), self.current.entries.len());
            more = rest;
            match self.current.entries.last_mut() {
                Some(Entry::Answer { text: so_far }) if so_far.len() < MAX_ANSWER_BYTES => {
                    so_far.push_str(&text);
                    let index = count - 1;
                    self.store_entry(index);
                    self.emit(Update::Text { index, text });
                }
                _ => self.put(count, Entry::Answer { text }),
            }
        }
    }

    /// Erases a password from the conversation, and keeps it out of the store from now on.
    pub fn mask_password(&mut self, password: String) {
        if self.passwords.add(password) {
            self.discard_sessions();
            self.store_queue();
            self.erase_passwords();
        }
    }

    /// Marks the agents' sessions as never to be resumed, if they have seen a password. We forget
    /// the password when the chat closes, and could not mask it if a session repeated it later.
    pub fn discard_sessions(&mut self) {
        if !self.passwords.is_empty() {
            self.warn_if_unsaved(self.shared.store.discard(&self.id, &self.current.upstream));
        }
    }

    fn erase_passwords(&mut self) {
        if self.passwords.is_empty() {
            return;
        }
        for index in 0..self.current.entries.len() {
            self.put(
                index,
                self.passwords.mask_entry(&self.current.entries[index]),
            );
        }
        self.warn_if_unsaved(self.shared.store.drop_old_pages());
    }

    fn store_entry(&mut self, index: usize) {
        let entry = self.passwords.mask_entry(&self.current.entries[index]);
        self.warn_if_unsaved(self.shared.store.put_entry(&self.id, index, &entry));
    }

    fn store_queue(&mut self) {
        let queue = self.current.queue.iter().map(|it| self.passwords.mask(it));
        let queue: Vec<_> = queue.collect();
        self.warn_if_unsaved(self.shared.store.put_queue(&self.id, &queue));
    }

    pub fn set_queue(&mut self, prompts: Vec<String>) {
        if prompts != self.current.queue {
            self.current.queue.clone_from(&prompts);
            self.store_queue();
            self.emit(Update::Queue { prompts });
        }
    }

    /// Turns the queued follow-ups into notices. They are not sent, since their turn did not finish.
    pub fn drop_queue(&mut self) {
        for text in self.current.queue.clone() {
            self.notice(Notice::info(Code::NotSent, format!("Not sent: {text}")));
        }
        self.set_queue(Vec::new());
    }

    pub fn choose(&mut self, agent: String, model: Option<String>) {
        self.warn_if_unsaved((self.shared.store).put_choice(&self.id, &agent, model.as_deref()));
        (self.current.agent, self.current.model) = (agent, model);
    }

    pub fn add_upstream(&mut self, link: Upstream) {
        self.warn_if_unsaved(self.shared.store.add_upstream(&self.id, &link));
        self.current.upstream.push(link);
        self.discard_sessions();
    }

    /// Reports a turn's first failure to save. The turn goes on, so that a full disk stops no task.
    fn warn_if_unsaved(&mut self, result: Result<(), Notice>) {
        if let Err(notice) = result
            && !std::mem::replace(&mut self.warned, true)
        {
            self.shared.emit(Event::Problem { notice });
        }
    }
}
