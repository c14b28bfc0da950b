import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, SiglipVisionConfig, SiglipVisionModel

from pipeline.errors import ModelUnavailable
from pipeline.models.device import Device
from pipeline.models.packing import BY_HEAD, pack
from pipeline.models.weights import load_model

CPU = Device("cpu", torch.float32)


@pytest.fixture
def tower(tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "image_size": 64}
    model = SiglipVisionModel(SiglipVisionConfig(**sizes, num_attention_heads=4)).eval()
    model.save_pretrained(tmp_path, max_shard_size="60KB")
    return model


@pytest.mark.parametrize(("dtype", "rounding"), [(torch.float32, 0.01), (torch.bfloat16, 0.15)])
def test_a_packed_model_answers_as_it_did(tower, tmp_path, dtype, rounding):
    packed = load_model(AutoModel, tmp_path, Device("cpu", dtype), attn_implementation=BY_HEAD)
    pack(packed.encoder, dtype)
    pictures = torch.randn(3, 3, 64, 64)
    found = packed(pictures.to(dtype)).last_hidden_state.float()
    assert torch.allclose(found, tower(pictures).last_hidden_state, atol=rounding)


def test_a_model_with_a_weight_missing_is_refused(tower, tmp_path):
    shard = max(tmp_path.glob("*.safetensors"))
    _, *rest = load_file(shard).items()
    save_file({name: weight.clone() for name, weight in rest}, shard)
    with pytest.raises(ModelUnavailable, match="lacks weights"):
        load_model(AutoModel, tmp_path, CPU)


def test_a_folder_without_weights_is_refused(tmp_path):
    with pytest.raises(ModelUnavailable, match="no safetensors"):
        load_model(AutoModel, tmp_path, CPU)
