"""The real syncer between two real API servers. The tests play the host's scheduler and kubelet."""
