//! Cloud accounts, their catalogues, and prices.

use console::style;
use slipway_model::*;

use super::{count, gather, gibibytes, indent, plain, problem, table, word};

pub fn accounts(accounts: &[AccountUse]) -> String {
    let row = |AccountUse { account, clusters, profiles }: &AccountUse| {
        let Account { name, provider, owner, endpoint, .. } = account.clone();
        let owner = owner.map_or("not checked yet".into(), |owner| owner.title);
        vec![name, provider, owner, endpoint.unwrap_or_default(), clusters.join(", "), profiles.join(", ")]
    };
    table(&["NAME", "PROVIDER", "OWNER", "ENDPOINT", "CLUSTERS", "PROFILES"], accounts.iter().map(row))
}

pub fn providers(providers: &[ProviderInfo]) -> String {
    let row = |each: &ProviderInfo| vec![each.id.into(), each.title.into(), each.files.into()];
    table(&["PROVIDER", "CLOUD", "FILES"], providers.iter().map(row))
}

pub fn provider(ProviderInfo { title, files, fields, .. }: &ProviderInfo) -> String {
    let row = |field: &Field| {
        let traits = [(field.required, "required"), (!field.required, "optional"), (field.secret, "secret")];
        let traits: Vec<_> = traits.into_iter().filter_map(|(has, word)| has.then_some(word)).collect();
        vec![field.key.into(), field.label.into(), traits.join(", "), field.help.into()]
    };
    let fields = table(&["KEY", "FIELD", "KIND", "HELP"], fields.iter().map(row));
    format!("{}\nFiles: {files}\n\n{fields}", style(title).bold())
}

pub fn account_check(AccountCheck { owner, missing, untried }: &AccountCheck) -> String {
    let mut text = format!("Signed in: {}\n", style(plain(&owner.title)).bold());
    text.extend(
        missing.iter().flat_map(Error::parts).map(|each| problem("missing", console::Style::new().red(), each)),
    );
    if missing.is_empty() {
        text += "Nothing that was tried is missing.\n";
    }
    if !untried.is_empty() {
        text += &format!("\nNot tried:\n{}", indent(&plain(&untried.join("\n")), 2));
    }
    text
}

pub fn account_search(AccountSearch { resources, searched, failed }: &AccountSearch) -> String {
    let clusters = gather(resources.iter().map(|each| (&each.cluster_id, each)));
    let row = |each: &&MarkedResource| {
        let MarkedResource { region, noun, name, id, costs_money, .. } = (*each).clone();
        vec![region, noun, name, id, if costs_money { "yes" } else { "no" }.into()]
    };
    let section = |(id, resources): &(&String, Vec<&MarkedResource>)| {
        let rows = table(&["REGION", "KIND", "NAME", "ID", "COSTS MONEY"], resources.iter().map(row));
        format!("{}\n{}\n", style(format!("Cluster {}", plain(id))).bold(), indent(&rows, 2))
    };
    let mut text: String = clusters.iter().map(section).collect();
    let found = if resources.is_empty() { "nothing".into() } else { count(resources.len(), "resource") };
    text +=
        &format!("Found {found} of clusters that this computer does not know, in {}.", count(searched.len(), "region"));
    if !failed.is_empty() {
        text += &format!(" {} could not be searched.", count(failed.len(), "region"));
    }
    if !resources.is_empty() {
        text += "\nAnother computer may still look after them. Slipway has changed nothing.";
    }
    text
}

pub fn regions(regions: &[Region]) -> String {
    table(&["REGION", "TITLE"], regions.iter().map(|region| vec![region.id.clone(), region.title.clone()]))
}

pub fn sizes(sizes: &[Size], prices: Option<&Prices>) -> String {
    let row = |size: &Size| {
        let disk = size.disk_gib.map(|disk| format!("{disk} GiB")).unwrap_or_default();
        let zones = if size.zones.is_empty() { "all".into() } else { size.zones.join(", ") };
        let price = prices.map(|prices| money(prices.sizes.get(&size.id).copied(), prices.currency.as_deref()));
        let memory = gibibytes(size.memory_bytes);
        let cells = [size.id.clone(), size.cores.to_string(), memory, word(&size.architecture), disk, zones];
        cells.into_iter().chain(price).collect()
    };
    let headings = ["SIZE", "CORES", "MEMORY", "ARCH", "DISK", "ZONES"].into_iter().chain(prices.map(|_| "A MONTH"));
    table(&headings.collect::<Vec<_>>(), sizes.iter().map(row))
}

pub fn images(images: &[Image]) -> String {
    let row = |Image { id, family, title, architecture }: &Image| {
        vec![family.clone().unwrap_or_default(), word(architecture), id.clone(), title.clone()]
    };
    table(&["FAMILY", "ARCH", "IMAGE", "TITLE"], images.iter().map(row))
}

/// A line for each subnet, and one for a network that has none.
pub fn networks(networks: &[CloudNetwork]) -> String {
    let rows = networks.iter().flat_map(|network| {
        let cells =
            |Subnet { id, zone, range, .. }: &Subnet| [id.clone(), zone.clone().unwrap_or_default(), range.to_string()];
        let subnets = network.subnets.iter().map(cells).chain(network.subnets.is_empty().then(Default::default));
        subnets.map(|subnet| [network.id.clone(), network.name.clone()].into_iter().chain(subnet).collect())
    });
    table(&["NETWORK", "NAME", "SUBNET", "ZONE", "RANGE"], rows)
}

/// Empty if nothing is made in a cloud.
pub fn estimate(Estimate { items, totals, notes }: &Estimate) -> String {
    if items.is_empty() && notes.is_empty() {
        return String::new();
    }
    let row = |item: &PricedItem| {
        let price = money(item.monthly, item.currency.as_deref());
        vec![item.subject.clone(), format!("{} × {}", item.count, item.what), price]
    };
    let sums: Vec<_> = totals.iter().map(|(currency, sum)| money(Some(*sum), Some(currency))).collect();
    let total = match items.iter().filter(|item| item.monthly.is_none()).count() {
        _ if sums.is_empty() => money(None, None),
        0 => sums.join(" + "),
        unknown => format!("{}, and {} of unknown price", sums.join(" + "), count(unknown, "item")),
    };
    let heading = style(plain(&format!("A month, before tax and traffic: {total}"))).bold();
    format!("{heading}\n{}", indent(&(table(&[], items.iter().map(row)) + &plain(&notes.join("\n"))), 2))
}

fn money(amount: Option<f64>, currency: Option<&str>) -> String {
    match (amount, currency) {
        (Some(amount), Some(currency)) => format!("{amount:.2} {currency}"),
        (Some(amount), None) => format!("{amount:.2}"),
        (None, _) => "unknown".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_never_hides_an_unknown_price() {
        console::set_colors_enabled(false);
        let item = |what: &str, monthly| PricedItem {
            subject: "workers".into(),
            what: what.into(),
            count: 2,
            monthly,
            currency: Some("EUR".into()),
        };
        let mut priced =
            Estimate { items: vec![item("disk", None)], notes: vec!["No list.".into()], ..Estimate::default() };
        assert!(estimate(&priced).starts_with("A month, before tax and traffic: unknown\n"));
        priced.items.push(item("cx23", Some(7.0)));
        priced.totals.insert("EUR".into(), 7.0);
        let lines = [
            "A month, before tax and traffic: 7.00 EUR, and 1 item of unknown price",
            "  workers  2 × disk  unknown",
            "  workers  2 × cx23  7.00 EUR",
            "  No list.\n",
        ];
        assert_eq!(estimate(&priced), lines.join("\n"));
        assert_eq!(estimate(&Estimate::default()), "");
    }
}
