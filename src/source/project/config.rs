//! glossgen.yaml.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{People, Person};
use crate::base::expr;
use crate::base::units::Dimension;
use crate::base::yaml::Spanned;
use crate::model::Params;

/// A site's settings.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(!default)]
pub struct Config {
    /// The site's name.
    pub title: String,
    /// One sentence about the site.
    pub description: Option<String>,
    /// Where the site is published, such as `https://example.org/glossary/`. The sitemap and the feed need it.
    #[schemars(with = "Option<String>")]
    pub base_url: Option<BaseUrl>,
    /// The GPU model whose numbers the prose quotes, such as `H100`. Default: the one model that has records.
    pub gpu: Option<String>,
    /// A folder of themes/, whose files override those of the built-in theme.
    pub theme: Option<String>,
    /// An image for the header, such as `static/logo.svg`.
    pub logo: Option<Spanned<String>>,
    /// Links for the header.
    pub links: Vec<HeaderLink>,
    /// The licence of the entries, shown on every page.
    pub license: Option<String>,
    /// The language of the entries, as a tag such as `en`.
    pub language: String,
    /// What comes before `content/NAME.md` in a page's edit link.
    #[schemars(with = "Option<String>")]
    pub edit_url: Option<BaseUrl>,
    /// The git repository whose top folder is the site. Evidence pages then say how to rerun them.
    #[schemars(with = "Option<String>")]
    pub source_url: Option<BaseUrl>,
    /// How far a time may drift before `verify` fails: a share, a time, or both, as in `[5%, 1 µs]`.
    #[schemars(with = "Vec<String>")]
    pub tolerance: Tolerance,
    /// Publish only entries that a reviewer has sealed with `glossgen sign`.
    pub require_seal: bool,
    /// The only people who may be authors and reviewers. Default: anyone.
    #[schemars(with = "Vec<Person>")]
    pub people: People,
    /// Anything else, for templates.
    pub extra: Params,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            title: "GPU glossary".to_owned(),
            description: None,
            base_url: None,
            gpu: None,
            theme: None,
            logo: None,
            links: Vec::new(),
            license: None,
            language: "en".to_owned(),
            edit_url: None,
            source_url: None,
            tolerance: Tolerance::default(),
            require_seal: false,
            people: People::default(),
            extra: Params::new(),
        }
    }
}

/// A link in the header of every page.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HeaderLink {
    /// The link's text.
    pub title: String,
    /// A full address, or an entry, folder or file of the site.
    pub url: Spanned<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct BaseUrl {
    /// `https://example.org`
    pub origin: String,
    /// `/glossary/`, or `/`.
    pub path: String,
}

impl TryFrom<String> for BaseUrl {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let url = ammonia::Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or(format!("`{text}` is not a web address\nwrite it in full, as in https://example.org/glossary/"))?;
        Ok(Self { origin: url.origin().ascii_serialization(), path: format!("{}/", url.path().trim_end_matches('/')) })
    }
}

/// With a `/` at its end.
impl std::fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}", self.origin, self.path)
    }
}

/// How far a time may be from its record. A part that was not typed comes from the site's tolerance or the default.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Tolerance {
    share: Option<f64>,
    seconds: Option<f64>,
}

impl Tolerance {
    /// The default for a time that is rerun on another GPU than its record's. Two H100s can differ by over 5% in the
    /// speed of their memory, and their hosts in the cost of a launch.
    pub const BETWEEN_GPUS: Self = Self { share: Some(0.07), seconds: Some(1.5e-6) };

    pub fn or(self, other: Self) -> Self {
        Self { share: self.share.or(other.share), seconds: self.seconds.or(other.seconds) }
    }

    pub fn share(self) -> f64 {
        self.share.unwrap_or(0.05)
    }

    /// The greatest difference from a recorded time that is not drift.
    pub fn allowed(self, recorded: f64) -> f64 {
        (self.share() * recorded).max(self.seconds.unwrap_or(1e-6))
    }
}

impl TryFrom<Vec<String>> for Tolerance {
    type Error = String;

    fn try_from(parts: Vec<String>) -> Result<Self, String> {
        let mut tolerance = Self::default();
        for text in &parts {
            match expr::quantity(text).ok().filter(|quantity| quantity.value >= 0.0) {
                Some(time) if time.dimension == Dimension::TIME => tolerance.seconds = Some(time.value),
                Some(share) if share.dimension == Dimension::NONE && (share.value < 1.0 || text.ends_with('%')) => {
                    tolerance.share = Some(share.value)
                }
                _ => {
                    let hint = "write a share such as 10%, a time such as 2 µs, or a list of both";
                    return Err(format!("`{text}` is not a tolerance\n{hint}"));
                }
            }
        }
        Ok(tolerance)
    }
}
