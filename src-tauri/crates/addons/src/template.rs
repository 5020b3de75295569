//! Fills in expressions inside the texts of a document that is parsed already, so that no value can change its structure.

use std::sync::LazyLock;

use base64::{Engine, prelude::BASE64_STANDARD};
use minijinja::{Environment, ErrorKind, UndefinedBehavior, context, syntax::SyntaxConfig};
use serde::Serialize;
use serde_json::{Map, Value};
use slipway_model::{Error, Result};

use crate::downloads::sha256;

static JINJA: LazyLock<Environment> = LazyLock::new(|| {
    let mut jinja = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    syntax.variable_delimiters("((", "))").block_delimiters("(%", "%)").comment_delimiters("(#!", "!#)");
    jinja.set_syntax(syntax.build().expect("the delimiters differ"));
    jinja.set_undefined_behavior(UndefinedBehavior::Strict);
    jinja.set_keep_trailing_newline(true);
    jinja.set_formatter(|out, _, value| match serde_json::to_value(value).unwrap_or_default() {
        Value::Null => Err(minijinja::Error::new(ErrorKind::UndefinedError, "a text cannot hold `none`")),
        Value::String(text) => Ok(out.write_str(&text)?),
        other => Ok(write!(out, "{other}")?),
    });
    jinja.add_filter("tojson", |value: minijinja::Value| serde_json::to_string(&value).unwrap_or_default());
    jinja.add_filter("base64", |text: String| BASE64_STANDARD.encode(text));
    jinja.add_filter("sha256", |text: String| sha256(text.as_bytes()));
    jinja
});

#[derive(Clone)]
pub struct Scope(minijinja::Value);

fn fault(source: &str, why: impl std::fmt::Display) -> Error {
    Error::bad_input(format!("The add-on's expression `{:.200}` cannot be worked out: {why}.", source.trim()))
        .remedy("Mend its addon.yaml.")
}

impl Scope {
    pub fn new(names: &impl Serialize) -> Self {
        Self(minijinja::Value::from_serialize(names))
    }

    fn evaluate(&self, expression: &str) -> Result<minijinja::Value> {
        let compiled = JINJA.compile_expression_owned(expression.to_owned());
        match compiled.and_then(|compiled| compiled.eval(&self.0)) {
            Ok(value) if value.is_undefined() => Err(fault(expression, "a name in it does not exist")),
            other => other.map_err(|error| fault(expression, error)),
        }
    }

    pub fn holds(&self, expression: Option<&str>) -> Result<bool> {
        expression.map_or(Ok(true), |expression| Ok(self.evaluate(expression)?.is_true()))
    }

    pub fn text(&self, text: &str) -> Result<String> {
        match text.contains("((") || text.contains("(%") {
            true => JINJA.render_str(text, &self.0).map_err(|error| fault(text, error)),
            false => Ok(text.into()),
        }
    }

    /// `None` if it is left out.
    pub fn fill(&self, value: &Value) -> Result<Option<Value>> {
        Ok(match value {
            Value::String(text) => match text.strip_prefix("((").and_then(|rest| rest.strip_suffix("))")) {
                Some(expression) if !expression.contains("((") => {
                    let value = serde_json::to_value(self.evaluate(expression)?).map_err(Error::internal)?;
                    Some(value).filter(|value| !value.is_null())
                }
                _ => Some(self.text(text)?.into()),
            },
            Value::Array(items) => Some(self.fill_all(items)?.into()),
            Value::Object(entries) if self.holds(entries.get("$when").and_then(Value::as_str))? => {
                let mut filled = Map::new();
                for (key, value) in entries.iter().filter(|(key, _)| !matches!(key.as_str(), "$when" | "$each")) {
                    if let Some(value) = self.fill(value)? {
                        filled.insert(self.text(key)?, value);
                    }
                }
                Some(filled.into())
            }
            Value::Object(_) => None,
            other => Some(other.clone()),
        })
    }

    pub fn fill_all(&self, items: &[Value]) -> Result<Vec<Value>> {
        let mut filled = Vec::new();
        for template in items {
            let Some(expression) = template["$each"].as_str() else {
                filled.extend(self.fill(template)?);
                continue;
            };
            for item in self.evaluate(expression)?.try_iter().map_err(|error| fault(expression, error))? {
                filled.extend(Self(context! { item, ..self.0.clone() }).fill(template)?);
            }
        }
        Ok(filled)
    }
}
