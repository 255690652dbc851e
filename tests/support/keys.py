"""Strings with the shape of credentials, made at run time so that no scanner finds one in this repository."""

import random
import string

LETTERS = string.ascii_letters + string.digits


def noise(length, alphabet=LETTERS):
    return "".join(random.Random(length).choices(alphabet, k=length))


HEX = "0123456789abcdef"
KEYS = {
    "Anthropic key": "sk-ant-" + "api03-" + noise(93) + "AA",
    "OpenAI key": "sk-" + "proj-" + noise(120),
    "OpenRouter key": "sk-or-" + "v1-" + noise(64, HEX),
    "Google key": "AI" + "za" + noise(35),
    "AWS access key": "AK" + "IA" + noise(16, string.ascii_uppercase + "234567"),
    "Stripe key": "sk_" + "live_" + noise(24),
    "GitHub token": "gh" + "p_" + noise(36),
    "Slack token": "xo" + "xb-" + noise(12, string.digits) + "-" + noise(13, string.digits) + "-" + noise(24),
    "Tavily key": "tv" + "ly-dev-" + noise(32),
    "Firecrawl key": "fc" + "-" + noise(32, HEX),
    "Hugging Face token": "hf" + "_" + noise(34),
    "npm token": "npm" + "_" + noise(36),
}
PRIVATE_KEY = (
    "-----BEGIN OPENSSH "
    + f"PRIVATE KEY-----\n{noise(70)}\n{noise(69)}\n{noise(11)}=\n-----END OPENSSH PRIVATE KEY-----\n"
)
URL_WITH_PASSWORD = f"postgres://shop:{noise(14)}@db.shop.io:5432/shop"
