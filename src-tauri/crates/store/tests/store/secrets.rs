//! Secrets, with a keyring that is capped as Windows's is and can fail as Linux's do.

use std::{
    collections::BTreeMap,
    sync::{Arc, Barrier, Mutex},
    thread,
};

use slipway_model::{ErrorCode, Question, Secret, SecretsState};
use slipway_store::{Keyring, Secrets, Store};
use zeroize::Zeroizing;

use crate::{files, new_store};

#[derive(Default)]
struct CappedKeyring {
    entries: Mutex<BTreeMap<String, Vec<u8>>>,
    fault: Mutex<Fault>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Fault {
    #[default]
    None,
    NoService,
    /// Reads find nothing, and writes fail.
    NoCollection,
    /// Writes seem to succeed.
    Forgets,
}

impl CappedKeyring {
    fn fail(&self, fault: Fault) {
        *self.fault.lock().unwrap() = fault;
    }

    fn reach(&self) -> Result<Fault, String> {
        match *self.fault.lock().unwrap() {
            Fault::NoService => Err("no service answers".into()),
            fault => Ok(fault),
        }
    }

    fn count(&self) -> usize {
        self.entries.lock().unwrap().len()
    }
}

impl Keyring for CappedKeyring {
    fn set(&self, entry: &str, secret: &[u8]) -> Result<(), String> {
        match self.reach()? {
            Fault::NoCollection => return Err("none has been created".into()),
            _ if secret.len() > 2560 => return Err("too long".into()),
            Fault::Forgets => {}
            _ => drop(self.entries.lock().unwrap().insert(entry.into(), secret.into())),
        }
        Ok(())
    }

    fn get(&self, entry: &str) -> Result<Option<Zeroizing<Vec<u8>>>, String> {
        self.reach()?;
        let found = self.entries.lock().unwrap().get(entry).cloned();
        // Gives a writer that does not wait its turn the chance to slip in.
        thread::sleep(std::time::Duration::from_millis(2));
        Ok(found.map(Zeroizing::new))
    }

    fn remove(&self, entry: &str) -> Result<(), String> {
        self.reach()?;
        self.entries.lock().unwrap().remove(entry);
        Ok(())
    }
}

/// As a process that has just started.
fn start(store: &Store, keyring: &Arc<CappedKeyring>, passphrase: Option<&str>) -> Secrets {
    Secrets::with_keyring(Store::open(store.folder()).unwrap(), passphrase.map(Secret::new), keyring.clone())
}

fn secret(bytes: usize) -> Secret {
    Secret::new(&"hush-hush ".repeat(bytes)[..bytes])
}

fn assert_no_plain_text(store: &Store) {
    for (path, bytes) in files(store.folder()) {
        assert!(!String::from_utf8_lossy(&bytes).contains("hush-hush"), "{}", path.display());
    }
}

#[test]
fn secrets_on_both_sides_of_the_cap_come_back_intact() {
    let ((_folder, store), keyring) = (new_store(), Arc::default());
    let sizes = [20, 1280, 1281, 2560, 3400, 100_000];
    for size in sizes {
        start(&store, &keyring, None).put(&size.to_string(), &secret(size)).unwrap();
    }
    let secrets = start(&store, &keyring, None);
    for size in sizes {
        assert_eq!(secrets.get(&size.to_string()).unwrap(), Some(secret(size)));
    }
    assert_eq!(secrets.get("never saved").unwrap(), None);
    assert_eq!(secrets.state().unwrap(), SecretsState::Keyring);
    assert_eq!(keyring.count(), 3, "two secrets and the sealing key");
    assert_no_plain_text(&store);
}

#[test]
fn the_keyring_is_given_only_hex_digits() {
    let ((_folder, store), keyring) = (new_store(), Arc::default());
    let lines = Secret::new("a\n[b]\\é");
    start(&store, &keyring, None).put("name", &lines).unwrap();
    assert_eq!(keyring.entries.lock().unwrap().values().collect::<Vec<_>>(), [b"610a5b625d5cc3a9"]);
    assert_eq!(start(&store, &keyring, None).get("name").unwrap(), Some(lines));
}

#[test]
fn a_secret_that_is_replaced_or_removed_leaves_no_entry() {
    let ((_folder, store), keyring) = (new_store(), Arc::default());
    let secrets = start(&store, &keyring, None);
    for (size, entries) in [(10, 1), (20, 1), (3000, 1), (30, 2)] {
        secrets.put("name", &secret(size)).unwrap();
        assert_eq!((secrets.get("name").unwrap(), keyring.count()), (Some(secret(size)), entries));
    }
    keyring.fail(Fault::NoService);
    secrets.remove("name").unwrap();
    assert_eq!((secrets.get("name").unwrap(), keyring.count()), (None, 2));
    keyring.fail(Fault::None);
    secrets.remove("another").unwrap();
    assert_eq!(keyring.count(), 1, "the entry goes once the keyring is back");
}

#[test]
fn data_folders_do_not_share_entries() {
    let (stores, keyring) = ([new_store(), new_store()], Arc::default());
    let [first, second] = [0, 1].map(|index| start(&stores[index].1, &keyring, None));
    first.put("name", &secret(10)).unwrap();
    second.put("name", &secret(20)).unwrap();
    second.remove("name").unwrap();
    assert_eq!(first.get("name").unwrap(), Some(secret(10)));
}

#[test]
fn writers_that_race_agree_on_one_key() {
    for passphrase in [None, Some("open sesame")] {
        let ((_folder, store), keyring) = (new_store(), Arc::default());
        let (names, together) = (["a", "b", "c", "d"], Barrier::new(4));
        thread::scope(|scope| {
            for name in names {
                let (secrets, together) = (start(&store, &keyring, passphrase), &together);
                scope.spawn(move || {
                    together.wait();
                    secrets.put(name, &secret(3000)).unwrap();
                });
            }
        });
        let secrets = start(&store, &keyring, passphrase);
        assert_eq!(names.map(|name| secrets.get(name).unwrap()), names.map(|_| Some(secret(3000))));
    }
}

#[test]
fn an_unusable_keyring_is_explained_and_the_vault_offered() {
    let faults = [
        (Fault::NoService, "no service answers"),
        (Fault::NoCollection, "none has been created"),
        (Fault::Forgets, "did not keep"),
    ];
    for (fault, cause) in faults {
        let ((_folder, store), keyring) = (new_store(), Arc::<CappedKeyring>::default());
        keyring.fail(fault);
        let secrets = start(&store, &keyring, None);
        assert!(matches!(secrets.state().unwrap(), SecretsState::Unavailable { cause: said } if said.contains(cause)));
        let error = secrets.put("name", &secret(20)).unwrap_err();
        assert!(error.code == ErrorCode::SecretsUnavailable && error.cause.contains(cause), "{error}");
        assert_eq!(error.question.as_deref(), Some(&Question::Vault { create: true }));
        assert_eq!(secrets.get("name").unwrap(), None);
        assert_no_plain_text(&store);
    }
}

#[test]
fn the_vault_opens_only_with_its_passphrase() {
    let ((_folder, store), keyring) = (new_store(), Arc::<CappedKeyring>::default());
    keyring.fail(Fault::NoService);
    let secrets = start(&store, &keyring, None);
    assert_eq!(secrets.open_vault(&Secret::new("")).unwrap_err().code, ErrorCode::BadInput);
    secrets.open_vault(&Secret::new("hush-hush sesame")).unwrap();
    secrets.put("name", &secret(20)).unwrap();
    assert_no_plain_text(&store);

    let later = start(&store, &keyring, None);
    assert_eq!(later.state().unwrap(), SecretsState::VaultClosed);
    let wrong = later.open_vault(&Secret::new("guess")).unwrap_err();
    assert_eq!(wrong.code, ErrorCode::Unauthorised);
    for error in [wrong, later.get("name").unwrap_err(), later.ensure_writable().unwrap_err()] {
        assert_eq!(error.question.as_deref(), Some(&Question::Vault { create: false }));
    }
    later.open_vault(&Secret::new("hush-hush sesame")).unwrap();
    assert_eq!((later.state().unwrap(), later.get("name").unwrap()), (SecretsState::VaultOpen, Some(secret(20))));

    let wrong = start(&store, &keyring, Some("guess")).put("other", &secret(20)).unwrap_err();
    assert_eq!((wrong.code, wrong.subject.as_deref()), (ErrorCode::Unauthorised, Some("SLIPWAY_PASSPHRASE")));
}

#[test]
fn a_secret_out_of_reach_is_never_absent() {
    let ((_folder, store), keyring) = (new_store(), Arc::default());
    let (by_keyring, by_vault) = (start(&store, &keyring, None), start(&store, &keyring, Some("open sesame")));
    by_vault.put("vault", &secret(20)).unwrap();
    assert_eq!(keyring.count(), 0);
    assert!(by_keyring.get("vault").unwrap_err().cause.contains("vault"));
    for (name, size) in [("small", 20), ("large", 3000)] {
        by_keyring.put(name, &secret(size)).unwrap();
        assert!(by_vault.get(name).unwrap_err().remedy.unwrap().contains("Unset SLIPWAY_PASSPHRASE"));
        keyring.entries.lock().unwrap().clear();
        assert!(by_keyring.get(name).unwrap_err().cause.contains("does not have it"));
    }
}

#[test]
fn one_sealed_secret_cannot_stand_in_for_another() {
    let ((folder, store), keyring) = (new_store(), Arc::default());
    let secrets = start(&store, &keyring, None);
    secrets.put("first", &secret(3000)).unwrap();
    let database = rusqlite::Connection::open(folder.path().join("slipway.db")).unwrap();
    database.execute("UPDATE secrets SET name = 'second'", []).unwrap();
    assert!(secrets.get("second").unwrap_err().cause.contains("cannot be unsealed"));
}
