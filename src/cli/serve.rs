use anstream::println;

use crate::base::diag::Result;
use crate::serve::Server;
use crate::source::project::Project;

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1 [default: the first free one from 4747]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Record missing and stale runs after each change. This runs the site's code
    #[arg(long)]
    measure: bool,
}

pub fn run(project: &Project, args: &Args) -> Result<()> {
    let server = Server::start(&project.root, args.port)?;
    println!("serving a preview at http://{}/ (Ctrl-C stops it)", server.address);
    server.run(args.measure)
}
