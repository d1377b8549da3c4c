"""The task YAMLs, a folder per benchmark."""
