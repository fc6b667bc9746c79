"""Labels from people: samples, the coding page and sheets, and classifiers trained on the labels."""
