"""Typefaces for training, and others that are kept out of it for measuring."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from herdmark.core.errors import HerdmarkError
from herdmark.synth.chance import Rng
from herdmark.synth.typefaces import Typeface, stroke_typeface, to_glyph

FONTS = Path("/usr/share/fonts")

# Each pattern is drawn equally often, however many weights its family has.
TRAINING = (
    "opendin/*", "ocr-b/OCRB.otf", "osifont/*", "roadgeek/RG2014[B-E]*",
    "routed-gothic/*gothic.ttf", "routed-gothic/*narrow.ttf", "b612/B612-[BR]*",
    "bebas-neue/*-[BR]*", "allerta/*", "roboto/unhinted/RobotoCondensed-[BMR]*",
    "liberation/LiberationSans-*", "liberation/LiberationSansNarrow-*",
    "liberation/LiberationMono-*", "liberation/LiberationSerif-Bold.ttf",
    "dejavu/DejaVuSansCondensed*", "dejavu/DejaVuSansMono*", "urw-base35/NimbusSans*",
    "urw-base35/URWGothic*", "urw-base35/NimbusMonoPS-Bold.otf", "urw-base35/C059-Bold.otf",
    "league-spartan/*-[BMS]*", "national-park/*-[HR]*", "open-sans/*Bold.ttf",
    "inter/Inter-[BMRS]*", "league-mono/*Bold.otf", "freefont/FreeSans*", "crosextra/Carlito*",
    "play/*.ttf", "quicksand/*-[BM]*", "andika/*", "jetbrains-mono/*-[BMR]*",
)  # fmt: skip
UNSEEN = (
    "lato/Lato-[BMRS]*", "cantarell/*-[BR]*", "cabin/*", "karla/*-[BMR]*", "manrope/*-[BMRS]*",
    "clear-sans/*-[BMR]*", "paratype/PT[SN]*", "hack/*",
)  # fmt: skip

_PACKAGED = (
    "DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono", "DejaVuSansMono-Bold", "DejaVuSerif-Bold",
    "STIXGeneralBol", "cmss10", "cmtt10",
)  # fmt: skip


def font_typefaces(patterns: tuple[str, ...], each: int = 6) -> list[Typeface]:
    """`each` typefaces for every pattern, from the machine's fonts."""
    typefaces = []
    for pattern in patterns:
        files = sorted(f for f in FONTS.glob(f"*/{pattern}") if f.suffix in (".ttf", ".otf"))
        upright = [
            f for f in files if not any(s in f.name.lower() for s in ("ital", "obli", "56f", "76f"))
        ]
        if not upright:
            raise HerdmarkError(
                f"no font matches {FONTS}/*/{pattern}; run `make fonts` to install them"
            )
        typefaces += [_load(upright[i % len(upright)]) for i in range(each)]
    return typefaces


def training_typefaces(rng: Rng) -> list[Typeface]:
    """Half from fonts and half drawn from strokes."""
    from_fonts = font_typefaces(TRAINING)
    return from_fonts + [stroke_typeface(rng) for _ in from_fonts]


def packaged_typefaces(rng: Rng) -> list[Typeface]:
    """The same with no system font: strokes, and the fonts that come with Matplotlib."""
    import matplotlib

    folder = Path(matplotlib.get_data_path(), "fonts/ttf")
    files = [folder / f"{name}.ttf" for name in _PACKAGED]
    return [_load(file) for file in files] * 8 + [stroke_typeface(rng) for _ in range(120)]


def _load(path: Path) -> Typeface:
    font, glyphs = ImageFont.truetype(path, 110), []
    for digit in "0123456789":
        canvas = Image.new("L", (180, 220))
        ImageDraw.Draw(canvas).text((20, 160), digit, 255, font, anchor="ls")
        glyphs.append(to_glyph(np.array(canvas)))
    return Typeface(tuple(glyphs))
