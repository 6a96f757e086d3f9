//! Whose names an entry needs.

use unicode_normalization::UnicodeNormalization;

use crate::source::content::Meta;

/// Why an entry is not published.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Withheld {
    Draft,
    NoAuthor,
    NoReviewer,
    ReviewerIsAuthor,
    Unsealed,
    /// Only a preview gets this far: a broken seal fails `build`.
    SealBroken,
}

impl std::fmt::Display for Withheld {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Draft => "it is marked as a draft",
            Self::NoAuthor => "it names no author",
            Self::NoReviewer => "it names no reviewer",
            Self::ReviewerIsAuthor => "its reviewer is one of its authors",
            Self::Unsealed => "no reviewer has sealed it",
            Self::SealBroken => "it has changed since it was reviewed",
        })
    }
}

/// No name has one of these among its words.
const PLACEHOLDERS: &[&str] = &[
    "pending",
    "tbd",
    "tba",
    "tbc",
    "todo",
    "to do",
    "to be",
    "n a",
    "none",
    "null",
    "undefined",
    "unknown",
    "anonymous",
    "anon",
    "nobody",
    "no one",
    "someone",
    "somebody",
    "anyone",
    "unassigned",
    "unreviewed",
    "not",
    "fixme",
    "xxx",
    "wip",
    "placeholder",
    "draft",
    "name",
    "review",
    "reviewed",
    "awaiting",
    "needed",
    "wanted",
    "missing",
];
/// These are parts of real names, and placeholders only when they stand alone.
const LONE_PLACEHOLDERS: &[&str] =
    &["na", "nil", "no", "yes", "true", "false", "me", "self", "x", "author", "reviewer", "later", "open"];

fn words(text: &str) -> Vec<String> {
    let folded: String =
        if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfkc().flat_map(char::to_lowercase).collect() };
    folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn is_name(text: &str) -> bool {
    let words = words(text);
    // Initials, as in `N. A. Smith`, are no placeholder.
    let stands_at = |placeholder: &str, at: usize| {
        placeholder.split(' ').enumerate().all(|(offset, part)| words.get(at + offset).is_some_and(|word| word == part))
            && (placeholder != "n a" || words.len() == 2 || text.contains('/'))
    };
    text.chars().any(char::is_alphabetic)
        && !["tbd", "tba", "tbc"].contains(&&*words.concat())
        && !matches!(&words[..], [only] if LONE_PLACEHOLDERS.contains(&only.as_str()))
        && !(0..words.len()).any(|at| {
            PLACEHOLDERS.iter().any(|placeholder| placeholder.starts_with(&*words[at]) && stands_at(placeholder, at))
        })
}

/// The real names among those typed.
pub fn names(typed: &[String]) -> impl Iterator<Item = &String> {
    typed.iter().filter(|name| is_name(name))
}

/// Each person in `Ann Lee <ann@example.org>, Bo (editor) and Cy`, without case, spacing or remarks.
fn people(text: &str) -> Vec<String> {
    let mut depth = 0usize;
    let outside_brackets = |c: &char| {
        let opens = matches!(c, '(' | '<' | '[');
        depth += usize::from(opens);
        let outside = depth == 0;
        depth = depth.saturating_sub(usize::from(matches!(c, ')' | '>' | ']')));
        outside
    };
    let plain: String = text.nfkc().filter(outside_brackets).collect();
    let parts =
        if plain.contains(char::is_alphabetic) { &plain } else { text }.split([',', ';', '&', '/', '+', '\n', '、']);
    let people =
        parts.flat_map(|part| words(part).split(|word| word == "and").map(<[String]>::concat).collect::<Vec<_>>());
    people.filter(|person| !person.is_empty()).collect()
}

/// Whether one text names nobody whom the other does not: `Bo` and `Ann, Bo`; `Ann Lee` and `Lee, Ann`.
pub fn same_person(a: &str, b: &str) -> bool {
    let within = |some: &[String], all: &[String]| !some.is_empty() && some.iter().all(|person| all.contains(person));
    let (a, b) = (people(a), people(b));
    let is_inverted = |parts: &[String], whole: &[String]| matches!(parts, [last, first] if whole.contains(&format!("{first}{last}")));
    within(&a, &b) || within(&b, &a) || is_inverted(&a, &b) || is_inverted(&b, &a)
}

/// The real reviewers who are not authors too.
pub fn reviewers(meta: &Meta) -> impl Iterator<Item = &String> {
    names(&meta.reviewers).filter(|reviewer| !meta.authors.iter().any(|author| same_person(author, reviewer)))
}

/// Why the entry is withheld, if it is.
pub fn admit(meta: &Meta, require_seal: bool) -> Option<Withheld> {
    if meta.draft {
        Some(Withheld::Draft)
    } else if names(&meta.authors).next().is_none() {
        Some(Withheld::NoAuthor)
    } else if names(&meta.reviewers).next().is_none() {
        Some(Withheld::NoReviewer)
    } else if reviewers(meta).next().is_none() {
        Some(Withheld::ReviewerIsAuthor)
    } else {
        (require_seal && meta.seal.is_none()).then_some(Withheld::Unsealed)
    }
}
