//! One pass over an entry's Markdown.

mod headings;
mod slips;

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use pulldown_cmark::{CodeBlockKind, CowStr, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

use crate::base::diag::{Diagnostic, Report, Source, closest};
use crate::source::content::body::pieces::{Gap, Marks};
use crate::source::content::body::rope::{Rope, Writer};
use crate::source::content::body::typed::Prose;
use crate::source::content::body::{Body, Code, Link, MAX_DEPTH, Math, Phrase, Piece, Reference, dialects, html};
use crate::source::content::links::{is_foreign_url, is_safe_url};
use crate::source::content::{Block, Formula, Meta, fitted};

pub const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_MATH);

type Placed<'a> = (Event<'a>, Range<usize>);

/// Parses from `start` on. Also returns the heading that serves as the title, which the body then lacks.
pub fn parse(source: &Arc<Source>, start: usize, meta: &Meta, faults: &mut Vec<Diagnostic>) -> (Body, Option<String>) {
    let text = dialects::adapt(source, start, faults);
    let mut reader = Reader {
        source,
        meta,
        faults,
        body: Body::default(),
        marks: Marks::new(),
        events: Vec::with_capacity(source.text.len() / 32),
        title: None,
        depth: 0,
        paragraph: 0,
        line: None,
        ids: HashMap::default(),
        measured: None,
        notices: Vec::new(),
        measured_prose: Prose::default(),
        summary_prose: Prose::default(),
        tags: html::Tags::default(),
    };
    if let Some(summary) = &meta.summary {
        reader.summary(summary, &summary.range);
    }
    let events = Parser::new_ext(&text[start..], OPTIONS).into_offset_iter();
    let mut events = events.map(|(event, range)| (event, start + range.start..start + range.end));
    while let Some((event, range)) = events.next() {
        reader.event(event, range.clone(), &mut events);
        if reader.depth.max(reader.tags.depth) > MAX_DEPTH {
            let error = Diagnostic::error(format!("this is nested deeper than the limit of {MAX_DEPTH} levels"));
            reader.faults.push(error.at(source.span(range)));
            return (Body { incomplete: true, ..Body::default() }, None);
        }
    }
    reader.finish()
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    meta: &'a Meta,
    faults: &'a mut Vec<Diagnostic>,
    body: Body,
    marks: Marks,
    /// What the HTML writer gets.
    events: Vec<Event<'a>>,
    title: Option<String>,
    depth: usize,
    /// Where the open paragraph or heading starts in `events`.
    paragraph: usize,
    /// The text of the heading or the first paragraph that is being read.
    line: Option<Line>,
    /// How often each heading id was wanted.
    ids: HashMap<String, usize>,
    /// The level of the Measured heading that this stands under.
    measured: Option<HeadingLevel>,
    /// The events after which a Measured section's notice would stand.
    notices: Vec<usize>,
    measured_prose: Prose,
    summary_prose: Prose,
    tags: html::Tags,
}

struct Line {
    phrases: Vec<Phrase>,
    is_summary: bool,
}

impl<'a> Reader<'a> {
    fn event(&mut self, event: Event<'a>, range: Range<usize>, rest: &mut impl Iterator<Item = Placed<'a>>) {
        let event = match event {
            Event::Start(Tag::CodeBlock(kind)) => self.code_block(&kind, range, rest),
            Event::Start(Tag::HtmlBlock) => {
                let mut raw = String::new();
                while let Some((Event::Html(part) | Event::Text(part), _)) = rest.next() {
                    raw.push_str(&part);
                }
                self.check_html_block(&raw, &range);
                self.raw_html(&raw, range, true)
            }
            Event::InlineHtml(raw) => self.raw_html(&raw, range, false),
            // `<std::byte>` is a template's argument.
            Event::Start(Tag::Link { link_type: LinkType::Autolink, dest_url, .. }) if !is_safe_url(&dest_url) => {
                alt_text(rest);
                self.inline(Event::Text(format!("<{dest_url}>").into()), range)
            }
            Event::Start(Tag::Image { dest_url, .. }) if is_foreign_url(&dest_url) => {
                let warning = Diagnostic::warning(format!("only another generator can find the image `{dest_url}`"));
                self.faults.push(
                    warning
                        .at(self.source.span(range))
                        .hint("its description stands in its place; put the image beside the entry"),
                );
                self.events.extend([Event::Start(Tag::Emphasis), Event::Text(alt_text(rest).into())]);
                Event::End(TagEnd::Emphasis)
            }
            Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
                self.warn_of_values(&range, "an image's description or caption");
                let dest_url = self.link(&dest_url, Reference::Image, range);
                self.events.extend([
                    Event::Start(Tag::Image { link_type, dest_url, title, id }),
                    Event::Text(alt_text(rest).into()),
                ]);
                Event::End(TagEnd::Image)
            }
            Event::Start(tag) => {
                self.depth += 1;
                Event::Start(self.start(tag, range))
            }
            Event::End(tag) => {
                self.depth -= 1;
                return self.end(tag);
            }
            Event::FootnoteReference(name) => Event::FootnoteReference(format!("note:{name}").into()),
            inline => self.inline(inline, range),
        };
        self.events.push(event);
    }

    fn start(&mut self, tag: Tag<'a>, range: Range<usize>) -> Tag<'a> {
        match tag {
            Tag::Link { link_type, dest_url, title, id } if link_type != LinkType::Email => {
                return Tag::Link { link_type, dest_url: self.link(&dest_url, Reference::Link, range), title, id };
            }
            Tag::Link { dest_url, title, id, .. } => {
                let dest_url = self.link(&format!("mailto:{dest_url}"), Reference::Link, range);
                return Tag::Link { link_type: LinkType::Inline, dest_url, title, id };
            }
            Tag::FootnoteDefinition(name) => return Tag::FootnoteDefinition(format!("note:{name}").into()),
            Tag::Table(_) => self.events.push(Event::Html("<div class=\"table\" tabindex=\"0\">".into())),
            Tag::Heading { level, .. } => {
                self.measured = self.measured.filter(|measured| *measured < level);
                self.paragraph = self.events.len();
                self.line = Some(Line { phrases: Vec::new(), is_summary: false });
            }
            Tag::Paragraph => {
                self.paragraph = self.events.len();
                if self.depth == 1 && self.body.summary.is_empty() && self.measured.is_none() {
                    self.line = Some(Line { phrases: Vec::new(), is_summary: true });
                }
            }
            _ => {}
        }
        tag
    }

    fn end(&mut self, tag: TagEnd) {
        if !matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) {
            self.measured_prose.interrupt();
        }
        match tag {
            TagEnd::Heading(level) => self.end_heading(level),
            TagEnd::Table => self.events.extend([Event::End(tag), Event::Html("</div>".into())]),
            TagEnd::Paragraph => {
                if let Some(line) = self.line.take() {
                    self.body.summary = line.phrases;
                }
                match &mut self.events[self.paragraph..] {
                    [start, Event::Start(Tag::Image { title, .. }), _, Event::End(TagEnd::Image)]
                        if !title.is_empty() =>
                    {
                        let caption = Event::Text(std::mem::replace(title, "".into()));
                        *start = Event::Html("<figure>".into());
                        self.events.extend([
                            Event::Html("<figcaption>".into()),
                            caption,
                            Event::Html("</figcaption></figure>\n".into()),
                        ]);
                    }
                    _ => self.events.push(Event::End(tag)),
                }
            }
            _ => self.events.push(Event::End(tag)),
        }
    }

    fn inline(&mut self, event: Event<'a>, range: Range<usize>) -> Event<'a> {
        match event {
            Event::Text(ref text) => self.phrase(text, range, false),
            Event::SoftBreak | Event::HardBreak => self.phrase(" ", range, false),
            Event::Code(ref code) => match self.value(code, &range) {
                Some(index) => return self.gap(Piece::Value { index, in_link: false }),
                None => self.phrase(code, range, true),
            },
            // `$2-$4` is a range of prices.
            Event::InlineMath(_) if self.source.text[range.end..].starts_with(|c: char| c.is_ascii_digit()) => {
                return self.inline(Event::Text(self.source.text[range.clone()].into()), range);
            }
            Event::InlineMath(ref tex) | Event::DisplayMath(ref tex) => {
                self.phrase(tex, range.clone(), true);
                let display = matches!(event, Event::DisplayMath(_));
                return self.gap(Piece::Math(Box::new(Math { tex: tex.to_string(), display, range })));
            }
            _ => {}
        }
        event
    }

    fn phrase(&mut self, text: &str, range: Range<usize>, is_code: bool) {
        if self.measured.is_some() {
            self.measured_prose.push(text, range.clone());
        }
        let Some(line) = &mut self.line else { return };
        if line.is_summary {
            self.summary_prose.push(text, range);
        }
        match line.phrases.last_mut() {
            _ if is_code => line.phrases.push(Phrase::Code(text.to_owned())),
            Some(Phrase::Text(last)) => last.push_str(text),
            _ => line.phrases.push(Phrase::Text(text.to_owned())),
        }
    }

    /// The index of the value, if the code span is one.
    fn value(&mut self, code: &str, range: &Range<usize>) -> Option<usize> {
        let inner = code.trim().strip_prefix('{')?.trim_start().strip_prefix('=')?;
        let Some(text) = inner.strip_suffix('}').map(str::trim) else {
            let error = Diagnostic::error("this value has no end").at(self.source.span(range.clone()));
            self.faults.push(error.hint("write it as `{= ...}`, with nothing else between the backticks"));
            return None;
        };
        // A table needs its `|` escaped, and the habit spreads.
        let formula = Formula::parse(&text.replace("\\|", "|"), self.source.span(range.clone())).report(self.faults)?;
        self.body.values.push(formula);
        let index = self.body.values.len() - 1;
        self.line.iter_mut().for_each(|line| line.phrases.push(Phrase::Value(index)));
        self.measured_prose.interrupt();
        self.summary_prose.interrupt();
        Some(index)
    }

    fn summary(&mut self, markdown: &str, range: &Range<usize>) {
        self.line = Some(Line { phrases: Vec::new(), is_summary: true });
        for event in Parser::new_ext(markdown, Options::ENABLE_MATH) {
            match event {
                Event::InlineMath(tex) if !tex.ends_with(['-', '/']) => self.phrase(&tex, range.clone(), true),
                Event::InlineMath(text) => self.phrase(&format!("${text}$"), range.clone(), false),
                Event::DisplayMath(tex) => self.phrase(&tex, range.clone(), true),
                Event::Text(text) | Event::InlineHtml(text) | Event::Html(text) => {
                    self.phrase(&text, range.clone(), false)
                }
                Event::SoftBreak | Event::HardBreak => self.phrase(" ", range.clone(), false),
                Event::Code(code) if self.value(&code, range).is_none() => self.phrase(&code, range.clone(), true),
                _ => {}
            }
        }
        self.body.summary = self.line.take().map(|line| line.phrases).unwrap_or_default();
    }

    fn code_block(
        &mut self,
        kind: &CodeBlockKind,
        range: Range<usize>,
        rest: &mut impl Iterator<Item = Placed<'a>>,
    ) -> Event<'a> {
        let (mut text, mut lines) = (String::new(), None::<Range<usize>>);
        while let Some((Event::Text(part), place)) = rest.next() {
            text.push_str(&part);
            lines = Some(lines.map_or(place.start, |lines| lines.start)..place.end);
        }
        let info = if let CodeBlockKind::Fenced(info) = kind { info.as_ref() } else { "" };
        let language = info.split([' ', ',', '{', '\t']).next().unwrap_or_default().to_lowercase();
        if language != "measured" {
            let mut words = info.split(|c: char| !c.is_alphanumeric()).take(2);
            if !info.contains('=')
                && words.any(|word| word.len() > 5 && closest(word, ["measured", "measurement"]).is_some())
            {
                self.miss_block(
                    range,
                    "this would show as code, and not be measured",
                    "start a Measured block with ```measured alone",
                );
            }
            return self.gap(Piece::Code(Box::new(Code { language, text })));
        }
        // In a list, every line is indented, the first too.
        let lines = lines.map_or(range.end..range.end, |lines| {
            self.source.text[..lines.start].trim_end_matches(' ').len()..lines.end
        });
        match Block::parse(self.source, lines, self.source.span(range)).report(self.faults) {
            Some(block) => {
                self.body.blocks.push(block);
                self.gap(Piece::Block(self.body.blocks.len() - 1))
            }
            None => {
                self.body.incomplete = true;
                Event::Text("".into())
            }
        }
    }

    fn raw_html(&mut self, raw: &str, range: Range<usize>, is_block: bool) -> Event<'a> {
        let before = self.tags.kept;
        let after_word = self.source.text[..range.start].ends_with(|c: char| c.is_alphanumeric() || c == '_');
        let html = self.tags.keep_known(raw, after_word.then(|| &self.source.text[range.end..]));
        let kept = self.tags.kept - before;
        if self.measured.is_some() && is_block {
            self.measured_prose.push(&html, range);
        } else if kept == 0 && !html.is_empty() {
            self.phrase(raw, range, false);
        }
        Event::InlineHtml(
            if is_block && kept == 0 && !html.trim().is_empty() { format!("<p>{html}</p>") } else { html }.into(),
        )
    }

    fn link(&mut self, url: &str, reference: Reference, range: Range<usize>) -> CowStr<'a> {
        let index = self.body.links.len();
        self.body.links.push(Link { url: url.into(), reference, range });
        self.marks
            .add(if reference == Reference::Link { Gap::Link(index) } else { Gap::Piece(Piece::Source(index)) })
            .into()
    }

    fn gap(&mut self, piece: Piece) -> Event<'a> {
        Event::InlineHtml(self.marks.add(Gap::Piece(piece)).into())
    }

    fn finish(mut self) -> (Body, Option<String>) {
        self.check_typed_figures();
        let source = &self.source.text;
        let mut writer =
            Writer { source, text: String::with_capacity(2 * source.len()), quotes: Vec::with_capacity(64) };
        pulldown_cmark::html::write_html_fmt(&mut writer, self.events.drain(..)).expect("a String takes any text");
        let Writer { text: mut html, mut quotes, .. } = writer;
        if self.tags.kept > 0 {
            let addresses;
            (html, addresses) = html::sanitise(&html, &self.marks);
            quotes.clear();
            let mut from = 0;
            for (url, reference) in addresses {
                // Addresses come in the order of the text. One that was typed with entities ends the search.
                from = self.source.text[from..].find(&url).map_or(self.source.text.len(), |offset| from + offset);
                self.link(&url, reference, from..from + url.len());
            }
        }
        let Body { links, values, blocks, headings, summary, .. } = self.body;
        let body = Body {
            pieces: fitted(self.marks.cut(&html)),
            html: Rope::new(&html, &quotes),
            links: fitted(links),
            values: fitted(values),
            blocks: fitted(blocks),
            headings: fitted(headings),
            summary: fitted(summary),
            ..self.body
        };
        (body, self.title)
    }
}

/// The text of an image's description, up to the image's end.
fn alt_text<'a>(events: &mut impl Iterator<Item = Placed<'a>>) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for (event, _) in events {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 0 => break,
            Event::End(_) => depth -= 1,
            Event::Text(part) | Event::Code(part) | Event::InlineMath(part) | Event::InlineHtml(part) => {
                text.push_str(&part)
            }
            _ => text.push(' '),
        }
    }
    text
}
