//! Elements that are made from a window's pixels, where it has no tree. No backend knows their handles.

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Deadline, Phrase, Screenshot, Tree};
use deskhand_tree::{Handle, Node, Omission, Rect, Role, States};

use super::{Observer, fingerprint};
use crate::{
    model::{
        location::{Location, describe},
        view::{Pictured, View},
    },
    policy::check_picture,
};

/// What the window system knows of an app that has no tree. `cause` says why it has none.
pub(super) fn bare_window(location: &Location, cause: String) -> Tree {
    let mut tree = Tree {
        root: Node::new(Role::Application, &location.app.name),
        omitted: vec![Omission::Pixels { cause }],
        ..Tree::default()
    };
    tree.root.handle = Handle::new("bare");
    if let Some(window) = location.front_window() {
        let handle = Handle::new(format!("bare:{}", window.id.0));
        let mut node = Node {
            bounds: Some(window.bounds),
            handle: handle.clone(),
            ..Node::new(Role::Window, &window.title)
        };
        node.states = States::OCR;
        node.states.set(States::ACTIVE, window.active);
        tree.root.children.push(node);
        tree.windows.push((handle, window.id));
    }
    tree
}

/// Fills the part of a view that has no tree, if there is one, with the text that it shows.
pub(super) async fn add_text_from_pixels(
    observer: &Observer<'_>,
    view: &mut View,
    deadline: &Deadline,
) -> Result<()> {
    let Some(path) = unread_area(view) else {
        return Ok(());
    };
    let Some(window) = view.window_of(&path) else {
        return Ok(());
    };
    let is_bare = view.root.at(&path).is_some_and(|node| node.is(States::OCR));
    if observer.policy.binds()
        && let Err(error) = check_picture(&view.root)
    {
        return if view.location.ocr {
            Err(error)
        } else {
            Ok(())
        };
    }
    let shot = match observer.capture(window, deadline).await {
        Ok(shot) => shot,
        Err(error) if error.code == Code::Covered => {
            let covered = view.location.window(window);
            let covered = covered.map(|it| Omission::covered(&view.location.app, it));
            view.omitted
                .retain(|it| !matches!(it, Omission::Pixels { .. }));
            view.omitted.extend(covered);
            return Ok(());
        }
        Err(error) if is_bare && error.code != Code::Stopped => {
            let app = describe(&view.location.app);
            return Err(Error::new(
                Code::NoTree,
                format!(
                    "{app} has no accessibility tree, and no screenshot can be taken: {}",
                    error.message
                ),
            ));
        }
        Err(error) if view.location.ocr || error.code == Code::Stopped => return Err(error),
        Err(_) => return Ok(()),
    };
    let origin = shot.bounds;
    let area = view
        .root
        .at(&path)
        .and_then(|node| node.bounds)
        .filter(|_| path.len() > 1);
    let area = area.and_then(|area| area.intersection(origin));
    let (seen, phrases) = read_picture(observer, &shot, area, deadline).await?;
    let passwords = observer.passwords(&view.location.app);
    let nodes = phrases.into_iter().map(|Phrase { text, bounds }| Node {
        // Text that has moved or changed is another element.
        handle: Handle::new(format!(
            "ocr:{}:{},{}:{text}",
            window.0,
            bounds.x / 8,
            bounds.center().y / 8
        )),
        bounds: Some(Rect {
            x: origin.x + bounds.x,
            y: origin.y + bounds.y,
            ..bounds
        }),
        ..Node::new(Role::Text, text).with_states(States::OCR)
    });
    if let Some(unread) = view.root.at_mut(&path) {
        unread.children.extend(nodes);
        passwords.blot_out_of_tree(unread);
    }
    if !(view.omitted.iter()).any(|it| matches!(it, Omission::Pixels { .. })) {
        let cause = String::new();
        view.omitted.insert(0, Omission::Pixels { cause });
    }
    view.picture = Some(seen);
    Ok(())
}

/// The phrases within `area` of the screen, in points from the picture's corner.
async fn read_picture(
    observer: &Observer<'_>,
    shot: &Screenshot,
    area: Option<Rect>,
    deadline: &Deadline,
) -> Result<(Pictured, Vec<Phrase>)> {
    let scale = f64::from(shot.image.width().max(1)) / f64::from(shot.bounds.width.max(1));
    let scaled = |length: i32, by: f64| (f64::from(length) * by).round() as i32;
    let area = area.unwrap_or(shot.bounds);
    let (left, top) = (area.x - shot.bounds.x, area.y - shot.bounds.y);
    let [x, y, width, height] =
        [left, top, area.width, area.height].map(|length| scaled(length, scale).unsigned_abs());
    let part = image::imageops::crop_imm(&shot.image, x, y, width, height).to_image();

    let (whole, fingerprint) = (fingerprint(&shot.image), fingerprint(&part));
    let pictures = &observer.memory.pictures;
    let known = pictures
        .last_read
        .lock()
        .clone()
        .filter(|(seen, _)| seen.fingerprint == fingerprint && seen.file.exists());
    let (seen, mut phrases) = match known {
        Some((seen, phrases)) if seen.whole == whole => (seen, phrases),
        Some((seen, phrases)) => {
            let file = pictures.keep(&shot.image)?;
            let known = (
                Pictured {
                    file,
                    whole,
                    ..seen
                },
                phrases,
            );
            pictures.last_read.lock().insert(known).clone()
        }
        None => {
            let mut seen = Pictured {
                file: pictures.keep(&shot.image)?,
                fingerprint,
                whole,
                unread: None,
            };
            match observer.reader.recognize(&part, deadline).await {
                Ok(phrases) => pictures.last_read.lock().insert((seen, phrases)).clone(),
                Err(error) if error.code == Code::Stopped => {
                    return Err(error);
                }
                Err(error) => {
                    seen.unread = Some(error.message);
                    (seen, Vec::new())
                }
            }
        }
    };
    for Phrase { bounds, .. } in &mut phrases {
        let [x, y, width, height] = [bounds.x, bounds.y, bounds.width, bounds.height]
            .map(|length| scaled(length, scale.recip()));
        *bounds = Rect::new(left + x, top + y, width, height);
    }
    Ok((seen, phrases))
}

/// The path of what only pixels can tell: a window without a tree, or a canvas that is most of
/// what its page or window shows.
fn unread_area(view: &View) -> Option<Vec<usize>> {
    let front = view.front()?;
    let mut path = vec![
        view.root
            .children
            .iter()
            .position(|node| node.handle == front.handle)?,
    ];
    if view.location.ocr || front.is(States::OCR) {
        return Some(path);
    }
    let area = |node: &Node| node.bounds.map_or(0, Rect::area);
    let is_blank = |node: &&Node| {
        node.role == Role::Canvas && node.children.is_empty() && !node.is(States::HIDDEN)
    };
    let canvas = front
        .walk()
        .filter(is_blank)
        .max_by_key(|node| area(node))?;
    let inner = front.path_to(&|node| node.handle == canvas.handle)?;
    let page = front
        .lineage(&inner)
        .into_iter()
        .rfind(|node| node.role == Role::Document);
    let around = page.unwrap_or(front);
    let is_alone = !around
        .walk()
        .any(|node| node.role.is_control() || node.role == Role::Text);
    let fills_page = page.is_some() && area(canvas) * 3 >= area(around);
    path.extend(inner);
    (area(canvas) > 0 && (is_alone || fills_page)).then_some(path)
}
