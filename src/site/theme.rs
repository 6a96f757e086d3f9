//! The built-in theme, with a site's own files laid over it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use serde::Serialize;
use tera::{Context, ErrorKind, Tera};

use super::strip;
use crate::base::diag::{Diagnostic, Report, Result, Source};
use crate::base::paths::{has_extension, strip_extension};
use crate::source::project::Project;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes/default");

const DEFAULT: &str = "default";
/// Under this name a built-in template can be used by the file that overrides it.
const BUILT_IN_PREFIX: &str = "builtin/";
const ASSETS: &str = "assets/";
/// All the CSS files outside assets/, joined.
const STYLE_SHEET: &str = "style.css";
/// The built-in files that lose their comments.
const STRIPPED: &[&str] = &["css", "js"];
const TEMPLATES: &[&str] = &["html", "svg", "xml", "txt"];

pub struct Theme {
    tera: Tera,
    /// By the name that Tera knows.
    sources: BTreeMap<String, Arc<Source>>,
    /// The built-in ones first, unless the site has one of the same name.
    styles: Vec<(String, Cow<'static, [u8]>)>,
    /// By their path in assets/.
    pub assets: BTreeMap<String, Cow<'static, [u8]>>,
}

impl Theme {
    pub fn load(project: &Project) -> Result<Self, Vec<Diagnostic>> {
        let mut theme =
            Self { tera: Tera::new(), sources: BTreeMap::new(), styles: Vec::new(), assets: BTreeMap::new() };
        let mut errors = Vec::new();
        theme.add_built_in(&BUILT_IN);
        theme.styles.sort();
        theme.add_own(project, &mut errors);
        let styles: Vec<&[u8]> = theme.styles.iter().map(|(_, bytes)| &**bytes).collect();
        theme.assets.entry(STYLE_SHEET.to_owned()).or_insert_with(|| styles.join(&b'\n').into());
        // Tera takes longer to find a template that has the prefix.
        if theme.sources.keys().all(|name| name.starts_with(BUILT_IN_PREFIX)) {
            let plain = |(name, source): (String, _)| (name[BUILT_IN_PREFIX.len()..].to_owned(), source);
            theme.sources = theme.sources.into_iter().map(plain).collect();
        }
        theme.tera.autoescape_on([".html", ".svg", ".xml"]);
        // A page's parts are put inside lines, where the end of their file would be a space.
        let templates = theme.sources.iter().map(|(name, source)| match strip_extension(name, &["html", "svg"]) {
            Some(_) => (name, source.text.trim_end()),
            None => (name, source.text.as_str()),
        });
        let added =
            theme.tera.set_fallback_prefixes([BUILT_IN_PREFIX]).and_then(|()| theme.tera.add_raw_templates(templates));
        added.map_err(|error| theme.diagnostic(&error)).report(&mut errors);
        if errors.is_empty() { Ok(theme) } else { Err(errors) }
    }

    fn add_built_in(&mut self, folder: &'static Dir) {
        folder.dirs().for_each(|inner| self.add_built_in(inner));
        for file in folder.files() {
            let name = file.path().to_string_lossy().replace('\\', "/");
            let contents = match file.contents_utf8() {
                Some(code) if has_extension(&name, STRIPPED) => {
                    strip::comments_and_indentation(code).into_bytes().into()
                }
                _ => file.contents().into(),
            };
            if let Some(asset) = name.strip_prefix(ASSETS) {
                self.assets.insert(asset.to_owned(), contents);
            } else if has_extension(&name, &["css"]) {
                self.styles.push((name, contents));
            } else if has_extension(&name, TEMPLATES) {
                let name = format!("{BUILT_IN_PREFIX}{name}");
                let text = file.contents_utf8().expect("the built-in templates are UTF-8");
                self.sources.insert(name.clone(), Source::new(name, text));
            }
        }
    }

    fn add_own(&mut self, project: &Project, errors: &mut Vec<Diagnostic>) {
        let name = project.config.theme.as_deref().unwrap_or(DEFAULT);
        let folder = format!("themes/{name}/");
        let is_folder = !name.contains(['/', '\\']) && !name.starts_with('.') && project.root.join(&folder).is_dir();
        if !is_folder {
            if name != DEFAULT {
                let error = Diagnostic::error(format!("the theme `{name}` is not a folder of themes/"));
                errors.push(error.hint("make it, or remove `theme` from glossgen.yaml"));
            }
            return;
        }
        for path in project.files(folder.trim_end_matches('/'), errors) {
            let name = path.strip_prefix(&folder).unwrap_or(&path);
            // This keeps the built-in file, which is published without its comments.
            if has_extension(name, STRIPPED) && is_unchanged_copy(name, &project.root.join(&path)) {
                continue;
            }
            if let Some(asset) = name.strip_prefix(ASSETS) {
                let bytes = std::fs::read(project.root.join(&path));
                let bytes = bytes.map_err(|error| Diagnostic::io("read", Path::new(&path), error)).report(errors);
                self.assets.extend(bytes.map(|bytes| (asset.to_owned(), bytes.into())));
            } else if has_extension(name, TEMPLATES) {
                self.sources
                    .extend(Source::read(&project.root, &path).report(errors).map(|own| (name.to_owned(), own)));
            } else if has_extension(name, &["css"]) {
                let Some(own) = Source::read(&project.root, &path).report(errors) else { continue };
                let bytes = own.text.clone().into_bytes().into();
                match self.styles.iter_mut().find(|(known, _)| known == name) {
                    Some((_, built_in)) => *built_in = bytes,
                    None => self.styles.push((name.to_owned(), bytes)),
                }
            } else if has_extension(name, &["js"]) {
                errors.push(
                    Diagnostic::error(format!("{path} would not reach the site"))
                        .hint(format!("move it to {folder}{ASSETS}")),
                );
            }
        }
    }

    /// Gives every template a variable.
    pub fn share(&mut self, name: &'static str, value: &impl Serialize) {
        self.tera.global_context().insert(name, value);
    }

    /// The fields of `variables` are the template's variables.
    pub fn render(&self, name: &str, variables: &impl Serialize) -> Result<String> {
        self.render_context(name, &Context::from_serialize(variables).map_err(|error| self.diagnostic(&error))?)
    }

    pub fn render_context(&self, name: &str, context: &Context) -> Result<String> {
        self.tera.render(name, context).map_err(|error| self.diagnostic(&error))
    }

    /// As bytes, in a buffer that a usual page does not outgrow.
    pub fn render_page(&self, name: &str, context: &Context) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(32 << 10);
        self.tera.render_to(name, context, &mut bytes).map_err(|error| self.diagnostic(&error))?;
        Ok(bytes)
    }

    fn diagnostic(&self, error: &tera::Error) -> Diagnostic {
        let template_error = |message: &str| Diagnostic::error(format!("template: {message}"));
        if let ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) = error.kind()
            && let Some(source) = self.sources.get(report.filename())
        {
            let placed = |message| template_error(message).at(source.span(report.span().range.clone()));
            return match report.message().split_once(". Available ") {
                Some((message, choices)) => placed(message).hint(format!("available {choices}")),
                None => placed(report.message()),
            };
        }
        // Tera gives the errors that it finds between templates only as text: `error: WHAT`, then ` --> NAME:LINE:COLUMN`.
        let text = error.to_string();
        let placed = text.split_once("--> ").and_then(|(message, place)| {
            let mut place = place.lines().next()?.rsplitn(3, ':').skip(1);
            let (line, source) = (place.next()?.parse().ok()?, self.sources.get(place.next()?)?);
            Some(template_error(message.trim().trim_start_matches("error: ")).at(source.line(line)))
        });
        let named = || self.sources.iter().find(|(name, _)| text.contains(&format!("'{name}'")));
        placed.or_else(|| Some(template_error(&text).at(named()?.1.line(1)))).unwrap_or_else(|| template_error(&text))
    }
}

/// Whether a site's file is the same as the built-in one of that name, as all are in glossgen's own repository.
fn is_unchanged_copy(name: &str, path: &Path) -> bool {
    BUILT_IN.get_file(name).is_some_and(|built_in| std::fs::read(path).is_ok_and(|own| own == built_in.contents()))
}
