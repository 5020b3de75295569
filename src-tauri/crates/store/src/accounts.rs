//! Cloud accounts, and the prices that they were last quoted. Their credentials are in [`crate::Secrets`].

use rusqlite::{Connection, Row};
use slipway_model::{Account, DAY, Error, ErrorCode, Millis, Owner, Prices, Result};

use crate::{
    Store,
    columns::{Columns, Json, exists, select},
    database::Outcome,
    now,
};

const PRICES_LAST: Millis = DAY;

impl Store {
    /// By name.
    pub fn accounts(&self) -> Result<Vec<Account>> {
        self.read(|db| select(db, "SELECT * FROM accounts ORDER BY name", [], from_row))
    }

    pub fn add_account(&self, account: &Account) -> Result<()> {
        let Account { id, name, provider, endpoint, owner, created_at, updated_at } = account;
        self.write(|db| {
            if exists(db, "SELECT 1 FROM accounts WHERE name = ?", [name])? {
                let taken = Error::new(ErrorCode::Conflict, "An account has this name already.");
                return Err(taken.about(name).remedy("Choose another name.").into());
            }
            let row = (id, name, provider, endpoint, owner.as_ref().map(Json), created_at, updated_at);
            db.execute("INSERT INTO accounts VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
            Ok(())
        })
    }

    /// Notes that it has new credentials. `updated_at` grows whatever the clock says, since caches go by it.
    pub fn renew_account(&self, id: &str, endpoint: Option<&str>, owner: Option<&Owner>) -> Result<Account> {
        let sql = "UPDATE accounts SET endpoint = ?, owner = ?, updated_at = max(?, updated_at + 1)
                   WHERE id = ? RETURNING *";
        self.write(|db| {
            db.execute("DELETE FROM prices WHERE account_id = ?", [id])?;
            let renewed = select(db, sql, (endpoint, owner.map(Json), now(), id), from_row)?.pop();
            renewed.ok_or_else(|| Error::new(ErrorCode::NotFound, "The account has been removed.").into())
        })
    }

    /// Does nothing if the credentials that were checked have been replaced since.
    pub fn note_owner(&self, checked: &Account, owner: &Owner) -> Result<()> {
        let sql = "UPDATE accounts SET owner = ?1 WHERE id = ?2 AND updated_at = ?3 AND owner IS NOT ?1";
        self.execute(sql, (Json(owner), &checked.id, checked.updated_at)).map(drop)
    }

    pub fn remove_account(&self, id: &str) -> Result<()> {
        self.execute("DELETE FROM accounts WHERE id = ?", [id]).map(drop)
    }

    /// None of them is older than a day.
    pub fn kept_prices(&self, account_id: &str, region: &str) -> Result<Option<Prices>> {
        self.read(|db| Ok(fresh_prices(db, account_id, region)?.map(|(prices, _)| prices)))
    }

    /// Adds to the region's. Does nothing if the credentials that asked have been replaced since.
    pub fn keep_prices(&self, asked: &Account, region: &str, prices: &Prices) -> Result<()> {
        self.write(|db| {
            if !exists(db, "SELECT 1 FROM accounts WHERE id = ? AND updated_at = ?", (&asked.id, asked.updated_at))? {
                return Ok(());
            }
            let earlier = fresh_prices(db, &asked.id, region)?.filter(|(kept, _)| kept.currency == prices.currency);
            let (mut sizes, fetched_at) = earlier.map_or((Default::default(), now()), |(kept, at)| (kept.sizes, at));
            sizes.extend(prices.sizes.clone());
            let row = (&asked.id, region, Json(Prices { sizes, ..prices.clone() }), fetched_at);
            db.execute("DELETE FROM prices WHERE fetched_at < ?", [now() - PRICES_LAST])?;
            db.execute("INSERT OR REPLACE INTO prices VALUES (?, ?, ?, ?)", row)?;
            Ok(())
        })
    }

    pub fn forget_prices(&self, account_id: &str) -> Result<()> {
        self.execute("DELETE FROM prices WHERE account_id = ?", [account_id]).map(drop)
    }
}

fn fresh_prices(db: &Connection, account_id: &str, region: &str) -> Outcome<Option<(Prices, Millis)>> {
    let sql = "SELECT * FROM prices WHERE account_id = ? AND region = ? AND fetched_at BETWEEN ? AND ?";
    let wanted = (account_id, region, now() - PRICES_LAST, now());
    Ok(select(db, sql, wanted, |row| Ok((row.json("prices")?, row.get("fetched_at")?)))?.pop())
}

fn from_row(row: &Row<'_>) -> rusqlite::Result<Account> {
    Ok(Account {
        id: row.get("id")?,
        name: row.get("name")?,
        provider: row.get("provider")?,
        endpoint: row.get("endpoint")?,
        owner: row.optional_json("owner")?,
        created_at: row.get("created_at")?,
        updated_at: row.get("updated_at")?,
    })
}
