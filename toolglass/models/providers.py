"""The providers that Settings offers. Each has an endpoint that works like OpenAI's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    title: str
    address: str
    keys_at: str | None = None
    """Where a key is made. None if it needs none."""
    is_fixed: bool = True
    """If false, the visitor gives the address, and `address` is only an example."""
    note: str = ""


OPENAI = Provider("OpenAI", "https://api.openai.com/v1", "https://platform.openai.com/api-keys")
AZURE = Provider(
    "Azure OpenAI",
    "https://YOUR-RESOURCE.openai.azure.com/openai/v1",
    "https://ai.azure.com",
    is_fixed=False,
    note="As the model, type your deployment's name. Azure doesn't list those.",
)
AZURE_HOSTS = (".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com")
ANTHROPIC = Provider("Anthropic", "https://api.anthropic.com/v1", "https://platform.claude.com/settings/keys")
GEMINI = Provider(
    "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "https://aistudio.google.com/apikey"
)
DEEPSEEK = Provider("DeepSeek", "https://api.deepseek.com", "https://platform.deepseek.com/api_keys")
CUSTOM = Provider(
    "Another address", "", is_fixed=False, note="Any server that works like OpenAI's. Its address often ends in /v1."
)
PROVIDERS = (
    OPENAI,
    AZURE,
    ANTHROPIC,
    GEMINI,
    Provider("OpenRouter", "https://openrouter.ai/api/v1", "https://openrouter.ai/settings/keys"),
    Provider("Groq", "https://api.groq.com/openai/v1", "https://console.groq.com/keys"),
    Provider("Mistral", "https://api.mistral.ai/v1", "https://console.mistral.ai/api-keys"),
    DEEPSEEK,
    Provider("Ollama", "http://localhost:11434/v1", is_fixed=False, note="Start Ollama, and pull a model first."),
    Provider("LM Studio", "http://localhost:1234/v1", is_fixed=False, note="Start its server, under Developer."),
    CUSTOM,
)


def provider_at(address: str) -> Provider:
    if address.partition("//")[2].partition("/")[0].endswith(AZURE_HOSTS):
        return AZURE
    return next((each for each in PROVIDERS if address in (each.address, f"{each.address}/v1")), CUSTOM)
