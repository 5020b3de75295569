//! How the model's types sit in columns.

use rusqlite::{
    Connection, Params, Row, ToSql,
    types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::database::Outcome;

/// Any value, as JSON text.
pub struct Json<T>(pub T);

/// A variant of an enum, by its bare name, so that queries can spell it.
pub struct Word<T>(pub T);

fn unwritable(error: serde_json::Error) -> rusqlite::Error {
    rusqlite::Error::ToSqlConversionFailure(error.into())
}

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign<'_>) -> rusqlite::Result<()> {
        serde_json::to_string(&self.0).map_err(unwritable)?.to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Json).map_err(FromSqlError::other)
    }
}

impl<T: Serialize> ToSql for Word<T> {
    fn to_sql(&self, column: Assign<'_>) -> rusqlite::Result<()> {
        serde_json::to_value(&self.0).and_then(serde_json::from_value::<String>).map_err(unwritable)?.to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Word<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_value(Value::from(value.as_str()?)).map(Word).map_err(FromSqlError::other)
    }
}

pub trait Columns {
    fn json<T: DeserializeOwned>(&self, column: &str) -> rusqlite::Result<T>;
    fn optional_json<T: DeserializeOwned>(&self, column: &str) -> rusqlite::Result<Option<T>>;
    fn word<T: DeserializeOwned>(&self, column: &str) -> rusqlite::Result<T>;
}

impl Columns for Row<'_> {
    fn json<T: DeserializeOwned>(&self, column: &str) -> rusqlite::Result<T> {
        self.get(column).map(|Json(value)| value)
    }

    fn optional_json<T: DeserializeOwned>(&self, column: &str) -> rusqlite::Result<Option<T>> {
        Ok(self.get::<_, Option<Json<T>>>(column)?.map(|Json(value)| value))
    }

    fn word<T: DeserializeOwned>(&self, column: &str) -> rusqlite::Result<T> {
        self.get(column).map(|Word(value)| value)
    }
}

/// Every row of a query.
pub fn select<T>(
    db: &Connection,
    sql: &str,
    parameters: impl Params,
    from_row: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> Outcome<Vec<T>> {
    Ok(db.prepare_cached(sql)?.query_map(parameters, from_row)?.collect::<rusqlite::Result<_>>()?)
}

pub fn exists(db: &Connection, sql: &str, parameters: impl Params) -> Outcome<bool> {
    Ok(db.prepare_cached(sql)?.exists(parameters)?)
}
