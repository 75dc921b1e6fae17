"""The skin and threshold detectors, which see a hand as a blob of pixels."""
