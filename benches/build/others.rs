//! The generators that glossgen is compared with. Each gets the same entries, bare templates, and links that it need
//! not check.

use std::path::Path;
use std::process::Command;

use crate::sites::write;

#[derive(Clone, Copy, Debug)]
pub enum Other {
    Hugo,
    Zola,
}

impl Other {
    pub const ALL: [Self; 2] = [Self::Hugo, Self::Zola];

    pub fn program(self) -> &'static str {
        match self {
            Self::Hugo => "hugo",
            Self::Zola => "zola",
        }
    }

    pub fn build(self, root: &Path, output: &Path) -> Command {
        let arguments: &[&str] = match self {
            Self::Hugo => &["--destination"],
            Self::Zola => &["build", "--output-dir"],
        };
        let mut command = Command::new(self.program());
        command.current_dir(root).args(arguments).arg(output);
        command
    }

    pub fn write_settings(self, root: &Path) {
        match self {
            Self::Hugo => {
                write(root, "hugo.toml", include_str!("hugo/hugo.toml"));
                write(root, "layouts/single.html", include_str!("hugo/layouts/single.html"));
                write(root, "layouts/list.html", include_str!("hugo/layouts/list.html"));
            }
            Self::Zola => {
                write(root, "config.toml", include_str!("zola/config.toml"));
                write(root, "templates/page.html", include_str!("zola/templates/page.html"));
                write(root, "templates/section.html", include_str!("zola/templates/section.html"));
                write(root, "templates/index.html", include_str!("zola/templates/index.html"));
            }
        }
    }

    /// `text` is the entry as glossgen reads it.
    pub fn write_entry(self, root: &Path, path: &str, text: &str) {
        // Neither highlighter knows CUDA, so both get it as C++.
        let text = text.replace("```cuda", "```cpp");
        match self {
            Self::Hugo => write(root, path, text.replace(".md)", ".html)")),
            Self::Zola => {
                // Zola makes a folder for each page.
                write(root, path, text.replace("](../", "](../../").replace(".md)", "/)"));
                // It lists a folder's pages only if the folder has this file.
                let (folder, _) = path.rsplit_once('/').unwrap();
                write(root, &format!("{folder}/_index.md"), "---\ntitle: Part\n---\n");
            }
        }
    }
}
