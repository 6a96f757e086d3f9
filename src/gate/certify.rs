//! The last checks, and the cutting of every tie to what is withheld.

use std::collections::HashSet;

use rayon::prelude::*;

use super::{Seal, Withheld};
use crate::base::diag::{Diagnostic, Level, Report};
use crate::base::paths::folder_of;
use crate::evidence::resolve::Figures;
use crate::source::content::{Asset, Content, Entry, Links, Related, Target};
use crate::source::project::Project;

/// The files of static/ that are published although no entry links to them.
const HOST_FILES: &[&str] = &["CNAME", "robots.txt", "favicon.ico", "_headers", "_redirects"];

/// An entry with all that was worked out for it.
pub struct Candidate<'a> {
    /// Its index in the content.
    pub index: usize,
    pub entry: &'a Entry,
    pub withheld: Option<Withheld>,
    pub links: &'a Links,
    pub figures: Figures<'a>,
}

impl Candidate<'_> {
    /// The state of its seal, and its faults. In a preview, lacking records and a broken seal are only warnings.
    pub fn review(&self, project: &Project, content: &Content, preview: bool) -> (Seal, Vec<Diagnostic>) {
        let mut faults = self.figures.faults.clone();
        let seal = Seal::of(self, project, &content.assets).report(&mut faults).unwrap_or(Seal::Unknown);
        let broken = self.entry.meta.seal.iter().filter(|_| seal == Seal::Broken && self.withheld.is_none()).map(|typed| {
            Diagnostic::error("this entry has changed since it was reviewed")
                .at(self.entry.source.span(typed.range.clone()))
                .hint(format!("its text, images, kernels or GPU differ from those sealed; after a new review, run `glossgen sign {} --as reviewer`", self.entry.id))
        });
        let waiting = self.figures.lacking.iter().cloned().chain(broken);
        faults.extend(
            waiting.map(|fault| Diagnostic { level: if preview { Level::Warning } else { fault.level }, ..fault }),
        );
        (seal, faults)
    }
}

/// All that the site may show, and nothing else.
#[expect(clippy::manual_non_exhaustive, reason = "the attribute would let the rest of this crate make one")]
pub struct Publication<'a> {
    pub project: &'a Project,
    /// It is a preview, and may have withheld pages and lacking figures.
    pub drafts: bool,
    /// Sorted by source path.
    pub pages: Vec<Page<'a>>,
    /// The files that the pages show or link to.
    pub assets: Vec<&'a Asset>,
    _certified: (),
}

pub struct Page<'a> {
    pub entry: &'a Entry,
    /// Only in a preview.
    pub withheld: Option<Withheld>,
    pub sealed: bool,
    /// Their indices are into the publication's pages and assets.
    pub links: Links,
    pub figures: Figures<'a>,
}

/// Gives a publication unless `diagnostics` hold a fault, from here or from an earlier step.
pub fn certify<'a>(
    project: &'a Project,
    content: &'a Content,
    mut candidates: Vec<Candidate<'a>>,
    drafts: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Publication<'a>> {
    candidates.retain(|candidate| drafts || candidate.withheld.is_none());
    let (seals, faults): (Vec<Seal>, Vec<_>) =
        candidates.par_iter().map(|candidate| candidate.review(project, content, drafts)).unzip();
    diagnostics.extend(faults.into_iter().flatten());
    if diagnostics.iter().any(Diagnostic::is_fault) {
        return None;
    }
    let (mut page_of, mut asset_of) = (vec![None; content.entries.len()], vec![None; content.assets.len()]);
    let (mut assets, mut folders) = (Vec::new(), HashSet::from([""]));
    for (page, candidate) in candidates.iter().enumerate() {
        page_of[candidate.index] = Some(page);
        let mut folder = folder_of(&candidate.entry.route);
        while folders.insert(folder) {
            folder = folder_of(folder);
        }
        for target in &candidate.links.targets {
            if let Target::Asset(asset) = *target {
                asset_of[asset].get_or_insert_with(|| (assets.push(&content.assets[asset]), assets.len() - 1).1);
            }
        }
    }
    let is_for_host =
        |asset: &&Asset| asset.source.strip_prefix("static/").is_some_and(|name| HOST_FILES.contains(&name));
    assets.extend(
        content
            .assets
            .iter()
            .zip(&asset_of)
            .filter(|(_, used)| used.is_none())
            .map(|(asset, _)| asset)
            .filter(is_for_host),
    );
    let listing =
        |route: &String| if folders.contains(route.as_str()) { Target::Folder(route.clone()) } else { Target::Nothing };
    let target = |target: &Target| match target {
        Target::Entry(entry, fragment) => page_of[*entry]
            .map_or_else(|| listing(&content.entries[*entry].route), |page| Target::Entry(page, fragment.clone())),
        Target::Folder(route) => listing(route),
        Target::Asset(asset) => asset_of[*asset].map_or(Target::Nothing, Target::Asset),
        Target::Url(_) | Target::Nothing => target.clone(),
    };
    let related = |related: &Related| match related {
        Related::Entry(entry) => page_of[*entry].map(Related::Entry),
        Related::Unwritten(_) => Some(related.clone()),
    };
    let page = |(Candidate { entry, withheld, links, figures, .. }, seal)| Page {
        entry,
        withheld: withheld.or((seal == Seal::Broken).then_some(Withheld::SealBroken)),
        sealed: seal == Seal::Whole && withheld.is_none(),
        links: Links {
            targets: links.targets.iter().map(target).collect(),
            related: links.related.iter().filter_map(related).collect(),
        },
        figures,
    };
    let pages = (candidates, seals).into_par_iter().map(page).collect();
    Some(Publication { project, drafts, pages, assets, _certified: () })
}
