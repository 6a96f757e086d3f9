//! What has changed in an entry since it was sealed. The seal says which parts, and git's history which lines.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use rayon::prelude::*;

use super::Glossary;
use super::history::{SealedVersion, find_sealed, text_of};
use super::log::Log;
use crate::base::diag::Source;
use crate::base::git;
use crate::base::table::harmless;
use crate::gate::{Candidate, Reviewed, Seal};
use crate::source::content::Target;

/// After this long, a diff stops looking for the smallest set of changed lines.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

/// A report on each entry, for the terminal.
pub fn describe_all(glossary: &Glossary, entries: &[Reviewed]) -> String {
    // Only a broken seal needs the history.
    let log = OnceLock::new();
    let reports: Vec<String> = entries.par_iter().map(|reviewed| describe(glossary, &log, reviewed)).collect();
    let mut text = String::new();
    for line in reports.iter().flat_map(|report| report.lines()) {
        text.extend([&line.split('\t').map(harmless).collect::<Vec<_>>().join("\t"), "\n"]);
    }
    text
}

fn describe<'a>(glossary: &'a Glossary, log: &OnceLock<Log<'a>>, reviewed: &Reviewed) -> String {
    let Reviewed { candidate, seal, .. } = reviewed;
    let (root, entry) = (&glossary.project.root, candidate.entry);
    let path = &entry.source.path;
    let mut report = match seal.state {
        Seal::Absent => return format!("{path} has no seal"),
        Seal::Intact => return format!("{path} is as it was reviewed"),
        Seal::BadSignature => return format!("{path} is as it was sealed, but a reviewer's signature is not valid"),
        Seal::Unknown => return format!("{path} could not be compared with its seal; `glossgen check` says why"),
        Seal::Broken => format!("{path} has changed since it was reviewed{}\n", seal.summary()),
    };
    if seal.changed.is_empty() {
        report += "note: its seal is not of version 2, and cannot tell which parts\n";
    }
    let log = log.get_or_init(|| Log::read(root));
    let found = git::Files::open(root).and_then(|mut files| Some((find_sealed(root, log, &mut files, entry)?, files)));
    let Some((SealedVersion { commit, source, is_certain }, mut files)) = found else {
        return report
            + "note: git has no commit with this seal, so the lines cannot be shown; read all of those parts\n\n";
    };
    if !is_certain {
        report += &format!(
            "note: these are the changes since commit {commit:.7}; any between the review and that commit are missing\n"
        );
    }
    let mut differences = lines(&source, &entry.source, &commit);
    for file in files_behind(glossary, reviewed) {
        differences += &file_difference(root, &mut files, &commit, &file);
    }
    if differences.is_empty() {
        differences = format!("note: no line of these parts differs from commit {commit:.7}; read them in full\n");
    }
    report + &differences + "\n"
}

/// The files, other than the entry's own, that the changed parts are made from.
fn files_behind(glossary: &Glossary, reviewed: &Reviewed) -> BTreeSet<String> {
    let Candidate { links, excerpts, figures, .. } = &reviewed.candidate;
    let has_changed = |part| reviewed.seal.changed.is_empty() || reviewed.seal.changed.contains(&part);
    let mut files = BTreeSet::new();
    for target in links.targets.iter().filter(|_| has_changed("files")) {
        if let Target::Asset(asset, ..) = target {
            files.insert(glossary.content.assets[*asset].source.clone());
        }
    }
    for row in figures.panels.iter().flat_map(|panel| &panel.rows).filter(|_| has_changed("kernels")) {
        files.insert(glossary.plan.configured_at(row.index, &[]).source.path.clone());
        files.extend(row.run.files.iter().map(|file| file.path.clone()));
    }
    if has_changed("source") {
        files.extend(excerpts.iter().flatten().map(|excerpt| excerpt.file.path.clone()));
    }
    if has_changed("gpu") {
        files.extend(glossary.project.settings_file.as_ref().map(|file| file.path.clone()));
    }
    files
}

fn file_difference(root: &Path, files: &mut git::Files, commit: &str, path: &str) -> String {
    let Some(old) = files.read(commit, path) else {
        return format!("{path} is not in commit {commit:.7}\n");
    };
    let new = std::fs::read(root.join(path)).unwrap_or_default();
    match (text_of(path, &old), text_of(path, &new)) {
        (Some(old), Some(new)) => lines(&old, &new, commit),
        _ if old == new => String::new(),
        _ => format!("{path} differs from commit {commit:.7}\n"),
    }
}

/// A unified diff, which is empty if the texts are equal.
fn lines(old: &Source, new: &Source, commit: &str) -> String {
    let diff = similar::TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(&old.text, &new.text);
    diff.unified_diff().context_radius(2).header(&format!("{} at {commit:.7}", old.path), &new.path).to_string()
}
