//! Pages that list entries: folders, long lists of backlinks, and the page for addresses that lead nowhere.

use rayon::prelude::*;
use serde::Serialize;
use tera::{Context, context};

use super::Site;
use super::address::List;
use super::outline::Card;
use crate::base::diag::{Diagnostic, Result};

/// An entry with more backlinks lists them on pages of their own.
pub const BACKLINKS_SHOWN: usize = 40;
const CARDS: usize = 120;
const LINKS: usize = 500;
const NOT_FOUND: &str = "404.html";

/// The way to the other pages of a list.
#[derive(Serialize)]
pub struct Pager {
    number: usize,
    count: usize,
    previous: Option<String>,
    next: Option<String>,
}

impl Pager {
    /// None for a list of one page.
    pub fn new(list: List, page: usize, count: usize) -> Option<Self> {
        let (previous, next) = (page.checked_sub(1), Some(page + 1).filter(|next| *next < count));
        let url = |page| list.url(page);
        (count > 1).then(|| Self { number: page + 1, count, previous: previous.map(url), next: next.map(url) })
    }
}

#[derive(Serialize)]
pub struct Contents<'a> {
    items: Vec<Card<'a>>,
    pager: Option<Pager>,
}

/// One page of what a folder holds. None if it holds nothing.
pub fn contents<'a>(site: &'a Site, folder: usize, page: usize) -> Option<Contents<'a>> {
    let (nodes, node) = (&site.outline.nodes, &site.outline.nodes[folder]);
    let items = node.children.chunks(CARDS).nth(page)?.iter().map(|child| nodes[*child].card()).collect();
    Some(Contents { items, pager: Pager::new(List::Folder(&node.path), page, node.children.len().div_ceil(CARDS)) })
}

/// Each folder's node with each page of its list, but for the first page of a folder that an entry introduces.
pub fn folder_pages<'a>(site: &'a Site) -> impl Iterator<Item = (usize, usize, String)> + 'a {
    site.outline.nodes.iter().enumerate().flat_map(|(index, node)| {
        let pages = usize::from(node.page.is_some())..node.children.len().div_ceil(CARDS).max(1);
        pages.map(move |page| (index, page, List::Folder(&node.path).path(page)))
    })
}

pub fn write(site: &Site) -> Vec<Diagnostic> {
    let folders: Vec<_> = folder_pages(site).collect();
    let folders =
        folders.into_par_iter().map(|(index, page, path)| site.write(&path, || folder(site, index, page, &path)));
    let backlinks = (0..site.outline.nodes.len()).into_par_iter().map(|index| write_backlinks(site, index));
    folders.chain(backlinks).chain([write_not_found(site)]).filter_map(Result::err).collect()
}

fn folder(site: &Site, index: usize, page: usize, path: &str) -> Result<Vec<u8>> {
    let variables = context! {
        entry => &(),
        folder => &site.outline.nodes[index].card(),
        listing => &contents(site, index, page),
    };
    let template = if index == site.outline.home && page == 0 { "home.html" } else { "folder.html" };
    site.page(template, path, Some(index), variables)
}

fn write_backlinks(site: &Site, index: usize) -> Result<()> {
    let (nodes, node) = (&site.outline.nodes, &site.outline.nodes[index]);
    if node.backlinks.len() <= BACKLINKS_SHOWN {
        return Ok(());
    }
    let list = List::Backlinks(&node.path);
    node.backlinks.chunks(LINKS).enumerate().try_for_each(|(page, backlinks)| {
        let path = list.path(page);
        site.write(&path, || {
            let items: Vec<_> = backlinks.iter().map(|from| nodes[*from as usize].link()).collect();
            let pager = Pager::new(list, page, node.backlinks.len().div_ceil(LINKS));
            let variables = context! { target => &node.link(), items => &items, pager => &pager };
            site.page("backlinks.html", &path, None, variables)
        })
    })
}

/// An entry or a file of this name takes its place.
fn write_not_found(site: &Site) -> Result<()> {
    let pages = site.publication.pages.iter().map(|page| &page.entry.page);
    if pages.chain(site.publication.assets.iter().map(|asset| &asset.path)).any(|path| path == NOT_FOUND) {
        return Ok(());
    }
    site.write(NOT_FOUND, || site.page(NOT_FOUND, NOT_FOUND, None, Context::new()))
}
