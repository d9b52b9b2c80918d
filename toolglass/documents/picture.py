"""A picture as it is stored and sent to a model."""

import math
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

# Asking the reader for a file under this name gives the file's pictures instead of its text.
AS_PICTURES = "/pictures"
MAX_PICTURES_IN_A_FILE = 8
# Anthropic's rate. At the sizes that we send, it is near what OpenAI and Gemini count.
PIXELS_A_TOKEN = 750


class Picture(BaseModel):
    """A scaled copy of a photo or of a scanned page, without the original's metadata."""

    model_config = ConfigDict(frozen=True)

    width: int = Field(gt=0)
    height: int = Field(gt=0)
    blob: str = Field(default="", pattern=r"^[0-9a-f]{0,64}$")
    """The digest of its `block` in the conversation, once it is saved."""
    base64: str = Field(default="", repr=False)
    """The JPEG itself, while it is on its way into a conversation or to a model."""

    @property
    def tokens(self) -> int:
        return math.ceil(self.width * self.height / PIXELS_A_TOKEN)

    @property
    def block(self) -> dict[str, Any]:
        return image_block(self.base64)


def image_block(base64: str) -> dict[str, Any]:
    """Build the LangChain block for a JPEG. It is also the form in which a picture is stored."""
    return {"type": "image", "mime_type": "image/jpeg", "base64": base64}
