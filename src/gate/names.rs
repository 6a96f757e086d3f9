//! Which texts are names, and which names are one person's. docs/sign-off.md states these rules.

use std::cell::RefCell;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::source::project::Person;

/// A text that contains one of these is not a name.
#[rustfmt::skip]
const PLACEHOLDERS: &[&str] = &[
    "pending", "tbd", "tba", "tbc", "t b d", "t b a", "t b c", "todo", "to do", "to be", "fixme", "xxx", "wip", "placeholder",
    "unassigned", "unreviewed", "awaiting", "awaits", "waiting", "needed", "needs", "wanted", "requested", "missing",
    "not", "yet", "none", "nobody", "no one", "someone", "somebody", "anyone", "unknown", "anonymous", "undefined",
    "unverified", "unchecked", "unsigned", "skipped", "outstanding", "forthcoming", "vacant", "volunteer", "volunteers",
    "undecided", "changeme", "lorem ipsum", "in progress", "in process", "under construction", "no review", "will review", "same as",
    "same person",
];

/// A text that has only these words is not a name. Beside other words they may be part of a name.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "a", "above", "add", "anon", "as", "assigned", "author", "authors", "be", "below", "by", "coming", "confirmed",
    "decided", "determined", "ditto", "done", "draft", "false", "first", "for", "full", "goes", "here", "in",
    "insert", "is", "last", "later", "looking", "me", "my", "myself", "n", "na", "name", "need", "nil", "no", "null",
    "ok", "one", "ongoing", "open", "please", "progress", "ready", "required", "review", "reviewed", "reviewer",
    "reviewers", "same", "see", "self", "soon", "still", "the", "to", "true", "under", "x", "yes", "your",
    "blank", "empty", "firstname", "lastname", "surname",
];

const TITLES: &[&str] = &["dr", "prof", "professor", "mr", "mrs", "ms", "mx", "phd", "md", "msc", "ing"];

// A site has many entries and few people, so each thread remembers its answers.
thread_local! {
    static IS_NAME: RefCell<HashMap<String, bool>> = RefCell::default();
    static ARE_ALIKE: RefCell<HashMap<[String; 2], bool>> = RefCell::default();
}

/// The words of a text, in lower case and without accents.
fn words(text: &str) -> Vec<String> {
    let mut folded = String::with_capacity(text.len());
    if text.is_ascii() {
        folded.push_str(text);
        folded.make_ascii_lowercase();
    } else {
        for c in text.nfkd().flat_map(char::to_lowercase) {
            match c {
                '\u{300}'..='\u{36f}' => {}
                'ø' => folded.push('o'),
                'ł' => folded.push('l'),
                'đ' => folded.push('d'),
                'ı' => folded.push('i'),
                'ß' => folded.push_str("ss"),
                _ => folded.push(c),
            }
        }
    }
    folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// What is typed as an author or a reviewer, taken apart.
struct Typed {
    /// The names, with their punctuation.
    names: String,
    /// What was in brackets.
    remarks: String,
    /// E-mail addresses and `@handles`, in lower case.
    addresses: Vec<String>,
}

impl Typed {
    fn new(text: &str) -> Self {
        let mut typed = Self { names: String::new(), remarks: String::new(), addresses: Vec::new() };
        let is_link = text.contains("](");
        let mut depth = 0usize;
        for piece in text.split_inclusive(|c: char| c.is_whitespace() || "()<>[]（）,;".contains(c)) {
            let is_address = piece.contains('@');
            if is_address {
                let address = piece.trim_matches(|c: char| !c.is_alphanumeric()).trim_start_matches("mailto:");
                // A lone `@` is the word "at".
                if !address.is_empty() {
                    typed.addresses.push(address.to_lowercase());
                }
            }
            let part = if depth == 0 { &mut typed.names } else { &mut typed.remarks };
            part.push_str(if is_address || piece.contains("://") { " " } else { piece });
            match piece.chars().next_back() {
                // The text of a Markdown link is the name itself.
                Some('[' | ']') if is_link => {}
                Some('(' | '<' | '[' | '（') => depth += 1,
                Some(')' | '>' | ']' | '）') => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        if !typed.names.contains(char::is_alphabetic) {
            let has_remark = typed.remarks.contains(char::is_alphabetic);
            typed.names = if has_remark { std::mem::take(&mut typed.remarks) } else { text.to_owned() };
        }
        typed
    }

    /// The words of each person in `Ann Lee, Bo Chen and Cy`. `Lee, Ann` is one person.
    fn persons(&self) -> Vec<Vec<String>> {
        let mut persons = Vec::new();
        for part in self.names.split([',', ';', '&', '/', '+', '\n', '、', '，']) {
            for person in words(part).split(|word| word == "and") {
                let person: Vec<String> =
                    person.iter().filter(|word| !TITLES.contains(&word.as_str())).cloned().collect();
                if !person.is_empty() {
                    persons.push(person);
                }
            }
        }
        if persons.len() == 2 && persons[0].len() == 1 && self.names.contains(',') {
            persons = vec![[persons[1].as_slice(), &persons[0]].concat()];
        }
        persons
    }

    fn sorted_words(&self) -> Vec<String> {
        let mut all = self.persons().concat();
        all.sort();
        all
    }
}

fn is_name(text: &str) -> bool {
    let typed = Typed::new(text);
    let own = words(&typed.names);
    let is_initial = matches!(&own[..], [only] if only == "a" || only == "n");
    let is_plain_name = (is_initial || !own.iter().all(|word| is_filler(word))) && !has_placeholder(&own);
    (is_plain_name || is_name_with_listed_word(&typed.names, &own))
        && !text.to_ascii_lowercase().starts_with("n/a")
        && !has_placeholder(&words_of_remarks(&typed.remarks))
}

fn is_filler(word: &str) -> bool {
    FILLER.contains(&word) || !word.contains(char::is_alphabetic)
}

fn has_placeholder(words: &[String]) -> bool {
    (0..words.len()).any(|at| {
        let (word, initial) = (&words[at], words[at].bytes().next());
        let starts_here = |phrase: &str| phrase.split(' ').eq(words[at..].iter().take(phrase.split(' ').count()));
        let mut phrases = PLACEHOLDERS.iter().filter(|phrase| phrase.bytes().next() == initial);
        phrases.any(|phrase| phrase.starts_with(word) && starts_here(phrase))
    })
}

/// A few listed words are also names. They count as such among capitalised words, of which no other is listed.
fn is_name_with_listed_word(text: &str, words: &[String]) -> bool {
    let is_capitalised =
        |word: &str| word.starts_with(char::is_uppercase) && word.chars().skip(1).all(|c| c.is_lowercase() || c == '.');
    if words.len() < 2 || !text.trim().split([' ', '-']).all(is_capitalised) {
        return false;
    }
    let mut others = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let next = words.get(at + 1);
        let is_also_a_name = match word.as_str() {
            "ok" | "soon" => true,
            "yet" => next.is_some(),
            "to" => at > 0 && next.is_some_and(|next| next == "do"),
            "none" => text.contains("None-") || text.contains("-None"),
            _ => false,
        };
        if !is_also_a_name {
            others.push(word.clone());
        }
    }
    !others.iter().any(|word| is_filler(word)) && !has_placeholder(&others)
}

/// Leaves out a `not` before a proper name, as in `(not NVIDIA)`.
fn words_of_remarks(remarks: &str) -> Vec<String> {
    let (mut kept, mut parts) = (Vec::new(), remarks.split_whitespace().peekable());
    while let Some(part) = parts.next() {
        let is_proper_name =
            |next: &&str| next.starts_with(char::is_uppercase) && !words(next).iter().any(|word| is_filler(word));
        if part != "not" || !parts.peek().is_some_and(is_proper_name) {
            kept.extend(words(part));
        }
    }
    kept
}

/// The real names among those typed.
pub fn names(typed: &[String]) -> impl Iterator<Item = &String> {
    typed
        .iter()
        .filter(|&text| IS_NAME.with_borrow_mut(|known| *known.entry(text.clone()).or_insert_with(|| is_name(text))))
}

/// Whether nothing is lost if this text is replaced. `pending` is such a text, and `Bo (pending)` is not.
pub fn is_only_placeholder(text: &str) -> bool {
    let words = words(text);
    let is_placeholder = |word: &String| PLACEHOLDERS.contains(&word.as_str());
    let is_empty = matches!(text.trim().to_lowercase().as_str(), "" | "~" | "null" | "n/a" | "your name");
    is_empty
        || (words.iter().any(is_placeholder)
            && words.iter().all(|word| is_placeholder(word) || FILLER.contains(&word.as_str())))
}

/// Whether two texts have the same words, leaving aside their order, titles, remarks and addresses.
pub fn same_name(a: &str, b: &str) -> bool {
    a == b || Typed::new(a).sorted_words() == Typed::new(b).sorted_words()
}

/// The one person who has this name.
pub fn find_person<'a>(people: &'a [Person], name: &str) -> Option<&'a Person> {
    if let Some(exact) = people.iter().find(|person| person.name == name) {
        return Some(exact);
    }
    let mut alike = people.iter().filter(|person| same_name(&person.name, name));
    alike.next().filter(|_| alike.next().is_none())
}

/// Whether two texts may name one person. In case of doubt the answer is yes, so that the entry is withheld. Two of `people` are
/// never one person.
pub fn same_person(people: &[Person], a: &str, b: &str) -> bool {
    if let (Some(a), Some(b)) = (find_person(people, a), find_person(people, b)) {
        return a.name == b.name;
    }
    let pair = [a.to_owned(), b.to_owned()];
    ARE_ALIKE.with_borrow_mut(|known| *known.entry(pair).or_insert_with(|| are_alike_in_any_spelling(a, b)))
}

fn are_alike_in_any_spelling(a: &str, b: &str) -> bool {
    if are_alike(a, b) {
        return true;
    }
    let has_variant = |text: &str| !text.is_ascii() || text.contains('-');
    (has_variant(a) || has_variant(b)) && are_alike(&respelled(a), &respelled(b))
}

/// The other way in which people type a name: `Müller` as `Mueller`, and `Wei-Ming` as `Weiming`.
fn respelled(text: &str) -> String {
    let mut other = String::with_capacity(text.len());
    for c in text.nfc().flat_map(char::to_lowercase) {
        match c {
            'ä' | 'æ' => other.push_str("ae"),
            'ö' | 'ø' | 'œ' => other.push_str("oe"),
            'ü' => other.push_str("ue"),
            'å' => other.push_str("aa"),
            'þ' => other.push_str("th"),
            '-' => {}
            _ => other.push(c),
        }
    }
    other
}

fn are_alike(a: &str, b: &str) -> bool {
    let (a, b) = (Typed::new(a), Typed::new(b));
    if a.addresses.iter().any(|address| b.addresses.contains(address)) {
        return true;
    }
    // Only the first of a text's parts is surely a person: `Ann Lee, Acme`.
    let first_is_among = |some: &[Vec<String>], all: &[Vec<String>]| {
        some.first().is_some_and(|first| all.iter().any(|other| is_within(first, other) || is_within(other, first)))
    };
    let (a, b) = (a.persons(), b.persons());
    first_is_among(&a, &b) || first_is_among(&b, &a)
}

/// `jd` and `jdoe` for Jane Doe.
fn short_forms(name: &[String]) -> Vec<String> {
    let [first, .., last] = name else { return Vec::new() };
    let initials = name.iter().filter_map(|word| word.chars().next()).collect();
    vec![initials, first.chars().take(1).chain(last.chars()).collect()]
}

/// Whether each word of `short` is a word of `long`. An initial may stand for a word, if one word is there in full.
fn is_within(short: &[String], long: &[String]) -> bool {
    let (mut unmatched, mut rest) = (Vec::new(), Vec::from_iter(long));
    for word in short {
        match rest.iter().position(|other| *other == word) {
            Some(at) => _ = rest.remove(at),
            None => unmatched.push(word),
        }
    }
    if unmatched.len() == short.len() {
        return short.concat() == long.concat() || short_forms(long).contains(&short.concat());
    }
    let is_initial = |initial: &str, word: &str| {
        initial.len() == 1 && initial.contains(char::is_alphabetic) && word.starts_with(initial)
    };
    for word in unmatched {
        match rest.iter().position(|other| is_initial(word, other) || is_initial(other, word)) {
            Some(at) => _ = rest.remove(at),
            None => return short.concat() == long.concat(),
        }
    }
    true
}
