MAX_RESULT_LENGTH = 50_000


def capped(text: str) -> str:
    if len(text) <= MAX_RESULT_LENGTH:
        return text
    notice = f"[Cut: these are the first {MAX_RESULT_LENGTH:,} of {len(text):,} characters.]"
    return f"{text[:MAX_RESULT_LENGTH]}\n{notice}"
