"""PDF and Outlook files, built from their parts."""

import io
import struct

import pypdfium2 as pdfium
from PIL import Image, ImageDraw, ImageFont

from tests import samples


def drawn(text, x, y, size=10, font="F"):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n"


def page_of(content, mapping="", page="", catalog="", more=()):
    """The font G maps its codes to characters as `mapping` says. Further objects are numbered from 6."""
    font = "/Type/Font/Subtype/Type1/BaseFont/Helvetica"
    fonts = f"/F<<{font}>>/B<<{font}-Bold>>/G<<{font}/ToUnicode 5 0 R>>"
    table = f"begincmap 1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange {mapping} endbfrange endcmap"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 600]/Contents 4 0 R/Resources<</Font<<{fonts}>>>>{page}>>",
        *(f"<</Length {len(each)}>>stream\n{each}\nendstream" for each in (content, table)),
        *more,
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def joined(*files):
    pdf = pdfium.PdfDocument.new()
    for each in files:
        pdf.import_pages(pdfium.PdfDocument(each))
    pdf.save(file := io.BytesIO())
    return file.getvalue()


def with_letterhead(data, text):
    strip = Image.new("RGB", (900, 100), "white")
    ImageDraw.Draw(strip).text((20, 20), text, "black", ImageFont.load_default(50))
    pdf = pdfium.PdfDocument(data)
    page, image = pdf[0], pdfium.PdfImage.new(pdf)
    image.set_bitmap(pdfium.PdfBitmap.from_pil(strip))
    image.set_matrix(pdfium.PdfMatrix(360, 0, 0, 40, 40, 540))
    page.insert_obj(image)
    page.gen_content()
    pdf.save(file := io.BytesIO())
    return file.getvalue()


def outlook_mail(subject, body):
    """A message with a PDF attached, as a compound file in which every stream has sectors of its own."""
    end, none = 0xFFFFFFFE, 0xFFFFFFFF

    def properties(header_size, values):
        streams, table = {}, bytes(header_size)
        for tag, value in values.items():
            streams[f"__substg1.0_{tag:08X}"] = value.encode("utf-16-le") if isinstance(value, str) else value
            table += struct.pack("<IIQ", tag, 6, 0)
        return streams | {"__properties_version1.0": table}

    # Streams under 4,096 bytes belong in a table of their own, so the reader is given padded ones.
    def padded(text):
        return text.ljust(2048)

    def table_padded(streams):
        table = streams["__properties_version1.0"]
        return streams | {"__properties_version1.0": table + struct.pack("<IIQ", 0x66000003, 6, 0) * 256}

    attachment = properties(8, {0x3707001F: "bill.pdf".rjust(2048), 0x37010102: samples.pdf("Total 5").ljust(4096)})
    tree = table_padded(properties(32, {0x0037001F: padded(subject), 0x1000001F: padded(body)}))
    tree["__attach_version1.0_#00000000"] = table_padded(attachment)
    sectors, chain, entries = bytearray(), [0xFFFFFFFD], []

    def store(content):
        start, count = len(chain), -(-len(content) // 512)
        sectors.extend(content.ljust(count * 512, b"\0"))
        chain.extend([*range(start + 1, start + count), end])
        return start

    def add(name, content, sibling=none):
        place, child, start, size = len(entries), none, end, 0
        entries.append(b"")
        if isinstance(content, dict):
            kind = 1 if place else 5
            for each in content.items():
                child = add(*each, child)
        else:
            kind, start, size = 2, store(content), len(content)
        title = name.encode("utf-16-le")
        entries[place] = struct.pack(
            "<64sHBB3I36xIQ", title, len(title) + 2, kind, 1, none, sibling, child, start, size
        )
        return place

    add("Root Entry", tree)
    directory = store(b"".join(entries))
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, directory, 0, 4096, end, 0, end, 0, 0
    )
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(chain)}I", *chain).ljust(512, b"\xff") + sectors


def scan(pages):
    """A PDF whose every page is the same picture of an invoice."""
    page = pdfium.PdfDocument(samples.picture([(f"Item number {row}", f"{row}.50") for row in range(16)], "PDF"))
    pdf = pdfium.PdfDocument.new()
    pdf.import_pages(page, [0] * pages)
    pdf.save(file := io.BytesIO())
    return file.getvalue()
