//! The far side: `glossgen remote` does the runs that arrive on its standard input. It reads no site.

use std::io::{self, BufRead, IsTerminal, Write};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use super::link::HEARTBEAT;
use super::messages::{MARK, Numbered, ReceivedFiles, Reply, Request, VERSION};
use crate::base::diag::{Diagnostic, Result};
use crate::measure::{Machine, Processes};

/// Serves in a child process with a temporary folder of its own, so that nothing is left however the work ends.
pub fn serve_in_child() -> Result<()> {
    if io::stdin().is_terminal() {
        let error = Diagnostic::usage("`glossgen remote` is for `--on` to start, and cannot work through a terminal");
        return Err(error.hint("leave `-t` or `--pty` out of the command given to `--on`"));
    }
    let cannot = |error| Diagnostic::unchecked(format!("cannot start to work: {error}"));
    let folder = tempfile::Builder::new().prefix("glossgen-").tempdir().map_err(cannot)?;
    let mut child = Command::new(std::env::current_exe().map_err(cannot)?);
    child.args(["remote", "--child"]).env(if cfg!(windows) { "TMP" } else { "TMPDIR" }, folder.path());
    let is_signalled = Arc::new(AtomicBool::new(false));
    let status = run_until_signal(&mut child, &is_signalled).map_err(cannot)?;
    // Workers end a moment after their parent, and may write until then.
    for _ in 0..50 {
        if std::fs::remove_dir_all(folder.path()).is_ok() {
            break;
        }
        thread::sleep(Duration::from_millis(20));
    }
    if is_signalled.load(Ordering::Relaxed) {
        Err(Diagnostic::unchecked("`glossgen remote` was told to stop"))
    } else if status.success() {
        Ok(())
    } else {
        Err(Diagnostic::unchecked(format!("`glossgen remote` ended with {status}")))
    }
}

/// A signal, such as Slurm's at the time limit, ends the child and leaves this process to tidy up.
fn run_until_signal(command: &mut Command, is_signalled: &Arc<AtomicBool>) -> io::Result<ExitStatus> {
    for &signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(is_signalled))?;
    }
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if is_signalled.load(Ordering::Relaxed) {
            child.kill()?;
        }
        thread::sleep(Duration::from_millis(20));
    }
}

/// Returns when the input ends, without waiting for the runs. Their workers end with this process.
pub fn serve() -> Result<()> {
    write_line(VERSION);
    thread::spawn(|| {
        loop {
            thread::sleep(HEARTBEAT);
            reply(0, Reply::Alive);
        }
    });
    let damaged = || Diagnostic::unchecked("a request arrived damaged");
    let (machine, mut files) = (Arc::new(Processes::new()), ReceivedFiles::default());
    for line in io::stdin().lock().lines() {
        let Numbered(number, request) = serde_json::from_str(&line.map_err(|_| damaged())?).map_err(|_| damaged())?;
        let machine = Arc::clone(&machine);
        match request {
            Request::Devices => answer(move || reply(number, Reply::Devices(machine.devices().map_err(Into::into)))),
            Request::Survey => answer(move || reply(number, Reply::Survey(crate::measure::survey()))),
            Request::Measure { device, parcel } => {
                let runs = files.unpack(*parcel).ok_or_else(damaged)?;
                answer(move || {
                    let runs = Vec::from_iter(&runs);
                    let mut done = |index, outcome| reply(number, Reply::Done(index, outcome));
                    machine.run(&device, &runs, &mut done).expect("this machine is never out of reach");
                });
            }
        }
    }
    Ok(())
}

/// Works in the background. A panic ends the process, or else the signs of life would keep the other side waiting.
fn answer(work: impl FnOnce() + Send + 'static) {
    thread::spawn(|| {
        if thread::spawn(work).join().is_err() {
            std::process::exit(101);
        }
    });
}

fn reply(number: usize, reply: Reply) {
    write_line(&serde_json::to_string(&Numbered(number, reply)).expect("a reply is plain data"));
}

/// Ends the process if nobody listens any more.
fn write_line(text: &str) {
    if io::stdout().write_all(format!("{MARK}{text}\n").as_bytes()).is_err() {
        std::process::exit(0);
    }
}
