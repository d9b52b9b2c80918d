"""Small files of each kind, made as the tests run."""

import io
from email.message import EmailMessage
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from PIL import Image, ImageDraw, ImageFont

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def picture(rows, kind="PNG", angle=0, **options):
    """Each row is a label on the left and a value far to its right."""
    page = Image.new("RGB", (900, 120 + 70 * len(rows)), "white")
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(36)
    for number, (label, value) in enumerate(rows):
        draw.text((40, 60 + 70 * number), label, "black", font)
        draw.text((620, 60 + 70 * number), value, "black", font)
    file = io.BytesIO()
    page.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save(file, kind, **options)
    return file.getvalue()


def pdf(text, trailer="", catalog="", page="", more=()):
    content = f"BT /F 12 Tf 20 100 Td ({text}) Tj ET"
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R{font}{page}>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        *more,
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def locked_pdf():
    lock = f"<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"
    return pdf("Secret", trailer="/Encrypt 5 0 R/ID[(a)(a)]", more=[lock])


def docx(body, header=""):
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:document {WORD}><w:body>{body}</w:body></w:document>")
        archive.writestr("word/header1.xml", f"<w:hdr {WORD}>{paragraph(header)}</w:hdr>")
    return file.getvalue()


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def xlsx(**sheets):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(file)
    return file.getvalue()


def email(body, **attachments):
    message = EmailMessage()
    message["Subject"] = "Über"
    message.set_content(body)
    for name, content in attachments.items():
        message.add_attachment(content, "application", "octet-stream", filename=f"{name}.pdf")
    return message.as_bytes()
