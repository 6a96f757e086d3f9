//! What a signature changes in an entry.

use super::{Candidate, Seal, admit, names, same_person, seal};
use crate::base::diag::{Diagnostic, Result};
use crate::source::content::{Asset, Edit};
use crate::source::project::Project;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Role {
    Author,
    Reviewer,
}

pub struct Signature<'a> {
    pub name: &'a str,
    pub role: Role,
}

impl Signature<'_> {
    /// The entry's file with this signature in it, not yet saved. `seal` is the state of the seal that it has now.
    pub fn apply(&self, candidate: &Candidate, seal: Seal, project: &Project, assets: &[Asset]) -> Result<Edit> {
        let Candidate { entry, .. } = candidate;
        let mut edit = Edit::open(&project.root, entry)?;
        let has_signed = |typed: &[String]| names(typed).any(|name| same_person(name, self.name));
        let with_signer = |typed: &[String]| names(typed).cloned().chain([self.name.to_owned()]).collect::<Vec<_>>();
        let is_author = has_signed(&entry.meta.authors);
        if self.role == Role::Author {
            if !is_author {
                edit.set("author", &with_signer(&entry.meta.authors))?;
            }
            // The authors are part of what was sealed.
            if seal != Seal::Absent && (seal != Seal::Whole || !is_author) {
                edit.set("reviewer", &["pending".to_owned()])?;
                edit.set("seal", &[])?;
            }
            return Ok(edit);
        }
        // Other reviewers' names stay only if they saw this very text.
        if seal != Seal::Whole {
            edit.set("reviewer", &[self.name.to_owned()])?;
        } else if !has_signed(&entry.meta.reviewers) {
            edit.set("reviewer", &with_signer(&entry.meta.reviewers))?;
        }
        let meta = edit.meta()?;
        let refuse = |why: &str, hint| {
            Err(Diagnostic::error(format!("{} cannot review {}: {why}", self.name, entry.source.path)).hint(hint))
        };
        match admit(&meta, false) {
            _ if is_author => refuse("they are one of its authors", "another person must review it"),
            Some(withheld) if meta.draft => refuse(&withheld.to_string(), "remove `draft: true` first"),
            Some(withheld) => refuse(&withheld.to_string(), "its author signs first, with `--as author`"),
            None => edit.set("seal", &[seal::digest(candidate, &meta, project, assets)?]).map(|()| edit),
        }
    }
}
