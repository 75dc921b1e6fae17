"""The learned detector, which reads 21 landmarks from each hand."""
