"""Making a picture with the provider's Images API."""

import base64
from typing import Annotated, Any

from pydantic import BaseModel, Field

from toolglass.refusal import Refusal
from toolglass.text import shorten
from toolglass.tools.artifacts import picture_artifact
from toolglass.tools.caller import caller
from toolglass.tools.function import tool
from toolglass.tools.tool import Tool
from toolglass.tools.web import NotServed, Service

COUNTS_AS_TOKENS = 20_000


class GeneratedImage(BaseModel):
    b64_json: str | None = None


class ImagesReply(BaseModel):
    data: list[GeneratedImage] = []


@tool
async def generate_image(
    description: Annotated[str, Field(description="What the picture shows", min_length=1, max_length=4000)],
) -> tuple[str, dict[str, Any]]:
    """Make a picture from a description, and show it to the user."""
    model = caller().services.settings.image_model
    with caller().connected_provider(COUNTS_AS_TOKENS) as provider:
        service = Service(
            "images", "The provider", provider.address, seconds=170, megabytes=5, is_chosen=provider.is_chosen
        )
        body = {"model": model, "prompt": description, "size": "1024x1024", "output_format": "jpeg"}
        answer = await caller().web.request(service, "/images/generations", "POST", json=body, headers=provider.headers)
        if answer.status in (400, 404):
            raise NotServed(f"The provider won't draw this, or doesn't have the picture model “{model}”.")
        data = next((picture.b64_json for picture in answer.read(ImagesReply).data if picture.b64_json), "")
    try:
        picture = base64.b64decode(data, validate=True)
    except ValueError:
        picture = b""
    if (artifact := picture_artifact(picture)) is None:
        raise Refusal("The provider sent no picture.")
    return "The picture is made, and the user can see it.", artifact


IMAGE = Tool(
    generate_image,
    "Make a picture",
    lambda given, _, __: f"Made a picture of “{shorten(given['description'], 80)}”",
    toolkit="Pictures and speech",
    sends_to="the provider of your model",
    sends_to_the_model=True,
    service_note="It charges for this.",
    needs="provider",
    timeout_seconds=180,
)
