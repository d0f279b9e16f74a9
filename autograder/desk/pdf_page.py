"""Draw one page of a PDF as a picture: `python pdf_page.py FILE PAGE`.

A picture runs none of a PDF's scripts, and a file that hangs or crashes the reader ends only
this process. It imports nothing of the grader, so that it starts quickly.
"""

import base64
import io
import json
import sys

WIDTH, MOST_HEIGHT = 1400, 4000  # pixels


def main(path: str, number: int) -> None:
    import pypdfium2

    document = pypdfium2.PdfDocument(path)
    page = document[number]
    width, height = page.get_size()
    picture = io.BytesIO()
    page.render(scale=min(WIDTH / width, MOST_HEIGHT / height)).to_pil().convert("RGB").save(
        picture, "JPEG", quality=88
    )
    address = "data:image/jpeg;base64," + base64.b64encode(picture.getvalue()).decode()
    text = page.get_textpage().get_text_bounded()[:10_000]
    print(json.dumps({"picture": address, "text": text, "pages": len(document)}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
