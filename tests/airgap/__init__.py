"""Clusters whose machines cannot reach the internet: bundles, proxies, mirrors and private CAs."""
