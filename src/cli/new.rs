use anstream::println;

use crate::base::diag::Result;
use crate::scaffold;
use crate::source::project::Project;

#[derive(clap::Args)]
pub struct Args {
    /// Such as `warp` or `hardware/warp`
    name: String,
    /// Start a kernel and its configuration instead
    #[arg(long)]
    kernel: bool,
    /// The kind of code to start with `--kernel`
    #[arg(long, value_enum, requires = "kernel")]
    kind: Option<scaffold::CodeKind>,
}

pub fn run(project: &Project, args: &Args) -> Result<()> {
    if args.kernel {
        let (name, [config, source]) = scaffold::kernel(project, &args.name, args.kind.unwrap_or_default())?;
        println!("wrote {config}\nwrote {source}\n\nTo show it, put this in an entry:\n");
        println!("```measured\nkernel: {name}\n```");
    } else {
        println!("wrote content/{}.md", scaffold::entry(project, &args.name)?);
    }
    Ok(())
}
