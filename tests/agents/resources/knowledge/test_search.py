import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.resources.knowledge import ranking
from agents.resources.knowledge.chunking import PASSAGE_LENGTH, chunks_of_markdown
from agents.resources.knowledge.words import terms_of, words_in

FORMS = [
    "policy policies",
    "ship shipping shipped ships",
    "box boxes",
    "ação ações acoes AÇÃO",
    "animal animais",
    "papel papéis",
    "item itens",
    "luz luces",
    "canción canciones",
    "journal journaux",
    "œuvre oeuvres",
    "Haus Häuser Häusern",
    "Straße Strassen",
    "libro libri",
    "faktura faktury fakturze",
    "kitap kitaplar",
    "lasku laskussa",
]


@pytest.mark.parametrize("forms", FORMS)
def test_inflections_of_a_word_share_a_term(forms):
    assert set.intersection(*(set(terms_of(word)) for word in words_in(forms)))


def test_a_whole_question_finds_its_answer_with_or_without_accents(base):
    base.add("a", "As devoluções são aceites durante trinta dias.")
    base.add("b", "A loja está aberta todos os dias, e o café também.")
    for question in ("Em quantos dias posso pedir uma devolução?", "DEVOLUCAO em quantos dias"):
        assert base.sources(question) == ["a", "b"]


def test_words_are_found_as_a_keyboard_without_accents_spells_them(base):
    spellings = {
        "Rücksendung": "Ruecksendung",
        "Größe": "Groesse",
        "blåbær": "blaabaer",
        "køb": "koeb",
        "przesyłka": "przesylka",
        "kırık": "kirik",
        "İade": "iade",
        "được": "duoc",
        "ħobż": "hobz",
        "þjóð": "thjod",
        "țară": "tara",
    }
    base.upload(*[(f"{number}", word.encode()) for number, word in enumerate(spellings)])
    found = {typed: [hit["text"] for hit in base.search(typed)] for typed in spellings.values()}
    assert found == {typed: [word] for word, typed in spellings.items()}


def test_a_question_of_only_asking_words_still_finds_them(base):
    base.add("note", "Who does what")
    assert base.sources("Who? What?") == ["note"]


def test_one_rare_word_outweighs_several_common_ones(base):
    for number in range(6):
        base.add(f"common {number}", "The order of the customer is in the system.")
    base.add("rare", "Chargebacks go to finance.")
    assert base.sources("the chargeback of the customer order")[0] == "rare"


def test_words_that_are_all_too_common_to_choose_candidates_still_find_the_best(base, monkeypatch):
    monkeypatch.setattr(ranking, "RARE_CANDIDATES", 1)
    monkeypatch.setattr(ranking, "COMMON_CANDIDATES", 5)
    base.add("apart", "".join(f"# {n}\nred\n# {n}\ngreen\n# {n}\nblue\n" for n in range(30)))
    assert base.sources("red green") == ["apart"]
    base.add("together", "red green blue")
    assert base.sources("red, green or blue?")[0] == "together"


def test_codes_match_whole_and_headings_and_file_names_count(base):
    base.add("printer.md", "# Errors\n## E40312\nOpen the lid.\n## E40319\nAdd paper.")
    assert [hit["text"] for hit in base.search("E40319")] == ["Add paper."]
    assert len(base.search("printers")) == len(base.search("error")) == 2


@pytest.mark.parametrize("query", ["it's a & !b | (c:*) <-> \\ '", "?!", "x" * 2000, "退款"])
def test_a_query_is_only_text(base, query):
    base.add("note", "Hello")
    assert base.search(query) == []


def test_passages_follow_headings_but_not_into_code():
    text = "Intro\n\nGuide\n=====\n## Install\n```sh\n# comment\n```\n## Empty\n# Next\nEnd"
    assert [(chunk.heading, chunk.text) for chunk in chunks_of_markdown(text)] == [
        ("", "Intro"),
        ("Guide › Install", "```sh\n# comment\n```"),
        ("Guide › Empty", "Empty"),
        ("Next", "End"),
    ]


def test_long_text_is_cut_between_paragraphs_then_between_sentences():
    paragraph = ("This is a sentence. " * 20).strip()
    chunks = list(chunks_of_markdown("\n\n".join([paragraph] * 4)))
    assert [chunk.text for chunk in chunks] == [f"{paragraph}\n\n{paragraph}"] * 2
    assert all(chunk.text.endswith(".") for chunk in chunks_of_markdown(f"So. {paragraph} " * 9))


PARTS = ["\n", "\n\n", "# ", "## ", "---", "===", "```", ". ", " ", "long " * 90]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PARTS) | st.integers(0, 99).map(" w{} ".format), max_size=60))
def test_no_word_is_lost_and_no_passage_is_too_long(parts):
    text = "".join(parts)
    chunks = list(chunks_of_markdown(text))
    assert all(0 < len(chunk.text) <= PASSAGE_LENGTH for chunk in chunks)
    kept = {word for chunk in chunks for word in words_in(f"{chunk.heading} {chunk.text}")}
    assert kept == set(words_in(text))
