//! How a parent and its worker talk: lines of JSON, down standard input and up standard error. Standard output belongs
//! to the kernels.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::cuda::nvrtc;
use crate::model::outcome::{Device, Failure, Outcome};
use crate::model::spec::Run;

/// Starts each event's line, since the driver writes to standard error too.
const MARK: &str = "\u{1e}glossgen ";
/// How many of a worker's other lines are kept, to explain its death.
const LAST_WORDS: usize = 4;

#[derive(Serialize, Deserialize)]
pub enum Request {
    Devices,
    Compile {
        library: PathBuf,
        path: String,
        source: String,
        names: Vec<String>,
        options: Vec<String>,
    },
    /// The worker ends after these.
    Measure {
        ordinal: usize,
        runs: Vec<Run>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    Devices(Result<Vec<Device>, Failure>),
    Compiled(Result<nvrtc::Output, nvrtc::Error>),
    /// Another glossgen has the GPU.
    Waiting,
    /// Until it is done, a crash is this run's fault.
    Started(usize),
    /// Whether the run's own code is on the GPU, so that its timeout counts.
    Running(bool),
    Done(usize, Outcome),
}

impl Event {
    pub fn send(&self) {
        let json = serde_json::to_string(self).expect("an event is plain data");
        // If the parent has gone, the end of standard input ends this process.
        let _ = io::stderr().write_all(format!("\n{MARK}{json}\n").as_bytes());
    }
}

/// Whether the user has asked to see what workers and their kernels print.
pub fn tracing() -> bool {
    static TRACING: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("GLOSSGEN_TRACE").is_some_and(|value| !value.is_empty() && value != "0"));
    *TRACING
}

pub fn trace(step: std::fmt::Arguments) {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    if tracing() {
        let _ = io::stderr().write_all(format!("[{:8.3} s] {step}\n", START.elapsed().as_secs_f64()).as_bytes());
    }
}

/// The parent's end. Dropping it kills the worker.
pub struct Worker {
    child: Child,
    events: Receiver<Event>,
    last_words: Arc<Mutex<VecDeque<String>>>,
}

pub enum Silence {
    TimedOut,
    /// With what is known of the cause.
    Died(String),
}

impl Worker {
    pub fn start(folder: Option<&Path>) -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("worker").stdin(Stdio::piped()).stderr(Stdio::piped());
        command.stdout(if tracing() { io::stderr().into() } else { Stdio::null() });
        if let Some(folder) = folder {
            command.current_dir(folder);
        }
        let mut child = command.spawn()?;
        let lines = BufReader::new(child.stderr.take().expect("it is piped")).split(b'\n');
        let (sender, events) = mpsc::channel();
        let last_words = Arc::new(Mutex::new(VecDeque::new()));
        let words = Arc::clone(&last_words);
        std::thread::spawn(move || {
            for line in lines.map_while(Result::ok).filter(|line| !line.is_empty()) {
                let line = String::from_utf8_lossy(&line);
                if let Some(json) = line.strip_prefix(MARK) {
                    let Ok(event) = serde_json::from_str(json) else { return };
                    let _ = sender.send(event);
                } else if let Ok(mut words) = words.lock() {
                    if tracing() {
                        eprintln!("{line}");
                    }
                    if words.len() == LAST_WORDS {
                        words.pop_front();
                    }
                    words.push_back(line.into_owned());
                }
            }
        });
        Ok(Self { child, events, last_words })
    }

    /// A worker that cannot be asked has died, as [`Self::next`] will say.
    pub fn ask(&mut self, request: &Request) {
        let mut line = serde_json::to_vec(request).unwrap_or_default();
        line.push(b'\n');
        let _ = self.child.stdin.as_mut().map(|stdin| stdin.write_all(&line));
    }

    pub fn next(&mut self, patience: Duration) -> Result<Event, Silence> {
        self.events.recv_timeout(patience).map_err(|error| match error {
            RecvTimeoutError::Timeout => Silence::TimedOut,
            RecvTimeoutError::Disconnected => {
                let _ = self.child.kill();
                let status = self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
                let words = self.last_words.lock().map(|words| Vec::from(words.clone())).unwrap_or_default();
                Silence::Died([vec![status], words].concat().join("\n"))
            }
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
