"""What the stages see of a broadcast: named columns of numbers, and hashed n-grams."""
