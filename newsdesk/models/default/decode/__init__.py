"""From the stages' logits to stories, titles, names, reasons and suggestions."""
