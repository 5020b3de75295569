"""Mattermost installations, through the real command line."""
