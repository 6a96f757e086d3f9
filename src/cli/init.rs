use std::path::{Path, PathBuf};

use anstream::println;

use crate::base::diag::Result;
use crate::scaffold;

#[derive(clap::Args)]
pub struct Args {
    /// The new site's folder [default: the current one]
    dir: Option<PathBuf>,
}

pub fn run(root: Option<&Path>, args: &Args) -> Result<()> {
    let folder: PathBuf = root.into_iter().chain(args.dir.as_deref()).collect();
    let is_here = folder.as_os_str().is_empty();
    for (path, is_new) in scaffold::init(if is_here { Path::new(".") } else { &folder })? {
        println!("{} {}", if is_new { "wrote" } else { "kept your" }, folder.join(path).display());
    }
    let place = if is_here { String::new() } else { format!("in {}, ", folder.display()) };
    println!("\nNext: {place}`glossgen serve` shows the site, and `glossgen status` what each entry waits for.");
    Ok(())
}
