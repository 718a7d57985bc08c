//! Runs the flows that a command names: one, several, or a folder of them.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    str::FromStr,
};

use deskhand_desktop::{Client, Code, Error, Result};

use crate::{Plan, Remainder, Report, RunOptions, file_for, files_in, run};

/// One of several equal shares of a suite or of rows, written `2/4`. The default is the whole.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub(crate) number: usize,
    pub(crate) of: usize,
}

impl Default for Shard {
    fn default() -> Self {
        Self { number: 1, of: 1 }
    }
}

impl Shard {
    pub(crate) fn is_whole(self) -> bool {
        self.of == 1
    }

    /// This share of the items.
    pub(crate) fn of_items<T>(self, items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        items.into_iter().skip(self.number - 1).step_by(self.of)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(i, n)| i.trim().parse().ok().zip(n.trim().parse().ok()));
        let shard = numbers.map(|(number, of)| Self { number, of });
        shard
            .filter(|shard| (1..=shard.of).contains(&shard.number))
            .ok_or("a shard is I/N, with I from 1 to N")
    }
}

/// The flows that are still to run.
pub struct Suite {
    flows: VecDeque<(PathBuf, Result<Plan>)>,
    options: RunOptions,
    is_single: bool,
    /// The user's stop, which ends the later flows too.
    stopped: Option<Error>,
}

impl Suite {
    /// Loads flows by their names, files or folders. One that is broken fails when its turn comes.
    pub fn load(names: &[String], options: RunOptions, shard: Shard) -> Result<Self> {
        let (files, is_single) = files_named(names)?;
        if !is_single && !options.accept.is_empty() {
            return Err(Error::invalid(
                "--accept names a step of one flow; run that flow alone",
            ));
        }
        let flows = Vec::from_iter(
            files
                .into_iter()
                .map(|file| (file.clone(), Plan::load(&file))),
        );
        let is_declared = |name: &String| {
            let mut loaded = flows.iter().flat_map(|(_, plan)| plan);
            loaded.any(|plan| plan.main().flow.parameters.contains_key(name))
        };
        if let Some(unknown) = options
            .values
            .keys()
            .find(|name| !is_single && !is_declared(name))
        {
            return Err(Error::invalid(format!(
                "none of these flows has a parameter {unknown:?}"
            )));
        }
        Ok(Self {
            flows: shard.of_items(flows).collect(),
            options,
            is_single,
            stopped: None,
        })
    }

    /// Whether one flow was named on its own.
    pub fn is_single(&self) -> bool {
        self.is_single
    }

    /// Runs the next flow, with the values of those parameters that it has.
    pub async fn run_next(&mut self, desktop: &Client) -> Option<SuiteRun> {
        let (file, plan) = self.flows.pop_front()?;
        let ran = async {
            let mut plan = self.stopped.clone().map_or(plan, Err)?;
            let mut options = self.options.clone();
            let parameters = &plan.main().flow.parameters;
            (options.values).retain(|name, _| self.is_single || parameters.contains_key(name));
            let report = run(desktop, &mut plan, &options).await?;
            Ok((report, Some((plan, options))))
        };
        let (report, started) =
            (ran.await).unwrap_or_else(|error| (Report::not_run(file, error), None));
        self.stopped = report
            .error
            .clone()
            .filter(|error| error.code == Code::Stopped);
        Some(SuiteRun { report, started })
    }
}

/// The run of one of a suite's flows.
pub struct SuiteRun {
    pub report: Report,
    /// The flow and the options that it was given, unless it could not start.
    started: Option<(Plan, RunOptions)>,
}

impl SuiteRun {
    pub fn has_started(&self) -> bool {
        self.started.is_some()
    }

    /// What is left of a flow that has stopped, if an agent may take it over.
    pub fn remainder(&self) -> Option<Remainder> {
        let (plan, options) = self.started.as_ref()?;
        Remainder::of(plan, options, &self.report)
    }
}

/// Returns the files of these flows and folders, and whether one flow was named on its own.
pub fn files_named(names: &[String]) -> Result<(Vec<PathBuf>, bool)> {
    let (mut files, mut is_single) = (Vec::new(), names.len() == 1);
    for name in names {
        let (file, path) = (file_for(name), Path::new(name));
        if path.is_dir() && !file.as_ref().is_ok_and(|file| file.is_file()) {
            let inside = files_in(path)?;
            if inside.is_empty() {
                return Err(Error::new(
                    Code::NotFound,
                    format!("{name} holds no file that ends in .flow.toml"),
                ));
            }
            files.extend(inside);
            is_single = false;
        } else {
            files.push(file?);
        }
    }
    Ok((files, is_single))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_shards_of_a_folder_hold_each_flow_once() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a", "b", "c"] {
            fs::write(folder.path().join(format!("{name}.flow.toml")), "broken").unwrap();
        }
        let folder_name = [folder.path().display().to_string()];
        let names = |shard: &str| {
            let suite =
                Suite::load(&folder_name, RunOptions::default(), shard.parse().unwrap()).unwrap();
            assert!(!suite.is_single());
            Vec::from_iter(suite.flows.iter().map(|(file, _)| crate::name_of(file)))
        };
        assert_eq!(names("1/2"), ["a", "c"]);
        assert_eq!(names("2 / 2"), ["b"]);
        for text in ["0/2", "3/2", "1/0", "1", "a/b"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
