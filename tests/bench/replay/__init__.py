"""Stand-in machines, which answer and take their time as real ones did in a creation that has just been recorded."""
