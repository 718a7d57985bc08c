//! Text recognition by the Tesseract program.

use std::{io, process::Stdio};

use deskhand_tree::Rect;
use tokio::{io::AsyncWriteExt, process::Command};

use crate::{Deadline, Error, Finding, Phrase, Result, RgbImage};

const REMEDY: &str = "install Tesseract: sudo apt install tesseract-ocr";

/// Below this, in percent, a word is mostly an icon or a border read as letters.
const MIN_CONFIDENCE: f32 = 30.0;

/// Each language slows recognition, so with more than this installed only English is used.
const MAX_LANGUAGES: usize = 3;

pub async fn recognize(image: &RgbImage, deadline: &Deadline) -> Result<Vec<Phrase>> {
    if image.is_empty() {
        return Ok(Vec::new());
    }
    // Tesseract was trained on print, which has twice the pixels of a screen's text.
    let doubled = image.width().max(image.height()) <= 2000;
    let image = image.clone();
    let page = tokio::task::spawn_blocking(move || gray_page(&image, doubled));
    let languages = languages(deadline).await?;
    let page = page.await.map_err(|it| Error::failed(it.to_string()))?;
    // Mode 11 looks for scattered text instead of paragraphs.
    let arguments = [
        "-", "-", "-l", &languages, "--psm", "11", "--dpi", "192", "tsv",
    ];
    let table = tesseract(&arguments, &page, deadline).await?;
    Ok(phrases(&table, if doubled { 2 } else { 1 }))
}

pub async fn diagnose(deadline: &Deadline) -> Finding {
    match languages(deadline).await {
        Ok(languages) => Finding::passed("ocr", format!("Tesseract, reading {languages}")),
        Err(_) => Finding::failed("ocr", "text in apps with no tree cannot be read", REMEDY),
    }
    .optional()
}

async fn languages(deadline: &Deadline) -> Result<String> {
    let list = tesseract(&["--list-langs"], &[], deadline).await?;
    let names: Vec<_> = list.lines().skip(1).filter(|it| *it != "osd").collect();
    match names.len() {
        0 => Err(Error::unsupported(format!(
            "Tesseract has no language; {REMEDY}"
        ))),
        count if count > MAX_LANGUAGES && names.contains(&"eng") => Ok("eng".into()),
        _ => Ok(names.join("+")),
    }
}

async fn tesseract(arguments: &[&str], input: &[u8], deadline: &Deadline) -> Result<String> {
    let explain = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => {
            Error::unsupported(format!("to read text from pixels, {REMEDY}"))
        }
        _ => Error::failed(format!("Tesseract did not run: {error}")),
    };
    let mut child = Command::new("tesseract")
        .args(arguments)
        // Its threads spin while they wait, which is slower than one thread on a busy machine.
        .env("OMP_THREAD_LIMIT", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .map_err(explain)?;
    let stdin = child.stdin.take();
    // If it stops reading, its exit status says why.
    let feed = async { stdin?.write_all(input).await.ok() };
    let both = async { tokio::join!(feed, child.wait_with_output()).1 };
    let output = deadline.run(both).await?.map_err(explain)?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(Error::failed(format!("Tesseract failed: {}", cause.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Encodes the image as a grey PGM file, at twice the size if `doubled`.
fn gray_page(image: &RgbImage, doubled: bool) -> Vec<u8> {
    let gray =
        |p: &[u8]| ((u16::from(p[0]) * 5 + u16::from(p[1]) * 9 + u16::from(p[2]) * 2) / 16) as u8;
    let pixels: Vec<u8> = image.as_raw().chunks_exact(3).map(gray).collect();
    let factor = 1 + u32::from(doubled);
    let (width, height) = (image.width() * factor, image.height() * factor);
    let mut page = format!("P5 {width} {height} 255\n").into_bytes();
    if !doubled {
        page.extend(pixels);
        return page;
    }
    let widen = |row: &[u8]| {
        let mut wide = Vec::with_capacity(row.len() * 2);
        for (at, &pixel) in row.iter().enumerate() {
            wide.push(pixel);
            wide.push(pixel.midpoint(row[(at + 1).min(row.len() - 1)]));
        }
        wide
    };
    let rows: Vec<_> = pixels.chunks(image.width() as usize).map(widen).collect();
    for (at, row) in rows.iter().enumerate() {
        let next = rows.get(at + 1).unwrap_or(row);
        page.extend(row);
        page.extend(row.iter().zip(next).map(|(a, b)| a.midpoint(*b)));
    }
    page
}

/// Joins the words of Tesseract's table that stand on one line with no wide gap between them.
fn phrases(table: &str, scale: i32) -> Vec<Phrase> {
    let mut words: Vec<_> = table.lines().filter_map(|row| word(row, scale)).collect();
    words.sort_by_key(|word| word.bounds.center().y);
    let mut lines: Vec<Vec<Phrase>> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if word.bounds.center().y <= line[0].bounds.bottom() => line.push(word),
            _ => lines.push(vec![word]),
        }
    }
    lines.into_iter().flat_map(join_neighbours).collect()
}

fn join_neighbours(mut line: Vec<Phrase>) -> Vec<Phrase> {
    line.sort_by_key(|word| word.bounds.x);
    line.dedup_by(|word, phrase| {
        let (next, so_far) = (word.bounds, phrase.bounds);
        let near = next.x - so_far.right() <= next.height.max(so_far.height) * 5 / 4;
        if near {
            phrase.text = format!("{} {}", phrase.text, word.text);
            let top = so_far.y.min(next.y);
            let (right, bottom) = (
                so_far.right().max(next.right()),
                so_far.bottom().max(next.bottom()),
            );
            phrase.bounds = Rect::new(so_far.x, top, right - so_far.x, bottom - top);
        }
        near
    });
    line
}

fn word(row: &str, scale: i32) -> Option<Phrase> {
    let columns: Vec<_> = row.split('\t').collect();
    let ["5", .., x, y, width, height, confidence, text] = columns[..] else {
        return None;
    };
    let pixels = |number: &str| Some(i32::from(number.parse::<u16>().ok()?) / scale);
    let bounds = Rect::new(pixels(x)?, pixels(y)?, pixels(width)?, pixels(height)?);
    let text = text.trim().to_owned();
    (!text.is_empty() && confidence.parse::<f32>().ok()? >= MIN_CONFIDENCE)
        .then_some(Phrase { text, bounds })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_join_into_phrases_in_reading_order() {
        let row =
            |place: &str, rest: &str| format!("5 1 1 1 1 1 {place} {rest}\n").replace(' ', "\t");
        let table = [
            row("20 100 60 20", "95 Below"),
            row("400 18 80 20", "95 Cancel"),
            row("110 22 40 20", "95 As"),
            row("20 20 80 20", "95 Save"),
            row("300 20 20 20", "12 @"),
            "level\tnot a row\n".into(),
        ];
        let found = phrases(&table.concat(), 2);
        let texts: Vec<_> = found.iter().map(|phrase| &phrase.text).collect();
        assert_eq!(texts, ["Save As", "Cancel", "Below"]);
        assert_eq!(found[0].bounds, Rect::new(10, 10, 65, 11));
    }
}
