//! Names, `people`, SSH signatures and `diff`.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{Said, Site};

fn write(site: &Site, name: &str, author: &str, reviewer: &str) {
    let front = format!("title: {name}\nauthor: {}\nreviewer: {}", json!(author), json!(reviewer));
    site.file(&format!("content/{name}.md"), format!("---\n{front}\n---\nText.\n"));
}

#[test]
fn names_follow_the_rules_of_the_manual() {
    let published = [
        ("Jane Doe", "Anon Chaiyasut"),
        ("Christopher Null", "Jane Doe (review lead)"),
        ("Jane Doe <jane@doe.name>", "John Doe <john@doe.name>"),
        ("Ann Lee, Acme", "Bo Chen, Acme"),
        ("Lee, Ann", "Bo Lee"),
        ("Dr. Ann Lee", "Dr. Bo Lee"),
        ("J. Doe", "K. Doe"),
        ("Tester 1", "Tester 2"),
        ("My Do", "@jdoe"),
        ("Ann Lee @ Acme", "Bo Chen @ Acme"),
        ("Ann Lee (student @ Acme)", "Bo Chen (engineer @ Other)"),
        ("Yue Li", "Yu Li"),
        ("Ann", "Yet Wah Chan"),
        ("Ann", "Chan Yet-Wah"),
        ("Ann", "Ok Soon"),
        ("Ann", "Soon-Ok"),
        ("Ann", "Anh To Do"),
        ("Ann", "Bo None-Smith"),
        ("Ann", "Jane Doe (not NVIDIA)"),
        ("[Ann](https://example.org/todo)", "[Bo](https://example.org/todo)"),
    ];
    let withheld = [
        ("Jane Doe", "Dr. Jane Doe"),
        ("Prof. Jane Doe", "Jane Doe, PhD"),
        ("Jane Doe", "DOE Jane"),
        ("Jane Doe", "[Jane Doe](https://x.org)"),
        ("Jane Doe", "Jane Doe 2027-01-02"),
        ("Jane Doe", "Jane M. Doe"),
        ("Jane Doe", "J. Doe"),
        ("Jane Doe", "jane.doe"),
        ("Jane Doe", "Jane"),
        ("Jane Doe, Acme", "Jane Doe, Other"),
        ("Jane Doe <j@x.org>", "Someone Else <J@x.org>"),
        ("Jane Doe <j@x.org>", "Jay <J@x.org>"),
        ("Jane Doe (@jd)", "@jd"),
        ("José García", "Jose Garcia"),
        ("Søren Łukasz", "Soren Lukasz"),
        ("Ann", "No reviewer yet"),
        ("Ann", "same as author"),
        ("Ann", "in progress"),
        ("Ann", "work in progress"),
        ("Ann", "same as the writer"),
        ("Ann", "will review later"),
        ("Ann", "unchecked"),
        ("Ann", "Firstname Lastname"),
        ("Jane Doe", "J.D."),
        ("Jane Doe", "jdoe"),
        ("Jürgen Müller", "Juergen Mueller"),
        ("Wei-Ming Li", "Li Weiming"),
        ("Ann", "see above"),
        ("Ann", "Not Yet"),
        ("Ann", "None Yet"),
        ("Ann", "Nothing Yet"),
        ("Ann", "No Reviewer Yet"),
        ("Ann", "Yet To Review"),
        ("Ann", "To Do"),
        ("Ann", "Still To Do"),
        ("Ann", "Bo - To Do"),
        ("Ann", "Bo (To Do)"),
        ("Ann", "None Available"),
        ("Ann", "None-Assigned"),
        ("Ann", "Coming Soon"),
        ("Ann", "ok soon"),
        ("Ann", "OK"),
        ("Ann", "Soon"),
        ("Ann", "Bo (not yet)"),
        ("Ann", "Bo (Not Started)"),
        ("Ann", "Bo (not OK)"),
        ("Ann", "Bo (not started)"),
        ("Ann", "Yet Wah Chan (pending)"),
        ("Ann", "to be assigned"),
        ("Ann", "TODO: ask Bo"),
        ("Ann", "Bo (pending)"),
        ("Ann", "[reviewer name]"),
        ("Ann", "reviewed 2027-01-02"),
    ];
    let site = Site::new();
    let cases: Vec<_> = published.iter().chain(&withheld).collect();
    for (index, (author, reviewer)) in cases.iter().enumerate() {
        write(&site, &format!("{index:02}"), author, reviewer);
    }
    for (index, reason) in site.glossary().withheld.iter().enumerate() {
        assert_eq!(reason.is_none(), index < published.len(), "{:?}: {reason:?}", cases[index]);
    }
}

#[test]
fn sign_never_loses_a_name() {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "Christopher Null", "Jane Doe <jane@doe.name>", "Ann", "Anon", "Na", "Bo (pending)", "TBD: ask Bo", "李 明", "007",
        "Cy Young", "C. Young", "O'Neil: Jr", "# 1", "Lee, Ann", "true", "*", "[Ann](https://example.org)",
    ];
    let (site, mut rng) = (Site::new(), fastrand::Rng::with_seed(1));
    let lists: Vec<Vec<&str>> =
        (0..200).map(|_| (0..rng.usize(1..5)).map(|_| NAMES[rng.usize(..NAMES.len())]).collect()).collect();
    for (index, names) in lists.iter().enumerate() {
        let typed = match rng.usize(..3) {
            0 => json!(names).to_string(),
            1 => names.iter().map(|name| format!("\n- {}", json!(name))).collect(),
            _ => json!([&["pending"], &names[..]].concat()).to_string(),
        };
        site.file(&format!("content/{index:03}.md"), format!("---\nAuthors: {typed}\n# next\nterm: x\n---\n"));
    }
    site.run("sign content --as author --name Cy").status(0);
    for reviewer in ["Zed", "Zed Two", "zed"] {
        Said::of(&mut site.command(&["sign", "content", "--as", "reviewer", "--name", reviewer])).status(0);
    }
    for (entry, names) in site.glossary().content.entries.iter().zip(lists) {
        assert_eq!(entry.meta.authors, [&names[..], &["Cy"]].concat());
        assert_eq!(entry.meta.reviewers, ["Zed", "Zed Two"]);
    }
}

#[test]
fn sign_copes_with_yaml_anchors_or_refuses() {
    let site = Site::new();
    site.file("content/a.md", "---\nbase: &b\n  reviewer: pending\nauthor: pending\n<<: *b\n---\n");
    site.run("sign a --as author --name Ann").status(0);
    site.run("sign a --as reviewer --name Bo").status(0).says("it will be published");
    assert!(
        site.read("content/a.md")
            .starts_with("---\nbase: &b\n  reviewer: pending\nauthor: Ann\n<<: *b\nreviewer: Bo\n")
    );
    for text in ["---\nauthor: &a Cy\nterm: *a\n---\n", "---\n{ author: Cy, term: x }\n---\n"] {
        site.file("content/a.md", text).run("sign a --as author --name Ann").status(1).says("a line of its own");
        assert_eq!(site.read("content/a.md"), text);
    }
}

#[test]
fn with_people_only_they_sign_and_similar_names_are_told_apart() {
    let site = Site::new();
    site.file("glossgen.yaml", "people: [Li Wei, { name: Wei Li }, Ann Lee]");
    write(&site, "alike", "Li Wei", "Wei Li");
    write(&site, "spelled", "Lee, Ann", "Dr. Ann Lee");
    write(&site, "stranger", "Ann Lee", "Bo");
    let said = site.run("build");
    said.status(0).never_says("alike.md").says("spelled.md: its reviewer is one of its authors");
    said.says("stranger.md: it names someone who is not among");
    site.run("sign alike --as reviewer --name Bo").status(1).says("Bo is not among the `people`");
    Said::of(&mut site.command(&["sign", "stranger", "--as", "reviewer", "--name", "Li Wei"]))
        .status(0)
        .says("theirs: Bo");
    site.file("glossgen.yaml", "people: [Ann, ann]").run("build").status(1).says("listed twice");
    site.file("glossgen.yaml", "people: { name: Ann, key: ~/.ssh/id }")
        .run("build")
        .status(1)
        .says("not an SSH public key");
}

/// The fixture's signatures were made by `ssh-keygen`.
fn signed_fixture() -> Site {
    let site = Site::fixture("seal-2");
    site.recorded();
    site
}

#[test]
fn a_signature_is_checked_with_no_outside_program() {
    let site = signed_fixture();
    Said::of(site.command(&["build"]).env("PATH", "")).status(0);
    assert!(site.read("public/signed.html").contains(">signature verified</span>"));
    assert!(!site.read("public/untitled-entry.html").contains("signature verified"));
}

#[test]
fn a_signature_fits_no_other_key_text_or_entry() {
    // Anyone can make a new seal, by signing while the keys are not listed. The old signatures are then put back.
    let reseal = |site: &Site, name: &str| {
        let (settings, signed) = (site.read("glossgen.yaml"), site.read("content/signed.md"));
        let signatures = &signed[signed.find("seal_signature").unwrap()..signed.rfind("---\n").unwrap()];
        site.file("glossgen.yaml", "");
        for reviewer in ["Test Edwards", "Test Curve", "Test Rivest"] {
            Said::of(&mut site.command(&["sign", name, "--as", "reviewer", "--name", reviewer])).status(0);
        }
        site.file("glossgen.yaml", settings).edit(
            &format!("content/{name}.md"),
            "\nseal:",
            &format!("\n{signatures}seal:"),
        );
    };
    let site = signed_fixture();
    reseal(&site, "signed");
    site.run("build --strict").status(0);

    let site = signed_fixture();
    reseal(site.edit("content/signed.md", "Three", "Four"), "signed");
    site.run("build").status(1).says("no valid signature of Test Edwards and Test Curve and Test Rivest");

    let site = signed_fixture();
    write(&site, "copy", "Test Author", "pending");
    reseal(&site, "copy");
    site.run("build").status(1).says("no valid signature").says("content/copy.md").never_says("sign signed");
    assert_eq!(site.run("status copy --json").json()["entries"][0]["seal"], "bad_signature");

    let site = signed_fixture();
    site.edit("glossgen.yaml", "Edwards", "Swap").edit("glossgen.yaml", "Curve", "Edwards").edit(
        "glossgen.yaml",
        "Swap",
        "Curve",
    );
    site.run("build").status(1).says("no valid signature of Test Edwards and Test Curve\n");
    assert!(!site.path("public").exists());

    let site = signed_fixture();
    write(site.edit("glossgen.yaml", "require_seal: true", ""), "typed", "Test Author", "Test Edwards");
    site.run("build").status(0).says("typed.md: a reviewer has not signed it with their key");
}

/// A program in the site's folder, with none of this user's git settings, agent or terminal.
fn isolated(mut command: Command, site: &Site) -> Command {
    command.current_dir(site.root()).env("HOME", site.root()).env("GIT_CONFIG_NOSYSTEM", "1").stdin(Stdio::null());
    command
        .env("SSH_AUTH_SOCK", site.path(".agent"))
        .env("SSH_ASKPASS", site.path(".askpass"))
        .env("SSH_ASKPASS_REQUIRE", "force");
    command.env_remove("XDG_CONFIG_HOME");
    command
}

fn tool(site: &Site, words: &[&str]) {
    Said::of(isolated(Command::new(words[0]), site).args(&words[1..])).status(0);
}

fn run(site: &Site, line: &str) -> Said {
    Said::of(&mut isolated(site.command_line(line), site))
}

/// Makes the key `.NAME`, and gives its line for `people`.
fn person(site: &Site, name: &str, kind: &str, passphrase: &str) -> String {
    tool(site, &["ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-f", &format!(".{name}")]);
    format!("- {{ name: {name}, email: {name}@example.org, key: '{}' }}\n", site.read(&format!(".{name}.pub")).trim())
}

#[test]
#[ignore = "needs ssh-keygen"]
fn reviewers_sign_with_each_kind_of_key_and_with_no_other() {
    let site = Site::new();
    let people = [("Ed", "ed25519"), ("Ec", "ecdsa"), ("Rs", "rsa")].map(|(name, kind)| person(&site, name, kind, ""));
    site.file("glossgen.yaml", format!("people:\n- Ann\n{}", people.concat()));
    write(&site, "a", "Ann", "pending");
    let before = site.tree("content");
    run(&site, "sign a --as reviewer --name Ed").status(2).says("`--key FILE`");
    run(&site, "sign a --as reviewer --name Ed --key .missing").status(2).says("there is no SSH key");
    run(&site, "sign a --as reviewer --name Ed --key .Rs")
        .status(1)
        .says("not the key that glossgen.yaml lists for Ed");
    assert_eq!(site.tree("content"), before);
    for name in ["Ed", "Ec", "Rs", "Ed"] {
        run(&site, &format!("sign a --as reviewer --name {name} --key .{name}")).status(0).says("it will be published");
    }
    assert_eq!(run(&site, "status a --json").json()["entries"][0]["verified"], json!(["Ed", "Ec", "Rs"]));
    run(&site, "build --strict").status(0);
    site.edit("content/a.md", "Text.", "More.");
    run(&site, "sign a --as author --name Ann").status(0);
    assert!(!site.read("content/a.md").contains("seal"));
}

#[cfg(unix)]
#[test]
#[ignore = "needs git, ssh-keygen and ssh-agent"]
fn the_key_is_the_one_that_git_signs_with() {
    use std::os::unix::fs::PermissionsExt;
    let site = Site::new();
    site.file("glossgen.yaml", format!("people:\n- Ann\n{}", person(&site, "Bo", "ed25519", "a passphrase")));
    let answer = |passphrase: &str| {
        site.file(".askpass", format!("#!/bin/sh\necho asked >> \"$HOME/.asked\"\necho '{passphrase}'\n"))
            .file(".asked", "");
        std::fs::set_permissions(site.path(".askpass"), std::fs::Permissions::from_mode(0o755)).unwrap();
    };
    let sign_with = |setting: &str| {
        ["a", "b"].into_iter().for_each(|name| write(&site, name, "Ann", "pending"));
        site.file(".gitconfig", format!("[user]\nname = Robert\nemail = bo@example.org\nsigningkey = {setting}\n"));
        run(&site, "sign a b --as reviewer")
    };
    answer("wrong");
    sign_with("~/.Bo").status(1).says("nothing was signed");
    answer("a passphrase");
    sign_with("~/.Bo").status(0).says("Bo signed content/b.md");
    assert_eq!(site.read(".asked"), "asked\n");

    struct Agent(std::process::Child);
    impl Drop for Agent {
        fn drop(&mut self) {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
    let _agent =
        Agent(Command::new("ssh-agent").arg("-Da").arg(site.path(".agent")).stdout(Stdio::null()).spawn().unwrap());
    assert!(crate::support::eventually(|| site.path(".agent").exists()));
    tool(&site, &["ssh-add", ".Bo"]);
    std::fs::remove_file(site.path(".Bo")).unwrap();
    let public = site.read(".Bo.pub");
    for setting in ["~/.Bo.pub", &format!("key::{public}"), &public] {
        sign_with(setting).status(0);
        run(&site, "build --strict").status(0);
    }
}

pub fn commit(site: &Site) {
    tool(site, &["git", "init", "-q"]);
    tool(site, &["git", "add", "-A"]);
    tool(site, &["git", "-c", "user.name=Test Author", "-c", "user.email=test@example.org", "commit", "-qm", "Change"]);
}

const LONG: &str = "First line.\n\n![A figure](/figure.png)\n\n```measured\nkernel: axpy\n```\n\nLast line.";

#[test]
#[ignore = "needs git"]
fn diff_finds_each_entrys_own_seal_in_a_shared_history() {
    let site = Site::new();
    site.entry("a", "Apples.\n\nAre red.").entry("b", "Pears.\n\nAre green.");
    run(&site, "sign a --as reviewer --name Reader").status(0);
    commit(&site);
    site.edit("content/b.md", "Pears", "Plums");
    run(&site, "sign b --as reviewer --name Reader").status(0);
    commit(site.edit("content/a.md", "Apples", "Cherries"));
    tool(&site, &["git", "mv", "content/a.md", "content/c.md"]);
    commit(site.edit("content/b.md", "green", "blue"));
    // A new entry takes the path of the one that has moved.
    commit(site.entry("a", "Lemons."));
    let said = run(&site, "diff");
    said.says("-Apples.\n+Cherries.\n").says("-Are green.\n+Are blue.\n");
    said.never_says("Pears").never_says("Lemons").never_says("note:");
}

#[test]
#[ignore = "needs git"]
fn diff_shows_the_lines_since_the_seal_across_commits_and_moves() {
    let site = Site::new();
    site.axpy().file("content/figure.png", b"\0a").entry("a", LONG).entry("same", "Text.").recorded();
    run(&site, "sign content --as reviewer --name Reader").status(0);
    commit(&site);
    run(&site, "diff").status(0).says("no seal is broken");
    run(&site, "diff same").status(0).says("content/same.md is as it was reviewed");
    commit(site.edit("content/a.md", "First", "Opening").edit("kernels/axpy.cu", "2 * x[i]", "x[i] * 2"));
    site.file("content/figure.png", b"\0b").file("content/größe/a.md", site.read("content/a.md")).recorded();
    std::fs::remove_file(site.path("content/a.md")).unwrap();
    let shows_all = |said: &Said| {
        said.status(0).says("content/größe/a.md has changed since it was reviewed: text, files, kernels\n");
        said.says("-First line.\n+Opening line.\n").says("+    if (i < count) out[i] = x[i] * 2 + y[i];");
        said.says("content/figure.png differs").never_says("note:").never_says("same.md").never_says("axpy.yaml");
    };
    shows_all(&run(&site, "diff"));
    commit(&site);
    site.edit("content/größe/a.md", "Last", "\u{1b}[2JFinal");
    let said = run(&site, "sign --changed --as reviewer --name Reader");
    shows_all(said.says("+\u{fffd}[2JFinal line."));
    assert!(said.stdout.ends_with("it will be published\n"));
}

#[test]
#[ignore = "needs git"]
fn diff_never_takes_an_edit_that_was_committed_with_the_seal_for_reviewed() {
    for text_was_committed in [true, false] {
        // The site is a folder of its repository.
        let site = Site::new();
        site.file("site/content/a.md", "---\nauthor: Ann\n---\nOne.\n\nTwo.\n");
        if text_was_committed {
            commit(&site);
        }
        run(&site, "sign a --root site --as reviewer --name Reader").status(0);
        commit(site.edit("site/content/a.md", "One", "Sneaked"));
        site.edit("site/content/a.md", "Two", "Open");
        let said = run(&site, "diff --root site");
        said.says("+Open.").says(if text_was_committed {
            "+Sneaked."
        } else {
            "between the review and that commit are missing"
        });
    }
}

#[test]
#[ignore = "needs git"]
fn diff_shows_the_lines_since_a_version_1_seal() {
    let site = Site::fixture("format-1");
    commit(&site);
    site.append("content/sealed.md", "\nAdded.\n");
    run(&site, "diff").status(0).says("cannot tell which parts").says("+Added.");
}
