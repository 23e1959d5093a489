"""Side-by-side benchmarks of Firesteel and its peers."""
