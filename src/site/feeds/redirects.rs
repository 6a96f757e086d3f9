//! A small page at each of an entry's old addresses.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use serde_json::json;

use crate::base::diag::Diagnostic;
use crate::base::paths::{extension, fold_path, join};
use crate::site::{Site, address};
use crate::source::content::Entry;
use crate::source::project::BaseUrl;

pub fn write(site: &Site) -> Vec<Diagnostic> {
    let publication = site.publication;
    let entries = || publication.pages.iter().map(|page| page.entry);
    if entries().all(|entry| entry.meta.redirects.is_empty()) {
        return Vec::new();
    }
    let base = publication.project.config.base_url.as_ref();
    let others = site.generated_pages().into_iter().chain(publication.assets.iter().map(|asset| asset.path.clone()));
    let others = others.chain(["404.html".to_owned()]).map(|path| (fold_path(&path), None));
    let mut owners: HashMap<String, Option<&Entry>> =
        others.chain(entries().map(|entry| (fold_path(&entry.page), Some(entry)))).collect();
    let (mut redirects, mut faults) = (Vec::new(), Vec::new());
    for entry in entries() {
        for typed in &entry.meta.redirects {
            let fault = |message: String| Diagnostic::error(message).at(entry.source.span(typed.range.clone()));
            let Some(path) = file_at(typed, base) else {
                let error = fault(format!("`{}` is no address of this site", typed.value));
                faults.push(error.hint("write the old path from the top of the site, such as /old/name.html"));
                continue;
            };
            match owners.insert(fold_path(&path), Some(entry)) {
                None => redirects.push((path, entry)),
                Some(Some(owner)) if owner.id == entry.id => {}
                Some(owner) => {
                    let owner = owner.map_or("another file of the site", |owner| &owner.source.path);
                    let error = fault(format!("the address {path} belongs to {owner}"));
                    faults.push(error.hint("remove this redirect"));
                }
            }
        }
    }
    let write = |(path, entry): &(String, &Entry)| {
        let canonical = base.filter(|_| !publication.drafts).map(|base| address::absolute(base, &entry.page));
        let url = address::root(path) + &address::encode(&entry.page);
        let variables = json!({ "url": url, "canonical": canonical, "title": entry.title });
        site.write(path, || site.theme.render("redirect.html", &variables)).err()
    };
    faults.par_extend(redirects.par_iter().filter_map(write));
    faults
}

/// The file that a server sends for an address, which may have `base_url` or its path in front.
fn file_at(typed: &str, base: Option<&BaseUrl>) -> Option<String> {
    let inner = base.and_then(|base| typed.strip_prefix(&base.origin).unwrap_or(typed).strip_prefix(&base.path));
    let typed = percent_decode_str(inner.unwrap_or(typed).split(['#', '?']).next()?).decode_utf8().ok()?;
    let path = join("", &typed).filter(|path| !path.contains(|c: char| c == ':' || c.is_control()))?;
    Some(match extension(&path, &["md"]) {
        Some(id) => format!("{id}.html"),
        None if extension(&path, &["html", "htm"]).is_some() => path,
        None => address::listing(&path),
    })
}
