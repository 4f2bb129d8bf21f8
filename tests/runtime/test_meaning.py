import threading

import pytest
from langchain_core.embeddings import Embeddings

from skillgrove import SettingsError
from skillgrove.adapters import embeddings
from tests.kit import KEY, bytes_under, names, prompt_for, write_skill
from tests.servers import until

SENSES = ["tea cuppa", "parcel package", "roses", "tax", "router", "cello", "diary journal"]
ASKED = "Fancy a cuppa?"


class Senses(Embeddings):
    """One dimension for each group of synonyms. `base` is what every text has in common."""

    def __init__(self, senses=SENSES, base=0.01):
        self.senses, self.base, self.documents, self.queries = senses, base, [], []

    def _vector(self, text):
        return [self.base, *(float(any(word in text for word in sense.split())) for sense in self.senses)]

    def embed_documents(self, texts):
        self.documents += texts
        return [*map(self._vector, texts)]

    def embed_query(self, text):
        self.queries.append(text)
        return self._vector(text)


@pytest.fixture(autouse=True)
def library(grove, tmp_path):
    write_skill(tmp_path / "in")
    for number in range(10):
        write_skill(tmp_path / "in", f"track-{number}", "Track a parcel.", "- Ask the depot.")
    grove.skills.add(tmp_path / "in")


@pytest.mark.parametrize("base", [0.01, 2], ids=["unrelated is 0", "unrelated is 0.8"])
def test_a_request_with_no_word_in_common_finds_its_skill_and_small_talk_finds_none(grove, open_grove, base):
    hybrid = open_grove(embeddings=Senses(base=base))
    assert (grove.skills.search(ASKED), names(hybrid.skills.search(ASKED))) == ([], ["brew-tea"])
    assert "Let the water cool" in prompt_for(hybrid, ASKED)
    assert "<skill" not in prompt_for(hybrid, "My cello is lovely")


def test_a_request_embeds_no_skill_itself_and_sends_no_secret(open_grove):
    go_on, model = threading.Event(), Senses()
    model.embed_documents = lambda texts: go_on.wait(30) and Senses.embed_documents(model, texts)
    hybrid = open_grove(embeddings=model)
    assert "Let the water cool" in prompt_for(hybrid, "Brew a pot of green tea")
    go_on.set()
    until(lambda: "Let the water cool" in prompt_for(hybrid, f"{ASKED} {KEY}"))
    assert KEY not in model.queries[-1]


def test_vectors_are_kept_for_the_same_model_and_made_anew_for_another(open_grove, home):
    models = [Senses(), Senses(), Senses(SENSES[::-1])]
    for model in models:
        assert names(open_grove(embeddings=model).skills.search(ASKED)) == ["brew-tea"]
    assert [sum("brew tea" in text for text in model.documents) for model in models] == [1, 0, 1]

    (home / "vectors.db").write_bytes(b"damaged" * 1000)
    hybrid = open_grove(embeddings=Senses())
    assert [names(hybrid.skills.search(ASKED)) for _ in range(2)] == [[], ["brew-tea"]]


def test_changes_and_scopes_hold_and_a_forgotten_users_vectors_go(grove, open_grove, tmp_path, home):
    hybrid, own = open_grove(embeddings=Senses()), write_skill(tmp_path / "own", "keep-diary", "Keep a diary.")
    hybrid.skills.search(ASKED)
    grove.skills.retire("brew-tea")
    grove.skills.scoped(user_id="ana").add(own)
    found = [names(hybrid.skills.scoped(user_id=user).search(f"journal {ASKED}")) for user in ("ana", "ben")]
    assert found == [["keep-diary"], []]

    vector = hybrid._services.store.meanings._library.vectors[0].tobytes()
    assert vector in bytes_under(home)
    grove.forget(user_id="ana")
    assert vector not in bytes_under(home)


@pytest.mark.parametrize("fault", [lambda: 1 / 0, lambda: threading.Event().wait(2)], ids=["raises", "hangs"])
def test_a_model_that_fails_leaves_search_by_words_and_is_left_alone(open_grove, monkeypatch, caplog, fault):
    monkeypatch.setattr(embeddings, "QUERY_SECONDS", 0.05)
    model = Senses()
    model.embed_query = lambda text: model.queries.append(text) or fault()
    (hybrid := open_grove(embeddings=model)).skills.refresh()
    assert all("Let the water cool" in prompt_for(hybrid, "Brew a pot of green tea") for _ in range(3))
    assert (len(model.queries), caplog.text.count("by their words alone")) == (1, 1)


def test_a_wrong_model_is_named(open_grove):
    with pytest.raises(SettingsError, match="is a list"):
        open_grove(embeddings=[])
    checks = {check.name: check.status for check in open_grove(embeddings="nobody:nothing").doctor()}
    assert checks["embeddings"] == "failed"
