"""What a model gets wrong, case by case."""
