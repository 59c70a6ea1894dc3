"""Small PDFs, written by hand so that each has exactly the trait that a test is about."""

import zlib

FONT = b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
SCAN = b"q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"
LOCK = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>/ID[<01><01>]" % ((b"ab" * 32,) * 2)


def pdf(*pages, encrypted=False):
    """A page is its text, or its drawing commands as bytes."""
    kids = b" ".join(b"%d 0 R" % (4 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[%s]/Count %d/MediaBox[0 0 595 842]>>" % (kids, len(pages)),
        FONT,
    ]
    for page in pages:
        stream = zlib.compress(page if isinstance(page, bytes) else _typeset(page), 1)
        objects += [
            b"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
            % (len(objects) + 2),
            b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(stream), stream),
        ]
    file, table = bytearray(b"%PDF-1.4\n"), b"0000000000 65535 f \n"
    for number, body in enumerate(objects, start=1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    trailer = b"trailer<</Size %d/Root 1 0 R%s>>" % (size, LOCK * encrypted)
    end = b"xref\n0 %d\n%s%s\nstartxref\n%d\n%%%%EOF" % (size, table, trailer, len(file))
    return bytes(file) + end


def _typeset(text):
    lines = [b"<%s> '" % line.encode("cp1252").hex().encode() for line in text.split("\n")]
    return b"BT /F 10 Tf 12 TL 50 800 Td %s ET" % b" ".join(lines)
