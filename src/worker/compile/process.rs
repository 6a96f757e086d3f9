//! Runs a compiler within a time limit, so that neither it nor anything that it starts outlives this process.

use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Only the start of what a compiler prints is read.
const LOG_BYTES: u64 = 1 << 18;

pub enum Ending {
    Succeeded,
    /// With what it printed.
    Failed(String),
    TimedOut,
}

pub fn run(command: &mut Command, limit: Duration) -> io::Result<Ending> {
    let mut log = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    #[cfg(unix)]
    let _group = Group::for_command(command)?;
    let mut child = command.spawn()?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if started.elapsed() > limit {
            child.kill()?;
            child.wait()?;
            return Ok(Ending::TimedOut);
        }
        std::thread::sleep(Duration::from_millis(10));
    };
    if status.success() {
        return Ok(Ending::Succeeded);
    }
    let mut printed = Vec::new();
    log.rewind()?;
    log.take(LOG_BYTES).read_to_end(&mut printed)?;
    Ok(Ending::Failed(if printed.is_empty() { status.to_string() } else { String::from_utf8_lossy(&printed).into() }))
}

/// A process group. Its leader kills it when the leader's input ends, which also happens if this process is killed.
#[cfg(unix)]
struct Group(std::process::Child);

#[cfg(unix)]
impl Group {
    fn for_command(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read line; kill -s KILL 0"]).process_group(0);
        let leader = leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        command.process_group(leader.id() as i32);
        Ok(Self(leader))
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes its input.
        let _ = self.0.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_slow_compiler_ends_with_all_that_it_started() {
        // Each process of the tree holds the named pipe open, so reading it ends only when all of them have.
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let reader = std::thread::spawn(move || std::fs::read_to_string(pipe).unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", "exec >pipe; (sleep 20; echo survived) & wait"]).current_dir(folder.path());
        assert!(matches!(run(&mut command, Duration::from_secs(2)), Ok(Ending::TimedOut)));
        assert_eq!(reader.join().unwrap(), "");
    }

    #[test]
    fn a_failure_gives_the_start_of_the_output() {
        let mut command = Command::new("sh");
        command.args(["-c", "echo first >&2; head -c 1000000 /dev/zero; exit 1"]);
        let Ok(Ending::Failed(log)) = run(&mut command, Duration::from_secs(60)) else { panic!("it should fail") };
        assert_eq!((&log[..6], log.len() as u64), ("first\n", LOG_BYTES));
    }
}
