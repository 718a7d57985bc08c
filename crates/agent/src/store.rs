//! Conversations in SQLite. The launcher's host and `deskhand ask` use one file at the same time.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use deskhand_chat::{ChatId, Code, Entry, Notice, Summary, Turn};
use deskhand_os::folders;
use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::unwritable;
use crate::text::one_line;

/// The schema's migrations. A file of version N has had the first N applied.
const MIGRATIONS: [&str; 2] = [CONVERSATIONS, DISCARDED_SESSIONS];
const SCHEMA_VERSION: i64 = MIGRATIONS.len() as i64;

const CONVERSATIONS: &str = "
    CREATE TABLE chats (
        id TEXT PRIMARY KEY,
        title TEXT NOT NULL,
        agent TEXT NOT NULL,
        model TEXT,
        queue TEXT NOT NULL DEFAULT '[]',
        updated_ms INTEGER NOT NULL
    );
    CREATE TABLE entries (
        chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
        position INTEGER NOT NULL,
        entry TEXT NOT NULL,
        lowercase TEXT NOT NULL,
        PRIMARY KEY (chat, position)
    );
    CREATE TABLE turns (
        chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
        prompt INTEGER NOT NULL,
        turn TEXT NOT NULL,
        PRIMARY KEY (chat, prompt)
    );
    CREATE TABLE upstream (
        chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
        position INTEGER NOT NULL,
        agent TEXT NOT NULL,
        session TEXT NOT NULL,
        PRIMARY KEY (chat, position)
    );";

/// The agents' sessions that are never resumed, and have yet to be deleted. A row outlives its
/// conversation. Version 1 had no such list, so a masked password in an entry marks its sessions.
const DISCARDED_SESSIONS: &str = "
    CREATE TABLE discarded (
        chat TEXT NOT NULL,
        agent TEXT NOT NULL,
        session TEXT NOT NULL,
        PRIMARY KEY (chat, agent, session)
    );
    INSERT OR IGNORE INTO discarded SELECT chat, agent, session FROM upstream
    WHERE chat IN (SELECT chat FROM entries WHERE instr(entry, '••••'));";

/// A stored conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Conversation {
    pub agent: String,
    pub model: Option<String>,
    pub entries: Vec<Entry>,
    pub turns: Vec<Turn>,
    /// Follow-ups that have not been sent.
    pub queue: Vec<String>,
    /// The agents' own sessions that have served it, oldest first.
    pub upstream: Vec<Upstream>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Upstream {
    pub agent: String,
    pub session: String,
}

/// A file lock that lets one process add to a conversation. It is released even if that process dies.
pub(crate) struct Claim(#[expect(dead_code, reason = "held for its lock")] File);

pub struct Store {
    folder: PathBuf,
    connection: Mutex<Connection>,
}

impl Store {
    pub fn open(data: &Path) -> Result<Self, Notice> {
        let folder = data.join("conversations");
        // SQLite does not wait for another process while it sets up a new file's journal.
        let _opening = folders::private(folder.clone())
            .and_then(|_| fs::create_dir_all(folder.join("claims")))
            .and_then(|()| File::create(folder.join("opening")))
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|error| unwritable(&folder, &error))?;
        let path = folder.join("history.sqlite");
        let (connection, version) = connect(&path).map_err(|error| unwritable(&path, &error))?;
        if version > SCHEMA_VERSION {
            return Err(Notice::error(
                Code::StoreTooNew,
                format!("{} was written by a newer deskhand.", path.display()),
                "Update deskhand. The file has not been changed.",
            ));
        }
        let connection = Mutex::new(connection);
        Ok(Self { folder, connection })
    }

    pub fn load(&self, chat: &ChatId) -> Result<Option<Conversation>, Notice> {
        self.with(|db| {
            let db = db.transaction()?;
            let head = "SELECT agent, model, queue FROM chats WHERE id = ?";
            let head = db.query_row(head, [&chat.0], |row| {
                Ok((row.get(0)?, row.get(1)?, from_json(row, 2)?))
            });
            let Some((agent, model, queue)) = head.optional()? else {
                return Ok(None);
            };
            let entries = "SELECT entry FROM entries WHERE chat = ? ORDER BY position";
            let turns = "SELECT turn FROM turns WHERE chat = ? ORDER BY prompt";
            let upstream = "SELECT agent, session FROM upstream WHERE chat = ? ORDER BY position";
            Ok(Some(Conversation {
                agent,
                model,
                queue,
                entries: rows(&db, entries, [&chat.0], |row| from_json(row, 0))?,
                turns: rows(&db, turns, [&chat.0], |row| from_json(row, 0))?,
                upstream: rows(&db, upstream, [&chat.0], upstream_of)?,
            }))
        })
    }

    /// The newest conversations that hold every word of the query, in any letter case.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Summary>, Notice> {
        let query = query.to_lowercase();
        let words = to_json(&query.split_whitespace().collect::<Vec<_>>());
        let sql = "
            SELECT id, title, agent, updated_ms FROM chats
            WHERE NOT EXISTS (
                SELECT 1 FROM json_each(?1) AS word WHERE NOT EXISTS (
                    SELECT 1 FROM entries WHERE chat = chats.id AND instr(lowercase, word.value)))
            ORDER BY updated_ms DESC, rowid DESC LIMIT ?2";
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        self.with(|db| {
            rows(db, sql, params![words, limit], |row| {
                Ok(Summary {
                    chat: ChatId(row.get(0)?),
                    title: row.get(1)?,
                    agent: row.get(2)?,
                    updated: Timestamp::from_millisecond(row.get(3)?).unwrap_or_default(),
                })
            })
        })
    }

    pub fn latest(&self) -> Result<Option<ChatId>, Notice> {
        Ok(self.search("", 1)?.pop().map(|summary| summary.chat))
    }

    /// Returns the conversation with this id, or with `None` the latest. It must exist.
    pub fn find(&self, chat: Option<ChatId>) -> Result<ChatId, Notice> {
        let Some(chat) = chat else {
            let remedy = "Start one with `deskhand ask \"...\"`.";
            let none = || Notice::error(Code::NotFound, "There is no conversation yet.", remedy);
            return self.latest()?.ok_or_else(none);
        };
        let sql = "SELECT 1 FROM chats WHERE id = ?";
        if self.with(|db| db.prepare(sql)?.exists([&chat.0]))? {
            return Ok(chat);
        }
        let message = format!("There is no conversation {:?}.", chat.0);
        let remedy = "`deskhand history` lists them.";
        Err(Notice::error(Code::NotFound, message, remedy))
    }

    /// Removes a conversation, leaving none of its text in the files, and discards its sessions.
    /// False if there is none.
    pub fn delete(&self, chat: &ChatId) -> Result<bool, Notice> {
        let _claim = self.claim(chat)?;
        let deleted = self.with(|db| {
            let db = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let sessions = "INSERT OR IGNORE INTO discarded
                SELECT chat, agent, session FROM upstream WHERE chat = ?";
            db.execute(sessions, [&chat.0])?;
            let deleted = db.execute("DELETE FROM chats WHERE id = ?", [&chat.0])?;
            db.commit().map(|()| deleted)
        })?;
        self.drop_old_pages()?;
        let _ = fs::remove_file(self.claim_path(chat));
        Ok(deleted > 0)
    }

    /// Empties the write-ahead log, which still holds text that has been replaced or deleted.
    pub(crate) fn drop_old_pages(&self) -> Result<(), Notice> {
        self.with(|db| db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())))
    }

    pub(crate) fn claim(&self, chat: &ChatId) -> Result<Claim, Notice> {
        let path = self.claim_path(chat);
        let file = File::create(&path).map_err(|error| unwritable(&path, &error))?;
        match file.try_lock() {
            Ok(()) => Ok(Claim(file)),
            Err(TryLockError::Error(error)) => Err(unwritable(&path, &error)),
            Err(TryLockError::WouldBlock) => Err(Notice::error(
                Code::Busy,
                "This conversation is in the middle of a turn somewhere else.",
                "Wait for that turn, or end it with `deskhand stop`.",
            )),
        }
    }

    fn claim_path(&self, chat: &ChatId) -> PathBuf {
        let safe = chat.0.chars().filter(char::is_ascii_alphanumeric).take(64);
        let name: String = "chat-".chars().chain(safe).collect();
        self.folder.join("claims").join(name)
    }

    /// Stores a prompt and the start of its turn, both or neither.
    pub(crate) fn begin_turn(
        &self,
        chat: &ChatId,
        prompt: &Entry,
        turn: &Turn,
        model: Option<&str>,
    ) -> Result<(), Notice> {
        self.with(|db| {
            let db = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            db.execute(
                "INSERT INTO chats (id, title, agent, model, updated_ms) VALUES (?1, '', ?2, ?3, ?4)
                 ON CONFLICT DO UPDATE SET agent = ?2, model = ?3, updated_ms = ?4",
                params![chat.0, turn.agent, model, turn.started.as_millisecond()],
            )?;
            put_entry(&db, chat, turn.prompt, prompt)?;
            put_turn(&db, chat, turn)?;
            db.commit()
        })
    }

    pub(crate) fn put_entry(&self, chat: &ChatId, at: usize, entry: &Entry) -> Result<(), Notice> {
        self.with(|db| put_entry(db, chat, at, entry))
    }

    pub(crate) fn put_turn(&self, chat: &ChatId, turn: &Turn) -> Result<(), Notice> {
        self.with(|db| put_turn(db, chat, turn))
    }

    pub(crate) fn put_queue(&self, chat: &ChatId, queue: &[String]) -> Result<(), Notice> {
        let sql = "UPDATE chats SET queue = ? WHERE id = ?";
        self.with(|db| db.execute(sql, params![to_json(&queue), chat.0]).map(drop))
    }

    pub(crate) fn put_choice(
        &self,
        chat: &ChatId,
        agent: &str,
        model: Option<&str>,
    ) -> Result<(), Notice> {
        let sql = "UPDATE chats SET agent = ?, model = ? WHERE id = ?";
        self.with(|db| db.execute(sql, params![agent, model, chat.0]).map(drop))
    }

    pub(crate) fn add_upstream(&self, chat: &ChatId, link: &Upstream) -> Result<(), Notice> {
        let sql = "INSERT INTO upstream SELECT ?1, count(*), ?2, ?3 FROM upstream WHERE chat = ?1";
        self.with(|db| (db.execute(sql, [&chat.0, &link.agent, &link.session])).map(drop))
    }

    pub(crate) fn discard(&self, chat: &ChatId, links: &[Upstream]) -> Result<(), Notice> {
        let sql = "INSERT OR IGNORE INTO discarded VALUES (?, ?, ?)";
        links.iter().try_for_each(|link| {
            self.with(|db| (db.execute(sql, [&chat.0, &link.agent, &link.session])).map(drop))
        })
    }

    pub(crate) fn discarded(&self, chat: &ChatId) -> Result<Vec<Upstream>, Notice> {
        let sql = "SELECT agent, session FROM discarded WHERE chat = ? ORDER BY rowid";
        self.with(|db| rows(db, sql, [&chat.0], upstream_of))
    }

    /// The deleted conversations whose sessions the agents still have.
    pub(crate) fn deleted_with_sessions(&self) -> Result<Vec<ChatId>, Notice> {
        let sql = "SELECT DISTINCT chat FROM discarded WHERE chat NOT IN (SELECT id FROM chats)";
        self.with(|db| rows(db, sql, [], |row| row.get(0).map(ChatId)))
    }

    pub(crate) fn remove_discarded(&self, link: &Upstream) -> Result<(), Notice> {
        let sql = "DELETE FROM discarded WHERE agent = ? AND session = ?";
        self.with(|db| db.execute(sql, [&link.agent, &link.session]).map(drop))
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Notice> {
        work(&mut self.connection.lock()).map_err(|error| unwritable(&self.folder, &error))
    }
}

fn connect(path: &Path) -> rusqlite::Result<(Connection, i64)> {
    let db = Connection::open(path)?;
    db.busy_timeout(Duration::from_secs(10))?;
    let version = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version <= SCHEMA_VERSION {
        // With a write-ahead log, NORMAL survives a crashed process without syncing each write.
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
             PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
        )?;
    }
    for (next, migration) in (1..).zip(MIGRATIONS).filter(|(next, _)| *next > version) {
        db.execute_batch(&format!(
            "BEGIN IMMEDIATE; {migration} PRAGMA user_version = {next}; COMMIT;"
        ))?;
    }
    Ok((db, version))
}

fn put_entry(db: &Connection, chat: &ChatId, at: usize, entry: &Entry) -> rusqlite::Result<()> {
    if at == 0 {
        let title = one_line(searchable(entry), 80);
        db.execute("UPDATE chats SET title = ? WHERE id = ?", [&title, &chat.0])?;
    }
    let lowercase = searchable(entry).to_lowercase();
    db.prepare_cached("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)")?
        .execute(params![chat.0, at as i64, to_json(entry), lowercase])
        .map(drop)
}

fn put_turn(db: &Connection, chat: &ChatId, turn: &Turn) -> rusqlite::Result<()> {
    let values = params![chat.0, turn.prompt as i64, to_json(turn)];
    (db.execute("INSERT OR REPLACE INTO turns VALUES (?, ?, ?)", values)).map(drop)
}

fn searchable(entry: &Entry) -> &str {
    match entry {
        Entry::Prompt { text, .. } | Entry::Answer { text } => text,
        Entry::Tool(call) => &call.title,
        Entry::Plan { .. } | Entry::Notice(_) => "",
    }
}

fn rows<T>(
    db: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    db.prepare(sql)?.query_map(values, read)?.collect()
}

fn upstream_of(row: &Row) -> rusqlite::Result<Upstream> {
    let (agent, session) = (row.get(0)?, row.get(1)?);
    Ok(Upstream { agent, session })
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("entries and turns are plain data")
}

fn from_json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn say(store: &Store, chat: &str, prompt: usize, text: &str) {
        let turn = Turn {
            prompt,
            agent: "claude".into(),
            session: "tag".into(),
            started: Timestamp::now(),
            end: None,
        };
        let (text, front) = (text.into(), None);
        let prompt = Entry::Prompt { text, front };
        (store.begin_turn(&ChatId(chat.into()), &prompt, &turn, None)).unwrap();
    }

    #[test]
    fn search_needs_every_word_in_any_case_and_takes_none_for_a_pattern() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        say(&store, "a", 0, "Send ÄRGER to Ada");
        say(&store, "a", 1, "日本語 100%");
        say(&store, "b", 0, "Call Ada");
        let found = |query| -> Vec<_> {
            let chats = store.search(query, 10).unwrap();
            chats.into_iter().map(|it| it.chat.0).collect()
        };
        assert_eq!(found(""), ["b", "a"]);
        assert_eq!(found("ada"), ["b", "a"]);
        assert_eq!(found("ärger 本語"), ["a"]);
        assert_eq!(found("%"), ["a"]);
        assert!(found("call ärger").is_empty() && found("'\"_").is_empty());
    }

    #[test]
    fn deleted_text_is_gone_from_the_disk() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        say(&store, "a", 0, "a private matter");
        assert!(store.delete(&ChatId("a".into())).unwrap());
        for file in fs::read_dir(&store.folder).unwrap() {
            let bytes = fs::read(file.unwrap().path()).unwrap_or_default();
            assert!(!String::from_utf8_lossy(&bytes).contains("private matter"));
        }
    }

    #[test]
    fn of_version_1_only_the_sessions_that_saw_a_password_are_discarded() {
        let folder = tempfile::tempdir().unwrap();
        let released = include_bytes!("../../../tests/released/conversations/history.sqlite");
        fs::create_dir(folder.path().join("conversations")).unwrap();
        fs::write(folder.path().join("conversations/history.sqlite"), released).unwrap();
        let store = Store::open(folder.path()).unwrap();
        let mut chats = store.search("", 10).unwrap();
        chats.retain(|it| !store.discarded(&it.chat).unwrap().is_empty());
        let titles: Vec<_> = chats.iter().map(|it| &it.title).collect();
        assert_eq!(titles, ["Enter the PIN ••••"]);
    }

    #[test]
    fn a_newer_or_damaged_file_is_refused_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let path = store.folder.join("history.sqlite");
        (store.with(|db| db.pragma_update(None, "user_version", SCHEMA_VERSION + 1))).unwrap();
        drop(store);
        let code = || Store::open(folder.path()).err().unwrap().code;
        assert_eq!(code(), Code::StoreTooNew);
        fs::write(&path, "not a database").unwrap();
        assert_eq!(code(), Code::StoreFailed);
        assert_eq!(fs::read(&path).unwrap(), b"not a database");
    }
}
