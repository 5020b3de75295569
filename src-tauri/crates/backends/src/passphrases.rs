//! The passphrases of backups. They stay in this process's memory, and are stored nowhere.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use slipway_model::{Error, ErrorCode, Question, Result, Secret};

#[derive(Default)]
pub struct Passphrases(Mutex<Known>);

#[derive(Clone, Default)]
struct Known {
    answers: HashMap<Question, Secret>,
    /// Used without asking, with where it came from.
    standing: Option<(String, Secret)>,
}

fn question(of: &str, create: bool) -> Question {
    Question::BackupPassphrase { of: of.into(), create }
}

impl Passphrases {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn stand_by(&self, source: &str, passphrase: Secret) {
        self.known().standing = Some((source.into(), passphrase));
    }

    pub fn answer(&self, question: Question, passphrase: Option<Secret>) -> Result<()> {
        let Some(passphrase) = passphrase.filter(|passphrase| !passphrase.expose().is_empty()) else {
            return Err(Error::bad_input("A backup's passphrase cannot be empty.").asking(question));
        };
        self.known().answers.insert(question, passphrase);
        Ok(())
    }

    /// So that the next backup asks for its own.
    pub fn forget_chosen(&self) {
        self.known().answers.retain(|question, _| !matches!(question, Question::BackupPassphrase { create: true, .. }));
    }

    /// For an operation that plans as it runs, by when what was chosen has been forgotten here.
    pub(crate) fn copy(&self) -> Self {
        Self(Mutex::new(self.known().clone()))
    }

    /// With where it came from, for the plan.
    pub(crate) fn choose(&self, of: &str) -> Result<(String, Secret)> {
        let (known, question) = (self.known(), question(of, true));
        let typed = known.answers.get(&question).map(|typed| ("the one that you typed".into(), typed.clone()));
        typed.or(known.standing.clone()).ok_or_else(|| {
            Error::new(ErrorCode::NeedsAnswer, "Backups are encrypted, and need a passphrase.")
                .about(of)
                .asking(question)
        })
    }

    /// `open` gives `None` for a wrong passphrase.
    pub(crate) fn open<T>(&self, of: &str, open: impl Fn(&Secret) -> Result<Option<T>>) -> Result<T> {
        let question = question(of, false);
        let typed = self.known().answers.get(&question).cloned();
        let standing = self.known().standing.clone();
        let (code, cause) = match typed
            .map(|typed| ("The passphrase".into(), typed))
            .or(standing.map(|(source, passphrase)| (format!("The passphrase ({source})"), passphrase)))
        {
            None => (ErrorCode::NeedsAnswer, "The backup needs its passphrase.".into()),
            Some((which, passphrase)) => match open(&passphrase)? {
                Some(opened) => return Ok(opened),
                None => (ErrorCode::Unauthorised, format!("{which} does not open this backup.")),
            },
        };
        self.known().answers.remove(&question);
        Err(Error::new(code, cause).about(of).remedy("Give the one that it was made with.").asking(question))
    }
}
