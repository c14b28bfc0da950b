"""No trained segmenter can be had offline, so tiny untrained ones go through the real loaders."""

import numpy as np
import pytest
import torch
import transformers as hf

from pipeline.errors import ModelUnavailable
from pipeline.explore.masks import find_areas
from pipeline.models.roles import Models
from pipeline.models.ultra import import_ultralytics
from pipeline.settings import Settings
from tests.explore.drawn import picture

LABELS = {"id2label": {0: "sky, heavens", 1: "dog"}, "label2id": {"sky, heavens": 0, "dog": 1}}


def areas_from(name):
    return find_areas(picture(), Models(Settings(segmenter=str(name))))


@pytest.mark.parametrize(("bias", "found"), [(9, [("surface", "sky", 1)]), (0, [])])
def test_a_semantic_model(tmp_path, bias, found):
    config = hf.SegformerConfig(
        hidden_sizes=[8] * 4,
        depths=[1] * 4,
        num_attention_heads=[1] * 4,
        decoder_hidden_size=8,
        **LABELS,
    )
    model = hf.SegformerForSemanticSegmentation(config)
    model.decode_head.classifier.weight.data.zero_()
    model.decode_head.classifier.bias.data = torch.tensor([bias, 0.0])
    model.save_pretrained(tmp_path)
    hf.SegformerImageProcessor(size={"height": 64, "width": 64}).save_pretrained(tmp_path)
    assert [(a.kind, a.label, a.mask.mean()) for a in areas_from(tmp_path)] == found


def test_a_panoptic_model(tmp_path):
    torch.manual_seed(0)
    stages = [f"stage{n}" for n in range(1, 5)]
    backbone = hf.ResNetConfig(
        embedding_size=8, hidden_sizes=[32] * 4, depths=[1] * 4, out_features=stages
    )
    sizes = dict.fromkeys(("hidden_dim", "feature_size", "mask_feature_size"), 32)
    config = hf.Mask2FormerConfig(
        backbone_config=backbone,
        num_queries=1,
        encoder_layers=1,
        decoder_layers=2,
        **sizes,
        **LABELS,
    )
    model = hf.Mask2FormerForUniversalSegmentation(config)
    model.class_predictor.bias.data = torch.tensor([0, 30.0, 0])
    # One mask that covers everything.
    last = model.model.transformer_module.decoder.mask_predictor.mask_embedder.layers[-1].layers[0]
    for layer in (last, model.model.pixel_level_module.decoder.mask_projection):
        layer.weight.data.zero_()
        layer.bias.data.fill_(1)
    model.save_pretrained(tmp_path)
    hf.Mask2FormerImageProcessor(size={"height": 64, "width": 64}).save_pretrained(tmp_path)
    assert [(a.kind, a.label, a.mask.mean()) for a in areas_from(tmp_path)] == [("thing", "dog", 1)]


def test_a_yolo_model(tmp_path):
    import_ultralytics(Settings().cache)
    from ultralytics import YOLO

    torch.manual_seed(0)
    yolo = YOLO("yolo11n-seg.yaml")
    head = yolo.model.model[-1]
    yolo.model.names = dict.fromkeys(yolo.model.names, "dog")
    # The coarsest level sees the first class everywhere, and every mask fills its box.
    head.cv3[-1][-1].bias.data[0] = 9
    head.cv4[-1][-1].bias.data.fill_(1)
    head.proto.cv3.bn.bias.data.fill_(1)
    yolo.save(tmp_path / "tiny-seg.pt")
    found = areas_from(tmp_path / "tiny-seg.pt")
    assert {(area.kind, area.label) for area in found} == {("thing", "dog")}
    assert np.any([area.mask for area in found], axis=0).mean() > 0.9


def test_a_model_that_does_not_segment_is_named(tmp_path):
    hf.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(ModelUnavailable, match=r"The segmenter .* could not be loaded"):
        areas_from(tmp_path)
