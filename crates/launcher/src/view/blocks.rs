//! Markdown as a flat list of blocks. Flat, so that no nesting can exhaust the stack.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Style {
    pub strong: bool,
    pub italic: bool,
    pub struck: bool,
    pub code: bool,
    pub link: Option<String>,
}

pub type Spans = Vec<(String, Style)>;

#[derive(Debug, PartialEq)]
pub enum Content {
    Paragraph(Spans),
    Heading(HeadingLevel, Spans),
    Code(String),
    /// A table, whose first row is its heading.
    Table(Vec<Vec<Spans>>),
    Rule,
}

#[derive(Debug, PartialEq)]
pub struct Block {
    pub content: Content,
    /// How many lists it is in.
    pub depth: usize,
    pub quoted: bool,
    /// The bullet or number, on a list item's first block.
    pub marker: Option<String>,
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    spans: Spans,
    style: Style,
    /// Each open list's next number.
    lists: Vec<Option<u64>>,
    quotes: usize,
    marker: Option<String>,
    table: Vec<Vec<Spans>>,
}

pub fn parse(markdown: &str) -> Vec<Block> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut reader = Reader::default();
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Start(tag) => reader.start(tag),
            Event::End(tag) => reader.end(tag),
            // HTML stays text.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                reader.text(&text, false)
            }
            Event::Code(text) => reader.text(&text, true),
            Event::SoftBreak => reader.text(" ", false),
            Event::HardBreak => reader.text("\n", false),
            Event::TaskListMarker(done) => {
                reader.marker = Some(if done { "✓" } else { "○" }.into())
            }
            Event::Rule => {
                reader.end_paragraph();
                reader.push(Content::Rule);
            }
            _ => {}
        }
    }
    reader.blocks
}

impl Reader {
    fn text(&mut self, text: &str, code: bool) {
        self.spans.push((
            text.into(),
            Style {
                code,
                ..self.style.clone()
            },
        ));
    }

    fn push(&mut self, content: Content) {
        let (depth, quoted) = (self.lists.len(), self.quotes > 0);
        self.blocks.push(Block {
            content,
            depth,
            quoted,
            marker: self.marker.take(),
        });
    }

    /// The items of a tight list have no paragraph tags, so any block's start may end one.
    fn end_paragraph(&mut self) {
        if !self.spans.is_empty() {
            let spans = std::mem::take(&mut self.spans);
            self.push(Content::Paragraph(spans));
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Strong => self.style.strong = true,
            Tag::Emphasis => self.style.italic = true,
            Tag::Strikethrough => self.style.struck = true,
            // A picture is never fetched: its address could carry what the agent has read.
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.style.link = Some(dest_url.to_string())
            }
            Tag::TableHead | Tag::TableRow => self.table.push(Vec::new()),
            Tag::List(first) => {
                self.end_paragraph();
                self.lists.push(first);
            }
            Tag::BlockQuote(_) => {
                self.end_paragraph();
                self.quotes += 1;
            }
            Tag::Item => {
                self.marker = Some(match self.lists.last_mut() {
                    Some(Some(next)) => format!("{}.", std::mem::replace(next, *next + 1)),
                    _ => "•".into(),
                });
            }
            _ => self.end_paragraph(),
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong => self.style.strong = false,
            TagEnd::Emphasis => self.style.italic = false,
            TagEnd::Strikethrough => self.style.struck = false,
            TagEnd::Link | TagEnd::Image => self.style.link = None,
            TagEnd::Heading(level) => {
                let spans = std::mem::take(&mut self.spans);
                self.push(Content::Heading(level, spans));
            }
            TagEnd::CodeBlock | TagEnd::HtmlBlock => {
                let code: String = self.spans.drain(..).map(|(text, _)| text).collect();
                self.push(Content::Code(code.trim_end().into()));
            }
            TagEnd::TableCell => {
                if let Some(row) = self.table.last_mut() {
                    row.push(std::mem::take(&mut self.spans));
                }
            }
            TagEnd::Table => {
                let rows = std::mem::take(&mut self.table);
                self.push(Content::Table(rows));
            }
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::BlockQuote(_) => self.quotes -= 1,
            _ => self.end_paragraph(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_lists_keep_their_order_depth_and_numbers() {
        let blocks = parse("3. a\n   - b\n4. c\n\nd");
        let places: Vec<_> = blocks
            .iter()
            .map(|block| (block.depth, block.marker.as_deref()))
            .collect();
        assert_eq!(
            places,
            [(1, Some("3.")), (2, Some("•")), (1, Some("4.")), (0, None)]
        );
    }

    #[test]
    fn a_fence_that_is_still_being_streamed_is_code() {
        assert_eq!(
            parse("```sh\nls *")[0].content,
            Content::Code("ls *".into())
        );
    }

    #[test]
    fn deep_nesting_gives_one_flat_block() {
        assert_eq!(parse(&format!("{} deep", ">".repeat(20_000))).len(), 1);
    }
}
