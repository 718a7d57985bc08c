//! Flows on disk: `NAME.flow.toml`, with `NAME.context.json` beside it.

use std::{
    fmt, fs, io,
    path::{Path, PathBuf},
};

use deskhand_desktop::{Code, Error, Result};
use deskhand_heal::{MAX_FILE_BYTES, decode};
use deskhand_os::{files, folders};
use deskhand_tree::text::{quote_start, quote_unless_plain};
use serde::Serialize;
use toml_edit::DocumentMut;

use crate::{
    Flow, Parameter, PastHeal, Step,
    arguments::texts,
    context::{self, Contexts},
};

const SUFFIX: &str = ".flow.toml";
const MAX_FLOW_BYTES: u64 = 1 << 20;

/// A flow with its context, and where they are kept.
#[derive(Clone, Debug)]
pub struct Stored {
    pub file: PathBuf,
    pub flow: Flow,
    pub(crate) contexts: Contexts,
}

/// A flow in a list.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub name: String,
    pub file: PathBuf,
    /// One line: its description, or else what it does.
    pub summary: String,
    pub parameters: std::collections::BTreeMap<String, Parameter>,
    /// Why it cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {}",
            quote_unless_plain(&self.name),
            quote_start(&self.summary, 300)
        )?;
        for (name, parameter) in &self.parameters {
            match &parameter.default {
                Some(default) if !parameter.secret => {
                    write!(f, " {name}={}", quote_start(default, 40))?
                }
                _ => write!(f, " {name}=?")?,
            }
        }
        Ok(())
    }
}

/// Lists the flows in the user's config folder.
pub fn list() -> Result<Vec<Summary>> {
    let summaries = files_in(&folder()?)?.into_iter().map(|file| {
        let (flow, error) = match read_flow(&file) {
            Ok(flow) => (flow, None),
            Err(error) => (Flow::default(), Some(error.message)),
        };
        let count = flow.steps.len();
        let steps = format!("{count} step{}", if count == 1 { "" } else { "s" });
        let summary = match (&error, flow.description.lines().next(), &flow.app) {
            (Some(error), ..) => error.clone(),
            (_, Some(description), _) => description.to_owned(),
            (.., Some(app)) => format!("{steps} in {app}"),
            _ => steps,
        };
        Summary {
            name: name_of(&file),
            file,
            summary,
            parameters: flow.parameters,
            error,
        }
    });
    Ok(summaries.collect())
}

fn folder() -> Result<PathBuf> {
    Ok(folders::config()?.join("flows"))
}

/// The flows in a folder and those below it, in an order that is the same on every machine.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        let entries = match fs::read_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            entries => entries.map_err(|error| unreadable(&folder, error))?,
        };
        for entry in entries {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if name.starts_with('.') {
                continue;
            } else if entry.file_type()?.is_dir() {
                pending.push(entry.path());
            } else if name.ends_with(SUFFIX) {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}

/// The file of the user's flow of this name, in any letter case, whether or not it exists yet.
pub fn file_named(name: &str) -> Result<PathBuf> {
    let name = name.trim();
    let is_allowed = |c: char| c.is_alphanumeric() || " -_.,'()+&".contains(c);
    if !(1..=120).contains(&name.len()) || name.starts_with('.') || !name.chars().all(is_allowed) {
        return Err(Error::invalid(format!(
            "{} cannot name a flow; use up to 120 letters, digits, spaces, - and _",
            quote_start(name, 80)
        )));
    }
    let folder = folder()?;
    let exact = folder.join(format!("{name}{SUFFIX}"));
    if exact.exists() {
        return Ok(exact);
    }
    let mut files = files_in(&folder)?.into_iter();
    Ok(files
        .find(|file| name_of(file).to_lowercase() == name.to_lowercase())
        .unwrap_or(exact))
}

/// Returns the file for a command-line argument: a path, which may lack the suffix, or the name of
/// one of the user's flows.
pub fn file_for(name_or_path: &str) -> Result<PathBuf> {
    if !is_path(name_or_path) {
        return file_named(name_or_path);
    }
    let path = std::path::absolute(name_or_path)?;
    let is_bare = path.extension().is_none() && !path.exists();
    Ok(if is_bare {
        path.with_extension(&SUFFIX[1..])
    } else {
        path
    })
}

/// Returns the file of the flow that a step of `caller` runs: the one of that name or path beside
/// it, or else the user's flow of that name.
pub(crate) fn file_called(caller: &Path, name_or_path: &str) -> Result<PathBuf> {
    let folder = caller.parent().unwrap_or(Path::new(""));
    let beside = match name_or_path.to_lowercase().ends_with(".toml") {
        true => folder.join(name_or_path),
        false => folder.join(format!("{name_or_path}{SUFFIX}")),
    };
    match beside.exists() || is_path(name_or_path) {
        true => Ok(beside),
        false => file_named(name_or_path),
    }
}

fn is_path(text: &str) -> bool {
    text.contains(std::path::is_separator)
        || text.to_lowercase().ends_with(".toml")
        || matches!(text, "." | "..")
}

/// Fails if the path is an existing file that is not a flow, so that a typo cannot replace or
/// delete it.
pub(crate) fn refuse_non_flow(file: &Path) -> Result<()> {
    let has_suffix = file.to_string_lossy().to_lowercase().ends_with(SUFFIX);
    if has_suffix || !file.exists() || read_flow(file).is_ok() {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{} is not a flow, and was left as it is; name a file that ends in {SUFFIX}",
        file.display()
    )))
}

/// Returns a flow's name: its file's name without the suffix.
pub fn name_of(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let stem = [SUFFIX, ".toml"].iter().find_map(|suffix| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then_some(stem)
    });
    stem.unwrap_or(&name).to_owned()
}

fn context_file(file: &Path) -> PathBuf {
    file.with_file_name(format!("{}.context.json", name_of(file)))
}

impl Stored {
    pub fn load(file: &Path) -> Result<Self> {
        let flow = read_flow(file)?;
        let contexts = read_contexts(file)?;
        Ok(Self {
            file: file.to_owned(),
            flow,
            contexts,
        })
    }

    pub fn name(&self) -> String {
        name_of(&self.file)
    }

    /// The heals that a step has been through, oldest first.
    pub fn history(&self, step: &Step) -> &[PastHeal] {
        let context = step
            .checks
            .context
            .as_ref()
            .and_then(|name| self.contexts.get(name));
        context.map_or(&[], |context| &context.history)
    }

    pub fn delete(file: &Path) -> Result<()> {
        refuse_non_flow(file)?;
        fs::remove_file(file).map_err(|error| missing(file, error))?;
        match fs::remove_file(context_file(file)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    pub(crate) fn save(&mut self) -> Result<()> {
        self.commit(&self.flow.to_toml())
    }

    /// Rewrites the targets and context of one step, and keeps the file's comments and layout.
    pub(crate) fn update(&mut self, index: usize, healed: Step) -> Result<()> {
        let bytes =
            files::read(&self.file, MAX_FLOW_BYTES).map_err(|error| missing(&self.file, error))?;
        let text = decode(&bytes).map_err(|error| unreadable(&self.file, error))?;
        if read_flow(&self.file)? != self.flow {
            return Err(Error::failed("the flow's file was edited during the run"));
        }
        let mut document: DocumentMut = text
            .parse()
            .map_err(|error| unreadable(&self.file, error))?;
        let context = healed.checks.context.clone().unwrap_or_default();
        let texts = texts(&healed.operation).into_iter();
        let targets = texts.filter_map(|(key, kind, text)| kind.is_target().then_some((key, text)));
        for (key, text) in targets.chain([("context", context)]) {
            if let Some(value) = document["step"][index][key].as_value_mut() {
                let comments = value.decor().clone();
                *value = text.into();
                *value.decor_mut() = comments;
            }
        }
        let mut edited = document.to_string();
        if text.contains("\r\n") {
            edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        self.flow = Flow::parse(&edited.replace("\r\n", "\n")).map_err(Error::failed)?;
        self.commit(&edited)
    }

    /// Writes the flow and its contexts so that a crash leaves a whole flow, old or new. The
    /// context file first gets the entries of both, and loses the old ones only once the flow is
    /// replaced.
    fn commit(&mut self, text: &str) -> Result<()> {
        Flow::parse(text)
            .map_err(|cause| Error::failed(format!("the flow cannot be written: {cause}")))?;
        if text.len() as u64 > MAX_FLOW_BYTES {
            return Err(Error::failed(
                "the flow would be larger than the limit of 1 MB",
            ));
        }
        let on_disk = read_contexts(&self.file).unwrap_or_default();
        self.contexts.merge(on_disk, &self.flow.steps)?;
        let write_contexts = |entries: &[_]| {
            let text = context::file::write(entries);
            files::save(&context_file(&self.file), text.as_bytes()).map_err(Error::from)
        };
        let entries = self.contexts.split(&self.flow.steps);
        write_contexts(&entries.concat())?;
        files::save(&self.file, text.as_bytes())?;
        write_contexts(&entries[0])
    }
}

fn read_flow(file: &Path) -> Result<Flow> {
    let bytes = files::read(file, MAX_FLOW_BYTES).map_err(|error| missing(file, error))?;
    let text = decode(&bytes).map_err(|error| unreadable(file, error))?;
    Flow::parse(&text.replace("\r\n", "\n")).map_err(|cause| unreadable(file, cause))
}

/// Reads the context file beside a flow. A flow that was written by hand has none.
fn read_contexts(flow: &Path) -> Result<Contexts> {
    let file = context_file(flow);
    let bytes = match files::read(&file, MAX_FILE_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Contexts::default()),
        bytes => bytes.map_err(|error| unreadable(&file, error))?,
    };
    context::file::parse(&bytes).map_err(|error| unreadable(&file, error))
}

fn missing(file: &Path, error: io::Error) -> Error {
    if error.kind() != io::ErrorKind::NotFound {
        return unreadable(file, error);
    }
    let message = format!(
        "there is no flow at {}; `deskhand flow list` lists your flows",
        file.display()
    );
    Error::new(Code::NotFound, message)
}

fn unreadable(file: &Path, cause: impl fmt::Display) -> Error {
    Error::new(
        Code::InvalidFile,
        format!("cannot read {}: {cause}", file.display()),
    )
}
