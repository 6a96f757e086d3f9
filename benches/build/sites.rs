//! Writing the sites that are timed. Their records are made up, and exist only in the benchmark's folder.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use glossgen::evidence::records;
use glossgen::glossary::{Glossary, Include};
use glossgen::model::{Metric, Rerun, RerunResult};
use glossgen::source::project::Project;

use crate::others::Other;
use crate::prose::{Prose, capitalised};
use crate::support::{self, AXPY_CU, AXPY_YAML};
use crate::timing;

const SETTINGS: &str = "title: Benchmark\nbase_url: https://example.org/glossary/\ngpu: Test\nrequire_seal: true\n";
const OPCODES: &str = "BRA EXIT FADD FFMA IADD3 IMAD ISETP LDC LDG LEA MOV NOP S2R S2UR STG ULDC";
const ENTRIES_A_FOLDER: usize = 100;
/// So many entries share a pair of runs.
const ENTRIES_A_SIZE: usize = 20;

pub fn write(root: &Path, path: &str, bytes: impl AsRef<[u8]>) {
    let file = root.join(path);
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(file, bytes).unwrap();
}

/// Front matter that every generator reads.
pub fn front_matter(prose: &mut Prose, term: &str) -> String {
    let (summary, source, day) = (capitalised(&prose.words(18)), prose.words(4), prose.rng.u32(1..29));
    format!(
        "---\ntitle: What is {term}?\nterm: {term}\nsummary: {summary}.\nsources:\n  - title: {source}\n    \
         url: https://example.org/{day}\n    checked: 2026-03-{day:02}\nauthor: Test Author\nwritten: 2026-02-{day:02}\n---\n"
    )
}

pub fn code(prose: &mut Prose, language: &str, sample: &str) -> String {
    format!("```{language}\n{}```\n\n", sample.replace("NAME", prose.word()))
}

/// A block with two runs, a table, a chart and a claim, and three values in the prose.
pub fn measured(size: usize) -> String {
    format!(
        "## Measured\n\n```measured\nkernel: axpy\nparams: {{ n: {} }}\nruns:\n  fp32: {{ type: float }}\n  \
         fp64: {{ type: double }}\nshow: [time, bandwidth, registers, max_error]\nclaims:\n  - fp32.time < fp64.time\n```\n\n\
         On the `{{= gpu}}` it took `{{= fp64.time}}`, `{{= fp64.time / fp32.time}}` times as long.\n\n",
        (1024 + size) * 1024
    )
}

const SAME_TABLE: &str = "## Measured

| Run | Time | Bandwidth | Registers | Max error |
|---|--:|--:|--:|--:|
| fp32 | 12.6 µs | 1.00 TB/s | 16 | 1.2e-7 |
| fp64 | 25.2 µs | 1.00 TB/s | 16 | 1.2e-7 |

On the Test GPU it took 25.2 µs, 2.00 times as long.

";

/// One glossary as a glossgen site and as a site for each of the others. An entry has 450 words and ten links; a
/// third have CUDA code, and half a Measured block or the same table.
pub fn glossary(entries: usize, glossgen: &Path, others: &[(Other, PathBuf)]) {
    let mut prose = Prose::new();
    let terms: Vec<String> = (0..entries).map(|_| prose.term()).collect();
    let id = |entry: usize| format!("part-{}/{}-{entry}", entry / ENTRIES_A_FOLDER, terms[entry].replace(' ', "-"));
    for (entry, term) in terms.iter().enumerate() {
        let mut text = front_matter(&mut prose, term);
        for paragraph in 0..6 {
            if paragraph % 2 == 0 && paragraph > 0 {
                text += &format!("## {}\n\n", capitalised(&prose.words(3)));
            }
            // Some terms are linked to far more often than others.
            let targets = [(); 2].map(|()| (prose.rng.f64().powi(2) * entries as f64) as usize);
            let links = targets.map(|target| format!("[{}](../{}.md)", terms[target], id(target)));
            text += &prose.paragraph(links.into_iter().filter(|_| paragraph < 5));
            if paragraph == 2 && entry % 3 == 0 {
                text += &code(&mut prose, "cuda", include_str!("samples/sum.cu"));
            }
        }
        let path = format!("content/{}.md", id(entry));
        let (block, table) = if entry % 2 == 0 { (&*measured(entry / ENTRIES_A_SIZE), SAME_TABLE) } else { ("", "") };
        write(glossgen, &path, text.clone() + block);
        for (other, root) in others {
            other.write_entry(root, &path, &(text.clone() + table));
        }
    }
    for (other, root) in others {
        other.write_settings(root);
    }
    finish(glossgen);
}

/// Gives the entries their settings, kernel, records and seals.
pub fn finish(root: &Path) {
    write(root, "glossgen.yaml", SETTINGS);
    write(root, "kernels/axpy.cu", AXPY_CU);
    write(root, "kernels/axpy.yaml", AXPY_YAML);
    let (gpu, mut rng) = (support::gpu("Test GPU"), fastrand::Rng::with_seed(7));
    for run in &Glossary::load(Project::open(Some(root)).unwrap(), Include::Everything).plan.runs {
        let mut record = support::record(run, &gpu);
        let scatter = 1.0 + rng.f64() / 10.0;
        let time = record.readings.get(&Metric::Time).unwrap() * scatter;
        record.readings.set_with_noise(Metric::Time, time, 0.005 * scatter);
        for metric in [Metric::Flops, Metric::Bandwidth, Metric::OfPeak, Metric::MaxError] {
            support::scale(&mut record, metric, 1.0 / scatter);
        }
        record.readings.sass = Some(OPCODES.split(' ').map(str::to_owned).zip(1..).collect());
        record.samples.count = 200;
        record.samples.quantiles = (0..21).map(|rank| time * (0.99 + f64::from(rank) / 1e3)).collect();
        write(root, &records::path(&gpu.id(), run), records::encode(&record));
    }
    timing::once(&timing::glossgen(root, "sign content --as reviewer --name Tester"));
}

/// Adds what `verify --record` would have written on so many days, on ten machines in turn.
pub fn record_reruns(root: &Path, days: u32) {
    let glossary = Glossary::load(Project::open(Some(root)).unwrap(), Include::Everything);
    let mut rng = fastrand::Rng::with_seed(7);
    for day in 1..=days {
        let mut reruns = Vec::new();
        for (run, slot) in glossary.plan.runs.iter().zip(&glossary.records.models[0].slots) {
            let mut record = slot.fresh().unwrap().clone();
            support::scale(&mut record, Metric::Time, 0.99 + rng.f64() / 50.0);
            record.readings.sass = None;
            reruns.push(Rerun {
                run: run.id.clone(),
                record: record.history.checksum,
                date: record.date + chrono::Days::new(day.into()),
                result: RerunResult::Reproduced,
                problem: None,
                machine: Some(format!("{:016x}", day % 10)),
                toolchain: Some(record.toolchain),
                readings: record.readings,
                file: 0,
            });
        }
        glossary.records.save_reruns(&reruns).unwrap();
    }
}

/// Gives the reviewer a new SSH key, and signs every entry with it.
pub fn sign_with_key(root: &Path) {
    run(Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f", "key"]).current_dir(root));
    run(&mut git(root, "init --quiet"));
    run(&mut git(root, "config user.signingkey key"));
    let key = std::fs::read_to_string(root.join("key.pub")).unwrap();
    write(root, "glossgen.yaml", format!("{SETTINGS}people:\n- name: Test Author\n- name: Tester\n  key: {key}"));
    timing::once(&timing::glossgen(root, "sign content --as reviewer --name Tester"));
}

/// Commits the site, and then so many edits, each of which adds a line to the next of its entries.
pub fn commit_edits(root: &Path, entries: usize, commits: usize) {
    for line in ["init --quiet --initial-branch main", "add .", "commit --quiet --message Seal"] {
        run(&mut git(root, line));
    }
    let mut script = "reset refs/heads/main\nfrom refs/heads/main^0\n".to_owned();
    for commit in 0..commits {
        let path = format!("content/entry-{}.md", commit % entries);
        let text = std::fs::read_to_string(root.join(&path)).unwrap() + &format!("This is edit {commit}.\n");
        script += "commit refs/heads/main\ncommitter Tester <tester@example.org> now\ndata 4\nEdit\n";
        script += &format!("M 644 inline {path}\ndata {}\n{text}", text.len());
        write(root, &path, text);
    }
    write(root, ".git/edits", script);
    let script = std::fs::File::open(root.join(".git/edits")).unwrap();
    run(git(root, "fast-import --quiet --date-format=now").stdin(script));
    run(&mut git(root, "reset --quiet"));
}

fn git(root: &Path, line: &str) -> Command {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Tester", "-c", "user.email=tester@example.org", "-c", "commit.gpgsign=false"]);
    git.args(line.split(' ')).current_dir(root);
    git
}

fn run(command: &mut Command) {
    assert!(command.stdout(Stdio::null()).status().is_ok_and(|status| status.success()), "{command:?} failed");
}
