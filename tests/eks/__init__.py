"""The EKS backend, against moto and a real API server."""
