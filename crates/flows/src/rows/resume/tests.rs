use tempfile::TempDir;

use super::*;
use crate::{Plan, Values, plan::tests::load, rows::journal::Journal};

/// A flow with a journal, whose rows are single letters.
struct Job {
    folder: TempDir,
    plan: Plan,
}

impl Job {
    fn new() -> Self {
        let (folder, plan) = load(&[("a", "parameters.x=''|op='type';text='${x}'")]);
        Self {
            folder,
            plan: plan.unwrap(),
        }
    }

    /// Starts a run on these rows, and ends its first rows as `ends` says. Returns the letters that it
    /// was to enter.
    fn run(&self, letters: &str, asked: RowOptions, ends: &[RowStatus]) -> Result<String> {
        let file = self.folder.path().join("rows.csv");
        let lines = String::from_iter(letters.chars().map(|it| format!("{it}\n")));
        std::fs::write(&file, format!("x\n{lines}")).unwrap();
        let rows = Rows::read(&self.plan, &Values::new(), &file, None)?;
        let (journal, history) = Journal::open_in(self.folder.path(), asked.shard)?;
        let outlook = decide(&rows, history, &asked)?;
        journal.begin(&file, outlook.clears, &outlook.changes)?;
        let to_do = Vec::from_iter(outlook.states.iter().filter(|it| it.1.status.is_to_do()));
        for ((index, state), end) in to_do.iter().zip(ends) {
            journal.write(rows.key(*index), &RowReport::new(state.row, *end))?;
        }
        if ends.len() == to_do.len() && ends.iter().all(|it| it.is_settled()) {
            journal.finish()?;
        }
        Ok(to_do
            .iter()
            .map(|it| rows.public_values(it.0)["x"].clone())
            .collect())
    }
}

/// Options written as `resume retry=3 1/2`.
fn asked(words: &str) -> RowOptions {
    let mut asked = RowOptions::default();
    for word in words.split_whitespace() {
        let Decisions { retry, done, skip } = &mut asked.decisions;
        match word
            .split_once('=')
            .map_or((word, 0), |(name, row)| (name, row.parse().unwrap()))
        {
            ("resume", _) => asked.start = Start::Resume,
            ("restart", _) => asked.start = Start::Restart,
            ("retry", row) => retry.push(row),
            ("done", row) => done.push(row),
            ("skip", row) => skip.push(row),
            (shard, _) => asked.shard = shard.parse().unwrap(),
        }
    }
    asked
}

use RowStatus::{Done, Stopped, Unknown};

/// The second run after one that has ended the rows of "abcd" in this way.
fn after(ends: &[RowStatus], letters: &str, words: &str) -> String {
    let job = Job::new();
    job.run("abcd", asked(""), ends).unwrap();
    job.run(letters, asked(words), &[])
        .unwrap_or_else(|error| error.message)
}

#[test]
fn a_second_run_needs_resume_or_restart() {
    assert!(after(&[Done, Stopped], "abcd", "").contains("1 of these 4 rows"));
    assert!(after(&[Done; 4], "abcd", "").contains("--restart"));
    assert_eq!(after(&[Done, Stopped], "abcd", "resume"), "bcd");
    assert_eq!(after(&[Done, Unknown], "abcd", "restart"), "abcd");
}

#[test]
fn an_unknown_row_waits_for_a_decision() {
    let ends = [Done, Unknown];
    assert_eq!(after(&ends, "abcd", "resume"), "cd");
    assert_eq!(after(&ends, "abcd", "resume retry=3"), "bcd");
    assert_eq!(after(&ends, "abcd", "resume done=3 skip=5"), "c");
    assert_eq!(after(&ends, "abcd", "resume retry=2"), "cd");
    assert!(after(&ends, "abcd", "resume retry=1").contains("no row 1"));
    assert!(after(&ends, "abcd", "resume retry=3 done=3").contains("two decisions"));
}

#[test]
fn the_file_may_be_sorted_added_to_and_corrected() {
    assert_eq!(after(&[Done, Done, Stopped], "edXba", "resume"), "edX");
    assert_eq!(after(&[Done], "aabcd", "resume"), "abcd");
    assert!(after(&[Done, Done], "aXcd", "resume").contains("entered row 3"));
    assert_eq!(after(&[Done, Done], "aXcd", "resume done=3"), "cd");
    assert_eq!(after(&[Done, Unknown], "aXcd", "resume retry=3"), "Xcd");
    assert!(after(&[Done, Done], "cd", "").contains("rows 2, 3"));
    assert_eq!(after(&[Done; 4], "efg", ""), "efg");
    assert!(after(&[Done; 4], "efg", "resume").contains("no longer has"));
    assert_eq!(after(&[Done; 4], "ABCDe", "resume"), "e");
    let moved = after(&[Done, Unknown], "aebcd", "resume done=3");
    assert!(moved.contains("row 3 is now row 4"), "{moved}");
    assert_eq!(after(&[Done, Unknown], "aebcd", "resume done=4"), "ecd");
}

#[test]
fn shards_share_one_journal() {
    let job = Job::new();
    assert_eq!(job.run("abcde", asked("1/2"), &[Done; 3]).unwrap(), "ace");
    assert_eq!(job.run("abcde", asked("2/2"), &[Done]).unwrap(), "bd");
    assert!(job.run("abcde", asked(""), &[]).is_err());
    assert_eq!(job.run("abcde", asked("restart 2/2"), &[]).unwrap(), "bd");
    assert_eq!(job.run("abcde", asked("resume"), &[]).unwrap(), "bd");
}

#[test]
fn no_row_is_entered_twice_however_runs_end_and_the_file_is_sorted() {
    for seed in 0..8 {
        let (mut random, job) = (fastrand::Rng::with_seed(seed), Job::new());
        let (mut letters, mut entered) = (Vec::from_iter("aabcdeefg".chars()), Vec::new());
        while entered.len() < letters.len() {
            random.shuffle(&mut letters);
            let mut ends = vec![Done; random.usize(0..3)];
            ends.push(*random.choice(&[Done, Stopped, Unknown]).unwrap());
            let words = random
                .choice(["resume", "resume 1/2", "resume 2/3"])
                .unwrap();
            let to_do = job
                .run(&String::from_iter(&letters), asked(words), &ends)
                .unwrap();
            entered.extend(
                to_do
                    .chars()
                    .zip(ends)
                    .filter(|it| it.1 != Stopped)
                    .map(|it| it.0),
            );
        }
        entered.sort_unstable();
        assert_eq!(String::from_iter(entered), "aabcdeefg", "seed {seed}");
    }
}
