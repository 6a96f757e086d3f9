//! Headings: the title, their ids, and which of them open a Measured section.

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use super::Reader;
use crate::source::content::{Heading, Phrase, Piece, fitted};

impl Reader<'_> {
    pub(super) fn end_heading(&mut self, level: HeadingLevel) {
        let mut text = self.line.take().map(|line| line.phrases).unwrap_or_default();
        let own_id = self.take_own_id(&mut text);
        let plain: String = text
            .iter()
            .filter_map(
                |phrase| if let Phrase::Text(text) | Phrase::Code(text) = phrase { Some(text.as_str()) } else { None },
            )
            .collect();
        let mut words = plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let is_measured = words.next().is_some_and(|word| word.eq_ignore_ascii_case("measured"))
            && (level > HeadingLevel::H1 || words.next().is_none());
        let is_first = self.title.is_none() && self.body.headings.is_empty() && !is_measured && !plain.is_empty();
        if is_first && self.meta.title.as_ref().is_none_or(|title| level == HeadingLevel::H1 && *title == plain) {
            self.title = Some(plain);
            return self.events.truncate(self.paragraph);
        }
        let id = self.distinct_id(own_id.unwrap_or_else(|| heading_id(&plain.to_lowercase())));
        let shown = level.max(HeadingLevel::H2);
        self.events[self.paragraph] = Event::Start(Tag::Heading {
            level: shown,
            id: Some(id.clone().into()),
            classes: Vec::new(),
            attrs: Vec::new(),
        });
        let anchor = self.gap(Piece::Anchor(self.body.headings.len()));
        self.events.extend([anchor, Event::End(TagEnd::Heading(shown))]);
        self.body.headings.push(Heading { level: shown as u8, id, text: fitted(text) });
        if is_measured && self.measured.is_none() {
            self.measured = Some(level);
            self.notices.push(self.events.len());
            self.events.push(Event::Text("".into()));
        }
    }

    /// Takes `{#id}` off the end of a heading.
    fn take_own_id(&mut self, text: &mut [Phrase]) -> Option<String> {
        let (Some(Event::Text(shown)), Some(Phrase::Text(last))) = (self.events.last_mut(), text.last_mut()) else {
            return None;
        };
        let (before, id) = shown.strip_suffix('}')?.rsplit_once('{')?;
        let id = id.trim_start_matches([':', ' ']).strip_prefix('#')?;
        let (kept, id) = (before.trim_end().to_owned(), heading_id(id.trim()));
        last.truncate(last.len().saturating_sub(shown.len() - kept.len()));
        *shown = kept.into();
        Some(id)
    }

    fn distinct_id(&mut self, wanted: String) -> String {
        let mut id = wanted.clone();
        while self.ids.contains_key(&id) {
            let uses = self.ids.entry(wanted.clone()).or_default();
            *uses += 1;
            id = format!("{wanted}-{uses}");
        }
        self.ids.insert(id.clone(), 0);
        id
    }
}

/// As GitHub and Hugo make them, so that existing links keep working.
fn heading_id(text: &str) -> String {
    let kept = text.trim().chars().filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    let id: String = kept.map(|c| if c == ' ' { '-' } else { c }).collect();
    if id.is_empty() { "section".to_owned() } else { id }
}
