"""A tiny model written here stands in for the download. In it "door" and "dør" mean the same."""

import json
import sys

import numpy as np
import pytest

from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._knowledge import encoder
from tests.knowledge.conftest import clause, paths

MEANINGS = {"?": 0, "door": 1, "dør": 1, "roof": 2, "tak": 2, "stair": 3, "trapp": 3}
WIDTH = 8
FILES = {"door": clause("En dør"), "roof": clause("Et tak"), "old": clause("dør", status="deprecated")}


@pytest.fixture
def model(tmp_path, monkeypatch):
    safetensors = pytest.importorskip("safetensors.numpy")
    random = np.random.default_rng(1)
    weights = {
        "embeddings.word_embeddings.weight": np.eye(WIDTH)[list(MEANINGS.values())],
        "embeddings.position_embeddings.weight": random.normal(0, 0.01, (128, WIDTH)),
        "embeddings.token_type_embeddings.weight": np.zeros((2, WIDTH)),
    }
    dense = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    for name in [*dense, "intermediate.dense", "output.dense"]:
        weights[f"encoder.layer.0.{name}.weight"] = random.normal(0, 0.1, (WIDTH, WIDTH))
        weights[f"encoder.layer.0.{name}.bias"] = np.zeros(WIDTH)
    for name in "embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output":
        weights |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}
    folder = tmp_path / "model"
    folder.mkdir()
    safetensors.save_file({name: w.astype(np.float32) for name, w in weights.items()}, folder / "model.safetensors")
    sizes = {"hidden_size": WIDTH, "num_attention_heads": 2, "num_hidden_layers": 1, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps({"model_type": "bert", "hidden_act": "gelu", **sizes}))
    words = {"type": "WordLevel", "vocab": {word: n for n, word in enumerate(MEANINGS)}, "unk_token": "?"}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": words}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    monkeypatch.setenv(encoder.FOLDER_VARIABLE, str(folder))
    return folder


def test_embeddings_reach_current_text_in_another_language(model, opened):
    assert opened(FILES).search("door") == []
    assert paths(opened(FILES, embeddings=True).search("door")) == ["door", "roof"]


def test_a_vector_does_not_depend_on_the_texts_beside_it(model):
    loaded = encoder.load_encoder(print)
    assert loaded.encode(["door", "roof stair " * 200])[0] == pytest.approx(loaded.encode(["door"])[0], abs=1e-5)


def test_an_edit_embeds_only_what_changed(model, opened, monkeypatch):
    opened(FILES, embeddings=True).search("door")
    library, encode, texts = opened({"stair": clause("En trapp")}, embeddings=True), encoder.Encoder.encode, []
    monkeypatch.setattr(encoder.Encoder, "encode", lambda self, new: texts.extend(new) or encode(self, new))
    assert paths(library.search("stair"))[0] == "stair"
    assert texts == ["stair", ": En trapp"]


def test_a_damaged_model_is_named(model, opened):
    (model / "model.safetensors").write_text("damaged")
    with pytest.raises(InputError, match="cannot be read as an embedding model"):
        opened(FILES, embeddings=True)


def test_a_missing_extra_is_named(opened, monkeypatch):
    monkeypatch.setitem(sys.modules, "safetensors", None)
    with pytest.raises(InputError, match="--extra embeddings"):
        opened(FILES, embeddings=True)


def test_a_chance_word_in_the_query_s_language_does_not_bury_the_answer_in_another(model, opened, write):
    english = write({"roof": clause("The wide roof roof roof")}, "english")
    assert opened(english, FILES, embeddings=True).search("the wide door")[0].concept.path == "door"
