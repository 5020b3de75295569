"""The cluster-api backend, against real API servers whose controllers the tests play."""
