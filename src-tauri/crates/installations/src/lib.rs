//! Mattermost installations.
