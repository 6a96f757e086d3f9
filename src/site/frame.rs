//! What surrounds every page: its place in the site, and the sidebar.

use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use serde::Serialize;
use tera::{Context, Value};

use super::outline::{Card, Link};
use super::{Site, address};
use crate::base::diag::Result;

/// The sidebar shows no more of a folder, so that a page does not grow with the site.
const NEIGHBOURS: usize = 40;
const SECTIONS: usize = 16;

/// Which part of the tree a sidebar shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Window {
    folder: usize,
    start: usize,
}

/// Each sidebar is rendered once, for all the pages that show its window from the same depth.
#[derive(Default)]
pub struct Sidebars(RwLock<HashMap<View, Arc<str>>>);

/// A window, unless the page is outside the tree, and the length of the way to the top.
type View = (Option<Window>, usize);

#[derive(Serialize)]
struct Sidebar<'a> {
    root: &'a str,
    sections: Vec<Link<'a>>,
    /// None at the top of the site.
    folder: Option<Link<'a>>,
    items: Vec<Card<'a>>,
    /// How many the folder holds.
    total: usize,
}

impl Site<'_> {
    /// Renders a whole page. `node` is the place in the tree that the page belongs to, if it has one.
    pub fn page(&self, template: &str, path: &str, node: Option<usize>, mut variables: Context) -> Result<Vec<u8>> {
        let (root, url) = (address::root(path), address::encode(path));
        let sidebar = self.sidebar(node.map(|node| self.window(node)), &root)?;
        let own_link = ["href=\"", &root, &url, "\""].concat();
        let sidebar = match memchr::memmem::find(sidebar.as_bytes(), own_link.as_bytes()) {
            Some(at) => Value::safe_string(&[&sidebar[..at], "aria-current=\"page\" ", &sidebar[at..]].concat()),
            None => Value::safe_string(&sidebar),
        };
        variables.insert_value("sidebar", sidebar);
        variables.insert("trail", &node.map(|node| self.outline.trail(node)).unwrap_or_default());
        variables.insert_value("root", Value::safe_string(&root));
        variables.insert_value("url", Value::safe_string(&url));
        let base = self.publication.project.config.base_url.as_ref().filter(|_| !self.publication.drafts);
        variables.insert_value("canonical", base.map(|base| address::absolute(base, path)).into());
        self.theme.render_page(template, &variables)
    }

    fn window(&self, index: usize) -> Window {
        let node = &self.outline.nodes[index];
        match node.parent.filter(|_| node.children.is_empty()) {
            Some(folder) => Window { folder, start: node.position - node.position % NEIGHBOURS },
            None => Window { folder: index, start: 0 },
        }
    }

    fn sidebar(&self, window: Option<Window>, root: &str) -> Result<Arc<str>> {
        let key = (window, root.len());
        if let Some(known) = self.sidebars.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(Arc::clone(known));
        }
        let (nodes, home) = (&self.outline.nodes, self.outline.home);
        let Window { folder, start } = window.unwrap_or(Window { folder: home, start: 0 });
        let children = |folder: usize| nodes[folder].children.iter().map(|child| &nodes[*child]);
        let sections = children(home).take(SECTIONS).take_while(|node| folder != home && node.entries > 0);
        let sidebar = Sidebar {
            root,
            sections: sections.map(|node| node.link()).collect(),
            folder: (folder != home).then(|| nodes[folder].link()),
            items: children(folder).skip(start).take(NEIGHBOURS).map(|node| node.card()).collect(),
            total: nodes[folder].children.len(),
        };
        let html: Arc<str> = self.theme.render("parts/sidebar.html", &sidebar)?.into();
        self.sidebars.0.write().unwrap_or_else(PoisonError::into_inner).insert(key, Arc::clone(&html));
        Ok(html)
    }
}
