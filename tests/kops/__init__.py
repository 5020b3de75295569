"""The kops backend: the real OpenTofu and its AWS provider against moto, and a stand-in for kOps."""
