"""What the Order helper can look up: documents, a skill and notes."""

DOCUMENTS = {
    "care.md": """\
# Care

## Drying
Leave the umbrella open to dry, away from radiators. Stored wet, it grows mildew and rusts.

## Cleaning
Clean the canopy with a sponge, lukewarm water and mild soap. Washing machines strip the coating.

## Wind
If the umbrella turns inside out, close it and the ribs snap back. Don't bend them by hand.
""",
    "delivery.md": """\
# Delivery

## Shipping times
Standard shipping takes three to five working days, and is free for orders over $40.

## Lost parcels
When tracking has shown no movement for seven days, we send a replacement at no charge.
""",
    "garantia.md": """\
# Garantia

## Reparações
A garantia cobre varetas partidas e costuras rasgadas durante dois anos. A reparação é gratuita.
""",
}

SKILL = "handling-complaints"
COMPLAINTS = f"""\
---
name: {SKILL}
description: Answer a complaint. Use when a customer is unhappy with an umbrella or with us.
---

# Handling a complaint

1. Say what went wrong, in the customer's own words.
2. Apologise once.
3. Say what happens next, and by when.
"""
EXAMPLE_PATH = "examples/apology.md"
APOLOGY = (
    "You bought an umbrella to stay dry, and you got wet. I'm sorry. "
    "A colleague will write to you by tomorrow noon to put it right.\n"
)

STORE = "Customer notes"
NOTES = {
    "orders/1017.md": "Lives on a windy coast. Suggest a storm frame if it is replaced.\n",
    "orders/1042.md": "Needed for a picnic on Saturday. Leave it with a neighbour.\n",
}

SPARE_PARTS = """\
Part;Name;Fits;Price
00417;Steel rib;Classic;6,00 €
00418;Fibreglass rib;Storm;8,50 €
00731;Maple handle;Classic;14,00 €
"""
