//! Which runs the entries' blocks want, and on which GPU.

use crate::base::diag::Result;
use crate::evidence::records::{Records, Slot};
use crate::glossary::Glossary;
use crate::model::Gpu;
use crate::source::content::Block;

/// The GPU that a block quotes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quote {
    /// The id of a model that has records.
    Recorded(String),
    /// A typed name, to which no model with records answers.
    Named(String),
    /// The site names none and has no records.
    Any,
}

impl Quote {
    /// An error where several models fit, which resolving the block reports too.
    pub fn of(glossary: &Glossary, block: &Block) -> Result<Self> {
        let typed = block.gpu.as_deref().or(glossary.project.config.gpu.as_ref());
        Ok(match glossary.records.quoted(typed.map(String::as_str))? {
            Some(model) => Self::Recorded(model.id.clone()),
            None => typed.cloned().map_or(Self::Any, Self::Named),
        })
    }

    pub fn fits(&self, gpu: &Gpu) -> bool {
        match self {
            Self::Recorded(id) => gpu.id() == *id,
            Self::Named(typed) => Gpu::answers_to(&gpu.id(), typed),
            Self::Any => true,
        }
    }

    pub fn slot<'a>(&self, records: &'a Records, run: usize) -> &'a Slot {
        if let Self::Recorded(id) = self { records.slot(id, run) } else { &Slot::Missing }
    }

    pub fn name(&self, records: &Records) -> Option<String> {
        match self {
            Self::Recorded(id) => {
                Some(records.model(id).and_then(|model| model.gpu.as_ref()).map_or(id.clone(), Gpu::to_string))
            }
            Self::Named(typed) => Some(typed.clone()),
            Self::Any => None,
        }
    }
}

/// Each block of these entries, with its runs' indices in the plan.
pub fn blocks<'a>(glossary: &'a Glossary, entries: &'a [usize]) -> impl Iterator<Item = (&'a Block, Vec<usize>)> {
    let blocks = |&entry: &usize| glossary.content.entries[entry].body.blocks.iter().zip(glossary.plan.cases(entry));
    entries.iter().flat_map(blocks).map(|(block, cases)| (block, cases.iter().map(|case| case.run).collect()))
}
