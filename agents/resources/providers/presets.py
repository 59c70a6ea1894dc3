"""Well-known providers, by the prefix that their models usually have."""

from typing import NamedTuple


class Preset(NamedTuple):
    label: str
    base_url: str
    kind: str = "openai"
    gateway: bool = False


PRESETS = {
    "openai": Preset("OpenAI", "https://api.openai.com/v1"),
    "anthropic": Preset("Anthropic", "https://api.anthropic.com", kind="anthropic"),
    "deepseek": Preset("DeepSeek", "https://api.deepseek.com"),
    "gemini": Preset("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
    "openrouter": Preset("OpenRouter", "https://openrouter.ai/api/v1", gateway=True),
    "ollama": Preset("Ollama", "http://localhost:11434/v1"),
}
