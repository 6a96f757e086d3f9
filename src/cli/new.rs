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
}

pub fn run(project: &Project, args: &Args) -> Result<()> {
    if args.kernel {
        let name = scaffold::kernel(project, &args.name)?;
        println!("wrote kernels/{name}.yaml\nwrote kernels/{name}.cu\n\nTo show it, put this in an entry:\n");
        println!("```measured\nkernel: {name}\n```");
    } else {
        println!("wrote content/{}.md", scaffold::entry(project, &args.name)?);
    }
    Ok(())
}
