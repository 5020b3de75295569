//! Cloud accounts, what they offer, and what a profile would cost.

use slipway_model::*;

interface! {
    calls {
        providers() -> Vec<ProviderInfo>;
        accounts() -> Vec<AccountUse>;
        // The files of the provider's own tools that this user has.
        account_files(provider: String) -> Vec<String>;
        // It dials nothing and runs nothing.
        read_accounts(provider: String, file: AccountFile) -> Vec<AccountEntry>;
        // It dials nothing, so follow it with `check_account`.
        add_account(name: String, provider: String, new: NewAccount) -> Account;
        // While a cluster uses the account, the provider must confirm that the new credentials are the same owner's.
        replace_account(name: String, new: NewAccount) -> Account;
        // Records the owner, and drops what was cached of the account's catalogues and prices.
        check_account(name: String) -> AccountCheck;
        // Refused while a cluster uses it. Returns the saved profiles that still name it.
        remove_account(name: String) -> Vec<String>;

        regions(account: String) -> Vec<Region>;
        catalogue(account: String, region: String) -> Catalogue;
        prices(account: String, region: String, sizes: Vec<String>) -> Prices;
        // In one region, or in all.
        search_account(account: String, region: Option<String>) -> AccountSearch;

        estimate(profile: Profile) -> Estimate;
        // This computer's public address, which is what `network.allow` stands for when it is omitted.
        own_address(profile: Profile) -> String;
    }
    streams {}
}
