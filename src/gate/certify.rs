//! Makes the `Publication`: refuses a site that has errors, and removes every link to what is withheld.

use std::collections::HashSet;

use rayon::prelude::*;

use super::{Candidate, Reviewed, Seal, Withheld};
use crate::base::diag::Diagnostic;
use crate::base::paths::folder_of;
use crate::evidence::excerpts::Excerpt;
use crate::evidence::resolve::Figures;
use crate::source::content::{Asset, Content, Entry, Related, Target};
use crate::source::project::Project;

/// The files of static/ that are published although no entry links to them.
const HOST_FILES: &[&str] = &["CNAME", "robots.txt", "favicon.ico", "_headers", "_redirects"];

/// All that the site may show, and nothing else.
#[expect(clippy::manual_non_exhaustive, reason = "the attribute would let the rest of this crate make one")]
pub struct Publication<'a> {
    pub project: &'a Project,
    /// It is a preview, and may have withheld pages and missing figures.
    pub drafts: bool,
    /// Sorted by source path.
    pub pages: Vec<Page<'a>>,
    /// The files that the pages show or link to.
    pub assets: Vec<&'a Asset>,
    /// One for each of the settings' `links`. An asset's index is into `assets`.
    pub header_links: Vec<Target<PageIndex>>,
    _certified: (),
}

/// The position of a page in [`Publication::pages`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PageIndex(pub usize);

pub struct Page<'a> {
    pub entry: &'a Entry,
    /// Only in a preview.
    pub withheld: Option<Withheld>,
    pub sealed: bool,
    /// The reviewers whose SSH signatures are valid.
    pub verified: Vec<&'a String>,
    /// One for each of the body's links. An asset's index is into the publication's `assets`.
    pub targets: Vec<Target<PageIndex>>,
    pub related: Vec<Related<PageIndex>>,
    /// One for each `source` block.
    pub excerpts: &'a [Option<Excerpt>],
    pub figures: Figures<'a>,
}

/// Gives a publication unless `diagnostics` hold an error, of these entries or from an earlier step.
pub fn certify<'a>(
    project: &'a Project,
    content: &'a Content,
    header_links: &[Target],
    mut entries: Vec<Reviewed<'a>>,
    drafts: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Publication<'a>> {
    entries.retain(|each| drafts || each.candidate.withheld.is_none());
    diagnostics.extend(entries.iter().flat_map(|each| each.diagnostics(drafts)));
    if diagnostics.iter().any(Diagnostic::is_failure) {
        return None;
    }
    let published = Published::new(content, &entries, header_links);
    Some(Publication {
        project,
        drafts,
        pages: entries.into_par_iter().map(|reviewed| published.page(reviewed)).collect(),
        header_links: header_links.iter().map(|target| published.target(target)).collect(),
        assets: published.assets,
        _certified: (),
    })
}

/// The part of the content that is published. It converts indices into the content to indices into the publication.
struct Published<'a> {
    content: &'a Content,
    /// For each of the content's entries, its index among the pages.
    page_of: Vec<Option<PageIndex>>,
    /// For each of the content's assets, its index in `assets`.
    asset_of: Vec<Option<usize>>,
    assets: Vec<&'a Asset>,
    /// The routes of the folders that have a page somewhere below them.
    folders: HashSet<&'a str>,
}

impl<'a> Published<'a> {
    fn new(content: &'a Content, entries: &[Reviewed<'a>], header_links: &[Target]) -> Self {
        let (mut page_of, mut folders) = (vec![None; content.entries.len()], HashSet::from([""]));
        for (page, Reviewed { candidate, .. }) in entries.iter().enumerate() {
            page_of[candidate.index.0] = Some(PageIndex(page));
            let mut folder = folder_of(&candidate.entry.route);
            while folders.insert(folder) {
                folder = folder_of(folder);
            }
        }
        let (mut asset_of, mut assets) = (vec![None; content.assets.len()], Vec::new());
        for target in entries.iter().flat_map(|each| each.candidate.targets_with_address()).chain(header_links) {
            if let Target::Asset(asset) = *target
                && asset_of[asset].is_none()
            {
                asset_of[asset] = Some(assets.len());
                assets.push(&content.assets[asset]);
            }
        }
        for (asset, linked) in content.assets.iter().zip(&asset_of) {
            if linked.is_none() && asset.source.strip_prefix("static/").is_some_and(|name| HOST_FILES.contains(&name)) {
                assets.push(asset);
            }
        }
        Self { content, page_of, asset_of, assets, folders }
    }

    fn page(&self, Reviewed { candidate, seal, .. }: Reviewed<'a>) -> Page<'a> {
        let Candidate { entry, withheld, links, excerpts, figures, .. } = candidate;
        Page {
            entry,
            withheld: withheld.or(seal.state.reason_to_withhold()),
            sealed: seal.state == Seal::Intact && withheld.is_none(),
            verified: seal.verified,
            targets: links.targets.iter().map(|target| self.target(target)).collect(),
            related: links.related.iter().filter_map(|related| self.related(related)).collect(),
            excerpts,
            figures,
        }
    }

    /// A link to something that is not published becomes `Nothing`.
    fn target(&self, target: &Target) -> Target<PageIndex> {
        match target {
            Target::Entry(entry, fragment) => match self.page_of[entry.0] {
                Some(page) => Target::Entry(page, fragment.clone()),
                // If the entry introduces a folder, the folder's list replaces it.
                None => self.folder(&self.content[*entry].route),
            },
            Target::Folder(route) => self.folder(route),
            Target::Asset(asset) => self.asset_of[*asset].map_or(Target::Nothing, Target::Asset),
            Target::Url(url) => Target::Url(url.clone()),
            Target::Nothing => Target::Nothing,
        }
    }

    fn folder(&self, route: &str) -> Target<PageIndex> {
        if self.folders.contains(route) { Target::Folder(route.to_owned()) } else { Target::Nothing }
    }

    fn related(&self, related: &Related) -> Option<Related<PageIndex>> {
        match related {
            Related::Entry(entry) => self.page_of[entry.0].map(Related::Entry),
            Related::Unwritten(term) => Some(Related::Unwritten(term.clone())),
        }
    }
}
