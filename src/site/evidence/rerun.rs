//! How a reader reruns an entry.

use serde::Serialize;

use crate::source::project::Project;

/// The notebook that `init` writes.
const NOTEBOOK: &str = "colab.ipynb";

/// How to get the site and run an entry on any GPU.
#[derive(Serialize)]
pub struct Elsewhere {
    repository: String,
    entry: String,
    commands: String,
    /// Colab opens notebooks only from GitHub.
    colab_url: Option<String>,
}

impl Elsewhere {
    pub fn new(project: &Project, entry: &str) -> Option<Self> {
        let url = project.config.source_url.as_ref()?;
        let path = url.path.trim_end_matches('/');
        let repository = format!("{}{path}", url.origin);
        let commands =
            format!("git clone {} glossary\ncd glossary\n{}", shell_word(&repository), command("compare", entry));
        let has_notebook = url.origin == "https://github.com" && project.root.join(NOTEBOOK).is_file();
        let colab_url =
            format!("https://colab.research.google.com/github{}/blob/HEAD/{NOTEBOOK}", path.trim_end_matches(".git"));
        Some(Self { repository, entry: shell_word(entry), commands, colab_url: has_notebook.then_some(colab_url) })
    }
}

pub fn command(name: &str, entry: &str) -> String {
    let end_of_flags = if entry.starts_with('-') { "-- " } else { "" };
    format!("glossgen {name} {end_of_flags}{}", shell_word(entry))
}

/// Quoted, if a shell would read more into it than its letters.
fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "/._-:".contains(c)) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', "'\\''"))
}
