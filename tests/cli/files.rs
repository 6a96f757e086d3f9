//! No file is lost, passed over or published by mistake.

use crate::support::Site;

#[test]
fn only_records_in_their_own_place_are_pruned() {
    let site = Site::new();
    site.axpy().entry("a", "```measured\nkernel: axpy\n```").recorded();
    let (path, record) = site.tree("measurements").pop_first().unwrap();
    let (model, name) = path.split_once('/').unwrap();
    site.file(&format!("measurements/{model}/archive/{name}"), &record)
        .file(&format!("measurements/copies/{name}"), &record)
        .file(&format!("measurements/{model}/notes.json"), "{}");
    assert_eq!(site.glossary().records.prune(&[]).unwrap(), [format!("measurements/{path}")]);
    assert_eq!(site.tree("measurements").len(), 3);
}
