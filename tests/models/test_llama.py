"""The tree of tokens against transformers' own Llama, small and randomly initialised."""

import copy

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import LlamaConfig, LlamaForCausalLM

from pipeline.models.llama import Llama, Tree

runs = st.lists(st.integers(0, 2), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def pair():
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 2, "vocab_size": 20}
    config = LlamaConfig(
        **sizes, num_attention_heads=6, num_key_value_heads=2, initializer_range=0.2
    )
    plain = LlamaForCausalLM(config).eval().requires_grad_(False)
    taken = copy.deepcopy(plain)
    return plain, Llama(taken.model, taken.lm_head, torch.float32)


@settings(max_examples=20)
@given(st.lists(runs, min_size=2, max_size=2), st.lists(st.tuples(st.integers(0, 1), runs, runs)))
def test_each_branch_gets_what_it_would_alone(pair, openings, branches):
    plain, llama = pair
    branches = [(0, [1, 2], [0]), *branches[:5]]
    roots = [llama.remember(llama.embed(torch.tensor(opening))) for opening in openings]
    tree = Tree(llama, roots, room=48)
    tips, _ = tree.grow([(tree.tips[root], first) for root, first, _ in branches])
    _, logits = tree.grow([(tip, b[2]) for tip, b in zip(tips, branches, strict=True)])
    for found, (root, first, second) in zip(logits, branches, strict=True):
        alone = plain(torch.tensor([openings[root] + first + second])).logits[0, -1]
        assert torch.allclose(found, alone, atol=0.03)
