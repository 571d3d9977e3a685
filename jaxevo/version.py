"""The version, which a checkout that was never installed knows too."""

VERSION = "0.1.0"
