import numpy as np
import pytest

from newsdesk.models.default.features.columns import directions
from newsdesk.models.encoder import stored
from newsdesk.models.encoder.encoding import Encoder, encoder
from newsdesk.models.encoder.weights import WIDTH
from newsdesk.storage.cache import cache_folder
from newsdesk.text.tokens import written_words

ENGLISH = ["Floods have forced thousands from their homes.", "The bank has raised interest rates.", "Good evening."]
TRANSLATIONS = {
    "es": [
        "Las inundaciones obligan a miles a dejar sus casas.",
        "El banco sube los tipos de interés.",
        "Buenas tardes.",
    ],
    "ru": ["Из-за наводнения тысячи людей покинули дома.", "Банк повысил процентные ставки.", "Добрый вечер."],
    "zh": ["洪水迫使数千人离开家园。", "银行提高了利率。", "晚上好。"],
    "hi": ["बाढ़ के कारण हज़ारों लोगों को घर छोड़ना पड़ा।", "बैंक ने ब्याज दरें बढ़ा दी हैं।", "शुभ संध्या।"],
}


def meanings(sentences):
    return directions(np.array([each.mean[-WIDTH:] for each in encoder().encode(sentences)], float))


@pytest.mark.parametrize("language", TRANSLATIONS)
def test_a_sentence_is_closest_to_its_translation(language):
    cosines = meanings(TRANSLATIONS[language]) @ meanings(ENGLISH).T
    assert cosines.diagonal().min() > cosines[~np.eye(3, dtype=bool)].max() + 0.3


def test_case_punctuation_and_company_change_nothing():
    together = meanings(["THE BANK HAS RAISED INTEREST RATES", "the bank, has raised interest rates", *ENGLISH])
    assert (together[:2] == meanings(ENGLISH[1:2])).all()


@pytest.mark.parametrize("text", ["", "… — ?", "U.S. 3.5% l’été 🙂", "今天，G7 开会。", "word " * 300, "\ud800 ẞ İ ﬁ"])
def test_every_written_word_gets_a_state(text):
    (found,) = encoder().encode([text])
    assert found.words.shape == (len(written_words(text)), 2 * WIDTH) and np.isfinite(found.mean).all()


def test_only_edited_sentences_are_encoded_again_and_a_damaged_cache_is_rebuilt(monkeypatch):
    first, asked, encode = stored.sentence_vectors("b", ENGLISH), [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: asked.extend(texts) or encode(self, texts))
    edited = stored.sentence_vectors("b", ["Good morning.", *ENGLISH[:2]])
    assert asked == ["Good morning."] and (edited[1:] == first[:2]).all()
    [path] = (cache_folder() / "sentences").iterdir()
    path.write_bytes(path.read_bytes()[:200])
    assert (stored.sentence_vectors("b", ENGLISH) == first).all()
