//! The links and the logo at the top of every page.

use std::path::Path;

use serde::Serialize;

use super::address;
use super::outline::Outline;
use super::theme::Theme;
use crate::base::diag::{Diagnostic, Result};
use crate::base::paths::{has_extension, join};
use crate::gate::Publication;
use crate::source::content::Target;
use crate::source::project::Project;

const IMAGES: &[&str] = &["svg", "png", "jpg", "jpeg", "webp", "avif", "gif", "ico", "bmp"];
/// Where a logo is looked for, in this order.
const LOGO_FOLDERS: &[&str] = &["", "static", "content"];

#[derive(Serialize)]
pub struct HeaderLink<'a> {
    title: &'a str,
    url: String,
    /// Whether `url` is a full address. Otherwise it starts at the top of the site.
    external: bool,
}

/// A link to what is withheld is left out.
pub fn links<'a>(publication: &'a Publication, outline: &Outline) -> Vec<HeaderLink<'a>> {
    let mut links = Vec::new();
    for (link, target) in publication.project.config.links.iter().zip(&publication.header_links) {
        let url = match target {
            Target::Entry(page, fragment) => format!("{}{fragment}", outline[*page].url),
            Target::Folder(route) => address::encode(&address::listing(route)).into_owned(),
            Target::Asset(index) => address::encode(&publication.assets[*index].path).into_owned(),
            Target::Url(url) => url.clone(),
            Target::Nothing => continue,
        };
        let external = matches!(target, Target::Url(url) if url.contains(':'));
        links.push(HeaderLink { title: &link.title, url, external });
    }
    links
}

/// Adds the site's logo, if it has one, to the theme's assets. Returns its address from the top of the site.
pub fn add_logo(project: &Project, theme: &mut Theme) -> Result<Option<String>> {
    let Some(typed) = &project.config.logo else { return Ok(None) };
    let (name, bytes) = read_logo(project, typed).map_err(|error| project.in_settings(error, typed))?;
    let url = format!("{}/{name}", address::RESERVED);
    theme.assets.insert(name, bytes.into());
    Ok(Some(url))
}

/// The logo's name in the output, and its contents.
fn read_logo(project: &Project, typed: &str) -> Result<(String, Vec<u8>)> {
    let Some(kind) = IMAGES.iter().find(|kind| has_extension(typed, &[kind])) else {
        let error = Diagnostic::error(format!("the logo `{typed}` is not an image"));
        return Err(error.hint(format!("its name must end in one of: {}", IMAGES.join(", "))));
    };
    let mut places = LOGO_FOLDERS.iter().filter_map(|folder| join(folder, typed));
    let Some(path) = places.find(|path| project.contains(Path::new(path))) else {
        let error = Diagnostic::error(format!("the logo `{typed}` is not a file of the site"));
        return Err(error.hint("put the image in static/, and give its name"));
    };
    let bytes =
        std::fs::read(project.root.join(&path)).map_err(|error| Diagnostic::io("read", path.as_ref(), error))?;
    Ok((format!("site-logo.{kind}"), bytes))
}
