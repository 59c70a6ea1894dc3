"""The rules of search, against PostgreSQL's own matching."""

import random

import pytest
from django.db import connection

from console.db.words import MAX_WORDS, as_query, as_vector

SENTENCES = {
    "My umbrella turned inside out, didn’t it?": ["UMBRELLA", "inside umbr", "didn't"],
    "Die Straße zur Bäckerei": ["strasse", "backerei", "BÄCKER"],
    "Où est ma commande n°1042 ?": ["ou est", "1042"],
    "İstanbul'daki siparişim": ["istanbul", "siparis"],
    "Где мой заказ? Верните деньги": ["ЗАКАЗ", "верните день"],
    "Πού είναι η παραγγελία σας": ["παραγγελια", "ΣΑΣ"],
    "أين طَلَبِي من فضلك": ["طلبي"],
    "איפה הַהַזְמָנָה שלי": ["ההזמנה"],
    "मेरा ऑर्डर कहाँ है": ["ऑर्डर", "कहाँ"],
    "我的雨伞坏了请退款": ["雨伞", "退款", "款", "伞坏了"],
    "注文したコーヒーメーカーABC123が届きません": ["コーヒー", "届き", "abc123", "ｺｰﾋｰ"],
    "우산을 환불하고 싶어요": ["우산", "환불"],
    "ฉันต้องการคืนเงินค่าร่ม": ["คืนเงิน", "ร่ม"],
    "Write to Ada.Lovelace+shop@Example.com": ["ada.lovelace+shop@example.com", "lovelace"],
}
NEAR_MISSES = ["104", "umbr inside", "雨款", "refund", "ad"]


def matches(text, query):
    with connection.cursor() as cursor:
        cursor.execute("SELECT %s::tsvector @@ %s::tsquery", [as_vector(text), as_query(query)])
        return cursor.fetchone()[0]


@pytest.mark.django_db
def test_words_are_found_in_any_script_case_and_accent_and_only_where_they_were_said():
    for sentence, queries in SENTENCES.items():
        for query in queries:
            assert [each for each in SENTENCES if matches(each, query)] == [sentence], query
    assert not [
        (each, query) for each in SENTENCES for query in NEAR_MISSES if matches(each, query)
    ]


@pytest.mark.django_db
def test_any_text_is_found_by_any_stretch_of_its_words_and_is_never_syntax():
    chance = random.Random(17)
    alphabet = "ab1'\\\":*&|!()<->é\u0301ßİ雨伞ー한ร่मेرא😀\u200d\u00a0\u3000ﷺ"
    for _ in range(300):
        words = ["".join(chance.choices(alphabet, k=chance.randint(1, 40))) for _ in range(4)]
        stretch = " ".join(words[chance.randrange(3) :][:2])
        assert matches(" ".join(words), stretch) == bool(as_query(stretch)), words


def test_json_is_found_by_its_values_and_a_huge_text_by_its_start():
    assert as_vector({"order": [1042, {"note": "Late"}], "paid": True}) == "1042 late"
    assert len(as_vector(" ".join(map(str, range(50_000)))).split()) == MAX_WORDS
