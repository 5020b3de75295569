//! A request to a service that takes a form and answers in XML.

use url::form_urlencoded::Serializer;

use super::{EC2, Service};
use crate::http::Repeat;

#[derive(Clone)]
pub struct Query {
    pub service: Service,
    pub action: &'static str,
    form: Vec<(String, String)>,
    pub(super) repeat: Repeat,
    filters: usize,
}

impl Query {
    pub fn new(service: Service, action: &'static str) -> Self {
        let query = Self { service, action, form: Vec::new(), repeat: Repeat::Safe, filters: 0 };
        query.set("Action", action).set("Version", service.version)
    }

    pub fn ec2(action: &'static str) -> Self {
        Self::new(EC2, action)
    }

    /// It is not sent again when its outcome is unknown.
    pub fn once(self) -> Self {
        Self { repeat: Repeat::Never, ..self }
    }

    pub fn set(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.form.push((key.into(), value.to_string()));
        self
    }

    pub fn maybe(self, key: &str, value: Option<impl ToString>) -> Self {
        value.into_iter().fold(self, |query, value| query.set(key, value))
    }

    /// `key` has `#` where the values' numbers go: "InstanceId.#", "Targets.member.#.Id".
    pub fn each(self, key: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        (1..).zip(values).fold(self, |query, (number, value)| query.set(key.replace('#', &number.to_string()), value))
    }

    /// EC2 lists what has any of the values, for each of a query's filters.
    pub fn filter(mut self, name: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        self.filters += 1;
        let filter = format!("Filter.{}", self.filters);
        self.set(format!("{filter}.Name"), name).each(&format!("{filter}.Value.#"), values)
    }

    /// `list` is as the key of [`Query::each`].
    pub fn pairs(self, list: &str, pairs: &[(String, String)]) -> Self {
        self.each(&format!("{list}.Key"), pairs.iter().map(|(key, _)| key))
            .each(&format!("{list}.Value"), pairs.iter().map(|(_, value)| value))
    }

    /// Escaped exactly as by AWS's own clients, since some emulators write the form anew to check its signature.
    pub(super) fn body(&self) -> String {
        Serializer::new(String::new()).extend_pairs(&self.form).finish().replace('*', "%2A").replace("%7E", "~")
    }
}
