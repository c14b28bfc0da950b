"""The texts that the checker chooses among, from prompts.toml."""

from pipeline.scene.vocabulary import read_lists

PROMPTS = read_lists(__package__, "prompts.toml")
