//! The operation `choose_file`: finds the file dialog, checks the paths against it, and has it answered.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use deskhand_desktop::{Code, Error, Operation, Outcome, Reply, Result, operation::ChooseFile};
use deskhand_tree::{
    App,
    outline::mention,
    phrases::{mentions, spaced},
};

use super::{
    Pipeline, paths,
    routes::stamp,
    settle::{await_tree, shown_file},
};
use crate::{
    model::{
        dialog_folder::for_flow,
        file_dialog::{Design, FileChoice, FileDialog, Purpose, TypeChoice, quote_path},
        file_types::{Fit, are_types, fit, is_other_format, no_such_type},
        location::{Location, describe, with_new_window},
        options::Options,
        step::Step,
        view::{EVERYTHING, View},
    },
    observe::{LocationQuery, Observer, Wait, looks::outline_of},
    policy::is_portal,
};

/// How long a dialog may take to come: by itself, and after the step that should bring it up.
const DIALOG_TIME: Duration = Duration::from_secs(2);
const BATCH_DIALOG_TIME: Duration = Duration::from_secs(15);

pub async fn choose_file(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    choose: &ChooseFile,
) -> Result<Reply> {
    operation.validate()?;
    let (observer, peer) = (pipeline.actor.observer, pipeline.actor.user.peer);
    let owner = owner(observer, choose).await?;
    let limit = match pipeline.target_time.is_zero() {
        true => DIALOG_TIME,
        false => BATCH_DIALOG_TIME.max(pipeline.target_time),
    };
    let dialog = await_dialog(observer, &owner, limit).await?;
    let document = shown_file(observer, &owner).await.map(|it| it.path);
    let path = |given: &String| paths::for_dialog(peer, given, &dialog, document.as_deref());
    let mut paths = choose.paths.iter().map(path).collect::<Result<Vec<_>>>()?;
    check(&dialog, &paths)?;
    let saves = dialog.purpose == Purpose::Save;
    let file_type = match &mut paths[..] {
        [path] if saves => type_for(observer, &dialog, path).await?,
        _ => None,
    };
    let saved = paths.first().filter(|_| saves).cloned();
    let old = saved.as_deref().and_then(stamp);
    let step = Step::ChooseFile(Box::new(FileChoice {
        replaces: old.is_some(),
        is_our_settings: paths.iter().any(|it| paths::is_our_settings(peer, it)),
        dialog,
        file_type,
        paths: paths.clone(),
    }));
    let owner = Location::of(observer.refresh(&owner).await?.app);
    let apps = observer.running().await?;
    let sent = pipeline.run(&step, &[], &owner).await?;
    let note = saved.map(|path| check_saved(&path, stamp(&path) != old));
    let note = note.transpose()?;
    let replayable = ChooseFile {
        paths: paths.iter().map(|it| for_flow(it)).collect(),
        ..choose.clone()
    };
    let mut reply = pipeline.report(&Operation::ChooseFile(replayable), &step, sent)?;
    if let Some(next) = next_in_helper(observer, &owner.app, &apps).await? {
        (observer.progress).note(|attempt| attempt.app = Some(next.location.app.clone()));
        reply = outline_of(observer, next).await;
    }
    reply.add_notes(Vec::from_iter(note));
    Ok(reply)
}

/// The window that another process of the same app has opened since `before`, such as the options of
/// an export plug-in. Later steps of a batch go on there.
async fn next_in_helper(
    observer: &Observer<'_>,
    owner: &App,
    before: &[App],
) -> Result<Option<View>> {
    let apps = observer.running().await?;
    let is_helper = |app: &&App| app.key != owner.key && app.name == owner.name;
    let Some(helper) = with_new_window(&apps, before).find(is_helper) else {
        return Ok(None);
    };
    observer.may_see(helper)?;
    await_tree(observer, helper, true).await?;
    let location = observer.refresh(&Location::of(helper.clone())).await.ok();
    let (Some(location), deadline) = (location, observer.deadline()) else {
        return Ok(None);
    };
    Ok(observer.view_to_show(&location, &deadline).await.ok())
}

/// The app that wants a file. A portal's dialog lies over the app that it serves.
async fn owner(observer: &Observer<'_>, choose: &ChooseFile) -> Result<Location> {
    let query = LocationQuery::new(&choose.app, &choose.window);
    let location = observer.locate(query).await?;
    if !is_portal(&location.app) {
        return Ok(location);
    }
    let apps = observer.running().await?;
    let is_served = |app: &App| !is_portal(app) && !observer.is_own(app);
    let Some(app) = apps.into_iter().find(is_served) else {
        return Ok(location);
    };
    observer.may_see(&app)?;
    (observer.progress).note(|attempt| attempt.app = Some(app.clone()));
    Ok(Location::of(app))
}

async fn await_dialog(
    observer: &Observer<'_>,
    owner: &Location,
    limit: Duration,
) -> Result<FileDialog> {
    let look = || async {
        let apps = observer.running().await?;
        let portals = (apps.iter()).filter(|it| is_portal(it) && observer.may_see(it).is_ok());
        let portals = portals.cloned().map(Location::of);
        for location in [observer.among(&apps, owner)?].into_iter().chain(portals) {
            match observer.view(&location).await {
                Ok(view) if let Some(dialog) = FileDialog::find(&view) => return Ok(Some(dialog)),
                Err(error)
                    if !matches!(error.code, Code::Unresponsive | Code::NoApp | Code::NoTree) =>
                {
                    return Err(error);
                }
                _ => {}
            }
        }
        Ok(None)
    };
    let wait = Wait::on_app(observer, owner, limit).await;
    let wait = wait.waiting_for("a file dialog");
    if let Some(dialog) = wait.until(look, Option::is_some).await? {
        return Ok(dialog);
    }
    let view = observer.view_again(owner).await?;
    let front = (view.front()).map(|it| format!(", but {}", mention(it)));
    let message = format!(
        "{} shows no file dialog{}. Bring one up first, with a step such as menu \"File > Open\"",
        describe(&owner.app),
        front.unwrap_or_default()
    );
    Err(Error::new(Code::NotFound, message))
}

/// Refuses paths that the dialog cannot take.
fn check(dialog: &FileDialog, paths: &[PathBuf]) -> Result<()> {
    let refuse = |why: String| {
        let name = mention(dialog.target.node());
        Err(Error::invalid(format!("{name} {why}. It is still open")))
    };
    if paths.len() > 1 && dialog.purpose != Purpose::Open {
        return refuse("takes one path".into());
    }
    for (index, path) in paths.iter().enumerate() {
        let (quoted, folder) = (quote_path(path), path.parent().unwrap_or(path));
        match dialog.purpose {
            Purpose::Save if !folder.is_dir() => return Err(paths::missing(folder)),
            Purpose::Save if path.is_dir() => {
                return refuse(format!("needs a file's name, and {quoted} is a folder"));
            }
            Purpose::Save => {}
            _ if !path.exists() => return Err(paths::missing(path)),
            Purpose::Folder if !path.is_dir() => {
                return refuse(format!("takes a folder, and {quoted} is a file"));
            }
            // It would close, and give its app nothing.
            Purpose::Open if dialog.design == Design::Pixels && path.is_dir() => {
                return refuse(format!("takes a file, and {quoted} is a folder"));
            }
            _ if paths.len() > 1 && path.is_dir() => {
                return refuse(format!(
                    "takes several paths only if they are files, and {quoted} is a folder"
                ));
            }
            _ if path.parent() != paths[0].parent() || paths[..index].contains(path) => {
                return refuse("takes several files only from one folder, and each once".into());
            }
            Purpose::Open | Purpose::Folder => {}
        }
    }
    Ok(())
}

/// The file type to choose so that the file gets the format of its extension. A path without an
/// extension gets the one that the app would add.
async fn type_for(
    observer: &Observer<'_>,
    dialog: &FileDialog,
    path: &mut PathBuf,
) -> Result<Option<TypeChoice>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.into_owned();
    for list in Vec::from_iter(dialog.drop_downs()) {
        let (location, node) = (&list.view.location, list.node());
        let whole = observer.probe(location, &node.handle, EVERYTHING).await?;
        let mut types = Vec::from_iter(Options::of(&whole).nodes().map(|it| &it.name[..]));
        types.push(&node.value);
        let choice = |option| {
            Some(TypeChoice {
                drop_down: node.handle.clone(),
                option,
            })
        };
        if !are_types(&types) {
            if types.len() <= 2 && mentions(&spaced(&node.name), "file type|file format") {
                return Ok(choice(None));
            }
            continue;
        }
        return match fit(&name, &node.value, &types) {
            Fit::Keep => Ok(None),
            Fit::Choose(option) => Ok(choice(Some(option.to_owned()))),
            Fit::Extend(extension) => {
                path.set_file_name(format!("{name}.{extension}"));
                Ok(None)
            }
            Fit::None => Err(no_such_type(&name, &types)),
        };
    }
    Ok(None)
}

/// Says what has become of the file, and fails if it has another format than its name says.
fn check_saved(path: &Path, is_written: bool) -> Result<String> {
    if !is_written {
        return Ok("the file is not written yet".into());
    }
    let size = fs::metadata(path).map_or(0, |it| it.len());
    let start = paths::first_bytes(path, 8).unwrap_or_default();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    if !start.is_empty() && is_other_format(&extension, &start) {
        let message = format!(
            "the app wrote {}, but in another format than its extension says. Look for an export command",
            quote_path(path)
        );
        return Err(Error::failed(message).with_outcome(Outcome::Changed));
    }
    Ok(format!("the file is written: {size} bytes"))
}
