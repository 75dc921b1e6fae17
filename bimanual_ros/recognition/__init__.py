"""The segmenter stage and its scorers, each in a folder with its fitting and its scoring."""
