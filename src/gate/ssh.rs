//! SSH signatures, in the format that git uses too. `ssh-keygen` makes them, so that agents, passphrases and hardware
//! keys work as they do for git. Checking them needs no outside program.

use std::path::{Path, PathBuf};
use std::process::Command;

use ssh_key::SshSig;

use crate::base::diag::{Diagnostic, Result};
use crate::base::git;
use crate::source::project::Person;

/// A signature that was made for another purpose, such as a commit, has another namespace and is not valid here.
const NAMESPACE: &str = "glossgen";
/// So many files fit on any system's command line. A key's passphrase is asked for once for them all.
const FILES_PER_CALL: usize = 2000;

/// The one of these signatures that this person made of this message.
pub fn find_valid<'a>(signatures: &[&'a str], person: &Person, message: &str) -> Option<&'a str> {
    let is_valid = |signature: SshSig| {
        person.key.iter().any(|key| key.0.verify(NAMESPACE, message.as_bytes(), &signature).is_ok())
    };
    signatures.iter().copied().find(|text| decode(text).is_some_and(is_valid))
}

/// An entry holds a signature as one line, without the first and last lines that `ssh-keygen` writes.
fn decode(text: &str) -> Option<SshSig> {
    let base64: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let lines = base64.chunks(70).collect::<Vec<_>>().join(&b'\n');
    SshSig::from_pem([b"-----BEGIN SSH SIGNATURE-----\n", &lines[..], b"\n-----END SSH SIGNATURE-----\n"].concat()).ok()
}

pub enum SigningKey {
    /// A private key, or a public one whose private half is beside it or in the agent.
    File(PathBuf),
    /// A public key as text. Its private half is in the agent.
    InAgent(String),
}

impl SigningKey {
    /// Git's `user.signingkey`, in any of the forms that git takes for an SSH key.
    pub fn of_git(root: &Path) -> Option<Self> {
        let setting = git::text(root, &["config", "--type=path", "user.signingkey"])?;
        Some(match setting.strip_prefix("key::") {
            Some(key) => Self::InAgent(key.to_owned()),
            None if setting.starts_with("ssh-") && setting.contains(' ') => Self::InAgent(setting),
            None => Self::File(root.join(setting)),
        })
    }

    /// A signature of each message.
    pub fn sign(&self, messages: &[&str]) -> Result<Vec<String>> {
        let failed = |error| Diagnostic::io("sign with", Path::new("ssh-keygen"), error);
        let folder = tempfile::tempdir().map_err(failed)?;
        let key = match self {
            Self::File(path) => std::path::absolute(path).map_err(failed)?,
            Self::InAgent(text) => {
                let path = folder.path().join("key.pub");
                std::fs::write(&path, format!("{text}\n")).map_err(failed)?;
                path
            }
        };
        if !key.is_file() {
            let error = Diagnostic::usage(format!("there is no SSH key at {}", key.display()));
            return Err(error.hint("name one with `--key FILE`, or as git's user.signingkey"));
        }
        let files: Vec<String> = (0..messages.len()).map(|number| number.to_string()).collect();
        for (file, message) in files.iter().zip(messages) {
            std::fs::write(folder.path().join(file), message).map_err(failed)?;
        }
        for some in files.chunks(FILES_PER_CALL) {
            let mut command = Command::new("ssh-keygen");
            command.args(["-q", "-Y", "sign", "-n", NAMESPACE, "-f"]).arg(&key).args(some).current_dir(folder.path());
            if !command.status().map_err(|error| failed(error).hint("install OpenSSH 8.2 or later"))?.success() {
                let error = Diagnostic::error("ssh-keygen could not sign");
                return Err(error.hint("give the key's passphrase, or add the key to ssh-agent"));
            }
        }
        let mut signatures = Vec::new();
        for file in files {
            let text = std::fs::read_to_string(folder.path().join(file).with_extension("sig")).map_err(failed)?;
            signatures.push(text.lines().filter(|line| !line.starts_with("-----")).collect());
        }
        Ok(signatures)
    }
}
