//! Cloud accounts, their cached prices, and the migration that brought them.

use std::{collections::BTreeMap, path::Path};

use rusqlite::{Connection, types::Value};
use slipway_model::{Account, DAY, ErrorCode, Owner, Prices, Secret};
use slipway_store::{Secrets, Store, now};

use crate::new_store;

/// A row of every table, as the release before accounts wrote them.
const RELEASED_ROWS: &str = r#"
    INSERT INTO clusters VALUES ('demo-id', 'demo', '{"name":"demo"}', '1.34.3', '{"port":7443}', 1, 9);
    INSERT INTO resources VALUES (1, 'demo-id', 'machine', '10.0.0.11', '{"node":"één"}');
    INSERT INTO operations VALUES (4, 'demo-id', 'demo', 'create', 'succeeded', 1, 2, 1, 1, 0, NULL, 'null');
    INSERT INTO steps VALUES (4, 0, '10.0.0.11/init', '10.0.0.11', 'init', 'Start', '[]', 5, 'done', 1, 1, 2, NULL);
    INSERT INTO logs VALUES (7, 4, '10.0.0.11/init', 2, 'started');
    INSERT INTO profiles VALUES ('demo', '{"name":"demo"}', 'name: demo # mine', 3);
    INSERT INTO credentials VALUES ('login-id', 'login', 'password', NULL, NULL, 4);
    INSERT INTO host_keys VALUES ('10.0.0.11', 'ssh-ed25519 AAAA', 'SHA256:abc');
    INSERT INTO discarded_entries VALUES ('credential/gone');
    INSERT INTO secrets SELECT * FROM donor.secrets;
    INSERT INTO properties SELECT * FROM donor.properties WHERE name = 'vault';
    PRAGMA user_version = 2;
"#;

fn database(folder: &Path) -> Connection {
    Connection::open(folder.join("slipway.db")).unwrap()
}

fn tables(db: &Connection) -> BTreeMap<String, Vec<Vec<Value>>> {
    let rows = |table: &str| {
        let mut query = db.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let width = query.column_count();
        let rows = query.query_map([], |row| (0..width).map(|column| row.get(column)).collect());
        rows.unwrap().map(Result::unwrap).collect()
    };
    let mut query = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    let names = query.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap);
    names.map(|name| (name.clone(), rows(&name))).collect()
}

fn account(name: &str) -> Account {
    let (id, provider) = (format!("{name}-id"), "hetzner".into());
    Account { id, name: name.into(), provider, endpoint: None, owner: None, created_at: 1, updated_at: 1 }
}

fn prices(currency: &str, sizes: &[(&str, f64)]) -> Prices {
    let sizes = sizes.iter().map(|(size, price)| ((*size).to_owned(), *price)).collect();
    Prices { currency: Some(currency.into()), sizes, ..Prices::default() }
}

#[test]
fn a_folder_from_before_accounts_migrates_whole() {
    let vault = |store| Secrets::new(store, Some(Secret::new("passphrase")));
    let (donor, store) = new_store();
    vault(store).put("credential/login-id", &Secret::new("hush")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let released = database(folder.path());
    released.execute_batch(include_str!("../../migrations/001_initial.sql")).unwrap();
    released.execute_batch(include_str!("../../migrations/002_expiry.sql")).unwrap();
    released.execute("ATTACH ? AS donor", [donor.path().join("slipway.db").to_str()]).unwrap();
    released.execute_batch(RELEASED_ROWS).unwrap();
    let before = tables(&released);
    assert!(before.values().all(|rows| !rows.is_empty()));
    drop(released);

    let store = Store::open(folder.path()).unwrap();
    let mut after = tables(&database(folder.path()));
    after.retain(|table, _| before.contains_key(table));
    assert_eq!(after, before);
    assert_eq!(store.clusters().unwrap()[0].profile.name, "demo");
    assert_eq!(store.operations(None, 10).unwrap()[0].id, 4);
    assert_eq!(vault(store.clone()).get("credential/login-id").unwrap(), Some(Secret::new("hush")));
    store.add_account(&account("mine")).unwrap();
    assert_eq!(store.accounts().unwrap(), [account("mine")]);
}

#[test]
fn what_old_credentials_learnt_does_not_reach_the_new_ones() {
    let (_folder, store) = new_store();
    // As after the clock was set back.
    let old = Account { updated_at: now() + DAY, ..account("mine") };
    let owner = Owner { id: Some("1".into()), title: "One".into() };
    store.add_account(&old).unwrap();
    assert_eq!(
        store.add_account(&Account { id: "other".into(), ..old.clone() }).unwrap_err().code,
        ErrorCode::Conflict
    );
    store.note_owner(&old, &owner).unwrap();
    store.keep_prices(&old, "north", &prices("EUR", &[("small", 4.0)])).unwrap();
    assert_eq!(store.accounts().unwrap()[0].owner.as_ref(), Some(&owner));

    let new = store.renew_account(&old.id, Some("http://127.0.0.1:1"), None).unwrap();
    assert!(new.updated_at > old.updated_at && new.endpoint.is_some() && new.owner.is_none());
    store.note_owner(&old, &owner).unwrap();
    store.keep_prices(&old, "north", &prices("EUR", &[("small", 4.0)])).unwrap();
    assert_eq!(store.accounts().unwrap(), [new]);
    assert_eq!(store.kept_prices(&old.id, "north").unwrap(), None);
    store.remove_account(&old.id).unwrap();
    assert_eq!(store.renew_account(&old.id, None, None).unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn prices_add_up_in_one_currency_and_last_a_day_from_the_oldest() {
    let ((folder, store), mine) = (new_store(), account("mine"));
    let kept = || store.kept_prices(&mine.id, "north").unwrap();
    let age = |by: i64| database(folder.path()).execute("UPDATE prices SET fetched_at = fetched_at - ?", [by]).unwrap();
    store.add_account(&mine).unwrap();
    store.keep_prices(&mine, "north", &prices("USD", &[("tiny", 2.0)])).unwrap();
    store.keep_prices(&mine, "north", &prices("EUR", &[("small", 4.0)])).unwrap();
    age(DAY * 2 / 3);
    store.keep_prices(&mine, "north", &prices("EUR", &[("big", 9.5)])).unwrap();
    assert_eq!(kept(), Some(prices("EUR", &[("small", 4.0), ("big", 9.5)])));
    assert_eq!(store.kept_prices(&mine.id, "south").unwrap(), None);
    age(DAY * 2 / 3);
    assert_eq!(kept(), None);

    store.keep_prices(&mine, "north", &prices("EUR", &[("big", 9.5)])).unwrap();
    assert_eq!(kept(), Some(prices("EUR", &[("big", 9.5)])));
    store.remove_account(&mine.id).unwrap();
    assert_eq!(kept(), None);
}
