//! Gets answers: from flags and files, or from the person at the terminal.

mod terminal;
mod wording;

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    fs::File,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use slipway_app::App;
use slipway_model::{
    Error, ErrorCode, Question, Result, Secret,
    input::{Tolerate, read_text},
};

use self::{
    terminal::{confirm, confirm_host_keys, read_hidden, read_line},
    wording::{prompt, without_terminal},
};
use crate::{arguments::Options, output::note, text};

pub const TRIES: u32 = 3;
const MAX_SECRET_BYTES: usize = 4096;

pub struct Asker {
    app: App,
    options: Options,
    terminal: bool,
    /// Each is read once, because it may be a pipe.
    files: RefCell<HashMap<PathBuf, Secret>>,
}

/// How often each question has been answered for one call.
type Tries = HashMap<Question, u32>;

impl Asker {
    pub fn new(app: App, options: Options) -> Result<Self> {
        if options.accept_new_host_keys {
            app.accept_new_host_keys();
        }
        let terminal = io::stdin().is_terminal() && io::stderr().is_terminal();
        if let Some(path) = &options.backup_passphrase_file {
            app.use_backup_passphrase(&format!("the one in {}", path.display()), read_secret(path)?);
        }
        Ok(Self { app, options, terminal, files: RefCell::default() })
    }

    /// Makes the call, and makes it again after answering what it asks.
    pub async fn call<T>(&self, mut call: impl AsyncFnMut() -> Result<T>) -> Result<T> {
        let mut tries = Tries::new();
        loop {
            match call().await {
                Ok(value) => return Ok(value),
                Err(error) if self.answer_all(&error, &mut tries).await? => {}
                Err(mut error) => {
                    self.name_flags(&mut error);
                    return Err(error);
                }
            }
        }
    }

    /// As [`Asker::call`], for a report that carries problems of its own. What stays unanswered stays in the report.
    pub async fn report<T>(
        &self,
        mut call: impl AsyncFnMut() -> Result<T>,
        problems: impl Fn(&mut T) -> Vec<&mut Error>,
    ) -> Result<T> {
        let mut tries = Tries::new();
        loop {
            let mut report = self.call(&mut call).await?;
            let Err(all) = Error::all(problems(&mut report).into_iter().map(|problem| Error::clone(problem))) else {
                return Ok(report);
            };
            if !self.answer_all(&all, &mut tries).await? {
                problems(&mut report).into_iter().for_each(|problem| self.name_flags(problem));
                return Ok(report);
            }
        }
    }

    /// Passes with `--yes`, or a yes at the terminal. `what` is the question without its mark, such as "Delete demo".
    pub fn approve(&self, what: &str) -> Result<()> {
        if self.options.yes {
            return Ok(());
        }
        if !self.terminal {
            let cause = format!("There is no terminal to ask \"{what}?\" on. Nothing was changed.");
            return Err(Error::new(ErrorCode::NeedsAnswer, cause).remedy("Pass --yes to approve."));
        }
        confirm(what)
    }

    /// From its file if one was given, else from the terminal. `is_new` has it typed twice.
    pub fn secret(&self, question: &Question, prompt: &str, is_new: bool) -> Result<Secret> {
        if let Some(path) = self.file_for(question) {
            if let Some(secret) = self.files.borrow().get(path) {
                return Ok(secret.clone());
            }
            let secret = read_secret(path)?;
            self.files.borrow_mut().insert(path.to_owned(), secret.clone());
            return Ok(secret);
        }
        if !self.terminal {
            let cause = format!("There is no terminal to ask \"{prompt}\" on.");
            return Err(Error::new(ErrorCode::NeedsAnswer, cause).remedy(without_terminal(question)));
        }
        if let Question::PluginPath { .. } = question {
            return read_line(&format!("{prompt}: ")).map(Secret::new);
        }
        read_hidden(prompt, is_new)
    }

    pub fn has_terminal(&self) -> bool {
        self.terminal
    }

    /// One line from the terminal, which may be empty.
    pub fn typed(&self, prompt: &str, is_hidden: bool) -> Result<Secret> {
        if !is_hidden {
            return read_line(&format!("{prompt}: ")).map(|line| Secret::new(line.trim()));
        }
        read_hidden(prompt, false)
    }

    /// Whether another answer could differ from the last.
    pub fn can_ask_again(&self, question: &Question) -> bool {
        self.terminal && self.file_for(question).is_none()
    }

    /// Whether the error had questions and all were answered, so that its call is worth making again.
    async fn answer_all(&self, error: &Error, tries: &mut Tries) -> Result<bool> {
        let mut seen = HashSet::new();
        let asked = error.parts().iter().filter_map(|part| Some((part.question.as_deref()?, part)));
        let asked: Vec<(&Question, &Error)> = asked.filter(|(question, _)| seen.insert(*question)).collect();
        if asked.is_empty() || !asked.iter().all(|(question, _)| self.can_answer(question, tries)) {
            return Ok(false);
        }
        let keys = asked.iter().filter_map(|(question, _)| match question {
            Question::HostKey(key) => Some(key),
            _ => None,
        });
        confirm_host_keys(&keys.collect::<Vec<_>>())?;
        for (question, reason) in asked {
            self.answer(question, reason.clone(), tries).await?;
        }
        Ok(true)
    }

    async fn answer(&self, question: &Question, mut reason: Error, tries: &mut Tries) -> Result<()> {
        loop {
            *tries.entry(question.clone()).or_default() += 1;
            let secret = match prompt(question) {
                None => None,
                Some(prompt) => {
                    // The prompt alone would not say why it has come, or come again.
                    if (reason.code != ErrorCode::NeedsAnswer || matches!(question, Question::PluginPath { .. }))
                        && self.can_ask_again(question)
                    {
                        note(&text::headline(&reason));
                    }
                    Some(self.secret(
                        question,
                        &prompt,
                        matches!(
                            question,
                            Question::Vault { create: true } | Question::BackupPassphrase { create: true, .. }
                        ),
                    )?)
                }
            };
            match self.app.answer(question.clone(), secret).await {
                Err(wrong) if wrong.question.is_some() && self.can_answer(question, tries) => reason = wrong,
                Err(mut wrong) => {
                    self.name_flags(&mut wrong);
                    return Err(wrong);
                }
                Ok(()) => return Ok(()),
            }
        }
    }

    fn can_answer(&self, question: &Question, tries: &Tries) -> bool {
        let tried = tries.get(question).copied().unwrap_or(0);
        if self.file_for(question).is_some() { tried == 0 } else { self.terminal && tried < TRIES }
    }

    fn file_for(&self, question: &Question) -> Option<&Path> {
        match question {
            Question::Passphrase { .. } => self.options.key_passphrase_file.as_deref(),
            Question::Password { .. } => self.options.password_file.as_deref(),
            Question::SudoPassword { .. } => self.options.sudo_password_file.as_deref(),
            Question::HostKey(_)
            | Question::Vault { .. }
            | Question::BackupPassphrase { .. }
            | Question::PluginPath { .. } => None,
        }
    }

    /// The app's remedies suit someone who can be asked. A script needs the flag.
    fn name_flags(&self, error: &mut Error) {
        error.problems.iter_mut().for_each(|problem| self.name_flags(problem));
        let Some(question) = error.question.as_deref() else { return };
        match self.file_for(question) {
            Some(path) if error.code == ErrorCode::Unauthorised => {
                error.remedy = Some(format!("Correct what is in {}.", path.display()));
            }
            None if !self.terminal => error.remedy = Some(without_terminal(question)),
            _ => {}
        }
    }
}

/// The file's one line. Blanks may be part of a password, so only what editors add is dropped.
fn read_secret(path: &Path) -> Result<Secret> {
    let bad = |cause: String| {
        Error::bad_input(cause).about(path.display()).remedy("Give a text file with the secret on one line.")
    };
    let content = File::open(path)
        .and_then(|file| read_text(file, MAX_SECRET_BYTES, Tolerate::Nowhere))
        .map_err(|error| bad(format!("The file cannot be read: {error}.")))?;
    match content.expose().trim_end_matches(['\r', '\n']) {
        "" => Err(bad("The file is empty.".into())),
        line if line.contains('\n') => Err(bad("The file has more than one line.".into())),
        line => Ok(Secret::new(line)),
    }
}
